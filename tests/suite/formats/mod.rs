//! Reading and writing files as people have them.

mod bad_files;
mod bvh;
mod corpus;
mod extensions;
mod fbx;
mod inputs;
mod obj;
mod properties;
mod reading;
mod rigs;
mod writing;

use muslin::formats::{read_bytes, to_glb};
use muslin::glam::Vec3;
use muslin::outfit::{Model, Outfit};
use serde_json::{Value, json};

use crate::shapes::limb;

/// A GLB taken apart, to be changed as an exporter or an accident would.
#[derive(Clone)]
pub struct Glb {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl Glb {
    pub fn of(model: &Model) -> Self {
        Self::parse(&to_glb(model).unwrap())
    }

    pub fn parse(bytes: &[u8]) -> Self {
        let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
        let json = serde_json::from_slice(&bytes[20..20 + length]).unwrap();
        Self { json, binary: bytes[28 + length..].to_vec() }
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let whole = word(28 + text.len() + self.binary.len());
        let header = [*b"glTF", word(2), whole, word(text.len()), *b"JSON"].concat();
        [&header[..], &text, &word(self.binary.len()), b"BIN\0", &self.binary].concat()
    }

    pub fn read(&self) -> muslin::Result<Model> {
        read_bytes("model.glb", &self.bytes())
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn node_index(&self, name: &str) -> usize {
        self.json["nodes"].as_array().unwrap().iter().position(|node| node["name"] == name).unwrap()
    }

    pub fn node(&mut self, name: &str) -> &mut Value {
        let index = self.node_index(name);
        &mut self.json["nodes"][index]
    }

    pub fn add_view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = self.binary.len().into();
        push(&mut self.json["bufferViews"], view)
    }

    pub fn add_accessor(&mut self, bytes: &[u8], mut accessor: Value) -> usize {
        accessor["bufferView"] = self.add_view(bytes).into();
        push(&mut self.json["accessors"], accessor)
    }

    /// The bytes from the start of the accessor that a JSON pointer leads to.
    pub fn data(&mut self, pointer: &str) -> &mut [u8] {
        let index = |value: &Value| value.as_u64().unwrap() as usize;
        let accessor = &self.json["accessors"][index(self.json.pointer(pointer).unwrap())];
        let view = &self.json["bufferViews"][index(&accessor["bufferView"])];
        &mut self.binary[index(&view["byteOffset"])..][..index(&view["byteLength"])]
    }
}

pub fn push(list: &mut Value, value: Value) -> usize {
    let list = list.as_array_mut().unwrap();
    list.push(value);
    list.len() - 1
}

fn bending_limb() -> Model {
    Model { clips: vec![limb::bend("bend", 60.0)], ..limb::body() }
}

/// Every vertex at rest and then half way through each clip.
fn posed(model: &Model) -> Vec<Vec3> {
    let moved = model.clips.iter().map(|clip| clip.pose(&model.skeleton, clip.frames() / 2));
    let poses = std::iter::once(model.skeleton.rest().clone()).chain(moved);
    let vertices = |pose| -> Vec<Vec3> {
        model.meshes.iter().flat_map(|mesh| muslin::pose::vertices(mesh, &pose)).collect()
    };
    poses.flat_map(vertices).collect()
}

fn furthest_apart(a: &[Vec3], b: &[Vec3]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)
}

fn report(outfit: &Outfit) -> muslin::check::Report {
    let mut options = muslin::check::Options::default();
    options.parts = muslin::check::Parts::SKIN;
    muslin::check::check(outfit, &options, &muslin::Progress::default()).unwrap()
}

/// A real picture, one pixel of this grey.
pub fn png(grey: u8) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    let picture = image::GrayImage::from_pixel(1, 1, image::Luma([grey]));
    picture.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}
