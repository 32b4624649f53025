//! Finding what shows through cloth as a camera would, by tracing a ray through every pixel of whole
//! frames. It shares nothing with the check but the posing of vertices.

use std::collections::BTreeMap;
use std::sync::Arc;

use muslin::check::Options;
use muslin::glam::{Quat, Vec2, Vec3, Vec3Swizzles};
use muslin::outfit::{Mesh, Outfit, Stuff};
use muslin::pose;
use muslin::rig::{Clip, Pose};
use rayon::prelude::*;

use crate::shapes::{limb, wearing};

/// The side of a pixel, in metres.
const PIXEL: f32 = 0.003;
const SIDES: usize = 8;
/// Cloth this far behind what a ray meets first, in metres, has been come through.
const MAX_BEHIND: f32 = 0.06;
/// Places that are further apart than this at rest, in metres, only pass in front of each other.
const MAX_APART_AT_REST: f32 = 0.1;

/// The skin, or one piece.
struct Layer<'a> {
    name: &'a str,
    meshes: &'a [Mesh],
    /// 0 for the skin, and higher for what is worn further out.
    height: u8,
    triangles: Vec<[usize; 3]>,
    at_rest: Vec<Vec3>,
}

impl<'a> Layer<'a> {
    fn new(name: &'a str, meshes: &'a [Mesh], height: u8, rest: &Pose) -> Self {
        let mut layer = Self { name, meshes, height, triangles: Vec::new(), at_rest: Vec::new() };
        for mesh in meshes {
            let first = layer.at_rest.len();
            layer
                .triangles
                .extend(mesh.triangles.iter().map(|face| face.map(|v| first + v as usize)));
            layer.at_rest.extend(pose::vertices(mesh, rest));
        }
        layer
    }

    fn centre_and_normal(&self, face: usize) -> (Vec3, Vec3) {
        let [a, b, c] = self.triangles[face].map(|corner| self.at_rest[corner]);
        ((a + b + c) / 3.0, (b - a).cross(c - a).normalize_or_zero())
    }

    /// Whether a ray meets the layer at rest, within `MAX_APART_AT_REST`.
    fn is_met(&self, origin: Vec3, direction: Vec3) -> bool {
        self.triangles.iter().any(|face| {
            distance_along(face.map(|corner| self.at_rest[corner]), origin, direction)
                .is_some_and(|distance| (0.0..MAX_APART_AT_REST).contains(&distance))
        })
    }
}

/// How far along a line it meets a triangle, if it does.
fn distance_along(corners: [Vec3; 3], origin: Vec3, direction: Vec3) -> Option<f32> {
    let [a, b, c] = corners.map(|corner| corner - origin);
    let turns = [a.cross(b), b.cross(c), c.cross(a)].map(|turn| turn.dot(direction));
    let is_inside = turns.iter().all(|&turn| turn >= 0.0) || turns.iter().all(|&turn| turn <= 0.0);
    is_inside.then(|| a.dot(b.cross(c)) / turns.iter().sum::<f32>())
}

#[derive(Clone, Copy)]
struct Hit {
    depth: f32,
    layer: u8,
    face: u32,
}

/// Connected pixels in which one layer shows through another.
#[derive(Debug, Clone)]
struct Patch {
    cm2: f32,
    lower: String,
    upper: String,
    /// One of its places, at rest.
    at_rest: Vec3,
    side: usize,
}

struct Tracer<'a> {
    layers: Vec<Layer<'a>>,
    /// For each face of each layer, a bit for each higher layer that lies over it at rest.
    covers: Vec<Vec<u32>>,
    /// For each face of each layer, whether it looks away from the skin at rest.
    is_outer: Vec<Vec<bool>>,
}

