//! The stages of the fit, in order.

use super::affix::{affix_all, mask_extremes, solve_extremes};
use super::decimate::decimated;
use super::draft::Draft;
use super::enclose::enclose;
use super::mask::{mask, rewear};
use super::scan::{Scan, Trial, total_score};
use super::slack::Slack;
use super::solve::solve;
use super::split::split;
use super::stuck::{failures, stuck_points};
use super::weigh::Wearer;
use super::{Fitted, Options, PieceFit, Placement, place};
use crate::check::{self, Checker, Parts, rounded};
use crate::geometry::PointGrid;
use crate::outfit::{Judge, MM, Outfit, Piece, Place, Stuff, Surface, guess_places};
use crate::{Error, Progress, Result};

/// About how many rounds the solve takes, for its progress bar.
const USUAL_ROUNDS: usize = 10;

/// Fits the listed pieces of an outfit, in the company of the rest, to every clip of its body that
/// the rule does not excuse.
///
/// Faults that remain are no error: see [`Fitted::report`] and [`PieceFit::stuck`].
pub fn fit(
    outfit: &Outfit,
    pieces: &[usize],
    options: &Options,
    progress: &Progress,
) -> Result<Fitted> {
    let (outfit, pieces) = fit_unchecked(outfit, pieces, options, progress)?;
    let report = check::check(&outfit, &options.rule, progress)?;
    Ok(Fitted { outfit, pieces, report })
}

/// [`fit`] less its report, for a caller that checks the written files.
pub(crate) fn fit_unchecked(
    outfit: &Outfit,
    pieces: &[usize],
    options: &Options,
    progress: &Progress,
) -> Result<(Outfit, Vec<PieceFit>)> {
    validate(outfit, pieces, options)?;
    let mut outfit = outfit.clone();
    progress.begin("Placing", pieces.len());
    let mut fits = Vec::new();
    for &index in pieces {
        fits.push(prepare(&mut outfit, index, options)?);
        progress.advance(1)?;
    }
    let rule = settle_layers(&mut outfit, pieces, &options.rule)?;
    let slack = Slack::take_in(&mut outfit)?;

    let stages = options.stages;
    if stages.enclose || stages.weigh || stages.solve {
        if rule.masked && stages.mask {
            progress.begin("Masking", 1);
            mask(&mut outfit, pieces, &rule, &progress.quiet())?;
        }
        affix_all(&mut outfit, pieces, false)?;
        let mut trial = Trial::new(outfit, &rule, progress);
        reshape(&mut trial, &mut fits, options)?;
        outfit = trial.outfit;
        affix_all(&mut outfit, pieces, true)?;
        for fit in fits.iter().filter(|fit| stages.solve && fit.stuck.is_empty()) {
            solve_extremes(&mut outfit, fit.index, options, &progress.quiet())?;
        }
    }
    if stages.mask {
        progress.begin("Masking", 1);
        mask(&mut outfit, pieces, &rule, &progress.quiet())?;
    }
    let masked = if stages.mask { pieces } else { &[] };
    slack.let_out(&mut outfit, masked, &rule, &progress.quiet())?;
    mask_extremes(&mut outfit, masked, &rule, &progress.quiet())?;
    fits.iter_mut().for_each(|fit| count(&outfit, fit));
    Ok((outfit, fits))
}

fn validate(outfit: &Outfit, pieces: &[usize], options: &Options) -> Result<()> {
    let is_sound = |(at, index): (usize, &usize)| {
        *index < outfit.pieces().len() && !pieces[..at].contains(index)
    };
    if pieces.is_empty() || !pieces.iter().enumerate().all(is_sound) {
        return Err(Error::input("name each piece to fit once, from among those worn"));
    }
    if !(0.0..f32::INFINITY).contains(&options.cap_mm) {
        return Err(Error::input(format!(
            "the cap is {} mm; it must be 0 or more",
            options.cap_mm
        )));
    }
    Ok(())
}

/// Thins and places one piece, and notes in it how it is to be judged.
fn prepare(outfit: &mut Outfit, index: usize, options: &Options) -> Result<PieceFit> {
    let body = outfit.body().clone();
    let mut piece = outfit.pieces()[index].clone();
    piece.store_wear();
    let (name, was_rigged) = (piece.name.clone(), piece.is_rigged());
    if let Some(budget) = options.decimate_to {
        piece = Piece::new(&body, decimated(piece.model(), budget)?)?;
    }
    let places = options.stages.place && (!was_rigged || options.placement != Placement::default());
    if places {
        piece = Piece::new(&body, place(&body, piece.model(), &options.placement)?)?;
    }
    let slot = piece.wear.places.first().map(|place| place.slot.clone());
    piece.name.clone_from(&name);
    outfit.replace(index, piece);
    rewear(outfit, index, |piece| {
        let wear = &mut piece.wear;
        wear.sheer |= options.sheer;
        if options.rule.masked {
            wear.judge = Judge::Masked;
        }
        wear.exempt_bones.extend_from_slice(&options.rule.exempt_bones);
        wear.exempt_bones.sort();
        wear.exempt_bones.dedup();
    });
    Ok(PieceFit {
        index,
        name,
        placed_in: slot.filter(|_| places && !was_rigged),
        ..PieceFit::default()
    })
}

