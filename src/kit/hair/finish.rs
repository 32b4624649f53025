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

/// The paint at a root, and how much of the light is lost on a face that looks straight down.
const DARKEST: f32 = 0.3;
const UNDERSIDE_SHADE: f32 = 0.4;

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
    let mut vertices: Vec<(u32, Vec3)> = Vec::new();
    let mut vertex = |point: u32, own: Vec3| {
        let around = triangles.iter().zip(&facing).filter(|pair| pair.0.contains(&point));
        let smooth =
            around.map(|pair| *pair.1).filter(|other| other.dot(own) > CREASE.to_radians().cos());
        let wanted = (point, smooth.sum::<Vec3>().normalize_or(Vec3::Y));
        vertices.iter().position(|&known| known == wanted).unwrap_or_else(|| {
            vertices.push(wanted);
            vertices.len() - 1
        }) as u32
    };
    let triangles =
        triangles.iter().zip(&facing).map(|(face, &own)| face.map(|p| vertex(p, own))).collect();

    let paint = |&(point, normal): &(u32, Vec3)| {
        let light = hair.points[point as usize].light.clamp(0.0, 1.0);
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
            .map(|vertex| world.transform_point3(points[vertex.0 as usize]))
            .collect(),
        normals: vertices.iter().map(|vertex| world.transform_vector3(vertex.1)).collect(),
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
