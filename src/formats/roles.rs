//! Telling a body from a piece from a file of clips.

use serde::Serialize;

use crate::geometry::Bounds;
use crate::outfit::{Model, Surface, Wear};

/// A body's skin spans at least this share of the height of its joints; clothes stop at the neck.
const BODY_SPAN: f32 = 0.95;

/// At least this share of a body's joints move some of its skin. The rest are controls and tips.
const BODY_JOINTS: f32 = 0.3;

/// Of two bodies, the one with clips is likelier to be the mannequin that the clips came on.
const CLIPS_PENALTY: f32 = 0.25;

/// What a file is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// A character, bare or dressed.
    Body,
    /// Something to wear.
    Piece,
    /// Clips for a body, with or without a mannequin.
    Clips,
}

/// What a file seems to be, taken alone.
pub fn recognise(model: &Model) -> Role {
    if model.triangle_count() == 0 {
        Role::Clips
    } else if is_whole_figure(model) {
        Role::Body
    } else {
        Role::Piece
    }
}

/// What each of some files that come together seems to be. At most one is the body, and none is if
/// the caller already `has_body`.
pub fn recognise_together(models: &[&Model], has_body: bool) -> Vec<Role> {
    let mut roles: Vec<Role> = models.iter().map(|model| recognise(model)).collect();
    let figures: Vec<usize> = (0..roles.len()).filter(|&at| roles[at] == Role::Body).collect();
    let body = match figures[..] {
        _ if has_body => None,
        [only] => Some(only),
        _ => {
            let scored = figures.iter().rev().map(|&at| (at, likeness_to_skin(models[at])));
            scored.max_by(|(_, a), (_, b)| a.total_cmp(b)).map(|(best, _)| best)
        }
    };
    for figure in figures.into_iter().filter(|&figure| Some(figure) != body) {
        roles[figure] = if models[figure].clips.is_empty() { Role::Piece } else { Role::Clips };
    }
    roles
}

/// Whether a model is a character from head to foot, and not something worn on part of one.
fn is_whole_figure(model: &Model) -> bool {
    let bones = model.skeleton.bones();
    let joints: Vec<usize> = (0..bones.len()).filter(|&bone| bones[bone].is_joint).collect();
    let is_dressed = || super::dressed::stored_wears(model).any(|wear| wear.is_none());
    if model.wear != Wear::default() && !is_dressed() {
        return false;
    } else if joints.is_empty() {
        return !model.clips.is_empty();
    }
    let mut moves = vec![false; bones.len()];
    for skin in model.meshes.iter().map(|mesh| &mesh.skin) {
        let used = skin.weights.iter().flat_map(|weights| weights.iter());
        for (joint, _) in used {
            moves[skin.joints[joint].bone] = true;
        }
    }
    let moving = joints.iter().filter(|&&bone| moves[bone]).count();
    // A tip bone can stand well clear of the skin, so only joints that lead somewhere count.
    let inner = joints
        .iter()
        .filter_map(|&bone| bones[bone].parent)
        .filter(|&parent| bones[parent].is_joint);
    let frame = Bounds::of(inner.map(|bone| model.skeleton.rest().position(bone)));
    let skin = model.bounds();
    moving as f32 >= BODY_JOINTS * joints.len() as f32
        && skin.size().y >= BODY_SPAN * frame.size().y
        && skin.max.y >= frame.max.y
}

/// A score that is higher the more a model is like bare skin. Skin is one shell from head to foot,
/// where an outfit is many short ones.
fn likeness_to_skin(model: &Model) -> f32 {
    let height = model.bounds().size().y.max(f32::EPSILON);
    let surface = Surface::new(&model.meshes, &model.skeleton, height);
    let span =
        |shell: &Vec<usize>| Bounds::of(shell.iter().map(|&at| surface.points()[at])).size().y;
    let tallest = surface.graph().islands(|_| true).iter().map(span).fold(0.0, f32::max);
    tallest / height - if model.clips.is_empty() { 0.0 } else { CLIPS_PENALTY }
}
