//! Changing a wardrobe's sources: adding files, and saving settings, poses and looks.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;
use toml_edit::{DocumentMut, Item, Table};

use super::folder::{entries, settings_beside};
use super::{VERSION, Wardrobe};
use crate::assemble::PieceSettings;
use crate::formats::{
    Toml, read_file, same_name, tidied, to_stored, to_table, to_toml, write_atomic,
};
use crate::outfit::{HandPose, Look};
use crate::{Error, Result};

/// The keys of a mesh's settings whose lists grow when more is saved. Every other key is replaced.
const GROWING_KEYS: [&str; 2] = ["stroke", "exempt_bones"];

/// A file to put into a wardrobe.
pub(crate) struct NewFile {
    /// From the wardrobe's folder.
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

/// Writes files into a wardrobe's folder, which need not exist yet. Fails, and leaves the folder as it was, if
/// one would replace a file with other contents or the wardrobe would then not open.
pub(crate) fn add_files(root: &Path, files: &[NewFile]) -> Result<()> {
    let mut fresh: BTreeMap<PathBuf, &[u8]> = BTreeMap::new();
    for file in files {
        let path = root.join(&file.path);
        let is_same = match fresh.get(&path) {
            Some(earlier) => *earlier == file.bytes,
            None if path.exists() => read_file(&path)? == file.bytes,
            None => fresh.insert(path.clone(), &file.bytes).is_none(),
        };
        if !is_same {
            return Err(Error::file(
                path,
                "is taken by another file of that name; rename one of them",
            ));
        }
    }
    let written = fresh.iter().try_for_each(|(path, bytes)| write_atomic(path, bytes));
    written.and_then(|()| Wardrobe::open(root).map(drop)).inspect_err(|_| {
        for path in fresh.keys() {
            // A folder goes only if that leaves it empty.
            _ = std::fs::remove_file(path);
            for folder in path.ancestors().skip(1).take_while(|folder| folder.starts_with(root)) {
                _ = std::fs::remove_dir(folder);
            }
        }
    })
}

/// A look as its file has it.
pub(crate) fn look_text(look: &Look) -> Result<String> {
    #[derive(Serialize)]
    struct LookFile<'a> {
        version: u32,
        body: &'a str,
        head: &'a Option<String>,
        wears: &'a [String],
        hair: &'a Option<String>,
        tint: Option<String>,
        tint_strength: Option<f32>,
    }
    to_toml(&LookFile {
        version: VERSION,
        body: &look.body,
        head: &look.head,
        wears: &look.wears,
        hair: &look.hair,
        tint: look.tint.map(|[red, green, blue, _]| format!("#{red:02x}{green:02x}{blue:02x}")),
        tint_strength: look.tint.map(|[.., strength]| f32::from(strength) / 255.0),
    })
}

/// A mesh's settings as the file beside it, in `folder`, has them.
pub(crate) fn mesh_settings_text(settings: &PieceSettings, folder: &Path) -> Result<String> {
    Ok(DocumentMut::from(stored_in(folder, settings)?).to_string())
}

fn stored_in(folder: &Path, settings: &PieceSettings) -> Result<Table> {
    let mut settings = settings.clone();
    for path in settings.paths_mut() {
        *path = to_stored(path, &tidied(folder)).into();
    }
    to_table(&settings)
}

impl Wardrobe {
    /// Saves changes to a brought mesh's settings, for one `body` or for all. A key that the body on show,
    /// `shown_on`, has a value of its own for is changed there too, so that it looks as it did.
    pub(crate) fn save_mesh_settings(
        &self,
        piece: &str,
        changes: &PieceSettings,
        shown_on: &str,
        is_for_all: bool,
    ) -> Result<()> {
        let mesh = &self.piece(piece)?.path;
        let changes = stored_in(mesh.parent().unwrap_or(mesh), changes)?;
        self.edit_settings_of(mesh, |file| {
            for (key, item) in &changes {
                let has_own = table_at(file, &["body", shown_on])
                    .is_some_and(|own| spelling(own, key).is_some());
                if is_for_all {
                    merge(file, key, item);
                }
                if !is_for_all || has_own && !GROWING_KEYS.contains(&key) {
                    merge(make_table_at(file, &["body", shown_on])?, key, item);
                }
            }
            Some(())
        })
    }

