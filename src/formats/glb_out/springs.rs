//! Spring bones as `VRMC_springBone`, or as the `secondaryAnimation` of VRM 0.x.

use glam::Vec3;
use serde_json::{Value, json};

use super::nodes::Nodes;
use crate::rig::{
    Chain, Collider, ColliderShape, Skeleton, Spring, SpringJoint, Springs, made_up_tail,
};

/// VRM 0.x has only spheres, so a capsule becomes a row of them, at most this many.
const MAX_SPHERES_IN_CAPSULE: f32 = 16.0;

/// A skeleton's springs, with the indices of written nodes in place of its bones'.
pub(super) fn on_nodes(skeleton: &Skeleton, nodes: &Nodes) -> Springs {
    skeleton.springs().renumbered(|bone| nodes.of_bone[bone])
}

/// The `VRMC_springBone` extension. Each of its chains ends in a node, which is added where there is none.
pub(super) fn version_1(skeleton: &Skeleton, nodes: &mut Nodes) -> Value {
    let springs = on_nodes(skeleton, nodes);
    let mut colliders: Vec<Value> = Vec::new();
    let mut groups = Vec::new();
    let mut index_of_group = Vec::new();
    for group in &springs.collider_groups {
        let indices = group.colliders.iter().map(|collider| share(&mut colliders, shape(collider)));
        let indices: Vec<usize> = indices.collect();
        // The format allows no empty list.
        index_of_group.push((!indices.is_empty()).then(|| {
            groups.push(json!({"name": group.name, "colliders": indices}));
            groups.len() - 1
        }));
    }

    let mut written = Vec::new();
    for spring in &springs.springs {
        let groups = spring.collider_groups.iter().filter_map(|&group| index_of_group[group]);
        let groups: Value = groups.collect();
        for chain in &spring.chains {
            let mut joints: Vec<Value> = chain.joints.iter().map(joint).collect();
            let tail = chain.tail.or_else(|| add_tail(chain, skeleton, nodes));
            joints.push(json!({"node": tail}));
            written.push(without_blanks(json!({
                "name": spring.name,
                "joints": joints,
                "colliderGroups": groups,
                "center": spring.centre,
            })));
        }
    }
    without_blanks(json!({
        "specVersion": "1.0",
        "colliders": colliders,
        "colliderGroups": groups,
        "springs": written,
    }))
}

fn add_tail(chain: &Chain, skeleton: &Skeleton, nodes: &mut Nodes) -> Option<usize> {
    let node = chain.joints.last()?.bone;
    let bone = nodes.of_bone.iter().position(|&written| written == Some(node))?;
    let name = format!("{}_end", skeleton.bones()[bone].name);
    Some(nodes.add_child(bone, &name, made_up_tail(skeleton, bone)))
}

fn joint(joint: &SpringJoint) -> Value {
    json!({
        "node": joint.bone,
        "hitRadius": joint.hit_radius,
        "stiffness": joint.stiffness,
        "gravityPower": joint.gravity,
        "gravityDir": joint.gravity_direction,
        "dragForce": joint.drag,
    })
}

fn shape(&Collider { bone, offset, shape }: &Collider) -> Value {
    let extended = match shape {
        ColliderShape::Plane { normal } => json!({"plane": {"offset": offset, "normal": normal}}),
        ColliderShape::Round { radius, tail, inside } => {
            let kind = if tail.is_some() { "capsule" } else { "sphere" };
            let mut fields =
                without_blanks(json!({"offset": offset, "radius": radius, "tail": tail}));
            if !inside {
                return json!({"node": bone, "shape": {kind: fields}});
            }
            fields["inside"] = true.into();
            json!({kind: fields})
        }
    };
    // A player that lacks the extension gets a sphere that is in nothing's way.
    json!({
        "node": bone,
        "shape": {"sphere": {"offset": offset, "radius": 0.0}},
        "extensions": {"VRMC_springBone_extended_collider": {"specVersion": "1.0", "shape": extended}},
    })
}

