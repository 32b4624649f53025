//! The passes of one frame, in order.

use glam::UVec2;
use glow::HasContext;

use super::drawn_outfit::DrawnOutfit;
use super::marks::Marks;
use super::program::{Programs, Shader};
use super::store::GpuStore;
use super::studio::{Lighting, Studio};
use super::target::MultisampledTarget;
use super::{Gl, TextureUnit, gl_error};
use crate::Result;
use crate::outfit::MM;
use crate::render::Scene;
use crate::render::pictures::TextureCache;

/// A sole may be this far under the floor, and still be drawn as standing on it.
const MIN_SUNK_DEPTH: f32 = 50.0 * MM;

/// Draws scenes on one GL context.
pub struct Renderer {
    gl: Gl,
    programs: Programs,
    store: GpuStore,
    studio: Studio,
    marks: Marks,
    /// Kept so that a frame in which the scene has not changed, as when the pointer moves over a
    /// panel, draws no mesh.
    last_frame: Option<LastFrame>,
}

/// The last picture that was drawn, and the scene that it shows.
struct LastFrame {
    picture: MultisampledTarget,
    scene: Scene,
}

impl Renderer {
    /// Fails on a context older than OpenGL 3.3.
    pub fn new(gl: &Gl, pictures: TextureCache) -> Result<Self> {
        let version = gl.version();
        if version.is_embedded || (version.major, version.minor) < (3, 3) {
            return Err(gl_error("Muslin needs version 3.3 or later; update the graphics driver"));
        }
        // Making the studio's targets binds them, so egui's framebuffer is put back even on
        // failure.
        let destination = bound_framebuffer(gl);
        let studio = Studio::new(gl);
        unsafe { gl.bind_framebuffer(glow::FRAMEBUFFER, destination) };
        Ok(Self {
            gl: gl.clone(),
            programs: Programs::new(gl),
            store: GpuStore::new(gl, pictures),
            studio: studio?,
            marks: Marks::new(gl)?,
            last_frame: None,
        })
    }

    /// Draws a scene into the part of the bound framebuffer that egui has given it.
    pub fn paint(&mut self, scene: &Scene, info: &egui::PaintCallbackInfo) -> Result<()> {
        let gl = self.gl.clone();
        let place = info.viewport_in_pixels();
        let size = UVec2::new(place.width_px.max(1) as u32, place.height_px.max(1) as u32);
        let destination = bound_framebuffer(&gl);
        unsafe { gl.disable(glow::SCISSOR_TEST) };
        let frame = self.refreshed(scene, size, info.pixels_per_point);
        // Give egui its state back before any error is returned, and then copy the picture in.
        unsafe {
            gl.bind_framebuffer(glow::FRAMEBUFFER, destination);
            gl.viewport(place.left_px, place.from_bottom_px, place.width_px, place.height_px);
            gl.enable(glow::SCISSOR_TEST);
            gl.disable(glow::DEPTH_TEST);
            gl.disable(glow::BLEND);
            gl.depth_mask(true);
        }
        let frame = frame?;
        self.programs.start(Shader::Copy)?;
        frame.resolved.texture.bind(TextureUnit::Picture);
        self.studio.draw_quad();
        self.last_frame = Some(LastFrame { picture: frame, scene: scene.clone() });
        Ok(())
    }

    /// A picture of the scene: the last one if nothing has changed, and otherwise a new one.
    fn refreshed(&mut self, scene: &Scene, size: UVec2, zoom: f32) -> Result<MultisampledTarget> {
        let picture = match self.last_frame.take().filter(|last| last.picture.resolved.size == size)
        {
            Some(last) if last.scene.looks_like(scene) => return Ok(last.picture),
            Some(last) => last.picture,
            None => MultisampledTarget::new(&self.gl, size)?,
        };
        self.draw(scene, &picture, zoom)?;
        Ok(picture)
    }

    fn draw(&mut self, scene: &Scene, frame: &MultisampledTarget, zoom: f32) -> Result<()> {
        self.store.sync_with(scene)?;
        let Self { gl, programs, store, studio, marks, .. } = self;
        let drawn_outfit = DrawnOutfit::new(gl, scene, store);
        let size = frame.resolved.size.as_vec2();
        let lighting =
            Lighting::new(&scene.camera, size.x / size.y, drawn_outfit.bounds(), store.floor);

        // The shadow map, and from it the shadow on the floor.
        studio.shadow.bind();
        unsafe {
            gl.disable(glow::BLEND);
            gl.enable(glow::DEPTH_TEST);
            gl.depth_func(glow::LEQUAL);
            gl.depth_mask(true);
            gl.clear(glow::DEPTH_BUFFER_BIT);
        }
        drawn_outfit.draw_shadow(programs, &lighting)?;
        studio.spread_shadow(programs, &lighting)?;

        // Opaque meshes.
        frame.bind();
        unsafe {
            gl.clear_color(0.0, 0.0, 0.0, 0.0);
            gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
            // Faces step back a little so that their own edges are drawn in front of them.
            gl.enable(glow::POLYGON_OFFSET_FILL);
            gl.polygon_offset(f32::from(scene.style.wireframe), 1.0);
        }
        let solid = drawn_outfit.draw_solid(programs, &lighting);
        unsafe { gl.disable(glow::POLYGON_OFFSET_FILL) };
        solid?;

        // Everything that blends, from the back forward. The floor veils whatever has sunk through it.
        unsafe {
            gl.depth_mask(false);
            gl.enable(glow::BLEND);
            gl.blend_func(glow::ONE, glow::ONE_MINUS_SRC_ALPHA);
        }
        let scale = scene.outfit.body().scale();
        let shows_floor = scene.style.ground && scene.camera.eye().y > store.floor;
        let is_sunk = drawn_outfit.bounds().min.y < store.floor - MIN_SUNK_DEPTH * scale;
        if shows_floor && is_sunk {
            studio.draw_floor(programs, &lighting, scale)?;
        }
        drawn_outfit.draw_blended(programs, &lighting)?;
        if scene.style.wireframe {
            drawn_outfit.draw_edges(programs, &lighting)?;
        }
        marks.draw(programs, scene, &lighting, size, zoom)?;
        frame.resolve();

        // The studio has no edges to smooth, and fills most of the picture. With no GPU, it costs far less
        // to slip it under the resolved figure than to draw it into every sample.
        frame.resolved.bind();
        unsafe { gl.blend_func(glow::ONE_MINUS_DST_ALPHA, glow::ONE) };
        if shows_floor && !is_sunk {
            studio.draw_floor(programs, &lighting, scale)?;
        }
        programs.start(Shader::Backdrop)?;
        studio.draw_quad();
        Ok(())
    }
}

fn bound_framebuffer(gl: &Gl) -> Option<glow::Framebuffer> {
    unsafe { gl.get_parameter_framebuffer(glow::DRAW_FRAMEBUFFER_BINDING) }
}
