//! GL buffers, vertex arrays and textures that free themselves.

use std::cell::Cell;

use glam::{UVec2, Vec4};
use glow::{HasContext, PixelUnpackData};
use image::RgbaImage;

use super::{Gl, TextureUnit, gl_error};
use crate::Result;

/// The width of a [`DataTexture`] in texels. `table_at` in the vertex shader has the same number.
const TABLE_WIDTH: usize = 2048;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

/// How many buffers, textures and renderbuffers this thread has had GL allocate.
pub fn allocations() -> usize {
    ALLOCATIONS.get()
}

pub(super) fn count_allocation() {
    ALLOCATIONS.set(ALLOCATIONS.get() + 1);
}

pub(super) struct Buffer {
    gl: Gl,
    raw: glow::Buffer,
    /// In bytes.
    capacity: usize,
}

impl Buffer {
    pub fn new<T: bytemuck::Pod>(gl: &Gl, items: &[T]) -> Result<Self> {
        let raw = unsafe { gl.create_buffer() }.map_err(gl_error)?;
        let mut buffer = Self { gl: gl.clone(), raw, capacity: 0 };
        buffer.write(items);
        Ok(buffer)
    }

    /// Overwrites the start of the buffer. Allocates only when the items do not fit.
    pub fn write<T: bytemuck::Pod>(&mut self, items: &[T]) {
        let bytes: &[u8] = bytemuck::cast_slice(items);
        self.bind(glow::ARRAY_BUFFER);
        if bytes.len() > self.capacity {
            count_allocation();
            self.capacity = bytes.len();
            unsafe { self.gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, bytes, glow::DYNAMIC_DRAW) };
        } else if !bytes.is_empty() {
            unsafe { self.gl.buffer_sub_data_u8_slice(glow::ARRAY_BUFFER, 0, bytes) };
        }
    }

    pub fn bind(&self, target: u32) {
        unsafe { self.gl.bind_buffer(target, Some(self.raw)) };
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        unsafe { self.gl.delete_buffer(self.raw) };
    }
}

pub(super) struct VertexArray {
    gl: Gl,
    raw: glow::VertexArray,
}

impl VertexArray {
    pub fn new(gl: &Gl) -> Result<Self> {
        Ok(Self { gl: gl.clone(), raw: unsafe { gl.create_vertex_array() }.map_err(gl_error)? })
    }

    pub fn bind(&self) {
        unsafe { self.gl.bind_vertex_array(Some(self.raw)) };
    }

    /// Binds a buffer of packed floats to the shader locations from `first` on. Each entry of
    /// `widths` is the number of floats in one location.
    pub fn feed(&self, buffer: &Buffer, first: u32, widths: &[i32]) {
        const FLOAT: i32 = size_of::<f32>() as i32;
        self.bind();
        buffer.bind(glow::ARRAY_BUFFER);
        let stride = widths.iter().sum::<i32>() * FLOAT;
        let mut offset = 0;
        for (location, &width) in (first..).zip(widths) {
            unsafe {
                self.gl.enable_vertex_attrib_array(location);
                self.gl.vertex_attrib_pointer_f32(
                    location,
                    width,
                    glow::FLOAT,
                    false,
                    stride,
                    offset,
                );
            }
            offset += width * FLOAT;
        }
    }
}

impl Drop for VertexArray {
    fn drop(&mut self) {
        unsafe { self.gl.delete_vertex_array(self.raw) };
    }
}

/// How a texture is stored, and how the data given to it is laid out. Each field is a GL constant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct TextureFormat {
    pub internal: u32,
    pub channels: u32,
    pub channel_type: u32,
}

pub(super) const RGBA: TextureFormat = TextureFormat {
    internal: glow::RGBA8,
    channels: glow::RGBA,
    channel_type: glow::UNSIGNED_BYTE,
};
pub(super) const SRGBA: TextureFormat = TextureFormat { internal: glow::SRGB8_ALPHA8, ..RGBA };
pub(super) const DEPTH: TextureFormat = TextureFormat {
    internal: glow::DEPTH_COMPONENT24,
    channels: glow::DEPTH_COMPONENT,
    channel_type: glow::UNSIGNED_INT,
};
const FLOATS: TextureFormat =
    TextureFormat { internal: glow::RGBA32F, channels: glow::RGBA, channel_type: glow::FLOAT };

