//! The manifest beside each style of a set.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Wearer;
use crate::Result;
use crate::check::{ClipReport, Spot};
use crate::outfit::Place;
use crate::wardrobe::manifest::read_beside;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Record {
    pub version: u32,
    pub piece: String,
    pub set: String,
    pub places: Vec<Place>,
    pub rides: Option<String>,
    pub triangles: usize,
    /// The hash of the GLB's bytes.
    pub file_hash: String,
    /// The hash of the recipe and the scalp, and of no head.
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
    /// The hash of the file that holds the head.
    pub hash: String,
    /// The hash of that file, the body, its clips and the rule.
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
    /// The record beside a GLB; `None` if it is missing or damaged, which a build mends. One from a
    /// newer Muslin is an error, so that it is not overwritten.
    pub fn beside(glb: &Path) -> Result<Option<Self>> {
        read_beside(glb)
    }
}
