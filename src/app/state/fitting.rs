//! Fitting in the background: a brought piece when asked, and a grown one whenever its dials rest.

use std::sync::Arc;

use super::library::{Library, unique};
use super::plan::{Key, Plan};
use super::{Dressed, State};
use crate::app::job::Job;
use crate::outfit::{Outfit, Piece};
use crate::render::Heat;

use crate::{Progress, Result, check, fit};

/// One piece, fitted.
pub(in crate::app) struct Fit {
    pub id: u64,
    /// The stamps of the piece it was made from, and of the body's skin.
    pub of: u64,
    pub on: u64,
    pub piece: Piece,
    pub summary: fit::PieceFit,
}

impl Fit {
    pub(super) fn heat(&self, hottest_mm: f32) -> Heat {
        self.summary
            .moves_mm
            .iter()
            .map(|mesh| mesh.iter().map(|moved| moved / hottest_mm).collect())
            .collect()
    }
}

type Fits = Vec<(Key, Arc<Fit>)>;

/// Fits some pieces of a plan that is `shown`, each from its unfitted self, in the company of the rest.
pub(super) fn fit_pieces(
    plan: &Plan,
    shown: &Outfit,
    keys: &[Key],
    library: &Library,
    options: &fit::Options,
    progress: &Progress,
) -> Result<Fits> {
    let Some(body) = &plan.made_body else { return Ok(Vec::new()) };
    let made_at = |index: usize| plan.work[&plan.worn[index]].made.as_ref();
    let indices: Vec<usize> =
        (0..plan.worn.len()).filter(|&index| keys.contains(&plan.worn[index])).collect();
    let mut outfit = shown.clone();
    for (index, made) in indices.iter().filter_map(|&index| Some((index, made_at(index)?))) {
        let mut piece = made.piece.clone();
        piece.name.clone_from(&shown.pieces()[index].name);
        outfit.replace(index, piece);
    }
    let (grown, brought): (Vec<usize>, Vec<usize>) =
        indices.iter().partition(|&&index| plan.worn[index].is_grown());
    let mut summaries = Vec::new();
    if !brought.is_empty() {
        let fitted = fit::fit(&outfit, &brought, options, progress)?;
        outfit = fitted.outfit;
        summaries = fitted.pieces;
    }
    // By the kit's own path, so that they settle to what `muslin grow` writes.
    if !grown.is_empty() {
        let keys: Vec<Key> = grown.iter().map(|&index| plan.worn[index].clone()).collect();
        let recipes = plan.recipes(&keys, library, body.bare.name())?;
        let fitted = body.tailor()?.grow_and_fit(
            &outfit,
            &recipes.iter().collect::<Vec<_>>(),
            options,
            progress,
        )?;
        outfit = fitted.outfit;
        summaries.extend(fitted.pieces);
    }
    let on = body.skin_stamp;
    let fit_of = |summary: fit::PieceFit| {
        let index = summary.index;
        let made = plan.worn.get(summary.index).and_then(|_| made_at(summary.index))?;
        let mut piece = outfit.pieces()[index].clone();
        piece.name.clone_from(&made.piece.name);
        Some((
            plan.worn[index].clone(),
            Arc::new(Fit { id: unique(), of: made.stamp, on, piece, summary }),
        ))
    };
    Ok(summaries.into_iter().filter_map(fit_of).collect())
}

impl Plan {
    pub(super) fn take_fits(&mut self, fits: Fits) {
        for (key, fit) in fits {
            self.work_on(&key).set_built_aside();
            let fits = &mut self.work_on(&key).fits;
            fits.retain(|earlier| earlier.on != fit.on);
            fits.push(fit);
        }
    }
}

impl Dressed {
    /// The grown pieces to fit: all together, as `muslin grow` does, if any of them has no fit.
    pub(super) fn unsettled(&self) -> Vec<Key> {
        let work = &self.plan.work;
        let grown = || {
            self.plan
                .worn
                .iter()
                .filter(|key| key.is_grown() && !work[key].holds_fit && work[key].built.is_none())
        };
        let is_due = grown().any(|key| work[key].fit().is_none());
        grown().filter(|_| is_due).cloned().collect()
    }
}

