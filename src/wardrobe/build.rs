//! Growing, fitting and checking whatever is out of date, and then the gate.

use std::collections::BTreeSet;
use std::path::PathBuf;

use rayon::prelude::*;
use serde::Serialize;

use super::make::Workshop;
use super::manifest::{Check, CheckedOutfit, Manifest};
use super::plan::{Company, Plan};
use super::reviews::Reviews;
use super::{BodySource, Refusal, Rule, VERSION, Wardrobe};
use crate::check::Report;
use crate::{Error, Progress, Result};

/// A manifest lists this many spots of each outfit, besides those accepted.
const SPOTS_KEPT: usize = 5;

/// What to build.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BuildOptions {
    /// Only this body's files. Bodies share none, so they can be built on separate machines.
    pub body: Option<String>,
    /// Even what is up to date.
    pub force: bool,
    /// Nothing: only run the gate on what is there.
    pub gate_only: bool,
}

/// How a build ended, as `muslin build --json` prints it.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Built {
    pub version: u32,
    /// Whether the gate refused nothing.
    pub passed: bool,
    pub fits: Vec<BuiltFit>,
    pub refusals: Vec<Refusal>,
    pub warnings: Vec<String>,
}

/// One piece on one body.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct BuiltFit {
    pub body: String,
    pub piece: String,
    pub passed: bool,
    pub triangles: usize,
    /// Whether this build fitted it, or found it up to date.
    pub rebuilt: bool,
    /// Whether it has more triangles than its budget aims at. Only the cap refuses it.
    pub over_target: bool,
}

impl Wardrobe {
    /// Brings `fitted/` up to date and runs the gate. It never writes a source, and a build that
    /// is stopped at any moment resumes to the same bytes.
    pub fn build(&self, options: &BuildOptions, progress: &Progress) -> Result<Built> {
        let bodies: Vec<&BodySource> = match &options.body {
            Some(name) => vec![self.body(name)?],
            None => self.bodies.iter().collect(),
        };
        let reviews = Reviews::read(self)?;
        let plans: Vec<Result<Plan>> =
            bodies.par_iter().map(|body| Plan::new(self, body)).collect();
        let plans: Vec<Plan> = plans.into_iter().collect::<Result<_>>()?;
        // A source that cannot be read is bad input, and is told before anything is written.
        for plan in &plans {
            plan.pieces.iter().try_for_each(|&it| plan.source(it).hash_for(plan.body).map(drop))?;
        }
        progress.begin("Building", plans.iter().map(|plan| 2 * plan.pieces.len()).sum());
        let build = |plan| BodyBuild::new(plan, &reviews, options, progress).run();
        let parts: Vec<Result<Built>> = plans.into_par_iter().map(build).collect();

        let mut built = Built::new(self.misfiled.clone());
        for part in parts {
            let part = part?;
            built.fits.extend(part.fits);
            built.refusals.extend(part.refusals);
            built.warnings.extend(part.warnings);
        }
        self.build_hair(options, &reviews, progress, &mut built)?;
        if options.body.is_none() {
            built.refusals.extend(self.refuse_strays()?);
        }
        let mut seen = BTreeSet::new();
        built.warnings.retain(|warning| seen.insert(warning.clone()));
        if self.pieces.is_empty() && self.styles().is_empty() {
            let cause = "holds no pieces, so there is nothing to build";
            built.warnings.push(Error::file(self.root.join("pieces"), cause).to_string());
        }
        built.passed = built.refusals.is_empty();
        Ok(built)
    }
}

impl Built {
    fn new(refusals: Vec<Refusal>) -> Self {
        Self { version: VERSION, passed: false, fits: Vec::new(), refusals, warnings: Vec::new() }
    }
}

struct BodyBuild<'a> {
    plan: Plan<'a>,
    reviews: &'a Reviews,
    options: &'a BuildOptions,
    progress: &'a Progress,
    rebuilt: BTreeSet<usize>,
    /// Pieces that could not be made, and why.
    broken: Vec<(usize, Error)>,
}

impl<'a> BodyBuild<'a> {
    fn new(
        plan: Plan<'a>,
        reviews: &'a Reviews,
        options: &'a BuildOptions,
        progress: &'a Progress,
    ) -> Self {
        Self { plan, reviews, options, progress, rebuilt: BTreeSet::new(), broken: Vec::new() }
    }

