//! `muslin fit`.

use std::path::PathBuf;

use glam::Vec3;
use serde::Serialize;

use super::files::OutfitArgs;
use super::rule::RuleArgs;
use super::{Outcome, console, table};
use crate::assemble::{PieceSettings, RuleSettings, measure_movement};
use crate::check::{Report, check};
use crate::fit::{PieceFit, count_results};
use crate::formats::{read, safe_stem, same_name, unknown, write_atomic};
use crate::kit::BROUGHT_SLIDERS;
use crate::outfit::{Carry, Outfit, Piece, at_levels};
use crate::review::{Evaluated, PieceId, Review, Source};
use crate::wardrobe::Manifest;
use crate::{Error, Result};

const EXAMPLES: &str = "\
Examples:
  muslin fit body.glb vest.glb boots.glb --clip-file moves.glb --out fitted
  muslin fit body.glb scan.obj --slot chest --decimate 3000 --out fitted
  muslin fit body.glb coat.glb --with shirt.glb --out fitted
  muslin fit orc.glb coat.glb --from human.glb --set roll=1 --out fitted
  muslin fit body.glb vest.glb --mask-only --out masked
  muslin fit ranger.muslin --out fitted";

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
    /// Also write each piece's places and mask beside it, as .json, for importers that drop extras
    #[arg(long)]
    manifest: bool,
    /// Carry the pieces over from the body that they were made for, of any topology and rig
    #[arg(long, value_name = "OLD_BODY")]
    from: Option<PathBuf>,
    /// Draw in cloth that floats off the skin, as that of a garment made for a larger body does
    #[arg(long)]
    take_in: bool,
    /// Set a slider, such as ease=5, span=0.5 or roll=1 (repeatable)
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = slider_and_value)]
    sliders: Vec<(&'static str, f32)>,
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
    /// Then scale it about its centre [default: 1]
    #[arg(long, value_name = "FACTOR")]
    scale: Option<f32>,
    /// For a rigid piece modelled round the origin: the width, height and depth it was drawn for
    #[arg(long, value_name = "W,H,D", value_parser = triple, requires = "slot")]
    drawn_at: Option<Vec3>,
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

fn slider_and_value(text: &str) -> std::result::Result<(&'static str, f32), String> {
    let (key, value) = text.split_once('=').ok_or("write a slider and a value, such as roll=1")?;
    let known = || BROUGHT_SLIDERS.iter();
    let slider = known().find(|slider| same_name(slider.key, key.trim()));
    let slider = slider.ok_or_else(|| unknown("slider", key, known().map(|slider| slider.key)))?;
    match value.trim().parse() {
        Ok(value) if (slider.min..=slider.max).contains(&value) => Ok((slider.key, value)),
        _ => Err(format!("{} must be from {} to {}", slider.key, slider.min, slider.max)),
    }
}

impl Args {
    /// What the arguments set on the piece of this name.
    fn settings_for(&self, name: &str) -> PieceSettings {
        let stages = &self.stages;
        let placement = &self.placement;
        let off_if = |flag: bool| flag.then_some(false);
        let on_if = |flag: bool| flag.then_some(true);
        let mut settings = PieceSettings {
            from: self.from.clone(),
            take_in: on_if(self.take_in),
            triangles: stages.decimate,
            place: off_if(stages.no_place || stages.mask_only),
            slot: placement.slot.clone(),
            drawn_at: placement.drawn_at.map(Vec3::into),
            move_mm: placement.move_mm,
            turn_degrees: placement.turn,
            scale: placement.scale,
            carry: placement.rigid.then_some(Carry::Rigid),
            mirror: on_if(placement.mirror),
            sheer: on_if(stages.sheer),
            enclose: off_if(stages.no_enclose),
            weigh: off_if(stages.no_weigh),
            solve: off_if(stages.no_solve),
            mask: off_if(stages.no_mask),
            mask_only: on_if(stages.mask_only),
            cap: stages.cap,
            lod: self.outfit.lod,
            split: stages.split.map(|budget| budget.unwrap_or(usize::MAX)),
            ..self.outfit.cloth.settings_for(name)
        };
        for &(key, value) in &self.sliders {
            settings.set_slider(key, Some(value));
        }
        settings
    }

    /// Changes a review as the arguments say, and asks for a fit of each piece that has none.
    /// Returns the files to write, which are for the first pieces of the outfit.
    fn ask_for_fits(&self, review: &mut Review) -> Result<Vec<PathBuf>> {
        let worn = review.worn_names()?;
        if worn.is_empty() {
            return Err(Error::file(&self.outfit.body, "wears nothing; name the pieces to fit"));
        }
        let names: Vec<String> = worn.iter().map(|(_, name)| name.clone()).collect();
        self.outfit.cloth.require_known(&names)?;
        self.change_clips_and_rule(review)?;
        let inputs = self.outfit.inputs_wearing(&[]);
        review.read_files(
            self.company
                .iter()
                .chain(&self.from)
                .chain(self.outfit.cloth.files())
                .cloned()
                .collect(),
        )?;
        for file in &self.company {
            review.wear_as_it_comes(file, &inputs)?;
        }

        let is_saved = review.file.is_some();
        let document = &mut review.document;
        if let Some(old_body) = self.from.as_ref().filter(|_| !is_saved) {
            document.body_settings.entry(old_body.clone()).or_default().unit = inputs.unit;
        }
        let mut unfitted: Vec<PieceId> = Vec::new();
        for (id, name) in worn {
            let is_mesh =
                !matches!(review.assets.source(&id)?, Source::Recipe(_) | Source::Hair(_));
            document.change_settings(&id, |settings| {
                // Loose files were read to be worn as they come, and a fit places them.
                if !is_saved {
                    settings.place = Some(true);
                }
                *settings = self.settings_for(&name).over(settings);
            });
            if is_mesh && document.fit_of(&id).is_none() {
                unfitted.push(id);
            }
        }
        document.tidy();
        if !unfitted.is_empty() {
            document.add_fit(unfitted);
        }
        Ok(names.iter().map(|name| self.out.join(format!("{}.glb", safe_stem(name)))).collect())
    }

    fn change_clips_and_rule(&self, review: &mut Review) -> Result<()> {
        let body_args = &self.outfit.body_args;
        let mut base = crate::check::Options::default();
        if review.file.is_some() {
            base = review.evaluate_without_fits()?.rule;
            review.add_clip_files(&body_args.clip_files)?;
        }
        let document = &mut review.document;
        document.clip_picks.add(body_args.clip_picks());
        document.rule = RuleSettings::stacked(self.rule.changes_to(&base), document.rule.clone());
        Ok(())
    }
}

#[derive(Serialize)]
struct Json<'a> {
    #[serde(flatten)]
    report: &'a Report,
    fits: Vec<Written>,
}

