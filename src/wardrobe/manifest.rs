//! The JSON file beside each fitted piece.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{VERSION, digest};
use crate::assemble::shape_hash;
use crate::check::{ClipReport, Spot, Verdict};
use crate::fit::Stuck;
use crate::formats::{read_file, too_new};
use crate::outfit::{Body, Carry, Mask, Model, Place, Stuff};
use crate::{Error, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub version: u32,
    pub piece: String,
    pub body: String,
    pub body_hash: String,
    pub body_points: usize,
    pub places: Vec<Place>,
    pub carry: Carry,
    pub stuff: Stuff,
    /// The bone of each side of a rigid piece.
    pub rides: Vec<String>,
    pub triangles: usize,
    /// The hash of the GLB's bytes.
    pub file_hash: String,
    /// The hash of its rounded geometry, which sign-offs are tied to.
    pub shape_hash: String,
    /// The hash of all that it was built from.
    pub inputs_hash: String,
    /// Points that the fit could not cover.
    #[serde(default)]
    pub stuck: Vec<Stuck>,
    #[serde(default)]
    pub check: Option<Check>,
    #[serde(default)]
    pub mask: Option<Mask>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Check {
    pub passed: bool,
    /// The hash of all that was checked.
    pub inputs_hash: String,
    /// The piece's results alone, and then in each look.
    pub outfits: Vec<CheckedOutfit>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct CheckedOutfit {
    /// The other pieces worn.
    pub with: Vec<String>,
    pub passed: bool,
    #[serde(default)]
    pub verdict: Verdict,
    pub clips: Vec<ClipReport>,
    /// The piece's worst spots, and all that are accepted.
    pub spots: Vec<Spot>,
}

impl Manifest {
    /// What a piece's file says of itself; unchecked, and with no record of its inputs.
    pub fn describe(body: &Body, model: &Model, file: &[u8]) -> Self {
        let mut rides: Vec<String> =
            model.meshes.iter().filter_map(|mesh| mesh.rides.clone()).collect();
        rides.dedup();
        Self {
            version: VERSION,
            piece: model.name.clone(),
            body: body.name().to_owned(),
            body_hash: body.hash().to_owned(),
            body_points: body.surface().point_count(),
            places: model.wear.places.clone(),
            carry: model.wear.carry,
            stuff: model.wear.stuff,
            rides,
            triangles: model.most_triangles_drawn(),
            file_hash: digest(file),
            shape_hash: shape_hash(model, body.scale()).to_string(),
            inputs_hash: String::new(),
            stuck: Vec::new(),
            check: None,
            mask: model.wear.mask.clone(),
        }
    }

    /// The manifest beside a fitted GLB; `None` if it is missing or damaged, which a build mends. One
    /// from a newer Muslin is an error, so that it is not overwritten.
    pub fn beside(glb: &Path) -> Result<Option<Self>> {
        read_beside(glb)
    }

    /// The manifest as JSON, with a line for each mask point, clip and spot, so that it diffs well.
    pub fn to_json(&self) -> String {
        in_lines(self)
    }

    /// The spot that most needs looking at, and the other pieces worn when it shows.
    pub fn worst_spot(&self) -> Option<(&Spot, &[String])> {
        let outfits = self.check.iter().flat_map(|check| &check.outfits);
        let spots = outfits
            .flat_map(|outfit| outfit.spots.iter().map(|spot| (spot, outfit.with.as_slice())));
        let order = |a: &Spot, b: &Spot| b.fails.cmp(&a.fails).then(a.order(b));
        spots.filter(|(spot, _)| !spot.speck).min_by(|(a, _), (b, _)| order(a, b))
    }

    /// The worst of the piece's verdicts, alone and in each look, if it has been checked.
    pub fn verdict(&self) -> Option<Verdict> {
        self.check.iter().flat_map(|check| &check.outfits).map(|outfit| outfit.verdict).max()
    }
}

/// Reads the JSON file beside a GLB, as [`Manifest::beside`] describes.
pub(super) fn read_beside<T: DeserializeOwned>(glb: &Path) -> Result<Option<T>> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u64,
    }
    let path = glb.with_extension("json");
    let bytes = read_file(&path).unwrap_or_default();
    match serde_json::from_slice(&bytes) {
        Ok(Versioned { version }) if version > VERSION.into() => {
            Err(Error::file(path, too_new(version, VERSION.into())))
        }
        _ => Ok(serde_json::from_slice(&bytes).ok()),
    }
}

/// JSON with a line for each item that holds no list or table.
pub(super) fn in_lines(record: &impl Serialize) -> String {
    // By way of text, or each f32 would be spelt with the digits of an f64.
    let text = serde_json::to_string(record).unwrap_or_default();
    let mut lines = String::new();
    write_value(&serde_json::from_str(&text).unwrap_or_default(), 0, &mut lines);
    lines + "\n"
}

fn write_value(value: &Value, depth: usize, out: &mut String) {
    let (brackets, items): (_, Vec<(Option<&String>, &Value)>) = match value {
        Value::Array(items) => (['[', ']'], items.iter().map(|item| (None, item)).collect()),
        Value::Object(fields) => {
            (['{', '}'], fields.iter().map(|field| (Some(field.0), field.1)).collect())
        }
        _ => (Default::default(), Vec::new()),
    };
    if items.iter().all(|(_, item)| !item.is_array() && !item.is_object()) {
        return out.push_str(&value.to_string());
    }
    for (index, (key, item)) in items.iter().enumerate() {
        out.push(if index == 0 { brackets[0] } else { ',' });
        *out += &format!("\n{}", "  ".repeat(depth + 1));
        out.extend(key.map(|key| format!("{}: ", Value::from(key.as_str()))));
        write_value(item, depth + 1, out);
    }
    *out += &format!("\n{}{}", "  ".repeat(depth), brackets[1]);
}
