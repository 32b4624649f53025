//! The arguments that name a body, its pieces and its clips.

use std::path::{Path, PathBuf};

use super::cloth::{ClothArgs, MorphArgs};
use super::console;
use crate::formats::{self, Inputs, Loaded, Unit};
use crate::outfit::{Body, Look, Outfit};
use crate::wardrobe::{Dressed, Wardrobe};
use crate::{Error, Result};

/// Clips and units: what any command that takes a body also takes.
#[derive(clap::Args)]
pub(super) struct ClipArgs {
    /// Add the clips in this file, bound by bone name (repeatable)
    #[arg(long = "clip-file", value_name = "FILE")]
    pub clip_files: Vec<PathBuf>,
    /// Use only the clips that match, such as "*walk*" (repeatable)
    #[arg(long = "clip", value_name = "PATTERN")]
    pub clip_patterns: Vec<String>,
    /// The files' unit: m, dm, cm, mm, in or ft [default: m]
    #[arg(long, value_name = "UNIT")]
    pub unit: Option<Unit>,
    #[command(flatten)]
    morphs: MorphArgs,
}

impl ClipArgs {
    pub fn inputs(&self, body: impl Into<PathBuf>) -> Inputs {
        Inputs {
            clip_files: self.clip_files.clone(),
            clip_patterns: self.clip_patterns.clone(),
            unit: self.unit,
            ..Inputs::new(body)
        }
    }

    /// The bare body with its clips, every mesh of its file being skin. Prints any warnings.
    pub fn load_body(&self, body: impl Into<PathBuf>) -> Result<Outfit> {
        self.load_by(self.inputs(body), Inputs::load_unsplit).map(|loaded| warned(loaded).outfit)
    }

    /// Clips are picked last, once those made from morph targets are among them.
    fn load_by(&self, inputs: Inputs, load: fn(&Inputs) -> Result<Loaded>) -> Result<Loaded> {
        let mut loaded = load(&Inputs { clip_patterns: Vec::new(), ..inputs })?;
        self.morphs.apply(&mut loaded.outfit, &self.clip_patterns)?;
        Ok(loaded)
    }
}

/// A body and what it wears.
#[derive(clap::Args)]
pub(super) struct OutfitArgs {
    /// The body (.glb, .gltf, .vrm); alone, a dressed character to take apart
    #[arg(index = 1, value_name = "BODY")]
    pub body: PathBuf,
    /// The pieces, all worn together (.glb, .gltf, .vrm, .obj)
    #[arg(index = 2, value_name = "PIECE")]
    pub pieces: Vec<PathBuf>,
    #[command(flatten)]
    pub clips: ClipArgs,
    /// The meshes or materials that are skin, such as "Body,Eye*" [default: guessed]
    #[arg(long, value_name = "PATTERN")]
    pub skin: Option<String>,
    #[command(flatten)]
    cloth: ClothArgs,
}

impl OutfitArgs {
    pub fn inputs(&self) -> Inputs {
        let pieces = self.pieces.clone();
        let skin = self.skin.clone();
        Inputs { pieces, skin, ..self.clips.inputs(&self.body) }
    }

    /// Prints any warnings.
    pub fn load(&self) -> Result<Loaded> {
        self.load_quietly().map(warned)
    }

    pub fn load_quietly(&self) -> Result<Loaded> {
        let mut loaded = self.clips.load_by(self.inputs(), Inputs::load)?;
        self.cloth.apply(&mut loaded.outfit)?;
        Ok(loaded)
    }
}

fn warned(loaded: Loaded) -> Loaded {
    console::warn(&loaded.warnings);
    loaded
}

