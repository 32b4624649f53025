//! Keeping the outfit on show in step with the plan.

use std::sync::Arc;

use super::body::MadeBody;
use super::library::Library;
use super::making::{Maker, stamp};
use super::plan::{BodyKey, Key, Plan};
use super::{Level, State};
use crate::app::job::Job;
use crate::outfit::{Outfit, Piece};
use crate::render::Heat;
use crate::{Error, Progress, Result, check};

/// A plan, made.
pub(in crate::app) struct Dressed {
    /// Its `worn` are the outfit's pieces, in order.
    pub plan: Plan,
    pub outfit: Arc<Outfit>,
    /// The same with no fit applied, if any is.
    pub before: Option<Arc<Outfit>>,
    /// How far the fits moved each vertex, as a share of `hottest_mm`.
    pub heat: Vec<(usize, Heat)>,
    pub hottest_mm: f32,
    pub warnings: Vec<String>,
    /// The wardrobe's, with the spots accepted on these pieces.
    pub rule: Option<check::Options>,
    stamp: u64,
    /// Why each piece that would not go on this body was taken off.
    refusals: Vec<Error>,
}

impl Dressed {
    pub fn key_of(&self, piece: &str) -> Option<&Key> {
        self.plan.worn.get(self.outfit.pieces().iter().position(|worn| worn.name == piece)?)
    }

    /// With `sheds`, a piece that cannot be made comes off; otherwise it fails the whole plan.
    pub(super) fn new(
        mut plan: Plan,
        key: &BodyKey,
        library: &Library,
        sheds: bool,
        progress: &Progress,
    ) -> Result<Self> {
        let body = MadeBody::new(&plan, key, library)?;
        plan.made_body = Some(body.clone());

        // Brought pieces one by one; then grown ones a layer at a time, over what is under them.
        let mut order: Vec<(bool, u8, Key)> = plan
            .worn
            .iter()
            .map(|key| (key.is_grown(), plan.layer(key, library), key.clone()))
            .collect();
        order.sort_by_key(|&(is_grown, layer, _)| (is_grown, layer));
        let mut maker = Maker::new(&body, library);
        let mut refusals = Vec::new();
        progress.begin("Dressing", order.len());
        for group in order.chunk_by(|a, b| a.0 && (a.0, a.1) == (b.0, b.1)) {
            let keys: Vec<Key> = group.iter().map(|member| member.2.clone()).collect();
            match if keys[0].is_grown() {
                maker.grow(&mut plan, &keys)
            } else {
                maker.make(&mut plan, &keys[0])
            } {
                Ok(()) => {}
                Err(error) if sheds => {
                    plan.worn.retain(|worn| !keys.contains(worn));
                    refusals.push(error);
                }
                Err(error) => return Err(error),
            }
            progress.advance(keys.len())?;
        }

        let rule = super::built::wear_built(&mut plan, &body, library)?;
        let dye = plan.dye();
        let dyed = |piece: &Piece| match dye.filter(|_| piece.is_hair()) {
            Some(colour) => {
                let mut alone = body.naked.clone();
                alone.add(piece.clone());
                alone.dye_hair(colour.linear());
                alone.pieces()[0].clone()
            }
            None => piece.clone(),
        };
        let mut before = body.naked.clone();
        let mut outfit = body.naked.clone();
        let mut warnings = body.warnings.clone();
        let mut stamps = vec![(body.stamp, None)];
        let mut fits = Vec::new();
        for (index, work) in plan.worn.iter().map(|key| &plan.work[key]).enumerate() {
            let Some(made) = &work.made else { continue };
            let piece = work.fit().map_or(&made.piece, |fit| &fit.piece);
            warnings.extend(made.piece.model().warnings.iter().chain(piece.warnings()).cloned());
            before.add(dyed(&made.piece));
            outfit.add(dyed(piece));
            stamps.push((made.stamp, work.fit().map(|fit| fit.id)));
            fits.extend(work.fit().map(|fit| (index, fit.clone())));
        }
        let hottest_mm = fits.iter().map(|(_, fit)| fit.summary.most_move_mm).fold(1.0, f32::max);
        let heat = fits.iter().map(|(index, fit)| (*index, fit.heat(hottest_mm))).collect();
        let before = (!fits.is_empty()).then(|| Arc::new(before));
        Ok(Self {
            plan,
            outfit: Arc::new(outfit),
            before,
            heat,
            hottest_mm,
            warnings,
            stamp: stamp(stamps),
            refusals,
            rule,
        })
    }
}

