//! Which parts of a surface are drawn, and which hide what is behind them.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use glam::{Vec2, Vec3};
use image::GrayImage;
use rustc_hash::FxHashMap;

use super::{AlphaMode, Material, Mesh, Texture};
use crate::geometry::{Triangle, corners};

/// Blended cloth with less alpha than this cannot be made out.
const MIN_DRAWN_ALPHA: f32 = 0.05;
/// Blended cloth with at least this much alpha lets too little through to tell skin by.
const MIN_OPAQUE_ALPHA: f32 = 0.95;

/// Larger alpha maps are shrunk to this many texels a side, which on a garment is about a millimetre.
const MAX_MAP_SIDE: u32 = 1024;
/// A triangle's edges are cut into at most this many steps when its texels are surveyed.
const MAX_SURVEY_STEPS: f32 = 96.0;

/// How much there is of a surface at one place. More sorts later.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Density {
    Clear,
    Sheer,
    Opaque,
}

/// What a ray is stopped by.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stop {
    /// Any triangle of which some part is drawn.
    PartlyDrawnFace,
    /// Any texel that is drawn, however sheer.
    Drawn,
    /// A texel that hides what is behind it.
    Opaque,
    /// A triangle that is opaque all over. Only that can stand in for skin that a mask cuts away.
    OpaqueFace,
}

/// The see-through triangles of a surface.
#[derive(Debug)]
pub(crate) struct Opacity {
    /// One for each of the surface's triangles; none for one that is opaque all over.
    faces: Vec<Option<SeeThroughFace>>,
    paints: Vec<Paint>,
}

#[derive(Debug, Clone, Copy)]
struct SeeThroughFace {
    /// The index of the triangle's paint.
    paint: usize,
    /// Each corner's place in the alpha map, after the texture's own transform.
    uvs: [Vec2; 3],
    /// The alpha of each corner's vertex colour.
    alphas: Vec3,
    thinnest: Density,
    densest: Density,
}

/// What one material's alpha comes from.
#[derive(Debug)]
struct Paint {
    mode: AlphaMode,
    factor: f32,
    map: Option<Arc<GrayImage>>,
    repeats: bool,
}

impl Opacity {
    /// Surveys the `triangles` that some meshes were welded into, given each vertex's point. Returns
    /// none if all are opaque.
    pub(super) fn new(
        meshes: &[Mesh],
        point_of_vertex: &[Vec<u32>],
        triangles: &[Triangle],
    ) -> Option<Self> {
        let mut see_through = (meshes.iter().zip(point_of_vertex))
            .filter(|(mesh, points)| {
                mesh.material.alpha_mode != AlphaMode::Opaque && !points.is_empty()
            })
            .peekable();
        see_through.peek()?;
        let sorted = |mut triangle: Triangle| {
            triangle.sort_unstable();
            triangle
        };
        let face_of: FxHashMap<Triangle, usize> =
            triangles.iter().map(|&triangle| sorted(triangle)).zip(0..).collect();

        let mut opacity = Self { faces: vec![None; triangles.len()], paints: Vec::new() };
        for (mesh, points) in see_through {
            let texture = mesh.material.base_texture.as_ref().filter(|_| !mesh.uvs.is_empty());
            let paint = Paint::new(&mesh.material, texture);
            for &vertices in &mesh.triangles {
                let welded = corners(points, vertices);
                let Some(&face) = face_of.get(&sorted(welded)) else { continue };
                // The surface may wind the triangle the other way, so its corners are matched up.
                let vertices = triangles[face].map(|point| {
                    vertices[welded.iter().position(|&own| own == point).unwrap_or(0)] as usize
                });
                let uv = |vertex: usize| {
                    texture.map_or(Vec2::ZERO, |map| {
                        map.uv_transform.transform_point2(mesh.uvs[vertex])
                    })
                };
                let alpha = |vertex: usize| mesh.colours.get(vertex).map_or(1.0, |colour| colour.w);
                let surveyed = paint.survey(
                    opacity.paints.len(),
                    vertices.map(uv),
                    vertices.map(alpha).into(),
                );
                opacity.faces[face] = (surveyed.thinnest < Density::Opaque).then_some(surveyed);
            }
            opacity.paints.push(paint);
        }
        opacity.faces.iter().any(Option::is_some).then_some(opacity)
    }

