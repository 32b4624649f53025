//! An outfit made ready for the rule.

use std::sync::{Mutex, OnceLock, PoisonError};

use fearless_simd::Level;
use glam::Vec3;
use rayon::prelude::*;

use super::hair::{self, HairRule};
use super::layers::Layers;
use super::margins::Margins;
use super::rest::Rest;
use super::rule::NEIGHBOURING;
use super::scene::{Face, Scene};
use super::sides::Sides;
use super::strain::StrainRule;
use super::subject::Subject;
use super::visibility::Measured;
use super::{Kind, Options, matches_any};
use crate::geometry::corners;
use crate::outfit::{ClipId, Judge, Outfit, Piece, SurfaceId};
use crate::{Error, Result};

/// What a caller inside the crate wants of a [`Checker`]. The default is the whole rule, for every
/// piece.
#[derive(Debug, Clone, Default)]
pub(crate) struct Scope {
    /// The pieces whose findings must be right; empty for all of them. Skin that is far from these
    /// pieces is passed over.
    pub pieces: Vec<usize>,
    /// The fit's stricter question. If set, every place that is not this many metres clear of the
    /// cloth counts as showing through it, and neither contact nor the faults of hair are found.
    pub clearance: Option<f32>,
    /// Whether the skin's area is left unsampled, for a check of the layers alone.
    pub leaves_skin_out: bool,
    /// Whether the verdict is on one pose, so that it is no concern that the clips go unchecked.
    pub is_of_one_pose: bool,
}

impl Scope {
    /// The whole rule, for the pieces at these indices.
    pub fn of_pieces(pieces: &[usize]) -> Self {
        Self { pieces: pieces.to_vec(), ..Self::default() }
    }

    #[inline(always)]
    pub(super) fn includes(&self, piece: usize) -> bool {
        self.pieces.is_empty() || self.pieces.contains(&piece)
    }
}

/// An outfit with all that the rule decides at rest worked out. Share it between threads.
pub struct Checker {
    pub(super) outfit: Outfit,
    pub(super) options: Options,
    pub(super) scope: Scope,
    /// The skin first, and then each piece that has another over it.
    pub(super) subjects: Vec<Subject>,
    /// How the pieces are stacked. It is only worked out if layers or holes are checked.
    pub(super) layers: Option<Layers>,
    pub(super) hair: HairRule,
    pub(super) strain: StrainRule,
    pub(super) sides: Sides,
    /// How near each piece's points are to its openings. They are found when a fault first needs them.
    pub(super) margins: Vec<OnceLock<Margins>>,
    /// The spots that have been measured. The window makes many reports of much the same spots.
    pub(super) measured: Measured,
    /// The pieces that fail once weights are cut to four, if that has been tried.
    pub(super) failing_with_four_weights: OnceLock<Vec<usize>>,
    /// The widest vector instructions that this processor has.
    pub(super) level: Level,
    /// For each piece, whether each bone's skin is exempt from failing it; empty if none is.
    exempt: Vec<Vec<bool>>,
    /// For each piece, the limb that each of its triangles is on. Few are ever asked for.
    face_limbs: Vec<Vec<OnceLock<u32>>>,
    /// Scenes that no thread is using. They are kept because they are large.
    idle_scenes: Mutex<Vec<Scene>>,
}

impl Checker {
    /// Works out what the rule decides at rest. Fails if an option is out of range or names a piece
    /// that is not worn.
    ///
    /// A checker is of one level of detail. Given an outfit with several, it takes the finest.
    pub fn new(outfit: &Outfit, options: &Options) -> Result<Self> {
        Self::with_scope(outfit, options, Scope::default())
    }