#[derive(Serialize)]
struct Written {
    file: String,
    #[serde(flatten)]
    fit: PieceFit,
}

pub(super) fn run(args: Args) -> Result<Outcome> {
    let mut review = args.outfit.read()?;
    let paths = args.ask_for_fits(&mut review)?;
    let manifests = paths.iter().filter(|_| args.manifest).map(|path| path.with_extension("json"));
    let manifests: Vec<PathBuf> = manifests.collect();
    review.output_guard().require_all(&[&paths[..], &manifests].concat())?;
    let mut fitted = console::with_progress(|progress| review.evaluate(progress))?;
    console::warn(&fitted.warnings);

    let mut written = write_and_read_back(&mut fitted, &paths, &manifests)?;
    if let Some(level) = args.outfit.lod {
        written = written.at_level(level);
    }
    fitted.rule.masked |= args.stages.mask_only;
    let mut report = console::with_progress(|progress| check(&written, &fitted.rule, progress))?;
    console::add_warnings(&mut report, &fitted.warnings);
    let mut fits = Vec::new();
    for (index, (piece, path)) in fitted.pieces.iter().zip(&paths).enumerate() {
        let summary = match &piece.fitted {
            Some(fit) => fit.summary.clone(),
            // Hair is grown to its scalp, and is written as it is.
            None => measure_movement(written.body(), &piece.unfitted, &piece.unfitted),
        };
        let name = piece.name.clone();
        let mut fit = PieceFit { name, index, placed_in: piece.placed_in.clone(), ..summary };
        // A wardrobe's piece comes as a finished file, with no counts of its own.
        if piece.follows_build {
            count_results(&written, &mut fit);
        }
        fits.push(Written { file: path.display().to_string(), fit });
    }
    if args.json {
        console::print_json(&Json { report: &report, fits })?;
    } else {
        let done: String = fits.iter().map(describe).collect();
        let result = if report.passed {
            table::own_bones(&report) + &table::verdict(&report)
        } else {
            table::report(&report)
        };
        console::print(format!("{done}\n{result}"))?;
    }
    Ok(Outcome::of(report.passed))
}

