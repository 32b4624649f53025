//! The rule for hair: under the skin at its edge, off it wherever it shows, and out of the body.
//!
//! Grown hair is held to that and nothing else. Brought hair has open cards and buried roots, so
//! its rest pose says which is which, and the rule for cloth finds the scalp showing through it.

mod inside;
mod samples;
mod still;

use glam::Vec3;

use super::margins::Margin;
use super::{Checker, Finding, Kind, Options, Site};
use crate::outfit::{ClipInfo, MM, Outfit, Piece, is_long_hair};
use crate::pose;
use crate::rig::{Pose, Region, words};
use inside::PosedSkin;
use samples::{Sample, samples};
use still::HeadBone;

/// Millimetres by which grown hair's edge may lift or its faces sink. Less cannot be seen.
const TOLERANCE_MM: f32 = 0.5;

/// How the names of clips that repeat begin, word by word.
const LOOP_WORDS: [&str; 7] = ["loop", "cycle", "idle", "walk", "run", "jog", "sprint"];

/// Whether a clip repeats, by its own name and not its file's. Its first and last frames do not
/// tell: an attack also ends as it began.
pub(super) fn loops(clip: &ClipInfo) -> bool {
    words(&clip.name).iter().any(|word| LOOP_WORDS.iter().any(|start| word.starts_with(start)))
}

/// What the rule decides at rest about the hair that an outfit wears.
#[derive(Default)]
pub(super) struct HairRule {
    worn: Vec<WornHair>,
    /// The region of the body that each bone is in.
    regions: Vec<Region>,
    /// For each skin point, whether it is on an ear.
    is_ear: Vec<bool>,
    head: HeadBone,
    /// The middle of the head at rest.
    centre: Vec3,
    /// The check's limit on this body.
    limit_mm: f32,
    /// Whether the options ask for the skin to be checked, which hair is part of.
    is_wanted: bool,
}

/// One piece of hair, or a beard.
struct WornHair {
    /// The piece's index in the outfit.
    piece: usize,
    is_grown: bool,
    /// Brought hair and short hair let the ears through, and so does long hair that masks them.
    lets_ears_through: bool,
    samples: Vec<Sample>,
}

impl HairRule {
    /// Samples each piece of hair at rest. A body with no head to be found leaves its hair to the
    /// rule for cloth.
    pub fn new(outfit: &Outfit, options: &Options) -> Self {
        let body = outfit.body();
        let pieces = outfit.pieces();
        let head =
            pieces.iter().any(Piece::is_hair).then(|| body.humanoid().ok().zip(body.survey().ok()));
        let Some((humanoid, survey)) = head.flatten() else { return Self::default() };
        let at_rest = body.skeleton().rest().world_from_bone[humanoid.head];
        let skin = PosedSkin::at_rest(body.surface());
        let mut rule = Self {
            worn: Vec::new(),
            regions: humanoid.regions(body.skeleton()).iter().map(|&(region, _)| region).collect(),
            is_ear: survey.is_ear.clone(),
            head: HeadBone { index: humanoid.head, at_rest },
            centre: survey.world_from_head.translation.into(),
            limit_mm: options.limit_mm * body.scale(),
            is_wanted: options.parts.skin,
        };
        for (index, piece) in pieces.iter().enumerate().filter(|(_, piece)| piece.is_hair()) {
            let is_grown = piece.wear.rooted;
            let mut samples = samples(piece.surface());
            if !is_grown {
                samples = rule.allowing_for_cards(outfit, piece, samples);
            }
            for sample in &mut samples {
                let at = sample.position(piece.surface().points());
                let is_right = skin.contains(at, rule.centre, sample.is_edge) == sample.is_edge;
                sample.right_at_height = is_right.then_some(at.y);
            }
            let masks_ears = is_grown && piece.wear.mask.is_some();
            let lets_ears_through = !is_grown || masks_ears || !is_long_hair(body, piece.surface());
            rule.worn.push(WornHair { piece: index, is_grown, lets_ears_through, samples });
        }
        rule
    }

    /// Sorts the samples of brought hair by where they are at rest. An edge in the open is a
    /// card's, and belongs there. Anything else under the scalp is a buried root, and is not asked
    /// about.
    fn allowing_for_cards(&self, outfit: &Outfit, piece: &Piece, all: Vec<Sample>) -> Vec<Sample> {
        let surface = outfit.body().surface();
        let skin = PosedSkin::at_rest(surface);
        let classify = |sample: Sample| {
            let at = sample.position(piece.surface().points());
            let nearest = skin.bvh.closest(at, f32::INFINITY)?;
            let region = self.regions[surface.main_bone(surface.point_at(&nearest))];
            let is_buried = matches!(region, Region::Head | Region::Neck)
                && skin.contains(at, self.centre, false);
            (!is_buried || sample.is_edge).then_some(Sample { is_edge: is_buried, ..sample })
        };
        all.into_iter().filter_map(classify).collect()
    }

