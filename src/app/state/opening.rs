//! Opening files, telling what each is for, and reading them again when they change.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::library::{Hair, Loose, Saved, Use};
use super::plan::{BodyKey, Key, Plan};
use super::watch::resolved;
use super::{Dialog, Leaving, Level, State};
use crate::formats::{self, Role};
use crate::kit::Recipe;
use crate::kit::hair::Style;
use crate::outfit::{Body, Model, Stuff};
use crate::{Error, Result, demo};

/// The demo's pieces. The second starts with these dials too low, so that there is a poke to cure.
const DEMO_WEARS: [&str; 4] = ["shirt", "trousers", "shoe", "hair_part"];
const DEMO_DIALS: [(&str, f32); 1] = [("ease", -2.0)];
const DEMO_CLIP: &str = "walk_loop";
const DEMO_HINT: &str = "These trousers start too tight. Press Space to walk, and Down to go to the \
    worst spot. Then raise ease, on the right, until the skin is gone.\n\nDrop your own files here at any time.";

/// A figure with clips is only their mannequin if the open body has none, and has this share of its
/// bones.
const SHARED_BONES: f32 = 0.8;

enum Read {
    Model(Arc<Model>),
    Recipe(Box<Recipe>),
    Hair(Box<Style>),
}

fn read(path: &Path) -> Result<Read> {
    match formats::extension(path).as_str() {
        "toml" => Ok(match Style::find(path)? {
            Some(style) => Read::Hair(Box::new(style)),
            None => Read::Recipe(Box::new(Recipe::read(path)?)),
        }),
        _ => formats::read(path).map(|model| Read::Model(Arc::new(model))),
    }
}

/// What came of reading some files. One bad file does not spoil the rest.
#[derive(Default)]
struct Batch {
    files: Vec<(PathBuf, Loose)>,
    recipes: Vec<(PathBuf, Recipe)>,
    hair: Vec<(PathBuf, Style)>,
    errors: Vec<Error>,
}

impl Batch {
    /// `uses` gives each model's role and skin pattern.
    fn read(
        paths: &[PathBuf],
        uses: impl FnOnce(&[(PathBuf, Arc<Model>)]) -> Vec<(Use, String)>,
    ) -> Self {
        let mut batch = Self::default();
        let mut models = Vec::new();
        for (path, read) in
            paths.par_iter().map(|path| (resolved(path), read(path))).collect::<Vec<_>>()
        {
            match read {
                Ok(Read::Model(model)) => models.push((path, model)),
                Ok(Read::Recipe(recipe)) => batch.recipes.push((path, *recipe)),
                Ok(Read::Hair(style)) => batch.hair.push((path, *style)),
                Err(error) => batch.errors.push(error),
            }
        }
        for ((role, skin), (path, model)) in uses(&models).into_iter().zip(models) {
            match Loose::new(model, role, skin) {
                Ok(loose) => batch.files.push((path, loose)),
                Err(error) => batch.errors.push(error),
            }
        }
        batch
    }
}

fn guess_uses(models: &[(PathBuf, Arc<Model>)], open_body: Option<&Body>) -> Vec<(Use, String)> {
    let models: Vec<&Model> = models.iter().map(|model| &*model.1).collect();
    let roles = formats::recognise_together(&models, false);
    let use_of = |(model, role): (&&Model, &Role)| match role {
        Role::Body if open_body.is_some_and(|body| is_mannequin_for(model, body)) => Use::Clips,
        Role::Body if roles.contains(&Role::Piece) => Use::Body,
        Role::Body => Use::Dressed,
        Role::Piece => Use::Piece,
        Role::Clips => Use::Clips,
    };
    models.iter().zip(&roles).map(|pair| (use_of(pair), String::new())).collect()
}

fn is_mannequin_for(model: &Model, body: &Body) -> bool {
    let matches = crate::rig::match_bones(&model.skeleton, body.skeleton());
    let joints = || model.skeleton.bones().iter().zip(&matches).filter(|(bone, _)| bone.is_joint);
    !model.clips.is_empty()
        && joints().filter(|(_, found)| found.is_some()).count() as f32
            >= SHARED_BONES * joints().count() as f32
}

