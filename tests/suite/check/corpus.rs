use muslin::formats::read;
use muslin::outfit::{Body, Outfit, Piece};
use serde_json::Value;

use super::report;
use crate::support::corpus;

pub fn cases() -> Vec<Value> {
    serde_json::from_slice(&std::fs::read(corpus("expected.json")).unwrap()).unwrap()
}

/// One of the reference cases, dressed and with its clips.
pub fn case(name: &str) -> Outfit {
    let case = cases().into_iter().find(|case| case["case"] == name).unwrap();
    let model = |file: &Value| read(corpus(file.as_str().unwrap())).unwrap();
    let mut body = Body::new(model(&case["body"])).unwrap();
    for file in case["clip_files"].as_array().unwrap() {
        body.add_clips(&model(file)).unwrap();
    }
    let mut outfit = Outfit::new(body);
    for file in case["pieces"].as_array().unwrap() {
        outfit.add(Piece::new(outfit.body(), model(file)).unwrap());
    }
    outfit
}

#[test]
#[ignore = "needs the corpus"]
fn both_reference_cases_agree_clip_by_clip() {
    for expected in cases() {
        let report = report(&case(expected["case"].as_str().unwrap()));
        assert_eq!(report.skin_points, expected["skin_points"]);
        assert!((f64::from(report.scale) - expected["scale"].as_f64().unwrap()).abs() < 2e-5);
        assert!(
            report.under_points.abs_diff(expected["under_points"].as_u64().unwrap() as usize) <= 2
        );
        let clips = expected["clips"].as_array().unwrap();
        assert_eq!(report.clips.len(), clips.len());
        for clip in clips {
            let found = report.clips.iter().find(|found| clip["name"] == found.name).unwrap();
            let range = |field: &str| [0, 1].map(|end| clip[field][end].as_f64().unwrap());
            let [fewest, most] = range("faults");
            let [shallowest, deepest] = range("worst_mm");
            assert_eq!(found.frames, clip["frames"]);
            let faults = fewest * 0.98 - 2.0..=most * 1.02 + 2.0;
            assert!(faults.contains(&(found.faults as f64)), "{found:?} against {clip}");
            let worst = shallowest - 0.5..=deepest + 0.5;
            assert!(worst.contains(&f64::from(found.worst_mm)), "{found:?} against {clip}");
        }
    }
}
