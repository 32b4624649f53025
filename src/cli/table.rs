//! Reports as tables that a person can read.

use unicode_width::UnicodeWidthStr;

use crate::check::{ClipReport, PieceReport, Report, Spot, VIEW_DISTANCES, Verdict};
use crate::findings::{counted, standing_of_spot, things_to_look_at};
use crate::outfit::at_levels;

/// More spots than this are left to the JSON and the window.
const SPOTS_SHOWN: usize = 10;

/// Lines of columns. The first `labels` columns are set left and the rest, being numbers, right.
pub(super) fn columns(rows: &[Vec<String>], labels: usize) -> String {
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.width().max(*width);
        }
    }
    let mut text = String::new();
    for row in rows {
        let mut line = String::new();
        for (column, (cell, &width)) in row.iter().zip(&widths).enumerate() {
            let padding = padding(cell, width);
            line += &if column < labels {
                format!("  {cell}{padding}")
            } else {
                format!("  {padding}{cell}")
            };
        }
        text += line.trim_end();
        text.push('\n');
    }
    text
}

/// The spaces that bring some text to a width on a terminal, where a Japanese letter takes two cells.
pub(super) fn padding(text: &str, width: usize) -> String {
    " ".repeat(width.saturating_sub(text.width()))
}

/// A line for each piece that has bones of its own, which says what moved them.
pub(super) fn own_bones(report: &Report) -> String {
    let lines = report.own_bones().map(|sentence| format!("{sentence}\n"));
    lines.collect()
}

pub(super) fn report(report: &Report) -> String {
    let Report { body, scale, limit_mm, area_limit_cm2, .. } = report;
    let mut text =
        format!("{body}: scale {scale:.3}, limits {limit_mm} mm and {area_limit_cm2} cm2\n");
    for source in report.clip_sources.iter().filter(|source| source.name != *body) {
        text += &format!("{} ({}): {}\n", source.name, source.clips.len(), source.binding.words());
    }
    text += &own_bones(report);
    for level in report.each_level() {
        for piece in &level.pieces {
            text += &piece_table(piece);
        }
        if !level.spots.is_empty() {
            text += &spot_table(&level.spots, level.lod);
        }
    }
    text + "\n" + &verdict(report)
}

pub(super) fn verdict(report: &Report) -> String {
    let poses: usize = report.clips.iter().map(|clip| clip.frames).sum();
    let mut failing = Vec::new();
    for (index, piece) in report.pieces.iter().enumerate().filter(|(_, piece)| !piece.passed) {
        failing.push(format!("{}{}", piece.name, at_levels(report.failing_levels(Some(index)))));
    }
    let levels = at_levels(report.each_level().iter().filter_map(|level| level.lod));
    let checked = format!("{poses} pose{} checked{levels}", if poses == 1 { "" } else { "s" });
    match failing[..] {
        [] if report.verdict == Verdict::Amber => {
            format!("PASSED ({checked}), with things to look at: {}", things_to_look_at(report))
        }
        [] => format!("PASSED ({checked})"),
        _ => format!("FAILED: {} ({checked})", failing.join(", ")),
    }
}

/// One column of a piece's table.
struct Column {
    title: &'static str,
    cell: fn(&ClipReport) -> String,
}

fn piece_table(piece: &PieceReport) -> String {
    let any = |has: fn(&ClipReport) -> bool| piece.clips.iter().any(has);
    let mut shown = vec![
        Column {
            title: "clip",
            cell: |clip| format!("{}{}", clip.name, if clip.excused { " (excused)" } else { "" }),
        },
        Column { title: "frames", cell: |clip| clip.frames.to_string() },
        Column { title: "faults", cell: |clip| clip.faults.to_string() },
        Column { title: "worst mm", cell: |clip| format!("{:.1}", clip.worst_mm) },
        Column { title: "area cm2", cell: |clip| format!("{:.1}", clip.area_cm2) },
        Column { title: "contacts", cell: |clip| clip.contacts.to_string() },
    ];
    if any(|clip| clip.layer_faults > 0) {
        shown.push(Column { title: "layer faults", cell: |clip| clip.layer_faults.to_string() });
    }
    if any(|clip| clip.layer_area_cm2 > 0.0) {
        shown.push(Column {
            title: "layer cm2",
            cell: |clip| format!("{:.1}", clip.layer_area_cm2),
        });
    }
    if any(|clip| clip.stretched + clip.creased > 0) {
        shown.push(Column { title: "stretched", cell: |clip| clip.stretched.to_string() });
        shown.push(Column { title: "creased", cell: |clip| clip.creased.to_string() });
    }
    if any(|clip| clip.holes > 0) {
        shown.push(Column { title: "holes", cell: |clip| clip.holes.to_string() });
    }
    if piece.judged_masked || any(|clip| clip.masked_faults != clip.faults) {
        shown.push(Column { title: "faults masked", cell: |clip| clip.masked_faults.to_string() });
    }
    let mut rows = vec![shown.iter().map(|column| column.title.to_owned()).collect()];
    rows.extend(
        piece.clips.iter().map(|clip| shown.iter().map(|column| (column.cell)(clip)).collect()),
    );
    let verdict = if piece.passed { piece.verdict.words() } else { "FAILS" };
    let judged = if piece.judged_masked { ", judged with masks on" } else { "" };
    format!("\n{} {verdict}{}{judged}\n{}", piece.name, at_levels(piece.lod), columns(&rows, 1))
}

/// The worst spots, each with its cause, and a line for the specks.
fn spot_table(spots: &[Spot], level: Option<u8>) -> String {
    let (specks, others): (Vec<&Spot>, Vec<&Spot>) = spots.iter().partition(|spot| spot.speck);
    let shown = &others[..others.len().min(SPOTS_SHOWN)];
    let mut head =
        ["piece", "kind", "bone", "clip", "frame", "mm", "cm2"].map(str::to_owned).to_vec();
    if spots.iter().any(|spot| spot.view.is_some()) {
        head.extend(VIEW_DISTANCES.map(|distance| format!("px at {distance} m")));
    }
    let mut rows = vec![head];
    for spot in shown {
        let mut row = vec![
            spot.piece.clone(),
            spot.kind.name().to_owned(),
            spot.bone.clone(),
            spot.clip.clone(),
            spot.frame.to_string(),
            format!("{:.1}", spot.depth_mm),
            format!("{:.1}", spot.area_cm2),
        ];
        row.extend(spot.view.iter().flat_map(|view| &view.pixels).map(u32::to_string));
        row.push(standing_of_spot(spot).to_owned());
        rows.push(row);
    }

    let mut text =
        format!("\nWorst spots{} ({} of {})\n", at_levels(level), shown.len(), spots.len());
    let table = columns(&rows, 4);
    let mut lines = table.lines().filter(|_| !shown.is_empty());
    text.extend(lines.next().map(|head| format!("{head}\n")));
    for (line, spot) in lines.zip(shown) {
        text += &format!("{line}\n      {}\n", spot.explanation);
    }
    if !specks.is_empty() {
        text += &format!("  {}, too small to see\n", counted(specks.len(), "speck"));
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn wide_letters_keep_columns_in_line() {
        let rows = [["上着", "7"], ["vests", "12"]].map(|row| row.map(str::to_owned).to_vec());
        assert_eq!(super::columns(&rows, 1), "  上着    7\n  vests  12\n");
    }
}
