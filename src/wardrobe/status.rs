//! The grid of bodies by pieces: what passes, what is stale and what has been looked at.

use rayon::prelude::*;
use serde::Serialize;

use super::manifest::Manifest;
use super::pairs::PairChecks;
use super::plan::BuildPlan;
use super::reviews::{Approval, Reviews, SignOff};
use super::{Clash, Refusal, Rule, Verdict, Wardrobe};
use crate::Result;
use crate::check::{self, Spot};
use crate::findings::Signature;
use crate::outfit::Body;

/// Where one piece stands on one body.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum State {
    /// It has no fitted file.
    Unbuilt,
    /// A build would redo it.
    Stale,
    /// The gate refuses it.
    Failed,
    /// The gate holds nothing against it.
    Passed,
}

/// One cell of the grid.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Cell {
    /// The body's name.
    pub body: String,
    /// The piece's name.
    pub piece: String,
    /// What the gate says.
    pub state: State,
    /// Red if the gate refuses it, and otherwise the worst verdict of its checks. There is none while it
    /// is unbuilt or stale.
    pub check_verdict: Option<check::Verdict>,
    /// What a reviewer said; `None` if it is unreviewed, or its shape has changed since.
    pub verdict: Option<Verdict>,
    /// The last reviewer's note, even if that verdict has lapsed.
    pub note: String,
    /// The triangles in the fitted file.
    pub triangles: usize,
    /// The spot that most needs looking at.
    pub worst_spot: Option<Spot>,
    /// The other pieces worn when that spot shows.
    pub worn_with: Vec<String>,
    /// What the gate holds against it.
    pub refusals: Vec<Refusal>,
    /// The `shape_hash` of the fitted file, if there is one.
    #[serde(skip)]
    pub(crate) shape_hash: Option<String>,
    /// Who gave the last verdict, and when.
    pub(crate) by: Signature,
    /// The last approval, whether or not it is of the shape that the piece has now.
    #[serde(skip)]
    pub(crate) last_approval: Option<Approval>,
    /// How many pieces that share no look with it were checked against it.
    pub(crate) pairs_checked: usize,
    /// Those of them that come through it, or that it comes through.
    pub(crate) clashes: Vec<Clash>,
}

/// A cell in a word, for the grid, the table and the sheet. What the gate says comes before what a
/// reviewer did.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    Unbuilt,
    Stale,
    Fails,
    /// It passes with things to look at, and nobody has.
    NeedsLook,
    Unreviewed,
    Approved,
    SentBack,
}

impl Status {
    pub fn word(self) -> &'static str {
        match self {
            Self::Unbuilt => "unbuilt",
            Self::Stale => "stale",
            Self::Fails => "fails",
            Self::NeedsLook => "to look at",
            Self::Unreviewed => "unreviewed",
            Self::Approved => "approved",
            Self::SentBack => "sent back",
        }
    }
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Approved => Self::Approved,
            Verdict::SentBack => Self::SentBack,
        }
    }
}

impl Cell {
    pub(crate) fn status(&self) -> Status {
        match self.state {
            State::Unbuilt => Status::Unbuilt,
            State::Stale => Status::Stale,
            State::Failed => Status::Fails,
            State::Passed => match (self.verdict, self.check_verdict) {
                (Some(signed), _) => signed.into(),
                (None, Some(check::Verdict::Amber)) => Status::NeedsLook,
                (None, _) => Status::Unreviewed,
            },
        }
    }

    /// Sets the verdict and the note from the piece's sign-off, if it has one.
    pub(super) fn take_sign_off(&mut self, reviews: &Reviews) {
        let sign_off = reviews.of(&self.body, &self.piece);
        let standing =
            sign_off.filter(|sign_off| self.shape_hash.as_ref() == Some(&sign_off.shape));
        self.verdict = standing.map(|sign_off| sign_off.verdict);
        self.note = sign_off.map(|sign_off| sign_off.note.clone()).unwrap_or_default();
        self.by = sign_off.map(|sign_off| sign_off.by.clone()).unwrap_or_default();
        self.last_approval = sign_off.and_then(SignOff::last_approval);
    }

