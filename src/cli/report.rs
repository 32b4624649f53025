//! `muslin report`.

use std::path::PathBuf;

use super::rule::RuleArgs;
use super::subject::SubjectArgs;
use super::{Outcome, console};
use crate::Result;
use crate::formats::stem;
use crate::report::{Chapter, HtmlReport};
use crate::wardrobe::Dressed;

const EXAMPLES: &str = "\
Examples:
  muslin report body.glb vest.glb --clip-file moves.glb --out vest.html
  muslin report ranger.muslin --out ranger.html
  muslin report wardrobe --out wardrobe.html
  muslin report wardrobe --look guard --out guard.html";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    subject: SubjectArgs,
    /// The page to write
    #[arg(long, value_name = "F.html")]
    out: PathBuf,
    #[command(flatten)]
    rule: RuleArgs,
}

pub(super) fn run(args: &Args) -> Result<Outcome> {
    let named = &args.subject;
    HtmlReport::require_name(&args.out)?;
    let mut files = named.open()?;
    files.guard.require_all(&[&args.out])?;
    let under_rule = |mut dressed: Dressed| {
        dressed.options = args.rule.over(dressed.options);
        dressed
    };
    let report = console::with_progress(|progress| {
        if let Some(wardrobe) = files.wardrobe().filter(|_| !named.names_a_look()) {
            let dress = |look: &_| named.dress_look(&files, wardrobe, look).map(under_rule);
            return HtmlReport::of_wardrobe(wardrobe, dress, progress);
        }
        let dressed = under_rule(named.dress(&mut files, progress)?);
        let before = named.dress_before_fits(&mut files, progress)?.map(under_rule);
        let of_files = || match files.wardrobe() {
            Some(_) => dressed.outfit.body().name().to_owned(),
            None => stem(&named.outfit.body),
        };
        let title = named.look.clone().unwrap_or_else(of_files);
        let chapter = Chapter::new(&title, dressed, before, progress)?;
        chapter.require_checkable()?;
        HtmlReport::of_outfit(&chapter, progress)
    })?;
    console::warn(report.save(&args.out)?);
    console::print(args.out.display())?;
    Ok(Outcome::of(report.passed))
}
