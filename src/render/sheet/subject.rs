//! An outfit on a sheet, and what is known of it.

use std::sync::Arc;

use glam::Vec4;

use super::page::{Cell, Verdict};
use super::{Moment, Options};
use crate::check::{self, Checker, REST_NAME, Report};
use crate::outfit::Outfit;
use crate::render::findings::{clip_named, counted, pose_at, verdict_of};
use crate::render::{Mark, Scene};
use crate::{Error, Progress, Result};

/// An outfit to put on a sheet.
#[derive(Clone)]
#[non_exhaustive]
pub struct Subject {
    /// What it is called on a sheet of several; the body's name unless it is changed.
    pub name: String,
    /// As [`Scene::tint`].
    pub tint: Vec4,
    pub(super) outfit: Arc<Outfit>,
    /// A wardrobe's verdict, which stands in for a check.
    pub(super) gate: Option<bool>,
    pub(super) review: Option<(Arc<Checker>, Arc<Report>)>,
}

/// A clip, or none for the rest pose, and a frame of it.
pub(super) type When = (Option<usize>, usize);

impl Subject {
    /// Pictured only: it gets no marks, close-ups or verdict.
    pub fn unchecked(outfit: impl Into<Arc<Outfit>>) -> Self {
        let outfit: Arc<Outfit> = outfit.into();
        Self {
            name: outfit.body().name().to_owned(),
            tint: Vec4::ZERO,
            outfit,
            review: None,
            gate: None,
        }
    }

    /// Checks the outfit in all its clips. A bare body has nothing to check, and is only pictured.
    pub fn checked(
        outfit: impl Into<Arc<Outfit>>,
        options: &check::Options,
        progress: &Progress,
    ) -> Result<Self> {
        let mut subject = Self::unchecked(outfit);
        if !subject.outfit.pieces().is_empty() {
            let checker = Checker::new(&subject.outfit, options)?;
            let report = checker.report(&checker.sweep_all(progress)?);
            subject.review = Some((Arc::new(checker), Arc::new(report)));
        }
        Ok(subject)
    }

    /// What the check found, if it was checked.
    pub fn report(&self) -> Option<&Report> {
        self.review.as_ref().map(|review| &*review.1)
    }

    pub(super) fn passed(&self) -> Option<bool> {
        self.report().map(|report| report.passed).or(self.gate)
    }

    /// A cell of it, with its verdict in a corner.
    pub(super) fn stamped(&self, cell: Cell) -> Cell {
        Cell { passed: self.passed(), ..cell }
    }

    pub(super) fn verdict(&self) -> Option<Verdict> {
        self.report().map(|report| Verdict { passed: report.passed, text: verdict_of(report) })
    }

    pub(super) fn when(&self, moment: &Moment) -> Result<When> {
        let body = self.outfit.body();
        match moment {
            Moment::Rest => Ok((None, 0)),
            Moment::Worst => Ok(self
                .report()
                .and_then(worst_of)
                .map_or((None, 0), |(clip, frame)| (clip_named(body, clip), frame))),
            Moment::Frame(name, frame) => {
                let clip = clip_named(body, name).ok_or_else(|| {
                    Error::input(format!("{} has no clip \"{name}\"", body.name()))
                })?;
                let last = body.clips()[clip].frames() - 1;
                if *frame > last {
                    return Err(Error::input(format!(
                        "{name} has no frame {frame}; its frames are 0 to {last}"
                    )));
                }
                Ok((Some(clip), *frame))
            }
        }
    }

    pub(super) fn describe(&self, (clip, frame): When) -> String {
        clip.map_or("rest pose".to_owned(), |clip| {
            format!("{}, frame {frame}", self.outfit.body().clips()[clip].name)
        })
    }

    /// How much its verdict stands on.
    pub(super) fn extent_of_check(&self) -> Option<String> {
        let poses = self.report()?.clips.iter().map(|clip| clip.frames).sum();
        Some(format!(
            "checked in {} of {}",
            counted(poses, "pose"),
            counted(self.outfit.body().clips().len(), "clip")
        ))
    }

    /// The names of the pieces worn.
    pub(super) fn wears(&self) -> String {
        let names: Vec<&str> =
            self.outfit.pieces().iter().map(|piece| piece.name.as_str()).collect();
        if names.is_empty() { "nothing worn".to_owned() } else { names.join(", ") }
    }

    pub(super) fn scene(&self, (clip, frame): When, options: &Options) -> Scene {
        let mut scene = Scene::new(self.outfit.clone(), pose_at(self.outfit.body(), clip, frame));
        scene.style = options.style;
        scene.tint = self.tint;
        if let Some((checker, _)) = self.review.as_ref().filter(|_| options.marks) {
            scene.marks = Mark::of_findings(
                &checker.findings(&scene.pose),
                checker.limit_mm(),
                options.style.masks,
            );
        }
        scene
    }
}

fn worst_of(report: &Report) -> Option<(&str, usize)> {
    let spot = report.spots.first().filter(|spot| spot.fails);
    spot.map(|spot| (spot.clip.as_str(), spot.frame)).or_else(|| {
        let clips = report.clips.iter().filter(|clip| !clip.excused && clip.name != REST_NAME);
        let most = clips.rev().max_by(|a, b| a.area_cm2.total_cmp(&b.area_cm2))?;
        Some((most.name.as_str(), most.worst_frame))
    })
}