    /// The sign-off that stands, such as "sent back (Ada, 2026-03-14): too tight".
    pub(crate) fn sign_off_in_words(&self) -> Option<String> {
        let mut words = Status::from(self.verdict?).word().to_owned();
        if self.by != Signature::default() {
            words += &format!(" ({})", self.by.words());
        }
        if !self.note.is_empty() {
            words += &format!(": {}", self.note);
        }
        Some(words)
    }

    /// The last approval, if the piece has had another shape since.
    pub(crate) fn lapsed_approval(&self) -> Option<&Approval> {
        self.last_approval
            .as_ref()
            .filter(|approval| self.shape_hash.as_ref() != Some(&approval.shape))
    }
}

impl Wardrobe {
    /// A cell for each piece that each body takes, body by body. It reads every fitted file.
    pub fn grid(&self) -> Result<Vec<Cell>> {
        let reviews = Reviews::read(self)?;
        let cells_of = |body| BuildPlan::read(self, body)?.cells(&reviews);
        let columns: Vec<Result<_>> = self.bodies.par_iter().map(cells_of).collect();
        Ok(columns.into_iter().collect::<Result<Vec<_>>>()?.concat())
    }
}

impl BuildPlan<'_> {
    /// A cell for each piece that the body takes.
    pub fn cells(&self, reviews: &Reviews) -> Result<Vec<Cell>> {
        self.cells_on(&self.body.read()?.body, &self.pieces, reviews)
    }

    /// A cell for each of some pieces. `skin` is the body, as it was loaded.
    pub fn cells_on(&self, skin: &Body, pieces: &[usize], reviews: &Reviews) -> Result<Vec<Cell>> {
        let pairs = PairChecks::read(self)?;
        let pairs = pairs.still_true(self, reviews);
        let cell_of = |(&piece, refusals): (&usize, Vec<Refusal>)| {
            let manifest = self.manifest(piece);
            let worst = manifest.and_then(Manifest::worst_spot);
            let state = state_of(&refusals);
            let name = &self.source(piece).name;
            let own_pairs = pairs.iter().filter(|pair| pair.pieces.contains(name));
            let mut cell = Cell {
                body: self.body.name.clone(),
                piece: name.clone(),
                state,
                check_verdict: match state {
                    State::Unbuilt | State::Stale => None,
                    State::Failed => Some(check::Verdict::Red),
                    State::Passed => manifest.and_then(Manifest::verdict),
                },
                verdict: None,
                note: String::new(),
                triangles: manifest.map_or(0, |manifest| manifest.triangles),
                worst_spot: worst.map(|(spot, _)| spot.clone()),
                worn_with: worst.map(|(_, with)| with.to_vec()).unwrap_or_default(),
                refusals,
                shape_hash: manifest.map(|manifest| manifest.shape_hash.clone()),
                by: Signature::default(),
                last_approval: None,
                pairs_checked: own_pairs.clone().count(),
                clashes: own_pairs.filter_map(|pair| pair.clash_for(name)).collect(),
            };
            cell.take_sign_off(reviews);
            cell
        };
        let refusals_by_piece: Vec<_> =
            pieces.par_iter().map(|&piece| self.inspect(piece, skin, reviews)).collect();
        Ok(pieces.iter().zip(refusals_by_piece).map(cell_of).collect())
    }
}

fn state_of(refusals: &[Refusal]) -> State {
    let is_stale = |refusal: &Refusal| {
        refusal.is_mended_by_fitting() || matches!(refusal.rule, Rule::Stale | Rule::MissingCheck)
    };
    match refusals {
        [] => State::Passed,
        [only] if only.rule == Rule::NotBuilt => State::Unbuilt,
        _ if refusals.iter().any(is_stale) => State::Stale,
        _ => State::Failed,
    }
}
