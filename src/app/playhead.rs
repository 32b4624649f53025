//! Which frame of which clip is shown. Only what is checked is shown: whole frames, and the key of a
//! spot that lies between two.

use std::time::Duration;

use crate::outfit::{Body, ClipId, Moment};
use crate::rig::FRAMES_PER_SECOND;

pub(super) const SPEEDS: [f32; 5] = [0.1, 0.25, 0.5, 1.0, 2.0];

#[derive(Debug, Clone)]
pub(super) struct Playhead {
    /// The clip's name, which outlasts a reload as an index would not; none for the rest pose.
    pub clip: Option<String>,
    pub frame: usize,
    /// A key near a frame that was gone to. It is shown until the playhead leaves that frame.
    pub key: Option<Moment>,
    pub is_playing: bool,
    pub loops: bool,
    pub speed: f32,
    /// The time at which the frame now shown was due.
    due_at: Option<f64>,
}

impl Default for Playhead {
    fn default() -> Self {
        Self {
            clip: None,
            frame: 0,
            key: None,
            is_playing: false,
            loops: true,
            speed: 1.0,
            due_at: None,
        }
    }
}

impl Playhead {
    /// The frame on show. A clip that the body lacks counts as the rest pose.
    pub fn moment(&self, body: &Body) -> Moment {
        let clip = self.clip.as_ref().and_then(|name| body.clip_named(name)).unwrap_or_default();
        let frame = self.frame.min(body.frame_count(clip) - 1);
        let key = self.key.filter(|key| key.clip == clip && key.frame == frame && !self.is_playing);
        key.unwrap_or(Moment::at_frame(clip, frame))
    }

    pub fn last_frame(&self, body: &Body) -> usize {
        body.frame_count(self.moment(body).clip) - 1
    }

    /// Goes to the start of a clip, and plays on if it was playing.
    pub fn choose(&mut self, clip: Option<String>) {
        let was_playing = self.is_playing;
        self.seek(clip, 0);
        self.is_playing = was_playing;
    }

    /// Goes `by` so many clips round the ring of them, in which the rest pose comes first.
    pub fn step_clip(&mut self, body: &Body, by: isize) {
        let ring: Vec<ClipId> = body.clip_ids().collect();
        let now = ring.iter().position(|&clip| clip == self.moment(body).clip).unwrap_or(0);
        let next = ring[(now as isize + by).rem_euclid(ring.len() as isize) as usize];
        self.choose(next.index().map(|_| body.clip_name(next).to_owned()));
    }

    pub fn seek(&mut self, clip: Option<String>, frame: usize) {
        *self = Self { clip, frame, key: None, is_playing: false, due_at: None, ..*self };
    }

    pub fn step(&mut self, body: &Body, by: isize) {
        let frames = self.last_frame(body) as isize + 1;
        let frame = self.frame as isize + by;
        let frame = if self.loops { frame.rem_euclid(frames) } else { frame.clamp(0, frames - 1) };
        self.seek(self.clip.clone(), frame as usize);
    }

    /// From the rest pose it plays the first clip, and from a clip's end, its start.
    pub fn toggle(&mut self, body: &Body) {
        self.is_playing = !self.is_playing;
        self.key = None;
        self.due_at = None;
        if self.clip.is_none() {
            self.clip = body.clips().first().map(|clip| clip.name.clone());
        }
        if self.is_playing && self.frame == self.last_frame(body) {
            self.frame = 0;
        }
    }

    /// Moves on to the frame due at `now`, and returns how long it is until the next.
    pub fn advance(&mut self, body: &Body, now: f64) -> Option<Duration> {
        if self.moment(body).clip == ClipId::Rest {
            self.clip = None;
        }
        let last = self.last_frame(body);
        self.frame = self.frame.min(last);
        self.is_playing &= last > 0;
        if !self.is_playing {
            return None;
        }
        let period = 1.0 / f64::from(FRAMES_PER_SECOND * self.speed);
        let due_at = self.due_at.get_or_insert(now);
        let passed = ((now - *due_at) / period).floor().max(0.0);
        *due_at += passed * period;
        let frame = self.frame + passed as usize;
        self.frame = if self.loops { frame % (last + 1) } else { frame.min(last) };
        self.is_playing = self.loops || frame < last;
        Some(Duration::from_secs_f64((*due_at + period - now).max(0.0)))
    }
}
