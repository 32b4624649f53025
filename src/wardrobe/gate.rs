//! What may not go into a game, and what to do about it.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;

use super::Wardrobe;
use super::folder::entries;
use super::manifest::Manifest;
use super::plan::BuildPlan;
use super::reviews::Reviews;
use crate::Result;
use crate::formats::{self, extension, file_name, read_file, same_name, unknown};
use crate::outfit::{Body, Carry, Look, MM, Model, Piece, at_levels};
use crate::warning::{Warning, WarningKind};

/// The two sides of a pair may differ by this much.
const LOPSIDED: f32 = 1.0 * MM;

const REBUILD: &str = "run `muslin build`";

/// Why the gate refused something.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Rule {
    /// A piece is filed under, or fills, a slot that the wardrobe lacks.
    UnknownSlot,
    /// A piece has no fitted file, or could not be made.
    NotBuilt,
    /// A piece's source, or something it was fitted with, has changed.
    Stale,
    /// A file was fitted to another body.
    OtherBody,
    /// A file was fitted to this body before the body changed.
    OlderBody,
    /// A fitted file or a look is for a body that is not in `bodies/`.
    MissingBody,
    /// A fitted file is of a piece that is not in `pieces/`.
    MissingSource,
    /// A file has not been checked, or has no manifest.
    MissingCheck,
    /// A piece fails the rule, alone or in a look.
    FailedCheck,
    /// A file is not what its manifest says.
    ContradictsManifest,
    /// A pair's sides do not mirror each other.
    Lopsided,
    /// A piece is over one of its budgets.
    Budget,
    /// A look names a piece that is not built.
    LookUnbuilt,
    /// A look names a piece that is only built for other bodies.
    LookOtherBody,
    /// A look names two pieces in one place.
    LookClash,
    /// A new style fails on a head that would wear it.
    HairMisfit,
    /// A new or changed head fails under a style that is installed.
    HeadMisfit,
}

/// One thing that the gate refused.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Refusal {
    /// Which of the gate's rules it breaks.
    pub rule: Rule,
    /// The file at fault.
    pub file: String,
    /// What is wrong with that file.
    pub cause: String,
    /// What to do about it.
    pub remedy: String,
}

impl Refusal {
    pub(super) fn new(rule: Rule, file: &Path, cause: impl Display, remedy: impl Display) -> Self {
        let file = file.display().to_string();
        Self { rule, file, cause: cause.to_string(), remedy: remedy.to_string() }
    }

    /// The refusal of a piece that is worn all the same.
    pub(super) fn as_warning(&self) -> Warning {
        Warning::about(WarningKind::Gate, &self.file, &self.cause).with_remedy(&self.remedy)
    }

    /// Whether the file is not what a build would have written, whatever its hashes say.
    pub(super) fn is_mended_by_fitting(&self) -> bool {
        matches!(self.rule, Rule::OtherBody | Rule::OlderBody | Rule::ContradictsManifest)
    }
}

impl Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}; {}", self.file, self.cause, self.remedy)
    }
}

