//! `muslin grow`.

use std::path::PathBuf;

use super::check::RuleArgs;
use super::inputs::ClipArgs;
use super::{Outcome, console, table};
use crate::check::check;
use crate::formats::{to_glb, write_atomic};
use crate::kit::hair::Style;
use crate::kit::{Recipe, Tailor};
use crate::outfit::{Body, Outfit, Piece, Place};
use crate::{Error, Result, fit};

const EXAMPLES: &str = "\
Examples:
  muslin grow body.glb shirt trousers --clip-file moves.glb --out grown
  muslin grow body.glb shirt --set taut=0.5 --set part.sleeve.ease=3 --no-fit --out grown
  muslin grow --print lab_coat > my_coat.toml";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The body (.glb, .gltf, .vrm)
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
    /// Name a bone that is not found unaided, such as left_hand=Bone.014 (repeatable)
    #[arg(long = "bone", value_name = "ROLE=NAME", value_parser = key_and_value)]
    bones: Vec<(String, String)>,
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
    clips: ClipArgs,
    #[command(flatten)]
    rule: RuleArgs,
}

fn key_and_value(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write a key and a value, with = between")?;
    Ok((key.trim().to_owned(), value.trim().to_owned()))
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
    let mut recipes = Vec::new();
    let mut styles = Vec::new();
    for name in &args.recipes {
        match Style::find(name)? {
            Some(style) => styles.push(style),
            None => recipes.push(Recipe::find(name)?),
        }
    }
    if recipes.is_empty() && !args.changes.is_empty() {
        return Err(Error::input(
            "--set does not change hair; copy the style with --print and edit it",
        ));
    }
    let mut outfit = args.clips.load_body(body)?;
    if !args.bones.is_empty() {
        let mut body = Body::clone(outfit.body());
        body.set_bone_map(&args.bones.iter().cloned().collect())?;
        outfit = Outfit::new(body);
    }
    change(&mut recipes, &args.changes, outfit.body().name())?;
    let recipes: Vec<&Recipe> = recipes.iter().collect();
    for style in styles {
        outfit.add(Piece::new(outfit.body(), style.grow_on(outfit.body())?)?);
    }

    let tailor = Tailor::new(outfit.body())?;
    let options = fit::Options { rule: args.rule.options(), ..fit::Options::default() };
    let (outfit, report) = console::with_progress(|progress| {
        if args.no_fit || recipes.is_empty() {
            let (outfit, _) = tailor.dress(&outfit, &recipes)?;
            check(&outfit, &options.rule, progress).map(|report| (outfit, report))
        } else {
            let fitted = tailor.grow_and_fit(&outfit, &recipes, &options, progress)?;
            Ok((fitted.outfit, fitted.report))
        }
    })?;
    for piece in outfit.pieces() {
        write_atomic(out.join(format!("{}.glb", piece.name)), &to_glb(piece.model())?)?;
    }
    console::warn(&report.warnings);
    if args.json {
        console::print_json(&report)?
    } else {
        console::print(table::report(&report))?
    }
    Ok(Outcome::of(report.passed))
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
    let recipes = Recipe::names()
        .map(|name| Recipe::built_in(name).map(|it| row(name, it.places(), &it.to_toml())));
    let styles = Style::names()
        .map(|name| Style::built_in(name).map(|it| row(name, &[it.place()], it.to_toml())));
    Ok(table::columns(&recipes.chain(styles).collect::<Result<Vec<_>>>()?, 3))
}
