//! A body's morph targets, by name: setting them in a pose, and checking them as clips are checked.

use std::borrow::Cow;
use std::sync::Arc;

use glam::{Vec3, Vec4};
use wildmatch::WildMatch;

use super::{Body, ClipKind, Morph, Surface, Wear};
use crate::Result;
use crate::rig::{Clip, Interpolation, Pose, Target, Track, words};

/// What the name of a clip that was made from a morph target starts with.
pub(crate) const MORPH_CLIP: &str = "morph:";
/// A sweep takes this long, so each frame is a thirtieth of the target's range.
const SWEEP_SECONDS: f32 = 1.0;
/// No shape is meant to be pushed further than this, either way.
const MAX_WEIGHT: f32 = 10.0;
/// The words of the names that tools give a target that its artist did not name: Blender's `Key 1`,
/// Maya's `blendShape1`, an importer's `morph_0`.
const DEFAULT_NAME_WORDS: [&str; 7] =
    ["key", "shape", "shapekey", "blend", "blendshape", "morph", "target"];

/// The targets that a body holds at one weight, at rest and in every clip.
#[derive(Debug)]
pub(super) struct HeldMorphs {
    names: Vec<String>,
    /// The rest pose as the body's file has it.
    file_rest: Pose,
}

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
        self.skin_slot(name).map_or(0.0, |slot| pose.morphs[slot])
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

    /// Holds the targets that match a pattern at one weight, at rest and through every clip that
    /// the body has now, and adds a one-frame clip, `morph:NAME=WEIGHT`. Pieces are then checked on
    /// that shape and fitted to it, and the masks that were made without it still apply.
    pub fn hold_morphs(&mut self, pattern: &str, weight: f32) -> Result<()> {
        if !(-MAX_WEIGHT..=MAX_WEIGHT).contains(&weight) {
            let cause = format!("cannot hold \"{pattern}\" at {weight}; a weight is about 0 to 1");
            return Err(self.model().error(cause));
        }
        let mut names = self.morphs_matching(pattern)?;
        let mut slots = self.skeleton().morphs().to_vec();
        for slot in slots.iter_mut().filter(|slot| names.contains(&slot.name)) {
            slot.rest = weight;
        }
        for name in &names {
            self.hold_in_clips(name, weight);
        }
        names.extend(self.held.iter().flat_map(|held| held.names.clone()));
        self.held = Some(Arc::new(HeldMorphs { names, file_rest: self.file_rest().clone() }));
        *self = self.with_rest_of(self.skeleton().with_morphs(slots));
        Ok(())
    }

    /// Whether [`hold_morphs`](Self::hold_morphs) has made a target part of the body's shape.
    pub(crate) fn holds(&self, name: &str) -> bool {
        self.held.as_ref().is_some_and(|held| held.names.iter().any(|known| known == name))
    }

    /// The rest pose with no target held.
    pub(super) fn file_rest(&self) -> &Pose {
        self.held.as_ref().map_or(self.skeleton().rest(), |held| &held.file_rest)
    }

    /// The positions by which masks name the points of the skin, or of a piece that is worn. They
    /// are those with no target held, since an engine cuts the mesh as its file has it.
    pub(crate) fn mask_positions<'a>(&self, surface: &'a Surface) -> Cow<'a, [Vec3]> {
        match &self.held {
            Some(held) => surface.skinned(&held.file_rest).into(),
            None => surface.points().into(),
        }
    }

    /// The slot that drives a target of a piece's mesh, or none if the target keeps its own weight.
    ///
    /// A mesh of a dressed file has slots of its own in the body's skeleton. Any other follows the
    /// skin's target of the same name, unless the two only share a name by chance: it is a tool's
    /// default, and their artists left them at different weights.
    pub(super) fn slot_that_drives(
        &self,
        mesh_name: &str,
        morph: &Morph,
        wear: &Wear,
    ) -> Option<usize> {
        let skeleton = self.skeleton();
        let is_on_node = |&slot: &usize| {
            let node = skeleton.bones().get(skeleton.morphs()[slot].bone);
            node.is_some_and(|node| node.name == mesh_name)
        };
        let own_slots = self.morph_slots(&morph.name).filter(is_on_node);
        let own = own_slots.min_by_key(|&slot| Some(slot) != morph.slot);
        let is_chance = |slot: usize| {
            is_default_name(&morph.name)
                && !wear.affixed.contains(&morph.name)
                && self.file_rest().morphs[slot] != morph.rest
        };
        own.or_else(|| self.skin_slot(&morph.name).filter(|&slot| !is_chance(slot)))
    }

    /// The slot of the skin's target of this name, or else the first of the name. The skeleton of a
    /// dressed file has its pieces' slots too.
    fn skin_slot(&self, name: &str) -> Option<usize> {
        let morphs = self.meshes().iter().flat_map(|mesh| &mesh.morphs);
        let on_skin = morphs.filter(|morph| morph.name == name).find_map(|morph| morph.slot);
        on_skin.or_else(|| self.morph_slots(name).next())
    }

    /// Holds the one target of exactly this name through every clip, and adds its one-frame clip.
    /// The rest pose stays as it is.
    pub(crate) fn hold_in_clips(&mut self, name: &str, weight: f32) {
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

/// Whether a target's name says nothing of what it does.
fn is_default_name(name: &str) -> bool {
    let is_default = |word: &String| {
        DEFAULT_NAME_WORDS.contains(&word.as_str()) || word.chars().all(char::is_numeric)
    };
    words(name).iter().all(is_default)
}
