//! The skin rule written plainly, in double precision, with every ray tried on every triangle.

use muslin::check::Kind;
use muslin::glam::{DVec3, Vec3};
use muslin::outfit::{Outfit, Surface};
use muslin::rig::Pose;

type Face = [DVec3; 3];

struct Posed {
    points: Vec<DVec3>,
    normals: Vec<DVec3>,
    skin: Vec<Face>,
    worn: Vec<Face>,
    mm: f64,
}

fn faces(surface: &Surface, pose: &Pose) -> Vec<Face> {
    let points = muslin::pose::points(surface, pose);
    surface.triangles().iter().map(|face| face.map(|i| points[i as usize].as_dvec3())).collect()
}

fn normal([a, b, c]: Face) -> DVec3 {
    (b - a).cross(c - a)
}

fn is_over(face: Face, point: DVec3) -> bool {
    (0..3).all(|i| normal([face[i], face[(i + 1) % 3], point]).dot(normal(face)) >= 0.0)
}

/// The distance to the first face along a ray, and its index; infinity with none.
fn first_hit(faces: &[Face], origin: DVec3, direction: DVec3) -> (f64, usize) {
    let mut first = (f64::INFINITY, 0);
    for (index, &face) in faces.iter().enumerate() {
        let distance = (face[0] - origin).dot(normal(face)) / direction.dot(normal(face));
        if (0.0..first.0).contains(&distance) && is_over(face, origin + direction * distance) {
            first = (distance, index);
        }
    }
    first
}

fn closest_on(face: Face, point: DVec3) -> DVec3 {
    if is_over(face, point) {
        return point - (point - face[0]).project_onto(normal(face));
    }
    let on_edge = |i: usize| {
        let from = face[i];
        let edge = face[(i + 1) % 3] - face[i];
        from + edge * ((point - from).dot(edge) / edge.length_squared()).clamp(0.0, 1.0)
    };
    (0..3).map(on_edge).min_by(|a, b| a.distance(point).total_cmp(&b.distance(point))).unwrap()
}

/// The distance to the nearest face, and its index.
fn nearest(faces: &[Face], point: DVec3) -> (f64, usize) {
    let distances = faces.iter().map(|&face| closest_on(face, point).distance(point));
    distances.zip(0..).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
}

impl Posed {
    fn new(outfit: &Outfit, pose: &Pose) -> Self {
        let surface = outfit.body().surface();
        let skin = faces(surface, pose);
        let mut normals = vec![DVec3::ZERO; surface.point_count()];
        for (triangle, &face) in surface.triangles().iter().zip(&skin) {
            for &corner in triangle.iter() {
                normals[corner as usize] += normal(face);
            }
        }
        Self {
            points: muslin::pose::points(surface, pose).into_iter().map(Vec3::as_dvec3).collect(),
            normals: normals.into_iter().map(DVec3::normalize).collect(),
            skin,
            worn: outfit.pieces().iter().flat_map(|piece| faces(piece.surface(), pose)).collect(),
            mm: f64::from(outfit.body().scale()) / 1000.0,
        }
    }

    fn behind(&self, point: usize) -> Option<usize> {
        let at = self.points[point];
        let back = -self.normals[point];
        let lift = 0.1 * self.mm;
        let (distance, face) = first_hit(&self.worn, at, back);
        let next_skin = || lift + first_hit(&self.skin, at + back * lift, back).0;
        (distance <= 100.0 * self.mm && distance <= next_skin() / 2.0).then_some(face)
    }

    /// The distances to the first skin and the first worn face.
    fn out(&self, point: usize, direction: DVec3) -> (f64, f64) {
        let origin = self.points[point] + self.normals[point] * 0.1 * self.mm;
        (first_hit(&self.skin, origin, direction).0, first_hit(&self.worn, origin, direction).0)
    }

    fn shows(&self, point: usize) -> bool {
        let normal = self.normals[point];
        let clear = |direction: DVec3| {
            let (skin, worn) = self.out(point, direction);
            skin.min(worn)
        };
        let lean =
            normal.cross(if normal.y.abs() >= 0.9 { DVec3::X } else { DVec3::Y }).normalize();
        let leaning = |sixth: i32| {
            let turned = lean.rotate_axis(normal, f64::from(sixth) * std::f64::consts::FRAC_PI_3);
            (normal + turned).normalize()
        };
        let straight = clear(normal);
        straight.is_infinite()
            || straight > 20.0 * self.mm && (0..6).any(|sixth| clear(leaning(sixth)).is_infinite())
    }
}

pub struct BruteForce<'a> {
    outfit: &'a Outfit,
    rest: Posed,
    pub under: Vec<bool>,
}

impl<'a> BruteForce<'a> {
    pub fn new(outfit: &'a Outfit) -> Self {
        let rest = Posed::new(outfit, outfit.body().skeleton().rest());
        let all = 0..rest.points.len();
        let behind: Vec<bool> = all.clone().map(|point| rest.behind(point).is_some()).collect();
        let bare: Vec<bool> =
            all.clone().map(|point| !behind[point] && rest.shows(point)).collect();
        let is_under = |point: usize| {
            let triangles = outfit.body().surface().triangles().iter();
            let mut beside = triangles.filter(|face| face.contains(&(point as u32))).flatten();
            let (skin, worn) = rest.out(point, rest.normals[point]);
            behind[point] && !beside.any(|&other| bare[other as usize])
                || worn <= 300.0 * rest.mm && worn < skin
        };
        Self { outfit, under: all.map(is_under).collect(), rest }
    }

    fn is_same_limb(&self, point: usize, face: usize) -> bool {
        let body = self.outfit.body();
        let centre = self.rest.worn[face].iter().sum::<DVec3>() / 3.0;
        let corner = body.surface().triangles()[nearest(&self.rest.skin, centre).1][0];
        centre.distance(self.rest.points[point]) <= 100.0 * self.rest.mm
            || body.limb_of_point(corner as usize) == body.limb_of_point(point)
    }

    /// Each point that is proud or in contact, with its piece and its depth in millimetres.
    pub fn findings(&self, pose: &Pose) -> Vec<(usize, Kind, usize, f64)> {
        let posed = Posed::new(self.outfit, pose);
        let owners: Vec<usize> = (self.outfit.pieces().iter().enumerate())
            .flat_map(|(index, piece)| piece.surface().triangles().iter().map(move |_| index))
            .collect();
        let finding = |point: usize| {
            let face = posed.behind(point).filter(|_| posed.shows(point))?;
            let is_proud = self.under[point] && self.is_same_limb(point, face);
            let depth = nearest(&posed.worn, posed.points[point]).0 * 1000.0;
            Some((point, if is_proud { Kind::Skin } else { Kind::Contact }, owners[face], depth))
        };
        (0..posed.points.len()).filter_map(finding).collect()
    }
}
