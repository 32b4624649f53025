//! `muslin grow`.

use std::path::{Path, PathBuf};

use super::files::{BodyArgs, key_and_value};
use super::rule::RuleArgs;
use super::{Outcome, console, table};
use crate::check::{self, check};
use crate::formats::write_atomic;
use crate::kit::hair::Style;
use crate::kit::{Recipe, dressing_order};
use crate::outfit::Place;
use crate::review::{Asset, Content, PieceId, Review};
use crate::{Error, Result, formats};

const EXAMPLES: &str = "\
Examples:
  muslin grow body.glb shirt trousers --clip-file moves.glb --out grown
  muslin grow body.glb shirt --set taut=0.5 --set part.sleeve.ease=3 --no-fit --out grown
  muslin grow --print lab_coat > my_coat.toml";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The body (.glb, .gltf, .fbx, .vrm)
    #[arg(value_name = "BODY", required_unless_present_any = ["list", "print"])]
    body: Option<PathBuf>,
    /// TOML files or built-in names, all worn together
    #[arg(value_name = "RECIPE", required_unless_present_any = ["list", "print"])]
    recipes: Vec<PathBuf>,
    /// The folder to write each RECIPE.glb in
    #[arg(long, value_name = "DIR", required_unless_present_any = ["list", "print"])]
    out: Option<PathBuf>,
    /// Change a slider or any other key; RECIPE:KEY changes one recipe alone (repeatable)
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = key_and_value)]
    changes: Vec<(String, String)>,
    /// Write the pieces as grown at rest, without fitting them in the clips or masking
    #[arg(long)]
    no_fit: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// List the built-in recipes
    #[arg(long, conflicts_with_all = ["body", "print"])]
    list: bool,
    /// Print a built-in recipe, to start your own from
    #[arg(long, value_name = "RECIPE", conflicts_with = "body")]
    print: Option<String>,
    #[command(flatten)]
    body_args: BodyArgs,
    #[command(flatten)]
    rule: RuleArgs,
}

pub(super) fn run(args: Args) -> Result<Outcome> {
    let (Some(body), Some(out)) = (&args.body, &args.out) else {
        let text = match &args.print {
            Some(name) if Style::names().any(|style| style == name) => {
                Style::built_in(name)?.to_toml().to_owned()
            }
            Some(name) => Recipe::built_in(name)?.to_toml(),
            None => listing()?,
        };
        return console::print(text.trim_end()).map(|()| Outcome::Passed);
    };
    if crate::review::is_review_path(body) {
        return Err(Error::file(
            body,
            "is a review; `muslin fit` grows and writes a review's recipes",
        ));
    }
    let mut review = args.body_args.read(&args.body_args.inputs(body), false)?;
    review.document.clip_picks = args.body_args.clip_picks();
    review.document.rule = args.rule.changes_to(&check::Options::default());
    put_on(&mut review, &args, &formats::stem(body))?;
    if args.no_fit {
        review.document.auto_fit_paused.extend(review.document.worn.clone());
    }
    let paths: Vec<PathBuf> =
        review.worn_names()?.iter().map(|(_, name)| out.join(format!("{name}.glb"))).collect();
    review.output_guard().require_all(&paths)?;

    let grown = console::with_progress(|progress| review.evaluate(progress))?;
    console::warn(&grown.warnings);
    let mut report =
        console::with_progress(|progress| check(&grown.outfit, &grown.rule, progress))?;
    for (piece, path) in grown.pieces.iter().zip(&paths) {
        write_atomic(path, &piece.to_glb()?.bytes)?;
    }
    console::add_warnings(&mut report, &grown.warnings);
    if args.json {
        console::print_json(&report)?;
    } else {
        console::print(table::report(&report))?;
    }
    Ok(Outcome::of(report.passed))
}

/// Puts on the hair that is named, and then the recipes from the lowest, as `--set` changes them for
/// the body of this name.
fn put_on(review: &mut Review, args: &Args, body: &str) -> Result<()> {
    let mut wear = |file: Option<&Path>, name: &str, content| {
        let path = file.unwrap_or(Path::new(name));
        let asset = Asset::new(path, content, Vec::from_iter(file.map(Path::to_owned)));
        review.assets.files.insert(path.to_owned(), Ok(asset));
        review.document.worn.push(PieceId::File(path.to_owned()));
    };
    let mut recipes: Vec<Recipe> = Vec::new();
    for named in &args.recipes {
        if let Some(style) = Style::find(named)? {
            let name = style.name().to_owned();
            wear(
                Some(named.as_path()).filter(|path| path.is_file()),
                &name,
                Content::Hair(style.into()),
            );
            continue;
        }
        let recipe = Recipe::find(named)?;
        if recipes.iter().any(|earlier| earlier.name() == recipe.name()) {
            return Err(Error::file(named, "is named twice; each piece needs its own name"));
        }
        recipes.push(recipe);
    }
    if recipes.is_empty() && !args.changes.is_empty() {
        return Err(Error::input(
            "--set does not change hair; copy the style with --print and edit it",
        ));
    }
    change(&mut recipes, &args.changes, body)?;
    recipes.sort_by_key(|recipe| dressing_order(recipe.places()));
    for recipe in &recipes {
        wear(recipe.path(), recipe.name(), Content::Recipe(recipe.clone().into()));
    }
    Ok(())
}

/// A change on the command line outranks a recipe's own override for this body.
fn change(recipes: &mut [Recipe], changes: &[(String, String)], body: &str) -> Result<()> {
    for (key, value) in changes {
        let (only, key) =
            key.split_once(':').map_or((None, key.as_str()), |(r, key)| (Some(r), key));
        if let Some(name) = only.filter(|&name| recipes.iter().all(|recipe| recipe.name() != name))
        {
            return Err(Error::input(format!("--set names \"{name}\", which is not being grown")));
        }
        for recipe in
            recipes.iter_mut().filter(|recipe| only.is_none_or(|name| name == recipe.name()))
        {
            recipe.set(key, value, recipe.overrides(key, body).then_some(body))?;
        }
    }
    Ok(())
}

fn listing() -> Result<String> {
    let row = |name: &str, places: &[Place], text: &str| {
        let places: Vec<String> = places.iter().map(ToString::to_string).collect();
        let about = text.lines().next().unwrap_or_default().trim_start_matches("# ");
        vec![name.to_owned(), places.join(" "), about.to_owned()]
    };
    let recipes = Recipe::names().map(|name| {
        Recipe::built_in(name).map(|recipe| row(name, recipe.places(), &recipe.to_toml()))
    });
    let styles = Style::names().map(|name| {
        Style::built_in(name).map(|style| row(name, &[style.place()], style.to_toml()))
    });
    Ok(table::columns(&recipes.chain(styles).collect::<Result<Vec<_>>>()?, 3))
}
