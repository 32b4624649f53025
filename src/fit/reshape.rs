//! The stages that change a placed piece's shape and weights, each kept only if it helps.

use super::darn::darn_grown;
use super::enclose::enclose;
use super::rigid_parts::stiff_points;
use super::scan::{FitContext, Poke, Scan, total_score};
use super::seams::Seams;
use super::split::split;
use super::strays::mend_strays;
use super::stuck::stuck_points;
use super::tears::mend_tears;
use super::turns::solve_in_turns;
use super::weigh::WeightTransfer;
use super::working_piece::WorkingPiece;
use super::{Options, PieceFit};
use crate::Result;
use crate::check::{Checker, Scope, rounded};
use crate::geometry::PointGrid;
use crate::outfit::{MM, Stuff, Surface};

/// About how many rounds the solve takes, for its progress bar.
const USUAL_ROUNDS: usize = 10;

/// Encloses, weighs and solves the pieces that `fits` name, as far as the options' stages allow.
/// The context's outfit ends up wearing the results, and each fit says what was done. Returns whether
/// the pieces are plainly no worse: they are unchanged, or each showed too much skin and now passes.
pub(super) fn reshape(
    context: &mut FitContext,
    fits: &mut [PieceFit],
    options: &Options,
) -> Result<bool> {
    let body = context.outfit.body().clone();
    let progress = context.progress;
    let pieces = context.outfit.pieces();
    let shaped = |fit: &&mut PieceFit| pieces[fit.index].wear.stuff != Stuff::Held;
    let mut fits: Vec<&mut PieceFit> = fits.iter_mut().filter(shaped).collect();
    let unrigged: Vec<bool> = fits.iter().map(|fit| !pieces[fit.index].is_rigged()).collect();
    let mut working_pieces: Vec<WorkingPiece> = fits
        .iter()
        .map(|fit| WorkingPiece::new(&body, fit.index, &pieces[fit.index]))
        .collect::<Result<_>>()?;

    context.seams = Seams::find(&context.outfit, &working_pieces);
    let may_weigh = options.stages.weigh && !options.is_weighed;
    for (own, working) in working_pieces.iter_mut().enumerate() {
        if may_weigh && !unrigged[own] && !working.is_rigid() {
            working.is_stiff = stiff_points(&body, working);
            fits[own].reweighed = mend_strays(context, working) | mend_tears(context, working);
            working.restore_pinned_weights();
        }
    }

    // The key poses usually show what is wrong. Only every pose can show that nothing is.
    progress.begin("Enclosing", working_pieces.len());
    let mut scans = context.scan_key_poses(&mut working_pieces, 0.0)?;
    let mut is_clean = false;
    if !scans.iter().all(|scan| scan.needs_work) {
        scans = context.scan_every_pose(&mut working_pieces)?;
        is_clean = !scans.iter().any(|scan| scan.needs_work);
        if !is_clean {
            scans = context.scan_key_poses(&mut working_pieces, 0.0)?;
        }
    }
    let plainly_failed: Vec<bool> = scans.iter().map(|scan| scan.fails_on_area).collect();
    if options.stages.enclose && scans.iter().any(|scan| scan.pokes_at_rest) {
        enclose_all(context, &mut working_pieces, &scans)?;
        scans = context.scan_key_poses(&mut working_pieces, 0.0)?;
        is_clean = false;
    }
    if may_weigh {
        progress.begin("Weighing", 1);
        let reweighed = weigh_all(context, &mut working_pieces, &mut scans, &unrigged)?;
        for (fit, reweighed) in fits.iter_mut().zip(reweighed) {
            fit.reweighed |= reweighed;
            is_clean &= !reweighed;
        }
    }
    if is_clean && options.is_grown {
        let strict =
            context.as_for_grown(|context| context.scan_every_pose(&mut working_pieces))?;
        is_clean = !strict.iter().any(|scan| scan.needs_work);
    }
    if !is_clean && options.stages.solve {
        progress.begin("Solving in the clips", USUAL_ROUNDS);
        scans = solve_all(context, &mut working_pieces, options)?;
    } else if !is_clean {
        scans = context.scan_every_pose(&mut working_pieces)?;
    }

    // Note what was done.
    for ((fit, working), scan) in fits.into_iter().zip(&working_pieces).zip(&scans) {
        let lengths = |moves: Vec<glam::Vec3>| moves.iter().map(|by| by.length() / MM).collect();
        fit.moves_mm = working.vertex_moves(&body).into_iter().map(lengths).collect();
        let all = || fit.moves_mm.iter().flatten().copied();
        fit.mean_move_mm = rounded(all().sum::<f32>() / all().count() as f32, 2);
        fit.most_move_mm = rounded(all().fold(0.0, f32::max), 2);
        fit.flipped_triangles = working.flipped().len();
        fit.stuck = stuck_points(context, working.index, scan);
    }
    let is_cured = |(&failed, scan): (&bool, &Scan)| failed && !scan.fails;
    Ok(is_clean || plainly_failed.iter().zip(&scans).all(is_cured))
}

