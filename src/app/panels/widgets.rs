//! Small controls that several panels use.

use egui::{
    Align, Align2, Button, Color32, ComboBox, DragValue, FontId, Layout, Rect, Response, RichText,
    Role, Sense, Ui, WidgetInfo, pos2, vec2,
};

use crate::app::state::{SliderValue, Standing};
use crate::app::theme::{self, BODY_SIZE, ROW_HEIGHT, SMALL_SIZE};
use crate::findings::ClipHeat;
use crate::render::colours;

/// The width of the names to the left of pickers and sliders.
pub(super) const LABEL_WIDTH: f32 = 78.0;
/// A slider's name is a few words, and has this width.
const SLIDER_LABEL_WIDTH: f32 = 96.0;

/// What the sliders with these keys in a recipe are called in the window.
const PLAIN_LABELS: [(&str, &str); 8] = [
    ("ease", "Let out"),
    ("taut", "Pull taut"),
    ("taut_within", "    within"),
    ("span", "Bridge hollows"),
    ("span_across", "    across"),
    ("wedge", "Room at bends"),
    ("looseness", "Billow"),
    ("roll", "Roll up"),
];

/// A section's title, with anything that belongs beside it on the right.
pub(super) fn section(ui: &mut Ui, title: &str, beside: impl FnOnce(&mut Ui)) {
    ui.add_space(8.0);
    ui.horizontal(|ui| {
        ui.label(capitals(title));
        ui.with_layout(Layout::right_to_left(Align::Center), beside);
    });
}

pub(super) fn folding_section(
    ui: &mut Ui,
    title: &str,
    starts_open: bool,
    contents: impl FnOnce(&mut Ui),
) {
    ui.add_space(6.0);
    // A count in the title must not fold the section when it changes.
    let id = title.trim_end_matches(|letter: char| !letter.is_alphabetic());
    egui::CollapsingHeader::new(capitals(title))
        .id_salt(id)
        .default_open(starts_open)
        .show_unindented(ui, contents);
}

fn capitals(title: &str) -> RichText {
    RichText::new(title.to_uppercase())
        .size(11.0)
        .extra_letter_spacing(1.1)
        .color(theme::FAINT_TEXT)
}

pub(super) fn note(ui: &mut Ui, text: impl Into<String>) {
    ui.label(RichText::new(text).small().weak());
}

/// A button that shows only its sign until the pointer is over it.
pub(super) fn quiet_button(ui: &mut Ui, sign: impl Into<RichText>, name: &str) -> Response {
    ui.add(Button::new(sign.into()).small().frame_when_inactive(false))
        .accessible_name(name)
        .on_hover_text(name)
}

/// The colour in which a verdict is written.
pub(super) fn colour_of_standing(standing: Standing) -> Color32 {
    match standing {
        Standing::Passes => theme::PASS,
        Standing::Fails => theme::FAIL,
        Standing::Unknown => theme::FAINT_TEXT,
        Standing::NeedsLook | Standing::Unchecked => theme::WARNING,
    }
}

/// A few words on a tinted plate, cut short where there is no room for them.
pub(super) fn pill(ui: &mut Ui, text: &str, colour: Color32) -> Response {
    let mut job = egui::text::LayoutJob::simple_singleline(
        text.to_owned(),
        FontId::proportional(BODY_SIZE),
        colour,
    );
    job.wrap = egui::text::TextWrapping::truncate_at_width(ui.available_width() - 20.0);
    let galley = ui.painter().layout_job(job);
    let is_cut = galley.elided;
    let (rect, response) = ui.allocate_exact_size(galley.size() + vec2(20.0, 6.0), Sense::hover());
    ui.painter().rect_filled(rect, rect.height() / 2.0, theme::PAGE.lerp_to_gamma(colour, 0.18));
    ui.painter().galley(rect.center() - galley.size() / 2.0, galley, colour);
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, text));
    if is_cut { response.on_hover_text(text) } else { response }
}

/// A name with its middle left out if it is too wide: names in one outfit tend to start alike.
fn shortened(ui: &Ui, text: &str, size: f32, room: f32) -> String {
    let width = |text: &str| {
        ui.painter()
            .layout_no_wrap(text.to_owned(), FontId::proportional(size), Color32::PLACEHOLDER)
            .size()
            .x
    };
    let letters: Vec<char> = text.chars().collect();
    let whole: f32 = width(text);
    if whole <= room {
        return text.to_owned();
    }
    let keeping = |count: usize| {
        let start = &letters[..count / 3];
        let end = &letters[letters.len() - (count - count / 3)..];
        start.iter().chain(&['…']).chain(end).collect::<String>()
    };
    let most = (letters.len() as f32 * room / whole) as usize;
    (0..=most.min(letters.len()))
        .rev()
        .map(keeping)
        .find(|short| width(short) <= room)
        .unwrap_or_default()
}

