//! All that a report says of one outfit.

use maud::{Markup, html};

use super::pictures::Photographer;
use super::{charts, class_of};
use crate::check::{CheckedLevel, Report, Spot, Verdict};
use crate::findings::{Note, counted, size_of_spot, standing_of_spot, verdict_of};
use crate::outfit::REST_NAME;
use crate::render::sheet::{Moment, Options, Sheet, Subject, VerdictBadge};
use crate::wardrobe::{self, Dressed};
use crate::warning::Warning;
use crate::{Error, Progress, Result, check};

/// The pictures are cut from a screen this many pixels high, at which four of them fill a page's width.
const SCREEN_HEIGHT: u32 = 800;
/// The side of a note's picture, in pixels.
const NOTE_SIDE: u32 = 480;
/// No more spots than this are listed, since nobody reads on and the count says the rest.
const MAX_LISTED_SPOTS: usize = 20;

/// An outfit, checked, with what it was before its fits.
pub(crate) struct Chapter {
    pub title: String,
    subject: Subject,
    before: Option<Subject>,
    /// Those of loading and dressing. The check has its own.
    warnings: Vec<Warning>,
}

impl Chapter {
    pub fn new(
        title: &str,
        dressed: Dressed,
        before: Option<Dressed>,
        progress: &Progress,
    ) -> Result<Self> {
        let warnings = dressed.warning_details.clone();
        let subject = Subject::of_dressed(dressed, true, progress)?;
        let before =
            before.map(|before| Subject::of_dressed(before, true, progress)).transpose()?;
        Ok(Self {
            title: title.to_owned(),
            subject,
            before: before.map(Subject::without_remarks),
            warnings,
        })
    }

    /// Fails where [`check::check`] would: if nothing is worn, or a piece is nowhere near the body.
    pub fn require_checkable(&self) -> Result<()> {
        let is_bare = || {
            Error::input(format!(
                "{} wears nothing, so there is nothing to report",
                self.subject.name
            ))
        };
        self.subject.drawn_check().ok_or_else(is_bare)?.checker.require_all_on_body()
    }

    pub(super) fn passed(&self) -> bool {
        self.subject.report().is_none_or(|report| report.passed)
    }

    pub(super) fn badge(&self) -> Option<VerdictBadge> {
        self.subject.badge()
    }

    /// Everything under the chapter's heading.
    pub(super) fn contents(&self, photographer: &mut Photographer) -> Result<Markup> {
        let Some((check, report)) = self.subject.drawn_check().zip(self.subject.report()) else {
            return Ok(html! { p.faint { "Nothing is worn, so nothing was checked." } });
        };
        photographer.prepare(check.checker.outfit());
        let mut warnings = self.warnings.clone();
        warnings.extend(
            report.warning_details.iter().filter(|own| !self.warnings.contains(own)).cloned(),
        );
        Ok(html! {
            (self.facts(report))
            (self.pieces(report))
            (self.notes(photographer)?)
            (self.pictures(check, photographer)?)
            (spots(report))
            h3 { "Every clip, worst first" }
            (charts::clips(check))
            @if !warnings.is_empty() {
                h3 { "Warnings" }
                ul.amber { @for warning in &warnings { li { (warning.briefly()) } } }
            }
        })
    }

    fn facts(&self, report: &Report) -> Markup {
        html! {
            p.faint {
                "On " (report.body) ", " (self.subject.extent_of_check().unwrap_or_default()) ". "
                "Skin fails from " (report.limit_mm) " mm deep, or " (report.area_limit_cm2) " cm²."
                @for sentence in report.own_bones() { " " (sentence) "." }
                @if let Some(level) = report.lod { " The pictures and the clips are of LOD " (level) "." }
            }
            @if let Some(before) = self.before.as_ref().and_then(Subject::report) {
                p { "Before fitting: " span class=(class_of(before.verdict)) { (verdict_of(before)) } }
            }
        }
    }

