//! Playing clips on a skeleton that has the same bones by name.
//!
//! Rotations are taken as they are. What would change the body's proportions is not: a bone keeps
//! its own length and scale, and the hips' travel is scaled to the body.

use glam::{Affine3A, Mat3, Quat, Vec3, Vec4};

use super::{listed, sample_times};
use crate::rig::kinship::{Kinship, rest_rotation};
use crate::rig::{Clip, Interpolation, Pose, Skeleton, Target, Track, Transform};

/// Rest offsets and scales this near, as a share of their size, are the same but for rounding.
const ROUNDING: f32 = 1e-3;

/// Hips whose heights differ by less than this share, a sole's thickness, keep their keys.
const SAME_HEIGHT: f32 = 0.025;

/// Rigs whose hips' heights differ by more than this share have other proportions, or another unit.
const SIMILAR_HEIGHT: f32 = 0.1;

/// If the ratio of two rigs' hip heights differs from the ratio of their bone lengths by more than
/// this factor, one file does not hold its hips at rest.
const PLAUSIBLE_HEIGHT: f32 = 2.5;

/// Rest rotations of the nodes above the hips that are within this many radians are the same.
const SAME_TURN: f32 = 0.02;

/// Hips that face further apart than this, in radians, belong to files with another up or front.
const OTHER_FACING: f32 = std::f32::consts::FRAC_PI_4;

/// How the hips get from one file's world to the other's.
struct HipsTravel {
    /// The hips in the clips' own skeleton.
    hips: usize,
    /// The hips in the body's skeleton.
    other_hips: usize,
    /// Turns the clips' world to face as the body's does.
    turn: Quat,
    /// Scales the hips' travel to the body.
    ratio: f32,
    /// Whether the tracks of the hips and the nodes above can be mapped key by key.
    is_direct: bool,
}

impl HipsTravel {
    fn new(kinship: &Kinship) -> Option<Self> {
        let (hips, other_hips) = kinship.hips()?;
        let apart =
            rest_rotation(kinship.to, other_hips) * rest_rotation(kinship.from, hips).inverse();
        let is_turned = !kinship.axes_differ && apart.angle_between(Quat::IDENTITY) > OTHER_FACING;
        let height = |skeleton: &Skeleton, bone| skeleton.rest().position(bone).length();
        let by_height = height(kinship.to, other_hips) / height(kinship.from, hips);
        let is_plausible =
            (1.0 / PLAUSIBLE_HEIGHT..PLAUSIBLE_HEIGHT).contains(&(by_height / kinship.world_ratio));
        let ratio = if is_plausible { by_height } else { kinship.world_ratio };

        // The tracks can be copied if every node above the hips rests as its match does. A node
        // with no match must have no turn or scale of its own.
        let agree = |own: Transform, other: Transform| {
            own.rotation.angle_between(other.rotation) < SAME_TURN
                && is_same(own.scale, other.scale)
        };
        let matched_nodes_agree = kinship.from.lineage(hips).skip(1).all(|bone| {
            let other = kinship.matches[bone].map(|other| kinship.to.bones()[other].rest);
            agree(kinship.from.bones()[bone].rest, other.unwrap_or(Transform::IDENTITY))
        });
        let mut extra =
            kinship.to.lineage(other_hips).filter(|&bone| !kinship.matches.contains(&Some(bone)));
        let is_direct = matched_nodes_agree
            && extra.all(|bone| agree(kinship.to.bones()[bone].rest, Transform::IDENTITY))
            && (ratio - 1.0).abs() < SIMILAR_HEIGHT
            && !kinship.axes_differ;
        let turn = if is_turned { apart } else { Quat::IDENTITY };
        Some(Self { hips, other_hips, turn, ratio, is_direct })
    }
}

fn is_same(a: Vec3, b: Vec3) -> bool {
    a.distance(b) <= ROUNDING * a.length().max(b.length())
}

/// Binds one file's clips, one at a time.
pub(super) struct NameBinder<'a> {
    kinship: &'a Kinship<'a>,
    travel: Option<HipsTravel>,
    /// Set once a clip has had to be adapted to the body's proportions, for a warning.
    reproportioned: bool,
}

impl<'a> NameBinder<'a> {
    pub fn new(kinship: &'a Kinship<'a>) -> Self {
        Self { travel: HipsTravel::new(kinship), kinship, reproportioned: false }
    }

    /// A clip's bone tracks, on the body's skeleton.
    pub fn bind(&mut self, clip: &Clip) -> Vec<Track> {
        let mut tracks: Vec<Track> =
            clip.tracks.iter().filter_map(|track| self.bone_track(track)).collect();
        if clip
            .tracks
            .iter()
            .filter_map(|track| track.target.bone())
            .any(|bone| self.kinship.matches[bone].is_some())
        {
            tracks.extend(self.sampled_tracks(clip));
        }
        tracks
    }

