//! Gathering a review's loose bodies, pieces and clips as the files of a wardrobe.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use serde::Serialize;

use super::{Assets, BodyId, Document, FileRole, PieceId, Source};
use crate::assemble::{PieceSettings, TestClips, read_skin};
use crate::formats::{
    self, Unit, file_name, read_file, safe_stem, same_name, stem, tidied, to_toml,
};
use crate::outfit::{Hairdo, HandPose, Look, Model, Place, srgb_from_linear};
use crate::rig::BoneMap;
use crate::wardrobe::{NewFile, look_text, mesh_settings_text};
use crate::{Error, Result, demo};

/// The files to add to a wardrobe, and what the things in them are called there.
#[derive(Default)]
pub(crate) struct Collection {
    pub files: Vec<NewFile>,
    bodies: BTreeMap<BodyId, String>,
    pieces: BTreeMap<PieceId, String>,
    /// The loose files that the wardrobe then has.
    closed: Vec<PathBuf>,
}

/// The part of a body's TOML file that a review can fill in.
#[derive(Default, PartialEq, Serialize)]
struct BodyFile {
    unit: Option<Unit>,
    test_clips: Option<bool>,
    bones: BoneMap,
    poses: BTreeMap<String, HandPose>,
}

/// What a collection is made from.
struct Collector<'a> {
    document: &'a Document,
    assets: &'a Assets,
    root: &'a Path,
    places: BTreeMap<PieceId, Vec<Place>>,
    collection: Collection,
}

impl Collection {
    /// Gathers what a document has that is not yet in the wardrobe at `root`. `worn` is every piece that it
    /// wears, and `places` has where each piece that has been worn was found to go.
    pub fn gather(
        document: &Document,
        assets: &Assets,
        root: &Path,
        worn: &[PieceId],
        places: BTreeMap<PieceId, Vec<Place>>,
    ) -> Result<Self> {
        let places = without_clashes(worn, places);
        let mut collector =
            Collector { document, assets, root, places, collection: Self::default() };
        for (file, role) in &document.files {
            match role {
                FileRole::Body => collector.add_body(file)?,
                FileRole::Dressed => collector.add_dressed(file)?,
                FileRole::Piece => collector.add_piece(&PieceId::File(file.clone()))?,
                FileRole::Clips => collector.copy_model(file, Path::new("clips"))?,
            }
            collector.collection.closed.push(file.clone());
        }
        for piece in worn.iter().filter(|piece| matches!(piece, PieceId::Kit(_))) {
            collector.add_piece(piece)?;
        }
        if let Some(body @ BodyId::Demo(name)) = &document.body {
            collector.add(format!("bodies/{name}.glb"), demo::body_glb(name)?);
            collector.finish_body(body.clone(), BodyFile::default())?;
        }

        // A new wardrobe starts with the review's rule, and with its outfit as a look.
        if document.wardrobe.is_none() {
            let limits = to_toml(&BTreeMap::from([("limits", &document.rule)]))?;
            collector.add("wardrobe.toml", format!("version = 1\n{limits}"));
            let mut moved = document.clone();
            collector.collection.move_in(&mut moved, root, worn);
            let body = moved
                .body
                .as_ref()
                .ok_or_else(|| Error::file(root, "needs a body; open one first"))?;
            let look = moved.as_look(&body.name(), |piece| {
                let loose =
                    collector.collection.pieces.iter().find(|(_, name)| **name == piece.name());
                loose.and_then(|(loose, _)| assets.source(loose).ok())
            });
            collector.add(format!("looks/{}.toml", safe_stem(&look.name)), look_text(&look)?);
        }
        Ok(collector.collection)
    }

    /// Makes a document name the wardrobe's copies, once they are written. `worn` is every piece that it wears.
    pub fn move_in(&self, document: &mut Document, root: &Path, worn: &[PieceId]) {
        let stored = |piece: &PieceId| {
            self.pieces.get(piece).cloned().map_or(piece.clone(), PieceId::Stored)
        };
        let body = document.body.clone();
        let moved_body =
            body.as_ref().and_then(|body| self.bodies.get(body)).cloned().map(BodyId::Stored);
        for file in &self.closed {
            document.close_file(file);
        }
        document.settings.retain(|piece, _| !self.pieces.contains_key(piece));
        document.auto_fit_paused.retain(|piece| !self.pieces.contains_key(piece));
        if moved_body.is_some() {
            document.poses.clear();
            document.head = None;
            document.clip_picks.test_clips = None;
        }
        if document.wardrobe.replace(root.to_owned()).is_none() {
            document.rule = Default::default();
        }
        document.body = moved_body.or(body);
        document.worn = worn.iter().map(stored).collect();
    }
}