/// One line of text, shortened to fit a box.
pub(super) fn text_in(ui: &Ui, rect: Rect, align: Align2, text: &str, size: f32, colour: Color32) {
    let text = shortened(ui, text, size, rect.width());
    ui.painter().text(align.pos_in_rect(&rect), align, text, FontId::proportional(size), colour);
}

/// A line of a list that can be clicked, and the room inside it. `name` is what it is read out as.
pub(super) fn list_row(
    ui: &mut Ui,
    height: f32,
    is_selected: bool,
    name: &str,
) -> (Response, Rect) {
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_selected, name));
    if is_selected {
        ui.painter().rect_filled(
            rect,
            theme::ROUNDING,
            theme::PANEL.lerp_to_gamma(theme::ACCENT, 0.42),
        );
    } else if response.contains_pointer() || response.has_focus() {
        ui.painter().rect_filled(rect, theme::ROUNDING, theme::CONTROL);
    }
    (response, rect.shrink2(vec2(7.0, 0.0)))
}

pub(super) fn swatch(ui: &Ui, row: Rect, colour: Color32) {
    ui.painter().rect_filled(
        Rect::from_center_size(pos2(row.left() + 4.0, row.center().y), vec2(9.0, 9.0)),
        2.5,
        colour,
    );
}

/// A name in the left column, then whatever `contents` adds.
pub(super) fn field<R>(
    ui: &mut Ui,
    label: &str,
    contents: impl FnOnce(&mut Ui) -> R,
) -> egui::InnerResponse<R> {
    labelled(ui, label, LABEL_WIDTH, contents)
}

fn labelled<R>(
    ui: &mut Ui,
    label: &str,
    width: f32,
    contents: impl FnOnce(&mut Ui) -> R,
) -> egui::InnerResponse<R> {
    ui.horizontal(|ui| {
        let (rect, _) = ui.allocate_exact_size(vec2(width, ROW_HEIGHT - 1.0), Sense::hover());
        text_in(ui, rect, Align2::LEFT_CENTER, label, BODY_SIZE, theme::FAINT_TEXT);
        contents(ui)
    })
}

/// A drop-down list as wide as the room that is left, or as `width`.
pub(super) fn picker(
    ui: &mut Ui,
    name: &str,
    width: Option<f32>,
    shown: impl Into<RichText>,
    choices: impl FnOnce(&mut Ui),
) {
    /// The padding and the arrow.
    const CHROME: f32 = 38.0;
    let width: f32 = width.unwrap_or(ui.available_width());
    let mut shown: RichText = shown.into();
    let short = shortened(ui, shown.text(), BODY_SIZE, width - CHROME);
    if short != shown.text() {
        shown = RichText::new(short);
    }
    ui.allocate_ui(vec2(width, ROW_HEIGHT - 1.0), |ui| {
        let combo = ComboBox::from_id_salt(name).width(width).truncate().selected_text(shown);
        let list = |ui: &mut Ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            ui.spacing_mut().item_spacing.y = 1.0;
            choices(ui);
        };
        combo.show_ui(ui, list).response.accessible_name(name);
    });
}

/// A drop-down list of a few values, each with its word. Returns whether `value` changed.
pub(super) fn choose<T: PartialEq>(
    ui: &mut Ui,
    name: &str,
    value: &mut T,
    choices: impl IntoIterator<Item = (T, String)>,
) -> bool {
    let choices: Vec<(T, String)> = choices.into_iter().collect();
    let shown = choices.iter().find(|(choice, _)| choice == value).map(|(_, word)| word.clone());
    let mut has_changed = false;
    picker(ui, name, None, shown.unwrap_or_default(), |ui| {
        for (choice, word) in choices {
            has_changed |= ui.selectable_value(value, choice, word).changed();
        }
    });
    has_changed
}

/// A line of text that takes effect when the keyboard leaves it, since each change reads a file or
/// makes a fit again. Returns the new text, if there is one.
pub(super) fn text_on_leaving(
    ui: &mut Ui,
    name: &str,
    text: &str,
    hint: &str,
    tip: &str,
) -> Option<String> {
    let draft = ui.make_persistent_id(("draft", name));
    let mut typed = ui.data(|data| data.get_temp(draft)).unwrap_or_else(|| text.to_owned());
    let edit = egui::TextEdit::singleline(&mut typed).hint_text(hint).desired_width(f32::INFINITY);
    let response = ui.add(edit).accessible_name(name).on_hover_text(tip);
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(draft, typed));
        return None;
    }
    ui.data_mut(|data| data.remove::<String>(draft));
    (response.lost_focus() && typed != text).then_some(typed)
}

