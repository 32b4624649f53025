//! What a body knows about each of its clips, apart from the name that it shows.

use super::{Body, ClipId};

/// Where a clip's motion comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ClipKind {
    /// The clip was read from a file.
    Authored,
    /// Muslin made the clip, to sweep or hold a morph target.
    Morph,
}

/// Where one of a body's clips came from. The name that a clip is shown by may have its file's stem
/// in front, so whatever reads a meaning from a name reads it here.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct ClipInfo {
    /// The stem of the clip's file.
    pub stem: String,
    /// The clip's name in that file.
    pub name: String,
    /// Which of that file's clips of this name it is, counted from 1.
    pub occurrence: usize,
    pub kind: ClipKind,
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

impl Body {
    /// Where a clip came from; none for the rest pose.
    pub(crate) fn clip_info(&self, clip: ClipId) -> Option<&ClipInfo> {
        clip.index().map(|index| &self.clip_infos[index])
    }
}