    /// What the user should know, once the `clips` have been bound.
    pub fn warnings(&self, clips: &[Clip]) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.kinship.axes_differ {
            warnings.push(
                "its bones have other axes than the body's, so its clips were converted".into(),
            );
        } else if self.reproportioned {
            let told = "its rig has other proportions than the body's, so its clips keep their \
                        rotations and the hips' travel, and the body keeps its bone lengths";
            warnings.push(told.into());
        }
        let lost = self.unmatched_movers(clips);
        if !lost.is_empty() {
            warnings.push(format!("its clips move bones that the body lacks, so only a piece that has them follows: {}", listed(&lost)));
        }
        warnings
    }

    /// A bone's track mapped key by key to the bone's match. Gives `None` if the bone has no match,
    /// or if its motion must be sampled instead.
    fn bone_track(&mut self, track: &Track) -> Option<Track> {
        let kinship = &self.kinship;
        let bone = track.target.bone()?;
        let other = kinship.matches[bone]?;
        // `travel` is set only for the hips and the nodes above them.
        let travel = self.travel.as_ref();
        let travel =
            travel.filter(|travel| kinship.from.lineage(travel.hips).any(|above| above == bone));
        if travel.is_some_and(|travel| !travel.is_direct) {
            return None;
        } else if kinship.axes_differ {
            return self.in_other_axes(track, bone, other);
        }
        let own = kinship.from.bones()[bone].rest;
        let theirs = kinship.to.bones()[other].rest;
        let stride =
            travel.map(|travel| travel.ratio).filter(|ratio| (ratio - 1.0).abs() > SAME_HEIGHT);
        // Each key becomes `value * factor + shift`, which takes the clip's rest to the body's.
        let (target, factor, shift) = match track.target {
            Target::Translation(_)
                if travel.is_none() && !is_same(own.translation, theirs.translation) =>
            {
                let scaled = own.translation * kinship.local_ratio;
                self.reproportioned |= !is_same(scaled, theirs.translation);
                (
                    Target::Translation(other),
                    Vec3::splat(kinship.local_ratio),
                    theirs.translation - scaled,
                )
            }
            Target::Scale(_)
                if !is_same(own.scale, theirs.scale) && own.scale.element_product() != 0.0 =>
            {
                (Target::Scale(other), theirs.scale / own.scale, Vec3::ZERO)
            }
            Target::Translation(_) => {
                (Target::Translation(other), Vec3::splat(stride.unwrap_or(1.0)), Vec3::ZERO)
            }
            Target::Scale(_) => (Target::Scale(other), Vec3::ONE, Vec3::ZERO),
            _ => return Some(Track { target: Target::Rotation(other), ..track.clone() }),
        };
        Some(mapped(track, target, Mat3::from_diagonal(factor), shift))
    }

    /// A track that shifts or scales a bone, for a match whose axes are others. Its change from rest is
    /// the same in the world. Rotations are sampled instead.
    fn in_other_axes(&self, track: &Track, bone: usize, other: usize) -> Option<Track> {
        let Kinship { from, to, world_ratio, .. } = *self.kinship;
        let own = &from.bones()[bone];
        let theirs = &to.bones()[other];
        let axes = |skeleton: &Skeleton, bone: usize| {
            Mat3::from(skeleton.rest().world_from_bone[bone].matrix3)
        };
        let (target, linear, shift) = match track.target {
            Target::Translation(_) => {
                let linear =
                    axes(to, theirs.parent?).inverse() * axes(from, own.parent?) * world_ratio;
                (
                    Target::Translation(other),
                    linear,
                    theirs.rest.translation - linear * own.rest.translation,
                )
            }
            // Each of the match's axes grows as those of the bone's own that it lies along.
            Target::Scale(_) => {
                let turn =
                    Mat3::from_quat(rest_rotation(to, other).inverse() * rest_rotation(from, bone));
                let shares =
                    Mat3::from_cols_array(&turn.to_cols_array().map(|cosine| cosine * cosine));
                let linear = Mat3::from_diagonal(theirs.rest.scale)
                    * shares
                    * Mat3::from_diagonal(own.rest.scale.recip());
                (Target::Scale(other), linear, Vec3::ZERO)
            }
            _ => return None,
        };
        linear.is_finite().then(|| mapped(track, target, linear, shift))
    }

    /// The tracks that cannot be mapped key by key, worked out in the world at each frame. They are
    /// those of the hips or, if the rigs have other axes, of the hips and every bone below.
    fn sampled_tracks(&mut self, clip: &Clip) -> Vec<Track> {
        let Some(travel) = self.travel.as_ref().filter(|travel| !travel.is_direct) else {
            return Vec::new();
        };
        let kinship = &self.kinship;
        let from = kinship.from;
        let to = kinship.to;
        self.reproportioned |= (travel.ratio / kinship.world_ratio - 1.0).abs() > SIMILAR_HEIGHT;
        let is_sampled = |&(_, other): &(usize, usize)| {
            if kinship.axes_differ {
                to.lineage(other).any(|above| above == travel.other_hips)
            } else {
                other == travel.other_hips
            }
        };
        let mut pairs: Vec<(usize, usize)> = kinship.pairs().filter(is_sampled).collect();
        pairs.sort_by_key(|&(_, other)| other);
        let offsets: Vec<Quat> = pairs.iter().map(|&pair| self.axes_offset(pair)).collect();

        let times = sample_times(clip);
        let empty = |target| Track {
            target,
            interpolation: Interpolation::Linear,
            times: times.clone(),
            values: Vec::new(),
        };
        let mut tracks: Vec<Track> =
            pairs.iter().map(|&(_, other)| empty(Target::Rotation(other))).collect();
        let mut travelled = empty(Target::Translation(travel.other_hips));
        let mut source = Pose::default();
        let mut world = to.rest().world_from_bone.clone();

        // At each frame, walk the body's bones parents first, and give each sampled bone the local
        // rotation that turns it in the world as its match is turned.
        for &time in &times {
            clip.sample(from, time, &mut source);
            let mut waiting = pairs.iter().enumerate().peekable();
            for (other, bone) in to.bones().iter().enumerate() {
                let above = bone.parent.map_or(Affine3A::IDENTITY, |parent| world[parent]);
                let mut local = bone.rest;
                while let Some((index, &(own, _))) =
                    waiting.next_if(|&(_, &(_, next))| next == other)
                {
                    let posed = Transform::from_affine(source.world_from_bone[own]);
                    let turned = travel.turn * posed.rotation * offsets[index];
                    local.rotation = Transform::from_affine(above).rotation.inverse() * turned;
                    tracks[index].values.push(local.rotation.into());
                    if own == travel.hips {
                        let at = travel.turn * posed.translation * travel.ratio;
                        let at = above.inverse().transform_point3(at);
                        let at = if at.is_finite() { at } else { local.translation };
                        travelled.values.push(at.extend(0.0));
                    }
                }
                world[other] = above * local.to_affine();
            }
        }
        tracks.push(travelled);
        tracks
    }

    /// Takes a bone's world rotation to its match's, so that the two point the same way even if one
    /// rig rests in a T and the other in an A.
    fn axes_offset(&self, (bone, other): (usize, usize)) -> Quat {
        let kinship = &self.kinship;
        let from = self.kinship.from;
        let to = self.kinship.to;
        if !kinship.axes_differ {
            return Quat::IDENTITY;
        }
        let toward_only_child = |bone: usize| {
            let mut children =
                from.children(bone).filter_map(|child| Some((child, kinship.matches[child]?)));
            let (child, other_child) = children.next().filter(|_| children.next().is_none())?;
            let theirs =
                to.rest().position(other_child) - to.rest().position(kinship.matches[bone]?);
            let own = from.rest().position(child) - from.rest().position(bone);
            Some(Quat::from_rotation_arc(theirs.try_normalize()?, own.try_normalize()?))
        };
        // A hand or a tip is aligned as the bone that it hangs on. The search stops below the hips.
        let hips = self.travel.as_ref().map(|travel| travel.hips);
        let aligned =
            from.lineage(bone).take_while(|&above| Some(above) != hips).find_map(toward_only_child);
        rest_rotation(from, bone).inverse()
            * aligned.unwrap_or(Quat::IDENTITY)
            * rest_rotation(to, other)
    }

    /// The names of the bones that the clips turn, that have children and that the body lacks.
    /// Losing a tip or a control changes nothing, so those are left out.
    fn unmatched_movers(&self, clips: &[Clip]) -> Vec<&str> {
        let bones = self.kinship.from.bones();
        let mut turns = vec![false; bones.len()];
        let mut leads = vec![false; bones.len()];
        for track in clips.iter().flat_map(|clip| &clip.tracks) {
            if let Target::Rotation(bone) = track.target {
                turns[bone] |=
                    track.values.iter().any(|value| !value.abs_diff_eq(track.values[0], ROUNDING));
            }
        }
        for parent in bones.iter().filter_map(|bone| bone.parent) {
            leads[parent] = true;
        }
        let is_lost =
            |&bone: &usize| turns[bone] && leads[bone] && self.kinship.matches[bone].is_none();
        (0..bones.len()).filter(is_lost).map(|bone| bones[bone].name.as_str()).collect()
    }
}

/// A track of positions or scales for another target, with each key taken to `linear * key + shift`.
fn mapped(track: &Track, target: Target, linear: Mat3, shift: Vec3) -> Track {
    let is_cubic = track.interpolation == Interpolation::CubicSpline;
    let map = |(index, value): (usize, &Vec4)| {
        let is_tangent = is_cubic && index % 3 != 1;
        (linear * value.truncate() + if is_tangent { Vec3::ZERO } else { shift }).extend(0.0)
    };
    Track { target, values: track.values.iter().enumerate().map(map).collect(), ..track.clone() }
}
