//! Keeping the outfit on show in step with the document, and running the fits that it asks for.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::job::{Latest, Spawner};
use crate::fingerprint::ContentHash;
use crate::fit::PieceFit;
use crate::outfit::{Mesh, Outfit, Place, nearest_level, pinned_share};
use crate::render::{Heat, Viewer};
use crate::review::{Assets, Cache, Document, Evaluated, PendingFit, PieceId, evaluate};
use crate::{Error, Progress, Result};

/// The heat map's scale never ends below this many millimetres, or rounding would show as heat.
const COOLEST_SCALE_MM: f32 = 1.0;

/// All that an evaluation depends on.
#[derive(Clone)]
pub(super) struct Question {
    pub document: Document,
    pub assets: Arc<Assets>,
    /// The shapes that the document's fits should have, if it is as it was saved.
    pub saved_shapes: BTreeMap<PieceId, String>,
    /// The level of detail to show.
    pub level: u8,
}

impl PartialEq for Question {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.assets, &other.assets)
            && self.document == other.document
            && self.saved_shapes == other.saved_shapes
            && self.level == other.level
    }
}

/// An evaluated document, with what only the window needs of it.
pub(super) struct Shown {
    pub document: Document,
    /// Its outfit is at the one level of detail on show, as are `before` and `heat`.
    pub evaluated: Evaluated,
    /// The outfit with all its levels of detail, which is what is judged and written, and its key.
    pub every_level: Arc<Outfit>,
    pub every_level_key: ContentHash,
    /// The outfit's levels of detail; empty if it has none.
    pub levels: Vec<u8>,
    /// The outfit with no piece fitted, and its key, if any piece is fitted.
    pub before: Option<(Arc<Outfit>, ContentHash)>,
    /// For each fitted piece by its index, how far each vertex moved, as a share of `hottest_mm`.
    pub heat: Vec<(usize, Heat)>,
    pub hottest_mm: f32,
    /// For each piece with pins by its index, how firmly each vertex is pinned.
    pub pinned: Vec<(usize, Heat)>,
    /// The brought pieces that have a sleeve or a trouser leg to roll.
    pub rollable: Vec<PieceId>,
    /// The places that each piece fills, guessed where it does not say.
    pub places: BTreeMap<PieceId, Vec<Place>>,
}

impl Shown {
    fn new(
        question: Question,
        cache: &Cache,
        viewer: &Viewer,
        progress: &Progress,
    ) -> Result<Self> {
        let mut evaluated = evaluate(&question.document, &question.assets, cache, progress)?;
        evaluated.warnings.extend(evaluated.changed_shapes(&question.saved_shapes));
        let every_level = evaluated.outfit.clone();
        let every_level_key = evaluated.outfit_key;
        let levels = every_level.levels();
        let mut before = evaluated.before_fits(cache)?;
        let level = nearest_level(&levels, question.level);
        if let Some(level) = level {
            (evaluated.outfit, evaluated.outfit_key) =
                cache.outfit_at_level(&every_level, every_level_key, level)?;
            before = before
                .map(|(outfit, key)| cache.outfit_at_level(&outfit, key, level))
                .transpose()?;
        }
        evaluated.warnings.extend(viewer.prepare(&evaluated.outfit));
        let fits = || {
            let indexed = evaluated.pieces.iter().enumerate();
            indexed.filter_map(|(index, piece)| Some((index, &piece.fitted.as_ref()?.summary)))
        };
        let hottest_mm = fits().map(|(_, fit)| fit.most_move_mm).fold(COOLEST_SCALE_MM, f32::max);
        let as_heat = |mesh: &Vec<f32>| mesh.iter().map(|moved_mm| moved_mm / hottest_mm).collect();
        let heat_of = |(index, fit): (usize, &PieceFit)| {
            let meshes = every_level.pieces()[index].model().meshes_at_level(level.unwrap_or(0));
            let moves = meshes.into_iter().filter_map(|mesh| fit.moves_mm.get(mesh));
            (index, moves.map(as_heat).collect())
        };
        Ok(Self {
            document: question.document,
            before,
            heat: fits().map(heat_of).collect(),
            every_level,
            every_level_key,
            levels,
            hottest_mm,
            pinned: pin_maps(&evaluated),
            rollable: evaluated.rollable(cache)?,
            places: evaluated.places(cache)?,
            evaluated,
        })
    }
}

