//! Carrying out commands, and saying why one cannot be.

use glam::Vec3;

use super::State;
use super::fitting::Aim;
use crate::Progress;
use crate::app::actions::Action;
use crate::app::command::Command;
use crate::app::dialog::{Dialog, Leaving, Writing, typed_path};
use crate::app::job::Activity;
use crate::app::notices::Level;
use crate::app::tools::Tool;
use crate::app::view::Side;
use crate::assemble::TestClips;
use crate::review::{BodyId, PieceId, WornKind};

impl State {
    pub fn apply(&mut self, command: Command) {
        let scale = self.body().map_or(1.0, |body| body.scale());
        if !command.is_incidental() {
            self.notices.clear_answers();
        }
        match command {
            Command::Do(action) => match self.why_not(action) {
                None => self.act(action),
                // With nothing to stop, Escape closes the card of a click or a spot.
                Some(_) if action == Action::Cancel => self.close_card(),
                Some(reason) => self.notices.say(Level::Hint, reason),
            },

            Command::Open(paths) => self.open(&paths),
            Command::SetRole(file, role) => self.set_role(&file, role),
            Command::SetBodySettings(file, settings) => self.set_body_settings(file, settings),
            Command::Close(file) => self.close(&file),

            Command::UseTestClips(is_on) => {
                let (verb, choice) =
                    if is_on { ("add", TestClips::Always) } else { ("drop", TestClips::Never) };
                self.edit(format!("{verb} the test clips"), |document| {
                    document.clip_picks.test_clips = Some(choice);
                });
            }
            Command::ChooseBody(body) => {
                self.edit(format!("change to {}", body.name()), |document| {
                    document.change_body(body)
                });
            }
            Command::ChooseHead(head) => {
                self.edit("change the head", |document| document.head = head)
            }
            Command::ChooseLook(look) => self.wear_look(&look),
            Command::Dye(colour) => {
                self.edit("dye the hair", |document| document.hair_colour = colour)
            }
            Command::SetTint(tint) => {
                self.edit_in_gesture("tint the skin".to_owned(), |document| document.tint = tint);
            }
            Command::PutOn(piece) => self.put_on(piece),
            Command::TakeOff(pieces) => self.take_off(&pieces),
            Command::Slide { piece, key, value } => self.slide(&piece, key, value),
            Command::SetSettings(piece, settings) => {
                self.edit_in_gesture(
                    format!("change the settings of {}", piece.name()),
                    |document| {
                        document.change_settings(&piece, |old| *old = *settings);
                    },
                );
            }
            Command::BrowseForOldBody => self.browser.pick_old_body(&self.spawner, &self.folder()),
            Command::ShareFitSettings(piece) => self.share_fit_settings(&piece),
            Command::Revert(piece) => self.revert(&[piece]),
            Command::SetRule(rule) => self.set_rule(&rule),
            Command::Excuse { clip, is_excused } => self.excuse(&clip, is_excused),

            Command::SetBrush(options) => self.tools.brush = options,
            Command::Dab { ray, is_reversed } => self.dab(ray, is_reversed),
            Command::Mend(remedy) => self.mend(remedy),
            Command::ClearStrokes(piece) => {
                self.edit(format!("clear the strokes on {}", piece.name()), |document| {
                    document.strokes_mut(&piece).clear();
                });
            }
            Command::ClearSavedStrokes(piece) => self.clear_saved_strokes(&piece),
            Command::SetGizmoMode(mode) => self.tools.gizmo_mode = mode,
            Command::Place(piece, placement) => self.place(&piece, &placement),
            Command::ChooseJoint(name) => self.tools.joint = Some(name),
            Command::SetHandPose(pose) => self.tools.hand_pose = pose,
            Command::KeepPose(name) => self.keep_pose(&name),
            Command::ForgetPose(name) => {
                self.edit(format!("forget the pose {name}"), |document| {
                    _ = document.poses.remove(&name)
                });
            }

            Command::PinNote(text) => self.pin_note(&text),
            Command::GoToNote(note) => self.go_to_note(*note),
            Command::RemoveNote(note) => self.remove_note(*note),

            Command::SaveSettings(piece, scope) => self.save_settings(piece, scope),
            Command::SaveLook(name) => self.save_look(&name),
            Command::FilterGrid(filter) => self.view.grid_filter = filter,
            Command::OpenCell(cell) => self.open_cell(&cell),
            Command::SignOff { piece, verdict, note } => self.sign_off(&piece, verdict, note),

            Command::Select(piece) => self.view.selected = piece,
            Command::ToggleHidden(surface) => self.toggle_hidden(surface),
            Command::SetMorph { name, weight } => self.view.hold_morph(name, weight),
            Command::Seek { clip, frame } => self.playhead.seek(clip, frame),
            Command::ChooseClip(clip) => self.playhead.choose(clip),
            Command::ChooseLevel(level) => {
                self.ghost = None;
                self.view.focused_spot = None;
                self.view.level = level;
            }
            Command::SetSpeed(speed) => self.playhead.speed = speed,
            Command::SetMeasure(measure) => self.view.measure = measure,
            Command::GoToSpot(id) => self.go_to_spot(&id),
            Command::Turn(by) => self.view.orbit.turn(by),
            Command::Pan(by) => {
                let bones = &self.pose.world_from_bone;
                let sum: Vec3 = bones.iter().map(|bone| Vec3::from(bone.translation)).sum();
                self.view.orbit.pan(by, sum / bones.len().max(1) as f32, scale);
            }
            Command::Zoom(factor) => self.view.orbit.zoom(factor, scale),
            Command::Click { ray, is_double } => self.click(ray, is_double),
            Command::CloseCard => self.close_card(),
            Command::ShowList(list) => self.view.list = list,
            Command::SetLayout(layout) => self.layout = layout,

            Command::SetDialog(dialog) => self.dialog = dialog,
            Command::Browse => match &self.dialog {
                Some(Dialog::Write { writing: Writing::Wardrobe, typed }) => {
                    self.browser.pick_output_folder(&self.spawner, &typed_path(typed));
                }
                Some(Dialog::Write { writing, typed }) => {
                    self.browser.pick_output(
                        &self.spawner,
                        &typed_path(typed),
                        writing.extension(),
                    );
                }
                _ => {}
            },
            Command::Write(writing, path) => self.write(writing, &path),
            Command::SaveRecipe(piece, scope) => self.save_recipe(piece, scope),
            Command::SaveAndLeave(leaving) => self.save_review(Some(leaving)),
            Command::Leave(leaving) => {
                self.leave(leaving);
                // Files may have changed while the question was open.
                self.reader.reload_all();
            }
            Command::Recover { keeps } => self.recover(keeps),
            Command::Dismiss(index) => self.notices.dismiss(index),
        }
    }

