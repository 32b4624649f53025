//! The humanoid map of a VRM avatar, 0.x or 1.0, or of a VRM animation.

use gltf::json;
use serde_json::Value;

use super::whole;
use crate::rig::RoleBones;

/// VRM's name for each role on the body's middle. Its spine and chest are left out: it lets them be
/// any of three bones, and Muslin's chest is the one that the arms hang from.
const CENTRE: [(&str, &str); 4] =
    [("hips", "hips"), ("neck", "neck"), ("head", "head"), ("jaw", "jaw")];

/// VRM's name for each paired role, after `left` or `right`. The thumb starts at its metacarpal in
/// 1.0 and at its proximal bone in 0.x, so the later entry wins where there is one.
const PAIRED: [(&str, &str); 14] = [
    ("clavicle", "Shoulder"),
    ("upper_arm", "UpperArm"),
    ("forearm", "LowerArm"),
    ("hand", "Hand"),
    ("thigh", "UpperLeg"),
    ("shin", "LowerLeg"),
    ("foot", "Foot"),
    ("toes", "Toes"),
    ("thumb", "ThumbProximal"),
    ("thumb", "ThumbMetacarpal"),
    ("index", "IndexProximal"),
    ("middle", "MiddleProximal"),
    ("ring", "RingProximal"),
    ("little", "LittleProximal"),
];

/// The bone of each role that the file's map gives. An entry that names no node is passed over, and
/// its role is then found as in any other file.
pub(super) fn declared_roles(root: &json::Root, bone_of_node: &[usize]) -> RoleBones {
    let extension = |name: &str| root.extensions.as_ref()?.others.get(name);
    let found = ["VRMC_vrm", "VRMC_vrm_animation", "VRM"].into_iter().find_map(extension);
    let Some(human_bones) = found.map(|found| &found["humanoid"]["humanBones"]) else {
        return RoleBones::new();
    };
    let bone_named = |name: &str| {
        let entry = match human_bones {
            Value::Array(entries) => entries.iter().find(|entry| entry["bone"] == name)?,
            entries => &entries[name],
        };
        bone_of_node.get(whole(&entry["node"])?).copied()
    };

    let mut roles = RoleBones::new();
    for (role, name) in CENTRE {
        roles.extend(bone_named(name).map(|bone| (role.to_owned(), bone)));
    }
    for side in ["left", "right"] {
        for (role, name) in PAIRED {
            roles.extend(
                bone_named(&format!("{side}{name}")).map(|bone| (format!("{side}_{role}"), bone)),
            );
        }
    }
    roles
}
