//! The JSON file beside each fitted piece.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{VERSION, digest};
use crate::check::{ClipReport, Spot};
use crate::fit::Stuck;
use crate::formats::{read_file, too_new};
use crate::outfit::{Body, Carry, MM, Mask, Model, Place, Stuff};
use crate::{Error, Result};

/// A sign-off is tied to positions rounded to this. It is coarse so that another platform's last
/// bits seldom cross a step, while any change that an eye could see crosses many.
const SHAPE_STEP: f32 = MM;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Manifest {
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
    /// Of the GLB's bytes.
    pub file_hash: String,
    /// Of its rounded geometry.
    pub shape_hash: String,
    /// Of all that it was built from.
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
pub(super) struct Check {
    pub passed: bool,
    /// Of all that was checked.
    pub inputs_hash: String,
    /// Alone, and then in each look.
    pub outfits: Vec<CheckedOutfit>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct CheckedOutfit {
    /// The other pieces worn.
    pub with: Vec<String>,
    pub passed: bool,
    pub clips: Vec<ClipReport>,
    /// Its worst, and all that are accepted.
    pub spots: Vec<Spot>,
}

impl Manifest {
    /// What a piece's file says of itself; unchecked, and with no record of its inputs.
    pub fn describe(body: &Body, model: &Model, file: &[u8]) -> Self {
        let mut rides: Vec<String> =
            model.meshes.iter().filter_map(|it| it.rides.clone()).collect();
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
            triangles: model.triangle_count(),
            file_hash: digest(file),
            shape_hash: shape_hash(model, body.scale()),
            inputs_hash: String::new(),
            stuck: Vec::new(),
            check: None,
            mask: model.wear.mask.clone(),
        }
    }

    /// The one beside a fitted GLB; `None` if it is missing or damaged, which a build mends. One
    /// from a newer Muslin is an error, so that it is not overwritten.
    pub fn beside(glb: &Path) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }
        let path = glb.with_extension("json");
        let bytes = read_file(&path).unwrap_or_default();
        let read = serde_json::from_slice::<Self>(&bytes).ok().filter(|it| it.version <= VERSION);
        match read.is_none().then(|| serde_json::from_slice(&bytes)) {
            Some(Ok(Versioned { version })) if version > VERSION.into() => {
                Err(Error::file(path, too_new(version, VERSION.into())))
            }
            _ => Ok(read),
        }
    }

    /// With a line for each mask point, clip and spot, so that it diffs well.
    pub fn to_json(&self) -> String {
        in_lines(self)
    }

    /// The spot that most needs looking at, and the other pieces worn when it shows.
    pub fn worst_spot(&self) -> Option<(&Spot, &[String])> {
        let outfits = self.check.iter().flat_map(|check| &check.outfits);
        let spots = outfits.flat_map(|it| it.spots.iter().map(|spot| (spot, it.with.as_slice())));
        let rank = |spot: &Spot| (spot.fails, spot.depth_mm, spot.area_cm2);
        spots.reduce(|worst, next| if rank(next.0) > rank(worst.0) { next } else { worst })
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
        Value::Object(fields) => (['{', '}'], fields.iter().map(|it| (Some(it.0), it.1)).collect()),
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

/// Names the triangles' rounded corners at rest, whatever their order.
fn shape_hash(model: &Model, scale: f32) -> String {
    let mut triangles: Vec<[[i32; 3]; 3]> = Vec::new();
    for mesh in &model.meshes {
        let at_rest = mesh.skinned(model.skeleton.rest());
        let step = |vertex: u32| (at_rest[vertex as usize] / (SHAPE_STEP * scale)).round();
        triangles.extend(mesh.triangles.iter().map(|it| it.map(|v| step(v).as_ivec3().to_array())));
    }
    triangles.iter_mut().for_each(|corners| corners.sort_unstable());
    triangles.sort_unstable();
    let numbers = triangles.as_flattened().as_flattened().iter();
    digest(numbers.flat_map(|number| number.to_le_bytes()).collect::<Vec<u8>>())
}
