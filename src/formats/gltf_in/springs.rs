//! The spring bones of a VRM file: `VRMC_springBone`, or else the `secondaryAnimation` of VRM 0.x.
//!
//! What names no node, or no group, is passed over with a warning, as players pass it over.

use std::cell::Cell;

use glam::Vec3;
use gltf::json;
use serde_json::Value;

use super::whole;
use crate::formats::limits;
use crate::rig::{
    Chain, Collider, ColliderGroup, ColliderShape, Skeleton, Spring, SpringJoint, Springs,
};

/// The specification's drag for a joint that gives none.
const DEFAULT_DRAG: f32 = 0.5;

pub(super) fn read(
    root: &json::Root,
    skeleton: &Skeleton,
    bone_of_node: &[usize],
    warnings: &mut Vec<String>,
) -> Springs {
    let extension = |name: &str| root.extensions.as_ref()?.others.get(name);
    let reader = SpringReader { skeleton, bone_of_node, has_skipped: Cell::new(false) };
    let springs = match (extension("VRMC_springBone"), extension("VRM")) {
        (Some(springs), _) => reader.version_1(springs),
        (None, Some(vrm)) => reader.version_0(&vrm["secondaryAnimation"]),
        (None, None) => Springs::default(),
    };
    if reader.has_skipped.get() {
        let told =
            "some of its spring bones or colliders name what the file lacks, and are left out";
        warnings.push(told.to_owned());
    }
    springs
}

struct SpringReader<'a> {
    skeleton: &'a Skeleton,
    bone_of_node: &'a [usize],
    has_skipped: Cell<bool>,
}

