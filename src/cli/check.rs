//! `muslin check`.

use super::rule::RuleArgs;
use super::subject::SubjectArgs;
use super::{Outcome, console, table};
use crate::Result;
use crate::check::check;

const EXAMPLES: &str = "\
Examples:
  muslin check body.glb vest.glb boots.glb --clip-file moves.glb
  muslin check dressed.glb --skin Body --clip '*run*' --json
  muslin check ranger.muslin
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

pub(super) fn run(args: Args) -> Result<Outcome> {
    let mut subject = args.subject.open()?;
    let dressed = console::with_progress(|progress| args.subject.dress(&mut subject, progress))?;
    let rule = args.rule.over(dressed.options);
    let mut report = console::with_progress(|progress| check(&dressed.outfit, &rule, progress))?;
    console::add_warnings(&mut report, &dressed.warning_details);
    if args.json {
        console::print_json(&report)?;
    } else {
        console::print(table::report(&report))?;
    }
    Ok(Outcome::of(report.passed))
}