fn pin_maps(evaluated: &Evaluated) -> Vec<(usize, Heat)> {
    let rest = evaluated.outfit.body().skeleton().rest();
    let mut maps = Vec::new();
    for (index, piece) in evaluated.pieces.iter().enumerate() {
        let pins = &piece.unfitted.wear.pins;
        if !pins.is_empty() {
            let of_mesh = |mesh: &Mesh| {
                mesh.skinned(rest).into_iter().map(|at| pinned_share(pins, at)).collect()
            };
            maps.push((
                index,
                evaluated.outfit.pieces()[index].meshes().iter().map(of_mesh).collect(),
            ));
        }
    }
    maps
}

#[derive(Default)]
pub(super) struct Evaluator {
    cache: Arc<Cache>,
    /// The question that was last put by [`follow`](Self::follow).
    asked: Option<Question>,
    evaluating: Latest<Question, Shown>,
    /// The question that `answer` is for; none once a fit has ended since, which changes the answer.
    answered: Option<Question>,
    /// The last outfit made, or why its body could not be loaded.
    answer: Option<Result<Shown>>,
    fitting: Latest<Arc<PendingFit>, ()>,
}

impl Evaluator {
    pub fn shown(&self) -> Option<&Shown> {
        self.answer.as_ref()?.as_ref().ok()
    }

    /// Why the body could not be loaded.
    pub fn failure(&self) -> Option<&Error> {
        self.answer.as_ref()?.as_ref().err()
    }

    pub fn cache(&self) -> &Arc<Cache> {
        &self.cache
    }

    /// Whether what is on show answers the last question, though its fits may still be to come.
    pub fn is_current(&self) -> bool {
        self.answered == self.asked
    }

    /// The files that what is on show was made from, if it is of this document. They may have been read
    /// again since.
    pub fn assets_shown(&self, document: &Document) -> Option<&Assets> {
        let answered = self.answered.as_ref()?;
        (answered.document == *document).then_some(&answered.assets)
    }

    /// Whether what is on show answers the last question, fits and all.
    pub fn is_settled(&self) -> bool {
        self.is_current() && self.pending_fit().is_none()
    }

    fn pending_fit(&self) -> Option<&Arc<PendingFit>> {
        self.shown()?.evaluated.pending.as_ref()
    }

    pub fn fit_progress(&self) -> Option<&Progress> {
        self.fitting.progress()
    }

    /// Takes in what has ended, and starts what the question needs. Returns whether there is a new
    /// outfit to show.
    ///
    /// While a slider `is_dragged`, the question changes faster than it can be answered. So each
    /// evaluation is let finish and is shown, late as it is; at other times a change drops it.
    pub fn follow(
        &mut self,
        spawner: &Spawner,
        question: Question,
        viewer: &Viewer,
        is_dragged: bool,
    ) -> bool {
        if question.document.body.is_none() {
            let had_answer = self.answer.is_some();
            *self = Self { cache: self.cache.clone(), ..Self::default() };
            return had_answer;
        }
        if let Some((fit, result)) = self.fitting.finished() {
            if let Err(error) = result {
                fit.fail(&self.cache, error);
            }
            // An evaluation that is under way may have looked before the result was there.
            self.evaluating.abandon();
            self.answered = None;
        }

        let mut has_news = false;
        if let Some((answered, answer)) = self.evaluating.finished()
            && (answered == question || is_dragged)
        {
            self.answered = Some(answered);
            self.answer = Some(answer);
            self.cache.trim();
            has_news = true;
        }
        let wanted_fit = self.pending_fit().map(|fit| fit.key);
        if has_news && self.fitting.input().map(|fit| fit.key) != wanted_fit {
            self.fitting.abandon();
        }

        let is_under_way =
            self.evaluating.input().is_some_and(|running| is_dragged || *running == question);
        if self.answered.as_ref() == Some(&question) {
            self.evaluating.abandon();
        } else if !is_under_way {
            let input = question.clone();
            let cache = self.cache.clone();
            let viewer = viewer.clone();
            let work = move |progress: &Progress| Shown::new(input, &cache, &viewer, progress);
            self.evaluating.start(spawner, question.clone(), work);
        }
        self.asked = Some(question);
        has_news
    }

    /// Starts the fit that the outfit on show is waiting for, if it is not running already.
    pub fn start_pending_fit(&mut self, spawner: &Spawner) {
        let is_due = self.is_current() && !self.fitting.is_running();
        if let Some(fit) = self.pending_fit().filter(|_| is_due).cloned() {
            let cache = self.cache.clone();
            self.fitting.start(spawner, fit.clone(), move |progress| fit.run(&cache, progress));
        }
    }
}
