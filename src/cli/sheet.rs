//! `muslin sheet`.

use std::path::{Path, PathBuf};

use super::rule::RuleArgs;
use super::subject::{self, SubjectArgs};
use super::{Outcome, console};
use crate::outfit::{Look, Outfit};
use crate::render::sheet::{Animation, Moment, Motion, Options, Sheet, Subject};
use crate::render::{Canvas, Shading, Style, Wrinkling};
use crate::review::Review;
use crate::wardrobe::{Dressed, State, Wardrobe};
use crate::{Error, Progress, Result};

const EXAMPLES: &str = "\
Examples:
  muslin sheet body.glb vest.glb --clip-file moves.glb --worst --out vest.png
  muslin sheet body.glb vest.glb --clip-file moves.glb --clip Walk --frame 12 --out step.png
  muslin sheet body.glb fitted/vest.glb --before vest.glb --out fit.png
  muslin sheet body.glb gloves.glb --no-check --aim hand_l --out hands.png
  muslin sheet ranger.muslin --worst --out ranger.png
  muslin sheet ranger.muslin --animate clip --clip Walk --out walk.gif
  muslin sheet wardrobe --out everything.png
  muslin sheet wardrobe --look guard --line-up --out guards.png
  muslin sheet wardrobe --all --out sheets";

/// What `--all` calls the sheet of every fit.
const CATALOGUE_FILE: &str = "wardrobe.png";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    subject: SubjectArgs,
    /// The pieces as they were, for before-and-after rows (repeatable)
    #[arg(long, value_name = "PIECE", requires = "pieces", group = "kind")]
    before: Vec<PathBuf>,
    /// In a wardrobe: the look on every body, side by side
    #[arg(long, group = "kind")]
    line_up: bool,
    /// In a wardrobe: a sheet for every fit and every look, into the folder that --out names
    #[arg(long, group = "kind", conflicts_with_all = ["wear", "look"])]
    all: bool,
    /// The body's head in every built-in hair style and beard
    #[arg(long, group = "kind")]
    hair_styles: bool,
    /// Each row with wrinkles off, on and as channels
    #[arg(long, group = "kind")]
    compare_wrinkles: bool,
    /// A looping GIF in place of a sheet
    #[arg(long, value_name = "WHAT", value_enum, ignore_case = true, group = "kind")]
    animate: Option<Motion>,
    /// The PNG to write, or with --animate the GIF
    #[arg(long, value_name = "F.png")]
    out: PathBuf,
    /// Only picture the outfit: no marks, close-ups or verdict
    #[arg(long)]
    no_check: bool,
    #[command(flatten)]
    views: Views,
    #[command(flatten)]
    drawing: Drawing,
    #[command(flatten)]
    rule: RuleArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Views")]
struct Views {
    /// Show this frame of the clip that --clip names [default: its worst]
    #[arg(long, value_name = "N", requires = "clip_patterns")]
    frame: Option<usize>,
    /// Show the worst frame of all, not the rest pose
    #[arg(long, conflicts_with_all = ["frame", "no_check"])]
    worst: bool,
    /// A row from each of these distances, in metres [default: 2,5; none with --aim]
    #[arg(long, value_name = "M", value_delimiter = ',')]
    distance: Vec<f32>,
    /// A row of close views of each of these bones
    #[arg(long, value_name = "BONE", value_delimiter = ',')]
    aim: Vec<String>,
    /// How many metres those views take in [default: the bone's skin]
    #[arg(long, value_name = "M", requires = "aim")]
    span: Option<f32>,
    /// Close-ups of this many of the worst spots
    #[arg(long, value_name = "N", default_value_t = Options::default().close_ups)]
    close_ups: usize,
    /// The height of the player's screen, which rows are cut from; all cells grow with it
    #[arg(long, value_name = "PIXELS", default_value_t = Options::default().screen_height)]
    size: u32,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Drawing")]
struct Drawing {
    /// Leave the marks off
    #[arg(long)]
    no_marks: bool,
    /// Leave out the skin that the pieces' masks hide
    #[arg(long)]
    masks: bool,
    /// One plain colour for the skin and one for each piece
    #[arg(long)]
    clay: bool,
    /// Paint the skin magenta
    #[arg(long)]
    loud_skin: bool,
    /// See through the pieces
    #[arg(long)]
    x_ray: bool,
    /// Draw the triangles' edges
    #[arg(long)]
    wireframe: bool,
    /// Draw the pieces as heat maps of their stretch and creases
    #[arg(long, conflicts_with = "no_check")]
    strain: bool,
    /// How the folds of all cloth are shown [default: on for grown pieces, off for brought ones]
    #[arg(long, value_name = "HOW", value_enum, ignore_case = true)]
    wrinkles: Option<Wrinkling>,
    /// Wrinkles and billows have faded out this many metres away
    #[arg(long, value_name = "M", default_value_t = Style::default().wrinkle_distance)]
    wrinkle_distance: f32,
}

impl Args {
    /// The sheet's options. A sheet that is of no one `outfit` shows the rest pose.
    fn options(&self, outfit: Option<&Outfit>) -> Result<Options> {
        let views = &self.views;
        let drawing = &self.drawing;
        let defaults = Options::default();
        let picks_clips = !self.subject.outfit.body_args.clip_patterns.is_empty();
        let moment = match (outfit, views.frame) {
            (Some(outfit), Some(frame)) => Moment::Frame(self.only_clip(outfit)?, frame),
            (Some(outfit), None)
                if picks_clips && (self.no_check || outfit.pieces().is_empty()) =>
            {
                Moment::Frame(self.only_clip(outfit)?, 0)
            }
            (Some(_), None) if picks_clips || views.worst || self.animate == Some(Motion::Clip) => {
                Moment::Worst
            }
            _ => Moment::Rest,
        };
        let is_plain = views.distance.is_empty() && views.aim.is_empty();
        Ok(Options {
            moment,
            distances: if is_plain { defaults.distances } else { views.distance.clone() },
            screen_height: views.size,
            style: Style {
                shading: if drawing.clay { Shading::Clay } else { Shading::Textured },
                loud_skin: drawing.loud_skin,
                x_ray: drawing.x_ray,
                wireframe: drawing.wireframe,
                masks: drawing.masks,
                wrinkles: drawing.wrinkles.unwrap_or_default(),
                wrinkles_all_cloth: drawing.wrinkles.is_some(),
                wrinkle_distance: drawing.wrinkle_distance,
                ..defaults.style
            },
            marks: !drawing.no_marks,
            strain: drawing.strain,
            close_ups: views.close_ups,
            aims: views.aim.clone(),
            span: views.span,
        })
    }

