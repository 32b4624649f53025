//! Wavefront OBJ. The `tobj` crate reads the geometry, and `mtl` the materials.

mod mtl;

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::side_files::SideFiles;
use super::{Parsed, limits, polygons};
use crate::outfit::{Material, Mesh, Model};
use crate::rig::{Bone, Skeleton, Skin, Transform};

/// Reads an OBJ file's bytes. Each object becomes a rigid mesh on a bone of its name.
pub(super) fn parse(bytes: &[u8], stem: &str, folder: Option<&Path>) -> Parsed<Model> {
    let side_files = RefCell::new(SideFiles::new(folder, stem, bytes.len()));
    let materials = RefCell::new(Vec::new());
    // tobj is told only the materials' names, and numbers them in the order that they come in.
    let read_libraries = |names: &Path| {
        let found = mtl::read_libraries(&names.to_string_lossy(), &mut side_files.borrow_mut());
        let numbers = found.iter().map(|material| material.name.clone()).zip(0..).collect();
        let stand_ins = vec![tobj::Material::default(); found.len()];
        materials.borrow_mut().extend(found.into_iter().map(Arc::new));
        Ok((stand_ins, numbers))
    };
    let options = tobj::LoadOptions {
        single_index: true,
        triangulate: false,
        ignore_points: true,
        ignore_lines: true,
    };
    let (objects, _) = tobj::load_obj_buf(&mut tidied(bytes).as_bytes(), &options, read_libraries)
        .map_err(|error| format!("is not a readable OBJ file: {error}"))?;
    let materials: Vec<Arc<Material>> = materials.into_inner();
    let plain = Arc::new(Material { double_sided: true, ..Material::default() });

    let mut bones = Vec::<Bone>::new();
    let mut meshes = Vec::new();
    let mut vertices = 0;
    let mut triangles = 0;
    for object in objects.iter().filter(|object| !object.mesh.indices.is_empty()) {
        let name = object.name.clone();
        if bones.last().is_none_or(|last| last.name != name) {
            let name = name.clone();
            bones.push(Bone { name, parent: None, rest: Transform::IDENTITY, is_joint: false });
        }
        let material = object.mesh.material_id.and_then(|index| materials.get(index));
        let material = material.unwrap_or(&plain).clone();
        let mesh = Mesh { name, material, ..mesh(&object.mesh, bones.len() - 1)? };
        vertices += mesh.positions.len();
        triangles += mesh.triangles.len();
        meshes.push(mesh);
        limits::require_meshes_within(meshes.len(), vertices, triangles)?;
    }
    if triangles == 0 {
        return Err("holds no faces".into());
    }
    let skeleton = Skeleton::new(bones, Vec::new()).map_err(|error| error.to_string())?;
    Ok(side_files.into_inner().attach_to(Model { skeleton, meshes, ..Model::default() }))
}

/// A file's text as UTF-8, with no byte-order mark and with continued lines joined.
fn tidied(bytes: &[u8]) -> String {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    text.replace("\r\n", "\n").replace('\r', "\n").replace("\\\n", " ")
}

fn mesh(source: &tobj::Mesh, bone: usize) -> Parsed<Mesh> {
    let count = source.positions.len() / 3;
    let numbers = [&source.positions, &source.normals, &source.texcoords, &source.vertex_color];
    if !numbers.into_iter().flatten().all(|number| number.abs() <= limits::COORDINATE) {
        return Err("holds a number that is NaN, infinite or absurdly large".into());
    }
    let triples = |numbers: &[f32]| -> Vec<Vec3> {
        let whole = numbers.len() == 3 * count;
        numbers.as_chunks::<3>().0.iter().filter(|_| whole).map(|&xyz| xyz.into()).collect()
    };
    let positions = triples(&source.positions);
    let triangles = triangles(source, &positions);
    let mut normals = triples(&source.normals);
    for normal in &mut normals {
        *normal = normal.normalize_or(Vec3::Y);
    }
    if normals.is_empty() {
        normals = polygons::smooth_normals(&positions, &triangles);
    }
    let uvs = source.texcoords.as_chunks::<2>().0.iter();
    let uvs = uvs.map(|&uv| polygons::flip_v(Vec2::from(uv)));
    Ok(Mesh {
        uvs: if uvs.len() == count { uvs.collect() } else { Vec::new() },
        colours: triples(&source.vertex_color).iter().map(|colour| colour.extend(1.0)).collect(),
        skin: Skin::rigid(bone, count),
        positions,
        normals,
        triangles,
        ..Mesh::default()
    })
}

fn triangles(source: &tobj::Mesh, positions: &[Vec3]) -> Vec<[u32; 3]> {
    // tobj lists the faces' numbers of corners only if some face is not a triangle.
    if source.face_arities.is_empty() {
        return source.indices.as_chunks().0.to_vec();
    }
    let mut triangles = Vec::new();
    let mut corners = source.indices.as_slice();
    for &arity in &source.face_arities {
        if let Some(polygon) = corners.split_off(..arity as usize) {
            polygons::triangulate(polygon, positions, &mut triangles);
        }
    }
    triangles
}
