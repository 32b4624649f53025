//! Carrying out commands, and saying why one cannot be.

use glam::Vec3;

use super::view::Compare;
use super::{BodyKey, Dialog, Key, Level, Scope, State, Use};
use crate::app::actions::Action;
use crate::app::command::Command;
use crate::render::{Camera, Shading, Wrinkling};

impl State {
    pub fn apply(&mut self, command: Command) {
        let scale = self.body().map_or(1.0, |body| body.scale());
        match command {
            Command::Do(action) => match self.why_not(action) {
                None => self.act(action),
                Some(_) if action == Action::Cancel => self.view.probe = None,
                Some(reason) => self.notify(Level::Hint, reason),
            },

            Command::Open(paths) => self.open(paths),
            Command::OpenAs(path, role) => self.open_as(path, role, None),
            Command::SetSkin(path, skin) => self.open_as(path, Use::Dressed, Some(skin)),
            Command::Close(path) => self.close(&path),

            Command::ChooseBody(body) => self
                .edit(format!("change to {}", body.name()), |plan, library| {
                    plan.change_body(body, library)
                }),
            Command::ChooseHead(head) => self.edit("change the head", |plan, _| plan.head = head),
            Command::ChooseLook(look) => self.wear_look(&look),
            Command::Dye(colour) => self.edit("dye the hair", |plan, _| plan.hair_colour = colour),
            Command::OpenCell(cell) => self.open_cell(&cell),
            Command::SignOff(key, verdict, note) => self.sign_off(&key, verdict, note),
            Command::PutOn(key) => {
                self.view.selected = Some(key.clone());
                self.edit(format!("put on {}", key.name()), |plan, library| {
                    plan.put_on(key, library)
                });
            }
            Command::TakeOff(keys) => {
                let names: Vec<String> = keys.iter().map(Key::name).collect();
                self.edit(format!("take off {}", names.join(", ")), |plan, _| {
                    plan.worn.retain(|key| !keys.contains(key))
                });
            }
            Command::Select(key) => self.view.selected = key,
            Command::ToggleHidden(part) => self.view.toggle_hidden(part),
            Command::Slide(key, dial, value) => self.slide(key, dial, value),
            Command::SetPlace(key, place) => {
                self.edit(format!("move {} to {place}", key.name()), |plan, _| {
                    let work = plan.work_on(&key);
                    work.slot = Some(place.slot.clone());
                    work.places = Some(vec![place]);
                })
            }
            Command::SetPlacing(key, placing) => self
                .edit(format!("place {}", key.name()), |plan, _| {
                    plan.work_on(&key).placing = placing
                }),
            Command::DropFit(key) => self.drop_fit(&key),
            Command::SetFitOptions(options) => self.fit_options = options,
            Command::SetRule(rule) => self.rule = rule,
            Command::SetMorph(name, 0.0) => _ = self.view.morphs.remove(&name),
            Command::SetMorph(name, weight) => _ = self.view.morphs.insert(name, weight),
            Command::SetTint(tint) => self.view.tint = tint,

            Command::Seek(clip, frame) => self.playhead.seek(clip, frame),
            Command::ChooseClip(clip) => self.choose_clip(clip),
            Command::SetSpeed(speed) => self.playhead.speed = speed,
            Command::SetMeasure(measure) => self.view.measure = measure,
            Command::GoToSpot(id) => self.go_to_spot(&id),

            Command::Turn(by) => self.view.orbit.turn(by),
            Command::Pan(by) => {
                let bones = &self.pose.world_from_bone;
                let middle = bones.iter().map(|bone| Vec3::from(bone.translation)).sum::<Vec3>()
                    / bones.len().max(1) as f32;
                self.view.orbit.pan(by, middle, scale);
            }
            Command::Zoom(factor) => self.view.orbit.zoom(factor, scale),
            Command::Click(ray, is_double) => self.click(ray, is_double),
            Command::CloseProbe => self.view.probe = None,

            Command::SetDialog(dialog) => self.dialog = dialog,
            Command::Browse => self.browse_to_save(),
            Command::Write(writing, path) => self.write(writing, path),
            Command::SaveRecipe(key, scope) => self.save_recipe(key, scope),
            Command::Leave(leaving) => self.leave(leaving),
            Command::Dismiss(index) => {
                _ = (index < self.notices.len()).then(|| self.notices.remove(index))
            }
        }
    }

