//! Models and clips in from glTF, FBX, OBJ and BVH, and out as GLB.

mod bvh;
mod colour;
mod disk;
mod dressed;
mod fbx;
mod glb_out;
mod gltf_in;
mod guard;
mod inputs;
mod levels;
mod limits;
mod lock;
mod obj;
mod paths;
mod pictures;
mod polygons;
mod roles;
mod side_files;
mod summary;
mod toml;
mod toml_out;
mod units;

use std::path::{Path, PathBuf};

pub(crate) use colour::srgb_from_hex;
pub use disk::write_atomic;
pub(crate) use disk::{read_file, remove_leftovers};
pub use dressed::{Undressed, split_dressed};
pub use glb_out::{ExportOptions, export, piece_to_glb, to_glb};
pub(crate) use glb_out::{Glb, export_with_losses, write_model};
pub(crate) use guard::OutputGuard;
pub use inputs::{Inputs, Loaded};
pub(crate) use lock::LockFile;
pub(crate) use paths::{file_name, from_stored, resolved, safe_stem, stem, tidied, to_stored};
pub use roles::{Role, recognise, recognise_together};
pub use summary::{ClipSummary, LevelSummary, MeshSummary, Summary, summarise};
pub(crate) use toml::{Toml, canonical, same_name, unknown};
pub(crate) use toml_out::{to_table, to_toml};
pub use units::Unit;
pub(crate) use units::doubt_about_unit;

use crate::fingerprint::ContentHash;
use crate::outfit::Model;
use crate::{Error, Result};

/// A result whose error is only the cause; the caller knows which file to name.
type Parsed<T> = std::result::Result<T, String>;

/// The version of what is stored under `extras.muslin`.
const EXTRAS_VERSION: u64 = 1;

/// The extensions of the formats that Muslin reads.
pub(crate) const MODEL_EXTENSIONS: [&str; 7] = ["glb", "gltf", "vrm", "fbx", "obj", "bvh", "vrma"];

/// Reads a GLB, glTF, VRM, FBX, OBJ, BVH or VRMA file, with the buffers and pictures it names.
pub fn read(path: impl AsRef<Path>) -> Result<Model> {
    let path = path.as_ref();
    let model = parse(path, read_file(path)?, path.parent())?;
    Ok(Model { path: Some(path.to_owned()), ..model })
}

/// Reads a model from memory, and so without any file that it names. `name` is the model's, with
/// or without an extension; an OBJ needs its `.obj`.
pub fn read_bytes(name: &str, bytes: &[u8]) -> Result<Model> {
    parse(Path::new(name), bytes.to_vec(), None)
}

/// The model's own file and those it names, whether they were found or not.
pub fn files_of(model: &Model) -> Vec<PathBuf> {
    let named = match (gltf_in::Imported::of(model), side_files::NamedFiles::of(model)) {
        (Some(imported), _) => imported.document.files.as_slice(),
        (_, Some(named)) => named.0.as_slice(),
        _ => &[],
    };
    model.path.iter().chain(named).cloned().collect()
}

/// Whether a model was read from a VRM avatar.
#[cfg(feature = "cli")]
pub(crate) fn is_avatar(model: &Model) -> bool {
    let used = gltf_in::Imported::of(model).map(|imported| &imported.document.root.extensions_used);
    used.into_iter().flatten().any(|name| name == "VRM" || name == "VRMC_vrm")
}

/// Whether the extension, in any case, is that of a format Muslin reads.
pub fn is_model_path(path: &Path) -> bool {
    MODEL_EXTENSIONS.contains(&extension(path).as_str())
}

/// Whether the extension, in any case, is that of a picture that Muslin reads.
pub(crate) fn is_picture_path(path: &Path) -> bool {
    matches!(extension(path).as_str(), "png" | "jpg" | "jpeg" | "webp")
}

/// The hash of some files' bytes. A file that cannot be read counts as empty.
pub(crate) fn hash_files(files: &[PathBuf]) -> ContentHash {
    let hash =
        |file: &PathBuf| ContentHash::of_bytes(read_file(file).unwrap_or_default()).to_string();
    ContentHash::of_bytes(files.iter().map(hash).collect::<String>())
}

/// A path's extension in lower case, or an empty string if it has none.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Whether a name matches a pattern with `*` and `?`, in any letter case.
pub(crate) fn matches_pattern(pattern: &str, name: &str) -> bool {
    wildmatch::WildMatch::new_case_insensitive(pattern).matches(name)
}

/// The cause to give for a stored format that this Muslin does not know yet.
pub(crate) fn too_new(version: u64, newest: u64) -> String {
    format!(
        "was written by a newer Muslin (format version {version}; this one reads up to {newest}); \
         update Muslin"
    )
}

fn parse(path: &Path, bytes: Vec<u8>, folder: Option<&Path>) -> Result<Model> {
    let name = if is_model_path(path) { stem(path) } else { file_name(path) };
    let extension = extension(path);
    // What a file starts with is trusted before what it is called.
    let parsed = match remedy_for_other_format(&extension, &bytes) {
        Some(remedy) => Err(remedy.to_owned()),
        None if bytes.starts_with(b"glTF") => gltf_in::parse(bytes, folder),
        None if fbx::has_signature(&bytes) => fbx::parse(&bytes, &name, folder),
        None if bvh::has_signature(&bytes) || extension == "bvh" => bvh::parse(&bytes, &name),
        None if extension == "fbx" => fbx::parse(&bytes, &name, folder),
        None if extension == "obj" => obj::parse(&bytes, &name, folder),
        None => gltf_in::parse(bytes, folder),
    };
    let mut model = parsed.map_err(|cause| Error::file(path, cause))?;
    if gltf_in::Imported::of(&model).is_none() {
        levels::name_levels_of(&mut model)?;
    }
    model.name = name;
    for warning in &mut model.warnings {
        *warning = Error::file(path, &warning).to_string();
    }
    Ok(model)
}

fn remedy_for_other_format(extension: &str, bytes: &[u8]) -> Option<&'static str> {
    let starts = |magic: &str| bytes.starts_with(magic.as_bytes());
    if bytes.is_empty() {
        Some("is empty")
    } else if starts("glTF") {
        None
    } else if starts("version https://git-lfs") {
        Some("is a Git LFS pointer, not the model; run `git lfs pull`")
    } else if extension == "blend" || starts("BLENDER") {
        Some("is a Blender file; in Blender choose File > Export > glTF 2.0 and open that")
    } else if ["dae", "usd", "usda", "usdc", "usdz", "stl", "ply", "ma", "mb", "max", "pmx"]
        .contains(&extension)
    {
        Some("is not a format Muslin reads; export it as glTF 2.0 (.glb) or FBX, and open that")
    } else {
        None
    }
}