impl<'a> Tracer<'a> {
    fn new(outfit: &'a Outfit) -> Self {
        let rest = outfit.body().skeleton().rest();
        let mut layers = vec![Layer::new("skin", outfit.body().meshes(), 0, rest)];
        for piece in outfit.pieces() {
            if matches!(piece.wear.stuff, Stuff::Cloth | Stuff::Plate) {
                let height = piece.wear.layer().unwrap_or(0) + 1;
                layers.push(Layer::new(&piece.name, piece.meshes(), height, rest));
            }
        }
        let covers_of = |lower: &Layer, face: usize| {
            let (centre, normal) = lower.centre_and_normal(face);
            let lies_over =
                |upper: &Layer| upper.height > lower.height && upper.is_met(centre, normal);
            (0..layers.len())
                .filter(|&upper| lies_over(&layers[upper]))
                .map(|upper| 1 << upper)
                .sum()
        };
        let looks_outward = |layer: &Layer, face: usize| {
            let (centre, normal) = layer.centre_and_normal(face);
            let skin = outfit.body().surface();
            let apart = |&point: &usize| skin.points()[point].distance(centre);
            let nearest = (0..skin.point_count()).min_by(|a, b| apart(a).total_cmp(&apart(b)));
            normal.dot(skin.normals()[nearest.unwrap()]) > 0.0
        };
        let faces = |layer: &Layer| (0..layer.triangles.len()).into_par_iter();
        let covers =
            layers.iter().map(|layer| faces(layer).map(|face| covers_of(layer, face)).collect());
        let is_outer = layers
            .iter()
            .map(|layer| faces(layer).map(|face| looks_outward(layer, face)).collect());
        Self { covers: covers.collect(), is_outer: is_outer.collect(), layers }
    }

    /// Every patch that can be seen in a pose, from each side.
    fn patches(&self, pose: &Pose) -> Vec<Patch> {
        let posed = |layer: &Layer| -> Vec<Vec3> {
            layer.meshes.iter().flat_map(|mesh| pose::vertices(mesh, pose)).collect()
        };
        let posed: Vec<Vec<Vec3>> = self.layers.iter().map(posed).collect();
        (0..SIDES).flat_map(|side| self.patches_from(&posed, side)).collect()
    }

    fn patches_from(&self, posed: &[Vec<Vec3>], side: usize) -> Vec<Patch> {
        // Rays go along -Z, one through each whole number of X and Y.
        let turn = Quat::from_rotation_y(-(side as f32) * std::f32::consts::TAU / SIDES as f32);
        let in_view = |points: &Vec<Vec3>| points.iter().map(|&at| turn * at / PIXEL).collect();
        let seen: Vec<Vec<Vec3>> = posed.iter().map(in_view).collect();
        let corner =
            seen.iter().flatten().fold(Vec2::MAX, |low, at| low.min(at.xy())).floor() - 1.0;
        let far_corner =
            seen.iter().flatten().fold(Vec2::MIN, |high, at| high.max(at.xy())).ceil() + 2.0;
        let [width, height] = (far_corner - corner).to_array().map(|pixels| pixels as usize);

        // Each ray's first hit, and every hit on the outside of a piece.
        let mut first: Vec<Option<Hit>> = vec![None; width * height];
        let mut on_outsides = Vec::new();
        for (layer, points) in seen.iter().enumerate() {
            for (face, corners) in self.layers[layer].triangles.iter().enumerate() {
                let corners = corners.map(|corner_index| points[corner_index] - corner.extend(0.0));
                trace(corners, |x, y, depth, is_front| {
                    let pixel = y * width + x;
                    let hit = Hit { depth, layer: layer as u8, face: face as u32 };
                    if first[pixel].is_none_or(|known| depth < known.depth) {
                        first[pixel] = Some(hit);
                    }
                    if is_front && layer > 0 && self.is_outer[layer][face] {
                        on_outsides.push((pixel, hit));
                    }
                });
            }
        }

        let mut showing: BTreeMap<usize, (Hit, Hit)> = BTreeMap::new();
        for (pixel, behind) in on_outsides {
            let front = first[pixel].unwrap();
            if self.comes_through(front, behind) {
                showing.insert(pixel, (front, behind));
            }
        }
        let mut patches = Vec::new();
        while let Some((seed, (front, behind))) = showing.pop_first() {
            let mut pixels = vec![seed];
            let mut next = 0;
            while let Some(&pixel) = pixels.get(next) {
                let beside = [pixel - 1, pixel + 1, pixel - width, pixel + width];
                pixels.extend(beside.into_iter().filter(|near| showing.remove(near).is_some()));
                next += 1;
            }
            patches.push(Patch {
                cm2: pixels.len() as f32 * PIXEL * PIXEL * 1e4,
                lower: self.layers[usize::from(front.layer)].name.to_owned(),
                upper: self.layers[usize::from(behind.layer)].name.to_owned(),
                at_rest: self.at_rest(front),
                side,
            });
        }
        patches
    }

