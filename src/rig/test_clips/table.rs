//! The poses of the test clips. The limits are those of a fit adult, moving without help.

use super::angles::Motion::{self, *};

/// A pose, as its differences from standing at ease: each a motion, on the left and on the right.
pub(super) type Goal = &'static [(Motion, [f32; 2])];

/// One clip, which goes from standing at ease to each goal and back.
pub(super) struct Exercise {
    pub name: &'static str,
    pub goals: &'static [Goal],
}

const fn both(value: f32) -> [f32; 2] {
    [value, value]
}

/// Standing with the arms a little out from the sides.
pub(super) const AT_EASE: Goal =
    &[(ArmRaise, both(-50.0)), (Elbow, both(10.0)), (Fist, both(10.0)), (Planted, both(1.0))];

/// The legs stand at least this many degrees apart from upright, so that the thighs do not rub.
pub(super) const MIN_STANCE: f32 = 4.0;

/// A rig that rests with its legs wider than this many degrees is brought in to it.
pub(super) const MAX_STANCE: f32 = 10.0;

#[rustfmt::skip]
pub(super) const EXERCISES: [Exercise; 16] = [
    // Each major joint, to its limits.
    Exercise { name: "test_neck", goals: &[
        &[(NeckBend, both(45.0))],
        &[(NeckBend, both(-50.0))],
        &[(NeckTurn, both(70.0))],
        &[(NeckTurn, both(-70.0))],
        &[(NeckLean, both(35.0))],
        &[(NeckLean, both(-35.0))],
    ] },
    Exercise { name: "test_back", goals: &[
        &[(PelvisTilt, both(-5.0)), (HipForward, both(-10.0)), (BackBend, both(-25.0))],
        &[(BackLean, both(30.0)), (ArmRaise, both(-25.0))],
        &[(BackLean, both(-30.0)), (ArmRaise, both(-25.0))],
    ] },
    Exercise { name: "test_shoulders", goals: &[
        &[(ArmRaise, both(-80.0))],
        &[(ArmRaise, both(0.0)), (Shrug, both(10.0))],
        &[(ArmRaise, both(0.0)), (ArmAcross, both(90.0)), (Hunch, both(15.0))],
        &[(ArmRaise, both(-70.0)), (ArmSwing, both(-50.0)), (Hunch, both(-15.0))],
        &[(ArmRaise, both(-70.0)), (Shrug, both(25.0))],
        &[(ArmRaise, both(-5.0)), (Elbow, both(90.0)), (ArmRoll, both(-80.0))],
        &[(ArmRaise, both(-5.0)), (Elbow, both(90.0)), (ArmRoll, both(60.0))],
    ] },
    Exercise { name: "test_elbows", goals: &[
        &[(ArmRaise, both(-65.0)), (ArmRoll, both(-15.0)), (Elbow, both(140.0))],
    ] },
    Exercise { name: "test_wrists", goals: &[
        &[(Elbow, both(70.0)), (Wrist, both(70.0))],
        &[(Elbow, both(70.0)), (Wrist, both(-65.0))],
        &[(Elbow, both(70.0)), (HandRoll, both(70.0)), (Fist, both(70.0))],
        &[(Elbow, both(70.0)), (HandRoll, both(-85.0))],
    ] },
    Exercise { name: "test_hips", goals: &[
        &[(HipForward, [115.0, 0.0]), (Knee, [115.0, 0.0]), (Planted, [0.0, 1.0])],
        &[(HipForward, [0.0, 115.0]), (Knee, [0.0, 115.0]), (Planted, [1.0, 0.0])],
        &[(HipOut, [45.0, 5.0]), (ArmRaise, both(-20.0)), (Planted, [0.0, 1.0])],
        &[(HipOut, [5.0, 45.0]), (ArmRaise, both(-20.0)), (Planted, [1.0, 0.0])],
        &[(HipTurn, both(45.0))],
        &[(HipTurn, both(-30.0))],
    ] },
    Exercise { name: "test_knees", goals: &[
        &[(HipForward, [-10.0, 0.0]), (Knee, [130.0, 0.0]), (Planted, [0.0, 1.0])],
        &[(HipForward, [0.0, -10.0]), (Knee, [0.0, 130.0]), (Planted, [1.0, 0.0])],
    ] },
    Exercise { name: "test_ankles", goals: &[
        &[(Ankle, both(-40.0)), (Toes, both(40.0)), (Planted, both(0.0))],
        &[(Ankle, both(20.0)), (Planted, both(0.0))],
    ] },

    // The poses that clothes fail in.
    Exercise { name: "test_squat", goals: &[
        &[
            (PelvisTilt, both(25.0)), (BackBend, both(12.0)), (NeckBend, both(-25.0)),
            (HipForward, both(115.0)), (HipOut, both(20.0)), (HipTurn, both(8.0)), (Knee, both(120.0)),
            (ArmRaise, both(25.0)), (ArmAcross, both(75.0)), (Hunch, both(10.0)),
        ],
    ] },
    Exercise { name: "test_sit", goals: &[
        &[
            (PelvisTilt, both(-8.0)), (BackBend, both(12.0)),
            (HipForward, both(80.0)), (Knee, both(88.0)),
            (ArmRaise, both(-68.0)), (ArmSwing, both(10.0)), (Elbow, both(70.0)), (HandRoll, both(60.0)),
        ],
    ] },
    Exercise { name: "test_stride", goals: &[
        &[
            (PelvisTilt, both(8.0)), (BackTurn, both(15.0)), (NeckTurn, both(-15.0)),
            (HipForward, [56.0, -22.0]), (Knee, [44.0, 22.0]), (Toes, [0.0, 50.0]), (Planted, [1.0, 0.0]),
            (ArmRaise, both(-70.0)), (ArmSwing, [-45.0, 45.0]), (Elbow, [50.0, 85.0]), (Fist, both(55.0)),
        ],
        &[
            (PelvisTilt, both(8.0)), (BackTurn, both(-15.0)), (NeckTurn, both(15.0)),
            (HipForward, [-22.0, 56.0]), (Knee, [22.0, 44.0]), (Toes, [50.0, 0.0]), (Planted, [0.0, 1.0]),
            (ArmRaise, both(-70.0)), (ArmSwing, [45.0, -45.0]), (Elbow, [85.0, 50.0]), (Fist, both(55.0)),
        ],
    ] },
    Exercise { name: "test_high_kick", goals: &[
        &[
            (PelvisTilt, both(-18.0)), (BackBend, both(12.0)), (ArmRaise, both(-15.0)),
            (HipForward, [95.0, -10.0]), (Knee, [5.0, 14.0]), (Ankle, [-25.0, 0.0]), (Planted, [0.0, 1.0]),
        ],
        &[
            (PelvisTilt, both(-18.0)), (BackBend, both(12.0)), (ArmRaise, both(-15.0)),
            (HipForward, [-10.0, 95.0]), (Knee, [14.0, 5.0]), (Ankle, [0.0, -25.0]), (Planted, [1.0, 0.0]),
        ],
    ] },
    Exercise { name: "test_arms_overhead", goals: &[
        &[(ArmRaise, both(78.0)), (ArmAcross, both(25.0)), (ArmRoll, both(-55.0)), (Shrug, both(30.0))],
    ] },
    Exercise { name: "test_arms_crossed", goals: &[
        &[
            (ArmRaise, [-8.0, -30.0]), (ArmAcross, both(85.0)), (Elbow, both(88.0)),
            (Hunch, both(15.0)), (Fist, both(40.0)),
        ],
    ] },
    Exercise { name: "test_twist", goals: &[
        &[(BackTurn, both(50.0)), (NeckTurn, both(25.0)), (ArmRaise, both(-30.0)), (Elbow, both(60.0))],
        &[(BackTurn, both(-50.0)), (NeckTurn, both(-25.0)), (ArmRaise, both(-30.0)), (Elbow, both(60.0))],
    ] },
    Exercise { name: "test_bend", goals: &[
        &[
            (PelvisTilt, both(50.0)), (BackBend, both(50.0)), (NeckBend, both(-10.0)),
            (HipForward, both(65.0)), (Knee, both(12.0)),
            (ArmRaise, both(-75.0)), (ArmSwing, both(100.0)), (Hunch, both(15.0)),
        ],
    ] },
];
