//! The arguments that say how a piece is worn, and how its cloth behaves.

use std::path::PathBuf;

use super::files::key_and_value;
use crate::assemble::PieceSettings;
use crate::formats::unknown;
use crate::outfit::{Looseness, Stuff};
use crate::{Error, Result};

#[derive(clap::Args)]
pub(super) struct ClothArgs {
    /// The body's meshes or materials that are not drawn while a piece is worn, such as "jacket=Torso*" (repeatable)
    #[arg(long, value_name = "PIECE=PATTERN", value_parser = key_and_value)]
    replaces: Vec<(String, String)>,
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

/// A value for one piece, or for all the cloth.
#[derive(Clone)]
struct ForPiece<T> {
    piece: Option<String>,
    value: T,
}

impl ForPiece<&str> {
    fn split(text: &str) -> ForPiece<&str> {
        match text.split_once('=') {
            Some((piece, value)) => ForPiece { piece: Some(piece.to_owned()), value },
            None => ForPiece { piece: None, value: text },
        }
    }
}

fn looseness(text: &str) -> std::result::Result<ForPiece<Looseness>, String> {
    let ForPiece { piece, value } = ForPiece::split(text);
    Ok(ForPiece { piece, value: value.parse()? })
}

fn three_files(text: &str) -> std::result::Result<ForPiece<[PathBuf; 3]>, &'static str> {
    let ForPiece { piece, value } = ForPiece::split(text);
    let files: Vec<PathBuf> = value.split(',').map(PathBuf::from).collect();
    let value = files.try_into().map_err(|_| "name three pictures, with commas between")?;
    Ok(ForPiece { piece, value })
}

/// The last value that is given for a piece, or for all.
fn last_for<T: Clone>(values: &[ForPiece<T>], name: &str) -> Option<T> {
    let applies = |given: &&ForPiece<T>| {
        given.piece.as_ref().is_none_or(|piece| piece.eq_ignore_ascii_case(name))
    };
    values.iter().rfind(applies).map(|given| given.value.clone())
}

impl ClothArgs {
    /// What the arguments set on the piece of this name.
    pub fn settings_for(&self, name: &str) -> PieceSettings {
        let is_plate = self.plates.iter().any(|plate| plate.eq_ignore_ascii_case(name));
        let own_patterns =
            self.replaces.iter().filter(|(piece, _)| piece.eq_ignore_ascii_case(name));
        let replaces: Vec<String> = own_patterns
            .flat_map(|(_, patterns)| patterns.split(','))
            .map(|pattern| pattern.trim().to_owned())
            .collect();
        PieceSettings {
            replaces: Some(replaces).filter(|patterns| !patterns.is_empty()),
            stuff: is_plate.then_some(Stuff::Plate),
            looseness: last_for(&self.looseness, name),
            wrinkle_maps: last_for(&self.wrinkle_maps, name),
            ..PieceSettings::default()
        }
    }

    /// Fails if the arguments name a piece that is not among `worn`.
    pub fn require_known(&self, worn: &[String]) -> Result<()> {
        let loosened = self.looseness.iter().filter_map(|given| given.piece.as_ref());
        let mapped = self.wrinkle_maps.iter().filter_map(|given| given.piece.as_ref());
        let is_unknown =
            |name: &&String| !worn.iter().any(|piece| piece.eq_ignore_ascii_case(name));
        let replacing = self.replaces.iter().map(|(piece, _)| piece);
        match loosened.chain(&self.plates).chain(mapped).chain(replacing).find(is_unknown) {
            Some(name) => Err(Error::input(unknown("piece", name, worn))),
            None => Ok(()),
        }
    }

    /// The pictures that the arguments name.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.wrinkle_maps.iter().flat_map(|given| &given.value)
    }
}
