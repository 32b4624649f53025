//! Each primitive of each shown node, as a mesh.

use std::sync::Arc;

use glam::{Affine3A, Mat4, Vec2, Vec3, Vec4};
use gltf::json::mesh::{Mode, Primitive};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index};

use super::accessor::{Attributes, Reader};
use super::nodes::NodeTree;
use super::numbers::Numbers;
use super::shared::{OwnVertices, SharedBuffers, renumber_used_vertices};
use super::{entry, extras, is_spare_attribute, materials};
use crate::formats::{Parsed, limits};
use crate::geometry::point_normals;
use crate::outfit::{Material, Mesh, Morph};
use crate::rig::{Joint, MorphSlot, Skin, Weights};

/// The meshes that a file draws.
pub(super) struct SceneMeshes {
    pub meshes: Vec<Mesh>,
    pub own_vertices: OwnVertices,
}

/// Reads every visible mesh of the scene, and adds each node's morph slots to `tree`.
pub(super) fn read(
    reader: &Reader,
    tree: &mut NodeTree,
    materials: &[Arc<Material>],
    warnings: &mut Vec<String>,
) -> Parsed<SceneMeshes> {
    let root = &reader.document.root;
    let shared = SharedBuffers::of(root);
    let mut own_vertices = OwnVertices::default();
    let mut hidden = Vec::new();
    let mut meshes = Vec::new();
    let mut vertices = 0;
    let mut triangles = 0;
    for (index, node) in root.nodes.iter().enumerate() {
        let Some(source) = node.mesh.filter(|_| tree.in_scene[index]) else { continue };
        if tree.hidden[index] {
            hidden.push(format!("\"{}\"", tree.bones[tree.bone_of_node[index]].name));
            continue;
        }
        let source = entry(&root.meshes, source.value(), "mesh")?;
        add_morph_slots(reader, tree, index, source)?;
        let name = &tree.bones[tree.bone_of_node[index]].name;
        let in_mesh = |cause: String| format!("mesh \"{name}\": {cause}");
        let joints = node.skin.map(|skin| joints(reader, tree, skin));
        let joints = joints.transpose().map_err(in_mesh)?;
        let primitives =
            PrimitiveReader { reader, tree, materials, shared: &shared, node: index, joints };
        for (number, primitive) in source.primitives.iter().enumerate() {
            let mut warn = |warning: String| warnings.push(in_mesh(warning));
            let read = primitives.read(primitive, &mut warn).map_err(in_mesh)?;
            let Some(ReadPrimitive { mesh, own }) = read else { continue };
            own_vertices.extend(own.map(|own| ((index, number), own)));
            vertices += mesh.positions.len();
            triangles += mesh.triangles.len();
            meshes.push(Mesh { name: name.clone(), origin: Some((index, number)), ..mesh });
            for (count, limit, what) in [
                (vertices, limits::VERTICES, "vertices"),
                (triangles, limits::TRIANGLES, "triangles"),
                (meshes.len(), limits::MESHES, "meshes"),
            ] {
                if count > limit {
                    return Err(format!("has more than {limit} {what}, which is the limit"));
                }
            }
        }
    }
    if !hidden.is_empty() {
        let hidden = hidden.join(", ");
        if meshes.is_empty() && root.animations.is_empty() {
            return Err(format!("KHR_node_visibility hides all its meshes: {hidden}"));
        }
        warnings.push(format!(
            "KHR_node_visibility hides {hidden}, and a hidden mesh is not checked, fitted or written"
        ));
    }
    warnings.dedup();
    Ok(SceneMeshes { meshes, own_vertices })
}

