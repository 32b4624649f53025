//! Swapping a body's head, and what hair does to a head's ears.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec3;

use super::{Body, MM, Mask, MaskPoint, Mesh, Model, Outfit, Piece, Surface};
use crate::Result;
use crate::geometry::{Bounds, border_edges};
use crate::rig::Region;

/// The dresser pulls a mask back from its edge, so an ear's is padded by this many rings of points
/// that it then gives back.
const EAR_MASK_PADDING: usize = 6;

impl Body {
    /// This body with another head, bound by bone name, in place of the meshes that are its own.
    /// It keeps its name, scale and hash, so what was fitted to it still fits.
    ///
    /// Fails if its head is no mesh of its own, or if the new one leaves the neck open.
    pub fn with_head(&self, head: &Model) -> Result<Self> {
        let regions = self.humanoid()?.regions(self.skeleton());
        let parts_of = |mesh: &Mesh| -> BTreeSet<Region> {
            let bones = (0..mesh.positions.len()).map(|vertex| mesh.skin.bone_weights(vertex));
            bones.filter_map(|weights| weights.heaviest()).map(|bone| regions[bone].0).collect()
        };
        let bust = BTreeSet::from([Region::Head, Region::Neck, Region::Chest]);
        let (old, mut meshes): (Vec<Mesh>, Vec<Mesh>) =
            self.meshes().iter().cloned().partition(|mesh| parts_of(mesh).contains(&Region::Head));
        if !old.iter().all(|mesh| parts_of(mesh).is_subset(&bust)) {
            let cause =
                "has its head in one mesh with the rest of its skin, so it cannot wear another";
            return Err(self.model().error(cause));
        }

        let kept = meshes.len();
        meshes.extend_from_slice(Piece::new(self, head.clone())?.meshes());
        for mesh in &mut meshes[kept..] {
            mesh.origin = None;
            for morph in &mut mesh.morphs {
                // Slots are per node, and the head's come after the body's.
                morph.slot =
                    self.skeleton().morphs().iter().rposition(|slot| slot.name == morph.name);
            }
        }
        let surface = Surface::new(&meshes, |_| true, self.skeleton(), self.scale());
        let open_at_neck = |surface: &Surface| {
            let is_neck =
                |edge: &[u32; 2]| regions[surface.main_bone(edge[0] as usize)].0 != Region::Head;
            border_edges(surface.triangles()).into_iter().filter(is_neck).count()
        };
        let opened = open_at_neck(&surface).saturating_sub(open_at_neck(self.surface()));
        if opened > 0 {
            return Err(head.error(format!(
                "does not meet the neck of {}: {opened} edges are left open; give it the \
                 points that the body's own head has there",
                self.name()
            )));
        }
        Ok(self.with_skin(meshes, Arc::new(surface)))
    }
}

impl Outfit {
    /// Gives the body [another head](Body::with_head), and leaves everything on.
    pub fn swap_head(&mut self, head: &Model) -> Result<()> {
        self.set_body(self.body().with_head(head)?);
        for index in 0..self.pieces().len() {
            if self.pieces()[index].wear.rooted {
                let mut hair = self.pieces()[index].clone();
                hair.wear.mask = ear_mask(self.body(), hair.surface());
                self.replace(index, hair);
            }
        }
        Ok(())
    }
}

/// Whether hair comes from above an ear to below its lobe.
pub(crate) fn is_long_hair(body: &Body, hair: &Surface) -> bool {
    let Ok(survey) = body.survey() else { return false };
    let head_from_world = survey.world_from_head.inverse();
    let own = |at: &Vec3| head_from_world.transform_point3(*at);
    let ears = body.surface().points().iter().zip(&survey.is_ear).filter(|pair| *pair.1);
    let ears: Vec<Vec3> = ears.map(|pair| own(pair.0)).collect();
    let Some(&lobe) = ears.iter().min_by(|a, b| a.y.total_cmp(&b.y)) else { return false };
    let reach = 20.0 * MM * survey.size;
    let at_ear = |at: &Vec3| (at.z - lobe.z).abs() < reach;
    let column = Bounds::of(hair.points().iter().map(own).filter(at_ear));
    column.min.y < lobe.y && column.max.y > reach
}

/// The mask with which long hair hides ears too long for it to cover.
pub(super) fn ear_mask(body: &Body, hair: &Surface) -> Option<Mask> {
    let survey =
        body.survey().ok().filter(|survey| survey.has_long_ears && is_long_hair(body, hair))?;
    let skin = body.surface();
    let mut clear: Vec<bool> = survey.is_ear.iter().map(|is_ear| !is_ear).collect();
    for _ in 0..EAR_MASK_PADDING {
        clear = skin.graph().shrunk(&clear);
    }
    let listed = |counts: &dyn Fn(usize) -> bool| {
        let points = (0..clear.len()).filter(|&point| !clear[point] && counts(point));
        points.map(|point| MaskPoint::at(skin.points()[point])).collect()
    };
    Some(Mask {
        body_hash: body.hash().to_owned(),
        body_points: skin.point_count(),
        covers: listed(&|_| true),
        keeps: listed(&|point| !survey.is_ear[point]),
    })
}
