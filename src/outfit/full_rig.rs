//! A body's skeleton with the bones that its pieces bring, and the keys and springs that move them.
//!
//! A piece's meshes stay bound to the body's bones: each of its own is folded into the body's bone
//! above it, its **carrier**. A pose of the full rig has one more matrix for each of those bones,
//! after the body's. That matrix is what the carrier's would have to be to move the cloth as the bone
//! does, so a joint takes it in place of its carrier's, and falls back on that in a pose without it.

use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use glam::{Affine3A, Quat, Vec3};

use super::{ClipInfo, ClipKind, OwnBones};
use crate::rig::{Binding, Bone, Clip, Pose, Skeleton, Target, Track, Transform, match_bones};

/// Two pieces share a bone of one name if its rests differ by less than this in every number.
const SAME_REST: f32 = 1e-4;

#[derive(Debug)]
pub(crate) struct FullRig {
    /// The body's bones and then the pieces' own, with everyone's springs.
    pub skeleton: Skeleton,
    body_bone_count: usize,
    /// The pieces' clips, with only their tracks for the pieces' own bones.
    own_clips: Vec<Clip>,
    /// Each clip that has been played, with its springs swung.
    played: Mutex<Vec<Played>>,
}

#[derive(Debug)]
struct Played {
    of: Weak<Clip>,
    swung: Arc<OnceLock<Clip>>,
}

/// A clip's tracks for bones that the body lacks, which a piece may have.
#[derive(Debug, PartialEq)]
pub(crate) struct SpareKeys {
    /// The skeleton of the clip's file.
    pub skeleton: Arc<Skeleton>,
    pub tracks: Vec<Track>,
}

impl PartialEq for FullRig {
    fn eq(&self, other: &Self) -> bool {
        self.skeleton == other.skeleton && self.own_clips == other.own_clips
    }
}