/// Adds a slot for each morph target of a node's mesh. All its primitives share the slots.
fn add_morph_slots(
    reader: &Reader,
    tree: &mut NodeTree,
    node: usize,
    mesh: &json::Mesh,
) -> Parsed<()> {
    let targets =
        mesh.primitives.iter().map(|primitive| primitive.targets.as_ref().map_or(0, Vec::len));
    let count = targets.max().unwrap_or(0);
    reader.spend((count + mesh.primitives.len()) * size_of::<MorphSlot>())?;
    if count == 0 {
        return Ok(());
    }
    // Older VRM exporters put the names on the primitive.
    let names = [&mesh.extras, &mesh.primitives[0].extras].map(extras);
    let rest = reader.document.root.nodes[node].weights.as_ref().or(mesh.weights.as_ref());
    let first = tree.morphs.len();
    let bone = tree.bone_of_node[node];
    for target in 0..count {
        let name = names.iter().find_map(|extras| extras["targetNames"][target].as_str());
        let unnamed = || format!("{}_{target}", tree.bones[bone].name);
        let rest = rest.and_then(|weights| weights.get(target).copied()).unwrap_or(0.0);
        if rest.abs() > limits::COORDINATE {
            return Err("has an absurdly large morph weight".into());
        }
        tree.morphs.push(MorphSlot { name: name.map_or_else(unnamed, str::to_owned), bone, rest });
    }
    tree.slots_of_node[node] = first..tree.morphs.len();
    Ok(())
}

/// A skin's joints, with their inverse bind matrices.
fn joints(reader: &Reader, tree: &NodeTree, skin: Index<json::Skin>) -> Parsed<Vec<Joint>> {
    let skin = entry(&reader.document.root.skins, skin.value(), "skin")?;
    let matrices = match skin.inverse_bind_matrices {
        Some(accessor) => (reader.floats(accessor.value()))
            .and_then(|numbers| {
                numbers.into(|matrix| Affine3A::from_mat4(Mat4::from_cols_array(&matrix)))
            })
            .map_err(|why| format!("its list of inverse bind matrices {why}"))?,
        None => vec![Affine3A::IDENTITY; skin.joints.len()],
    };
    if matrices.len() < skin.joints.len() || skin.joints.is_empty() {
        let joints = skin.joints.len();
        let matrices = matrices.len();
        return Err(format!("its skin has {joints} joints and {matrices} inverse bind matrices"));
    }
    let joint = |(node, bone_from_mesh): (&Index<json::Node>, Affine3A)| Joint {
        bone: tree.bone_of_node[node.value()],
        bone_from_mesh,
    };
    Ok(skin.joints.iter().zip(matrices).map(joint).collect())
}

/// A primitive as a mesh with no name yet.
struct ReadPrimitive {
    mesh: Mesh,
    /// The vertices that it took from a buffer that it shares, if it shares one.
    own: Option<Vec<u32>>,
}

/// Reads the primitives of one node's mesh.
struct PrimitiveReader<'a> {
    reader: &'a Reader<'a>,
    tree: &'a NodeTree,
    materials: &'a [Arc<Material>],
    shared: &'a SharedBuffers,
    node: usize,
    /// The joints of the node's skin, if it has one.
    joints: Option<Vec<Joint>>,
}

