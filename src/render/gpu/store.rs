//! What is on the GPU, kept in step with the scene. Only a change of gear uploads anything.

use std::sync::{Arc, Weak};

use super::Gl;
use super::cloth::Maps;
use super::mesh::GpuMesh;
use super::objects::{Format, RGBA, SRGBA, Texture};
use crate::Result;
use crate::geometry::Bounds;
use crate::outfit::{self, Mesh, Outfit, WrinkleMaps};
use crate::pose::Wrinkles;
use crate::render::pictures::{Pictures, same_bytes};
use crate::render::{Heat, Scene};

/// A body or piece stays uploaded through this many changes of gear, so that flipping between
/// before and after costs nothing.
const KEPT_FOR_CHANGES: usize = 2;

/// The body or one piece.
pub(super) struct Part {
    /// An outfit that holds the meshes, which keeps their address from being used again.
    outfit: Arc<Outfit>,
    /// Its index in that outfit; none for the body.
    pub piece: Option<usize>,
    pub uploaded: Vec<Uploaded>,
    changes_since_worn: usize,
    heat: Option<Heat>,
}

pub(super) struct Uploaded {
    pub mesh: GpuMesh,
    pub picture: Option<Arc<Texture>>,
    pub normal_map: Option<Arc<Texture>>,
    /// None for a mesh that never wrinkles.
    pub wrinkle_maps: Option<Maps>,
}

impl Part {
    pub fn meshes(&self) -> &[Mesh] {
        meshes_of(&self.outfit, self.piece)
    }

    pub fn is_heat_map(&self) -> bool {
        self.heat.is_some()
    }
}

fn meshes_of(outfit: &Outfit, piece: Option<usize>) -> &[Mesh] {
    piece.map_or(outfit.body().meshes(), |index| outfit.pieces()[index].meshes())
}

pub(super) struct Store {
    gl: Gl,
    pictures: Pictures,
    textures: Vec<(Arc<[u8]>, Format, Weak<Texture>)>,
    default_maps: Option<Maps>,
    /// The body, then each piece.
    worn: Vec<Part>,
    spare: Vec<Part>,
    masks: bool,
    /// The height of the body's soles at rest.
    pub floor: f32,
}

impl Store {
    pub fn new(gl: &Gl, pictures: Pictures) -> Self {
        let (textures, default_maps, worn, spare) = Default::default();
        Self {
            gl: gl.clone(),
            pictures,
            textures,
            default_maps,
            worn,
            spare,
            masks: false,
            floor: 0.0,
        }
    }

    pub fn worn(&self) -> &[Part] {
        &self.worn
    }

    pub fn follow(&mut self, scene: &Scene) -> Result<()> {
        let same_gear =
            self.worn.first().is_some_and(|body| Arc::ptr_eq(&body.outfit, &scene.outfit));
        if !same_gear || self.masks != scene.style.masks {
            self.masks = scene.style.masks;
            self.dress(&scene.outfit)?;
        }
        for part in &mut self.worn {
            let heat =
                scene.heat.iter().find(|heat| Some(heat.0) == part.piece).map(|heat| &heat.1);
            let is_new = heat.map(Arc::as_ptr) != part.heat.as_ref().map(Arc::as_ptr);
            let meshes = meshes_of(&part.outfit, part.piece);
            for (index, (uploaded, mesh)) in part.uploaded.iter_mut().zip(meshes).enumerate() {
                uploaded.mesh.set_pose(mesh, &scene.pose);
                if let Some(values) = heat.filter(|_| is_new).and_then(|heat| heat.get(index)) {
                    uploaded.mesh.set_heat(values);
                }
            }
            part.heat = heat.cloned();
        }
        Ok(())
    }

