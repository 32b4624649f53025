//! The light, the backdrop and the floor. The key light follows the camera round the figure, so
//! that its back is as easy to judge as its front.

use glam::camera::rh::{proj::opengl, view::look_to_mat4};
use glam::{Mat4, Quat, UVec2, Vec3, Vec4};
use glow::HasContext;

use super::objects::VertexArray;
use super::program::{Program, Programs, Shader};
use super::{Gl, RenderTarget, TextureUnit};
use crate::Result;
use crate::geometry::Bounds;
use crate::render::Camera;

/// The side of the shadow map, in texels.
const SHADOW_SIDE: u32 = 1024;

/// The floor's shadow is all blur, so a small picture of it is enough.
const FLOOR_SHADOW_SIDE: u32 = 128;

/// The direction toward the key light, for a camera on +Z: above the camera's left shoulder.
const KEY: Vec3 = Vec3::new(-0.45, 0.72, 0.62);

/// The direction toward the fill light, in the camera's space: low, and opposite the key light.
const FILL: Vec3 = Vec3::new(0.6, -0.05, 0.8);

/// The shadow map covers this many times the outfit's box, as room for blur and morph targets.
const SHADOW_MARGIN: f32 = 1.1;

/// How far the floor reaches, in multiples of the figure's radius: past the end of its shadow.
const FLOOR_REACH: f32 = 2.2;

/// The floor's lines are this many metres apart, or a power of ten times that for a giant.
const GRID_STEP: f32 = 0.25;

/// The camera and the light of one frame.
pub(super) struct Lighting {
    pub clip_from_world: Mat4,
    pub shadow_from_world: Mat4,
    /// A point with `w` 1, or for an orthographic camera a direction with `w` 0.
    pub eye: Vec4,
    /// Unit directions toward the two lights.
    key: Vec3,
    fill: Vec3,
    /// The radius of the ball round the outfit that the shadow map covers.
    radius: f32,
    /// The middle of the floor under the figure, and in `w` half its side.
    floor: Vec4,
}

impl Lighting {
    /// Lights an outfit that fills the box `outfit` and stands at the height `floor`.
    pub fn new(camera: &Camera, aspect: f32, outfit: Bounds, floor: f32) -> Self {
        let outfit =
            if outfit.size() == Vec3::ZERO { Bounds::of([Vec3::ZERO, Vec3::ONE]) } else { outfit };
        let centre = outfit.centre();
        let radius = outfit.size().length() / 2.0 * SHADOW_MARGIN;
        let key = Quat::from_rotation_y(camera.yaw) * KEY.normalize();
        let projection = opengl::orthographic(-radius, radius, -radius, radius, -radius, radius);
        Self {
            clip_from_world: camera.clip_from_world(aspect),
            shadow_from_world: projection * look_to_mat4(centre, -key, Vec3::Y),
            eye: if camera.orthographic {
                camera.toward_eye().extend(0.0)
            } else {
                camera.eye().extend(1.0)
            },
            key,
            fill: camera.world_from_view() * FILL.normalize(),
            radius,
            floor: Vec4::new(centre.x, floor, centre.z, radius * FLOOR_REACH),
        }
    }

    pub fn send(&self, program: &Program) {
        program
            .set("u_clip_from_world", self.clip_from_world)
            .set("u_shadow_from_world", self.shadow_from_world)
            .set("u_shadow_texel", 2.0 * self.radius / SHADOW_SIDE as f32)
            .set("u_eye", self.eye)
            .set("u_key", self.key)
            .set("u_fill", self.fill)
            .set("u_floor", self.floor);
    }
}

/// What a scene is drawn in: the shadow map, the floor and the backdrop.
pub(super) struct Studio {
    gl: Gl,
    pub shadow: RenderTarget,
    floor_shadow: RenderTarget,
    /// Core GL draws nothing unless a vertex array is bound, even one with no attributes.
    no_vertices: VertexArray,
}

impl Studio {
    pub fn new(gl: &Gl) -> Result<Self> {
        Ok(Self {
            gl: gl.clone(),
            shadow: RenderTarget::depth(gl, UVec2::splat(SHADOW_SIDE))?,
            floor_shadow: RenderTarget::colour(gl, UVec2::splat(FLOOR_SHADOW_SIDE))?,
            no_vertices: VertexArray::new(gl)?,
        })
    }

    /// Blurs the shadow map onto the floor, and leaves it bound for lighting the figure.
    pub fn spread_shadow(&self, programs: &mut Programs, lighting: &Lighting) -> Result<()> {
        self.floor_shadow.bind();
        lighting.send(programs.start(Shader::FloorShadow)?);
        let depths = &self.shadow.texture;
        depths.bind(TextureUnit::Shadow);
        depths.set(&[glow::TEXTURE_COMPARE_MODE], glow::NONE);
        self.draw_quad();
        depths.set(&[glow::TEXTURE_COMPARE_MODE], glow::COMPARE_REF_TO_TEXTURE);
        Ok(())
    }

    /// Draws the floor's grid and shadow. `scale` is the body's height over 1.8 m.
    pub fn draw_floor(
        &self,
        programs: &mut Programs,
        lighting: &Lighting,
        scale: f32,
    ) -> Result<()> {
        let program = programs.start(Shader::Floor)?;
        lighting.send(program);
        program.set("u_grid_step", GRID_STEP * 10_f32.powf(scale.log10().round()));
        self.floor_shadow.texture.bind(TextureUnit::Picture);
        self.draw_quad();
        Ok(())
    }

    /// Four corners, which the current program's vertex shader places.
    pub fn draw_quad(&self) {
        self.no_vertices.bind();
        unsafe { self.gl.draw_arrays(glow::TRIANGLE_STRIP, 0, 4) };
    }
}
