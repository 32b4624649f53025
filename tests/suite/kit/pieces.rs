//! What every piece must be on every body, as grown.

use std::collections::BTreeMap;

use muslin::formats::{read_bytes, to_glb};
use muslin::glam::Vec3;
use muslin::kit::Tailor;
use muslin::outfit::{Body, Carry, DEFAULT_SLOTS, Outfit, Piece, Stuff, Surface};

use super::measure::{distance, in_trunk, joint, mean_stand_off, outermost};
use super::{cast, dressed, grown, recipe, tailor, worn_names};

const MAX_TRIANGLES: usize = 800;

/// The stretch of the body that each kind of piece must cover: two joints, and the shares of the
/// way between them. A piece's kind is the end of its name.
const COVERS: &[(&[&str], &str, &str, [f32; 2])] = &[
    (&["shirt"], "pelvis", "neck", [0.05, 0.9]),
    (&["shirt", "lab_coat"], "shoulder", "elbow", [0.0, 1.0]),
    (&["shirt"], "elbow", "wrist", [0.0, 0.93]),
    (&["lab_coat"], "elbow", "wrist", [0.0, 0.82]),
    (&["lab_coat", "shift"], "pelvis", "neck", [0.2, 0.8]),
    (&["lab_coat", "shift", "apron"], "hip", "knee", [0.0, 0.55]),
    (&["shift"], "shoulder", "elbow", [0.0, 0.6]),
    (&["apron"], "pelvis", "neck", [0.0, 0.65]),
    (&["trousers"], "pelvis", "neck", [0.0, 0.17]),
    (&["trousers"], "hip", "knee", [0.0, 1.0]),
    (&["trousers"], "knee", "ankle", [0.0, 0.9]),
    (&["shoe", "boot"], "ankle", "toes", [0.6, 1.1]),
    (&["boot"], "knee", "ankle", [0.5, 1.0]),
    (&["gloves", "gauntlet"], "elbow", "wrist", [0.9, 1.25]),
    (&["cuirass", "chest"], "pelvis", "neck", [0.38, 0.78]),
    (&["plackart"], "pelvis", "neck", [0.12, 0.33]),
    (&["gorget"], "pelvis", "neck", [0.94, 0.98]),
    (&["helmet"], "neck", "head", [1.0, 1.0]),
    (&["pauldron", "shoulder"], "shoulder", "elbow", [0.15, 0.42]),
    (&["rerebrace"], "shoulder", "elbow", [0.62, 0.82]),
    (&["arm_band"], "shoulder", "elbow", [0.69, 0.74]),
    (&["vambrace", "forearm"], "elbow", "wrist", [0.3, 0.66]),
    (&["cuisse", "thigh"], "hip", "knee", [0.45, 0.8]),
    (&["greave", "shin"], "knee", "ankle", [0.25, 0.72]),
];

/// From inside the body, the side that a piece there must be on.
fn outward(body: &Body, name: &str, from: &str, to: &str) -> Vec3 {
    let humanoid = body.humanoid().unwrap();
    let along = joint(body, to) - joint(body, from);
    match from {
        "shoulder" | "elbow" => humanoid.forward.cross(along).normalize(),
        "neck" | "ankle" => humanoid.up,
        "pelvis" if name == "lab_coat" => -humanoid.forward,
        "hip" if name == "lab_coat" => humanoid.left,
        _ => humanoid.left.cross(along).normalize() * along.y.signum(),
    }
}

/// What a piece fails to cover of what its name implies.
pub fn bare_stretches(body: &Body, piece: &Piece) -> Vec<String> {
    let name = piece.name.as_str();
    let rows = COVERS.iter().filter(|(kinds, ..)| kinds.iter().any(|kind| name.ends_with(kind)));
    assert!(rows.clone().count() > 0, "{name} has no landmarks");
    let mut bare = Vec::new();
    for &(_, from, to, [first, last]) in rows {
        for share in (0..=4).map(|step| first + (last - first) * step as f32 / 4.0) {
            let inside = joint(body, from).lerp(joint(body, to), share);
            let toward = outward(body, name, from, to);
            if outermost(piece.surface(), inside, toward, 0.45 * body.scale()).is_none() {
                bare.push(format!("{} {name}: {share:.2} from {from} to {to}", body.name()));
            }
        }
    }
    bare
}

