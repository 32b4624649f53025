use std::path::Path;

use image::RgbaImage;
use muslin::glam::Vec2;
use muslin::pose::default_wrinkle_maps;

/// Which way a map's ridges run, in degrees from a ring round the limb.
fn slant(map: &RgbaImage) -> f32 {
    let slopes = map.pixels().map(|it| Vec2::new(it[0].into(), it[1].into()) - 127.5);
    // Doubling the angle makes a ridge's two flanks agree.
    let doubled: Vec2 = slopes.map(|slope| slope.perp().rotate(slope.perp())).sum();
    doubled.to_angle().to_degrees() / 2.0
}

#[test]
fn compression_folds_ring_the_limb_and_twists_spiral_opposite_ways() {
    let [rings, clockwise, counter] = default_wrinkle_maps().each_ref().map(slant);
    assert!(rings.abs() < 8.0, "{rings}");
    assert!((40.0..60.0).contains(&clockwise) && (-60.0..-40.0).contains(&counter));
}

#[test]
fn the_add_on_has_the_default_maps() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/godot/addons/muslin/cloth");
    let names = ["compression.png", "clockwise.png", "counter_clockwise.png"];
    let fresh = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let is_current = |(name, map): (&str, RgbaImage)| {
        map.save(fresh.join(name)).unwrap();
        let stored = image::open(folder.join(name)).map(|it| it.into_rgba8()).unwrap_or_default();
        // Platforms round a power differently.
        stored.len() == map.len() && stored.iter().zip(map.iter()).all(|(a, b)| a.abs_diff(*b) <= 1)
    };
    let current: Vec<bool> =
        names.into_iter().zip(default_wrinkle_maps()).map(is_current).collect();
    assert_eq!(current, [true; 3], "copy {names:?} from {fresh:?} to {folder:?}");
}
