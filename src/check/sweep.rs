//! Running the rule over the frames of clips, and counting what it finds.

use rayon::prelude::*;

use super::spots::Marks;
use super::{Checker, Finding, Kind};
use crate::geometry::lanes::LANES;
use crate::rig::{FRAMES_PER_SECOND, Pose};
use crate::{Error, Progress, Result};

/// What was found on one piece in one pose.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Tally {
    /// Skin points showing through it, at any depth.
    pub proud: u32,
    /// Those past the limit.
    pub faults: u32,
    /// The depth of the deepest proud point, whether or not it is a fault.
    pub deepest_mm: f32,
    /// Points in contact, past the limit.
    pub contacts: u32,
    pub area_cm2: f32,
    /// Points of lower pieces showing through it, past the limit.
    pub layer_faults: u32,
    /// The depth of the deepest of those.
    pub layer_worst_mm: f32,
    pub holes: u32,
    /// The faults and the area that are left with masks on.
    pub masked_faults: u32,
    pub masked_area_cm2: f32,
}

impl Tally {
    fn count(&mut self, finding: &Finding, limit_mm: f32, plays_once: bool) {
        let is_past = finding.depth_mm > limit_mm;
        match finding.kind {
            Kind::Skin => {
                self.proud += 1;
                self.faults += u32::from(is_past);
                self.masked_faults += u32::from(is_past && finding.is_drawn);
                self.deepest_mm = self.deepest_mm.max(finding.depth_mm);
            }
            Kind::Area => {
                self.area_cm2 += finding.area_cm2;
                self.masked_area_cm2 += if finding.is_drawn { finding.area_cm2 } else { 0.0 };
            }
            Kind::Layer if is_past => {
                self.layer_faults += 1;
                self.layer_worst_mm = self.layer_worst_mm.max(finding.depth_mm);
            }
            Kind::Layer => {}
            Kind::Hole => self.holes += 1,
            Kind::Contact => self.contacts += u32::from(is_past),
            Kind::HairThrough if plays_once => self.contacts += 1,
            Kind::HairEdge | Kind::HairSunk | Kind::HairThrough => {
                self.proud += 1;
                self.faults += 1;
                self.masked_faults += 1;
                self.deepest_mm = self.deepest_mm.max(finding.depth_mm);
            }
        }
    }
}

/// The results of one clip, or of the rest pose.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Sweep {
    /// The index of the body's clip; none for the rest pose.
    pub clip: Option<usize>,
    /// For each frame, a tally for each piece.
    pub frames: Vec<Vec<Tally>>,
    pub(super) marks: Marks,
}

impl Checker {
    /// Checks every frame of one of the body's clips, or with `None` the rest pose.
    pub fn sweep(&self, clip: Option<usize>, progress: &Progress) -> Result<Sweep> {
        if clip >= Some(self.outfit.body().clips().len()) {
            return Err(Error::input(format!("{} has no such clip", self.outfit.body().name())));
        }
        Ok(self.sweep_each(&[clip], progress)?.remove(0))
    }

    /// Checks the rest pose and then every clip.
    pub fn sweep_all(&self, progress: &Progress) -> Result<Vec<Sweep>> {
        let clips = (0..self.outfit.body().clips().len()).map(Some);
        self.sweep_each(&std::iter::once(None).chain(clips).collect::<Vec<_>>(), progress)
    }

    fn sweep_each(&self, clips: &[Option<usize>], progress: &Progress) -> Result<Vec<Sweep>> {
        let frames_of =
            |clip: Option<usize>| clip.map_or(1, |i| self.outfit.body().clips()[i].frames());
        progress.begin("Checking", clips.iter().map(|&clip| frames_of(clip)).sum());
        let sweep = |&clip: &Option<usize>| {
            let frames = frames_of(clip);
            let batch = |scratch: &mut Scratch, first: usize| {
                let frames = first..frames.min(first + LANES);
                progress.advance(frames.len()).map(|()| self.sweep_batch(clip, frames, scratch))
            };
            let join = |mut earlier: Sweep, later: Sweep| {
                earlier.frames.extend(later.frames);
                earlier.marks.join(&later.marks);
                Ok(earlier)
            };
            // A batch to a task, or one thread is left with a run of them at the end.
            let firsts = (0..frames).into_par_iter().step_by(LANES).with_max_len(1);
            firsts
                .map_init(Scratch::default, batch)
                .try_reduce(|| Sweep { clip, ..Sweep::default() }, join)
        };
        clips.par_iter().with_max_len(1).map(sweep).collect()
    }

    fn sweep_batch(
        &self,
        clip: Option<usize>,
        frames: std::ops::Range<usize>,
        scratch: &mut Scratch,
    ) -> Sweep {
        let body = self.outfit.body();
        for (pose, frame) in scratch.poses.iter_mut().zip(frames.clone()) {
            let seconds = frame as f32 / FRAMES_PER_SECOND;
            match clip {
                Some(clip) => body.clips()[clip].sample(body.skeleton(), seconds, pose),
                None => pose.clone_from(body.skeleton().rest()),
            }
        }
        self.examine(&scratch.poses.each_ref()[..frames.len()], &mut scratch.found);

        let mut sweep = Sweep { clip, ..Sweep::default() };
        let plays_once = self.plays_once(clip);
        for (found, frame) in scratch.found.iter().zip(frames) {
            let mut tallies = vec![Tally::default(); self.outfit.pieces().len()];
            found.iter().for_each(|finding| {
                tallies[finding.piece].count(finding, self.limit_mm(), plays_once)
            });
            sweep.marks.note(self, found, &tallies, (clip, frame));
            sweep.frames.push(tallies);
        }
        sweep
    }
}

#[derive(Default)]
struct Scratch {
    poses: [Pose; LANES],
    found: [Vec<Finding>; LANES],
}