    fn pieces(&self, report: &Report) -> Markup {
        let sign_offs = &self.subject.remarks.sign_offs;
        html! {
            div.scrolls { table {
                tr {
                    th { "Piece" } th { "Verdict" } th { "Triangles" }
                    @if !sign_offs.is_empty() { th { "Sign-off" } }
                }
                @for piece in &report.pieces {
                    tr {
                        td { (piece.name) }
                        td class=(class_of(piece.verdict)) {
                            (piece.verdict.words())
                            @if piece.judged_masked { ", with its mask on" }
                        }
                        td { (piece.triangles) }
                        @if !sign_offs.is_empty() {
                            @let cell = sign_offs.iter().find(|cell| cell.piece == piece.name);
                            td.words.red[cell.is_some_and(|cell| cell.verdict == Some(wardrobe::Verdict::SentBack))] {
                                (cell.and_then(wardrobe::Cell::sign_off_in_words).unwrap_or_default())
                            }
                        }
                    }
                }
            } }
        }
    }

    fn notes(&self, photographer: &mut Photographer) -> Result<Markup> {
        let notes = &self.subject.remarks.notes;
        Ok(html! {
            @if !notes.is_empty() {
                h3 { "Notes" }
                div.squares { @for note in notes { (noted(&self.subject, note, photographer)?) } }
            }
        })
    }

    /// The turnaround and the close-ups, and then the same places before and after the fits.
    fn pictures(&self, check: &CheckedLevel, photographer: &mut Photographer) -> Result<Markup> {
        let subject = self.subject.clone().without_remarks();
        let options = options_for(&check.report);
        let now = photographer.rows_of(&Sheet::review(&subject, &options)?)?;
        let Some(before) = &self.before else { return Ok(now) };
        let compared = photographer.rows_of(&Sheet::before_and_after(
            before,
            &subject,
            &Options { moment: Moment::Worst, ..options },
        )?)?;
        Ok(html! { (now) (compared) })
    }
}

/// How an outfit is pictured: from the nearest that a player stands, and with masks on if it is judged so.
fn options_for(report: &Report) -> Options {
    let mut options = Options {
        distances: vec![check::VIEW_DISTANCES[0]],
        screen_height: SCREEN_HEIGHT,
        ..Options::default()
    };
    options.style.masks = report.pieces.iter().any(|piece| piece.judged_masked);
    options
}

/// A note under what its author saw.
pub(super) fn noted(
    subject: &Subject,
    note: &Note,
    photographer: &mut Photographer,
) -> Result<Markup> {
    let options = subject.report().map(options_for).unwrap_or_default();
    Ok(html! {
        div.note {
            @if let Some(scene) = subject.scene_of_note(note, &options) {
                (photographer.square(&scene, NOTE_SIDE, "The view that the note is pinned to")?)
            }
            (words_of_note(note))
        }
    })
}

pub(super) fn words_of_note(note: &Note) -> Markup {
    html! { p.words { (note.text) } p.faint { (note.byline()) } }
}

/// The spots that fail, are to be looked at or were accepted.
fn spots(report: &Report) -> Markup {
    let listed: Vec<&Spot> = report
        .spots
        .iter()
        .filter(|spot| spot.verdict != Verdict::Green || spot.accepted)
        .collect();
    html! {
        @if !listed.is_empty() {
            h3 { (counted(listed.len(), "spot")) }
            div.scrolls { table {
                tr { th { "Verdict" } th { "Size" } th { "Piece" } th { "At" } th { "Worst in" } th { "Why" } }
                @for spot in listed.iter().take(MAX_LISTED_SPOTS) {
                    tr {
                        td class=(class_of(spot.verdict)) { (if spot.fails { "fails" } else { standing_of_spot(spot) }) }
                        td { (size_of_spot(spot)) }
                        td { (spot.piece) }
                        td { (spot.bone) }
                        td { (spot.clip) @if spot.clip != REST_NAME { ", frame " (spot.frame) } }
                        td.words { (spot.explanation) }
                    }
                }
            } }
            @if listed.len() > MAX_LISTED_SPOTS { p.faint { "These are the worst " (MAX_LISTED_SPOTS) "." } }
        }
    }
}
