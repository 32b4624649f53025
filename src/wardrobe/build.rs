//! Growing, fitting and checking whatever is out of date, and then the gate.
//!
//! A build first locks the bodies that it was asked for, so that two builds take turns. For each
//! body, a [`BuildPlan`] then tells which fitted files are out of date. Those are made in waves,
//! each piece once all that a look puts on before it are done (`make.rs`), and each is written with
//! its manifest as soon as it is made. Next the written files are checked alone and in every look,
//! and the results go into the manifests. So are pieces that share no look, two by two (`pairs.rs`). Last, the gate reads only what is on disk (`gate.rs`).
//! Hair is built for sets of heads and not for bodies, after all that (`hair/build.rs`).
//!
//! Nothing is held of a finished piece but its manifest, so memory follows the pieces in hand.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

use super::in_turns::map_in_turns;
use super::make::Workshop;
use super::manifest::{Check, CheckedOutfit, Manifest};
use super::pairs::PairChecks;
use super::plan::{BuildPlan, Company};
use super::reviews::Reviews;
use super::{BodySource, Refusal, Rule, VERSION, Wardrobe};
use crate::check::Report;
use crate::formats::LockFile;
use crate::warning::{Warning, WarningKind, as_lines};
use crate::{Error, Progress, Result};

/// A manifest lists this many spots of each outfit, besides those accepted.
const SPOTS_KEPT: usize = 5;

/// What to build.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BuildOptions {
    /// Only this body's files. Bodies share none, so they can be built on separate machines.
    pub body: Option<String>,
    /// Redo even what is up to date.
    pub force: bool,
    /// Build nothing, and only run the gate on what is there.
    pub gate_only: bool,
}

/// How a build ended, as `muslin build --json` prints it.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Built {
    /// The version of this format.
    pub version: u32,
    /// Whether the gate refused nothing.
    pub passed: bool,
    /// Each piece on each body, and then each hair style.
    pub fits: Vec<BuiltFit>,
    /// What the gate refused.
    pub refusals: Vec<Refusal>,
    /// What the user should know about the sources.
    pub warnings: Vec<String>,
    /// The same warnings, each with its kind and its file.
    pub(crate) warning_details: Vec<Warning>,
}

/// One piece on one body.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct BuiltFit {
    /// The body's name.
    pub body: String,
    /// The piece's name.
    pub piece: String,
    /// Whether the gate holds nothing against it.
    pub passed: bool,
    /// The triangles in its fitted file.
    pub triangles: usize,
    /// Whether this build fitted it, or found it up to date.
    pub rebuilt: bool,
    /// Whether it has more triangles than its budget aims at. Only the cap refuses it.
    pub over_target: bool,
}

impl Wardrobe {
    /// Brings `fitted/` up to date and runs the gate. It never writes a source, and a build that
    /// is stopped at any moment resumes to the same bytes. It waits for any other build of the same
    /// bodies to end.
    pub fn build(&self, options: &BuildOptions, progress: &Progress) -> Result<Built> {
        let bodies: Vec<&BodySource> = match &options.body {
            Some(name) => vec![self.body(name)?],
            None => self.bodies.iter().collect(),
        };
        let _locks =
            if options.gate_only { Vec::new() } else { self.lock_bodies(&bodies, progress)? };
        let reviews = Reviews::read(self)?;
        // A source that cannot be read is bad input, and is told before anything is written.
        let plans = map_in_turns(bodies, |body| {
            let plan = BuildPlan::read(self, body)?;
            for &piece in &plan.pieces {
                plan.source(piece).hash_for(body)?;
            }
            Ok(plan)
        })?;

        progress.begin("Building", plans.iter().map(|plan| 2 * plan.pieces.len()).sum());
        let mut built = Built::new(self.misfiled.clone());
        for part in
            map_in_turns(plans, |plan| BodyBuild::new(plan, &reviews, options, progress).run())?
        {
            built.fits.extend(part.fits);
            built.refusals.extend(part.refusals);
            built.warning_details.extend(part.warning_details);
        }
        self.build_hair(options, &reviews, progress, &mut built)?;
        if options.body.is_none() {
            built.refusals.extend(self.refuse_strays()?);
        }

        built.warning_details.extend(self.unmatched_skips());
        if self.pieces.is_empty() && self.styles().is_empty() {
            let message = "holds no pieces, so there is nothing to build";
            let folder = self.root.join("pieces");
            built.warning_details.push(Warning::about(
                WarningKind::NothingToBuild,
                folder,
                message,
            ));
        }
        let mut seen = BTreeSet::new();
        built.warning_details.retain(|warning| seen.insert(warning.clone()));
        built.warnings = as_lines(&built.warning_details);
        built.passed = built.refusals.is_empty();
        Ok(built)
    }

