//! Writing recipes, fitted pieces, dressed bodies and sheets; and not losing work on the way out.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::dialog::{Dialog, Leaving, Scope, Writing};
use super::library::Saved;
use super::watch::resolved;
use super::{Key, Level, State};
use crate::kit::Recipe;
use crate::{Error, Progress, Result, formats, wardrobe};

/// A name from a file, made safe to be part of a file's name.
fn plain(name: &str) -> String {
    name.chars()
        .map(|letter| if letter.is_alphanumeric() || "-_ ".contains(letter) { letter } else { '_' })
        .collect()
}

impl State {
    pub(super) fn offer(&mut self, writing: Writing, folder: &str, stem: &str) {
        let path =
            self.folder().join(folder).join(format!("{}.{}", plain(stem), writing.extension()));
        self.dialog = Some(Dialog::Write(writing, path.display().to_string()));
    }

    pub(super) fn offer_piece(&mut self, key: Key) {
        // A piece opened from such a folder is itself an input.
        let is_taken = self.folder().ends_with("fitted");
        self.offer(
            Writing::Piece(key.clone()),
            if is_taken { "refitted" } else { "fitted" },
            &key.name(),
        );
    }

    pub(super) fn offer_outfit(&mut self) {
        let name = format!("{}-dressed", self.body().map_or("", |body| body.name()));
        self.offer(Writing::Outfit { masks: true }, "", &name);
    }

    /// Why a path cannot be written, as far as is known without trying.
    pub fn why_not_write(&self, writing: &Writing, path: &Path) -> Option<String> {
        let extension = writing.extension();
        if formats::extension(path) != extension {
            Some(format!("The name must end in .{extension}."))
        } else if extension == "glb" && self.library.reads(path)
            || extension == "png" && path.exists() && self.library.reads(path)
        {
            Some("That file is open as an input, and inputs are never written over.".to_owned())
        } else if matches!(writing, Writing::Sheet(request) if request.distances().is_none()) {
            Some("Give the distances in metres, such as 2, 5.".to_owned())
        } else {
            None
        }
    }

    pub(super) fn write(&mut self, writing: Writing, path: PathBuf) {
        if let Some(reason) = self.why_not_write(&writing, &path) {
            return self.fail(&Error::file(path, reason));
        }
        self.dialog = None;
        let Some(dressed) = &self.dressed else { return };
        let outfit = dressed.outfit.clone();
        let wash = self.view.tint;
        match writing {
            Writing::Sheet(request) => self.write_sheet(request, path),
            Writing::Recipe(key, scope) => self.write_recipe(key, scope, path, None),
            Writing::Outfit { masks } => self.write_with("Exporting", path, move |path, _| {
                formats::write_atomic(
                    path,
                    &formats::export(&outfit, &formats::ExportOptions { masks, wash })?,
                )
            }),
            Writing::Piece(key) => {
                let Some(index) = dressed.plan.worn.iter().position(|worn| *worn == key) else {
                    return;
                };
                let work = &dressed.plan.work[&key];
                let version =
                    work.fit().map(|fit| fit.id).or(work.made.as_ref().map(|made| made.stamp));
                self.errand(Some("Saving"), None, move |_| {
                    formats::write_atomic(
                        &path,
                        &formats::to_glb(outfit.pieces()[index].model())?,
                    )?;
                    Ok(move |state: &mut State| {
                        state.written.extend(version);
                        state.notify(Level::Done, format!("Wrote {}", path.display()));
                    })
                });
            }
        }
    }

    pub(super) fn write_with(
        &mut self,
        label: &'static str,
        path: PathBuf,
        write: impl FnOnce(&Path, &Progress) -> Result<()> + Send + 'static,
    ) {
        self.errand(Some(label), None, move |progress| {
            write(&path, progress)?;
            Ok(move |state: &mut State| {
                state.notify(Level::Done, format!("Wrote {}", path.display()))
            })
        });
    }