    /// Whether a ray met a place that belongs under a layer, and just behind it that layer's outside.
    fn comes_through(&self, front: Hit, behind: Hit) -> bool {
        self.covers[usize::from(front.layer)][front.face as usize] & 1 << behind.layer != 0
            && behind.depth - front.depth < MAX_BEHIND
            && self.at_rest(front).distance(self.at_rest(behind)) < MAX_APART_AT_REST
    }

    fn at_rest(&self, hit: Hit) -> Vec3 {
        self.layers[usize::from(hit.layer)].centre_and_normal(hit.face as usize).0
    }
}

/// Calls `meet` with the pixel, the depth in metres and the facing of each ray that hits a triangle.
fn trace([a, b, c]: [Vec3; 3], mut meet: impl FnMut(usize, usize, f32, bool)) {
    let area = (b - a).xy().perp_dot((c - a).xy());
    let low = a.min(b).min(c).xy().ceil();
    let high = a.max(b).max(c).xy().floor();
    let shares_at = |ray: Vec2| {
        let share = |from: Vec3, to: Vec3| (from.xy() - ray).perp_dot(to.xy() - ray);
        Vec3::new(share(b, c), share(c, a), share(a, b)) / area
    };
    let per_column = Vec3::new(b.y - c.y, c.y - a.y, a.y - b.y) / area;
    for y in low.y as usize..high.y as usize + 1 {
        let at_left = shares_at(Vec2::new(low.x, y as f32));
        for (x, column) in (low.x as usize..high.x as usize + 1).zip(0_u16..) {
            let shares = at_left + per_column * f32::from(column);
            if shares.cmpge(Vec3::ZERO).all() {
                meet(x, y, -shares.dot(Vec3::new(a.z, b.z, c.z)) * PIXEL, area > 0.0);
            }
        }
    }
}

#[test]
fn the_tracer_sees_a_lower_layer_that_bends_out_through_a_stiff_one_and_nothing_at_rest() {
    let inner = limb::piece("shirt", &limb::sleeve(|_, _| 0.005));
    let mut outer = limb::sleeve(|_, _| 0.015).model("coat", &limb::bones(), limb::blended(10.0));
    outer.wear.places.push("chest/1".parse().unwrap());
    let outfit = wearing(limb::body(), [inner, outer]);
    let tracer = Tracer::new(&outfit);
    let skeleton = outfit.body().skeleton();
    assert!(tracer.patches(skeleton.rest()).is_empty());
    let patches = tracer.patches(&limb::bend("bend", 20.0).pose(skeleton, 15));
    assert!(patches.iter().any(|patch| patch.lower == "shirt" && patch.cm2 > 100.0), "{patches:?}");
}

/// Each patch over 5 cm2 in every third frame of the clips that are not excused, in words.
pub fn plain_patches(outfit: &Outfit, options: &Options) -> Vec<String> {
    let tracer = Tracer::new(outfit);
    let body = outfit.body();
    let clips = body.clips().iter().filter(|clip| !options.excuses(&clip.name));
    let frames: Vec<_> = clips
        .flat_map(|clip| (0..clip.frames()).step_by(3).map(move |frame| (clip, frame)))
        .collect();
    let in_frame = |(clip, frame): (&Arc<Clip>, usize)| {
        let mut patches = tracer.patches(&clip.pose(body.skeleton(), frame));
        patches.retain(|patch| patch.cm2 > 5.0);
        let describe = |Patch { cm2, lower, upper, at_rest, side }: Patch| {
            let place = format!("{at_rest:.2} in {} {frame}, side {side}", clip.name);
            format!("{}: {cm2:.1} cm2 of {lower} through {upper} at {place}", body.name())
        };
        Vec::from_iter(patches.into_iter().map(describe))
    };
    frames.into_par_iter().flat_map_iter(in_frame).collect()
}