    fn only_clip(&self, outfit: &Outfit) -> Result<String> {
        let body = outfit.body();
        let names: Vec<&str> = body.clips().iter().map(|clip| clip.name.as_str()).collect();
        match names[..] {
            [only] => Ok(only.to_owned()),
            _ => Err(Error::input(format!(
                "--clip must pick one clip to show, and picks {}: {}",
                names.len(),
                names.join(", ")
            ))),
        }
    }
}

/// Makes and writes the sheets that the arguments ask for.
struct SheetWriter<'a> {
    args: &'a Args,
    files: &'a subject::Subject,
    canvas: Canvas,
    progress: &'a Progress,
}

impl SheetWriter<'_> {
    fn subject(&self, mut dressed: Dressed) -> Result<Subject> {
        dressed.options = self.args.rule.over(dressed.options);
        Subject::of_dressed(dressed, !self.args.no_check, self.progress)
    }

    fn animate(&mut self, dressed: Dressed, motion: Motion) -> Result<()> {
        let options = self.args.options(Some(&dressed.outfit))?;
        let animation = Animation::new(&self.subject(dressed)?, motion, &options)?;
        console::warn(animation.save(&mut self.canvas, &self.args.out, self.progress)?);
        console::print(self.args.out.display())
    }

    fn write(&mut self, sheet: &Sheet, path: &Path) -> Result<()> {
        self.files.guard.require_all(&[path])?;
        console::warn(sheet.save(&mut self.canvas, path, self.progress)?);
        console::print(path.display())
    }

    fn review(&self, dressed: Dressed) -> Result<Sheet> {
        let args = self.args;
        let options = self.args.options(Some(&dressed.outfit))?;
        if args.hair_styles {
            let body = dressed.outfit.body();
            let rule = args.rule.over(dressed.options);
            let subjects =
                Subject::hair_styles_on(body, (!args.no_check).then_some(&rule), self.progress)?;
            return Sheet::heads(body.name(), &subjects, &options);
        }
        if args.compare_wrinkles {
            Sheet::of_wrinkles(&self.subject(dressed)?, &options)
        } else {
            Sheet::review(&self.subject(dressed)?, &options)
        }
    }

    fn before_and_after(&self, earlier: &mut Review, dressed: Dressed) -> Result<Sheet> {
        let options = self.args.options(Some(&dressed.outfit))?;
        let before = self.args.subject.dress_earlier(earlier, &dressed.outfit, self.progress)?;
        Sheet::before_and_after(&self.subject(before)?, &self.subject(dressed)?, &options)
    }

    fn line_up(&self, wardrobe: &Wardrobe, look: &Look) -> Result<Sheet> {
        let mut subjects = Vec::new();
        let mut options = Options::default();
        let own = &wardrobe.body(&look.body)?.name;
        for body in wardrobe.bodies() {
            let mut look = Look { body: body.name.clone(), ..look.clone() };
            look.wears.retain(|name| wardrobe.piece(name).map_or(true, |piece| body.takes(piece)));
            look.head.take_if(|_| body.name != *own);
            let dressed = self.args.subject.dress_look(self.files, wardrobe, &look)?;
            options = self.args.options(Some(&dressed.outfit))?;
            subjects.push(self.subject(dressed)?);
        }
        let title = if look.name.is_empty() { look.wears.join(", ") } else { look.name.clone() };
        Sheet::line_up(&title, &subjects, &options)
    }

    fn catalogue(&self, wardrobe: &Wardrobe) -> Result<Sheet> {
        let subjects =
            Subject::fits_of(wardrobe, self.args.subject.body_name.as_deref(), self.progress)?;
        let level = self.args.subject.outfit.lod;
        let subjects: Vec<Subject> =
            subjects.into_iter().map(|subject| subject.drawn_at(level)).collect();
        let title = wardrobe.root().canonicalize().unwrap_or_default();
        Sheet::catalogue(
            &title.file_name().unwrap_or_default().to_string_lossy(),
            &subjects,
            &self.args.options(None)?,
        )
    }

    /// Writes the catalogue, and a sheet for each look and each built fit, into the folder of `--out`.
    fn write_all(&mut self, wardrobe: &Wardrobe) -> Result<()> {
        let args = self.args;
        self.write(&self.catalogue(wardrobe)?, &args.out.join(CATALOGUE_FILE))?;
        let only = args.subject.body_name.as_deref().map(|name| wardrobe.body(name)).transpose()?;
        let is_asked = |body: &str| only.is_none_or(|only| only.name.eq_ignore_ascii_case(body));
        for look in wardrobe.looks().iter().filter(|look| is_asked(&look.body)) {
            self.write_look(
                wardrobe,
                look,
                &args.out.join("looks").join(format!("{}.png", look.name)),
            )?;
        }
        for cell in wardrobe.grid()? {
            if cell.state != State::Unbuilt && is_asked(&cell.body) {
                let path =
                    args.out.join("fits").join(&cell.body).join(format!("{}.png", cell.piece));
                self.write_look(wardrobe, &Look::new(&cell.body, [&cell.piece]), &path)?;
            }
        }
        Ok(())
    }

    /// A look that cannot be worn gets a warning, and does not stop the other sheets.
    fn write_look(&mut self, wardrobe: &Wardrobe, look: &Look, path: &Path) -> Result<()> {
        match self.args.subject.dress_look(self.files, wardrobe, look) {
            Ok(dressed) => self.write(&self.review(dressed)?, path)?,
            Err(error) => console::warn([error]),
        }
        Ok(())
    }
}

