//! Sheets of several outfits: a line-up, a catalogue and a sheet of heads.

use glam::{Vec2, Vec3};

use super::page::{Cell, Row, Verdict};
use super::rows::{self, Crop, VIEWS};
use super::{Options, Sheet, Subject};
use crate::geometry::Bounds;
use crate::render::scene::{front_yaw, posed_points};
use crate::render::{Camera, Scene};
use crate::{Error, Result};

/// A line-up is seen from the front, three-quarter and back; the side shows little of a look.
const LINE_UP_VIEWS: [usize; 3] = [0, 1, 3];

/// The side of a catalogue's or a head sheet's cell, in screen heights, and how many make a row.
const SMALL_SIDE: f32 = 0.26;
const CATALOGUE_COLUMNS: usize = 8;

/// A catalogue's cell shows at least this much of a 1.8 m body, in metres, to say where a piece is.
const MIN_CONTEXT: f32 = 0.55;

impl Sheet {
    /// Several outfits side by side on one floor and at one scale: the front, three-quarter and
    /// back from the first distance, and the front from each other.
    pub fn line_up(title: &str, subjects: &[Subject], options: &Options) -> Result<Self> {
        let mut sheet = Self::of_many(title, subjects, options)?;
        let scenes = scenes_of(subjects, options)?;
        sheet.notes.push(
            [subjects[0].describe(subjects[0].resolve(&options.moment)?)]
                .into_iter()
                .chain(subjects[0].extent_of_check())
                .collect::<Vec<_>>()
                .join("  ·  "),
        );
        let points: Vec<Vec<Vec3>> =
            scenes.iter().map(|scene| posed_points(&scene.outfit, &scene.pose)).collect();
        let boxes: Vec<Bounds> =
            points.iter().map(|points| Bounds::of(points.iter().copied())).collect();
        let eye_level = boxes.iter().map(|bounds| bounds.size().y).fold(0.0, f32::max) / 2.0;

        let views_from =
            |index: usize| LINE_UP_VIEWS.iter().take(if index == 0 { usize::MAX } else { 1 });
        let shots = options.distances.iter().enumerate().flat_map(|(index, &distance)| {
            views_from(index).map(move |&view| (distance, VIEWS[view]))
        });
        let crops_of = |(distance, view): (f32, rows::View)| {
            let crop = |index: usize| {
                // Not the middle of its box, which a tail would pull back.
                let middle = points[index].iter().sum::<Vec3>() / points[index].len() as f32;
                let body = scenes[index].outfit.body();
                let target = middle.with_y(boxes[index].min.y + eye_level);
                Crop::new(
                    &points[index],
                    target,
                    front_yaw(body) + view.1,
                    distance * rows::stride(body),
                    options,
                )
            };
            (
                format!("{}, at {distance} m", view.0),
                (0..scenes.len()).map(crop).collect::<Vec<_>>(),
            )
        };
        let crops: Vec<(String, Vec<Crop>)> = shots.map(crops_of).collect();
        let width = |index: usize| crops.iter().map(|row| row.1[index].size.x).fold(0.0, f32::max);
        for (label, row) in &crops {
            let height = row.iter().map(|crop| crop.size.y).fold(0.0, f32::max);
            let cell = |index: usize| {
                subjects[index].stamped(row[index].cell(
                    &scenes[index],
                    Vec2::new(width(index), height),
                    &subjects[index].name,
                ))
            };
            sheet.rows.push(Row::new(label.clone(), height as u32, (0..scenes.len()).map(cell)));
        }
        Ok(sheet)
    }

