//! `muslin fit`.

use std::path::{Path, PathBuf};

use glam::Vec3;
use serde::Serialize;

use super::check::RuleArgs;
use super::cloth::AlterArgs;
use super::inputs::OutfitArgs;
use super::{Outcome, console, table};
use crate::check::{Report, check};
use crate::fit::{Options, PieceFit, Placement, Stages, fit};
use crate::formats::{read, to_glb, write_atomic};
use crate::outfit::{Outfit, Piece};
use crate::{Error, Result};

const EXAMPLES: &str = "\
Examples:
  muslin fit body.glb vest.glb boots.glb --clip-file moves.glb --out fitted
  muslin fit body.glb scan.obj --slot chest --decimate 3000 --out fitted
  muslin fit body.glb coat.glb --with shirt.glb --out fitted
  muslin fit orc.glb coat.glb --from human.glb --set roll=1 --out fitted
  muslin fit body.glb vest.glb --mask-only --out masked";

/// More stuck points than this for one piece are left to the JSON.
const STUCK_SHOWN: usize = 5;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    outfit: OutfitArgs,
    /// The folder to write each piece to, as its file's stem and .glb
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// A piece that is worn too, but is not fitted or written (repeatable)
    #[arg(long = "with", value_name = "PIECE")]
    company: Vec<PathBuf>,
    /// Print what was done, and the check of the written files, as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    alterations: AlterArgs,
    #[command(flatten)]
    stages: StageArgs,
    #[command(flatten)]
    placement: PlacementArgs,
    #[command(flatten)]
    rule: RuleArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Stages")]
struct StageArgs {
    /// Leave an unrigged piece where its file has it
    #[arg(long)]
    no_place: bool,
    /// Do not grow the piece round the body at rest
    #[arg(long)]
    no_enclose: bool,
    /// Keep the piece's own weights
    #[arg(long)]
    no_weigh: bool,
    /// Do not move the piece for pokes in the clips
    #[arg(long)]
    no_solve: bool,
    /// Make no mask
    #[arg(long)]
    no_mask: bool,
    /// Leave the mesh alone, make its mask, and judge it with masks on
    #[arg(long, conflicts_with_all = ["no_mask", "sheer"])]
    mask_only: bool,
    /// Mark the pieces as see-through, so that they never hide anything
    #[arg(long)]
    sheer: bool,
    /// The furthest the solve in the clips moves a point [default: 20]
    #[arg(long, value_name = "MM")]
    cap: Option<f32>,
    /// First thin each piece to at most this many triangles
    #[arg(long, value_name = "TRIANGLES")]
    decimate: Option<usize>,
    /// Split faces too coarse to follow the skin, up to this many triangles in a piece
    #[arg(long, value_name = "TRIANGLES", num_args = 0..=1, require_equals = true)]
    split: Option<Option<usize>>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Placing")]
struct PlacementArgs {
    /// The slot, such as chest or boots, when the guess is wrong
    #[arg(long)]
    slot: Option<String>,
    /// Then move it, in mm to the body's left, up and forward
    #[arg(long = "move", value_name = "X,Y,Z", value_parser = triple, allow_hyphen_values = true)]
    move_mm: Option<Vec3>,
    /// Then turn it, in degrees round the same axes
    #[arg(long, value_name = "X,Y,Z", value_parser = triple, allow_hyphen_values = true)]
    turn: Option<Vec3>,
    /// Then scale it about its centre
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0)]
    scale: f32,
    /// Make it ride its slot's bone, with no weights
    #[arg(long)]
    rigid: bool,
    /// Add its mirror image, as for a lone boot
    #[arg(long)]
    mirror: bool,
}

fn triple(text: &str) -> std::result::Result<Vec3, &'static str> {
    let numbers: Option<Vec<f32>> = text.split(',').map(|part| part.trim().parse().ok()).collect();
    let numbers = numbers.and_then(|numbers| numbers.try_into().ok());
    numbers.map(Vec3::from_array).ok_or("write three numbers, such as 0,10,-5")
}

impl Args {
    fn options(&self) -> Options {
        let off = &self.stages;
        let placement = &self.placement;
        let stages = Stages {
            place: !off.no_place,
            enclose: !off.no_enclose,
            weigh: !off.no_weigh,
            solve: !off.no_solve,
            mask: !off.no_mask,
        };
        let mut rule = self.rule.options();
        rule.masked |= off.mask_only;
        Options {
            rule,
            stages: if off.mask_only { Stages::MASK_ONLY } else { stages },
            placement: Placement {
                slot: placement.slot.clone(),
                move_mm: placement.move_mm.unwrap_or_default(),
                turn_degrees: placement.turn.unwrap_or_default(),
                scale: placement.scale,
                rigid: placement.rigid,
                mirror: placement.mirror,
            },
            cap_mm: off.cap.unwrap_or(Options::default().cap_mm),
            decimate_to: off.decimate,
            split_to: off.split.map(|budget| budget.unwrap_or(usize::MAX)),
            sheer: off.sheer,
            ..Options::default()
        }
    }
}

#[derive(Serialize)]
struct Json<'a> {
    #[serde(flatten)]
    report: &'a Report,
    fits: Vec<Written<'a>>,
}

