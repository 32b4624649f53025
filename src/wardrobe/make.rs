//! Making one piece's fitted file on one body, so that it passes in every look that wears it.
//!
//! A game may wear a piece in any of its looks, but there is only one file for each piece. So
//! pieces are made one at a time, in dressing order, and each in five steps:
//!
//! 1. **First fit.** The piece is grown or placed over the finished files of its lower neighbours:
//!    every piece that some look puts on before it, and that comes near it. It is fitted there.
//! 2. **Holes.** Joined masks hide more than each alone, so the piece's mask also keeps whatever
//!    would be a hole over each look's share of those neighbours.
//! 3. **Each look.** The piece is checked alone and in each look, under that look's higher pieces
//!    as they first come, unfitted. Wherever it fails it is fitted again, from where it is now.
//! 4. **Strokes.** Whatever was brushed on a brought mesh is laid over that fit.
//! 5. **The file.** After each fit the piece is written to bytes and read back, so that all later
//!    work sees exactly what a game will.
//!
//! The result depends only on what [`BuildPlan::fit_hash`] names. That is why a build can stop and
//! resume, and why the window can make the same file without writing it (see `preview.rs`).

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use super::manifest::Manifest;
use super::plan::{BuildPlan, Company};
use super::reviews::Reviews;
use super::sources::Origin;
use super::{BroughtMesh, PieceSource, digest};
use crate::assemble::{LoadedBody, Memo, PieceKind, PreparedMesh, fit_pieces};
use crate::check::{self, Checker, Parts, Report};
use crate::fingerprint::{ContentHash, Fingerprint};
use crate::fit::{self, Brushwork, Stuck};
use crate::formats::{read_bytes, write_model};
use crate::kit::dressing_order;
use crate::outfit::{MM, Mask, MaskPoint, Model, Outfit, Piece};
use crate::rig::Track;
use crate::warning::Warning;
use crate::{Error, Progress, Result};

/// Pieces further apart than this at rest play no part in each other's fit: it is two rings of a
/// coarse skin, within which masks meet. The final check still has the whole look.
const NEIGHBOUR_REACH: f32 = 80.0 * MM;

/// How many brought meshes are kept placed. Placing is slow and each piece under a mesh asks for it
/// again, but a mesh holds its textures, so only about one look's worth is kept.
const PLACED_KEPT: usize = 6;

/// One body, loaded, and what has been worked out on it so far.
pub(super) struct Workshop<'a> {
    body: &'a LoadedBody,
    progress: Progress,
    placed: Memo<PreparedMesh>,
    /// Reports by the files worn and the spots accepted.
    reports: Memo<Report>,
    warnings: Mutex<BTreeSet<Warning>>,
}

/// A piece's fitted file, and its manifest, which has no check yet.
#[derive(Debug, Clone)]
pub(crate) struct MadeFile {
    pub(super) bytes: Arc<[u8]>,
    pub(super) manifest: Arc<Manifest>,
}

/// A piece's file, and the piece as that file gives it back.
struct RoundTrip {
    bytes: Vec<u8>,
    piece: Piece,
}

/// A piece after one fit.
struct FitResult {
    piece: Piece,
    stuck: Vec<Stuck>,
}

/// The pieces that one piece was tried with.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Neighbours {
    lower: Company,
    higher: Company,
}

impl<'a> Workshop<'a> {
    pub fn new(body: &'a LoadedBody, progress: Progress) -> Self {
        let warnings = Mutex::new(body.warnings.iter().cloned().collect());
        Self { body, progress, placed: Memo::default(), reports: Memo::default(), warnings }
    }

