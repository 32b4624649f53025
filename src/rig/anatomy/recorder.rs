//! Turning the motions of a humanoid's parts into the tracks of a clip.

use glam::{Affine3A, Mat3, Quat, Vec3, Vec4};

use super::Anatomy;
use crate::rig::{Interpolation, Skeleton, Target, Track};

/// A bone that stays within this many leg lengths of its rest offset needs no track for its position.
const STILL: f32 = 1e-4;

/// Keys of a skeleton's linked bones, gathered a frame at a time.
pub(crate) struct Recorder<'a> {
    skeleton: &'a Skeleton,
    anatomy: &'a Anatomy,
    /// For each link, the link that its bone's parent moves with.
    carriers: Vec<Option<usize>>,
    times: Vec<f32>,
    keys: Vec<LinkKeys>,
}

#[derive(Clone, Default)]
struct LinkKeys {
    rotations: Vec<Vec4>,
    translations: Vec<Vec4>,
    has_shifted: bool,
}

impl<'a> Recorder<'a> {
    pub fn new(skeleton: &'a Skeleton, anatomy: &'a Anatomy) -> Self {
        let links = anatomy.parts.links();
        let carrier =
            |bone: usize| anatomy.parts.link_above(skeleton, skeleton.bones()[bone].parent?);
        let carriers = links.iter().map(|link| carrier(link.bone)).collect();
        let keys = vec![LinkKeys::default(); links.len()];
        Self { skeleton, anatomy, carriers, times: Vec::new(), keys }
    }

    /// Adds a key for every link. Each has its motion from rest, and then all move by `shift`.
    pub fn push(&mut self, seconds: f32, motions: &[Affine3A], shift: Vec3) {
        let rest = &self.skeleton.rest().world_from_bone;
        let motion = |link: usize| Affine3A::from_translation(shift) * motions[link];
        for (index, link) in self.anatomy.parts.links().iter().enumerate() {
            let bone = &self.skeleton.bones()[link.bone];
            let carried = self.carriers[index].map_or(Affine3A::IDENTITY, motion);
            let above = bone.parent.map_or(Affine3A::IDENTITY, |parent| carried * rest[parent]);
            let world = motion(index) * rest[link.bone];
            let local = above.inverse() * world;

            // The rest scale is taken out by hand, since a mirrored one cannot be found from a matrix.
            let unscaled = Mat3::from(local.matrix3) * Mat3::from_diagonal(bone.rest.scale.recip());
            let rotation = Vec4::from(Quat::from_mat3(&unscaled));
            let rotation = rotation.normalize_or(bone.rest.rotation.into());
            let keys = &mut self.keys[index];
            let is_flipped = keys.rotations.last().is_some_and(|last| last.dot(rotation) < 0.0);
            keys.rotations.push(if is_flipped { -rotation } else { rotation });

            let translation = Some(Vec3::from(local.translation)).filter(|at| at.is_finite());
            keys.translations.push(translation.unwrap_or(bone.rest.translation).extend(0.0));
            let unshifted = above.transform_point3(bone.rest.translation);
            keys.has_shifted |=
                unshifted.distance(world.translation.into()) > STILL * self.anatomy.leg_length;
        }
        self.times.push(seconds);
    }

    pub fn into_tracks(self) -> Vec<Track> {
        let track = |target, values| Track {
            target,
            interpolation: Interpolation::Linear,
            times: self.times.clone(),
            values,
        };
        let mut tracks = Vec::new();
        for (link, keys) in self.anatomy.parts.links().iter().zip(self.keys) {
            tracks.push(track(Target::Rotation(link.bone), keys.rotations));
            if keys.has_shifted {
                tracks.push(track(Target::Translation(link.bone), keys.translations));
            }
        }
        tracks
    }
}