/// Writes the outfit's first pieces and any `manifests`, and returns the outfit wearing them as they
/// are read back. The verdict is on the files, since they are what a game gets. What a file lacks of
/// its source is added to the warnings.
fn write_and_read_back(
    fitted: &mut Evaluated,
    paths: &[PathBuf],
    manifests: &[PathBuf],
) -> Result<Outfit> {
    let mut written = Outfit::clone(&fitted.outfit);
    for (index, (piece, path)) in fitted.pieces.iter().zip(paths).enumerate() {
        let glb = piece.to_glb()?;
        write_atomic(path, &glb.bytes)?;
        for loss in glb.losses {
            if !fitted.warnings.contains(&loss) {
                console::warn([&loss]);
                fitted.warnings.push(loss);
            }
        }
        let mut read_back = Piece::new(written.body(), read(path)?)?;
        if let Some(path) = manifests.get(index) {
            let manifest = Manifest::describe(written.body(), read_back.model(), &glb.bytes);
            write_atomic(path, manifest.to_json().as_bytes())?;
        }
        read_back.name.clone_from(&piece.name);
        written.replace(index, read_back);
    }
    Ok(written)
}

/// What was done to a piece, level by level if it has levels of detail.
fn describe(Written { file, fit }: &Written) -> String {
    let levels = if fit.levels.is_empty() { std::slice::from_ref(fit) } else { &fit.levels };
    levels.iter().map(|level| describe_level(file, fit.placed_in.as_deref(), level)).collect()
}

fn describe_level(file: &str, placed_in: Option<&str>, fit: &PieceFit) -> String {
    let mut done = Vec::from_iter(placed_in.map(|slot| format!("placed as {slot}")));
    done.push(format!("{} triangles", fit.triangles));
    done.push(format!(
        "moved {:.1} mm on average and {:.1} at most",
        fit.mean_move_mm, fit.most_move_mm
    ));
    done.extend(
        fit.is_left_as_it_came.then(|| "left as it came, since the fit made it worse".to_owned()),
    );
    done.extend(fit.reweighed.then(|| "reweighed".to_owned()));
    done.extend((fit.flipped_triangles > 0).then(|| format!("{} flipped", fit.flipped_triangles)));
    done.push(format!(
        "masks {} of the {} points it covers",
        fit.masked_points, fit.covered_points
    ));
    let mut text = format!("{file}{}: {}\n", at_levels(fit.lod), done.join(", "));
    for stuck in fit.stuck.iter().take(STUCK_SHOWN) {
        let depth = stuck.depth_mm;
        let advice = stuck.cause.advice();
        text += &format!(
            "  stuck on {}, {depth:.1} mm in {} frame {}{}: {advice}\n",
            stuck.bone,
            stuck.clip,
            stuck.frame,
            at_levels(stuck.lod)
        );
    }
    if fit.stuck.len() > STUCK_SHOWN {
        text += &format!("  and {} more stuck points\n", fit.stuck.len() - STUCK_SHOWN);
    }
    text
}