/// The `secondaryAnimation` of VRM 0.x.
pub(super) fn version_0(skeleton: &Skeleton, nodes: &Nodes) -> Value {
    let springs = on_nodes(skeleton, nodes);
    let mut groups = Vec::new();
    let mut indices_of_group: Vec<Vec<usize>> = Vec::new();
    for group in &springs.collider_groups {
        // A group of this version is on one node.
        let add = |on_node: &[Collider]| {
            let spheres: Value = on_node.iter().flat_map(spheres).collect();
            groups.push(json!({"node": on_node[0].bone, "colliders": spheres}));
            groups.len() - 1
        };
        indices_of_group.push(group.colliders.chunk_by(|a, b| a.bone == b.bone).map(add).collect());
    }

    // A root stands for every bone below it, so a chain that branches from another is not listed.
    let is_branch = |node: usize| {
        let bone = nodes.of_bone.iter().position(|&written| written == Some(node));
        let parent = bone.and_then(|bone| skeleton.bones()[bone].parent);
        parent.is_some_and(|parent| skeleton.springs().turns(parent))
    };
    let bone_group = |spring: &Spring| {
        let firsts = spring.chains.iter().filter_map(|chain| chain.joints.first());
        let roots: Vec<&SpringJoint> = firsts.filter(|first| !is_branch(first.bone)).collect();
        let settings = roots.first()?;
        let colliders = spring.collider_groups.iter().flat_map(|&group| &indices_of_group[group]);
        Some(json!({
            "comment": spring.name,
            "stiffiness": settings.stiffness,
            "gravityPower": settings.gravity,
            "gravityDir": table(settings.gravity_direction),
            "dragForce": settings.drag,
            "center": spring.centre.map_or(json!(-1), Value::from),
            "hitRadius": settings.hit_radius,
            "bones": roots.iter().map(|root| root.bone).collect::<Value>(),
            "colliderGroups": colliders.copied().collect::<Value>(),
        }))
    };
    let bone_groups: Value = springs.springs.iter().filter_map(bone_group).collect();
    json!({"boneGroups": bone_groups, "colliderGroups": groups})
}

/// Whether VRM 0.x can say all that some springs do: it has only spheres, and one setting for a chain.
pub(super) fn fits_version_0(springs: &Springs) -> bool {
    let is_sphere = |collider: &Collider| {
        matches!(collider.shape, ColliderShape::Round { tail: None, inside: false, .. })
    };
    let is_uniform = |chain: &Chain| {
        chain.joints.windows(2).all(|pair| pair[0] == SpringJoint { bone: pair[0].bone, ..pair[1] })
    };
    springs.collider_groups.iter().flat_map(|group| &group.colliders).all(is_sphere)
        && springs.chains().all(is_uniform)
}

/// The spheres that stand for a collider, each a radius from the next.
fn spheres(collider: &Collider) -> Vec<Value> {
    let ColliderShape::Round { radius, tail, inside: false } = collider.shape else {
        return Vec::new();
    };
    let end = tail.unwrap_or(collider.offset);
    let gaps = (collider.offset.distance(end) / radius.max(f32::MIN_POSITIVE)).ceil();
    let gaps = gaps.min(MAX_SPHERES_IN_CAPSULE - 1.0);
    let sphere = |index: usize| {
        let offset = collider.offset.lerp(end, index as f32 / gaps.max(1.0));
        json!({"offset": table(offset.with_z(-offset.z)), "radius": radius})
    };
    (0..=gaps as usize).map(sphere).collect()
}

fn table(vector: Vec3) -> Value {
    json!({"x": vector.x, "y": vector.y, "z": vector.z})
}

fn share(list: &mut Vec<Value>, value: Value) -> usize {
    list.iter().position(|known| *known == value).unwrap_or_else(|| {
        list.push(value);
        list.len() - 1
    })
}

/// A table less its nulls, its empty lists and its empty text.
fn without_blanks(mut table: Value) -> Value {
    if let Value::Object(fields) = &mut table {
        fields.retain(|_, field| !field.is_null() && *field != json!([]) && *field != "");
    }
    table
}
