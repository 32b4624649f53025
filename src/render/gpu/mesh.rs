//! One mesh on the GPU, as `mesh.vert` reads it. Posing it rewrites one small table and no vertex.

use glam::{Affine3A, Mat4, Vec2, Vec3, Vec4};
use glow::HasContext;

use super::cloth::{CLOTH_WIDTHS, cloth_vertices};
use super::objects::{Buffer, DataTexture, VertexArray};
use super::program::Program;
use super::{Gl, TextureUnit};
use crate::Result;
use crate::geometry::Bounds;
use crate::outfit::Mesh;
use crate::pose::Wrinkles;
use crate::rig::Pose;

/// A joint's entries in the pose table: the three rows of its matrix.
const ENTRIES_PER_JOINT: usize = 3;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Vertex {
    position: Vec3,
    normal: Vec3,
    tangent: [f32; 4],
    uv: Vec2,
    colour: [f32; 4],
    /// Where the vertex's weights start in the weights table, and how many there are.
    weights: [f32; 2],
}

/// The floats in each field of [`Vertex`], in the order of the shader's locations.
const VERTEX_WIDTHS: [i32; 6] = [3, 3, 4, 2, 4, 2];

/// A piece's hinges, and what each vertex of one of its meshes feels of them.
struct ClothBuffer {
    wrinkles: Wrinkles,
    /// Never read, but the vertex array refers to it.
    _vertices: Buffer,
}

/// One mesh's buffers and tables.
pub(super) struct GpuMesh {
    gl: Gl,
    array: VertexArray,
    /// Never read, but the vertex array refers to it.
    _vertices: Buffer,
    /// One value from 0 to 1 for each vertex, for when the mesh is a heat map.
    heat: Buffer,
    /// Present for a mesh that wrinkles.
    cloth: Option<ClothBuffer>,
    triangles: Buffer,
    triangle_count: usize,
    /// A joint and its weight for every influence of every vertex.
    weights: DataTexture,
    /// For each morph target, each vertex's offset and its normal's.
    morphs: DataTexture,
    /// Each joint's entries, each hinge's turn, then the index and the weight of each target in
    /// use.
    pose: DataTexture,
    /// What `pose` holds, kept so that posing allocates nothing.
    pose_entries: Vec<Vec4>,
    first_morph_entry: usize,
    /// For each joint, a box in the mesh's space round the vertices that the joint moves most.
    joint_bounds: Vec<Bounds>,
    /// A loose box round the mesh as it was last posed.
    pub bounds: Bounds,
}

impl GpuMesh {
    /// Uploads a mesh. `cloth` is how the mesh's piece wrinkles, and each vertex's point on that
    /// piece.
    pub fn new(gl: &Gl, mesh: &Mesh, cloth: Option<(&Wrinkles, &[u32])>) -> Result<Self> {
        // Pack the vertices and the tables.
        let mut weights = Vec::new();
        let mut joint_bounds = vec![Bounds::EMPTY; mesh.skin.joints.len()];
        let vertex = |(index, &position): (usize, &Vec3)| {
            let own = &mesh.skin.weights[index];
            let start = weights.len();
            weights.extend(
                own.iter().map(|(joint, weight)| Vec4::new(joint as f32, weight, 0.0, 0.0)),
            );
            if let Some(joint) = own.heaviest() {
                joint_bounds[joint] = joint_bounds[joint].join(Bounds::of([position]));
            }
            Vertex {
                position,
                normal: mesh.normals.get(index).copied().unwrap_or_default(),
                tangent: mesh.tangents.get(index).copied().unwrap_or_default().into(),
                uv: mesh.uvs.get(index).copied().unwrap_or_default(),
                colour: mesh.colours.get(index).copied().unwrap_or(Vec4::ONE).into(),
                weights: [start as f32, own.iter().len() as f32],
            }
        };
        let vertices: Vec<Vertex> = mesh.positions.iter().enumerate().map(vertex).collect();
        let morphs: Vec<Vec4> = (mesh.morphs.iter())
            .flat_map(|morph| {
                (0..vertices.len()).map(move |v| [morph.positions.get(v), morph.normals.get(v)])
            })
            .flatten()
            .map(|offset| offset.copied().unwrap_or_default().extend(0.0))
            .collect();
        let hinges = cloth.map_or(0, |(wrinkles, _)| wrinkles.flex.hinges.len());
        let first_morph_entry = mesh.skin.joints.len() * ENTRIES_PER_JOINT + hinges;
        let pose_entries = vec![Vec4::ZERO; first_morph_entry + mesh.morphs.len()];

        // Upload them, and tell the vertex array where each attribute is.
        let array = VertexArray::new(gl)?;
        let heat = Buffer::new(gl, &vec![0_f32; vertices.len()])?;
        let vertices = Buffer::new(gl, &vertices)?;
        let triangles = Buffer::new(gl, &mesh.triangles)?;
        array.feed(&vertices, 0, &VERTEX_WIDTHS);
        array.feed(&heat, VERTEX_WIDTHS.len() as u32, &[1]);
        let upload_cloth = |(wrinkles, points): (&Wrinkles, &[u32])| {
            let buffer = Buffer::new(gl, &cloth_vertices(wrinkles, mesh, points))?;
            array.feed(&buffer, VERTEX_WIDTHS.len() as u32 + 1, &CLOTH_WIDTHS);
            Ok(ClothBuffer { wrinkles: wrinkles.clone(), _vertices: buffer })
        };
        let cloth = cloth.map(upload_cloth).transpose()?;
        triangles.bind(glow::ELEMENT_ARRAY_BUFFER);
        Ok(Self {
            gl: gl.clone(),
            array,
            _vertices: vertices,
            heat,
            cloth,
            triangles,
            triangle_count: mesh.triangles.len(),
            weights: DataTexture::new(gl, &weights)?,
            morphs: DataTexture::new(gl, &morphs)?,
            pose: DataTexture::new(gl, &pose_entries)?,
            pose_entries,
            first_morph_entry,
            joint_bounds,
            bounds: Bounds::EMPTY,
        })
    }

