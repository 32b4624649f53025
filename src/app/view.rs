//! How the outfit is looked at. None of it is undone, and none of it changes a verdict.

use std::collections::{BTreeMap, BTreeSet};
use std::f32::consts::{FRAC_PI_2, PI};

use glam::Vec3;

use super::actions::{Action, Toward};
use super::orbit::Orbit;
use crate::check::{Spot, Tally};
use crate::findings::{Note, Probe};
use crate::fingerprint::ContentHash;
use crate::geometry::Bounds;
use crate::outfit::{Body, Stuff};
use crate::render::scene::front_yaw;
use crate::render::{Camera, Shading, Style, Wrinkling};
use crate::review::{Evaluated, PieceId};
use crate::wardrobe::{Cell, Status};

/// A body is first seen from a little to one side and above, with room for the viewport's buttons.
const FIRST_YAW: f32 = 0.45;
const FIRST_PITCH: f32 = 0.1;
const FRAMING_MARGIN: f32 = 1.28;

/// A double-click brings the eye this much of the way in, but no nearer than a close-up needs.
const FOCUS_ZOOM: f32 = 0.55;
const FOCUS_DISTANCE: f32 = 0.7;

/// What the timeline plots.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Measure {
    #[default]
    Points,
    Depth,
    Area,
    Layers,
    Holes,
    Strain,
}

impl Measure {
    pub const ALL: [Self; 6] =
        [Self::Points, Self::Depth, Self::Area, Self::Layers, Self::Holes, Self::Strain];

    pub fn label(self) -> &'static str {
        match self {
            Self::Points => "Points",
            Self::Depth => "Depth",
            Self::Area => "Area",
            Self::Layers => "Layers",
            Self::Holes => "Holes",
            Self::Strain => "Strain",
        }
    }

    pub fn tip(self) -> &'static str {
        match self {
            Self::Points => "Skin points showing through each piece, at any depth",
            Self::Depth => "The deepest of them, in mm, against the limit",
            Self::Area => "Skin showing through each piece, in cm², against the limit",
            Self::Layers => "Lower pieces showing through each piece, in cm²",
            Self::Holes => "Masked skin points that can be seen",
            Self::Strain => "Edges that are stretched or creased more than the skin beneath",
        }
    }

    pub fn of(self, tally: &Tally) -> f32 {
        match self {
            Self::Points => tally.proud as f32,
            Self::Depth => tally.deepest_mm,
            Self::Area => tally.area_cm2,
            Self::Layers => tally.layer_area_cm2,
            Self::Holes => tally.holes as f32,
            Self::Strain => (tally.stretched + tally.creased) as f32,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    /// The outfit with every piece as it was before its fit.
    Before,
    After,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Compare {
    #[default]
    Off,
    Before,
    SideBySide,
}

/// The spot last gone to. It has a ring for as long as the check finds it.
pub(super) struct FocusedSpot {
    pub id: String,
    /// The clip and the frame in which it is worst.
    pub clip: Option<String>,
    pub frame: usize,
    /// Where it is in that frame, once the camera has found it.
    pub position: Option<Vec3>,
}

/// Where the camera is to go once the outfit of a cell or a note is on show.
#[derive(Clone)]
pub(super) enum PendingFocus {
    Piece,
    Spot(Box<Spot>),
    Note(Box<Note>),
}

/// Which cells of a wardrobe's grid are shown and stepped through.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct GridFilter {
    pub status: Option<Status>,
    /// Words that must each be in the name of the cell's piece, slot or body.
    pub words: String,
    pub only_clashes: bool,
}

impl GridFilter {
    pub fn lets_through(&self, cell: &Cell, slot: &str) -> bool {
        let names = format!("{} {slot} {}", cell.piece, cell.body).to_lowercase();
        self.status.is_none_or(|status| cell.status() == status)
            && (!self.only_clashes || !cell.clashes.is_empty())
            && self.words.to_lowercase().split_whitespace().all(|word| names.contains(word))
    }
}

/// The lists at the foot of the right panel.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum List {
    #[default]
    Spots,
    Clips,
    Notes,
}

