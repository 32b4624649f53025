//! From a row of the table to a rigged, animated model.

use glam::{Affine3A, Vec3};

use super::bones::Armature;
use super::cage::{Cage, Primitive, normals};
use super::meshes::{HalfMesh, HalfShape};
use super::puppet::Puppet;
use super::sculpt::sculpt;
use super::subdivide::Subdivision;
use super::table::{Amounts, CastTable, Head, Proportions};
use super::{clips, weights};
use crate::Result;
use crate::outfit::Model;
use crate::rig::{Bone, Skeleton, Transform, Weights};

/// Bones that meet their neighbours at a sharp line, as lips and fingers do.
const CRISP_BONES: [&str; 6] =
    ["Jaw", "ThumbProximal", "IndexProximal", "MiddleProximal", "RingProximal", "LittleProximal"];

/// A mesh node's name and its primitives.
struct MeshNode {
    name: &'static str,
    primitives: &'static [Primitive],
}

const BODY: MeshNode = MeshNode { name: "BodyMesh", primitives: &[Primitive::Body] };
const HEAD: MeshNode = MeshNode {
    name: "HeadMesh",
    primitives: &[Primitive::Head, Primitive::Eyes, Primitive::Brows],
};

/// The cage, ready to be shaped for one body.
struct CastBody<'a> {
    table: &'a CastTable,
    proportions: &'a Proportions,
    armature: Armature,
    cage: Cage,
    subdivision: Subdivision,
    /// For each bone, the map from the cage as drawn to this body.
    stretches: Vec<Affine3A>,
}

/// A whole body with its clips.
pub(super) fn body(name: &str, table: &CastTable, proportions: &Proportions) -> Result<Model> {
    let body = CastBody::new(table, proportions);
    let mut model = body.model(name, &body.half(&proportions.features), &[BODY, HEAD])?;
    let arm_axes = body.armature.frame(Some("arm")).rotation();
    model.clips = clips::bake(&Puppet::new(&model, arm_axes, proportions));
    Ok(model)
}

/// A spare head, whose neck meets that of the body that it is for.
pub(super) fn head(name: &str, table: &CastTable, head: &Head) -> Result<Model> {
    let mut proportions = table.bodies[&head.body].clone();
    proportions.colours.extend(head.colours.clone());
    let mut features = proportions.features.clone();
    features.extend(head.features.clone());
    let body = CastBody::new(table, &proportions);
    let mut half = body.half(&features);
    half.weld_to(&body.half(&proportions.features));
    body.model(name, &half, &[HEAD])
}

impl<'a> CastBody<'a> {
    fn new(table: &'a CastTable, proportions: &'a Proportions) -> Self {
        let armature = Armature::new(proportions);
        let cage = Cage::new(&armature, proportions);
        let subdivision = Subdivision::new(&cage);
        let stretches = armature.stretches(proportions);
        let mut body = Self { table, proportions, armature, cage, subdivision, stretches };

        // Stand the body on the floor at its height.
        let points = body.points(&proportions.features);
        let floor = body.stretches[body.armature.index("Foot")].transform_point3(Vec3::ZERO).y;
        let top = points.iter().map(|point| point.y).fold(floor, f32::max);
        let stood = Affine3A::from_scale(Vec3::splat(proportions.height / (top - floor)))
            * Affine3A::from_translation(Vec3::NEG_Y * floor);
        for stretch in &mut body.stretches {
            *stretch = stood * *stretch;
        }
        body
    }

    /// The subdivided points of the left half, sculpted with some features and stretched to this
    /// body.
    fn points(&self, features: &Amounts) -> Vec<Vec3> {
        let stretch = |(point, weights): (&Vec3, &Weights)| -> Vec3 {
            let moved =
                |(bone, share): (usize, f32)| self.stretches[bone].transform_point3(*point) * share;
            weights.iter().map(moved).sum()
        };
        let sculpted = sculpt(&self.cage, self.table, features).points;
        let cage: Vec<Vec3> = sculpted.iter().zip(&self.cage.weights).map(stretch).collect();
        self.subdivision.points(&cage)
    }

    fn shape(&self, features: &Amounts) -> HalfShape {
        // The soles are drawn a little under the floor, so that this leaves them flat.
        let mut points = self.points(features);
        for point in points.iter_mut() {
            point.y = point.y.max(0.0);
        }
        HalfShape { normals: normals(&points, &self.subdivision.quads), points }
    }

    /// The finished left half, with its weights, morph targets and paints.
    fn half(&self, features: &Amounts) -> HalfMesh<'_> {
        let shape = self.shape(features);
        let quads = &self.subdivision.quads;
        let graph = weights::neighbours(shape.points.len(), quads);
        let crisp = CRISP_BONES.map(|name| self.armature.index(name));
        let held = |weights: &Weights| weights.iter().any(|(bone, _)| crisp.contains(&bone));
        let relaxed = weights::relax(self.subdivision.weights(&self.cage.weights), &graph, held);
        let opposites = self.armature.opposites();
        let limit =
            |(weights, at): (&Weights, &Vec3)| weights::limited(weights, at.x == 0.0, &opposites);
        let morph = |name: &String| {
            let mut features = features.clone();
            *features.entry(name.clone()).or_default() += 1.0;
            (name.clone(), self.shape(&features))
        };
        let colour = |paint: &str| self.table.colour(self.proportions, paint);
        HalfMesh {
            weights: relaxed.iter().zip(&shape.points).map(limit).collect(),
            morphs: self.proportions.morphs.iter().map(morph).collect(),
            flush: self.subdivision.values(&sculpt(&self.cage, self.table, features).flush),
            paints: self.cage.paints.iter().map(|paint| colour(paint)).collect(),
            flush_colour: colour("flush"),
            brow_colour: colour("brows"),
            shape,
            quads,
            graph,
            opposites,
        }
    }

    /// Mirrors a half into a skinned model that has these mesh nodes.
    fn model(&self, name: &str, half: &HalfMesh, nodes: &[MeshNode]) -> Result<Model> {
        let mut bones = self.armature.bones(&self.stretches);
        let rig = Skeleton::new(bones.clone(), Vec::new())?;
        let mut meshes = Vec::new();
        let mut slots = Vec::new();
        for &MeshNode { name: node, primitives } in nodes {
            meshes.extend(half.meshes(node, primitives, &rig, bones.len(), &mut slots));
            let rest = Transform::IDENTITY;
            bones.push(Bone { name: node.to_owned(), parent: None, rest, is_joint: false });
        }
        let skeleton = Skeleton::new(bones, slots)?;
        Ok(Model { name: name.to_owned(), skeleton, meshes, ..Model::default() })
    }
}
