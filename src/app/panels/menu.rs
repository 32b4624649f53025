//! The bar at the top: the menus, and whatever work is running.

use egui::{Align, Button, Layout, MenuBar, ProgressBar, RichText, Ui};

use super::PanelContext;
use crate::Progress;
use crate::app::actions::{Action, Entry, MENUS};
use crate::app::command::Command;
use crate::app::state::State;
use crate::app::theme;

/// How often a progress bar is redrawn, in seconds.
const PROGRESS_EVERY: f32 = 0.15;

pub(super) fn show(ui: &mut Ui, panel: &mut PanelContext) {
    MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 8.0;
        for (title, groups) in MENUS {
            ui.menu_button(*title, |ui| {
                ui.set_min_width(250.0);
                ui.spacing_mut().item_spacing.y = 1.0;
                for (index, group) in groups.iter().enumerate() {
                    if index > 0 {
                        ui.separator();
                    }
                    group.iter().for_each(|entry| item(ui, panel, entry));
                }
            });
        }
        if panel.state.library.stock.is_some() {
            ui.separator();
            panel.action(ui, Action::Grid);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| activity(ui, panel));
    });
}

fn item(ui: &mut Ui, panel: &mut PanelContext, entry: &Entry) {
    let history = &panel.state.history;
    let reason = panel.state.why_not(entry.action);
    let step = match entry.action {
        Action::Undo => history.undo.last(),
        Action::Redo => history.redo.last(),
        _ => None,
    };
    let label = step.map_or(entry.label.to_owned(), |step| format!("{}: {}", entry.label, step.0));
    let tick = RichText::new("✔").small();
    let tick = if panel.state.is_on(entry.action) == Some(true) {
        tick
    } else {
        tick.color(egui::Color32::TRANSPARENT)
    };
    let button = Button::new((tick, label.as_str())).shortcut_text(entry.keys(ui.ctx()));
    if ui
        .add_enabled(reason.is_none(), button)
        .accessible_name(label)
        .on_disabled_hover_text(reason.unwrap_or_default())
        .clicked()
    {
        panel.send(Command::Do(entry.action));
    }
}

/// What is running and how far on it is; the same work that Cancel stops.
fn work_in_hand(state: &State) -> Option<(String, f32)> {
    let staged = |label: &str, progress: Option<&Progress>| {
        let stage =
            progress.map(Progress::stage).filter(|stage| !stage.is_empty() && stage != label);
        (
            stage.map_or(label.to_owned(), |stage| format!("{label}: {stage}")),
            progress.map_or(0.0, Progress::fraction),
        )
    };
    let errand =
        state.errands.iter().find_map(|errand| Some(staged(errand.label?, errand.progress())));
    let fit = || state.fitting.as_ref().map(|fitting| staged("Fitting", fitting.progress()));
    let checked = state.inspection.review.as_ref().filter(|_| state.inspection.is_current);
    let check = || {
        (state.inspection.is_sweeping() && !state.view.shows_grid)
            .then(|| ("Checking".to_owned(), checked.map_or(0.0, |review| review.fraction())))
    };
    errand.or_else(fit).or_else(check)
}

fn activity(ui: &mut Ui, panel: &mut PanelContext) {
    if let Some((label, fraction)) = work_in_hand(panel.state) {
        panel.action(ui, Action::Cancel);
        ui.visuals_mut().extreme_bg_color = theme::CONTROL;
        ui.add(
            ProgressBar::new(fraction).desired_width(150.0).desired_height(6.0).fill(theme::ACCENT),
        )
        .accessible_name("Progress");
        ui.label(RichText::new(label).weak());
        ui.ctx().request_repaint_after_secs(PROGRESS_EVERY);
    } else if panel.state.is_dressing() {
        ui.label(RichText::new("Dressing").weak());
    }
}
