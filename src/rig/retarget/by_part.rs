//! Playing one humanoid's clips on another: each part turns as the performer's does, the hips travel
//! in proportion to the legs, and what the performer rests on is put on the body's floor.

use glam::{Quat, Vec3, Vec4};

use super::performer::Performer;
use super::{floor, sample_times};
use crate::rig::anatomy::{Anatomy, Posture, Recorder, Zone};
use crate::rig::kinship::{Kinship, rest_rotation};
use crate::rig::{Clip, Pose, Target, Track};

/// Retargets one file's clips, one at a time.
pub(super) struct PartBinder<'a> {
    kinship: &'a Kinship<'a>,
    performer: &'a Performer,
    body: &'a Anatomy,
}

/// The performer at one moment. Lengths are in its own leg lengths.
struct Sample {
    seconds: f32,
    posture: Posture,
    /// How far the crotch is from where it rests, in the standard pose's axes.
    travel: Vec3,
    /// The height of the lowest point of each [`Zone`].
    heights: [f32; Zone::COUNT],
}

impl Sample {
    fn lowest(&self) -> f32 {
        self.heights.into_iter().fold(f32::INFINITY, f32::min)
    }
}

impl<'a> PartBinder<'a> {
    pub fn new(kinship: &'a Kinship<'a>, performer: &'a Performer, body: &'a Anatomy) -> Self {
        Self { kinship, performer, body }
    }

    /// A clip's bone tracks, on the body's skeleton.
    pub fn bind(&self, clip: &Clip) -> Vec<Track> {
        let mut tracks: Vec<Track> =
            clip.tracks.iter().filter_map(|track| self.extra_track(track)).collect();
        let links = self.performer.anatomy.parts.links();
        let moves_a_part =
            |bone: usize| links.iter().any(|link| self.kinship.from.is_within(link.bone, bone));
        if clip.tracks.iter().filter_map(|track| track.target.bone()).any(moves_a_part) {
            tracks.extend(self.record(&self.sample(clip)));
        }
        tracks
    }

    fn sample(&self, clip: &Clip) -> Vec<Sample> {
        let source = &self.performer.anatomy;
        let mut pose = Pose::default();
        let sample = |seconds: f32| {
            clip.sample(self.kinship.from, seconds, &mut pose);
            let motions = self.performer.motions(&pose);
            // The first link is the hips.
            let travel = motions[0].transform_point3(source.crotch) - source.crotch;
            Sample {
                seconds,
                posture: source.posture(&motions),
                travel: source.facing.inverse() * travel / source.leg_length,
                heights: source.lowest(&motions).map(|height| height / source.leg_length),
            }
        };
        sample_times(clip).into_iter().map(sample).collect()
    }

    fn record(&self, samples: &[Sample]) -> Vec<Track> {
        let source = &self.performer.anatomy;
        let body = self.body;
        let lowest: Vec<f32> = samples.iter().map(Sample::lowest).collect();
        let lifts = floor::lifts(&lowest, source.floor.map(|floor| floor / source.leg_length));
        // Motion capture starts wherever the actor stood on the stage.
        let start = if source.floor.is_some() { Vec3::ZERO } else { samples[0].travel };

        let ground = body.ground();
        let mut recorder = Recorder::new(self.kinship.to, body);
        for (sample, lift) in samples.iter().zip(lifts) {
            let motions = body.motions(&sample.posture);

            // The body rests on its feet, or on whatever else the performer has down at the floor. A
            // long arm that the performer holds well clear must not lift the feet, but in the air
            // there are no feet to keep down.
            let height =
                source.floor.map_or(lift, |floor| sample.lowest() - floor / source.leg_length);
            let grounded = 1.0 - floor::airborne_share(height);
            let mut resting = f32::INFINITY;
            for (zone, height) in body.lowest(&motions).into_iter().enumerate() {
                let is_feet = zone == Zone::Feet as usize;
                let clearance = if is_feet { 0.0 } else { sample.heights[zone] - sample.lowest() };
                resting = resting.min(height + grounded * clearance * body.leg_length);
            }
            let travel = body.facing * (sample.travel - start) * body.leg_length;
            let shift = travel.with_y(ground + lift * body.leg_length - resting);
            recorder.push(
                sample.seconds,
                &motions,
                if shift.is_finite() { shift } else { Vec3::ZERO },
            );
        }
        recorder.into_tracks()
    }

    /// The track of a bone that is no part of every humanoid, such as a jaw or a tail, if the body has
    /// a bone of that name. It turns from its rest as the performer's does.
    fn extra_track(&self, track: &Track) -> Option<Track> {
        let Target::Rotation(bone) = track.target else { return None };
        let from = &self.performer.standing;
        let to = self.kinship.to;
        let other = self.kinship.matches[bone]?;
        let source = &self.performer.anatomy;
        let own_link = source.parts.link_above(from, bone)?;
        let other_link = self.body.parts.link_above(to, other)?;
        let leads_to_a_part =
            self.body.parts.links().iter().any(|link| to.is_within(link.bone, other));
        if leads_to_a_part || source.parts.link_of(bone).is_some() {
            return None;
        }
        let other_from_own = rest_rotation(to, other).inverse()
            * self.body.frames[other_link]
            * source.frames[own_link].inverse()
            * rest_rotation(from, bone);
        let before = to.bones()[other].rest.rotation
            * other_from_own
            * from.bones()[bone].rest.rotation.inverse();
        let convert =
            |&value: &Vec4| Vec4::from(before * Quat::from_vec4(value) * other_from_own.inverse());
        let values = track.values.iter().map(convert).collect();
        Some(Track { target: Target::Rotation(other), values, ..track.clone() })
    }
}
