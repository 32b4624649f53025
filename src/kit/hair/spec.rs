//! What a style's file says. `docs/hair.md` explains each key.

use glam::{Vec2, Vec3};
use serde::Deserialize;

use crate::kit::recipe::limits::at_most;

/// The most triangles that a style may have.
pub(super) const MAX_TRIANGLES: usize = 300;

/// The most masses, and the most locks. Each has three triangles or more, so further ones could
/// only be grown to be refused.
const MAX_MASSES_OR_LOCKS: usize = MAX_TRIANGLES / 3;

/// The most strokes on one mass. Each is applied to every point.
const MAX_STROKES: usize = 256;

/// No angle or length in a style is larger than this, in degrees or millimetres.
const MAX_NUMBER: f32 = 1000.0;

/// The slot that a style is worn in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum HairSlot {
    #[default]
    Hair,
    Beard,
}

impl HairSlot {
    pub fn name(self) -> &'static str {
        match self {
            Self::Hair => "hair",
            Self::Beard => "beard",
        }
    }
}

/// The bone that a style moves with.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Rides {
    #[default]
    Head,
    Jaw,
}

/// A whole style. Lengths are millimetres on the standard head, and angles are degrees.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct StyleSpec {
    #[serde(rename = "version")]
    _version: u32,
    pub label: Option<String>,
    pub slot: HairSlot,
    pub rides: Rides,
    pub covers_ears: bool,
    pub mass: Vec<Mass>,
    pub lock: Vec<Lock>,
}

/// A sheet of hair over the skin, in columns from its edge to its far side.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Mass {
    /// Yaw, pitch and fullness of each column.
    pub edge: Vec<Vec3>,
    /// Where the columns end: one place for all, or one each.
    pub far: Vec<Vec2>,
    /// The share of the way from edge to far side, and the height there.
    pub rows: Vec<Vec2>,
    /// Whether `edge` goes all the way round, and is not the left half.
    pub whole: bool,
    /// Added to the height of every other column.
    pub ridges: f32,
    /// Added to the height of every other point.
    pub spikes: f32,
    /// How far hair below the head's widest hangs straight and does not follow the skull in.
    pub hang: f32,
    /// How deep the edge is sunk, if not the usual.
    pub root: Option<f32>,
    pub stroke: Vec<Stroke>,
}

/// A brush stroke that raises or pushes the part of a mass within `reach` degrees of `at`.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Stroke {
    pub at: Vec2,
    pub reach: f32,
    pub lift: f32,
    pub push: Vec3,
}

/// A tube that leaves the skin at one place.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Lock {
    pub at: Vec2,
    pub sides: usize,
    /// Left, up and forward from `at`, then half the width and half the depth.
    pub rings: Vec<[f32; 5]>,
}

impl StyleSpec {
    /// Checks what growing relies on and the types do not say. The error is the cause, with no
    /// file.
    pub fn validate(&self) -> Result<(), String> {
        let require = |holds: bool, rule: &str| if holds { Ok(()) } else { Err(rule.to_owned()) };
        let fits = |columns: usize, rows: usize| columns.saturating_mul(rows) <= MAX_TRIANGLES;
        require(!self.mass.is_empty(), "a style needs at least one [[mass]]")?;
        at_most(MAX_MASSES_OR_LOCKS, self.mass.len(), "masses")?;
        at_most(MAX_MASSES_OR_LOCKS, self.lock.len(), "locks")?;
        let mut numbers: Vec<f32> = Vec::new();
        for mass in &self.mass {
            at_most(MAX_STROKES, mass.stroke.len(), "strokes on one mass")?;
            require(
                mass.edge.len() >= 2 + usize::from(mass.whole),
                "a mass's `edge` is too short",
            )?;
            require(
                mass.far.len() == 1 || mass.far.len() == mass.edge.len(),
                "a mass's `far` needs one place, or one for each place of its `edge`",
            )?;
            require(
                mass.rows.len() >= 2
                    && mass.rows.is_sorted_by(|a, b| a.x < b.x)
                    && mass.rows.iter().all(|row| (0.0..=1.0).contains(&row.x)),
                "a mass needs two `rows` or more, whose shares rise from 0 to 1",
            )?;
            require(fits(mass.edge.len(), mass.rows.len()), "a mass has too many points for hair")?;
            require(
                mass.stroke.iter().all(|stroke| stroke.reach > 0.0),
                "a stroke needs a `reach`",
            )?;
            numbers.extend([mass.ridges, mass.spikes, mass.hang, mass.root.unwrap_or(0.0)]);
            numbers.extend(mass.edge.iter().flat_map(Vec3::to_array));
            numbers.extend(mass.far.iter().chain(&mass.rows).flat_map(Vec2::to_array));
            for stroke in &mass.stroke {
                numbers.extend([stroke.at.length(), stroke.lift, stroke.push.length()]);
            }
        }
        for lock in &self.lock {
            require(
                lock.sides >= 3 && lock.rings.len() >= 2,
                "a lock needs 3 `sides` and 2 `rings`",
            )?;
            require(fits(lock.sides, lock.rings.len()), "a lock has too many points for hair")?;
            numbers.extend(lock.rings.as_flattened().iter().chain(&lock.at.to_array()));
        }
        match numbers.into_iter().find(|number| number.abs() > MAX_NUMBER) {
            Some(number) => Err(format!("{number} is no length or angle that hair can use")),
            None => Ok(()),
        }
    }
}
