//! What is on the shelf: the files that were opened, and the recipes. Undo never touches it, so a
//! plan from the past is worn with the files as they are now.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::plan::{BodyKey, Key};
use super::stock::{Stock, key_of};
use super::watch::resolved;
use crate::formats::{self, Undressed};
use crate::kit::Recipe;
use crate::kit::hair::Style;
use crate::outfit::{Hairdo, Look, Model, Place};
use crate::{Error, Result, demo};

/// What a file is taken for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::app) enum Use {
    Body,
    /// A body and its pieces in one file.
    Dressed,
    Piece,
    Clips,
}

impl Use {
    pub const ALL: [(Self, &str); 4] = [
        (Self::Body, "body"),
        (Self::Dressed, "dressed"),
        (Self::Piece, "piece"),
        (Self::Clips, "clips"),
    ];
}

/// A number that no other thing made in this run has.
pub(super) fn unique() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Relaxed)
}

/// One opened file.
#[derive(Clone)]
pub(in crate::app) struct Loose {
    pub role: Use,
    pub model: Arc<Model>,
    /// Its skin and pieces, if it is dressed.
    pub undressed: Option<Arc<Undressed>>,
    /// Which of its meshes are skin; empty to guess.
    pub skin: String,
    /// It and the buffers and pictures it names.
    pub files: Vec<PathBuf>,
    pub version: u64,
}

impl Loose {
    /// A dressed file with nothing to take off is a body.
    pub fn new(model: Arc<Model>, role: Use, skin: String) -> Result<Self> {
        match role {
            Use::Clips if model.clips.is_empty() && model.triangle_count() == 0 => {
                return Err(model.error("holds neither triangles nor clips"));
            }
            Use::Clips if model.clips.is_empty() => return Err(model.error("holds no clips")),
            Use::Body | Use::Dressed | Use::Piece if model.triangle_count() == 0 => {
                return Err(model.error("holds no triangles, so it is neither a body nor a piece"));
            }
            _ => {}
        }
        let pattern = Some(skin.trim()).filter(|skin| !skin.is_empty());
        let split = || formats::split_dressed(Model::clone(&model), pattern);
        let undressed = (role == Use::Dressed).then(split).transpose()?;
        let undressed =
            undressed.filter(|parts| !parts.pieces.is_empty() || pattern.is_some()).map(Arc::new);
        let role = if role == Use::Dressed && undressed.is_none() { Use::Body } else { role };
        let files = formats::files_of(&model).iter().map(|file| resolved(file)).collect();
        Ok(Self { role, model, undressed, skin, files, version: unique() })
    }

    pub fn parts(&self) -> &[Model] {
        self.undressed.as_ref().map_or(&[], |undressed| &undressed.pieces)
    }
}

/// A recipe as it is saved.
#[derive(Clone)]
pub(in crate::app) struct Saved {
    pub recipe: Arc<Recipe>,
    /// None for a built-in one that was never saved.
    pub file: Option<PathBuf>,
}

fn built_in_recipes() -> BTreeMap<String, Saved> {
    let saved =
        |recipe: Recipe| (recipe.name().to_owned(), Saved { recipe: Arc::new(recipe), file: None });
    Recipe::names().filter_map(|name| Recipe::built_in(name).ok()).map(saved).collect()
}

/// A style of hair or beard.
pub(in crate::app) struct Hair {
    pub style: Style,
    pub file: Option<PathBuf>,
    places: [Place; 1],
}

impl Hair {
    pub(super) fn entry(style: Style, file: Option<PathBuf>) -> (String, Arc<Self>) {
        (style.name().to_owned(), Arc::new(Self { places: [style.place()], style, file }))
    }
}

#[derive(Clone, Default)]
pub(in crate::app) struct Library {
    /// By [`resolved`] path.
    pub files: BTreeMap<PathBuf, Loose>,
    pub recipes: BTreeMap<String, Saved>,
    pub hair: BTreeMap<String, Arc<Hair>>,
    pub stock: Option<Arc<Stock>>,
    pub(super) demo_looks: Arc<[Look]>,
}

impl Library {
    pub(super) fn built_in() -> Self {
        let hair = Style::names()
            .filter_map(|name| Style::built_in(name).ok())
            .map(|style| Hair::entry(style, None));
        Self {
            recipes: built_in_recipes(),
            hair: hair.collect(),
            demo_looks: demo::looks().unwrap_or_default().into(),
            ..Self::default()
        }
    }

    pub fn stock(&self) -> Result<&Stock> {
        self.stock.as_deref().ok_or_else(|| Error::input("the wardrobe is no longer open"))
    }

    pub fn has(&self, key: &Key) -> bool {
        match key {
            Key::Recipe(name) => self.recipes.contains_key(name),
            Key::Hair(name) => self.hair.contains_key(name),
            Key::Stored(name) => self.stock().is_ok_and(|stock| stock.wardrobe.piece(name).is_ok()),
            Key::File(_) | Key::Part(..) => self.model(key).is_some(),
        }
    }

    /// The piece that a look or the grid means by a name.
    pub fn named(&self, name: &str) -> Option<Key> {
        self.pieces(None).into_iter().rfind(|key| formats::same_name(&key.name(), name))
    }

    /// What a picker calls a piece.
    pub fn label(&self, key: &Key) -> String {
        self.hair_of(key).map_or_else(|| key.name(), |hair| hair.style.label().to_owned())
    }

