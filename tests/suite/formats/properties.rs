//! Seeded random damage: a reader refuses it, or returns something that the rest can use.
//! `PROPTEST_CASES` sets how many cases run, which makes these a fuzzer.

use muslin::formats::{read_bytes, summarise, to_glb};
use muslin::glam::Vec3;
use muslin::outfit::{Body, Model, Morph, Outfit, Piece};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::{Glb, bending_limb, furthest_apart, posed};
use crate::shapes::{Shape, limb};

fn small() -> Glb {
    let mut model = limb::piece("tube", &Shape::tube([0.0, 1.8], [2, 4], |_, _| 0.2));
    model.clips = bending_limb().clips;
    model.wear.places.push("chest/0".parse().unwrap());
    let positions = vec![Vec3::X * 0.01; model.meshes[0].positions.len()];
    let morph =
        Morph { name: "wide".into(), slot: None, rest: 0.5, positions, normals: Vec::new() };
    model.meshes[0].morphs.push(morph);
    Glb::of(&model)
}

pub fn use_fully(read: muslin::Result<Model>) {
    let Ok(model) = read else { return };
    summarise(&model);
    if let Ok(bytes) = to_glb(&model) {
        let again = read_bytes("again", &bytes);
        assert!(again.is_ok() || format!("{again:?}").contains("absurdly"), "{again:?}");
    }
    let Ok(mut body) = Body::new(model.clone()) else { return };
    body.add_clips(&model).ok();
    body.retain_clips(|clip| clip.frames() < 30);
    let mut outfit = Outfit::new(body);
    outfit.add(Piece::new(outfit.body(), model).unwrap());
    muslin::check::check(&outfit, &Default::default(), &Default::default()).ok();
}

fn pointers(value: &Value, here: String, all: &mut Vec<String>) {
    match value {
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(at, it)| pointers(it, format!("{here}/{at}"), all));
        }
        Value::Object(fields) => {
            fields.iter().for_each(|(key, it)| pointers(it, format!("{here}/{key}"), all));
        }
        _ => {}
    }
    all.push(here);
}

fn odd_value() -> impl Strategy<Value = Value> {
    let odd = json!([
        null,
        -1,
        0.5,
        1e-30,
        1e38,
        5120,
        5121,
        5122,
        5125,
        65535,
        u32::MAX,
        u64::MAX,
        "",
        "SCALAR",
        "VEC4",
        "MAT4",
        "weights",
        "scale",
        "CUBICSPLINE",
        [],
        [0, 0, 0],
        {}
    ]);
    prop_oneof![(0..12).prop_map(Value::from), select(odd.as_array().unwrap().clone())]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn changed_json(changes in prop::collection::vec((any::<Index>(), odd_value()), 1..3)) {
        let mut glb = small();
        let mut all = Vec::new();
        pointers(&glb.json, String::new(), &mut all);
        for (which, value) in changes {
            if let Some(field) = glb.json.pointer_mut(which.get::<String>(&all)) {
                *field = value;
            }
        }
        use_fully(glb.read());
    }

    #[test]
    fn changed_numbers(changes in prop::collection::vec((any::<Index>(), any::<u8>()), 1..6)) {
        let mut glb = small();
        changes.into_iter().for_each(|(at, byte)| *at.get_mut(&mut glb.binary) = byte);
        use_fully(glb.read());
    }

    #[test]
    fn changed_container(at in 0..40_usize, byte in any::<u8>(), cut in any::<Option<Index>>()) {
        let mut bytes = small().bytes();
        bytes[at] = byte;
        bytes.truncate(cut.map_or(bytes.len(), |cut| cut.index(bytes.len())));
        use_fully(read_bytes("a.glb", &bytes));
    }

    #[test]
    fn random_obj(lines in prop::collection::vec(
        "(v( -?[0-9](e-?[0-9])?){3,6}|v[tn]( [0-9]){2,3}|[fl]( -?[1-4](/[0-2]?(/[12])?)?){1,5}|(o|g|usemtl) [ab]?)",
        0..6,
    )) {
        let start = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 1 1\nvt 0 0\nvt 1 1\nvn 0 0 1\nvn 0 0 0\n";
        use_fully(read_bytes("a.obj", (start.to_owned() + &lines.join("\n")).as_bytes()));
    }

    #[test]
    fn any_name_and_place_survive_writing(name in ".{1,12}", by in any::<[i8; 3]>()) {
        let tube = Shape::tube([0.0, 1.8], [2, 4], |_, _| 0.2).moved(by.map(f32::from).into());
        let model = Model { clips: vec![limb::bend(&name, 40.0)], ..limb::piece(&name, &tube) };
        let again = Glb::of(&model).read().unwrap();
        prop_assert_eq!((&again.meshes[0].name, &again.clips[0].name), (&name, &name));
        prop_assert!(furthest_apart(&posed(&model), &posed(&again)) < 1e-4);
    }
}
