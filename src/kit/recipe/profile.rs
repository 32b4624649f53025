//! The small values that recipes are written in: marks, profiles and columns.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::SeqAccessDeserializer;
use serde::de::{self, Deserialize, Deserializer, IntoDeserializer, SeqAccess, Visitor};

use super::limits::MAX_COLUMNS;

/// A landmark, or a place near one: `elbow`, `elbow-20mm`, `elbow+40%`.
#[derive(Debug, Clone, PartialEq, serde::Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Mark {
    pub landmark: String,
    pub millimetres: f32,
    /// Of the way to the next landmark, or if negative, to the one before.
    pub share: f32,
}

impl TryFrom<String> for Mark {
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
pub(crate) struct Profile<T>(pub Vec<T>);

impl Default for Profile<f32> {
    fn default() -> Self {
        Self(vec![0.0])
    }
}

impl Profile<f32> {
    /// The value `degrees` from the middle. Two values blend as a tilted plane would cut a tube;
    /// more are joined by straight lines, so that they can draw a point or a ridge.
    pub fn at(&self, degrees: f32) -> f32 {
        let along = match self.0[..] {
            [only] => return only,
            [_, _] => 0.5 - 0.5 * degrees.to_radians().cos(),
            _ => degrees / 180.0 * (self.0.len() - 1) as f32,
        };
        let before = (along as usize).min(self.0.len() - 2);
        self.0[before] + (self.0[before + 1] - self.0[before]) * (along - before as f32)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Profile<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(OneOrMany(PhantomData)).map(Self)
    }
}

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
pub(crate) struct Columns(pub Vec<f32>);

impl Columns {
    pub fn even(count: usize) -> Self {
        Self((0..=count / 2).map(|column| 360.0 * column as f32 / count as f32).collect())
    }
}

impl TryFrom<Profile<f32>> for Columns {
    type Error = String;

    fn try_from(Profile(values): Profile<f32>) -> Result<Self, String> {
        let in_order = values.is_sorted_by(|a, b| a < b)
            && values.iter().all(|angle| (0.0..=180.0).contains(angle));
        match values[..] {
            [count] if count.fract() == 0.0 && (3.0..=MAX_COLUMNS as f32).contains(&count) => {
                Ok(Self::even(count as usize))
            }
            [_, _, _, ..] if in_order && values.len() <= MAX_COLUMNS / 2 => Ok(Self(values)),
            _ => Err(format!(
                "columns is a count from 3 to {MAX_COLUMNS}, or three or more angles rising from 0 to 180"
            )),
        }
    }
}
