//! What a file holds, and what looks wrong with it.

use glam::Vec3;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::{Role, recognise, units};
use crate::geometry::{Graph, area_normal, border_edges, corners, weld};
use crate::outfit::{Body, MM, Mesh, Model, Place, STANDARD_HEIGHT};
use crate::rig::BoneMap;
use crate::warning::Warning;

/// Engines that keep four weights move a vertex visibly once this much lies beyond the fourth.
const DROPPED_WEIGHT: f32 = 0.01;

/// A mesh with fewer open edges than this share of its triangles has an inside.
const NEARLY_CLOSED: f32 = 0.05;

/// Vertices this near on a 1.8 m body are one point, as they are for the check.
const WELD_DISTANCE: f32 = 0.1 * MM;

/// The answer of `muslin inspect`.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The version of this layout, for scripts that read it as JSON.
    pub version: u32,
    /// The model's name, which is its file's stem.
    pub name: String,
    /// What the file seems to be, taken alone.
    pub role: Role,
    /// The height at rest, in the file's unit.
    pub height: f32,
    /// The number of vertices in all the meshes.
    pub vertices: usize,
    /// The number of triangles in all the meshes.
    pub triangles: usize,
    /// One for each glTF primitive, OBJ object, or material of an FBX mesh.
    pub meshes: Vec<MeshSummary>,
    /// The levels of detail, finest first; empty unless there are at least two.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<LevelSummary>,
    /// The names of the joints of the file's skins or, in a file with no mesh, of every node.
    pub bones: Vec<String>,
    /// The bone that is taken for each of a humanoid's roles, as far as they are found.
    pub humanoid: BoneMap,
    /// The file's clips, in its own order.
    pub clips: Vec<ClipSummary>,
    /// Where the piece is worn, if Muslin wrote the file.
    pub places: Vec<Place>,
    /// How many points the piece's mask covers, if it has a mask.
    pub masked_points: Option<usize>,
    /// What the reader worked round, and what looks wrong with the model.
    pub warnings: Vec<String>,
}

/// One mesh of a [`Summary`].
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct MeshSummary {
    /// The name of the node that holds the mesh.
    pub name: String,
    /// The material's name, which may be empty.
    pub material: String,
    /// The number of vertices, before any are welded.
    pub vertices: usize,
    /// The number of triangles.
    pub triangles: usize,
    /// The most bones on one vertex, or 0 if the mesh is not skinned.
    pub influences: usize,
    /// The bone that an unskinned mesh moves with.
    pub rides: Option<String>,
    /// The names of the mesh's morph targets.
    pub morphs: Vec<String>,
    /// The mesh's level of detail, unless it is drawn at every level.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lod: Option<u8>,
}

/// One level of detail of a [`Summary`].
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct LevelSummary {
    /// The level's number, where 0 is the finest.
    pub lod: u8,
    /// The number of triangles in the level's own meshes, and in those of every level.
    pub triangles: usize,
}

/// One clip of a [`Summary`].
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ClipSummary {
    /// The name that `--clip` knows the clip by.
    pub name: String,
    /// The clip's length.
    pub seconds: f32,
    /// How many frames are checked, at 30 a second.
    pub frames: usize,
}

/// Describes a model.
pub fn summarise(model: &Model) -> Summary {
    let role = recognise(model);
    let height = model.bounds().size().y;
    let bones = model.skeleton.bones().iter();
    let bones = bones.filter(|bone| bone.is_joint || model.meshes.is_empty());
    let bones: Vec<String> = bones.map(|bone| bone.name.clone()).collect();

    let mut doubts: Vec<String> = Vec::new();
    if let Some(doubt) = units::doubt_about_unit(model, height).filter(|_| role == Role::Body) {
        // A summary is of one file, so its doubts do not name it.
        doubts.push(Warning { file: None, ..doubt }.to_string());
    }
    let mut seen = FxHashSet::default();
    if let Some(twice) = bones.iter().find(|&name| !seen.insert(name)) {
        doubts.push(format!("two bones are named \"{twice}\", so binding by name is ambiguous"));
    }
    if role == Role::Piece
        && bones.is_empty()
        && model.meshes.iter().all(|mesh| mesh.rides.is_none())
    {
        doubts.push("is not rigged; `muslin fit` places and weighs it".into());
    } else if model.meshes.is_empty() && model.clips.is_empty() {
        doubts.push("holds neither triangles nor clips".into());
    }
    for mesh in &model.meshes {
        let faults = mesh_faults(model, mesh, height / STANDARD_HEIGHT);
        doubts.extend(faults.iter().map(|fault| format!("mesh \"{}\": {fault}", mesh.name)));
    }
    let doubts = doubts.iter().map(|doubt| model.error(doubt).to_string());
    let clips = model.clips.iter().map(|clip| ClipSummary {
        name: clip.name.clone(),
        seconds: clip.duration,
        frames: clip.frames(),
    });
    let meshes = model.meshes.iter().zip(model.mesh_levels());
    let meshes = meshes.map(|(mesh, lod)| describe(model, mesh, lod));
    let describe_level = |lod| LevelSummary { lod, triangles: model.triangles_at_level(lod) };
    // A dressed body's `wear` is only that of its first piece, so it is not shown.
    let wear = (role == Role::Piece).then_some(&model.wear);
    let body = (role == Role::Body).then(|| Body::new(model.clone()).ok()).flatten();
    Summary {
        version: 1,
        name: model.name.clone(),
        role,
        height,
        vertices: model.meshes.iter().map(|mesh| mesh.positions.len()).sum(),
        triangles: model.triangle_count(),
        meshes: meshes.collect(),
        levels: model.levels().into_iter().map(describe_level).collect(),
        bones,
        humanoid: body.map_or_else(|| model.bone_map(), |body| body.bone_map()),
        clips: clips.collect(),
        places: wear.map(|wear| wear.places.clone()).unwrap_or_default(),
        masked_points: wear.and_then(|wear| wear.mask.as_ref()).map(|mask| mask.covers.len()),
        warnings: model.warnings.iter().cloned().chain(doubts).collect(),
    }
}

