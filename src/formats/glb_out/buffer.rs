//! A glTF document being built: its lists, its one buffer and the GLB round them.

use rustc_hash::FxHashMap;
use serde_json::{Map, Value, json};

const FLOAT: u32 = 5126;
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;

/// What an accessor is for, which decides its bounds and its view's target.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Usage {
    Positions,
    Vertices,
    Indices,
    Times,
    Other,
}

#[derive(Default)]
pub(super) struct Glb {
    pub root: Map<String, Value>,
    binary: Vec<u8>,
    /// Key times and still tracks repeat a great deal, and are stored once.
    accessors: FxHashMap<(blake3::Hash, Usage, u32, usize), usize>,
}

impl Glb {
    /// Appends to one of the document's lists, and returns the index.
    pub fn push(&mut self, list: &str, value: Value) -> usize {
        let list = self.list(list);
        list.push(value);
        list.len() - 1
    }

    /// The same, unless the list has it already.
    pub fn share(&mut self, list: &str, value: Value) -> usize {
        let known = self.list(list).iter().position(|known| *known == value);
        known.unwrap_or_else(|| self.push(list, value))
    }

    fn list(&mut self, name: &str) -> &mut Vec<Value> {
        let list = self.root.entry(name).or_insert(json!([]));
        list.as_array_mut().expect("lists are made as arrays")
    }

    pub fn view(&mut self, bytes: &[u8], usage: Usage) -> usize {
        let mut view =
            json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        match usage {
            Usage::Positions | Usage::Vertices => view["target"] = 34962.into(),
            Usage::Indices => view["target"] = 34963.into(),
            Usage::Times | Usage::Other => {}
        }
        self.binary.extend_from_slice(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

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

    /// As 16-bit numbers where they fit.
    pub fn wholes(&mut self, values: &[u32], width: usize, usage: Usage) -> usize {
        // The largest 16-bit index means "restart the strip".
        if values.iter().all(|&value| value < u32::from(u16::MAX)) {
            let short: Vec<u16> = values.iter().map(|&value| value as u16).collect();
            self.accessor(bytemuck::cast_slice(&short), UNSIGNED_SHORT, width, usage)
        } else {
            self.accessor(bytemuck::cast_slice(values), UNSIGNED_INT, width, usage)
        }
    }

    fn accessor(&mut self, bytes: &[u8], kind: u32, width: usize, usage: Usage) -> usize {
        let key = (blake3::hash(bytes), usage, kind, width);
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

    /// `None` if it is too large for a GLB.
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

fn list_extensions(value: &Value, used: &mut Vec<String>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| list_extensions(item, used)),
        Value::Object(fields) => {
            for name in value["extensions"].as_object().into_iter().flat_map(Map::keys) {
                if !used.contains(name) {
                    used.push(name.clone());
                }
            }
            let inner = fields.iter().filter(|(key, _)| *key != "extras");
            inner.for_each(|(_, field)| list_extensions(field, used));
        }
        _ => {}
    }
}
