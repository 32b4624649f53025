//! Writing reviews, recipes, fitted pieces and dressed bodies, and taking in how each write ended.

use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError};

use super::{SliderValue, State};
use crate::Error;
use crate::app::dialog::{Dialog, Leaving, Scope, Writing};
use crate::app::job::Activity;
use crate::app::notices::Level;
use crate::app::reader::{Reloaded, WardrobeChange};
use crate::app::session::{ReviewFile, Session};
use crate::app::writer::{SAVING, SavedRecipe, SavedSlider, Written};
use crate::formats::{self, safe_stem, tidied, write_atomic};
use crate::kit::Recipe;
use crate::review::{Assets, Document, PieceId, SavedReview, Source};
use crate::wardrobe::{self, OpenWardrobe};

const EXPORTING: Activity = Activity { label: "Exporting", can_cancel: false };

/// What to do if a file is no longer as it was read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum IfChanged {
    Ask,
    Replace,
}

impl State {
    /// Asks where to write something, suggesting a `subfolder` and a `stem`.
    pub(super) fn ask_where(&mut self, writing: Writing, subfolder: &str, stem: &str) {
        let path = self.folder().join(subfolder).join(safe_stem(stem));
        let typed = path.with_added_extension(writing.extension()).display().to_string();
        self.dialog = Some(Dialog::Write { writing, typed });
    }

    /// Saves the review to its own file, and asks where if it has none.
    pub(super) fn save_review(&mut self, then: Option<Leaving>) {
        match self.session.path().map(Path::to_owned) {
            Some(path) => self.write_review(path, then, IfChanged::Ask),
            None => self.save_review_as(then),
        }
    }

    pub(super) fn save_review_as(&mut self, then: Option<Leaving>) {
        let writing = Writing::Review { then };
        match self.session.path() {
            Some(path) => {
                self.dialog = Some(Dialog::Write { writing, typed: path.display().to_string() })
            }
            None => {
                let body = self.document().body.as_ref().map(|body| body.name());
                self.ask_where(writing, "", body.as_deref().unwrap_or("review"));
            }
        }
    }

    pub(super) fn save_piece_as(&mut self, piece: PieceId) {
        // A piece that was opened from such a folder is itself an input.
        let subfolder = if self.folder().ends_with("fitted") { "refitted" } else { "fitted" };
        let name = self.selected().map_or_else(|| piece.name(), |worn| worn.name.clone());
        self.ask_where(Writing::Piece(piece), subfolder, &name);
    }

    /// Saves sliders to the recipe's own file. A built-in recipe has none, so it is asked where.
    pub(super) fn save_recipe(&mut self, piece: PieceId, scope: Scope) {
        match self.recipe_of(&piece).and_then(|recipe| recipe.path().map(Path::to_owned)) {
            Some(path) => self.write_recipe(piece, scope, path, IfChanged::Ask),
            None => self.ask_where(Writing::Recipe(piece.clone(), scope), "", &piece.name()),
        }
    }

    fn recipe_of(&self, piece: &PieceId) -> Option<Arc<Recipe>> {
        match self.assets().source(piece) {
            Ok(Source::Recipe(recipe)) => Some(recipe),
            _ => None,
        }
    }

    /// Why a path cannot be written, as far as is known without trying.
    pub fn why_not_write(&self, writing: &Writing, path: &Path) -> Option<String> {
        if *writing == Writing::Wardrobe {
            let is_free =
                !path.exists() || path.read_dir().is_ok_and(|mut entries| entries.next().is_none());
            let has_name = !path.as_os_str().is_empty();
            return (!is_free || !has_name)
                .then(|| "Name a folder that is new or empty.".to_owned());
        }
        let extension = writing.extension();
        if formats::extension(path) != extension {
            return Some(format!("The name must end in .{extension}."));
        }
        if matches!(writing, Writing::Sheet(request) if request.distances().is_none()) {
            return Some("Give the distances in metres, such as 2, 5.".to_owned());
        }
        if let Writing::Recipe(piece, _) = writing
            && self.recipe_of(piece).is_some_and(|recipe| recipe.path() == Some(path))
        {
            return None;
        }
        // A file that was closed is no input, though undo may still need it.
        let in_use = self.document().paths();
        let mut inputs = Assets::clone(self.assets());
        inputs.files.retain(|file, _| in_use.contains(file));
        let is_input = inputs.output_guard().require_not_an_input(path).is_err();
        is_input.then(|| "That is among the inputs, which are never written over.".to_owned())
    }

