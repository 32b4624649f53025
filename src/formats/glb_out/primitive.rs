//! One mesh as a glTF primitive.

use bytemuck::cast_slice;
use glam::{Vec3, Vec4};
use serde_json::{Map, Value, json};

use super::buffer::{GlbBuilder, Usage};
use super::materials::{MaterialWriter, uv_sets_needed};
use super::{SourceFile, SourceMaterial, Writer, copy_fields};
use crate::formats::Parsed;
use crate::formats::gltf_in::{Reader, is_spare_attribute};
use crate::outfit::{Material, Mesh};
use crate::rig::Weights;

pub(super) const VARIANTS: &str = "KHR_materials_variants";

impl Writer<'_> {
    /// Adds a mesh's data to the file, and returns the JSON of its primitive.
    pub(super) fn primitive(
        &mut self,
        mesh: &Mesh,
        tint: Vec4,
        origin: Option<&SourceFile>,
    ) -> Parsed<Value> {
        let mut attributes = geometry(&mut self.glb, mesh);
        if !copy_spare_attributes(&mut self.glb, mesh, origin, &mut attributes)? {
            own_spare_attributes(&mut self.glb, mesh, &mut attributes);
        }
        // The reader turns a mirrored mesh's winding round, so it is turned back here.
        let mut corners = mesh.triangles.clone();
        let first = mesh.skin.weights[0].heaviest().unwrap_or(0);
        let world = mesh.skin.palette(self.skeleton.rest()).nth(first);
        if world.is_some_and(|world| world.matrix3.determinant() < 0.0) {
            for triangle in &mut corners {
                triangle.swap(1, 2);
            }
        }
        let indices = self.glb.integers(corners.as_flattened(), 1, Usage::Indices);
        let mut primitive = json!({"attributes": {}, "indices": indices});

        if *mesh.material != Material::default() {
            let mut material = self.materials().describe(&mesh.material, origin);
            if tint != Vec4::ONE && mesh.material.base_texture.is_some() {
                let colour = (mesh.material.base_colour * tint).clamp(Vec4::ZERO, Vec4::ONE);
                material["pbrMetallicRoughness"]["baseColorFactor"] = json!(colour);
            }
            for set in (0..uv_sets_needed(&material)).map(|set| format!("TEXCOORD_{set}")) {
                if !attributes.contains_key(&set) {
                    let mut uvs = mesh.uvs.clone();
                    uvs.resize(mesh.positions.len(), glam::Vec2::ZERO);
                    let uvs = self.glb.floats(cast_slice(&uvs), 2, Usage::Vertices);
                    attributes.insert(set, uvs.into());
                }
            }
            let written = self.glb.share("materials", material);
            primitive["material"] = written.into();
            if let Some(origin) = origin
                && let Some(index) = origin.index_of(&mesh.material)
            {
                self.copied_materials
                    .insert(written, SourceMaterial { group: origin.group, index });
            }
        }
        primitive["attributes"] = attributes.into();
        if !mesh.morphs.is_empty() {
            primitive["targets"] = morph_targets(&mut self.glb, mesh);
        }
        if let Some((origin, (node, number))) = origin.zip(mesh.origin) {
            let old = &origin.mesh_of(node)["primitives"][number];
            copy_fields(old, &mut primitive, &["extras"]);
            self.copy_variants(old, &mut primitive, origin);
        }
        Ok(primitive)
    }

    pub(super) fn materials(&mut self) -> MaterialWriter<'_> {
        MaterialWriter { glb: &mut self.glb, pictures: &mut self.pictures }
    }

    /// Variants are numbered within a file, so only the first source's can be kept.
    fn copy_variants(&mut self, old: &Value, new: &mut Value, origin: &SourceFile) {
        let (Some(mappings), Some(names)) = (
            old["extensions"][VARIANTS]["mappings"].as_array(),
            origin.json["extensions"].get(VARIANTS),
        ) else {
            return;
        };
        let extensions = self.glb.root.entry("extensions").or_insert(json!({}));
        if extensions.get(VARIANTS).is_some_and(|known| known != names) {
            return;
        }
        extensions[VARIANTS] = names.clone();
        let relink = |mapping: &Value| {
            let index = mapping["material"].as_u64()? as usize;
            origin.imported.materials.get(index)?;
            let material = self.materials().copy(origin, index);
            let mut mapping = mapping.clone();
            mapping["material"] = self.glb.share("materials", material).into();
            Some(mapping)
        };
        let mappings: Value = mappings.iter().filter_map(relink).collect();
        new["extensions"] = json!({VARIANTS: {"mappings": mappings}});
    }
}

