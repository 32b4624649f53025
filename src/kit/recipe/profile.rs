//! The small values that recipes are written in: marks, profiles and columns.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::SeqAccessDeserializer;
use serde::de::{self, Deserialize, Deserializer, IntoDeserializer, SeqAccess, Visitor};

use super::limits::MAX_COLUMNS;

/// An angle in a recipe names a column if it is within this many degrees. Evenly spaced columns
/// fall on fractions that nobody would write out.
pub(crate) const SAME_ANGLE: f32 = 0.5;

/// A landmark, or a place near one: `elbow`, `elbow-20mm`, `elbow+40%`.
#[derive(Debug, Clone, PartialEq, serde::Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct PathMark {
    pub landmark: String,
    /// The offset along the path, on a 1.8 m body.
    pub millimetres: f32,
    /// The offset as a share of the way to the next landmark or, if negative, to the one before.
    pub share: f32,
}

impl TryFrom<String> for PathMark {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let tight: String = text.to_lowercase().split_whitespace().collect();
        let (landmark, offset) = tight.split_at(tight.find(['+', '-']).unwrap_or(tight.len()));
        let number = |unit| offset.strip_suffix(unit)?.parse().ok().filter(|n: &f32| n.abs() < 1e4);
        let (millimetres, share) = match (number("mm"), number("%")) {
            (Some(millimetres), _) => (millimetres, 0.0),
            (_, Some(percent)) => (0.0, percent / 100.0),
            _ if offset.is_empty() => (0.0, 0.0),
            _ => {
                return Err(format!(
                    "write \"{text}\" as \"elbow\", \"elbow-20mm\" or \"elbow+40%\""
                ));
            }
        };
        Ok(Self { landmark: landmark.to_owned(), millimetres, share })
    }
}

/// One value, or several spread evenly from a ring's middle column round to its back.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Profile<T> {
    pub values: Vec<T>,
}

impl Default for Profile<f32> {
    fn default() -> Self {
        Self { values: vec![0.0] }
    }
}

impl Profile<f32> {
    /// The value `degrees` from the middle. Two values blend as a tilted plane would cut a tube;
    /// more are joined by straight lines, so that they can draw a point or a ridge.
    pub fn at(&self, degrees: f32) -> f32 {
        let along = match self.values[..] {
            [only] => return only,
            [_, _] => 0.5 - 0.5 * degrees.to_radians().cos(),
            _ => degrees / 180.0 * (self.values.len() - 1) as f32,
        };
        let before = (along as usize).min(self.values.len() - 2);
        self.values[before]
            + (self.values[before + 1] - self.values[before]) * (along - before as f32)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Profile<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(OneOrMany(PhantomData)).map(|values| Self { values })
    }
}

/// Reads a lone value as a list of one.
struct OneOrMany<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for OneOrMany<T> {
    type Value = Vec<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value or a list of values")
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Vec<T>, E> {
        self.visit_f64(value as f64)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Vec<T>, E> {
        T::deserialize(value.into_deserializer()).map(|only| vec![only])
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<Vec<T>, E> {
        T::deserialize(value.into_deserializer()).map(|only| vec![only])
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Vec<T>, A::Error> {
        let values = Vec::deserialize(SeqAccessDeserializer::new(list))?;
        if values.is_empty() { Err(de::Error::invalid_length(0, &self)) } else { Ok(values) }
    }
}

/// The angles of the columns on one side, rising from 0 to 180; the other side mirrors them.
#[derive(Debug, Clone, PartialEq, serde::Deserialize)]
#[serde(try_from = "Profile<f32>")]
pub(crate) struct Columns {
    pub angles: Vec<f32>,
}

impl Columns {
    /// The columns of a ring that has `count` in all, evenly spaced.
    pub fn even(count: usize) -> Self {
        let angles = (0..=count / 2).map(|column| 360.0 * column as f32 / count as f32);
        Self { angles: angles.collect() }
    }
}

impl TryFrom<Profile<f32>> for Columns {
    type Error = String;

    fn try_from(Profile { values }: Profile<f32>) -> Result<Self, String> {
        let in_order = values.is_sorted_by(|a, b| a < b)
            && values.iter().all(|angle| (0.0..=180.0).contains(angle));
        match values[..] {
            [count] if count.fract() == 0.0 && (3.0..=MAX_COLUMNS as f32).contains(&count) => {
                Ok(Self::even(count as usize))
            }
            [_, _, _, ..] if in_order && values.len() <= MAX_COLUMNS / 2 => {
                Ok(Self { angles: values })
            }
            _ => Err(format!(
                "columns is a count from 3 to {MAX_COLUMNS}, or three or more angles rising from 0 \
                 to 180"
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_values_tilt_a_ring_and_more_are_joined_by_lines() {
        // A tilted plane cuts a tube in a cosine: (1 - cos 60°) / 2 is a quarter of the way.
        assert!((Profile { values: vec![0.0, 8.0] }.at(60.0) - 2.0).abs() < 1e-5);
        let ridge = Profile { values: vec![0.0, 8.0, 2.0] };
        assert_eq!(
            [0.0, 45.0, 90.0, 135.0, 180.0].map(|at| ridge.at(at)),
            [0.0, 4.0, 8.0, 5.0, 2.0]
        );
    }

    #[test]
    fn a_mark_is_a_landmark_and_an_offset_with_its_unit() {
        let mark = |text: &str| PathMark::try_from(text.to_owned());
        let elbow =
            |millimetres, share| Ok(PathMark { landmark: "elbow".into(), millimetres, share });
        assert_eq!(mark("Elbow - 20 mm"), elbow(-20.0, 0.0));
        assert_eq!(mark("elbow+25%"), elbow(0.0, 0.25));
        assert!(mark("elbow+25").is_err());
    }
}
