//! The manifest beside each style of a set.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Wearer;
use crate::check::{ClipReport, Spot};
use crate::formats::{read_file, too_new};
use crate::outfit::Place;
use crate::wardrobe::VERSION;
use crate::{Error, Result};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Record {
    pub version: u32,
    pub piece: String,
    pub set: String,
    pub places: Vec<Place>,
    pub rides: Option<String>,
    pub triangles: usize,
    /// Of the GLB's bytes.
    pub file_hash: String,
    /// Of the recipe and the scalp, and of no head.
    pub inputs_hash: String,
    /// Whether it has ever passed on all its heads at once. From then on, a head is at fault.
    pub installed: bool,
    pub heads: Vec<Pairing>,
}

/// The check of a style on one head.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Pairing {
    pub body: String,
    pub head: String,
    /// Of the file that holds the head.
    pub hash: String,
    /// Of that, the body, its clips and the rule.
    pub inputs_hash: String,
    pub passed: bool,
    pub clips: Vec<ClipReport>,
    pub worst_spot: Option<Spot>,
}

impl Pairing {
    pub fn is_of(&self, wearer: Wearer) -> bool {
        self.body == wearer.body.name && self.head == wearer.head
    }
}

impl Record {
    /// The one beside a GLB; `None` if it is missing or damaged, which a build mends. One from a
    /// newer Muslin is an error, so that it is not overwritten.
    pub fn beside(glb: &Path) -> Result<Option<Self>> {
        let path = glb.with_extension("json");
        let fields: serde_json::Value =
            serde_json::from_slice(&read_file(&path).unwrap_or_default()).unwrap_or_default();
        match fields["version"].as_u64() {
            Some(newer) if newer > VERSION.into() => {
                Err(Error::file(path, too_new(newer, VERSION.into())))
            }
            _ => Ok(serde_json::from_value(fields).ok()),
        }
    }
}