#[derive(Serialize)]
struct Written<'a> {
    file: String,
    #[serde(flatten)]
    fit: &'a PieceFit,
}

pub(super) fn run(args: Args) -> Result<Outcome> {
    let options = args.options();
    let mut loaded = args.outfit.load_quietly()?;
    // The fit is about to mend both of these.
    loaded
        .warnings
        .retain(|text| !text.contains("`muslin fit` places") && !text.ends_with("fit it again"));
    console::warn(&loaded.warnings);
    let mut outfit = loaded.outfit;
    let pieces: Vec<usize> = (0..outfit.pieces().len()).collect();
    if pieces.is_empty() {
        return Err(Error::file(&args.outfit.body, "wears nothing; name the pieces to fit"));
    }
    let paths: Vec<PathBuf> =
        outfit.pieces().iter().map(|piece| output(&args.out, &piece.name)).collect();
    refuse_to_overwrite(
        &paths,
        loaded.files.iter().chain(&args.company).chain(&args.alterations.from),
    )?;
    args.alterations.apply(&mut outfit, args.outfit.clips.unit)?;
    for path in &args.company {
        outfit.add(Piece::new(outfit.body(), read(path)?)?);
    }

    let fitted = console::with_progress(|progress| fit(&outfit, &pieces, &options, progress))?;
    let written = write_and_read_back(&fitted.outfit, &args.out, &paths)?;
    let report = console::with_progress(|progress| check(&written, &options.rule, progress))?;
    console::warn(&report.warnings);
    let file = |path: &PathBuf| path.display().to_string();
    let fits: Vec<Written> = paths
        .iter()
        .map(file)
        .zip(&fitted.pieces)
        .map(|(file, fit)| Written { file, fit })
        .collect();
    if args.json {
        console::print_json(&Json { report: &report, fits })?;
    } else {
        let done: String = fits.iter().map(describe).collect();
        let result = if report.passed { table::verdict(&report) } else { table::report(&report) };
        console::print(format!("{done}\n{result}"))?;
    }
    Ok(Outcome::of(report.passed))
}

/// A piece cut from a dressed file is named by a mesh, and such a name may hold anything.
fn output(folder: &Path, name: &str) -> PathBuf {
    let is_unsafe = |letter: char| letter.is_control() || r#"/\:*?"<>|"#.contains(letter);
    folder.join(format!("{}.glb", name.replace(is_unsafe, "_")))
}

fn refuse_to_overwrite<'a>(
    outputs: &[PathBuf],
    inputs: impl Iterator<Item = &'a PathBuf>,
) -> Result<()> {
    let inputs: Vec<PathBuf> = inputs.filter_map(|input| input.canonicalize().ok()).collect();
    for (index, path) in outputs.iter().enumerate() {
        if path.canonicalize().is_ok_and(|real| inputs.contains(&real)) {
            return Err(Error::file(
                path,
                "is an input, and is never written over; choose another --out",
            ));
        }
        if outputs[..index].iter().any(|other| other.as_os_str().eq_ignore_ascii_case(path)) {
            return Err(Error::file(path, "would be written for two pieces; rename one"));
        }
    }
    Ok(())
}

/// The verdict is on the files, since they are what a game gets.
fn write_and_read_back(fitted: &Outfit, folder: &Path, paths: &[PathBuf]) -> Result<Outfit> {
    std::fs::create_dir_all(folder).map_err(|cause| Error::file(folder, cause))?;
    let mut written = fitted.clone();
    for (index, (piece, path)) in fitted.pieces().iter().zip(paths).enumerate() {
        write_atomic(path, &to_glb(piece.model())?)?;
        let mut read_back = Piece::new(fitted.body(), read(path)?)?;
        read_back.name.clone_from(&piece.name);
        written.replace(index, read_back);
    }
    Ok(written)
}

fn describe(Written { file, fit }: &Written) -> String {
    let mut done = Vec::from_iter(fit.placed_in.iter().map(|slot| format!("placed as {slot}")));
    done.push(format!("{} triangles", fit.triangles));
    done.push(format!(
        "moved {:.1} mm on average and {:.1} at most",
        fit.mean_move_mm, fit.most_move_mm
    ));
    done.extend(fit.reweighed.then(|| "reweighed".to_owned()));
    done.extend((fit.flipped_triangles > 0).then(|| format!("{} flipped", fit.flipped_triangles)));
    done.push(format!(
        "masks {} of the {} points it covers",
        fit.masked_points, fit.covered_points
    ));
    let mut text = format!("{file}: {}\n", done.join(", "));
    for stuck in fit.stuck.iter().take(STUCK_SHOWN) {
        let depth = stuck.depth_mm;
        let advice = stuck.cause.advice();
        text += &format!(
            "  stuck on {}, {depth:.1} mm in {} frame {}: {advice}\n",
            stuck.bone, stuck.clip, stuck.frame
        );
    }
    if fit.stuck.len() > STUCK_SHOWN {
        text += &format!("  and {} more stuck points\n", fit.stuck.len() - STUCK_SHOWN);
    }
    text
}
