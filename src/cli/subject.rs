//! What `check`, `sheet`, `report` and `export` work on: loose files, a saved review, or a look in a wardrobe.

use std::path::PathBuf;

use super::console;
use super::files::OutfitArgs;
use crate::assemble::{apply_wear, bind_clips};
use crate::formats::{self, OutputGuard, files_of};
use crate::outfit::{Body, Look, Model, Outfit};
use crate::review::Review;
use crate::wardrobe::{Dressed, Wardrobe};
use crate::{Error, Progress, Result};

#[derive(clap::Args)]
#[command(mut_arg("body", |body| body.value_name("BODY|REVIEW|WARDROBE").help(
    "The body (.glb, .gltf, .fbx, .vrm); alone, a dressed character to take apart; a saved review; or a wardrobe's folder"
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

/// The files of a subject, read but not yet worn.
pub(super) struct Subject {
    source: SubjectSource,
    /// The files of `--clip-file`, for a review or a wardrobe. They are added once it is dressed, so
    /// that its fits are checked in them and not made again for them.
    more_clips: Vec<Model>,
    pub guard: OutputGuard,
}

enum SubjectSource {
    Review(Box<Review>),
    Wardrobe(Box<Wardrobe>),
}

impl Subject {
    pub fn wardrobe(&self) -> Option<&Wardrobe> {
        match &self.source {
            SubjectSource::Wardrobe(wardrobe) => Some(wardrobe),
            SubjectSource::Review(_) => None,
        }
    }
}

impl SubjectArgs {
    /// Whether the arguments pick one outfit out of a wardrobe.
    pub fn names_a_look(&self) -> bool {
        self.body_name.is_some() || self.look.is_some() || !self.wear.is_empty()
    }

    pub fn open(&self) -> Result<Subject> {
        let path = &self.outfit.body;
        if !path.is_dir() && self.names_a_look() {
            return Err(Error::file(
                path,
                "is no folder; --body, --wear and --look are for a wardrobe",
            ));
        }
        if path.is_dir() && self.outfit.says_how_to_read_files() {
            let cause = "is a wardrobe: name its pieces with --wear, and set skin, unit and bones in its TOML files";
            return Err(Error::file(path, cause));
        }
        let mut guard = OutputGuard::default();
        let mut clip_files = &self.outfit.body_args.clip_files[..];
        let source = if path.is_dir() {
            let wardrobe = Wardrobe::open(path)?;
            wardrobe.protect(&mut guard);
            SubjectSource::Wardrobe(Box::new(wardrobe))
        } else {
            let review = self.outfit.read()?;
            guard = review.output_guard();
            if review.file.is_none() {
                clip_files = &[];
            }
            SubjectSource::Review(Box::new(review))
        };
        let more_clips: Vec<Model> = clip_files.iter().map(formats::read).collect::<Result<_>>()?;
        guard.protect_files(more_clips.iter().flat_map(files_of));
        guard.protect_files(self.outfit.cloth.files());
        Ok(Subject { source, more_clips, guard })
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

    /// The outfit that the arguments name. Prints any warnings.
    pub fn dress(&self, subject: &mut Subject, progress: &Progress) -> Result<Dressed> {
        let dressed = match &mut subject.source {
            SubjectSource::Wardrobe(wardrobe) => wardrobe.dress(&self.look(wardrobe)?)?,
            SubjectSource::Review(review) => review.dressed(progress)?,
        };
        if let Some(level) = self.outfit.lod {
            dressed.outfit.require_level(level)?;
        }
        self.adjust(dressed, &subject.more_clips)
    }

    /// A review's outfit as it is before its fits and strokes, if it has any.
    pub fn dress_before_fits(
        &self,
        subject: &mut Subject,
        progress: &Progress,
    ) -> Result<Option<Dressed>> {
        let SubjectSource::Review(review) = &mut subject.source else { return Ok(None) };
        let Some(mut dressed) = review.dressed_before_fits(progress)? else { return Ok(None) };
        self.adjust_clips(&mut dressed, &subject.more_clips)?;
        let names = names_in(&dressed.outfit);
        self.adjust_cloth(&mut dressed, &names)?;
        self.pick_level(&mut dressed);
        Ok(Some(dressed))
    }

    /// One of a wardrobe's looks. Prints any warnings.
    pub fn dress_look(
        &self,
        subject: &Subject,
        wardrobe: &Wardrobe,
        look: &Look,
    ) -> Result<Dressed> {
        self.adjust(wardrobe.dress(look)?, &subject.more_clips)
    }

    /// Reads the body's file with other pieces, which are earlier forms of those that are named.
    pub fn open_earlier(&self, pieces: &[PathBuf]) -> Result<Review> {
        self.outfit.body_args.read(&self.outfit.inputs_wearing(pieces), true)
    }

    /// Dresses earlier pieces just as the `current` ones were. Each takes the settings that are given
    /// for the current piece in the same position, whatever it is called itself.
    pub fn dress_earlier(
        &self,
        earlier: &mut Review,
        current: &Outfit,
        progress: &Progress,
    ) -> Result<Dressed> {
        let mut dressed = earlier.dressed(progress)?;
        self.adjust_clips(&mut dressed, &[])?;
        self.adjust_cloth(&mut dressed, &names_in(current))?;
        self.pick_level(&mut dressed);
        Ok(dressed)
    }

    /// Applies the arguments that change clips, cloth and the level of detail, and prints all the warnings.
    fn adjust(&self, mut dressed: Dressed, more_clips: &[Model]) -> Result<Dressed> {
        self.adjust_clips(&mut dressed, more_clips)?;
        let names = names_in(&dressed.outfit);
        self.outfit.cloth.require_known(&names)?;
        self.adjust_cloth(&mut dressed, &names)?;
        self.pick_level(&mut dressed);
        console::warn(&dressed.warning_details);
        Ok(dressed)
    }

    fn pick_level(&self, dressed: &mut Dressed) {
        if let Some(level) = self.outfit.lod {
            dressed.outfit = dressed.outfit.at_level(level);
        }
    }

    fn adjust_clips(&self, dressed: &mut Dressed, more_clips: &[Model]) -> Result<()> {
        let mut body = Body::clone(dressed.outfit.whole_body());
        dressed.warning_details.extend(bind_clips(&mut body, more_clips).require_all()?);
        self.outfit.body_args.clip_picks().apply(&mut body)?;
        dressed.outfit.set_clips_from(body);
        Ok(())
    }

    /// `names` are what the arguments call the pieces, in order.
    fn adjust_cloth(&self, dressed: &mut Dressed, names: &[String]) -> Result<()> {
        for index in 0..dressed.outfit.pieces().len() {
            let mut piece = dressed.outfit.pieces()[index].clone();
            let settings = self.outfit.cloth.settings_for(names.get(index).unwrap_or(&piece.name));
            for warning in apply_wear(dressed.outfit.body(), &mut piece, &settings)? {
                if !dressed.warning_details.contains(&warning) {
                    dressed.warning_details.push(warning);
                }
            }
            dressed.outfit.replace(index, piece);
        }
        Ok(())
    }
}

fn names_in(outfit: &Outfit) -> Vec<String> {
    outfit.pieces().iter().map(|piece| piece.name.clone()).collect()
}
