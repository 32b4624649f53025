//! A seeded walk of edits, undo, reloads, saves and reopenings, with jobs that end in any order.
//!
//! Two things are held after every step. The document has each choice that a separate, simple record
//! of the choices has. And any verdict on show is the one that a fresh evaluation and check give.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::*;
use crate::review::{Assets, Cache, Document, evaluate_with_fits};
use crate::{Progress, check};

const SEEDS: u64 = 4;
const STEPS: usize = 70;

const BODIES: [&str; 2] = ["limb.glb", "twin.glb"];
const PIECES: [&str; 2] = ["sleeve.glb", "coat.glb"];

/// What the reviewer has chosen, kept with no help from the code under test.
#[derive(Debug, Clone, PartialEq)]
struct Choices {
    body: &'static str,
    worn: Vec<&'static str>,
    layers: BTreeMap<&'static str, u8>,
    /// Each body, with a piece that is fitted on it.
    fitted: BTreeSet<(&'static str, &'static str)>,
    limit_mm: f32,
    excuses_bend: bool,
}

impl Choices {
    fn of(document: &Document, files: &Files) -> Self {
        let body_id = |name: &str| BodyId::File(files.path(name));
        let name_of = |piece: &PieceId| PIECES.into_iter().find(|name| files.piece(name) == *piece);
        let rule = document.rule.over(check::Options::default());
        let mut fitted = BTreeSet::new();
        for key in document.fits.keys() {
            let body = BODIES.into_iter().find(|name| body_id(name) == key.body);
            fitted.insert((body.unwrap(), name_of(&key.piece).unwrap()));
        }
        let layer_of = |name| Some((name, document.settings_of(&files.piece(name)).layer?));
        Self {
            body: BODIES.into_iter().find(|name| document.body == Some(body_id(name))).unwrap(),
            worn: document.worn.iter().map(|piece| name_of(piece).unwrap()).collect(),
            layers: PIECES.into_iter().filter_map(layer_of).collect(),
            fitted,
            limit_mm: rule.limit_mm,
            excuses_bend: rule.excused_clips == ["bend"],
        }
    }
}

/// The report that a document has with some assets.
struct Truth {
    document: Document,
    report: check::Report,
}

impl Truth {
    fn of(document: &Document, assets: &Assets) -> Self {
        let progress = Progress::default();
        let evaluated = evaluate_with_fits(document, assets, &Cache::default(), &progress).unwrap();
        let report = check::check(&evaluated.outfit, &evaluated.rule, &progress).unwrap();
        Self { document: document.clone(), report }
    }

    fn standing(&self) -> Standing {
        self.report.verdict.into()
    }
}

struct Walk {
    files: Files,
    window: ByHand,
    random: fastrand::Rng,
    choices: Choices,
    undone: Vec<Choices>,
    earlier: Vec<Choices>,
    /// The last truth that was worked out, with the assets that it was for.
    truth: Option<(Arc<Assets>, Truth)>,
    verdicts_seen: Vec<Standing>,
}

impl Walk {
    fn new(seed: u64) -> Self {
        let files = Files::new();
        files.write("twin.glb", &files::body());
        files.write("coat.glb", &files::sleeve(-0.03));
        let mut window = ByHand::with(&files, &["twin.glb"]);
        window.open(&files, &["limb.glb", "moves.glb", "sleeve.glb", "coat.glb"]);
        // Pieces on different layers never take each other off.
        for (name, layer) in [("sleeve.glb", 0), ("coat.glb", 2)] {
            let settings =
                crate::assemble::PieceSettings { layer: Some(layer), ..Default::default() };
            window.send_and_settle(Command::SetSettings(files.piece(name), Box::new(settings)));
        }
        window.save_as(&files.path("walk.muslin"));
        let window = ByHand::with(&files, &["walk.muslin"]);
        Self {
            choices: Choices::of(window.state.document(), &files),
            files,
            window,
            random: fastrand::Rng::with_seed(seed),
            undone: Vec::new(),
            earlier: Vec::new(),
            truth: None,
            verdicts_seen: Vec::new(),
        }
    }

    /// Sends a command that makes a change, and records that change.
    fn edit(&mut self, command: Command, change: impl FnOnce(&mut Choices)) {
        self.earlier.push(self.choices.clone());
        self.undone.clear();
        change(&mut self.choices);
        self.window.send(command);
    }

