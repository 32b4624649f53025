//! The bar at the top: the menus, and whatever work is running.

use egui::{Align, Button, Layout, MenuBar, ProgressBar, RichText, Ui};

use super::context::PanelContext;
use crate::Progress;
use crate::app::actions::{Action, Entry, MENUS};
use crate::app::command::Command;
use crate::app::state::State;
use crate::app::theme;
use crate::app::view::Side;
use crate::formats::file_name;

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
                    for entry in *group {
                        item(ui, panel, entry);
                        if entry.action == Action::OpenPath {
                            recent(ui, panel);
                        }
                    }
                }
            });
        }
        if panel.state.wardrobe().is_some() {
            ui.separator();
            panel.action(ui, Action::Grid);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| activity(ui, panel));
    });
}

fn item(ui: &mut Ui, panel: &mut PanelContext, entry: &Entry) {
    let history = panel.state.history();
    let reason = panel.state.why_not(entry.action);
    let step = match entry.action {
        Action::Undo => history.undo_label(),
        Action::Redo => history.redo_label(),
        _ => None,
    };
    let label = step.map_or(entry.label.to_owned(), |step| format!("{}: {step}", entry.label));
    let tick = tick(panel.state.is_on(entry.action) == Some(true));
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

/// The mark before an item, which takes its room even when it is off so that the labels line up.
fn tick(is_on: bool) -> RichText {
    let tick = RichText::new("✔").small();
    if is_on { tick } else { tick.color(egui::Color32::TRANSPARENT) }
}

fn recent(ui: &mut Ui, panel: &mut PanelContext) {
    const LABEL: &str = "Open recent";
    let paths = panel.state.recent();
    ui.add_enabled_ui(!paths.is_empty(), |ui| {
        let menu = ui.menu_button((tick(false), LABEL), |ui| {
            for path in paths {
                let folder = path.parent().unwrap_or(path).display().to_string();
                let name = file_name(path).to_string();
                let button = Button::new(&name).right_text(RichText::new(folder).small().weak());
                if ui.add(button).accessible_name(format!("Open {name}")).clicked() {
                    panel.send(Command::Open(vec![path.clone()]));
                }
            }
        });
        menu.response.accessible_name(LABEL);
    });
}

/// What the bar shows of the work that is running. It is the same work that Cancel stops.
struct WorkInHand {
    label: String,
    fraction: f32,
}

impl WorkInHand {
    fn staged(label: &str, progress: Option<&Progress>) -> Self {
        let stage =
            progress.map(Progress::stage).filter(|stage| !stage.is_empty() && stage != label);
        Self {
            label: stage.map_or(label.to_owned(), |stage| format!("{label}: {stage}")),
            fraction: progress.map_or(0.0, Progress::fraction),
        }
    }

    fn of(state: &State) -> Option<Self> {
        let inspector = state.inspector(Side::After);
        if let Some((activity, progress)) = state.activity() {
            Some(Self::staged(activity.label, Some(progress)))
        } else if state.view.shows_grid {
            None
        } else if state.is_fitting() {
            Some(Self::staged("Fitting", state.evaluator().fit_progress()))
        } else {
            let fraction = inspector.current().map_or(0.0, |results| results.fraction());
            inspector.is_sweeping().then(|| Self { label: "Checking".to_owned(), fraction })
        }
    }
}

fn activity(ui: &mut Ui, panel: &mut PanelContext) {
    if let Some(WorkInHand { label, fraction }) = WorkInHand::of(panel.state) {
        panel.action(ui, Action::Cancel);
        ui.visuals_mut().extreme_bg_color = theme::CONTROL;
        ui.add(
            ProgressBar::new(fraction).desired_width(150.0).desired_height(6.0).fill(theme::ACCENT),
        )
        .accessible_name("Progress");
        ui.label(RichText::new(label).weak());
        ui.ctx().request_repaint_after_secs(PROGRESS_EVERY);
    } else if !panel.state.evaluator().is_current() {
        ui.label(RichText::new("Dressing").weak());
    }
}