impl BuildPlan<'_> {
    /// The refusals of each of the body's pieces.
    pub fn inspect_all(&self, body: &Body, reviews: &Reviews) -> Vec<Vec<Refusal>> {
        self.pieces.par_iter().map(|&piece| self.inspect(piece, body, reviews)).collect()
    }

    /// The refusals of one piece, from its fitted file and its manifest as they are on disk.
    pub fn inspect(&self, piece: usize, body: &Body, reviews: &Reviews) -> Vec<Refusal> {
        let source = self.source(piece);
        let path = self.wardrobe.fitted_path(self.body, source);
        let (model, manifest) = match self.open(piece, &path, body) {
            Ok(opened) => opened,
            Err((rule, cause)) => return vec![Refusal::new(rule, &path, cause, REBUILD)],
        };
        let mut refusals = Vec::new();
        let mut refuse = |rule, cause: String, remedy: &str| {
            refusals.push(Refusal::new(rule, &path, cause, remedy));
        };
        let change = format!("change {}", source.path.display());
        for breach in self.wardrobe.settings.budgets.of(source).breaches(source, &model) {
            refuse(Rule::Budget, breach, &format!("{change}, or [budgets] in wardrobe.toml"));
        }
        if let Some(apart) =
            lopsidedness(body, model).filter(|&apart| apart > LOPSIDED * body.scale())
        {
            let cause = format!("is a pair whose sides differ by {:.1} mm", apart / MM);
            refuse(Rule::Lopsided, cause, &format!("{change} so that they mirror each other"));
        }
        match &manifest.check {
            None => refuse(Rule::MissingCheck, "has not been checked".into(), REBUILD),
            Some(check) if !check.passed => {
                let remedy = format!("{change}, or accept the spot in the window");
                refuse(Rule::FailedCheck, failure(&manifest), &remedy);
            }
            Some(_) => {}
        }
        if !self.is_fitted(piece) || manifest.check.is_some() && !self.is_checked(piece, reviews) {
            refuse(Rule::Stale, "is older than what it is built from".into(), REBUILD);
        }
        refusals
    }

    /// A fitted file and its manifest, if they agree with each other and with the body.
    fn open(&self, piece: usize, path: &Path, body: &Body) -> Opened {
        let file = read_file(path).map_err(|_| (Rule::NotBuilt, "is not built".to_owned()))?;
        let manifest = self.manifest(piece).cloned().or_else(|| Manifest::beside(path).ok()?);
        let manifest =
            manifest.ok_or((Rule::MissingCheck, "has no readable manifest".to_owned()))?;
        let model = formats::read_bytes(&file_name(path), &file)
            .map_err(|error| (Rule::ContradictsManifest, format!("is damaged ({error})")))?;
        let masked_on = model.wear.mask.as_ref().map(|mask| mask.body_hash.as_str());
        if manifest.body != body.name() {
            let cause = format!("was fitted to {}, not to {}", manifest.body, body.name());
            return Err((Rule::OtherBody, cause));
        } else if manifest.body_hash != body.hash() {
            return Err((Rule::OlderBody, format!("was fitted to an older {}", body.name())));
        } else if masked_on.is_some_and(|hash| hash != body.hash()) {
            return Err((Rule::OtherBody, format!("has a mask that is not {}'s", body.name())));
        }
        match contradiction(&manifest, &Manifest::describe(body, &model, &file), &model) {
            Some(cause) => Err((Rule::ContradictsManifest, cause)),
            None => Ok((model, manifest)),
        }
    }

    /// Fitted files that no source accounts for. A build deletes nothing, so they are refused.
    pub fn refuse_orphans(&self) -> Result<Vec<Refusal>> {
        let path_of = |&piece: &usize| self.wardrobe.fitted_path(self.body, self.source(piece));
        let expected: Vec<PathBuf> = self.pieces.iter().map(path_of).collect();
        let found = fitted_in(&self.wardrobe.root.join("fitted").join(&self.body.name))?;
        let refuse = |path: &PathBuf| match self.wardrobe.settings.slot(&slot_of(path)) {
            Some(_) => {
                let cause = format!("has no source in pieces/ that {} takes", self.body.name);
                Refusal::new(Rule::MissingSource, path, cause, "delete it and its manifest")
            }
            None => {
                let cause = unknown("slot", &slot_of(path), self.wardrobe.settings.slot_names());
                Refusal::new(Rule::UnknownSlot, path, cause, "delete it and its manifest")
            }
        };
        Ok(found.iter().filter(|path| !expected.contains(path)).map(refuse).collect())
    }

    pub fn refuse_looks(&self) -> Vec<Refusal> {
        let looks =
            self.wardrobe.looks.iter().filter(|look| same_name(&look.body, &self.body.name));
        looks.flat_map(|look| self.refuse_look(look)).collect()
    }

    fn refuse_look(&self, look: &Look) -> Vec<Refusal> {
        let wardrobe = self.wardrobe;
        let body = &self.body.name;
        let mut refusals = Vec::new();
        let mut refuse = |rule, cause: String, remedy: &str| {
            refusals.push(Refusal::new(rule, &wardrobe.look_path(look), cause, remedy));
        };
        let mut worn: Vec<&super::PieceSource> = Vec::new();
        for name in &look.wears {
            let Ok(piece) = wardrobe.piece(name) else {
                let cause = unknown("piece", name, wardrobe.pieces.iter().map(|piece| &piece.name));
                refuse(Rule::LookUnbuilt, cause, "correct the name, or add the piece");
                continue;
            };
            if let Some((other, place)) =
                worn.iter().find_map(|other| Some((other, other.clash_with(piece)?)))
            {
                let cause = format!("wears both {} and {name} at {place}", other.name);
                refuse(Rule::LookClash, cause, "take one off, or move one to another layer");
            }
            worn.push(piece);
            if piece.is_drawn() && !self.body.takes(piece) {
                let remedy = format!("take it off, or out of `skip` in bodies/{body}.toml");
                refuse(
                    Rule::LookOtherBody,
                    format!("wears {name}, which is for other bodies than {body}"),
                    &remedy,
                );
            } else if piece.is_drawn() && !wardrobe.fitted_path(self.body, piece).is_file() {
                refuse(
                    Rule::LookUnbuilt,
                    format!("wears {name}, which is not built for {body}"),
                    REBUILD,
                );
            }
        }
        refusals
    }
}

