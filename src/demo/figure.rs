//! From a row of the table to a rigged, animated model.

use glam::{Affine3A, Vec3};

use super::bones::Armature;
use super::cage::{Cage, Primitive, normals};
use super::meshes::{Half, Shape};
use super::puppet::Puppet;
use super::sculpt::sculpt;
use super::subdivide::Subdivision;
use super::table::{Amounts, Build, Head, Table};
use super::{clips, weights};
use crate::Result;
use crate::outfit::Model;
use crate::rig::{Bone, Skeleton, Transform, Weights};

/// Bones that meet their neighbours at a sharp line, as lips and fingers do.
const CRISP_BONES: [&str; 6] =
    ["Jaw", "ThumbProximal", "IndexProximal", "MiddleProximal", "RingProximal", "LittleProximal"];

/// A mesh node's name and its primitives.
type Node = (&'static str, &'static [Primitive]);
const BODY: Node = ("BodyMesh", &[Primitive::Body]);
const HEAD: Node = ("HeadMesh", &[Primitive::Head, Primitive::Eyes, Primitive::Brows]);

/// The cage, ready to be shaped for one body.
struct CastBody<'a> {
    table: &'a Table,
    build: &'a Build,
    armature: Armature,
    cage: Cage,
    subdivision: Subdivision,
    stretches: Vec<Affine3A>,
}

pub(super) fn body(name: &str, table: &Table, build: &Build) -> Result<Model> {
    let figure = CastBody::new(table, build);
    let mut model = figure.model(name, &figure.half(&build.features), &[BODY, HEAD])?;
    let arm_axes = figure.armature.frame(Some("arm")).rotation();
    model.clips = clips::bake(&Puppet::new(&model, arm_axes, build));
    Ok(model)
}

pub(super) fn head(name: &str, table: &Table, head: &Head) -> Result<Model> {
    let mut build = table.bodies[&head.body].clone();
    build.colours.extend(head.colours.clone());
    let mut features = build.features.clone();
    features.extend(head.features.clone());
    let figure = CastBody::new(table, &build);
    let mut half = figure.half(&features);
    half.weld_to(&figure.half(&build.features));
    figure.model(name, &half, &[HEAD])
}

impl<'a> CastBody<'a> {
    fn new(table: &'a Table, build: &'a Build) -> Self {
        let armature = Armature::new(build);
        let cage = Cage::new(&armature, build);
        let subdivision = Subdivision::new(&cage);
        let stretches = armature.stretches(build);
        let mut figure = Self { table, build, armature, cage, subdivision, stretches };

        // Stand it on the floor at its height.
        let points = figure.points(&build.features);
        let floor = figure.stretches[figure.armature.index("Foot")].transform_point3(Vec3::ZERO).y;
        let top = points.iter().map(|point| point.y).fold(floor, f32::max);
        let stood = Affine3A::from_scale(Vec3::splat(build.height / (top - floor)))
            * Affine3A::from_translation(Vec3::NEG_Y * floor);
        figure.stretches.iter_mut().for_each(|stretch| *stretch = stood * *stretch);
        figure
    }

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

    fn shape(&self, features: &Amounts) -> Shape {
        // The soles are drawn a little under the floor, so that this leaves them flat.
        let mut points = self.points(features);
        points.iter_mut().for_each(|point| point.y = point.y.max(0.0));
        Shape { normals: normals(&points, &self.subdivision.quads), points }
    }

    fn half(&self, features: &Amounts) -> Half<'_> {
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
        let colour = |paint: &str| self.table.colour(self.build, paint);
        Half {
            weights: relaxed.iter().zip(&shape.points).map(limit).collect(),
            morphs: self.build.morphs.iter().map(morph).collect(),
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

    fn model(&self, name: &str, half: &Half, nodes: &[Node]) -> Result<Model> {
        let mut bones = self.armature.bones(&self.stretches);
        let rig = Skeleton::new(bones.clone(), Vec::new())?;
        let mut meshes = Vec::new();
        let mut slots = Vec::new();
        for &(node, primitives) in nodes {
            meshes.extend(half.meshes(node, primitives, &rig, bones.len(), &mut slots));
            let rest = Transform::IDENTITY;
            bones.push(Bone { name: node.to_owned(), parent: None, rest, is_joint: false });
        }
        let skeleton = Skeleton::new(bones, slots)?;
        Ok(Model { name: name.to_owned(), skeleton, meshes, ..Model::default() })
    }
}