#[derive(Default)]
pub(super) struct View {
    pub orbit: Orbit,
    pub style: Style,
    pub hides_marks: bool,
    pub shows_heat: bool,
    pub shows_strain: bool,
    /// Whether the specks are listed one by one.
    pub shows_specks: bool,
    pub shows_grid: bool,
    pub grid_filter: GridFilter,
    pub list: List,
    pub compare: Compare,
    pub measure: Measure,
    /// The level of detail on show. The outfit is shown at the nearest that it has.
    pub level: u8,
    pub selected: Option<PieceId>,
    /// Whether to select a piece of the next outfit, if none is selected by then.
    wants_selection: bool,
    pub hides_body: bool,
    pub hidden: BTreeSet<PieceId>,
    /// Whether the selected piece is shown as the only one worn.
    pub is_solo: bool,
    pub focused_spot: Option<FocusedSpot>,
    pub pending_focus: Option<PendingFocus>,
    /// What the last click landed on, with the key of the outfit that was clicked.
    pub probe: Option<(ContentHash, Probe)>,
    /// Morph targets held at a weight, by name.
    pub morphs: BTreeMap<String, f32>,
}

impl View {
    pub fn shows(&self, piece: &PieceId) -> bool {
        match &self.selected {
            Some(selected) if self.is_solo => piece == selected,
            _ => !self.hidden.contains(piece),
        }
    }

    pub fn toggle_hidden(&mut self, piece: PieceId) {
        let was_shown = self.shows(&piece);
        self.is_solo = false;
        if was_shown {
            self.hidden.insert(piece);
        } else {
            self.hidden.remove(&piece);
        }
    }

    /// At weight 0 the target is left to the clip.
    pub fn hold_morph(&mut self, name: String, weight: f32) {
        self.morphs.insert(name, weight);
        self.morphs.retain(|_, weight| *weight != 0.0);
    }

    /// Selects a piece that is about to be put on, or with none whichever of them comes first.
    pub fn select_when_shown(&mut self, piece: Option<PieceId>) {
        self.wants_selection = piece.is_none();
        self.selected = piece;
    }

    /// Drops what was about another document. The way of drawing stays.
    pub fn start_afresh(&mut self) {
        self.select_when_shown(None);
        self.show_all();
        self.forget_body();
        self.pending_focus = None;
        self.grid_filter = GridFilter::default();
    }

    /// Drops what was about another body.
    pub fn forget_body(&mut self) {
        self.focused_spot = None;
        self.probe = None;
        self.morphs.clear();
    }

    /// Keeps the selection on a piece that is worn, and drops a click on an earlier outfit.
    pub fn follow_outfit(&mut self, evaluated: &Evaluated) {
        self.probe.take_if(|(clicked, _)| *clicked != evaluated.outfit_key);
        match &self.selected {
            Some(piece) if !evaluated.worn.contains(piece) => {
                self.selected = evaluated.worn.last().cloned()
            }
            None if self.wants_selection => {
                let first =
                    evaluated.pieces.iter().find(|piece| piece.current().wear.stuff != Stuff::Held);
                self.selected = first.map(|piece| piece.id.clone());
            }
            _ => {}
        }
        self.wants_selection = false;
    }

    fn show_all(&mut self) {
        self.hides_body = false;
        self.hidden.clear();
        self.is_solo = false;
    }

    /// Whether a switch of the view is on; none for any other action.
    pub fn is_on(&self, action: Action) -> Option<bool> {
        Some(match action {
            Action::Orthographic => self.orbit.goal().orthographic,
            Action::Clay => self.style.shading == Shading::Clay,
            Action::LoudSkin => self.style.loud_skin,
            Action::XRay => self.style.x_ray,
            Action::Wireframe => self.style.wireframe,
            Action::Marks => !self.hides_marks,
            Action::Masks => self.style.masks,
            Action::Wrinkles => self.style.wrinkles == Wrinkling::On,
            Action::Channels => self.style.wrinkles == Wrinkling::Channels,
            Action::Solo => self.is_solo,
            Action::Grid => self.shows_grid,
            Action::Before => self.compare == Compare::Before,
            Action::SideBySide => self.compare == Compare::SideBySide,
            Action::Heat => self.shows_heat,
            Action::Strain => self.shows_strain,
            Action::Specks => self.shows_specks,
            _ => return None,
        })
    }

