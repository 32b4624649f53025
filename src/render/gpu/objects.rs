//! GL buffers, vertex arrays and textures that free themselves.

use std::cell::Cell;

use glam::{UVec2, Vec4};
use glow::{HasContext, PixelUnpackData};
use image::RgbaImage;

use super::{Gl, Unit, gl_error};
use crate::Result;

/// The width of a [`Table`]; `table_at` in the vertex shader has the same number.
const TABLE_WIDTH: usize = 2048;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

pub fn allocations() -> usize {
    ALLOCATIONS.get()
}

pub(super) fn count_allocation() {
    ALLOCATIONS.set(ALLOCATIONS.get() + 1);
}

pub(super) struct Buffer {
    gl: Gl,
    raw: glow::Buffer,
    capacity: usize,
}

impl Buffer {
    pub fn new<T: bytemuck::Pod>(gl: &Gl, items: &[T]) -> Result<Self> {
        let raw = unsafe { gl.create_buffer() }.map_err(gl_error)?;
        let mut buffer = Self { gl: gl.clone(), raw, capacity: 0 };
        buffer.write(items);
        Ok(buffer)
    }

    /// Allocates only when the items do not fit.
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

    /// Feeds the locations from `first` on with a buffer of packed floats, `widths` to a location.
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

/// A texture's internal format, and the format and type of the data given to it.
pub(super) type Format = (u32, u32, u32);
pub(super) const RGBA: Format = (glow::RGBA8, glow::RGBA, glow::UNSIGNED_BYTE);
pub(super) const SRGBA: Format = (glow::SRGB8_ALPHA8, glow::RGBA, glow::UNSIGNED_BYTE);
pub(super) const DEPTH: Format =
    (glow::DEPTH_COMPONENT24, glow::DEPTH_COMPONENT, glow::UNSIGNED_INT);
const FLOATS: Format = (glow::RGBA32F, glow::RGBA, glow::FLOAT);

pub(super) struct Texture {
    gl: Gl,
    pub raw: glow::Texture,
}

impl Texture {
    /// Smoothed, with its edge stretched, and left bound to [`Unit::Picture`].
    pub fn new(gl: &Gl, size: UVec2, format: Format, bytes: Option<&[u8]>) -> Result<Self> {
        let most = unsafe { gl.get_parameter_i32(glow::MAX_TEXTURE_SIZE) };
        if size.max_element() > most as u32 {
            return Err(gl_error(format!(
                "{} by {} is over this driver's limit of {most}",
                size.x, size.y
            )));
        }
        count_allocation();
        let texture =
            Self { gl: gl.clone(), raw: unsafe { gl.create_texture() }.map_err(gl_error)? };
        texture.bind(Unit::Picture);
        let size = size.as_ivec2();
        let data = PixelUnpackData::Slice(bytes);
        unsafe {
            gl.tex_image_2d(
                glow::TEXTURE_2D,
                0,
                format.0 as i32,
                size.x,
                size.y,
                0,
                format.1,
                format.2,
                data,
            )
        };
        texture.set(&[glow::TEXTURE_MIN_FILTER, glow::TEXTURE_MAG_FILTER], glow::LINEAR);
        texture.set(&[glow::TEXTURE_WRAP_S, glow::TEXTURE_WRAP_T], glow::CLAMP_TO_EDGE);
        Ok(texture)
    }

    pub fn mipmapped(gl: &Gl, picture: &RgbaImage, format: Format) -> Result<Self> {
        let texture = Self::new(gl, picture.dimensions().into(), format, Some(picture))?;
        unsafe { gl.generate_mipmap(glow::TEXTURE_2D) };
        texture.set(&[glow::TEXTURE_MIN_FILTER], glow::LINEAR_MIPMAP_LINEAR);
        Ok(texture)
    }

    pub fn bind(&self, unit: Unit) {
        unsafe {
            self.gl.active_texture(glow::TEXTURE0 + unit as u32);
            self.gl.bind_texture(glow::TEXTURE_2D, Some(self.raw));
        }
    }

    /// The texture must be the one last bound.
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
pub(super) struct Table(Texture);

impl Table {
    pub fn new(gl: &Gl, entries: &[Vec4]) -> Result<Self> {
        let count = entries.len().max(1);
        let size = UVec2::new(count.min(TABLE_WIDTH) as u32, count.div_ceil(TABLE_WIDTH) as u32);
        let table = Self(Texture::new(gl, size, FLOATS, None)?);
        table.0.set(&[glow::TEXTURE_MIN_FILTER, glow::TEXTURE_MAG_FILTER], glow::NEAREST);
        table.write(entries);
        Ok(table)
    }

    /// Overwrites the first entries, which are no more than it was made with.
    pub fn write(&self, entries: &[Vec4]) {
        self.0.bind(Unit::Picture);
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
                    FLOATS.1,
                    FLOATS.2,
                    data,
                )
            };
        }
    }

    pub fn bind(&self, unit: Unit) {
        self.0.bind(unit);
    }
}
