//! The rows that sheets are made of: views from a distance, round a bone, and of spots.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use glam::{Vec2, Vec3};

use super::page::{SheetCell, SheetRow};
use super::{Options, Subject};
use crate::check::{PLAYER_FOV, Spot, VIEW_DISTANCES, distance_scale, pixels_covered};
use crate::findings::{pixels_in_words, size_of_spot, standing_of_spot};
use crate::geometry::Bounds;
use crate::outfit::{Body, MM, Moment};
use crate::render::findings::close_up_of;
use crate::render::scene::{front_yaw, posed_points};
use crate::render::{Camera, Scene};
use crate::rig::Pose;
use crate::{Error, Result, pose};

/// A side that a body is seen from.
#[derive(Clone, Copy)]
pub(super) struct View {
    pub name: &'static str,
    /// Radians from the front toward the body's left.
    pub yaw: f32,
}

pub(super) const FRONT: View = View { name: "Front", yaw: 0.0 };
pub(super) const THREE_QUARTER: View = View { name: "Three-quarter", yaw: FRAC_PI_4 };
const SIDE: View = View { name: "Side", yaw: FRAC_PI_2 };
pub(super) const BACK: View = View { name: "Back", yaw: PI };
pub(super) const VIEWS: [View; 4] = [FRONT, THREE_QUARTER, SIDE, BACK];

/// The part of the world that a close view frames.
#[derive(Clone, Copy)]
pub(super) struct Ball {
    pub centre: Vec3,
    pub radius: f32,
}

/// A player's eye is a little above the middle of whoever they look at.
pub(super) const PLAYER_PITCH: f32 = 7_f32.to_radians();

/// The size of a player's screen, in screen heights.
const SCREEN: Vec2 = Vec2::new(16.0 / 9.0, 1.0);

/// The eye goes this many times further off until the figure is whole.
const STEP_BACK: f32 = 1.04;
/// These steps lead about ten times as far. What is not whole by then is a piece that is off the body.
const MAX_STEPS_BACK: usize = 50;

/// The space left round an outfit, in screen heights.
const MARGIN: f32 = 0.045;
/// A cell needs this many screen heights of width for its caption.
const MIN_CELL_WIDTH: f32 = 0.24;

/// The side of a square close view, in screen heights.
pub(super) const CLOSE_SIDE: f32 = 0.5;

/// A bone's view takes in the bones under it, as a hand's does its fingers, if all fit in this.
const MAX_SPAN_WITH_CHILDREN: f32 = 500.0 * MM;
/// A bone's view takes in at least this much, so that a small bone can be placed on the body.
const MIN_SPAN: f32 = 200.0 * MM;

/// The part of a player's screen that a figure fills from one side.
pub(super) struct Crop {
    camera: Camera,
    /// The lens's focal length, in pixels.
    focal: f32,
    /// In pixels.
    pub size: Vec2,
    /// Whether the screen has room for all of the figure.
    is_whole: bool,
}

/// What a view from a distance must hold, and where it looks.
pub(super) struct Figure {
    pub points: Vec<Vec3>,
    /// It is on the skin's own upright, so that the body is as far from the eye in every view, whatever it
    /// carries.
    pub target: Vec3,
    front_yaw: f32,
    distance_scale: f32,
}

impl Figure {
    /// The figure that takes in several scenes of one body in one pose.
    pub fn of(scenes: &[&Scene]) -> Self {
        let body = scenes[0].outfit.body();
        let points: Vec<Vec3> =
            scenes.iter().flat_map(|scene| posed_points(&scene.outfit, &scene.pose)).collect();
        let skin = &points[..body.surface().point_count()];
        // The mean of the points is taken, since a tail would pull the middle of their box back.
        let middle = skin.iter().sum::<Vec3>() / skin.len() as f32;
        let target = middle.with_y(Bounds::of(points.iter().copied()).centre().y);
        Self { points, target, front_yaw: front_yaw(body), distance_scale: distance_scale(body) }
    }

