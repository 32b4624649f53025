//! Opening files, reviews, wardrobes and the demo.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::State;
use crate::Result;
use crate::app::browser::{Answer, Purpose};
use crate::app::desktop;
use crate::app::dialog::{Dialog, Leaving};
use crate::app::notices::Level;
use crate::app::reader::{Opened, OpenedDocument, Reloaded};
use crate::app::session::Session;
use crate::assemble::TestClips;
use crate::formats::tidied;
use crate::outfit::HairColour;
use crate::review::{
    Assets, BodyId, Document, FileRole, History, OpenedFile, PieceId, is_review_path,
};
use crate::wardrobe::OpenWardrobe;
use crate::{Error, demo};

const DEMO_WEARS: [&str; 4] = ["shirt", "trousers", "shoe", "hair_part"];
/// This piece starts unfitted and with this ease, in millimetres, so that there is a poke to cure.
const DEMO_TIGHT_PIECE: &str = "trousers";
const DEMO_TIGHT_EASE: f32 = -2.0;
const DEMO_CLIP: &str = "walk_loop";
const DEMO_HINT: &str = "These trousers start too tight. Press Space to walk, and Down to go to the \
    worst spot. Then drag Let out, on the right, until the skin is gone.";
const DROP_HINT: &str = "Drop your own files here at any time.";

impl State {
    /// A review or a wardrobe replaces what is open. Any other files are added to it.
    pub(super) fn open(&mut self, paths: &[PathBuf]) {
        self.notices.clear_failures();
        let mut loose = Vec::new();
        for path in paths.iter().map(|path| tidied(path)) {
            if is_review_path(&path) {
                self.reader.open_document(&self.spawner, move || read_review(&path));
            } else if path.is_dir() {
                self.reader.open_document(&self.spawner, move || read_wardrobe(&path));
            } else if let Some(folder) = path.parent().filter(|_| path.ends_with("wardrobe.toml")) {
                let folder = folder.to_owned();
                self.reader.open_document(&self.spawner, move || read_wardrobe(&folder));
            } else if !self.open_stored(&path) {
                loose.push(path);
            }
        }
        if !loose.is_empty() {
            // A figure with clips that is dropped on a body with none is likely their mannequin.
            let model = self.document().body_file().and_then(|file| self.assets().model(file).ok());
            let lacks_clips = model.is_some_and(|model| model.clips.is_empty());
            let body = self.body().filter(|_| lacks_clips).cloned();
            self.reader.open_files(&self.spawner, loose, body);
        }
    }

    pub(super) fn finish_opening(&mut self) {
        while let Some(opened) =
            self.reader.finished(&self.spawner, self.history.document(), &mut self.notices)
        {
            match opened {
                Opened::Files(files) => self.add_files(files),
                Opened::Document(opened) => {
                    self.arriving = Some(opened);
                    self.ask_before(Leaving::ForOpened);
                }
            }
        }
    }

    fn add_files(&mut self, results: Vec<Result<OpenedFile>>) {
        let files: Vec<&OpenedFile> = results.iter().flatten().collect();
        if !files.is_empty() {
            self.wear_files(&files);
        }
        for error in results.iter().filter_map(|result| result.as_ref().err()) {
            self.notices.fail(error);
        }
    }

    fn wear_files(&mut self, files: &[&OpenedFile]) {
        // Files that no undo can reach any more are let go of here, before more are added.
        let reachable: BTreeSet<PathBuf> =
            self.history.documents().flat_map(Document::paths).collect();
        self.reader.keep_only(&reachable);
        let read = files.iter().map(|file| (file.path.clone(), Ok(file.asset.clone()))).collect();
        let read = Reloaded { files: read, wardrobe: None };
        self.reader.add(read, self.history.document(), &mut self.notices);

        // A new body comes bare. One piece takes off what fills its places, as from a picker, and
        // several that are named together are all worn.
        let has_body = files.iter().any(|file| file.role.is_body());
        let is_new_outfit = has_body && self.document().body.is_some();
        let pieces = files.iter().filter(|file| file.role == FileRole::Piece);
        let pieces: Vec<PieceId> = pieces.map(|file| PieceId::File(file.path.clone())).collect();
        let displaced = match &pieces[..] {
            [only] if !has_body => self.displaced_by(only),
            _ => Vec::new(),
        };
        self.edit("open files", |document| {
            if is_new_outfit {
                document.worn.clear();
                document.hair_colour = None;
            }
            if has_body {
                document.clip_picks.test_clips.get_or_insert(TestClips::IfNoOthers);
            }
            for piece in &displaced {
                document.take_off(piece);
            }
            for file in files {
                document.use_file(&file.path, file.role);
            }
        });
        if has_body || !pieces.is_empty() {
            self.view.select_when_shown(if has_body { None } else { pieces.last().cloned() });
        }
        self.view.shows_grid = false;
    }

