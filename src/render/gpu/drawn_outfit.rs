//! Drawing the body and its pieces: into the shadow map, lit, and as edges.

use egui::{Color32, Rgba};
use glam::{Mat3, Mat4, Vec3, Vec4};
use glow::HasContext;

use super::objects::Texture;
use super::program::{Program, Programs, Shader};
use super::store::{GpuModel, GpuStore, UploadedMesh};
use super::studio::Lighting;
use super::{Gl, TextureUnit};
use crate::Result;
use crate::geometry::Bounds;
use crate::outfit::{self, AlphaMode, Mesh, Stuff};
use crate::render::{Scene, Shading, Wrinkling, colours};

/// A blended surface casts a shadow where it is at least this solid.
const SHADOW_CUTOFF: f32 = 0.5;
/// Matt enough that highlights do not hide the shape.
const CLAY_ROUGHNESS: f32 = 0.62;
/// The wireframe's colour: a half-transparent near black.
const EDGE_COLOUR: Vec4 = Vec4::new(0.02, 0.03, 0.05, 0.5);

/// One mesh that is drawn in this frame.
struct DrawnMesh<'a> {
    model: &'a GpuModel,
    mesh: &'a Mesh,
    uploaded: &'a UploadedMesh,
    /// Whether the mesh is an outline shell, of which only the front is drawn and which casts no shadow.
    is_outline: bool,
}

/// The meshes of a scene that are not hidden, for the passes of one frame.
pub(super) struct DrawnOutfit<'a> {
    gl: &'a Gl,
    scene: &'a Scene,
    items: Vec<DrawnMesh<'a>>,
    /// What is left of wrinkles and billows at this distance, from 0 to 1. The whole outfit has one
    /// value, so that no seam parts.
    fade: f32,
}

impl<'a> DrawnOutfit<'a> {
    pub fn new(gl: &'a Gl, scene: &'a Scene, store: &'a GpuStore) -> Self {
        let shown = |model: &&GpuModel| {
            model.piece.map_or(!scene.hides_body, |index| !scene.hidden.contains(&index))
        };
        let items_of = |model: &'a GpuModel| {
            let surface = scene.outfit.surface(model.piece.into());
            let meshes = model.meshes().iter().zip(&model.uploaded).enumerate();
            meshes.map(move |(index, (mesh, uploaded))| DrawnMesh {
                model,
                mesh,
                uploaded,
                is_outline: surface.is_outline(index),
            })
        };
        let items = store.worn().iter().filter(shown).flat_map(items_of).collect();
        let mut drawn = Self { gl, scene, items, fade: 1.0 };
        if !scene.camera.orthographic {
            let distance = scene.camera.eye().distance(drawn.bounds().centre());
            let limit = scene.style.wrinkle_distance * scene.outfit.body().scale();
            drawn.fade = crate::pose::fade(distance, limit);
        }
        drawn
    }

    /// A box round everything that is drawn, in the current pose.
    pub fn bounds(&self) -> Bounds {
        self.items.iter().fold(Bounds::EMPTY, |all, item| all.join(item.uploaded.mesh.bounds))
    }

    pub fn draw_shadow(&self, programs: &mut Programs, lighting: &Lighting) -> Result<()> {
        // A piece that is seen through must not darken the skin under it.
        for item in self.items.iter().filter(|item| !self.is_x_rayed(item) && !item.is_outline) {
            item.draw_plain(programs, lighting.shadow_from_world, self.fade)?;
        }
        Ok(())
    }

    pub fn draw_edges(&self, programs: &mut Programs, lighting: &Lighting) -> Result<()> {
        unsafe { self.gl.polygon_mode(glow::FRONT_AND_BACK, glow::LINE) };
        let drawn = self
            .items
            .iter()
            .try_for_each(|item| item.draw_plain(programs, lighting.clip_from_world, self.fade));
        unsafe { self.gl.polygon_mode(glow::FRONT_AND_BACK, glow::FILL) };
        drawn
    }

    pub fn draw_solid(&self, programs: &mut Programs, lighting: &Lighting) -> Result<()> {
        // Outermost first, so that the skin under a garment is never shaded.
        for item in self.items.iter().rev().filter(|item| !self.is_blended(item)) {
            if item.is_outline {
                unsafe {
                    self.gl.enable(glow::CULL_FACE);
                    self.gl.cull_face(glow::BACK);
                }
            }
            self.draw_lit(item, programs, lighting)?;
            unsafe { self.gl.disable(glow::CULL_FACE) };
        }
        Ok(())
    }

    pub fn draw_blended(&self, programs: &mut Programs, lighting: &Lighting) -> Result<()> {
        for item in self.items.iter().filter(|item| self.is_blended(item) && !item.is_outline) {
            // The far side of a shell goes down before the near side.
            for culled in [glow::FRONT, glow::BACK] {
                unsafe {
                    self.gl.enable(glow::CULL_FACE);
                    self.gl.cull_face(culled);
                }
                self.draw_lit(item, programs, lighting)?;
            }
        }
        unsafe { self.gl.disable(glow::CULL_FACE) };
        Ok(())
    }

    fn is_x_rayed(&self, item: &DrawnMesh) -> bool {
        self.scene.style.x_ray && item.model.piece.is_some()
    }

    fn is_blended(&self, item: &DrawnMesh) -> bool {
        self.is_x_rayed(item) || item.mesh.material.alpha_mode == AlphaMode::Blend
    }

    /// Whether a mesh is the body's, or skin that a piece brings with it.
    fn is_skin(&self, item: &DrawnMesh) -> bool {
        item.model
            .piece
            .is_none_or(|index| self.scene.outfit.pieces()[index].wear.is_own_skin(item.mesh))
    }

    /// The one colour that a mesh is painted, if it does not show its own material.
    fn paint(&self, item: &DrawnMesh) -> Option<Color32> {
        let style = self.scene.style;
        let piece = item.model.piece;
        if style.loud_skin && piece.is_none() {
            Some(colours::LOUD_SKIN)
        } else if style.shading == Shading::Clay || item.model.is_heat_map() {
            Some(Scene::clay(piece.filter(|_| !self.is_skin(item))))
        } else {
            None
        }
    }

    fn draw_lit(
        &self,
        item: &DrawnMesh,
        programs: &mut Programs,
        lighting: &Lighting,
    ) -> Result<()> {
        let material = &item.mesh.material;
        let uploaded = item.uploaded;
        let paint = self.paint(item);
        let needs_picture = paint.is_none() || material.alpha_mode != AlphaMode::Opaque;
        let wrinkling = self.scene.style.wrinkles;
        let pieces = self.scene.outfit.pieces();
        let is_wrinkled = match wrinkling {
            Wrinkling::Off => false,
            Wrinkling::Channels => true,
            Wrinkling::On => {
                self.scene.style.wrinkles_all_cloth
                    || item.model.piece.is_some_and(|index| pieces[index].wrinkles())
            }
        };
        let maps = uploaded.wrinkle_maps.as_ref().filter(|_| is_wrinkled);
        let program = programs.start(Shader::Surface {
            wrinkled: maps.is_some(),
            textured: uploaded.picture.is_some() && needs_picture,
            normal_mapped: uploaded.normal_map.is_some() && paint.is_none(),
            cut_out: matches!(material.alpha_mode, AlphaMode::Mask(_)),
        })?;
        lighting.send(program);
        item.send_material(program);
        if let Some(maps) = maps {
            maps.send(program.set("u_shows_channels", wrinkling == Wrinkling::Channels));
        }

        // Hair is a colour and not a picture, so it is multiplied by what white is washed to.
        let tint = self.scene.tint;
        let is_hair = item.model.piece.is_some_and(|index| pieces[index].wear.stuff == Stuff::Hair);
        let filter = if is_hair { Vec3::ONE.lerp(tint.truncate(), tint.w) } else { Vec3::ONE };
        let wash = match paint {
            Some(colour) => linear(colour),
            None if self.is_skin(item) => tint,
            None => Vec4::ZERO,
        };
        program
            .set("u_colour", material.base_colour * filter.extend(1.0))
            .set("u_wash", wash)
            .set("u_metallic", if paint.is_some() { 0.0 } else { material.metallic })
            .set("u_roughness", if paint.is_some() { CLAY_ROUGHNESS } else { material.roughness })
            .set("u_normal_scale", material.normal_scale)
            .set("u_blends", material.alpha_mode == AlphaMode::Blend)
            .set("u_double_sided", material.double_sided)
            .set("u_x_ray", self.is_x_rayed(item))
            .set("u_glows", paint == Some(colours::LOUD_SKIN))
            .set("u_is_heat_map", item.model.is_heat_map())
            .set("u_heat_colours", &colours::HEAT.map(linear)[..]);
        uploaded.mesh.draw(item.mesh, program, self.fade);
        Ok(())
    }
}