    fn run(mut self) -> Result<Built> {
        let wardrobe = self.plan.wardrobe;
        let body = self.plan.body;
        let bare = body.read()?;
        let mut built = Built::new(Vec::new());
        let mut found = self.plan.inspect_all(&bare, self.reviews);
        if !self.options.gate_only {
            for (&piece, found) in self.plan.pieces.iter().zip(&found) {
                if self.options.force || found.iter().any(Refusal::is_mended_by_fitting) {
                    self.plan.manifests[piece] = None;
                }
            }
            let is_done =
                |&it: &usize| self.plan.is_fitted(it) && self.plan.is_checked(it, self.reviews);
            if !self.plan.pieces.iter().all(is_done) {
                wardrobe.sweep_up(body)?;
                let workshop = Workshop::new(wardrobe, body, self.progress.quiet())?;
                self.fit(&workshop)?;
                self.check(&workshop)?;
                built.warnings = workshop.warnings();
                found = self.plan.inspect_all(&bare, self.reviews);
            }
        }
        for (&piece, mut refusals) in self.plan.pieces.iter().zip(found) {
            let source = self.plan.source(piece);
            if let Some((_, error)) = self.broken.iter().find(|broken| broken.0 == piece) {
                let cause = format!("cannot be built for {}: {error}", body.name);
                let remedy = format!("mend that, or add it to `skip` in bodies/{}.toml", body.name);
                refusals = vec![Refusal::new(Rule::NotBuilt, &source.path, cause, remedy)];
            }
            let triangles = self.plan.manifests[piece].as_ref().map_or(0, |it| it.triangles);
            built.fits.push(BuiltFit {
                body: body.name.clone(),
                piece: source.name.clone(),
                passed: refusals.is_empty(),
                triangles,
                rebuilt: self.rebuilt.contains(&piece),
                over_target: wardrobe.settings.budgets.of(source).is_over_target(triangles),
            });
            built.refusals.extend(refusals);
        }
        built.refusals.extend(self.plan.refuse_orphans()?);
        built.refusals.extend(self.plan.refuse_looks());
        Ok(built)
    }

    /// In waves: each piece as soon as those put on before it are done.
    fn fit(&mut self, workshop: &Workshop) -> Result<()> {
        let mut waiting = self.plan.pieces.clone();
        while !waiting.is_empty() {
            let is_ready =
                |&it: &usize| self.plan.before(it).iter().all(|it| !waiting.contains(it));
            let (wave, rest): (Vec<usize>, _) = waiting.iter().copied().partition(is_ready);
            let fit = |&piece: &usize| {
                let made = (!self.plan.is_fitted(piece)).then(|| workshop.make(&self.plan, piece));
                if let Some(Ok((file, manifest))) = &made {
                    let path = self.path(piece);
                    self.plan.wardrobe.write(&path, file)?;
                    self.save(piece, manifest)?;
                }
                self.progress.advance(1)?;
                Ok(made)
            };
            let made: Vec<Result<_>> = wave.par_iter().map(fit).collect();
            for (piece, made) in wave.into_iter().zip(made) {
                match made? {
                    Some(Ok((_, manifest))) => {
                        self.plan.manifests[piece] = Some(manifest);
                        self.rebuilt.insert(piece);
                    }
                    Some(Err(error)) => {
                        self.plan.manifests[piece] = None;
                        self.broken.push((piece, error));
                    }
                    None => {}
                }
            }
            waiting = rest;
        }
        Ok(())
    }

    /// The files as they were written, in each company, with the accepted spots.
    fn check(&mut self, workshop: &Workshop) -> Result<()> {
        let plan = &self.plan;
        let is_built = |piece: &usize| plan.manifests[*piece].is_some();
        let is_due = |piece: &usize| is_built(piece) && !plan.is_checked(*piece, self.reviews);
        let due: Vec<usize> = plan.pieces.iter().copied().filter(is_due).collect();
        let companies_of =
            |piece: usize| plan.companies_of(piece).into_iter().map(|it| plan.built(&it));
        let companies: BTreeSet<Company> = due.iter().flat_map(|&it| companies_of(it)).collect();
        let check = |company: &Company| workshop.check_built(plan, company, self.reviews);
        let reports: Vec<Result<Report>> = companies.par_iter().map(check).collect();
        let reports: Vec<Report> = reports.into_iter().collect::<Result<_>>()?;

        let mut checked = Vec::new();
        for &piece in &due {
            let in_company = |company: Company| {
                let report = &reports[companies.iter().position(|known| *known == company)?];
                outcome(report, &plan.source(piece).name)
            };
            let outfits: Vec<CheckedOutfit> = companies_of(piece).filter_map(in_company).collect();
            let passed = outfits.iter().all(|outfit| outfit.passed);
            let check =
                Some(Check { passed, inputs_hash: plan.check_hash(piece, self.reviews), outfits });
            let manifest = plan.manifests[piece].clone().map(|old| Manifest { check, ..old });
            manifest.iter().try_for_each(|manifest| self.save(piece, manifest))?;
            checked.push((piece, manifest));
        }
        checked.into_iter().for_each(|(piece, manifest)| self.plan.manifests[piece] = manifest);
        self.progress.advance(self.plan.pieces.len())
    }

    fn path(&self, piece: usize) -> PathBuf {
        self.plan.wardrobe.fitted_path(self.plan.body, self.plan.source(piece))
    }

    fn save(&self, piece: usize, manifest: &Manifest) -> Result<()> {
        let path = self.path(piece).with_extension("json");
        self.plan.wardrobe.write(&path, manifest.to_json().as_bytes())
    }
}

/// One piece's part of a report.
fn outcome(report: &Report, name: &str) -> Option<CheckedOutfit> {
    let own = report.pieces.iter().find(|piece| piece.name == name)?;
    let others = report.pieces.iter().filter(|piece| piece.name != name);
    let spots = report.spots.iter().filter(|spot| spot.piece == name).enumerate();
    let spots = spots.filter(|(rank, spot)| *rank < SPOTS_KEPT || spot.accepted);
    Some(CheckedOutfit {
        with: others.map(|piece| piece.name.clone()).collect(),
        passed: own.passed,
        clips: own.clips.clone(),
        spots: spots.map(|(_, spot)| spot.clone()).collect(),
    })
}
