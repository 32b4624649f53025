//! The default wrinkle maps: ridges of cloth laid on a tile that wraps once round a limb.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};
use image::{Rgba, RgbaImage};

/// The width and height of each map.
const TILE_PIXELS: u32 = 256;

/// One family of folds. Lengths are shares of the tile's side, and each pair is a range.
struct Family {
    /// The folds start from a grid of this many, round the limb and along it, so none is left bare.
    grid: [u32; 2],
    /// Degrees from a ring round the limb.
    slant: f32,
    /// Alternate folds lean this many degrees more and less, and so meet in forks and diamonds.
    zigzag: [f32; 2],
    /// The length of a fold, from end to end.
    length: [f32; 2],
    /// The distance from a fold's crest to its foot.
    width: [f32; 2],
    /// Height over width.
    steepness: f32,
    /// How far the middle bows from a straight line, over the length.
    bow: f32,
}

/// A tube that is pushed together buckles into interlocking lenses, with fine creases between.
const COMPRESSION: [Family; 2] = [
    Family {
        grid: [3, 6],
        slant: 0.0,
        zigzag: [6.0, 22.0],
        length: [0.42, 0.68],
        width: [0.036, 0.056],
        steepness: 0.95,
        bow: 0.09,
    },
    Family {
        grid: [3, 6],
        slant: 0.0,
        zigzag: [12.0, 32.0],
        length: [0.2, 0.36],
        width: [0.016, 0.024],
        steepness: 0.6,
        bow: 0.12,
    },
];

/// A tube that is wrung pulls into long spirals that are all but parallel.
const TWIST: [Family; 2] = [
    Family {
        grid: [5, 2],
        slant: 50.0,
        zigzag: [1.0, 7.0],
        length: [0.7, 0.98],
        width: [0.032, 0.052],
        steepness: 0.8,
        bow: 0.04,
    },
    Family {
        grid: [5, 2],
        slant: 50.0,
        zigzag: [4.0, 12.0],
        length: [0.4, 0.6],
        width: [0.011, 0.017],
        steepness: 0.5,
        bow: 0.05,
    },
];

/// Heights are joined as this norm: ridges that cross merge and do not pile up.
const MERGE: f32 = 2.5;
/// Ground counts as a hollow by how far it lies below the cloth this many pixels away.
const HOLLOW_PIXELS: [i32; 3] = [5, 10, 15];
/// A hollow this deep, as a share of the tile, gets no light from the side.
const DARKEST_HOLLOW: f32 = 0.02;

/// The maps for compression, clockwise and counter-clockwise twist that a piece gets if it brings
/// none. They tile, with X round the limb and Y along it. Red and green hold the normal's X and Y
/// in the picture's own axes, blue its Z, and alpha how open the place is to the light.
pub fn default_wrinkle_maps() -> [RgbaImage; 3] {
    [(&COMPRESSION, 1.0), (&TWIST, 1.0), (&TWIST, -1.0)]
        .map(|(families, handedness)| picture(&heights(families, handedness)))
}

/// Returns a source of evenly spread numbers in a given range, which is the same on every machine.
fn random_in_range() -> impl FnMut([f32; 2]) -> f32 {
    let mut stream = blake3::Hasher::new().update(b"folds").finalize_xof();
    move |[low, high]| {
        let mut bytes = [0; 2];
        stream.fill(&mut bytes);
        low + (high - low) * f32::from(u16::from_le_bytes(bytes)) / f32::from(u16::MAX)
    }
}

/// A pixel's place in a list of heights. The tile wraps both ways.
fn index(x: i32, y: i32) -> usize {
    (y.rem_euclid(TILE_PIXELS as i32) * TILE_PIXELS as i32 + x.rem_euclid(TILE_PIXELS as i32))
        as usize
}

