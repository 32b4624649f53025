//! Solving pieces a layer at a time, from the skin outward.
//!
//! A solve tries many shapes before it settles. Were the pieces over it solved at the same time, they would
//! make room for every one of those, and end up standing off for nothing.

use std::collections::BTreeMap;

use super::darn::darn;
use super::scan::{FitContext, Scan};
use super::solve::solve;
use super::working_piece::WorkingPiece;
use crate::Result;
use crate::check::{Checker, Scope};

/// Solves and darns the working pieces, and returns their last scans. No point moves further than `cap` metres,
/// and weights change only if `may_reweigh` is set.
pub(super) fn solve_in_turns(
    context: &mut FitContext,
    working_pieces: &mut [WorkingPiece],
    cap: f32,
    may_reweigh: bool,
) -> Result<Vec<Scan>> {
    let unsolved = working_pieces.to_vec();
    let turns = turns(context, working_pieces)?;
    let mut scans = vec![Scan::default(); working_pieces.len()];
    for turn in &turns {
        let before = Vec::from_iter(turn.iter().map(|&own| unsolved[own].clone()));
        let mut pieces = before.clone();
        let mut of_turn = solve(context, &mut pieces, cap, may_reweigh)?;
        if may_reweigh {
            darn(context, &before, &mut pieces, &mut of_turn, cap)?;
        }
        for ((&own, working), scan) in turn.iter().zip(pieces).zip(of_turn) {
            working_pieces[own] = working;
            scans[own] = scan;
        }
    }
    if turns.len() <= 1 {
        return Ok(scans);
    }

    // A piece that has moved may no longer hide what comes through the one under it.
    let mut together = context.scan_every_pose(working_pieces)?;
    let mut has_new_failure = false;
    for (now, in_turn) in together.iter_mut().zip(&scans) {
        now.note_tear(in_turn.is_torn);
        has_new_failure |= now.fails && !in_turn.fails;
    }
    if has_new_failure && may_reweigh {
        darn(context, &unsolved, working_pieces, &mut together, cap)?;
    }
    Ok(together)
}

/// The places in `working_pieces` of those that are solved together, in the order that they are. A piece goes
/// by its layer, but waits for any piece that it shares a seam with.
fn turns(context: &FitContext, working_pieces: &[WorkingPiece]) -> Result<Vec<Vec<usize>>> {
    let pieces = Vec::from_iter(working_pieces.iter().map(|working| working.index));
    if pieces.len() == 1 {
        return Ok(vec![vec![0]]);
    }
    let checker = Checker::with_scope(&context.outfit, &context.rule, Scope::of_pieces(&pieces))?;
    let mut turn_of =
        BTreeMap::from_iter(pieces.iter().map(|&piece| (piece, checker.layer(piece))));
    while let Some([one, other]) =
        context.seams.sewn_pairs().find(|[one, other]| turn_of[one] != turn_of[other])
    {
        let later = turn_of[&one].max(turn_of[&other]);
        turn_of.extend([(one, later), (other, later)]);
    }
    let mut turns: BTreeMap<u8, Vec<usize>> = BTreeMap::new();
    for (own, piece) in pieces.iter().enumerate() {
        turns.entry(turn_of[piece]).or_default().push(own);
    }
    Ok(turns.into_values().collect())
}
