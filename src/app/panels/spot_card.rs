//! The card of the spot last gone to: what it is, how much of it a player sees, and why it is there.

use egui::{Label, Ui};

use super::widgets::note;
use crate::check::{Spot, VIEW_DISTANCES};
use crate::findings::{pixels_in_words, size_of_spot, standing_of_spot};
use crate::render::colours;

pub(super) fn show(ui: &mut Ui, spot: &Spot) {
    ui.spacing_mut().item_spacing.y = 2.0;
    let standing = if spot.fails { "fails" } else { standing_of_spot(spot) };
    ui.colored_label(
        colours::of_verdict(spot.verdict),
        format!("{}: {standing}", size_of_spot(spot)),
    );
    if let Some(view) = &spot.view {
        note(ui, pixels_in_words(&VIEW_DISTANCES, &view.pixels));
    }
    ui.add(Label::new(&spot.explanation).wrap());
}
