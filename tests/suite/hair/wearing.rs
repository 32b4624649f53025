//! Hair on an outfit: a look's hairdo, dye, ears and helmets.

use std::collections::HashSet;

use muslin::kit::{Recipe, Tailor};
use muslin::outfit::{HairColour, Hairdo, Outfit, Piece};

use super::{grown, scalp_of, wearing};
use crate::demo::member;

fn dressed(body: &str, styles: &[&str]) -> Outfit {
    let scalp = scalp_of(&[member(body)]);
    wearing(member(body), styles.iter().map(|style| grown(style, &scalp)))
}

/// How far to the side the head's drawn skin reaches.
fn half_width(outfit: &Outfit) -> f32 {
    let head = &outfit.body().meshes()[1];
    let drawn = &outfit.drawn_body().triangles[1];
    drawn.as_flattened().iter().map(|&vertex| head.positions[vertex as usize].x).fold(0.0, f32::max)
}

#[test]
fn a_hairdo_reads_and_writes_as_a_look_says_it() {
    for text in ["part/black/moustache", "bob/red", "bald/grey/full"] {
        assert_eq!(text.parse::<Hairdo>().unwrap().to_string(), text);
    }
    assert_eq!("".parse::<Hairdo>().unwrap(), Hairdo::default());
    assert_eq!(" bob / Gray ".parse::<Hairdo>().unwrap().colour, HairColour::Grey);
    assert!("bob/green".parse::<Hairdo>().unwrap_err().to_string().contains("blond"));
    assert!("a/red/b/c".parse::<Hairdo>().is_err());
}

#[test]
fn auto_varies_with_the_name_and_with_nothing_else() {
    let auto =
        |name: &str, styles: &[&str]| Hairdo::auto(name, styles, &["full", "chin"]).to_string();
    assert_eq!(auto("guard", &["bob", "crop", "wild"]), auto("guard", &["wild", "bob", "crop"]));
    let all: HashSet<String> =
        (0..40).map(|n| auto(&format!("extra{n}"), &["bob", "crop", "wild"])).collect();
    assert!(all.len() > 15, "{all:?}");
}

#[test]
fn dye_colours_hair_beard_and_brows_but_not_skin() {
    let mut outfit = dressed("dwarf", &["hair_crop", "beard_full"]);
    outfit.dye_hair(HairColour::White.linear());
    let meshes =
        outfit.body().meshes().iter().chain(outfit.pieces().iter().flat_map(Piece::meshes));
    let dyed =
        meshes.filter(|mesh| mesh.material.base_colour.truncate() == HairColour::White.linear());
    assert_eq!(
        dyed.map(|mesh| mesh.material.name.as_str()).collect::<Vec<_>>(),
        ["Brows", "Hair", "Hair"]
    );
}

#[test]
fn only_long_hair_masks_an_ear_and_only_one_too_long_to_cover() {
    let bare = half_width(&dressed("elf", &[]));
    assert!(half_width(&dressed("elf", &["hair_bob"])) < bare - 0.03);
    assert_eq!(half_width(&dressed("elf", &["hair_wild"])), bare);
    assert!(!dressed("human", &["hair_bob"]).drawn_body().masked.contains(&true));
}

#[test]
fn a_helmet_hides_the_hair_but_not_the_beard_or_the_ears() {
    let mut outfit = dressed("elf", &["hair_bob", "beard_chin"]);
    let helmet =
        Tailor::new(outfit.body()).unwrap().grow(&Recipe::built_in("fitted_helmet").unwrap(), &[]);
    outfit.put_on(Piece::new(outfit.body(), helmet.unwrap()).unwrap());
    let drawn = |outfit: &Outfit, piece| !outfit.drawn_piece(piece).triangles[0].is_empty();
    assert!(!drawn(&outfit, 0) && drawn(&outfit, 1));
    assert_eq!(half_width(&outfit), half_width(&dressed("elf", &[])));
    outfit.take_off("fitted_helmet");
    assert!(drawn(&outfit, 0));
}
