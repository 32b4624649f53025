//! What every panel is given, and the buttons that send the menus' actions.

use egui::{Button, Response, Ui, vec2};

use crate::app::actions::Action;
use crate::app::command::Command;
use crate::app::state::State;

pub(super) struct PanelContext<'a> {
    pub state: &'a State,
    pub commands: &'a mut Vec<Command>,
}

impl PanelContext<'_> {
    pub fn send(&mut self, command: Command) {
        self.commands.push(command);
    }

    /// A button for an action: lit if it is a switch that is on, and saying why if it is disabled.
    pub fn button(&mut self, ui: &mut Ui, action: Action, button: Button) -> Response {
        let entry = action.entry();
        let reason = self.state.why_not(action);
        let button = match self.state.is_on(action) {
            Some(is_on) => button.selected(is_on),
            None => button,
        };
        let keys = entry.keys(ui.ctx());
        let tip = if keys.is_empty() {
            entry.label.to_owned()
        } else {
            format!("{}  ({keys})", entry.label)
        };
        let response = ui
            .add_enabled(reason.is_none(), button)
            .on_hover_text(tip)
            .on_disabled_hover_text(reason.unwrap_or_default());
        if response.clicked() {
            self.send(Command::Do(action));
        }
        response
    }

    /// The same with the action's own label.
    pub fn action(&mut self, ui: &mut Ui, action: Action) -> Response {
        self.button(ui, action, Button::new(action.entry().label))
    }

    pub fn icon(&mut self, ui: &mut Ui, action: Action, icon: &str) {
        self.button(ui, action, Button::new(icon).min_size(vec2(30.0, 0.0)))
            .accessible_name(action.entry().label);
    }
}
