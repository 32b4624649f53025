//! An outfit on a sheet, and what is known of it.

use std::sync::Arc;

use glam::Vec4;

use super::Options;
use super::page::{SheetCell, VerdictBadge};
use crate::check::{self, CheckedLevel, REST_NAME, Report, Verdict};
use crate::findings::{Note, counted, verdict_of};
use crate::outfit::{ClipId, Moment, Outfit, nearest_level};
use crate::render::findings::strain_maps;
use crate::render::{Mark, Scene};
use crate::rig::Pose;
use crate::wardrobe::{Dressed, Remarks};
use crate::{Error, Progress, Result};

/// An outfit to put on a sheet.
#[derive(Clone)]
#[non_exhaustive]
pub struct Subject {
    /// The outfit's caption on a sheet of several. It starts as the body's name.
    pub name: String,
    /// As [`Scene::tint`].
    pub tint: Vec4,
    /// The outfit at the one level of detail that is drawn.
    pub(super) outfit: Arc<Outfit>,
    pub(super) every_level: Arc<Outfit>,
    /// A wardrobe's verdict, which stands in for a check.
    pub(super) gate: Option<Verdict>,
    /// The check of each level of detail; empty if the outfit is only pictured.
    pub(super) checks: Vec<Arc<CheckedLevel>>,
    /// The report on all of those.
    pub(super) report: Option<Arc<Report>>,
    pub(crate) remarks: Remarks,
}

impl Subject {
    /// An outfit that is only pictured, with no marks, close-ups or verdict.
    pub fn unchecked(outfit: impl Into<Arc<Outfit>>) -> Self {
        let outfit: Arc<Outfit> = outfit.into();
        Self {
            name: outfit.body().name().to_owned(),
            tint: Vec4::ZERO,
            outfit: outfit.finest_level().map_or_else(|| outfit.clone(), Arc::new),
            every_level: outfit,
            checks: Vec::new(),
            report: None,
            gate: None,
            remarks: Remarks::default(),
        }
    }

    /// Checks the outfit in all its clips. A bare body has nothing to check, and is only pictured.
    ///
    /// Every level of detail is checked, and the one that [`Report::lod`] names is drawn.
    pub fn checked(
        outfit: impl Into<Arc<Outfit>>,
        options: &check::Options,
        progress: &Progress,
    ) -> Result<Self> {
        let mut subject = Self::unchecked(outfit);
        if subject.outfit.pieces().is_empty() {
            return Ok(subject);
        }
        let levels = check::check_each_level(&subject.every_level, options, progress)?;
        let report = Report::of_levels(levels.iter().map(|level| level.report.clone()).collect());
        subject.checks = levels.into_iter().map(Arc::new).collect();
        let worst_level = report.lod;
        subject.report = Some(Arc::new(report));
        Ok(subject.drawn_at(worst_level))
    }

    /// An outfit with its wash and all that reviewers have said of it, checked by its own rule if `is_checked`.
    pub(crate) fn of_dressed(
        dressed: Dressed,
        is_checked: bool,
        progress: &Progress,
    ) -> Result<Self> {
        let subject = match is_checked {
            true => Self::checked(dressed.outfit, &dressed.options, progress)?,
            false => Self::unchecked(dressed.outfit),
        };
        Ok(Self { tint: dressed.wash, remarks: dressed.remarks, ..subject })
    }

    /// The subject with no sign-off or note, as an earlier form of an outfit is shown.
    pub(crate) fn without_remarks(self) -> Self {
        Self { remarks: Remarks::default(), ..self }
    }

    /// The subject drawn at another level of detail, or at the nearest that it has. With none it stays
    /// as it is. Its verdict is still on every level.
    pub(crate) fn drawn_at(mut self, level: Option<u8>) -> Self {
        if let Some(level) =
            level.and_then(|level| nearest_level(&self.every_level.levels(), level))
        {
            self.outfit = Arc::new(self.every_level.at_level(level));
        }
        self
    }

    /// What the check found, if the outfit was checked.
    pub fn report(&self) -> Option<&Report> {
        self.report.as_deref()
    }

    /// The check of the level that is drawn.
    pub(crate) fn drawn_check(&self) -> Option<&CheckedLevel> {
        self.checks.iter().map(Arc::as_ref).find(|check| check.report.lod == self.outfit.level())
    }

    /// The check's verdict or else the gate's, if there is either.
    pub(super) fn verdict(&self) -> Option<Verdict> {
        self.report().map(|report| report.verdict).or(self.gate)
    }

    pub(super) fn is_sent_back(&self) -> bool {
        !self.remarks.sent_back().is_empty()
    }

