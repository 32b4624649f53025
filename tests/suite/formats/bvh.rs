//! BVH motion capture.

use muslin::formats::read_bytes;
use muslin::glam::{Affine3A, Quat, Vec3};
use muslin::outfit::Model;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::Glb;
use super::bad_files::assert_bytes_refused;
use super::properties::use_fully;

const ARM: &str = "HIERARCHY
ROOT shoulder
{
\tOFFSET 0 0 0
\tCHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
\tJOINT left elbow
\t{
\t\tOFFSET 30 0 0
\t\tCHANNELS 3 Zrotation Xrotation Yrotation
\t\tEnd Site
\t\t{
\t\t\tOFFSET 25 0 0
\t\t}
\t}
}
MOTION
Frames: 3
Frame Time: 0.033333
0 140 0 0 0 0 0 0 0
5 140 0 0 0 0 90 0 0
5 140 0 90 0 90 0 0 0
";

fn open(text: &str) -> Model {
    read_bytes("wave.bvh", text.as_bytes()).unwrap()
}

/// Where each joint is in a row of the file, whose rows are a thirtieth of a second apart.
fn joints(model: &Model, row: usize) -> Vec<Vec3> {
    let mut pose = model.skeleton.rest().clone();
    model.clips[0].sample(&model.skeleton, row as f32 / 30.0, &mut pose);
    (0..model.skeleton.bones().len()).map(|bone| pose.position(bone)).collect()
}

#[test]
fn joints_are_where_the_channels_put_them() {
    let model = open(ARM);
    let names: Vec<&str> = model.skeleton.bones().iter().map(|bone| bone.name.as_str()).collect();
    assert_eq!(names, ["shoulder", "left elbow", "left elbow_end"]);
    assert_eq!((model.clips[0].name.as_str(), model.warnings.len()), ("wave", 0));
    for (row, tip) in
        [[55.0, 140.0, 0.0], [35.0, 165.0, 0.0], [5.0, 140.0, -55.0]].iter().enumerate()
    {
        assert!(joints(&model, row)[2].distance((*tip).into()) < 1e-3, "row {row}");
    }
    assert_eq!(joints(&Glb::of(&model).read().unwrap(), 2), joints(&model, 2));
}

#[test]
fn a_file_as_other_programs_save_it_is_the_same() {
    let utf_16 = format!("\u{feff}{ARM}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        ARM.replace('\n', "\r\n"),
        ARM.replace('\n', "\r"),
        ARM.replace('\n', " \n\n").replace(' ', "\t"),
        ARM.replace("\n{", " {").replace("Frames: ", "Frames:"),
        ARM.to_lowercase(),
        ARM.replace(" 140 ", " +1.4E+002 "),
        format!("\u{feff}{}\u{1a}", ARM.trim_end()),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf_16]) {
        let model = read_bytes("wave.BVH", &bytes).unwrap();
        assert_eq!(model.warnings, [""; 0]);
        assert_eq!(joints(&model, 2), joints(&open(ARM), 2));
    }
}

#[test]
fn a_recording_that_was_cut_short_plays_and_says_so() {
    let model = open(&ARM[..ARM.len() - 8]);
    assert!(model.warnings[0].contains("line 21 stops short"), "{:?}", model.warnings);
    assert!((model.clips[0].duration - 1.0 / 30.0).abs() < 1e-6);
}

#[test]
fn bad_files_are_refused_with_their_line() {
    let deep = format!("HIERARCHY\n{}", "JOINT link {\n".repeat(2000));
    for (text, cause) in [
        (ARM.replace("30 0 0", "30,5 0 0"), "line 8: has \"30,5\" where a number"),
        (ARM.replace("3 Zrotation", "3 Wrotation"), "line 9: has \"Wrotation\""),
        (ARM.replace("0 90 0 0\n", "0 90 0\n"), "line 20: has 8 numbers, but there are 9"),
        (ARM.replace("0 90 0 0\n", "0 nan 0 0\n"), "line 20: holds a number that is NaN"),
        (ARM.replace("0.033333", "0"), "Frame Time is 0"),
        (ARM.replace("0.033333", "1000"), "lasts 33 minutes"),
        (ARM.replace("CHANNELS 3", "CHANNELS 4000000000"), "line 10"),
        (ARM[..100].to_owned(), "line 5"),
        (ARM[..ARM.find("MOTION").unwrap()].to_owned(), "truncated"),
        (deep, "nest more than"),
    ] {
        assert_bytes_refused("bad.bvh", text.as_bytes(), cause);
    }
}

/// A joint of a chain, with its turns in the order of its channels.
#[derive(Debug, Clone)]
struct Link {
    offset: Vec3,
    axes: Vec<usize>,
    degrees: [i16; 3],
}

fn link() -> impl Strategy<Value = Link> {
    let axes = Just(vec![0, 1, 2]).prop_shuffle();
    (any::<[i8; 3]>(), axes, prop::array::uniform3(-720..720_i16)).prop_map(
        |(offset, axes, degrees)| Link { offset: offset.map(f32::from).into(), axes, degrees },
    )
}

fn chain_text(chain: &[Link]) -> String {
    let mut text = "HIERARCHY\n".to_owned();
    for (index, Link { offset: Vec3 { x, y, z }, axes, .. }) in chain.iter().enumerate() {
        let keyword = if index == 0 { "ROOT" } else { "JOINT" };
        let channels: Vec<&str> =
            axes.iter().map(|&axis| ["Xrotation", "Yrotation", "Zrotation"][axis]).collect();
        text += &format!(
            "{keyword} j{index}\n{{\nOFFSET {x} {y} {z}\nCHANNELS 3 {}\n",
            channels.join(" ")
        );
    }
    let row: Vec<String> =
        chain.iter().flat_map(|link| link.degrees).map(|turn| turn.to_string()).collect();
    format!(
        "{text}{}MOTION\nFrames: 1\nFrame Time: 0.01\n{}\n",
        "}\n".repeat(chain.len()),
        row.join(" ")
    )
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_order_of_channels_turns_a_chain_in_that_order(chain in prop::collection::vec(link(), 1..6)) {
        let found = joints(&open(&chain_text(&chain)), 0);
        let mut world = Affine3A::IDENTITY;
        for (link, found) in chain.iter().zip(found) {
            world *= Affine3A::from_translation(link.offset);
            prop_assert!(found.distance(world.translation.into()) < 0.01);
            for (&axis, degrees) in link.axes.iter().zip(link.degrees) {
                let turn = Quat::from_axis_angle(Vec3::AXES[axis], f32::from(degrees).to_radians());
                world *= Affine3A::from_quat(turn);
            }
        }
    }

    #[test]
    fn changed_words_are_refused_or_usable(
        changes in prop::collection::vec((any::<Index>(), select(&[
            "", "{ ", "} ", "0 ", "-1 ", "9999999 ", "1e-40 ", "JOINT ", "End ", "CHANNELS ", "MOTION ",
            "Xscale ", "Yposition ", "\n", "é ",
        ][..])), 1..4),
        cut in any::<Option<Index>>(),
    ) {
        let mut words: Vec<&str> = ARM.split_inclusive([' ', '\n']).collect();
        for (which, word) in changes {
            *which.get_mut(&mut words) = word;
        }
        let mut bytes = words.concat().into_bytes();
        bytes.truncate(cut.map_or(bytes.len(), |cut| cut.index(bytes.len())));
        use_fully(read_bytes("a.bvh", &bytes));
    }
}
