//! The cells of a wardrobe's grid in the order that they are shown, and stepping through them.

use super::State;
use crate::app::notices::Level;
use crate::outfit::Slot;
use crate::wardrobe::{Cell, PieceSource, Status, Verdict};

/// One piece, with its cell on each of the wardrobe's bodies that takes it and that the filter lets through.
pub(in crate::app) struct GridRow<'a> {
    pub piece: &'a PieceSource,
    pub cells: Vec<&'a Cell>,
}

impl State {
    /// The rows that have any cell to show, from the head down.
    pub fn grid_rows(&self) -> Vec<GridRow<'_>> {
        self.rows_where(|cell, slot| self.view.grid_filter.lets_through(cell, slot))
    }

    fn rows_where(&self, is_wanted: impl Fn(&Cell, &str) -> bool) -> Vec<GridRow<'_>> {
        let Some(open) = self.wardrobe() else { return Vec::new() };
        let mut by_piece = std::collections::BTreeMap::<&str, Vec<&Cell>>::new();
        for cell in &open.grid {
            by_piece.entry(&cell.piece).or_default().push(cell);
        }
        let mut rows = Vec::new();
        for piece in open.wardrobe.pieces() {
            let mut cells = by_piece.remove(piece.name.as_str()).unwrap_or_default();
            cells.retain(|cell| is_wanted(cell, &piece.folder));
            rows.extend((!cells.is_empty()).then_some(GridRow { piece, cells }));
        }
        rows.sort_by_key(|row| (Slot::rank(&row.piece.folder), &row.piece.folder, &row.piece.name));
        rows
    }

    /// The first cell after the one on show, or with a negative `by` before it, that the filter lets through
    /// and that `is_wanted`. The search goes round the grid's end.
    fn cell_beyond(&self, by: isize, is_wanted: impl Fn(&Cell) -> bool) -> Option<Cell> {
        let now = self
            .selected()
            .and_then(|piece| self.cell(&piece.id))
            .filter(|_| !self.view.shows_grid);
        let is_now = |cell: &Cell| now.is_some_and(|now| std::ptr::eq(now, cell));
        let rows = self.rows_where(|cell, slot| {
            is_now(cell) || self.view.grid_filter.lets_through(cell, slot) && is_wanted(cell)
        });
        let mut cells: Vec<&Cell> = rows.into_iter().flat_map(|row| row.cells).collect();
        if by < 0 {
            cells.reverse();
        }
        let after = cells.iter().position(|cell| is_now(cell)).map_or(0, |index| index + 1);
        cells.rotate_left(after);
        cells.into_iter().find(|cell| !is_now(cell)).cloned()
    }

    pub(super) fn step_cell(&mut self, by: isize) {
        match self.cell_beyond(by, |_| true) {
            Some(cell) => self.open_cell(&cell),
            None => self.notices.say(Level::Hint, "The grid shows no other cell."),
        }
    }

    /// Approves the selected piece, and opens the next that nobody has signed off.
    pub(super) fn approve_and_go_on(&mut self) {
        let Some(piece) = self.view.selected.clone() else { return };
        self.sign_off(&piece, Verdict::Approved, String::new());
        match self
            .cell_beyond(1, |cell| matches!(cell.status(), Status::Unreviewed | Status::NeedsLook))
        {
            Some(cell) => self.open_cell(&cell),
            None => {
                self.view.shows_grid = true;
                self.notices.say(Level::Done, "That was the last one waiting for review.");
            }
        }
    }

    pub(super) fn follow_thumbnails(&mut self) {
        // A build replaces the files that the pictures are drawn from.
        let is_wanted = self.view.shows_grid && self.layout.shows_thumbnails && !self.is_building();
        let mut thumbnails = std::mem::take(&mut self.thumbnails);
        let Some(open) = self.wardrobe() else { return };
        let rows = if is_wanted { self.grid_rows() } else { Vec::new() };
        let cells: Vec<&Cell> = rows.into_iter().flat_map(|row| row.cells).collect();
        thumbnails.follow(&self.spawner, &self.window, &open.wardrobe, &cells);
        self.thumbnails = thumbnails;
    }
}
