//! How the check's findings are drawn: as marks, in a legend and in close-up.

use std::ops::Range;

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, vec2};

use super::{Camera, Heat, Mark, colours};
use crate::check::{Checker, Finding, Kind, Sight, Spot, SpotVerdicts, Verdict};
use crate::findings::ClipHeat;
use crate::outfit::{ClipId, MM, SurfaceId};
use crate::rig::Pose;

/// Half the height of a spot's close-up on a 1.8 m body: enough to tell where the spot is.
const CLOSE_UP_RADIUS: f32 = 190.0 * MM;

/// A fault's colour is at its darkest when its depth is this many times the limit.
const DARKEST_AT_LIMITS: f32 = 5.0;

/// The ramp of a fault's colour, from just past the limit to the darkest.
const FAILS: [Color32; 2] = [Color32::from_rgb(255, 84, 72), Color32::from_rgb(190, 0, 36)];
const TO_LOOK_AT: Color32 = Color32::from_rgb(255, 196, 30);
const FAILS_NOTHING: Color32 = Color32::from_rgb(170, 205, 235);

/// The colour of a mark or a spot, in the viewport and in lists.
pub(crate) fn colour_of(verdict: Verdict, depth_mm: f32, limit_mm: f32) -> Color32 {
    match verdict {
        Verdict::Red => {
            colour_on_ramp(&FAILS, (depth_mm / limit_mm - 1.0) / (DARKEST_AT_LIMITS - 1.0))
        }
        Verdict::Amber => TO_LOOK_AT,
        Verdict::Green => FAILS_NOTHING,
    }
}

/// The colour of a heat strip where nothing shows.
pub(crate) const COLD: Color32 = Color32::from_rgb(44, 48, 57);

/// A clip's frames as at most `columns` bands, each as the shares of the strip's width that it spans and its
/// colour. Where nothing shows there is no band. Only a clip that fails has any red.
pub(crate) fn heat_bands(strip: &ClipHeat, columns: usize) -> Vec<(Range<f32>, Color32)> {
    /// The least heat is tinted this much, so that it can be told from none.
    const FAINTEST: f32 = 0.12;
    /// Heat that fails nothing is tinted at most this much, so that it does not draw the eye.
    const STRONGEST_HARMLESS: f32 = 0.55;
    /// A frame that fails is at least this red, however much worse the clip's worst is.
    const LEAST_RED: f32 = 0.35;
    let tinted = |colour: Color32, share: f32, most: f32| {
        COLD.lerp_to_gamma(colour, egui::lerp(FAINTEST..=most, share.min(1.0)))
    };
    let peak = strip.peak();
    let count = strip.frames.len();
    let frames_in_band = count.div_ceil(columns.max(1)).max(1);
    let band = |(index, frames): (usize, &[f32])| {
        let heat = frames.iter().copied().fold(0.0, f32::max);
        let colour = match strip.verdict {
            Verdict::Red if heat >= peak.min(1.0) => {
                tinted(FAILS[0], (heat / peak).powi(2), 1.0).lerp_to_gamma(FAILS[1], LEAST_RED)
            }
            Verdict::Amber => tinted(TO_LOOK_AT, heat / peak, 1.0),
            _ => tinted(FAILS_NOTHING, heat, STRONGEST_HARMLESS),
        };
        let first = index * frames_in_band;
        (heat > 0.0).then(|| {
            (first as f32 / count as f32..(first + frames.len()) as f32 / count as f32, colour)
        })
    };
    strip.frames.chunks(frames_in_band).enumerate().filter_map(band).collect()
}

/// The colour a `share` of the way, from 0 to 1, along two or more evenly spaced stops.
fn colour_on_ramp(ramp: &[Color32], share: f32) -> Color32 {
    let place = share.clamp(0.0, 1.0) * (ramp.len() - 1) as f32;
    let stop = (place as usize).min(ramp.len() - 2);
    ramp[stop].lerp_to_gamma(ramp[stop + 1], place - stop as f32)
}

/// What a finding in one of a checker's clips comes to: the verdict of the spot that it is part of, unless
/// it is within the limit in this pose or the clip is excused.
pub(crate) fn verdict_of_finding(
    checker: &Checker,
    spots: &SpotVerdicts,
    clip: ClipId,
    finding: &Finding,
) -> Verdict {
    let goes_by_depth = matches!(finding.kind, Kind::Skin | Kind::Layer);
    let is_within_limit = goes_by_depth && finding.depth_mm <= checker.limit_mm();
    let counts =
        !is_within_limit && !checker.is_excused(clip) && !checker.only_reports(clip, finding.kind);
    spots.of(finding).filter(|_| counts).unwrap_or(Verdict::Green)
}

