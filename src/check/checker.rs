//! An outfit made ready for the rule.

use std::sync::{Mutex, OnceLock, PoisonError};

use fearless_simd::{Level, dispatch};
use glam::Vec3;
use rayon::prelude::*;

use super::examine::examine;
use super::hair::{self, HairRule};
use super::layers::Layers;
use super::rest::Rest;
use super::rule::NEIGHBOURING;
use super::scene::{Face, SKIN, Scene, surface, surfaces};
use super::subject::Subject;
use super::{Finding, Options, Report, matches_any};
use crate::geometry::corners;
use crate::geometry::lanes::LANES;
use crate::outfit::{Judge, Outfit, Piece};
use crate::rig::Pose;
use crate::{Error, Progress, Result};

/// Checks an outfit at rest and in every frame of every clip of its body.
///
/// Fails if there is nothing to check: no piece is worn, or one is nowhere near the body.
pub fn check(outfit: &Outfit, options: &Options, progress: &Progress) -> Result<Report> {
    if outfit.pieces().is_empty() {
        return Err(outfit.body().model().error("wears nothing, so there is nothing to check"));
    }
    let checker = Checker::new(outfit, options)?;
    if let Some(stray) = (0..outfit.pieces().len()).find_map(|piece| checker.stray(piece)) {
        return Err(stray);
    }
    Ok(checker.report(&checker.sweep_all(progress)?))
}

/// An outfit with all that the rule decides at rest worked out. Share it between threads.
pub struct Checker {
    pub(super) outfit: Outfit,
    pub(super) options: Options,
    /// The skin, then each piece with another over it.
    pub(super) subjects: Vec<Subject>,
    pub(super) layers: Option<Layers>,
    /// For the fit: how far off the skin, in metres, a worn face must be.
    pub(super) clearance: Option<f32>,
    /// For each piece, the bones whose skin it is never failed for; empty if there are none.
    exempt: Vec<Vec<bool>>,
    /// For each surface, each triangle's limb. Few are ever asked for.
    face_limbs: Vec<Vec<OnceLock<u32>>>,
    hair: HairRule,
    pub(super) level: Level,
    idle_scenes: Mutex<Vec<Scene>>,
}

impl Checker {
    /// Fails if an option is out of range or names a piece that is not worn.
    pub fn new(outfit: &Outfit, options: &Options) -> Result<Self> {
        options.validate()?;
        let set_layers = set_layers(outfit, options)?;
        let all: Vec<_> = surfaces(outfit).collect();
        let level = Level::new();
        let scene_at_rest = || {
            all.par_iter().for_each(|surface| _ = surface.bvh());
            let mut scene = Scene::new(outfit);
            scene.put_at_rest(level, outfit);
            scene
        };
        // The graph and the masks are worked out when first asked for, which would be on one thread.
        let (scene, _) = rayon::join(scene_at_rest, || (all[SKIN].graph(), outfit.drawn_body()));
        let rest = Rest { level, outfit, scene: &scene };

        let parts = options.parts;
        let layers = (parts.layers || parts.holes).then(|| Layers::find(&rest, &set_layers));
        let mut stacks = vec![(SKIN, (1..all.len()).collect::<Vec<usize>>())];
        for (piece, over) in layers.iter().flat_map(|layers| &layers.over).enumerate() {
            let is_wanted =
                |upper| parts.holes || options.focus.is_empty() || options.focus.contains(upper);
            if over.iter().any(is_wanted) {
                stacks.push((piece + 1, over.iter().map(|upper| upper + 1).collect()));
            }
        }
        let subjects =
            stacks.into_par_iter().map(|(index, worn)| rest.subject(index, worn, parts)).collect();
        Ok(Self {
            outfit: outfit.clone(),
            options: options.clone(),
            subjects,
            layers,
            clearance: None,
            exempt: outfit
                .pieces()
                .iter()
                .map(|piece| exempt_bones(outfit, piece, options))
                .collect(),
            face_limbs: all
                .iter()
                .map(|own| vec![OnceLock::new(); own.triangles().len()])
                .collect(),
            hair: HairRule::new(outfit, options),
            level,
            idle_scenes: Mutex::new(vec![scene]),
        })
    }

    pub fn outfit(&self) -> &Outfit {
        &self.outfit
    }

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