    /// Whether all that is worn is grown hair, so that the rule for cloth has nothing to add.
    pub fn judges_all(&self, outfit: &Outfit) -> bool {
        self.worn.iter().filter(|hair| hair.is_grown).count() == outfit.pieces().len()
    }

    /// Takes out of the findings of the rule for cloth those that hair is allowed.
    pub fn drop_allowed(&self, outfit: &Outfit, found: &mut Vec<Finding>) {
        for hair in &self.worn {
            let is_hidden = outfit.is_under_helmet(hair.piece);
            let is_allowed = |finding: &Finding| match finding.lower {
                // Hair is no layer: it may cross any piece, and any piece may cross it.
                Some(lower) => lower == hair.piece || finding.piece == hair.piece,
                None if finding.piece != hair.piece => false,
                None => {
                    hair.is_grown
                        || is_hidden
                        || hair.lets_ears_through && self.is_ear[finding.point]
                }
            };
            found.retain(|finding| !is_allowed(finding));
        }
    }

    /// Appends what the rule for hair finds in a pose.
    pub fn add_faults(&self, checker: &Checker, pose: &Pose, found: &mut Vec<Finding>) {
        let outfit = checker.outfit();
        let mut drawn =
            self.worn.iter().filter(|hair| !outfit.is_under_helmet(hair.piece)).peekable();
        if !self.is_wanted || drawn.peek().is_none() {
            return;
        }
        let surface = outfit.body().surface();
        let points = pose::points(surface, pose);
        let triangles = surface.triangles();
        let skin = PosedSkin {
            points: &points,
            triangles,
            bvh: &surface.bvh().refitted(&points, triangles),
        };
        let centre = self.head.motion(pose).transform_point3(self.centre);
        let skin_still = self.head.still_above(surface, &points, pose);
        for hair in drawn {
            let own = outfit.pieces()[hair.piece].surface();
            let posed = pose::points(own, pose);

            // A sample that is right at rest, and above all that has moved against the head, is
            // still right.
            let still = skin_still.max(self.head.still_above(own, &posed, pose));
            let in_doubt = hair
                .samples
                .iter()
                .filter(|sample| sample.right_at_height.is_none_or(|y| y <= still));
            let judge = |sample: &Sample| {
                let fault =
                    self.judge(outfit, centre, &skin, hair, *sample, sample.position(&posed))?;
                // The edge of brought hair is often meant to stand clear, and nobody misses buried tips.
                let margin = match fault.kind {
                    Kind::HairEdge if !hair.is_grown => Margin::Root,
                    Kind::HairThrough if !hair.is_grown => {
                        checker.margin_at(hair.piece, sample.between, false)
                    }
                    _ => Margin::Inner,
                };
                Some(Finding { margin, ..fault })
            };
            found.extend(in_doubt.filter_map(judge));
        }
    }

    /// The fault, if any, at one sample that is `at` a place in the posed world. `centre` is the
    /// middle of the posed head.
    fn judge(
        &self,
        outfit: &Outfit,
        centre: Vec3,
        skin: &PosedSkin,
        hair: &WornHair,
        sample: Sample,
        at: Vec3,
    ) -> Option<Finding> {
        if skin.contains(at, centre, sample.is_edge) == sample.is_edge {
            return None;
        }

        // The sample is on the wrong side of the skin. The nearest skin says what kind of fault
        // that is.
        let body = outfit.body();
        let nearest = skin.bvh.closest(at, f32::INFINITY)?;
        let point = body.surface().point_at(&nearest);
        let kind = match self.regions[body.surface().main_bone(point)] {
            _ if self.is_ear[point] && hair.lets_ears_through => return None,
            _ if sample.is_edge => Kind::HairEdge,
            Region::Head | Region::Neck if !hair.is_grown => return None,
            // Outside the head but under the skin: the head is itself in the chest.
            Region::Head if skin.is_behind(at, &nearest) => Kind::HairSunk,
            _ => Kind::HairThrough,
        };
        let is_strict = hair.is_grown && kind != Kind::HairThrough;
        let allowed_mm = if is_strict { TOLERANCE_MM * body.scale() } else { self.limit_mm };
        (nearest.distance / MM > allowed_mm).then_some(Finding {
            kind,
            piece: hair.piece,
            lower: None,
            point,
            position: if sample.is_edge { at } else { nearest.position },
            normal: (at - centre).normalize_or(Vec3::Y),
            depth_mm: nearest.distance / MM,
            area_cm2: 0.0,
            is_drawn: true,
            site: Site::Point(point as u32),
            face: 0,
            behind: 0.0,
            nearest_face: None,
            margin: Margin::Inner,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::outfit::ClipKind;

    #[test]
    fn a_clip_loops_by_its_own_name_and_not_its_files() {
        let clip = |stem: &str, name: &str| ClipInfo {
            stem: stem.to_owned(),
            name: name.to_owned(),
            occurrence: 1,
            kind: ClipKind::Authored(Default::default()),
            extras: None,
            spare_keys: None,
        };
        assert!(loops(&clip("attacks", "Walking_A")));
        assert!(!loops(&clip("runner", "attack")));
    }
}
