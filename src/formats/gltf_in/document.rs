//! A glTF file's JSON, and the buffers and pictures that it names.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, general_purpose};
use gltf::json;
use serde_json::Value;

use super::bytes::Bytes;
use super::{entry, meshopt_views};
use crate::formats::{Parsed, disk, limits};

/// The sizes of a GLB's own header and of each chunk's, in bytes.
const GLB_HEADER: usize = 12;
const CHUNK_HEADER: usize = 8;

/// A parsed glTF file, with every buffer view loaded and decompressed.
pub(in crate::formats) struct Document {
    pub root: json::Root,
    /// `None` for a picture that could not be read.
    pub images: Vec<Option<Arc<[u8]>>>,
    /// The outside files that the document names.
    pub files: Vec<PathBuf>,
    /// The size in bytes of the file and its buffers.
    pub(super) size: usize,
    text: Bytes,
    views: Vec<Bytes>,
}

impl Document {
    /// Outside files are looked for in `folder`. A missing buffer is an error, and a missing
    /// picture only a warning.
    pub(super) fn parse(
        bytes: Vec<u8>,
        folder: Option<&Path>,
        warnings: &mut Vec<String>,
    ) -> Parsed<Self> {
        let size = bytes.len();
        let (text, binary) = split_container(Bytes::new(bytes))?;
        let root = parse_root(text.get())?;
        let mut outside = UriReader { folder, files: Vec::new(), read: Vec::new(), size };
        let buffers = root.buffers.iter().enumerate().map(|(index, buffer)| match &buffer.uri {
            Some(uri) => outside.read(uri, "buffer"),
            None => Ok(binary.clone().filter(|_| index == 0).unwrap_or_default()),
        });
        let buffers: Vec<Bytes> = buffers.collect::<Parsed<_>>()?;
        let size = outside.size;
        let views = read_views(&root, &buffers, size)?;

        // Images that name the same bytes share one copy of them.
        let mut copies: Vec<(Bytes, Arc<[u8]>)> = Vec::new();
        let images = root.images.iter().map(|image| {
            let bytes = match (&image.uri, image.buffer_view) {
                (Some(uri), _) => outside.read(uri, "texture"),
                (_, Some(view)) => entry(&views, view.value(), "buffer view").cloned(),
                _ => Err("a texture has no picture".into()),
            };
            let bytes = bytes.map_err(|cause| warnings.push(cause)).ok()?;
            let known = copies.iter().find(|(source, _)| std::ptr::eq(source.get(), bytes.get()));
            let copy = known.map_or_else(|| bytes.get().into(), |(_, copy)| copy.clone());
            copies.push((bytes, copy.clone()));
            Some(copy)
        });
        let images = images.collect();
        Ok(Self { root, images, files: outside.files, size, text, views })
    }

    /// The JSON as written, with whatever the typed document leaves out.
    pub fn json(&self) -> Value {
        serde_json::from_slice(self.text.get()).unwrap_or_default()
    }

    pub(super) fn view(&self, index: usize) -> Parsed<&[u8]> {
        entry(&self.views, index, "buffer view").map(Bytes::get)
    }
}

