//! Carrying a piece from one body to another.

use glam::Vec3;
use rustc_hash::FxHashSet;

use super::morphs::remove_target;
use super::wrap::wrapped;
use super::{Affixed, whole_surface};
use crate::Result;
use crate::fit::rebase::rebased;
use crate::fit::working_piece::displace;
use crate::outfit::{Body, Mesh, Model, Piece};

/// Two meshes are alike when they share this much of their edges. Exporters split a quad along
/// whichever diagonal is shorter, which changes up to a third.
const MIN_SHARED_EDGES: f32 = 0.6;
/// This share of a piece may lie over skin that the new body lacks, as a collar's tip does over a
/// different head.
const MAX_UNMATCHED_SHARE: f32 = 0.25;

/// A piece that is worn on `old`, moved onto `new` by the skin faces that its vertices lie over. It
/// keeps its weights, on the bones that match, and loses its mask; fit it next.
///
/// Where both bodies have the same vertices in the same order, those say which skin is which. Otherwise
/// the old skin is wrapped round the new, which fails unless they are humanoids or share their bones.
pub fn carry(old: &Body, new: &Body, piece: &Piece) -> Result<Model> {
    let piece = &piece.bound_to(old);
    if !piece.is_rigged() {
        let cause = format!("is not rigged to {0}; fit it to {0} first", old.name());
        return Err(piece.model().error(cause));
    }

    // Tie the piece to the old skin, and find where that skin is on the new body.
    let surface = whole_surface(old, piece.meshes());
    let affixed = Affixed::new(old, &surface).ok_or_else(|| piece.model().error("has no faces"))?;
    let matched = matched_points(old, new);
    let under = affixed.anchors.iter().map(|anchor| old.surface().point_at(anchor));
    let unmatched = under.filter(|&point| matched[point].is_none()).count();
    let growth = new.scale() / old.scale();
    let new_skin = if unmatched as f32 > MAX_UNMATCHED_SHARE * surface.point_count() as f32 {
        wrapped(old, new)?
    } else {
        with_gaps_filled(old, &matched, growth)
    };
    let wanted = affixed.follow(&new_skin, growth);

    // The mask and the copied morph targets were the old body's.
    let mut model = rebased(old, piece)?;
    model.wear.mask = None;
    for name in std::mem::take(&mut model.wear.affixed) {
        let rest = old.morph_weight(old.skeleton().rest(), &name);
        for mesh in &mut model.meshes {
            remove_target(mesh, &name, rest);
        }
    }

    // The new bones take the piece most of the way, and turn its normals. Each vertex then moves
    // the rest of the way.
    let mut model = rebased(new, &Piece::new(new, model)?)?;
    let bound = Piece::new(new, model.clone())?;
    for (index, (mesh, bound)) in model.meshes.iter_mut().zip(bound.meshes()).enumerate() {
        let now = bound.skinned(new.skeleton().rest());
        let rest_of_way = |(&point, at): (&u32, Vec3)| wanted[point as usize] - at;
        let moves: Vec<Vec3> =
            surface.points_of_mesh(index).iter().zip(now).map(rest_of_way).collect();
        displace(mesh, &moves);
    }
    Ok(model)
}

/// The position on the new body of each point of the old skin, if the new body has a mesh like the
/// one that the point is in. Among like meshes, one of the same name is preferred.
fn matched_points(old: &Body, new: &Body) -> Vec<Option<Vec3>> {
    let mut matched = vec![None; old.surface().point_count()];
    let mut free: Vec<usize> = (0..new.meshes().len()).collect();
    for (index, mesh) in old.meshes().iter().enumerate() {
        let mut alike = Vec::from_iter(0..free.len());
        alike.retain(|&at| are_alike(mesh, &new.meshes()[free[at]]));
        let is_namesake = |at: &usize| new.meshes()[free[*at]].name == mesh.name;
        if alike.iter().any(is_namesake) {
            alike.retain(is_namesake);
        }
        // Among several that nothing tells apart, order counts only if the bodies have as many meshes.
        let at = match alike[..] {
            [only] => only,
            [first, ..] if old.meshes().len() == new.meshes().len() => first,
            _ => continue,
        };
        let theirs = new.surface().points_of_mesh(free.remove(at));
        for (&own, &their) in old.surface().points_of_mesh(index).iter().zip(theirs) {
            matched[own as usize] = Some(new.surface().points()[their as usize]);
        }
    }
    matched
}

/// Whether two meshes have the same vertices in the same order, judged by the edges they share.
fn are_alike(a: &Mesh, b: &Mesh) -> bool {
    let edges = |mesh: &Mesh| -> FxHashSet<[u32; 2]> {
        mesh.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect()
    };
    a.positions.len() == b.positions.len() && {
        let a = edges(a);
        let b = edges(b);
        a.intersection(&b).count() as f32 >= MIN_SHARED_EDGES * a.len() as f32
    }
}

/// A position on the new body for every point of the old skin. A point with no match goes along
/// with the nearest that has one.
fn with_gaps_filled(old: &Body, matched: &[Option<Vec3>], growth: f32) -> Vec<Vec3> {
    let skin = old.surface();
    let is_matched =
        |face: usize| skin.triangles()[face].iter().all(|&point| matched[point as usize].is_some());
    let beside = |at: Vec3| {
        let near = skin.point_at(&skin.bvh().closest_where(at, f32::INFINITY, is_matched)?);
        Some(matched[near]? + (at - skin.points()[near]) * growth)
    };
    matched
        .iter()
        .zip(skin.points())
        .map(|(to, &at)| to.or_else(|| beside(at)).unwrap_or(at))
        .collect()
}
