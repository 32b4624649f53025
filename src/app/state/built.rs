//! Showing a wardrobe's fitted files in place of the window's own fits.

use std::sync::Arc;

use super::body::MadeBody;
use super::fitting::Fit;
use super::library::Library;
use super::making::stamp;
use super::plan::{BodyKey, Key, Plan};
use crate::outfit::{MM, Piece};
use crate::rig::Pose;
use crate::{Result, check, fit, pose};

/// Gives each piece of a plan its fitted file if that is up to date, and neither the piece nor one
/// under it has a dial moved. Returns the wardrobe's rule for them.
pub(super) fn wear_built(
    plan: &mut Plan,
    body: &MadeBody,
    library: &Library,
) -> Result<Option<check::Options>> {
    let Some(BodyKey::Stored(name)) = plan.body.clone() else {
        plan.work.values_mut().for_each(|work| work.built = None);
        return Ok(None);
    };
    let stock = library.stock()?;
    let source = stock.wardrobe.body(&name)?;
    let is_moved = |key: &&Key| match library.recipe(key) {
        Some(saved) => plan.work[key]
            .values
            .iter()
            .any(|(dial, &value)| saved.recipe.value(dial, Some(&name)) != Some(value)),
        None => plan.work[key].drape().is_some(),
    };
    let moved: Vec<(Key, u8)> = plan
        .worn
        .iter()
        .filter(is_moved)
        .map(|key| (key.clone(), plan.layer(key, library)))
        .collect();

    for key in plan.worn.clone() {
        let is_as_built = key.file().is_none()
            && stock.is_built(&name, &key.name())
            && !moved
                .iter()
                .any(|(other, layer)| *other == key || *layer < plan.layer(&key, library));
        let work = plan.work_on(&key);
        let known = work.built.take();
        let Some(made) = work.made.as_ref().filter(|_| is_as_built) else { continue };
        let piece = stock.wardrobe.piece(&key.name())?;
        let path = stock.wardrobe.fitted_path(source, piece);
        let id = stamp((&path, path.metadata().and_then(|file| file.modified()).ok()));
        work.built = match known {
            _ if work.set_aside == Some(id) => None,
            Some(known) if (known.id, known.of) == (id, made.stamp) => Some(known),
            _ => {
                let piece = stock.wardrobe.load_fitted(body.body(), source, piece)?;
                let summary = movement(&made.piece, &piece, body.body().skeleton().rest());
                Some(Arc::new(Fit { id, of: made.stamp, on: body.skin_stamp, piece, summary }))
            }
        };
    }
    let names: Vec<String> = plan.worn.iter().map(Key::name).collect();
    stock.wardrobe.check_options(source, names.iter().map(String::as_str)).map(Some)
}

/// A file does not say how far its fit moved it, so each vertex is measured to the unfitted surface.
fn movement(before: &Piece, after: &Piece, rest: &Pose) -> fit::PieceFit {
    let moved = |vertex| {
        before.surface().bvh().closest(vertex, f32::INFINITY).map_or(0.0, |hit| hit.distance / MM)
    };
    let of_mesh = |(index, mesh)| {
        let is_worn = !after.surface().points_of_mesh(index).is_empty();
        pose::vertices(mesh, rest)
            .into_iter()
            .map(|vertex| if is_worn { moved(vertex) } else { 0.0 })
            .collect()
    };
    let moves_mm: Vec<Vec<f32>> = after.meshes().iter().enumerate().map(of_mesh).collect();
    let all = moves_mm.concat();
    let mean_move_mm = all.iter().sum::<f32>() / all.len().max(1) as f32;
    fit::PieceFit {
        mean_move_mm,
        most_move_mm: all.into_iter().fold(0.0, f32::max),
        moves_mm,
        ..Default::default()
    }
}
