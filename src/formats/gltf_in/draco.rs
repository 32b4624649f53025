//! Primitives compressed with `KHR_draco_mesh_compression`.

use draco_core::{DecoderBuffer, MeshDecoder};
use gltf::json;
use serde_json::Value;

use super::numbers::Numbers;
use super::{Document, whole};
use crate::formats::{Parsed, limits};

/// A decoded primitive.
pub(super) struct Draco<'a> {
    mesh: draco_core::Mesh,
    /// Each attribute's id in the stream, by its glTF name.
    ids: &'a Value,
}

impl<'a> Draco<'a> {
    /// Decodes a primitive, or gives `None` if it is not compressed with Draco.
    pub fn of(primitive: &'a json::mesh::Primitive, document: &Document) -> Parsed<Option<Self>> {
        let extensions = primitive.extensions.as_ref();
        let Some(draco) =
            extensions.and_then(|extensions| extensions.others.get("KHR_draco_mesh_compression"))
        else {
            return Ok(None);
        };
        let view = whole(&draco["bufferView"]).ok_or("its Draco data is missing")?;
        let mut stream = DecoderBuffer::new(document.view(view)?);
        let mut mesh = draco_core::Mesh::new();
        (MeshDecoder::new().decode(&mut stream, &mut mesh))
            .map_err(|error| format!("its Draco data is damaged: {error}"))?;
        if mesh.num_points() > limits::VERTICES {
            return Err(format!("has more than {} vertices", limits::VERTICES));
        }
        Ok(Some(Self { mesh, ids: &draco["attributes"] }))
    }

    /// How much the decoded primitive counts against a reader's allowance.
    pub fn number_count(&self) -> usize {
        self.mesh.num_points() * self.mesh.num_attributes() as usize + self.mesh.num_faces()
    }

    /// The attribute with this glTF name, if the stream has it.
    pub fn attribute(&self, name: &str) -> Option<Numbers> {
        let attribute = self.mesh.attribute_by_unique_id(whole(&self.ids[name])? as u32)?;
        let width = usize::from(attribute.num_components()).clamp(1, 4);
        Some(Numbers { values: attribute.read_f32s(self.mesh.num_points(), width), width })
    }

    /// The vertex indices, three to a triangle.
    pub fn corners(&self) -> Vec<u32> {
        self.mesh.faces().iter().flatten().map(|point| point.0).collect()
    }
}
