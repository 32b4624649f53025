//! Sheets of several outfits: a line-up, a catalogue and a sheet of heads.

use glam::Vec2;

use super::page::{SheetCell, SheetRow, VerdictBadge};
use super::rows::{self, BACK, Ball, Crop, FRONT, Figure, THREE_QUARTER, VIEWS, View};
use super::{Options, Sheet, Subject};
use crate::check::{Verdict, distance_scale};
use crate::findings::counted;
use crate::geometry::Bounds;
use crate::render::scene::{front_yaw, posed_points};
use crate::render::{Camera, Scene};
use crate::wardrobe::{self, Cell};
use crate::{Error, Result};

/// A line-up is seen from the front, three-quarter and back; the side shows little of a look.
const LINE_UP_VIEWS: [View; 3] = [FRONT, THREE_QUARTER, BACK];

/// The side of a cell on a catalogue or a sheet of heads, in screen heights.
const SMALL_SIDE: f32 = 0.26;
/// How many cells make a row of a catalogue.
const CATALOGUE_COLUMNS: usize = 8;

/// A catalogue's cell shows at least this much of a 1.8 m body, in metres, to say where a piece is.
const MIN_CATALOGUE_SPAN: f32 = 0.55;

/// A catalogue's cell frames a ball of this many times the piece's longest side: half, and a
/// margin.
const CATALOGUE_RADIUS: f32 = 0.62;

/// A catalogue's camera is a little short of three-quarter and a little above level, in radians.
const CATALOGUE_YAW: f32 = THREE_QUARTER.yaw * 0.7;
const CATALOGUE_PITCH: f32 = 0.15;

impl Sheet {
    /// Several outfits side by side on one floor and at one scale: the front, three-quarter and
    /// back from the first distance, and the front from each other.
    pub fn line_up(title: &str, subjects: &[Subject], options: &Options) -> Result<Self> {
        let mut sheet = Self::of_many(title, subjects, options)?;
        let scenes = scenes_of(subjects, options)?;
        let first = &subjects[0];
        let mut facts = vec![first.describe(first.resolve(&options.moment)?)];
        facts.extend(first.extent_of_check());
        sheet.notes.push(facts.join("  ·  "));
        sheet.notes.extend(sign_off_lines(subjects));
        let mut figures: Vec<Figure> = scenes.iter().map(|scene| Figure::of(&[scene])).collect();
        let box_of = |figure: &Figure| Bounds::of(figure.points.iter().copied());
        let eye_level =
            figures.iter().map(|figure| box_of(figure).size().y).fold(0.0, f32::max) / 2.0;
        for figure in &mut figures {
            figure.target.y = box_of(figure).min.y + eye_level;
        }

        // Every outfit is cropped in every row first, so that a column can be as wide as its
        // widest.
        let mut crops: Vec<(String, Vec<Crop>)> = Vec::new();
        for (number, &asked) in options.distances.iter().enumerate() {
            let views: &[View] = if number == 0 { &LINE_UP_VIEWS } else { &[FRONT] };
            let (distance, words) =
                rows::holding_distance(&Vec::from_iter(&figures), views, asked, options);
            for &view in views {
                let row =
                    figures.iter().map(|figure| figure.crop(view, distance, options)).collect();
                crops.push((format!("{}, at {words}", view.name), row));
            }
        }
        let width =
            |index: usize| crops.iter().map(|(_, row)| row[index].size.x).fold(0.0, f32::max);
        for (label, row) in &crops {
            let height = row.iter().map(|crop| crop.size.y).fold(0.0, f32::max);
            let cell = |index: usize| {
                subjects[index].with_verdict(row[index].cell(
                    &scenes[index],
                    Vec2::new(width(index), height),
                    &subjects[index].name,
                ))
            };
            sheet.rows.push(SheetRow::new(
                label.clone(),
                height as u32,
                (0..scenes.len()).map(cell),
            ));
        }
        Ok(sheet)
    }

