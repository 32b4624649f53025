//! A model bound to the bones of the body that wears it.

use std::borrow::Cow;
use std::sync::Arc;

use glam::Affine3A;

use super::binder::Binder;
use super::body::Rig;
use super::ears::ear_mask;
use super::hairdo::hair_slot_named;
use super::looseness::loosen;
use super::{Body, FullRig, Mesh, Model, OwnBones, Stuff, Surface, Wear};
use crate::Result;
use crate::rig::{Joint, Pose};
use crate::warning::{Warning, as_lines};

/// One worn thing, on one body. Cloning shares the meshes.
#[derive(Debug, Clone)]
pub struct Piece {
    /// The piece's name, which is unique within an outfit. It starts as the model's.
    pub name: String,
    /// How the piece is worn. It starts as the model's.
    pub wear: Wear,
    model: Arc<Model>,
    meshes: Arc<[Mesh]>,
    surface: Arc<Surface>,
    /// The rig of the body that `meshes` and `surface` are bound to.
    rig: Arc<Rig>,
    own_bones: Arc<OwnBones>,
    /// For each joint of each mesh, the one of its own bones that moves it, as [`OwnBones`] numbers them.
    movers: Arc<[Vec<Option<usize>>]>,
    is_rigged: bool,
    warning_details: Vec<Warning>,
    /// The same warnings as text, which the public accessor lends out.
    warnings: Vec<String>,
}

impl Piece {
    /// Binds a model to the body's bones: by name and through its own inverse bind matrices if it was
    /// made for the body's rig, and limb by limb if it was made for another humanoid's. A bone
    /// that the body lacks hangs from its nearest ancestor that the body has. A mesh on no such bone
    /// stays where the file has it, and rides the bone of the skin nearest to it.
    ///
    /// Fails if the model has no triangles, if a [`Mesh`] breaks its own rules, or if a fitted
    /// rigid piece rides a bone that the body lacks.
    pub fn new(body: &Body, model: impl Into<Arc<Model>>) -> Result<Self> {
        let model: Arc<Model> = model.into();
        if model.triangle_count() == 0 {
            return Err(model.error("holds no triangles, so it cannot be worn"));
        }
        model.validate_meshes()?;
        for name in model.meshes.iter().filter_map(|mesh| mesh.rides.as_ref()) {
            if body.skeleton().find(name).is_none() {
                let cause = format!("rides bone \"{name}\", which {} lacks", body.name());
                return Err(model.error(cause));
            }
        }
        Ok(Self::bind(body, model))
    }

    /// Binds a model whose meshes have been validated.
    pub(super) fn bind(body: &Body, model: Arc<Model>) -> Self {
        // Put each mesh on the body's bones.
        let mut binder = Binder::new(body, &model);
        let mut meshes: Vec<Mesh> = model.meshes.iter().map(|mesh| binder.bind(mesh)).collect();
        let movers = model.meshes.iter().zip(&meshes);
        let movers: Arc<[_]> =
            movers.map(|(mesh, bound)| binder.own_bone_of_each_joint(mesh, bound)).collect();
        let own_bones = Arc::new(binder.own_bones);
        let warning_details: Vec<Warning> = binder.warnings.into_iter().collect();
        let warnings = as_lines(&warning_details);

        let mut wear = model.wear.clone();
        let is_rigged = binder.is_rigged;
        if wear == Wear::default() && hair_slot_named(&model.name).is_some() {
            wear.stuff = Stuff::Hair;
        }

        // Weld what is worn. The piece's own skin, such as a hand at the cuff, is left out.
        let is_worn = |mesh: &Mesh| wear.stuff != Stuff::Held && !wear.is_own_skin(mesh);
        let mut surface =
            Surface::of_worn(&meshes, &movers, is_worn, body.skeleton(), body.scale());
        if wear.stuff == Stuff::Cloth && !wear.looseness.is_tight() {
            loosen(body, wear.looseness, &mut surface, &mut meshes);
        }
        let meshes = meshes.into();
        let surface = Arc::new(surface);
        if wear.rooted {
            // One hair is worn on many heads, and each has its own ears.
            wear.mask = ear_mask(body, &surface);
        }
        Self {
            name: model.name.clone(),
            wear,
            model,
            meshes,
            surface,
            rig: body.rig().clone(),
            own_bones,
            movers,
            is_rigged,
            warning_details,
            warnings,
        }
    }

