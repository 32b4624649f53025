//! Framebuffers to draw into.

use glam::UVec2;
use glow::HasContext;
use image::RgbaImage;

use super::objects::{DEPTH, RGBA, Texture, TextureFormat, count_allocation};
use super::{Gl, gl_error};
use crate::Result;

/// Samples to a pixel. Every GL 3.3 driver has this many.
const SAMPLES: i32 = 4;

struct Framebuffer {
    gl: Gl,
    raw: glow::Framebuffer,
    renderbuffers: Vec<glow::Renderbuffer>,
}

impl Framebuffer {
    /// A new framebuffer, which is left bound so that things can be attached to it.
    fn bound(gl: &Gl) -> Result<Self> {
        let raw = unsafe { gl.create_framebuffer() }.map_err(gl_error)?;
        unsafe { gl.bind_framebuffer(glow::FRAMEBUFFER, Some(raw)) };
        Ok(Self { gl: gl.clone(), raw, renderbuffers: Vec::new() })
    }

    /// Fails if the driver cannot draw into what was attached.
    fn completed(self, size: UVec2) -> Result<Self> {
        match unsafe { self.gl.check_framebuffer_status(glow::FRAMEBUFFER) } {
            glow::FRAMEBUFFER_COMPLETE => Ok(self),
            _ => Err(gl_error(format!("cannot draw a picture of {} by {}", size.x, size.y))),
        }
    }

    fn bind(&self, size: UVec2) {
        unsafe {
            self.gl.bind_framebuffer(glow::FRAMEBUFFER, Some(self.raw));
            self.gl.viewport(0, 0, size.x as i32, size.y as i32);
        }
    }
}

impl Drop for Framebuffer {
    fn drop(&mut self) {
        unsafe {
            self.gl.delete_framebuffer(self.raw);
            for &buffer in &self.renderbuffers {
                self.gl.delete_renderbuffer(buffer);
            }
        }
    }
}

/// A texture that can be drawn into.
pub struct RenderTarget {
    pub size: UVec2,
    pub(super) texture: Texture,
    framebuffer: Framebuffer,
}

impl RenderTarget {
    pub fn colour(gl: &Gl, size: UVec2) -> Result<Self> {
        Self::new(gl, size, RGBA, glow::COLOR_ATTACHMENT0)
    }

    pub(super) fn depth(gl: &Gl, size: UVec2) -> Result<Self> {
        Self::new(gl, size, DEPTH, glow::DEPTH_ATTACHMENT)
    }

    fn new(gl: &Gl, size: UVec2, format: TextureFormat, attachment: u32) -> Result<Self> {
        let texture = Texture::new(gl, size, format, None)?;
        let framebuffer = Framebuffer::bound(gl)?;
        unsafe {
            gl.framebuffer_texture_2d(
                glow::FRAMEBUFFER,
                attachment,
                glow::TEXTURE_2D,
                Some(texture.raw),
                0,
            );
            if attachment == glow::DEPTH_ATTACHMENT {
                gl.draw_buffer(glow::NONE);
                gl.read_buffer(glow::NONE);
            }
        }
        Ok(Self { size, texture, framebuffer: framebuffer.completed(size)? })
    }

    pub fn bind(&self) {
        self.framebuffer.bind(self.size);
    }

    /// Reads the pixels back, top row first and opaque.
    pub fn read(&self) -> RgbaImage {
        self.bind();
        let mut picture = RgbaImage::new(self.size.x, self.size.y);
        let size = self.size.as_ivec2();
        let data = glow::PixelPackData::Slice(Some(&mut picture));
        unsafe {
            self.framebuffer.gl.read_pixels(
                0,
                0,
                size.x,
                size.y,
                RGBA.channels,
                RGBA.channel_type,
                data,
            )
        };
        for pixel in picture.pixels_mut() {
            pixel[3] = u8::MAX;
        }
        image::imageops::flip_vertical_in_place(&mut picture);
        picture
    }
}

/// Multisampled colour and depth, and the texture that they resolve to.
pub(super) struct MultisampledTarget {
    samples: Framebuffer,
    pub resolved: RenderTarget,
}

impl MultisampledTarget {
    pub fn new(gl: &Gl, size: UVec2) -> Result<Self> {
        let resolved = RenderTarget::colour(gl, size)?;
        let mut samples = Framebuffer::bound(gl)?;
        for (format, attachment) in
            [(RGBA, glow::COLOR_ATTACHMENT0), (DEPTH, glow::DEPTH_ATTACHMENT)]
        {
            count_allocation();
            unsafe {
                let buffer = gl.create_renderbuffer().map_err(gl_error)?;
                samples.renderbuffers.push(buffer);
                gl.bind_renderbuffer(glow::RENDERBUFFER, Some(buffer));
                let size = size.as_ivec2();
                gl.renderbuffer_storage_multisample(
                    glow::RENDERBUFFER,
                    SAMPLES,
                    format.internal,
                    size.x,
                    size.y,
                );
                gl.framebuffer_renderbuffer(
                    glow::FRAMEBUFFER,
                    attachment,
                    glow::RENDERBUFFER,
                    Some(buffer),
                );
            }
        }
        Ok(Self { samples: samples.completed(size)?, resolved })
    }

    pub fn bind(&self) {
        self.samples.bind(self.resolved.size);
    }

    /// Averages the samples into [`resolved`](Self::resolved).
    pub fn resolve(&self) {
        let gl = &self.samples.gl;
        let [x, y] = self.resolved.size.as_ivec2().to_array();
        unsafe {
            gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(self.samples.raw));
            gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, Some(self.resolved.framebuffer.raw));
            gl.blit_framebuffer(0, 0, x, y, 0, 0, x, y, glow::COLOR_BUFFER_BIT, glow::NEAREST);
        }
    }
}
