//! What a surface looks like.

use std::sync::Arc;

use glam::{Affine2, Vec4};

use crate::rig::words;

/// A picture as its file holds it. Only what draws it decodes it, so a check never pays for that.
#[derive(Debug, Clone, PartialEq)]
pub struct Texture {
    /// For messages: the picture's file, or its name inside the model.
    pub name: String,
    /// PNG, JPEG or WebP.
    pub bytes: Arc<[u8]>,
    /// Applied to a mesh's UVs before the look-up.
    pub uv_transform: Affine2,
    /// Whether it tiles; if not, its edge is stretched.
    pub repeats: bool,
    /// Whether it is magnified without smoothing, as pixel art is.
    pub pixelated: bool,
}

/// How a material's alpha is used, as in glTF.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum AlphaMode {
    #[default]
    Opaque,
    /// Drawn only where alpha reaches the cut-off.
    Mask(f32),
    Blend,
}

/// The part of a glTF material that Muslin draws.
#[derive(Debug, Clone, PartialEq)]
pub struct Material {
    pub name: String,
    /// Linear RGBA, multiplied by the texture and the vertex colours.
    pub base_colour: Vec4,
    pub base_texture: Option<Texture>,
    pub normal_texture: Option<Texture>,
    pub normal_scale: f32,
    pub metallic: f32,
    pub roughness: f32,
    pub alpha_mode: AlphaMode,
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
