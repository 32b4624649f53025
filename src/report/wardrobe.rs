//! The report on a whole wardrobe: its grid, what has changed since it was approved, and its looks.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::chapter::{noted, words_of_note};
use super::pictures::Photographer;
use super::{Chapter, HtmlReport, page, pill};
use crate::check::Verdict;
use crate::findings::{counted, size_of_spot};
use crate::formats::{file_name, resolved};
use crate::outfit::{Look, Outfit, Slot};
use crate::render::Scene;
use crate::render::sheet::{Subject, VerdictBadge, framed_on_pieces};
use crate::wardrobe::{Cell, Dressed, State, Status, Wardrobe};
use crate::{Progress, Result};

/// The sides, in pixels, of a picture in the grid and of one that shows a change.
const THUMBNAIL_SIDE: u32 = 160;
const CHANGE_SIDE: u32 = 400;

/// The pictures of a wardrobe's fits, each alone on its body.
#[derive(Default)]
struct FitPictures {
    /// By the names of the body and the piece.
    thumbnails: BTreeMap<(String, String), Markup>,
    /// An entry for each fit that has changed since it was approved.
    changes: Vec<Markup>,
}

impl HtmlReport {
    /// `dress` puts a look on its body, with whatever the caller changes of its clips and its rule.
    pub fn of_wardrobe(
        wardrobe: &Wardrobe,
        dress: impl Fn(&Look) -> Result<Dressed>,
        progress: &Progress,
    ) -> Result<Self> {
        let mut photographer = Photographer::new(progress);
        let cells = wardrobe.grid()?;
        let pictures = picture_fits(wardrobe, &cells, &mut photographer)?;

        let mut failing_looks = 0;
        let mut chapters = Vec::new();
        let mut index = Vec::new();
        let needs_work =
            cells.iter().filter(|cell| matches!(cell.status(), Status::Fails | Status::SentBack));
        let looks = wardrobe.looks().iter().cloned().chain(needs_work.map(look_of_cell));
        for (number, look) in looks.enumerate() {
            progress.advance(0)?;
            let (badge, contents, passed) = match dress(&look) {
                Ok(dressed) => {
                    let chapter = Chapter::new(&look.name, dressed, None, progress)?;
                    (chapter.badge(), chapter.contents(&mut photographer)?, chapter.passed())
                }
                Err(error) => {
                    let badge =
                        VerdictBadge { verdict: Verdict::Red, text: "Cannot be worn".to_owned() };
                    (Some(badge), html! { p.red { (error) } }, false)
                }
            };
            failing_looks += usize::from(!passed && number < wardrobe.looks().len());
            let verdict =
                html! { @if let Some(badge) = &badge { (pill(badge.verdict, &badge.text)) } };
            index.push(html! { tr { td { a href={ "#outfit-" (number) } { (look.name) } } td { (verdict) } } });
            chapters.push(html! {
                section id={ "outfit-" (number) } { header { h2 { (look.name) } (verdict) } (contents) }
            });
        }

        let contents = html! {
            section {
                @if !pictures.changes.is_empty() {
                    h3 { "Changed since the last approval" }
                    @for change in &pictures.changes { (change) }
                } @else if cells.iter().any(|cell| cell.last_approval.is_some()) {
                    p.faint { "No approved fit has changed since its approval." }
                }
                (sign_offs(&cells))
                (notes(wardrobe, &dress, &mut photographer)?)
                @if !index.is_empty() {
                    h3 { "Looks, and fits that need work" }
                    table { @for line in &index { (line) } }
                }
                h3 { "Every fit" }
                (grid(wardrobe, &cells, &pictures))
                (clashes(&cells))
            }
            @for chapter in &chapters { (chapter) }
        };
        let title = file_name(&resolved(wardrobe.root())).to_string();
        Ok(Self {
            page: page(&title, Some(&badge_of(&cells, failing_looks)), &contents),
            passed: failing_looks == 0 && cells.iter().all(|cell| cell.state == State::Passed),
            warnings: photographer.into_warnings(),
        })
    }
}

/// A cell's piece in the company in which it is worst.
fn look_of_cell(cell: &Cell) -> Look {
    let look = Look::new(&cell.body, cell.worn_with.iter().chain([&cell.piece]));
    Look { name: format!("{} on {}", cell.piece, cell.body), ..look }
}

/// Counts the cells of each status. It is green only once every fit is approved.
fn badge_of(cells: &[Cell], failing_looks: usize) -> VerdictBadge {
    let mut statuses: Vec<Status> = cells.iter().map(Cell::status).collect();
    statuses.sort();
    let mut counts = Vec::from_iter(
        statuses.chunk_by(Status::eq).map(|alike| format!("{}: {}", alike[0].word(), alike.len())),
    );
    counts.extend((failing_looks > 0).then(|| format!("looks that fail: {failing_looks}")));
    let is_held_up = |status: &Status| {
        matches!(status, Status::Unbuilt | Status::Stale | Status::Fails | Status::SentBack)
    };
    let awaits_review = statuses.iter().any(|&status| status != Status::Approved);
    VerdictBadge {
        verdict: Verdict::of(failing_looks > 0 || statuses.iter().any(is_held_up), awaits_review),
        text: format!("{}  ·  {}", counted(cells.len(), "fit"), counts.join("  ·  ")),
    }
}

fn class_of_status(status: Status) -> &'static str {
    match status {
        Status::Unbuilt | Status::Stale => "faint",
        Status::Fails | Status::SentBack => "red",
        Status::NeedsLook => "amber",
        Status::Unreviewed => "blue",
        Status::Approved => "green",
    }
}

