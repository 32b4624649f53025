//! The arguments that change a body's shape and how its cloth behaves.

use std::path::PathBuf;

use super::console;
use crate::formats::{Inputs, Unit, pick_clips, same_name, unknown};
use crate::kit::{Drape, SLIDERS, Tailor};
use crate::outfit::{Body, Looseness, MORPH_CLIP, Model, Outfit, Piece, Stuff, Wear, WrinkleMaps};
use crate::{Error, Result, fit};

#[derive(clap::Args)]
pub(super) struct MorphArgs {
    /// Take the morph targets that match from 0 to 1, each as a clip "morph:NAME" (repeatable)
    #[arg(long = "sweep", value_name = "TARGET")]
    sweeps: Vec<String>,
    /// Hold a morph target at a weight through every clip (repeatable)
    #[arg(long = "morph", value_name = "TARGET=WEIGHT", value_parser = target_and_weight)]
    holds: Vec<(String, f32)>,
}

fn target_and_weight(text: &str) -> std::result::Result<(String, f32), &'static str> {
    let parsed = text
        .rsplit_once('=')
        .and_then(|(name, weight)| Some((name.to_owned(), weight.trim().parse().ok()?)));
    parsed.ok_or("write a morph target and a weight, such as heavy=1")
}

impl MorphArgs {
    /// Changes the body's clips, and then keeps those that `patterns` pick.
    pub fn apply(&self, outfit: &mut Outfit, patterns: &[String]) -> Result<()> {
        let mut body = Body::clone(outfit.body());
        self.holds.iter().try_for_each(|(name, weight)| body.hold_morphs(name, *weight))?;
        let sweep = |body: &mut Body| self.sweeps.iter().try_for_each(|it| body.sweep_morphs(it));
        // A sweep that was asked for is kept, unless the patterns choose among such clips.
        if patterns.iter().any(|pattern| pattern.to_lowercase().starts_with(MORPH_CLIP)) {
            sweep(&mut body).and_then(|()| pick_clips(&mut body, patterns))?;
        } else {
            pick_clips(&mut body, patterns).and_then(|()| sweep(&mut body))?;
        }
        outfit.set_clips_from(body);
        Ok(())
    }
}

/// A value for the piece that is named, or for all.
type ForPiece<T> = (Option<String>, T);

#[derive(clap::Args)]
pub(super) struct ClothArgs {
    /// How far cloth billows: 0 to 1, or "painted" for its vertex alpha (repeatable)
    #[arg(long, value_name = "[PIECE=]AMOUNT", value_parser = looseness)]
    looseness: Vec<ForPiece<Looseness>>,
    /// A piece that neither wrinkles nor billows (repeatable)
    #[arg(long = "plate", value_name = "PIECE")]
    plates: Vec<String>,
    /// Normal maps for compression, clockwise and counter-clockwise twist (repeatable)
    #[arg(long, value_name = "[PIECE=]A,B,C", value_parser = three_files)]
    wrinkle_maps: Vec<ForPiece<[PathBuf; 3]>>,
}

fn for_piece(text: &str) -> ForPiece<&str> {
    text.split_once('=').map_or((None, text), |(piece, value)| (Some(piece.to_owned()), value))
}

fn looseness(text: &str) -> std::result::Result<ForPiece<Looseness>, String> {
    let (piece, value) = for_piece(text);
    Ok((piece, value.parse()?))
}

fn three_files(text: &str) -> std::result::Result<ForPiece<[PathBuf; 3]>, &'static str> {
    let (piece, value) = for_piece(text);
    let files: Vec<PathBuf> = value.split(',').map(PathBuf::from).collect();
    Ok((piece, files.try_into().map_err(|_| "name three pictures, with commas between")?))
}