impl State {
    pub(super) fn open_demo(&mut self) {
        if self.library.stock.is_some() {
            if self.unsaved().next().is_none() {
                return self.leave(Leaving::ForDemo);
            }
            self.dialog = Some(Dialog::Unsaved(Leaving::ForDemo));
            return;
        }
        let tight = Key::Recipe(DEMO_WEARS[1].to_owned());
        self.edit("open the demo", |plan, library| {
            plan.change_body(BodyKey::Demo(demo::BODIES[0]), library);
            plan.worn = DEMO_WEARS.iter().filter_map(|name| library.named(name)).collect();
            let work = plan.work_on(&tight);
            work.values.extend(DEMO_DIALS);
            work.holds_fit = true;
        });
        self.playhead.seek(Some(DEMO_CLIP.to_owned()), 0);
        self.demo_piece = Some(tight.clone());
        self.view.selected = Some(tight);
        self.notify(Level::Hint, DEMO_HINT);
    }

    /// Opens a file of the open wardrobe as the wardrobe has it. Returns whether it is one.
    fn open_stored(&mut self, path: &Path) -> bool {
        let Some(stock) = self.library.stock.clone() else { return false };
        let (body, piece) = match (stock.body_at(path), stock.piece_at(path)) {
            (None, None) => return false,
            (_, Some((piece, body))) => (body, Some(piece)),
            (body, None) => (body, None),
        };
        self.view.selected = piece.clone();
        self.view.shows_grid = false;
        self.edit("open files", |plan, library| {
            body.into_iter().for_each(|body| plan.change_body(body, library));
            match piece {
                Some(piece) => plan.put_on(piece, library),
                None => plan.worn.clear(),
            }
        });
        true
    }

    pub(super) fn open(&mut self, mut paths: Vec<PathBuf>) {
        let names_wardrobe = |path: &mut PathBuf| path.is_dir() || path.ends_with("wardrobe.toml");
        for path in paths.extract_if(.., names_wardrobe).collect::<Vec<_>>() {
            let folder = if path.is_dir() { path } else { resolved(&path).with_file_name("") };
            self.open_wardrobe(folder);
        }
        paths.retain(|path| !self.open_stored(path));
        if paths.is_empty() {
            return;
        }
        let made = self
            .plan
            .made_body
            .as_ref()
            .filter(|_| matches!(self.plan.body, Some(BodyKey::File(_))));
        let lacks_clips =
            made.filter(|made| made.bare.clips().is_empty()).map(|made| made.bare.clone());
        self.errand(Some("Opening"), None, move |_| {
            let batch = Batch::read(&paths, |models| guess_uses(models, lacks_clips.as_deref()));
            Ok(move |state: &mut State| state.take_in(batch))
        });
    }

    pub(super) fn open_as(&mut self, path: PathBuf, role: Use, skin: Option<String>) {
        let Some(loose) = self.library.files.get(&path).cloned() else { return };
        self.errand(Some("Opening"), None, move |_| {
            let loose = Loose::new(loose.model, role, skin.unwrap_or(loose.skin))?;
            Ok(move |state: &mut State| {
                if role == Use::Dressed && loose.role != role {
                    state.notify(
                        Level::Hint,
                        loose.model.error("is all skin, with nothing to take off"),
                    );
                }
                state.edit("change what a file is for", |plan, _| {
                    let was_body = plan.body == Some(BodyKey::File(path.clone()));
                    plan.forget(&path);
                    // What was worn when a file is found to be the body was meant for it.
                    if !was_body {
                        plan.worn.retain(|key| {
                            !matches!(key, Key::Part(..)) || matches!(role, Use::Piece | Use::Clips)
                        });
                    }
                    add(plan, &path, &loose);
                });
                state.library.files.insert(path, loose);
            })
        });
    }

