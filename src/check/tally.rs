//! Counting the findings on one piece in one pose.

use super::{Finding, Kind};

/// What was found on one piece in one pose.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Tally {
    /// Skin points showing through the piece, at any depth.
    pub proud: u32,
    /// Proud points past the limit.
    pub faults: u32,
    /// The depth of the deepest proud point, whether or not it is a fault.
    pub deepest_mm: f32,
    /// Points in contact, past the limit.
    pub contacts: u32,
    /// The area of skin showing through the piece, at any depth.
    pub area_cm2: f32,
    /// Points of lower pieces showing through the piece, past the limit.
    pub layer_faults: u32,
    /// The depth of the deepest of the `layer_faults`.
    pub layer_worst_mm: f32,
    /// Points that the piece masks and that can be seen.
    pub holes: u32,
    /// What is left of `faults` with masks on.
    pub masked_faults: u32,
    /// What is left of `area_cm2` with masks on.
    pub masked_area_cm2: f32,
}

impl Tally {
    /// Adds one finding. In a clip that `plays_once`, hair through the body is only contact.
    pub(super) fn count(&mut self, finding: &Finding, limit_mm: f32, plays_once: bool) {
        let is_past = finding.depth_mm > limit_mm;
        match finding.kind {
            Kind::Skin => {
                self.proud += 1;
                self.faults += u32::from(is_past);
                self.masked_faults += u32::from(is_past && finding.is_drawn);
                self.deepest_mm = self.deepest_mm.max(finding.depth_mm);
            }
            Kind::Area => {
                self.area_cm2 += finding.area_cm2;
                self.masked_area_cm2 += if finding.is_drawn { finding.area_cm2 } else { 0.0 };
            }
            Kind::Layer if is_past => {
                self.layer_faults += 1;
                self.layer_worst_mm = self.layer_worst_mm.max(finding.depth_mm);
            }
            Kind::Layer => {}
            Kind::Hole => self.holes += 1,
            Kind::Contact => self.contacts += u32::from(is_past),
            Kind::HairThrough if plays_once => self.contacts += 1,
            Kind::HairEdge | Kind::HairSunk | Kind::HairThrough => {
                self.proud += 1;
                self.faults += 1;
                self.masked_faults += 1;
                self.deepest_mm = self.deepest_mm.max(finding.depth_mm);
            }
        }
    }
}
