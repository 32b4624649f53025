//! A body's morph targets, by name: setting them in a pose, and checking them as clips are checked.

use std::sync::Arc;

use glam::Vec4;
use wildmatch::WildMatch;

use super::{Body, ClipKind};
use crate::Result;
use crate::rig::{Clip, Interpolation, Pose, Target, Track};

/// What the name of a clip that was made from a morph target starts with.
pub(crate) const MORPH_CLIP: &str = "morph:";
/// A sweep takes this long, so each frame is a thirtieth of the target's range.
const SWEEP_SECONDS: f32 = 1.0;
/// No shape is meant to be pushed further than this, either way.
const MAX_WEIGHT: f32 = 10.0;

impl Body {
    /// The name of each morph target, once: targets of one name on several meshes move together.
    pub fn morph_names(&self) -> Vec<&str> {
        let mut names: Vec<&str> = Vec::new();
        for slot in self.skeleton().morphs() {
            if !names.contains(&slot.name.as_str()) {
                names.push(&slot.name);
            }
        }
        names
    }

    /// A target's weight in a pose; 0 if the body has no such target.
    pub fn morph_weight(&self, pose: &Pose, name: &str) -> f32 {
        self.morph_slots(name).next().map_or(0.0, |slot| pose.morphs[slot])
    }

    /// Sets a target's weight in a pose, for the body and for every piece with one of that name.
    pub fn set_morph(&self, pose: &mut Pose, name: &str, weight: f32) {
        for slot in self.morph_slots(name) {
            pose.morphs[slot] = weight;
        }
    }

    /// Adds a clip, `morph:NAME`, for each target that matches a pattern. It takes the target from
    /// 0 to 1 in the rest pose. Fails if the pattern matches none.
    pub fn sweep_morphs(&mut self, pattern: &str) -> Result<()> {
        for name in self.morphs_matching(pattern)? {
            let tracks = self.morph_tracks(&name, &[0.0, 1.0]);
            self.add_morph_clip(&name, SWEEP_SECONDS, tracks);
        }
        Ok(())
    }

    /// Holds the targets that match a pattern at one weight through every clip that the body has
    /// now, and adds a clip, `morph:NAME=WEIGHT`, of the rest pose at that weight.
    pub fn hold_morphs(&mut self, pattern: &str, weight: f32) -> Result<()> {
        if !(-MAX_WEIGHT..=MAX_WEIGHT).contains(&weight) {
            let cause = format!("cannot hold \"{pattern}\" at {weight}; a weight is about 0 to 1");
            return Err(self.model().error(cause));
        }
        for name in self.morphs_matching(pattern)?.iter() {
            self.hold_morph(name, weight);
        }
        Ok(())
    }

    /// Does what [`hold_morphs`](Self::hold_morphs) does, for the one target of exactly this name.
    pub(crate) fn hold_morph(&mut self, name: &str, weight: f32) {
        let tracks = self.morph_tracks(name, &[weight]);
        for clip in self.clips.iter_mut().map(Arc::make_mut) {
            clip.tracks.retain(|track| tracks.iter().all(|held| held.target != track.target));
            clip.tracks.extend_from_slice(&tracks);
        }
        self.add_morph_clip(&format!("{name}={weight}"), 0.0, tracks);
    }

    /// Whether a clip sets a target's weight to anything but its weight at rest.
    pub(crate) fn drives(&self, clip: &Clip, name: &str) -> bool {
        let rest = Vec4::X * self.morph_weight(self.skeleton().rest(), name);
        self.tracks_of(clip, name).any(|track| track.values.iter().any(|&value| value != rest))
    }

    /// Whether a target changes in the course of one of the artist's clips, as a smile does and a
    /// build does not.
    pub(crate) fn is_expression(&self, name: &str) -> bool {
        let clips = self.clips.iter().zip(&self.clip_infos);
        let authored = clips.filter(|(_, info)| matches!(info.kind, ClipKind::Authored(_)));
        let mut tracks = authored.flat_map(|(clip, _)| self.tracks_of(clip, name));
        tracks.any(|track| track.values.windows(2).any(|pair| pair[0] != pair[1]))
    }

    /// A clip's tracks for the targets of one name.
    fn tracks_of<'a>(&'a self, clip: &'a Clip, name: &'a str) -> impl Iterator<Item = &'a Track> {
        let slots = self.skeleton().morphs();
        clip.tracks.iter().filter(move |track| match track.target {
            Target::Morph(slot) => slots[slot].name == name,
            _ => false,
        })
    }

    fn morph_slots<'a>(&'a self, name: &'a str) -> impl Iterator<Item = usize> + 'a {
        let slots = self.skeleton().morphs();
        (0..slots.len()).filter(move |&slot| slots[slot].name == name)
    }

    fn morphs_matching(&self, pattern: &str) -> Result<Vec<String>> {
        let all = self.morph_names();
        let matcher = WildMatch::new_case_insensitive(pattern);
        let picked: Vec<String> =
            all.iter().filter(|name| matcher.matches(name)).map(|&name| name.to_owned()).collect();
        if picked.is_empty() {
            let known = if all.is_empty() { "none".to_owned() } else { all.join(", ") };
            let cause = format!("no morph target matches \"{pattern}\"; it has {known}");
            return Err(self.model().error(cause));
        }
        Ok(picked)
    }

    /// A track for each slot of this name, with the `weights` as keys one sweep apart.
    fn morph_tracks(&self, name: &str, weights: &[f32]) -> Vec<Track> {
        let track = |slot| Track {
            target: Target::Morph(slot),
            interpolation: Interpolation::Linear,
            times: (0..weights.len()).map(|key| key as f32 * SWEEP_SECONDS).collect(),
            values: weights.iter().map(|&weight| Vec4::X * weight).collect(),
        };
        self.morph_slots(name).map(track).collect()
    }

    /// Adds the clip `morph:LABEL`, unless the body has it already.
    fn add_morph_clip(&mut self, label: &str, duration: f32, tracks: Vec<Track>) {
        let name = format!("{MORPH_CLIP}{label}");
        if self.clips().iter().all(|clip| clip.name != name) {
            let stem = self.name().to_owned();
            self.append_clips(&stem, ClipKind::Morph, vec![Clip { name, duration, tracks }]);
        }
    }
}
