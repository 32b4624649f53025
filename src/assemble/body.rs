//! Loading a body: its skin, its clips, and what grows recipes on it.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use crate::formats::{self, Unit, matches_pattern, unknown};
use crate::kit::{Palette, Recipe, Tailor};
use crate::outfit::{Body, MORPH_CLIP, Model, Outfit, Piece, REST_NAME, STANDARD_HEIGHT};
use crate::rig::BoneMap;
use crate::warning::Warning;
use crate::{Error, Result};

/// What the names of all the test clips match.
const TEST_CLIPS_PATTERN: &str = "test_*";

/// How to read a body's file. A file of clips or a piece takes only `bones`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct BodySettings {
    /// The file's unit, if it is not the metre.
    pub unit: Option<Unit>,
    /// Patterns of the meshes or materials that are a dressed body's skin. Unset, they are guessed.
    pub skin: Option<String>,
    /// Humanoid bones that are not found unaided, by role.
    pub bones: BoneMap,
}

/// A body with only the clips of its own file, and what was taken off it.
pub(crate) struct BareSkin {
    pub body: Body,
    /// The meshes of a dressed file that are not skin, in metres.
    pub parts: Vec<Arc<Model>>,
    pub warnings: Vec<Warning>,
}

/// Makes a body of a model. A model that `is_dressed` is first taken apart into skin and pieces.
pub(crate) fn read_skin(
    mut model: Model,
    settings: &BodySettings,
    is_dressed: bool,
) -> Result<BareSkin> {
    let mut warnings: Vec<Warning> = model.file_warnings().collect();
    settings.unit.unwrap_or_default().convert(&mut model)?;
    let mut parts = Vec::new();
    if is_dressed {
        let undressed = formats::split_dressed(model, settings.skin.as_deref())?;
        warnings.extend(undressed.warning);
        parts = undressed.pieces.into_iter().map(Arc::new).collect();
        model = undressed.body;
    }
    let mut body = Body::new(model)?;
    if settings.unit.is_none() {
        warnings.extend(formats::doubt_about_unit(body.model(), body.scale() * STANDARD_HEIGHT));
    }
    if !settings.bones.is_empty() {
        body.set_bone_map(&settings.bones)?;
    }
    Ok(BareSkin { body, parts, warnings })
}

/// The model of a file of clips or of a piece, with the user's bone map if there is one.
pub(crate) fn with_bone_map(model: &Arc<Model>, bones: &BoneMap) -> Result<Arc<Model>> {
    let mut model = model.clone();
    if !bones.is_empty() {
        Arc::make_mut(&mut model).set_bone_map(bones)?;
    }
    Ok(model)
}

/// What came of adding some files' clips to a body.
#[derive(Debug, Clone, Default)]
pub(crate) struct BoundClips {
    pub warnings: Vec<Warning>,
    /// Why each file that gave no clip gave none. That is an error for a file that was named for
    /// this body, and is expected of one that is shared among bodies, so the caller decides.
    pub unbound: Vec<Error>,
}

impl BoundClips {
    /// The warnings, if every file gave a clip.
    pub fn require_all(self) -> Result<Vec<Warning>> {
        self.unbound.into_iter().next().map_or(Ok(self.warnings), Err)
    }
}

/// Adds the clips of each file, in order.
pub(crate) fn bind_clips<'a>(
    body: &mut Body,
    files: impl IntoIterator<Item = &'a Model>,
) -> BoundClips {
    let mut bound = BoundClips::default();
    for file in files {
        match body.add_clips_of(file) {
            Ok(warnings) => bound.warnings.extend(warnings),
            Err(error) => bound.unbound.push(error),
        }
    }
    bound
}

/// When a body is given the built-in test clips.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum TestClips {
    /// They are added, and a body that is no humanoid is an error.
    Always,
    /// They are added to a humanoid that has no other clips. The window starts with this.
    IfNoOthers,
    Never,
}

/// Which of a body's clips are kept, and which are made for it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ClipPicks {
    /// Unset, there are no test clips.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test_clips: Option<TestClips>,
    /// Patterns of the clips to keep. With none, all are kept.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub only: Vec<String>,
    /// Morph targets that are held through every clip. A later entry wins over an earlier.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hold: Vec<Hold>,
    /// Patterns of morph targets that each become a clip from weight 0 to weight 1.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sweep: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Hold {
    /// A pattern of morph targets.
    pub target: String,
    pub weight: f32,
}

