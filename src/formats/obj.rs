//! Wavefront OBJ, with its MTL files.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3};

use super::{Parsed, disk, limits};
use crate::geometry::{point_normals, weld};
use crate::outfit::{AlphaMode, Material, Mesh, Model, Source, Texture};
use crate::rig::{Bone, Skeleton, Skin, Transform};

/// Copies of one OBJ position are equal, so welding needs only to be above rounding.
const SAME_POSITION: f32 = 1e-6;

/// The material libraries and pictures that an OBJ names.
pub(super) struct Named(pub Vec<PathBuf>);

impl Named {
    pub fn of(model: &Model) -> Option<&Self> {
        model.source.as_ref()?.0.downcast_ref()
    }
}

/// Reads the files that an OBJ names, noting each and whether it was missing.
struct SideFiles<'a> {
    folder: Option<&'a Path>,
    files: RefCell<Vec<PathBuf>>,
    warnings: RefCell<Vec<String>>,
}

impl SideFiles<'_> {
    /// Reads a file, or notes a warning that calls it `what`.
    fn read(&self, what: &str, name: &str) -> Option<Vec<u8>> {
        let found = disk::locate(self.folder?, name).and_then(|path| {
            self.files.borrow_mut().push(path.clone());
            disk::read_regular(&path)
        });
        let warn = |cause| self.warnings.borrow_mut().push(format!("{what} \"{name}\": {cause}"));
        found.map_err(warn).ok()
    }

    fn material(&self, source: &tobj::Material) -> Material {
        let texture = |line: &Option<String>| {
            // Options such as `-bm 1.0` come before the file's name.
            let line = line.as_deref()?;
            let name = if line.starts_with('-') { line.rsplit(' ').next()? } else { line };
            Some(Texture {
                name: name.to_owned(),
                bytes: self.read("texture", name)?.into(),
                uv_transform: Affine2::IDENTITY,
                repeats: true,
                pixelated: false,
            })
        };
        let base_texture = texture(&source.diffuse_texture);
        let diffuse = source.diffuse.filter(|_| base_texture.is_none()).map(Vec3::from);
        let colour = diffuse.filter(|colour| colour.is_finite()).unwrap_or(Vec3::ONE);
        let alpha = source.dissolve.filter(|alpha| (0.0..1.0).contains(alpha));
        Material {
            name: source.name.clone(),
            base_colour: colour.clamp(Vec3::ZERO, Vec3::ONE).extend(alpha.unwrap_or(1.0)),
            base_texture,
            normal_texture: texture(&source.normal_texture),
            alpha_mode: alpha.map_or(AlphaMode::Opaque, |_| AlphaMode::Blend),
            double_sided: true,
            ..Material::default()
        }
    }
}

/// Reads an OBJ file's bytes. Each object becomes a rigid mesh on a bone of its name.
pub(super) fn parse(bytes: &[u8], folder: Option<&Path>) -> Parsed<Model> {
    let side_files = SideFiles { folder, files: RefCell::default(), warnings: RefCell::default() };
    let options = tobj::LoadOptions {
        single_index: true,
        triangulate: true,
        ignore_points: true,
        ignore_lines: true,
    };
    let library = |name: &Path| {
        let bytes =
            side_files.read("material library", &name.to_string_lossy()).unwrap_or_default();
        tobj::load_mtl_buf(&mut tidied(&bytes).as_bytes())
    };
    let (objects, materials) = tobj::load_obj_buf(&mut tidied(bytes).as_bytes(), &options, library)
        .map_err(|error| format!("is not a readable OBJ file: {error}"))?;
    let materials: Vec<Arc<Material>> =
        materials.iter().flatten().map(|source| Arc::new(side_files.material(source))).collect();
    let plain = Arc::new(Material { double_sided: true, ..Material::default() });

    let objects: Vec<_> = objects.iter().filter(|found| !found.mesh.indices.is_empty()).collect();
    let vertices: usize = objects.iter().map(|object| object.mesh.positions.len() / 3).sum();
    if objects.is_empty() {
        return Err("holds no faces".into());
    } else if objects.len() > limits::MESHES || vertices > limits::VERTICES {
        let meshes = limits::MESHES;
        let vertices = limits::VERTICES;
        return Err(format!("is over the limit of {meshes} meshes or {vertices} vertices"));
    }
    let mut bones = Vec::<Bone>::new();
    let mut meshes = Vec::new();
    for object in objects {
        let name = object.name.clone();
        if bones.last().is_none_or(|last| last.name != name) {
            let name = name.clone();
            bones.push(Bone { name, parent: None, rest: Transform::IDENTITY, is_joint: false });
        }
        let material = object.mesh.material_id.and_then(|index| materials.get(index));
        let material = material.unwrap_or(&plain).clone();
        meshes.push(Mesh { name, material, ..mesh(&object.mesh, bones.len() - 1)? });
    }
    Ok(Model {
        skeleton: Skeleton::new(bones, Vec::new()).map_err(|error| error.to_string())?,
        meshes,
        warnings: side_files.warnings.take(),
        source: Some(Source(Arc::new(Named(side_files.files.take())))),
        ..Model::default()
    })
}

/// A file's text as UTF-8, with no byte-order mark and with continued lines joined.
fn tidied(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes).replace("\r\n", "\n").replace('\r', "\n");
    text.trim_start_matches('\u{feff}').replace("\\\n", " ")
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
    let triangles = source.indices.as_chunks::<3>().0.to_vec();
    let mut normals = triples(&source.normals);
    if normals.is_empty() {
        normals = smooth_normals(&positions, &triangles);
    }
    let uvs = source.texcoords.as_chunks::<2>().0.iter().map(|&[u, v]| Vec2::new(u, 1.0 - v));
    Ok(Mesh {
        normals: normals.iter().map(|normal| normal.normalize_or(Vec3::Y)).collect(),
        uvs: if uvs.len() == count { uvs.collect() } else { Vec::new() },
        colours: triples(&source.vertex_color).iter().map(|colour| colour.extend(1.0)).collect(),
        skin: Skin::rigid(bone, count),
        positions,
        triangles,
        ..Mesh::default()
    })
}

/// A normal for each vertex, smooth across UV seams too.
fn smooth_normals(positions: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Vec3> {
    let reach = positions.iter().fold(1.0_f32, |most, at| most.max(at.abs().max_element()));
    let point_of = weld(positions, SAME_POSITION * reach);
    let mut points = vec![Vec3::ZERO; positions.len()];
    for (&point, &at) in point_of.iter().zip(positions) {
        points[point as usize] = at;
    }
    let welded: Vec<_> = triangles.iter().map(|face| face.map(|v| point_of[v as usize])).collect();
    let normals = point_normals(&points, &welded);
    point_of.iter().map(|&point| normals[point as usize]).collect()
}
