//! `muslin sheet`.

use std::path::PathBuf;

use super::{Outcome, console};
use crate::outfit::{Body, Outfit, Piece};
use crate::render::sheet::{Moment, Options, Sheet, Subject};
use crate::render::{Canvas, Shading, Style, Wrinkling};
use crate::{Error, Result, check, formats};

#[derive(clap::Args)]
pub(super) struct Args {
    body: PathBuf,
    pieces: Vec<PathBuf>,
    #[arg(long)]
    clip_file: Vec<PathBuf>,
    #[arg(long)]
    clip: Vec<String>,
    /// The PNG to write
    #[arg(long, value_name = "F.png")]
    out: PathBuf,
    /// Only picture the outfit: no marks, close-ups or verdict
    #[arg(long)]
    no_check: bool,
    #[command(flatten)]
    views: Views,
    #[command(flatten)]
    drawing: Drawing,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Views")]
struct Views {
    /// Show this frame of the clip that --clip names [default: its worst]
    #[arg(long, value_name = "N", requires = "clip")]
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
    /// How the folds of cloth are shown
    #[arg(long, value_name = "HOW", value_enum, ignore_case = true, default_value_t)]
    wrinkles: Wrinkling,
    /// Wrinkles and billows have faded out this many metres away
    #[arg(long, value_name = "M", default_value_t = Style::default().wrinkle_distance)]
    wrinkle_distance: f32,
}

impl Args {
    fn options(&self, body: &Body) -> Result<Options> {
        let (views, drawing, defaults) = (&self.views, &self.drawing, Options::default());
        let moment = match views.frame {
            Some(frame) => Moment::Frame(self.only_clip(body)?, frame),
            None if self.clip.is_empty() && !views.worst => Moment::Rest,
            None if self.no_check || self.pieces.is_empty() => {
                Moment::Frame(self.only_clip(body)?, 0)
            }
            None => Moment::Worst,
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
                wrinkles: drawing.wrinkles,
                wrinkle_distance: drawing.wrinkle_distance,
                ..defaults.style
            },
            marks: !drawing.no_marks,
            close_ups: views.close_ups,
            aims: views.aim.clone(),
            span: views.span,
        })
    }

    fn only_clip(&self, body: &Body) -> Result<String> {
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

pub(super) fn run(args: Args) -> Result<Outcome> {
    let mut body = Body::new(formats::read(&args.body)?)?;
    for file in &args.clip_file {
        console::warn(body.add_clips(&formats::read(file)?)?);
    }
    if !args.clip.is_empty() {
        body.retain_clips(|clip| check::matches_any(&args.clip, &clip.name));
    }
    let mut outfit = Outfit::new(body);
    for file in &args.pieces {
        outfit.add(Piece::new(outfit.body(), formats::read(file)?)?);
    }
    let options = args.options(outfit.body())?;
    let mut canvas = Canvas::new()?;
    console::warn(console::with_progress(|progress| {
        let subject = match args.no_check {
            true => Subject::unchecked(outfit),
            false => Subject::checked(outfit, &check::Options::default(), progress)?,
        };
        Sheet::review(&subject, &options)?.save(&mut canvas, &args.out, progress)
    })?);
    console::print(args.out.display())?;
    Ok(Outcome::Passed)
}