    /// Replaces the document, and starts a new history. Whatever was unsaved has been asked about.
    pub(super) fn adopt(&mut self, opened: OpenedDocument) {
        let OpenedDocument { document, assets, session, recovered_from } = opened;
        if document.wardrobe != self.document().wardrobe {
            self.writer.cancel_build();
        }
        let recent = session.path().or(document.wardrobe.as_deref()).map(Path::to_owned);
        self.view.shows_grid =
            document.wardrobe.is_some() && session.file.is_none() && document == session.saved;
        self.view.start_afresh();
        self.notices.clear_passing();
        self.tools.drop_pose();
        self.known_places.clear();
        self.ghost = None;
        self.reader.replace_assets(assets);
        self.history = History::new(document);
        self.session = session;
        self.writer.forget_session();
        if let Some(slot) = recovered_from {
            self.take_over(slot);
        }
        if let Some(path) = recent {
            self.note_recent(&path);
        }
    }

    pub(super) fn open_demo(&mut self) {
        let tight = PieceId::Kit(DEMO_TIGHT_PIECE.to_owned());
        let mut document = Document {
            body: Some(BodyId::Demo(demo::BODIES[0].to_owned())),
            worn: DEMO_WEARS.map(|name| PieceId::Kit(name.to_owned())).into(),
            hair_colour: Some(HairColour::default()),
            ..Document::default()
        };
        document.change_settings(&tight, |settings| settings.ease = Some(DEMO_TIGHT_EASE));
        document.auto_fit_paused.insert(tight.clone());
        let session = Session::starting_from(&document);
        self.adopt(OpenedDocument {
            document,
            assets: Assets::default(),
            session,
            recovered_from: None,
        });
        self.playhead.seek(Some(DEMO_CLIP.to_owned()), 0);
        self.view.select_when_shown(Some(tight));
        let own_files = if desktop::takes_drops() { DROP_HINT } else { desktop::NO_DROPPING };
        self.notices.say(Level::Lesson, format!("{DEMO_HINT}\n\n{own_files}"));
    }

    /// Where dialogs start: beside the user's files, or else where Muslin was started.
    pub(super) fn folder(&self) -> PathBuf {
        let document = self.document();
        let file = (self.view.selected.as_ref().and_then(PieceId::file))
            .or(self.session.path())
            .or(document.body_file())
            .or(document.files.keys().next().map(PathBuf::as_path))
            .or(document.wardrobe.as_deref());
        file.and_then(Path::parent)
            .map(Path::to_owned)
            .or(std::env::current_dir().ok())
            .unwrap_or_default()
    }

    pub(super) fn finish_browsing(&mut self) {
        match self.browser.finished() {
            Some((Purpose::Open, Answer::Picked(paths))) => self.open(&paths),
            Some((Purpose::Open, Answer::NoDialog)) => {
                self.dialog = Some(Dialog::OpenPath(String::new()))
            }
            Some((Purpose::OldBody, Answer::Picked(paths))) => {
                if let (Some(piece), [path]) = (self.view.selected.clone(), &paths[..]) {
                    self.edit(format!("carry {} over", piece.name()), |document| {
                        document
                            .change_settings(&piece, |settings| settings.from = Some(tidied(path)));
                    });
                }
            }
            Some((Purpose::OldBody, Answer::NoDialog)) => {
                let text = "This desktop has no file dialog (xdg-desktop-portal). Open that body \
                    as well, and it will be in the list.";
                self.notices.say(Level::Hint, text);
            }
            Some((Purpose::Save, Answer::Picked(paths))) => {
                if let (Some(Dialog::Write { typed, .. }), [path]) = (&mut self.dialog, &paths[..])
                {
                    *typed = path.display().to_string();
                }
            }
            Some((Purpose::Save, Answer::NoDialog)) => {
                let text =
                    "This desktop has no file dialog (xdg-desktop-portal), so type the path.";
                self.notices.say(Level::Hint, text);
            }
            Some((_, Answer::Cancelled)) | None => {}
        }
    }

    /// The reviews and wardrobes that were opened or saved last, newest first.
    pub fn recent(&self) -> &[PathBuf] {
        self.storage.as_ref().map_or(&[], |storage| &storage.recent)
    }

    pub(super) fn note_recent(&mut self, path: &Path) {
        if let Some(storage) = &mut self.storage {
            self.writer.keep_house(&self.spawner, storage.note_recent(path));
        }
    }
}

fn read_review(path: &Path) -> Result<OpenedDocument> {
    let session = Session::read(path)?;
    let assets = Assets::for_document(&session.saved)?;
    Ok(OpenedDocument { document: session.saved.clone(), assets, session, recovered_from: None })
}

/// A wardrobe starts in its first look, or with none on its first body, bare.
fn read_wardrobe(folder: &Path) -> Result<OpenedDocument> {
    let open = Arc::new(OpenWardrobe::read(folder)?);
    let first_body = open.wardrobe.bodies().first().map(|body| BodyId::Stored(body.name.clone()));
    let first_body = first_body.ok_or_else(|| Error::file(folder, "has no body in bodies/"))?;
    let assets = Assets { wardrobe: Some(open), ..Assets::default() };
    // A look that cannot be worn is the gate's to refuse, and says why when it is chosen.
    let in_look = assets.looks().first().and_then(|look| assets.resolve_look(look).ok());
    let mut document =
        in_look.unwrap_or(Document { body: Some(first_body), ..Document::default() });
    document.wardrobe = Some(folder.to_owned());
    Ok(OpenedDocument {
        session: Session::starting_from(&document),
        document,
        assets,
        recovered_from: None,
    })
}
