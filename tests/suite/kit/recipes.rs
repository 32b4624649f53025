//! Reading and changing recipes, and what is refused.

use muslin::formats::to_glb;
use muslin::kit::{Palette, Recipe, SLIDERS};

use super::{grown, recipe, tailor};

const CUFF: &str = r#"# A wristband.
version = 1
colour = "moss"
ease = 5 # snug

[[part]]
name = "band"
along = "arm"
columns = 8
rings = [{ at = "wrist-30%" }, { at = "wrist-10mm", ease = [0, 2] }]
"#;

fn refusal(from: &str, to: &str) -> String {
    let grow = |recipe: Recipe| tailor("human").grow(&recipe, &[]).map(drop);
    assert!(CUFF.contains(from));
    Recipe::parse("cuff", &CUFF.replace(from, to)).and_then(grow).unwrap_err().to_string()
}

#[test]
fn a_user_writes_a_piece_with_no_rust() {
    let cuff = grown(tailor("orc"), &Recipe::parse("cuff", CUFF).unwrap());
    assert_eq!((cuff.name.as_str(), cuff.model().triangle_count()), ("cuff", 2 * 8 * 2));
}

#[test]
fn setting_keeps_comments_and_can_be_for_one_body() {
    let mut cuff = Recipe::parse("cuff", CUFF).unwrap();
    cuff.set("ease", 7.5, None).unwrap();
    assert_eq!(cuff.to_toml(), CUFF.replace("ease = 5 #", "ease = 7.5 #"));

    let hashes = |recipe: &Recipe| ["human", "orc"].map(|body| recipe.hash_for(body));
    let before = hashes(&cuff);
    cuff.set("ease", 12, Some("orc")).unwrap();
    cuff.set("part.band.columns", 12, Some("orc")).unwrap();
    let cuff = Recipe::parse("cuff", &cuff.to_toml()).unwrap();
    assert_eq!([None, Some("orc")].map(|body| cuff.value("ease", body)), [Some(7.5), Some(12.0)]);
    assert_eq!(cuff.value("part.band.columns", Some("elf")), Some(8.0));
    assert!(hashes(&cuff)[0] == before[0] && hashes(&cuff)[1] != before[1]);
    let triangles = |body| grown(tailor(body), &cuff).model().triangle_count();
    assert_eq!([triangles("human"), triangles("orc")], [32, 48]);
}

#[test]
fn a_refused_change_leaves_the_recipe_as_it_was() {
    let mut cuff = Recipe::parse("cuff", CUFF).unwrap();
    let changes =
        [("taut", "2"), ("tuat", "1"), ("part.sleeve.ease", "1"), ("ease", "nan"), ("ease.x", "1")];
    for (key, value) in changes {
        assert!(cuff.set(key, value, None).unwrap_err().to_string().contains(key));
        assert!(cuff.set(key, value, Some("orc")).is_err());
    }
    assert_eq!(cuff.to_toml(), CUFF);
}

#[test]
fn mistakes_are_named() {
    let cases = [
        ("version = 1", "version = 2", "newer Muslin"),
        ("ease = 5", "eese = 5", "line 4: unknown key \"eese\"; did you mean \"ease\"?"),
        ("ease = 5", "ease = 500", "ease is 500, and must be from -10 to 40"),
        ("moss", "mosss", "did you mean \"moss\"?"),
        ("wrist-30%", "rist-30%", "did you mean \"wrist\"?"),
        ("wrist-30%", "wrist-30", "elbow-20mm"),
        ("wrist-30%", "knuckles", "must run"),
        ("columns = 8", "columns = 2", "columns is a count"),
        ("columns = 8", "columns = 8\njoins = \"torso\"", "no earlier trunk part"),
        ("columns = 8", "columns = 8\ncut = [{ rings = [0, 9] }]", "no ring 9"),
        ("columns = 8", "columns = 8\ncut = [{}]", "cut away"),
        ("columns = 8", "columns = 8\nturn = 1e30", "too large"),
        ("{ at = \"wrist-30%\" }", "{}", "need an `at`"),
        ("ease = 5", "carry = \"rigid\"", "paired"),
        ("ease = 5", "body.orc.wedge = 3", "[body.orc]"),
    ];
    for (from, to, expected) in cases {
        let message = refusal(from, to);
        assert!(message.starts_with("cuff: ") && message.contains(expected), "{to}: {message}");
    }
    assert!(Recipe::built_in("shrit").unwrap_err().to_string().contains("\"shirt\""));
}

/// The cuff with `count` more lines, each made from its number.
fn cuff_with(count: usize, line: impl Fn(usize) -> String) -> String {
    CUFF.to_owned() + &(0..count).map(|number| line(number) + "\n").collect::<String>()
}

