//! An open wardrobe: its grid, its build, and what a reviewer records in it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::library::{Hair, Library, Saved, unique};
use super::plan::{BodyKey, Key, Plan};
use super::watch::resolved;
use super::{Level, State};
use crate::check::Spot;
use crate::findings::counted;
use crate::outfit::{Hairdo, Look};
use crate::wardrobe::{self, BuildOptions, Cell, Verdict, Wardrobe};
use crate::{Error, Progress, Result};

/// The kind of the errands that read the wardrobe again; the latest is the one that counts.
const REFRESH: &str = "wardrobe";
const BUILDING: &str = "Building";

/// What a build and a review write, and what else no body or mesh is made from.
const NOT_SOURCES: [&str; 3] = ["fitted", "looks", "reviews.toml"];

pub(in crate::app) struct Stock {
    pub wardrobe: Wardrobe,
    pub grid: Vec<Cell>,
    /// Changes when a body, a clip, a mesh or a setting does.
    pub version: u64,
}

impl Stock {
    fn read(root: &Path, version: u64) -> Result<Self> {
        let wardrobe = Wardrobe::open(root)?;
        Ok(Self { grid: wardrobe.grid()?, wardrobe, version })
    }

    pub fn cell(&self, body: &str, piece: &str) -> Option<&Cell> {
        self.grid.iter().find(|cell| cell.body == body && cell.piece == piece)
    }

    /// Whether the piece's fitted file is what a build would leave there now.
    pub fn is_built(&self, body: &str, piece: &str) -> bool {
        self.cell(body, piece).is_some_and(|cell| {
            matches!(cell.state, wardrobe::State::Passed | wardrobe::State::Failed)
        })
    }

    /// The piece whose source, or fitted file on some body, a path is.
    pub fn piece_at(&self, path: &Path) -> Option<(Key, Option<BodyKey>)> {
        let wardrobe = &self.wardrobe;
        let path = resolved(path);
        wardrobe.pieces().iter().find_map(|piece| {
            let on =
                wardrobe.bodies().iter().find(|body| wardrobe.fitted_path(body, piece) == path);
            (on.is_some() || resolved(&piece.path) == path)
                .then(|| (key_of(piece), on.map(|body| BodyKey::Stored(body.name.clone()))))
        })
    }

    pub fn body_at(&self, path: &Path) -> Option<BodyKey> {
        let body =
            self.wardrobe.bodies().iter().find(|body| resolved(body.path()) == resolved(path))?;
        Some(BodyKey::Stored(body.name.clone()))
    }
}

pub(super) fn key_of(piece: &wardrobe::PieceSource) -> Key {
    if piece.recipe().is_some() {
        Key::Recipe(piece.name.clone())
    } else {
        Key::Stored(piece.name.clone())
    }
}

impl State {
    pub(super) fn open_wardrobe(&mut self, folder: PathBuf) {
        self.errand(Some("Opening"), Some(REFRESH), move |_| {
            Wardrobe::open(&folder)?;
            let stock = Stock::read(&resolved(&folder), unique())?;
            let first = stock
                .wardrobe
                .bodies()
                .first()
                .ok_or_else(|| Error::file(&folder, "has no body in bodies/"))?
                .name
                .clone();
            Ok(move |state: &mut State| {
                // Plans name pieces by name, and the names now mean another wardrobe's.
                if state.unsaved().next().is_some() {
                    state.dialog =
                        Some(super::Dialog::Unsaved(super::Leaving::ForWardrobe(folder)));
                    return;
                }
                state.forget_work();
                state.watch.add_folder(stock.wardrobe.root());
                let look = stock.wardrobe.looks().first().cloned();
                state.take_stock(stock);
                match look {
                    Some(look) => state.wear_look(&look),
                    None => state.plan.body = Some(BodyKey::Stored(first)),
                }
                state.view.shows_grid = true;
            })
        });
    }

