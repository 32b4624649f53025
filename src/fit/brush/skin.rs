//! The brushes that hide skin and keep it, which change a piece's mask.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;

use super::ground::{FACING_COSINES, MAX_STRAY};
use super::{Brush, Stroke};
use crate::fit::SourceMap;
use crate::outfit::{Body, Judge, Mask, MaskPoint, Outfit, Piece, Surface};

/// One dab on the skin, in the body's world at rest.
#[derive(Clone, Copy)]
pub(super) struct SkinDab {
    centre: Vec3,
    normal: Vec3,
    /// In metres.
    radius: f32,
    hides: bool,
}

/// Those of a stroke's dabs that lie on the skin.
pub(super) fn dabs_of(body: &Body, map: &SourceMap, stroke: &Stroke) -> Vec<SkinDab> {
    let skin = body.surface();
    let on_skin = |centre: Vec3| {
        let hit = skin.bvh().closest(centre, MAX_STRAY * body.scale())?;
        Some(SkinDab {
            centre: hit.position,
            normal: skin.normal_at(&hit),
            radius: stroke.reach(body),
            hides: stroke.brush == Brush::HideSkin,
        })
    };
    stroke.centres(body, map).into_iter().filter_map(on_skin).collect()
}

/// Makes a piece's mask, at each level of detail, hide and keep what some dabs say. A piece that is made to
/// hide skin is judged with masks on.
pub(super) fn paint_mask(bare: &Outfit, piece: &mut Piece, dabs: &[SkinDab]) {
    if dabs.is_empty() {
        return;
    }
    let mut wearing = bare.clone();
    wearing.add(piece.clone());
    let old = piece.wear.mask.iter().flat_map(Mask::each_level);
    let mut by_level: BTreeMap<u8, Mask> = old.map(|mask| (mask.lod, mask)).collect();
    for level in wearing.each_level() {
        let body = level.body();
        let mut mask = Mask {
            body_hash: body.hash().to_owned(),
            body_points: body.surface().point_count(),
            lod: level.level().unwrap_or(0),
            coarser: Vec::new(),
            ..level.mask_of(0).cloned().unwrap_or_default()
        };
        paint(body, &mut mask, &painted_points(body.surface(), dabs), bare.pull_back());
        by_level.insert(mask.lod, mask);
    }
    piece.wear.mask = Mask::of_levels(by_level.into_values());
    if dabs.iter().any(|dab| dab.hides) {
        piece.wear.judge = Judge::Masked;
    }
    piece.store_wear();
}

/// For each skin point that a dab reaches, whether the last one hides it.
fn painted_points(skin: &Surface, dabs: &[SkinDab]) -> Vec<Option<bool>> {
    let [_, min_facing] = FACING_COSINES;
    let mut painted = vec![None; skin.point_count()];
    for dab in dabs {
        for ((painted, at), normal) in painted.iter_mut().zip(skin.points()).zip(skin.normals()) {
            if at.distance(dab.centre) < dab.radius && normal.dot(dab.normal) > min_facing {
                *painted = Some(dab.hides);
            }
        }
        // A triangle goes only with all its corners, however small the brush is.
        let under = skin.bvh().closest(dab.centre, dab.radius);
        for corner in under.into_iter().flat_map(|hit| skin.triangles()[hit.face]) {
            painted[corner as usize] = Some(dab.hides);
        }
    }
    painted
}

/// Masks are pulled back from their edge when they are worn. So what is to be hidden is covered with that many
/// `rings` to spare, and whatever else that would hide is kept.
fn paint(body: &Body, mask: &mut Mask, painted: &[Option<bool>], rings: usize) {
    let graph = body.surface().graph();
    let rings = rings.min(painted.len());
    let pulled_back = |set: &[bool]| (0..rings).fold(set.to_vec(), |set, _| graph.shrunk(&set));
    let was_covered = mask.covered_points(body);
    let is_far = pulled_back(&Vec::from_iter(painted.iter().map(|&point| point != Some(true))));
    let is_covered =
        Vec::from_iter(was_covered.iter().zip(is_far).map(|(&was, is_far)| was || !is_far));
    let was_hidden = pulled_back(&was_covered);
    let is_hidden = pulled_back(&is_covered);

    let mut covers = BTreeSet::from_iter(mask.covers.iter().copied());
    let mut keeps = BTreeSet::from_iter(mask.keeps.iter().copied());
    for (point, &at) in body.mask_positions(body.surface()).iter().enumerate() {
        let name = MaskPoint::at(at);
        if is_covered[point] && !was_covered[point] {
            covers.insert(name);
        }
        match painted[point] {
            Some(true) => _ = keeps.remove(&name),
            Some(false) => _ = keeps.insert(name),
            None if is_hidden[point] && !was_hidden[point] => _ = keeps.insert(name),
            None => {}
        }
    }
    mask.covers = covers.into_iter().collect();
    mask.keeps = keeps.into_iter().collect();
}
