//! Which rows each kind of sheet has.

use super::page::{Cell, GAP, Row};
use super::rows::{self, CLOSE_SIDE, CloseUp, VIEWS};
use super::{Options, Sheet, Subject};
use crate::findings::counted;
use crate::outfit::Moment;
use crate::render::{Scene, Wrinkling};
use crate::{Error, Result};

impl Sheet {
    /// One outfit from four sides at each distance, with close-ups of its worst spots.
    pub fn review(subject: &Subject, options: &Options) -> Result<Self> {
        Self::of_versions(&[("", subject)], &[], options)
    }

    /// Two versions of an outfit on one body, row over row, in the same poses from the same
    /// places. The worst frame and the spots are those of `before`.
    pub fn before_and_after(before: &Subject, after: &Subject, options: &Options) -> Result<Self> {
        let old = before.outfit.body();
        let new = after.outfit.body();
        if old.skeleton() != new.skeleton() || old.clips() != new.clips() {
            return Err(Error::input(
                "before and after must be worn by one body, with the same clips",
            ));
        }
        Self::of_versions(&[("Before", before), ("After", after)], &[], options)
    }

    /// One outfit with its wrinkles off, on and as raw channels, row over row.
    pub(crate) fn of_wrinkles(subject: &Subject, options: &Options) -> Result<Self> {
        let versions = ["Wrinkles off", "Wrinkles on", "Channels"].map(|name| (name, subject));
        let ways = [Wrinkling::Off, Wrinkling::On, Wrinkling::Channels];
        Self::of_versions(&versions, &ways, options)
    }

    /// Each version is drawn in the way of the same index, if there is one.
    fn of_versions(
        versions: &[(&str, &Subject)],
        ways: &[Wrinkling],
        options: &Options,
    ) -> Result<Self> {
        options.validate()?;
        let first = versions[0].1;
        let last = versions[versions.len() - 1].1;
        let body = first.outfit.body();
        let when = first.resolve(&options.moment)?;
        let mut scenes: Vec<Scene> =
            versions.iter().map(|version| version.1.scene(when, options)).collect();
        scenes.iter_mut().zip(ways).for_each(|(scene, &way)| scene.style.wrinkles = way);
        let named: Vec<(&str, &Scene)> =
            versions.iter().map(|version| version.0).zip(&scenes).collect();

        let mut sheet = Self::titled(body.name(), options, [last]);
        sheet.notes = vec![last.wears(), facts(last, when, options)];
        sheet.verdict = last.verdict();
        sheet.rows = rows::at_distances(&named, options);
        if versions.len() > 1 {
            sheet
                .rows
                .iter_mut()
                .zip(versions)
                .for_each(|(row, version)| row.verdict = version.1.verdict());
        }

        // Close views fill the width that the distances set.
        let columns = VIEWS.len() as u32;
        let side = match sheet.rows.first() {
            Some(row) => (row.width() - (columns - 1) * GAP) / columns,
            None => (CLOSE_SIDE * options.screen_height as f32) as u32,
        };
        for aim in &options.aims {
            let bone = rows::bone_named(body, aim)?;
            let (centre, radius) = rows::ball_round(body, &scenes[0].pose, bone);
            let ball = (centre, options.span.map_or(radius, |span| span / 2.0));
            let row = |&(name, scene): &(&str, &Scene)| {
                Row::new(
                    rows::titled(name, &body.skeleton().bones()[bone].name),
                    side,
                    rows::round(scene, ball, side),
                )
            };
            sheet.rows.extend(named.iter().map(row));
        }
        sheet.rows.extend(close_ups(versions, side, options));
        if sheet.rows.is_empty() {
            return Err(Error::input("the sheet would be empty; give it a distance or a bone"));
        }
        Ok(sheet)
    }
}

fn close_ups(versions: &[(&str, &Subject)], side: u32, options: &Options) -> Vec<Row> {
    let first = versions[0].1;
    let spots = first.report().into_iter().flat_map(|report| &report.spots).take(options.close_ups);
    let close_ups: Vec<CloseUp> =
        spots.filter_map(|spot| rows::of_spot(first, spot, side, options)).collect();
    let mut rows = Vec::new();
    for close_ups in close_ups.chunks(VIEWS.len()) {
        rows.push(Row::new(
            rows::titled(versions[0].0, "Worst spots"),
            side,
            close_ups.iter().map(|close_up| close_up.cell.clone()),
        ));
        for (name, later) in &versions[1..] {
            let again = |CloseUp { cell, when }: &CloseUp| {
                Cell::new(
                    Scene { camera: cell.scene.camera, ..later.scene(*when, options) },
                    side,
                    &later.describe(*when),
                )
            };
            rows.push(Row::new(
                rows::titled(name, "The same places"),
                side,
                close_ups.iter().map(again),
            ));
        }
    }
    rows
}

fn facts(subject: &Subject, when: Moment, options: &Options) -> String {
    let outfit = &subject.outfit;
    let mut facts = vec![subject.describe(when)];
    let worn: usize = outfit.pieces().iter().map(|piece| piece.model().triangle_count()).sum();
    let all = outfit.body().model().triangle_count() + worn;
    facts.push(match options.style.masks {
        true => format!("masks on, {} of {all} triangles drawn", outfit.drawn_triangle_count()),
        false => counted(all, "triangle"),
    });
    facts.extend(subject.extent_of_check());
    facts.join("  ·  ")
}
