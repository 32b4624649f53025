//! The part of each material that Muslin draws.

use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3};
use rustc_hash::FxHashMap;
use ufbx::MaterialMap;

use super::convert;
use crate::formats::side_files::{SideFiles, last_part};
use crate::formats::{pictures, polygons};
use crate::outfit::{AlphaMode, Material, Texture};

/// Reads each material when a mesh first uses it, so that an unused one's pictures are not missed.
pub(super) struct Materials<'a, 'b> {
    side_files: &'a mut SideFiles<'b>,
    /// The materials read so far, by `typed_id`. `None` is that of faces with no material.
    known: FxHashMap<Option<u32>, Arc<Material>>,
    /// The pictures unpacked so far, by `file_index`.
    embedded: FxHashMap<u32, Option<Arc<[u8]>>>,
}

impl<'a, 'b> Materials<'a, 'b> {
    pub fn new(side_files: &'a mut SideFiles<'b>) -> Self {
        Self { side_files, known: FxHashMap::default(), embedded: FxHashMap::default() }
    }

    pub fn get(&mut self, source: Option<&ufbx::Material>) -> Arc<Material> {
        let id = source.map(|source| source.element.typed_id);
        if let Some(known) = self.known.get(&id) {
            return known.clone();
        }
        let material = source.map_or_else(Material::default, |source| self.read(source));
        // FBX does not say whether back faces are drawn, and modelling programs draw them.
        let material = Arc::new(Material { double_sided: true, ..material });
        self.known.insert(id, material.clone());
        material
    }

    fn read(&mut self, source: &ufbx::Material) -> Material {
        let pbr = &source.pbr;
        let plain = Material::default();
        let mut base_texture = self.texture(&pbr.base_color);
        // A texture takes the place of the colour, where in glTF it multiplies it.
        let mut colour = Vec3::ONE;
        if base_texture.is_none() && pbr.base_color.has_value {
            let own = convert::vec4(pbr.base_color.value_vec4).truncate();
            let own = own * share(&pbr.base_factor).unwrap_or(1.0);
            colour = if own.is_finite() { own.clamp(Vec3::ZERO, Vec3::ONE) } else { colour };
        }

        let opacity_maps =
            [&pbr.opacity, &source.fbx.transparency_color, &source.fbx.transparency_factor];
        let opacity_map = opacity_maps.into_iter().find_map(|map| self.texture(map));
        let cut_out = opacity_map.and_then(|map| {
            let merged = pictures::with_opacity(base_texture.as_ref(), &map);
            self.side_files.or_warn("texture", &map.name, merged)
        });
        let alpha = if cut_out.is_some() { 1.0 } else { opacity(source) };
        let is_see_through = cut_out.is_some() || alpha < 1.0;
        base_texture = cut_out.or(base_texture);

        // Phong's shininess and reflection say little about how a surface looks in an engine.
        let is_physical = source.features.pbr.enabled;
        let physical =
            |map: &MaterialMap| share(map).filter(|_| is_physical && map.texture.is_none());
        Material {
            name: source.element.name.to_string(),
            base_colour: colour.extend(alpha),
            base_texture,
            normal_texture: self.texture(&pbr.normal_map),
            metallic: physical(&pbr.metalness).unwrap_or(plain.metallic),
            roughness: physical(&pbr.roughness).unwrap_or(plain.roughness),
            alpha_mode: if is_see_through { AlphaMode::Blend } else { AlphaMode::Opaque },
            ..plain
        }
    }

    /// A map's texture, or `None` if it has none or its picture cannot be read.
    fn texture(&mut self, map: &MaterialMap) -> Option<Texture> {
        let source = file_texture(map)?;
        let paths = [&source.relative_filename, &source.absolute_filename];
        let paths: Vec<&str> =
            paths.into_iter().map(AsRef::as_ref).filter(|path: &&str| !path.is_empty()).collect();
        let name = paths.first().map_or(&*source.element.name, |path| last_part(path));
        let bytes = if source.content.is_empty() {
            self.side_files.picture(&paths)?
        } else if let Some(known) =
            self.embedded.get(&source.file_index).filter(|_| source.has_file)
        {
            known.clone()?
        } else {
            let picture = pictures::for_gltf(name, &source.content);
            let picture = self.side_files.or_warn("texture", name, picture);
            self.embedded.insert(source.file_index, picture.clone());
            picture?
        };
        let placement = convert::affine(&source.texture_to_uv);
        let flat = |column: glam::Vec3A| Vec2::new(column.x, column.y);
        let uv_transform = Affine2::from_cols(
            flat(placement.x_axis),
            flat(placement.y_axis),
            flat(placement.translation),
        );
        let is_usable = uv_transform.is_finite() && uv_transform.inverse().is_finite();
        Some(Texture {
            name: name.to_owned(),
            bytes,
            uv_transform: if is_usable {
                polygons::flip_v_transform(uv_transform)
            } else {
                Affine2::IDENTITY
            },
            repeats: source.wrap_u == ufbx::WrapMode::Repeat,
            pixelated: false,
        })
    }
}

/// The material of some of a node's faces. Instances of one mesh may each have their own.
pub(super) fn of_part<'a>(
    node: &'a ufbx::Node,
    mesh: &'a ufbx::Mesh,
    part: &ufbx::MeshPart,
) -> Option<&'a ufbx::Material> {
    let holder = node.scale_helper.as_deref().unwrap_or(node);
    let lists = [&holder.materials, &node.materials, &mesh.materials];
    lists.into_iter().find_map(|list| list.get(part.index as usize)).map(AsRef::as_ref)
}

/// The set of UVs that a material's colour is looked up with.
pub(super) fn uv_set<'a>(
    mesh: &'a ufbx::Mesh,
    material: Option<&ufbx::Material>,
) -> &'a ufbx::VertexVec2 {
    let texture = material.and_then(|material| file_texture(&material.pbr.base_color));
    let named =
        texture.and_then(|texture| mesh.uv_sets.iter().find(|set| *set.name == *texture.uv_set));
    named.map_or(&mesh.vertex_uv, |set| &set.vertex_uv)
}

/// The picture behind a map: its own, or the first of a layered texture or a shader graph.
fn file_texture(map: &MaterialMap) -> Option<&ufbx::Texture> {
    map.texture.as_ref()?.file_textures.first().map(AsRef::as_ref)
}

/// A map's value from 0 to 1, if it has one.
fn share(map: &MaterialMap) -> Option<f32> {
    let value = map.value_vec4.x as f32;
    (map.has_value && value.is_finite()).then(|| value.clamp(0.0, 1.0))
}

/// How opaque a material is. Exporters disagree on how the transparency's colour and factor
/// combine, so the `Opacity` that most of them add is preferred. Some write full transparency for
/// every material, so one that could not be seen at all is taken as opaque.
fn opacity(source: &ufbx::Material) -> f32 {
    let stated = ufbx::find_prop(&source.element.props, "Opacity");
    let stated = stated.map(|opacity| opacity.value_vec4.x as f32);
    let colour = convert::vec4(source.fbx.transparency_color.value_vec4).truncate();
    let factor = share(&source.fbx.transparency_factor).unwrap_or(0.0);
    let derived = 1.0 - factor * colour.element_sum() / 3.0;
    let opacity = share(&source.pbr.opacity).or(stated).unwrap_or(derived);
    if opacity > 0.0 { opacity.min(1.0) } else { 1.0 }
}