    /// Replaces the triangles that are drawn, as when masks are switched on.
    pub fn set_triangles(&mut self, triangles: &[[u32; 3]]) {
        self.triangles.write(triangles);
        self.triangle_count = triangles.len();
    }

    pub fn set_heat(&mut self, values: &[f32]) {
        self.heat.write(values);
    }

    /// Rewrites the pose table and the bounds. `mesh` must be the one that was uploaded.
    pub fn set_pose(&mut self, mesh: &Mesh, palette: impl Iterator<Item = Affine3A>, pose: &Pose) {
        self.pose_entries.clear();
        self.bounds = Bounds::EMPTY;
        for (world_from_mesh, own) in palette.zip(&self.joint_bounds) {
            let matrix = Mat4::from(world_from_mesh);
            self.pose_entries.extend([matrix.row(0), matrix.row(1), matrix.row(2)]);
            if *own != Bounds::EMPTY {
                let centre = world_from_mesh.transform_point3(own.centre());
                let reach = world_from_mesh.matrix3.abs() * (own.size() / 2.0);
                self.bounds = self.bounds.join(Bounds { min: centre - reach, max: centre + reach });
            }
        }
        let hinges = self.cloth.iter().flat_map(|cloth| &cloth.wrinkles.flex.hinges);
        self.pose_entries.extend(hinges.map(|hinge| hinge.turn(pose).extend(0.0)));
        for (index, morph) in mesh.morphs.iter().enumerate() {
            if morph.weight(pose) != 0.0 {
                self.pose_entries.push(Vec4::new(index as f32, morph.weight(pose), 0.0, 0.0));
            }
        }
        self.pose.write(&self.pose_entries);
    }

    /// Draws with the current program. `fade`, from 0 to 1, multiplies wrinkles and billows.
    pub fn draw(&self, mesh: &Mesh, program: &Program, fade: f32) {
        program
            .set("u_fade", if self.cloth.is_some() { fade } else { 0.0 })
            .set("u_first_hinge_entry", (mesh.skin.joints.len() * ENTRIES_PER_JOINT) as i32)
            .set("u_vertex_count", mesh.positions.len() as i32)
            .set("u_first_morph_entry", self.first_morph_entry as i32)
            .set("u_pose_entries", self.pose_entries.len() as i32);
        self.weights.bind(TextureUnit::Weights);
        self.morphs.bind(TextureUnit::Morphs);
        self.pose.bind(TextureUnit::Pose);
        self.array.bind();
        let corners = 3 * self.triangle_count as i32;
        unsafe { self.gl.draw_elements(glow::TRIANGLES, corners, glow::UNSIGNED_INT, 0) };
    }
}