type Opened = std::result::Result<(Model, Manifest), (Rule, String)>;

impl Wardrobe {
    /// Fitted files and looks whose body is not there.
    pub(super) fn refuse_strays(&self) -> Result<Vec<Refusal>> {
        let mut refusals = Vec::new();
        for folder in entries(&self.root.join("fitted"))? {
            let name = file_name(&folder);
            if self.bodies.iter().all(|body| body.name != name) && !fitted_in(&folder)?.is_empty() {
                let cause = format!("is fitted to {name}, which is not in bodies/");
                let remedy = "put the body back, or delete the folder";
                refusals.push(Refusal::new(Rule::MissingBody, &folder, cause, remedy));
            }
        }
        for look in self.looks.iter().filter(|look| self.body(&look.body).is_err()) {
            let cause = unknown("body", &look.body, self.bodies.iter().map(|body| &body.name));
            let remedy = "correct the name, or add the body";
            refusals.push(Refusal::new(Rule::MissingBody, &self.look_path(look), cause, remedy));
        }
        Ok(refusals)
    }

    pub(super) fn look_path(&self, look: &Look) -> PathBuf {
        self.root.join("looks").join(format!("{}.toml", look.name))
    }
}

fn fitted_in(body_folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for slot in entries(body_folder)? {
        files.extend(entries(&slot)?.into_iter().filter(|file| extension(file) == "glb"));
    }
    Ok(files)
}

fn slot_of(fitted: &Path) -> String {
    fitted.parent().map(file_name).unwrap_or_default()
}

fn contradiction(stated: &Manifest, found: &Manifest, model: &Model) -> Option<String> {
    let facts = |manifest: &Manifest| {
        [
            ("piece", json!(manifest.piece)),
            ("places", json!(manifest.places)),
            ("carry", json!(manifest.carry)),
            ("stuff", json!(manifest.stuff)),
            ("rides", json!(manifest.rides)),
            ("triangles", json!(manifest.triangles)),
            ("shape_hash", json!(manifest.shape_hash)),
            ("file_hash", json!(manifest.file_hash)),
        ]
    };
    let differing = facts(stated).into_iter().zip(facts(found)).find(|(a, b)| a != b);
    let is_carried_so = |mesh: &crate::outfit::Mesh| match stated.carry {
        Carry::Skinned => mesh.rides.is_none(),
        Carry::Rigid | Carry::Paired => !mesh.is_skinned && mesh.rides.is_some(),
    };
    if let Some(((key, stated), (_, found))) = differing {
        Some(format!("has {key} {found} where its manifest says {stated}"))
    } else if stated.mask != found.mask {
        Some("has another mask than its manifest".into())
    } else if !model.meshes.iter().all(is_carried_so) {
        Some(format!("is not carried as its manifest says ({})", json!(stated.carry)))
    } else {
        None
    }
}

/// How far a pair is from its own mirror image, at most.
fn lopsidedness(body: &Body, mut model: Model) -> Option<f32> {
    let humanoid = body.humanoid().ok().filter(|_| model.wear.carry == Carry::Paired)?;
    let middle = body.skeleton().rest().position(humanoid.hips);
    // What is held has no worn faces to measure.
    model.wear.stuff = Default::default();
    let piece = Piece::new(body, model).ok()?;
    let apart = |&point: &glam::Vec3| {
        let mirrored = middle + (point - middle).reflect(humanoid.left);
        piece.surface().bvh().closest(mirrored, f32::INFINITY).map(|hit| hit.distance)
    };
    piece.surface().points().iter().filter_map(apart).reduce(f32::max)
}

fn failure(manifest: &Manifest) -> String {
    let Some((spot, with)) = manifest.worst_spot().filter(|worst| worst.0.fails) else {
        return "fails its check".into();
    };
    let company =
        if with.is_empty() { "alone".into() } else { format!("with {}", with.join(", ")) };
    let at_level = at_levels(spot.lod);
    format!(
        "fails its check worn {company}{at_level}: {} at {}, {:.1} mm and {:.1} cm2, in {} frame {}",
        spot.kind.name(),
        spot.bone,
        spot.depth_mm,
        spot.area_cm2,
        spot.clip,
        spot.frame
    )
}
