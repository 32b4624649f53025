//! `muslin check`, and the arguments of the rule that other commands share.

use super::inputs::SubjectArgs;
use super::{Outcome, console, table};
use crate::Result;
use crate::check::{Options, Parts, check};

const EXAMPLES: &str = "\
Examples:
  muslin check body.glb vest.glb boots.glb --clip-file moves.glb
  muslin check dressed.glb --skin Body --clip '*run*' --json
  muslin check wardrobe --body human --wear shirt,trousers";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    subject: SubjectArgs,
    #[command(flatten)]
    rule: RuleArgs,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Part {
    Skin,
    Area,
    Layers,
    Holes,
}

/// What is checked and what fails. Lengths and areas are for a 1.8 m body.
#[derive(clap::Args)]
#[command(next_help_heading = "The rule")]
pub(super) struct RuleArgs {
    /// Check only these parts of the rule
    #[arg(long, value_delimiter = ',', value_name = "PARTS", ignore_case = true)]
    only: Vec<Part>,
    /// Judge by the skin that the masks leave drawn
    #[arg(long)]
    pub masked: bool,
    /// Skin deeper than this through a piece is a fault [default: 4]
    #[arg(long, value_name = "MM")]
    limit: Option<f32>,
    /// More skin than this showing through a piece in one pose fails it [default: 10]
    #[arg(long, value_name = "CM2")]
    area_limit: Option<f32>,
    /// Fail a piece when a lower one comes through it
    #[arg(long)]
    fail_layers: bool,
    /// Put a piece on a layer, whatever it lies over (repeatable)
    #[arg(long = "layer", value_name = "PIECE=N", value_parser = piece_and_layer)]
    layers: Vec<(String, u8)>,
    /// Clips that are shown but fail nothing; "" for none (repeatable) [default: *death*]
    #[arg(long = "excuse", value_name = "PATTERN")]
    excused_clips: Vec<String>,
    /// Bones, such as "tail*", whose skin is never failed or hidden (repeatable)
    #[arg(long = "exempt", value_name = "PATTERN")]
    exempt_bones: Vec<String>,
}

fn piece_and_layer(text: &str) -> std::result::Result<(String, u8), &'static str> {
    let parsed =
        text.rsplit_once('=').and_then(|(piece, n)| Some((piece.to_owned(), n.parse().ok()?)));
    parsed.ok_or("write a piece's name and a layer from 0 to 255, such as coat=1")
}

impl RuleArgs {
    pub fn options(&self) -> Options {
        self.over(Options::default())
    }

    /// Stored options, with whatever the command line sets on top.
    pub fn over(&self, mut options: Options) -> Options {
        if !self.only.is_empty() {
            let [skin, area, layers, holes] = [Part::Skin, Part::Area, Part::Layers, Part::Holes]
                .map(|part| self.only.contains(&part));
            options.parts = Parts { skin, area, layers, holes };
        }
        options.limit_mm = self.limit.unwrap_or(options.limit_mm);
        options.area_limit_cm2 = self.area_limit.unwrap_or(options.area_limit_cm2);
        options.masked |= self.masked;
        options.fail_layers |= self.fail_layers;
        options.layers.extend_from_slice(&self.layers);
        options.exempt_bones.extend_from_slice(&self.exempt_bones);
        if !self.excused_clips.is_empty() {
            options.excused_clips.clone_from(&self.excused_clips);
        }
        options
    }
}

pub(super) fn run(args: Args) -> Result<Outcome> {
    let dressed = args.subject.load()?;
    let outfit = dressed.outfit;
    let options = args.rule.over(dressed.options);
    let report = console::with_progress(|progress| check(&outfit, &options, progress))?;
    console::warn(&report.warnings);
    if args.json {
        console::print_json(&report)?;
    } else {
        console::print(table::report(&report))?;
    }
    Ok(Outcome::of(report.passed))
}