    fn step(&mut self) {
        let name = self.random.choice(PIECES).unwrap();
        let piece = self.files.piece(name);
        let body = self.choices.body;
        match self.random.usize(..12) {
            0 if self.choices.worn.contains(&name) => {
                self.edit(Command::TakeOff(vec![piece]), |choices| {
                    choices.worn.retain(|&worn| worn != name)
                });
            }
            0 | 1 if !self.choices.worn.contains(&name) => {
                self.edit(Command::PutOn(piece), |choices| choices.worn.push(name));
            }
            0..=2 => self.fit_or_revert(name),
            3 => {
                let other = BODIES.into_iter().find(|&other| other != body).unwrap();
                let command = Command::ChooseBody(BodyId::File(self.files.path(other)));
                self.edit(command, |choices| choices.body = other);
            }
            4 => self.change_rule(),
            5 => {
                let layer = self.choices.layers[name] ^ 1;
                let mut settings = self.window.state.document().settings_of(&piece);
                settings.layer = Some(layer);
                let command = Command::SetSettings(piece, Box::new(settings));
                self.edit(command, |choices| _ = choices.layers.insert(name, layer));
            }
            6 | 7 => {
                self.window.send(Command::Do(Action::Undo));
                if let Some(earlier) = self.earlier.pop() {
                    self.undone.push(std::mem::replace(&mut self.choices, earlier));
                }
            }
            8 => {
                self.window.send(Command::Do(Action::Redo));
                if let Some(undone) = self.undone.pop() {
                    self.earlier.push(std::mem::replace(&mut self.choices, undone));
                }
            }
            9 => {
                let depth = self.random.choice([0.009, 0.012, -0.01]).unwrap();
                self.files.write("sleeve.glb", &files::sleeve(depth));
                self.window.send(Command::Do(Action::Reload));
            }
            10 => self.window.send(Command::Do(Action::Save)),
            _ => self.save_and_reopen(),
        }
    }

    fn fit_or_revert(&mut self, name: &'static str) {
        let piece = self.files.piece(name);
        let on_body = (self.choices.body, name);
        // The buttons are there only for a piece that is on show.
        if !self.window.state.pieces().iter().any(|worn| worn.id == piece)
            || !self.choices.worn.contains(&name)
        {
            return;
        }
        if self.choices.fitted.contains(&on_body) {
            self.edit(Command::Revert(piece), |choices| _ = choices.fitted.remove(&on_body));
        } else {
            self.window.send(Command::Select(Some(piece)));
            self.edit(Command::Do(Action::FitPiece), |choices| _ = choices.fitted.insert(on_body));
        }
    }

    fn change_rule(&mut self) {
        let mut rule = self.window.state.rule();
        if self.random.bool() {
            rule.limit_mm = if self.choices.limit_mm == 10.0 { 3.0 } else { 10.0 };
        } else {
            rule.excused_clips =
                if self.choices.excuses_bend { Vec::new() } else { vec!["bend".to_owned()] };
        }
        self.edit(Command::SetRule(Box::new(rule.clone())), |choices| {
            choices.limit_mm = rule.limit_mm;
            choices.excuses_bend = rule.excused_clips == ["bend"];
        });
    }

    fn save_and_reopen(&mut self) {
        self.window.act(Action::Save);
        assert!(self.window.unsaved().is_empty());
        self.require_settled_truth();
        let saved = self.window.state.document().clone();
        self.window = ByHand::with(&self.files, &["walk.muslin"]);
        assert_eq!(*self.window.state.document(), saved);
        self.earlier.clear();
        self.undone.clear();
    }

    /// Holds that no choice is lost, and that no verdict on show is stale.
    fn require_sound(&mut self) {
        let state = &self.window.state;
        assert_eq!(Choices::of(state.document(), &self.files), self.choices);
        let is_verdict = |standing: &Standing| {
            matches!(standing, Standing::Passes | Standing::NeedsLook | Standing::Fails)
        };
        let Some(standing) = self.window.standing().filter(is_verdict) else { return };
        let assets = state.reader.assets();
        self.truth.take_if(|(known, truth)| {
            !Arc::ptr_eq(known, assets) || truth.document != *state.document()
        });
        let (_, truth) =
            self.truth.get_or_insert_with(|| (assets.clone(), Truth::of(state.document(), assets)));
        assert_eq!(standing, truth.standing());
        self.verdicts_seen.push(standing);
    }

    /// Holds that a settled window shows what the files on disk come to, spot for spot.
    fn require_settled_truth(&mut self) {
        self.window.settle();
        let document = self.window.state.document();
        if !document.worn.is_empty() {
            let truth = Truth::of(document, &Assets::for_document(document).unwrap());
            assert_eq!(self.window.standing(), Some(truth.standing()));
            assert_eq!(self.window.state.spots(), truth.report.spots);
        }
    }
}

#[test]
fn no_walk_loses_a_choice_or_shows_a_stale_verdict() {
    let mut verdicts_seen = Vec::new();
    for seed in 0..SEEDS {
        let mut walk = Walk::new(seed);
        for step in 0..STEPS {
            println!("seed {seed}, step {step}, from {:?}", walk.choices);
            walk.step();
            walk.require_sound();
            for _ in 0..walk.random.usize(..7) {
                if walk.window.waiting_count() > 0 {
                    walk.window.run(walk.random.usize(..walk.window.waiting_count()));
                    walk.require_sound();
                }
            }
        }
        walk.require_settled_truth();
        verdicts_seen.append(&mut walk.verdicts_seen);
    }
    assert!(verdicts_seen.contains(&Standing::Passes) && verdicts_seen.contains(&Standing::Fails));
}