    /// A small picture of each outfit, framed on what it wears, with its verdict. Outfits on one
    /// body that follow one another share a heading.
    pub(crate) fn catalogue(title: &str, subjects: &[Subject], options: &Options) -> Result<Self> {
        let mut sheet = Self::of_many(title, subjects, options)?;
        let side = (SMALL_SIDE * options.screen_height as f32) as u32;
        sheet.notes.extend(sign_off_lines(subjects));
        for group in subjects.chunk_by(|a, b| a.outfit.body().name() == b.outfit.body().name()) {
            let framed = |subject: &Subject| {
                // A wardrobe's bodies need not all have the clip that is on show.
                let scene =
                    subject.scene(subject.resolve(&options.moment).unwrap_or_default(), options);
                subject.with_verdict(SheetCell::new(framed_on_pieces(scene), side, &subject.name))
            };
            let cells: Vec<SheetCell> = group.iter().map(framed).collect();
            for (index, cells) in cells.chunks(CATALOGUE_COLUMNS).enumerate() {
                let label = if index == 0 { group[0].outfit.body().name() } else { "" };
                sheet.rows.push(SheetRow::new(label.to_owned(), side, cells.to_vec()));
            }
        }
        Ok(sheet)
    }

    /// A column for each outfit: its head from four sides, then as a player sees it from each
    /// distance.
    pub fn heads(title: &str, subjects: &[Subject], options: &Options) -> Result<Self> {
        /// Most styles fit in this many times the ball round the head, and so are all seen at one
        /// scale.
        const ROOM_FOR_HAIR: f32 = 1.15;
        /// The head itself fills this share of the ball round it.
        const HEAD_SHARE: f32 = 0.7;
        /// Larger hair is framed by this many times its longest side: half, and a margin.
        const LARGE_HAIR_RADIUS: f32 = 0.58;
        let mut sheet = Self::of_many(title, subjects, options)?;
        let side = (SMALL_SIDE * options.screen_height as f32) as u32;
        let labels = VIEWS
            .map(|view| view.name.to_owned())
            .into_iter()
            .chain(options.distances.iter().map(|distance| format!("At {distance} m")));
        let mut rows: Vec<(String, Vec<SheetCell>)> =
            labels.map(|label| (label, Vec::new())).collect();
        for (subject, scene) in subjects.iter().zip(scenes_of(subjects, options)?) {
            let body = scene.outfit.body();
            let Ball { centre, radius } =
                rows::ball_round_bone(body, &scene.pose, body.humanoid()?.head);
            let hair = scene
                .outfit
                .pieces()
                .iter()
                .filter(|piece| piece.is_hair())
                .flat_map(|piece| piece.meshes());
            let head = [-1.0, 1.0].map(|side| centre + side * HEAD_SHARE * radius);
            let all = Bounds::of(
                hair.flat_map(|mesh| crate::pose::vertices(mesh, &scene.pose)).chain(head),
            );
            let hair_radius = LARGE_HAIR_RADIUS * all.size().max_element();
            let ball =
                Ball { centre: all.centre(), radius: (radius * ROOM_FOR_HAIR).max(hair_radius) };
            let far = options.distances.iter().map(|distance| {
                Crop::new(&[], centre, front_yaw(body), distance * distance_scale(body), options)
                    .cell(&scene, Vec2::splat(side as f32), "")
            });
            let column = rows::views_round(&scene, ball, side).chain(far);
            for (index, (cell, (_, row))) in column.zip(&mut rows).enumerate() {
                // Only the top of a column is captioned.
                row.push(if index == 0 {
                    subject.with_verdict(SheetCell::new(cell.scene, side, &subject.name))
                } else {
                    SheetCell::new(cell.scene, side, "")
                });
            }
        }
        sheet.rows =
            rows.into_iter().map(|(label, cells)| SheetRow::new(label, side, cells)).collect();
        Ok(sheet)
    }