impl DrawnMesh<'_> {
    /// Draws the mesh unlit, for the shadow map or the wireframe.
    fn draw_plain(&self, programs: &mut Programs, clip_from_world: Mat4, fade: f32) -> Result<()> {
        let cut_out =
            self.mesh.material.alpha_mode != AlphaMode::Opaque && self.uploaded.picture.is_some();
        let program = programs.start(Shader::Plain { cut_out })?;
        program.set("u_clip_from_world", clip_from_world).set("u_colour", EDGE_COLOUR);
        self.send_material(program);
        self.uploaded.mesh.draw(self.mesh, program, fade);
        Ok(())
    }

    /// Binds the material's textures, and sets the alpha below which a pixel is cut out.
    fn send_material(&self, program: &Program) {
        let material = &self.mesh.material;
        let uploaded = self.uploaded;
        if let Some((texture, source)) =
            uploaded.picture.as_ref().zip(material.base_texture.as_ref())
        {
            program.set("u_picture_from_uv", bind(texture, source, TextureUnit::Picture));
        }
        if let Some((texture, source)) =
            uploaded.normal_map.as_ref().zip(material.normal_texture.as_ref())
        {
            program.set("u_normal_map_from_uv", bind(texture, source, TextureUnit::NormalMap));
        }
        let cutoff = match material.alpha_mode {
            AlphaMode::Mask(cutoff) => cutoff,
            _ => SHADOW_CUTOFF,
        };
        program.set("u_cutoff", cutoff);
    }
}

/// Binds a texture as its material samples it, and returns the matrix for its UVs.
fn bind(texture: &Texture, source: &outfit::Texture, unit: TextureUnit) -> Mat3 {
    texture.bind(unit);
    let wrap = if source.repeats { glow::REPEAT } else { glow::CLAMP_TO_EDGE };
    texture.set(&[glow::TEXTURE_WRAP_S, glow::TEXTURE_WRAP_T], wrap);
    texture.set(
        &[glow::TEXTURE_MAG_FILTER],
        if source.pixelated { glow::NEAREST } else { glow::LINEAR },
    );
    source.uv_transform.into()
}

fn linear(colour: Color32) -> Vec4 {
    Rgba::from(colour).to_array().into()
}