impl State {
    /// Keeps what is on show following the plan. During a drag each job is let finish and is shown,
    /// late as it is; otherwise a change drops the job in hand.
    pub(super) fn dress(&mut self) {
        let is_latest = self.dressed_revision == self.revision;
        match Job::finished(&mut self.dressing) {
            Some(Ok(dressed)) if is_latest || self.gesture.is_some() => {
                self.show(dressed, is_latest)
            }
            Some(Err(error)) if is_latest => self.turn_back(&error),
            _ => {}
        }
        if self.dressed_revision == self.revision
            || (self.dressing.is_some() && self.gesture.is_some())
        {
            return;
        }
        self.dressed_revision = self.revision;
        let Some(body) = self.plan.body.clone() else {
            self.dressed = None;
            self.dressing = None;
            self.ghost = None;
            self.inspection = super::Inspection::default();
            return;
        };
        let sheds = self.dressed.as_ref().is_none_or(|shown| shown.plan.body != self.plan.body);
        let plan = self.plan.clone();
        let library = self.library.clone();
        let viewer = self.viewers[0].clone();
        self.dressing = Some(Job::start(&self.context, move |progress| {
            let mut dressed = Dressed::new(plan, &body, &library, sheds, progress)?;
            dressed.warnings.extend(crate::warning::as_lines(&viewer.prepare(&dressed.outfit)));
            Ok(dressed)
        }));
    }

    fn show(&mut self, mut dressed: Dressed, is_latest: bool) {
        if is_latest {
            self.plan = dressed.plan.clone();
        }
        dressed.refusals.iter().for_each(|error| self.fail(error));
        let shown = self.dressed.take();
        if let Some(rule) = dressed
            .rule
            .as_ref()
            .filter(|&rule| shown.as_ref().is_none_or(|shown| shown.rule.as_ref() != Some(rule)))
        {
            self.rule = rule.clone();
        }
        let is_new_body = shown.as_ref().is_none_or(|shown| shown.plan.body != dressed.plan.body);
        match shown {
            // Nothing that is drawn has changed, so the check's results stand.
            Some(shown) if shown.stamp == dressed.stamp => {
                dressed.outfit = shown.outfit;
                dressed.before = shown.before;
                dressed.heat = shown.heat;
            }
            _ => self.view.probe = None,
        }
        if self.view.selected.as_ref().is_some_and(|key| !self.plan.worn.contains(key)) {
            self.view.selected = self.plan.worn.last().cloned();
        }
        self.dressed = Some(dressed);
        if is_new_body {
            self.ghost = None;
            self.view.spot = None;
            self.view.morphs.clear();
            self.frame_body();
            self.context.send_viewport_cmd(egui::ViewportCommand::Title(format!(
                "{} - Muslin",
                self.plan.body.as_ref().map(BodyKey::name).unwrap_or_default()
            )));
        }
    }

    /// A plan that cannot be made is given up for the one on show.
    fn turn_back(&mut self, error: &Error) {
        self.notices.retain(|notice| notice.level == Level::Error);
        self.fail(error);
        self.plan = self.dressed.as_ref().map(|shown| shown.plan.clone()).unwrap_or_default();
        let is_as_now = |(_, earlier): &mut (String, Plan)| earlier.chooses_as(&self.plan);
        self.history.undo.pop_if(is_as_now);
        self.gesture = None;
    }
}