/// Gives each piece without a place the one it seems to fill, on the layer it seems to be on, and
/// returns the rule with those layers fixed: as pieces move, which lies over which must not.
fn settle_layers(
    outfit: &mut Outfit,
    pieces: &[usize],
    rule: &check::Options,
) -> Result<check::Options> {
    let mut rule = rule.clone();
    let mut layers_only = rule.clone();
    layers_only.parts = Parts { layers: true, ..Parts::NONE };
    let checker = Checker::new(outfit, &layers_only)?;
    if let Some(stray) = pieces.iter().find_map(|&piece| checker.stray(piece)) {
        return Err(stray);
    }
    for index in 0..outfit.pieces().len() {
        let (piece, layer) = (&outfit.pieces()[index], checker.layer(index));
        if piece.wear.places.is_empty() {
            rule.layers.push((piece.name.clone(), layer));
        }
        if piece.wear.layer() != Some(layer) && pieces.contains(&index) {
            let known = Some(piece.wear.places.clone()).filter(|places| !places.is_empty());
            let places = known.unwrap_or_else(|| guess_places(outfit, piece));
            let places = places.into_iter().map(|place| Place { layer, ..place }).collect();
            rewear(outfit, index, |piece| piece.wear.places = places);
        }
    }
    Ok(rule)
}

/// Encloses, weighs and solves.
fn reshape(trial: &mut Trial, fits: &mut [PieceFit], options: &Options) -> Result<()> {
    let (body, progress) = (trial.outfit.body().clone(), trial.progress);
    let pieces = trial.outfit.pieces();
    let shaped = |fit: &&mut PieceFit| pieces[fit.index].wear.stuff != Stuff::Held;
    let mut fits: Vec<&mut PieceFit> = fits.iter_mut().filter(shaped).collect();
    let unrigged: Vec<bool> = fits.iter().map(|fit| !pieces[fit.index].is_rigged()).collect();
    let mut drafts: Vec<Draft> = fits
        .iter()
        .map(|fit| Draft::new(&body, fit.index, &pieces[fit.index]))
        .collect::<Result<_>>()?;

    progress.begin("Enclosing", drafts.len());
    let mut scans = trial.scan(&drafts, 0.0)?;
    if options.stages.enclose && scans.iter().any(|scan| scan.pokes_at_rest) {
        enclose_all(trial, &mut drafts, &scans)?;
        scans = trial.scan(&drafts, 0.0)?;
    }
    if options.stages.weigh && !options.is_weighed {
        progress.begin("Weighing", 1);
        let reweighed = weigh_all(trial, &mut drafts, &mut scans, &unrigged)?;
        fits.iter_mut().zip(reweighed).for_each(|(fit, reweighed)| fit.reweighed = reweighed);
    }
    if options.stages.solve {
        progress.begin("Solving in the clips", USUAL_ROUNDS);
        scans = solve_all(trial, &mut drafts, scans, options)?;
    }

    for ((fit, draft), scan) in fits.into_iter().zip(&drafts).zip(&scans) {
        let lengths = |moves: Vec<glam::Vec3>| moves.iter().map(|by| by.length() / MM).collect();
        fit.moves_mm = draft.vertex_moves(&body).into_iter().map(lengths).collect();
        let all = || fit.moves_mm.iter().flatten().copied();
        fit.mean_move_mm = rounded(all().sum::<f32>() / all().count() as f32, 2);
        fit.most_move_mm = rounded(all().fold(0.0, f32::max), 2);
        fit.flipped_triangles = draft.flipped().len();
        fit.stuck = stuck_points(trial, draft.index, scan);
    }
    Ok(())
}

