//! The passes of one frame, in order.

use glam::UVec2;
use glow::HasContext;

use super::figure::DrawnOutfit;
use super::marks::Marks;
use super::program::{Programs, Shader};
use super::store::Store;
use super::studio::{Lighting, Studio};
use super::target::Smoothed;
use super::{Gl, Unit, gl_error};
use crate::Result;
use crate::render::Scene;
use crate::render::pictures::Pictures;

pub struct Renderer {
    gl: Gl,
    programs: Programs,
    store: Store,
    studio: Studio,
    marks: Marks,
    /// The last picture and what it shows: moving the pointer over a panel draws no mesh.
    frame: Option<(Smoothed, Option<Scene>)>,
}

impl Renderer {
    pub fn new(gl: &Gl, pictures: Pictures) -> Result<Self> {
        let version = gl.version();
        if version.is_embedded || (version.major, version.minor) < (3, 3) {
            return Err(gl_error("Muslin needs version 3.3 or later; update the graphics driver"));
        }
        let destination = bound_framebuffer(gl);
        let studio = Studio::new(gl);
        unsafe { gl.bind_framebuffer(glow::FRAMEBUFFER, destination) };
        Ok(Self {
            gl: gl.clone(),
            programs: Programs::new(gl),
            store: Store::new(gl, pictures),
            studio: studio?,
            marks: Marks::new(gl)?,
            frame: None,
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
        frame.resolved.texture.bind(Unit::Picture);
        self.studio.draw_quad();
        self.frame = Some((frame, Some(scene.clone())));
        Ok(())
    }

    fn refreshed(&mut self, scene: &Scene, size: UVec2, zoom: f32) -> Result<Smoothed> {
        let (frame, shown) = match self.frame.take().filter(|frame| frame.0.resolved.size == size) {
            Some(kept) => kept,
            None => (Smoothed::new(&self.gl, size)?, None),
        };
        if !shown.is_some_and(|shown| shown.looks_like(scene)) {
            self.draw(scene, &frame, zoom)?;
        }
        Ok(frame)
    }

    fn draw(&mut self, scene: &Scene, frame: &Smoothed, zoom: f32) -> Result<()> {
        self.store.follow(scene)?;
        let Self { gl, programs, store, studio, marks, .. } = self;
        let figure = DrawnOutfit::new(gl, scene, store);
        let size = frame.resolved.size.as_vec2();
        let lighting = Lighting::new(&scene.camera, size.x / size.y, figure.bounds(), store.floor);

        studio.shadow.bind();
        unsafe {
            gl.disable(glow::BLEND);
            gl.enable(glow::DEPTH_TEST);
            gl.depth_func(glow::LEQUAL);
            gl.depth_mask(true);
            gl.clear(glow::DEPTH_BUFFER_BIT);
        }
        figure.draw_shadow(programs, &lighting)?;
        studio.spread_shadow(programs, &lighting)?;

        frame.bind();
        unsafe {
            gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
            // Faces step back a little so that their own edges are drawn in front of them.
            gl.enable(glow::POLYGON_OFFSET_FILL);
            gl.polygon_offset(f32::from(scene.style.wireframe), 1.0);
        }
        let solid = figure.draw_solid(programs, &lighting);
        unsafe { gl.disable(glow::POLYGON_OFFSET_FILL) };
        solid?;

        unsafe {
            gl.depth_mask(false);
            gl.enable(glow::BLEND);
            gl.blend_func(glow::ONE, glow::ONE_MINUS_SRC_ALPHA);
        }
        programs.start(Shader::Backdrop)?;
        studio.draw_quad();
        if scene.style.ground && scene.camera.eye().y > store.floor {
            studio.draw_floor(programs, &lighting, scene.outfit.body().scale())?;
        }
        figure.draw_blended(programs, &lighting)?;
        if scene.style.wireframe {
            figure.draw_edges(programs, &lighting)?;
        }
        marks.draw(programs, scene, &lighting, size, zoom)?;
        frame.resolve();
        Ok(())
    }
}

fn bound_framebuffer(gl: &Gl) -> Option<glow::Framebuffer> {
    unsafe { gl.get_parameter_framebuffer(glow::DRAW_FRAMEBUFFER_BINDING) }
}
