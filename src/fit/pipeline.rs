//! The stages of the fit, in order.

use super::affix::{affix_all, mask_extremes, solve_extremes};
use super::billow::SuspendedBillow;
use super::decimate::decimated;
use super::levels::fit_each_level;
use super::mask::{mask, rewear};
use super::reshape::reshape;
use super::scan::FitContext;
use super::standing::{Standing, standings};
use super::stretch::stretched_to_limbs;
use super::working_piece::WorkingPiece;
use super::{Fitted, Options, PieceFit, Placement, SourceMap, Stages, place};
use crate::check::{self, Checker, Parts, Scope, Verdict};
use crate::outfit::{Judge, Outfit, Piece, Place, guess_places};
use crate::{Error, Progress, Result};

/// Fits the listed pieces of an outfit, in the company of the rest, to every clip of its body that
/// the rule does not excuse. Each level of detail is fitted and masked by itself.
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

/// Does what [`fit`] does but makes no report, for a caller that does its own checking. The checks
/// within the fit look only at the listed pieces, wherever the others make no difference.
pub(crate) fn fit_unchecked(
    outfit: &Outfit,
    pieces: &[usize],
    options: &Options,
    progress: &Progress,
) -> Result<(Outfit, Vec<PieceFit>)> {
    validate(outfit, pieces, options)?;
    let mut outfit = outfit.clone();

    // Thin and place each piece, and decide which lies over which.
    progress.begin("Placing", pieces.len());
    let mut fits = Vec::new();
    for &index in pieces {
        fits.push(prepare(&mut outfit, index, options)?);
        progress.advance(1)?;
    }
    if !outfit.levels().is_empty() {
        return fit_each_level(&outfit, fits, options, progress);
    }
    let rule = settle_layers(&mut outfit, pieces, &options.rule)?;
    let options = &Options { rule, ..options.clone() };
    let placed = Attempt { outfit, fits, is_plainly_better: false };
    let mut best = placed.run_stages(pieces, options, progress)?;
    if options.stages.reshapes() && !options.is_weighed && !best.is_plainly_better {
        best = keep_what_helps(&placed, best, pieces, options, progress)?;
    }
    for fit in &mut best.fits {
        count_results(&best.outfit, fit);
    }
    Ok((best.outfit, best.fits))
}

/// An outfit, and what has been done to the pieces that are being fitted.
#[derive(Clone)]
struct Attempt {
    outfit: Outfit,
    fits: Vec<PieceFit>,
    /// Whether each piece is unchanged, or plainly failed and now does not, so that no check need compare them.
    is_plainly_better: bool,
}

impl Attempt {
    /// Takes placed pieces through the rest of the stages.
    fn run_stages(&self, pieces: &[usize], options: &Options, progress: &Progress) -> Result<Self> {
        let Self { mut outfit, mut fits, mut is_plainly_better } = self.clone();
        let Options { rule, stages, .. } = options;
        let billow = SuspendedBillow::suspend_billow(&mut outfit)?;

        // Enclose, weigh and solve. A piece that is judged masked needs a mask to be solved with, and
        // every piece needs the body's morph targets, as a clip may drive them.
        if stages.reshapes() {
            if rule.masked && stages.mask {
                progress.begin("Masking", 1);
                mask(&mut outfit, pieces, rule, &progress.quiet())?;
            }
            affix_all(&mut outfit, pieces, false)?;
            let mut context = FitContext::new(outfit, pieces, rule, progress);
            is_plainly_better = reshape(&mut context, &mut fits, options)? && !rule.masked;
            outfit = context.outfit;
            affix_all(&mut outfit, pieces, true)?;
            for fit in fits.iter().filter(|fit| stages.solve && fit.stuck.is_empty()) {
                solve_extremes(&mut outfit, fit.index, options, &progress.quiet())?;
            }
        }

        // Mask the final shapes: still, billowing, and at the far end of each morph target.
        if stages.mask {
            progress.begin("Masking", 1);
            mask(&mut outfit, pieces, rule, &progress.quiet())?;
        }
        let masked = if stages.mask { pieces } else { &[] };
        billow.restore_billow(&mut outfit, masked, rule, &progress.quiet())?;
        mask_extremes(&mut outfit, masked, rule, &progress.quiet())?;
        Ok(Self { outfit, fits, is_plainly_better })
    }

    /// Makes the listed pieces be judged this way.
    fn judge(&mut self, pieces: &[usize], judge: Judge) {
        for &index in pieces {
            rewear(&mut self.outfit, index, |piece| piece.wear.judge = judge);
        }
    }
}