    /// Makes a checker as [`new`](Self::new) does, which answers only within a `scope`.
    pub(crate) fn with_scope(outfit: &Outfit, options: &Options, scope: Scope) -> Result<Self> {
        options.validate()?;
        let finest = outfit.finest_level();
        let outfit = finest.as_ref().unwrap_or(outfit);
        let set_layers = set_layers(outfit, options)?;
        let pieces = outfit.pieces();
        let level = Level::new();

        // BVHs, the skin's graph and the masks are built when first asked for. Asking here builds
        // them side by side.
        let scene_at_rest = || {
            Vec::from_iter(outfit.surface_ids()).into_par_iter().for_each(|id| {
                outfit.surface(id).bvh();
            });
            let mut scene = Scene::new(outfit);
            scene.put_at_rest(level, outfit);
            scene
        };
        let graph_and_masks = || (outfit.body().surface().graph(), outfit.drawn_body());
        let (scene, _) = rayon::join(scene_at_rest, graph_and_masks);
        let sides = Sides::new(outfit);
        let rest = Rest { level, outfit, scene: &scene, sides: &sides };

        // The skin is checked against every piece, and each lower layer against those over it.
        let parts = options.parts;
        let layers = (parts.layers || parts.holes).then(|| Layers::find(&rest, &set_layers));
        let mut stacks = vec![(SurfaceId::Skin, Vec::from_iter(0..pieces.len()))];
        for (piece, over) in layers.iter().flat_map(|layers| &layers.over).enumerate() {
            if over.iter().any(|&upper| parts.holes || scope.includes(upper)) {
                stacks.push((SurfaceId::Piece(piece), over.clone()));
            }
        }
        let subject = |(id, worn)| {
            let area = parts.area && !(scope.leaves_skin_out && id == SurfaceId::Skin);
            rest.subject(id, worn, super::Parts { area, ..parts })
        };
        let subjects = || stacks.into_par_iter().map(subject).collect();
        let strain = || if parts.cloth { StrainRule::new(outfit) } else { StrainRule::default() };
        let (subjects, strain) = rayon::join(subjects, strain);

        let unknown_limbs =
            |piece: &Piece| vec![OnceLock::new(); piece.surface().triangles().len()];
        Ok(Self {
            outfit: outfit.clone(),
            options: options.clone(),
            scope,
            subjects,
            layers,
            exempt: pieces.iter().map(|piece| exempt_bones(outfit, piece, options)).collect(),
            face_limbs: pieces.iter().map(unknown_limbs).collect(),
            hair: HairRule::new(outfit, options),
            strain,
            sides,
            margins: pieces.iter().map(|_| OnceLock::new()).collect(),
            measured: Measured::default(),
            failing_with_four_weights: OnceLock::new(),
            level,
            idle_scenes: Mutex::new(vec![scene]),
        })
    }

    /// The outfit that is checked.
    pub fn outfit(&self) -> &Outfit {
        &self.outfit
    }

    /// The options that the checker was made with.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The limit on this body: deeper than this, a proud point is a fault.
    pub fn limit_mm(&self) -> f32 {
        self.options.limit_mm * self.outfit.body().scale()
    }

    /// The most skin that may show through one piece in one pose, on this body.
    pub fn area_limit_cm2(&self) -> f32 {
        self.options.area_limit_cm2 * self.outfit.body().scale().powi(2)
    }

    /// Whether a skin point is under a piece at rest, so that showing through it is a fault and
    /// not contact.
    pub fn is_under(&self, point: usize) -> bool {
        self.subjects[0].points[point].is_under
    }

    /// The pieces that lie over a piece. The list is empty unless layers or holes are checked.
    pub(crate) fn pieces_over(&self, piece: usize) -> &[usize] {
        self.layers.as_ref().map_or(&[], |layers| &layers.over[piece])
    }

    /// A piece's layer. It is 0 unless layers or holes are checked.
    pub(crate) fn layer(&self, piece: usize) -> u8 {
        self.layers.as_ref().map_or(0, |layers| layers.numbers[piece])
    }

    /// Whether a piece never hides, and is never failed for, the skin of a bone.
    pub(crate) fn is_exempt(&self, piece: usize, bone: usize) -> bool {
        self.exempt[piece].get(bone) == Some(&true)
    }

    /// Lends `work` a scene, which is in whatever poses it was last left in.
    pub(super) fn with_scene<T>(&self, work: impl FnOnce(&mut Scene) -> T) -> T {
        let idle = || self.idle_scenes.lock().unwrap_or_else(PoisonError::into_inner);
        let reused = idle().pop();
        let mut scene = reused.unwrap_or_else(|| Scene::new(&self.outfit));
        let result = work(&mut scene);
        idle().push(scene);
        result
    }

    /// Lends `work` the outfit at rest.
    pub(super) fn at_rest<T>(&self, work: impl FnOnce(&Rest) -> T) -> T {
        self.with_scene(|scene| {
            scene.put_at_rest(self.level, &self.outfit);
            work(&Rest { level: self.level, outfit: &self.outfit, scene, sides: &self.sides })
        })
    }

