//! Listing a wardrobe's folder. Its names are the only list, so no name in a file becomes a path
//! that is written to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::brought::{BroughtMesh, filed_settings};
use super::hair::HairSources;
use super::settings::{self, BodyFile, Settings, read_or_default};
use super::sources::{HashedFile, Origin};
use super::{BodySource, PieceSource, Refusal, Rule, Wardrobe};
use crate::assemble::PieceSettings;
use crate::formats::{Toml, extension, file_name, is_model_path, same_name, stem, unknown};
use crate::kit::{Recipe, dressing_order};
use crate::outfit::{DEFAULT_SLOTS, Place, Slot};
use crate::{Error, Result};

/// The slots whose recipes are hair, which is built for a set of heads and not for a body.
const HAIR_SLOTS: [&str; 2] = ["hair", "beard"];

/// What is in a folder, by name, less what is hidden. Nothing if there is no such folder.
pub(super) fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let listing = folder.read_dir().and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
    let listing = listing.map_err(|error| Error::file(folder, error))?;
    let shown =
        listing.iter().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut paths: Vec<PathBuf> = shown.map(std::fs::DirEntry::path).collect();
    paths.sort();
    Ok(paths)
}

pub(super) fn open(root: &Path) -> Result<Wardrobe> {
    if !root.join("bodies").is_dir() {
        let what = if root.exists() {
            "has no bodies/ folder, so it is no wardrobe"
        } else {
            "no such folder"
        };
        return Err(Error::file(root, format!("{what}; `muslin new` starts one")));
    }
    let settings = read_settings(&root.join("wardrobe.toml"))?;
    let bodies = read_bodies(root)?;
    let mut filed = FiledPieces::default();
    for folder in entries(&root.join("pieces"))? {
        filed.read_slot(&folder, &settings, &bodies)?;
    }
    let FiledPieces { mut pieces, styles, misfiled } = filed;
    refuse_namesakes(pieces.iter().map(|piece| (&piece.name, &*piece.path)))?;
    pieces.sort_by_cached_key(|piece| (dressing_order(&piece.places), piece.name.clone()));

    let only_body = Some(&*bodies[0].name).filter(|_| bodies.len() == 1);
    let looks = entries(&root.join("looks"))?.into_iter().filter(|path| extension(path) == "toml");
    let looks = looks.map(|path| settings::parse_look(&Toml::read(&path)?, stem(&path), only_body));
    let looks = looks.collect::<Result<_>>()?;
    let clips =
        models_in(&entries(&root.join("clips"))?).into_iter().map(HashedFile::new).collect();
    let hair = HairSources::read(root, &styles, &bodies)?;
    Ok(Wardrobe { root: root.to_owned(), settings, bodies, pieces, looks, clips, misfiled, hair })
}

fn read_settings(path: &Path) -> Result<Settings> {
    let settings: Settings = read_or_default(path)?;
    settings.palette().map_err(|cause| Error::file(path, cause))?;
    let mut likes = settings.slots.values().filter_map(|slot| slot.like.as_deref());
    if let Some(like) = likes.find(|like| Slot::named(like).is_none()) {
        return Err(Error::file(path, unknown("slot", like, DEFAULT_SLOTS.map(|slot| slot.name))));
    }
    Ok(settings)
}

/// The models among some files. Of those with one name, only the most preferred are listed, since
/// an export often lies beside what it was made from.
fn models_in(files: &[PathBuf]) -> Vec<PathBuf> {
    let models = files.iter().filter(|path| is_model_path(path));
    let is_passed_over = |model: &PathBuf| {
        let is_preferred = |other: &PathBuf| Preference::of(other) < Preference::of(model);
        models.clone().any(|other| is_preferred(other) && same_name(&stem(other), &stem(model)))
    };
    models.clone().filter(|model| !is_passed_over(model)).cloned().collect()
}

/// The models among some files that can be a body, a piece or a head. A BVH or a VRMA holds only
/// clips, so one that lies among them is left alone.
pub(super) fn meshes_in(files: &[PathBuf]) -> Vec<PathBuf> {
    let mut models = models_in(files);
    models.retain(|model| Preference::of(model) <= Preference::Fbx);
    models
}

/// Which of two models with one name is read: the earlier.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Preference {
    /// glTF, VRM and OBJ.
    Export,
    Fbx,
    Vrma,
    Bvh,
}

impl Preference {
    fn of(model: &Path) -> Self {
        match extension(model).as_str() {
            "fbx" => Self::Fbx,
            "vrma" => Self::Vrma,
            "bvh" => Self::Bvh,
            _ => Self::Export,
        }
    }
}

/// The TOML file with a model's name, or where it would be.
pub(super) fn settings_beside(model: &Path, files: &[PathBuf]) -> PathBuf {
    let is_its =
        |file: &&PathBuf| extension(file) == "toml" && same_name(&stem(file), &stem(model));
    files.iter().find(is_its).cloned().unwrap_or_else(|| model.with_extension("toml"))
}

fn read_bodies(root: &Path) -> Result<Vec<BodySource>> {
    let folder = root.join("bodies");
    let files = entries(&folder)?;
    let read = |path: PathBuf| {
        let settings: BodyFile = read_or_default(&settings_beside(&path, &files))?;
        let locate = |file: &PathBuf| {
            let file = with_forward_slashes(file);
            let beside = Some(folder.join(&file)).filter(|path| path.exists());
            HashedFile::new(beside.unwrap_or_else(|| root.join(file)))
        };
        let clip_files = settings.clip_files.iter().map(locate).collect();
        Ok(BodySource { name: stem(&path), file: HashedFile::new(path), clip_files, settings })
    };
    let bodies: Vec<BodySource> = meshes_in(&files).into_iter().map(read).collect::<Result<_>>()?;
    if bodies.is_empty() {
        return Err(Error::file(
            folder,
            "holds no .glb, .gltf, .fbx or .vrm file; put a body in it",
        ));
    }
    refuse_namesakes(bodies.iter().map(|body| (&body.name, body.path())))?;
    Ok(bodies)
}

