//! What the reviewer has chosen: a body, its clips, what it wears and how each piece is changed.
//! A plan is cheap to copy, and undo is a stack of them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::body::MadeBody;
use super::fitting::Fit;
use super::library::Library;
use super::making::Made;
use crate::outfit::{HairColour, Model, Place};

/// More steps than this are forgotten, and the meshes they hold are freed.
const UNDO_STEPS: usize = 100;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(in crate::app) enum BodyKey {
    Demo(&'static str),
    File(PathBuf),
    /// One of the open wardrobe's.
    Stored(String),
}

/// Names a piece, worn or not.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::app) enum Key {
    Recipe(String),
    File(PathBuf),
    /// A mesh of a dressed body's file.
    Part(PathBuf, String),
    /// A brought mesh of the open wardrobe.
    Stored(String),
    /// A style of hair or beard.
    Hair(String),
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

impl BodyKey {
    pub fn name(&self) -> String {
        match self {
            Self::Demo(name) => (*name).to_owned(),
            Self::File(path) => stem(path),
            Self::Stored(name) => name.clone(),
        }
    }

    /// Whether it is a body that looks are written for.
    pub fn is_of_the_cast(&self) -> bool {
        !matches!(self, Self::File(_))
    }
}

impl Key {
    pub fn name(&self) -> String {
        match self {
            Self::Recipe(name) | Self::Part(_, name) | Self::Stored(name) | Self::Hair(name) => {
                name.clone()
            }
            Self::File(path) => stem(path),
        }
    }

    pub fn is_grown(&self) -> bool {
        matches!(self, Self::Recipe(_))
    }

    /// Hair is built to its scalp instead.
    pub fn can_be_fitted(&self) -> bool {
        !matches!(self, Self::Hair(_))
    }

    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::Recipe(_) | Self::Stored(_) | Self::Hair(_) => None,
            Self::File(path) | Self::Part(path, _) => Some(path),
        }
    }
}

/// How an unrigged mesh is put on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(in crate::app) struct Placing {
    /// Leaves it where its file has it.
    pub is_off: bool,
    pub is_rigid: bool,
    pub is_mirrored: bool,
}

/// What has been done to one piece. It is kept when the piece comes off.
#[derive(Clone, Default)]
pub(in crate::app) struct Work {
    /// The dials that were moved, by key.
    pub values: BTreeMap<&'static str, f32>,
    /// Where a brought piece is worn: guessed when it is first put on, or corrected since.
    pub places: Option<Vec<Place>>,
    /// The slot that the reviewer named, which placing then obeys.
    pub slot: Option<String>,
    pub placing: Placing,
    /// An unrigged mesh where placing found it to belong, and the stamp of what that came from.
    pub placed: Option<(u64, Arc<Model>)>,
    /// Keeps a grown piece from being fitted until one of its dials next moves.
    pub holds_fit: bool,
    /// The piece as it was last made, which may be out of date.
    pub made: Option<Arc<Made>>,
    /// Its latest fit on each body.
    pub fits: Vec<Arc<Fit>>,
    /// Its fitted file in the wardrobe, while that is up to date and nothing here departs from it.
    pub built: Option<Arc<Fit>>,
    /// The id of a fitted file that the reviewer set aside, by fitting it again or reverting.
    pub set_aside: Option<u64>,
}

impl Work {
    pub(super) fn set_built_aside(&mut self) {
        self.set_aside = self.built.take().map(|built| built.id).or(self.set_aside);
    }

    /// The fit of the piece as it was last made.
    pub fn fit(&self) -> Option<&Arc<Fit>> {
        let made = self.made.as_ref()?;
        self.built.iter().chain(&self.fits).find(|fit| fit.of == made.stamp)
    }
}

#[derive(Clone, Default)]
pub(in crate::app) struct Plan {
    pub body: Option<BodyKey>,
    pub head: Option<String>,
    /// None leaves brought hair and the brows as their files have them.
    pub hair_colour: Option<HairColour>,
    pub clip_files: Vec<PathBuf>,
    pub worn: Vec<Key>,
    pub work: BTreeMap<Key, Work>,
    /// The body as it was last made, which may be out of date.
    pub made_body: Option<Arc<MadeBody>>,
}

impl Plan {
    pub fn work_on(&mut self, key: &Key) -> &mut Work {
        self.work.entry(key.clone()).or_default()
    }

    pub fn places<'a>(&'a self, key: &Key, library: &'a Library) -> &'a [Place] {
        self.work.get(key).and_then(|work| work.places.as_deref()).unwrap_or(library.places(key))
    }

    pub fn layer(&self, key: &Key, library: &Library) -> u8 {
        self.places(key, library).iter().map(|place| place.layer).max().unwrap_or(0)
    }

    /// Grown hair is painted grey, so it is always dyed.
    pub fn dye(&self) -> Option<HairColour> {
        self.hair_colour.or(self
            .worn
            .iter()
            .any(|key| matches!(key, Key::Hair(_)))
            .then(HairColour::default))
    }

    /// Takes off whatever fills one of the piece's places, and nothing else.
    pub fn put_on(&mut self, key: Key, library: &Library) {
        let places = self.places(&key, library);
        let clashes = |worn: &Key| {
            *worn == key || self.places(worn, library).iter().any(|place| places.contains(place))
        };
        self.worn =
            self.worn.iter().filter(|worn| !clashes(worn)).cloned().chain([key.clone()]).collect();
    }

    /// What is worn stays on, but for the parts of a dressed body, which go with it.
    pub fn change_body(&mut self, body: BodyKey, library: &Library) {
        if self.body.as_ref() != Some(&body) {
            self.worn.retain(|key| !matches!(key, Key::Part(..)));
            self.worn.extend(
                library.pieces(Some(&body)).into_iter().filter(|key| matches!(key, Key::Part(..))),
            );
            self.body = Some(body);
            self.head = None;
        }
    }

    /// Whether two plans have the same body, clips, pieces and dials.
    pub fn chooses_as(&self, other: &Self) -> bool {
        let same_dials = |key| {
            self.work.get(key).map(|work| &work.values)
                == other.work.get(key).map(|work| &work.values)
        };
        (&self.body, &self.clip_files, &self.worn) == (&other.body, &other.clip_files, &other.worn)
            && self.worn.iter().all(same_dials)
    }

    /// Leaves out everything that comes from a file.
    pub fn forget(&mut self, path: &Path) {
        self.body.take_if(|body| matches!(body, BodyKey::File(own) if own == path));
        self.clip_files.retain(|file| file != path);
        self.worn.retain(|key| key.file() != Some(path));
    }
}

/// Earlier and undone plans, each with the name of the step that left it.
#[derive(Default)]
pub(in crate::app) struct History {
    pub undo: Vec<(String, Plan)>,
    pub redo: Vec<(String, Plan)>,
}

impl History {
    pub fn record(&mut self, step: String, before: &Plan) {
        self.redo.clear();
        self.undo.push((step, before.clone()));
        self.undo.drain(..self.undo.len().saturating_sub(UNDO_STEPS));
    }

    pub fn travel(&mut self, plan: &mut Plan, back: bool) {
        let (from, to) =
            if back { (&mut self.undo, &mut self.redo) } else { (&mut self.redo, &mut self.undo) };
        if let Some((step, other)) = from.pop() {
            to.push((step, std::mem::replace(plan, other)));
        }
    }

    pub fn plans(&mut self) -> impl Iterator<Item = &mut Plan> {
        self.undo.iter_mut().chain(&mut self.redo).map(|step| &mut step.1)
    }
}
