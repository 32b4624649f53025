//! What is on the GPU, kept in step with the scene. Only a change of outfit uploads meshes.

use std::sync::{Arc, Weak};

use super::Gl;
use super::cloth::WrinkleTextures;
use super::mesh::GpuMesh;
use super::objects::{RGBA, SRGBA, Texture, TextureFormat};
use crate::Result;
use crate::geometry::Bounds;
use crate::outfit::{self, Mesh, Outfit, WrinkleMaps};
use crate::pose::Wrinkles;
use crate::render::pictures::{TextureCache, same_bytes};
use crate::render::{Heat, Scene};

/// A body or piece stays uploaded through this many changes of outfit, so that flipping between
/// before and after costs nothing.
const KEPT_FOR_CHANGES: usize = 2;

/// The uploaded meshes of the body or of one piece.
pub(super) struct GpuModel {
    /// An outfit that holds the meshes, which keeps their address from being used again.
    outfit: Arc<Outfit>,
    /// The piece's index in that outfit, or `None` for the body.
    pub piece: Option<usize>,
    /// One for each of [`meshes`](Self::meshes).
    pub uploaded: Vec<UploadedMesh>,
    changes_since_worn: usize,
    /// The heat values that the meshes' buffers hold, if the piece is drawn as a heat map.
    heat: Option<Heat>,
}

/// One mesh with its textures.
pub(super) struct UploadedMesh {
    pub mesh: GpuMesh,
    pub picture: Option<Arc<Texture>>,
    pub normal_map: Option<Arc<Texture>>,
    /// None for a mesh that never wrinkles.
    pub wrinkle_maps: Option<WrinkleTextures>,
}

impl GpuModel {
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

/// A texture on the GPU, which lives while some mesh uses it.
struct SharedTexture {
    /// The encoded picture that it was made from.
    bytes: Arc<[u8]>,
    format: TextureFormat,
    texture: Weak<Texture>,
}

/// Everything that is uploaded for the current outfit and the last few.
pub(super) struct GpuStore {
    gl: Gl,
    pictures: TextureCache,
    textures: Vec<SharedTexture>,
    default_maps: Option<WrinkleTextures>,
    /// The body, then each piece.
    worn: Vec<GpuModel>,
    /// Models that are no longer worn, but may be again soon.
    spare: Vec<GpuModel>,
    /// Whether the uploaded triangles leave out what the masks hide.
    masks: bool,
    /// The height of the body's soles at rest.
    pub floor: f32,
}

impl GpuStore {
    pub fn new(gl: &Gl, pictures: TextureCache) -> Self {
        Self {
            gl: gl.clone(),
            pictures,
            textures: Vec::new(),
            default_maps: None,
            worn: Vec::new(),
            spare: Vec::new(),
            masks: false,
            floor: 0.0,
        }
    }

    pub fn worn(&self) -> &[GpuModel] {
        &self.worn
    }

    /// Uploads whatever differs from the last scene: meshes, triangles, the pose and heat values.
    pub fn sync_with(&mut self, scene: &Scene) -> Result<()> {
        let same_outfit =
            self.worn.first().is_some_and(|body| Arc::ptr_eq(&body.outfit, &scene.outfit));
        if !same_outfit || self.masks != scene.style.masks {
            self.masks = scene.style.masks;
            self.change_outfit(&scene.outfit)?;
        }
        for model in &mut self.worn {
            let heat = scene.heat.iter().find(|(piece, _)| Some(*piece) == model.piece);
            let heat = heat.map(|(_, values)| values);
            let is_new = heat.map(Arc::as_ptr) != model.heat.as_ref().map(Arc::as_ptr);
            let meshes = meshes_of(&model.outfit, model.piece);
            for (index, (uploaded, mesh)) in model.uploaded.iter_mut().zip(meshes).enumerate() {
                let pose = &scene.pose;
                match model.piece.map(|piece| &model.outfit.pieces()[piece]) {
                    Some(piece) => uploaded.mesh.set_pose(mesh, piece.palette(index, pose), pose),
                    None => uploaded.mesh.set_pose(mesh, mesh.skin.palette(pose), pose),
                }
                if let Some(values) = heat.filter(|_| is_new).and_then(|heat| heat.get(index)) {
                    uploaded.mesh.set_heat(values);
                }
            }
            model.heat = heat.cloned();
        }
        Ok(())
    }

