//! Shades and paints a sculpture, and makes it a piece.

use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::Style;
use super::sculpture::Sculpture;
use super::spec::Rides;
use crate::Result;
use crate::geometry::{Triangle, area_normal, corners};
use crate::outfit::{Carry, HairColour, Material, Mesh, Model, Scalp, Stuff, Wear};
use crate::rig::{Bone, Skeleton, Skin, Transform};

/// Faces that meet at a sharper angle than this, in degrees, keep a crisp edge between them.
const CREASE: f32 = 42.0;

/// The grey that a root is painted, from 0 to 1.
const DARKEST: f32 = 0.3;
/// The share of the light that is lost on a face that looks straight down.
const UNDERSIDE_SHADE: f32 = 0.4;

/// A point of the hair with one of its normals. A point on a crease gives several vertices.
#[derive(Clone, Copy, PartialEq)]
struct Vertex {
    point: usize,
    normal: Vec3,
}

/// The hair as a rigid piece with vertex colours, in the body's world at rest.
pub(super) fn model(
    style: &Style,
    scalp: &Scalp,
    hair: &Sculpture,
    triangles: &[Triangle],
) -> Result<Model> {
    let points: Vec<Vec3> = hair.points.iter().map(|point| point.at).collect();
    let facing: Vec<Vec3> = triangles
        .iter()
        .map(|&face| area_normal(corners(&points, face)).normalize_or_zero())
        .collect();
    let mut vertices: Vec<Vertex> = Vec::new();
    // A corner's normal averages the faces round its point that meet its own face gently.
    let mut vertex = |point: u32, own: Vec3| {
        let around = triangles.iter().zip(&facing).filter(|(face, _)| face.contains(&point));
        let smooth = around
            .map(|(_, &normal)| normal)
            .filter(|other| other.dot(own) > CREASE.to_radians().cos());
        let normal = smooth.sum::<Vec3>().normalize_or(Vec3::Y);
        let wanted = Vertex { point: point as usize, normal };
        vertices.iter().position(|&known| known == wanted).unwrap_or_else(|| {
            vertices.push(wanted);
            vertices.len() - 1
        }) as u32
    };
    let triangles =
        triangles.iter().zip(&facing).map(|(face, &own)| face.map(|p| vertex(p, own))).collect();

    let paint = |&Vertex { point, normal }: &Vertex| {
        let light = hair.points[point].light.clamp(0.0, 1.0);
        let shade = UNDERSIDE_SHADE * (1.0 - normal.y) / 2.0;
        Vec3::splat(DARKEST + (1.0 - DARKEST) * light * (1.0 - shade)).extend(1.0)
    };
    let material = Material {
        name: "Hair".to_owned(),
        base_colour: Vec4::from((HairColour::default().linear(), 1.0)),
        roughness: 0.6,
        ..Material::default()
    };
    let world = scalp.world_from_head;
    let mesh = Mesh {
        name: style.name.clone(),
        positions: vertices
            .iter()
            .map(|vertex| world.transform_point3(points[vertex.point]))
            .collect(),
        normals: vertices.iter().map(|vertex| world.transform_vector3(vertex.normal)).collect(),
        colours: vertices.iter().map(paint).collect(),
        triangles,
        skin: Skin::rigid(0, vertices.len()),
        rides: Some(match style.spec.rides {
            Rides::Head => scalp.head_bone.clone(),
            Rides::Jaw => scalp.jaw_bone.clone(),
        }),
        material: Arc::new(material),
        ..Mesh::default()
    };
    let node =
        Bone { name: style.name.clone(), parent: None, rest: Transform::IDENTITY, is_joint: false };
    Ok(Model {
        name: style.name.clone(),
        skeleton: Skeleton::new(vec![node], Vec::new())?,
        meshes: vec![mesh],
        wear: Wear {
            places: vec![style.place()],
            carry: Carry::Rigid,
            stuff: Stuff::Hair,
            rooted: true,
            ..Wear::default()
        },
        ..Model::default()
    })
}