    pub fn into_warnings(self) -> BTreeSet<Warning> {
        self.warnings.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes the piece at an index in the wardrobe, by the steps at the top of this file.
    pub fn make(&self, plan: &BuildPlan, index: usize) -> Result<MadeFile> {
        let source = plan.source(index);
        let settings = source.settings(plan.body);
        let rule = plan.wardrobe.rule_for(plan.body);
        let options = settings.fit_options(&rule);

        // The first fit is over every lower neighbour at once.
        let all_lower = self.lower_neighbours(plan, index)?;
        let outfit = self.with_unfitted(&self.wearing(plan, &all_lower)?, source)?;
        let FitResult { mut piece, mut stuck } =
            self.fit_one(&outfit, all_lower.len(), source.kind(), &options)?;

        // That fit looked for holes alone and over all of them, which leaves the looks in between.
        let companies = plan.companies_of(index);
        let lower_in = |company: &Company| -> Company {
            all_lower.iter().copied().filter(|other| company.contains(other)).collect()
        };
        let every_lower: BTreeSet<Company> = companies.iter().map(lower_in).collect();
        let unsearched =
            every_lower.iter().filter(|lower| !lower.is_empty() && **lower != all_lower);
        self.keep_holes(plan, &mut piece, unsearched)?;
        let mut current = self.round_trip(source, piece)?;

        // Each look gets a check, and a further fit if the piece fails there.
        let mut tried =
            BTreeSet::from([Neighbours { lower: all_lower.clone(), higher: Vec::new() }]);
        let mut refit_options = options.clone();
        refit_options.stages.mask = false;
        for company in companies.iter().filter(|_| !settings.is_mask_only()) {
            let lower = lower_in(company);
            let worn_index = lower.len();
            let mut outfit = self.wearing(plan, &lower)?;
            outfit.add(current.piece.clone());
            let higher = self.add_higher_neighbours(plan, &mut outfit, index, company);
            if !tried.insert(Neighbours { lower, higher }) {
                continue;
            }
            let report = if outfit.pieces().len() == 1 {
                // The final check needs this very report, so it is made whole and kept.
                self.check(&[&digest(&current.bytes)], &outfit, &rule)?
            } else {
                let mut skin_only = rule.clone();
                skin_only.parts = Parts { area: true, ..Parts::SKIN };
                check::check_pieces(&outfit, &skin_only, &[worn_index], &self.progress)?
            };
            if !report.pieces[worn_index].passed {
                // By now even a brought piece holds the body and has its weights, as a slid one does.
                let is_grown = source.kind() == PieceKind::Grown;
                let kind = if is_grown { PieceKind::Grown } else { PieceKind::Slid };
                let mut refit = self.fit_one(&outfit, worn_index, kind, &refit_options)?;
                refit.stuck.retain(|point| !stuck.contains(point));
                stuck.extend(refit.stuck);
                self.keep_holes(plan, &mut refit.piece, &every_lower)?;
                current = self.round_trip(source, refit.piece)?;
            }
        }

        if let Origin::Brought(mesh) = &source.origin
            && settings.strokes.iter().any(|stroke| !stroke.brush.is_for_the_fit())
        {
            let body = self.body.body();
            let unfitted = self.prepared(source, mesh)?;
            let mut brushwork =
                Brushwork::new(body, &current.piece, &unfitted.piece, &unfitted.source_map)?;
            for stroke in &settings.strokes {
                brushwork.add(body, stroke)?;
            }
            self.warn(brushwork.warning());
            current = self.round_trip(source, brushwork.piece(&self.body.bare)?)?;
        }

        let manifest = Manifest {
            inputs_hash: plan.fit_hash(index)?.to_string(),
            stuck,
            ..Manifest::describe(self.body.body(), current.piece.model(), &current.bytes)
        };
        Ok(MadeFile { bytes: current.bytes.into(), manifest: Arc::new(manifest) })
    }

    /// The built pieces that some look puts on before a piece, and that come near it.
    fn lower_neighbours(&self, plan: &BuildPlan, index: usize) -> Result<Company> {
        let before = plan.built(&plan.before(index));
        let outfit = self.with_unfitted(&self.wearing(plan, &before)?, plan.source(index))?;
        let (worn, own) = outfit.pieces().split_at(before.len());
        let near =
            before.into_iter().zip(worn).filter(|(_, lower)| self.are_neighbours(&own[0], lower));
        Ok(near.map(|(lower, _)| lower).collect())
    }

    /// Puts on, unfitted, those of a company's higher pieces that come near the last piece worn,
    /// and returns which. One that cannot be made is left out, and is reported in its own turn.
    fn add_higher_neighbours(
        &self,
        plan: &BuildPlan,
        outfit: &mut Outfit,
        index: usize,
        company: &[usize],
    ) -> Company {
        let order = |piece: usize| dressing_order(&plan.source(piece).places);
        let own = outfit.pieces().len() - 1;
        let mut added = Vec::new();
        for &other in company.iter().filter(|&&other| order(other) > order(index)) {
            if let Ok(more) = self.with_unfitted(outfit, plan.source(other))
                && self.are_neighbours(&more.pieces()[own], &more.pieces()[own + 1 + added.len()])
            {
                *outfit = more;
                added.push(other);
            }
        }
        added
    }

    fn are_neighbours(&self, a: &Piece, b: &Piece) -> bool {
        let reach = NEIGHBOUR_REACH * self.body.body().scale();
        let comes_near = |from: &Piece, to: &Piece| {
            let is_near = |&point| to.surface().bvh().closest(point, reach).is_some();
            from.surface().points().iter().any(is_near)
        };
        comes_near(a, b) || comes_near(b, a)
    }

    fn fit_one(
        &self,
        outfit: &Outfit,
        index: usize,
        kind: PieceKind,
        options: &fit::Options,
    ) -> Result<FitResult> {
        let (outfit, mut fits) = fit_pieces(outfit, &[index], kind, options, &self.progress)?;
        let piece = outfit.pieces()[index].clone();
        // The fit adds a warning for each of the piece's own clips that it could not keep.
        self.warn(piece.model().file_warnings());
        Ok(FitResult { piece, stuck: fits.remove(0).stuck })
    }

    /// An outfit with one more piece on, grown or placed but not fitted.
    fn with_unfitted(&self, outfit: &Outfit, source: &PieceSource) -> Result<Outfit> {
        let piece = match &source.origin {
            Origin::Grown(recipe) => self.body.grow(recipe, outfit.pieces())?,
            Origin::Brought(mesh) => self.prepared(source, mesh)?.piece,
            Origin::Listed => {
                return Err(Error::file(&source.path, "is in a slot that is not drawn"));
            }
        };
        let mut outfit = outfit.clone();
        outfit.add(piece);
        Ok(outfit)
    }

    /// A brought mesh as its fit starts from it.
    fn prepared(&self, source: &PieceSource, mesh: &Arc<BroughtMesh>) -> Result<PreparedMesh> {
        let prepare = || {
            let prepared = mesh.on_body(self.body.body().name()).prepare(self.body)?;
            self.warn(prepared.warnings.iter().cloned());
            Ok(prepared)
        };
        let prepared = self.placed.get_or_make(ContentHash::of_bytes(&source.name), prepare)?;
        self.placed.trim(PLACED_KEPT);
        Ok(prepared)
    }

    fn warn(&self, warnings: impl IntoIterator<Item = Warning>) {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).extend(warnings);
    }