/// A path from a TOML file, which may have been typed on Windows.
fn with_forward_slashes(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}

/// What has been found under `pieces/`.
#[derive(Default)]
struct FiledPieces {
    pieces: Vec<PieceSource>,
    /// The recipes for hair and beards.
    styles: Vec<PathBuf>,
    misfiled: Vec<Refusal>,
}

impl FiledPieces {
    fn read_slot(
        &mut self,
        folder: &Path,
        settings: &Settings,
        bodies: &[BodySource],
    ) -> Result<()> {
        // An FBX outside the slots is as likely to be what the pieces were exported from.
        let is_export = is_model_path(folder) && Preference::of(folder) == Preference::Export;
        if !folder.is_dir() && (is_export || extension(folder) == "toml") {
            self.refuse(folder, "is in no slot".into());
        }
        let folder_name = file_name(folder);
        let files = entries(folder)?;
        let models = meshes_in(&files);
        let has_mesh =
            |file: &PathBuf| models.iter().any(|model| same_name(&stem(model), &stem(file)));
        let recipes = files.iter().filter(|file| extension(file) == "toml" && !has_mesh(file));
        for path in models.iter().chain(recipes) {
            let Some(slot) = settings.slot(&folder_name) else {
                self.refuse(path, unknown("slot", &folder_name, settings.slot_names()));
                continue;
            };
            let is_mesh = is_model_path(path);
            if !is_mesh && HAIR_SLOTS.contains(&slot.as_str()) {
                self.styles.push(path.clone());
                continue;
            }

            // A recipe names its own places. A mesh, or a piece that is only listed, has settings.
            let is_drawn = settings.is_drawn(&slot);
            let recipe = (is_drawn && !is_mesh).then(|| Recipe::read(path)).transpose()?;
            let mut own = PieceSettings::default();
            if recipe.is_none() {
                own = read_piece_settings(&settings_beside(path, &files), bodies)?;
            }
            let mut places = match &recipe {
                Some(recipe) => recipe.places().to_vec(),
                None if own.places.is_empty() => {
                    vec![Place { slot, layer: own.layer.unwrap_or(0) }]
                }
                None => own.places.clone(),
            };
            if let Some(place) = places.iter().find(|place| settings.slot(&place.slot).is_none()) {
                self.refuse(path, unknown("slot", &place.slot, settings.slot_names()));
                continue;
            }
            for place in &mut places {
                place.slot = settings.slot(&place.slot).unwrap_or_default();
            }

            let origin = match recipe {
                Some(recipe) => Origin::Grown(Arc::new(recipe)),
                None if is_drawn => {
                    let own = filed_settings(own, &places, settings.default_slot(&folder_name));
                    Origin::Brought(Arc::new(BroughtMesh::new(
                        HashedFile::new(path.clone()),
                        own,
                        bodies,
                    )))
                }
                None => Origin::Listed,
            };
            let folder = folder_name.clone();
            self.pieces.push(PieceSource {
                name: stem(path),
                folder,
                places,
                path: path.clone(),
                origin,
            });
        }
        Ok(())
    }

    fn refuse(&mut self, file: &Path, cause: String) {
        let remedy = "file it under pieces/<slot>/, or add the slot to [slots] in wardrobe.toml";
        self.misfiled.push(Refusal::new(Rule::UnknownSlot, file, cause, remedy));
    }
}

/// Reads the TOML file beside a mesh. Its paths are relative to it, and its `from` may instead be
/// the name of one of the wardrobe's bodies.
fn read_piece_settings(file: &Path, bodies: &[BodySource]) -> Result<PieceSettings> {
    let mut settings: PieceSettings = read_or_default(file)?;
    for (body, own) in &mut settings.by_body {
        if own.layer.is_some() || !own.places.is_empty() || !own.by_body.is_empty() {
            let cause = format!(
                "[body.{body}] sets `layer`, `places` or `body`, which are the same on every body"
            );
            return Err(Error::file(file, cause));
        }
        resolve_paths(own, file, bodies);
    }
    resolve_paths(&mut settings, file, bodies);
    Ok(settings)
}

fn resolve_paths(settings: &mut PieceSettings, file: &Path, bodies: &[BodySource]) {
    let from = settings.from.as_deref().map(Path::to_string_lossy);
    let named_body = from.and_then(|from| bodies.iter().find(|body| same_name(&body.name, &from)));
    for path in settings.paths_mut() {
        *path = file.with_file_name("").join(with_forward_slashes(path));
    }
    if let Some(body) = named_body {
        settings.from = Some(body.path().to_owned());
    }
}

/// Looks and commands go by name alone, and Windows and macOS ignore letter case.
fn refuse_namesakes<'a>(named: impl Iterator<Item = (&'a String, &'a Path)>) -> Result<()> {
    let mut seen = std::collections::BTreeMap::new();
    for (name, path) in named {
        if let Some(first) = seen.insert(name.to_lowercase(), path) {
            return Err(Error::file(
                path,
                format!("has the name of {}; rename one", first.display()),
            ));
        }
    }
    Ok(())
}
