//! What a body knows about each of its clips, apart from the name that it shows.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::full_rig::SpareKeys;
use super::{Body, ClipId, Model};
use crate::rig::{Binding, Track, match_bones};

/// Where a clip's motion comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ClipKind {
    /// The clip was read from a file, and bound to the body in this way.
    Authored(Binding),
    /// Muslin made the clip, to take the body's joints to their limits.
    Test,
    /// Muslin made the clip, to sweep or hold a morph target.
    Morph,
    /// The clip is one pose, which a reviewer made by hand.
    Posed,
}

/// Where one of a body's clips came from. The name that a clip is shown by may have its file's stem
/// in front, so whatever reads a meaning from a name reads it here.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ClipInfo {
    /// The stem of the clip's file.
    pub stem: String,
    /// The clip's name in that file.
    pub name: String,
    /// Which of that file's clips of this name it is, counted from 1.
    pub occurrence: usize,
    pub kind: ClipKind,
    /// What the file stores beside the clip, such as its events.
    pub extras: Option<serde_json::Value>,
    pub spare_keys: Option<Arc<SpareKeys>>,
}

impl ClipInfo {
    /// The name that tells the clip from the others in its file: `walk`, and then `walk (2)`.
    pub fn name_in_file(&self) -> String {
        match self.occurrence {
            1 => self.name.clone(),
            occurrence => format!("{} ({occurrence})", self.name),
        }
    }

    /// The name that tells the clip from those of other files too: `stem/walk`.
    pub fn full_name(&self) -> String {
        format!("{}/{}", self.stem, self.name_in_file())
    }
}

/// How the clips of one file came to play on a body.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ClipSource {
    /// The file's stem.
    pub name: String,
    pub binding: Binding,
    /// The clips, by the names that they are shown by.
    pub clips: Vec<String>,
}

impl Body {
    /// Notes what binding left out of a file's clips, which are the body's from index `first` on.
    pub(super) fn note_what_else_clips_hold(&mut self, first: usize, file: &Model) {
        let matches = match_bones(&file.skeleton, self.skeleton());
        let skeleton = Arc::new(file.skeleton.clone());
        let is_spare =
            |track: &&Track| track.target.bone().is_some_and(|bone| matches[bone].is_none());
        let mut unbound = file.clips.iter();
        for info in &mut self.clip_infos[first..] {
            info.extras = file.extras_of_clip(&info.name).cloned();
            let clip = unbound.find(|clip| clip.name == info.name);
            let tracks = clip.into_iter().flat_map(|clip| &clip.tracks);
            let tracks: Vec<Track> = tracks.filter(is_spare).cloned().collect();
            info.spare_keys = (!tracks.is_empty())
                .then(|| Arc::new(SpareKeys { skeleton: skeleton.clone(), tracks }));
        }
    }

    /// Each file that the body has clips from, and the test clips if it has those.
    pub(crate) fn clip_sources(&self) -> Vec<ClipSource> {
        let mut sources: Vec<ClipSource> = Vec::new();
        for (clip, info) in self.clips.iter().zip(&self.clip_infos) {
            let binding = match info.kind {
                ClipKind::Authored(binding) => binding,
                ClipKind::Test => Binding::Generated,
                ClipKind::Morph | ClipKind::Posed => continue,
            };
            match sources.last_mut() {
                Some(last) if last.name == info.stem && last.binding == binding => {
                    last.clips.push(clip.name.clone());
                }
                _ => sources.push(ClipSource {
                    name: info.stem.clone(),
                    binding,
                    clips: vec![clip.name.clone()],
                }),
            }
        }
        sources
    }

    pub(crate) fn has_test_clips(&self) -> bool {
        self.clip_infos.iter().any(|info| info.kind == ClipKind::Test)
    }

    /// Where a clip came from; none for the rest pose.
    pub(crate) fn clip_info(&self, clip: ClipId) -> Option<&ClipInfo> {
        clip.index().map(|index| &self.clip_infos[index])
    }
}