    /// Whether a ray that meets a triangle at this place is stopped.
    pub fn stops(&self, face: usize, barycentric: Vec3, stop: Stop) -> bool {
        let Some(face) = &self.faces[face] else { return true };
        let density = || self.paints[face.paint].density_in(face, barycentric);
        match stop {
            Stop::PartlyDrawnFace => face.densest > Density::Clear,
            Stop::Drawn => density() > Density::Clear,
            Stop::Opaque => density() == Density::Opaque,
            Stop::OpaqueFace => false,
        }
    }
}

impl Paint {
    fn new(material: &Material, texture: Option<&Texture>) -> Self {
        Self {
            mode: material.alpha_mode,
            factor: material.base_colour.w,
            map: texture.and_then(alpha_map),
            repeats: texture.is_some_and(|texture| texture.repeats),
        }
    }

    /// Describes a triangle by looking at about every texel in it.
    fn survey(&self, paint: usize, uvs: [Vec2; 3], alphas: Vec3) -> SeeThroughFace {
        let mut face = SeeThroughFace {
            paint,
            uvs,
            alphas,
            thinnest: Density::Opaque,
            densest: Density::Clear,
        };
        let side = self.map.as_ref().map_or(0, |map| map.width().max(map.height()));
        let longest = (uvs[1] - uvs[0]).length().max((uvs[2] - uvs[0]).length());
        let steps = (longest * side as f32).clamp(2.0, MAX_SURVEY_STEPS) as usize;
        for row in 0..steps {
            for column in 0..steps - row {
                // These places keep off the edges, where an atlas has its neighbours' texels.
                let [u, v] = [row, column].map(|step| (step as f32 + 1.0 / 3.0) / steps as f32);
                let density = self.density_in(&face, Vec3::new(1.0 - u - v, u, v));
                face.thinnest = face.thinnest.min(density);
                face.densest = face.densest.max(density);
            }
        }
        face
    }

    fn density_in(&self, face: &SeeThroughFace, barycentric: Vec3) -> Density {
        let mut alpha = self.factor * face.alphas.dot(barycentric);
        if let Some(map) = &self.map {
            let [a, b, c] = face.uvs;
            let uv = a * barycentric.x + b * barycentric.y + c * barycentric.z;
            let uv = if self.repeats { uv - uv.floor() } else { uv };
            let x = ((uv.x * map.width() as f32) as u32).min(map.width() - 1);
            let y = ((uv.y * map.height() as f32) as u32).min(map.height() - 1);
            alpha *= f32::from(map.get_pixel(x, y)[0]) / 255.0;
        }
        match self.mode {
            AlphaMode::Mask(cutoff) if alpha < cutoff => Density::Clear,
            AlphaMode::Blend if alpha < MIN_DRAWN_ALPHA => Density::Clear,
            AlphaMode::Blend if alpha < MIN_OPAQUE_ALPHA => Density::Sheer,
            _ => Density::Opaque,
        }
    }
}

/// A texture's alpha, or none if it has none or cannot be decoded, which is how it is drawn too. A fit
/// binds a piece anew in each round, so the map is kept for as long as a model holds the texture.
fn alpha_map(texture: &Texture) -> Option<Arc<GrayImage>> {
    struct Decoded {
        bytes: Weak<[u8]>,
        map: Option<Arc<GrayImage>>,
    }
    static DECODED: Mutex<Vec<Decoded>> = Mutex::new(Vec::new());

    let bytes = Arc::downgrade(&texture.bytes);
    let mut decoded = DECODED.lock().unwrap_or_else(PoisonError::into_inner);
    decoded.retain(|known| known.bytes.strong_count() > 0);
    if let Some(known) = decoded.iter().find(|known| known.bytes.ptr_eq(&bytes)) {
        return known.map.clone();
    }
    let picture = image::load_from_memory(&texture.bytes).ok();
    let map =
        picture.filter(|picture| picture.has_alpha() && picture.width() * picture.height() > 0);
    let map = map.map(|picture| {
        let is_large = picture.width().max(picture.height()) > MAX_MAP_SIDE;
        let picture =
            if is_large { picture.thumbnail(MAX_MAP_SIDE, MAX_MAP_SIDE) } else { picture };
        let picture = picture.into_luma_alpha8();
        let alpha = |x: u32, y: u32| image::Luma([picture.get_pixel(x, y)[1]]);
        Arc::new(GrayImage::from_fn(picture.width(), picture.height(), alpha))
    });
    decoded.push(Decoded { bytes, map: map.clone() });
    map
}
