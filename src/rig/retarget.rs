//! Playing one file's clips on another file's skeleton.
//!
//! Rotations are taken as they are. What would change the body's proportions is not: a bone keeps
//! its own length and scale, and the hips' travel is scaled to the body.

use glam::{Affine3A, Quat, Vec3, Vec4};

use super::kinship::{Kinship, rest_rotation};
use super::{Clip, FRAMES_PER_SECOND, Interpolation, Pose, Skeleton, Target, Track, Transform};

/// Rigs with less than this in common only happen to share a few names, such as "head".
const RELATED: f32 = 0.5;

/// Rest offsets and scales this near, as a share of their size, are the same but for rounding.
const SAME: f32 = 1e-3;

/// Hips whose heights differ by less than this share travel alike; feet stay near the ground.
const SAME_HEIGHT: f32 = 0.1;

/// Hips whose heights differ by more than this factor from the bones' were not at rest in the file.
const PLAUSIBLE_HEIGHT: f32 = 2.5;

/// Rest rotations of the nodes above the hips that are within this many radians are the same.
const SAME_TURN: f32 = 0.02;

/// Hips that face further apart than this, in radians, belong to files with another up or front.
const OTHER_FACING: f32 = std::f32::consts::FRAC_PI_4;

const NAMES_SHOWN: usize = 6;

/// Clips bound to a body's skeleton, and what the user should know about it.
pub(crate) struct BoundClips {
    /// Those that move at least one of the body's bones.
    pub clips: Vec<Clip>,
    pub warnings: Vec<String>,
}

/// Binds clips made for `from` to `to`, by bone name. None binds if the rigs are unrelated.
pub(crate) fn bind_clips(clips: &[Clip], from: &Skeleton, to: &Skeleton) -> BoundClips {
    let kin = Kinship::new(from, to);
    let is_related = kin.shared() >= RELATED;
    let mut binder = Binder { travel: Travel::new(&kin), kin, reproportioned: false };
    let mut bound = Vec::new();
    let mut idle = Vec::new();
    for clip in clips {
        match binder.bind(clip, is_related) {
            tracks if tracks.is_empty() => idle.push(clip.name.as_str()),
            tracks => bound.push(Clip { name: clip.name.clone(), duration: clip.duration, tracks }),
        }
    }
    let mut warnings = Vec::new();
    if binder.kin.axes_differ {
        warnings
            .push("its bones have other axes than the body's, so its clips were converted".into());
    } else if binder.reproportioned {
        let told = "its rig has other proportions than the body's, so its clips keep their \
                    rotations and the hips' travel, and the body keeps its bone lengths";
        warnings.push(told.into());
    }
    let lost = binder.unmatched_movers(clips);
    if !lost.is_empty() {
        warnings.push(format!("its clips move bones that the body lacks: {}", listed(&lost)));
    }
    if !idle.is_empty() {
        warnings.push(format!("left out, as they move nothing the body has: {}", listed(&idle)));
    }
    BoundClips { clips: bound, warnings }
}

fn listed(names: &[&str]) -> String {
    match names.split_at_checked(NAMES_SHOWN) {
        Some((shown, rest @ [_, ..])) => format!("{} and {} more", shown.join(", "), rest.len()),
        _ => names.join(", "),
    }
}

/// How the hips get from one file's world to the other's.
struct Travel {
    hips: usize,
    other_hips: usize,
    turn: Quat,
    ratio: f32,
    /// Whether the tracks of the hips and the nodes above can be used as they are.
    is_direct: bool,
}

impl Travel {
    fn new(kin: &Kinship) -> Option<Self> {
        let (hips, other_hips) = kin.hips()?;
        let apart = rest_rotation(kin.to, other_hips) * rest_rotation(kin.from, hips).inverse();
        let is_turned = !kin.axes_differ && apart.angle_between(Quat::IDENTITY) > OTHER_FACING;
        let height = |skeleton: &Skeleton, bone| skeleton.rest().position(bone).length();
        let by_height = height(kin.to, other_hips) / height(kin.from, hips);
        let is_plausible =
            (1.0 / PLAUSIBLE_HEIGHT..PLAUSIBLE_HEIGHT).contains(&(by_height / kin.world_ratio));
        let ratio = if is_plausible { by_height } else { kin.world_ratio };

        let agrees = |(skeleton, bone, other): (&Skeleton, usize, Option<&super::Bone>)| {
            let own = skeleton.bones()[bone].rest;
            let other = other.map(|it| it.rest);
            let other = other.unwrap_or(Transform::IDENTITY);
            own.rotation.angle_between(other.rotation) < SAME_TURN
                && is_same(own.scale, other.scale)
        };
        let own = kin.from.lineage(hips).skip(1);
        let own = own.map(|it| (kin.from, it, kin.matches[it].map(|other| &kin.to.bones()[other])));
        let extra = kin.to.lineage(other_hips).filter(|&it| !kin.matches.contains(&Some(it)));
        let is_direct = own.chain(extra.map(|it| (kin.to, it, None))).all(agrees)
            && (ratio - 1.0).abs() < SAME_HEIGHT
            && !kin.axes_differ;
        let turn = if is_turned { apart } else { Quat::IDENTITY };
        Some(Self { hips, other_hips, turn, ratio, is_direct })
    }
}