impl ClipPicks {
    /// Adds more holds and sweeps. Patterns of clips, if there are any, replace the earlier ones.
    pub fn add(&mut self, more: Self) {
        if !more.only.is_empty() {
            self.only = more.only;
        } else if !self.only.is_empty() && more.test_clips == Some(TestClips::Always) {
            self.only.push(TEST_CLIPS_PATTERN.to_owned());
        }
        self.test_clips = more.test_clips.or(self.test_clips);
        self.hold.extend(more.hold);
        self.sweep.extend(more.sweep);
    }

    pub fn apply(&self, body: &mut Body) -> Result<()> {
        let wants_tests = match self.test_clips {
            Some(TestClips::Always) => true,
            Some(TestClips::IfNoOthers) => body.clips().is_empty() && body.anatomy().is_some(),
            Some(TestClips::Never) | None => false,
        };
        if wants_tests {
            body.add_test_clips()?;
        }
        for hold in &self.hold {
            body.hold_morphs(&hold.target, hold.weight)?;
        }
        let add_sweeps =
            |body: &mut Body| self.sweep.iter().try_for_each(|pattern| body.sweep_morphs(pattern));
        // A sweep that was asked for is kept, unless the patterns choose among such clips.
        if self.only.iter().any(|pattern| pattern.to_lowercase().starts_with(MORPH_CLIP)) {
            add_sweeps(body)?;
            self.keep_matching(body)
        } else {
            self.keep_matching(body)?;
            add_sweeps(body)
        }
    }

    /// A clip matches with or without its file's stem in front. A pattern that matches nothing is
    /// an error, or a slip would pass as a clean check.
    fn keep_matching(&self, body: &mut Body) -> Result<()> {
        let picks = |pattern: &String, name: &str| {
            let without_stem = name.split_once('/').map_or(name, |(_, bare)| bare);
            matches_pattern(pattern, name) || matches_pattern(pattern, without_stem)
        };
        let names = || body.clips().iter().map(|clip| clip.name.as_str());
        let is_idle =
            |pattern: &&String| !names().chain([REST_NAME]).any(|name| picks(pattern, name));
        if let Some(pattern) = self.only.iter().find(is_idle) {
            return Err(Error::input(match body.clips() {
                [] => format!(
                    "no clip matches \"{pattern}\"; add some with --clip-file or --test-clips"
                ),
                _ => unknown("clip", pattern, names()),
            }));
        }
        if !self.only.is_empty() {
            body.retain_clips(|clip| self.only.iter().any(|pattern| picks(pattern, &clip.name)));
        }
        Ok(())
    }
}

/// A body with all its clips, ready to be dressed.
pub(crate) struct LoadedBody {
    /// The body, wearing nothing.
    pub bare: Outfit,
    pub warnings: Vec<Warning>,
    palette: Palette,
    /// Measured when first needed, since only a body that is grown on has to be a humanoid.
    tailor: OnceLock<Result<Tailor>>,
}

impl LoadedBody {
    pub fn new(bare: Outfit, palette: Palette, warnings: Vec<Warning>) -> Self {
        Self { bare, warnings, palette, tailor: OnceLock::new() }
    }

    pub fn body(&self) -> &Arc<Body> {
        self.bare.body()
    }

    pub fn tailor(&self) -> Result<&Tailor> {
        // Measuring is not done inside `get_or_init`: it may use the thread pool, whose threads can
        // come back here meanwhile and would then wait for themselves.
        let tailor = self.tailor.get().unwrap_or_else(|| {
            let measured = Tailor::new(self.body());
            let measured = measured.map(|tailor| tailor.with_palette(self.palette.clone()));
            self.tailor.get_or_init(|| measured)
        });
        tailor.as_ref().map_err(Error::clone)
    }

    /// Grows a recipe, at rest and unfitted, over those of the `worn` pieces that lie under it.
    pub fn grow<'a>(
        &self,
        recipe: &Recipe,
        worn: impl IntoIterator<Item = &'a Piece>,
    ) -> Result<Piece> {
        Piece::new(self.body(), self.tailor()?.grow_over(recipe, worn)?)
    }
}