impl FullRig {
    /// The rig of a body that wears pieces with these bones. There is none if that is only the body's
    /// own, and has no springs.
    pub fn new<'a>(body: &Skeleton, pieces: impl Iterator<Item = &'a OwnBones>) -> Option<Self> {
        let mut pieces = pieces.filter(|own| !own.is_empty()).peekable();
        if pieces.peek().is_none() && body.springs().is_empty() {
            return None;
        }
        let body_bone_count = body.bones().len();
        let mut bones = body.bones().to_vec();
        let mut springs = body.springs().clone();
        let mut own_clips = Vec::new();
        for own in pieces {
            let mut indices: Vec<usize> = (0..body_bone_count).collect();
            for bone in &own.bones {
                let bone =
                    Bone { parent: bone.parent.map(|parent| indices[parent]), ..bone.clone() };
                indices.push(find_same(&bones, body_bone_count, &bone).unwrap_or_else(|| {
                    bones.push(bone);
                    bones.len() - 1
                }));
            }
            springs.join(&own.springs.renumbered(|bone| Some(indices[bone])));
            for mut clip in own.clips.iter().cloned() {
                for track in &mut clip.tracks {
                    track.target = track.target.on_bone(indices[track.target.bone()?]);
                }
                own_clips.push(clip);
            }
        }
        let skeleton = Skeleton::new(bones, body.morphs().to_vec()).ok()?.with_springs(springs);
        Some(Self { skeleton, body_bone_count, own_clips, played: Mutex::default() })
    }

    /// The index here of each of a piece's own bones, which are numbered as [`OwnBones`] says. A bone
    /// that is not here has that of the nearest above it that is.
    pub fn indices_of(&self, own: &[Bone]) -> Vec<usize> {
        let mut indices: Vec<usize> = (0..self.body_bone_count).collect();
        for bone in own {
            let parent = bone.parent.map(|parent| indices[parent]);
            let bone = Bone { parent, ..bone.clone() };
            let found = find_same(self.skeleton.bones(), self.body_bone_count, &bone);
            indices.push(found.or(parent).unwrap_or(0));
        }
        indices
    }

    /// The body's bone that a bone hangs from, which for one of the body's own is itself.
    pub fn carrier(&self, bone: usize) -> usize {
        self.skeleton.lineage(bone).find(|&above| above < self.body_bone_count).unwrap_or(0)
    }

    /// Takes a point from the space of a bone's carrier to the bone's own, at rest.
    pub fn bone_from_carrier(&self, bone: usize) -> Affine3A {
        let rest = &self.skeleton.rest().world_from_bone;
        rest[bone].inverse() * rest[self.carrier(bone)]
    }

    /// The pieces' clips, with only their tracks for the pieces' own bones.
    pub fn own_clips(&self) -> &[Clip] {
        &self.own_clips
    }

    /// The tracks that one of the body's clips has for the pieces' own bones: those of any piece's
    /// clip of the same name, and then those in the clip's own file.
    pub fn keys_for(&self, info: &ClipInfo) -> Vec<Track> {
        let namesakes = self.own_clips.iter().filter(|own| own.name == info.name);
        let mut tracks: Vec<Track> = namesakes.flat_map(|own| own.tracks.clone()).collect();
        let Some(spare) = &info.spare_keys else { return tracks };
        let is_as_authored = info.kind == ClipKind::Authored(Binding::AsAuthored);
        let sources = match_bones(&self.skeleton, &spare.skeleton);
        for (bone, source) in sources.into_iter().enumerate().skip(self.body_bone_count) {
            let Some(source) = source else { continue };
            let rests = [&spare.skeleton.bones()[source], &self.skeleton.bones()[bone]];
            let rests = rests.map(|bone| bone.rest);
            let own = spare.tracks.iter().filter(|track| track.target.bone() == Some(source));
            tracks.extend(own.filter_map(|track| carried(track, bone, rests, is_as_authored)));
        }
        tracks
    }

    /// Overwrites `pose` with that of one of the body's clips. The whole clip is swung when it is
    /// first asked for, so a pose does not depend on which were asked for before it.
    pub fn sample(&self, clip: &Arc<Clip>, info: &ClipInfo, seconds: f32, pose: &mut Pose) {
        let swung = self.place_for(clip);
        let swing = || {
            let mut keyed = Clip::clone(clip);
            keyed.tracks.extend(self.keys_for(info));
            keyed.with_springs_swung(&self.skeleton)
        };
        swung.get_or_init(swing).sample(&self.skeleton, seconds, pose);
        self.fold(pose);
    }

    /// The pose that a clip of one frame settles into.
    pub fn settled(&self, clip: Clip) -> Pose {
        let mut pose = clip.with_springs_swung(&self.skeleton).pose(&self.skeleton, 0);
        self.fold(&mut pose);
        pose
    }

    pub fn rest(&self) -> Pose {
        let mut pose = self.skeleton.rest().clone();
        self.fold(&mut pose);
        pose
    }

    /// Makes a pose of the full skeleton into one of the body's, with a matrix for each other bone.
    fn fold(&self, pose: &mut Pose) {
        for (index, bone) in self.skeleton.bones().iter().enumerate().skip(self.body_bone_count) {
            // A bone at rest takes its parent's matrix as it is, which adds no rounding.
            pose.world_from_bone[index] = match bone.parent {
                Some(parent) if pose.local[index] == bone.rest => pose.world_from_bone[parent],
                _ => pose.world_from_bone[index] * self.bone_from_carrier(index),
            };
        }
        pose.local.truncate(self.body_bone_count);
    }

    fn place_for(&self, clip: &Arc<Clip>) -> Arc<OnceLock<Clip>> {
        let mut played = self.played.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = played.iter().find(|known| known.of.as_ptr() == Arc::as_ptr(clip)) {
            return known.swung.clone();
        }
        let swung = Arc::new(OnceLock::new());
        played.retain(|known| known.of.strong_count() > 0);
        played.push(Played { of: Arc::downgrade(clip), swung: swung.clone() });
        swung
    }
}

/// The index of the bone, from `first` on, that has the same name, parent and rest as another.
fn find_same(bones: &[Bone], first: usize, bone: &Bone) -> Option<usize> {
    (first..bones.len()).find(|&index| {
        let known = &bones[index];
        known.parent == bone.parent
            && known.name == bone.name
            && known.rest.to_affine().abs_diff_eq(bone.rest.to_affine(), SAME_REST)
    })
}

/// A track of a clip file's bone on a piece's namesake, given the two `rests` in that order. A turn
/// that was made for this very rig is taken as it is, as an engine takes it. All else is taken as a
/// change from rest, since the two may differ in unit or in axes.
fn carried(
    track: &Track,
    bone: usize,
    [from, to]: [Transform; 2],
    is_as_authored: bool,
) -> Option<Track> {
    let rotation =
        if is_as_authored { Quat::IDENTITY } else { to.rotation * from.rotation.inverse() };
    let ratio = match track.target {
        Target::Scale(_) => to.scale.length() / from.scale.length(),
        _ => to.translation.length() / from.translation.length(),
    };
    let scale = Vec3::splat(if ratio.is_normal() { ratio } else { 1.0 });
    let translation = to.translation - rotation * (scale * from.translation);
    track.moved_to(bone, Transform { translation, rotation, scale })
}
