//! The arguments that name a body, its pieces and its clips, or a saved review.

use std::path::{Path, PathBuf};

use super::cloth::ClothArgs;
use crate::assemble::{ClipPicks, Hold, TestClips};
use crate::formats::{Inputs, Unit, same_name, stem, unknown};
use crate::review::{Review, is_review_path};
use crate::{Error, Result};

/// How a body is read and what it does: what any command that takes a body also takes.
#[derive(clap::Args)]
pub(super) struct BodyArgs {
    /// Add the clips in this file, retargeted if they are another humanoid's (repeatable)
    #[arg(long = "clip-file", value_name = "FILE")]
    pub clip_files: Vec<PathBuf>,
    /// Add the built-in range-of-motion clips, which are named "test_*"
    #[arg(long)]
    test_clips: bool,
    /// Use only the clips that match, such as "*walk*" (repeatable)
    #[arg(long = "clip", value_name = "PATTERN")]
    pub clip_patterns: Vec<String>,
    /// The files' unit: m, dm, cm, mm, in or ft [default: m]
    #[arg(long, value_name = "UNIT")]
    pub unit: Option<Unit>,
    /// Name a bone of the body, such as left_hand=Bone.014, or of a clip file or piece, such as walk:left_hand=LWrist (repeatable)
    #[arg(long = "bone", value_name = "ROLE=NAME", value_parser = key_and_value)]
    pub bones: Vec<(String, String)>,
    /// Take the morph targets that match from 0 to 1, each as a clip "morph:NAME" (repeatable)
    #[arg(long = "sweep", value_name = "TARGET")]
    sweeps: Vec<String>,
    /// Hold a morph target at a weight, at rest and through every clip (repeatable)
    #[arg(long = "morph", value_name = "TARGET=WEIGHT", value_parser = target_and_weight)]
    holds: Vec<(String, f32)>,
}

pub(super) fn key_and_value(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write a key and a value, with = between")?;
    Ok((key.trim().to_owned(), value.trim().to_owned()))
}

fn target_and_weight(text: &str) -> std::result::Result<(String, f32), &'static str> {
    const FORM: &str = "write a morph target and a weight, such as heavy=1";
    let (target, weight) = text.rsplit_once('=').ok_or(FORM)?;
    Ok((target.to_owned(), weight.trim().parse().map_err(|_| FORM)?))
}

impl BodyArgs {
    pub fn clip_picks(&self) -> ClipPicks {
        ClipPicks {
            test_clips: self.test_clips.then_some(TestClips::Always),
            only: self.clip_patterns.clone(),
            hold: self
                .holds
                .iter()
                .map(|(target, weight)| Hold { target: target.clone(), weight: *weight })
                .collect(),
            sweep: self.sweeps.clone(),
        }
    }

    /// The files of a body that wears nothing yet, with all its clips.
    pub fn inputs(&self, body: &Path) -> Inputs {
        Inputs { clip_files: self.clip_files.clone(), unit: self.unit, ..Inputs::new(body) }
    }

    /// Reads loose files. `may_split` is as [`Review::of_files`] has it.
    pub fn read(&self, inputs: &Inputs, may_split: bool) -> Result<Review> {
        let mut review = Review::of_files(inputs, may_split)?;
        for (key, bone) in &self.bones {
            let (file, role) = match key.rsplit_once(':') {
                Some((name, role)) => (file_called(inputs, name)?, role),
                None => (&inputs.body, key.as_str()),
            };
            let settings = review.document.body_settings.entry(file.clone()).or_default();
            settings.bones.insert(role.to_owned(), bone.clone());
        }
        Ok(review)
    }
}

/// The one of some files that `name` stands for, with or without its folder and extension.
fn file_called<'a>(inputs: &'a Inputs, name: &str) -> Result<&'a PathBuf> {
    let files = || [&inputs.body].into_iter().chain(&inputs.pieces).chain(&inputs.clip_files);
    let found = files().find(|file| file.ends_with(name) || same_name(&stem(file), name));
    found.ok_or_else(|| {
        let stems: Vec<String> = files().map(|file| stem(file).to_string()).collect();
        Error::input(format!("--bone: {}", unknown("file", name, stems.iter().map(String::as_str))))
    })
}

/// A body and what it wears.
#[derive(clap::Args)]
pub(super) struct OutfitArgs {
    /// The body (.glb, .gltf, .fbx, .vrm); alone, a dressed character to take apart; or a saved review
    #[arg(index = 1, value_name = "BODY|REVIEW")]
    pub body: PathBuf,
    /// The pieces, all worn together (.glb, .gltf, .fbx, .vrm, .obj)
    #[arg(index = 2, value_name = "PIECE")]
    pub pieces: Vec<PathBuf>,
    #[command(flatten)]
    pub body_args: BodyArgs,
    /// The meshes or materials that are skin, such as "Body,Eye*" [default: guessed]
    #[arg(long, value_name = "PATTERN")]
    pub skin: Option<String>,
    /// Only this level of detail, where 0 is the finest [default: every level]
    #[arg(long, value_name = "N")]
    pub lod: Option<u8>,
    #[command(flatten)]
    pub cloth: ClothArgs,
}

impl OutfitArgs {
    /// The loose files that are named, but with these `pieces`.
    pub fn inputs_wearing(&self, pieces: &[PathBuf]) -> Inputs {
        Inputs {
            pieces: pieces.to_vec(),
            skin: self.skin.clone(),
            ..self.body_args.inputs(&self.body)
        }
    }

    /// Whether any argument is given that only loose files can take.
    pub fn says_how_to_read_files(&self) -> bool {
        let BodyArgs { unit, bones, .. } = &self.body_args;
        !self.pieces.is_empty() || self.skin.is_some() || unit.is_some() || !bones.is_empty()
    }

    /// Reads the saved review or the loose files. The clips are not yet picked, and a saved review
    /// does not yet have those of `--clip-file`.
    pub fn read(&self) -> Result<Review> {
        if !is_review_path(&self.body) {
            return self.body_args.read(&self.inputs_wearing(&self.pieces), true);
        }
        if self.says_how_to_read_files() {
            let cause =
                "is a review, which names its own pieces, skin, unit and bones; change them there";
            return Err(Error::file(&self.body, cause));
        }
        Review::open(&self.body)
    }
}