    /// A small picture of each outfit, framed on what it wears, with its verdict. Outfits on one
    /// body that follow one another share a heading.
    pub(crate) fn catalogue(title: &str, subjects: &[Subject], options: &Options) -> Result<Self> {
        let mut sheet = Self::of_many(title, subjects, options)?;
        let side = (SMALL_SIDE * options.screen_height as f32) as u32;
        for group in subjects.chunk_by(|a, b| a.outfit.body().name() == b.outfit.body().name()) {
            let framed = |(subject, scene): (&Subject, Scene)| {
                let body = scene.outfit.body();
                let worn = scene.outfit.pieces().iter().flat_map(|piece| piece.meshes());
                let worn =
                    Bounds::of(worn.flat_map(|mesh| crate::pose::vertices(mesh, &scene.pose)));
                let bounds = if worn == Bounds::EMPTY {
                    Bounds::of(posed_points(&scene.outfit, &scene.pose))
                } else {
                    worn
                };
                let radius = 0.62 * bounds.size().max_element().max(MIN_CONTEXT * body.scale());
                let camera = Camera::framing(
                    bounds.centre(),
                    radius,
                    front_yaw(body) + VIEWS[1].1 * 0.7,
                    0.15,
                );
                subject.stamped(Cell::new(Scene { camera, ..scene }, side, &subject.name))
            };
            let cells: Vec<Cell> =
                group.iter().zip(scenes_of(group, options)?).map(framed).collect();
            for (index, cells) in cells.chunks(CATALOGUE_COLUMNS).enumerate() {
                let label = if index == 0 { group[0].outfit.body().name() } else { "" };
                sheet.rows.push(Row::new(label.to_owned(), side, cells.to_vec()));
            }
        }
        Ok(sheet)
    }

    /// A column for each outfit: its head from four sides, then as a player sees it from each
    /// distance.
    pub fn heads(title: &str, subjects: &[Subject], options: &Options) -> Result<Self> {
        /// Most styles fit in this, and so are all seen at one scale.
        const ROOM_FOR_HAIR: f32 = 1.15;
        let mut sheet = Self::of_many(title, subjects, options)?;
        let side = (SMALL_SIDE * options.screen_height as f32) as u32;
        let labels = VIEWS
            .map(|view| view.0.to_owned())
            .into_iter()
            .chain(options.distances.iter().map(|distance| format!("At {distance} m")));
        let mut rows: Vec<(String, Vec<Cell>)> = labels.map(|label| (label, Vec::new())).collect();
        for (subject, scene) in subjects.iter().zip(scenes_of(subjects, options)?) {
            let body = scene.outfit.body();
            let (centre, radius) = rows::ball_round(body, &scene.pose, body.humanoid()?.head);
            let hair = scene
                .outfit
                .pieces()
                .iter()
                .filter(|piece| piece.is_hair())
                .flat_map(|piece| piece.meshes());
            let head = [-1.0, 1.0].map(|side| centre + side * 0.7 * radius);
            let all = Bounds::of(
                hair.flat_map(|mesh| crate::pose::vertices(mesh, &scene.pose)).chain(head),
            );
            let ball =
                (all.centre(), (radius * ROOM_FOR_HAIR).max(0.58 * all.size().max_element()));
            let far = options.distances.iter().map(|distance| {
                Crop::new(&[], centre, front_yaw(body), distance * rows::stride(body), options)
                    .cell(&scene, Vec2::splat(side as f32), "")
            });
            for (index, cell) in rows::round(&scene, ball, side).chain(far).enumerate() {
                let named = || subject.stamped(Cell::new(cell.scene.clone(), side, &subject.name));
                rows[index].1.push(if index == 0 {
                    named()
                } else {
                    Cell::new(cell.scene.clone(), side, "")
                });
            }
        }
        sheet.rows = rows.into_iter().map(|(label, cells)| Row::new(label, side, cells)).collect();
        Ok(sheet)
    }

    fn of_many(title: &str, subjects: &[Subject], options: &Options) -> Result<Self> {
        options.validate()?;
        if subjects.is_empty() {
            return Err(Error::input("there is nothing to put on the sheet"));
        }
        let mut sheet = Self::titled(title, options, subjects);
        let verdicts: Vec<bool> = subjects.iter().filter_map(Subject::passed).collect();
        let checked = verdicts.len();
        let failed = verdicts.iter().filter(|passed| !**passed).count();
        let text = if failed == 0 {
            format!("All {checked} pass")
        } else {
            format!("{failed} of {checked} fail")
        };
        sheet.verdict = (checked > 0).then_some(Verdict { passed: failed == 0, text });
        Ok(sheet)
    }
}

fn scenes_of(subjects: &[Subject], options: &Options) -> Result<Vec<Scene>> {
    subjects
        .iter()
        .map(|subject| Ok(subject.scene(subject.resolve(&options.moment)?, options)))
        .collect()
}