    /// Whether a clip is played once and not in a loop. The rest pose is held, so it counts as a
    /// loop.
    pub(super) fn plays_once(&self, clip: ClipId) -> bool {
        self.outfit.body().clip_info(clip).is_some_and(|info| !hair::loops(info))
    }

    /// Whether findings of a kind fail nothing in a clip that is not excused: hair may pass through the
    /// body for a moment in a clip that is played once.
    pub(crate) fn only_reports(&self, clip: ClipId, kind: Kind) -> bool {
        kind == Kind::HairThrough && self.plays_once(clip)
    }

    /// Whether a clip is shown but fails nothing.
    pub(crate) fn is_excused(&self, clip: ClipId) -> bool {
        self.options.excuses_clip(self.outfit.body(), clip)
    }

    /// Whether a piece's verdict counts only the skin that the masks leave drawn.
    pub(crate) fn is_judged_masked(&self, piece: usize) -> bool {
        self.options.masked || self.outfit.pieces()[piece].wear.judge == Judge::Masked
    }

    /// For each point of the skin, whether it is under some piece at rest. Only such a point can be a fault.
    pub(crate) fn covered_skin(&self) -> Vec<bool> {
        let skin = self.subjects.iter().filter(|subject| subject.surface == SurfaceId::Skin);
        skin.flat_map(|subject| &subject.points).map(|point| point.is_under).collect()
    }

    /// Whether a covered place that shows through a worn `face` is proud, and not merely in
    /// contact. The place is at `position` at rest, beside `point` of the surface `own`. It is
    /// proud if its bone is not exempt, and it and the face are on one limb or were neighbours at
    /// rest.
    pub(super) fn can_fail(
        &self,
        own: SurfaceId,
        point: usize,
        position: Vec3,
        face: Face,
    ) -> bool {
        let body = self.outfit.body();
        let piece = face.piece();
        let exempt = &self.exempt[piece];
        if !exempt.is_empty() && exempt[self.outfit.surface(own).main_bone(point)] {
            return false;
        }
        let worn = self.outfit.pieces()[piece].surface();
        let centre = corners(worn.points(), face.corners).iter().sum::<Vec3>() / 3.0;
        // A plate that rides an arm knocks against a cuirass, however near the two are at rest.
        let rides = |lower: usize| {
            self.outfit.pieces()[lower].model().meshes.iter().all(|mesh| mesh.rides.is_some())
        };
        if centre.distance(position) <= NEIGHBOURING * body.scale()
            && !own.piece().is_some_and(rides)
        {
            return true;
        }
        let face_limb =
            self.face_limbs[piece][face.index as usize].get_or_init(|| self.limb_near(centre));
        let own_limb = match own {
            SurfaceId::Skin => body.limb_of_point(point) as u32,
            SurfaceId::Piece(_) => self.limb_near(position),
        };
        *face_limb == own_limb
    }

    /// The limb of the skin that is nearest to a position at rest.
    fn limb_near(&self, position: Vec3) -> u32 {
        let body = self.outfit.body();
        let skin = self.outfit.body().surface();
        let nearest = skin.bvh().closest(position, f32::INFINITY);
        nearest.map_or(0, |hit| body.limb_of_point(skin.point_at(&hit)) as u32)
    }
}

/// For each piece, the layer that the options put it on, if they do.
fn set_layers(outfit: &Outfit, options: &Options) -> Result<Vec<Option<u8>>> {
    let names: Vec<&str> = outfit.pieces().iter().map(|piece| piece.name.as_str()).collect();
    let mut set = vec![None; names.len()];
    for (name, layer) in &options.layers {
        let index =
            names.iter().position(|known| known.eq_ignore_ascii_case(name)).ok_or_else(|| {
                Error::input(format!(
                    "no worn piece is named \"{name}\"; they are {}",
                    names.join(", ")
                ))
            })?;
        set[index] = Some(*layer);
    }
    Ok(set)
}

/// For each bone, whether the options or the piece exempt it or an ancestor; empty if none is
/// exempt.
fn exempt_bones(outfit: &Outfit, piece: &Piece, options: &Options) -> Vec<bool> {
    let mut exempt: Vec<bool> = Vec::new();
    for bone in outfit.body().skeleton().bones() {
        let patterns = options.exempt_bones.iter().chain(&piece.wear.exempt_bones);
        exempt.push(bone.parent.is_some_and(|up| exempt[up]) || matches_any(patterns, &bone.name));
    }
    if exempt.contains(&true) { exempt } else { Vec::new() }
}