    /// Flips a switch of the view, or hides or shows pieces.
    pub fn toggle(&mut self, action: Action) {
        let on = self.is_on(action) == Some(false);
        match action {
            Action::Orthographic => {
                self.orbit.jump_to(Camera { orthographic: on, ..self.orbit.goal() })
            }
            Action::Clay => self.style.shading = if on { Shading::Clay } else { Shading::Textured },
            Action::LoudSkin => self.style.loud_skin = on,
            Action::XRay => self.style.x_ray = on,
            Action::Wireframe => self.style.wireframe = on,
            Action::Marks => self.hides_marks = !on,
            Action::Masks => self.style.masks = on,
            Action::Wrinkles => {
                self.style.wrinkles = if on { Wrinkling::On } else { Wrinkling::Off }
            }
            Action::Channels => {
                self.style.wrinkles = if on { Wrinkling::Channels } else { Wrinkling::On }
            }
            Action::Solo => self.is_solo = on,
            Action::Grid => self.shows_grid = on,
            Action::Before => self.compare = if on { Compare::Before } else { Compare::Off },
            Action::SideBySide => {
                self.compare = if on { Compare::SideBySide } else { Compare::Off }
            }
            // There is one heat map at a time.
            Action::Heat | Action::Strain => {
                self.shows_heat = on && action == Action::Heat;
                self.shows_strain = on && action == Action::Strain;
            }
            Action::Specks => self.shows_specks = on,
            Action::ShowAll => self.show_all(),
            Action::Hide => {
                if let Some(piece) = self.selected.clone() {
                    self.toggle_hidden(piece);
                }
            }
            _ => {}
        }
    }

    pub fn frame_body(&mut self, body: &Body) {
        let points = body.surface().points().to_vec();
        self.orbit.jump_to(framing(points, front_yaw(body) + FIRST_YAW, FIRST_PITCH));
    }

    /// Frames the points of a `piece` or, if it has none or is framed already, those of the `figure`.
    pub fn frame_either(&mut self, piece: Vec<Vec3>, figure: Vec<Vec3>) {
        let now = self.orbit.goal();
        let from_here = |points| Camera {
            orthographic: now.orthographic,
            ..framing(points, now.yaw, now.pitch)
        };
        let is_new = |camera: &Camera| {
            camera.distance > 0.0
                && (camera.target != now.target || camera.distance != now.distance)
        };
        let on_piece = (!piece.is_empty()).then(|| from_here(piece)).filter(is_new);
        self.orbit.glide_to(on_piece.unwrap_or_else(|| from_here(figure)));
    }

    pub fn zoom_in_on(&mut self, target: Vec3, body_scale: f32) {
        let now = self.orbit.goal();
        let distance =
            (now.distance * FOCUS_ZOOM).max(FOCUS_DISTANCE * body_scale).min(now.distance);
        self.orbit.glide_to(Camera { target, distance, ..now });
    }

    pub fn look(&mut self, body: &Body, toward: Toward) {
        let (turn, pitch) = match toward {
            Toward::Front => (0.0, 0.0),
            Toward::Back => (PI, 0.0),
            Toward::Right => (FRAC_PI_2, 0.0),
            Toward::Left => (-FRAC_PI_2, 0.0),
            Toward::Top => (0.0, FRAC_PI_2),
            Toward::Bottom => (0.0, -FRAC_PI_2),
        };
        self.orbit.glide_to(Camera { yaw: front_yaw(body) + turn, pitch, ..self.orbit.goal() });
    }
}

fn framing(points: Vec<Vec3>, yaw: f32, pitch: f32) -> Camera {
    let bounds = Bounds::of(points);
    Camera::framing(bounds.centre(), bounds.size().max_element() / 2.0 * FRAMING_MARGIN, yaw, pitch)
}