    /// Removes the strokes that are saved on a brought mesh for every body, and those for this one.
    pub(crate) fn clear_strokes(&self, piece: &str, body: &str) -> Result<()> {
        self.edit_settings_of(&self.piece(piece)?.path, |file| {
            file.retain(|key, _| !same_name(key, "stroke"));
            if table_at(file, &["body", body]).is_some() {
                make_table_at(file, &["body", body])?.retain(|key, _| !same_name(key, "stroke"));
            }
            Some(())
        })
    }

    /// Makes a pose one more that a body's pieces are fitted to and checked in.
    pub(crate) fn save_pose(&self, body: &str, name: &str, pose: &HandPose) -> Result<()> {
        let pose = Item::Table(to_table(pose)?);
        self.edit_settings_of(self.body(body)?.path(), |file| {
            merge(make_table_at(file, &["poses"])?, name, &pose);
            Some(())
        })
    }

    /// Writes a look, over any of the same name.
    pub(crate) fn save_look(&self, look: &Look) -> Result<()> {
        let name = self.look(&look.name).unwrap_or(look);
        self.rewrite(&self.look_path(name), &look_text(look)?)
    }

    /// Changes the TOML file beside a model as it is on disk now, and keeps its comments. `change` gives none if
    /// a key that should hold a table holds something else.
    fn edit_settings_of(
        &self,
        model: &Path,
        change: impl FnOnce(&mut Table) -> Option<()>,
    ) -> Result<()> {
        let path = settings_beside(model, &entries(model.parent().unwrap_or(model))?);
        let mut file = DocumentMut::new();
        if path.exists() {
            let toml = Toml::read(&path)?;
            toml.require_version(VERSION)?;
            file = toml.editable();
        }
        change(file.as_table_mut())
            .ok_or_else(|| Error::file(&path, "has a value where a table belongs"))?;
        self.rewrite(&path, &file.to_string())
    }
}

/// How a table spells a key, if it has it.
fn spelling(table: &dyn toml_edit::TableLike, key: &str) -> Option<String> {
    table.iter().map(|(own, _)| own).find(|own| same_name(own, key)).map(str::to_owned)
}

fn table_at<'a>(file: &'a Table, keys: &[&str]) -> Option<&'a dyn toml_edit::TableLike> {
    let mut table: &dyn toml_edit::TableLike = file;
    for key in keys {
        table = table.get(&spelling(table, key)?)?.as_table_like()?;
    }
    Some(table)
}

/// The table under some keys, which is made if need be. One that was written on a line gets a heading.
fn make_table_at<'a>(file: &'a mut Table, keys: &[&str]) -> Option<&'a mut Table> {
    keys.iter().try_fold(file, |table, key| {
        let key = spelling(table, key).unwrap_or_else(|| (*key).to_owned());
        let mut implicit = Table::new();
        implicit.set_implicit(true);
        let item = table.entry(&key).or_insert(Item::Table(implicit));
        *item = Item::Table(std::mem::take(item).into_table().ok()?);
        item.as_table_mut()
    })
}

fn merge(table: &mut Table, key: &str, new: &Item) {
    let grows = GROWING_KEYS.contains(&key);
    let key = spelling(table, key).unwrap_or_else(|| key.to_owned());
    let old = table.entry(&key).or_insert(Item::None);
    *old = match (std::mem::take(old), new.clone()) {
        (old, Item::ArrayOfTables(more)) if grows => {
            let mut all = match old.into_array_of_tables() {
                Ok(all) => all,
                Err(lone) => lone.into_table().into_iter().collect(),
            };
            all.extend(more);
            Item::ArrayOfTables(all)
        }
        (Item::Value(old), Item::Value(toml_edit::Value::Array(more))) if grows => {
            let mut all = old.as_array().cloned().unwrap_or_else(|| [old].into_iter().collect());
            all.extend(more);
            toml_edit::value(all)
        }
        (Item::Value(old), Item::Value(mut value)) => {
            value.decor_mut().clone_from(old.decor());
            Item::Value(value)
        }
        (_, new) => new,
    };
}
