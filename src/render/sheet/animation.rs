//! A short looping GIF of an outfit: turning on the spot, or in one of its clips.

use std::f32::consts::TAU;
use std::path::Path;

use glam::Vec3;
use image::codecs::gif::{GifEncoder, Repeat};
use image::{Delay, Frame};

use super::page::{SheetCell, text_size_for};
use super::rows::{CLOSE_SIDE, Figure, PLAYER_PITCH, THREE_QUARTER};
use super::{Options, Subject};
use crate::geometry::Bounds;
use crate::outfit::{ClipId, Moment};
use crate::render::scene::front_yaw;
use crate::render::{Camera, Canvas, Scene};
use crate::warning::Warning;
use crate::{Error, Progress, Result, formats};

/// A turn takes this many frames, each shown for this many milliseconds.
const TURNTABLE_FRAMES: usize = 60;
const TURNTABLE_DELAYS: [u32; 1] = [70];
/// A GIF counts in hundredths of a second, so 30 frames a second takes these milliseconds in turn.
const CLIP_DELAYS: [u32; 3] = [30, 30, 40];
/// Five seconds of a clip make a file that a chat or a tracker still takes.
const MAX_CLIP_FRAMES: usize = 150;

/// The picture frames this many times the figure's reach, which allows for perspective.
const ROOM: f32 = 1.2;
/// The camera follows a body that strays this many metres, at 1.8 m, and holds still for any other.
const TRAVEL_TO_FOLLOW: f32 = 1.0;
/// Each palette is learnt from one pixel in this many, which looks the same as from all.
const PALETTE_SAMPLING: i32 = 20;

/// What moves in an animation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Motion {
    /// The camera goes once round the pose
    Turntable,
    /// The clip plays, for at most five seconds round the frame that a sheet would show
    Clip,
}

/// An animation that is planned and not yet drawn.
pub(crate) struct Animation {
    frames: Vec<SheetCell>,
    delays: &'static [u32],
    text_size: f32,
}

impl Animation {
    pub fn new(subject: &Subject, motion: Motion, options: &Options) -> Result<Self> {
        options.validate()?;
        let body = subject.outfit.body();
        let when = subject.resolve(&options.moment)?;
        let moments = match motion {
            Motion::Turntable => vec![when],
            Motion::Clip => moments_round(subject, when)?,
        };
        let scenes: Vec<Scene> =
            moments.iter().map(|&moment| subject.scene(moment, options)).collect();
        let (targets, radius) = framing(&scenes, body.scale());
        let side = (CLOSE_SIDE * options.screen_height as f32) as u32;
        let cell = |index: usize, yaw: f32| {
            let camera =
                Camera::framing(targets[index], radius, front_yaw(body) + yaw, PLAYER_PITCH);
            let scene = Scene { camera, ..scenes[index].clone() };
            subject.with_verdict(SheetCell::new(scene, side, &subject.describe(moments[index])))
        };
        let (frames, delays): (_, &[u32]) = match motion {
            Motion::Turntable => {
                let turned = |step: usize| cell(0, TAU * step as f32 / TURNTABLE_FRAMES as f32);
                ((0..TURNTABLE_FRAMES).map(turned).collect(), &TURNTABLE_DELAYS)
            }
            Motion::Clip => (
                (0..scenes.len()).map(|index| cell(index, THREE_QUARTER.yaw)).collect(),
                &CLIP_DELAYS,
            ),
        };
        Ok(Self { frames, delays, text_size: text_size_for(options) })
    }

    /// Draws the frames and writes the GIF. Returns a warning for each texture that was left out.
    pub fn save(
        &self,
        canvas: &mut Canvas,
        path: &Path,
        progress: &Progress,
    ) -> Result<Vec<Warning>> {
        if formats::extension(path) != "gif" {
            return Err(Error::file(path, "an animation is a GIF, so its name must end in .gif"));
        }
        let warnings = canvas.viewer().prepare(&self.frames[0].scene.outfit);
        let failed = |error: image::ImageError| Error::file(path, error);
        progress.begin("Drawing the frames", self.frames.len());
        let mut gif = Vec::new();
        let mut encoder = GifEncoder::new_with_speed(&mut gif, PALETTE_SAMPLING);
        encoder.set_repeat(Repeat::Infinite).map_err(failed)?;
        for (cell, &delay) in self.frames.iter().zip(self.delays.iter().cycle()) {
            let picture = cell.draw(canvas, cell.width, self.text_size)?;
            let frame = Frame::from_parts(picture, 0, 0, Delay::from_numer_denom_ms(delay, 1));
            encoder.encode_frame(frame).map_err(failed)?;
            progress.advance(1)?;
        }
        // The encoder ends the file as it is dropped.
        drop(encoder);
        formats::write_atomic(path, &gif).map(|()| warnings)
    }
}

/// The frames of a moment's clip that are nearest to that moment. The rest pose stands for the first clip.
fn moments_round(subject: &Subject, when: Moment) -> Result<Vec<Moment>> {
    let body = subject.outfit.body();
    let clip = [when.clip].into_iter().chain(body.clip_ids()).find(|&clip| clip != ClipId::Rest);
    let clip = clip.ok_or_else(|| Error::input(format!("{} has no clip to play", body.name())))?;
    let count = body.frame_count(clip).min(MAX_CLIP_FRAMES);
    let first = when.frame.saturating_sub(count / 2).min(body.frame_count(clip) - count);
    Ok((first..first + count).map(|frame| Moment::at_frame(clip, frame)).collect())
}

/// Where the camera looks in each scene, and the one radius that holds the figure in them all from any side.
fn framing(scenes: &[Scene], body_scale: f32) -> (Vec<Vec3>, f32) {
    let (middles, boxes): (Vec<Vec3>, Vec<Bounds>) = (scenes.iter())
        .map(|scene| Figure::of(&[scene]))
        .map(|figure| (figure.target, Bounds::of(figure.points)))
        .unzip();
    let path = Bounds::of(middles.iter().copied());
    let travels = path.size().with_y(0.0).length() > TRAVEL_TO_FOLLOW * body_scale;
    let whole = boxes.iter().fold(Bounds::EMPTY, |whole, &own| whole.join(own));
    let target =
        |&middle: &Vec3| if travels { middle } else { path.centre() }.with_y(whole.centre().y);
    let targets: Vec<Vec3> = middles.iter().map(target).collect();
    let reach = |(target, own): (&Vec3, &Bounds)| {
        let furthest = (own.max - *target).max(*target - own.min);
        furthest.with_y(0.0).length().max(furthest.y)
    };
    let radius = targets.iter().zip(&boxes).map(reach).fold(0.0, f32::max);
    (targets, ROOM * radius)
}
