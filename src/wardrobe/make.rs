//! Making one piece on one body, in the company of every look that wears it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use super::manifest::Manifest;
use super::plan::{Company, Plan};
use super::reviews::Reviews;
use super::sources::Made;
use super::{BodySource, PieceSource, Wardrobe, brought};
use crate::check::{self, Checker, Parts, Report};
use crate::fit::{self, Stages, Stuck};
use crate::formats::{read_bytes, to_glb};
use crate::kit::{Tailor, dressing_order};
use crate::outfit::{MM, MaskPoint, Model, Outfit, Piece};
use crate::{Progress, Result};

/// Pieces further apart than this at rest play no part in each other's fit: it is two rings of a
/// coarse skin, within which masks meet. The final check still has the whole look.
const NEIGHBOURS: f32 = 80.0 * MM;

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
    /// It is made over its neighbours among all that any look puts on before it. Then it is tried
    /// alone and in each look, with the higher pieces as they first come, and fitted again wherever
    /// it fails.
    pub fn make(&self, plan: &Plan, index: usize) -> Result<(Vec<u8>, Manifest)> {
        // Accepted spots play no part, so that accepting one never changes a shape.
        let rule = plan.options(&[], &Reviews::default());
        let before = self.neighbours_before(plan, index)?;
        let (mut piece, mut stuck) = self.first_fit(&self.wearing(plan, &before)?, index, &rule)?;

        let companies = plan.companies_of(index);
        let earlier_in = |company: &Company| -> Company {
            before.iter().copied().filter(|other| company.contains(other)).collect()
        };
        // The fit has looked for holes alone, and in the company it was given.
        let mut unsearched: BTreeSet<Company> = companies.iter().map(earlier_in).collect();
        unsearched.retain(|it| !it.is_empty() && *it != before);
        self.keep_holes(plan, &mut piece, &unsearched)?;
        let mut written = self.write(plan.source(index), piece)?;

        let mut tried = BTreeSet::from([(before.clone(), Vec::new())]);
        for company in companies.iter().filter(|_| !plan.source(index).is_mask_only()) {
            let earlier = earlier_in(company);
            let mut outfit = self.wearing(plan, &earlier)?;
            outfit.add(written.piece.clone());
            let higher = self.add_higher_neighbours(&mut outfit, index, company);
            let report = match (&earlier[..], &higher[..]) {
                _ if !tried.insert((earlier.clone(), higher.clone())) => continue,
                ([], []) => self.check(super::digest(&written.file), &outfit, &rule)?,
                _ => {
                    let parts = Parts { area: true, ..Parts::SKIN };
                    let options = check::Options { parts, ..rule.clone() };
                    check::check_piece(&outfit, &options, earlier.len(), &self.progress)?
                }
            };
            if !report.pieces[earlier.len()].passed {
                let stages = Stages { mask: false, ..Stages::ALL };
                let options =
                    fit::Options { rule: rule.clone(), stages, ..fit::Options::default() };
                let (mut piece, mut more) =
                    self.fit_one(&outfit, earlier.len(), options.for_shaped())?;
                more.retain(|it| !stuck.contains(it));
                stuck.extend(more);
                self.keep_holes(plan, &mut piece, &companies.iter().map(earlier_in).collect())?;
                written = self.write(plan.source(index), piece)?;
            }
        }
        let described = Manifest::describe(self.bare.body(), written.piece.model(), &written.file);
        Ok((written.file, Manifest { inputs_hash: plan.fit_hash(index)?, stuck, ..described }))
    }

    fn neighbours_before(&self, plan: &Plan, index: usize) -> Result<Company> {
        let before = plan.built(&plan.before(index));
        let outfit = self.with_draft(&self.wearing(plan, &before)?, index)?;
        let (worn, own) = outfit.pieces().split_at(before.len());
        let near = before.into_iter().zip(worn).filter(|it| self.are_neighbours(&own[0], it.1));
        Ok(near.map(|it| it.0).collect())
    }

    /// Puts on drafts of the company's higher pieces that come near the last one worn, and returns
    /// which. One that cannot be made is reported in its own turn.
    fn add_higher_neighbours(
        &self,
        outfit: &mut Outfit,
        index: usize,
        company: &[usize],
    ) -> Company {
        let order = |piece: usize| dressing_order(&self.wardrobe.pieces[piece].places);
        let own = outfit.pieces().len() - 1;
        let mut added = Vec::new();
        for &other in company.iter().filter(|&&other| order(other) > order(index)) {
            if let Ok(more) = self.with_draft(outfit, other)
                && self.are_neighbours(&more.pieces()[own], &more.pieces()[own + 1 + added.len()])
            {
                *outfit = more;
                added.push(other);
            }
        }
        added
    }

    fn are_neighbours(&self, a: &Piece, b: &Piece) -> bool {
        let reach = NEIGHBOURS * self.bare.body().scale();
        let comes_near = |from: &Piece, to: &Piece| {
            from.surface()
                .points()
                .iter()
                .any(|&at| to.surface().bvh().closest(at, reach).is_some())
        };
        comes_near(a, b) || comes_near(b, a)
    }

    fn first_fit(
        &self,
        under: &Outfit,
        index: usize,
        rule: &check::Options,
    ) -> Result<(Piece, Vec<Stuck>)> {
        let source = &self.wardrobe.pieces[index];
        let mut options = fit::Options { rule: rule.clone(), ..fit::Options::default() };
        match &source.made {
            Made::Brought(_, settings) => options.decimate_to = settings.triangles,
            _ => options = options.for_shaped(),
        }
        if source.is_mask_only() {
            options.stages = Stages::MASK_ONLY;
            options.rule.masked = true;
        }
        self.fit_one(&self.with_draft(under, index)?, under.pieces().len(), options)
    }

    fn fit_one(
        &self,
        outfit: &Outfit,
        own: usize,
        options: fit::Options,
    ) -> Result<(Piece, Vec<Stuck>)> {
        let (outfit, mut fits) = fit::fit_unchecked(outfit, &[own], &options, &self.progress)?;
        Ok((outfit.pieces()[own].clone(), fits.remove(0).stuck))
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

    /// Joined masks hide more than each alone, so a piece also keeps whatever would be a hole once
    /// it is put on over each of these.
    fn keep_holes(&self, plan: &Plan, piece: &mut Piece, unders: &BTreeSet<Company>) -> Result<()> {
        let rule = plan.options(&[], &Reviews::default());
        let rule = check::Options { parts: Parts { holes: true, ..Parts::NONE }, ..rule };
        for under in unders {
            let mut outfit = self.wearing(plan, under)?;
            outfit.add(piece.clone());
            if let Some(mask) = &mut piece.wear.mask {
                let holes = Checker::new(&outfit, &rule)?.holes(&self.progress)?;
                mask.keeps.extend(holes.into_iter().map(MaskPoint::at));
                mask.keeps.sort();
                mask.keeps.dedup();
            }
        }
        Ok(())
    }

    /// With its places as the wardrobe has them, whatever layer the fit found it on.
    fn write(&self, source: &PieceSource, mut piece: Piece) -> Result<Written> {
        piece.wear.places.clone_from(&source.places);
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