/// The cloth's height at each pixel, as a share of the tile's side. A `handedness` of -1 mirrors
/// the slant.
fn heights(families: &[Family], handedness: f32) -> Vec<f32> {
    let mut random = random_in_range();
    let mut sums = vec![0.0_f32; (TILE_PIXELS * TILE_PIXELS) as usize];
    for family in families {
        let [columns, rows] = family.grid;
        let cells = (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row)));
        for (column, row) in cells {
            let cell = Vec2::new(column as f32 + 0.5 * row as f32, row as f32);
            let jitter = Vec2::new(random([-0.25, 0.25]), random([-0.25, 0.25]));
            let lean = random(family.zigzag) * if (column + row) % 2 == 0 { 1.0 } else { -1.0 };
            let width = random(family.width);
            let ridge = Ridge {
                centre: (cell + jitter) / Vec2::new(columns as f32, rows as f32),
                along: Vec2::from_angle(((family.slant + lean) * handedness).to_radians()),
                half_length: random(family.length) / 2.0,
                width,
                height: width * family.steepness * random([0.75, 1.15]),
                bow: family.bow * random([-2.0, 2.0]),
                phase: random([0.0, TAU]),
            };
            ridge.raise(&mut sums);
        }
    }
    sums.iter().map(|sum| sum.powf(MERGE.recip())).collect()
}

/// One fold. Lengths are shares of the tile's side.
struct Ridge {
    centre: Vec2,
    /// The unit direction of its crest.
    along: Vec2,
    half_length: f32,
    width: f32,
    height: f32,
    bow: f32,
    /// Where in its sideways wander the fold starts, in radians.
    phase: f32,
}

impl Ridge {
    /// Adds the ridge's height, to the power of [`MERGE`], to each pixel that it reaches.
    fn raise(&self, sums: &mut [f32]) {
        let across = 2.0 * self.width + self.bow.abs() * self.half_length;
        let extent = self.along.abs() * self.half_length + self.along.perp().abs() * across;
        let [low, high] =
            [-extent, extent].map(|to| ((self.centre + to) * TILE_PIXELS as f32).as_ivec2());
        for (x, y) in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| (x, y))) {
            let offset = Vec2::new(x as f32, y as f32) / TILE_PIXELS as f32 - self.centre;
            sums[index(x, y)] += self.height_at(offset).powf(MERGE);
        }
    }

    /// The height at an `offset` from the centre. A ridge thins and sinks toward both ends, wanders
    /// a little, and has one flank steeper than the other.
    fn height_at(&self, offset: Vec2) -> f32 {
        let along = offset.dot(self.along) / self.half_length;
        let taper = (1.0 - along * along).max(0.0);
        let wander = 0.3 * self.width * (1.3 * PI * along + self.phase).sin();
        let across = offset.dot(self.along.perp()) - self.bow * self.half_length * taper - wander;
        let flank = if across > 0.0 { 0.85 } else { 1.5 };
        let out = across / (self.width * flank * (0.45 + 0.55 * taper));
        self.height * taper * taper.sqrt() * (1.0 - out * out).max(0.0).powi(2)
    }
}

/// Turns heights into a normal map, with openness to the light in alpha.
fn picture(heights: &[f32]) -> RgbaImage {
    RgbaImage::from_fn(TILE_PIXELS, TILE_PIXELS, |x, y| {
        let at = |right: i32, down: i32| heights[index(x as i32 + right, y as i32 + down)];
        let slope =
            Vec2::new(at(1, 0) - at(-1, 0), at(0, 1) - at(0, -1)) * (TILE_PIXELS as f32 / 2.0);
        let normal = (-slope).extend(1.0).normalize() * 0.5 + Vec3::splat(0.5);
        let around = HOLLOW_PIXELS.map(|far| [at(far, 0), at(-far, 0), at(0, far), at(0, -far)]);
        let rises = around.as_flattened().iter().map(|height| (height - at(0, 0)).max(0.0));
        let hollow = rises.sum::<f32>() / around.as_flattened().len() as f32;
        let open = 1.0 - (hollow / DARKEST_HOLLOW).min(1.0);
        Rgba(normal.extend(open).to_array().map(|value| (value * 255.0).round() as u8))
    })
}
