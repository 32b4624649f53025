//! `muslin new`, `build`, `review` and `export`.

use std::path::{Path, PathBuf};

use super::subject::SubjectArgs;
use super::{Outcome, console, table};
use crate::formats::{self, ExportOptions, write_atomic};
use crate::wardrobe::{BuildOptions, Built, Cell, Status, Verdict, Wardrobe};
use crate::{Error, Result, demo};

const BUILD_EXAMPLES: &str = "\
Examples:
  muslin build wardrobe
  muslin build wardrobe --body goblin --json
  muslin build wardrobe --gate-only";

const REVIEW_EXAMPLES: &str = "\
Examples:
  muslin review wardrobe
  muslin review wardrobe --body human --approve shirt,trousers
  muslin review wardrobe --body orc --send-back lab_coat --note 'the chest is a shelf'";

const EXPORT_EXAMPLES: &str = "\
Examples:
  muslin export wardrobe --body human --wear shirt,trousers --out clerk.glb
  muslin export wardrobe --look guard --out guard.glb
  muslin export ranger.muslin --out ranger.glb
  muslin export body.glb fitted/vest.glb --clip-file moves.glb --out dressed.glb";

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Write the demo wardrobe's sources, to start from
    #[command(after_help = "Example:\n  muslin new wardrobe && muslin build wardrobe")]
    New {
        /// A new or empty folder
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Grow, fit, check and gate whatever in a wardrobe is out of date
    Build(Build),
    /// Show what in a wardrobe passes, is stale or is unreviewed, and sign pieces off
    Review(Review),
    /// Write one dressed GLB with its clips, the skin cut by the masks
    Export(Box<Export>),
}