#[test]
fn all_31_pieces_keep_their_budget_and_their_landmarks_on_all_six_bodies() {
    assert_eq!(worn_names().count(), 31);
    let mut bare = Vec::new();
    for recipe in worn_names().map(|name| recipe(name, &[])) {
        for tailor in cast() {
            let piece = grown(tailor, &recipe);
            let label = format!("{} on {}", piece.name, tailor.body().name());
            assert!(piece.model().triangle_count() <= MAX_TRIANGLES, "{label}");
            for mesh in &piece.model().meshes {
                let in_atlas =
                    |uv: &muslin::glam::Vec2| uv.min_element() >= 0.0 && uv.max_element() <= 1.0;
                assert!(
                    mesh.uvs.len() == mesh.positions.len() && mesh.uvs.iter().all(in_atlas),
                    "{label}"
                );
                assert!(
                    mesh.skin.weights.iter().all(|weights| weights.iter().len() <= 4),
                    "{label}"
                );
            }
            bare.extend(bare_stretches(tailor.body(), &piece));
        }
    }
    assert!(bare.is_empty(), "{bare:#?}");
}

/// Whether every point can be reached from every other across faces.
pub fn is_one_surface(surface: &Surface) -> bool {
    let mut reached = vec![false; surface.point_count()];
    reached[surface.triangles()[0][0] as usize] = true;
    let is_edge = |face: &&[u32; 3], reached: &[bool]| {
        matches!(face.iter().filter(|&&point| reached[point as usize]).count(), 1 | 2)
    };
    while let Some(face) = surface.triangles().iter().find(|face| is_edge(face, &reached)) {
        for &point in face {
            reached[point as usize] = true;
        }
    }
    !reached.contains(&false)
}

#[test]
fn the_shirt_is_one_connected_garment() {
    for tailor in cast() {
        assert!(is_one_surface(grown(tailor, &recipe("shirt", &[])).surface()));
    }
    assert!(!is_one_surface(grown(tailor("elf"), &recipe("gloves", &[])).surface()));
}

/// Each cloth piece's mean distance from what is under it, skirts and tails aside.
pub fn stand_offs(outfit: &Outfit) -> Vec<(String, f32)> {
    let body = outfit.body();
    let pieces = outfit.pieces();
    let measure = |(index, piece): (usize, &Piece)| {
        let under: Vec<&Surface> =
            pieces[..index].iter().map(Piece::surface).chain([body.surface()]).collect();
        let has_skirt = ["lab_coat", "shift", "apron"].contains(&piece.name.as_str());
        let counts = |at: Vec3| !has_skirt || at.y > joint(body, "pelvis").y;
        (
            format!("{} {}", body.name(), piece.name),
            mean_stand_off(body, piece.surface(), &under, counts),
        )
    };
    pieces
        .iter()
        .enumerate()
        .filter(|(_, piece)| piece.wear.stuff == Stuff::Cloth)
        .map(measure)
        .collect()
}

/// The furthest that the coat's chest is from the shirt, in millimetres on a 1.8 m body.
pub fn coat_off_shirt(outfit: &Outfit) -> f32 {
    let body = outfit.body();
    let surface =
        |name: &str| outfit.pieces().iter().find(|piece| piece.name == name).unwrap().surface();
    let low = in_trunk(body, 0.45);
    let high = in_trunk(body, 0.85);
    let wide = joint(body, "shoulder").x;
    let at_chest =
        |at: &&Vec3| (low.y..high.y).contains(&at.y) && at.z > low.z && at.x.abs() < 0.7 * wide;
    let gaps = surface("lab_coat")
        .points()
        .iter()
        .filter(at_chest)
        .map(|&at| distance(surface("shirt"), at));
    gaps.reduce(f32::max).unwrap() * 1000.0 / body.scale()
}

