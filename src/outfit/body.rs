//! A skeleton, its skin and its clips.

use std::sync::{Arc, OnceLock};

use glam::Vec3;
use smallvec::SmallVec;

use super::levels::SkinLevels;
use super::morphs::HeldMorphs;
use super::{ClipInfo, ClipKind, FullRig, MaskPoint, Mesh, Model, Surface, Survey};
use crate::Result;
use crate::rig::{
    self, Anatomy, Binding, BoneMap, BoundClips, Clip, Humanoid, RoleBones, Skeleton,
    limb_of_each_bone,
};
use crate::warning::{Warning, WarningKind, as_lines};

/// The height, in metres, of the body that every length in the rule and the recipes is given for.
pub(crate) const STANDARD_HEIGHT: f32 = 1.8;

/// Below this height, in metres, a model is flat and gives no scale.
const MIN_HEIGHT: f32 = 1e-4;

/// Weights are hashed in this many steps, so that rounding in another exporter changes nothing.
const WEIGHT_STEPS: f32 = 100.0;

/// What stands for the test clips' file, where one of them has a namesake or their source is told.
const TEST_CLIPS_STEM: &str = "test clips";

/// All that the binding of a piece depends on. A piece that is bound to one body can be worn, as it
/// is, by any other with an equal rig.
#[derive(Debug, PartialEq)]
pub(crate) struct Rig {
    pub skeleton: Skeleton,
    /// The weight in each morph slot as the body's file has it, whatever is held.
    pub file_morphs: Vec<f32>,
    /// The body's height at rest over [`STANDARD_HEIGHT`].
    scale: f32,
}

/// A skeleton, its skin and its clips: what pieces are worn on. Cloning shares the meshes.
#[derive(Debug, Clone)]
pub struct Body {
    model: Arc<Model>,
    surface: Arc<Surface>,
    /// Shared with every piece that is bound to this body or to a clone of it.
    rig: Arc<Rig>,
    /// For each bone, the first bone of its limb.
    limbs: Vec<usize>,
    hash: OnceLock<String>,
    humanoid: OnceLock<Result<Humanoid>>,
    /// The bones that the user has named.
    bone_map: BoneMap,
    anatomy: OnceLock<Option<Arc<Anatomy>>>,
    survey: OnceLock<Result<Arc<Survey>>>,
    /// The skin's other levels of detail, if it has any.
    pub(super) levels: SkinLevels,
    /// The morph targets that are held, if any are.
    pub(super) held: Option<Arc<HeldMorphs>>,
    pub(super) clips: Vec<Arc<Clip>>,
    /// Where each of `clips` came from.
    pub(super) clip_infos: Vec<ClipInfo>,
    /// The skeleton with its springs and the bones of the pieces that are worn, if there are any.
    pub(super) full_rig: Option<Arc<FullRig>>,
}

impl Body {
    /// Takes every mesh of the model as skin, and its clips as the body's. Of several levels of
    /// detail the finest is the skin, and [`Outfit::at_level`](super::Outfit::at_level) gives others.
    ///
    /// Fails if the model has no triangles or no height, or if a [`Mesh`] breaks its own rules.
    pub fn new(mut model: Model) -> Result<Self> {
        if model.triangle_count() == 0 {
            return Err(model.error("holds no triangles, so it cannot be a body"));
        }
        model.validate_meshes()?;
        let levels = SkinLevels::split_off(&mut model);
        let height = model.bounds().size().y;
        if !(MIN_HEIGHT..f32::INFINITY).contains(&height) {
            return Err(model.error("has no height, so it cannot be a body"));
        }
        let scale = height / STANDARD_HEIGHT;
        let surface = Surface::of_skin(&model.meshes, &model.skeleton, scale);
        let skin = surface.points().iter().enumerate().map(|(i, &at)| (at, surface.main_bone(i)));
        let limbs = limb_of_each_bone(&model.skeleton, skin);
        let stem = model.name.clone();
        let clips = std::mem::take(&mut model.clips);
        let file_morphs = model.skeleton.rest().morphs.clone();
        let model = Arc::new(model);
        let mut body = Self {
            rig: Arc::new(Rig { skeleton: model.skeleton.clone(), file_morphs, scale }),
            full_rig: FullRig::new(&model.skeleton, std::iter::empty()).map(Arc::new),
            model: model.clone(),
            surface: Arc::new(surface),
            limbs,
            hash: OnceLock::new(),
            humanoid: OnceLock::new(),
            bone_map: BoneMap::new(),
            anatomy: OnceLock::new(),
            survey: OnceLock::new(),
            levels,
            held: None,
            clips: Vec::new(),
            clip_infos: Vec::new(),
        };
        body.append_clips(&stem, ClipKind::Authored(Binding::AsAuthored), clips);
        body.note_what_else_clips_hold(0, &model);
        Ok(body)
    }

