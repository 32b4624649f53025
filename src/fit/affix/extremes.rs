//! Making a fitted piece hold, worn alone, through every clip at the far end of a morph target.

use crate::check::{self, Parts};
use crate::fit::mask::{also_keep, mask};
use crate::fit::{Options, Stages, fit_unchecked};
use crate::outfit::{Body, Model, Outfit, Piece};
use crate::{Progress, Result};

/// How many targets a piece is made to hold at. Each costs two sweeps, and a character maker can
/// have dozens.
const MAX_TARGETS: usize = 4;
/// How many times the weights are tuned with a target at 1 and then at 0, before giving up.
const MAX_TURNS: usize = 3;

/// The morph targets that change the body's build, and that move the piece most. They are among
/// those that the piece was given by [`affix`](super::affix), and no clip animates them.
fn build_targets(body: &Body, piece: &Piece) -> Vec<String> {
    let movement = |name: &str| -> f32 {
        let own = piece.surface().morphs.iter().filter(|morph| morph.name == name);
        own.flat_map(|morph| &morph.offsets).map(|offset| offset.length()).sum()
    };
    let mut names = piece.wear.affixed.clone();
    names.retain(|name| body.morph_names().contains(&name.as_str()) && !body.is_expression(name));
    names.retain(|name| !body.holds(name));
    names.sort_by(|a, b| movement(b).total_cmp(&movement(a)));
    names.truncate(MAX_TARGETS);
    names
}

/// An outfit of one piece.
fn alone(body: Body, piece: &Piece) -> Outfit {
    let mut outfit = Outfit::new(body);
    outfit.add(piece.clone());
    outfit
}

/// The body with one target at weight 1 through every clip.
fn holding_morph(body: &Body, name: &str) -> Body {
    let mut body = body.clone();
    body.hold_in_clips(name, 1.0);
    body
}

/// Solves a piece again for each target at whose weight 1 skin comes through. The movement goes
/// into the piece's target alone, so its shape at weight 0 stays as it was.
pub(in crate::fit) fn solve_extremes(
    outfit: &mut Outfit,
    index: usize,
    options: &Options,
    progress: &Progress,
) -> Result<()> {
    let body = outfit.body().clone();
    let parts = Parts { layers: false, holes: false, ..options.rule.parts };
    // The rule's layers name pieces of the whole outfit, and here the piece is worn alone.
    let rule = check::Options { parts, layers: Vec::new(), ..options.rule.clone() };
    let solver = ExtremeSolver { rule, cap_mm: options.cap_mm, progress };
    let mut unsolved = build_targets(&body, &outfit.pieces()[index]);
    let mut done = Vec::new();
    let mut may_reweigh = options.stages.weigh;
    while let Some(name) = unsolved.pop() {
        let piece = &outfit.pieces()[index];
        let shaped = alone(holding_morph(&body, &name), piece);
        // Movement put into a target that has weight at rest would move the piece at rest too.
        if body.morph_weight(body.skeleton().rest(), &name) == 0.0 && !solver.passes(&shaped, 0)? {
            let mut solved = solver.solve(&shaped, 0, false)?;
            if may_reweigh
                && !solver.passes(&solved, 0)?
                && let Some(shared) = solver.solve_both(outfit, index, &shaped)?
            {
                // The other targets were solved with the old weights.
                unsolved.append(&mut done);
                solved = shared;
                may_reweigh = false;
            }

            // Add what the solve moved to the target's offsets.
            let mut model = with_weights(piece, &solved.pieces()[0]);
            for (mesh, solved) in model.meshes.iter_mut().zip(&solved.pieces()[0].model().meshes) {
                for morph in mesh.morphs.iter_mut().filter(|morph| morph.name == name) {
                    let moves =
                        solved.positions.iter().zip(&mesh.positions).map(|(to, from)| to - from);
                    for (offset, by) in morph.positions.iter_mut().zip(moves) {
                        *offset += by;
                    }
                }
            }
            outfit.replace(index, Piece::new(&body, model)?);
        }
        done.push(name);
    }
    Ok(())
}

/// Checks and solves one piece with the rule and the cap of the fit that asked.
struct ExtremeSolver<'a> {
    rule: check::Options,
    cap_mm: f32,
    progress: &'a Progress,
}

impl ExtremeSolver<'_> {
    fn passes(&self, outfit: &Outfit, index: usize) -> Result<bool> {
        Ok(check::check_pieces(outfit, &self.rule, &[index], self.progress)?.pieces[index].passed)
    }

    /// The outfit with the piece at `index` solved. Its weights may be tuned only if `weigh` is
    /// set.
    fn solve(&self, outfit: &Outfit, index: usize, weigh: bool) -> Result<Outfit> {
        let mut outfit = outfit.clone();
        // The targets are passed off as the artist's, or the inner fit would make and solve them
        // again.
        let own = outfit.pieces()[index].reworn(outfit.body(), |wear| wear.affixed.clear())?;
        outfit.replace(index, own);
        let stages = Stages { weigh, mask: false, ..Stages::ALL };
        let options =
            Options { rule: self.rule.clone(), stages, cap_mm: self.cap_mm, ..Options::default() };
        let (solved, _) = fit_unchecked(&outfit, &[index], &options.for_shaped(), self.progress)?;
        Ok(solved)
    }

    /// A target cannot have weights of its own, so they are tuned at weight 1 and at weight 0 in
    /// turn. Returns `shaped` solved, if one set of weights comes to pass both.
    fn solve_both(&self, plain: &Outfit, index: usize, shaped: &Outfit) -> Result<Option<Outfit>> {
        let weighed_as = |outfit: &Outfit, index: usize, other: &Piece| -> Result<Outfit> {
            let model = with_weights(&outfit.pieces()[index], other);
            let mut outfit = outfit.clone();
            outfit.replace(index, Piece::new(outfit.body(), model)?);
            Ok(outfit)
        };
        let weights_only = ExtremeSolver { rule: self.rule.clone(), cap_mm: 0.0, ..*self };
        let mut shaped = shaped.clone();
        for _ in 0..MAX_TURNS {
            let solved = self.solve(&shaped, 0, true)?;
            let plain = weighed_as(plain, index, &solved.pieces()[0])?;
            if self.passes(&plain, index)? {
                return Ok(self.passes(&solved, 0)?.then_some(solved));
            }
            shaped =
                weighed_as(&shaped, 0, &weights_only.solve(&plain, index, true)?.pieces()[index])?;
        }
        Ok(None)
    }
}

/// A piece's model with the weights of another fit of it.
fn with_weights(piece: &Piece, other: &Piece) -> Model {
    let mut model = Model::clone(piece.model());
    for (mesh, other) in model.meshes.iter_mut().zip(&other.model().meshes) {
        mesh.skin.clone_from(&other.skin);
    }
    model
}

/// Makes each piece's mask also keep what would be a hole at weight 1.
pub(in crate::fit) fn mask_extremes(
    outfit: &mut Outfit,
    pieces: &[usize],
    rule: &check::Options,
    progress: &Progress,
) -> Result<()> {
    let body = outfit.body().clone();
    let rule = check::Options { layers: Vec::new(), ..rule.clone() };
    for &index in pieces {
        let piece = outfit.pieces()[index].clone();
        if piece.wear.mask.is_none() {
            continue;
        }
        for name in &build_targets(&body, &piece) {
            let mut shaped = alone(holding_morph(&body, name), &piece);
            mask(&mut shaped, &[0], &rule, progress)?;
            also_keep(outfit, index, shaped.mask_of(0));
        }
    }
    Ok(())
}
