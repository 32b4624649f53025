//! Review sheets from the window. They are drawn on a GL context of their own, on another thread.

use std::path::PathBuf;
use std::sync::Arc;

use super::dialog::{SheetKind, SheetRequest, Writing};
use super::fitting::fit_pieces;
use super::library::Library;
use super::plan::{BodyKey, Key, Plan};
use super::{Dressed, State};
use crate::outfit::Outfit;
use crate::render::Canvas;
use crate::render::sheet::{Moment, Options, Sheet, Subject};
use crate::{Progress, Result, check, fit};

impl State {
    /// The frame on show, as a sheet names it.
    pub fn moment(&self) -> Moment {
        self.playhead
            .clip
            .clone()
            .map_or(Moment::Rest, |clip| Moment::Frame(clip, self.playhead.frame))
    }

    pub(super) fn offer_sheet(&mut self) {
        self.playhead.is_playing = false;
        let options = Options {
            moment: self.moment(),
            style: self.view.style,
            marks: !self.view.hides_marks,
            ..Options::default()
        };
        let distances = options.distances.iter().map(f32::to_string).collect::<Vec<_>>().join(", ");
        let kind =
            if self.sides().len() > 1 { SheetKind::BeforeAndAfter } else { SheetKind::Review };
        let name = format!("{}-sheet", self.body().map_or("", |body| body.name()));
        self.offer(Writing::Sheet(SheetRequest { kind, options, distances }), "", &name);
    }

    /// The bodies of a line-up: those of the same kind as the one on show.
    pub fn cast(&self) -> Vec<BodyKey> {
        let kind = self.plan.body.as_ref().map(std::mem::discriminant);
        self.library.bodies().filter(|body| Some(std::mem::discriminant(body)) == kind).collect()
    }

    pub(super) fn write_sheet(&mut self, request: SheetRequest, path: PathBuf) {
        let Some(dressed) = &self.dressed else { return };
        let options =
            Options { distances: request.distances().unwrap_or_default(), ..request.options };
        let outfit = dressed.outfit.clone();
        let before = dressed.before.clone();
        let rule = self.rule.clone();
        let tint = self.view.tint;
        let plan = dressed.plan.clone();
        let library = self.library.clone();
        let cast = self.cast();
        self.write_with("Making the sheet", path, move |path, progress| {
            let mut canvas = Canvas::new()?;
            let subject = |outfit: Arc<Outfit>| {
                let mut subject = Subject::checked(outfit, &rule, progress)?;
                subject.tint = tint;
                Ok(subject)
            };
            let sheet = match (request.kind, before) {
                (SheetKind::BeforeAndAfter, Some(before)) => {
                    Sheet::before_and_after(&subject(before)?, &subject(outfit)?, &options)?
                }
                (SheetKind::LineUp, _) => {
                    let on = |body: &BodyKey| {
                        subject(dressed_alike(&plan, body, &library, &rule, progress)?)
                    };
                    let title: Vec<String> = plan.worn.iter().map(Key::name).collect();
                    Sheet::line_up(
                        &title.join(", "),
                        &cast.iter().map(on).collect::<Result<Vec<_>>>()?,
                        &options,
                    )?
                }
                (SheetKind::Wardrobe, _) => {
                    let wardrobe = &library.stock()?.wardrobe;
                    let title = wardrobe.root().file_name().unwrap_or_default().to_string_lossy();
                    Sheet::catalogue(
                        &title,
                        &Subject::fits_of(wardrobe, None, progress)?,
                        &Options { moment: Moment::Rest, ..options },
                    )?
                }
                (SheetKind::Heads, _) => {
                    let subjects = Subject::hair_styles_on(outfit.body(), Some(&rule), progress)?;
                    Sheet::heads(outfit.body().name(), &subjects, &options)?
                }
                _ => Sheet::review(&subject(outfit)?, &options)?,
            };
            sheet.save(&mut canvas, path, progress).map(drop)
        });
    }
}

/// Another body in the same pieces, the grown ones fitted.
fn dressed_alike(
    plan: &Plan,
    body: &BodyKey,
    library: &Library,
    rule: &check::Options,
    progress: &Progress,
) -> Result<Arc<Outfit>> {
    let mut plan = plan.clone();
    plan.change_body(body.clone(), library);
    let mut dressed = Dressed::new(plan, body, library, true, progress)?;
    let keys = dressed.unsettled();
    let options = fit::Options { rule: rule.clone(), ..Default::default() };
    if !keys.is_empty() {
        let fits = fit_pieces(&dressed.plan, &dressed.outfit, &keys, library, &options, progress)?;
        dressed.plan.take_fits(fits);
        dressed = Dressed::new(dressed.plan, body, library, true, progress)?;
    }
    Ok(dressed.outfit)
}
