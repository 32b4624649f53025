//! Where a file is refused rather than left to exhaust time or memory. Each is far above real use.

use super::Parsed;

/// The most bytes in a model and the files that it names. A GLB's own header stops at twice this.
pub(super) const FILE_BYTES: u64 = 2 << 30;

/// The most vertices in all the meshes of one file, counting each instance. A film-quality
/// character has a tenth as many.
pub(super) const VERTICES: usize = 5_000_000;
pub(super) const TRIANGLES: usize = 2 * VERTICES;

/// The most nodes. It keeps joint numbers within the 16 bits that glTF gives them.
pub(super) const NODES: usize = 50_000;
/// The deepest that nodes may nest. Much work walks from a bone up to its root.
pub(super) const NODE_DEPTH: usize = 1_000;

/// The most primitives in all, counting each instance.
pub(super) const MESHES: usize = 10_000;
pub(super) const CLIPS: usize = 5_000;
pub(super) const CLIP_SECONDS: f32 = 30.0 * 60.0;

/// The largest coordinate. A character in millimetres, a kilometre from the origin, is within this.
pub(super) const COORDINATE: f32 = 1e7;

/// How many numbers a file of this size may unpack to. Sparse morph targets and compression
/// expand a real file; only a broken one expands without bound.
pub(super) fn numbers_from(file_bytes: usize) -> usize {
    const BASE: usize = 32 << 20;
    const PER_BYTE: usize = 64;
    const CEILING: usize = 1 << 30;
    file_bytes.saturating_mul(PER_BYTE).saturating_add(BASE).min(CEILING)
}

/// Fails if the meshes read so far are too many or too large.
pub(super) fn require_meshes_within(
    meshes: usize,
    vertices: usize,
    triangles: usize,
) -> Parsed<()> {
    for (count, limit, what) in [
        (vertices, VERTICES, "vertices"),
        (triangles, TRIANGLES, "triangles"),
        (meshes, MESHES, "meshes"),
    ] {
        if count > limit {
            return Err(format!("has more than {limit} {what}, which is the limit"));
        }
    }
    Ok(())
}

/// Fails if a clip of this length is too long.
pub(super) fn require_clip_within(seconds: f32) -> Parsed<()> {
    if seconds <= CLIP_SECONDS {
        return Ok(());
    }
    Err(format!("lasts {:.0} minutes; the limit is {}", seconds / 60.0, CLIP_SECONDS / 60.0))
}
