//! When one piece's darning goes on, tries another way, or stops. Nothing here knows of geometry: it
//! goes by the scores that the rounds come back with.

use super::constraints::Aim;
use crate::fit::scan::FAULT_COST;

/// Shape alone gets this many rounds. If the piece still fails, its weights are tuned as well.
const SHAPE_ROUNDS: usize = 2;
/// Tuning finds only the nearest answer, so it is tried in these ways, in turn, until one passes.
const ATTEMPTS: [Attempt; 6] = [
    Attempt { blend_share: 0.0, aim: Aim::Further },
    Attempt { blend_share: 0.6, aim: Aim::Nearest },
    Attempt { blend_share: 0.0, aim: Aim::Nearest },
    Attempt { blend_share: 0.6, aim: Aim::Further },
    Attempt { blend_share: 0.3, aim: Aim::Nearest },
    Attempt { blend_share: 0.9, aim: Aim::Nearest },
];
/// With more faults than this a piece is wrong all over, and gets only the first two attempts.
const FEW_FAULTS: usize = 20;
/// A round gains when it cuts its attempt's score by this share.
const REAL_GAIN: f32 = 0.05;
/// After this many rounds in a row that do not gain, a piece that passes is done.
const PATIENCE: usize = 2;
/// After this many rounds in a row that do not gain, a piece that fails starts its next attempt.
const TUNING_PATIENCE: usize = 3;
/// Below this score, that of ten faults, an attempt is nearly there and gets twice the patience.
const NEARLY_THERE: f32 = 10.0 * FAULT_COST;

/// One way of solving a piece that shape alone could not.
#[derive(Debug, Clone, Copy)]
struct Attempt {
    /// How far the weights are first blended toward those of the skin that fails.
    blend_share: f32,
    aim: Aim,
}

/// How well a piece does. Less is better, and any pass is better than any failure.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Standing {
    pub fails: bool,
    pub score: f32,
}

/// What to do with a piece in one round.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Action {
    /// Leave the piece as it is.
    Wait,
    /// Add constraints for the latest pokes and move the piece to meet them, perhaps after tuning
    /// its weights.
    Push { aim: Aim, tunes_weights: bool },
    /// Go back to the best that shape alone did, and begin the next attempt from there.
    Restart { blend_share: f32 },
}

/// One piece's attempts, and its patience with the present one.
#[derive(Debug)]
pub(super) struct Schedule {
    may_reweigh: bool,
    /// Whether shape alone has had its rounds and failed.
    has_shape_failed: bool,
    /// Which of [`ATTEMPTS`] is being tried.
    attempt: usize,
    /// The standing after the last round that gained.
    to_beat: Standing,
    rounds_without_gain: usize,
    /// Whether an attempt has just begun. Its first round is for shape alone, which may now be
    /// enough.
    is_fresh: bool,
}

impl Schedule {
    pub fn new(start: Standing, may_reweigh: bool) -> Self {
        Self {
            may_reweigh,
            has_shape_failed: false,
            attempt: 0,
            to_beat: start,
            rounds_without_gain: 0,
            is_fresh: false,
        }
    }

    pub fn may_reweigh(&self) -> bool {
        self.may_reweigh
    }

    pub fn has_shape_failed(&self) -> bool {
        self.has_shape_failed
    }

    /// Decides a round for a piece that still needs work. `fails` and `faults`, the number of skin
    /// points at fault, are those of its best round so far.
    pub fn decide(&mut self, round: usize, fails: bool, faults: usize) -> Action {
        if !fails && self.rounds_without_gain >= PATIENCE {
            return Action::Wait;
        }
        if !fails || round < SHAPE_ROUNDS {
            return Action::Push { aim: Aim::Behind, tunes_weights: false };
        }
        if !self.has_shape_failed {
            self.has_shape_failed = true;
            self.rounds_without_gain = 0;
        }
        let patience = TUNING_PATIENCE * if self.to_beat.score < NEARLY_THERE { 2 } else { 1 };
        if self.rounds_without_gain >= patience {
            return self.begin_next_attempt(faults);
        }
        let tunes_weights = self.may_reweigh && !self.is_fresh;
        self.is_fresh = false;
        Action::Push { aim: ATTEMPTS[self.attempt].aim, tunes_weights }
    }