    /// A sheet with no rows yet, whose verdict counts how many of the subjects fail.
    fn of_many(title: &str, subjects: &[Subject], options: &Options) -> Result<Self> {
        options.validate()?;
        if subjects.is_empty() {
            return Err(Error::input("there is nothing to put on the sheet"));
        }
        let mut sheet = Self::titled(title, options, subjects.iter().find_map(Subject::report));
        sheet.verdict = badge_of_many(subjects);
        Ok(sheet)
    }
}

/// Counts the subjects that fail or were sent back or, with none, those that pass.
fn badge_of_many(subjects: &[Subject]) -> Option<VerdictBadge> {
    let verdicts: Vec<Verdict> = subjects.iter().filter_map(Subject::verdict).collect();
    let checked = verdicts.len();
    let verdict = *verdicts.iter().max()?;
    let count = verdicts.iter().filter(|&&own| own == verdict).count();
    let sent_back = subjects.iter().filter(|subject| subject.is_sent_back()).count();
    let text = match verdict {
        Verdict::Red if sent_back > 0 => {
            format!("{count} of {checked} fail, {sent_back} sent back")
        }
        Verdict::Red => format!("{count} of {checked} fail"),
        _ if sent_back > 0 => format!("{sent_back} of {checked} sent back"),
        Verdict::Amber => format!("All {checked} pass, {count} with things to look at"),
        Verdict::Green => format!("All {checked} pass"),
    };
    Some(VerdictBadge { verdict: if sent_back > 0 { Verdict::Red } else { verdict }, text })
}

/// A line for each piece that was sent back or has a reviewer's words, and one that counts the approvals.
fn sign_off_lines(subjects: &[Subject]) -> Vec<String> {
    let cells = subjects.iter().flat_map(|subject| &subject.remarks.sign_offs);
    let is_approved = |cell: &&Cell| cell.verdict == Some(wardrobe::Verdict::Approved);
    let approved = cells.clone().filter(is_approved).count();
    let spoken = cells.filter(|cell| !is_approved(cell) || !cell.note.is_empty());
    let line = |cell: &Cell| {
        Some(format!("{} on {}, {}", cell.piece, cell.body, cell.sign_off_in_words()?))
    };
    let notes = subjects.iter().flat_map(|subject| &subject.remarks.notes);
    let notes = notes.map(|note| {
        format!("Note on {} ({}): {}", note.body, note.byline(), note.text.replace('\n', " "))
    });
    let approvals = (approved > 0).then(|| format!("{} approved", counted(approved, "fit")));
    approvals.into_iter().chain(spoken.filter_map(line)).chain(notes).collect()
}

/// The scene from a little to one side, close on what is worn.
pub(crate) fn framed_on_pieces(scene: Scene) -> Scene {
    let body = scene.outfit.body();
    let worn = scene.outfit.pieces().iter().flat_map(|piece| piece.meshes());
    let worn = Bounds::of(worn.flat_map(|mesh| crate::pose::vertices(mesh, &scene.pose)));
    let bounds = if worn == Bounds::EMPTY {
        Bounds::of(posed_points(&scene.outfit, &scene.pose))
    } else {
        worn
    };
    let span = bounds.size().max_element().max(MIN_CATALOGUE_SPAN * body.scale());
    let yaw = front_yaw(body) + CATALOGUE_YAW;
    let camera = Camera::framing(bounds.centre(), CATALOGUE_RADIUS * span, yaw, CATALOGUE_PITCH);
    Scene { camera, ..scene }
}

/// Each subject in the pose that the options choose.
fn scenes_of(subjects: &[Subject], options: &Options) -> Result<Vec<Scene>> {
    subjects
        .iter()
        .map(|subject| Ok(subject.scene(subject.resolve(&options.moment)?, options)))
        .collect()
}