    fn choose_clip(&mut self, clip: Option<String>) {
        let was_playing = self.playhead.is_playing;
        self.playhead.seek(clip, 0);
        self.playhead.is_playing = was_playing;
    }

    /// Why an action is disabled, if it is.
    pub fn why_not(&self, action: Action) -> Option<&'static str> {
        use Action::*;
        let unless = |holds: bool, reason| (!holds).then_some(reason);
        let has_clips = self.body().is_some_and(|body| !body.clips().is_empty());
        let has_fit = self.dressed.as_ref().is_some_and(|dressed| dressed.before.is_some());
        match action {
            Open | OpenWardrobe | OpenPath | OpenDemo | Reload | Quit | Help | EditRule => None,
            Undo => unless(!self.history.undo.is_empty(), "There is nothing to undo."),
            Redo => unless(!self.history.redo.is_empty(), "There is nothing to redo."),
            Cancel => unless(self.can_cancel(), "Nothing is running."),
            Grid | Build | BuildBody if self.library.stock.is_none() => {
                Some("Open a wardrobe first.")
            }
            Build | BuildBody if self.is_building() => Some("A build is running."),
            BuildBody => unless(
                matches!(self.plan.body, Some(BodyKey::Stored(_))),
                "This body is not the wardrobe's.",
            ),
            Grid | Build => None,
            _ if self.dressed.is_none() => Some("Open a body first."),
            Save | SavePiece | FitPiece | TakeOff | Hide | Solo if self.selected().is_none() => {
                Some("Select a piece in the Worn list first.")
            }
            FitAll if !self.plan.worn.iter().any(Key::can_be_fitted) => {
                Some("Nothing worn can be fitted.")
            }
            FitPiece if !self.view.selected.as_ref().is_some_and(Key::can_be_fitted) => {
                Some("Hair is built to the scalp, and is not fitted.")
            }
            Accept => unless(self.spot().is_some(), "Go to a spot first."),
            FitPiece | FitAll => unless(
                self.fitting.as_ref().is_none_or(|fitting| fitting.is_settling),
                "A fit is running.",
            ),
            SavePiece | ExportSheet | ExportOutfit => {
                unless(!self.is_dressing() && self.fitting.is_none(), "Wait for the fit to finish.")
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
        let view = &self.view;
        let style = self.view.style;
        Some(match action {
            Action::Orthographic => view.orbit.goal().orthographic,
            Action::Clay => style.shading == Shading::Clay,
            Action::LoudSkin => style.loud_skin,
            Action::XRay => style.x_ray,
            Action::Wireframe => style.wireframe,
            Action::Marks => !view.hides_marks,
            Action::Masks => style.masks,
            Action::Wrinkles => style.wrinkles == Wrinkling::On,
            Action::Channels => style.wrinkles == Wrinkling::Channels,
            Action::Solo => view.is_solo,
            Action::Grid => view.shows_grid,
            Action::Accept => self.spot().is_some_and(|spot| spot.accepted),
            Action::Before => view.compare == Compare::Before,
            Action::SideBySide => view.compare == Compare::SideBySide,
            Action::Heat => view.shows_heat,
            Action::Loop => self.playhead.loops,
            _ => return None,
        })
    }

    fn act(&mut self, action: Action) {
        let selected = self.selected().map(|(key, _)| key.clone());
        let on = self.is_on(action) == Some(false);
        let view = &mut self.view;
        match action {
            Action::Open => self.browse_to_open(false),
            Action::OpenWardrobe => self.browse_to_open(true),
            Action::OpenPath => self.dialog = Some(Dialog::OpenPath(String::new())),
            Action::OpenDemo => self.open_demo(),
            Action::Reload => {
                self.inspection.resume();
                self.reload(None);
            }
            Action::Save if selected.as_ref().is_some_and(Key::is_grown) => {
                selected.into_iter().for_each(|key| self.save_recipe(key, Scope::AsItIs))
            }
            Action::Save | Action::SavePiece => {
                selected.into_iter().for_each(|key| self.offer_piece(key))
            }
            Action::ExportSheet => self.offer_sheet(),
            Action::ExportOutfit => self.offer_outfit(),
            Action::Quit => _ = self.may_close().then(|| self.quit()),

            Action::Undo | Action::Redo => {
                self.remember_curve();
                self.history.travel(&mut self.plan, action == Action::Undo);
                self.revision += 1;
            }
            Action::FitPiece => self.ask_for_fit(selected.into_iter().collect()),
            Action::FitAll => self.ask_for_fit(self.plan.worn.clone()),
            Action::TakeOff => self.apply(Command::TakeOff(selected.into_iter().collect())),
            Action::Cancel => self.cancel(),
            Action::Accept => self.spot().cloned().into_iter().for_each(|spot| self.accept(spot)),
            Action::Grid => view.shows_grid = on,
            Action::Build => self.build(None),
            Action::BuildBody => self.build(self.plan.body.as_ref().map(BodyKey::name)),
            Action::EditRule => self.dialog = Some(Dialog::Rule),
            Action::Help => self.dialog = Some(Dialog::Help),

            Action::Frame => self.frame_selection(),
            Action::Look(toward) => self.look(toward),
            Action::Orthographic => {
                view.orbit.jump_to(Camera { orthographic: on, ..view.orbit.goal() })
            }
            Action::Clay => view.style.shading = if on { Shading::Clay } else { Shading::Textured },
            Action::LoudSkin => view.style.loud_skin = on,
            Action::XRay => view.style.x_ray = on,
            Action::Wireframe => view.style.wireframe = on,
            Action::Marks => view.hides_marks = !on,
            Action::Masks => view.style.masks = on,
            Action::Wrinkles => {
                view.style.wrinkles = if on { Wrinkling::On } else { Wrinkling::Off }
            }
            Action::Channels => {
                view.style.wrinkles = if on { Wrinkling::Channels } else { Wrinkling::On }
            }
            Action::Hide => view.toggle_hidden(selected),
            Action::Solo => view.is_solo = on,
            Action::ShowAll => (view.hidden, view.is_solo) = (Vec::new(), false),
            Action::Before => view.compare = if on { Compare::Before } else { Compare::Off },
            Action::SideBySide => {
                view.compare = if on { Compare::SideBySide } else { Compare::Off }
            }
            Action::Heat => view.shows_heat = on,

            Action::Loop => self.playhead.loops = on,
            Action::Spot(by) => self.step_spot(by),
            Action::Play | Action::Step(_) | Action::ToStart | Action::ToEnd | Action::Clip(_) => {
                self.transport(action)
            }
        }
    }

    fn transport(&mut self, action: Action) {
        let Some(body) = self.body().cloned() else { return };
        let playhead = &mut self.playhead;
        match action {
            Action::Step(by) => playhead.step(&body, by),
            Action::ToStart => playhead.seek(playhead.clip.clone(), 0),
            Action::ToEnd => playhead.seek(playhead.clip.clone(), playhead.last_frame(&body)),
            Action::Clip(by) => {
                // The rest pose comes first in the ring.
                let now = playhead.clip_of(&body).map_or(0, |clip| clip as isize + 1);
                let next = (now + by).rem_euclid(body.clips().len() as isize + 1) as usize;
                self.choose_clip(next.checked_sub(1).map(|clip| body.clips()[clip].name.clone()));
            }
            _ => playhead.toggle(&body),
        }
    }

    fn can_cancel(&self) -> bool {
        self.fitting.is_some()
            || self.inspection.is_sweeping()
            || self.errands.iter().any(|errand| errand.label.is_some())
    }

    /// Stops the work that the status bar shows, and no other.
    fn cancel(&mut self) {
        if let Some(index) = self.errands.iter().position(|errand| errand.label.is_some()) {
            self.errands.remove(index);
            // A build that is stopped keeps what it finished.
            self.refresh_grid();
        } else if self.fitting.is_some() {
            self.stop_fitting();
        } else {
            self.inspection.stop();
        }
    }
}
