//! Any text is refused by the BVH parser, or gives motion that keeps the parser's promises.

#![no_main]

#[allow(dead_code, reason = "only the fields that carry a promise are looked at")]
#[path = "../../src/formats/bvh/syntax.rs"]
mod syntax;

/// These are small, so that the fuzzer reaches them.
const LIMITS: syntax::Limits = syntax::Limits { joints: 12, depth: 6, number: 1e7 };

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(motion) = syntax::parse(&String::from_utf8_lossy(bytes), &LIMITS) else { return };
    assert!(motion.joints.len() <= LIMITS.joints && !motion.rows.is_empty());
    assert!(motion.rows.len() == 1 || motion.frame_time > 0.0);
    assert!(motion.rows.iter().flatten().all(|number| number.abs() <= LIMITS.number));
    for (index, joint) in motion.joints.iter().enumerate() {
        assert!(joint.parent.is_none_or(|parent| parent < index));
        assert!(joint.offset.iter().all(|number| number.abs() <= LIMITS.number));
        for channel in &joint.channels {
            assert!(channel.axis < 3 && motion.rows.iter().all(|row| channel.column < row.len()));
        }
    }
});
