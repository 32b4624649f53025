//! Making one piece on one body, in the company of every look that wears it.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use super::manifest::Manifest;
use super::plan::Plan;
use super::reviews::Reviews;
use super::sources::Made;
use super::{BodySource, PieceSource, Wardrobe, brought};
use crate::check::{self, Checker, Parts, Report};
use crate::fit::{self, Stages, Stuck};
use crate::formats::{read_bytes, to_glb};
use crate::kit::Tailor;
use crate::outfit::{MaskPoint, Model, Outfit, Piece};
use crate::{Progress, Result};

/// One body, loaded, and what has been worked out on it so far.
pub(super) struct Workshop<'a> {
    wardrobe: &'a Wardrobe,
    bare: Outfit,
    /// Only a wardrobe with recipes needs its bodies to be humanoid.
    tailor: Option<Result<Tailor>>,
    progress: Progress,
    /// Each brought piece, placed but not fitted. Placing is slow, and every piece under it asks.
    placed: Vec<OnceLock<Result<Piece>>>,
    /// By the hashes of the files worn and the spots accepted.
    reports: Mutex<BTreeMap<String, Report>>,
    warnings: Mutex<Vec<String>>,
}

/// A piece as its file will give it back.
struct Written {
    file: Vec<u8>,
    piece: Piece,
}