    /// Puts this subject's verdict in the corner of a cell. A reviewer's refusal comes before a pass.
    pub(super) fn with_verdict(&self, cell: SheetCell) -> SheetCell {
        let verdict = match self.verdict() {
            verdict if self.is_sent_back() && verdict != Some(Verdict::Red) => {
                Some(VerdictBadge { verdict: Verdict::Red, text: "sent back".to_owned() })
            }
            verdict => {
                verdict.map(|verdict| VerdictBadge { verdict, text: verdict.words().to_owned() })
            }
        };
        SheetCell { verdict, ..cell }
    }

    /// The verdict with its reason, which is red if a piece was sent back.
    pub(crate) fn badge(&self) -> Option<VerdictBadge> {
        let of_check = self
            .report()
            .map(|report| VerdictBadge { verdict: report.verdict, text: verdict_of(report) });
        if !self.is_sent_back() {
            return of_check;
        }
        let mut text = format!("Sent back: {}", self.remarks.sent_back().join(", "));
        if let Some(badge) = of_check {
            text += &format!("  ·  {}", badge.text);
        }
        Some(VerdictBadge { verdict: Verdict::Red, text })
    }

    /// The clip and frame that a sheet's choice of pose means for this outfit.
    pub(super) fn resolve(&self, choice: &super::Moment) -> Result<Moment> {
        let body = self.outfit.body();
        match choice {
            super::Moment::Rest => Ok(Moment::default()),
            super::Moment::Worst => Ok(self.worst_moment().unwrap_or_default()),
            super::Moment::Frame(name, frame) => {
                let clip = body.clip_named(name).ok_or_else(|| {
                    Error::input(format!("{} has no clip \"{name}\"", body.name()))
                })?;
                let last = body.frame_count(clip) - 1;
                if *frame > last {
                    return Err(Error::input(format!(
                        "{name} has no frame {frame}; its frames are 0 to {last}"
                    )));
                }
                Ok(Moment::at_frame(clip, *frame))
            }
        }
    }

    /// The frame of the worst spot that fails or is to be looked at or, with none, the frame where most skin shows.
    fn worst_moment(&self) -> Option<Moment> {
        let report = &self.drawn_check()?.report;
        let body = self.outfit.body();
        if let Some(spot) = report.spots.first().filter(|spot| spot.verdict != Verdict::Green) {
            return Some(spot.moment(body));
        }
        let clips = report.clips.iter().filter(|clip| !clip.excused && clip.name != REST_NAME);
        let barest = clips.rev().max_by(|a, b| a.area_cm2.total_cmp(&b.area_cm2))?;
        Some(Moment::at_frame(body.clip_named(&barest.name)?, barest.worst_frame))
    }

    /// A moment in words, for a caption.
    pub(super) fn describe(&self, when: Moment) -> String {
        match when.clip {
            ClipId::Rest => "rest pose".to_owned(),
            clip => {
                let near = if when.offset_micros == 0 { "" } else { "a key near " };
                format!("{}, {near}frame {}", self.outfit.body().clip_name(clip), when.frame)
            }
        }
    }

    /// How many poses and clips the verdict rests on, in words.
    pub(crate) fn extent_of_check(&self) -> Option<String> {
        let poses = self.report()?.clips.iter().map(|clip| clip.frames).sum();
        Some(format!(
            "checked in {} of {}",
            counted(poses, "pose"),
            counted(self.outfit.body().clips().len(), "clip")
        ))
    }

    /// The names of the pieces worn.
    pub(super) fn piece_names(&self) -> String {
        let names: Vec<&str> =
            self.outfit.pieces().iter().map(|piece| piece.name.as_str()).collect();
        if names.is_empty() { "nothing worn".to_owned() } else { names.join(", ") }
    }

    /// What the author of a note saw, or none if the body has since lost its clip or a bone that it turns.
    pub(crate) fn scene_of_note(&self, note: &Note, options: &Options) -> Option<Scene> {
        let body = self.outfit.body();
        let clip = body.start_of(&note.pose).ok()?.clip;
        let scene = self.scene_in(body.pose_by_hand(&note.pose).ok()?, clip, options);
        Some(Scene { camera: note.camera.into(), ..scene })
    }

    /// The outfit at one moment, with its marks if the options ask for them.
    pub(super) fn scene(&self, when: Moment, options: &Options) -> Scene {
        self.scene_in(self.outfit.body().pose_at(when), when.clip, options)
    }

    fn scene_in(&self, pose: Pose, clip: ClipId, options: &Options) -> Scene {
        let mut scene = Scene::new(self.outfit.clone(), pose);
        scene.style = options.style;
        scene.tint = self.tint;
        let Some(CheckedLevel { checker, report, .. }) = self.drawn_check() else { return scene };
        if options.marks {
            let findings = checker.findings(&scene.pose);
            scene.marks =
                Mark::of_findings(checker, &report.spots, clip, &findings, options.style.masks);
        }
        if options.strain {
            scene.heat = strain_maps(checker, &scene.pose);
        }
        scene
    }
}
