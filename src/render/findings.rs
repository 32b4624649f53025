//! How the check's findings are drawn: as marks, in a legend and in close-up.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, vec2};

use super::{Camera, Mark, colours};
use crate::check::{Checker, Finding, Kind, Spot};
use crate::findings::Sight;
use crate::outfit::{MM, SurfaceId};
use crate::rig::Pose;

/// Half the height of a spot's close-up on a 1.8 m body: enough to tell where the spot is.
const CLOSE_UP_RADIUS: f32 = 190.0 * MM;

/// A fault's colour is at its darkest when its depth is this many times the limit.
const DARKEST_AT_LIMITS: f32 = 5.0;

const WITHIN_LIMIT: Color32 = Color32::from_rgb(255, 244, 170);
/// The ramp of a fault's colour, from just past the limit to the darkest.
const FAULT: [Color32; 3] = [
    Color32::from_rgb(255, 190, 40),
    Color32::from_rgb(255, 110, 30),
    Color32::from_rgb(240, 24, 48),
];
pub(crate) const HOLE: Color32 = Color32::from_rgb(40, 240, 255);
pub(crate) const LAYER: Color32 = Color32::from_rgb(186, 120, 255);
const CONTACT: Color32 = Color32::from_rgb(140, 170, 205);

/// The colour of a finding or a spot, in the viewport and in lists.
pub(crate) fn colour_of(kind: Kind, depth_mm: f32, limit_mm: f32) -> Color32 {
    match kind {
        Kind::Skin if depth_mm > limit_mm => {
            colour_on_ramp(&FAULT, (depth_mm / limit_mm - 1.0) / (DARKEST_AT_LIMITS - 1.0))
        }
        Kind::Skin | Kind::Area => WITHIN_LIMIT,
        Kind::HairEdge | Kind::HairSunk | Kind::HairThrough => {
            colour_on_ramp(&FAULT, depth_mm / limit_mm / DARKEST_AT_LIMITS)
        }
        Kind::Hole => HOLE,
        Kind::Layer => LAYER,
        Kind::Contact => CONTACT,
    }
}

/// The colour a `share` of the way, from 0 to 1, along two or more evenly spaced stops.
fn colour_on_ramp(ramp: &[Color32], share: f32) -> Color32 {
    let place = share.clamp(0.0, 1.0) * (ramp.len() - 1) as f32;
    let stop = (place as usize).min(ramp.len() - 2);
    ramp[stop].lerp_to_gamma(ramp[stop + 1], place - stop as f32)
}

impl Mark {
    /// The marks for a pose's findings, the worst on top. With `masks`, skin that is not drawn
    /// gets none.
    pub(crate) fn of_findings(findings: &[Finding], limit_mm: f32, masks: bool) -> Vec<Self> {
        let size = |finding: &Finding| match (finding.kind, finding.depth_mm > limit_mm) {
            (Kind::Hole | Kind::HairEdge | Kind::HairSunk | Kind::HairThrough, _) => Some(1.0),
            _ if masks && !finding.is_drawn => None,
            (Kind::Skin, true) => Some(1.0),
            (Kind::Skin, false) | (Kind::Layer, true) => Some(0.75),
            (Kind::Contact, true) => Some(0.6),
            (Kind::Area | Kind::Layer | Kind::Contact, _) => None,
        };
        let mut shown: Vec<(&Finding, f32)> =
            findings.iter().filter_map(|finding| Some((finding, size(finding)?))).collect();
        // Later marks are drawn over earlier ones.
        shown.sort_by(|(a, a_size), (b, b_size)| {
            a_size.total_cmp(b_size).then(a.depth_mm.total_cmp(&b.depth_mm))
        });
        let mark = |(finding, size): (&Finding, f32)| {
            let colour = colour_of(finding.kind, finding.depth_mm, limit_mm);
            Self::new(finding.position, [colour.r(), colour.g(), colour.b()], size)
        };
        shown.into_iter().map(mark).collect()
    }
}