    /// Starts afresh, with the built-in recipes and no wardrobe.
    pub(super) fn forget_work(&mut self) {
        (self.plan, self.history, self.rule, self.demo_piece) = Default::default();
        self.library =
            Library { files: std::mem::take(&mut self.library.files), ..Library::built_in() };
        self.view.shows_grid = false;
        self.revision += 1;
    }

    fn take_stock(&mut self, stock: Stock) {
        let saved = |piece: &wardrobe::PieceSource| {
            Some((
                piece.name.clone(),
                Saved { recipe: Arc::new(piece.recipe()?.clone()), file: Some(piece.path.clone()) },
            ))
        };
        self.library.recipes.retain(|_, saved| {
            saved.file.as_ref().is_some_and(|file| !file.starts_with(stock.wardrobe.root()))
        });
        self.library.recipes.extend(stock.wardrobe.pieces().iter().filter_map(saved));
        self.library
            .hair
            .extend(stock.wardrobe.styles().iter().map(|style| Hair::entry(style.clone(), None)));
        self.library.stock = Some(Arc::new(stock));
        let library = &self.library;
        for plan in self.history.plans().chain([&mut self.plan]) {
            plan.worn.retain(|key| library.has(key));
        }
        self.revision += 1;
    }

    /// Reads the wardrobe again after `first`, which may write to it.
    fn restock(
        &mut self,
        label: Option<&'static str>,
        remakes: bool,
        first: impl FnOnce(&Wardrobe, &Progress) -> Result<Option<(Level, String)>> + Send + 'static,
    ) {
        let Some(old) = self.library.stock.clone() else { return };
        self.errand(label, (label.is_none() && !remakes).then_some(REFRESH), move |progress| {
            let outcome = first(&old.wardrobe, progress);
            let stock =
                Stock::read(old.wardrobe.root(), if remakes { unique() } else { old.version })?;
            Ok(move |state: &mut State| {
                let Some(now) = state
                    .library
                    .stock
                    .as_ref()
                    .filter(|now| now.wardrobe.root() == old.wardrobe.root())
                else {
                    return;
                };
                state.take_stock(Stock { version: stock.version.max(now.version), ..stock });
                match outcome {
                    Ok(said) => {
                        said.into_iter().for_each(|(level, text)| state.notify(level, text))
                    }
                    Err(error) => state.fail(&error),
                }
            })
        });
    }

    /// Follows changes to the wardrobe's files; with none named, to any of them.
    pub(super) fn reload_wardrobe(&mut self, changed: Option<&BTreeSet<PathBuf>>) {
        let Some(stock) = &self.library.stock else { return };
        let root = stock.wardrobe.root();
        let inside = || changed.into_iter().flatten().filter(|path| path.starts_with(root));
        let is_recipe = |path: &PathBuf| {
            self.library.recipes.values().any(|saved| saved.file.as_ref() == Some(path))
        };
        let is_source = |path: &PathBuf| {
            !is_recipe(path) && !NOT_SOURCES.iter().any(|name| path.starts_with(root.join(name)))
        };
        let remakes = changed.is_none() || inside().any(is_source);
        if remakes || (inside().next().is_some() && !self.is_building()) {
            self.restock(None, remakes, |_, _| Ok(None));
        }
    }

    pub(super) fn refresh_grid(&mut self) {
        self.restock(None, false, |_, _| Ok(None));
    }

    pub fn is_building(&self) -> bool {
        self.errands.iter().any(|errand| errand.label == Some(BUILDING))
    }

    pub(super) fn build(&mut self, body: Option<String>) {
        self.restock(Some(BUILDING), false, |wardrobe, progress| {
            let built = wardrobe.build(&BuildOptions { body, ..Default::default() }, progress)?;
            let made = counted(built.fits.iter().filter(|fit| fit.rebuilt).count(), "fit");
            Ok(Some(match &built.refusals[..] {
                [] => (Level::Done, format!("Built {made}. The gate refuses nothing.")),
                [first, ..] => (
                    Level::Error,
                    format!(
                        "Built {made}, with {}. The first: {first}",
                        counted(built.refusals.len(), "refusal")
                    ),
                ),
            }))
        });
    }

