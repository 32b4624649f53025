//! Reports from the window. Like sheets, they are made on another thread.

use std::path::PathBuf;

use super::State;
use crate::app::dialog::Writing;
use crate::app::job::Activity;
use crate::app::writer::Written;
use crate::formats::{file_name, stem};
use crate::report::{Chapter, HtmlReport};
use crate::wardrobe::Wardrobe;

const REPORTING: Activity = Activity { label: "Making the report", can_cancel: true };

impl State {
    pub(super) fn export_report(&mut self) {
        let root = self
            .document()
            .wardrobe
            .as_deref()
            .filter(|_| self.view.shows_grid || self.pieces().is_empty());
        let name = match root {
            Some(root) => file_name(root).to_string(),
            None => self.body().map_or("", |body| body.name()).to_owned(),
        };
        self.ask_where(
            Writing::Report { is_of_wardrobe: root.is_some() },
            "",
            &format!("{name}-report"),
        );
    }

    pub(super) fn write_report(&mut self, is_of_wardrobe: bool, path: PathBuf) {
        if let Some(root) = self.document().wardrobe.clone().filter(|_| is_of_wardrobe) {
            return self.writer.write(&self.spawner, REPORTING, move |progress| {
                let wardrobe = Wardrobe::open(root)?;
                let report =
                    HtmlReport::of_wardrobe(&wardrobe, |look| wardrobe.dress(look), progress)?;
                Ok(Written::Export(path.clone(), report.save(&path)?))
            });
        }
        let Some(shown) = self.shown() else { return };
        // The outfit on show is at one level of detail, and the report is of them all.
        let mut evaluated = shown.evaluated.clone();
        evaluated.outfit = shown.every_level.clone();
        let tint = shown.document.tint;
        let cache = self.evaluator.cache().clone();
        let title =
            self.session.path().map_or_else(|| evaluated.outfit.body().name().to_owned(), stem);
        self.writer.write(&self.spawner, REPORTING, move |progress| {
            let before = evaluated
                .before_fits(&cache)?
                .map(|(before, _)| evaluated.dressed_in(&before, tint));
            let chapter = Chapter::new(
                &title,
                evaluated.dressed_in(&evaluated.outfit, tint),
                before,
                progress,
            )?;
            Ok(Written::Export(
                path.clone(),
                HtmlReport::of_outfit(&chapter, progress)?.save(&path)?,
            ))
        });
    }
}
