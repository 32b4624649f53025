//! Which rows each kind of sheet has.

use super::page::{GAP, SheetCell, SheetRow};
use super::rows::{self, Ball, CLOSE_SIDE, CloseUp, VIEWS};
use super::{Options, Sheet, Subject};
use crate::findings::{Note, counted};
use crate::outfit::Moment;
use crate::render::{Scene, Wrinkling};
use crate::wardrobe::Cell;
use crate::{Error, Result};

/// One of the outfits that a sheet compares, row over row.
struct Version<'a> {
    /// Put in front of its rows' labels. Empty on a sheet of one version.
    name: &'a str,
    subject: &'a Subject,
    /// Replaces the options' own choice.
    wrinkles: Option<Wrinkling>,
}

impl<'a> Version<'a> {
    fn new(name: &'a str, subject: &'a Subject) -> Self {
        Self { name, subject, wrinkles: None }
    }

    fn scene(&self, when: Moment, options: &Options) -> Scene {
        let mut scene = self.subject.scene(when, options);
        if let Some(wrinkles) = self.wrinkles {
            scene.style.wrinkles = wrinkles;
            scene.style.wrinkles_all_cloth = true;
        }
        scene
    }
}

impl Sheet {
    /// One outfit from four sides at each distance, with close-ups of its worst spots.
    pub fn review(subject: &Subject, options: &Options) -> Result<Self> {
        Self::of_versions(&[Version::new("", subject)], options)
    }

    /// Two versions of an outfit on one body, row over row, in the same poses from the same
    /// places. The level of detail, the worst frame and the spots are those of `before`.
    pub fn before_and_after(before: &Subject, after: &Subject, options: &Options) -> Result<Self> {
        let old = before.outfit.body();
        let new = after.outfit.body();
        if old.skeleton() != new.skeleton() || old.clips() != new.clips() {
            return Err(Error::input(
                "before and after must be worn by one body, with the same clips",
            ));
        }
        let after = after.clone().drawn_at(before.outfit.level());
        Self::of_versions(&[Version::new("Before", before), Version::new("After", &after)], options)
    }

    /// One outfit with its wrinkles off, on and as raw channels, row over row.
    pub(crate) fn of_wrinkles(subject: &Subject, options: &Options) -> Result<Self> {
        let versions = [
            ("Wrinkles off", Wrinkling::Off),
            ("Wrinkles on", Wrinkling::On),
            ("Channels", Wrinkling::Channels),
        ];
        let versions =
            versions.map(|(name, wrinkles)| Version { name, subject, wrinkles: Some(wrinkles) });
        Self::of_versions(&versions, options)
    }

    /// The first version chooses the pose and the spots, and the last gives the sheet its verdict.
    fn of_versions(versions: &[Version], options: &Options) -> Result<Self> {
        options.validate()?;
        let first = versions[0].subject;
        let last = versions[versions.len() - 1].subject;
        let body = first.outfit.body();
        let when = first.resolve(&options.moment)?;
        let scenes: Vec<Scene> =
            versions.iter().map(|version| version.scene(when, options)).collect();
        let named: Vec<(&str, &Scene)> =
            versions.iter().map(|version| version.name).zip(&scenes).collect();

        let mut sheet = Self::titled(body.name(), options, last.report());
        sheet.notes = vec![last.piece_names(), facts(last, when, options)];
        let signed = |cell: &Cell| Some(format!("{}, {}", cell.piece, cell.sign_off_in_words()?));
        sheet.notes.extend(last.remarks.sign_offs.iter().filter_map(signed));
        sheet.verdict = last.badge();
        sheet.rows = rows::at_distances(&named, options);
        if versions.len() > 1 {
            for (row, version) in sheet.rows.iter_mut().zip(versions) {
                row.verdict = version.subject.badge();
            }
        }

        // Close views fill the width that the distances set.
        let columns = VIEWS.len() as u32;
        let side = match sheet.rows.first() {
            Some(row) => (row.width() - (columns - 1) * GAP) / columns,
            None => (CLOSE_SIDE * options.screen_height as f32) as u32,
        };
        for aim in &options.aims {
            let bone = rows::bone_named(body, aim)?;
            let Ball { centre, radius } = rows::ball_round_bone(body, &scenes[0].pose, bone);
            let ball = Ball { centre, radius: options.span.map_or(radius, |span| span / 2.0) };
            let row = |&(name, scene): &(&str, &Scene)| {
                SheetRow::new(
                    rows::titled(name, &body.skeleton().bones()[bone].name),
                    side,
                    rows::views_round(scene, ball, side),
                )
            };
            sheet.rows.extend(named.iter().map(row));
        }
        sheet.rows.extend(close_ups(versions, side, options));
        sheet.rows.extend(noted_views(last, side, options));
        if sheet.rows.is_empty() {
            return Err(Error::input("the sheet would be empty; give it a distance or a bone"));
        }
        Ok(sheet)
    }
}

