//! Dots on the skin: one small square for each, turned to the eye.

use glam::Vec2;
use glow::HasContext;

use super::Gl;
use super::objects::{Buffer, VertexArray};
use super::program::{Programs, Shader};
use super::studio::Lighting;
use crate::Result;
use crate::outfit::MM;
use crate::render::{Mark, Scene};

/// Marks are sent this many at a time, so that their buffer never grows.
const BATCH: usize = 4096;

/// A mark's radius on a 1.8 m body. The shader clamps it to a range of pixels.
const RADIUS: f32 = 5.0 * MM;

/// How strongly a mark shows through what hides it, in x-ray.
const HIDDEN_OPACITY: f32 = 0.3;

/// The buffer that marks are streamed through, one instance for each.
pub(super) struct Marks {
    gl: Gl,
    array: VertexArray,
    buffer: Buffer,
}

impl Marks {
    pub fn new(gl: &Gl) -> Result<Self> {
        let array = VertexArray::new(gl)?;
        let buffer = Buffer::new(gl, &vec![0_u8; BATCH * size_of::<Mark>()])?;
        // A mark is four floats, its position and size, and then four bytes of colour.
        let fields = [(glow::FLOAT, 0), (glow::UNSIGNED_BYTE, 4 * size_of::<f32>())];
        array.bind();
        for (location, (kind, offset)) in (0..).zip(fields) {
            unsafe {
                gl.enable_vertex_attrib_array(location);
                gl.vertex_attrib_pointer_f32(
                    location,
                    4,
                    kind,
                    true,
                    size_of::<Mark>() as i32,
                    offset as i32,
                );
                gl.vertex_attrib_divisor(location, 1);
            }
        }
        Ok(Self { gl: gl.clone(), array, buffer })
    }

    /// Draws the scene's marks into a picture of `size` pixels, with `zoom` pixels to an egui
    /// point.
    pub fn draw(
        &mut self,
        programs: &mut Programs,
        scene: &Scene,
        lighting: &Lighting,
        size: Vec2,
        zoom: f32,
    ) -> Result<()> {
        for batch in scene.marks.chunks(BATCH) {
            let program = programs.start(Shader::Marks)?;
            lighting.send(program);
            let camera = &scene.camera;
            let at_unit_w = if camera.orthographic { 1.0 } else { camera.distance };
            program
                .set("u_radius", RADIUS * scene.outfit.body().scale())
                .set("u_pixels_per_metre", size.y / 2.0 / camera.half_height() * at_unit_w)
                .set("u_pixels_per_point", zoom)
                .set("u_size", size);
            self.buffer.write(batch);
            self.array.bind();
            // In x-ray, a first faint pass draws the marks that something hides.
            let hidden = scene.style.x_ray.then_some((glow::GREATER, HIDDEN_OPACITY));
            for (test, opacity) in hidden.into_iter().chain([(glow::LEQUAL, 1.0)]) {
                program.set("u_opacity", opacity);
                unsafe {
                    self.gl.depth_func(test);
                    self.gl.draw_arrays_instanced(glow::TRIANGLE_STRIP, 0, 4, batch.len() as i32);
                }
            }
        }
        Ok(())
    }
}