impl Mark {
    /// The marks for the findings in a pose of a clip, the worst on top. With `masks`, skin that is not
    /// drawn gets none.
    pub(crate) fn of_findings(
        checker: &Checker,
        spots: &[Spot],
        clip: ClipId,
        findings: &[Finding],
        masks: bool,
    ) -> Vec<Self> {
        let limit_mm = checker.limit_mm();
        let spots = SpotVerdicts::new(spots);
        let size = |finding: &Finding, verdict: Verdict| match finding.kind {
            _ if masks && !finding.is_drawn && finding.kind != Kind::Hole => None,
            // There are many samples and edges, so they are small, and only marked where they matter.
            Kind::Area | Kind::LayerArea | Kind::Stretch | Kind::Crease => {
                (verdict != Verdict::Green).then_some(0.6)
            }
            Kind::Layer | Kind::Contact if finding.depth_mm <= limit_mm => None,
            _ => Some(if verdict == Verdict::Green { 0.65 } else { 1.0 }),
        };
        let mut shown = Vec::new();
        for finding in findings {
            let verdict = verdict_of_finding(checker, &spots, clip, finding);
            shown.extend(size(finding, verdict).map(|size| (verdict, finding, size)));
        }
        // Later marks are drawn over earlier ones.
        shown.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.depth_mm.total_cmp(&b.1.depth_mm)));
        let mark = |(verdict, finding, size): (Verdict, &Finding, f32)| {
            let colour = colour_of(verdict, finding.depth_mm, limit_mm);
            Self::new(finding.position, [colour.r(), colour.g(), colour.b()], size)
        };
        shown.into_iter().map(mark).collect()
    }
}

/// A heat map of the strain in each piece in a pose. Half way up the scale, cloth is spoilt.
pub(crate) fn strain_maps(checker: &Checker, pose: &Pose) -> Vec<(usize, Heat)> {
    let of_piece = |(index, at_points): (usize, Vec<f32>)| {
        let piece = &checker.outfit().pieces()[index];
        let of_mesh =
            |(mesh, own): (usize, &crate::outfit::Mesh)| match piece.surface().points_of_mesh(mesh)
            {
                [] => vec![0.0; own.positions.len()],
                points => {
                    points.iter().map(|&point| (at_points[point as usize] / 2.0).min(1.0)).collect()
                }
            };
        (index, piece.meshes().iter().enumerate().map(of_mesh).collect())
    };
    checker.strain(pose).into_iter().enumerate().map(of_piece).collect()
}

/// Draws the key to the marks in one line that starts at `left`, the middle of its left edge.
/// Returns the x at which the line ends.
pub(crate) fn paint_legend(painter: &Painter, left: Pos2, limit_mm: f32, text_size: f32) -> f32 {
    let mut pen = LegendPen { painter, at: left, size: text_size };
    pen.ramp(
        &FAILS,
        &format!("fails, {limit_mm:.1}"),
        &format!("{:.0} mm", limit_mm * DARKEST_AT_LIMITS),
    );
    pen.dot(TO_LOOK_AT, "to look at");
    pen.dot(FAILS_NOTHING, "fails nothing");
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

/// Draws the key to a heat map of strain. The line starts at `left`, and the x at which it ends is
/// returned.
pub(crate) fn paint_strain_legend(painter: &Painter, left: Pos2, text_size: f32) -> f32 {
    let mut pen = LegendPen { painter, at: left, size: text_size };
    pen.ramp(&colours::HEAT, "strain: as the skin", "twice the limit");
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
pub(crate) fn close_up_of(checker: &Checker, spot: &Spot) -> Camera {
    let outfit = checker.outfit();
    let radius = CLOSE_UP_RADIUS * outfit.body().scale();
    if let Some(view) = spot.view.as_ref().filter(|view| view.area_cm2 > 0.0) {
        return Camera::facing(view.target.into(), radius, view.toward_eye.into());
    }
    let pose = outfit.body().pose_at(spot.moment(outfit.body()));
    let sight = Sight::new(outfit, &pose);
    let lower = outfit.pieces().iter().position(|piece| Some(&piece.name) == spot.lower.as_ref());
    let position = sight.points(SurfaceId::from(lower))[spot.point];
    let normal = sight.normals(SurfaceId::from(lower))[spot.point];
    let toward_eye = sight.clearest_direction(position, normal, Camera::distance_to_frame(radius));
    Camera::facing(position, radius, toward_eye)
}
