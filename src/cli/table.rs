//! Reports as tables that a person can read.

use crate::check::{ClipReport, PieceReport, Report, Spot};

/// More spots than this are left to the JSON and the window.
const SPOTS_SHOWN: usize = 10;

/// Lines of columns. The first `labels` columns are set left and the rest, being numbers, right.
pub(super) fn columns(rows: &[Vec<String>], labels: usize) -> String {
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max()
    };
    let line = |row: &Vec<String>| {
        let cells = row.iter().enumerate().map(|(column, cell)| {
            let width = width(column).unwrap_or(0);
            if column < labels { format!("  {cell:<width$}") } else { format!("  {cell:>width$}") }
        });
        format!("{}\n", cells.collect::<String>().trim_end())
    };
    rows.iter().map(line).collect()
}

pub(super) fn report(report: &Report) -> String {
    let Report { body, scale, limit_mm, area_limit_cm2, .. } = report;
    let mut text =
        format!("{body}: scale {scale:.3}, limits {limit_mm} mm and {area_limit_cm2} cm2\n");
    for piece in &report.pieces {
        text += &piece_table(piece);
    }
    if !report.spots.is_empty() {
        text += &spot_table(&report.spots);
    }
    text + "\n" + &verdict(report)
}

pub(super) fn verdict(report: &Report) -> String {
    let poses: usize = report.clips.iter().map(|clip| clip.frames).sum();
    let failing: Vec<&str> =
        report.pieces.iter().filter(|piece| !piece.passed).map(|piece| &*piece.name).collect();
    let checked = format!("{poses} pose{} checked", if poses == 1 { "" } else { "s" });
    match failing[..] {
        [] => format!("PASSED ({checked})"),
        _ => format!("FAILED: {} ({checked})", failing.join(", ")),
    }
}

fn piece_table(piece: &PieceReport) -> String {
    type Column = (&'static str, bool, fn(&ClipReport) -> String);
    let any = |has: fn(&ClipReport) -> bool| piece.clips.iter().any(has);
    let masks_help = any(|clip| clip.masked_faults != clip.faults);
    let all: [Column; 9] = [
        ("clip", true, |clip| {
            format!("{}{}", clip.name, if clip.excused { " (excused)" } else { "" })
        }),
        ("frames", true, |clip| clip.frames.to_string()),
        ("faults", true, |clip| clip.faults.to_string()),
        ("worst mm", true, |clip| format!("{:.1}", clip.worst_mm)),
        ("area cm2", true, |clip| format!("{:.1}", clip.area_cm2)),
        ("contacts", true, |clip| clip.contacts.to_string()),
        ("layer faults", any(|clip| clip.layer_faults > 0), |clip| clip.layer_faults.to_string()),
        ("holes", any(|clip| clip.holes > 0), |clip| clip.holes.to_string()),
        ("faults masked", masks_help || piece.judged_masked, |clip| clip.masked_faults.to_string()),
    ];
    let shown = || all.iter().filter(|column| column.1);
    let mut rows = vec![shown().map(|column| column.0.to_owned()).collect()];
    rows.extend(piece.clips.iter().map(|clip| shown().map(|column| column.2(clip)).collect()));
    let verdict = if piece.passed { "passes" } else { "FAILS" };
    let judged = if piece.judged_masked { ", judged with masks on" } else { "" };
    format!("\n{} {verdict}{judged}\n{}", piece.name, columns(&rows, 1))
}

fn spot_table(spots: &[Spot]) -> String {
    let head = ["piece", "kind", "bone", "clip", "frame", "mm", "cm2", ""];
    let mut rows = vec![head.map(str::to_owned).to_vec()];
    rows.extend(spots.iter().take(SPOTS_SHOWN).map(|spot| {
        let standing = match (spot.fails, spot.accepted) {
            (true, _) => "",
            (false, true) => "accepted",
            (false, false) => "reported only",
        };
        vec![
            spot.piece.clone(),
            spot.kind.name().to_owned(),
            spot.bone.clone(),
            spot.clip.clone(),
            spot.frame.to_string(),
            format!("{:.1}", spot.depth_mm),
            format!("{:.1}", spot.area_cm2),
            standing.to_owned(),
        ]
    }));
    format!("\nWorst spots ({} of {})\n{}", rows.len() - 1, spots.len(), columns(&rows, 4))
}
