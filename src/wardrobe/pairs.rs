//! Checking pieces that can be worn together, and that no look wears together.
//!
//! The build fits pieces to each other only within looks, but a game that lets its players dress will put any
//! two on. So each such pair is checked for one coming through the other. What is found is told, and refuses
//! nothing, since the game may never offer that pair.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::VERSION;
use super::in_turns::map_in_turns;
use super::make::Workshop;
use super::manifest::{in_lines, read_beside};
use super::plan::BuildPlan;
use super::reviews::Reviews;
use crate::Result;
use crate::check::{self, Spot, Verdict};
use crate::findings::counted;
use crate::geometry::Bvh;
use crate::outfit::MM;
use crate::warning::{Warning, WarningKind};

/// Two pieces lie over each other if a vertex of one is this near to the other at rest. Pieces further apart
/// meet only as a hand meets a hip, which is no fault of either.
const OVERLAP_REACH: f32 = 30.0 * MM;

/// The file that a build leaves among a body's fitted ones.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct PairChecks {
    version: u32,
    /// For each piece, the hash of all that its checks depend on.
    inputs_hashes: BTreeMap<String, String>,
    /// Each pair that lies over each other. All other pairs of those pieces are apart.
    pairs: Vec<CheckedPair>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct CheckedPair {
    pub pieces: [String; 2],
    /// The worst place at which one is plainly seen through the other, if there is any.
    spot: Option<Spot>,
}

/// What is wrong when a piece is worn with one that it shares no look with.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct Clash {
    /// The other piece's name.
    pub with: String,
    pub spot: Spot,
}

impl CheckedPair {
    /// The pair's clash, if it has one, as the piece of this name sees it.
    pub fn clash_for(&self, name: &str) -> Option<Clash> {
        let with = self.pieces.iter().find(|other| *other != name)?.clone();
        Some(Clash { with, spot: self.spot.clone()? })
    }
}

/// A piece's shape, without the textures that its file may be large for.
struct Outline {
    points: Vec<glam::Vec3>,
    bvh: Bvh,
}

impl PairChecks {
    /// The checks as the last build left them. With no file, or a damaged one, there are none.
    pub fn read(plan: &BuildPlan) -> Result<Self> {
        Ok(read_beside(&path_of(plan))?.unwrap_or_default())
    }

    /// The pairs in which neither piece has changed since it was checked.
    pub fn still_true(&self, plan: &BuildPlan, reviews: &Reviews) -> Vec<&CheckedPair> {
        let now = inputs_hashes(plan, reviews);
        let is_unchanged = |name: &String| self.is_unchanged(name, &now);
        self.pairs.iter().filter(|pair| pair.pieces.iter().all(is_unchanged)).collect()
    }

    fn is_unchanged(&self, name: &str, now: &BTreeMap<String, String>) -> bool {
        now.get(name).is_some_and(|hash| self.inputs_hashes.get(name) == Some(hash))
    }

    pub fn is_up_to_date(&self, plan: &BuildPlan, reviews: &Reviews) -> bool {
        self.inputs_hashes == inputs_hashes(plan, reviews)
    }

    /// Says how many pairs clash, if any do.
    pub fn warning(&self, plan: &BuildPlan, reviews: &Reviews) -> Option<Warning> {
        let pairs = self.still_true(plan, reviews);
        let mut clashing = pairs.iter().filter(|pair| pair.spot.is_some());
        let [one, other] = &clashing.next()?.pieces;
        let message = format!(
            "on {}, one piece comes through the other in {} of the {} that overlap and share no look, such as \
             {one} and {other}",
            plan.body.name,
            1 + clashing.count(),
            counted(pairs.len(), "pair")
        );
        let remedy =
            "write a look for each pair that the game can wear, and they are fitted to each other";
        Some(Warning::new(WarningKind::PairsClash, message).with_remedy(remedy))
    }

    /// Checks the pairs that have a new or changed piece, and writes the file.
    pub fn update(&self, plan: &BuildPlan, workshop: &Workshop, reviews: &Reviews) -> Result<()> {
        let inputs_hashes = inputs_hashes(plan, reviews);
        if inputs_hashes == self.inputs_hashes {
            return Ok(());
        }
        let name_of = |piece: usize| plan.source(piece).name.clone();
        let mut due = strangers(plan);
        due.retain(|pair| {
            !pair.iter().all(|&piece| self.is_unchanged(&name_of(piece), &inputs_hashes))
        });

        let mut involved = due.concat();
        involved.sort_unstable();
        involved.dedup();
        let outlines = map_in_turns(involved, |piece| {
            let outfit = workshop.wearing(plan, &[piece])?;
            let surface = outfit.pieces()[0].surface();
            let outline = Outline { points: surface.points().to_vec(), bvh: surface.bvh().clone() };
            Ok((piece, outline))
        })?;
        let outlines = BTreeMap::from_iter(outlines);
        let reach = OVERLAP_REACH * workshop.body_scale();
        let comes_near = |from: usize, to: usize| {
            outlines[&from].points.iter().any(|&at| outlines[&to].bvh.closest(at, reach).is_some())
        };
        due.retain(|&[one, other]| comes_near(one, other) || comes_near(other, one));

        let mut pairs = map_in_turns(due, |pair| {
            let rule = plan.rule(&pair, reviews);
            let report =
                check::check_layers(&workshop.wearing(plan, &pair)?, &rule, workshop.progress())?;
            let spot = report.spots.into_iter().find(|spot| spot.verdict != Verdict::Green);
            Ok(CheckedPair { pieces: pair.map(name_of), spot })
        })?;
        pairs.extend(self.still_true(plan, reviews).into_iter().cloned());
        pairs.sort_by(|a, b| a.pieces.cmp(&b.pieces));
        let checks = Self { version: VERSION, inputs_hashes, pairs };
        plan.wardrobe.write(&path_of(plan), in_lines(&checks).as_bytes())
    }
}

fn path_of(plan: &BuildPlan) -> PathBuf {
    plan.wardrobe.root.join("fitted").join(&plan.body.name).join("pairs.json")
}

/// Each pair of built pieces that fill no place in common and share no look.
fn strangers(plan: &BuildPlan) -> Vec<[usize; 2]> {
    let built = plan.built(&plan.pieces);
    let mut pairs = Vec::new();
    for (index, &lower) in built.iter().enumerate() {
        let company = plan.companies_of(lower).concat();
        let is_stranger = |&&upper: &&usize| {
            !company.contains(&upper) && plan.source(lower).clash_with(plan.source(upper)).is_none()
        };
        pairs.extend(built[index + 1..].iter().filter(is_stranger).map(|&upper| [lower, upper]));
    }
    pairs
}

/// The hash of each piece that is in such a pair. It takes in the piece's looks, so a new look changes it.
fn inputs_hashes(plan: &BuildPlan, reviews: &Reviews) -> BTreeMap<String, String> {
    let pieces = std::collections::BTreeSet::from_iter(strangers(plan).concat());
    let named = |piece: usize| {
        (plan.source(piece).name.clone(), plan.check_hash(piece, reviews).to_string())
    };
    pieces.into_iter().map(named).collect()
}
