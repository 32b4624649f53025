//! The grid of bodies by pieces: what passes, what is stale and what has been looked at.

use rayon::prelude::*;
use serde::Serialize;

use super::manifest::Manifest;
use super::plan::Plan;
use super::reviews::Reviews;
use super::{BodySource, Refusal, Rule, Verdict, Wardrobe};
use crate::Result;
use crate::check::Spot;

/// Where one piece stands on one body.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum State {
    Unbuilt,
    /// A build would redo it.
    Stale,
    /// The gate refuses it.
    Failed,
    Passed,
}

/// One cell of the grid.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Cell {
    pub body: String,
    pub piece: String,
    pub state: State,
    /// `None` if it is unreviewed, or its shape has changed since.
    pub verdict: Option<Verdict>,
    /// The last reviewer's, even if that verdict has lapsed.
    pub note: String,
    pub triangles: usize,
    pub worst_spot: Option<Spot>,
    /// The other pieces worn when that spot shows.
    pub worn_with: Vec<String>,
    pub refusals: Vec<Refusal>,
}

impl Wardrobe {
    /// A cell for each piece that each body takes, body by body. It reads every fitted file.
    pub fn grid(&self) -> Result<Vec<Cell>> {
        let reviews = Reviews::read(self)?;
        let rows: Vec<Result<_>> =
            self.bodies.par_iter().map(|it| self.row(it, &reviews)).collect();
        Ok(rows.into_iter().collect::<Result<Vec<_>>>()?.concat())
    }

    fn row(&self, body: &BodySource, reviews: &Reviews) -> Result<Vec<Cell>> {
        let plan = Plan::new(self, body)?;
        let cell = |(&piece, refusals): (&usize, Vec<Refusal>)| {
            let name = &plan.source(piece).name;
            let manifest = plan.manifests[piece].as_ref();
            let review = reviews.of(&body.name, name);
            let standing =
                review.filter(|review| manifest.is_some_and(|it| it.shape_hash == review.shape));
            let worst = manifest.and_then(Manifest::worst_spot);
            Cell {
                body: body.name.clone(),
                piece: name.clone(),
                state: state(&refusals),
                verdict: standing.map(|review| review.verdict),
                note: review.map(|review| review.note.clone()).unwrap_or_default(),
                triangles: manifest.map_or(0, |manifest| manifest.triangles),
                worst_spot: worst.map(|worst| worst.0.clone()),
                worn_with: worst.map(|worst| worst.1.to_vec()).unwrap_or_default(),
                refusals,
            }
        };
        Ok(plan.pieces.iter().zip(plan.inspect_all(&body.read()?, reviews)).map(cell).collect())
    }
}

fn state(refusals: &[Refusal]) -> State {
    let is_stale = |it: &Refusal| {
        it.is_mended_by_fitting() || matches!(it.rule, Rule::Stale | Rule::MissingCheck)
    };
    match refusals {
        [] => State::Passed,
        [only] if only.rule == Rule::NotBuilt => State::Unbuilt,
        _ if refusals.iter().any(is_stale) => State::Stale,
        _ => State::Failed,
    }
}