/// Encloses the lowest layer first, so that each piece holds the others as they end up. A piece
/// that nothing comes through is left as its artist made it.
fn enclose_all(
    context: &mut FitContext,
    working_pieces: &mut [WorkingPiece],
    scans: &[Scan],
) -> Result<()> {
    let body = context.outfit.body().clone();
    let indices: Vec<usize> = working_pieces.iter().map(|working| working.index).collect();
    let checker = Checker::with_scope(&context.outfit, &context.rule, Scope::of_pieces(&indices))?;
    let hidden = body.surface().graph().shrunk(&context.outfit.drawn_body().masked);
    let mut order: Vec<usize> = (0..working_pieces.len()).collect();
    order.sort_by_key(|&own| checker.layer(working_pieces[own].index));
    let mut grown: Vec<usize> = Vec::new();
    for own in order {
        let index = working_pieces[own].index;
        let pieces = context.outfit.pieces();
        let lower: Vec<usize> = (0..pieces.len())
            .filter(|&other| checker.pieces_over(other).contains(&index))
            .collect();
        if scans[own].pokes_at_rest || lower.iter().any(|other| grown.contains(other)) {
            let lower: Vec<&Surface> = lower.iter().map(|&other| pieces[other].surface()).collect();
            let is_masked = checker.is_judged_masked(index);
            let is_spared = |point: usize| {
                is_masked && hidden[point]
                    || checker.is_exempt(index, body.surface().main_bone(point))
            };
            enclose(&body, &mut working_pieces[own], &lower, &is_spared, context.progress)?;
            context.wear(&mut working_pieces[own..=own])?;
            grown.push(index);
        }
        context.progress.advance(1)?;
    }
    Ok(())
}

/// Gives each garment whichever weights poke less, its own or the skin's, and brings the `scans` up
/// to date. Returns whether each took the skin's.
fn weigh_all(
    context: &mut FitContext,
    working_pieces: &mut [WorkingPiece],
    scans: &mut Vec<Scan>,
    unrigged: &[bool],
) -> Result<Vec<bool>> {
    let body = context.outfit.body().clone();

    // Try the skin's weights on each piece that has none of its own, or that needs work.
    let mut authored = vec![None; working_pieces.len()];
    for (own, working) in working_pieces.iter_mut().enumerate() {
        if !working.is_rigid() && (unrigged[own] || scans[own].needs_work) {
            let given = (!unrigged[own]).then_some(&working.weights[..]);
            let mut weights =
                WeightTransfer::at_rest(&body).weigh(working.surface(), &working.points(), given);
            for point in (0..weights.len()).filter(|&point| working.is_stiff[point]) {
                weights[point].clone_from(&working.weights[point]);
            }
            authored[own] = Some(std::mem::replace(&mut working.weights, weights));
            mend_tears(context, working);
            if unrigged[own] {
                working.authored_weights.clone_from(&working.weights);
            }
            working.restore_pinned_weights();
        }
    }

    // Give a piece its own weights back if it did better with them.
    let mut reweighed: Vec<bool> = authored.iter().map(Option::is_some).collect();
    if reweighed.contains(&true) {
        let before = std::mem::replace(scans, context.scan_key_poses(working_pieces, 0.0)?);
        let mut has_undone = false;
        for (own, authored) in authored.into_iter().enumerate() {
            if let Some(authored) =
                authored.filter(|_| !unrigged[own] && scans[own].score > before[own].score)
            {
                working_pieces[own].weights = authored;
                reweighed[own] = false;
                has_undone = true;
            }
        }
        if has_undone {
            *scans = context.scan_key_poses(working_pieces, 0.0)?;
        }
    }
    Ok(reweighed)
}

