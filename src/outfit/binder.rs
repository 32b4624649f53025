//! Putting a model's meshes on a body's bones.

use std::collections::BTreeSet;

use glam::Affine3A;

use super::{Body, Mesh, Model, OwnBones};
use crate::rig::{Joint, PieceRig, Skin, Weights};
use crate::warning::{Warning, WarningKind};

/// What Blender's exporter calls the bone that it makes up for vertices that have no weights.
const NEUTRAL_BONE: &str = "neutral_bone";

impl Body {
    /// How a model's bones sit on this body's.
    pub(crate) fn rig_of_piece(&self, model: &Model) -> PieceRig {
        PieceRig::new(&model.skeleton, &model.weighted_bones(), self.skeleton(), || self.anatomy())
    }
}

/// Binds one model's meshes to a body, and gathers what it learns on the way.
pub(super) struct Binder<'a> {
    body: &'a Body,
    model: &'a Model,
    rig: PieceRig,
    pub own_bones: OwnBones,
    pub warnings: BTreeSet<Warning>,
    /// Whether any mesh so far has weight on a bone that the body has.
    pub is_rigged: bool,
}

impl<'a> Binder<'a> {
    pub fn new(body: &'a Body, model: &'a Model) -> Self {
        let rig = body.rig_of_piece(model);
        let mut warnings = BTreeSet::new();
        if let Some(remark) = &rig.remark {
            let warning = model.warning(WarningKind::RigDiffers, remark);
            let remedy =
                "an engine will not do that, but `muslin fit` writes it bound to this body";
            warnings.insert(if rig.is_foreign { warning.with_remedy(remedy) } else { warning });
        }
        let own_bones = OwnBones::new(body, model, &rig);
        Self { body, model, rig, own_bones, warnings, is_rigged: false }
    }

    /// The mesh with its joints and morph targets on the body's bones and slots.
    pub fn bind(&mut self, mesh: &Mesh) -> Mesh {
        let mut bound = Mesh { billow: None, ..mesh.clone() };
        for morph in &mut bound.morphs {
            morph.slot = self.body.slot_that_drives(&mesh.name, morph, &self.model.wear);
        }
        // A fitted rigid piece names its bone. On a body without that bone, it is bound below like
        // any other mesh.
        if let Some(bone) = mesh.rides.as_ref().and_then(|name| self.body.skeleton().find(name)) {
            bound.skin.joints = self.riding(bone, &mesh.skin);
            self.is_rigged = true;
            return bound;
        }
        bound.rides = None;

        // Match the joints. Only those that carry weight are worth a warning.
        let used: BTreeSet<usize> = mesh
            .skin
            .weights
            .iter()
            .flat_map(|weights| weights.iter().map(|(joint, _)| joint))
            .collect();
        let by_name: Vec<Option<Joint>> =
            mesh.skin.joints.iter().map(|&joint| self.by_name(joint)).collect();
        let (matched, unmatched): (Vec<usize>, Vec<usize>) =
            used.iter().partition(|&&joint| by_name[joint].is_some());
        if mesh.is_skinned {
            self.note_unmatched(matched.iter().map(|&joint| mesh.skin.joints[joint].bone));
        }
        self.is_rigged |= !matched.is_empty();

        // In a mesh that is partly rigged, weight on no bone of the body goes to the skin beneath.
        if let Some(&anchor) = matched.first().filter(|_| !unmatched.is_empty()) {
            bound.skin = self.with_weights_of_skin(mesh, &by_name, anchor);
            return bound;
        }

        // Any other mesh with no match rides the bone of the nearest skin.
        let mut fallback = 0;
        if !unmatched.is_empty() {
            fallback = self.nearest_bone(mesh);
            let name = &self.body.skeleton().bones()[fallback].name;
            let message = format!(
                "\"{}\" is not rigged to the body's bones, so it rides \"{name}\"",
                mesh.name
            );
            let warning = self.model.warning(WarningKind::NotRigged, message);
            self.warnings.insert(warning.with_remedy("`muslin fit` places and weighs it"));
        }
        let riding = self.riding(fallback, &mesh.skin);
        bound.skin.joints =
            by_name.iter().zip(riding).map(|(named, riding)| named.unwrap_or(riding)).collect();
        bound
    }

    /// For each joint of a `bound` mesh, the bone that only the piece has and that moves it, if any.
    pub fn own_bone_of_each_joint(&self, mesh: &Mesh, bound: &Mesh) -> Vec<Option<usize>> {
        let own_bone = |joint: usize| {
            let joint = *mesh.skin.joints.get(joint).filter(|_| bound.rides.is_none())?;
            self.by_name(joint)?;
            let lineage = self.model.skeleton.lineage(joint.bone);
            let mut below_body = lineage.take_while(|&bone| {
                self.rig.matches[bone].is_none() || self.own_bones.places[bone].is_some()
            });
            below_body.find_map(|bone| self.own_bones.places[bone]).map(|place| place.index)
        };
        (0..bound.skin.joints.len()).map(own_bone).collect()
    }