    /// Saves to the recipe's own file; a built-in one is first asked where.
    pub(super) fn save_recipe(&mut self, key: Key, scope: Scope) {
        let Some(saved) = self.library.recipe(&key).cloned() else { return };
        match saved.file {
            Some(path) => self.write_recipe(key, scope, path, Some(saved.recipe)),
            None => self.offer(Writing::Recipe(key.clone(), scope), "", &key.name()),
        }
    }

    /// With `expected`, it asks before replacing a file that holds anything else.
    fn write_recipe(
        &mut self,
        key: Key,
        scope: Scope,
        path: PathBuf,
        expected: Option<Arc<Recipe>>,
    ) {
        let Some((saved, body)) = self.library.recipe(&key).zip(self.body()) else { return };
        let mut recipe = Recipe::clone(&saved.recipe);
        let body = body.name().to_owned();
        let moved: Vec<_> = self
            .shape_dials(&key)
            .into_iter()
            .filter(|dial| dial.value != dial.slider.reset)
            .collect();
        self.errand(Some("Saving"), None, move |_| {
            for dial in &moved {
                let is_own = scope == Scope::ThisBody || recipe.overrides(dial.slider.key, &body);
                recipe.set(dial.slider.key, dial.value, is_own.then_some(&body))?;
            }
            let is_changed = wardrobe::save_recipe(&path, &recipe, expected.as_deref())?
                == wardrobe::Saved::ChangedOnDisk;
            Ok(move |state: &mut State| {
                if is_changed {
                    state.dialog = Some(Dialog::ChangedOnDisk(key, scope, path));
                    return;
                }
                for dial in moved {
                    // An earlier plan that left this dial alone meant the value saved until now.
                    for plan in state.history.plans() {
                        plan.work_on(&key)
                            .values
                            .entry(dial.slider.key)
                            .or_insert(dial.slider.reset);
                    }
                    state
                        .plan
                        .work_on(&key)
                        .values
                        .retain(|&name, &mut value| (name, value) != (dial.slider.key, dial.value));
                }
                state.notify(Level::Done, format!("Saved {}", path.display()));
                state.watch.add([resolved(&path)]);
                state.library.recipes.insert(
                    key.name(),
                    Saved { recipe: Arc::new(recipe), file: Some(resolved(&path)) },
                );
                state.revision += 1;
            })
        });
    }

    /// Whether quitting now would lose something done to a piece.
    pub fn is_unsaved(&self, key: &Key) -> bool {
        match self.plan.work.get(key) {
            Some(_) if key.is_grown() => {
                self.has_moved_dials(key) && self.demo_piece.as_ref() != Some(key)
            }
            Some(work)
                if work.fit().is_none()
                    && (self.has_moved_dials(key)
                        || self
                            .placing_dials(key)
                            .iter()
                            .any(|dial| dial.value != dial.slider.reset)) =>
            {
                work.made.as_ref().is_some_and(|made| !self.written.contains(&made.stamp))
            }
            Some(work) => work.fits.iter().any(|fit| !self.written.contains(&fit.id)),
            None => false,
        }
    }

    pub fn unsaved(&self) -> impl Iterator<Item = &Key> {
        self.plan.work.keys().filter(|key| self.is_unsaved(key))
    }

    /// If it may not, the window asks.
    pub fn may_close(&mut self) -> bool {
        let is_safe = self.is_quitting || self.unsaved().next().is_none();
        if !is_safe {
            self.dialog = Some(Dialog::Unsaved(Leaving::ToQuit));
        }
        is_safe
    }

    /// Goes on with what was asked about, whatever is unsaved.
    pub(super) fn leave(&mut self, leaving: Leaving) {
        match leaving {
            Leaving::ToQuit => self.quit(),
            Leaving::ForWardrobe(folder) => {
                self.forget_work();
                self.open_wardrobe(folder);
            }
            Leaving::ForDemo => {
                self.forget_work();
                self.open_demo();
            }
        }
    }

    pub(super) fn quit(&mut self) {
        self.is_quitting = true;
        self.context.send_viewport_cmd(egui::ViewportCommand::Close);
    }
}
