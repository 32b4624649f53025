//! Going from spot to spot: seeking each one's worst frame, and aiming the camera at it.

use glam::Vec3;

use super::State;
use crate::check::{REST_NAME, Spot};
use crate::render::Camera;
use crate::render::findings::close_up_of;

/// The spot last gone to. Its ring stays when a change cures it, to show where it was.
pub(in crate::app) struct Visit {
    id: String,
    pub clip: Option<String>,
    pub frame: usize,
    /// Where it is in that frame, once the camera has found it.
    pub position: Option<Vec3>,
}

impl State {
    pub fn spots(&self) -> &[Spot] {
        self.inspection.review.as_ref().map_or(&[], |review| &review.report.spots)
    }

    /// The spot last gone to, if the check still finds it.
    pub fn spot(&self) -> Option<&Spot> {
        let visit = self.view.spot.as_ref()?;
        self.spots().iter().find(|spot| spot.id == visit.id)
    }

    pub(super) fn step_spot(&mut self, by: isize) {
        let spots = self.spots();
        let now = self.spot().and_then(|now| spots.iter().position(|spot| spot.id == now.id));
        let next =
            now.map_or(by.min(0), |now| now as isize + by).rem_euclid(spots.len().max(1) as isize);
        if let Some(spot) = spots.get(next as usize) {
            self.go_to_spot(&spot.id.clone());
        }
    }

    /// Goes to the spot of a cell that was opened, once the outfit is on and its clip is checked.
    pub(super) fn go_to_awaited(&mut self) {
        let Some(awaited) = self.view.awaited.clone().filter(|_| !self.is_dressing()) else {
            return;
        };
        let Some(spot) = awaited else {
            self.view.awaited = None;
            return self.frame_selection();
        };
        let clip = Some(spot.clip.clone()).filter(|clip| clip != REST_NAME);
        let review = self.inspection.review.as_ref().filter(|_| self.inspection.is_current);
        if !self.inspection.is_stopped
            && !review.is_some_and(|review| {
                review.is_complete() || review.sweep(clip.as_deref()).is_some()
            })
        {
            self.playhead.seek(clip, spot.frame);
            return self.context.request_repaint_after_secs(0.1);
        }
        self.view.awaited = None;
        let of_piece = || self.spots().iter().filter(|found| found.piece == spot.piece);
        if let Some(found) = of_piece().find(|found| found.id == spot.id).or(of_piece().next()) {
            self.go_to_spot(&found.id.clone());
        }
    }

    /// Seeks the spot's worst frame at once; the camera follows when a clear view is found.
    pub(super) fn go_to_spot(&mut self, id: &str) {
        let Some(review) = self.inspection.review.clone() else { return };
        let Some(spot) = review.report.spots.iter().find(|spot| spot.id == id).cloned() else {
            return;
        };
        let clip = review.outfit.body().clip_named(&spot.clip).and_then(|clip| clip.index());
        self.playhead.seek(clip.map(|_| spot.clip.clone()), spot.frame);
        self.select_named(&spot.piece);
        let view = &mut self.view;
        view.hidden.retain(|hidden| hidden.is_some() && *hidden != view.selected);
        view.morphs.clear();
        view.style.masks |= spot.kind == crate::check::Kind::Hole;
        let visit = Visit {
            id: spot.id.clone(),
            clip: self.playhead.clip.clone(),
            frame: spot.frame,
            position: None,
        };
        view.spot = Some(visit);
        view.probe = None;
        self.errand(None, Some("spot"), move |_| {
            let pose = review
                .outfit
                .body()
                .pose_at(crate::outfit::Moment { clip: clip.into(), frame: spot.frame });
            let camera =
                close_up_of(&review.checker, &spot, &pose, &review.checker.findings(&pose));
            Ok(move |state: &mut State| {
                let Some(visit) = &mut state.view.spot else { return };
                visit.position = Some(camera.target);
                // The viewport is larger than a sheet's close-up, so it can show more round the spot.
                let orthographic = state.view.orbit.goal().orthographic;
                let distance = 1.5 * camera.distance;
                state.view.orbit.glide_to(Camera { orthographic, distance, ..camera });
            })
        });
    }
}
