//! What a surface looks like.

use std::sync::Arc;

use glam::{Affine2, Vec4};

use crate::rig::words;

/// A picture as its file holds it. Only what draws it decodes it, so a check never pays for that.
#[derive(Debug, Clone, PartialEq)]
pub struct Texture {
    /// What messages call the picture: its file, or its name inside the model.
    pub name: String,
    /// The encoded picture: PNG, JPEG or WebP.
    pub bytes: Arc<[u8]>,
    /// The transform that is applied to a mesh's UVs before the look-up.
    pub uv_transform: Affine2,
    /// Whether it tiles; if not, its edge is stretched.
    pub repeats: bool,
    /// Whether it is magnified without smoothing, as pixel art is.
    pub pixelated: bool,
}

/// How a material's alpha is used, as in glTF.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum AlphaMode {
    /// Alpha is ignored.
    #[default]
    Opaque,
    /// The surface is drawn only where alpha reaches this cut-off.
    Mask(f32),
    /// The surface is mixed with what is behind it.
    Blend,
}

/// The part of a glTF material that Muslin draws.
#[derive(Debug, Clone, PartialEq)]
pub struct Material {
    /// The material's name in its file; may be empty.
    pub name: String,
    /// Linear RGBA, multiplied by the texture and the vertex colours.
    pub base_colour: Vec4,
    /// The colour map, in sRGB.
    pub base_texture: Option<Texture>,
    /// The tangent-space normal map.
    pub normal_texture: Option<Texture>,
    /// What the normal map's X and Y are multiplied by.
    pub normal_scale: f32,
    /// From 0 for a dielectric to 1 for a metal.
    pub metallic: f32,
    /// From 0 for a mirror to 1 for a matt surface.
    pub roughness: f32,
    /// How the colour's alpha is used.
    pub alpha_mode: AlphaMode,
    /// Whether the backs of triangles are drawn too.
    pub double_sided: bool,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            base_colour: Vec4::ONE,
            base_texture: None,
            normal_texture: None,
            normal_scale: 1.0,
            metallic: 0.0,
            roughness: 0.8,
            alpha_mode: AlphaMode::Opaque,
            double_sided: false,
        }
    }
}

impl Material {
    /// Whether the name holds `phrase` as whole words: "skin" is in `AvatarSkin_MAT` but not in
    /// `SkinnyJeans`.
    pub(crate) fn is_named_with(&self, phrase: &str) -> bool {
        let wanted = words(phrase);
        !wanted.is_empty() && words(&self.name).windows(wanted.len()).any(|run| run == wanted)
    }
}
