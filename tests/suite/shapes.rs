//! Small models whose answers can be worked out on paper.

use std::f32::consts::TAU;

use muslin::glam::{Quat, Vec3, Vec4};
use muslin::outfit::{Body, Mesh, Model, Outfit, Piece};
use muslin::rig::{Bone, Clip, Interpolation, Skeleton, Skin, Target, Track, Transform, Weights};

/// Points and triangles in the world at rest.
#[derive(Debug, Clone, Default)]
pub struct Shape {
    pub points: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl Shape {
    /// A grid that faces along `rows` cross `columns`. `at` takes each from 0 to 1.
    pub fn grid(rows: u32, columns: u32, at: impl Fn(f32, f32) -> Vec3) -> Self {
        let cells = |rows, columns| (0..rows).flat_map(move |r| (0..columns).map(move |c| (r, c)));
        let point = |(r, c): (u32, u32)| at(r as f32 / rows as f32, c as f32 / columns as f32);
        let quad = |(r, c): (u32, u32)| {
            let first = r * (columns + 1) + c;
            let next = (r + 1) * (columns + 1) + c;
            [[first, next, next + 1], [first, next + 1, first + 1]]
        };
        let triangles = cells(rows, columns).flat_map(quad).collect();
        Self { points: cells(rows + 1, columns + 1).map(point).collect(), triangles }
    }

    /// An upright open tube round the Y axis. `radius` takes a height and an angle from +X.
    pub fn tube(
        heights: [f32; 2],
        [rings, sides]: [u32; 2],
        radius: impl Fn(f32, f32) -> f32,
    ) -> Self {
        Self::grid(rings, sides, |along, round| {
            let y = heights[0] + (heights[1] - heights[0]) * along;
            let angle = round.fract() * TAU;
            Vec3::new(angle.cos(), 0.0, angle.sin()) * radius(y, angle) + Vec3::Y * y
        })
    }

    pub fn moved(mut self, by: Vec3) -> Self {
        self.points.iter_mut().for_each(|point| *point += by);
        self
    }

    pub fn inside_out(mut self) -> Self {
        self.triangles.iter_mut().for_each(|triangle| triangle.swap(0, 1));
        self
    }

    pub fn and(mut self, other: Self) -> Self {
        let first = self.points.len() as u32;
        self.triangles.extend(other.triangles.iter().map(|triangle| triangle.map(|i| i + first)));
        self.points.extend(other.points);
        self
    }

    pub fn model(&self, name: &str, skeleton: &Skeleton, weigh: impl Fn(Vec3) -> Weights) -> Model {
        let weights: Vec<Weights> = self.points.iter().map(|&point| weigh(point)).collect();
        let mut normals = vec![Vec3::ZERO; self.points.len()];
        for triangle in &self.triangles {
            let [a, b, c] = triangle.map(|corner| self.points[corner as usize]);
            triangle.iter().for_each(|&corner| normals[corner as usize] += (b - a).cross(c - a));
        }
        let mesh = Mesh {
            name: name.to_owned(),
            positions: self.points.clone(),
            normals: normals.iter().map(|normal| normal.normalize_or(Vec3::Y)).collect(),
            triangles: self.triangles.clone(),
            skin: Skin::at_rest(skeleton, &weights),
            is_skinned: true,
            ..Mesh::default()
        };
        let skeleton = skeleton.clone();
        Model { name: name.to_owned(), skeleton, meshes: vec![mesh], ..Model::default() }
    }
}

/// Bones given as a name, a parent and a position in the world.
pub fn skeleton(bones: &[(&str, Option<usize>, Vec3)]) -> Skeleton {
    let bone = |&(name, parent, at): &(&str, Option<usize>, Vec3)| {
        let translation = at - parent.map_or(Vec3::ZERO, |parent| bones[parent].2);
        let rest = Transform { translation, ..Transform::IDENTITY };
        Bone { name: name.to_owned(), parent, rest, is_joint: true }
    };
    Skeleton::new(bones.iter().map(bone).collect(), Vec::new()).unwrap()
}

/// A clip in which each target goes evenly from one value to another.
pub fn clip(name: &str, duration: f32, moves: &[(Target, Vec4, Vec4)]) -> Clip {
    let track = |&(target, from, to): &(Target, Vec4, Vec4)| Track {
        target,
        interpolation: Interpolation::Linear,
        times: vec![0.0, duration],
        values: vec![from, to],
    };
    Clip { name: name.to_owned(), duration, tracks: moves.iter().map(track).collect() }
}

pub fn wearing(body: Model, pieces: impl IntoIterator<Item = Model>) -> Outfit {
    let mut outfit = Outfit::new(Body::new(body).unwrap());
    for model in pieces {
        outfit.add(Piece::new(outfit.body(), model).unwrap());
    }
    outfit
}

/// A limb 1.8 m tall, so that its scale is 1, with a joint half way up.
pub mod limb {
    use super::*;

    pub const RADIUS: f32 = 0.15;
    /// Rings are 50 mm apart.
    pub const RINGS: u32 = 36;
    pub const SIDES: u32 = 24;

    pub fn bones() -> Skeleton {
        skeleton(&[("lower", None, Vec3::ZERO), ("upper", Some(0), Vec3::Y * 0.9)])
    }

    /// Passes from the lower bone to the upper over `width` metres.
    pub fn blended(width: f32) -> impl Fn(Vec3) -> Weights {
        move |at| {
            let upper = ((at.y - 0.9) / width + 0.5).clamp(0.0, 1.0);
            Weights::new([(0, 1.0 - upper), (1, upper)])
        }
    }

    pub fn body() -> Model {
        Shape::tube([0.0, 1.8], [RINGS, SIDES], |_, _| RADIUS).model("limb", &bones(), blended(0.4))
    }

    /// Half a second in which the joint bends by `degrees`.
    pub fn bend(name: &str, degrees: f32) -> Clip {
        let bent = Quat::from_rotation_z(degrees.to_radians());
        clip(name, 0.5, &[(Target::Rotation(1), Quat::IDENTITY.into(), bent.into())])
    }

    /// A sleeve from 0.4 to 1.4 m, with a point over each of the skin's. `gap` gives its distance
    /// off the skin at a height and an angle.
    pub fn sleeve(gap: impl Fn(f32, f32) -> f32) -> Shape {
        Shape::tube([0.4, 1.4], [20, SIDES], |y, angle| RADIUS + gap(y, angle))
    }

    /// A sleeve 10 mm off the skin but for the five middle rings, which are `depth` under it.
    pub fn pinched(depth: f32) -> Shape {
        sleeve(|y, _| if (y - 0.9).abs() < 0.11 { -depth } else { 0.01 })
    }

    /// A sleeve 20 mm off the skin but for one vertex, which is `depth` under it.
    pub fn dented(depth: f32) -> Shape {
        sleeve(|y, angle| if (y - 0.6).abs() < 0.01 && angle == 0.0 { -depth } else { 0.02 })
    }

    pub fn piece(name: &str, shape: &Shape) -> Model {
        shape.model(name, &bones(), blended(0.4))
    }
}