/// Makes sure by the whole verdict that a fit of what the masks leave showing is no worse than the plain fit,
/// and that no piece is worse than it was when `placed`.
fn keep_what_helps(
    placed: &Attempt,
    mut best: Attempt,
    pieces: &[usize],
    options: &Options,
    progress: &Progress,
) -> Result<Attempt> {
    let standings_of = |attempt: &Attempt| {
        progress.begin("Judging the fit", 1);
        standings(&attempt.outfit, pieces, &options.rule, progress)
    };
    let is_green = |all: &[Standing]| all.iter().all(|standing| standing.verdict == Verdict::Green);
    let mut now = standings_of(&best)?;
    if options.rule.masked && !is_green(&now) {
        let mut unmasked = placed.clone();
        unmasked.judge(pieces, Judge::default());
        let rule = check::Options { masked: false, ..options.rule.clone() };
        let mut plain =
            unmasked.run_stages(pieces, &Options { rule, ..options.clone() }, progress)?;
        plain.judge(pieces, Judge::Masked);
        let of_plain = standings_of(&plain)?;
        let worst_first = |all: &[Standing]| {
            let mut all = all.to_vec();
            all.sort_by(|a, b| b.cmp(a));
            all
        };
        if worst_first(&of_plain) < worst_first(&now) {
            best = plain;
            now = of_plain;
        }
    }
    if is_green(&now) {
        return Ok(best);
    }

    let stages = Stages { mask: options.stages.mask, ..Stages::MASK_ONLY };
    let only_masking = Options { stages, ..options.clone() };
    let as_it_came = if options.rule.masked {
        &placed.run_stages(pieces, &only_masking, progress)?
    } else {
        placed
    };
    let before = standings_of(as_it_came)?;
    let mut has_undone = false;
    for (own, &index) in pieces.iter().enumerate().filter(|&(own, _)| before[own] < now[own]) {
        let body = placed.outfit.body();
        let piece = &placed.outfit.pieces()[index];
        best.outfit.replace(index, WorkingPiece::new(body, index, piece)?.piece(body)?);
        best.fits[own] = PieceFit { is_left_as_it_came: true, ..placed.fits[own].clone() };
        has_undone = true;
    }
    if has_undone {
        affix_all(&mut best.outfit, pieces, true)?;
        best = best.run_stages(pieces, &only_masking, progress)?;
    }
    Ok(best)
}

fn validate(outfit: &Outfit, pieces: &[usize], options: &Options) -> Result<()> {
    let is_sound = |(at, index): (usize, &usize)| {
        *index < outfit.pieces().len() && !pieces[..at].contains(index)
    };
    if pieces.is_empty() || !pieces.iter().enumerate().all(is_sound) {
        return Err(Error::input("name each piece to fit once, from among those worn"));
    }
    if let Some(level) = options.lod {
        outfit.require_level(level)?;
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
    let name = piece.name.clone();
    let was_rigged = piece.is_rigged();
    if let Some(budget) = options.decimate_to {
        piece = Piece::new(&body, decimated(piece.model(), budget)?)?;
    }
    if options.stages.enclose
        && let Some(mut stretched) = stretched_to_limbs(&body, &piece)?
    {
        // Pins go with the cloth that they hold.
        let map = SourceMap::of_piece(&body, &piece).following(&body, &stretched);
        for pin in &mut stretched.wear.pins {
            pin.centre = map.to_worn(pin.centre);
        }
        stretched.store_wear();
        piece = stretched;
    }
    let is_placed =
        options.stages.place && (!was_rigged || options.placement != Placement::default());
    if is_placed {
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
        placed_in: slot.filter(|_| is_placed && !was_rigged),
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
    let checker = Checker::with_scope(outfit, &layers_only, Scope::of_pieces(pieces))?;
    if let Some(stray) = pieces.iter().find_map(|&piece| checker.stray(piece)) {
        return Err(stray);
    }
    for index in 0..outfit.pieces().len() {
        let piece = &outfit.pieces()[index];
        let layer = checker.layer(index);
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

/// Fills in a fit's counts of triangles, covered points and masked points.
pub(crate) fn count_results(outfit: &Outfit, fit: &mut PieceFit) {
    let finest = outfit.finest_level();
    let outfit = finest.as_ref().unwrap_or(outfit);
    fit.triangles = outfit.pieces()[fit.index].model().triangle_count();
    if let Some(mask) = outfit.mask_of(fit.index) {
        let covered = mask.covered_points(outfit.body());
        let masked = covered
            .iter()
            .zip(&outfit.drawn_body().masked)
            .filter(|&(&is_covered, &is_masked)| is_covered && is_masked);
        fit.covered_points = covered.iter().filter(|&&is_covered| is_covered).count();
        fit.masked_points = masked.count();
    }
}