    /// Adds another file's clips, and returns any warnings. Clips made for the body's own rig play as
    /// authored, and those of any other humanoid are retargeted. A name that two clips share gets its
    /// file's stem in front.
    pub fn add_clips(&mut self, file: &Model) -> Result<Vec<String>> {
        self.add_clips_of(file).map(|warnings| as_lines(&warnings))
    }

    /// [`add_clips`](Self::add_clips), with typed warnings.
    pub(crate) fn add_clips_of(&mut self, file: &Model) -> Result<Vec<Warning>> {
        if file.clips.is_empty() {
            return Err(file.error("holds no clips"));
        }
        let bound = self.bind_clips(&file.clips, &file.skeleton);
        if bound.clips.is_empty() {
            let body = self.name();
            let why_not_retargeted = match (self.roles(), bound.no_humanoid) {
                (Err(cause), _) => {
                    format!(", and {body} is no humanoid to retarget them to ({cause})")
                }
                (_, Some(cause)) => format!(", and {cause}"),
                _ => {
                    return Err(
                        file.error(format!("none of its clips moves anything that {body} has"))
                    );
                }
            };
            return Err(file.error(format!(
                "none of its clips binds to {body}: too few bone names match{why_not_retargeted}"
            )));
        }
        let first = self.clips.len();
        self.append_clips(&file.name, ClipKind::Authored(bound.binding), bound.clips);
        self.note_what_else_clips_hold(first, file);
        Ok(bound.warnings.iter().map(|text| file.warning(WarningKind::ClipBinding, text)).collect())
    }

    /// Clips of another skeleton, as they play on this body.
    pub(crate) fn bind_clips(&self, clips: &[Clip], from: &Skeleton) -> BoundClips {
        rig::bind_clips(clips, from, self.skeleton(), self.anatomy())
    }

    /// Adds the built-in range-of-motion clips, whose names start with `test_`, unless the body has
    /// them already. Fails if the body is no humanoid.
    pub fn add_test_clips(&mut self) -> Result<()> {
        if self.has_test_clips() {
            return Ok(());
        }
        let Some(anatomy) = self.anatomy() else {
            let cause = self
                .roles()
                .err()
                .map_or("its legs have no length".into(), |cause| cause.to_string());
            return Err(self.model.error(format!("cannot play the test clips: {cause}")));
        };
        let clips = rig::test_clips(self.skeleton(), anatomy);
        self.append_clips(TEST_CLIPS_STEM, ClipKind::Test, clips);
        Ok(())
    }

    /// Adds clips that are bound to the body's skeleton, and gives every clip a name of its own.
    pub(super) fn append_clips(&mut self, stem: &str, kind: ClipKind, clips: Vec<Clip>) {
        for clip in clips {
            let is_namesake = |info: &&ClipInfo| info.stem == stem && info.name == clip.name;
            let last_namesake = self.clip_infos.iter().rfind(is_namesake);
            let occurrence = last_namesake.map_or(1, |info| info.occurrence + 1);
            self.clip_infos.push(ClipInfo {
                stem: stem.to_owned(),
                name: clip.name.clone(),
                occurrence,
                kind,
                extras: None,
                spare_keys: None,
            });
            self.clips.push(Arc::new(clip));
        }
        // A new file can bring a namesake of an earlier clip, which is then renamed too.
        for (clip, info) in self.clips.iter_mut().zip(&self.clip_infos) {
            let is_shared = self
                .clip_infos
                .iter()
                .any(|other| other.name == info.name && other.stem != info.stem);
            let shown = if is_shared { info.full_name() } else { info.name_in_file() };
            if clip.name != shown {
                Arc::make_mut(clip).name = shown;
            }
        }
    }

