//! The shape of one head or of several, which is all that hair is grown from.

mod dome;
mod landmarks;
mod skull;
mod survey;

use glam::{Affine3A, Vec3};
use serde::{Deserialize, Serialize};

use super::Body;
use crate::{Error, Result};
pub(crate) use dome::{Dome, angles, direction};
pub use landmarks::{Landmark, Landmarks};
use skull::Skull;
pub(crate) use survey::Survey;

/// The version of the scalp file's format.
const VERSION: u32 = 1;

/// The skin of some heads as distances from the middle of the braincase, with their landmarks.
/// Hair stands off the outermost skin and sinks its edge under the innermost, so what is grown
/// from a scalp fits every head in it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scalp {
    version: u32,
    /// The bone that hair rides.
    pub(crate) head_bone: String,
    /// The bone that beards ride. A body with no jaw has its head for one.
    pub(crate) jaw_bone: String,
    /// What every length in a style is multiplied by.
    pub(crate) size: f32,
    /// The head's own space, which has the middle of the braincase at its origin.
    pub(crate) world_from_head: Affine3A,
    /// Every landmark, in the head's own space.
    pub(crate) landmarks: Landmarks,
    /// The innermost skin of any of the heads, as they turn.
    pub(crate) inner: Dome,
    /// The outermost skin of any of the heads, as they turn.
    pub(crate) outer: Dome,
    /// The outermost skin with the ears that long hair covers.
    pub(crate) eared: Dome,
}

impl Scalp {
    /// Measures one humanoid's head, or merges those of one body wearing
    /// [several](Body::with_head). `corrections` replace the landmarks found, and are positions in
    /// the body's world at rest.
    pub fn measure(heads: &[&Body], corrections: &Landmarks) -> Result<Self> {
        let (first, others) = heads.split_first().ok_or(Error::input("a scalp needs a head"))?;
        let mut scalp = Self::of(first, first.survey()?.world_from_head)?;

        // The tables take the extremes of all the heads, and the landmarks their running mean.
        for (head, count) in others.iter().zip(2_u16..) {
            let other = Self::of(head, scalp.world_from_head)?;
            scalp.inner = scalp.inner.joined(&other.inner, u32::min);
            scalp.outer = scalp.outer.joined(&other.outer, u32::max);
            scalp.eared = scalp.eared.joined(&other.eared, u32::max);
            for (mean, own) in scalp.landmarks.values_mut().zip(other.landmarks.values()) {
                *mean = mean.lerp(*own, 1.0 / f32::from(count));
            }
        }

        // Landmarks are kept on the left, so a correction on the right is mirrored.
        for (&landmark, &at) in corrections {
            let own = scalp.world_from_head.inverse().transform_point3(at);
            if own.length() > 2.0 * scalp.outer.distance(own) || !own.is_finite() {
                let name = format!("{landmark:?}").to_lowercase();
                return Err(first.model().error(format!(
                    "the {name} is set to {at}, which is nowhere near the head; it was found at {:.3}",
                    scalp.landmark(landmark)
                )));
            }
            scalp.landmarks.insert(landmark, own.with_x(own.x.abs()));
        }
        Ok(scalp)
    }

    /// The scalp of one head, as seen from the origin of `world_from_head`.
    fn of(body: &Body, world_from_head: Affine3A) -> Result<Self> {
        let survey = body.survey()?;
        let humanoid = body.humanoid()?;
        let Skull { still, inner, outer, eared } =
            Skull::new(body, survey, humanoid.head, world_from_head);
        let landmarks = landmarks::find(body, survey, &still, world_from_head);
        let name = |bone: usize| body.skeleton().bones()[bone].name.clone();
        Ok(Self {
            version: VERSION,
            head_bone: name(humanoid.head),
            jaw_bone: name(humanoid.jaw.unwrap_or(humanoid.head)),
            size: survey.size,
            world_from_head,
            landmarks,
            inner,
            outer,
            eared,
        })
    }

    /// Where a landmark is, in the body's world at rest.
    pub fn landmark(&self, landmark: Landmark) -> Vec3 {
        self.world_from_head.transform_point3(self.landmarks[&landmark])
    }

    /// The text of a scalp file.
    pub fn to_json(&self) -> String {
        let fields = serde_json::to_value(self).unwrap_or_default();
        let line = |(key, value)| format!("  \"{key}\": {value}");
        let lines: Vec<String> = fields.as_object().into_iter().flatten().map(line).collect();
        format!("{{\n{}\n}}\n", lines.join(",\n"))
    }

    /// Reads the text of a scalp file. `name` is for messages.
    pub fn from_json(name: impl AsRef<std::path::Path>, text: &str) -> Result<Self> {
        let refuse = |cause: String| Error::file(&name, cause);
        let damaged = |cause: String| refuse(format!("is not a whole scalp file: {cause}"));
        let fields: serde_json::Value =
            serde_json::from_str(text).map_err(|e| damaged(e.to_string()))?;
        if let Some(newer) = fields["version"].as_u64().filter(|&v| v > u64::from(VERSION)) {
            return Err(refuse(format!(
                "is a version {newer} scalp, and this Muslin reads up to {VERSION}; update it"
            )));
        }
        let scalp: Self = serde_json::from_value(fields).map_err(|e| damaged(e.to_string()))?;
        let is_whole = [&scalp.inner, &scalp.outer, &scalp.eared].into_iter().all(Dome::is_whole)
            && scalp.landmarks.len() == Landmark::COUNT
            && scalp.landmarks.values().all(|at| at.is_finite())
            && scalp.world_from_head.inverse().is_finite()
            && (f32::MIN_POSITIVE..f32::INFINITY).contains(&scalp.size);
        if is_whole { Ok(scalp) } else { Err(damaged("a table or a measure is missing".into())) }
    }
}
