//! The colours that the viewport, the timeline and the sheets share.

use egui::Color32;

use crate::check::Verdict;

/// The background of the window and of a sheet.
pub const PAGE: Color32 = Color32::from_rgb(24, 26, 31);
pub const TEXT: Color32 = Color32::from_rgb(232, 234, 239);
pub const FAINT_TEXT: Color32 = Color32::from_rgb(158, 165, 178);
pub const PASS: Color32 = Color32::from_rgb(104, 211, 145);
pub const FAIL: Color32 = Color32::from_rgb(255, 112, 102);
pub const WARNING: Color32 = Color32::from_rgb(244, 196, 96);

/// The body in clay shading.
pub const CLAY_SKIN: Color32 = Color32::from_rgb(222, 196, 174);
/// The body under `Style::loud_skin`: a colour that no garment has.
pub const LOUD_SKIN: Color32 = Color32::from_rgb(255, 30, 215);

/// Cool and muted, so that neither skin nor a mark can be taken for a piece.
const PIECES: [Color32; 10] = [
    Color32::from_rgb(106, 160, 222),
    Color32::from_rgb(112, 192, 160),
    Color32::from_rgb(170, 144, 222),
    Color32::from_rgb(190, 196, 110),
    Color32::from_rgb(96, 196, 212),
    Color32::from_rgb(210, 140, 182),
    Color32::from_rgb(132, 140, 232),
    Color32::from_rgb(136, 184, 104),
    Color32::from_rgb(168, 182, 200),
    Color32::from_rgb(84, 150, 160),
];

/// The heat map's colours, evenly spaced from 0 to 1.
pub const HEAT: [Color32; 5] = [
    Color32::from_rgb(58, 72, 120),
    Color32::from_rgb(44, 150, 178),
    Color32::from_rgb(140, 208, 110),
    Color32::from_rgb(252, 206, 72),
    Color32::from_rgb(240, 72, 52),
];

/// A piece's colour in clay and on the timeline.
pub fn of_piece(index: usize) -> Color32 {
    PIECES[index % PIECES.len()]
}

/// The colour of a verdict's words.
pub fn of_verdict(verdict: Verdict) -> Color32 {
    match verdict {
        Verdict::Green => PASS,
        Verdict::Amber => WARNING,
        Verdict::Red => FAIL,
    }
}
