//! Each material's faces on each shown node, as a mesh.

use glam::{Affine3A, Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::blend_shapes::BlendShapes;
use super::materials::{self, Materials};
use super::nodes::NodeTree;
use super::{Budget, convert, skins};
use crate::formats::{Parsed, limits, polygons};
use crate::outfit::{Mesh, Morph, linear_from_srgb};
use crate::rig::{Joint, Skin};

/// Reads the meshes of every node that is shown, and adds their morph slots to `shapes`.
pub(super) fn read(
    tree: &NodeTree,
    shapes: &mut BlendShapes,
    materials: &mut Materials,
    budget: &mut Budget,
    warnings: &mut Vec<String>,
) -> Parsed<Vec<Mesh>> {
    let world_from_bones = tree.world_from_bones()?;
    let mut meshes = Vec::new();
    let mut vertices = 0;
    let mut triangles = 0;
    for bone in shown_mesh_bones(tree, warnings) {
        let node = tree.nodes[bone];
        let Some(source) = &node.mesh else { continue };
        let name = &tree.bones[tree.authored(bone)].name;
        let in_mesh = |cause: String| format!("mesh \"{name}\": {cause}");
        let mut warn = |warning: String| warnings.push(in_mesh(warning));
        if source.num_point_faces + source.num_line_faces > 0 {
            warn("its points and lines are left out".into());
        }
        // Each triangle has three corners, and each control point a position.
        budget.spend(3 * (source.num_triangles + source.vertices.len()))?;
        let points = ControlPoints {
            positions: source.vertices.iter().map(|&position| convert::vec3(position)).collect(),
            skin: skins::read(tree, bone, source, &mut warn).map_err(in_mesh)?,
            morphs: shapes.add(bone, source, budget).map_err(in_mesh)?,
        };
        if !convert::are_in_range(bytemuck::cast_slice(&points.positions)) {
            return Err(in_mesh("has a position that is NaN, infinite or absurdly large".into()));
        }
        for part in source.material_parts.iter().filter(|part| part.num_triangles > 0) {
            let material = materials::of_part(tree.nodes[tree.authored(bone)], source, part);
            let uvs = materials::uv_set(source, material);
            let faces = Faces::read(source, part, uvs, &points.positions).map_err(in_mesh)?;
            vertices += faces.vertices.len();
            triangles += faces.triangles.len();
            limits::require_meshes_within(meshes.len() + 1, vertices, triangles)?;
            budget.spend(6 * faces.vertices.len() * points.morphs.len())?;

            let mut mesh = points.mesh(faces, source);
            if !mesh.is_skinned {
                mesh.skin = Skin::rigid(bone, mesh.positions.len());
                if node.has_geometry_transform {
                    let node_from_mesh = convert::affine(&node.geometry_to_node);
                    mesh.skin.joints[0].bone_from_mesh = node_from_mesh;
                }
            }
            budget.spend(mesh.skin.joints.len() * size_of::<Joint>() / size_of::<f32>())?;
            face_outward(&mut mesh, &world_from_bones).map_err(in_mesh)?;
            meshes.push(Mesh { name: name.clone(), material: materials.get(material), ..mesh });
        }
    }
    Ok(meshes)
}

/// The bones whose meshes are read. If every mesh is hidden, the file was exported from a scene in
/// which it was out of the way, and all are read.
fn shown_mesh_bones(tree: &NodeTree, warnings: &mut Vec<String>) -> Vec<usize> {
    let has_faces =
        |&bone: &usize| tree.nodes[bone].mesh.as_ref().is_some_and(|mesh| !mesh.faces.is_empty());
    let (hidden, shown): (Vec<usize>, Vec<usize>) =
        (0..tree.bones.len()).filter(has_faces).partition(|&bone| tree.is_hidden(bone));
    if shown.is_empty() {
        return hidden;
    }
    if !hidden.is_empty() {
        let names: Vec<&str> = hidden.iter().map(|&bone| tree.bones[bone].name.as_str()).collect();
        warnings.push(format!("its hidden meshes are left out: {}", names.join(", ")));
    }
    shown
}

/// Turns the winding round if the mesh is mirrored on its way to the world. Fails if any joint
/// would take a vertex absurdly far.
fn face_outward(mesh: &mut Mesh, world_from_bones: &[Affine3A]) -> Parsed<()> {
    let world = |joint: &Joint| world_from_bones[joint.bone] * joint.bone_from_mesh;
    let reach = mesh.positions.iter().fold(Vec3::ZERO, |most, at| most.max(at.abs()));
    for world in mesh.skin.joints.iter().map(world) {
        let furthest = world.matrix3.abs() * reach + Vec3::from(world.translation).abs();
        if !convert::are_in_range(&furthest.to_array()) {
            return Err("has absurdly large positions".into());
        }
    }
    let first = &mesh.skin.joints[mesh.skin.weights[0].heaviest().unwrap_or(0)];
    if world(first).matrix3.determinant() < 0.0 {
        for triangle in &mut mesh.triangles {
            triangle.swap(1, 2);
        }
    }
    Ok(())
}

/// What FBX holds for each point of a mesh, which all the corners that meet there share.
struct ControlPoints {
    positions: Vec<Vec3>,
    skin: Option<Skin>,
    morphs: Vec<Morph>,
}

impl ControlPoints {
    /// A mesh with no name or material yet, and no skin unless it has weights.
    fn mesh(&self, faces: Faces, source: &ufbx::Mesh) -> Mesh {
        let Faces { vertices, triangles, has_uvs } = faces;
        let positions = at_vertices(&self.positions, &vertices);
        let mut normals: Vec<Vec3> = vertices.iter().map(|vertex| vertex.normal).collect();
        if normals.contains(&Vec3::ZERO) {
            let smooth = polygons::smooth_normals(&positions, &triangles);
            for (normal, smooth) in normals.iter_mut().zip(smooth) {
                *normal = normal.normalize_or(smooth);
            }
        }
        let skin = self.skin.as_ref().map(|skin| Skin {
            joints: skin.joints.clone(),
            weights: at_vertices(&skin.weights, &vertices),
        });
        let morph = |morph: &Morph| Morph {
            name: morph.name.clone(),
            positions: at_vertices(&morph.positions, &vertices),
            normals: at_vertices(&morph.normals, &vertices),
            ..*morph
        };
        let coloured = vertices.iter().filter(|_| source.vertex_color.exists);
        Mesh {
            uvs: vertices.iter().filter(|_| has_uvs).map(|vertex| vertex.uv).collect(),
            colours: coloured.map(|vertex| linear_colour(vertex.colour)).collect(),
            morphs: self.morphs.iter().map(morph).collect(),
            is_skinned: skin.is_some(),
            skin: skin.unwrap_or_default(),
            positions,
            normals,
            triangles,
            ..Mesh::default()
        }
    }
}

/// The value of each vertex's control point. An empty list gives an empty one.
fn at_vertices<T: Clone>(of_points: &[T], vertices: &[Vertex]) -> Vec<T> {
    vertices.iter().filter_map(|vertex| of_points.get(vertex.point as usize)).cloned().collect()
}

/// A vertex colour in linear light. FBX holds the sRGB bytes that the artist painted, over 255.
fn linear_colour(srgb: Vec4) -> Vec4 {
    let linear = |channel: f32| linear_from_srgb((channel * 255.0).round() as u8);
    srgb.truncate().map(linear).extend(srgb.w.clamp(0.0, 1.0))
}

/// A control point with one corner's attributes. Corners that agree in all of them are one vertex.
struct Vertex {
    point: u32,
    /// A unit vector, or zero if the file gives none.
    normal: Vec3,
    uv: Vec2,
    colour: Vec4,
}

impl Vertex {
    /// The vertex at a corner. Exporters mark a corner that lacks an attribute with a bad index.
    fn at(source: &ufbx::Mesh, uvs: &ufbx::VertexVec2, corner: usize) -> Parsed<Self> {
        fn value<T: Copy>(values: &[T], indices: &[u32], corner: usize) -> Option<T> {
            values.get(*indices.get(corner)? as usize).copied()
        }
        let count = source.vertices.len();
        let point = source.vertex_indices.get(corner).filter(|&&point| (point as usize) < count);
        let Some(&point) = point else {
            return Err(format!("an index is out of range: there are {count} vertices"));
        };
        let normal = value(&source.vertex_normal.values, &source.vertex_normal.indices, corner);
        let colour = value(&source.vertex_color.values, &source.vertex_color.indices, corner);
        let uv = value(&uvs.values, &uvs.indices, corner);
        let uv = uv.map(|uv| polygons::flip_v(Vec2::new(uv.x as f32, uv.y as f32)));
        Ok(Self {
            point,
            normal: normal.map_or(Vec3::ZERO, |normal| convert::vec3(normal).normalize_or_zero()),
            uv: uv.filter(|uv| uv.is_finite()).unwrap_or_default(),
            colour: colour.map(convert::vec4).filter(|rgba| rgba.is_finite()).unwrap_or(Vec4::ONE),
        })
    }

    /// Every field, as something that can be hashed.
    fn bits(&self) -> [u32; 10] {
        let [x, y, z] = self.normal.to_array().map(f32::to_bits);
        let [u, v] = self.uv.to_array().map(f32::to_bits);
        let [red, green, blue, alpha] = self.colour.to_array().map(f32::to_bits);
        [self.point, x, y, z, u, v, red, green, blue, alpha]
    }
}

/// The faces of one material, with their vertices in the order in which they are first used.
struct Faces {
    vertices: Vec<Vertex>,
    triangles: Vec<[u32; 3]>,
    has_uvs: bool,
}

impl Faces {
    fn read(
        source: &ufbx::Mesh,
        part: &ufbx::MeshPart,
        uvs: &ufbx::VertexVec2,
        points: &[Vec3],
    ) -> Parsed<Self> {
        let mut faces = Self { vertices: Vec::new(), triangles: Vec::new(), has_uvs: uvs.exists };
        let mut index_of: FxHashMap<[u32; 10], u32> = FxHashMap::default();
        let mut positions = Vec::new();
        let mut polygon = Vec::new();
        let own = part.face_indices.iter().filter_map(|&face| source.faces.get(face as usize));
        for face in own.filter(|face| face.num_indices >= 3) {
            polygon.clear();
            for corner in (face.index_begin as usize..).take(face.num_indices as usize) {
                let vertex = Vertex::at(source, uvs, corner)?;
                polygon.push(*index_of.entry(vertex.bits()).or_insert_with(|| {
                    positions.push(points[vertex.point as usize]);
                    faces.vertices.push(vertex);
                    positions.len() as u32 - 1
                }));
            }
            polygons::triangulate(&polygon, &positions, &mut faces.triangles);
        }
        Ok(faces)
    }
}