impl<'a> Workshop<'a> {
    pub fn new(wardrobe: &'a Wardrobe, body: &BodySource, progress: Progress) -> Result<Self> {
        let (bare, warnings) = wardrobe.load_body(body)?;
        let has_recipes = wardrobe.pieces.iter().any(|it| it.recipe().is_some() && body.takes(it));
        Ok(Self {
            tailor: has_recipes.then(|| wardrobe.tailor(bare.body())),
            placed: wardrobe.pieces.iter().map(|_| OnceLock::new()).collect(),
            reports: Mutex::default(),
            warnings: Mutex::new(warnings),
            wardrobe,
            bare,
            progress,
        })
    }

    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = locked(&self.warnings).clone();
        warnings.sort();
        warnings
    }

    /// The piece's file and its manifest, as yet unchecked.
    ///
    /// It is made over everything that any look puts on before it. Then it is tried alone and in
    /// each look, with the later pieces as they first come, and fitted again wherever it fails.
    pub fn make(&self, plan: &Plan, index: usize) -> Result<(Vec<u8>, Manifest)> {
        let source = plan.source(index);
        // Accepted spots play no part, so that accepting one never changes a shape.
        let rule = plan.options(&[], &Reviews::default());
        let before = plan.built(&plan.before(index));
        let first = self.first_fit(&self.wearing(plan, &before)?, index, &rule)?;
        let mut stuck: Vec<Stuck> = first.pieces[0].stuck.clone();
        let mut written = self.finish(plan, index, first.outfit.pieces()[before.len()].clone())?;

        for company in plan.companies_of(index) {
            let (earlier, later) = company.split_at(company.partition_point(|&it| it < index));
            let (earlier, later) = (plan.built(earlier), &later[1..]);
            if earlier == before && later.is_empty() || source.is_mask_only() {
                continue;
            }
            let mut outfit = self.wearing(plan, &earlier)?;
            outfit.add(written.piece.clone());
            let report = if later.is_empty() {
                let hashes = plan.file_hashes(&earlier) + &super::digest(&written.file);
                self.check(hashes, &outfit, &rule)?
            } else {
                // One that cannot be made is reported in its own turn.
                for &other in later {
                    outfit = self.with_draft(&outfit, other).unwrap_or(outfit);
                }
                let parts = Parts { area: true, ..Parts::SKIN };
                check::check(&outfit, &check::Options { parts, ..rule.clone() }, &self.progress)?
            };
            if !report.pieces[earlier.len()].passed {
                let stages = Stages { solve: true, mask: false, ..Stages::MASK_ONLY };
                let options =
                    fit::Options { rule: rule.clone(), stages, ..fit::Options::default() };
                let again = fit::fit(&outfit, &[earlier.len()], &options, &self.progress)?;
                let new = again.pieces[0].stuck.iter().filter(|it| !stuck.contains(it));
                stuck.extend(new.cloned().collect::<Vec<_>>());
                written = self.finish(plan, index, again.outfit.pieces()[earlier.len()].clone())?;
            }
        }
        let described = Manifest::describe(self.bare.body(), written.piece.model(), &written.file);
        Ok((written.file, Manifest { inputs_hash: plan.fit_hash(index)?, stuck, ..described }))
    }

    fn first_fit(
        &self,
        under: &Outfit,
        index: usize,
        rule: &check::Options,
    ) -> Result<fit::Fitted> {
        let source = &self.wardrobe.pieces[index];
        let mut options = fit::Options { rule: rule.clone(), ..fit::Options::default() };
        if let (Some(recipe), Some(tailor)) = (source.recipe(), &self.tailor) {
            return tailor.clone()?.grow_and_fit(under, &[recipe], &options, &self.progress);
        }
        if let Made::Brought(_, settings) = &source.made {
            options.decimate_to = settings.triangles;
        }
        if source.is_mask_only() {
            (options.stages, options.rule.masked) = (Stages::MASK_ONLY, true);
        }
        let outfit = self.with_draft(under, index)?;
        fit::fit(&outfit, &[under.pieces().len()], &options, &self.progress)
    }

    /// With one more piece on, grown or placed but not fitted.
    fn with_draft(&self, outfit: &Outfit, index: usize) -> Result<Outfit> {
        let source = &self.wardrobe.pieces[index];
        if let (Some(recipe), Some(tailor)) = (source.recipe(), &self.tailor) {
            return Ok(tailor.clone()?.dress(outfit, &[recipe])?.0);
        }
        // Not `get_or_init`: placing runs on the pool, whose threads may come back here meanwhile.
        let placed = self.placed[index].get().cloned().unwrap_or_else(|| {
            let mut warnings = Vec::new();
            let placed = brought::placed(self.wardrobe, self.bare.body(), source, &mut warnings);
            locked(&self.warnings).extend(warnings);
            self.placed[index].get_or_init(|| placed).clone()
        });
        let mut outfit = outfit.clone();
        outfit.add(placed?);
        Ok(outfit)
    }

    /// Writes a fitted piece, with its places as the wardrobe has them. Joined masks hide more than
    /// each alone, so it also keeps whatever would be a hole once it is put on in any look.
    fn finish(&self, plan: &Plan, index: usize, mut piece: Piece) -> Result<Written> {
        let source: &PieceSource = plan.source(index);
        let rule = plan.options(&[], &Reviews::default());
        let rule = check::Options { parts: Parts { holes: true, ..Parts::NONE }, ..rule };
        piece.wear.places.clone_from(&source.places);
        let mut tried = Vec::new();
        for company in plan.companies_of(index) {
            let earlier = plan.built(&company[..company.partition_point(|&it| it < index)]);
            if piece.wear.mask.is_some() && !tried.contains(&earlier) {
                let mut outfit = self.wearing(plan, &earlier)?;
                outfit.add(piece.clone());
                let holes = Checker::new(&outfit, &rule)?.holes(&self.progress)?;
                if let Some(mask) = &mut piece.wear.mask {
                    mask.keeps.extend(holes.into_iter().map(MaskPoint::at));
                    mask.keeps.sort();
                    mask.keeps.dedup();
                }
                tried.push(earlier);
            }
        }
        let model = Model::clone(piece.model());
        let file = to_glb(&Model { wear: piece.wear, clips: Vec::new(), ..model })?;
        let model = read_bytes(&format!("{}.glb", source.name), &file)?;
        Ok(Written { piece: Piece::new(self.bare.body(), model)?, file })
    }

    /// The body in these pieces, as their files are now.
    fn wearing(&self, plan: &Plan, pieces: &[usize]) -> Result<Outfit> {
        let mut outfit = self.bare.clone();
        for &piece in pieces {
            outfit.add(self.wardrobe.load_fitted(outfit.body(), plan.body, plan.source(piece))?);
        }
        Ok(outfit)
    }

    pub fn check_built(&self, plan: &Plan, company: &[usize], reviews: &Reviews) -> Result<Report> {
        let outfit = self.wearing(plan, company)?;
        self.check(plan.file_hashes(company), &outfit, &plan.options(company, reviews))
    }

    fn check(&self, hashes: String, outfit: &Outfit, options: &check::Options) -> Result<Report> {
        let key = format!("{hashes} {:?}", options.accepted);
        let known = locked(&self.reports).get(&key).cloned();
        let report = known.map_or_else(|| check::check(outfit, options, &self.progress), Ok)?;
        locked(&self.reports).insert(key, report.clone());
        Ok(report)
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
