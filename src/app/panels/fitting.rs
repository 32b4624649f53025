//! The selected piece's fit: starting it, what it did, and its stages.

use egui::{Button, DragValue, ProgressBar, RichText, Ui, vec2};

use super::PanelContext;
use super::widgets::{field, folding_section, note, section};
use crate::app::actions::Action;
use crate::app::command::Command;
use crate::app::state::Key;
use crate::app::theme;
use crate::findings::counted;
use crate::fit::{PieceFit, Stages};

pub(super) fn show(ui: &mut Ui, panel: &mut PanelContext, key: Option<&Key>) {
    let state = panel.state;
    let Some(dressed) = state.dressed.as_ref().filter(|dressed| !dressed.plan.worn.is_empty())
    else {
        return;
    };
    let done = key.and_then(|key| dressed.plan.work.get(key)?.fit()).map(|fit| &fit.summary);
    let running =
        state.fitting.as_ref().filter(|fitting| key.is_none_or(|key| fitting.keys.contains(key)));
    section(ui, "Fit", |ui| match (done, running) {
        (_, Some(fitting)) => {
            let fraction = fitting.progress().map_or(0.0, crate::Progress::fraction);
            ui.add(
                ProgressBar::new(fraction)
                    .desired_width(110.0)
                    .desired_height(5.0)
                    .fill(theme::ACCENT),
            )
            .accessible_name("Progress of the fit");
            note(ui, "fitting");
        }
        (Some(fit), None) => note(
            ui,
            format!("moved {:.1} mm on average, {:.1} at most", fit.mean_move_mm, fit.most_move_mm),
        ),
        (None, None) if key.is_some_and(Key::is_grown) => {
            _ = ui.label(RichText::new("not yet fitted").small().color(theme::WARNING))
        }
        (None, None) => {}
    });
    ui.horizontal_wrapped(|ui| {
        let main = |label| Button::new(label).fill(theme::ACCENT).min_size(vec2(64.0, 0.0));
        if key.is_some() {
            panel.button(ui, Action::FitPiece, main("Fit piece"));
        }
        panel.button(
            ui,
            Action::FitAll,
            if key.is_some() { Button::new("Fit all") } else { main("Fit all") },
        );
        if let Some(key) = key.filter(|_| done.is_some()) {
            panel.button(ui, Action::SavePiece, Button::new("Save GLB…"));
            if ui
                .button("Revert")
                .on_hover_text("Goes back to the piece as it was before the fit.")
                .clicked()
            {
                panel.send(Command::DropFit(key.clone()));
            }
        }
    });
    ui.horizontal_wrapped(|ui| {
        panel.button(ui, Action::Before, Button::new("Before"));
        panel.action(ui, Action::SideBySide);
        panel.action(ui, Action::Heat);
    });
    done.into_iter().for_each(|fit| outcome(ui, fit));
    folding_section(ui, "Stages", false, |ui| stages(ui, panel));
}

fn outcome(ui: &mut Ui, fit: &PieceFit) {
    if fit.masked_points > 0 {
        let weights = if fit.reweighed { "; it took the skin's weights" } else { "" };
        note(
            ui,
            format!(
                "Its mask hides {} of the {} points it covers{weights}.",
                fit.masked_points, fit.covered_points
            ),
        );
    }
    let mut causes = Vec::new();
    for worst in &fit.stuck {
        if !causes.contains(&worst.cause) {
            causes.push(worst.cause);
            let count = counted(
                fit.stuck.iter().filter(|stuck| stuck.cause == worst.cause).count(),
                "point",
            );
            let line =
                format!("{count} stuck, the deepest at {}: {}.", worst.bone, worst.cause.advice());
            ui.label(RichText::new(line).small().color(theme::WARNING));
        }
    }
}

fn stages(ui: &mut Ui, panel: &mut PanelContext) {
    let mut options = panel.state.fit_options.clone();
    let Stages { enclose, weigh, solve, mask, .. } = &mut options.stages;
    ui.horizontal_wrapped(|ui| {
        for (is_on, name, tip) in [
            (
                enclose,
                "Enclose",
                "Grows the piece until it holds the body, and the layers under it, at rest.",
            ),
            (
                weigh,
                "Weigh",
                "Gives it the weights of the skin under it, where they poke less than its own.",
            ),
            (solve, "Solve", "Moves it out until nothing pokes in any frame."),
            (mask, "Mask", "Lists the skin that it hides, keeping whatever would open a hole."),
        ] {
            ui.checkbox(is_on, name).on_hover_text(tip);
        }
    });
    ui.checkbox(&mut options.rule.masked, "Only what the masks leave showing").on_hover_text(
        "Hidden skin is left to poke, and the piece is judged with masks on from then on.",
    );
    ui.checkbox(&mut options.sheer, "Sheer")
        .on_hover_text("It can be seen through, so it hides nothing.");
    field(ui, "cap", |ui| {
        ui.add(DragValue::new(&mut options.cap_mm).range(1.0..=200.0).speed(0.2).suffix(" mm"))
            .accessible_name("Cap");
        note(ui, "the most that Solve moves a point");
    });
    let triangles = panel.state.selected().zip(panel.state.dressed.as_ref());
    let triangles = triangles.map_or(1000, |((_, index), dressed)| {
        dressed.outfit.pieces()[index].model().triangle_count()
    });
    for (budget, name, first, tip) in [
        (
            &mut options.decimate_to,
            "Thin first",
            triangles / 2,
            "Thins each piece to this many triangles, so that masks are made on what the game draws.",
        ),
        (
            &mut options.split_to,
            "Split faces",
            triangles * 3 / 2,
            "Splits faces too coarse to follow the skin, up to this many triangles in the piece.",
        ),
    ] {
        ui.horizontal(|ui| {
            let mut is_on = budget.is_some();
            ui.checkbox(&mut is_on, name).on_hover_text(tip);
            *budget = is_on.then(|| budget.unwrap_or(first));
            if let Some(count) = budget {
                ui.add(
                    DragValue::new(count)
                        .range(12..=1_000_000)
                        .speed(10)
                        .prefix("to ")
                        .suffix(" triangles"),
                )
                .accessible_name(format!("{name} to"));
            }
        });
    }
    if options != panel.state.fit_options {
        panel.send(Command::SetFitOptions(options));
    }
}