    /// The piece as `body` can wear it: unchanged if it is bound to that body's rig, and otherwise
    /// bound again under the same name and wear.
    pub(crate) fn bound_to(&self, body: &Body) -> Cow<'_, Self> {
        if self.is_bound_to(body) {
            Cow::Borrowed(self)
        } else {
            Cow::Owned(self.clone().into_bound_to(body))
        }
    }

    /// Does what [`bound_to`](Self::bound_to) does, for a piece that is owned.
    pub(super) fn into_bound_to(mut self, body: &Body) -> Self {
        if self.is_bound_to(body) {
            return self;
        }
        self.store_wear();
        Self::bind(body, self.model)
    }

    /// The usual case is the very body that the piece was made on, which needs no comparing.
    fn is_bound_to(&self, body: &Body) -> bool {
        Arc::ptr_eq(&self.rig, body.rig()) || self.rig == *body.rig()
    }

    /// This piece with each mesh passed through `paint`, which may change only the material.
    pub(super) fn repainted(&self, paint: impl Fn(&Mesh) -> Mesh) -> Self {
        let meshes = self.model.meshes.iter().map(&paint).collect();
        let model = Arc::new(Model { meshes, ..(*self.model).clone() });
        Self { model, meshes: self.meshes.iter().map(paint).collect(), ..self.clone() }
    }

    /// The same piece bound anew after a change to how it is worn, such as to its looseness.
    pub fn reworn(&self, body: &Body, change: impl FnOnce(&mut Wear)) -> Result<Self> {
        let mut changed = self.clone();
        change(&mut changed.wear);
        changed.store_wear();
        Self::new(body, changed.model)
    }

    /// The model as it was read or grown, on its own skeleton.
    pub fn model(&self) -> &Arc<Model> {
        &self.model
    }

    /// The model's meshes, in the same order, bound to the body's skeleton.
    pub fn meshes(&self) -> &[Mesh] {
        &self.meshes
    }

    /// The rig of the body that the piece is bound to.
    pub(crate) fn rig(&self) -> &Rig {
        &self.rig
    }

    pub(crate) fn own_bones(&self) -> &OwnBones {
        &self.own_bones
    }

    /// The one of its [own bones](Self::own_bones) that moves a joint of one of its meshes, if any.
    pub(crate) fn own_bone_of(&self, mesh: usize, joint: usize) -> Option<usize> {
        self.movers[mesh][joint]
    }

    /// Finds where the piece's own bones are in the poses of the outfit that wears it.
    pub(super) fn take_place_in(&mut self, full_rig: &FullRig) {
        if self.movers.iter().flatten().any(Option::is_some) {
            let indices = full_rig.indices_of(&self.own_bones.bones);
            if indices != self.surface.pose_indices {
                Arc::make_mut(&mut self.surface).pose_indices = indices;
            }
        }
    }

    /// The matrix from the space of one of the [`meshes`](Self::meshes) to the posed world, for each of
    /// its joints. The piece's own bones move too if the pose is [its outfit's](Body::pose).
    pub fn palette<'a>(&'a self, mesh: usize, pose: &'a Pose) -> impl Iterator<Item = Affine3A> {
        let joints = self.meshes[mesh].skin.joints.iter().zip(&self.movers[mesh]);
        joints.map(|(joint, &mover)| self.surface.world_from_mesh(joint, mover, pose))
    }

    /// The meshes bound to a full rig, so that each of the piece's own bones carries its share.
    pub(crate) fn meshes_on(&self, full_rig: &FullRig) -> Vec<Mesh> {
        let indices = full_rig.indices_of(&self.own_bones.bones);
        let mut meshes = self.meshes.to_vec();
        for (mesh, movers) in meshes.iter_mut().zip(self.movers.iter()) {
            for (joint, mover) in mesh.skin.joints.iter_mut().zip(movers) {
                if let Some(bone) = mover.map(|mover| indices[mover]) {
                    let bone_from_mesh = full_rig.bone_from_carrier(bone) * joint.bone_from_mesh;
                    *joint = Joint { bone, bone_from_mesh };
                }
            }
        }
        meshes
    }

    /// The worn faces: every mesh but the piece's own skin.
    pub fn surface(&self) -> &Surface {
        &self.surface
    }

    /// The meshes that are skin which the piece brings with it, such as a hand at the cuff.
    pub(crate) fn own_skin(&self) -> impl Iterator<Item = &Mesh> {
        self.meshes.iter().filter(|mesh| self.wear.is_own_skin(mesh))
    }

    /// Whether the piece is drawn with wrinkles when nothing asks for them on every piece.
    pub(crate) fn wrinkles(&self) -> bool {
        self.wear.wrinkles || self.wear.wrinkle_maps.is_some() || !self.wear.looseness.is_tight()
    }

    /// The piece as an engine that keeps four weights a vertex poses it, if that differs.
    pub(super) fn cut_to_four_weights(&self, negligible: f32) -> Option<Self> {
        let surface = Arc::new(self.surface.cut_to_four_weights(negligible)?);
        Some(Self { surface, ..self.clone() })
    }

    /// Whether any of the piece is bound to the body's bones. If not, the fit has to place it.
    pub fn is_rigged(&self) -> bool {
        self.is_rigged
    }

    /// Copies the piece's name and wear into its model, so that they are written with it.
    pub(crate) fn store_wear(&mut self) {
        if self.model.wear != self.wear || self.model.name != self.name {
            let model = Arc::make_mut(&mut self.model);
            model.name = self.name.clone();
            model.wear = self.wear.clone();
        }
    }

    /// What the user should know about how the piece was bound.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The [`warnings`](Self::warnings), typed.
    pub(crate) fn warning_details(&self) -> &[Warning] {
        &self.warning_details
    }
}
