//! Listing a wardrobe's folder. Its names are the only list, so no name in a file becomes a path
//! that is written to.

use std::path::{Path, PathBuf};

use super::hair::HairSources;
use super::settings::{self, BodySettings, MeshSettings, Settings, read_or_default};
use super::sources::{Hashed, Made};
use super::{BodySource, PieceSource, Refusal, Rule, Wardrobe};
use crate::formats::{Toml, extension, is_model_path, same_name, unknown};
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
    let shown = listing.iter().filter(|it| !it.file_name().as_encoded_bytes().starts_with(b"."));
    let mut paths: Vec<PathBuf> = shown.map(std::fs::DirEntry::path).collect();
    paths.sort();
    Ok(paths)
}

pub(super) fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

pub(super) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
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
    let mut pieces = Vec::new();
    let mut styles = Vec::new();
    let mut misfiled = Vec::new();
    for folder in entries(&root.join("pieces"))? {
        read_slot(&folder, &settings, &mut pieces, &mut styles, &mut misfiled)?;
    }
    refuse_namesakes(pieces.iter().map(|piece| (&piece.name, &*piece.path)))?;
    pieces.sort_by_cached_key(|piece| (dressing_order(&piece.places), piece.name.clone()));

    let only_body = Some(&*bodies[0].name).filter(|_| bodies.len() == 1);
    let looks = entries(&root.join("looks"))?.into_iter().filter(|it| extension(it) == "toml");
    let looks = looks.map(|path| settings::parse_look(&Toml::read(&path)?, stem(&path), only_body));
    let looks = looks.collect::<Result<_>>()?;
    let clips = models_in(&entries(&root.join("clips"))?)?.into_iter().map(Hashed::new).collect();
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

/// An FBX with no export beside it would otherwise be passed over in silence. Blender files are
/// what the exports are made from, and are left alone.
fn models_in(files: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let models: Vec<PathBuf> = files.iter().filter(|it| is_model_path(it)).cloned().collect();
    let is_exported = |file: &PathBuf| models.iter().any(|model| stem(model) == stem(file));
    if let Some(fbx) = files.iter().find(|file| extension(file) == "fbx" && !is_exported(file)) {
        crate::formats::read(fbx)?;
    }
    Ok(models)
}

/// The TOML file with a model's name, or where it would be.
fn settings_beside(model: &Path, files: &[PathBuf]) -> PathBuf {
    let is_its =
        |file: &&PathBuf| extension(file) == "toml" && same_name(&stem(file), &stem(model));
    files.iter().find(is_its).cloned().unwrap_or_else(|| model.with_extension("toml"))
}

fn read_bodies(root: &Path) -> Result<Vec<BodySource>> {
    let folder = root.join("bodies");
    let files = entries(&folder)?;
    let read = |path: PathBuf| {
        let settings: BodySettings = read_or_default(&settings_beside(&path, &files))?;
        let locate = |file: &PathBuf| {
            let file = file.to_string_lossy().replace('\\', "/");
            let beside = Some(folder.join(&file)).filter(|path| path.exists());
            Hashed::new(beside.unwrap_or_else(|| root.join(file)))
        };
        let clip_files = settings.clip_files.iter().map(locate).collect();
        Ok(BodySource { name: stem(&path), file: Hashed::new(path), clip_files, settings })
    };
    let bodies: Vec<BodySource> =
        models_in(&files)?.into_iter().map(read).collect::<Result<_>>()?;
    if bodies.is_empty() {
        return Err(Error::file(folder, "holds no .glb, .gltf or .vrm file; put a body in it"));
    }
    refuse_namesakes(bodies.iter().map(|body| (&body.name, body.path())))?;
    Ok(bodies)
}

fn read_slot(
    folder: &Path,
    settings: &Settings,
    pieces: &mut Vec<PieceSource>,
    styles: &mut Vec<PathBuf>,
    misfiled: &mut Vec<Refusal>,
) -> Result<()> {
    let is_source = |path: &Path| is_model_path(path) || extension(path) == "toml";
    let mut refuse = |file: &Path, cause: String| {
        let remedy = "file it under pieces/<slot>/, or add the slot to [slots] in wardrobe.toml";
        misfiled.push(Refusal::new(Rule::UnknownSlot, file, cause, remedy));
    };
    if is_source(folder) && !folder.is_dir() {
        refuse(folder, "is in no slot".into());
    }
    let files = entries(folder)?;
    let models = models_in(&files)?;
    let has_mesh = |file: &PathBuf| models.iter().any(|it| same_name(&stem(it), &stem(file)));
    let recipes = files.iter().filter(|file| extension(file) == "toml" && !has_mesh(file));
    for path in models.iter().chain(recipes) {
        let Some(slot) = settings.slot(&file_name(folder)) else {
            refuse(path, unknown("slot", &file_name(folder), settings.slot_names()));
            continue;
        };
        let on_layer = |layer| vec![Place { slot: slot.clone(), layer }];
        let (mut places, made) = if is_model_path(path) {
            let own: MeshSettings = read_or_default(&settings_beside(path, &files))?;
            let places =
                if own.places.is_empty() { on_layer(own.layer) } else { own.places.clone() };
            (places, Made::Brought(Hashed::new(path.clone()), own))
        } else if HAIR_SLOTS.contains(&slot.as_str()) {
            styles.push(path.clone());
            continue;
        } else if !settings.is_drawn(&slot) {
            (on_layer(read_or_default::<MeshSettings>(path)?.layer), Made::Listed)
        } else {
            let recipe = Recipe::read(path)?;
            (recipe.places().to_vec(), Made::Grown(Box::new(recipe)))
        };
        if let Some(place) = places.iter().find(|place| settings.slot(&place.slot).is_none()) {
            refuse(path, unknown("slot", &place.slot, settings.slot_names()));
            continue;
        }
        places.iter_mut().for_each(|it| it.slot = settings.slot(&it.slot).unwrap_or_default());
        let made = if settings.is_drawn(&slot) { made } else { Made::Listed };
        let name = stem(path);
        let folder = file_name(folder);
        pieces.push(PieceSource { name, folder, places, path: path.clone(), made });
    }
    Ok(())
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
