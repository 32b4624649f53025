//! What a click in the viewport lands on: a skin point, and the cloth over it.

use glam::Vec3;

use crate::outfit::{MM, Outfit};
use crate::render::sight::{Sight, surface_of};
use crate::rig::{Pose, Weights};

/// Cloth further than this from a skin point is not over it; the rule's own reach.
const REACH: f32 = 100.0 * MM;

/// A click within this angle of a mark, in radians, is meant for it: about ten pixels.
const SNAP: f32 = 0.008;

#[derive(Debug, Clone)]
pub(in crate::app) struct Probe {
    /// The piece that was clicked, or none for the skin.
    pub clicked: Option<String>,
    /// Where the click landed, in the pose it was made in.
    pub position: Vec3,
    /// The skin point nearest the click.
    pub point: usize,
    pub skin_weights: Weights,
    /// The piece over that point, and its weights there.
    pub cloth: Option<(String, Weights)>,
}

impl Probe {
    /// What a ray first meets among the parts that are `shown`. Skin points that are `marked` draw it to them.
    pub fn along(
        outfit: &Outfit,
        pose: &Pose,
        ray: (Vec3, Vec3),
        marked: &[usize],
        shown: impl Fn(Option<usize>) -> bool,
    ) -> Option<Self> {
        let sight = Sight::new(outfit, pose);
        let skin = outfit.body().surface();
        let (clicked, hit) = sight.ray(ray, f32::INFINITY, shown)?;
        let (_, on_skin) = sight.closest(hit.position, f32::INFINITY, |part| part.is_none())?;
        let posed = crate::pose::points(skin, pose);
        let off_ray = |point: usize| (posed[point] - ray.0).reject_from_normalized(ray.1).length();
        let is_near = |&point: &usize| {
            off_ray(point) < SNAP * hit.distance
                && posed[point].distance(hit.position) < REACH * outfit.body().scale()
        };
        let mark = marked
            .iter()
            .copied()
            .filter(is_near)
            .min_by(|&a, &b| off_ray(a).total_cmp(&off_ray(b)));
        let point = mark.unwrap_or_else(|| skin.point_at(&on_skin));
        let near =
            || sight.closest(posed[point], REACH * outfit.body().scale(), |part| part.is_some());
        let cloth = if clicked.is_some() { Some((clicked, hit)) } else { near() };
        let name = |piece: Option<usize>| piece.map(|index| outfit.pieces()[index].name.clone());
        Some(Self {
            clicked: name(clicked),
            position: hit.position,
            point,
            skin_weights: skin.weights(point),
            cloth: cloth.and_then(|(piece, hit)| {
                Some((name(piece)?, surface_of(outfit, piece).weights_at(&hit)))
            }),
        })
    }
}
