//! Every key, from the list that the menus are made from.

use egui::{Align, Layout, Ui};

use super::widgets::section;
use crate::app::actions::{MENUS, MOUSE};

/// The column that each menu's keys go in, which keeps the three about equally long.
const COLUMN_OF_MENU: [usize; 8] = [2, 2, 0, 1, 0, 1, 2, 1];

pub(super) fn show(ui: &mut Ui) {
    let line = |ui: &mut Ui, what: &str, how: &str| {
        ui.horizontal(|ui| {
            ui.label(what.trim_end_matches('…'));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.weak(how));
        });
    };
    ui.spacing_mut().item_spacing = egui::vec2(32.0, 2.0);
    ui.spacing_mut().interact_size.y = 18.0;
    ui.columns(3, |columns| {
        section(&mut columns[0], "Mouse", |_| {});
        for (what, how) in MOUSE {
            line(&mut columns[0], what, how);
        }
        for ((title, groups), column) in MENUS.iter().zip(COLUMN_OF_MENU) {
            let ui = &mut columns[column];
            section(ui, title, |_| {});
            for entry in groups.iter().copied().flatten().filter(|entry| entry.shortcut.is_some()) {
                line(ui, entry.label, &entry.keys(ui.ctx()));
            }
        }
    });
}
