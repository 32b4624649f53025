//! Looking at the outfit: the scene, clicks in it, and going from spot to spot.

use glam::Vec3;

use super::State;
use crate::app::job::Latest;
use crate::app::tools::Tool;
use crate::app::view::{Compare, FocusedSpot, PendingFocus, Side};
use crate::check::{Kind, Ray, Spot};
use crate::findings::Probe;
use crate::fingerprint::ContentHash;
use crate::outfit::{ClipId, SurfaceId};
use crate::pose;
use crate::render::findings::close_up_of;
use crate::render::scene::posed_points;
use crate::render::{Camera, Scene};

/// The viewport is larger than a sheet's close-up, so it shows a spot from this much further off.
const SPOT_DISTANCE_FACTOR: f32 = 1.5;

/// The jobs that answer a click or aim the camera, each of which casts many rays.
#[derive(Default)]
pub(super) struct Lookups {
    click: Latest<Click, Option<Probe>>,
    /// The input is the spot's id.
    close_up: Latest<String, Camera>,
}

struct Click {
    /// The key of the outfit that was clicked.
    outfit: ContentHash,
    is_double: bool,
}

impl Lookups {
    pub fn is_busy(&self) -> bool {
        self.click.is_running() || self.close_up.is_running()
    }
}

impl State {
    /// What the viewport is split into, from the left.
    pub fn sides(&self) -> &'static [Side] {
        let has_fit = self.shown().is_some_and(|shown| shown.before.is_some());
        match self.view.compare {
            Compare::Before if has_fit => &[Side::Before],
            Compare::SideBySide if has_fit => &[Side::Before, Side::After],
            _ => &[Side::After],
        }
    }

    pub fn scene(&self, side: Side) -> Option<Scene> {
        let shown = self.shown()?;
        let view = &self.view;
        let outfit = match side {
            Side::Before => &shown.before.as_ref()?.0,
            Side::After => &shown.evaluated.outfit,
        };
        let mut scene = Scene::seen_by(outfit.clone(), self.pose.clone(), view.orbit.camera);
        scene.style = view.style;
        scene.tint = self.document().tint;
        scene.hides_body = view.hides_body;
        if view.is_solo {
            scene.hidden.clear();
        }
        let pieces = self.pieces().iter().enumerate();
        scene
            .hidden
            .extend(pieces.filter(|(_, piece)| !view.shows(&piece.id)).map(|(index, _)| index));
        if view.shows_heat && side == Side::After {
            scene.heat.clone_from(&shown.heat);
        }
        if view.shows_strain {
            scene.heat = self.inspector(side).strain_maps().to_vec();
        }
        if self.tools.tool == Tool::Brush && self.tools.brush.brush.is_for_the_fit() {
            scene.heat.clone_from(&shown.pinned);
        }
        if !view.hides_marks {
            let shows = |name: &str| {
                shown.evaluated.piece_named(name).is_some_and(|piece| view.shows(&piece.id))
            };
            let clip = self.playhead.moment(outfit.body()).clip;
            scene.marks = if self.is_posed_by_hand() && side == Side::After {
                self.pose_check.marks(view.style.masks, shows)
            } else {
                self.inspector(side).marks(clip, &self.pose, view.style.masks, shows)
            };
        }
        Some(scene)
    }

    pub(super) fn toggle_hidden(&mut self, surface: SurfaceId) {
        match surface {
            SurfaceId::Skin => self.view.hides_body ^= true,
            SurfaceId::Piece(index) => {
                if let Some(piece) = self.pieces().get(index).map(|piece| piece.id.clone()) {
                    self.view.toggle_hidden(piece);
                }
            }
        }
    }

    /// Frames the selected piece or, if that is framed already, the whole figure.
    pub(super) fn frame_selection(&mut self) {
        let Some(shown) = self.shown() else { return };
        let meshes = self.selected().into_iter().flat_map(|piece| piece.current().meshes());
        let piece: Vec<Vec3> = meshes.flat_map(|mesh| pose::vertices(mesh, &self.pose)).collect();
        let figure = posed_points(&shown.evaluated.outfit, &self.pose);
        self.view.frame_either(piece, figure);
    }

    pub(super) fn click(&mut self, ray: Ray, is_double: bool) {
        let Some(scene) = self.sides().last().and_then(|&side| self.scene(side)) else { return };
        let Some(outfit) = self.shown().map(|shown| shown.evaluated.outfit_key) else { return };
        let findings = self.inspector.findings(&self.pose).iter();
        let on_skin = findings.filter(|found| found.lower.is_none() && found.kind != Kind::Area);
        let marked: Vec<usize> = on_skin.map(|found| found.point).collect();
        self.lookups.click.start(&self.spawner, Click { outfit, is_double }, move |_| {
            let is_shown = |surface| match surface {
                SurfaceId::Skin => !scene.hides_body,
                SurfaceId::Piece(index) => !scene.hidden.contains(&index),
            };
            let probe = |counts: &dyn Fn(SurfaceId) -> bool| {
                Probe::along(&scene.outfit, &scene.pose, ray, &marked, counts)
            };
            // X-ray is for reaching the skin.
            let skin = scene
                .style
                .x_ray
                .then(|| probe(&|surface| surface == SurfaceId::Skin && is_shown(surface)));
            Ok(skin.flatten().or_else(|| probe(&is_shown)))
        });
    }

    pub(super) fn finish_lookups(&mut self) {
        if let Some((click, Ok(probe))) = self.lookups.click.finished()
            && let Some(shown) = self.evaluator.shown()
            && shown.evaluated.outfit_key == click.outfit
        {
            if let Some(probe) = &probe {
                if click.is_double {
                    self.view.zoom_in_on(probe.position, shown.evaluated.outfit.body().scale());
                }
                if self.tools.tool == Tool::Pose {
                    let body = shown.evaluated.outfit.body();
                    let bone = &body.skeleton().bones()[body.surface().main_bone(probe.point)];
                    self.tools.joint = Some(bone.name.clone());
                } else if let SurfaceId::Piece(index) = probe.clicked {
                    self.view.selected = Some(shown.evaluated.pieces[index].id.clone());
                }
            }
            // With a tool in hand a click only chooses, and a card would be in the way.
            let has_card = self.tools.tool == Tool::Shape;
            self.view.probe = probe.filter(|_| has_card).map(|probe| (click.outfit, probe));
        }
        if let Some((id, Ok(camera))) = self.lookups.close_up.finished()
            && let Some(focused) = self.view.focused_spot.as_mut().filter(|spot| spot.id == id)
        {
            focused.position = Some(camera.target);
            let orthographic = self.view.orbit.goal().orthographic;
            let distance = SPOT_DISTANCE_FACTOR * camera.distance;
            self.view.orbit.glide_to(Camera { orthographic, distance, ..camera });
        }
    }

    /// The spots of the latest check.
    pub fn spots(&self) -> &[Spot] {
        self.inspector.latest().map_or(&[], |results| &results.report.spots)
    }

    /// The spots that are listed one by one: all but the specks, unless those are unfolded.
    pub fn listed_spots(&self) -> &[Spot] {
        let spots = self.spots();
        if self.view.shows_specks {
            spots
        } else {
            &spots[..spots.partition_point(|spot| !spot.speck)]
        }
    }

    /// The spot last gone to, if the check still finds it.
    pub fn spot(&self) -> Option<&Spot> {
        let focused = self.view.focused_spot.as_ref()?;
        self.spots().iter().find(|spot| spot.id == focused.id)
    }

    /// The spot last gone to, while the pose in which it is worst is on show.
    pub fn spot_on_show(&self) -> Option<&Spot> {
        let focused = self.view.focused_spot.as_ref()?;
        let is_its_frame =
            (&focused.clip, focused.frame) == (&self.playhead.clip, self.playhead.frame);
        self.spot().filter(|_| is_its_frame && !self.is_posed_by_hand())
    }

    pub(super) fn close_card(&mut self) {
        if self.view.probe.take().is_none() {
            self.view.focused_spot = None;
        }
    }

    /// Goes to the next spot or, `by` -1, the previous. From none those are the first and the last.
    pub(super) fn step_spot(&mut self, by: isize) {
        let spots = self.listed_spots();
        let now = self.spot().and_then(|now| spots.iter().position(|spot| spot.id == now.id));
        let next =
            now.map_or(by.min(0), |now| now as isize + by).rem_euclid(spots.len().max(1) as isize);
        if let Some(spot) = spots.get(next as usize) {
            self.go_to_spot(&spot.id.clone());
        }
    }

    /// Goes to the spot of a cell that was opened, once the outfit is on and its clip is checked.
    pub(super) fn go_to_pending_focus(&mut self) {
        let Some(focus) = self.view.pending_focus.clone().filter(|_| self.evaluator.is_current())
        else {
            return;
        };
        let spot = match focus {
            PendingFocus::Spot(spot) => spot,
            PendingFocus::Piece => {
                self.view.pending_focus = None;
                return self.frame_selection();
            }
            PendingFocus::Note(note) => {
                self.view.pending_focus = None;
                return self.look_as_noted(&note);
            }
        };
        let clip = self.body().and_then(|body| body.clip_named(&spot.clip));
        let clip =
            Some(spot.clip.clone()).filter(|_| clip.is_some_and(|clip| clip != ClipId::Rest));
        let is_checked = self
            .inspector
            .current()
            .is_some_and(|results| results.sweep(clip.as_deref()).is_some());
        if !is_checked && !self.inspector.is_stopped() && !self.pieces().is_empty() {
            // The clip on show is the one that is checked first.
            self.playhead.seek(clip, spot.frame);
            return self.window.request_repaint_after_secs(0.1);
        }
        self.view.pending_focus = None;
        let on_piece = || self.spots().iter().filter(|found| found.piece == spot.piece);
        if let Some(found) = on_piece().find(|found| found.id == spot.id).or(on_piece().next()) {
            self.go_to_spot(&found.id.clone());
        }
    }

    /// Seeks the spot's worst frame at once. The camera follows when a clear view is found.
    pub(super) fn go_to_spot(&mut self, id: &str) {
        let Some(results) = self.inspector.latest().cloned() else { return };
        let Some(spot) = results.report.spots.iter().find(|spot| spot.id == id).cloned() else {
            return;
        };
        let moment = spot.moment(results.outfit().body());
        self.playhead.seek(moment.clip.index().map(|_| spot.clip.clone()), spot.frame);
        self.playhead.key = Some(moment);
        self.tools.drop_pose();
        let piece = self.shown().and_then(|shown| shown.evaluated.piece_named(&spot.piece));
        let piece = piece.map(|piece| piece.id.clone());
        let view = &mut self.view;
        if let Some(piece) = piece {
            view.hidden.remove(&piece);
            view.selected = Some(piece);
        }
        view.hides_body = false;
        view.morphs.clear();
        view.style.masks |= spot.kind == Kind::Hole;
        view.probe = None;
        view.focused_spot = Some(FocusedSpot {
            id: spot.id.clone(),
            clip: self.playhead.clip.clone(),
            frame: spot.frame,
            position: None,
        });
        self.lookups.close_up.start(&self.spawner, spot.id.clone(), move |_| {
            Ok(close_up_of(&results.checker, &spot))
        });
    }
}