    pub fn hair_of(&self, key: &Key) -> Option<&Hair> {
        match key {
            Key::Hair(name) => self.hair.get(name).map(Arc::as_ref),
            _ => None,
        }
    }

    pub fn looks(&self) -> &[Look] {
        self.stock.as_ref().map_or(&self.demo_looks, |stock| stock.wardrobe.looks())
    }

    pub(super) fn hairdo(&self, look: &Look) -> Result<Hairdo> {
        let filling = |slot: &str| -> Vec<&str> {
            self.hair
                .iter()
                .filter(|hair| hair.1.places[0].slot == slot)
                .map(|hair| hair.0.as_str())
                .collect()
        };
        match look.hair.as_deref() {
            Some("auto") => Ok(Hairdo::auto(&look.name, &filling("hair"), &filling("beard"))),
            text => text.unwrap_or_default().parse(),
        }
    }

    /// The other heads that a body can have.
    pub fn heads(&self, body: &BodyKey) -> Vec<String> {
        if let (BodyKey::Stored(name), Some(stock)) = (body, &self.stock) {
            let all = stock
                .wardrobe
                .body(name)
                .map(|body| stock.wardrobe.heads(body))
                .unwrap_or_default();
            return all.into_iter().skip(1).map(str::to_owned).collect();
        }
        let is_human = *body == BodyKey::Demo(demo::BODIES[0]);
        demo::HEADS.iter().filter(|_| is_human).map(|head| (*head).to_owned()).collect()
    }

    pub fn file(&self, path: &Path) -> Result<&Loose> {
        self.files.get(path).ok_or_else(|| Error::file(path, "is no longer open"))
    }

    pub fn recipe(&self, key: &Key) -> Option<&Saved> {
        match key {
            Key::Recipe(name) => self.recipes.get(name),
            _ => None,
        }
    }

    /// The model of a brought piece, and its file's version.
    pub fn model(&self, key: &Key) -> Option<(&Model, u64)> {
        match key {
            Key::Recipe(_) | Key::Stored(_) | Key::Hair(_) => None,
            Key::File(path) => self.files.get(path).map(|loose| (&*loose.model, loose.version)),
            Key::Part(path, name) => {
                let loose = self.files.get(path)?;
                Some((loose.parts().iter().find(|part| part.name == *name)?, loose.version))
            }
        }
    }

    /// The places that a piece says it fills.
    pub fn places(&self, key: &Key) -> &[Place] {
        let places = match key {
            Key::Recipe(_) => self.recipe(key).map(|saved| saved.recipe.places()),
            Key::Hair(_) => self.hair_of(key).map(|hair| &hair.places[..]),
            Key::Stored(name) => self
                .stock()
                .and_then(|stock| stock.wardrobe.piece(name))
                .ok()
                .map(|piece| &piece.places[..]),
            Key::File(_) | Key::Part(..) => {
                self.model(key).map(|(model, _)| &model.wear.places[..])
            }
        };
        places.unwrap_or_default()
    }

    /// The user's own, and then the wardrobe's or with none open the demo's.
    pub fn bodies(&self) -> impl Iterator<Item = BodyKey> {
        let opened =
            self.files.iter().filter(|(_, loose)| matches!(loose.role, Use::Body | Use::Dressed));
        let stored = self
            .stock
            .iter()
            .flat_map(|stock| stock.wardrobe.bodies())
            .map(|body| BodyKey::Stored(body.name.clone()));
        let built_in =
            demo::BODIES.iter().filter(|_| self.stock.is_none()).map(|name| BodyKey::Demo(name));
        opened.map(|(path, _)| BodyKey::File(path.clone())).chain(stored).chain(built_in)
    }

    /// What can be put on a body: the user's own first.
    pub fn pieces(&self, body: Option<&BodyKey>) -> Vec<Key> {
        let mut keys = Vec::new();
        for (path, loose) in &self.files {
            keys.extend((loose.role == Use::Piece).then(|| Key::File(path.clone())));
            if matches!(body, Some(BodyKey::File(own)) if own == path) {
                keys.extend(
                    loose.parts().iter().map(|part| Key::Part(path.clone(), part.name.clone())),
                );
            }
        }
        let stored = self.stock.iter().flat_map(|stock| stock.wardrobe.pieces());
        keys.extend(
            stored.filter(|piece| piece.is_drawn() && piece.recipe().is_none()).map(key_of),
        );
        keys.extend(self.recipes.keys().cloned().map(Key::Recipe));
        let sets = match (body, &self.stock) {
            (Some(BodyKey::Stored(name)), Some(stock)) => {
                stock.wardrobe.body(name).ok().map(|body| stock.wardrobe.styles_for(body, None))
            }
            _ => None,
        };
        let is_offered = |name: &&String| {
            sets.as_ref().is_none_or(|styles| styles.iter().any(|style| style.name() == *name))
        };
        keys.extend(self.hair.keys().filter(is_offered).cloned().map(Key::Hair));
        keys
    }

    /// Whether a path is a model that is open, a file that one names, or the open wardrobe's own.
    pub fn reads(&self, path: &Path) -> bool {
        let path = resolved(path);
        let is_kept = |stock: &Stock| {
            ["bodies", "heads", "clips", "pieces", "fitted", "sets"]
                .iter()
                .any(|folder| path.starts_with(stock.wardrobe.root().join(folder)))
        };
        self.files.values().any(|loose| loose.files.contains(&path))
            || self.stock().is_ok_and(is_kept)
    }
}
