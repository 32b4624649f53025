//! The bones that only a piece has, such as a skirt's, hung on the skeleton of the body that wears it.

use glam::Affine3A;

use super::{Body, Model};
use crate::rig::{Bone, Clip, PieceRig, Springs, Track, Transform};

/// A piece's own bones, with what moves them. Bones are numbered from the body's first, and these
/// follow the body's last.
#[derive(Debug, Clone, Default)]
pub(crate) struct OwnBones {
    /// The joints, the nodes that springs need, and sockets, parents first.
    pub bones: Vec<Bone>,
    /// All the springs of the piece's file that have a place on this body.
    pub springs: Springs,
    /// Those of the piece's clips that have tracks for its own bones, with only those tracks.
    pub clips: Vec<Clip>,
    /// For each bone of the piece's model that is one of these, where it went.
    pub places: Vec<Option<OwnBone>>,
}

/// Where a bone that only the piece has went.
#[derive(Debug, Clone, Copy)]
pub(crate) struct OwnBone {
    pub index: usize,
    /// The plain nodes that were between it and the bone above, as one transform. They are now part
    /// of the bone's own.
    pub folded: Transform,
}

impl OwnBones {
    pub fn new(body: &Body, model: &Model, rig: &PieceRig) -> Self {
        let own = &model.skeleton;
        let matches = matches_that_stand(body, model, rig);
        let is_wanted = wanted_bones(model, rig);
        let mut bones = Vec::new();
        let mut places: Vec<Option<OwnBone>> = vec![None; matches.len()];

        // The nearest bone at or above a node that has a new index, and the transform into its space.
        let carrier_of = |places: &[Option<OwnBone>], node: usize| {
            let mut above_from_node = Affine3A::IDENTITY;
            for above in own.lineage(node) {
                if let Some(bone) = matches[above] {
                    return Some((bone, rig.other_from_own[above] * above_from_node));
                } else if let Some(place) = places[above] {
                    return Some((place.index, above_from_node));
                }
                above_from_node = own.bones()[above].rest.to_affine() * above_from_node;
            }
            None
        };
        for (index, bone) in own.bones().iter().enumerate() {
            let parent = bone.parent.filter(|_| is_wanted[index] && matches[index].is_none());
            let Some((parent, folded)) = parent.and_then(|parent| carrier_of(&places, parent))
            else {
                continue;
            };
            // A rest that is taken apart again changes in its last bits, and a piece that is bound
            // twice must have the very same bones.
            let rest = match folded {
                folded if folded == Affine3A::IDENTITY => bone.rest,
                folded => Transform::from_affine(folded * bone.rest.to_affine()),
            };
            let folded = Transform::from_affine(folded);
            places[index] =
                Some(OwnBone { index: body.skeleton().bones().len() + bones.len(), folded });
            bones.push(Bone { parent: Some(parent), rest, ..bone.clone() });
        }

        // A bone of another rig that merely goes with one of the body's must not make that one swing.
        let counterpart_of = |bone: usize| {
            let is_namesake =
                |&other: &usize| body.skeleton().bones()[other].name == own.bones()[bone].name;
            places[bone].map(|place| place.index).or(matches[bone].filter(is_namesake))
        };
        let springs = own.springs().moved(counterpart_of, |bone| carrier_of(&places, bone));
        let clips = model.clips.iter().filter_map(|clip| on_own_bones(clip, &places)).collect();
        Self { bones, springs, clips, places }
    }

    /// Whether the piece brings anything that could move it otherwise than the body does.
    pub(super) fn is_empty(&self) -> bool {
        self.bones.is_empty() && self.springs.is_empty()
    }
}

/// The body's bone for each of the model's. Plain nodes count only if both hang below a joint, as two
/// copies of one socket do.
fn matches_that_stand(body: &Body, model: &Model, rig: &PieceRig) -> Vec<Option<usize>> {
    let stands = |bone: usize, other: usize| {
        let is_plain = !model.skeleton.bones()[bone].is_joint;
        body.skeleton().bones()[other].is_joint
            || is_plain
                && model.skeleton.is_below_joint(bone)
                && body.skeleton().is_below_joint(other)
    };
    let matches = rig.matches.iter().enumerate();
    matches.map(|(bone, found)| found.filter(|&other| stands(bone, other))).collect()
}

/// Whether each of the model's bones is worth keeping if the body lacks it. Other plain nodes are
/// folded into the joints below them.
fn wanted_bones(model: &Model, rig: &PieceRig) -> Vec<bool> {
    let own = &model.skeleton;
    let bones = own.bones();
    let mut is_sprung = vec![false; bones.len()];
    for bone in own.springs().chains().flat_map(|chain| chain.bones()) {
        is_sprung[bone] = true;
    }
    // The tips and controls of another family's skeleton move nothing, and would only clutter this one.
    let mut matters = model.weighted_bones();
    let mut holds_joint = vec![false; bones.len()];
    let mut holds_mesh = vec![false; bones.len()];
    for (index, bone) in bones.iter().enumerate().rev() {
        holds_mesh[index] |= !bone.is_joint && matters[index]
            || model.meshes.iter().any(|mesh| mesh.name == bone.name);
        matters[index] |= !rig.is_foreign || is_sprung[index];
        holds_joint[index] |= bone.is_joint;
        if let Some(parent) = bone.parent {
            matters[parent] |= matters[index];
            holds_joint[parent] |= holds_joint[index];
        }
    }
    let is_wanted = |(index, bone): (usize, &Bone)| {
        let is_socket = !holds_joint[index] && !holds_mesh[index];
        matters[index] && (bone.is_joint || is_sprung[index] || is_socket)
    };
    bones.iter().enumerate().map(is_wanted).collect()
}

/// A clip with only its tracks for a piece's own bones, if it has any.
fn on_own_bones(clip: &Clip, places: &[Option<OwnBone>]) -> Option<Clip> {
    let moved = |track: &Track| {
        let place = (*places.get(track.target.bone()?)?)?;
        track.moved_to(place.index, place.folded)
    };
    let tracks: Vec<Track> = clip.tracks.iter().filter_map(moved).collect();
    (!tracks.is_empty()).then(|| Clip { name: clip.name.clone(), duration: clip.duration, tracks })
}
