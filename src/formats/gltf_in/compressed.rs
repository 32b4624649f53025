//! Draco primitives and meshopt buffer views.

use draco_core::{DecoderBuffer, MeshDecoder};
use gltf::json;
use meshopt::ffi;
use serde_json::Value;

use super::accessor::{Numbers, Reader};
use super::document::Bytes;
use super::whole;
use crate::formats::{Parsed, limits};

pub(super) struct Draco<'a> {
    mesh: draco_core::Mesh,
    /// Each attribute's id in the stream, by its glTF name.
    ids: &'a Value,
}

impl<'a> Draco<'a> {
    pub fn of(primitive: &'a json::mesh::Primitive, reader: &Reader) -> Parsed<Option<Self>> {
        let extensions = primitive.extensions.as_ref();
        let Some(draco) = extensions.and_then(|it| it.others.get("KHR_draco_mesh_compression"))
        else {
            return Ok(None);
        };
        let view = whole(&draco["bufferView"]).ok_or("its Draco data is missing")?;
        let mut stream = DecoderBuffer::new(reader.document.view(view)?);
        let mut mesh = draco_core::Mesh::new();
        (MeshDecoder::new().decode(&mut stream, &mut mesh))
            .map_err(|error| format!("its Draco data is damaged: {error}"))?;
        if mesh.num_points() > limits::VERTICES {
            return Err(format!("has more than {} vertices", limits::VERTICES));
        }
        reader.spend(mesh.num_points() * mesh.num_attributes() as usize + mesh.num_faces())?;
        Ok(Some(Self { mesh, ids: &draco["attributes"] }))
    }

    pub fn attribute(&self, name: &str) -> Option<Numbers> {
        let attribute = self.mesh.attribute_by_unique_id(whole(&self.ids[name])? as u32)?;
        let width = usize::from(attribute.num_components()).clamp(1, 4);
        Some(Numbers { values: attribute.read_f32s(self.mesh.num_points(), width), width })
    }

    pub fn corners(&self) -> Vec<u32> {
        self.mesh.faces().iter().flatten().map(|point| point.0).collect()
    }
}

pub(super) fn meshopt_of(view: &json::buffer::View) -> Option<&Value> {
    let others = &view.extensions.as_ref()?.others;
    others.get("EXT_meshopt_compression").or_else(|| others.get("KHR_meshopt_compression"))
}

pub(super) fn unpack_meshopt(
    view: &Value,
    buffers: &[Bytes],
    allowance: &mut usize,
) -> Parsed<Vec<u8>> {
    const WIDEST_VERTEX: usize = 256;
    let damaged = || "holds damaged meshopt data".to_owned();
    let field = |name: &str| whole(&view[name]).ok_or_else(damaged);
    let count = field("count")?;
    let stride = field("byteStride")?;
    let buffer = buffers.get(field("buffer")?).ok_or_else(damaged)?;
    let packed = buffer.part(field("byteOffset").unwrap_or(0), field("byteLength")?);
    let packed = packed.ok_or("is truncated")?;

    // The decoders assert these shapes, and would abort.
    let decode = match (view["mode"].as_str(), stride) {
        (Some("ATTRIBUTES"), 4..=WIDEST_VERTEX) if stride % 4 == 0 => {
            ffi::meshopt_decodeVertexBuffer
        }
        (Some("TRIANGLES"), 2 | 4) if count % 3 == 0 => ffi::meshopt_decodeIndexBuffer,
        (Some("INDICES"), 2 | 4) => ffi::meshopt_decodeIndexSequence,
        _ => return Err(damaged()),
    };
    let filter: Option<unsafe extern "C" fn(_, _, _)> = match (view["filter"].as_str(), stride) {
        (None | Some("NONE"), _) => None,
        (Some("OCTAHEDRAL"), 4 | 8) => Some(ffi::meshopt_decodeFilterOct),
        (Some("QUATERNION"), 8) => Some(ffi::meshopt_decodeFilterQuat),
        (Some("COLOR"), 4 | 8) => Some(ffi::meshopt_decodeFilterColor),
        (Some("EXPONENTIAL"), 4..) => Some(ffi::meshopt_decodeFilterExp),
        _ => return Err(damaged()),
    };
    let length = count.saturating_mul(stride);
    let left = allowance.checked_sub(length.div_ceil(4));
    *allowance = left.ok_or("claims far more data than a file of its size holds")?;

    let mut words = vec![0_u32; length.div_ceil(4)];
    let to = words.as_mut_ptr().cast();
    let from = packed.get();
    // SAFETY: `words` holds `count * stride` aligned bytes, the shapes are those checked above, and
    // the decoders are made for untrusted input. The crate's safe wrappers fix the stride at
    // compile time, so they cannot be used.
    unsafe {
        if decode(to, count, stride, from.as_ptr(), from.len()) != 0 {
            return Err(damaged());
        }
        filter.into_iter().for_each(|filter| filter(to, count, stride));
    }
    Ok(bytemuck::cast_slice(&words)[..length].to_vec())
}