    /// Why an action is disabled, if it is.
    pub fn why_not(&self, action: Action) -> Option<&'static str> {
        use Action::*;
        let unless = |holds: bool, reason| (!holds).then_some(reason);
        let has_clips = self.body().is_some_and(|body| !body.clips().is_empty());
        let has_fit = self.shown().is_some_and(|shown| shown.before.is_some());
        let is_hair_selected = self.selected().is_some_and(|piece| piece.kind == WornKind::Hair);
        match action {
            Open | OpenWardrobe | OpenPath | OpenDemo | Reload | Quit | Help => None,
            Undo => unless(self.history.undo_label().is_some(), "There is nothing to undo."),
            Redo => unless(self.history.redo_label().is_some(), "There is nothing to redo."),
            Cancel => unless(self.can_cancel(), "Nothing that can be stopped is running."),
            Save | SaveAs | EditRule => None,
            Grid | Build | BuildBody | AddToWardrobe | SaveLook | Cell(_) | ApproveAndNext
                if self.wardrobe().is_none() =>
            {
                Some("Open a wardrobe first, or make one from the Wardrobe menu.")
            }
            AddToWardrobe => {
                unless(!self.document().files.is_empty(), "Open the files to add first.")
            }
            SaveLook => {
                let is_stored = |piece: &PieceId| matches!(piece, PieceId::Stored(_));
                let is_all_stored =
                    self.stored_body().is_some() && self.worn().iter().all(is_stored);
                unless(is_all_stored, "Add the open files to the wardrobe first.")
            }
            ApproveAndNext if self.view.shows_grid => {
                Some("Open a cell first; the full stop opens the next.")
            }
            ApproveAndNext => unless(
                self.selected().is_some_and(|piece| self.shows_built(&piece.id)),
                "Only the built piece can be signed off. Save any changes, then build.",
            ),
            NewWardrobe if self.wardrobe().is_some() => {
                Some("A wardrobe is open. Open the demo or a review to start another.")
            }
            ExportReport if self.view.shows_grid => None,
            Build | BuildBody if self.is_building() => Some("A build is running."),
            BuildBody => unless(
                matches!(self.document().body, Some(BodyId::Stored(_))),
                "This body is not the wardrobe's.",
            ),
            Grid | Build | Cell(_) => None,
            _ if self.shown().is_none() => Some("Open a body first."),
            SavePiece | FitPiece | TakeOff | Hide | Solo if self.selected().is_none() => {
                Some("Select a piece in the Worn list first.")
            }
            FitPiece | FitAsDrawn if is_hair_selected => {
                Some("Hair is built to the scalp, and is not fitted.")
            }
            FitPiece | FitAll | FitAsDrawn => {
                unless(self.fittable().next().is_some(), "Nothing worn can be fitted.")
            }
            Accept if self.spot().is_none() => Some("Go to a spot first."),
            Accept => unless(
                self.trusted_results(Side::After).is_some(),
                "Wait for the check to catch up.",
            ),
            ExportReport if self.pieces().is_empty() && self.wardrobe().is_none() => {
                Some("Nothing is worn.")
            }
            SavePiece | ExportSheet | ExportReport | ExportOutfit => self.why_not_export(),
            NewWardrobe => {
                unless(self.evaluator.is_current(), "Wait for the outfit to be dressed.")
            }
            Before | SideBySide | Heat => unless(has_fit, "Fit a piece first."),
            Play | Clip(_) => unless(has_clips, "This body has no clips; open a file of them."),
            Step(_) | ToStart | ToEnd => {
                unless(self.playhead.clip.is_some(), "The rest pose has one frame; choose a clip.")
            }
            Spot(_) => unless(!self.spots().is_empty(), "There are no spots."),
            _ => None,
        }
    }

    /// Whether a switch is on; none for an action that is no switch.
    pub fn is_on(&self, action: Action) -> Option<bool> {
        match action {
            Action::Accept => Some(self.spot().is_some_and(|spot| spot.accepted)),
            Action::Loop => Some(self.playhead.loops),
            Action::Use(tool) => Some(self.tools.tool == tool),
            Action::Overview => Some(self.layout.shows_overview),
            _ => self.view.is_on(action),
        }
    }

    fn act(&mut self, action: Action) {
        let selected: Vec<PieceId> =
            self.selected().map(|piece| piece.id.clone()).into_iter().collect();
        match action {
            Action::Open => self.browser.pick_files(&self.spawner, &self.folder()),
            Action::OpenWardrobe => self.browser.pick_wardrobe(&self.spawner, &self.folder()),
            Action::OpenPath => self.dialog = Some(Dialog::OpenPath(String::new())),
            Action::OpenDemo => self.ask_before(Leaving::ForDemo),
            Action::Reload => {
                self.inspector.resume();
                self.reader.reload_all();
            }
            Action::Save => self.save_review(None),
            Action::SaveAs => self.save_review_as(None),
            Action::SavePiece => {
                if let [piece] = &selected[..] {
                    self.save_piece_as(piece.clone());
                }
            }
            Action::ExportSheet => self.export_sheet(),
            Action::ExportReport => self.export_report(),
            Action::ExportOutfit => {
                let name = format!("{}-dressed", self.body().map_or("", |body| body.name()));
                self.ask_where(Writing::Outfit { masks: true }, "", &name);
            }
            Action::Quit => self.ask_to_quit(),

            Action::Undo => {
                self.begin_step();
                self.history.undo();
            }
            Action::Redo => {
                self.begin_step();
                self.history.redo();
            }
            Action::FitAsDrawn if selected.is_empty() => {
                self.ask_for_fit(&self.worn(), Aim::AsDrawn)
            }
            Action::FitAsDrawn => self.ask_for_fit(&selected, Aim::AsDrawn),
            Action::FitPiece => self.ask_for_fit(&selected, Aim::AsSet),
            Action::FitAll => self.ask_for_fit(&self.worn(), Aim::AsSet),
            Action::TakeOff => self.take_off(&selected),
            Action::Cancel => self.cancel(),
            Action::Accept => {
                if let Some(spot) = self.spot().cloned() {
                    self.toggle_accepted(spot);
                }
            }
            Action::Use(tool) => {
                self.tools.tool = tool;
                self.playhead.is_playing &= tool != Tool::Brush;
                self.view.probe = None;
            }
            Action::BrushSize(steps) => self.tools.brush.resize(steps),
            Action::Note => {
                self.playhead.is_playing = false;
                self.dialog = Some(Dialog::Note(String::new()));
            }
            Action::Overview => self.layout.shows_overview ^= true,
            Action::NewWardrobe => self.ask_where(Writing::Wardrobe, "", "wardrobe"),
            Action::AddToWardrobe => {
                if let Some(root) = self.document().wardrobe.clone() {
                    self.collect_into(root);
                }
            }
            Action::SaveLook => self.dialog = Some(Dialog::NameLook(String::new())),
            Action::Cell(by) => self.step_cell(by),
            Action::ApproveAndNext => self.approve_and_go_on(),
            Action::Build => self.build(None),
            Action::BuildBody => self.build(self.document().body.as_ref().map(BodyId::name)),
            Action::EditRule => self.dialog = Some(Dialog::Rule),
            Action::Help => self.dialog = Some(Dialog::Help),

            Action::Frame => self.frame_selection(),
            Action::Spot(by) => self.step_spot(by),
            Action::Loop => self.playhead.loops ^= true,
            _ => self.act_on_view(action),
        }
    }

    /// Carries out the actions that change only the frame on show, or how it is drawn.
    fn act_on_view(&mut self, action: Action) {
        let Some(body) = self.body().cloned() else { return self.view.toggle(action) };
        match action {
            Action::Play => self.playhead.toggle(&body),
            Action::Step(by) => self.playhead.step(&body, by),
            Action::ToStart => self.playhead.seek(self.playhead.clip.clone(), 0),
            Action::ToEnd => {
                self.playhead.seek(self.playhead.clip.clone(), self.playhead.last_frame(&body))
            }
            Action::Clip(by) => self.playhead.step_clip(&body, by),
            Action::Look(toward) => self.view.look(&body, toward),
            _ => self.view.toggle(action),
        }
    }

    /// The reading or writing that the status bar shows.
    pub fn activity(&self) -> Option<(Activity, &Progress)> {
        self.writer.activity().or(self.reader.activity())
    }

    fn can_cancel(&self) -> bool {
        match self.activity() {
            Some((activity, _)) => activity.can_cancel,
            None => !self.view.shows_grid && (self.is_fitting() || self.inspector.is_sweeping()),
        }
    }

    /// Stops the work that the status bar shows, and no other.
    fn cancel(&mut self) {
        if let Some((_, progress)) = self.activity() {
            progress.cancel();
        } else if self.is_fitting() {
            self.stop_fitting();
        } else {
            self.inspector.stop();
        }
    }
}