/// Solves, and where faults remain and splitting is allowed, tries again with finer faces.
fn solve_all(
    context: &mut FitContext,
    working_pieces: &mut Vec<WorkingPiece>,
    options: &Options,
) -> Result<Vec<Scan>> {
    let body = context.outfit.body().clone();
    let cap = options.cap_mm * MM * body.scale();
    let mut finer = working_pieces.clone();
    let solve_and_darn = |context: &mut FitContext, working_pieces: &mut [WorkingPiece]| {
        if !options.is_grown || !options.stages.weigh {
            return solve_in_turns(context, working_pieces, cap, options.stages.weigh);
        }
        let mut solved = working_pieces.to_vec();
        let darned_scans = darn_grown(context, working_pieces, cap)?;
        let broken = |scans: &[Scan]| scans.iter().filter(|scan| scan.breaks_rule).count();
        if broken(&darned_scans) == 0 {
            return Ok(darned_scans);
        }
        solve_in_turns(context, &mut solved, cap, true)?;
        let solved_scans = context.as_for_grown(|context| context.scan_every_pose(&mut solved))?;
        let standing = |scans: &[Scan]| (broken(scans), total_score(scans));
        if standing(&solved_scans) < standing(&darned_scans) {
            working_pieces.clone_from_slice(&solved);
            return Ok(solved_scans);
        }
        context.wear(working_pieces)?;
        Ok(darned_scans)
    };
    let scans = solve_and_darn(context, working_pieces)?;
    let Some(budget) = options.split_to else { return Ok(scans) };

    // Split the faces that still fail, in the pieces as they were before the solve.
    let mut has_split = false;
    for (working, scan) in finer.iter_mut().zip(&scans).filter(|(working, _)| !working.is_rigid()) {
        let mut failures: Vec<&Poke> = scan.pokes.values().collect();
        failures.retain(|poke| scan.is_failed_by(context, &poke.finding));
        failures.sort_by(|a, b| b.finding.depth_mm.total_cmp(&a.finding.depth_mm));
        let faces: Vec<[u32; 3]> = failures.iter().map(|poke| poke.face).collect();
        if let Some(mut split) = split(&body, working, &faces, budget)? {
            // A new point with only the mean of its neighbours' weights would bend no better.
            let of_skin = WeightTransfer::at_rest(&body).weigh(
                split.surface(),
                &split.points(),
                Some(&split.weights),
            );
            let old = PointGrid::new(MM * body.scale(), working.surface().points());
            for (point, weights) in of_skin.into_iter().enumerate() {
                if old.nearest(split.surface().points()[point]).is_none() {
                    split.weights[point] = weights;
                }
            }
            split.is_stiff = stiff_points(&body, &split);
            *working = split;
            has_split = true;
        }
    }

    // Keep the finer pieces only if they solve better.
    if has_split {
        let seams = Seams::find(&context.outfit, &finer);
        let coarse_seams = std::mem::replace(&mut context.seams, seams);
        let finer_scans = solve_and_darn(context, &mut finer)?;
        if total_score(&finer_scans) < total_score(&scans) {
            *working_pieces = finer;
            return Ok(finer_scans);
        }
        context.seams = coarse_seams;
        context.wear(working_pieces)?;
    }
    Ok(scans)
}
