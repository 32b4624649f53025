//! Playing one file's clips on another file's skeleton.
//!
//! Clips that were made for the body's own rig are bound [`by_name`], and keep their keys. Those of
//! any other humanoid are bound [`by_part`]. The two rests decide which it is.

mod by_name;
mod by_part;
mod floor;
mod performer;

use serde::{Deserialize, Serialize};

use super::anatomy::{Anatomy, Limb, Link, Part};
use super::kinship::{Kinship, MAX_BEND_APART, MAX_TURN_APART, rest_rotation};
use super::{Clip, FRAMES_PER_SECOND, RoleBones, Skeleton, Target, Track};
use by_name::NameBinder;
use by_part::PartBinder;
use performer::Performer;

/// Rigs that share less than this fraction of their bones only happen to have a few names in
/// common, such as "head".
const MIN_SHARED: f32 = 0.5;

/// A warning lists this many bones or clips, and counts the rest.
const NAMES_SHOWN: usize = 6;

/// How a clip came to play on a body. Scripts read these names in the JSON.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Binding {
    /// The clip was made for the body's rig, and turns its bones as an engine will.
    #[default]
    AsAuthored,
    /// The clip was made for the same skeleton with other bone axes.
    Converted,
    /// The clip was made for another humanoid.
    Retargeted,
    /// Muslin made the clip for this body.
    Generated,
}

impl Binding {
    /// What to tell the user, after the name of the clips' file.
    pub fn words(self) -> &'static str {
        match self {
            Self::AsAuthored => "made for this rig, and played as authored",
            Self::Converted => "made for this skeleton with other bone axes, and converted",
            Self::Retargeted => "made for another rig, and retargeted",
            Self::Generated => "made by Muslin for this body",
        }
    }
}

/// Clips bound to a body's skeleton, and what the user should know about it.
pub(crate) struct BoundClips {
    /// The clips that move at least one of the body's bones or morph targets.
    pub clips: Vec<Clip>,
    pub binding: Binding,
    pub warnings: Vec<String>,
    /// Why the clips' own rig could not be read as a humanoid, if the body is one and it could not.
    pub no_humanoid: Option<String>,
}

/// Binds clips made for `from` to `to`, whose `anatomy` is given if it is a humanoid. None moves a
/// bone if the rigs have neither their names nor a human shape in common.
pub(crate) fn bind_clips(
    clips: &[Clip],
    from: &Skeleton,
    to: &Skeleton,
    anatomy: Option<&Anatomy>,
) -> BoundClips {
    let kinship = Kinship::new(from, to);
    let performer = anatomy.map(|_| Performer::find(from, clips)).transpose();
    let no_humanoid = performer.as_ref().err().map(ToString::to_string);
    let humanoids = performer.ok().flatten().zip(anatomy);

    let mut warnings = Vec::new();
    let binding;
    let bone_tracks: Vec<Vec<Track>>;
    match humanoids.filter(|(performer, anatomy)| !is_same_rig(&kinship, performer, anatomy)) {
        Some((performer, anatomy)) => {
            let binder = PartBinder::new(&kinship, &performer, anatomy);
            bone_tracks = clips.iter().map(|clip| binder.bind(clip)).collect();
            binding = Binding::Retargeted;
            warnings.push("its clips were made for another rig, so they were retargeted".into());
        }
        None if kinship.shared_fraction() >= MIN_SHARED => {
            let mut binder = NameBinder::new(&kinship);
            bone_tracks = clips.iter().map(|clip| binder.bind(clip)).collect();
            binding = if kinship.axes_differ { Binding::Converted } else { Binding::AsAuthored };
            warnings.extend(binder.warnings(clips));
        }
        None => {
            bone_tracks = vec![Vec::new(); clips.len()];
            binding = Binding::AsAuthored;
            warnings.push("its bones are not the body's, so only its morph targets play".into());
        }
    }

    let mut bound = Vec::new();
    let mut idle = Vec::new();
    for (clip, mut tracks) in clips.iter().zip(bone_tracks) {
        tracks.extend(morph_tracks(clip, from, to));
        if tracks.is_empty() {
            idle.push(clip.name.as_str());
        } else {
            bound.push(Clip { name: clip.name.clone(), duration: clip.duration, tracks });
        }
    }
    if !idle.is_empty() {
        warnings.push(format!("left out, as they move nothing the body has: {}", listed(&idle)));
    }
    BoundClips { clips: bound, binding, warnings, no_humanoid }
}

