//! Making a fitted piece hold, worn alone, through every clip at the far end of a morph target.

use crate::check::{self, Parts};
use crate::fit::mask::{also_keep, mask};
use crate::fit::{Options, Stages, fit_unchecked};
use crate::outfit::{Body, Judge, Model, Outfit, Piece};
use crate::rig::{Clip, Skeleton};
use crate::{Progress, Result};

/// Each target costs two sweeps, and a character maker can have dozens.
const MOST_TARGETS: usize = 4;

/// The targets that move a piece most, of those that it was given and that no clip animates.
fn builds(body: &Body, piece: &Piece) -> Vec<String> {
    let movement = |name: &str| -> f32 {
        let own = piece.surface().morphs.iter().filter(|morph| morph.name == name);
        own.flat_map(|morph| &morph.positions).map(|offset| offset.length()).sum()
    };
    let mut names = piece.wear.affixed.clone();
    names.retain(|name| body.morph_names().contains(&name.as_str()) && !body.is_expression(name));
    names.sort_by(|a, b| movement(b).total_cmp(&movement(a)));
    names.truncate(MOST_TARGETS);
    names
}

fn alone(body: Body, piece: &Piece) -> Outfit {
    let mut outfit = Outfit::new(body);
    outfit.add(piece.clone());
    outfit
}

fn held(body: &Body, name: &str) -> Body {
    let mut body = body.clone();
    body.hold_morph(name, 1.0);
    body
}

/// Where skin comes through at weight 1, solves there. What moves goes into the target alone.
pub(in crate::fit) fn solve_extremes(
    outfit: &mut Outfit,
    index: usize,
    options: &Options,
    progress: &Progress,
) -> Result<()> {
    let body = outfit.body().clone();
    let parts = Parts { layers: false, holes: false, ..options.rule.parts };
    let mut rule = check::Options { parts, ..options.rule.clone() };
    // Both name pieces of the whole company.
    (rule.layers, rule.focus) = (Vec::new(), Vec::new());
    let stages = Stages { solve: true, mask: false, ..Stages::MASK_ONLY };
    let options = Options { rule, stages, cap_mm: options.cap_mm, ..Options::default() };
    for name in builds(&body, &outfit.pieces()[index]) {
        let piece = &outfit.pieces()[index];
        // A mask names points at rest, so it cannot judge a body that rests in another shape.
        if piece.wear.judge == Judge::Masked
            || body.morph_weight(body.skeleton().rest(), &name) != 0.0
            || check::check(&alone(held(&body, &name), piece), &options.rule, progress)?.passed
        {
            continue;
        }
        let shaped = resting_at(&body, &name)?;
        // As if its artist had made its targets, or this fit would make and solve them again.
        let own = piece.reworn(&shaped, |wear| wear.affixed.clear())?;
        let (solved, _) = fit_unchecked(&alone(shaped, &own), &[0], &options, progress)?;
        let mut model = Model::clone(piece.model());
        for (mesh, solved) in model.meshes.iter_mut().zip(&solved.pieces()[0].model().meshes) {
            for morph in mesh.morphs.iter_mut().filter(|morph| morph.name == name) {
                let moves =
                    solved.positions.iter().zip(&mesh.positions).map(|(to, from)| to - from);
                morph.positions.iter_mut().zip(moves).for_each(|(offset, by)| *offset += by);
            }
        }
        outfit.replace(index, Piece::new(&body, model)?);
    }
    Ok(())
}

/// The body as it would be read if its file gave a target a weight of 1.
fn resting_at(body: &Body, name: &str) -> Result<Body> {
    let mut slots = body.skeleton().morphs().to_vec();
    slots.iter_mut().filter(|slot| slot.name == name).for_each(|slot| slot.rest = 1.0);
    Body::new(Model {
        skeleton: Skeleton::new(body.skeleton().bones().to_vec(), slots)?,
        clips: held(body, name).clips().iter().map(|clip| Clip::clone(clip)).collect(),
        ..body.model().clone()
    })
}

/// Makes each piece's mask also keep what would be a hole at weight 1.
pub(in crate::fit) fn mask_extremes(
    outfit: &mut Outfit,
    pieces: &[usize],
    rule: &check::Options,
    progress: &Progress,
) -> Result<()> {
    let (body, rule) =
        (outfit.body().clone(), check::Options { layers: Vec::new(), ..rule.clone() });
    for &index in pieces {
        let piece = outfit.pieces()[index].clone();
        for name in builds(&body, &piece).iter().filter(|_| piece.wear.mask.is_some()) {
            let mut shaped = alone(held(&body, name), &piece);
            mask(&mut shaped, &[0], &rule, progress)?;
            also_keep(outfit, index, shaped.mask_of(0));
        }
    }
    Ok(())
}