fn wearing(tailor: &Tailor, names: &[&str]) -> Outfit {
    let recipes: Vec<_> = names.iter().map(|name| recipe(name, &[])).collect();
    dressed(tailor, &recipes.iter().collect::<Vec<_>>())
}

#[test]
fn cloth_stands_close_and_the_coat_has_no_shelf() {
    let mut all = Vec::new();
    for tailor in cast() {
        let scientist = wearing(tailor, &["shirt", "shoe", "trousers", "lab_coat"]);
        let shelf = coat_off_shirt(&scientist);
        assert!(shelf <= 30.0, "{}: {shelf}", tailor.body().name());
        let orderly = wearing(tailor, &["shirt", "trousers", "apron", "gloves", "boot"]);
        all.extend([scientist, orderly, wearing(tailor, &["shift"])].iter().flat_map(stand_offs));
    }
    all.retain(|(_, millimetres)| *millimetres > 15.0);
    assert!(all.is_empty(), "{all:?}");
}

#[test]
fn a_paired_piece_is_an_exact_mirror_and_survives_its_file() {
    let dwarf = tailor("dwarf");
    let model = dwarf.grow(&recipe("fitted_pauldron", &[]), &[]).unwrap();
    let model = read_bytes("fitted_pauldron.glb", &to_glb(&model).unwrap()).unwrap();
    let [left, right] = &model.meshes[..] else { panic!("not two sides") };
    assert_eq!(model.wear.carry, Carry::Paired);
    assert_eq!(
        [left, right].map(|side| side.rides.as_deref()),
        [Some("LeftUpperArm"), Some("RightUpperArm")]
    );
    let mirrors = |(a, b): (&Vec3, &Vec3)| a.with_x(-a.x).distance(*b) < 1e-5;
    assert!(left.positions.iter().zip(&right.positions).all(mirrors));
}

#[test]
fn the_sword_is_held_in_the_right_hand() {
    let human = tailor("human");
    let sword = grown(human, &recipe("sword", &[]));
    let mesh = &sword.model().meshes[0];
    assert_eq!((sword.wear.stuff, mesh.rides.as_deref()), (Stuff::Held, Some("RightHand")));
    let wrist = joint(human.body(), "wrist") * Vec3::new(-1.0, 1.0, 1.0);
    let distances = mesh.positions.iter().map(|at| at.distance(wrist));
    assert!(
        distances.clone().any(|metres| metres < 0.12)
            && distances.into_iter().any(|metres| metres > 0.7)
    );
}

#[test]
fn the_shell_fills_any_slot_of_the_body() {
    let human = tailor("human");
    let mut shell = recipe("shell", &[]);
    let others = ["hair", "beard", "weapon", "amulet", "ring"];
    let mut heights = BTreeMap::new();
    for slot in DEFAULT_SLOTS {
        shell.set("places", format!("{}/2", slot.name), None).unwrap();
        match human.grow(&shell, &[]) {
            Ok(model) => {
                heights.insert(slot.name, model.meshes[0].positions[0].y);
            }
            Err(error) => assert!(others.contains(&slot.name), "{error}"),
        }
    }
    let height = |name| heights[name];
    assert!(["feet", "shin", "thigh", "waist", "chest", "neck", "head"].map(height).is_sorted());
}

#[test]
fn a_tail_is_let_out_through_the_trousers() {
    let lizard = tailor("lizard");
    let joint = |name| {
        lizard.body().skeleton().rest().position(lizard.body().skeleton().find(name).unwrap())
    };
    let (toward, length) = (joint("Tail2") - joint("Tail1")).normalize_and_length();
    let trousers = grown(lizard, &recipe("trousers", &[]));
    assert_eq!(outermost(trousers.surface(), joint("Tail1"), toward, length), None);
    assert!(outermost(trousers.surface(), joint("Tail1"), -toward, 0.4).is_some());
}