fn describe(model: &Model, mesh: &Mesh, lod: Option<u8>) -> MeshSummary {
    let bones = model.skeleton.bones();
    let influences = mesh.skin.weights.iter().map(|weights| weights.iter().len()).max();
    let above = mesh.skin.joints.first().filter(|_| !mesh.is_skinned);
    let joint = above
        .and_then(|joint| model.skeleton.lineage(joint.bone).find(|&bone| bones[bone].is_joint));
    MeshSummary {
        name: mesh.name.clone(),
        material: mesh.material.name.clone(),
        vertices: mesh.positions.len(),
        triangles: mesh.triangles.len(),
        influences: influences.filter(|_| mesh.is_skinned).unwrap_or(0),
        rides: mesh.rides.clone().or(joint.map(|bone| bones[bone].name.clone())),
        morphs: mesh.morphs.iter().map(|morph| morph.name.clone()).collect(),
        lod,
    }
}

/// What looks wrong with a mesh's triangles and weights, in words. `scale` is the model's height
/// over 1.8 m.
fn mesh_faults(model: &Model, mesh: &Mesh, scale: f32) -> Vec<String> {
    let at_rest = mesh.skinned(model.skeleton.rest());
    let point_of = weld(&at_rest, (WELD_DISTANCE * scale).max(f32::EPSILON));
    let mut triangles: Vec<[u32; 3]> =
        mesh.triangles.iter().map(|face| face.map(|vertex| point_of[vertex as usize])).collect();
    triangles.retain(|&[a, b, c]| a != b && b != c && c != a);
    let whole = triangles.len();
    let mut seen = FxHashSet::default();
    // The least, the greatest and the XOR of three indices name a triangle in any order of corners.
    triangles.retain(|&[a, b, c]| seen.insert([a.min(b).min(c), a ^ b ^ c, a.max(b).max(c)]));

    // Two faces that agree about the outside run along their shared edge in opposite directions.
    let mut runs: FxHashMap<[u32; 2], u32> = FxHashMap::default();
    for edge in triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]) {
        *runs.entry(edge).or_default() += 1;
    }
    let disagree =
        |&(&[a, b], &count): &(&[u32; 2], &u32)| count == 2 && !runs.contains_key(&[b, a]);
    let beyond_four = mesh
        .skin
        .weights
        .iter()
        .map(|weights| weights.iter().skip(4).map(|(_, weight)| weight).sum());
    let counted = [
        (mesh.triangles.len() - whole, "triangles have no area"),
        (whole - triangles.len(), "triangles are duplicates"),
        (runs.iter().filter(disagree).count(), "edges join faces wound in opposite ways"),
        (
            beyond_four.filter(|&lost: &f32| lost > DROPPED_WEIGHT).count(),
            "vertices need more than the four weights that some engines keep",
        ),
    ];
    let counted = counted.into_iter().filter(|&(count, _)| count > 0);
    let mut faults: Vec<String> = counted.map(|(count, what)| format!("{count} {what}")).collect();

    let mut points = vec![Vec3::ZERO; at_rest.len()];
    for (&point, at) in point_of.iter().zip(at_rest) {
        points[point as usize] = at;
    }
    let open = border_edges(&triangles).len() as f32;
    if open < NEARLY_CLOSED * triangles.len() as f32 && volume(&points, &triangles) < 0.0 {
        faults.push("is inside out; recalculate its normals".into());
    }
    faults
}

/// A number in proportion to the signed volume. Each shell's volume is taken about its own centre,
/// since an open shell's would mean nothing about any other point.
fn volume(points: &[Vec3], triangles: &[[u32; 3]]) -> f32 {
    let mut centres = points.to_vec();
    for shell in Graph::of_triangles(points.len(), triangles).islands(|_| true) {
        let centre = shell.iter().map(|&point| points[point]).sum::<Vec3>() / shell.len() as f32;
        for point in shell {
            centres[point] = centre;
        }
    }
    let cone = |&face: &[u32; 3]| {
        let first = face[0] as usize;
        area_normal(corners(points, face)).dot(points[first] - centres[first])
    };
    triangles.iter().map(cone).sum()
}