impl SpringReader<'_> {
    fn version_1(&self, json: &Value) -> Springs {
        let collider = |index: &Value| self.collider(json["colliders"].get(whole(index)?)?);
        let group = |group: &Value| ColliderGroup {
            name: text(&group["name"]),
            colliders: items(&group["colliders"])
                .filter_map(|at| self.noted(collider(at)))
                .collect(),
        };
        let collider_groups: Vec<ColliderGroup> =
            items(&json["colliderGroups"]).map(group).collect();
        let spring = |spring: &Value| {
            let joint =
                |joint: &Value| Some(settings(joint, "stiffness", self.bone(&joint["node"])?));
            let mut joints: Vec<SpringJoint> =
                items(&spring["joints"]).map(joint).collect::<Option<_>>()?;
            let tail = Some(joints.pop()?.bone);
            Some(self.spring(spring, "name", collider_groups.len(), vec![Chain { joints, tail }]))
        };
        Springs { springs: items(&json["springs"]).filter_map(spring).collect(), collider_groups }
    }

    fn version_0(&self, json: &Value) -> Springs {
        let group = |group: &Value| {
            let sphere = |sphere: &Value| {
                let radius = number(&sphere["radius"], 0.0);
                Some(Collider {
                    bone: self.bone(&group["node"])?,
                    // Exporters of 0.x leave a collider's offset in Unity's axes.
                    offset: vector(&sphere["offset"], Vec3::ZERO) * Vec3::new(1.0, 1.0, -1.0),
                    shape: ColliderShape::Round { radius, tail: None, inside: false },
                })
            };
            let colliders = items(&group["colliders"]).filter_map(sphere).collect();
            ColliderGroup { name: String::new(), colliders }
        };
        let collider_groups: Vec<ColliderGroup> =
            items(&json["colliderGroups"]).map(group).collect();
        let mut is_sprung = vec![false; self.skeleton.bones().len()];
        let spring = |group: &Value| {
            let mut chains = Vec::new();
            for root in items(&group["bones"]).filter_map(|node| self.bone(node)) {
                // The misspelt key is the format's own.
                let joint = |bone: usize| settings(group, "stiffiness", bone);
                chains.extend(self.chains_below(root, joint, &mut is_sprung));
            }
            self.spring(group, "comment", collider_groups.len(), chains)
        };
        let springs = items(&json["boneGroups"]).map(spring);
        let springs = springs.filter(|spring| !spring.chains.is_empty()).collect();
        Springs { springs, collider_groups }
    }

    /// In VRM 0.x every bone below a root swings its first child, and each other child starts a chain.
    fn chains_below(
        &self,
        root: usize,
        joint: impl Fn(usize) -> SpringJoint,
        is_sprung: &mut [bool],
    ) -> Vec<Chain> {
        let mut chains = Vec::new();
        let mut starts = vec![root];
        while let Some(start) = starts.pop() {
            let mut chain = Chain { joints: Vec::new(), tail: Some(start) };
            while let Some(bone) = chain.tail.filter(|&bone| !is_sprung[bone]) {
                is_sprung[bone] = true;
                chain.joints.push(joint(bone));
                let mut children = self.skeleton.children(bone);
                chain.tail = children.next();
                starts.extend(children);
            }
            chains.extend(Some(chain).filter(|chain| !chain.joints.is_empty()));
        }
        chains
    }

    fn spring(
        &self,
        json: &Value,
        name_key: &str,
        group_count: usize,
        chains: Vec<Chain>,
    ) -> Spring {
        let group = |index: &Value| self.noted(whole(index).filter(|&index| index < group_count));
        Spring {
            name: text(&json[name_key]),
            centre: whole(&json["center"]).and_then(|_| self.bone(&json["center"])),
            collider_groups: items(&json["colliderGroups"]).filter_map(group).collect(),
            chains,
        }
    }

    fn collider(&self, json: &Value) -> Option<Collider> {
        let extended = json["extensions"]["VRMC_springBone_extended_collider"].get("shape");
        let (kind, fields) = extended.or(json.get("shape"))?.as_object()?.iter().next()?;
        let round = |tail: Option<Vec3>| ColliderShape::Round {
            radius: number(&fields["radius"], 0.0),
            tail,
            inside: fields["inside"] == true,
        };
        let shape = match kind.as_str() {
            "sphere" => round(None),
            "capsule" => round(Some(vector(&fields["tail"], Vec3::ZERO))),
            "plane" => ColliderShape::Plane { normal: vector(&fields["normal"], Vec3::Z) },
            _ => return None,
        };
        let offset = vector(&fields["offset"], Vec3::ZERO);
        Some(Collider { bone: self.bone(&json["node"])?, offset, shape })
    }

    fn bone(&self, node: &Value) -> Option<usize> {
        self.noted(whole(node).and_then(|node| self.bone_of_node.get(node).copied()))
    }

    /// Passes on what was looked up, and notes if nothing was found.
    fn noted<T>(&self, found: Option<T>) -> Option<T> {
        self.has_skipped.set(self.has_skipped.get() || found.is_none());
        found
    }
}

fn settings(json: &Value, stiffness_key: &str, bone: usize) -> SpringJoint {
    SpringJoint {
        bone,
        stiffness: number(&json[stiffness_key], 1.0),
        drag: number(&json["dragForce"], DEFAULT_DRAG),
        gravity: number(&json["gravityPower"], 0.0),
        gravity_direction: vector(&json["gravityDir"], Vec3::NEG_Y),
        hit_radius: number(&json["hitRadius"], 0.0),
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn number(value: &Value, default: f32) -> f32 {
    let number = value.as_f64().map_or(default, |number| number as f32);
    number.clamp(-limits::COORDINATE, limits::COORDINATE)
}

/// A vector, which VRM 1.0 writes as a list and 0.x as a table of `x`, `y` and `z`.
fn vector(value: &Value, default: Vec3) -> Vec3 {
    match value {
        Value::Array(_) => [0, 1, 2].map(|axis| number(&value[axis], 0.0)).into(),
        Value::Object(_) => ["x", "y", "z"].map(|axis| number(&value[axis], 0.0)).into(),
        _ => default,
    }
}