    /// The crop from one side and some metres, which are scaled to the body.
    pub fn crop(&self, view: View, distance: f32, options: &Options) -> Crop {
        Crop::new(
            &self.points,
            self.target,
            self.front_yaw + view.yaw,
            distance * self.distance_scale,
            options,
        )
    }
}

/// The distance that was `asked` for, or the nearest beyond it from which every figure is whole in every view,
/// and the words for it. One that is nearer than any player stands is meant as a close view, and is kept.
pub(super) fn holding_distance(
    figures: &[&Figure],
    views: &[View],
    asked: f32,
    options: &Options,
) -> (f32, String) {
    let holds = |distance: &f32| {
        figures
            .iter()
            .all(|figure| views.iter().all(|&view| figure.crop(view, *distance, options).is_whole))
    };
    let further = std::iter::successors(Some(asked), |distance| {
        Some((distance * STEP_BACK * 10.0).ceil() / 10.0)
    });
    match further.take(MAX_STEPS_BACK).find(holds).filter(|_| asked >= VIEW_DISTANCES[0]) {
        Some(distance) if distance > asked => {
            (distance, format!("{distance} m, since it is not whole from {asked} m"))
        }
        _ => (asked, format!("{asked} m")),
    }
}

impl Crop {
    /// The crop that holds all the `points`, seen by a player who looks at `target` from `distance`
    /// metres.
    pub fn new(points: &[Vec3], target: Vec3, yaw: f32, distance: f32, options: &Options) -> Self {
        let screen = options.screen_height as f32;
        let camera = Camera {
            target,
            yaw,
            pitch: PLAYER_PITCH,
            distance,
            fov: PLAYER_FOV,
            orthographic: false,
        };
        let clip_from_world = camera.clip_from_world(1.0);
        let off_centre = |&point: &Vec3| clip_from_world.project_point3(point).truncate().abs();
        let reach = points.iter().map(off_centre).fold(Vec2::ZERO, Vec2::max);
        let size = (reach + 2.0 * MARGIN).clamp(Vec2::new(MIN_CELL_WIDTH, 0.0), SCREEN) * screen;
        let is_whole = (reach + MARGIN).cmple(SCREEN).all();
        Self {
            camera,
            focal: screen / 2.0 / (PLAYER_FOV / 2.0).tan(),
            size: size.round(),
            is_whole,
        }
    }

    /// A cell of any size with the same pixels in its middle.
    pub fn cell(&self, scene: &Scene, size: Vec2, caption: &str) -> SheetCell {
        let camera = Camera { fov: 2.0 * (size.y / 2.0 / self.focal).atan(), ..self.camera };
        SheetCell::new(Scene { camera, ..scene.clone() }, size.x as u32, caption)
    }
}

/// For each distance, a row of the four views of each scene. Columns line up, and every scene is
/// seen by the same cameras.
pub(super) fn at_distances(scenes: &[(&str, &Scene)], options: &Options) -> Vec<SheetRow> {
    let (_, first) = scenes[0];
    let body = first.outfit.body();
    let figure = Figure::of(&Vec::from_iter(scenes.iter().map(|&(_, scene)| scene)));
    let (distances, labels): (Vec<f32>, Vec<String>) = options
        .distances
        .iter()
        .map(|&asked| holding_distance(&[&figure], &VIEWS, asked, options))
        .unzip();
    let crops_at = |distance: f32| VIEWS.map(|view| figure.crop(view, distance, options));
    let crops: Vec<[Crop; 4]> = distances.into_iter().map(crops_at).collect();
    let width = |column: usize| crops.iter().map(|row| row[column].size.x).fold(0.0, f32::max);

    let mut rows = Vec::new();
    for (row, distance) in crops.iter().zip(labels) {
        let height = row.iter().map(|crop| crop.size.y).fold(0.0, f32::max);
        let scaled = if distance_scale(body) == 1.0 { "" } else { ", scaled to the body" };
        for (name, scene) in scenes {
            let cell = |column: usize| {
                row[column].cell(scene, Vec2::new(width(column), height), VIEWS[column].name)
            };
            rows.push(SheetRow::new(
                titled(name, &format!("At {distance}{scaled}")),
                height as u32,
                (0..VIEWS.len()).map(cell),
            ));
        }
    }
    rows
}