/// Draws the key to the marks in one line that starts at `left`, the middle of its left edge.
/// Returns the x at which the line ends.
pub(crate) fn paint_legend(painter: &Painter, left: Pos2, limit_mm: f32, text_size: f32) -> f32 {
    let mut pen = LegendPen { painter, at: left, size: text_size };
    pen.dot(WITHIN_LIMIT, "within limit");
    pen.ramp(&FAULT, &format!("{limit_mm:.1}"), &format!("{:.0} mm", limit_mm * DARKEST_AT_LIMITS));
    pen.dot(LAYER, "layer");
    pen.dot(HOLE, "hole");
    pen.dot(CONTACT, "contact");
    pen.at.x
}

/// Draws the key to a heat map whose hottest colour is `most_mm` of movement. The line starts at
/// `left`, and the x at which it ends is returned.
pub(crate) fn paint_heat_legend(
    painter: &Painter,
    left: Pos2,
    most_mm: f32,
    text_size: f32,
) -> f32 {
    let mut pen = LegendPen { painter, at: left, size: text_size };
    pen.ramp(&colours::HEAT, "moved 0", &format!("{most_mm:.1} mm"));
    pen.at.x
}

/// Draws the key to the raw channels of wrinkles. The line starts at `left`, and the x at which it
/// ends is returned.
pub(crate) fn paint_channels_legend(painter: &Painter, left: Pos2, text_size: f32) -> f32 {
    let mut pen = LegendPen { painter, at: left, size: text_size };
    pen.dot(Color32::RED, "compression");
    pen.dot(Color32::GREEN, "clockwise");
    pen.dot(Color32::from_rgb(60, 90, 255), "counter-clockwise");
    pen.dot(Color32::YELLOW, "billow");
    pen.at.x
}

/// Writes a legend from left to right.
struct LegendPen<'a> {
    painter: &'a Painter,
    /// The middle of the next item's left edge.
    at: Pos2,
    /// The text's height, which is also the unit of every gap.
    size: f32,
}

impl LegendPen<'_> {
    fn text(&mut self, text: &str, gap: f32) {
        let font = FontId::proportional(self.size);
        self.at.x =
            self.painter.text(self.at, Align2::LEFT_CENTER, text, font, colours::TEXT).right()
                + gap * self.size;
    }

    fn dot(&mut self, colour: Color32, meaning: &str) {
        self.painter.circle_filled(self.at + vec2(0.3 * self.size, 0.0), 0.3 * self.size, colour);
        self.at.x += self.size;
        self.text(meaning, 1.0);
    }

    fn ramp(&mut self, ramp: &[Color32], from: &str, to: &str) {
        self.text(from, 0.4);
        let width = (5.0 * self.size).round();
        for step in 0..width as usize {
            let slice = Rect::from_center_size(
                self.at + vec2(step as f32, 0.0),
                vec2(2.0, 0.6 * self.size),
            );
            self.painter.rect_filled(slice, 0.0, colour_on_ramp(ramp, step as f32 / width));
        }
        self.at.x += width + 0.4 * self.size;
        self.text(to, 1.0);
    }
}

/// A camera with the spot in plain view at its target, in the pose where it is worst.
pub(crate) fn close_up_of(
    checker: &Checker,
    spot: &Spot,
    pose: &Pose,
    findings: &[Finding],
) -> Camera {
    let outfit = checker.outfit();
    let sight = Sight::new(outfit, pose);
    let lower = outfit.pieces().iter().position(|piece| Some(&piece.name) == spot.lower.as_ref());
    let found = findings
        .iter()
        .find(|found| (found.kind, found.lower, found.point) == (spot.kind, lower, spot.point));
    let (position, normal) = match found {
        Some(found) => (found.position, found.normal),
        None => {
            let surface = SurfaceId::from(lower);
            (sight.points(surface)[spot.point], sight.normal(surface, spot.point))
        }
    };
    let radius = CLOSE_UP_RADIUS * outfit.body().scale();
    let distance = Camera::distance_to_frame(radius);
    Camera::facing(position, radius, sight.clearest_direction(position, normal, distance))
}