    /// A mesh's skin on the body's bones. Each vertex's share on a joint that has no match `by_name`
    /// goes to the bones of the nearest skin, through joints that are added after the mesh's own. Such a
    /// vertex is brought to the body as those of the matched joint `anchor` are.
    fn with_weights_of_skin(
        &mut self,
        mesh: &Mesh,
        by_name: &[Option<Joint>],
        anchor: usize,
    ) -> Skin {
        let rest = &self.body.skeleton().rest().world_from_bone;
        let own_palette: Vec<Affine3A> = mesh.skin.palette(self.model.skeleton.rest()).collect();
        let spare = Joint { bone: 0, bone_from_mesh: Affine3A::IDENTITY };
        let mut joints: Vec<Joint> = by_name.iter().map(|joint| joint.unwrap_or(spare)).collect();
        let Joint { bone, bone_from_mesh } = joints[anchor];
        let body_from_piece = rest[bone] * bone_from_mesh * own_palette[anchor].inverse();

        let skin = self.body.surface();
        let mut weights = mesh.skin.weights.clone();
        let mut changed = 0;
        for (weights, &position) in weights.iter_mut().zip(&mesh.positions) {
            if weights.iter().all(|(joint, _)| by_name[joint].is_some()) {
                continue;
            }
            let mut shares = Vec::new();
            for (joint, weight) in weights.iter() {
                if by_name[joint].is_some() {
                    shares.push((joint, weight));
                    continue;
                }
                let world_from_mesh = body_from_piece * own_palette[joint];
                let nearest =
                    skin.bvh().closest(world_from_mesh.transform_point3(position), f32::INFINITY);
                let beneath = nearest.map_or(Weights::only(bone), |hit| skin.weights_at(&hit));
                for (bone, share) in beneath.iter() {
                    let added =
                        Joint { bone, bone_from_mesh: rest[bone].inverse() * world_from_mesh };
                    let known = (by_name.len()..joints.len()).find(|&at| joints[at] == added);
                    shares.push((known.unwrap_or(joints.len()), weight * share));
                    joints.extend(known.is_none().then_some(added));
                }
            }
            *weights = Weights::new(shares);
            changed += 1;
        }
        let message = format!(
            "{changed} vertices of \"{}\" have weight on no bone of the body, so they take that of the skin beneath",
            mesh.name
        );
        self.warnings.insert(self.model.warning(WarningKind::RigDiffers, message));
        Skin { joints, weights }
    }

    /// The joint on the body's bone that matches its own, or else on that of its nearest ancestor.
    fn by_name(&self, joint: Joint) -> Option<Joint> {
        let own = &self.model.skeleton;
        if own.bones()[joint.bone].name == NEUTRAL_BONE && self.rig.matches[joint.bone].is_none() {
            return None;
        }
        let mut bone_from_mesh = joint.bone_from_mesh;
        for ancestor in own.lineage(joint.bone) {
            // A mesh node that happens to be called "Head" is not that bone.
            let is_bone = own.bones()[ancestor].is_joint || ancestor != joint.bone;
            let found = self.rig.matches[ancestor].filter(|&bone| {
                is_bone && (self.body.skeleton().bones()[bone].is_joint || !self.body_has_joints())
            });
            if let Some(bone) = found {
                let bone_from_mesh = self.rig.other_from_own[ancestor] * bone_from_mesh;
                return Some(Joint { bone, bone_from_mesh });
            }
            bone_from_mesh = own.bones()[ancestor].rest.to_affine() * bone_from_mesh;
        }
        None
    }

    /// A body made of rigid parts has no skin, and then any of its nodes can be a bone.
    fn body_has_joints(&self) -> bool {
        self.body.skeleton().bones().iter().any(|bone| bone.is_joint)
    }

    /// Joints that keep a mesh where its file has it at rest, and move it with one body bone.
    fn riding(&self, bone: usize, skin: &Skin) -> Vec<Joint> {
        let bone_from_world: Affine3A = self.body.skeleton().rest().world_from_bone[bone].inverse();
        let joint =
            |world_from_mesh| Joint { bone, bone_from_mesh: bone_from_world * world_from_mesh };
        skin.palette(self.model.skeleton.rest()).map(joint).collect()
    }

    /// The bone with most weight on the skin nearest to the mesh's vertices.
    fn nearest_bone(&self, mesh: &Mesh) -> usize {
        let skin = self.body.surface();
        let mut votes = vec![0_usize; self.body.skeleton().bones().len()];
        for vertex in mesh.skinned(self.model.skeleton.rest()) {
            if let Some(hit) = skin.bvh().closest(vertex, f32::INFINITY) {
                votes[skin.main_bone(skin.point_at(&hit))] += 1;
            }
        }
        (0..votes.len()).max_by_key(|&bone| votes[bone]).unwrap_or(0)
    }

    /// Warns of those of the model's `weighted` bones that the body lacks and that no spring moves.
    fn note_unmatched(&mut self, weighted: impl Iterator<Item = usize>) {
        let own = &self.model.skeleton;
        let names: Vec<&str> = weighted
            .filter(|&bone| self.rig.matches[bone].is_none() && !own.is_sprung(bone))
            .map(|bone| self.model.skeleton.bones()[bone].name.as_str())
            .collect();
        if !names.is_empty() {
            let body = self.body.name();
            let names = names.join(", ");
            let message = format!(
                "{body} lacks bones that carry weight here, so they follow their parents unless a clip keys them: {names}"
            );
            self.warnings.insert(self.model.warning(WarningKind::RigDiffers, message));
        }
    }
}
