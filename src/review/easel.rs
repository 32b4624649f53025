//! One piece in one pose, ready to be brushed: from a ray, or a spot, to places on the piece's source mesh.

use std::sync::Arc;

use glam::Vec3;

use super::{Evaluated, WornPiece};
use crate::check::{Kind, Ray, Spot};
use crate::fit::{Brush, FULL_PUSH_MM, SourceMap, Stroke};
use crate::geometry::{Bvh, Hit, blend};
use crate::outfit::{MM, Outfit, Stuff, SurfaceId};
use crate::pose;
use crate::rig::Pose;

/// Dabs this share of the radius apart leave no dip between them.
const DAB_SPACING: f32 = 0.3;

/// A push that cures a spot goes this many millimetres further than the spot is deep.
const CLEARANCE_MM: f32 = 3.0;
/// A push fades over this many times its height, which reads as fuller cloth and not as a lump.
const PUSH_RADII: f32 = 6.0;
/// No push on a spot is higher than this many millimetres. A deeper spot needs its weights changed or hiding.
const MAX_PUSH_MM: f32 = 30.0;
/// The least radius of a stroke on a spot's cloth, and the radius of one on its skin, in millimetres.
const CLOTH_RADIUS_MM: f32 = 70.0;
const SKIN_RADIUS_MM: f32 = 25.0;

/// What one click can do about a spot.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Remedy {
    PushOut,
    TakeSkinWeights,
    SmoothWeights,
    HideSkin,
    KeepSkin,
}

impl Remedy {
    /// The remedies that could help a spot on a piece.
    pub fn for_spot(spot: &Spot, piece: &WornPiece) -> Vec<Self> {
        let is_of_skin = spot.lower.is_none();
        let mut remedies = match spot.kind {
            Kind::Skin | Kind::Area => vec![Self::PushOut, Self::TakeSkinWeights, Self::HideSkin],
            Kind::Layer | Kind::LayerArea => vec![Self::PushOut, Self::TakeSkinWeights],
            Kind::Stretch | Kind::Crease => vec![Self::SmoothWeights, Self::TakeSkinWeights],
            Kind::Hole if is_of_skin => vec![Self::KeepSkin],
            _ => Vec::new(),
        };
        remedies.retain(|remedy| piece.takes(remedy.brush()));
        remedies
    }

    pub fn brush(self) -> Brush {
        match self {
            Self::PushOut => Brush::Push,
            Self::TakeSkinWeights => Brush::SkinWeights,
            Self::SmoothWeights => Brush::SmoothWeights,
            Self::HideSkin => Brush::HideSkin,
            Self::KeepSkin => Brush::KeepSkin,
        }
    }
}

impl WornPiece {
    /// Whether a brush can do anything to the piece.
    pub fn takes(&self, brush: Brush) -> bool {
        let piece = self.current();
        let is_worn = self.kind != super::WornKind::Hair && piece.wear.stuff != Stuff::Held;
        is_worn
            && match brush {
                _ if brush.is_for_the_fit() => self.has_fit_settings(),
                _ if brush.is_for_skin() => !piece.wear.sheer,
                _ if brush.is_for_weights() => piece.meshes().iter().any(|mesh| mesh.is_skinned),
                _ => true,
            }
    }
}

pub(crate) struct Easel {
    outfit: Arc<Outfit>,
    /// The piece's index in the outfit.
    index: usize,
    pose: Pose,
    cloth: Bvh,
    skin: Bvh,
    /// Leads from the unfitted piece to the piece as it is worn.
    fit_map: SourceMap,
    source_map: SourceMap,
}

/// Where a brush touches.
pub(crate) struct Touch {
    /// In the posed world.
    pub position: Vec3,
    hit: Hit,
    is_on_skin: bool,
}