    /// Takes in how a round came out. One that leaves no work to do always counts as a gain.
    pub fn record(&mut self, standing: Standing, needs_work: bool) {
        let gain = Standing { score: (1.0 - REAL_GAIN) * self.to_beat.score, ..self.to_beat };
        if standing < gain || !needs_work {
            self.to_beat = standing;
            self.rounds_without_gain = 0;
        } else {
            self.rounds_without_gain += 1;
        }
    }

    fn begin_next_attempt(&mut self, faults: usize) -> Action {
        let is_allowed = |&next: &usize| {
            let keeps_weights = ATTEMPTS[next].blend_share == 0.0;
            (self.may_reweigh || keeps_weights) && (next == 1 || faults <= FEW_FAULTS)
        };
        let Some(next) = (self.attempt + 1..ATTEMPTS.len()).find(is_allowed) else {
            return Action::Wait;
        };
        self.attempt = next;
        self.to_beat = Standing { fails: true, score: f32::INFINITY };
        self.rounds_without_gain = 0;
        self.is_fresh = true;
        Action::Restart { blend_share: ATTEMPTS[next].blend_share }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SHAPE: Action = Action::Push { aim: Aim::Behind, tunes_weights: false };
    const FAILING: Standing = Standing { fails: true, score: 5000.0 };

    /// What is done, up to the first wait, with a piece whose standing never changes.
    fn actions(standing: Standing, may_reweigh: bool, faults: usize) -> Vec<Action> {
        let mut schedule = Schedule::new(standing, may_reweigh);
        let play = |round| {
            let action = schedule.decide(round, standing.fails, faults);
            schedule.record(standing, true);
            action
        };
        (0..100).map(play).take_while(|&action| action != Action::Wait).collect()
    }

    fn blend_shares(actions: &[Action]) -> Vec<f32> {
        let share = |action: &Action| match *action {
            Action::Restart { blend_share } => Some(blend_share),
            _ => None,
        };
        actions.iter().filter_map(share).collect()
    }

    #[test]
    fn a_piece_that_passes_stops_after_two_rounds_without_a_real_gain() {
        let passing = |score| Standing { fails: false, score };
        assert_eq!(actions(passing(100.0), true, 0), [SHAPE; 2]);
        for (score, expected) in [(96.0, Action::Wait), (94.0, SHAPE)] {
            let mut schedule = Schedule::new(passing(100.0), true);
            schedule.record(passing(100.0), true);
            schedule.record(passing(score), true);
            assert_eq!(schedule.decide(2, false, 0), expected);
        }
    }

    #[test]
    fn a_piece_that_is_wrong_all_over_gets_shape_and_then_two_attempts() {
        let push = |aim, tunes_weights| Action::Push { aim, tunes_weights };
        let first = push(Aim::Further, true);
        let restart = Action::Restart { blend_share: 0.6 };
        let fresh = push(Aim::Nearest, false);
        let second = push(Aim::Nearest, true);
        assert_eq!(
            actions(FAILING, true, 21),
            [SHAPE, SHAPE, first, first, first, restart, fresh, second, second]
        );
        // A piece that is nearly there gets three more rounds in each attempt.
        assert_eq!(actions(Standing { score: 999.0, ..FAILING }, true, 21).len(), 15);
    }

    #[test]
    fn few_faults_get_every_attempt_that_the_weights_allow() {
        assert_eq!(blend_shares(&actions(FAILING, true, 20)), [0.6, 0.0, 0.6, 0.3, 0.9]);
        let fixed = actions(FAILING, false, 20);
        assert_eq!(blend_shares(&fixed), [0.0]);
        assert!(
            !fixed.iter().any(|action| matches!(action, Action::Push { tunes_weights: true, .. }))
        );
    }
}
