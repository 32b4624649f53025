//! Shader programs, each compiled when it is first used.

use std::cell::RefCell;
use std::collections::hash_map::Entry;

use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};
use glow::{HasContext, UniformLocation};
use rustc_hash::FxHashMap;

use super::{Gl, TextureUnit, gl_error};
use crate::Result;

/// Which program. A software renderer runs both sides of every branch, so what a material does not
/// use is compiled out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Shader {
    Surface {
        textured: bool,
        normal_mapped: bool,
        wrinkled: bool,
        cut_out: bool,
    },
    /// A mesh in one colour: for the shadow map and the wireframe.
    Plain {
        cut_out: bool,
    },
    Marks,
    Backdrop,
    FloorShadow,
    Floor,
    Copy,
}

macro_rules! shader {
    ($($file:literal),+) => {
        concat!($(include_str!(concat!("../shaders/", $file))),+)
    };
}

impl Shader {
    /// The vertex shader's source, then the fragment shader's.
    fn sources(self) -> [&'static str; 2] {
        match self {
            Self::Surface { .. } => {
                [shader!("mesh.vert"), shader!("wrinkles.frag", "surface.frag")]
            }
            Self::Plain { .. } => [shader!("mesh.vert"), shader!("plain.frag")],
            Self::Marks => [shader!("mark.vert"), shader!("mark.frag")],
            Self::Backdrop => [shader!("screen.vert"), shader!("backdrop.frag")],
            Self::FloorShadow => [shader!("screen.vert"), shader!("floor_shadow.frag")],
            Self::Floor => [shader!("floor.vert"), shader!("floor.frag")],
            Self::Copy => [shader!("screen.vert"), shader!("copy.frag")],
        }
    }

    /// The version line and the `#define`s that go in front of both sources.
    fn header(self) -> String {
        let flags: &[(&str, bool)] = match self {
            Self::Surface { textured, normal_mapped, wrinkled, cut_out } => &[
                ("TEXTURED", textured),
                ("NORMAL_MAPPED", normal_mapped),
                ("WRINKLED", wrinkled),
                ("CUT_OUT", cut_out),
            ],
            Self::Plain { cut_out } => &[("CUT_OUT", cut_out)],
            _ => &[],
        };
        let mut header = "#version 330 core\n".to_owned();
        for &(name, is_on) in flags {
            if is_on {
                header += &format!("#define {name}\n");
            }
        }
        header
    }
}

/// The programs that have been compiled so far.
pub(super) struct Programs {
    gl: Gl,
    compiled: FxHashMap<Shader, Program>,
}

impl Programs {
    pub fn new(gl: &Gl) -> Self {
        Self { gl: gl.clone(), compiled: FxHashMap::default() }
    }

    /// Makes a program current, compiling it on first use.
    pub fn start(&mut self, shader: Shader) -> Result<&Program> {
        let program = match self.compiled.entry(shader) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Program::new(&self.gl, shader)?),
        };
        unsafe { self.gl.use_program(Some(program.raw)) };
        Ok(program)
    }
}

pub(super) struct Program {
    gl: Gl,
    raw: glow::Program,
    /// Each uniform that has been looked up, with `None` for those that the program lacks.
    locations: RefCell<FxHashMap<&'static str, Option<UniformLocation>>>,
}

impl Program {
    fn new(gl: &Gl, shader: Shader) -> Result<Self> {
        let raw = unsafe { gl.create_program() }.map_err(gl_error)?;
        let program = Self { gl: gl.clone(), raw, locations: RefCell::default() };
        let mut log = String::new();
        unsafe {
            for (kind, source) in
                [glow::VERTEX_SHADER, glow::FRAGMENT_SHADER].into_iter().zip(shader.sources())
            {
                let stage = gl.create_shader(kind).map_err(gl_error)?;
                gl.shader_source(stage, &(shader.header() + source));
                gl.compile_shader(stage);
                log += &gl.get_shader_info_log(stage);
                gl.attach_shader(raw, stage);
                gl.delete_shader(stage);
            }
            gl.link_program(raw);
            if !gl.get_program_link_status(raw) {
                log += &gl.get_program_info_log(raw);
                return Err(gl_error(format!("the {shader:?} shader does not compile: {log}")));
            }
            gl.use_program(Some(raw));
        }
        for (unit, name) in TextureUnit::SAMPLERS {
            program.set(name, unit as i32);
        }
        Ok(program)
    }

    /// Sets a uniform of the current program. One that the program does not use is passed over.
    pub fn set(&self, name: &'static str, value: impl Uniform) -> &Self {
        let mut locations = self.locations.borrow_mut();
        let find = || unsafe { self.gl.get_uniform_location(self.raw, name) };
        if let Some(location) = locations.entry(name).or_insert_with(find) {
            value.send(&self.gl, Some(location));
        }
        self
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        unsafe { self.gl.delete_program(self.raw) };
    }
}

/// A value that can be given to a shader's uniform.
pub(super) trait Uniform {
    fn send(self, gl: &Gl, location: Option<&UniformLocation>);
}

macro_rules! uniforms {
    ($($type:ty => |$value:ident| $call:ident($($argument:expr),+);)+) => {$(
        impl Uniform for $type {
            fn send(self, gl: &Gl, location: Option<&UniformLocation>) {
                let $value = self;
                unsafe { gl.$call(location, $($argument),+) };
            }
        }
    )+};
}

uniforms! {
    bool => |value| uniform_1_i32(value.into());
    i32 => |value| uniform_1_i32(value);
    f32 => |value| uniform_1_f32(value);
    Vec2 => |value| uniform_2_f32(value.x, value.y);
    Vec3 => |value| uniform_3_f32(value.x, value.y, value.z);
    Vec4 => |value| uniform_4_f32(value.x, value.y, value.z, value.w);
    &[Vec4] => |value| uniform_4_f32_slice(bytemuck::cast_slice(value));
    Mat3 => |value| uniform_matrix_3_f32_slice(false, &value.to_cols_array());
    Mat4 => |value| uniform_matrix_4_f32_slice(false, &value.to_cols_array());
}
