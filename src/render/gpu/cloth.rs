//! What the shaders need to wrinkle and billow a garment.

use std::sync::Arc;

use glam::Vec3;
use image::RgbaImage;

use super::objects::{RGBA, Texture};
use super::program::Program;
use super::{Gl, TextureUnit};
use crate::Result;
use crate::outfit::{Mesh, PULLS};
use crate::pose::{Wrinkles, default_wrinkle_maps};

const MAP_UNITS: [TextureUnit; 3] =
    [TextureUnit::Compression, TextureUnit::Clockwise, TextureUnit::CounterClockwise];

/// A vertex's inputs to the wrinkle and billow code of `mesh.vert`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct ClothVertex {
    /// For each hinge that moves the vertex: the side of the hinge that the vertex is on (two
    /// numbers), its share of the twist, and the hinge's index.
    pulls: [[f32; 4]; PULLS],
    /// The direction in which the vertex billows, and then how many metres at a full billow.
    swell: [f32; 4],
    /// Where the vertex lies on the default wrinkle maps.
    chart: Vec3,
}

/// The floats in each field of [`ClothVertex`], in the order of the shader's locations.
pub(super) const CLOTH_WIDTHS: [i32; 5] = [4, 4, 4, 4, 3];

/// The cloth inputs of each vertex of a mesh. `points` gives each vertex's point on the piece's
/// surface.
pub(super) fn cloth_vertices(wrinkles: &Wrinkles, mesh: &Mesh, points: &[u32]) -> Vec<ClothVertex> {
    let vertex = |(index, &point): (usize, &u32)| {
        let own = &wrinkles.flex.points[point as usize];
        let swell = mesh.billow.as_ref().map(|billow| billow.swells[index]);
        ClothVertex {
            pulls: own.pulls.map(|pull| [pull.side.x, pull.side.y, pull.twist, pull.hinge as f32]),
            swell: swell
                .map_or([0.0; 4], |swell| swell.direction.extend(swell.max_distance).into()),
            chart: own.chart,
        }
    };
    points.iter().enumerate().map(vertex).collect()
}

/// Three wrinkle maps on the GPU.
#[derive(Clone)]
pub(super) struct WrinkleTextures {
    pub textures: [Arc<Texture>; 3],
    /// Whether the maps are a piece's own, laid out in its UVs. The default maps wrap round limbs.
    pub are_own: bool,
}

impl WrinkleTextures {
    pub fn defaults(gl: &Gl) -> Result<Self> {
        static PICTURES: std::sync::LazyLock<[RgbaImage; 3]> =
            std::sync::LazyLock::new(default_wrinkle_maps);
        let [a, b, c] = PICTURES.each_ref().map(|picture| Texture::mipmapped(gl, picture, RGBA));
        Ok(Self { textures: [a?, b?, c?].map(Arc::new), are_own: false })
    }

    /// Binds the maps for the current program.
    pub fn send(&self, program: &Program) {
        for (texture, unit) in self.textures.iter().zip(MAP_UNITS) {
            texture.bind(unit);
            texture.set(&[glow::TEXTURE_WRAP_S, glow::TEXTURE_WRAP_T], glow::REPEAT);
        }
        program.set("u_own_wrinkle_maps", self.are_own);
    }
}