#[derive(clap::Args)]
#[command(after_help = BUILD_EXAMPLES)]
pub(super) struct Build {
    /// The wardrobe's folder
    wardrobe: PathBuf,
    /// Only this body's files
    #[arg(long, value_name = "NAME")]
    body: Option<String>,
    /// Redo even what is up to date
    #[arg(long)]
    force: bool,
    /// Write nothing: only run the gate on what is built
    #[arg(long, conflicts_with = "force")]
    gate_only: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
#[command(after_help = REVIEW_EXAMPLES)]
pub(super) struct Review {
    /// The wardrobe's folder
    wardrobe: PathBuf,
    /// Only this body
    #[arg(long, value_name = "NAME")]
    body: Option<String>,
    /// Sign these pieces off on that body
    #[arg(long, value_name = "PIECES", value_delimiter = ',', requires = "body")]
    approve: Vec<String>,
    /// Send these pieces back
    #[arg(long, value_name = "PIECES", value_delimiter = ',', requires = "body")]
    send_back: Vec<String>,
    /// What to record with the verdict
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
    /// Print the grid as JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
#[command(after_help = EXPORT_EXAMPLES)]
pub(super) struct Export {
    #[command(flatten)]
    subject: SubjectArgs,
    /// The GLB to write, which may be named .vrm if the body is a VRM avatar
    #[arg(long, value_name = "F.glb")]
    out: PathBuf,
    /// Keep the skin and layers that the masks hide
    #[arg(long)]
    no_mask: bool,
}

pub(super) fn run(command: Command) -> Result<Outcome> {
    match command {
        Command::New { folder } => new(&folder),
        Command::Build(args) => build(args),
        Command::Review(args) => review(&args),
        Command::Export(args) => export(&args),
    }
}

fn new(folder: &Path) -> Result<Outcome> {
    demo::write_wardrobe(folder)?;
    let made = Wardrobe::open(folder)?;
    let folder = folder.display();
    let bodies = made.bodies().len();
    let pieces = made.pieces().len();
    let looks = made.looks().len();
    console::print(format!("{folder}: {bodies} bodies, {pieces} pieces, {looks} looks"))?;
    console::print(format!("Next: muslin build {folder}"))?;
    Ok(Outcome::Passed)
}

fn build(Build { wardrobe, body, force, gate_only, json }: Build) -> Result<Outcome> {
    let wardrobe = Wardrobe::open(wardrobe)?;
    let options = BuildOptions { body, force, gate_only };
    let built = console::with_progress(|progress| wardrobe.build(&options, progress))?;
    console::warn(&built.warnings);
    if json {
        console::print_json(&built)?;
    } else {
        console::print(summary(&built))?;
    }
    Ok(Outcome::of(built.passed))
}

fn summary(built: &Built) -> String {
    let mut rows =
        vec![["body", "pieces", "passed", "built now", "over target"].map(String::from).to_vec()];
    for fits in built.fits.chunk_by(|a, b| a.body == b.body) {
        let count = |is: fn(&&crate::wardrobe::BuiltFit) -> bool| {
            fits.iter().filter(is).count().to_string()
        };
        let counts = [
            count(|_| true),
            count(|fit| fit.passed),
            count(|fit| fit.rebuilt),
            count(|fit| fit.over_target),
        ];
        rows.push([fits[0].body.clone()].into_iter().chain(counts).collect());
    }
    let refusals: String =
        built.refusals.iter().map(|refusal| format!("refused: {refusal}\n")).collect();
    let verdict = match built.refusals.len() {
        0 => format!("PASSED ({} fits)", built.fits.len()),
        count => format!("FAILED ({count} refused)"),
    };
    format!("{}\n{refusals}{verdict}", table::columns(&rows, 1))
}

fn review(args: &Review) -> Result<Outcome> {
    let wardrobe = Wardrobe::open(&args.wardrobe)?;
    let body = args.body.as_deref().map(|name| wardrobe.body(name)).transpose()?;
    let note = args.note.as_deref().unwrap_or_default();
    for (pieces, verdict) in
        [(&args.approve, Verdict::Approved), (&args.send_back, Verdict::SentBack)]
    {
        for (piece, body) in pieces.iter().zip(body.iter().cycle()) {
            wardrobe.review(&body.name, piece, verdict, note)?;
        }
    }
    let mut cells = wardrobe.grid()?;
    cells.retain(|cell| body.is_none_or(|body| body.name == cell.body));
    if args.json {
        console::print_json(&serde_json::json!({"version": 1, "fits": cells}))?;
    } else {
        console::print(grid(&wardrobe, &cells).trim_end())?;
    }
    Ok(Outcome::Passed)
}

fn grid(wardrobe: &Wardrobe, cells: &[Cell]) -> String {
    // What needs someone's attention is in capitals.
    let word = |cell: &Cell| match cell.status() {
        status @ (Status::Fails | Status::SentBack) => status.word().to_uppercase(),
        status => status.word().to_owned(),
    };
    let columns: Vec<&[Cell]> = cells.chunk_by(|a, b| a.body == b.body).collect();
    let heads = columns.iter().map(|column| column[0].body.clone());
    let mut rows: Vec<Vec<String>> = vec![[String::new()].into_iter().chain(heads).collect()];
    for piece in wardrobe.pieces().iter().filter(|piece| piece.is_drawn()) {
        let of_piece = |column: &&[Cell]| {
            column.iter().find(|cell| cell.piece == piece.name).map_or("-".to_owned(), word)
        };
        rows.push([piece.name.clone()].into_iter().chain(columns.iter().map(of_piece)).collect());
    }
    let noted = cells.iter().filter(|cell| cell.verdict.is_some() && !cell.note.is_empty());
    let notes: String =
        noted.map(|cell| format!("\n{} on {}: {}", cell.piece, cell.body, cell.note)).collect();
    table::columns(&rows, usize::MAX) + &notes
}

fn export(args: &Export) -> Result<Outcome> {
    if !["glb", "vrm"].contains(&formats::extension(&args.out).as_str()) {
        return Err(Error::file(
            &args.out,
            "an export is a GLB; name it with .glb, or .vrm for an avatar",
        ));
    }
    let mut subject = args.subject.open()?;
    subject.guard.require_all(&[&args.out])?;
    let dressed = console::with_progress(|progress| args.subject.dress(&mut subject, progress))?;
    let body_hash = dressed.outfit.body().hash();
    for piece in dressed.outfit.pieces().iter().filter(|_| !args.no_mask) {
        if piece.wear.mask.as_ref().is_some_and(|mask| mask.body_hash != body_hash) {
            console::warn([piece
                .model()
                .error("its mask was made on another body, so it cuts nothing")]);
        }
    }
    if formats::extension(&args.out) == "vrm" && !formats::is_avatar(dressed.outfit.body().model())
    {
        return Err(Error::file(&args.out, "the body is no VRM avatar; name the export with .glb"));
    }
    let options = ExportOptions { masks: !args.no_mask, wash: dressed.wash };
    let glb = formats::export_with_losses(&dressed.outfit, &options)?;
    write_atomic(&args.out, &glb.bytes)?;
    console::warn(&glb.losses);
    console::print(args.out.display())?;
    Ok(Outcome::Passed)
}