/// A row's label, with the name of its version in front if there is one.
pub(super) fn titled(name: &str, rest: &str) -> String {
    if name.is_empty() { rest.to_owned() } else { format!("{name}  ·  {rest}") }
}

/// A close view of a ball from each of the four sides, `side` pixels square.
pub(super) fn views_round(scene: &Scene, ball: Ball, side: u32) -> impl Iterator<Item = SheetCell> {
    VIEWS.into_iter().map(move |View { name, yaw }| {
        let yaw = front_yaw(scene.outfit.body()) + yaw;
        let camera = Camera::framing(ball.centre, ball.radius, yaw, PLAYER_PITCH);
        SheetCell::new(Scene { camera, ..scene.clone() }, side, name)
    })
}

/// The bone with this name, in any letter case.
pub(super) fn bone_named(body: &Body, name: &str) -> Result<usize> {
    let bones = body.skeleton().bones();
    let joints = || (0..bones.len()).filter(|&bone| bones[bone].is_joint);
    let loosely = || joints().find(|&bone| bones[bone].name.eq_ignore_ascii_case(name));
    body.skeleton().find(name).or_else(loosely).ok_or_else(|| {
        let names: Vec<&str> = joints().map(|bone| bones[bone].name.as_str()).collect();
        Error::input(format!("{} has no bone \"{name}\"; it has {}", body.name(), names.join(", ")))
    })
}

/// A ball round the skin that a bone moves, with a margin.
pub(super) fn ball_round_bone(body: &Body, pose: &Pose, bone: usize) -> Ball {
    /// The ball's diameter over the longest side of the skin's box.
    const ROOM: f32 = 1.35;
    let skin = body.surface();
    let points = pose::points(body.surface(), pose);
    let bounds_of = |takes: &dyn Fn(usize) -> bool| {
        Bounds::of(
            (0..points.len())
                .filter(|&point| takes(skin.main_bone(point)))
                .map(|point| points[point]),
        )
    };
    let family = bounds_of(&|own| body.skeleton().lineage(own).any(|ancestor| ancestor == bone));
    let is_small = family.size().max_element() <= MAX_SPAN_WITH_CHILDREN * body.scale();
    let bounds = if is_small { family } else { bounds_of(&|own| own == bone) };
    let bounds = bounds.join(Bounds::of([pose.position(bone)]));
    let span = bounds.size().max_element().max(MIN_SPAN * body.scale());
    Ball { centre: bounds.centre(), radius: span / 2.0 * ROOM }
}

/// A close view of one spot, and the moment that the view shows.
pub(super) struct CloseUp {
    pub cell: SheetCell,
    pub when: Moment,
}

/// A ringed view of a spot in the frame where the spot is worst, or `None` if the subject was not
/// checked.
pub(super) fn of_spot(
    subject: &Subject,
    spot: &Spot,
    side: u32,
    options: &Options,
) -> Option<CloseUp> {
    let checker = &subject.drawn_check()?.checker;
    let body = subject.outfit.body();
    let when = spot.moment(body);
    let mut scene = subject.scene(when, options);
    scene.camera = close_up_of(checker, spot);
    let mut lines = vec![format!("{} at {}", size_of_spot(spot), spot.bone)];
    if !spot.fails {
        lines[0] += &format!(" ({})", standing_of_spot(spot));
    }
    lines.push(format!("{}; {}", spot.piece, subject.describe(when)));
    if let Some(view) = spot.view.as_ref().filter(|_| !options.distances.is_empty()) {
        let pixels = |distance: &f32| {
            pixels_covered(view.area_cm2, distance * distance_scale(body), options.screen_height)
        };
        lines.push(pixels_in_words(
            &options.distances,
            &Vec::from_iter(options.distances.iter().map(pixels)),
        ));
    }
    lines.push(spot.explanation.clone());
    let caption = lines.join("\n");
    let cell = SheetCell { is_ringed: options.marks, ..SheetCell::new(scene, side, &caption) };
    Some(CloseUp { cell, when })
}
