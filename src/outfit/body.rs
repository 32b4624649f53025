//! A skeleton, its skin and its clips.

use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use super::{MaskPoint, Mesh, Model, Surface, Survey};
use crate::Result;
use crate::rig::{BoneMap, Clip, Humanoid, Skeleton, bind_clips, limb_of_each_bone};
use crate::warning::{Warning, WarningKind, as_lines};

/// The height, in metres, of the body that every length in the rule and the recipes is given for.
pub(crate) const STANDARD_HEIGHT: f32 = 1.8;

/// Below this height, in metres, a model is flat and gives no scale.
const MIN_HEIGHT: f32 = 1e-4;

/// Weights are hashed in this many steps, so that rounding in another exporter changes nothing.
const WEIGHT_STEPS: f32 = 100.0;

/// What pieces are worn on. Cloning shares the meshes.
#[derive(Debug, Clone)]
pub struct Body {
    model: Arc<Model>,
    surface: Arc<Surface>,
    scale: f32,
    limbs: Vec<usize>,
    hash: OnceLock<String>,
    humanoid: OnceLock<Result<Humanoid>>,
    survey: OnceLock<Result<Arc<Survey>>>,
    pub(super) clips: Vec<Arc<Clip>>,
    /// For each clip, the stem of its file and its name there.
    clip_origins: Vec<(String, String)>,
}

impl Body {
    /// Takes every mesh of the model as skin, and its clips as the body's.
    pub fn new(mut model: Model) -> Result<Self> {
        if model.triangle_count() == 0 {
            return Err(model.error("holds no triangles, so it cannot be a body"));
        }
        let height = model.bounds().size().y;
        if !(MIN_HEIGHT..f32::INFINITY).contains(&height) {
            return Err(model.error("has no height, so it cannot be a body"));
        }
        let scale = height / STANDARD_HEIGHT;
        let surface = Surface::new(&model.meshes, |_| true, &model.skeleton, scale);
        let skin = surface.points().iter().enumerate().map(|(i, &at)| (at, surface.main_bone(i)));
        let limbs = limb_of_each_bone(&model.skeleton, skin);
        let stem = model.name.clone();
        let clips = std::mem::take(&mut model.clips);
        let mut body = Self {
            model: Arc::new(model),
            surface: Arc::new(surface),
            scale,
            limbs,
            hash: OnceLock::new(),
            humanoid: OnceLock::new(),
            survey: OnceLock::new(),
            clips: Vec::new(),
            clip_origins: Vec::new(),
        };
        body.append_clips(&stem, clips);
        Ok(body)
    }

    /// Adds another file's clips, bound by bone name, and returns any warnings. A name that two
    /// clips share gets its file's stem in front.
    pub fn add_clips(&mut self, file: &Model) -> Result<Vec<String>> {
        self.add_clips_of(file).map(|warnings| as_lines(&warnings))
    }

    /// [`add_clips`](Self::add_clips), with typed warnings.
    pub(crate) fn add_clips_of(&mut self, file: &Model) -> Result<Vec<Warning>> {
        if file.clips.is_empty() {
            return Err(file.error("holds no clips"));
        }
        let bound = bind_clips(&file.clips, &file.skeleton, self.skeleton());
        if bound.clips.is_empty() {
            let body = self.name();
            let cause = format!("none of its clips binds to {body}: too few bone names match");
            return Err(file.error(cause));
        }
        self.append_clips(&file.name, bound.clips);
        Ok(bound.warnings.iter().map(|text| file.warning(WarningKind::ClipBinding, text)).collect())
    }

    pub(super) fn append_clips(&mut self, stem: &str, clips: Vec<Clip>) {
        self.clip_origins.extend(clips.iter().map(|clip| (stem.to_owned(), clip.name.clone())));
        self.clips.extend(clips.into_iter().map(Arc::new));
        let origins = &self.clip_origins;
        for (index, (stem, name)) in origins.iter().enumerate() {
            let shared = origins.iter().any(|other| other.1 == *name && other.0 != *stem);
            let mut unique = if shared { format!("{stem}/{name}") } else { name.clone() };
            let repeats = origins[..index].iter().filter(|other| **other == origins[index]).count();
            if repeats > 0 {
                unique = format!("{unique} ({})", repeats + 1);
            }
            if self.clips[index].name != unique {
                Arc::make_mut(&mut self.clips[index]).name = unique;
            }
        }
    }

    /// Keeps only the clips that `keeps`.
    pub fn retain_clips(&mut self, mut keeps: impl FnMut(&Clip) -> bool) {
        let all = std::mem::take(&mut self.clips).into_iter();
        let all = all.zip(std::mem::take(&mut self.clip_origins));
        (self.clips, self.clip_origins) = all.filter(|(clip, _)| keeps(clip)).unzip();
    }

    pub fn name(&self) -> &str {
        &self.model.name
    }

    /// The model it was made from, less the clips.
    pub fn model(&self) -> &Model {
        &self.model
    }

    pub fn skeleton(&self) -> &Skeleton {
        &self.model.skeleton
    }

    pub fn meshes(&self) -> &[Mesh] {
        &self.model.meshes
    }

    pub fn surface(&self) -> &Surface {
        &self.surface
    }

    pub fn clips(&self) -> &[Arc<Clip>] {
        &self.clips
    }

    /// Its height at rest over 1.8 m.
    pub fn scale(&self) -> f32 {
        self.scale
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
        Ok(())
    }

    fn find_humanoid(&self, map: &BoneMap) -> Result<Humanoid> {
        let points = self.surface.points().iter().enumerate();
        let skin = points.map(|(point, &at)| (at, self.surface.main_bone(point)));
        Humanoid::find(self.skeleton(), skin, map).map_err(|cause| self.model.error(cause))
    }

    pub(crate) fn limb_of_bone(&self, bone: usize) -> usize {
        self.limbs[bone]
    }

    /// Names the skin's rounded shape and weights, whatever the order of its vertices and bones.
    pub fn hash(&self) -> &str {
        self.hash.get_or_init(|| self.hash_skin())
    }

    /// Its head, measured when first asked for.
    pub(crate) fn survey(&self) -> Result<&Survey> {
        self.survey.get_or_init(|| Survey::new(self).map(Arc::new)).as_deref().map_err(Clone::clone)
    }

    /// The same body, to masks and manifests, in another skin.
    pub(super) fn with_skin(&self, meshes: Vec<Mesh>, surface: Arc<Surface>) -> Self {
        let hash = self.hash().to_owned().into();
        let model = Model { meshes, ..self.model().clone() };
        Self { model: Arc::new(model), surface, hash, survey: OnceLock::new(), ..self.clone() }
    }

    /// The same body with other materials.
    pub(super) fn repainted(&self, paint: impl Fn(&Mesh) -> Mesh) -> Self {
        let meshes = self.meshes().iter().map(paint).collect();
        Self { model: Arc::new(Model { meshes, ..self.model().clone() }), ..self.clone() }
    }

    fn hash_skin(&self) -> String {
        let bones = self.skeleton().bones();
        let describe = |(point, &position)| {
            let weights = self.surface.weights(point);
            let mut weights: SmallVec<[(&str, u8); 4]> = (weights.iter())
                .map(|(bone, w)| (bones[bone].name.as_str(), (w * WEIGHT_STEPS).round() as u8))
                .filter(|pair| pair.1 > 0)
                .collect();
            weights.sort_unstable();
            (MaskPoint::at(position), weights)
        };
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