/// Rows of the first version's worst spots, each followed by the same places on the other versions.
fn close_ups(versions: &[Version], side: u32, options: &Options) -> Vec<SheetRow> {
    let first = versions[0].subject;
    let spots = first
        .drawn_check()
        .into_iter()
        .flat_map(|check| &check.report.spots)
        .filter(|spot| !spot.speck)
        .take(options.close_ups);
    let close_ups: Vec<CloseUp> =
        spots.filter_map(|spot| rows::of_spot(first, spot, side, options)).collect();
    let mut rows = Vec::new();
    for close_ups in close_ups.chunks(VIEWS.len()) {
        rows.push(SheetRow::new(
            rows::titled(versions[0].name, "Worst spots"),
            side,
            close_ups.iter().map(|close_up| close_up.cell.clone()),
        ));
        for Version { name, subject: later, .. } in &versions[1..] {
            let again = |CloseUp { cell, when }: &CloseUp| {
                SheetCell::new(
                    Scene { camera: cell.scene.camera, ..later.scene(*when, options) },
                    side,
                    &later.describe(*when),
                )
            };
            rows.push(SheetRow::new(
                rows::titled(name, "The same places"),
                side,
                close_ups.iter().map(again),
            ));
        }
    }
    rows
}

/// Rows of what the author of each note saw, with their words.
fn noted_views(subject: &Subject, side: u32, options: &Options) -> Vec<SheetRow> {
    let cell = |note: &Note| {
        let noted = subject.scene_of_note(note, options);
        let is_ringed = noted.is_some() && note.spot.is_some();
        let scene = noted.unwrap_or_else(|| subject.scene(Moment::default(), options));
        SheetCell {
            is_ringed,
            ..SheetCell::new(scene, side, &format!("{}\n{}", note.byline(), note.text))
        }
    };
    let rows = subject.remarks.notes.chunks(VIEWS.len());
    rows.map(|notes| SheetRow::new("Notes".to_owned(), side, notes.iter().map(cell))).collect()
}

/// The heading's line on the pose, the triangles and how much was checked.
fn facts(subject: &Subject, when: Moment, options: &Options) -> String {
    let outfit = &subject.outfit;
    let mut facts = vec![subject.describe(when)];
    facts.extend(outfit.level().map(|level| format!("LOD {level} drawn")));
    let worn: usize = outfit.pieces().iter().map(|piece| piece.model().triangle_count()).sum();
    let all = outfit.body().model().triangle_count() + worn;
    facts.push(if options.style.masks {
        format!("masks on, {} of {all} triangles drawn", outfit.drawn_triangle_count())
    } else {
        counted(all, "triangle")
    });
    facts.extend(subject.extent_of_check());
    let spots =
        subject.report().iter().flat_map(|report| &report.spots).filter(|spot| spot.speck).count();
    facts.extend((spots > 0).then(|| format!("{} too small to see", counted(spots, "speck"))));
    facts.join("  ·  ")
}
