//! What a fit returns.

use serde::Serialize;

use super::Stuck;
use crate::check::Report;
use crate::outfit::Outfit;

/// An outfit after fitting.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Fitted {
    /// The same pieces in the same order. A fitted one's [`model`](crate::outfit::Piece::model)
    /// is what to write.
    pub outfit: Outfit,
    /// What was done to each piece that was asked for, in that order.
    pub pieces: Vec<PieceFit>,
    /// The check of `outfit`.
    pub report: Report,
}

/// What was done to one piece. Movement is counted from where it was placed.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PieceFit {
    /// The piece's index in the outfit.
    #[serde(skip)]
    pub index: usize,
    /// The piece's name in the outfit.
    pub name: String,
    /// The slot that the piece was placed in, if it came unrigged.
    pub placed_in: Option<String>,
    /// Whether the piece took the skin's weights. It keeps its own when they poke less.
    pub reweighed: bool,
    /// Whether the fit was taken back, because it left the piece with a worse verdict than it had.
    #[serde(rename = "left_as_it_came")]
    pub is_left_as_it_came: bool,
    /// How far the average vertex moved.
    pub mean_move_mm: f32,
    /// How far the vertex that moved most did.
    pub most_move_mm: f32,
    /// For each mesh, how far each vertex moved.
    #[serde(skip)]
    pub moves_mm: Vec<Vec<f32>>,
    /// How many triangles the piece has now.
    pub triangles: usize,
    /// How many triangles now face the other way.
    pub flipped_triangles: usize,
    /// How many skin points the piece covers at rest.
    pub covered_points: usize,
    /// How many of the covered points are masked in this outfit.
    pub masked_points: usize,
    /// The points that could not be covered, deepest first.
    pub stuck: Vec<Stuck>,
    /// The piece's level of detail that this is of, in an entry of `levels`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lod: Option<u8>,
    /// What was done to each level of detail, if the piece has levels. The counts of triangles and
    /// points above are then those of the first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<PieceFit>,
}
