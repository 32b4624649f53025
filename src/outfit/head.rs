//! Swapping a body's head.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::ears::ear_mask;
use super::{Body, Mesh, Model, Outfit, Piece, Surface};
use crate::Result;
use crate::geometry::border_edges;
use crate::rig::Region;

impl Body {
    /// This body with another head, bound by bone name, in place of the meshes that are its own.
    /// It keeps its name, scale and hash, so what was fitted to it still fits.
    ///
    /// Fails if its head is no mesh of its own, or if the new one leaves the neck open.
    pub fn with_head(&self, head: &Model) -> Result<Self> {
        let regions = self.humanoid()?.regions(self.skeleton());
        let regions_of = |mesh: &Mesh| -> BTreeSet<Region> {
            let bones = (0..mesh.positions.len()).map(|vertex| mesh.skin.bone_weights(vertex));
            bones.filter_map(|weights| weights.heaviest()).map(|bone| regions[bone].0).collect()
        };

        // The old head is every mesh with some skin on the head, and must go no lower than the
        // chest.
        let bust = BTreeSet::from([Region::Head, Region::Neck, Region::Chest]);
        let (old_head, mut meshes): (Vec<Mesh>, Vec<Mesh>) = self
            .meshes()
            .iter()
            .cloned()
            .partition(|mesh| regions_of(mesh).contains(&Region::Head));
        if !old_head.iter().all(|mesh| regions_of(mesh).is_subset(&bust)) {
            let cause =
                "has its head in one mesh with the rest of its skin, so it cannot wear another";
            return Err(self.model().error(cause));
        }

        // The new head is bound as a piece would be, and then becomes skin.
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
        let surface = Surface::of_skin(&meshes, self.skeleton(), self.scale());

        // Where the new head's points miss the neck's, welding leaves edges with one triangle.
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
        self.set_body(self.whole_body().with_head(head)?);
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
