//! The selected piece's fit: what it did, and its stages.

use egui::{Button, DragValue, ProgressBar, RichText, Ui};

use super::context::PanelContext;
use super::made_for;
use super::widgets::{field, folding_section, note, section, switch};
use crate::Progress;
use crate::app::actions::Action;
use crate::app::command::Command;
use crate::app::theme;
use crate::assemble::PieceSettings;
use crate::findings::counted;
use crate::fit::{self, PieceFit};
use crate::review::{WornKind, WornPiece};

/// The ends of a budget: a box, and more than any game gives one piece.
const MIN_TRIANGLES: usize = 12;
const MAX_TRIANGLES: usize = 1_000_000;

/// With no piece, only what applies to the whole outfit is shown.
pub(super) fn show(ui: &mut Ui, panel: &mut PanelContext, piece: Option<&WornPiece>) {
    let state = panel.state;
    if state.pieces().is_empty() {
        return;
    }
    let done = piece.and_then(|piece| piece.fitted.as_ref()).map(|fitted| &fitted.summary);
    let is_fitting = state.is_fitting() && piece.is_none_or(|piece| piece.is_waiting);
    section(ui, "Fit", |ui| match done {
        _ if is_fitting => {
            let fraction = state.evaluator().fit_progress().map_or(0.0, Progress::fraction);
            let bar = ProgressBar::new(fraction).desired_width(110.0).desired_height(5.0);
            ui.add(bar.fill(theme::ACCENT)).accessible_name("Progress of the fit");
            note(ui, "fitting");
        }
        Some(_) if piece.is_some_and(|piece| piece.is_built) => note(ui, "as it was built"),
        Some(fit) => note(
            ui,
            format!("moved {:.1} mm on average, {:.1} at most", fit.mean_move_mm, fit.most_move_mm),
        ),
        None if piece.is_some_and(WornPiece::fits_itself) => {
            ui.label(RichText::new("not yet fitted").small().color(theme::WARNING));
        }
        None => {}
    });
    if let Some(piece) = piece.filter(|piece| piece.kind == WornKind::Brought) {
        made_for::show(ui, panel, piece);
    }
    ui.horizontal_wrapped(|ui| {
        panel.button(ui, Action::Before, Button::new("Before"));
        panel.action(ui, Action::SideBySide);
        panel.action(ui, Action::Heat);
    });
    if let Some(fit) = done {
        outcome(ui, fit);
    }
    if let Some(piece) = piece.filter(|piece| piece.has_fit_settings()) {
        folding_section(ui, "Stages", false, |ui| stages(ui, panel, piece));
    }
}

fn outcome(ui: &mut Ui, fit: &PieceFit) {
    if fit.is_left_as_it_came {
        let line = "It is left as it came, since the fit made it worse.";
        ui.label(RichText::new(line).small().color(theme::WARNING));
    }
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

fn stages(ui: &mut Ui, panel: &mut PanelContext, piece: &WornPiece) {
    let stored = panel.state.stored_settings(&piece.id);
    let before = panel.state.document().settings_of(&piece.id);
    let mut settings = before.clone();
    ui.horizontal_wrapped(|ui| {
        let tip = "Grows the piece until it holds the body, and the layers under it, at rest.";
        switch(ui, "Enclose", tip, &mut settings.enclose, stored.enclose.unwrap_or(true));
        let tip = "Gives it the weights of the skin under it, where they poke less than its own.";
        switch(ui, "Weigh", tip, &mut settings.weigh, stored.weigh.unwrap_or(true));
        let tip = "Moves it out until nothing pokes in any frame.";
        switch(ui, "Solve", tip, &mut settings.solve, stored.solve.unwrap_or(true));
        let tip = "Lists the skin that it hides, keeping whatever would open a hole.";
        switch(ui, "Mask", tip, &mut settings.mask, stored.mask.unwrap_or(true));
    });
    let tip = "Hidden skin is left to poke, and the piece is judged with masks on from then on.";
    let name = "Only what the masks leave showing";
    switch(ui, name, tip, &mut settings.fit_masked, stored.fit_masked.unwrap_or(false));
    field(ui, "cap", |ui| {
        let stored_cap = stored.cap.unwrap_or(fit::Options::default().cap_mm);
        let mut cap = settings.cap.unwrap_or(stored_cap);
        let number = DragValue::new(&mut cap).range(1.0..=200.0).clamp_existing_to_range(false);
        let number = number.speed(0.2).suffix(" mm").update_while_editing(false);
        let tip = "The most that Solve moves a point.";
        if ui.add(number).accessible_name("Cap").on_hover_text(tip).changed() {
            settings.cap = Some(cap).filter(|&cap| cap != stored_cap);
        }
    });
    if piece.kind == WornKind::Brought {
        budgets(ui, piece, &mut settings, &stored);
    }
    if settings != before {
        panel.send(Command::SetSettings(piece.id.clone(), Box::new(settings)));
    }
    let tip = "Gives every other piece that is worn these stages and this cap.";
    if panel.state.pieces().len() > 1 && ui.small_button("Use for all").on_hover_text(tip).clicked()
    {
        panel.send(Command::ShareFitSettings(piece.id.clone()));
    }
}

fn budgets(ui: &mut Ui, piece: &WornPiece, settings: &mut PieceSettings, stored: &PieceSettings) {
    let triangles = piece.unfitted.model().triangle_count();
    let tip = "Thins it to this many triangles, so that its mask is made on what the game draws.";
    budget(ui, "Thin first", tip, &mut settings.triangles, stored.triangles, triangles / 2);
    let tip = "Splits faces too coarse to follow the skin, up to this many triangles in the piece.";
    budget(ui, "Split faces", tip, &mut settings.split, stored.split, triangles * 3 / 2);
}

/// A count of triangles that can be switched on, when it starts at `first`. One that is `stored` in a
/// wardrobe can be changed here, and not switched off.
fn budget(
    ui: &mut Ui,
    name: &str,
    tip: &str,
    setting: &mut Option<usize>,
    stored: Option<usize>,
    first: usize,
) {
    ui.horizontal(|ui| {
        let mut is_on = setting.or(stored).is_some();
        let switch = ui.add_enabled(stored.is_none(), egui::Checkbox::new(&mut is_on, name));
        if switch.on_hover_text(tip).changed() {
            *setting = is_on.then_some(first.max(MIN_TRIANGLES));
        }
        let Some(mut count) = setting.or(stored) else { return };
        let number = DragValue::new(&mut count).range(MIN_TRIANGLES..=MAX_TRIANGLES).speed(10);
        let number = number.prefix("to ").suffix(" triangles").update_while_editing(false);
        if ui.add(number).accessible_name(format!("{name} to")).changed() {
            *setting = Some(count).filter(|_| Some(count) != stored);
        }
    });
}