    /// Makes `worn` match an outfit, reusing the uploads of any meshes that it shares with earlier
    /// ones.
    fn change_outfit(&mut self, outfit: &Arc<Outfit>) -> Result<()> {
        self.spare.append(&mut self.worn);
        let mut worn = Vec::new();
        for piece in std::iter::once(None).chain((0..outfit.pieces().len()).map(Some)) {
            let meshes = meshes_of(outfit, piece);
            let mut uploaded =
                match self.spare.iter().position(|model| std::ptr::eq(model.meshes(), meshes)) {
                    Some(found) => self.spare.swap_remove(found).uploaded,
                    None => self.upload_model(outfit, piece)?,
                };
            let drawn = self
                .masks
                .then(|| piece.map_or(outfit.drawn_body(), |index| outfit.drawn_piece(index)));
            for (index, (uploaded, mesh)) in uploaded.iter_mut().zip(meshes).enumerate() {
                uploaded
                    .mesh
                    .set_triangles(drawn.map_or(&mesh.triangles, |drawn| &drawn.triangles[index]));
            }
            worn.push(GpuModel {
                outfit: outfit.clone(),
                piece,
                uploaded,
                changes_since_worn: 0,
                heat: None,
            });
        }
        self.worn = worn;
        self.spare.retain_mut(|model| {
            model.changes_since_worn += 1;
            model.changes_since_worn <= KEPT_FOR_CHANGES
        });
        self.textures.retain(|shared| shared.texture.strong_count() > 0);
        self.floor = Bounds::of(outfit.body().surface().points().iter().copied()).min.y;
        Ok(())
    }

    /// Uploads the piece at `index`, or the body for `None`.
    fn upload_model(&mut self, outfit: &Outfit, index: Option<usize>) -> Result<Vec<UploadedMesh>> {
        let piece = index.map(|index| &outfit.pieces()[index]);
        let wrinkles = piece.and_then(|piece| Wrinkles::new(outfit.body(), piece));
        let upload = |(number, mesh): (usize, &Mesh)| {
            let points = piece.map_or(&[][..], |piece| piece.surface().points_of_mesh(number));
            let cloth = wrinkles.as_ref().filter(|_| !points.is_empty()).zip(Some(points));
            let own = piece.and_then(|piece| piece.wear.wrinkle_maps.as_ref());
            let wrinkle_maps = cloth.map(|_| self.wrinkle_maps(mesh, own)).transpose()?;
            Ok(UploadedMesh { wrinkle_maps, ..self.upload(mesh, cloth)? })
        };
        meshes_of(outfit, index).iter().enumerate().map(upload).collect()
    }

    /// A piece's own wrinkle maps if the mesh has UVs and the maps can be decoded, or else the
    /// defaults.
    fn wrinkle_maps(&mut self, mesh: &Mesh, own: Option<&WrinkleMaps>) -> Result<WrinkleTextures> {
        if let Some(own) = own.filter(|_| !mesh.uvs.is_empty()) {
            let [a, b, c] = own.textures().map(|texture| self.texture(&texture, RGBA));
            if let [Some(a), Some(b), Some(c)] = [a?, b?, c?] {
                return Ok(WrinkleTextures { textures: [a, b, c], are_own: true });
            }
        }
        match &self.default_maps {
            Some(maps) => Ok(maps.clone()),
            None => Ok(self.default_maps.insert(WrinkleTextures::defaults(&self.gl)?).clone()),
        }
    }

    fn upload(&mut self, mesh: &Mesh, cloth: Option<(&Wrinkles, &[u32])>) -> Result<UploadedMesh> {
        let mut texture = |texture: &Option<outfit::Texture>, format| match texture {
            Some(texture) if !mesh.uvs.is_empty() => self.texture(texture, format),
            _ => Ok(None),
        };
        let picture = texture(&mesh.material.base_texture, SRGBA)?;
        let normal_map = texture(&mesh.material.normal_texture, RGBA)?;
        let mesh = GpuMesh::new(&self.gl, mesh, cloth)?;
        Ok(UploadedMesh { mesh, picture, normal_map, wrinkle_maps: None })
    }

    /// Uploads a texture, unless it is on the GPU already. Gives `None` for a picture that cannot
    /// be decoded, which [`TextureCache::prepare`] warns of.
    fn texture(
        &mut self,
        texture: &outfit::Texture,
        format: TextureFormat,
    ) -> Result<Option<Arc<Texture>>> {
        let mut same = self
            .textures
            .iter()
            .filter(|shared| shared.format == format && same_bytes(&shared.bytes, &texture.bytes));
        if let Some(found) = same.find_map(|shared| shared.texture.upgrade()) {
            return Ok(Some(found));
        }
        let Ok(picture) = self.pictures.get(texture) else { return Ok(None) };
        let uploaded = Arc::new(Texture::mipmapped(&self.gl, &picture, format)?);
        self.textures.push(SharedTexture {
            bytes: texture.bytes.clone(),
            format,
            texture: Arc::downgrade(&uploaded),
        });
        Ok(Some(uploaded))
    }
}
