//! The window's colours, type and spacing.

use egui::{Color32, CornerRadius, FontId, Frame, Margin, Stroke, TextStyle, Theme, vec2};

pub(super) use crate::render::colours::{FAIL, FAINT_TEXT, PAGE, PASS, TEXT, WARNING};

pub(super) const PANEL: Color32 = Color32::from_rgb(32, 35, 41);
pub(super) const CONTROL: Color32 = Color32::from_rgb(48, 52, 61);
pub(super) const LINE: Color32 = Color32::from_rgb(54, 58, 68);
pub(super) const ACCENT: Color32 = Color32::from_rgb(58, 108, 190);
const HOVERED: Color32 = Color32::from_rgb(64, 70, 82);

pub(super) const BODY_SIZE: f32 = 13.5;
pub(super) const SMALL_SIZE: f32 = 12.0;
pub(super) const ROW_HEIGHT: f32 = 23.0;
pub(super) const ROUNDING: u8 = 5;

pub(super) fn install(context: &egui::Context) {
    // The viewport is dark on every desktop, and light panels round it would dazzle.
    context.set_theme(Theme::Dark);
    context.style_mut_of(Theme::Dark, |style| {
        for (kind, size) in [
            (TextStyle::Body, BODY_SIZE),
            (TextStyle::Button, BODY_SIZE),
            (TextStyle::Small, SMALL_SIZE),
            (TextStyle::Heading, 18.0),
        ] {
            style.text_styles.insert(kind, FontId::proportional(size));
        }
        style.spacing.item_spacing = vec2(6.0, 5.0);
        style.spacing.button_padding = vec2(8.0, 3.0);
        style.spacing.interact_size.y = 22.0;
        style.spacing.slider_rail_height = 4.0;
        // A bar that shows only under the pointer gives no sign that there is more to see.
        style.spacing.scroll =
            egui::style::ScrollStyle { bar_outer_margin: 2.0, ..egui::style::ScrollStyle::solid() };
        style.spacing.combo_height = 420.0;
        style.spacing.tooltip_width = 340.0;
        style.interaction.selectable_labels = false;
        style.interaction.tooltip_delay = 0.35;

        let visuals = &mut style.visuals;
        visuals.panel_fill = PANEL;
        visuals.window_fill = PANEL;
        visuals.extreme_bg_color = PAGE;
        visuals.window_stroke = Stroke::new(1.0, HOVERED);
        visuals.weak_text_color = Some(FAINT_TEXT);
        visuals.warn_fg_color = WARNING;
        visuals.error_fg_color = FAIL;
        visuals.selection.bg_fill = ACCENT;
        visuals.selection.stroke.color = Color32::WHITE;
        visuals.slider_trailing_fill = true;
        visuals.handle_shape = egui::style::HandleShape::Rect { aspect_ratio: 0.55 };
        visuals.indent_has_left_vline = false;
        // A blinking cursor would keep an idle window drawing.
        visuals.text_cursor.blink = false;
        let widgets = &mut visuals.widgets;
        for (state, fill) in [
            (&mut widgets.noninteractive, PANEL),
            (&mut widgets.inactive, CONTROL),
            (&mut widgets.hovered, HOVERED),
            (&mut widgets.active, ACCENT),
            (&mut widgets.open, HOVERED),
        ] {
            state.bg_fill = fill;
            state.weak_bg_fill = fill;
            state.bg_stroke = Stroke::NONE;
            state.fg_stroke.color = TEXT;
            state.corner_radius = CornerRadius::same(ROUNDING);
            state.expansion = 0.0;
        }
        widgets.inactive.bg_fill = HOVERED;
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, LINE);
    });
}

pub(super) fn panel() -> Frame {
    Frame::new().fill(PANEL).inner_margin(Margin::symmetric(12, 8))
}

/// For what floats over the viewport.
pub(super) fn card() -> Frame {
    Frame::new()
        .fill(PAGE.gamma_multiply(0.9))
        .corner_radius(ROUNDING + 3)
        .inner_margin(Margin::symmetric(10, 7))
}
