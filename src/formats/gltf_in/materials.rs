//! The part of each material that Muslin draws.

use std::sync::Arc;

use glam::{Affine2, Vec2, Vec4};
use gltf::json::texture::{MagFilter, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, material};
use serde_json::Value;

use super::{Document, entry, whole};
use crate::formats::Parsed;
use crate::outfit::{AlphaMode, Material, Texture};

/// glTF's alpha cutoff for a masked material that gives none.
const DEFAULT_CUTOFF: f32 = 0.5;

/// A material that lets all light through is drawn blended with this alpha, which stands for its
/// reflections.
const GLASS_ALPHA: f32 = 0.25;

pub(super) fn read(document: &Document) -> Parsed<Vec<Arc<Material>>> {
    let read_one = |source: &json::Material| {
        let pbr = &source.pbr_metallic_roughness;
        let glossy = glossy(source);
        let colour = serde_json::from_value::<[f32; 4]>(glossy["diffuseFactor"].clone());
        let colour = Vec4::from(colour.unwrap_or(pbr.base_color_factor.0));
        let mut base_colour = colour.clamp(Vec4::ZERO, Vec4::ONE);
        let transmission =
            extension(source, "KHR_materials_transmission")["transmissionFactor"].as_f64();
        let transmission = transmission.map_or(0.0, |factor| factor.clamp(0.0, 1.0) as f32);
        base_colour.w *= 1.0 - transmission * (1.0 - GLASS_ALPHA);
        Ok(Arc::new(Material {
            name: source.name.clone().unwrap_or_default(),
            base_colour,
            base_texture: texture(document, &base_texture(source))?,
            normal_texture: texture(document, &as_json(&source.normal_texture))?,
            normal_scale: source.normal_texture.as_ref().map_or(1.0, |normal| normal.scale),
            metallic: if glossy.is_null() { pbr.metallic_factor.0.clamp(0.0, 1.0) } else { 0.0 },
            roughness: pbr.roughness_factor.0.clamp(0.0, 1.0),
            alpha_mode: match source.alpha_mode {
                _ if transmission > 0.0 => AlphaMode::Blend,
                Valid(material::AlphaMode::Blend) => AlphaMode::Blend,
                Valid(material::AlphaMode::Mask) => {
                    AlphaMode::Mask(source.alpha_cutoff.map_or(DEFAULT_CUTOFF, |cutoff| cutoff.0))
                }
                _ => AlphaMode::Opaque,
            },
            double_sided: source.double_sided,
        }))
    };
    document.root.materials.iter().map(read_one).collect()
}

/// The set of UVs that the base colour is looked up with.
pub(super) fn uv_set(material: &json::Material) -> usize {
    let info = base_texture(material);
    let overridden = whole(&info["extensions"]["KHR_texture_transform"]["texCoord"]);
    overridden.or(whole(&info["texCoord"])).unwrap_or(0)
}

/// The JSON of a material's older specular-glossiness workflow, or null.
fn glossy(material: &json::Material) -> &Value {
    extension(material, "KHR_materials_pbrSpecularGlossiness")
}

/// The JSON of one of a material's extensions, or null.
fn extension<'a>(material: &'a json::Material, name: &str) -> &'a Value {
    let extensions = material.extensions.as_ref();
    extensions.and_then(|extensions| extensions.others.get(name)).unwrap_or(&Value::Null)
}

/// The JSON of the reference to a material's colour texture in either workflow, or null.
fn base_texture(material: &json::Material) -> Value {
    match &material.pbr_metallic_roughness.base_color_texture {
        Some(info) => as_json(info),
        None => glossy(material)["diffuseTexture"].clone(),
    }
}

fn as_json(value: &impl serde::Serialize) -> Value {
    serde_json::to_value(value).unwrap_or_default()
}

/// The texture that a material's reference names, or `None` if there is none or its picture is
/// missing.
fn texture(document: &Document, info: &Value) -> Parsed<Option<Texture>> {
    let Some(index) = whole(&info["index"]) else { return Ok(None) };
    let root = &document.root;
    let texture = entry(&root.textures, index, "texture")?;
    let webp = whole(&as_json(&texture.extensions)["EXT_texture_webp"]["source"]);
    let mut sources = std::iter::once(texture.source.value()).chain(webp);
    let found = sources.find_map(|image| Some((image, document.images.get(image)?.clone()?)));
    let Some((image, bytes)) = found else { return Ok(None) };

    let file = root.images[image].uri.clone().filter(|uri| !uri.starts_with("data:"));
    let name = file.or(root.images[image].name.clone());
    let sampler = texture.sampler.and_then(|sampler| root.samplers.get(sampler.value()));
    let transform = &info["extensions"]["KHR_texture_transform"];
    let pair = |key: &str| serde_json::from_value::<Vec2>(transform[key].clone());
    let turn = transform["rotation"].as_f64().unwrap_or(0.0) as f32;
    Ok(Some(Texture {
        name: name.unwrap_or_else(|| format!("image {image}")),
        bytes,
        uv_transform: Affine2::from_scale_angle_translation(
            pair("scale").unwrap_or(Vec2::ONE),
            -turn,
            pair("offset").unwrap_or(Vec2::ZERO),
        ),
        repeats: sampler.is_none_or(|sampler| sampler.wrap_s != Valid(WrappingMode::ClampToEdge)),
        pixelated: sampler
            .is_some_and(|sampler| sampler.mag_filter == Some(Valid(MagFilter::Nearest))),
    }))
}