    /// Every build takes its locks in the bodies' order, so two builds never wait for each other.
    fn lock_bodies(&self, bodies: &[&BodySource], progress: &Progress) -> Result<Vec<LockFile>> {
        progress.begin("Waiting for another build", 1);
        let mut locks = Vec::new();
        for body in bodies {
            let path = self.root.join(format!(".muslin-building-{}", body.name));
            locks.extend(LockFile::acquire(&path, progress)?);
        }
        progress.begin("Building", 1);
        Ok(locks)
    }
}

impl Built {
    fn new(refusals: Vec<Refusal>) -> Self {
        Self {
            version: VERSION,
            passed: false,
            fits: Vec::new(),
            refusals,
            warnings: Vec::new(),
            warning_details: Vec::new(),
        }
    }
}

/// One body's share of a build.
struct BodyBuild<'a> {
    plan: BuildPlan<'a>,
    reviews: &'a Reviews,
    options: &'a BuildOptions,
    progress: &'a Progress,
    rebuilt: BTreeSet<usize>,
    /// The pieces that could not be made, and why.
    broken: BTreeMap<usize, Error>,
}

/// What became of one piece in a wave.
enum Made {
    AlreadyUpToDate,
    Written(Arc<Manifest>),
    Broken(Error),
}

impl<'a> BodyBuild<'a> {
    fn new(
        plan: BuildPlan<'a>,
        reviews: &'a Reviews,
        options: &'a BuildOptions,
        progress: &'a Progress,
    ) -> Self {
        Self { plan, reviews, options, progress, rebuilt: BTreeSet::new(), broken: BTreeMap::new() }
    }

