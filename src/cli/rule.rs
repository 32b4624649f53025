//! The arguments that change the rule.

use crate::assemble::RuleSettings;
use crate::check::{Options, Parts};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Part {
    Skin,
    Area,
    Layers,
    Holes,
    Cloth,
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
    masked: bool,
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
    /// A rule with whatever the command line sets on top.
    pub fn over(&self, rule: Options) -> Options {
        self.changes_to(&rule).over(rule)
    }

    /// What the command line changes in a rule. Exempt bones add to the rule's own.
    pub fn changes_to(&self, rule: &Options) -> RuleSettings {
        let checks = |part| self.only.contains(&part);
        let parts = Parts {
            skin: checks(Part::Skin),
            area: checks(Part::Area),
            layers: checks(Part::Layers),
            holes: checks(Part::Holes),
            cloth: checks(Part::Cloth),
        };
        let exempt_bones = [&rule.exempt_bones[..], &self.exempt_bones].concat();
        RuleSettings {
            limit_mm: self.limit,
            area_cm2: self.area_limit,
            masked: self.masked.then_some(true),
            fail_layers: self.fail_layers.then_some(true),
            excused_clips: Some(self.excused_clips.clone()).filter(|clips| !clips.is_empty()),
            exempt_bones: (!self.exempt_bones.is_empty()).then_some(exempt_bones),
            pull_back: None,
            parts: (!self.only.is_empty()).then_some(parts),
            layers: self.layers.clone(),
        }
    }
}
