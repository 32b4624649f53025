//! Every clip as a heat strip, which unfolds into its curves.

use maud::{Markup, html};

use super::class_of;
use crate::check::{CheckedLevel, Sweep, Tally};
use crate::findings::{ClipHeat, overview, round_ticks};
use crate::render::colours;
use crate::render::findings::{COLD, heat_bands};

/// A strip has at most this many bands, which is finer than a page shows.
const STRIP_COLUMNS: usize = 400;

/// A plot's size, and the edges of its curves within that, in the drawing's own units.
const PLOT_SIZE: [f64; 2] = [360.0, 130.0];
const LEFT: f64 = 34.0;
const RIGHT: f64 = 348.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = 110.0;
/// Room above the highest point of any curve.
const HEADROOM: f64 = 1.1;

/// One figure that is plotted against the frames.
struct Measure {
    title: &'static str,
    limit: Option<f32>,
    of: fn(&Tally) -> f32,
}

/// The strips of all clips, worst first. The worst is unfolded.
pub(super) fn clips(check: &CheckedLevel) -> Markup {
    let report = &check.report;
    let measures = [
        Measure {
            title: "Deepest skin, mm",
            limit: Some(report.limit_mm),
            of: |tally| tally.deepest_mm,
        },
        Measure {
            title: "Skin showing, cm²",
            limit: Some(report.area_limit_cm2),
            of: |tally| tally.area_cm2,
        },
        Measure {
            title: "Lower pieces showing, cm²",
            limit: None,
            of: |tally| tally.layer_area_cm2,
        },
        Measure { title: "Holes", limit: None, of: |tally| tally.holes as f32 },
        Measure {
            title: "Spoilt edges",
            limit: None,
            of: |tally| (tally.stretched + tally.creased) as f32,
        },
    ];
    html! {
        @for (rank, clip) in overview(&check.checker, report, &check.sweeps).iter().enumerate() {
            @let sweeps = check.sweeps.iter().filter(|sweep| sweep.clip == clip.clip.index());
            @let plots = sweeps.flat_map(|sweep| measures.iter().filter_map(move |measure| plot(check, sweep, measure)));
            @let plots = Vec::from_iter(plots);
            @if plots.is_empty() {
                div.strip { (strip(clip)) }
            } @else {
                details open[rank == 0] {
                    summary.strip { (strip(clip)) }
                    div.curves { @for plot in plots { (plot) } }
                }
            }
        }
    }
}

fn strip(clip: &ClipHeat) -> Markup {
    html! {
        span { (clip.name) }
        span class=(if clip.is_excused { "faint" } else { class_of(clip.verdict) }) { (clip.words()) }
        svg viewBox="0 0 1 1" preserveAspectRatio="none" shape-rendering="crispEdges" role="img"
            aria-label={ "Worst in frame " (clip.worst_frame()) " of " (clip.frames.len() - 1) } {
            rect width="1" height="1" fill=(COLD.to_hex()) {}
            @for (span, colour) in heat_bands(clip, STRIP_COLUMNS) {
                rect x=(format!("{:.4}", span.start)) width=(format!("{:.4}", span.end - span.start)) height="1"
                    fill=(colour.to_hex()) {}
            }
        }
    }
}

/// A line for each piece that has any of a measure in a clip, or none if no piece has.
fn plot(check: &CheckedLevel, sweep: &Sweep, measure: &Measure) -> Option<Markup> {
    let pieces = &check.report.pieces;
    let values_of = |piece: usize| {
        let values: Vec<f64> =
            sweep.frames.iter().map(|tallies| (measure.of)(&tallies[piece]).into()).collect();
        // A clip of one frame is drawn as a level line.
        (piece, if values.len() == 1 { values.repeat(2) } else { values })
    };
    let mut curves: Vec<(usize, Vec<f64>)> = (0..pieces.len()).map(values_of).collect();
    curves.retain(|(_, values)| values.iter().any(|&value| value > 0.0));
    let last = (curves.first()?.1.len() - 1) as f64;
    let limit = measure.limit.map(f64::from);
    let highest =
        curves.iter().flat_map(|(_, values)| values).copied().chain(limit).fold(1.0, f64::max);
    let top = highest * HEADROOM;
    let x = |frame: f64| format!("{:.1}", egui::lerp(LEFT..=RIGHT, frame / last));
    let y = |value: f64| format!("{:.1}", egui::lerp(BOTTOM..=TOP, value / top));
    let colour = |piece: usize| colours::of_piece(piece).to_hex();
    Some(html! {
        figure {
            svg viewBox={ "0 0 " (PLOT_SIZE[0]) " " (PLOT_SIZE[1]) } role="img" aria-label=(measure.title) {
                @for value in round_ticks(top, 4.0) {
                    line x1=(LEFT) x2=(RIGHT) y1=(y(value)) y2=(y(value)) {}
                    text x=(LEFT) y=(y(value)) dx="-5" dy="3" text-anchor="end" { (value) }
                }
                @for frame in round_ticks(last, 8.0) {
                    text x=(x(frame)) y=(BOTTOM) dy="13" text-anchor="middle" { (frame) }
                }
                @if let Some(limit) = limit { line.limit x1=(LEFT) x2=(RIGHT) y1=(y(limit)) y2=(y(limit)) {} }
                @for (piece, values) in &curves {
                    polyline stroke=(colour(*piece)) points={
                        @for (frame, &value) in values.iter().enumerate() { (x(frame as f64)) "," (y(value)) " " }
                    } {}
                }
            }
            figcaption {
                (measure.title) ", by frame"
                @for (piece, _) in &curves { " " span style={ "color: " (colour(*piece)) } { (pieces[*piece].name) } }
            }
        }
    })
}