    fn take_in(&mut self, mut batch: Batch) {
        let files = batch.files.clone();
        let recipes = batch.recipes.iter().map(|recipe| Key::Recipe(recipe.1.name().to_owned()));
        let recipes: Vec<Key> = recipes
            .chain(batch.hair.iter().map(|hair| Key::Hair(hair.1.name().to_owned())))
            .collect();
        let errors = std::mem::take(&mut batch.errors);
        self.shelve(batch);
        if !files.is_empty() || !recipes.is_empty() {
            let has_body = files.iter().any(|file| matches!(file.1.role, Use::Body | Use::Dressed));
            self.edit("open files", |plan, library| {
                if has_body && plan.body.is_some() {
                    plan.worn.clear();
                    plan.head = None;
                    plan.hair_colour = None;
                }
                for (path, loose) in &files {
                    match loose.role {
                        // One piece is put on as any is; several named together are all worn.
                        Use::Piece if files.len() == 1 => {
                            plan.put_on(Key::File(path.clone()), library)
                        }
                        _ => add(plan, path, loose),
                    }
                }
                recipes.into_iter().for_each(|key| plan.put_on(key, library));
            });
            let is_held = |key: &&Key| {
                self.library.model(key).is_some_and(|(model, _)| model.wear.stuff == Stuff::Held)
            };
            let worn = &self.plan.worn;
            self.view.selected =
                if has_body { worn.iter().find(|key| !is_held(key)) } else { worn.last() }.cloned();
            self.view.shows_grid = false;
        }
        errors.into_iter().for_each(|error| self.fail(&error));
    }

    fn shelve(&mut self, batch: Batch) {
        for (path, loose) in batch.files {
            self.watch.add(loose.files.clone());
            self.library.files.insert(path, loose);
        }
        for (path, recipe) in batch.recipes {
            self.watch.add([path.clone()]);
            self.library.recipes.insert(
                recipe.name().to_owned(),
                Saved { recipe: Arc::new(recipe), file: Some(path) },
            );
        }
        for (path, style) in batch.hair {
            self.watch.add([path.clone()]);
            self.library.hair.extend([Hair::entry(style, Some(path))]);
        }
        batch.errors.into_iter().for_each(|error| self.fail(&error));
    }

    pub(super) fn close(&mut self, path: &Path) {
        // The file leaves the shelf, so no plan, past or undone, may still name it.
        self.history.plans().chain([&mut self.plan]).for_each(|plan| plan.forget(path));
        self.library.files.remove(path);
        self.revision += 1;
    }

    /// Reads again every open file that depends on one of `changed`; with none, all of them.
    pub(super) fn reload(&mut self, changed: Option<&BTreeSet<PathBuf>>) {
        self.reload_wardrobe(changed);
        let is_changed = |file: &PathBuf| changed.is_none_or(|changed| changed.contains(file));
        let library = self.library.clone();
        let models = library.files.iter().filter(|(_, loose)| loose.files.iter().any(is_changed));
        let recipes = library
            .recipes
            .values()
            .filter_map(|saved| saved.file.as_ref())
            .chain(library.hair.values().filter_map(|hair| hair.file.as_ref()));
        let is_loose = |file: &Path| {
            !library
                .stock()
                .is_ok_and(|stock| file.starts_with(stock.wardrobe.root().join("pieces")))
        };
        let recipes = recipes.filter(|file| is_changed(file) && is_loose(file));
        let paths: Vec<PathBuf> = models.map(|file| file.0).chain(recipes).cloned().collect();
        if paths.is_empty() {
            return;
        }
        self.errand(Some("Reloading"), None, move |_| {
            let as_before = |(path, _): &(PathBuf, _)| {
                library
                    .files
                    .get(path)
                    .map_or((Use::Piece, String::new()), |old| (old.role, old.skin.clone()))
            };
            let batch = Batch::read(&paths, |models| models.iter().map(as_before).collect());
            Ok(move |state: &mut State| {
                // An earlier complaint about one of these files is out of date.
                state.notices.retain(|notice| {
                    !notice.file.as_ref().is_some_and(|file| paths.contains(&resolved(file)))
                });
                state.remember_curve();
                state.shelve(batch);
                state.revision += 1;
            })
        });
    }
}

/// Makes a file part of a plan, taking nothing off.
fn add(plan: &mut Plan, path: &Path, loose: &Loose) {
    let mut keys: Vec<Key> =
        loose.parts().iter().map(|part| Key::Part(path.to_owned(), part.name.clone())).collect();
    match loose.role {
        Use::Body | Use::Dressed => plan.body = Some(BodyKey::File(path.to_owned())),
        Use::Piece => keys.push(Key::File(path.to_owned())),
        Use::Clips if plan.clip_files.iter().any(|file| file == path) => {}
        Use::Clips => plan.clip_files.push(path.to_owned()),
    }
    keys.retain(|key| !plan.worn.contains(key));
    plan.worn.extend(keys);
}