/// Pictures one fit at a time, since all of a wardrobe's textures may not fit in memory.
fn picture_fits(
    wardrobe: &Wardrobe,
    cells: &[Cell],
    photographer: &mut Photographer,
) -> Result<FitPictures> {
    let mut pictures = FitPictures::default();
    photographer.progress.begin("Picturing the fits", cells.len());
    for cells in cells.chunk_by(|a, b| a.body == b.body) {
        let source = wardrobe.body(&cells[0].body)?;
        let bare = wardrobe.load_body(source)?.bare;
        let scene_of = |piece| {
            let mut outfit: Outfit = bare.clone();
            outfit.add(piece);
            framed_on_pieces(Scene::new(outfit, bare.body().skeleton().rest().clone()))
        };
        for cell in cells {
            photographer.progress.advance(1)?;
            // The cell's word tells of a file that is missing or cannot be read.
            let Ok(piece) = wardrobe.load_fitted(bare.body(), source, wardrobe.piece(&cell.piece)?)
            else {
                continue;
            };
            let now = scene_of(piece);
            let thumbnail = photographer.square(&now, THUMBNAIL_SIDE, "")?;
            pictures.thumbnails.insert((cell.body.clone(), cell.piece.clone()), thumbnail);
            let Some(approval) = cell.lapsed_approval() else { continue };
            let approved = wardrobe.load_approved(bare.body(), cell).map(scene_of);
            pictures.changes.push(html! {
                p {
                    (cell.piece) " on " (cell.body) " has another shape than was approved"
                    @if !approval.by.words().is_empty() { " (" (approval.by.words()) ")" }
                    ". Now: " span class=(class_of_status(cell.status())) { (cell.status().word()) } "."
                }
                div.squares {
                    @if let Some(approved) = approved {
                        figure {
                            (photographer.square(&Scene { camera: now.camera, ..approved }, CHANGE_SIDE, "As approved")?)
                            figcaption { "As approved" }
                        }
                    }
                    figure { (photographer.square(&now, CHANGE_SIDE, "Now")?) figcaption { "Now" } }
                }
            });
        }
    }
    Ok(pictures)
}

fn grid(wardrobe: &Wardrobe, cells: &[Cell], pictures: &FitPictures) -> Markup {
    let mut pieces = Vec::from_iter(wardrobe.pieces().iter().filter(|piece| piece.is_drawn()));
    pieces.sort_by_key(|piece| (Slot::rank(&piece.folder), &piece.folder, &piece.name));
    html! {
        div.scrolls { table.grid {
            tr { th {} @for body in wardrobe.bodies() { th { (body.name) } } }
            @for piece in pieces {
                tr {
                    th { (piece.name) }
                    @for body in wardrobe.bodies() {
                        @match cells.iter().find(|cell| cell.body == body.name && cell.piece == piece.name) {
                            Some(cell) => td class=(class_of_status(cell.status())) {
                                @if let Some(picture) = pictures.thumbnails.get(&(body.name.clone(), piece.name.clone())) { (picture) }
                                (cell.status().word())
                            },
                            None => td {},
                        }
                    }
                }
            }
        } }
    }
}

/// The sign-offs that stand, with those that send a piece back first.
fn sign_offs(cells: &[Cell]) -> Markup {
    let mut signed =
        Vec::from_iter(cells.iter().filter_map(|cell| {
            Some((Status::from(cell.verdict?), cell, cell.sign_off_in_words()?))
        }));
    signed.sort_by_key(|&(status, ..)| status != Status::SentBack);
    html! {
        @if !signed.is_empty() {
            h3 { "Sign-offs" }
            div.scrolls { table {
                @for (status, cell, words) in signed {
                    tr { td { (cell.piece) " on " (cell.body) } td.words.(class_of_status(status)) { (words) } }
                }
            } }
        }
    }
}

/// Every note, under a picture of what it was made in if that can still be worn.
fn notes(
    wardrobe: &Wardrobe,
    dress: &impl Fn(&Look) -> Result<Dressed>,
    photographer: &mut Photographer,
) -> Result<Markup> {
    let notes = wardrobe.notes()?;
    Ok(html! {
        @if !notes.is_empty() {
            h3 { "Notes" }
            div.squares {
                @for note in &notes {
                    @let wears = note.wears.iter().filter(|name| wardrobe.piece(name).is_ok());
                    @match dress(&Look::new(&note.body, wears)) {
                        Ok(dressed) => (noted(&Subject::unchecked(dressed.outfit), note, photographer)?),
                        Err(_) => div.note { (words_of_note(note)) },
                    }
                }
            }
        }
    })
}

/// Each pair of pieces that share no look, and of which one comes through the other.
fn clashes(cells: &[Cell]) -> Markup {
    let pairs = cells.iter().flat_map(|cell| cell.clashes.iter().map(move |clash| (cell, clash)));
    let pairs = Vec::from_iter(pairs.filter(|(cell, clash)| cell.piece < clash.with));
    html! {
        @if !pairs.is_empty() {
            h3 { "Pieces that clash" }
            details {
                summary { "In " (counted(pairs.len(), "pair")) " that no look wears, one piece comes through the other." }
                div.scrolls { table {
                    @for (cell, clash) in pairs {
                        tr {
                            td { (cell.piece) " and " (clash.with) " on " (cell.body) }
                            td { (size_of_spot(&clash.spot)) " at " (clash.spot.bone) " in " (clash.spot.clip) }
                        }
                    }
                } }
            }
        }
    }
}
