//! TOML as Windows and people save it.

use muslin::kit::Recipe;
use muslin::wardrobe::Wardrobe;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::Folder;

const LOOK: &str =
    "version = 1\nbody = \"thin\"\nwears = [\"coat\"]\ntint = \"#ff8000\"\ntint_strength = 1.0\n";

#[test]
fn every_spelling_reads_the_same() {
    let folder = Folder::limbs();
    let read = |bytes: &[u8]| {
        folder.write("looks/warm.toml", bytes);
        folder.open().looks()[0].clone()
    };
    let expected = read(LOOK.as_bytes());
    assert_eq!(expected.tint, Some([255, 128, 0, 255]));
    let utf16: Vec<u8> =
        format!("\u{feff}{LOOK}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(&utf16), expected);
    for text in [
        format!("\u{feff}{}", LOOK.replace('\n', "\r\n")),
        LOOK.replace("body", "Body").replace("tint_strength", "TINT-STRENGTH"),
        LOOK.replace(' ', "\u{a0}"),
        LOOK.replace("1.0", "1").replace("version = 1", "version = 1.0"),
        LOOK.replace("[\"coat\"]", "'coat'").replace("\"#ff8000\"", "[1, 0.5, 0]"),
    ] {
        assert_eq!(read(text.as_bytes()), expected, "{text}");
    }
}

#[test]
fn a_mistake_gets_its_file_its_line_and_the_nearest_real_name() {
    for (file, text, message) in [
        (
            "wardrobe.toml",
            "[limits]\n\nlimit_m = 3",
            "line 3: unknown key \"limit_m\"; did you mean \"limit_mm\"?",
        ),
        ("wardrobe.toml", "[limits]\nlimit_mm = \"3\"", "line 2: limit_mm: invalid type"),
        ("wardrobe.toml", "[limits]\nlimit_mm = nan", "line 2: limit_mm: must be a finite number"),
        (
            "wardrobe.toml",
            "[limits]\nmasked = true\nMasked = false",
            "line 3: \"masked\" is given twice",
        ),
        ("wardrobe.toml", "\n[limits", "line 2: "),
        ("wardrobe.toml", "future = 1\nversion = 2", "line 2: was written by a newer Muslin"),
        ("wardrobe.toml", "palette.moss = \"green\"", "unknown colour \"green\""),
        (
            "pieces/chest/coat.toml",
            "carry = \"ridgid\"",
            "line 1: unknown carry \"ridgid\"; did you mean \"rigid\"?",
        ),
        ("bodies/thin.toml", "unit = \"cn\"", "line 1: unit: unknown unit"),
        ("looks/warm.toml", "wears = []", "names no body"),
        ("looks/warm.toml", "version = 9", "line 1: was written by a newer Muslin"),
    ] {
        let folder = Folder::limbs();
        folder.write(file, text);
        let error = Wardrobe::open(folder.path("")).unwrap_err().to_string();
        assert!(
            error.starts_with(&format!("{}: {message}", folder.path(file).display())),
            "{error}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// `PROPTEST_CASES` sets how many cases run, which makes this a fuzzer.
    #[test]
    fn a_damaged_recipe_is_refused_or_grows(
        name in select(Recipe::names().collect::<Vec<_>>()),
        at in any::<Index>(),
        odd in select(&["", "0", "-1", "1", "2", "99", "360", "1e9", "0.0001", "true", "[]", "{}", "\"\"", "é"][..]),
    ) {
        static TAILOR: std::sync::LazyLock<muslin::kit::Tailor> = std::sync::LazyLock::new(|| {
            muslin::kit::Tailor::new(&muslin::demo::body("goblin").unwrap()).unwrap()
        });
        let mut text = Recipe::built_in(name).unwrap().to_toml();
        let starts: Vec<usize> = text.match_indices([' ', '[', '+']).map(|found| found.0 + 1).collect();
        let start = *at.get(&starts);
        let length = text[start..].find([' ', ',', ']', '\n', '%']).unwrap_or(0);
        text.replace_range(start..start + length, odd);
        if let Ok(model) = Recipe::parse(name, &text).and_then(|recipe| TAILOR.grow(&recipe, &[])) {
            prop_assert!(muslin::formats::to_glb(&model).is_ok());
        }
    }
}