/// The JSON and, of a GLB, the binary chunk.
fn split_container(file: Bytes) -> Parsed<(Bytes, Option<Bytes>)> {
    let bytes = file.get();
    if !bytes.starts_with(b"glTF") {
        let mark = if bytes.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
        return match bytes[mark..].trim_ascii_start().first() {
            Some(b'{') => Ok((file.part(mark, bytes.len() - mark).unwrap_or_default(), None)),
            _ => Err("is not a glTF, GLB, FBX, VRM, OBJ, BVH or VRMA file".into()),
        };
    }
    let truncated = || format!("is truncated: it ends after {} bytes", bytes.len());
    let word = |at: usize| {
        let word = bytes.get(at..).and_then(<[u8]>::first_chunk).ok_or_else(truncated)?;
        Parsed::Ok(u32::from_le_bytes(*word) as usize)
    };
    let version = word(4)?;
    let length = word(8)?;
    if version != 2 {
        return Err(format!("is glTF {version}; export it as glTF 2.0"));
    } else if length > bytes.len() {
        return Err(format!("{}, of the {length} its header promises", truncated()));
    }
    let mut text = None;
    let mut binary = None;
    let mut at = GLB_HEADER;
    while at + CHUNK_HEADER <= length {
        let chunk = file.part(at + CHUNK_HEADER, word(at)?).ok_or_else(truncated)?;
        let next = at + CHUNK_HEADER + chunk.get().len();
        match &bytes[at + 4..at + CHUNK_HEADER] {
            b"JSON" => text = text.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
        at = next;
    }
    let text = text.ok_or("has no JSON chunk")?;
    // Some exporters pad the JSON with zeros instead of spaces.
    let length = text.get().iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    Ok((text.part(0, length).unwrap_or_default(), binary))
}

/// Parses the JSON, and tries once more after mending what the `gltf` crate wrongly refuses.
fn parse_root(text: &[u8]) -> Parsed<json::Root> {
    let root = json::Root::from_slice(text).or_else(|first| {
        let mut value: Value = serde_json::from_slice(text).map_err(|error| match error {
            error if error.is_eof() => "is truncated: its JSON stops short".to_owned(),
            error => format!("its JSON is damaged: {error}"),
        })?;
        if value["asset"]["version"].as_str().is_some_and(|version| version.starts_with('1')) {
            return Err("is glTF 1; export it as glTF 2.0".to_owned());
        }
        allow_what_the_format_allows(&mut value);
        json::Root::from_str(&value.to_string()).map_err(|_| format!("is not valid glTF: {first}"))
    })?;
    // Any other extension changes only how the model is lit or textured.
    let unreadable = ["KHR_gaussian_splatting", "EXT_mesh_polygon", "KHR_accessor_float64"];
    match root.extensions_required.iter().find(|name| unreadable.contains(&name.as_str())) {
        Some(name) => Err(format!("needs the extension {name}; export it without")),
        None => Ok(root),
    }
}

/// Mends a document for the `gltf` crate, which insists on a scene's nodes and a channel's node
/// though both are optional.
fn allow_what_the_format_allows(root: &mut Value) {
    fn list<'a>(value: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> {
        value.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
    }
    for scene in list(root, "scenes").filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    for animation in list(root, "animations") {
        let targets = list(animation, "channels").filter_map(|channel| channel.get_mut("target"));
        for target in targets.filter(|target| target.get("node").is_none()) {
            // The crate does not know this path, so the node is never looked at.
            *target = serde_json::json!({"node": 0, "path": "pointer"});
        }
    }
}

fn read_views(root: &json::Root, buffers: &[Bytes], size: usize) -> Parsed<Vec<Bytes>> {
    let mut allowance = limits::numbers_from(size);
    let read = |(index, view): (usize, &json::buffer::View)| {
        if let Some(packed) = meshopt_views::meshopt_of(view) {
            let unpacked = meshopt_views::unpack_meshopt(packed, buffers, &mut allowance);
            return unpacked.map(Bytes::new).map_err(|why| format!("buffer view {index} {why}"));
        }
        let buffer = entry(buffers, view.buffer.value(), "buffer")?;
        let start = view.byte_offset.map_or(0, |offset| offset.0 as usize);
        buffer.part(start, view.byte_length.0 as usize).ok_or_else(|| {
            let length = buffer.get().len();
            format!("is truncated: buffer view {index} ends beyond its buffer's {length} bytes")
        })
    };
    root.buffer_views.iter().enumerate().map(read).collect()
}

/// Follows URIs, reading each file once.
struct UriReader<'a> {
    folder: Option<&'a Path>,
    files: Vec<PathBuf>,
    /// What reading each of `files` gave.
    read: Vec<Parsed<Bytes>>,
    /// The bytes read so far, the model's own file included.
    size: usize,
}

impl UriReader<'_> {
    fn read(&mut self, uri: &str, what: &str) -> Parsed<Bytes> {
        const BASE64: GeneralPurpose = GeneralPurpose::new(
            &base64::alphabet::STANDARD,
            general_purpose::PAD.with_decode_padding_mode(DecodePaddingMode::Indifferent),
        );
        if let Some(data) = uri.strip_prefix("data:") {
            let decoded =
                data.split_once(";base64,").and_then(|(_, text)| BASE64.decode(text).ok());
            return decoded.map(Bytes::new).ok_or(format!("an embedded {what} is damaged"));
        }
        let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        self.read_file(&name, uri).map_err(|cause| format!("{what} \"{name}\": {cause}"))
    }

    /// Reads a file by its percent-decoded `name`, or by the URI as written if only that exists.
    /// Some exporters do not escape names.
    fn read_file(&mut self, name: &str, unescaped: &str) -> Parsed<Bytes> {
        let folder = self.folder.ok_or("is outside the model, which was read from memory")?;
        let mut path = disk::locate(folder, name)?;
        if !path.exists() {
            path =
                disk::locate(folder, unescaped).ok().filter(|other| other.exists()).unwrap_or(path);
        }
        if let Some(known) = self.files.iter().position(|file| *file == path) {
            return self.read[known].clone();
        }
        let bytes = disk::read_regular(&path).map(Bytes::new);
        self.size += bytes.as_ref().map_or(0, |bytes| bytes.get().len());
        if self.size as u64 > limits::FILE_BYTES {
            return Err(format!("takes the model over {} GiB", limits::FILE_BYTES >> 30));
        }
        self.files.push(path);
        self.read.push(bytes.clone());
        bytes
    }
}
