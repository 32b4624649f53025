//! Primitives that index into one vertex buffer, as VRM exporters and mesh optimisers write them.
//!
//! Each such primitive is read as only the vertices that its own triangles use. Otherwise a shirt
//! would hold every vertex of the avatar. A primitive with a buffer to itself keeps all of it.

use gltf::json::mesh::{Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index};
use rustc_hash::{FxHashMap, FxHashSet};

/// For each node and primitive that shares a buffer, the vertices of it that are its own, rising.
pub(in crate::formats) type OwnVertices = FxHashMap<(usize, usize), Vec<u32>>;

/// Where a primitive's positions start. Some exporters give each primitive an accessor of its own
/// over the same bytes, so the accessor's index would not tell.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct BufferStart {
    view: usize,
    offset: u64,
}

impl BufferStart {
    fn of(root: &json::Root, primitive: &Primitive) -> Option<Self> {
        let positions = primitive.attributes.get(&Valid(Semantic::Positions))?;
        let accessor = root.accessors.get(positions.value())?;
        let offset = accessor.byte_offset.map_or(0, |offset| offset.0);
        Some(Self { view: accessor.buffer_view?.value(), offset })
    }
}

/// The vertex buffers that more than one index list draws from.
pub(super) struct SharedBuffers(FxHashSet<BufferStart>);

impl SharedBuffers {
    pub fn of(root: &json::Root) -> Self {
        let mut first_indices = FxHashMap::default();
        let mut shared = FxHashSet::default();
        for primitive in root.meshes.iter().flat_map(|mesh| &mesh.primitives) {
            let indices = primitive.indices.as_ref().map(Index::value);
            if let Some(start) = BufferStart::of(root, primitive)
                && *first_indices.entry(start).or_insert(indices) != indices
            {
                shared.insert(start);
            }
        }
        Self(shared)
    }

    pub fn has(&self, root: &json::Root, primitive: &Primitive) -> bool {
        BufferStart::of(root, primitive).is_some_and(|start| self.0.contains(&start))
    }
}

/// Returns the vertices that some triangles use, rising, and makes the triangles index that list.
pub(super) fn renumber_used_vertices(triangles: &mut [[u32; 3]]) -> Vec<u32> {
    let mut used = triangles.as_flattened().to_vec();
    used.sort_unstable();
    used.dedup();
    for corner in triangles.as_flattened_mut() {
        *corner = used.partition_point(|vertex| vertex < corner) as u32;
    }
    used
}