    /// Keeps only the clips for which `keeps` returns true.
    pub fn retain_clips(&mut self, mut keeps: impl FnMut(&Clip) -> bool) {
        let clips = std::mem::take(&mut self.clips);
        let infos = std::mem::take(&mut self.clip_infos);
        for (clip, info) in clips.into_iter().zip(infos) {
            if keeps(&clip) {
                self.clips.push(clip);
                self.clip_infos.push(info);
            }
        }
    }

    /// The model's name, which is usually its file's stem.
    pub fn name(&self) -> &str {
        &self.model.name
    }

    /// The model that the body was made from, less the clips.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The bones and morph slots that the clips move and that pieces are bound to.
    pub fn skeleton(&self) -> &Skeleton {
        &self.model.skeleton
    }

    /// The skin as it is drawn.
    pub fn meshes(&self) -> &[Mesh] {
        &self.model.meshes
    }

    /// The skin welded into points, as it is checked.
    pub fn surface(&self) -> &Surface {
        &self.surface
    }

    /// The clips, bound to the skeleton, in the order they were added. No two share a name.
    pub fn clips(&self) -> &[Arc<Clip>] {
        &self.clips
    }

    /// The body's height at rest over 1.8 m. Every length in the rule is multiplied by this.
    pub fn scale(&self) -> f32 {
        self.rig.scale
    }

    pub(super) fn rig(&self) -> &Arc<Rig> {
        &self.rig
    }

    pub(crate) fn full_rig(&self) -> Option<&FullRig> {
        self.full_rig.as_deref()
    }

    /// The skeleton with the bones of the pieces that are worn.
    pub(crate) fn full_skeleton(&self) -> &Skeleton {
        self.full_rig().map_or(self.skeleton(), |rig| &rig.skeleton)
    }

    /// Whether a bone of the [full skeleton](Self::full_skeleton) is a piece's own or hangs on a spring.
    pub(crate) fn swings_freely(&self, bone: usize) -> bool {
        bone >= self.skeleton().bones().len() || self.full_skeleton().is_sprung(bone)
    }

    /// The limb a skin point is on, named by the limb's first bone.
    pub fn limb_of_point(&self, point: usize) -> usize {
        self.limbs[self.surface.main_bone(point)]
    }

    /// Which bone is which, or which one is missing if the body is no humanoid.
    pub fn humanoid(&self) -> Result<&Humanoid> {
        let found = self.humanoid.get_or_init(|| self.find_humanoid(&BoneMap::new()));
        found.as_ref().map_err(Clone::clone)
    }

    /// Names some or all of the humanoid's bones, in place of those that would be found.
    pub fn set_bone_map(&mut self, map: &BoneMap) -> Result<()> {
        self.humanoid = OnceLock::from(Ok(self.find_humanoid(map)?));
        self.bone_map.clone_from(map);
        self.anatomy = OnceLock::new();
        Ok(())
    }

    fn find_humanoid(&self, map: &BoneMap) -> Result<Humanoid> {
        Humanoid::find(self.skeleton(), self.skin_points(), map)
            .map_err(|cause| self.model.error(cause))
    }

    /// The bone of each role that clips and pieces are bound by. A body whose skin stops at the waist
    /// or the neck can still be posed, so its bones alone are read if its skin tells too little.
    pub(crate) fn roles(&self) -> Result<RoleBones> {
        let mut skeleton = self.skeleton().clone();
        skeleton.declare_roles(rig::resolve_bone_map(&skeleton, &self.bone_map)?);
        let humanoid = self.humanoid().cloned().or_else(|_| Humanoid::of_bones(&skeleton))?;
        Ok(humanoid.roles(&skeleton))
    }

    /// The body's measurements as a humanoid, if it is one.
    pub(crate) fn anatomy(&self) -> Option<&Anatomy> {
        let measure = || Anatomy::new(self.skeleton(), &self.roles().ok()?, self.skin_points());
        self.anatomy.get_or_init(|| measure().map(Arc::new)).as_deref()
    }

