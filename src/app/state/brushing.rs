//! Brush strokes, by hand and from a spot's card.

use std::sync::Arc;

use glam::Vec3;

use super::State;
use crate::app::job::Latest;
use crate::app::tools::Tool;
use crate::app::view::Side;
use crate::check::Ray;
use crate::fingerprint::ContentHash;
use crate::fit::{Brush, Stroke};
use crate::review::{Easel, PieceId, Remedy};
use crate::rig::Pose;

/// A piece of one outfit in one pose.
#[derive(Clone, PartialEq)]
struct Sitting {
    piece: PieceId,
    outfit: ContentHash,
    pose: Pose,
}

/// The jobs that get a piece ready for the brush, and the stroke that is being drawn.
#[derive(Default)]
pub(super) struct Brushing {
    preparing: Latest<Sitting, Easel>,
    easel: Option<(Sitting, Arc<Easel>)>,
    /// The input is the piece, and the key of the outfit that the spot was found in.
    mending: Latest<(PieceId, ContentHash), Stroke>,
    /// Where each dab of the stroke in hand touched, in the posed world.
    touched: Vec<Vec3>,
}

impl Brushing {
    pub fn is_busy(&self) -> bool {
        self.preparing.is_running() || self.mending.is_running()
    }
}

impl State {
    /// The selected piece in the pose on show, while the brush is in hand. It may lack the latest dabs, which
    /// move the cloth too little to matter to the next.
    pub fn easel(&self) -> Option<&Arc<Easel>> {
        let (sitting, easel) = self.brushing.easel.as_ref()?;
        let is_on_show =
            self.view.selected.as_ref() == Some(&sitting.piece) && sitting.pose == self.pose;
        (is_on_show && self.selected()?.takes(self.tools.brush.brush)).then_some(easel)
    }

    pub(super) fn follow_brush(&mut self) {
        if let Some(((piece, outfit), Ok(stroke))) = self.brushing.mending.finished()
            && self.shown().is_some_and(|shown| shown.evaluated.outfit_key == outfit)
        {
            self.show_what_is_painted(stroke.brush);
            self.edit(format!("mend a spot on {}", piece.name()), |document| {
                document.strokes_mut(&piece).push(stroke);
            });
            self.window.request_repaint();
        }
        if let Some((sitting, Ok(easel))) = self.brushing.preparing.finished() {
            self.brushing.easel = Some((sitting, Arc::new(easel)));
        }
        let shown = self.evaluator.shown().filter(|_| self.tools.tool == Tool::Brush);
        let Some((evaluated, piece)) =
            shown.map(|shown| &shown.evaluated).zip(self.view.selected.clone())
        else {
            self.brushing.easel = None;
            return;
        };
        let Some(index) = evaluated.pieces.iter().position(|worn| worn.id == piece) else { return };
        let sitting = Sitting { piece, outfit: evaluated.outfit_key, pose: self.pose.clone() };
        let is_ready = self.brushing.easel.as_ref().is_some_and(|(ready, _)| *ready == sitting);
        if !is_ready
            && !self.brushing.preparing.is_running()
            && !self.is_dragging()
            && !self.playhead.is_playing
        {
            let evaluated = evaluated.clone();
            let pose = self.pose.clone();
            self.brushing
                .preparing
                .start(&self.spawner, sitting, move |_| Ok(Easel::new(&evaluated, index, &pose)));
        }
    }

    pub(super) fn dab(&mut self, ray: Ray, is_reversed: bool) {
        let Some((easel, piece)) = self.easel().cloned().zip(self.view.selected.clone()) else {
            return;
        };
        let options = self.tools.brush;
        let brush = options.brush_in_use(is_reversed);
        let Some(touch) = easel.touch(ray, brush) else { return };
        let label = format!("brush {}", piece.name());
        let strokes = self.document().settings.get(&piece).map(|settings| &settings.strokes);
        let is_same_stroke = self.history.is_in_gesture()
            && self.history.undo_label() == Some(&label)
            && strokes
                .and_then(|strokes| strokes.last())
                .is_some_and(|stroke| stroke.brush == brush);
        if !is_same_stroke {
            self.brushing.touched.clear();
        }
        let is_near =
            |earlier: &Vec3| earlier.distance(touch.position) < easel.spacing(options.radius);
        if self.brushing.touched.iter().any(is_near) {
            return;
        }
        self.brushing.touched.push(touch.position);
        self.show_what_is_painted(brush);
        let dab = easel.dab(&touch);
        self.edit_in_gesture(label, |document| {
            let strokes = document.strokes_mut(&piece);
            match strokes.last_mut().filter(|_| is_same_stroke) {
                Some(stroke) => stroke.dabs.push(dab),
                None => strokes.push(Stroke {
                    brush,
                    radius: options.radius,
                    strength: options.strength,
                    mirror: options.mirror,
                    dabs: vec![dab],
                }),
            }
        });
    }

    /// Skin is seen to be hidden only with the masks on.
    fn show_what_is_painted(&mut self, brush: Brush) {
        self.view.style.masks |= brush.is_for_skin();
    }

    /// What one click can do about the spot last gone to.
    pub fn remedies(&self) -> Vec<Remedy> {
        let Some((spot, shown)) = self.spot().zip(self.shown()) else { return Vec::new() };
        shown
            .evaluated
            .piece_named(&spot.piece)
            .map(|piece| Remedy::for_spot(spot, piece))
            .unwrap_or_default()
    }

    /// Whether the spots that are listed are of the outfit on show, so that one can be treated.
    pub fn can_mend(&self) -> bool {
        self.trusted_results(Side::After).is_some() && !self.brushing.mending.is_running()
    }

    pub(super) fn mend(&mut self, remedy: Remedy) {
        let Some((spot, shown)) =
            self.spot().cloned().zip(self.shown()).filter(|_| self.can_mend())
        else {
            return;
        };
        let evaluated = shown.evaluated.clone();
        let Some(index) = evaluated.pieces.iter().position(|piece| piece.name == spot.piece) else {
            return;
        };
        let input = (evaluated.pieces[index].id.clone(), evaluated.outfit_key);
        let mirror = self.tools.brush.mirror;
        self.brushing.mending.start(&self.spawner, input, move |_| {
            let body = evaluated.outfit.body();
            let easel = Easel::new(&evaluated, index, &body.pose_at(spot.moment(body)));
            Ok(easel.stroke_for(&spot, remedy, mirror))
        });
    }
}