/// The bone of each role in the skeleton of some clips, as retargeting reads it.
pub(crate) fn roles_of_clips(skeleton: &Skeleton, clips: &[Clip]) -> crate::Result<RoleBones> {
    Performer::find(skeleton, clips).map(|performer| performer.roles)
}

/// Whether binding by name gives the poses that the clips' author saw. The names must pair the same
/// parts, those must hang from each other alike, and the bones must lie alike in the flesh, whatever pose each file rests in.
fn is_same_rig(kinship: &Kinship, performer: &Performer, body: &Anatomy) -> bool {
    let source = &performer.anatomy;
    let hangs_alike = |link: &Link| {
        let Some(parent) = link.parent.map(|parent| source.parts.links()[parent].bone) else {
            return true;
        };
        let matched = kinship.matches[link.bone].zip(kinship.matches[parent]);
        matched.is_none_or(|(other, other_parent)| {
            kinship.to.is_within(other, other_parent) == kinship.from.is_within(link.bone, parent)
        })
    };
    if !source.parts.agrees_with_names(&body.parts, kinship)
        || !source.parts.links().iter().all(hangs_alike)
        || kinship.shared_fraction() < MIN_SHARED
    {
        return false;
    }
    if kinship.is_twin || kinship.has_same_offsets {
        return true;
    }
    let lies_alike = |(index, link): (usize, &Link)| {
        let is_telling = match link.part {
            Part::Limb { limb, .. } => !matches!(limb, Limb::Clavicle | Limb::Toes),
            part => [Part::HIPS, Part::CHEST, Part::HEAD].contains(&part),
        };
        let other = kinship.matches[link.bone].and_then(|bone| body.parts.link_of(bone));
        let Some(other) = other.filter(|_| is_telling) else { return true };
        // Each is the bone's rotation in the world when its rig takes the standard pose.
        let own = source.frames[index].inverse() * rest_rotation(&performer.standing, link.bone);
        let other_bone = body.parts.links()[other].bone;
        let theirs = body.frames[other].inverse() * rest_rotation(kinship.to, other_bone);
        let end = link.part.end().and_then(|end| source.parts.bone(end));
        let bend = end.and_then(|end| kinship.bend_apart(link.bone, end)).unwrap_or(0.0);
        own.angle_between(theirs) <= MAX_TURN_APART && bend <= MAX_BEND_APART
    };
    !kinship.axes_differ && source.parts.links().iter().enumerate().all(lies_alike)
}

/// A clip's tracks for the body's morph targets, which bind by their own names whatever the rig.
fn morph_tracks(clip: &Clip, from: &Skeleton, to: &Skeleton) -> Vec<Track> {
    let mut tracks = Vec::new();
    for (slot, known) in to.morphs().iter().enumerate() {
        let drives = |track: &&Track| match track.target {
            Target::Morph(own) => from.morphs()[own].name == known.name,
            _ => false,
        };
        if let Some(track) = clip.tracks.iter().find(drives) {
            tracks.push(Track { target: Target::Morph(slot), ..track.clone() });
        }
    }
    tracks
}

/// The times at which a clip is sampled when it cannot be bound key by key: every frame, and its end.
fn sample_times(clip: &Clip) -> Vec<f32> {
    let mut times: Vec<f32> =
        (0..clip.frames()).map(|frame| frame as f32 / FRAMES_PER_SECOND).collect();
    if times.last().is_some_and(|&last| last < clip.duration) {
        times.push(clip.duration);
    }
    times
}

fn listed(names: &[&str]) -> String {
    match names.split_at_checked(NAMES_SHOWN) {
        Some((shown, rest @ [_, ..])) => format!("{} and {} more", shown.join(", "), rest.len()),
        _ => names.join(", "),
    }
}