impl Easel {
    /// For the piece at an index in an outfit, which may be at one of its levels of detail.
    pub fn new(evaluated: &Evaluated, index: usize, pose: &Pose) -> Self {
        let outfit = &evaluated.outfit;
        let piece = &evaluated.pieces[index];
        let posed = |id: SurfaceId| {
            let surface = outfit.surface(id);
            surface.bvh().refitted(&pose::points(surface, pose), surface.triangles())
        };
        let fit_map = SourceMap::of_piece(outfit.body(), &piece.unfitted)
            .following(outfit.body(), piece.current());
        fit_map.prepare();
        piece.source_map.prepare();
        Self {
            outfit: outfit.clone(),
            index,
            pose: pose.clone(),
            cloth: posed(SurfaceId::Piece(index)),
            skin: posed(SurfaceId::Skin),
            fit_map,
            source_map: piece.source_map.clone(),
        }
    }

    /// Where a ray first meets what a brush works on. Skin that pokes is no bar to brushing the cloth behind it.
    pub fn touch(&self, ray: Ray, brush: Brush) -> Option<Touch> {
        let is_on_skin = brush.is_for_skin();
        let surface = if is_on_skin { &self.skin } else { &self.cloth };
        let hit = surface.ray(ray.origin, ray.direction, f32::INFINITY)?;
        Some(Touch { position: hit.position, hit, is_on_skin })
    }

    /// The place that a stroke stores for a touch.
    pub fn dab(&self, touch: &Touch) -> Vec3 {
        let surface = self.outfit.surface(if touch.is_on_skin {
            SurfaceId::Skin
        } else {
            SurfaceId::Piece(self.index)
        });
        let at_rest =
            blend(surface.points(), surface.triangles()[touch.hit.face], touch.hit.barycentric);
        self.source_map.to_source(if touch.is_on_skin {
            at_rest
        } else {
            self.fit_map.to_source(at_rest)
        })
    }

    /// The metres between one dab and the next, for a brush of this radius in millimetres.
    pub fn spacing(&self, radius_mm: f32) -> f32 {
        DAB_SPACING * radius_mm * MM * self.outfit.body().scale()
    }

    /// The stroke that treats a spot. The easel's pose must be the one in which the spot is worst.
    pub fn stroke_for(&self, spot: &Spot, remedy: Remedy, mirror: bool) -> Stroke {
        let brush = remedy.brush();
        let push_mm = (spot.depth_mm / self.outfit.body().scale() + CLEARANCE_MM).min(MAX_PUSH_MM);
        let (radius, strength) = match remedy {
            Remedy::PushOut => {
                ((PUSH_RADII * push_mm).max(CLOTH_RADIUS_MM), push_mm / FULL_PUSH_MM)
            }
            Remedy::TakeSkinWeights | Remedy::SmoothWeights => (CLOTH_RADIUS_MM, 1.0),
            Remedy::HideSkin | Remedy::KeepSkin => (SKIN_RADIUS_MM, 1.0),
        };

        // Skin is drawn until all the points round it are hidden too.
        let mut places = Vec::new();
        let mut posed = std::collections::BTreeMap::new();
        for (id, point) in spot.members() {
            let surface = self.outfit.surface(id);
            if brush.is_for_skin() {
                places.extend(
                    surface.graph().around(point).chain([point]).map(|near| surface.points()[near]),
                );
            } else {
                let position =
                    posed.entry(id).or_insert_with(|| pose::points(surface, &self.pose))[point];
                let cloth = self.outfit.surface(SurfaceId::Piece(self.index));
                let behind = self.cloth.closest(position, f32::INFINITY);
                let at_rest = behind
                    .map(|hit| blend(cloth.points(), cloth.triangles()[hit.face], hit.barycentric));
                places.extend(at_rest.map(|at| self.fit_map.to_source(at)));
            }
        }
        let mut spaced: Vec<Vec3> = Vec::new();
        for place in places {
            if spaced.iter().all(|other| other.distance(place) >= self.spacing(radius)) {
                spaced.push(place);
            }
        }
        let dabs = spaced.into_iter().map(|place| self.source_map.to_source(place)).collect();
        Stroke {
            brush,
            radius: radius.round(),
            strength: crate::check::rounded(strength, 2),
            mirror,
            dabs,
        }
    }
}
