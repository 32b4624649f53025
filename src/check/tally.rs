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
    /// The area of lower pieces showing through the piece, at any depth.
    pub layer_area_cm2: f32,
    /// Edges of the piece that are stretched further than the skin beneath.
    pub stretched: u32,
    /// Edges of the piece that are folded more sharply than the skin beneath.
    pub creased: u32,
}

impl Tally {
    /// The greater of each figure, for a frame that stands for several poses.
    pub(super) fn worse(self, other: Self) -> Self {
        Self {
            proud: self.proud.max(other.proud),
            faults: self.faults.max(other.faults),
            deepest_mm: self.deepest_mm.max(other.deepest_mm),
            contacts: self.contacts.max(other.contacts),
            area_cm2: self.area_cm2.max(other.area_cm2),
            layer_faults: self.layer_faults.max(other.layer_faults),
            layer_worst_mm: self.layer_worst_mm.max(other.layer_worst_mm),
            holes: self.holes.max(other.holes),
            masked_faults: self.masked_faults.max(other.masked_faults),
            masked_area_cm2: self.masked_area_cm2.max(other.masked_area_cm2),
            layer_area_cm2: self.layer_area_cm2.max(other.layer_area_cm2),
            stretched: self.stretched.max(other.stretched),
            creased: self.creased.max(other.creased),
        }
    }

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
            Kind::Layer | Kind::OffBody => {}
            Kind::LayerArea => self.layer_area_cm2 += finding.area_cm2,
            Kind::Stretch => self.stretched += 1,
            Kind::Crease => self.creased += 1,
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