    /// The wardrobe's cell for a piece on the body on show.
    pub fn cell(&self, key: &Key) -> Option<&Cell> {
        let BodyKey::Stored(body) = self.dressed.as_ref()?.plan.body.as_ref()? else { return None };
        self.library.stock.as_ref().filter(|_| key.file().is_none())?.cell(body, &key.name())
    }

    /// Whether the piece on show is its fitted file, and so can be signed off.
    pub fn shows_built(&self, key: &Key) -> bool {
        !self.is_dressing() && self.plan.work.get(key).is_some_and(|work| work.built.is_some())
    }

    pub(super) fn sign_off(&mut self, key: &Key, verdict: Verdict, note: String) {
        let Some(cell) = self.cell(key).filter(|_| self.shows_built(key)).cloned() else { return };
        self.restock(Some("Saving"), false, move |wardrobe, _| {
            wardrobe.review(&cell.body, &cell.piece, verdict, &note).map(|()| None)
        });
    }

    /// Takes a spot as intended, or takes that back. Outside a wardrobe it lasts until the window closes.
    pub(super) fn accept(&mut self, spot: Spot) {
        let key = self.dressed.as_ref().and_then(|dressed| dressed.key_of(&spot.piece));
        let Some(body) = key.and_then(|key| self.cell(key)).map(|cell| cell.body.clone()) else {
            self.rule.accepted.retain(|accepted| accepted.id != spot.id);
            return self.rule.accepted.extend((!spot.accepted).then(|| spot.accept()));
        };
        self.restock(Some("Saving"), false, move |wardrobe, _| {
            if spot.accepted {
                wardrobe.withdraw_spot(&body, &spot)
            } else {
                wardrobe.accept_spot(&body, &spot)
            }
            .map(|()| None)
        });
    }

    /// Shows a fit in the company and the frame where it is worst.
    pub(super) fn open_cell(&mut self, cell: &Cell) {
        let names = cell.worn_with.iter().chain([&cell.piece]);
        let keys: Vec<Key> = names.filter_map(|name| self.library.named(name)).collect();
        self.view.selected = keys.last().cloned();
        self.edit(format!("open {} on {}", cell.piece, cell.body), |plan, _| {
            plan.body = Some(BodyKey::Stored(cell.body.clone()));
            plan.worn = keys;
        });
        self.view.shows_grid = false;
        self.view.spot = None;
        self.view.is_solo = false;
        self.view.awaited = Some(cell.worst_spot.clone());
    }

    pub(super) fn wear_look(&mut self, look: &Look) {
        let body = self
            .library
            .bodies()
            .find(|body| body.is_of_the_cast() && body.name().eq_ignore_ascii_case(&look.body));
        let hairdo =
            self.library.hairdo(look).inspect_err(|error| self.fail(error)).unwrap_or_default();
        self.edit(format!("wear {}", look.name), |plan: &mut Plan, library| {
            plan.worn.clear();
            // The user's own body is what they want to see it on.
            if let Some(body) =
                body.filter(|_| plan.body.as_ref().is_none_or(BodyKey::is_of_the_cast))
            {
                plan.change_body(body, library);
            }
            let Hairdo { style, colour, beard, .. } = hairdo;
            plan.head = look.head.clone();
            plan.hair_colour = look.hair.is_some().then_some(colour);
            let hair = [("hair_", style), ("beard_", beard)].into_iter();
            let hair = hair.filter_map(|(prefix, name)| {
                name.and_then(|name| {
                    library.named(&format!("{prefix}{name}")).or_else(|| library.named(&name))
                })
            });
            for key in look.wears.iter().filter_map(|name| library.named(name)).chain(hair) {
                plan.put_on(key, library);
            }
        });
        self.view.tint = look.wash();
        self.view.selected = self.plan.worn.first().cloned();
    }
}
