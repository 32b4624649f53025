//! What reviewers have said of an outfit.

use super::reviews::Reviews;
use super::{Cell, Verdict};
use crate::findings::Note;

#[derive(Debug, Clone, Default)]
pub(crate) struct Remarks {
    /// The grid's cell for each worn piece that has a sign-off on the shape that it has now.
    pub sign_offs: Vec<Cell>,
    pub notes: Vec<Note>,
}

impl Remarks {
    /// What a wardrobe records of one of its bodies in some pieces.
    pub(super) fn new(reviews: &Reviews, cells: &[Cell], body: &str, worn: &[&str]) -> Self {
        let is_signed = |cell: &&Cell| {
            cell.verdict.is_some() && cell.body == body && worn.contains(&cell.piece.as_str())
        };
        Self {
            sign_offs: cells.iter().filter(is_signed).cloned().collect(),
            notes: reviews.note.iter().filter(|note| note.is_about(body, worn)).cloned().collect(),
        }
    }

    /// The names of the pieces that were sent back.
    pub fn sent_back(&self) -> Vec<&str> {
        let cells = self.sign_offs.iter().filter(|cell| cell.verdict == Some(Verdict::SentBack));
        cells.map(|cell| cell.piece.as_str()).collect()
    }
}