impl Document {
    /// The body and what it wears, as a wardrobe's look. `source_of` tells what each piece is made from.
    pub fn as_look(&self, name: &str, source_of: impl Fn(&PieceId) -> Option<Source>) -> Look {
        let body = self.body.as_ref().map(BodyId::name).unwrap_or_default();
        let mut look =
            Look { name: name.to_owned(), head: self.head.clone(), ..Look::new(body, [""; 0]) };
        let mut hairdo =
            Hairdo { colour: self.hair_colour.unwrap_or_default(), ..Hairdo::default() };
        for piece in &self.worn {
            match source_of(piece) {
                Some(Source::Hair(style)) if style.place().slot == "beard" => {
                    hairdo.beard = Some(piece.name())
                }
                Some(Source::Hair(_)) => hairdo.style = Some(piece.name()),
                _ => look.wears.push(piece.name()),
            }
        }
        look.hair = (hairdo != Hairdo::default()).then(|| hairdo.to_string());
        let [red, green, blue] = self.tint.truncate().to_array().map(srgb_from_linear);
        look.tint =
            (self.tint.w > 0.0).then(|| [red, green, blue, (self.tint.w * 255.0).round() as u8]);
        look
    }
}

impl Collector<'_> {
    fn add(&mut self, path: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>) {
        self.collection.files.push(NewFile { path: path.into(), bytes: bytes.into() });
    }

    /// Copies a model with its buffers and pictures. One that lies outside the model's folder goes beside it,
    /// where the readers look next.
    fn copy_model(&mut self, file: &Path, folder: &Path) -> Result<()> {
        let home = tidied(file.parent().unwrap_or(file));
        for named in self.assets.file(file)?.files.iter().filter(|named| named.is_file()) {
            let whole = tidied(named);
            let inside = whole.strip_prefix(&home).ok();
            let inside = inside
                .filter(|path| path.components().all(|part| matches!(part, Component::Normal(_))));
            self.add(
                folder.join(inside.unwrap_or(Path::new(&file_name(named)))),
                read_file(named)?,
            );
        }
        Ok(())
    }

    fn add_body(&mut self, file: &Path) -> Result<()> {
        self.copy_model(file, Path::new("bodies"))?;
        let settings = self.document.settings_of_body(file);
        let body_file =
            BodyFile { unit: settings.unit, bones: settings.bones, ..BodyFile::default() };
        self.finish_body(BodyId::File(file.to_owned()), body_file)
    }

    /// A dressed file is taken apart, and each part is written as a file of its own.
    fn add_dressed(&mut self, file: &Path) -> Result<()> {
        let settings = self.document.settings_of_body(file);
        let skin = read_skin(Model::clone(self.assets.model(file)?), &settings, true)?;
        let clips = skin.body.clips().iter().map(|clip| (**clip).clone()).collect();
        let bare = Model { clips, ..skin.body.model().clone() };
        self.add(format!("bodies/{}.glb", stem(file)), formats::to_glb(&bare)?);
        for part in &skin.parts {
            let id = PieceId::Part { file: file.to_owned(), mesh: part.name.clone() };
            let folder = self.folder_of(&id)?;
            let name = safe_stem(&part.name);
            self.add(folder.join(format!("{name}.glb")), formats::to_glb(part)?);
            let in_place = PieceSettings { place: Some(false), ..PieceSettings::default() };
            self.finish_mesh(&id, name, self.document.settings_of(&id).over(&in_place))?;
        }
        self.finish_body(
            BodyId::File(file.to_owned()),
            BodyFile { bones: settings.bones, ..BodyFile::default() },
        )
    }

    fn finish_body(&mut self, body: BodyId, mut file: BodyFile) -> Result<()> {
        let document = self.document;
        let has_clips = !document.clip_files.is_empty()
            || body.file().is_none_or(|file| {
                self.assets.model(file).is_ok_and(|model| !model.clips.is_empty())
            });
        let has_test_clips = match document.clip_picks.test_clips {
            Some(TestClips::Always) => true,
            Some(TestClips::IfNoOthers) => {
                !has_clips && document.wardrobe.is_none() && self.is_humanoid(&body)
            }
            Some(TestClips::Never) | None => false,
        };
        file.test_clips = has_test_clips.then_some(true);
        if document.body.as_ref() == Some(&body) {
            file.poses.clone_from(&document.poses);
        }
        if file != BodyFile::default() {
            self.add(format!("bodies/{}.toml", body.name()), to_toml(&file)?);
        }
        self.collection.bodies.insert(body.clone(), body.name());
        Ok(())
    }

    fn is_humanoid(&self, body: &BodyId) -> bool {
        let skin = |file| {
            read_skin(
                Model::clone(self.assets.model(file)?),
                &self.document.settings_of_body(file),
                false,
            )
        };
        body.file().is_none_or(|file| skin(file).is_ok_and(|skin| skin.body.anatomy().is_some()))
    }

    fn add_piece(&mut self, piece: &PieceId) -> Result<()> {
        let settings = self.document.settings_of(piece);
        let name = piece.name();
        let folder = self.folder_of(piece)?;
        let text = match (self.assets.source(piece)?, piece.file()) {
            (Source::Recipe(recipe), _) => {
                let body = self.document.body.as_ref().map(BodyId::name).unwrap_or_default();
                settings.apply_to_recipe(&recipe, &body)?.to_toml()
            }
            (Source::Hair(style), _) => style.to_toml().to_owned(),
            (_, Some(file)) => {
                self.copy_model(file, &folder)?;
                return self.finish_mesh(piece, name, settings);
            }
            (_, None) => return Ok(()),
        };
        self.add(folder.join(format!("{name}.toml")), text);
        self.collection.pieces.insert(piece.clone(), name);
        Ok(())
    }

    /// Writes a mesh's settings, with the places that its folder does not imply.
    fn finish_mesh(
        &mut self,
        piece: &PieceId,
        name: String,
        mut settings: PieceSettings,
    ) -> Result<()> {
        let folder = self.folder_of(piece)?;
        match &self.places_of(piece)[..] {
            [only] => {
                settings.places.clear();
                settings.layer = Some(only.layer).filter(|&layer| layer > 0);
            }
            several => {
                settings.places = several.to_vec();
                settings.layer = None;
            }
        }
        // A body that goes into the wardrobe too is named there, so that the folder holds all that it needs.
        let is_collected =
            |from: &&PathBuf| self.document.files.get(*from) == Some(&FileRole::Body);
        if let Some(from) = settings.from.as_ref().filter(is_collected) {
            settings.from = Some(self.root.join("bodies").join(file_name(from)));
        }
        if settings != PieceSettings::default() {
            let text = mesh_settings_text(&settings, &self.root.join(&folder))?;
            self.add(folder.join(format!("{name}.toml")), text);
        }
        self.collection.pieces.insert(piece.clone(), name);
        Ok(())
    }

    fn places_of(&self, piece: &PieceId) -> Vec<Place> {
        self.places.get(piece).cloned().unwrap_or_else(|| self.assets.stated_places(piece))
    }

    fn folder_of(&self, piece: &PieceId) -> Result<PathBuf> {
        let unknown = || {
            Error::input(format!(
                "{} has no slot yet; put it on, and choose its slot",
                piece.name()
            ))
        };
        let places = self.places_of(piece);
        Ok(Path::new("pieces").join(safe_stem(&places.first().ok_or_else(unknown)?.slot)))
    }
}

/// Raises each worn mesh by layers until it fills no place that an earlier one does, since a look could not wear
/// them both.
fn without_clashes(
    worn: &[PieceId],
    mut places: BTreeMap<PieceId, Vec<Place>>,
) -> BTreeMap<PieceId, Vec<Place>> {
    let mut filled: Vec<Place> = Vec::new();
    for piece in worn {
        let Some(own) = places.get_mut(piece) else { continue };
        let is_filled = |place: &Place| {
            place.layer < u8::MAX
                && filled
                    .iter()
                    .any(|other| other.layer == place.layer && same_name(&other.slot, &place.slot))
        };
        while piece.file().is_some() && own.iter().any(is_filled) {
            for place in own.iter_mut() {
                place.layer = place.layer.saturating_add(1);
            }
        }
        filled.extend(own.iter().cloned());
    }
    places
}