    pub(super) fn write(&mut self, writing: Writing, path: &Path) {
        let path = tidied(path);
        if let Some(reason) = self.why_not_write(&writing, &path) {
            return self.notices.fail(&Error::file(path, reason));
        }
        self.dialog = None;
        self.notices.clear_failures();
        let is_of_the_outfit = matches!(
            writing,
            Writing::Sheet(_)
                | Writing::Report { is_of_wardrobe: false }
                | Writing::Outfit { .. }
                | Writing::Piece(_)
        );
        if let Some(reason) = self.why_not_export().filter(|_| is_of_the_outfit) {
            return self.notices.fail(&Error::file(path, format!("was not written. {reason}")));
        }
        match writing {
            Writing::Review { then } => self.write_review(path, then, IfChanged::Replace),
            Writing::Recipe(piece, scope) => {
                self.write_recipe(piece, scope, path, IfChanged::Replace)
            }
            Writing::Sheet(request) => self.write_sheet(request, path),
            Writing::Report { is_of_wardrobe } => self.write_report(is_of_wardrobe, path),
            Writing::Wardrobe => self.collect_into(path),
            Writing::Outfit { masks } => self.write_outfit(masks, path),
            Writing::Piece(piece) => self.write_piece(piece, path),
        }
    }

    /// Why the outfit on show is not yet, or not at all, what the document says.
    pub(super) fn why_not_export(&self) -> Option<&'static str> {
        let shown = self.shown().filter(|shown| shown.document == *self.document());
        match shown.filter(|_| self.evaluator.is_settled()) {
            None => Some("Wait for the fit to finish."),
            Some(shown) if !shown.evaluated.failures.is_empty() => {
                Some("Mend the errors in the outfit first.")
            }
            Some(_) => None,
        }
    }

    fn write_review(&mut self, path: PathBuf, then: Option<Leaving>, if_changed: IfChanged) {
        let document = self.document().clone();
        let shown = self.shown().filter(|shown| shown.document == document);
        let evaluated = shown.map(|shown| shown.evaluated.clone());
        let last_saved = self.writer.last_saved().clone();
        let known = self.session.file.clone();
        self.writer.write(&self.spawner, SAVING, move |_| {
            let lock = || last_saved.lock().unwrap_or_else(PoisonError::into_inner);
            let expected = lock().clone().or(known).filter(|file| file.path == path);
            if if_changed == IfChanged::Ask && expected.is_some_and(|file| file.has_changed()) {
                return Ok(Written::ChangedOnDisk(Writing::Review { then }, path));
            }
            let shapes = evaluated.map(|evaluated| evaluated.shapes()).unwrap_or_default();
            let review = SavedReview { document, shapes, saved_as: None };
            review.write(&path)?;
            let file = ReviewFile::as_it_is_now(&path);
            *lock() = Some(file.clone());
            Ok(Written::Review {
                session: Box::new(Session::of_saved(file, review)),
                then,
                last_saved,
            })
        });
    }

    fn write_outfit(&mut self, masks: bool, path: PathBuf) {
        let Some(outfit) = self.shown().map(|shown| shown.every_level.clone()) else { return };
        let options = formats::ExportOptions { masks, wash: self.document().tint };
        self.writer.write(&self.spawner, EXPORTING, move |_| {
            let glb = formats::export_with_losses(&outfit, &options)?;
            write_atomic(&path, &glb.bytes)?;
            Ok(Written::Export(path, glb.losses))
        });
    }

    fn write_piece(&mut self, piece: PieceId, path: PathBuf) {
        let Some(worn) = self.shown().and_then(|shown| shown.evaluated.piece(&piece)).cloned()
        else {
            return;
        };
        let document = Box::new(self.document().clone());
        self.writer.write(&self.spawner, SAVING, move |_| {
            let glb = worn.to_glb()?;
            write_atomic(&path, &glb.bytes)?;
            Ok(Written::Piece { path, piece, document, losses: glb.losses })
        });
    }

    fn say_written(&mut self, path: &std::path::Path, warnings: &[crate::warning::Warning]) {
        let warnings: String = warnings.iter().map(|warning| format!("\n\n{warning}")).collect();
        self.notices.say(Level::Done, format!("Wrote {}{warnings}", path.display()));
    }

    fn write_recipe(&mut self, piece: PieceId, scope: Scope, path: PathBuf, if_changed: IfChanged) {
        let Some(read) = self.recipe_of(&piece) else { return };
        let Some(shown) = self.shown() else { return };
        let body = shown.evaluated.outfit.body().name().to_owned();
        let sliders = shown.evaluated.piece(&piece).map(|worn| self.shape_sliders(worn));
        let moved = sliders.into_iter().flatten().filter(SliderValue::is_moved);
        let sliders: Vec<SavedSlider> = moved
            .map(|moved| SavedSlider {
                key: moved.slider.key,
                old: moved.slider.reset,
                new: moved.value,
            })
            .collect();
        let wardrobe =
            self.document().wardrobe.clone().filter(|_| matches!(piece, PieceId::Stored(_)));
        self.writer.write(&self.spawner, SAVING, move |_| {
            let mut recipe = Recipe::clone(&read);
            for slider in &sliders {
                let is_for_body = scope == Scope::ThisBody || recipe.overrides(slider.key, &body);
                recipe.set(slider.key, slider.new, is_for_body.then_some(&body))?;
            }
            let expected = (if_changed == IfChanged::Ask).then_some(&*read);
            if wardrobe::save_recipe(&path, &recipe, expected)? == wardrobe::Saved::ChangedOnDisk {
                return Ok(Written::ChangedOnDisk(Writing::Recipe(piece, scope), path));
            }
            let read_back = match wardrobe {
                Some(root) => Reloaded {
                    wardrobe: Some(Ok(OpenWardrobe::read(&root)?)),
                    ..Reloaded::default()
                },
                None => Reloaded { files: Assets::read_files([path.clone()]), wardrobe: None },
            };
            Ok(Written::Recipe(Box::new(SavedRecipe { piece, path, sliders, read_back })))
        });
    }

    pub(super) fn finish_writes(&mut self) {
        while let Some(result) = self.writer.finished_write(&self.spawner) {
            match result {
                Ok(written) => self.take_in(written),
                Err(error) => {
                    self.stay();
                    self.notices.fail(&error);
                }
            }
        }
        if let Some(built) = self.writer.follow_build(&self.spawner) {
            self.finish_build(built);
        }
    }

    fn take_in(&mut self, written: Written) {
        match written {
            Written::Export(path, warnings) => self.say_written(&path, &warnings),
            Written::Stored(stored) => self.take_in_stored(*stored),
            Written::Piece { path, piece, document, losses } => {
                self.session.note_exported(&piece, &document);
                self.say_written(&path, &losses);
            }
            Written::Review { session, then, last_saved } => {
                if let Some(path) = session.path() {
                    self.note_recent(path);
                    self.notices.say(Level::Done, format!("Saved {}", path.display()));
                }
                if Arc::ptr_eq(&last_saved, self.writer.last_saved()) {
                    self.session = *session;
                }
                if let Some(leaving) = then {
                    self.ask_before(leaving);
                }
            }
            Written::Recipe(saved) => self.take_in_recipe(*saved),
            Written::ChangedOnDisk(writing, path) => {
                self.stay();
                self.dialog = Some(Dialog::ChangedOnDisk { writing, path });
            }
            Written::WardrobeReviews => self.reader.reload_wardrobe(WardrobeChange::Reviews),
            Written::Housekeeping(Some(error)) => self.notices.fail(&error),
            Written::Housekeeping(None) => {}
        }
    }

    /// The recipe now says what its sliders did. So the document no longer has to, and the documents
    /// that left a slider alone now have to say what it was.
    fn take_in_recipe(&mut self, saved: SavedRecipe) {
        let SavedRecipe { piece, path, sliders, read_back } = saved;
        self.reader.add(read_back, self.history.document(), &mut self.notices);
        let respell = |document: &mut Document, keeps_old_values: bool| {
            if !document.wears(&piece) {
                return;
            }
            let settings = document.settings.entry(piece.clone()).or_default();
            for slider in &sliders {
                match settings.slider(slider.key) {
                    None if keeps_old_values => settings.set_slider(slider.key, Some(slider.old)),
                    Some(value) if value == slider.new => settings.set_slider(slider.key, None),
                    _ => {}
                }
            }
        };
        let is_built_in = matches!(piece, PieceId::Kit(_));
        self.history.respell(|document| {
            respell(document, true);
            if is_built_in && document.wears(&piece) {
                document.replace_piece(&piece, &path);
            }
        });
        if is_built_in {
            self.view.select_when_shown(Some(PieceId::File(path.clone())));
        } else {
            respell(&mut self.session.saved, false);
            self.session.saved.tidy();
        }
        self.notices.say(Level::Done, format!("Saved {}", path.display()));
    }
}
