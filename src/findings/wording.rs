//! The words for counts, spots and verdicts, shared by the window and the sheets.

use crate::check::{Kind, Report, Spot, Verdict};
use crate::outfit::at_levels;

/// A count and its noun, such as "1 spot" or "3 spots". The noun's plural must end in a plain "s".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{count} {noun}{ending}")
}

/// How bad a spot is, in a word or two: "6.2 mm", "14 cm²" or "hole".
pub(crate) fn size_of_spot(spot: &Spot) -> String {
    // A small area would round to nothing.
    let decimals = usize::from(spot.area_cm2 < 1.0);
    let area = format!("{:.decimals$} cm²", spot.area_cm2.max(0.1));
    match spot.kind {
        Kind::Skin => format!("{:.1} mm", spot.depth_mm),
        Kind::Area => area,
        Kind::Hole => "hole".to_owned(),
        Kind::LayerArea => format!("{area} layer"),
        Kind::Crease => format!("{area} creased"),
        Kind::OffBody => "not on the body".to_owned(),
        _ => format!("{:.1} mm {}", spot.depth_mm, spot.kind.name().replace('_', " ")),
    }
}

/// Where a spot stands, in a word or two; empty if it fails.
pub(crate) fn standing_of_spot(spot: &Spot) -> &'static str {
    match spot.verdict {
        Verdict::Red => "",
        Verdict::Amber => "to look at",
        Verdict::Green if spot.accepted => "accepted",
        Verdict::Green if spot.speck => "speck",
        Verdict::Green => "does not fail",
    }
}

/// How many pixels a spot covers from each of some distances, such as "310 px at 2 m, 50 at 5 m".
pub(crate) fn pixels_in_words(distances: &[f32], pixels: &[u32]) -> String {
    let units = std::iter::once(" px").chain(std::iter::repeat(""));
    let each = distances.iter().zip(pixels).zip(units);
    let each: Vec<String> =
        each.map(|((distance, pixels), unit)| format!("{pixels}{unit} at {distance} m")).collect();
    each.join(", ")
}

/// Why a report that passes is amber, such as "2 spots; only the rest pose was judged".
pub(crate) fn things_to_look_at(report: &Report) -> String {
    let spots = report.spots.iter().filter(|spot| spot.verdict == Verdict::Amber).count();
    let spots = (spots > 0).then(|| counted(spots, "spot"));
    Vec::from_iter(spots.into_iter().chain(report.concerns.clone())).join("; ")
}

/// A report's verdict with its main reason, such as "Fails: 3 spots, worst 6.2 mm".
pub(crate) fn verdict_of(report: &Report) -> String {
    let failing: Vec<&Spot> = report.spots.iter().filter(|spot| spot.fails).collect();
    let accepted = report.spots.iter().filter(|spot| spot.accepted).count();
    let fails = format!("Fails{}", at_levels(report.failing_levels(None)));
    let passes = match report.levels[..] {
        [] => format!("Passes{}", at_levels(report.lod)),
        _ => "Passes at every level".to_owned(),
    };
    match failing.first() {
        Some(worst) if worst.kind == Kind::OffBody => {
            format!("{fails}: {} is not on the body", worst.piece)
        }
        Some(worst) => {
            format!("{fails}: {}, worst {}", counted(failing.len(), "spot"), size_of_spot(worst))
        }
        None if !report.passed => format!("{fails}: a piece is not on the body"),
        None if report.verdict == Verdict::Amber => {
            format!("{passes}, with things to look at: {}", things_to_look_at(report))
        }
        None if accepted > 0 => format!("{passes}, with {} accepted", counted(accepted, "spot")),
        None => passes,
    }
}

#[cfg(test)]
mod tests {
    use super::counted;

    #[test]
    fn only_one_of_a_thing_is_singular() {
        assert_eq!(
            [0, 1, 21].map(|count| counted(count, "spot")),
            ["0 spots", "1 spot", "21 spots"]
        );
    }
}
