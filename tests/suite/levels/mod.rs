//! Levels of detail, which are drawn, judged and fitted one at a time.

mod checking;
mod fitting;
#[cfg(feature = "gui")]
mod showing;

use muslin::outfit::Model;
use serde_json::json;

use crate::formats::{Glb, push};
use crate::shapes::{Shape, limb};
use crate::wardrobe::Folder;

/// One model with a mesh for each name and shape.
fn model_of(meshes: &[(&str, Shape)]) -> Model {
    let meshes = meshes.iter().flat_map(|(name, shape)| limb::piece(name, shape).meshes);
    Model { meshes: meshes.collect(), ..limb::body() }
}

fn skin(radius: f32) -> Shape {
    Shape::tube([0.0, 1.8], [limb::RINGS, limb::SIDES], |_, _| radius)
}

/// A sleeve that clears the limb, and would hide any other's pokes if both were drawn.
fn loose() -> Shape {
    limb::sleeve(|_, _| 0.02)
}

/// A shorter sleeve with fewer faces, whose middle the limb is 8 mm through.
fn tight() -> Shape {
    let gap = |y: f32| if (y - 0.9).abs() < 0.11 { -0.008 } else { 0.01 };
    Shape::tube([0.6, 1.2], [6, limb::SIDES], |y, _| limb::RADIUS + gap(y))
}

/// A shirt that passes at level 0 and fails at level 1.
fn shirt() -> Model {
    model_of(&[("Shirt_LOD0", loose()), ("Shirt_LOD1", tight())])
}

/// The same shirt as `Shirt`, with an `MSFT_lod` link to `Far`.
fn linked_shirt() -> Glb {
    let mut glb = Glb::of(&model_of(&[("Shirt", loose()), ("Far", tight())]));
    let far = glb.json["scenes"][0]["nodes"].as_array_mut().unwrap().pop().unwrap();
    glb.node("Shirt")["extensions"] = json!({"MSFT_lod": {"ids": [far]}});
    glb.node("Shirt")["extras"] = json!({"MSFT_screencoverage": [0.5, 0.0]});
    glb
}

/// The same shirt as `Shirt` and `Shirt.001`, each under a node that has one of these names.
fn shirt_under(parents: [&str; 2]) -> Glb {
    let mut glb = Glb::of(&model_of(&[("Shirt", loose()), ("Shirt.001", tight())]));
    let mut roots = vec![0];
    for (name, mesh) in parents.into_iter().zip(["Shirt", "Shirt.001"]) {
        let parent = json!({"name": name, "children": [glb.node_index(mesh)]});
        roots.push(push(&mut glb.json["nodes"], parent));
    }
    glb.json["scenes"][0]["nodes"] = roots.into();
    glb
}

/// The same shirt, with a link from the parent of one mesh to the parent of the other.
fn shirt_under_linked_parents() -> Glb {
    let mut glb = shirt_under(["Near", "Far"]);
    let far = glb.json["scenes"][0]["nodes"].as_array_mut().unwrap().pop().unwrap();
    glb.node("Near")["extensions"] = json!({"MSFT_lod": {"ids": [far]}});
    glb
}

/// A body that bends a little, with these meshes.
fn bending(meshes: &[(&str, Shape)]) -> Model {
    Model { clips: vec![limb::bend("bend", 10.0)], ..model_of(meshes) }
}

/// `limb.glb`, which has no levels, and `shirt.glb`.
fn limb_and_shirt() -> Folder {
    let folder = Folder::empty();
    folder.model("limb.glb", &bending(&[("limb", skin(limb::RADIUS))]));
    folder.model("shirt.glb", &shirt());
    folder
}

/// A body whose level 1 is 28 mm thicker, and so 8 mm through the loose sleeve.
fn thickening_limb() -> Model {
    bending(&[("Body_LOD0", skin(limb::RADIUS)), ("Body_LOD1", skin(limb::RADIUS + 0.028))])
}
