//! Review sheets from the window. They are drawn on a GL context of their own, on another thread.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::State;
use crate::app::dialog::{SheetKind, SheetRequest, Writing};
use crate::app::job::Activity;
use crate::app::pose_check::POSE_NAME;
use crate::app::writer::Written;
use crate::formats::file_name;
use crate::outfit::{HandPose, Outfit};
use crate::render::Canvas;
use crate::render::sheet::{Animation, Moment, Options, Sheet, Subject};
use crate::review::{Assets, BodyId, Cache, Document, Evaluated, evaluate_with_fits};
use crate::warning::Warning;
use crate::{Progress, Result};

const DRAWING: Activity = Activity { label: "Making the sheet", can_cancel: true };

/// All that a sheet is made from.
struct SheetJob {
    document: Document,
    assets: Arc<Assets>,
    cache: Arc<Cache>,
    evaluated: Evaluated,
    /// The outfit with all its levels of detail. The one that `evaluated` is at is drawn.
    every_level: Arc<Outfit>,
    cast: Vec<BodyId>,
    /// The pose on show, if the sheet is of that and it was made by hand.
    hand_pose: Option<HandPose>,
}

impl State {
    /// The frame on show, as a sheet names it.
    pub fn sheet_moment(&self) -> Moment {
        if self.is_posed_by_hand() {
            return Moment::Frame(POSE_NAME.to_owned(), 0);
        }
        self.playhead
            .clip
            .clone()
            .map_or(Moment::Rest, |clip| Moment::Frame(clip, self.playhead.frame))
    }

    pub(super) fn export_sheet(&mut self) {
        self.playhead.is_playing = false;
        let options = Options {
            moment: self.sheet_moment(),
            style: self.view.style,
            marks: !self.view.hides_marks,
            ..Options::default()
        };
        let distances = options.distances.iter().map(f32::to_string).collect::<Vec<_>>().join(", ");
        let kind =
            if self.sides().len() > 1 { SheetKind::BeforeAndAfter } else { SheetKind::Review };
        let name = format!("{}-sheet", self.body().map_or("", |body| body.name()));
        self.ask_where(Writing::Sheet(SheetRequest { kind, options, distances }), "", &name);
    }

    /// The bodies of a line-up: those of the same kind as the one on show.
    pub fn cast(&self) -> Vec<BodyId> {
        let kind = self.document().body.as_ref().map(std::mem::discriminant);
        let mut bodies = self.assets().bodies(self.document());
        bodies.retain(|body| Some(std::mem::discriminant(body)) == kind);
        bodies
    }

    pub(super) fn write_sheet(&mut self, request: SheetRequest, path: PathBuf) {
        let Some(shown) = self.shown() else { return };
        let job = SheetJob {
            document: shown.document.clone(),
            assets: self.reader.assets().clone(),
            cache: self.evaluator.cache().clone(),
            evaluated: shown.evaluated.clone(),
            every_level: shown.every_level.clone(),
            cast: self.cast(),
            hand_pose: (self.is_posed_by_hand() && request.options.moment == self.sheet_moment())
                .then(|| self.hand_pose()),
        };
        let options =
            Options { distances: request.distances().unwrap_or_default(), ..request.options };
        self.writer.write(&self.spawner, DRAWING, move |progress| {
            let warnings = job.write(request.kind, options, &path, progress)?;
            Ok(Written::Export(path, warnings))
        });
    }
}

impl SheetJob {
    /// An outfit that `evaluated` has, checked, in the pose that the sheet is of.
    fn subject(
        &self,
        outfit: &Outfit,
        evaluated: &Evaluated,
        progress: &Progress,
    ) -> Result<Subject> {
        let mut subject = Subject::checked(self.posed(outfit)?, &evaluated.rule, progress)?;
        subject.tint = self.document.tint;
        subject.remarks = evaluated.remarks.clone();
        Ok(subject.drawn_at(self.evaluated.outfit.level()))
    }

    fn posed(&self, outfit: &Outfit) -> Result<Outfit> {
        self.hand_pose
            .as_ref()
            .map_or_else(|| Ok(outfit.clone()), |pose| outfit.with_pose(POSE_NAME, pose))
    }

    fn write(
        &self,
        kind: SheetKind,
        mut options: Options,
        path: &Path,
        progress: &Progress,
    ) -> Result<Vec<Warning>> {
        let mut canvas = Canvas::new()?;
        let outfit = &self.every_level;
        let subject = |outfit: &Outfit| self.subject(outfit, &self.evaluated, progress);
        let sheet = match (kind, &self.evaluated.before_fits(&self.cache)?) {
            (SheetKind::Animation(motion), _) => {
                return Animation::new(&subject(outfit)?, motion, &options)?.save(
                    &mut canvas,
                    path,
                    progress,
                );
            }
            (SheetKind::BeforeAndAfter, Some((before, _))) => Sheet::before_and_after(
                &subject(before)?.without_remarks(),
                &subject(outfit)?,
                &options,
            ),
            (SheetKind::Review | SheetKind::BeforeAndAfter, _) => {
                Sheet::review(&subject(outfit)?, &options)
            }
            (SheetKind::LineUp, _) => {
                let on_body = |body: &BodyId| {
                    let mut document = self.document.clone();
                    document.change_body(body.clone());
                    document.tidy();
                    let other = evaluate_with_fits(&document, &self.assets, &self.cache, progress)?;
                    let other = other.require_whole()?;
                    self.subject(&other.outfit, &other, progress)
                };
                let subjects: Vec<Subject> =
                    self.cast.iter().map(on_body).collect::<Result<_>>()?;
                let names: Vec<&str> =
                    self.evaluated.pieces.iter().map(|piece| piece.name.as_str()).collect();
                Sheet::line_up(&names.join(", "), &subjects, &options)
            }
            (SheetKind::Wardrobe, _) => {
                let wardrobe = &self.assets.open_wardrobe()?.wardrobe;
                let subjects = Subject::fits_of(wardrobe, None, progress)?;
                // Each body has its own bones, so it shows the frame that a pose by hand starts from.
                if let Some(pose) = &self.hand_pose {
                    options.moment = pose
                        .clip
                        .clone()
                        .map_or(Moment::Rest, |clip| Moment::Frame(clip, pose.frame));
                }
                Sheet::catalogue(&file_name(wardrobe.root()), &subjects, &options)
            }
            (SheetKind::Heads, _) => {
                // The rule's layers name pieces that these heads do not wear.
                let mut rule = self.evaluated.rule.clone();
                rule.layers.clear();
                let subjects =
                    Subject::hair_styles_on(self.posed(outfit)?.body(), Some(&rule), progress)?;
                Sheet::heads(outfit.body().name(), &subjects, &options)
            }
        };
        sheet?.save_with_warnings(&mut canvas, path, progress)
    }
}