impl PrimitiveReader<'_> {
    /// Gives `None` for a primitive with no triangles.
    fn read(
        &self,
        primitive: &Primitive,
        warn: &mut impl FnMut(String),
    ) -> Parsed<Option<ReadPrimitive>> {
        let Valid(mode @ (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)) =
            primitive.mode
        else {
            warn("its points and lines are left out".into());
            return Ok(None);
        };
        let (material, uv_set) = match primitive.material.map(|index| index.value()) {
            Some(index) => (
                entry(self.materials, index, "material")?.clone(),
                materials::uv_set(&self.reader.document.root.materials[index]),
            ),
            None => (Arc::default(), 0),
        };
        let uv_name = format!("TEXCOORD_{uv_set}");
        let mut data = self.reader.attributes(primitive, |name| {
            !is_spare_attribute(name) || name == uv_name || name == "COLOR_0"
        })?;
        let Some(mut positions) = data.take("POSITION") else { return Ok(None) };
        let count = positions.count();
        if count > limits::VERTICES {
            return Err(format!("has more than {} vertices, which is the limit", limits::VERTICES));
        }
        if let Some((name, odd)) = data.named.iter().find(|(_, numbers)| numbers.count() != count) {
            return Err(format!("has {count} positions but {} of {name}", odd.count()));
        }
        let mut triangles = self.triangles(primitive, mode, &mut data, count)?;
        if triangles.is_empty() {
            return Ok(None);
        }
        let is_shared = self.shared.has(&self.reader.document.root, primitive);
        let own = is_shared.then(|| renumber_used_vertices(&mut triangles));
        if let Some(own) = &own {
            positions.keep_only(own);
            for (_, numbers) in &mut data.named {
                numbers.keep_only(own);
            }
        }
        let morphs = self.morphs(primitive, count, own.as_deref())?;
        let count = positions.count();
        let positions = positions.into(Vec3::from).map_err(|why| format!("its POSITION {why}"))?;
        let mut normals =
            optional(&mut data, "NORMAL", |normal| Vec3::from(normal).normalize_or(Vec3::Y))?;
        if normals.is_empty() {
            normals = point_normals(&positions, &triangles);
        }
        let skin = self.read_skin(&mut data, count, warn)?;
        let is_skinned = skin.is_some();
        let skin = skin.unwrap_or_else(|| Skin::rigid(self.tree.bone_of_node[self.node], count));
        if self.is_mirrored(&skin, &positions)? {
            for triangle in &mut triangles {
                triangle.swap(1, 2);
            }
        }
        let mesh = Mesh {
            tangents: optional(&mut data, "TANGENT", Vec4::from)?,
            uvs: optional(&mut data, &uv_name, Vec2::from)?,
            colours: data.take("COLOR_0").map(colours).transpose()?.unwrap_or_default(),
            morphs,
            positions,
            normals,
            triangles,
            skin,
            is_skinned,
            material,
            ..Mesh::default()
        };
        Ok(Some(ReadPrimitive { mesh, own }))
    }

    /// A primitive's list, strip or fan as plain triangles, with every index checked.
    fn triangles(
        &self,
        primitive: &Primitive,
        mode: Mode,
        data: &mut Attributes,
        vertices: usize,
    ) -> Parsed<Vec<[u32; 3]>> {
        let (corners, mode) = match (data.draco_corners.take(), primitive.indices) {
            (Some(corners), _) => (corners, Mode::Triangles),
            (_, Some(accessor)) => {
                let corners = self.reader.indices(accessor.value());
                (corners.map_err(|why| format!("its index list {why}"))?, mode)
            }
            _ => ((0..vertices as u32).collect(), mode),
        };
        if let Some(index) = corners.iter().max().filter(|&&most| most as usize >= vertices) {
            return Err(format!("index {index} is out of range: there are {vertices} vertices"));
        }
        let runs = corners.windows(3);
        let has_area = |&[a, b, c]: &[u32; 3]| a != b && b != c && c != a;
        Ok(match mode {
            Mode::TriangleStrip => runs
                .enumerate()
                .map(|(i, run)| [run[0], run[1 + i % 2], run[2 - i % 2]])
                .filter(has_area)
                .collect(),
            Mode::TriangleFan => runs.map(|run| [run[1], run[2], corners[0]]).collect(),
            _ => corners.as_chunks().0.to_vec(),
        })
    }

    /// The weights of `count` vertices, from every set of four, or `None` if the mesh is not
    /// skinned.
    fn read_skin(
        &self,
        data: &mut Attributes,
        count: usize,
        warn: &mut impl FnMut(String),
    ) -> Parsed<Option<Skin>> {
        let Some(joints) = &self.joints else { return Ok(None) };
        let mut sets = Vec::new();
        loop {
            let indices = optional(data, &format!("JOINTS_{}", sets.len()), |four: [f32; 4]| four)?;
            let weights =
                optional(data, &format!("WEIGHTS_{}", sets.len()), |four: [f32; 4]| four)?;
            if indices.is_empty() || weights.is_empty() {
                break;
            }
            sets.push((indices, weights));
        }
        if sets.is_empty() {
            warn("has a skin but no weights, so it is taken as rigid".into());
            return Ok(None);
        }
        self.reader.spend(joints.len() * size_of::<Joint>() / size_of::<f32>())?;
        let mut weightless = 0;
        let mut weights = Vec::with_capacity(count);
        for vertex in 0..count {
            let pairs = sets
                .iter()
                .flat_map(|(indices, weights)| indices[vertex].into_iter().zip(weights[vertex]));
            let own =
                Weights::new(pairs.map(|(joint, w)| (joint as usize, w.min(limits::COORDINATE))));
            if let Some((joint, _)) = own.iter().find(|&(joint, _)| joint >= joints.len()) {
                let joints = joints.len();
                return Err(format!("joint {joint} is out of range: its skin has {joints}"));
            }
            weightless += usize::from(own.heaviest().is_none());
            weights.push(if own.heaviest().is_some() { own } else { Weights::only(0) });
        }
        if weightless > 0 {
            let bone = &self.tree.bones[joints[0].bone].name;
            warn(format!("{weightless} vertices have no weight, so they follow \"{bone}\""));
        }
        Ok(Some(Skin { joints: joints.clone(), weights }))
    }

    /// Whether the mesh is mirrored on its way to the world, which turns its winding round. Fails
    /// if any joint would take a vertex absurdly far.
    fn is_mirrored(&self, skin: &Skin, positions: &[Vec3]) -> Parsed<bool> {
        let world = |joint: &Joint| self.tree.world_from_bone[joint.bone] * joint.bone_from_mesh;
        let reach = positions.iter().fold(Vec3::ZERO, |most, at| most.max(at.abs()));
        let is_near = |joint: &Joint| {
            let world = world(joint);
            let furthest = world.matrix3.abs() * reach + Vec3::from(world.translation).abs();
            furthest.cmple(Vec3::splat(limits::COORDINATE)).all()
        };
        if !skin.joints.iter().all(is_near) {
            return Err("has absurdly large positions".into());
        }
        let first = &skin.joints[skin.weights[0].heaviest().unwrap_or(0)];
        Ok(world(first).matrix3.determinant() < 0.0)
    }

    /// The morph targets of a primitive with `count` vertices in the file, for its `own` vertices
    /// if it shares them.
    fn morphs(
        &self,
        primitive: &Primitive,
        count: usize,
        own: Option<&[u32]>,
    ) -> Parsed<Vec<Morph>> {
        let offsets = |accessor: Index<json::Accessor>| {
            let offsets =
                self.reader.floats(accessor.value()).and_then(|numbers| numbers.into(Vec3::from));
            let is_near = |offset: &Vec3| offset.abs().max_element() <= limits::COORDINATE;
            match offsets.map_err(|why| format!("a morph target {why}"))? {
                offsets if offsets.len() == count && offsets.iter().all(is_near) => Ok(match own {
                    Some(own) => own.iter().map(|&vertex| offsets[vertex as usize]).collect(),
                    None => offsets,
                }),
                _ => Err("a morph target does not fit the mesh".to_owned()),
            }
        };
        let kept = own.map_or(count, <[u32]>::len);
        let still = || self.reader.spend(3 * kept).map(|()| vec![Vec3::ZERO; kept]);
        let morph = |(target, slot): (&json::mesh::MorphTarget, usize)| {
            Ok(Morph {
                name: self.tree.morphs[slot].name.clone(),
                slot: Some(slot),
                rest: self.tree.morphs[slot].rest,
                positions: target.positions.map_or_else(still, offsets)?,
                normals: target.normals.map_or(Ok(Vec::new()), offsets)?,
            })
        };
        let slots = self.tree.slots_of_node[self.node].clone();
        primitive.targets.iter().flatten().zip(slots).map(morph).collect()
    }
}

/// Takes an attribute and makes each element into a vector. Empty if the primitive lacks it.
fn optional<const N: usize, T>(
    data: &mut Attributes,
    name: &str,
    make: impl Fn([f32; N]) -> T,
) -> Parsed<Vec<T>> {
    let values = data.take(name).map_or(Ok(Vec::new()), |numbers| numbers.into(make));
    values.map_err(|why| format!("its {name} {why}"))
}

fn colours(numbers: Numbers) -> Parsed<Vec<Vec4>> {
    match numbers.width {
        3 => numbers.into(|rgb| Vec3::from(rgb).extend(1.0)),
        _ => numbers.into(Vec4::from).map_err(|why| format!("its COLOR_0 {why}")),
    }
}