    /// Everything found in one pose, proud points short of the limit included.
    pub fn findings(&self, pose: &Pose) -> Vec<Finding> {
        let mut found = [Vec::new()];
        self.examine(&[pose], &mut found);
        let [found] = found;
        found
    }

    /// Makes every place that is not `metres` clear of the cloth count as showing through it, and
    /// leaves contact out.
    pub(crate) fn demand_clearance(&mut self, metres: f32) {
        self.clearance = Some(metres);
    }

    /// The pieces that lie over one. Needs the layers or the holes to be among the parts checked.
    pub(crate) fn pieces_over(&self, piece: usize) -> &[usize] {
        self.layers.as_ref().map_or(&[], |layers| &layers.over[piece])
    }

    /// A piece's layer, on the same condition.
    pub(crate) fn layer(&self, piece: usize) -> u8 {
        self.layers.as_ref().map_or(0, |layers| layers.numbers[piece])
    }

    /// Whether a piece never hides, and is never failed for, the skin of a bone.
    pub(crate) fn is_exempt(&self, piece: usize, bone: usize) -> bool {
        self.exempt[piece].get(bone) == Some(&true)
    }

    /// Overwrites each list with the findings in the pose beside it; at most [`LANES`] poses.
    pub(crate) fn examine(&self, poses: &[&Pose], found: &mut [Vec<Finding>]) {
        assert!(poses.len() <= LANES.min(found.len()));
        found.iter_mut().for_each(Vec::clear);
        if !self.hair.judges_all(&self.outfit) {
            self.with_scene(
                |scene| dispatch!(self.level, simd => examine(simd, self, scene, poses, found)),
            );
        }
        for (pose, found) in poses.iter().zip(found) {
            self.hair.amend(&self.outfit, pose, self.clearance.is_none(), found);
        }
    }

    pub(super) fn with_scene<T>(&self, work: impl FnOnce(&mut Scene) -> T) -> T {
        let idle = || self.idle_scenes.lock().unwrap_or_else(PoisonError::into_inner);
        let reused = idle().pop();
        let mut scene = reused.unwrap_or_else(|| Scene::new(&self.outfit));
        let result = work(&mut scene);
        idle().push(scene);
        result
    }

    pub(super) fn plays_once(&self, clip: Option<usize>) -> bool {
        clip.is_some_and(|clip| !hair::loops(&self.outfit.body().clips()[clip]))
    }

    pub(crate) fn is_judged_masked(&self, piece: usize) -> bool {
        self.options.masked || self.outfit.pieces()[piece].wear.judge == Judge::Masked
    }

    /// Whether a place that is under, at `position` at rest beside `point` of the surface `own`,
    /// is proud of a face behind it: they are of one limb or were neighbours, and it is not exempt.
    pub(super) fn can_fail(&self, own: usize, point: usize, position: Vec3, face: Face) -> bool {
        let body = self.outfit.body();
        let worn = face.surface as usize;
        let probed = surface(&self.outfit, own);
        let exempt = &self.exempt[worn - 1];
        if !exempt.is_empty() && exempt[probed.main_bone(point)] {
            return false;
        }
        let centre =
            corners(surface(&self.outfit, worn).points(), face.corners).iter().sum::<Vec3>() / 3.0;
        if centre.distance(position) <= NEIGHBOURING * body.scale() {
            return true;
        }
        let limb =
            self.face_limbs[worn][face.index as usize].get_or_init(|| self.limb_near(centre));
        *limb
            == if own == SKIN { body.limb_of_point(point) as u32 } else { self.limb_near(position) }
    }

    fn limb_near(&self, position: Vec3) -> u32 {
        let body = self.outfit.body();
        let skin = self.outfit.body().surface();
        let nearest = skin.bvh().closest(position, f32::INFINITY);
        nearest.map_or(0, |hit| body.limb_of_point(skin.point_at(&hit)) as u32)
    }
}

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

fn exempt_bones(outfit: &Outfit, piece: &Piece, options: &Options) -> Vec<bool> {
    let mut exempt: Vec<bool> = Vec::new();
    for bone in outfit.body().skeleton().bones() {
        let patterns = options.exempt_bones.iter().chain(&piece.wear.exempt_bones);
        exempt.push(bone.parent.is_some_and(|up| exempt[up]) || matches_any(patterns, &bone.name));
    }
    if exempt.contains(&true) { exempt } else { Vec::new() }
}