/// Loose files, or a look in a wardrobe.
#[derive(clap::Args)]
#[command(mut_arg("body", |body| body.value_name("BODY|WARDROBE").help(
    "The body (.glb, .gltf, .vrm); alone, a dressed character to take apart; or a wardrobe's folder"
)))]
pub(super) struct SubjectArgs {
    #[command(flatten)]
    pub outfit: OutfitArgs,
    /// In a wardrobe: the body
    #[arg(long = "body", value_name = "NAME")]
    pub body_name: Option<String>,
    /// In a wardrobe: the pieces to put on, in order
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub wear: Vec<String>,
    /// In a wardrobe: a look, which --body and --wear change
    #[arg(long, value_name = "NAME")]
    pub look: Option<String>,
}

impl SubjectArgs {
    /// The wardrobe, if a folder was named.
    pub fn wardrobe(&self) -> Result<Option<Wardrobe>> {
        let OutfitArgs { body: path, pieces, clips, skin, .. } = &self.outfit;
        let names_a_look = self.body_name.is_some() || self.look.is_some() || !self.wear.is_empty();
        if !path.is_dir() && names_a_look {
            Err(Error::file(path, "is no folder; --body, --wear and --look are for a wardrobe"))
        } else if path.is_dir() && (!pieces.is_empty() || skin.is_some() || clips.unit.is_some()) {
            Err(Error::file(
                path,
                "is a wardrobe: name its pieces with --wear, and set skin and unit in its TOML files",
            ))
        } else {
            path.is_dir().then(|| Wardrobe::open(path)).transpose()
        }
    }

    /// What --look, --body and --wear come to.
    pub fn look(&self, wardrobe: &Wardrobe) -> Result<Look> {
        let mut look = match (&self.look, &self.body_name, wardrobe.bodies()) {
            (Some(name), ..) => wardrobe.look(name)?.clone(),
            (None, Some(_), [first, ..]) | (None, None, [first]) => Look::new(&first.name, [""; 0]),
            (None, _, bodies) => {
                let names: Vec<&str> = bodies.iter().map(|body| body.name.as_str()).collect();
                let cause = format!("name a --look, or a --body from {}", names.join(", "));
                return Err(Error::file(wardrobe.root(), cause));
            }
        };
        look.body = self.body_name.clone().unwrap_or(look.body);
        look.wears.extend(self.wear.iter().filter(|name| !name.trim().is_empty()).cloned());
        Ok(look)
    }

    /// Prints any warnings.
    pub fn load(&self) -> Result<Dressed> {
        match self.wardrobe()? {
            Some(wardrobe) => self.dress(&wardrobe, &self.look(&wardrobe)?),
            None => Ok(Dressed::from(self.outfit.load()?.outfit)),
        }
    }

    /// A look with the clips that the arguments add and pick. Prints any warnings.
    pub fn dress(&self, wardrobe: &Wardrobe, look: &Look) -> Result<Dressed> {
        let mut dressed = wardrobe.dress(look)?;
        let clips = &self.outfit.clips;
        let mut body = Body::clone(dressed.outfit.body());
        for file in &clips.clip_files {
            dressed.warnings.extend(body.add_clips(&formats::read(file)?)?);
        }
        dressed.outfit.set_clips_from(body);
        clips.morphs.apply(&mut dressed.outfit, &clips.clip_patterns)?;
        self.outfit.cloth.apply(&mut dressed.outfit)?;
        console::warn(&dressed.warnings);
        Ok(dressed)
    }

    /// Whether writing a file would destroy an input, or add to a wardrobe's sources.
    pub fn reads(&self, file: &Path) -> bool {
        let OutfitArgs { body, pieces, clips, .. } = &self.outfit;
        let folders =
            ["bodies", "heads", "clips", "pieces", "fitted", "sets"].map(|it| body.join(it));
        let inputs = [body].into_iter().filter(|it| it.is_file());
        let inputs = inputs.chain(pieces).chain(&clips.clip_files).chain(&folders);
        let file = std::path::absolute(file).unwrap_or_default();
        let real = file.ancestors().find_map(|path| path.canonicalize().ok()).unwrap_or_default();
        inputs.filter_map(|input| input.canonicalize().ok()).any(|input| real.starts_with(input))
    }
}