pub(in crate::app) struct Fitting {
    pub keys: Vec<Key>,
    /// Whether it began by itself, for grown pieces, and so is no step to undo.
    pub is_settling: bool,
    revision: u64,
    rule: check::Options,
    /// None until the outfit it is for has been made.
    job: Option<Job<Fits>>,
}

impl Fitting {
    pub fn progress(&self) -> Option<&Progress> {
        self.job.as_ref().map(|job| &job.progress)
    }
}

impl State {
    pub(super) fn unsettled(&self) -> Vec<Key> {
        self.dressed.as_ref().map(Dressed::unsettled).unwrap_or_default()
    }

    pub(super) fn ask_for_fit(&mut self, mut keys: Vec<Key>) {
        keys.retain(Key::can_be_fitted);
        self.fitting = Some(Fitting {
            keys,
            is_settling: false,
            revision: self.revision,
            rule: self.rule.clone(),
            job: None,
        });
    }

    /// Starts the fit that is due, once the dials are let go and the curve on show has come.
    pub(super) fn settle(&mut self) {
        let Some(dressed) =
            self.dressed.as_ref().filter(|_| self.gesture.is_none() && !self.is_dressing())
        else {
            return;
        };
        let keys = dressed.unsettled();
        let has_curve = self.inspection.is_current || self.inspection.is_stopped;
        if self.fitting.is_none() && !keys.is_empty() && has_curve {
            self.fitting = Some(Fitting {
                keys,
                is_settling: true,
                revision: self.revision,
                rule: self.rule.clone(),
                job: None,
            });
        }
        let Some(fitting) = self.fitting.as_mut().filter(|fitting| fitting.job.is_none()) else {
            return;
        };
        let chosen =
            if fitting.is_settling { fit::Options::default() } else { self.fit_options.clone() };
        let rule =
            check::Options { masked: self.rule.masked || chosen.rule.masked, ..self.rule.clone() };
        let options = fit::Options { rule, ..chosen };
        let plan = dressed.plan.clone();
        let outfit = dressed.outfit.clone();
        let keys = fitting.keys.clone();
        let library = self.library.clone();
        fitting.job = Some(Job::start(&self.context, move |progress| {
            fit_pieces(&plan, &outfit, &keys, &library, &options, progress)
        }));
    }

    pub(super) fn finish_fitting(&mut self) {
        let outdated = self
            .fitting
            .take_if(|fitting| fitting.revision != self.revision || fitting.rule != self.rule);
        if outdated.is_some_and(|fitting| !fitting.is_settling) {
            self.notify(super::Level::Hint, "The fit was stopped, because the outfit changed.");
        }
        let Some(fitting) = &mut self.fitting else { return };
        let (Some(result), is_settling) = (Job::finished(&mut fitting.job), fitting.is_settling)
        else {
            return;
        };
        match result {
            Ok(fits) if is_settling => self.plan.take_fits(fits),
            Ok(fits) => {
                let names: Vec<String> = fits.iter().map(|fit| fit.0.name()).collect();
                self.edit(format!("fit {}", names.join(", ")), |plan, _| plan.take_fits(fits));
            }
            Err(error) => {
                self.stop_fitting();
                self.fail(&error);
            }
        }
        self.fitting = None;
        self.revision += 1;
    }

    pub(super) fn stop_fitting(&mut self) {
        for key in self.fitting.take().into_iter().flat_map(|fitting| fitting.keys) {
            self.plan.work_on(&key).holds_fit = true;
            self.revision += 1;
        }
    }

    pub(super) fn drop_fit(&mut self, key: &Key) {
        self.edit(format!("drop the fit of {}", key.name()), |plan, _| {
            let work = plan.work_on(key);
            let dropped = work.fit().map(|fit| fit.id);
            work.fits.retain(|fit| Some(fit.id) != dropped);
            work.set_built_aside();
            work.holds_fit = true;
        });
    }
}