pub(super) struct Texture {
    gl: Gl,
    pub raw: glow::Texture,
}

impl Texture {
    /// A texture with linear filtering and clamped edges. It is left bound to
    /// [`TextureUnit::Picture`].
    pub fn new(gl: &Gl, size: UVec2, format: TextureFormat, bytes: Option<&[u8]>) -> Result<Self> {
        let max_side = unsafe { gl.get_parameter_i32(glow::MAX_TEXTURE_SIZE) };
        if size.max_element() > max_side as u32 {
            return Err(gl_error(format!(
                "{} by {} is over this driver's limit of {max_side}",
                size.x, size.y
            )));
        }
        count_allocation();
        let texture =
            Self { gl: gl.clone(), raw: unsafe { gl.create_texture() }.map_err(gl_error)? };
        texture.bind(TextureUnit::Picture);
        let size = size.as_ivec2();
        let data = PixelUnpackData::Slice(bytes);
        unsafe {
            gl.tex_image_2d(
                glow::TEXTURE_2D,
                0,
                format.internal as i32,
                size.x,
                size.y,
                0,
                format.channels,
                format.channel_type,
                data,
            )
        };
        texture.set(&[glow::TEXTURE_MIN_FILTER, glow::TEXTURE_MAG_FILTER], glow::LINEAR);
        texture.set(&[glow::TEXTURE_WRAP_S, glow::TEXTURE_WRAP_T], glow::CLAMP_TO_EDGE);
        Ok(texture)
    }

    pub fn mipmapped(gl: &Gl, picture: &RgbaImage, format: TextureFormat) -> Result<Self> {
        let texture = Self::new(gl, picture.dimensions().into(), format, Some(picture))?;
        unsafe { gl.generate_mipmap(glow::TEXTURE_2D) };
        texture.set(&[glow::TEXTURE_MIN_FILTER], glow::LINEAR_MIPMAP_LINEAR);
        Ok(texture)
    }

    pub fn bind(&self, unit: TextureUnit) {
        unsafe {
            self.gl.active_texture(glow::TEXTURE0 + unit as u32);
            self.gl.bind_texture(glow::TEXTURE_2D, Some(self.raw));
        }
    }

    /// Gives each of some GL parameters one value. This texture must be the one last bound.
    pub fn set(&self, parameters: &[u32], value: u32) {
        for &parameter in parameters {
            unsafe { self.gl.tex_parameter_i32(glow::TEXTURE_2D, parameter, value as i32) };
        }
    }
}

impl Drop for Texture {
    fn drop(&mut self) {
        unsafe { self.gl.delete_texture(self.raw) };
    }
}

/// A list of `vec4`s that a shader indexes. Unlike uniforms it has no limit that a rig could reach.
pub(super) struct DataTexture(Texture);

impl DataTexture {
    pub fn new(gl: &Gl, entries: &[Vec4]) -> Result<Self> {
        let count = entries.len().max(1);
        let size = UVec2::new(count.min(TABLE_WIDTH) as u32, count.div_ceil(TABLE_WIDTH) as u32);
        let table = Self(Texture::new(gl, size, FLOATS, None)?);
        table.0.set(&[glow::TEXTURE_MIN_FILTER, glow::TEXTURE_MAG_FILTER], glow::NEAREST);
        table.write(entries);
        Ok(table)
    }

    /// Overwrites the first entries. There must be no more than the table was made with.
    pub fn write(&self, entries: &[Vec4]) {
        self.0.bind(TextureUnit::Picture);
        for (y, row) in (0..).zip(entries.chunks(TABLE_WIDTH)) {
            let data = PixelUnpackData::Slice(Some(bytemuck::cast_slice(row)));
            let width = row.len() as i32;
            unsafe {
                self.0.gl.tex_sub_image_2d(
                    glow::TEXTURE_2D,
                    0,
                    0,
                    y,
                    width,
                    1,
                    FLOATS.channels,
                    FLOATS.channel_type,
                    data,
                )
            };
        }
    }

    pub fn bind(&self, unit: TextureUnit) {
        self.0.bind(unit);
    }
}