/// Asserts that the recipe which `text_with` writes is read at `limit` and refused just past it.
fn assert_limit(limit: usize, cause: &str, text_with: impl Fn(usize) -> String) {
    Recipe::parse("cuff", &text_with(limit)).unwrap();
    let message = Recipe::parse("cuff", &text_with(limit + 1)).unwrap_err().to_string();
    assert!(message.starts_with("cuff: ") && message.contains(cause), "{message}");
}

fn part(number: usize, along: &str, columns: usize, rings: usize) -> String {
    let rings = "{ at = 'wrist' },".repeat(rings);
    format!(
        "[[part]]\nname = 'p{number}'\nalong = '{along}'\ncolumns = {columns}\nrings = [{rings}]"
    )
}

#[test]
fn a_recipe_too_large_to_grow_is_refused() {
    assert_limit(64, "65 parts, and the limit is 64", |count| {
        cuff_with(count - 1, |number| part(number, "arm", 8, 2))
    });
    // The cuff has 2 x 2 x 8 points, and each of these parts has 10 x 64 x 64.
    assert_limit(2, "122912 points in its rings, and the limit is 100000", |count| {
        cuff_with(count, |number| part(number, "fingers", 64, 64))
    });
    for (list, entry) in [
        ("cut", "{ degrees = [0, 10] },"),
        ("paint", "{ colour = 'moss' },"),
        ("patches", "{ ring = 0, degrees = 0, size = [4, 4], colour = 'moss' },"),
        ("creases", "0,"),
    ] {
        assert_limit(256, &format!("257 entries in `{list}`, and the limit is 256"), |count| {
            format!("{CUFF}{list} = [{}]", entry.repeat(count))
        });
    }
}

#[test]
fn too_many_overrides_are_refused() {
    assert_limit(256, "257 [body] tables, and the limit is 256", |count| {
        cuff_with(count, |number| format!("[body.b{number}]"))
    });
    let keys: String = (0..1001).map(|number| format!("k{number} = 1\n")).collect();
    let error = Recipe::parse("cuff", &format!("{CUFF}[body.orc]\n{keys}")).unwrap_err();
    assert!(error.to_string().contains("[body.orc]: it has 1001 keys, and the limit is 1000"));
}

#[test]
fn a_key_too_deep_for_the_stack_is_refused() {
    let key = "a.".repeat(100_000) + "a";
    let mut cuff = Recipe::parse("cuff", CUFF).unwrap();
    let when_set = cuff.set(&key, 1, None).unwrap_err();
    let when_read = Recipe::parse("cuff", &format!("{CUFF}[body.orc]\n'{key}' = 1")).unwrap_err();
    for message in [when_set.to_string(), when_read.to_string()] {
        assert!(message.len() < 200, "the message repeats the whole key");
        assert!(message.contains("100001 names deep, and the limit is 16"), "{message}");
    }
    assert_eq!(cuff.to_toml(), CUFF);
}

/// Each number of a real recipe in turn is swapped for an awkward one.
#[test]
fn odd_numbers_give_a_piece_or_an_error() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut written = 0;
    for name in ["shirt", "trousers", "lab_coat", "boot", "fitted_helmet", "strapped_vambrace"] {
        let text = Recipe::built_in(name).unwrap().to_toml();
        let digits: Vec<usize> =
            text.match_indices(|c: char| c.is_ascii_digit()).map(|m| m.0).collect();
        for _ in 0..25 {
            let at = digits[random.usize(..digits.len())];
            let mut text = text.clone();
            text.replace_range(at..=at, ["0", "", "999", "-9"][random.usize(..4)]);
            if let Ok(model) =
                Recipe::parse(name, &text).and_then(|r| tailor("lizard").grow(&r, &[]))
            {
                to_glb(&model).unwrap_or_else(|error| panic!("{error}\n{text}"));
                written += 1;
            }
        }
    }
    assert!(written > 50);
}

#[test]
fn every_slider_has_a_range_a_reset_and_a_tip() {
    let cuff = Recipe::parse("cuff", &CUFF.replace("ease = 5", "")).unwrap();
    for slider in SLIDERS {
        assert_eq!(cuff.value(slider.key, None), Some(slider.reset));
        assert!((slider.min..=slider.max).contains(&slider.reset) && !slider.tip.contains('\n'));
        for end in [slider.min, slider.max] {
            to_glb(grown(tailor("dwarf"), &recipe("lab_coat", &[(slider.key, end)])).model())
                .unwrap();
        }
    }
    assert!(recipe("sword", &[]).sliders().is_empty());
}

#[test]
fn colours_come_from_the_palette() {
    let mut palette = Palette::default();
    palette.set("moss", "#ff0000").unwrap();
    let cuff = Recipe::parse("cuff", CUFF).unwrap();
    let model = tailor("human").clone().with_palette(palette).grow(&cuff, &[]).unwrap();
    assert!(model.meshes[0].colours.iter().all(|colour| colour.to_array() == [1.0, 0.0, 0.0, 1.0]));
    assert!(Recipe::names().all(|name| !recipe(name, &[]).to_toml().contains("\"#")));
}