/// The attributes that a fit changes: positions, normals, tangents and weights.
fn geometry(glb: &mut GlbBuilder, mesh: &Mesh) -> Map<String, Value> {
    let mut attributes = Map::new();
    let mut add = |name: &str, accessor: usize| attributes.insert(name.into(), accessor.into());
    add("POSITION", glb.floats(cast_slice(&mesh.positions), 3, Usage::Positions));
    if !mesh.normals.is_empty() {
        let normals: Vec<Vec3> =
            mesh.normals.iter().map(|normal| normal.normalize_or(Vec3::Y)).collect();
        add("NORMAL", glb.floats(cast_slice(&normals), 3, Usage::Vertices));
    }
    if !mesh.tangents.is_empty() && !mesh.normals.is_empty() {
        let unit = |tangent: &Vec4| {
            tangent.truncate().normalize_or(Vec3::X).extend(1.0_f32.copysign(tangent.w))
        };
        let tangents: Vec<Vec4> = mesh.tangents.iter().map(unit).collect();
        add("TANGENT", glb.floats(cast_slice(&tangents), 4, Usage::Vertices));
    }
    let max_influences =
        mesh.skin.weights.iter().map(|weights| weights.iter().len()).max().unwrap_or(0);
    for set in (0..max_influences.div_ceil(4)).filter(|_| mesh.is_skinned) {
        let slots = mesh.skin.weights.iter().flat_map(|weights| {
            let padded = summing_to_one(weights).chain(std::iter::repeat((0, 0.0)));
            padded.skip(4 * set).take(4)
        });
        let (joints, weights): (Vec<u32>, Vec<f32>) = slots.unzip();
        add(&format!("JOINTS_{set}"), glb.integers(&joints, 4, Usage::Vertices));
        add(&format!("WEIGHTS_{set}"), glb.floats(&weights, 4, Usage::Vertices));
    }
    attributes
}

/// A vertex's joints and weights, with the heaviest taking up the rounding so that they sum to 1.
fn summing_to_one(weights: &Weights) -> impl Iterator<Item = (u32, f32)> {
    let lighter = weights.iter().skip(1).filter(|&(_, weight)| weight > 0.0);
    let rest: f64 = lighter.clone().map(|(_, weight)| f64::from(weight)).sum();
    let second = lighter.clone().next().map_or(0.0, |(_, weight)| weight);
    let heaviest = (weights.heaviest().unwrap_or(0), ((1.0 - rest) as f32).max(second));
    std::iter::once(heaviest).chain(lighter).map(|(joint, weight)| (joint as u32, weight))
}

/// Copies every UV set, colour set and custom attribute of a mesh's source primitive. Returns
/// false, having copied nothing, if there is no source or its number of vertices differs.
fn copy_spare_attributes(
    glb: &mut GlbBuilder,
    mesh: &Mesh,
    origin: Option<&SourceFile>,
    attributes: &mut Map<String, Value>,
) -> Parsed<bool> {
    let found = origin.zip(mesh.origin).and_then(|(origin, (node, number))| {
        let document = &origin.imported.document;
        let source = document.root.meshes.get(document.root.nodes.get(node)?.mesh?.value())?;
        let own = origin.imported.own_vertices.get(&(node, number));
        Some((document, source.primitives.get(number)?, own))
    });
    let Some((document, primitive, own)) = found else { return Ok(false) };
    let mut spare = Reader::new(document).attributes(primitive, is_spare_attribute)?.named;
    if let Some(own) = own {
        for (_, numbers) in &mut spare {
            if own.last().is_some_and(|&last| last as usize >= numbers.count()) {
                return Ok(false);
            }
            numbers.keep_only(own);
        }
    }
    if spare.iter().any(|(_, numbers)| numbers.count() != mesh.positions.len()) {
        return Ok(false);
    }
    // UVs or colours that were added since reading are the mesh's own.
    let has = |name: &str| spare.iter().any(|(known, _)| known == name);
    let mut added = Mesh::default();
    if !has("TEXCOORD_0") {
        added.uvs.clone_from(&mesh.uvs);
    }
    if !has("COLOR_0") {
        added.colours.clone_from(&mesh.colours);
    }
    own_spare_attributes(glb, &added, attributes);
    for (name, mut numbers) in spare.into_iter().filter(|(_, numbers)| numbers.width <= 4) {
        if name.starts_with("COLOR_") {
            for value in &mut numbers.values {
                *value = value.clamp(0.0, 1.0);
            }
        }
        attributes.insert(name, glb.floats(&numbers.values, numbers.width, Usage::Vertices).into());
    }
    Ok(true)
}

/// Adds the UVs and colours that the mesh itself holds.
fn own_spare_attributes(glb: &mut GlbBuilder, mesh: &Mesh, attributes: &mut Map<String, Value>) {
    if !mesh.uvs.is_empty() {
        let uvs = glb.floats(cast_slice(&mesh.uvs), 2, Usage::Vertices);
        attributes.insert("TEXCOORD_0".into(), uvs.into());
    }
    if !mesh.colours.is_empty() {
        let colours: Vec<Vec4> =
            mesh.colours.iter().map(|colour| colour.clamp(Vec4::ZERO, Vec4::ONE)).collect();
        let colours = glb.floats(cast_slice(&colours), 4, Usage::Vertices);
        attributes.insert("COLOR_0".into(), colours.into());
    }
}

fn morph_targets(glb: &mut GlbBuilder, mesh: &Mesh) -> Value {
    let target = |morph: &crate::outfit::Morph| {
        let positions = glb.offsets(&morph.positions, Usage::Positions);
        let mut target = json!({"POSITION": positions});
        if !morph.normals.is_empty() && !mesh.normals.is_empty() {
            target["NORMAL"] = glb.offsets(&morph.normals, Usage::Vertices).into();
        }
        target
    };
    mesh.morphs.iter().map(target).collect()
}