    /// Each point of the skin at rest, with its heaviest bone.
    fn skin_points(&self) -> impl Iterator<Item = (Vec3, usize)> + '_ {
        let points = self.surface.points().iter().enumerate();
        points.map(|(point, &at)| (at, self.surface.main_bone(point)))
    }

    /// The limb that a bone is on, named by the limb's first bone.
    pub(crate) fn limb_of_bone(&self, bone: usize) -> usize {
        self.limbs[bone]
    }

    /// Whether one limb grows from the other, or they are the same.
    pub(crate) fn are_limbs_related(&self, one: usize, other: usize) -> bool {
        self.skeleton().is_within(one, other) || self.skeleton().is_within(other, one)
    }

    /// A hash of the skin's rounded shape and weights, whatever the order of its vertices and
    /// bones. Masks and manifests know their body by it.
    pub fn hash(&self) -> &str {
        self.hash.get_or_init(|| self.hash_skin())
    }

    /// The measurements of the body's head, which are taken when first asked for.
    pub(crate) fn survey(&self) -> Result<&Survey> {
        self.survey.get_or_init(|| Survey::new(self).map(Arc::new)).as_deref().map_err(Clone::clone)
    }

    /// This body in another skin. It keeps its hash, so its masks and manifests still apply.
    pub(super) fn with_skin(&self, meshes: Vec<Mesh>, surface: Arc<Surface>) -> Self {
        let hash = self.hash().to_owned().into();
        let model = Model { meshes, ..self.model().clone() };
        Self { model: Arc::new(model), surface, hash, survey: OnceLock::new(), ..self.clone() }
    }

    /// This body in the skin of another level of detail, which has a hash of its own.
    pub(super) fn with_other_skin(self, model: Arc<Model>, surface: Surface) -> Self {
        let surface = Arc::new(surface);
        Self { model, surface, hash: OnceLock::new(), survey: OnceLock::new(), ..self }
    }

    /// This body on a skeleton that differs only in its morph weights at rest. It keeps its hash.
    pub(super) fn with_rest_of(&self, skeleton: Skeleton) -> Self {
        let surface = Arc::new(self.surface.resting_in(skeleton.rest()));
        let file_morphs = self.rig.file_morphs.clone();
        let rig = Arc::new(Rig { skeleton: skeleton.clone(), file_morphs, scale: self.scale() });
        let full_rig = FullRig::new(&skeleton, std::iter::empty()).map(Arc::new);
        let mut body = Self { rig, full_rig, ..self.with_skin(self.meshes().to_vec(), surface) };
        Arc::make_mut(&mut body.model).skeleton = skeleton;
        body
    }

    /// This body with each mesh passed through `paint`, which may change only the material.
    pub(super) fn repainted(&self, paint: impl Fn(&Mesh) -> Mesh) -> Self {
        let meshes = self.meshes().iter().map(paint).collect();
        Self { model: Arc::new(Model { meshes, ..self.model().clone() }), ..self.clone() }
    }

    fn hash_skin(&self) -> String {
        let bones = self.skeleton().bones();
        let in_steps = |weight: f32| (weight * WEIGHT_STEPS).round() as u8;
        let describe = |(point, &position)| {
            let weights = self.surface.weights(point);
            let mut weights: SmallVec<[(&str, u8); 4]> = (weights.iter())
                .map(|(bone, weight)| (bones[bone].name.as_str(), in_steps(weight)))
                .filter(|&(_, steps)| steps > 0)
                .collect();
            weights.sort_unstable();
            (MaskPoint::at(position), weights)
        };

        // Sorting makes the hash independent of the order of the vertices.
        let mut points: Vec<_> = self.surface.points().iter().enumerate().map(describe).collect();
        points.sort_unstable();
        let mut bytes = Vec::new();
        for (point, weights) in points {
            bytes.extend(point.0.map(i32::to_le_bytes).as_flattened());
            for (bone, weight) in weights {
                bytes.extend(bone.bytes().chain([0, weight]));
            }
        }
        blake3::hash(&bytes).to_hex()[..16].to_owned()
    }
}