fn is_same(a: Vec3, b: Vec3) -> bool {
    a.distance(b) <= SAME * a.length().max(b.length())
}

struct Binder<'a> {
    kin: Kinship<'a>,
    travel: Option<Travel>,
    reproportioned: bool,
}

impl Binder<'_> {
    /// Morph targets bind by their own names, whatever the rig.
    fn bind(&mut self, clip: &Clip, with_bones: bool) -> Vec<Track> {
        let mut tracks: Vec<Track> = (clip.tracks.iter())
            .filter_map(|track| match track.target {
                Target::Morph(_) => None,
                _ => self.bone_track(track).filter(|_| with_bones),
            })
            .collect();
        let moves_a_match =
            |it: &Track| bone_of(it).is_some_and(|it| self.kin.matches[it].is_some());
        if with_bones && clip.tracks.iter().any(moves_a_match) {
            tracks.extend(self.sampled_tracks(clip));
        }
        let from = self.kin.from.morphs();
        let to = self.kin.to.morphs();
        for (slot, known) in to.iter().enumerate() {
            let drives = |track: &&Track| matches!(track.target, Target::Morph(own) if from[own].name == known.name);
            let track = clip.tracks.iter().find(drives);
            tracks.extend(track.map(|it| Track { target: Target::Morph(slot), ..it.clone() }));
        }
        tracks
    }

    fn bone_track(&mut self, track: &Track) -> Option<Track> {
        let kin = &self.kin;
        let bone = bone_of(track)?;
        let other = kin.matches[bone].filter(|_| !kin.axes_differ)?;
        let travel = self.travel.as_ref();
        let travel = travel.filter(|it| kin.from.lineage(it.hips).any(|above| above == bone));
        if travel.is_some_and(|travel| !travel.is_direct) {
            return None;
        }
        let own = kin.from.bones()[bone].rest;
        let theirs = kin.to.bones()[other].rest;
        let (target, factor, shift) = match track.target {
            Target::Translation(_)
                if travel.is_none() && !is_same(own.translation, theirs.translation) =>
            {
                let scaled = own.translation * kin.local_ratio;
                self.reproportioned |= !is_same(scaled, theirs.translation);
                (
                    Target::Translation(other),
                    Vec3::splat(kin.local_ratio),
                    theirs.translation - scaled,
                )
            }
            Target::Scale(_)
                if !is_same(own.scale, theirs.scale) && own.scale.element_product() != 0.0 =>
            {
                (Target::Scale(other), theirs.scale / own.scale, Vec3::ZERO)
            }
            Target::Translation(_) => (Target::Translation(other), Vec3::ONE, Vec3::ZERO),
            Target::Scale(_) => (Target::Scale(other), Vec3::ONE, Vec3::ZERO),
            _ => return Some(Track { target: Target::Rotation(other), ..track.clone() }),
        };
        let mut track = Track { target, ..track.clone() };
        let is_cubic = track.interpolation == Interpolation::CubicSpline;
        for (index, value) in track.values.iter_mut().enumerate() {
            let is_tangent = is_cubic && index % 3 != 1;
            *value = *value * factor.extend(0.0)
                + if is_tangent { Vec4::ZERO } else { shift.extend(0.0) };
        }
        Some(track)
    }

    /// What cannot be mapped key by key is worked out in the world, at each frame: the hips, and
    /// with other axes every bone.
    fn sampled_tracks(&mut self, clip: &Clip) -> Vec<Track> {
        let Some(travel) = self.travel.as_ref().filter(|it| !it.is_direct) else {
            return Vec::new();
        };
        let kin = &self.kin;
        let from = kin.from;
        let to = kin.to;
        self.reproportioned |= (travel.ratio / kin.world_ratio - 1.0).abs() > SAME_HEIGHT;
        let is_sampled = |&(_, other): &(usize, usize)| match kin.axes_differ {
            true => to.lineage(other).any(|above| above == travel.other_hips),
            false => other == travel.other_hips,
        };
        let mut pairs: Vec<(usize, usize)> = kin.pairs().filter(is_sampled).collect();
        pairs.sort_by_key(|pair| pair.1);
        let offsets: Vec<Quat> = pairs.iter().map(|&pair| self.axes_offset(pair)).collect();

        let times: Vec<f32> = (0..clip.frames()).map(|k| k as f32 / FRAMES_PER_SECOND).collect();
        let empty = |target| Track {
            target,
            interpolation: Interpolation::Linear,
            times: times.clone(),
            values: Vec::new(),
        };
        let mut tracks: Vec<Track> = pairs.iter().map(|it| empty(Target::Rotation(it.1))).collect();
        let mut travelled = empty(Target::Translation(travel.other_hips));
        let mut source = Pose::default();
        let mut world = to.rest().world_from_bone.clone();
        for &time in &times {
            clip.sample(from, time, &mut source);
            let mut next = pairs.iter().zip(&offsets).zip(&mut tracks).peekable();
            for (other, bone) in to.bones().iter().enumerate() {
                let above = bone.parent.map_or(Affine3A::IDENTITY, |parent| world[parent]);
                let mut local = bone.rest;
                while let Some(((pair, &offset), track)) = next.next_if(|it| it.0.0.1 == other) {
                    let posed = Transform::from_affine(source.world_from_bone[pair.0]);
                    let turned = travel.turn * posed.rotation * offset;
                    local.rotation = Transform::from_affine(above).rotation.inverse() * turned;
                    track.values.push(local.rotation.into());
                    if pair.0 == travel.hips {
                        let at = travel.turn * posed.translation * travel.ratio;
                        let at = above.inverse().transform_point3(at);
                        travelled
                            .values
                            .push(if at.is_finite() { at } else { local.translation }.extend(0.0));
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
        let kin = &self.kin;
        let from = self.kin.from;
        let to = self.kin.to;
        if !kin.axes_differ {
            return Quat::IDENTITY;
        }
        let toward_only_child = |bone: usize| {
            let mut children = from.children(bone).filter_map(|it| Some((it, kin.matches[it]?)));
            let (child, other_child) = children.next().filter(|_| children.next().is_none())?;
            let theirs = to.rest().position(other_child) - to.rest().position(kin.matches[bone]?);
            let own = from.rest().position(child) - from.rest().position(bone);
            Some(Quat::from_rotation_arc(theirs.try_normalize()?, own.try_normalize()?))
        };
        // A hand or a tip goes with the bone it hangs on; nothing above the hips says anything.
        let hips = self.travel.as_ref().map(|travel| travel.hips);
        let aligned =
            from.lineage(bone).take_while(|&it| Some(it) != hips).find_map(toward_only_child);
        rest_rotation(from, bone).inverse()
            * aligned.unwrap_or(Quat::IDENTITY)
            * rest_rotation(to, other)
    }

    /// Unmatched bones that turn and have children. Tips and controls lose nothing.
    fn unmatched_movers(&self, clips: &[Clip]) -> Vec<&str> {
        let bones = self.kin.from.bones();
        let mut turns = vec![false; bones.len()];
        let mut leads = vec![false; bones.len()];
        for track in clips.iter().flat_map(|clip| &clip.tracks) {
            if let Target::Rotation(bone) = track.target {
                turns[bone] |= track.values.iter().any(|it| !it.abs_diff_eq(track.values[0], SAME));
            }
        }
        let has_children = bones.iter().filter_map(|bone| bone.parent);
        has_children.for_each(|parent| leads[parent] = true);
        let is_lost =
            |&bone: &usize| turns[bone] && leads[bone] && self.kin.matches[bone].is_none();
        (0..bones.len()).filter(is_lost).map(|bone| bones[bone].name.as_str()).collect()
    }
}

fn bone_of(track: &Track) -> Option<usize> {
    match track.target {
        Target::Translation(bone) | Target::Rotation(bone) | Target::Scale(bone) => Some(bone),
        Target::Morph(_) => None,
    }
}