/// The parts of a text between its commas, less the empty ones.
pub(super) fn listed(text: &str) -> Vec<String> {
    text.split(',').map(str::trim).filter(|part| !part.is_empty()).map(str::to_owned).collect()
}

/// The unit of a slider that counts whole frames.
pub(super) const FRAMES: &str = "f";

/// A slider with its number, its unit, a reset and a tip. Returns the new value, if it has one.
pub(super) fn slider(ui: &mut Ui, name: &str, shown: SliderValue) -> Option<f32> {
    const NUMBER_WIDTH: f32 = 62.0;
    const RESET_WIDTH: f32 = 22.0;
    let SliderValue { slider, value: old } = shown;
    let mut value = old;
    let range = slider.max - slider.min;
    let decimals = match slider.unit {
        FRAMES => 0,
        _ if range <= 2.0 => 2,
        _ => usize::from(range < 100.0),
    };
    let unit = if slider.unit.len() > 1 && slider.unit.is_ascii() {
        format!(" {}", slider.unit)
    } else {
        slider.unit.to_owned()
    };
    let plain = PLAIN_LABELS.iter().find(|(key, _)| *key == slider.key).map(|&(_, label)| label);
    let key = plain.map(|_| format!("; \"{}\" in files", slider.key)).unwrap_or_default();
    let tip = format!("{}\n{} to {}{unit}{key}", slider.tip, slider.min, slider.max);
    labelled(ui, plain.unwrap_or(name), SLIDER_LABEL_WIDTH, |ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.spacing_mut().button_padding.x = 3.0;
        ui.spacing_mut().slider_width = ui.available_width() - NUMBER_WIDTH - RESET_WIDTH - 8.0;
        let rail = egui::Slider::new(&mut value, slider.min..=slider.max)
            .show_value(false)
            .smart_aim(false);
        let rail =
            rail.clamping(egui::SliderClamping::Edits).step_by(0.1_f64.powi(decimals as i32));
        let rail = ui.add(rail).accessible_name(name).on_hover_text(&tip);
        let number = DragValue::new(&mut value)
            .range(slider.min..=slider.max)
            .clamp_existing_to_range(false);
        let number = number
            .speed(range / 300.0)
            .fixed_decimals(decimals)
            .suffix(unit.as_str())
            .update_while_editing(false);
        let number = ui
            .add_sized([NUMBER_WIDTH, ROW_HEIGHT - 3.0], number)
            .accessible_name(format!("{name} value"))
            .on_hover_text(&tip);
        let sign = RichText::new("⟲").size(SMALL_SIZE);
        let reset = ui.add_visible(
            old != slider.reset,
            Button::new(sign).frame_when_inactive(false).min_size(vec2(RESET_WIDTH, 0.0)),
        );
        if reset
            .accessible_name(format!("Reset {name}"))
            .on_hover_text(format!("Back to {}{unit}", slider.reset))
            .clicked()
        {
            return Some(slider.reset);
        }
        Some(value).filter(|&value| {
            (rail.changed() || number.changed()) && value != old && value.is_finite()
        })
    })
    .inner
}

/// 30006 as "30,006".
pub(super) fn thousands(number: impl ToString) -> String {
    let digits = number.to_string();
    let groups: Vec<&str> =
        digits.as_bytes().rchunks(3).rev().filter_map(|group| str::from_utf8(group).ok()).collect();
    groups.join(",")
}

/// A checkbox for a setting that is left unset while it agrees with `unset`.
pub(super) fn switch(ui: &mut Ui, name: &str, tip: &str, setting: &mut Option<bool>, unset: bool) {
    let mut is_on = setting.unwrap_or(unset);
    if ui.checkbox(&mut is_on, name).on_hover_text(tip).changed() {
        *setting = (is_on != unset).then_some(is_on);
    }
}

/// A dot of a verdict's colour in the middle of a box.
pub(super) fn verdict_dot(ui: &Ui, rect: Rect, clip: &ClipHeat) {
    let colour = if clip.is_excused { theme::LINE } else { colours::of_verdict(clip.verdict) };
    ui.painter().circle_filled(rect.center(), 3.5, colour);
}
