//! Hashes that name some work's inputs, for manifests on disk and for caches in memory.
//!
//! A hash is made from named fields and never from `Debug` text, so renaming a Rust item does not
//! make anyone's built files stale.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::Value;

/// How many hexadecimal digits of a hash are written in files. A clash among 64 bits is far less
/// likely than a fault in the disk.
const WRITTEN_DIGITS: usize = 16;

/// The hash of some contents. It is shown and serialised as it is written in files.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ContentHash(blake3::Hash);

impl ContentHash {
    pub fn of_bytes(bytes: impl AsRef<[u8]>) -> Self {
        Self(blake3::hash(bytes.as_ref()))
    }
}

impl fmt::Display for ContentHash {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.to_hex()[..WRITTEN_DIGITS])
    }
}

impl Serialize for ContentHash {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Builds a [`ContentHash`] one named field at a time.
#[derive(Clone)]
#[must_use]
pub(crate) struct Fingerprint(blake3::Hasher);

impl Fingerprint {
    /// `subject` says what is being hashed, so that equal fields of unlike things hash apart.
    pub fn new(subject: &str) -> Self {
        Self(blake3::Hasher::new()).text(subject)
    }

    /// Adds a field, unless it is unset: `None`, an empty list or an empty table. The same holds
    /// for the fields inside it, so a setting added by a later release changes no hash until
    /// someone uses it.
    pub fn field(self, name: &str, value: impl Serialize) -> Self {
        let value = serde_json::to_value(value).expect("hashed values hold only plain data");
        let value = without_unset_fields(value);
        if is_unset(&value) { self } else { self.text(name).text(&value.to_string()) }
    }

    pub fn finish(self) -> ContentHash {
        ContentHash(self.0.finalize())
    }

    /// The length goes first, so that no two lists of texts give the same bytes.
    fn text(mut self, text: &str) -> Self {
        self.0.update(&(text.len() as u64).to_le_bytes());
        self.0.update(text.as_bytes());
        self
    }
}

fn is_unset(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        _ => false,
    }
}

/// Drops the unset fields of every table in a value, and sorts the rest by name.
fn without_unset_fields(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(without_unset_fields).collect(),
        Value::Object(fields) => {
            let mut kept: serde_json::Map<String, Value> = fields
                .into_iter()
                .map(|(name, field)| (name, without_unset_fields(field)))
                .filter(|(_, field)| !is_unset(field))
                .collect();
            kept.sort_keys();
            Value::Object(kept)
        }
        plain => plain,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn hash(settings: Value) -> ContentHash {
        Fingerprint::new("test").field("settings", settings).finish()
    }

    #[test]
    fn unset_fields_and_their_order_play_no_part() {
        let plain = hash(json!({"a": 1, "b": 2}));
        assert_eq!(plain, hash(json!({"b": 2, "new": null, "list": [], "a": 1})));
        assert_eq!(hash(json!({"inner": {"new": null}})), Fingerprint::new("test").finish());
    }

    #[test]
    fn zero_and_false_are_settings() {
        assert_ne!(hash(json!({"ease": 0})), hash(json!({})));
        assert_ne!(hash(json!({"drawn": false})), hash(json!({})));
    }
}