    /// Makes a piece's mask keep whatever would be a hole once it is put on over each of `lowers`.
    fn keep_holes<'b>(
        &self,
        plan: &BuildPlan,
        piece: &mut Piece,
        lowers: impl IntoIterator<Item = &'b Company>,
    ) -> Result<()> {
        let mut holes_only = plan.wardrobe.rule_for(plan.body);
        holes_only.parts = Parts { holes: true, ..Parts::NONE };
        for lower in lowers {
            let mut outfit = self.wearing(plan, lower)?;
            outfit.add(piece.clone());
            let mut masks = Vec::new();
            for level in outfit.each_level() {
                let Some(mut mask) = level.pieces()[lower.len()].wear.mask.clone() else {
                    continue;
                };
                let holes = Checker::new(&level, &holes_only)?.holes(&self.progress)?;
                mask.keeps.extend(holes.into_iter().map(MaskPoint::at));
                mask.keeps.sort();
                mask.keeps.dedup();
                masks.push(Mask { lod: level.level().unwrap_or(mask.lod), ..mask });
            }
            // The masks of levels that only other looks have stay as they are.
            let others = piece.wear.mask.iter().flat_map(Mask::each_level);
            let by_level: BTreeMap<u8, Mask> =
                others.chain(masks).map(|mask| (mask.lod, mask)).collect();
            piece.wear.mask = Mask::of_levels(by_level.into_values());
        }
        Ok(())
    }

    /// Writes a piece with its places as the wardrobe has them, whatever layer the fit found it on.
    fn round_trip(&self, source: &PieceSource, mut piece: Piece) -> Result<RoundTrip> {
        piece.wear.places.clone_from(&source.places);
        let mut model = Model::clone(piece.model());
        // A file may come with clips for the whole body, which a wardrobe has from elsewhere.
        let own_bones = &piece.own_bones().places;
        let is_own =
            |track: &Track| track.target.bone().is_none_or(|bone| own_bones[bone].is_some());
        model.clips.retain(|clip| clip.tracks.iter().any(|track| is_own(track) && track.varies()));
        // Pins are not written, and the next fit needs them.
        let pins = std::mem::take(&mut piece.wear.pins);
        model.wear.clone_from(&piece.wear);
        let bytes = write_model(&model, Some(piece.rig()))?.bytes;
        let mut model = read_bytes(&format!("{}.glb", source.name), &bytes)?;
        model.wear.pins = pins;
        Ok(RoundTrip { piece: Piece::new(self.body.body(), model)?, bytes })
    }

    /// The body in the fitted files of some pieces.
    pub fn wearing(&self, plan: &BuildPlan, pieces: &[usize]) -> Result<Outfit> {
        let mut outfit = self.body.bare.clone();
        for &piece in pieces {
            outfit.add(Piece::new(outfit.body(), plan.read_fitted(piece)?)?);
        }
        Ok(outfit)
    }

    pub fn body_scale(&self) -> f32 {
        self.body.body().scale()
    }

    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    /// Checks a company's fitted files, with the spots accepted on them.
    pub fn check_built(
        &self,
        plan: &BuildPlan,
        company: &[usize],
        reviews: &Reviews,
    ) -> Result<Report> {
        let outfit = self.wearing(plan, company)?;
        self.check(&plan.file_hashes(company), &outfit, &plan.rule(company, reviews))
    }

    fn check(
        &self,
        file_hashes: &[&str],
        outfit: &Outfit,
        rule: &check::Options,
    ) -> Result<Report> {
        let key = Fingerprint::new("report")
            .field("files", file_hashes)
            .field("accepted", &rule.accepted);
        self.reports.get_or_make(key.finish(), || check::check(outfit, rule, &self.progress))
    }
}
