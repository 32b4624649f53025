//! Places, and looks.

use muslin::glam::Vec4;
use muslin::outfit::{Body, Look, Outfit, Piece, Stuff};

use super::Folder;
use crate::shapes::limb;

#[test]
fn a_piece_takes_off_what_fills_its_slot_and_layer_and_nothing_else() {
    let mut outfit = Outfit::new(Body::new(limb::body()).unwrap());
    let mut put_on = |name: &str, places: &[&str]| -> Vec<String> {
        let mut piece = Piece::new(outfit.body(), limb::piece(name, &limb::pinched(0.0))).unwrap();
        piece.wear.places = places.iter().map(|place| place.parse().unwrap()).collect();
        outfit.put_on(piece).into_iter().map(|piece| piece.name).collect()
    };
    for (name, places) in [
        ("shirt", &["chest/0"][..]),
        ("coat", &["chest/1", "legs/1"]),
        ("trousers", &["legs/0"]),
        ("cap", &["head"]),
    ] {
        assert_eq!(put_on(name, places), [""; 0]);
    }
    assert_eq!(put_on("chaps", &["legs/1"]), ["coat"]);
    assert_eq!(put_on("helm", &["helmet/0"]), ["cap"]);
    assert_eq!(put_on("suit", &["body/0", "legs/0"]), ["shirt", "trousers"]);
}

#[test]
fn skin_comes_back_when_a_piece_comes_off_and_a_weapon_or_ring_hides_none() {
    let wardrobe = Folder::limbs().built();
    let mut outfit = wardrobe.open().dress(&Look::new("thick", ["sleeve"])).unwrap().outfit;
    let skin = limb::body().triangle_count();
    let sleeve = 960;
    assert!(outfit.drawn_triangle_count() < skin + sleeve - 500);
    let mut piece = outfit.take_off("sleeve").unwrap();
    assert_eq!(outfit.drawn_triangle_count(), skin);

    piece.wear.stuff = Stuff::Held;
    outfit.put_on(piece.clone());
    assert_eq!(outfit.drawn_triangle_count(), skin + sleeve);
    piece.wear.stuff = Stuff::Cloth;
    piece.wear.places = vec!["ring".parse().unwrap()];
    outfit.put_on(piece);
    assert_eq!(outfit.drawn_triangle_count(), skin);
}

#[test]
fn a_look_packs_into_a_few_bytes_and_back() {
    let mut look = Look::new("human", ["shirt", "trousers", "shoe", "lab_coat"]);
    let names = ["boot", "lab_coat", "shoe", "trousers", "shirt", "human", "old", "part", "black"];
    assert_eq!(look.pack().unwrap().len(), 18);
    look.head = Some("old".into());
    look.hair = Some("part/black".into());
    look.tint = Some([1, 2, 3, 4]);
    look.dead = true;
    let bytes = look.pack().unwrap();
    assert_eq!(Look::unpack(&bytes, &names).unwrap(), look);
    assert!((0..bytes.len()).all(|length| Look::unpack(&bytes[..length], &names).is_err()));
    assert!(Look::unpack(&bytes, &names[2..]).is_err());
    // Saved games hold these bytes: FNV-1a of "a" is e40c292c.
    assert_eq!(Look::new("A", [""; 0]).pack().unwrap(), [1, 0, 0, 0x2c, 0x29, 0x0c]);
}

#[test]
fn pallor_washes_over_a_tint() {
    let wash = |look: &Look, colour: Vec4| colour.lerp(look.wash(), look.wash().w).truncate();
    let mut tinted = Look::default();
    let mut dead = Look::default();
    let skin = Vec4::new(0.8, 0.5, 0.3, 1.0);
    tinted.tint = Some([0, 255, 0, 128]);
    dead.dead = true;
    let mut both = tinted.clone();
    both.dead = true;
    assert_eq!(wash(&Look::default(), skin), skin.truncate());
    assert!(wash(&both, skin).distance(wash(&dead, wash(&tinted, skin).extend(1.0))) < 1e-6);
}
