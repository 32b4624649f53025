//! The material libraries and pictures that an OBJ or an FBX names.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Parsed, disk, limits, pictures};
use crate::outfit::{Model, Source};

/// Where asset packs keep their pictures, relative to a model.
const PICTURE_FOLDERS: [&str; 4] = ["textures", "Textures", "../textures", "../Textures"];

/// The files that a model names, whether they were found or not.
pub(super) struct NamedFiles(pub Vec<PathBuf>);

impl NamedFiles {
    pub fn of(model: &Model) -> Option<&Self> {
        model.source.as_ref()?.document.downcast_ref()
    }
}

/// Reads the files that a model names, and notes each one and what was wrong with it.
pub(super) struct SideFiles<'a> {
    /// The model's folder, or `None` if it was read from memory.
    folder: Option<&'a Path>,
    /// The model's file name less its extension.
    stem: &'a str,
    files: Vec<PathBuf>,
    /// What each picture's file gave, so that materials share one copy.
    pictures: FxHashMap<PathBuf, Option<Arc<[u8]>>>,
    /// The bytes read so far, the model's own included.
    size: usize,
    pub warnings: Vec<String>,
}

impl<'a> SideFiles<'a> {
    pub fn new(folder: Option<&'a Path>, stem: &'a str, model_size: usize) -> Self {
        Self {
            folder,
            stem,
            files: Vec::new(),
            pictures: FxHashMap::default(),
            size: model_size,
            warnings: Vec::new(),
        }
    }

    /// Whether a file of this name is there to be read.
    pub fn exists(&self, name: &str) -> bool {
        let path = self.folder.and_then(|folder| disk::locate(folder, name).ok());
        path.is_some_and(|path| path.exists())
    }

    /// Reads a material library, or notes a warning.
    pub fn library(&mut self, name: &str) -> Option<Vec<u8>> {
        let bytes = disk::locate(self.folder?, name).and_then(|path| self.read(&path));
        self.or_warn("material library", name, bytes)
    }

    /// Reads a picture in a form that glTF can hold, or notes a warning. `names` are the paths that
    /// the model gives for it, the likeliest first.
    pub fn picture(&mut self, names: &[&str]) -> Option<Arc<[u8]>> {
        let name = names.first()?;
        let path = self.locate_picture(self.folder?, name, &names[1..]);
        let path = self.or_warn("texture", name, path)?;
        if let Some(known) = self.pictures.get(&path) {
            return known.clone();
        }
        let picture = self.read(&path).and_then(|bytes| pictures::for_gltf(name, &bytes));
        let picture = self.or_warn("texture", name, picture);
        self.pictures.insert(path, picture.clone());
        picture
    }

    /// The value, or `None` and a warning about the `what` called `name`.
    pub fn or_warn<T>(&mut self, what: &str, name: &str, result: Parsed<T>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(cause) => {
                let warning = format!("{what} \"{name}\": {cause}");
                if !self.warnings.contains(&warning) {
                    self.warnings.push(warning);
                }
                None
            }
        }
    }

    /// Gives a model the warnings and the list of files.
    pub fn attach_to(self, mut model: Model) -> Model {
        model.warnings.extend(self.warnings);
        let document = Arc::new(NamedFiles(self.files));
        Model { source: Some(Source { document, clip_extras: Arc::default() }), ..model }
    }

    /// The first of a picture's likely places that holds a file, or else where `name` leads. The
    /// paths in a model are often those of the artist's machine, where only the last part is of use.
    fn locate_picture(&self, folder: &Path, name: &str, others: &[&str]) -> Parsed<PathBuf> {
        let file = last_part(name);
        let mut places: Vec<String> = vec![name.to_owned()];
        places.extend(others.iter().map(|&other| other.to_owned()));
        // The FBX SDK unpacks embedded pictures into a folder named after the model.
        places.push(format!("{}.fbm/{file}", self.stem));
        places.extend(PICTURE_FOLDERS.map(|pictures| format!("{pictures}/{file}")));
        let mut paths = places.iter().filter_map(|place| disk::locate(folder, place).ok());
        match paths.find(|path| path.exists()) {
            Some(path) => Ok(path),
            None => disk::locate(folder, name),
        }
    }

    fn read(&mut self, path: &Path) -> Parsed<Vec<u8>> {
        self.files.push(path.to_owned());
        let bytes = disk::read_regular(path)?;
        if (self.size + bytes.len()) as u64 > limits::FILE_BYTES {
            return Err(format!("takes the model over {} GiB", limits::FILE_BYTES >> 30));
        }
        self.size += bytes.len();
        Ok(bytes)
    }
}

/// The file's own name in a path that was written on any system.
pub(super) fn last_part(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