impl ClothArgs {
    /// Prints a warning for what a piece lacks the data for.
    pub fn apply(&self, outfit: &mut Outfit) -> Result<()> {
        for (name, looseness) in &self.looseness {
            rewear(outfit, name.as_deref(), |wear| wear.looseness = *looseness)?;
        }
        for name in &self.plates {
            rewear(outfit, Some(name), |wear| wear.stuff = Stuff::Plate)?;
        }
        for (name, files) in &self.wrinkle_maps {
            let maps = WrinkleMaps::read(files.each_ref().map(PathBuf::as_path))?;
            rewear(outfit, name.as_deref(), |wear| wear.wrinkle_maps = Some(maps.clone()))?;
        }
        for piece in outfit.pieces() {
            let wear = &piece.wear;
            let meshes = piece.meshes();
            let unpainted = wear.looseness == Looseness::Painted
                && meshes.iter().all(|it| it.colours.is_empty());
            let unmapped = wear.wrinkle_maps.is_some() && meshes.iter().all(|it| it.uvs.is_empty());
            let lacks = [
                unpainted.then_some(
                    "has no vertex colours to paint looseness in, so it does not billow",
                ),
                unmapped
                    .then_some("has no UVs for its wrinkle maps, so the default ones are drawn"),
            ];
            console::warn(lacks.iter().flatten().map(|cause| piece.model().error(cause)));
        }
        Ok(())
    }
}

/// Changes the piece that is named or, with no name, all the cloth.
fn rewear(outfit: &mut Outfit, name: Option<&str>, change: impl Fn(&mut Wear)) -> Result<()> {
    let pieces = outfit.pieces();
    let is_picked = |&index: &usize| match name {
        Some(name) => pieces[index].name.eq_ignore_ascii_case(name),
        None => pieces[index].wear.stuff == Stuff::Cloth,
    };
    let picked: Vec<usize> = (0..pieces.len()).filter(is_picked).collect();
    if let Some(name) = name.filter(|_| picked.is_empty()) {
        return Err(Error::input(unknown("piece", name, pieces.iter().map(|piece| &piece.name))));
    }
    for index in picked {
        let piece = outfit.pieces()[index].reworn(outfit.body(), &change)?;
        outfit.replace(index, piece);
    }
    Ok(())
}

/// What is done to brought pieces before they are fitted.
#[derive(clap::Args)]
pub(super) struct AlterArgs {
    /// Carry the pieces over from this body, which has the same topology
    #[arg(long, value_name = "OLD_BODY")]
    pub from: Option<PathBuf>,
    /// Set a slider that works on any garment, such as roll=1 or span=0.5 (repeatable)
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = slider_and_value)]
    sliders: Vec<(&'static str, f32)>,
}

fn slider_and_value(text: &str) -> std::result::Result<(&'static str, f32), String> {
    let (key, value) = text.split_once('=').ok_or("write a slider and a value, such as roll=1")?;
    let known = || SLIDERS.iter().filter(|slider| Drape::default().slider(slider.key).is_some());
    let slider = known().find(|slider| same_name(slider.key, key.trim()));
    let slider = slider.ok_or_else(|| unknown("slider", key, known().map(|slider| slider.key)))?;
    match value.trim().parse() {
        Ok(value) if (slider.min..=slider.max).contains(&value) => Ok((slider.key, value)),
        _ => Err(format!("{} must be from {} to {}", slider.key, slider.min, slider.max)),
    }
}

impl AlterArgs {
    /// Alters every piece that is worn.
    pub fn apply(&self, outfit: &mut Outfit, unit: Option<Unit>) -> Result<()> {
        let body = outfit.body().clone();
        if let Some(path) = &self.from {
            let old = Inputs { unit, ..Inputs::new(path) }.load_unsplit()?.outfit.body().clone();
            alter(outfit, |piece| {
                fit::carry(&old, &body, &Piece::new(&old, piece.model().clone())?)
            })?;
        }
        if self.sliders.is_empty() {
            return Ok(());
        }
        let tailor = Tailor::new(&body)?;
        let mut drape = Drape::default();
        for &(key, value) in &self.sliders {
            drape.slider(key).into_iter().for_each(|slider| *slider = value);
        }
        alter(outfit, |piece| {
            if !piece.is_rigged() {
                return Err(piece.model().error("is not rigged; fit it first, and then use --set"));
            }
            let model = tailor.drape(piece, drape);
            if drape.roll > 0.0 && model.meshes == piece.model().meshes {
                console::warn([model.error("has no long sleeves or trouser legs to roll")]);
            }
            Ok(model)
        })
    }
}

fn alter(outfit: &mut Outfit, change: impl Fn(&Piece) -> Result<Model>) -> Result<()> {
    for index in 0..outfit.pieces().len() {
        let piece = &outfit.pieces()[index];
        let model = Model { name: piece.name.clone(), ..change(piece)? };
        outfit.replace(index, Piece::new(outfit.body(), model)?);
    }
    Ok(())
}
