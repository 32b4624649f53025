//! What a user should know about their files, when it does not stop the work.

use std::fmt::{self, Display};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::Error;

/// What a warning is about. Scripts read these names in the JSON, so none is ever renamed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum WarningKind {
    /// The reader worked round something in the file, such as a missing texture.
    File,
    /// The meshes that are a dressed body's skin were guessed.
    SkinGuessed,
    /// A body's height suggests that its file is not in metres.
    UnitDoubt,
    /// Clips were bound to the body with some loss, or not at all.
    ClipBinding,
    /// The body has no clips, so only its rest pose is checked.
    NoClips,
    /// A piece's rig differs from the body's in unit, axes or bones.
    RigDiffers,
    /// A mesh is on none of the body's bones.
    NotRigged,
    /// A piece is nowhere near the body.
    NotOnBody,
    /// A piece has no faces but its own skin.
    AllSkin,
    /// A piece's mask was made on another body.
    MaskOfOtherBody,
    /// A piece is judged with masks on, and has none.
    NoMask,
    /// A pattern that the user wrote matches nothing.
    UnmatchedPattern,
    /// A setting has no effect, because the piece lacks what it acts on.
    IdleSetting,
    /// A wardrobe's gate holds something against a piece that is worn.
    Gate,
    /// Something that a look names is not worn.
    LeftOff,
    /// Part of a wardrobe has nothing to build.
    NothingToBuild,
    /// A saved review's fit came out in another shape than when it was saved.
    FitDiffers,
    /// Some of the skin faces inward.
    InsideOut,
    /// A piece passes only while it keeps more than four weights a vertex.
    FourWeights,
    /// A piece seems made to replace some of the body's meshes.
    MayReplace,
    /// Placing was unsure where a piece belongs.
    UnsurePlacing,
    /// Pieces of a wardrobe that share no look come through each other.
    PairsClash,
    /// A report was written without its pictures.
    NoPictures,
    /// A written file lacks something that its source has.
    NotWritten,
    /// A kind from a later release.
    #[serde(other)]
    Other,
}

/// One warning. It is shown as the command line prints it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Warning {
    pub kind: WarningKind,
    /// The file at fault, as the user named it.
    pub file: Option<String>,
    /// What is wrong, in words that hold in the window too.
    pub message: String,
    /// What to do about it on the command line.
    pub remedy: Option<String>,
}

impl Warning {
    /// The warning with only its file's name, for where there is little room or the folders are nobody's business.
    pub fn briefly(&self) -> String {
        let name_of = |file: &String| {
            std::path::Path::new(file).file_name().map(|name| name.to_string_lossy().into_owned())
        };
        Self { file: self.file.as_ref().and_then(name_of), ..self.clone() }.to_string()
    }

    pub fn new(kind: WarningKind, message: impl Display) -> Self {
        Self { kind, file: None, message: message.to_string(), remedy: None }
    }

    pub fn about(kind: WarningKind, file: impl AsRef<Path>, message: impl Display) -> Self {
        Self { file: Some(file.as_ref().display().to_string()), ..Self::new(kind, message) }
    }

    /// An error that the work could go on without.
    pub fn from_error(kind: WarningKind, error: &Error) -> Self {
        match error {
            Error::File { path, cause } => Self::about(kind, path, cause),
            other => Self::new(kind, other),
        }
    }

    pub fn with_remedy(self, remedy: impl Display) -> Self {
        Self { remedy: Some(remedy.to_string()), ..self }
    }
}

impl Display for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(formatter, "{file}: ")?;
        }
        formatter.write_str(&self.message)?;
        if let Some(remedy) = &self.remedy {
            write!(formatter, "; {remedy}")?;
        }
        Ok(())
    }
}

/// Warnings as the public `warnings` fields hold them.
pub(crate) fn as_lines(warnings: &[Warning]) -> Vec<String> {
    warnings.iter().map(Warning::to_string).collect()
}