    fn run(mut self) -> Result<Built> {
        let wardrobe = self.plan.wardrobe;
        let body = self.plan.body;
        let skin = body.read()?.body;
        let mut built = Built::new(Vec::new());
        let mut refusals_by_piece = self.plan.inspect_all(&skin, self.reviews);
        let pairs =
            if self.options.force { PairChecks::default() } else { PairChecks::read(&self.plan)? };
        if !self.options.gate_only
            && (self.discard_what_is_wrong(&refusals_by_piece)
                || !pairs.is_up_to_date(&self.plan, self.reviews))
        {
            wardrobe.remove_leftovers(body)?;
            let loaded = wardrobe.load_body(body)?;
            let workshop = Workshop::new(&loaded, self.progress.quiet());
            self.fit(&workshop)?;
            self.check(&workshop)?;
            pairs.update(&self.plan, &workshop, self.reviews)?;
            built.warning_details.extend(workshop.into_warnings());
            built.warning_details.extend(wardrobe.unmatched_exemptions(body, &skin));
            refusals_by_piece = self.plan.inspect_all(&skin, self.reviews);
        }

        for (&piece, mut refusals) in self.plan.pieces.iter().zip(refusals_by_piece) {
            let source = self.plan.source(piece);
            if let Some(error) = self.broken.get(&piece) {
                let cause = format!("cannot be built for {}: {error}", body.name);
                let remedy = format!("mend that, or add it to `skip` in bodies/{}.toml", body.name);
                refusals = vec![Refusal::new(Rule::NotBuilt, &source.path, cause, remedy)];
            }
            let triangles = self.plan.manifest(piece).map_or(0, |manifest| manifest.triangles);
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
        built
            .warning_details
            .extend(PairChecks::read(&self.plan)?.warning(&self.plan, self.reviews));
        built.refusals.extend(self.plan.refuse_orphans()?);
        built.refusals.extend(self.plan.refuse_looks());
        Ok(built)
    }

    /// Forgets the fitted files that must be made again whatever their hashes say. Returns whether
    /// there is anything to fit or check.
    fn discard_what_is_wrong(&mut self, refusals_by_piece: &[Vec<Refusal>]) -> bool {
        for (&piece, refusals) in self.plan.pieces.iter().zip(refusals_by_piece) {
            if self.options.force || refusals.iter().any(Refusal::is_mended_by_fitting) {
                self.plan.files.manifests[piece] = None;
            }
        }
        let is_done = |&piece: &usize| {
            self.plan.is_fitted(piece) && self.plan.is_checked(piece, self.reviews)
        };
        !self.plan.pieces.iter().all(is_done)
    }

    /// Makes pieces in waves: each as soon as those put on before it are done.
    fn fit(&mut self, workshop: &Workshop) -> Result<()> {
        let mut waiting = self.plan.pieces.clone();
        while !waiting.is_empty() {
            let is_ready = |&piece: &usize| {
                self.plan.before(piece).iter().all(|lower| !waiting.contains(lower))
            };
            let (wave, later): (Vec<usize>, Vec<usize>) =
                waiting.iter().copied().partition(is_ready);
            let results = map_in_turns(wave.clone(), |piece| self.make_and_write(workshop, piece))?;
            for (piece, made) in wave.into_iter().zip(results) {
                match made {
                    Made::AlreadyUpToDate => {}
                    Made::Written(manifest) => {
                        self.plan.files.manifests[piece] = Some(manifest);
                        self.rebuilt.insert(piece);
                    }
                    Made::Broken(error) => {
                        self.plan.files.manifests[piece] = None;
                        self.broken.insert(piece, error);
                    }
                }
            }
            waiting = later;
        }
        Ok(())
    }

    /// A piece that cannot be made is no error here, since the build goes on without it.
    fn make_and_write(&self, workshop: &Workshop, piece: usize) -> Result<Made> {
        self.progress.advance(0)?;
        let made = if self.plan.is_fitted(piece) {
            Made::AlreadyUpToDate
        } else {
            match workshop.make(&self.plan, piece) {
                Ok(file) => {
                    self.plan.keep_if_approved(piece, &file.manifest, self.reviews)?;
                    self.plan.wardrobe.write(&self.path(piece), &file.bytes)?;
                    self.save(piece, &file.manifest)?;
                    Made::Written(file.manifest)
                }
                Err(error) => Made::Broken(error),
            }
        };
        self.progress.advance(1)?;
        Ok(made)
    }

    /// Checks the files as they were written, in each company, with the accepted spots.
    fn check(&mut self, workshop: &Workshop) -> Result<()> {
        let plan = &self.plan;
        let is_due = |piece: &usize| !plan.is_checked(*piece, self.reviews);
        let due: Vec<usize> = plan.built(&plan.pieces).into_iter().filter(is_due).collect();
        let companies_of =
            |piece: usize| plan.companies_of(piece).into_iter().map(|company| plan.built(&company));
        let companies: BTreeSet<Company> =
            due.iter().flat_map(|&index| companies_of(index)).collect();
        let reports = map_in_turns(companies.iter().collect(), |company| {
            workshop.check_built(plan, company, self.reviews)
        })?;
        let reports: BTreeMap<&Company, Report> = companies.iter().zip(reports).collect();

        let mut checked = Vec::new();
        for &piece in &due {
            let Some(unchecked) = plan.manifest(piece) else { continue };
            let in_company = |company| share_of(&reports[&company], &plan.source(piece).name);
            let outfits: Vec<CheckedOutfit> = companies_of(piece).filter_map(in_company).collect();
            let check = Check {
                passed: outfits.iter().all(|outfit| outfit.passed),
                inputs_hash: plan.check_hash(piece, self.reviews).to_string(),
                outfits,
            };
            let manifest = Manifest { check: Some(check), ..unchecked.clone() };
            self.save(piece, &manifest)?;
            checked.push((piece, manifest));
        }
        for (piece, manifest) in checked {
            self.plan.files.manifests[piece] = Some(Arc::new(manifest));
        }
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

/// One piece's share of a report.
fn share_of(report: &Report, name: &str) -> Option<CheckedOutfit> {
    let own = report.pieces.iter().find(|piece| piece.name == name)?;
    let others = report.pieces.iter().filter(|piece| piece.name != name);
    let spots = report.spots.iter().filter(|spot| spot.piece == name).enumerate();
    let spots = spots.filter(|(rank, spot)| *rank < SPOTS_KEPT || spot.accepted);
    Some(CheckedOutfit {
        with: others.map(|piece| piece.name.clone()).collect(),
        passed: own.passed,
        verdict: own.verdict,
        clips: own.clips.clone(),
        spots: spots.map(|(_, spot)| spot.clone()).collect(),
    })
}
