//! What a channel animates, whether it names a node or gives a `KHR_animation_pointer`.

use gltf::json::animation::Property;
use serde_json::Value;

/// A property of one node that a channel sets.
pub(super) struct Animated {
    pub node: usize,
    pub property: Property,
    /// The one morph target whose weight is set, if the channel does not set them all.
    pub only_target: Option<usize>,
}

/// What Muslin makes of a pointer.
pub(super) enum Pointed {
    Played(Vec<Animated>),
    /// The pointer changes which surfaces are drawn, or where, in a way that no track can.
    Unplayed,
    /// The pointer changes only lights, cameras or shading.
    Harmless,
}

/// Follows a pointer into a file's JSON.
pub(super) fn follow(pointer: &str, json: &Value) -> Pointed {
    let steps: Vec<&str> = pointer.split('/').collect();
    let ["", list, index, path @ ..] = &steps[..] else { return Pointed::Harmless };
    let Ok(index) = index.parse::<usize>() else { return Pointed::Harmless };
    let nodes = match *list {
        "nodes" => vec![index],
        // A node's own weights take the place of its mesh's.
        "meshes" => (json["nodes"].as_array().into_iter().flatten().enumerate())
            .filter(|(_, node)| node["mesh"] == index && node.get("weights").is_none())
            .map(|(node, _)| node)
            .collect(),
        "materials" if changes_coverage(&json["materials"][index], path) => {
            return Pointed::Unplayed;
        }
        _ => return Pointed::Harmless,
    };
    let (property, only_target) = match (*list, path) {
        ("nodes", ["translation"]) => (Property::Translation, None),
        ("nodes", ["rotation"]) => (Property::Rotation, None),
        ("nodes", ["scale"]) => (Property::Scale, None),
        (_, ["weights"]) => (Property::MorphTargetWeights, None),
        (_, ["weights", target]) => match target.parse() {
            Ok(target) => (Property::MorphTargetWeights, Some(target)),
            Err(_) => return Pointed::Unplayed,
        },
        (
            _,
            ["extras", ..] | ["extensions", "KHR_node_selectability" | "KHR_node_hoverability", ..],
        ) => {
            return Pointed::Harmless;
        }
        _ => return Pointed::Unplayed,
    };
    Pointed::Played(
        nodes.into_iter().map(|node| Animated { node, property, only_target }).collect(),
    )
}

/// Whether a property of a material decides where its surface can be seen through.
fn changes_coverage(material: &Value, path: &[&str]) -> bool {
    let has_alpha = matches!(material["alphaMode"].as_str(), Some("MASK" | "BLEND"));
    match path {
        ["alphaCutoff"] | ["pbrMetallicRoughness", "baseColorFactor" | "baseColorTexture", ..] => {
            has_alpha
        }
        ["extensions", "KHR_materials_transmission", ..] => true,
        _ => false,
    }
}
