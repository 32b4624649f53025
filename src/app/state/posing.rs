//! Posing the body by hand, checking that pose, and keeping it.

use super::{Standing, State};
use crate::app::inspector::Subject;
use crate::app::pose_check::PoseCheck;
use crate::app::writer::StoredChange;
use crate::findings::verdict_of;
use crate::outfit::{Body, HandPose};
use crate::rig::Pose;

impl State {
    /// Whether a joint is turned or a fade is set, so that the pose on show is no clip's.
    pub fn is_posed_by_hand(&self) -> bool {
        !self.tools.hand_pose.is_plain()
    }

    /// The pose on show, as it can be stored.
    pub fn hand_pose(&self) -> HandPose {
        HandPose {
            clip: self.playhead.clip.clone(),
            frame: self.playhead.frame,
            ..self.tools.hand_pose.clone()
        }
    }

    /// The frame on show, with whatever is done to it by hand.
    pub(super) fn pose_on(&mut self, body: &Body) -> Pose {
        if let Some(name) = self.tools.awaited_pose.take_if(|name| body.clip_named(name).is_some())
        {
            self.tools.drop_pose();
            self.playhead.seek(Some(name), 0);
        }
        if self.is_posed_by_hand() {
            match body.pose_by_hand(&self.hand_pose()) {
                Ok(pose) => return pose,
                // The pose was made for a body or a clip that is no longer on show.
                Err(_) => self.tools.drop_pose(),
            }
        }
        body.pose_at(self.playhead.moment(body))
    }

    pub(super) fn check_hand_pose(&mut self) {
        let evaluated = self.evaluator.shown().map(|shown| &shown.evaluated);
        match evaluated.filter(|evaluated| self.is_posed_by_hand() && !evaluated.pieces.is_empty())
        {
            Some(evaluated) => {
                let subject =
                    Subject { outfit_key: evaluated.outfit_key, rule: evaluated.rule.clone() };
                let question = (subject, self.hand_pose());
                self.pose_check.follow(&self.spawner, &evaluated.outfit, question);
            }
            None => self.pose_check = PoseCheck::default(),
        }
    }

    /// The verdict on the pose that is made by hand, and the words for it.
    pub fn hand_pose_verdict(&self) -> (Standing, String) {
        match self.pose_check.report().filter(|_| self.evaluator.is_settled()) {
            Some(report) => (report.verdict.into(), verdict_of(report)),
            None => (Standing::Unknown, "No verdict yet".to_owned()),
        }
    }

    /// Why the pose on show cannot be kept under a name.
    pub fn why_not_keep_pose(&self, name: &str) -> Option<&'static str> {
        if !self.is_posed_by_hand() {
            Some("Turn a joint or fade to another clip first.")
        } else if name.trim().is_empty() {
            Some("Give the pose a name.")
        } else {
            self.body()?.clip_named(name.trim()).map(|_| "A clip has that name already.")
        }
    }

    /// A wardrobe keeps the poses of its own bodies, and the document those of any other.
    pub(super) fn keep_pose(&mut self, name: &str) {
        if self.why_not_keep_pose(name).is_some() {
            return;
        }
        let name = name.trim().to_owned();
        let mut pose = self.hand_pose();
        // A pose that starts from a kept one takes that one's making in, so that either can be forgotten.
        if let Some(start) = pose.clip.as_ref().and_then(|clip| self.document().poses.get(clip)) {
            pose = pose.after(start).unwrap_or(pose);
        }
        self.tools.awaited_pose = Some(name.clone());
        match self.stored_body().map(str::to_owned) {
            Some(body) => self.store(move |wardrobe| {
                wardrobe.save_pose(&body, &name, &pose)?;
                Ok(StoredChange::Other(format!(
                    "Kept \"{name}\" for {body}. Build to fit its pieces to that pose."
                )))
            }),
            None => self.edit(format!("keep the pose {name}"), |document| {
                _ = document.poses.insert(name, pose)
            }),
        }
    }
}
