//! The skeleton and the clips of an export: the body's, and all that its pieces bring.

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::nodes::unique;
use crate::Result;
use crate::outfit::{Mesh, Outfit, Piece};
use crate::rig::{Clip, MorphSlot, Skeleton, Target, Track};
use crate::warning::{Warning, WarningKind};

pub(super) struct ExportRig<'a> {
    outfit: &'a Outfit,
    morphs: Vec<MorphSlot>,
    /// Each clip, and what its file stores beside it.
    pub clips: Vec<(Clip, Option<&'a Value>)>,
    pub losses: Vec<Warning>,
}

impl<'a> ExportRig<'a> {
    /// The body's clips get their keys for the pieces' own bones. Springs are left for the engine to swing.
    pub fn new(outfit: &'a Outfit) -> Self {
        let body = outfit.body();
        let mut clips = Vec::new();
        for id in body.clip_ids() {
            let (Some(index), Some(info)) = (id.index(), body.clip_info(id)) else { continue };
            let mut clip = Clip::clone(&body.clips()[index]);
            clip.tracks.extend(body.full_rig().into_iter().flat_map(|rig| rig.keys_for(info)));
            clips.push((clip, info.extras.as_ref()));
        }
        Self { outfit, morphs: body.skeleton().morphs().to_vec(), clips, losses: Vec::new() }
    }

    /// Adds what a piece's own clips do to its own bones and to the morph targets of `meshes`, which
    /// are the piece's as they will be written.
    pub fn add_clips_of(&mut self, piece: &'a Piece, meshes: &mut [Mesh]) {
        let model = piece.model();
        let full_rig = self.outfit.body().full_rig();
        let mut left_out = Vec::new();
        for own in &model.clips {
            let of_bones = full_rig.iter().flat_map(|rig| rig.own_clips());
            let of_bones = of_bones.filter(|clip| clip.name == own.name);
            let mut tracks: Vec<Track> = of_bones.flat_map(|clip| clip.tracks.clone()).collect();
            for track in &own.tracks {
                if let Target::Morph(slot) = track.target
                    && let Some(own) = model.skeleton.morphs().get(slot)
                    && let Some(slot) = self.slot_for(own, meshes)
                {
                    tracks.push(Track { target: Target::Morph(slot), ..track.clone() });
                }
            }
            let is_on_body = |track: &Track| {
                let place = track.target.bone().and_then(|bone| piece.own_bones().places.get(bone));
                place.is_some_and(Option::is_none)
            };
            match self.clips.iter_mut().find(|(known, _)| known.name == own.name) {
                Some((known, _)) => _ = known.tracks.splice(..0, tracks),
                None => {
                    if own.tracks.iter().any(|track| is_on_body(track) && track.varies()) {
                        left_out.push(own.name.as_str());
                    }
                    let clip = Clip { name: own.name.clone(), duration: own.duration, tracks };
                    self.clips.push((clip, model.extras_of_clip(&own.name)));
                }
            }
        }
        if !left_out.is_empty() {
            let names = left_out.join(", ");
            let message = format!("what its clips do to the body's bones is not written: {names}");
            let warning = model.warning(WarningKind::NotWritten, message);
            self.losses.push(warning.with_remedy("name it with --clip-file too, to have that"));
        }
    }

    /// The slot for one of a piece's morph targets that its own clips drive, unless the body's does.
    fn slot_for(&mut self, own: &MorphSlot, meshes: &mut [Mesh]) -> Option<usize> {
        let first_new = self.outfit.body().skeleton().morphs().len();
        let morphs = meshes.iter_mut().flat_map(|mesh| &mut mesh.morphs);
        let mut found = None;
        for morph in morphs.filter(|morph| morph.name == own.name) {
            morph.slot = morph.slot.or(found).or_else(|| {
                self.morphs.push(MorphSlot { bone: 0, rest: morph.rest, ..own.clone() });
                Some(self.morphs.len() - 1)
            });
            found = morph.slot.filter(|&slot| slot >= first_new);
        }
        found
    }

    /// The skeleton to write. A piece's bone gets a number if another has its name.
    pub fn skeleton(&self) -> Result<Skeleton> {
        let body = self.outfit.body();
        let full = body.full_skeleton();
        let mut bones = full.bones().to_vec();
        let (of_body, of_pieces) = bones.split_at_mut(body.skeleton().bones().len());
        let mut names: FxHashSet<String> = of_body.iter().map(|bone| bone.name.clone()).collect();
        for bone in of_pieces {
            bone.name = unique(&bone.name, &mut names);
        }
        Ok(Skeleton::new(bones, self.morphs.clone())?.with_springs(full.springs().clone()))
    }
}
