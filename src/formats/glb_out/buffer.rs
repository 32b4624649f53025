//! A glTF document being built: its lists, its one buffer and the GLB round them.

use glam::Vec3;
use rustc_hash::FxHashMap;
use serde_json::{Map, Value, json};

// glTF's numbers for the types of components and the targets of buffer views.
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;
const FLOAT: u32 = 5126;
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;

/// A morph target is stored sparsely if it moves no more than one vertex in this many. A sparse
/// vertex takes a third more room than a dense one, and is slower to load.
const SPARSE_ONE_IN: usize = 2;

/// What an accessor is for, which decides its bounds and its view's target.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Usage {
    Positions,
    Vertices,
    Indices,
    Times,
    Other,
}

/// Everything that makes two accessors the same.
#[derive(PartialEq, Eq, Hash)]
struct AccessorKey {
    contents: blake3::Hash,
    usage: Usage,
    component_type: u32,
    width: usize,
}

/// A GLB file being built: its JSON and its binary chunk.
#[derive(Default)]
pub(super) struct GlbBuilder {
    pub root: Map<String, Value>,
    binary: Vec<u8>,
    /// Key times and still tracks repeat a great deal, and are stored once.
    accessors: FxHashMap<AccessorKey, usize>,
}

impl GlbBuilder {
    /// Appends to one of the document's lists, and returns the index.
    pub fn push(&mut self, list: &str, value: Value) -> usize {
        let list = self.list(list);
        list.push(value);
        list.len() - 1
    }

    /// Returns the index of an equal entry in one of the document's lists, appending one if needed.
    pub fn share(&mut self, list: &str, value: Value) -> usize {
        let known = self.list(list).iter().position(|known| *known == value);
        known.unwrap_or_else(|| self.push(list, value))
    }

    fn list(&mut self, name: &str) -> &mut Vec<Value> {
        let list = self.root.entry(name).or_insert(json!([]));
        list.as_array_mut().expect("lists are made as arrays")
    }

    /// Appends bytes to the buffer, and returns the index of a new buffer view of them.
    pub fn view(&mut self, bytes: &[u8], usage: Usage) -> usize {
        let mut view =
            json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        match usage {
            Usage::Positions | Usage::Vertices => view["target"] = ARRAY_BUFFER.into(),
            Usage::Indices => view["target"] = ELEMENT_ARRAY_BUFFER.into(),
            Usage::Times | Usage::Other => {}
        }
        self.binary.extend_from_slice(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    /// Returns the index of an accessor of these floats, `width` to an element.
    pub fn floats(&mut self, values: &[f32], width: usize, usage: Usage) -> usize {
        let index = self.accessor(bytemuck::cast_slice(values), FLOAT, width, usage);
        if matches!(usage, Usage::Positions | Usage::Times) {
            let bound = |pick: fn(f32, f32) -> f32| -> Value {
                let column = |axis| values.iter().copied().skip(axis).step_by(width).reduce(pick);
                (0..width).map(column).collect()
            };
            let accessor = &mut self.list("accessors")[index];
            accessor["min"] = bound(f32::min);
            accessor["max"] = bound(f32::max);
        }
        index
    }

    /// Returns the index of an accessor of a morph target's offsets, which is sparse if most are zero.
    pub fn offsets(&mut self, offsets: &[Vec3], usage: Usage) -> usize {
        let is_moved = |&vertex: &u32| offsets[vertex as usize] != Vec3::ZERO;
        let mut moved: Vec<u32> = (0..offsets.len() as u32).filter(is_moved).collect();
        if moved.len() * SPARSE_ONE_IN > offsets.len() {
            return self.floats(bytemuck::cast_slice(offsets), 3, usage);
        }
        // Some importers refuse an accessor that has no data at all.
        moved.resize(moved.len().max(1), 0);
        let values: Vec<Vec3> = moved.iter().map(|&vertex| offsets[vertex as usize]).collect();
        let mut accessor = json!({
            "componentType": FLOAT,
            "count": offsets.len(),
            "type": "VEC3",
            "sparse": {
                "count": moved.len(),
                "indices": {
                    "bufferView": self.view(bytemuck::cast_slice(&moved), Usage::Other),
                    "componentType": UNSIGNED_INT,
                },
                "values": {"bufferView": self.view(bytemuck::cast_slice(&values), Usage::Other)},
            },
        });
        if usage == Usage::Positions {
            accessor["min"] = json!(values.iter().copied().fold(Vec3::ZERO, Vec3::min));
            accessor["max"] = json!(values.iter().copied().fold(Vec3::ZERO, Vec3::max));
        }
        self.push("accessors", accessor)
    }

    /// Returns the index of an accessor of these integers, stored in 16 bits where they all fit.
    pub fn integers(&mut self, values: &[u32], width: usize, usage: Usage) -> usize {
        // The largest 16-bit index means "restart the strip".
        if values.iter().all(|&value| value < u32::from(u16::MAX)) {
            let short: Vec<u16> = values.iter().map(|&value| value as u16).collect();
            self.accessor(bytemuck::cast_slice(&short), UNSIGNED_SHORT, width, usage)
        } else {
            self.accessor(bytemuck::cast_slice(values), UNSIGNED_INT, width, usage)
        }
    }

    fn accessor(&mut self, bytes: &[u8], kind: u32, width: usize, usage: Usage) -> usize {
        let key = AccessorKey { contents: blake3::hash(bytes), usage, component_type: kind, width };
        if let Some(&known) = self.accessors.get(&key) {
            return known;
        }
        let shape = match width {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{width}"),
        };
        let count = bytes.len() / width / if kind == UNSIGNED_SHORT { 2 } else { 4 };
        let view = self.view(bytes, usage);
        let accessor =
            json!({"bufferView": view, "componentType": kind, "count": count, "type": shape});
        let index = self.push("accessors", accessor);
        self.accessors.insert(key, index);
        index
    }

    /// The file's bytes, or `None` if they are too many for a GLB.
    pub fn finish(mut self) -> Option<Vec<u8>> {
        if !self.binary.is_empty() {
            self.push("buffers", json!({"byteLength": self.binary.len()}));
        }
        self.root.retain(|_, value| value.as_array().is_none_or(|list| !list.is_empty()));
        let mut root = Value::Object(self.root);
        let mut used = Vec::new();
        list_extensions(&root, &mut used);
        if !used.is_empty() {
            root["extensionsUsed"] = used.into();
        }
        let mut text = root.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');

        // The header is the magic, the version and the file's length, which is filled in last.
        let mut file = b"glTF\x02\0\0\0\0\0\0\0".to_vec();
        for (kind, chunk) in [(b"JSON", text), (b"BIN\0", self.binary)] {
            if !chunk.is_empty() {
                file.extend(u32::try_from(chunk.len()).ok()?.to_le_bytes());
                file.extend(kind);
                file.extend(chunk);
            }
        }
        let length = u32::try_from(file.len()).ok()?;
        file[8..12].copy_from_slice(&length.to_le_bytes());
        Some(file)
    }
}

/// Adds to `used` the name of every extension in a piece of JSON, outside its extras.
fn list_extensions(value: &Value, used: &mut Vec<String>) {
    match value {
        Value::Array(items) => {
            for item in items {
                list_extensions(item, used);
            }
        }
        Value::Object(fields) => {
            for name in value["extensions"].as_object().into_iter().flat_map(Map::keys) {
                if !used.contains(name) {
                    used.push(name.clone());
                }
            }
            for (key, field) in fields {
                if key != "extras" {
                    list_extensions(field, used);
                }
            }
        }
        _ => {}
    }
}