    fn dress(&mut self, outfit: &Arc<Outfit>) -> Result<()> {
        self.spare.append(&mut self.worn);
        let mut worn = Vec::new();
        for piece in std::iter::once(None).chain((0..outfit.pieces().len()).map(Some)) {
            let meshes = meshes_of(outfit, piece);
            let mut uploaded =
                match self.spare.iter().position(|part| std::ptr::eq(part.meshes(), meshes)) {
                    Some(found) => self.spare.swap_remove(found).uploaded,
                    None => self.upload_part(outfit, piece)?,
                };
            let drawn = self
                .masks
                .then(|| piece.map_or(outfit.drawn_body(), |index| outfit.drawn_piece(index)));
            for (index, (uploaded, mesh)) in uploaded.iter_mut().zip(meshes).enumerate() {
                uploaded
                    .mesh
                    .set_triangles(drawn.map_or(&mesh.triangles, |drawn| &drawn.triangles[index]));
            }
            worn.push(Part {
                outfit: outfit.clone(),
                piece,
                uploaded,
                changes_since_worn: 0,
                heat: None,
            });
        }
        self.worn = worn;
        self.spare.retain_mut(|part| {
            part.changes_since_worn += 1;
            part.changes_since_worn <= KEPT_FOR_CHANGES
        });
        self.textures.retain(|known| known.2.strong_count() > 0);
        self.floor = Bounds::of(outfit.body().surface().points().iter().copied()).min.y;
        Ok(())
    }

    fn upload_part(&mut self, outfit: &Outfit, index: Option<usize>) -> Result<Vec<Uploaded>> {
        let piece = index.map(|index| &outfit.pieces()[index]);
        let wrinkles = piece.and_then(|piece| Wrinkles::new(outfit.body(), piece));
        let upload = |(number, mesh): (usize, &Mesh)| {
            let points = piece.map_or(&[][..], |piece| piece.surface().points_of_mesh(number));
            let cloth = wrinkles.as_ref().filter(|_| !points.is_empty()).map(|it| (it, points));
            let own = piece.and_then(|piece| piece.wear.wrinkle_maps.as_ref());
            let wrinkle_maps = cloth.map(|_| self.wrinkle_maps(mesh, own)).transpose()?;
            Ok(Uploaded { wrinkle_maps, ..self.upload(mesh, cloth)? })
        };
        meshes_of(outfit, index).iter().enumerate().map(upload).collect()
    }

    /// A piece's own maps, where the mesh has UVs for them and they can be decoded.
    fn wrinkle_maps(&mut self, mesh: &Mesh, own: Option<&WrinkleMaps>) -> Result<Maps> {
        if let Some(own) = own.filter(|_| !mesh.uvs.is_empty()) {
            let [a, b, c] = own.textures().map(|texture| self.texture(&texture, RGBA));
            if let [Some(a), Some(b), Some(c)] = [a?, b?, c?] {
                return Ok(Maps { textures: [a, b, c], are_own: true });
            }
        }
        match &self.default_maps {
            Some(maps) => Ok(maps.clone()),
            None => Ok(self.default_maps.insert(Maps::defaults(&self.gl)?).clone()),
        }
    }

    fn upload(&mut self, mesh: &Mesh, cloth: Option<(&Wrinkles, &[u32])>) -> Result<Uploaded> {
        let mut texture = |texture: &Option<outfit::Texture>, format| match texture {
            Some(texture) if !mesh.uvs.is_empty() => self.texture(texture, format),
            _ => Ok(None),
        };
        let picture = texture(&mesh.material.base_texture, SRGBA)?;
        let normal_map = texture(&mesh.material.normal_texture, RGBA)?;
        let mesh = GpuMesh::new(&self.gl, mesh, cloth)?;
        Ok(Uploaded { mesh, picture, normal_map, wrinkle_maps: None })
    }

    /// None for a picture that cannot be decoded, which [`Pictures::prepare`] warns of.
    fn texture(
        &mut self,
        texture: &outfit::Texture,
        format: Format,
    ) -> Result<Option<Arc<Texture>>> {
        let mut known = self
            .textures
            .iter()
            .filter(|known| known.1 == format && same_bytes(&known.0, &texture.bytes));
        if let Some(found) = known.find_map(|known| known.2.upgrade()) {
            return Ok(Some(found));
        }
        let Ok(picture) = self.pictures.get(texture) else { return Ok(None) };
        let uploaded = Arc::new(Texture::mipmapped(&self.gl, &picture, format)?);
        self.textures.push((texture.bytes.clone(), format, Arc::downgrade(&uploaded)));
        Ok(Some(uploaded))
    }
}