/// Lowest layer first, so that each piece holds the others as they end up. A piece that nothing
/// comes through is left as its artist made it.
fn enclose_all(trial: &mut Trial, drafts: &mut [Draft], scans: &[Scan]) -> Result<()> {
    let body = trial.outfit.body().clone();
    let checker = Checker::new(&trial.outfit, &trial.rule)?;
    let hidden = body.surface().graph().shrunk(&trial.outfit.drawn_body().masked);
    let mut order: Vec<usize> = (0..drafts.len()).collect();
    order.sort_by_key(|&own| checker.layer(drafts[own].index));
    let mut grown: Vec<usize> = Vec::new();
    for own in order {
        let index = drafts[own].index;
        let pieces = trial.outfit.pieces();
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
            enclose(&body, &mut drafts[own], &lower, &is_spared, trial.progress)?;
            trial.wear(&drafts[own..=own])?;
            grown.push(index);
        }
        trial.progress.advance(1)?;
    }
    Ok(())
}

/// Each garment keeps whichever weights poke less, its own or the skin's. Returns which changed.
fn weigh_all(
    trial: &mut Trial,
    drafts: &mut [Draft],
    scans: &mut Vec<Scan>,
    unrigged: &[bool],
) -> Result<Vec<bool>> {
    let body = trial.outfit.body().clone();
    let mut authored = vec![None; drafts.len()];
    for (own, draft) in drafts.iter_mut().enumerate() {
        if !draft.is_rigid() && (unrigged[own] || scans[own].needs_work) {
            let given = (!unrigged[own]).then_some(&draft.weights[..]);
            let weights = Wearer::at_rest(&body).weigh(draft.surface(), &draft.points(), given);
            authored[own] = Some(std::mem::replace(&mut draft.weights, weights));
        }
    }
    let mut reweighed: Vec<bool> = authored.iter().map(Option::is_some).collect();
    if reweighed.contains(&true) {
        let before = std::mem::replace(scans, trial.scan(drafts, 0.0)?);
        let mut has_undone = false;
        for (own, authored) in authored.into_iter().enumerate() {
            if let Some(authored) =
                authored.filter(|_| !unrigged[own] && scans[own].score > before[own].score)
            {
                (drafts[own].weights, reweighed[own], has_undone) = (authored, false, true);
            }
        }
        if has_undone {
            *scans = trial.scan(drafts, 0.0)?;
        }
    }
    Ok(reweighed)
}

/// Solves, and where faults remain and splitting is allowed, tries again with finer faces.
fn solve_all(
    trial: &mut Trial,
    drafts: &mut Vec<Draft>,
    scans: Vec<Scan>,
    options: &Options,
) -> Result<Vec<Scan>> {
    let body = trial.outfit.body().clone();
    let cap = options.cap_mm * MM * body.scale();
    let mut finer = drafts.clone();
    let scans = solve(trial, drafts, scans, cap, options.stages.weigh)?;
    let Some(budget) = options.split_to else { return Ok(scans) };

    let mut has_split = false;
    for (draft, scan) in finer.iter_mut().zip(&scans).filter(|(draft, _)| !draft.is_rigid()) {
        let worn = &trial.outfit.pieces()[draft.index];
        let own_points = draft.own_points(worn);
        let face = |face: u32| {
            worn.surface().triangles()[face as usize].map(|point| own_points[point as usize])
        };
        let faces: Vec<[u32; 3]> =
            failures(trial, scan).iter().map(|poke| face(poke.finding.face)).collect();
        if let Some(mut split) = split(&body, draft, &faces, budget)? {
            // A new point with only the mean of its neighbours' weights would bend no better.
            let of_skin = Wearer::at_rest(&body).weigh(
                split.surface(),
                &split.points(),
                Some(&split.weights),
            );
            let old = PointGrid::new(MM * body.scale(), draft.surface().points());
            for (point, weights) in of_skin.into_iter().enumerate() {
                if old.nearest(split.surface().points()[point]).is_none() {
                    split.weights[point] = weights;
                }
            }
            (*draft, has_split) = (split, true);
        }
    }
    if has_split {
        let unsolved = trial.scan(&finer, 0.0)?;
        let finer_scans = solve(trial, &mut finer, unsolved, cap, options.stages.weigh)?;
        if total_score(&finer_scans) < total_score(&scans) {
            *drafts = finer;
            return Ok(finer_scans);
        }
        trial.wear(drafts)?;
    }
    Ok(scans)
}

fn count(outfit: &Outfit, fit: &mut PieceFit) {
    fit.triangles = outfit.pieces()[fit.index].model().triangle_count();
    if let Some(mask) = outfit.mask_of(fit.index) {
        let covered = mask.covered_points(outfit.body().surface());
        let masked =
            covered.iter().zip(&outfit.drawn_body().masked).filter(|pair| *pair.0 && *pair.1);
        (fit.covered_points, fit.masked_points) =
            (covered.iter().filter(|&&is| is).count(), masked.count());
    }
}
