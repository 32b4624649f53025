//! The user's changes to the rule.

use serde::{Deserialize, Serialize};

use crate::check::{self, Parts};
use crate::fingerprint::Fingerprint;

/// Changes to a rule, as `[limits]` in a wardrobe and `[rule]` in a saved review spell them. Each
/// that is set replaces the field of [`check::Options`] that it is named for.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct RuleSettings {
    pub limit_mm: Option<f32>,
    pub area_cm2: Option<f32>,
    pub masked: Option<bool>,
    pub fail_layers: Option<bool>,
    pub excused_clips: Option<Vec<String>>,
    pub exempt_bones: Option<Vec<String>>,
    /// How many rings the joined masks are pulled back from their edge.
    pub pull_back: Option<usize>,
    /// The parts that are checked. A stored rule always checks them all.
    #[serde(skip)]
    pub parts: Option<Parts>,
    /// Pieces by name, each with its layer. A stored piece has a layer among its own settings.
    #[serde(skip)]
    pub layers: Vec<(String, u8)>,
}

impl RuleSettings {
    /// A rule with these changes.
    pub fn over(&self, mut rule: check::Options) -> check::Options {
        rule.limit_mm = self.limit_mm.unwrap_or(rule.limit_mm);
        rule.area_limit_cm2 = self.area_cm2.unwrap_or(rule.area_limit_cm2);
        rule.masked = self.masked.unwrap_or(rule.masked);
        rule.fail_layers = self.fail_layers.unwrap_or(rule.fail_layers);
        rule.excused_clips = self.excused_clips.clone().unwrap_or(rule.excused_clips);
        rule.exempt_bones = self.exempt_bones.clone().unwrap_or(rule.exempt_bones);
        rule.parts = self.parts.unwrap_or(rule.parts);
        rule.layers.extend_from_slice(&self.layers);
        rule
    }

    /// Two sets of changes as one. Where both set something, `upper` wins.
    pub fn stacked(upper: Self, lower: Self) -> Self {
        Self {
            limit_mm: upper.limit_mm.or(lower.limit_mm),
            area_cm2: upper.area_cm2.or(lower.area_cm2),
            masked: upper.masked.or(lower.masked),
            fail_layers: upper.fail_layers.or(lower.fail_layers),
            excused_clips: upper.excused_clips.or(lower.excused_clips),
            exempt_bones: upper.exempt_bones.or(lower.exempt_bones),
            pull_back: upper.pull_back.or(lower.pull_back),
            parts: upper.parts.or(lower.parts),
            layers: [lower.layers, upper.layers].concat(),
        }
    }

    /// The changes that make `rule` of `base`, leaving out its layers and accepted spots.
    pub fn between(base: &check::Options, rule: &check::Options) -> Self {
        fn changed<T: PartialEq + Clone>(old: &T, new: &T) -> Option<T> {
            (old != new).then(|| new.clone())
        }
        Self {
            limit_mm: changed(&base.limit_mm, &rule.limit_mm),
            area_cm2: changed(&base.area_limit_cm2, &rule.area_limit_cm2),
            masked: changed(&base.masked, &rule.masked),
            fail_layers: changed(&base.fail_layers, &rule.fail_layers),
            excused_clips: changed(&base.excused_clips, &rule.excused_clips),
            exempt_bones: changed(&base.exempt_bones, &rule.exempt_bones),
            parts: changed(&base.parts, &rule.parts),
            ..Self::default()
        }
    }
}

/// Starts a hash with all of a rule but its accepted spots.
pub(crate) fn rule_fingerprint(rule: &check::Options) -> Fingerprint {
    let Parts { skin, area, layers, holes, cloth } = rule.parts;
    let parts =
        [("skin", skin), ("area", area), ("layers", layers), ("holes", holes), ("cloth", cloth)];
    let left_out: Vec<&str> =
        parts.into_iter().filter(|(_, is_checked)| !is_checked).map(|(name, _)| name).collect();
    Fingerprint::new("rule")
        .field("limit_mm", rule.limit_mm)
        .field("area_cm2", rule.area_limit_cm2)
        .field("parts_left_out", left_out)
        .field("masked", rule.masked)
        .field("fail_layers", rule.fail_layers)
        .field("excused_clips", &rule.excused_clips)
        .field("exempt_bones", &rule.exempt_bones)
        .field("layers", &rule.layers)
}