pub(super) fn run(args: Args) -> Result<Outcome> {
    let named = &args.subject;
    let mut files = named.open()?;
    if files.wardrobe().is_none() && (args.line_up || args.all) {
        let cause = "is no folder; --line-up and --all are for a wardrobe";
        return Err(Error::file(&named.outfit.body, cause));
    }
    let mut earlier =
        (!args.before.is_empty()).then(|| named.open_earlier(&args.before)).transpose()?;
    let first_output = if args.all { args.out.join(CATALOGUE_FILE) } else { args.out.clone() };
    files.guard.require_all(&[&first_output])?;
    if let Some(earlier) = &earlier {
        earlier.output_guard().require_not_an_input(&first_output)?;
    }

    let is_of_one_outfit = files.wardrobe().is_none()
        || !args.all
            && !args.line_up
            && (named.names_a_look() || args.hair_styles || args.animate.is_some());
    console::with_progress(|progress| {
        let canvas = Canvas::new()?;
        let dressed = is_of_one_outfit.then(|| named.dress(&mut files, progress)).transpose()?;
        let mut writer = SheetWriter { args: &args, files: &files, canvas, progress };
        let sheet = match (dressed, &mut earlier, files.wardrobe()) {
            (Some(dressed), Some(earlier), _) => writer.before_and_after(earlier, dressed)?,
            (Some(dressed), None, _) => match args.animate {
                Some(motion) => return writer.animate(dressed, motion),
                None => writer.review(dressed)?,
            },
            (None, _, Some(wardrobe)) if args.all => return writer.write_all(wardrobe),
            (None, _, Some(wardrobe)) if args.line_up => {
                // A line-up is of every body, so its pieces need no body to be named.
                let look = match wardrobe.bodies().first().filter(|_| named.look.is_none()) {
                    Some(any_body) => Look::new(&any_body.name, &named.wear),
                    None => named.look(wardrobe)?,
                };
                writer.line_up(wardrobe, &look)?
            }
            (None, _, Some(wardrobe)) => writer.catalogue(wardrobe)?,
            (None, _, None) => unreachable!("whatever is no wardrobe is one outfit"),
        };
        writer.write(&sheet, &args.out)
    })?;
    Ok(Outcome::Passed)
}
