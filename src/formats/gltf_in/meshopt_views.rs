//! Buffer views compressed with `EXT_meshopt_compression` or `KHR_meshopt_compression`.

use gltf::json;
use meshopt::ffi;
use serde_json::Value;

use super::bytes::Bytes;
use super::whole;
use crate::formats::Parsed;

/// The JSON of a buffer view's meshopt extension, if it has one.
pub(super) fn meshopt_of(view: &json::buffer::View) -> Option<&Value> {
    let others = &view.extensions.as_ref()?.others;
    others.get("EXT_meshopt_compression").or_else(|| others.get("KHR_meshopt_compression"))
}

/// Decodes the buffer view that the extension's JSON describes, and takes its size off `allowance`,
/// which counts 32-bit numbers.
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
        if let Some(filter) = filter {
            filter(to, count, stride);
        }
    }
    Ok(bytemuck::cast_slice(&words)[..length].to_vec())
}
