//! Materials and their pictures: copied whole from the source where they came from one.

use std::sync::Arc;

use glam::Affine2;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::SourceFile;
use super::buffer::{GlbBuilder, Usage};
use crate::outfit::{AlphaMode, Material, Texture};

// glTF's numbers for a sampler's filters and wrapping.
const NEAREST: u32 = 9728;
const LINEAR: u32 = 9729;
const TRILINEAR: u32 = 9987;
const CLAMP: u32 = 33071;
const REPEAT: u32 = 10497;

/// The image of each picture embedded so far, by its contents.
#[derive(Default)]
pub(super) struct EmbeddedImages(FxHashMap<blake3::Hash, usize>);

/// Adds materials' textures to a file.
pub(super) struct MaterialWriter<'a> {
    pub glb: &'a mut GlbBuilder,
    pub pictures: &'a mut EmbeddedImages,
}

impl MaterialWriter<'_> {
    /// The material's JSON, with its textures added to the file.
    pub fn describe(&mut self, material: &Arc<Material>, origin: Option<&SourceFile>) -> Value {
        let copied = origin.and_then(|origin| Some(self.copy(origin, origin.index_of(material)?)));
        copied.unwrap_or_else(|| self.generate(material))
    }

    /// The JSON of one of a source file's materials, with its textures added to the new file.
    pub fn copy(&mut self, origin: &SourceFile, index: usize) -> Value {
        let mut material = origin.json["materials"][index].clone();
        self.relink(&mut material, origin);
        material
    }

    /// Points every texture reference in a material's JSON at a copy in the new file, and drops
    /// those whose picture is missing. Extensions add textures too, always under a key that ends in
    /// "Texture".
    fn relink(&mut self, value: &mut Value, origin: &SourceFile) {
        let Some(fields) = value.as_object_mut() else { return };
        fields.retain(|key, field| {
            match field["index"].as_u64().filter(|_| key.ends_with("Texture")) {
                Some(old) => {
                    let new = self.copy_texture(origin, old as usize);
                    field["index"] = new.into();
                    return new.is_some();
                }
                None if key != "extras" => self.relink(field, origin),
                None => {}
            }
            true
        });
    }

    /// Copies a source file's texture, and returns its new index or `None` if its picture is
    /// missing.
    pub fn copy_texture(&mut self, origin: &SourceFile, index: usize) -> Option<usize> {
        let old = &origin.json["textures"][index];
        let others =
            old["extensions"].as_object().into_iter().flat_map(|extensions| extensions.values());
        let (image, bytes) = std::iter::once(old).chain(others).find_map(|holder| {
            let image = holder["source"].as_u64()? as usize;
            Some((image, origin.imported.document.images.get(image)?.as_ref()?))
        })?;
        let image = &origin.json["images"][image];
        let file = image["uri"].as_str().filter(|uri| !uri.starts_with("data:"));
        let mut texture = self.texture_of(bytes, image["name"].as_str().or(file))?;
        let sampler = old["sampler"].as_u64().map(|at| &origin.json["samplers"][at as usize]);
        if let Some(sampler) = sampler.filter(|sampler| sampler.is_object()) {
            texture["sampler"] = self.glb.share("samplers", sampler.clone()).into();
        }
        super::copy_fields(old, &mut texture, &["name", "extras"]);
        Some(self.glb.share("textures", texture))
    }

    /// Copies a source file's PNG or JPEG image, and returns its new index.
    pub fn copy_image(&mut self, origin: &SourceFile, index: usize) -> Option<u64> {
        let bytes = origin.imported.document.images.get(index)?.as_ref()?;
        self.texture_of(bytes, origin.json["images"][index]["name"].as_str())?["source"].as_u64()
    }

    /// A texture with no sampler yet; `None` for a kind of picture that glTF cannot hold.
    fn texture_of(&mut self, bytes: &[u8], name: Option<&str>) -> Option<Value> {
        let (mime, extension) = match bytes {
            [0x89, b'P', b'N', b'G', ..] => ("image/png", None),
            [0xff, 0xd8, ..] => ("image/jpeg", None),
            [b'R', b'I', b'F', b'F', ..] => ("image/webp", Some("EXT_texture_webp")),
            [0xab, b'K', b'T', b'X', ..] => ("image/ktx2", Some("KHR_texture_basisu")),
            _ => return None,
        };
        let image = *self.pictures.0.entry(blake3::hash(bytes)).or_insert_with(|| {
            let view = self.glb.view(bytes, Usage::Other);
            let mut image = json!({"bufferView": view, "mimeType": mime});
            if let Some(name) = name {
                image["name"] = name.into();
            }
            self.glb.push("images", image)
        });
        let Some(extension) = extension else { return Some(json!({"source": image})) };
        self.glb.share("extensionsRequired", extension.into());
        Some(json!({"extensions": {extension: {"source": image}}}))
    }

    /// The JSON of a material that came from no glTF file, or has been changed since.
    fn generate(&mut self, material: &Material) -> Value {
        let base_colour = material.base_colour.to_array().map(|channel| channel.clamp(0.0, 1.0));
        let mut value = json!({
            "name": material.name,
            "pbrMetallicRoughness": {
                "baseColorFactor": base_colour,
                "metallicFactor": material.metallic.clamp(0.0, 1.0),
                "roughnessFactor": material.roughness.clamp(0.0, 1.0),
            },
            "doubleSided": material.double_sided,
        });
        if let Some(info) =
            material.base_texture.as_ref().and_then(|texture| self.texture_info(texture))
        {
            value["pbrMetallicRoughness"]["baseColorTexture"] = info;
        }
        if let Some(info) =
            material.normal_texture.as_ref().and_then(|texture| self.texture_info(texture))
        {
            value["normalTexture"] = info;
            value["normalTexture"]["scale"] = material.normal_scale.into();
        }
        match material.alpha_mode {
            AlphaMode::Opaque => {}
            AlphaMode::Blend => value["alphaMode"] = "BLEND".into(),
            AlphaMode::Mask(cutoff) => {
                value["alphaMode"] = "MASK".into();
                value["alphaCutoff"] = cutoff.into();
            }
        }
        value
    }

    /// Adds a texture to the file, and returns the reference that a material holds.
    fn texture_info(&mut self, texture: &Texture) -> Option<Value> {
        let mut value = self.texture_of(&texture.bytes, Some(&texture.name))?;
        let wrap = if texture.repeats { REPEAT } else { CLAMP };
        let (near, far) = if texture.pixelated { (NEAREST, NEAREST) } else { (LINEAR, TRILINEAR) };
        let sampler = json!({"magFilter": near, "minFilter": far, "wrapS": wrap, "wrapT": wrap});
        value["sampler"] = self.glb.share("samplers", sampler).into();
        let mut info = json!({"index": self.glb.share("textures", value)});
        if texture.uv_transform != Affine2::IDENTITY {
            let (scale, angle, offset) = texture.uv_transform.to_scale_angle_translation();
            let transform = json!({"offset": offset, "rotation": -angle, "scale": scale});
            info["extensions"] = json!({"KHR_texture_transform": transform});
        }
        Some(info)
    }
}

/// How many sets of UVs a material's textures need.
pub(super) fn uv_sets_needed(material: &Value) -> u64 {
    /// A higher number for a set than this is taken to be damage.
    const MAX_SET: u64 = 8;
    let needed = |(key, field): (&String, &Value)| match key.as_str() {
        "extras" => 0,
        "texCoord" => field.as_u64().map_or(0, |set| set.min(MAX_SET) + 1),
        _ => uv_sets_needed(field).max(u64::from(key.ends_with("Texture"))),
    };
    material.as_object().into_iter().flatten().map(needed).max().unwrap_or(0)
}
