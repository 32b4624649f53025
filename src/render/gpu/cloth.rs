//! What the shaders need to wrinkle and billow a garment.

use std::sync::Arc;

use glam::Vec3;
use image::RgbaImage;

use super::objects::{RGBA, Texture};
use super::program::Program;
use super::{Gl, Unit};
use crate::Result;
use crate::outfit::{Mesh, PULLS};
use crate::pose::{Wrinkles, default_wrinkle_maps};

const MAP_UNITS: [Unit; 3] = [Unit::Compression, Unit::Clockwise, Unit::CounterClockwise];

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct ClothVertex {
    /// For each hinge it feels: its side, its share of the twist, and the hinge's index.
    pulls: [[f32; 4]; PULLS],
    swell: [f32; 4],
    chart: Vec3,
}

/// The floats in each field of [`ClothVertex`], in the order of the shader's locations.
pub(super) const CLOTH_WIDTHS: [i32; 5] = [4, 4, 4, 4, 3];

/// `points` gives each vertex's point of the piece's surface.
pub(super) fn cloth_vertices(wrinkles: &Wrinkles, mesh: &Mesh, points: &[u32]) -> Vec<ClothVertex> {
    let vertex = |(index, &point): (usize, &u32)| {
        let own = &wrinkles.flex.points[point as usize];
        ClothVertex {
            pulls: own.pulls.map(|it| [it.side.x, it.side.y, it.twist, it.hinge as f32]),
            swell: mesh.billow.as_ref().map_or([0.0; 4], |billow| {
                let swell = billow.swells[index];
                swell.direction.extend(swell.max_distance).into()
            }),
            chart: own.chart,
        }
    };
    points.iter().enumerate().map(vertex).collect()
}

/// Three wrinkle maps on the GPU.
#[derive(Clone)]
pub(super) struct Maps {
    pub textures: [Arc<Texture>; 3],
    /// Whether they are a piece's own, in its UVs; the defaults wrap round its limbs.
    pub are_own: bool,
}

impl Maps {
    pub fn defaults(gl: &Gl) -> Result<Self> {
        static PICTURES: std::sync::LazyLock<[RgbaImage; 3]> =
            std::sync::LazyLock::new(default_wrinkle_maps);
        let [a, b, c] = PICTURES.each_ref().map(|picture| Texture::mipmapped(gl, picture, RGBA));
        Ok(Self { textures: [a?, b?, c?].map(Arc::new), are_own: false })
    }

    pub fn send(&self, program: &Program) {
        for (texture, unit) in self.textures.iter().zip(MAP_UNITS) {
            texture.bind(unit);
            texture.set(&[glow::TEXTURE_WRAP_S, glow::TEXTURE_WRAP_T], glow::REPEAT);
        }
        program.set("u_own_wrinkle_maps", self.are_own);
    }
}
