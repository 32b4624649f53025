//! Whether a build's memory follows the pieces in hand, or all that it has finished.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};
use muslin::formats::{to_glb, write_atomic};
use muslin::glam::{Affine2, Vec2};
use muslin::outfit::{Model, Texture};

use crate::shapes::{Shape, limb};
use crate::{Target, show};

/// The side in pixels of an RGBA picture of just over 8 MB.
const TEXTURE_SIDE: u32 = 1415;
const TEXTURE_BYTES: usize = (4 * TEXTURE_SIDE * TEXTURE_SIDE) as usize;

/// The system keeps the peak, so only growth in a process's last moments can be missed.
const POLL_EVERY: Duration = Duration::from_millis(5);

pub fn run() {
    if !cfg!(target_os = "linux") {
        println!("  SKIPPED: only Linux reports a process's peak memory here");
        return;
    }
    let few = peak_megabytes_building(30);
    show("a build of 30 pieces, each with an 8 MB texture", few, "MB", Target::None);
    let many = peak_megabytes_building(300);
    show("a build of 300 such pieces", many, "MB", Target::AtMost(1000.0));
    show("ten times the pieces", many / few, "times", Target::None);
}

/// A band of 48 triangles round the limb. Its texture is noise, so that nothing can compress it.
fn textured_band(seed: u64) -> Model {
    let mut pixels = vec![0; TEXTURE_BYTES];
    fastrand::Rng::with_seed(seed).fill(&mut pixels);
    let mut png = Vec::new();
    PngEncoder::new_with_quality(&mut png, CompressionType::Uncompressed, FilterType::NoFilter)
        .write_image(&pixels, TEXTURE_SIDE, TEXTURE_SIDE, ExtendedColorType::Rgba8)
        .unwrap();

    let shape = Shape::tube([0.4, 0.6], [1, limb::SIDES], |_, _| limb::RADIUS + 0.02);
    let mut band = limb::piece("band", &shape);
    let mesh = &mut band.meshes[0];
    mesh.uvs = mesh.positions.iter().map(|at| Vec2::new(at.x, at.y)).collect();
    Arc::make_mut(&mut mesh.material).base_texture = Some(Texture {
        name: "noise".to_owned(),
        bytes: png.into(),
        uv_transform: Affine2::IDENTITY,
        repeats: true,
        pixelated: false,
    });
    band
}

/// The peak resident memory of `muslin build` on a wardrobe of this many pieces.
fn peak_megabytes_building(pieces: u64) -> f64 {
    // The system's temporary folder may itself be in memory, and this takes 16 MB a piece.
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let root = folder.path();
    let write = |file: &str, model: &Model| {
        write_atomic(root.join(file), &to_glb(model).unwrap()).unwrap();
    };
    write("bodies/limb.glb", &limb::body());
    for number in 0..pieces {
        write(&format!("pieces/chest/band_{number}.glb"), &textured_band(number));
    }

    let peak = peak_kilobytes_of_build(root) / 1000.0;
    for number in 0..pieces {
        let fitted = root.join(format!("fitted/limb/chest/band_{number}.glb"));
        assert!(fs::metadata(fitted).unwrap().len() > TEXTURE_BYTES as u64, "a texture was lost");
    }
    peak
}

fn peak_kilobytes_of_build(wardrobe: &Path) -> f64 {
    let mut command = Command::new(env!("CARGO_BIN_EXE_muslin"));
    let mut build = command.arg("build").arg(wardrobe).stdout(Stdio::null()).spawn().unwrap();
    let mut peak = None;
    while build.try_wait().unwrap().is_none() {
        peak = crate::peak_kilobytes(build.id()).or(peak);
        std::thread::sleep(POLL_EVERY);
    }
    assert!(build.wait().unwrap().success(), "the build failed");
    peak.expect("the build ended before it was measured")
}
