//! The GPU against the CPU.

use std::io::Cursor;

use image::{ImageFormat, Rgb, RgbImage, RgbaImage};
use muslin::formats::{read_bytes, to_glb};
use muslin::glam::{Quat, Vec2, Vec3};
use muslin::outfit::{Looseness, Model, Outfit, Stuff, WrinkleMaps};
use muslin::pose::{self, Wrinkles};
use muslin::render::{Camera, Canvas, Scene, Wrinkling};
use muslin::rig::{Pose, Skin};

use super::{bent, sleeved, turned, twisted};

const SIDE: u32 = 400;

/// The sleeve alone, seen square to the plane that it bends in.
fn scene(outfit: &Outfit, pose: &Pose, wrinkles: Wrinkling) -> Scene {
    let mut scene = Scene::new(outfit.clone(), pose.clone());
    scene.camera = Camera::framing(Vec3::new(-0.1, 0.85, 0.0), 0.55, 0.0, 0.0);
    scene.hides_body = true;
    scene.style.ground = false;
    scene.style.wrinkles = wrinkles;
    scene
}

fn differing(a: &RgbaImage, b: &RgbaImage) -> usize {
    let differs =
        |(a, b): &(&image::Rgba<u8>, &image::Rgba<u8>)| (0..3).any(|i| a[i].abs_diff(b[i]) > 6);
    a.pixels().zip(b.pixels()).filter(differs).count()
}

#[test]
fn the_shader_finds_the_channels_that_the_library_does() {
    let outfit = sleeved(Looseness::Even(1.0), |_| {});
    let mut canvas = Canvas::new().unwrap();
    let piece = &outfit.pieces()[0];
    let mut seen = [0.0_f32; 4];
    for (lean, twist) in [(0.7, 0.5), (-0.6, -0.8)] {
        let pose =
            turned(outfit.body(), 1, Quat::from_rotation_z(lean) * Quat::from_rotation_y(twist));
        let scene = scene(&outfit, &pose, Wrinkling::Channels);
        let picture = canvas.draw(&scene, SIDE, SIDE).unwrap();
        let channels = Wrinkles::new(outfit.body(), piece).unwrap().channels(&pose);
        let points = pose::points(piece.surface(), &pose).into_iter().zip(channels);
        for (at, own) in points.filter(|(at, _)| at.z > 0.11 && (0.5..1.2).contains(&at.y)) {
            let pixel =
                (scene.camera.project(at, 1.0).unwrap() * Vec2::new(0.5, -0.5) + 0.5) * SIDE as f32;
            let [red, green, blue, _] = picture[(pixel.x as u32, pixel.y as u32)].0.map(f32::from);
            // Differences cancel the grey that shows the shape.
            let found = Vec2::new(red - blue, green - blue) / (0.7 * 255.0);
            let expected =
                Vec2::new(own.compression, own.clockwise) + own.billow - own.counter_clockwise;
            assert!(found.abs_diff_eq(expected, 0.03), "{at}: {found} and {own:?}");
            let all = [own.compression, own.clockwise, own.counter_clockwise, own.billow];
            seen = std::array::from_fn(|index| seen[index].max(all[index]));
        }
    }
    assert!(seen.iter().all(|&most| most > 0.2), "{seen:?}");
}

#[test]
fn the_shader_billows_to_where_the_library_does() {
    let loose = sleeved(Looseness::Even(1.0), |_| {});
    let mut canvas = Canvas::new().unwrap();
    let pose = bent(&loose, 80.0);
    let baked = sleeved(Looseness::default(), |model| {
        model.meshes[0].positions = pose::vertices(&loose.pieces()[0].meshes()[0], &pose);
        model.meshes[0].skin = Skin::rigid(0, model.meshes[0].positions.len());
    });
    let mut outline = |outfit: &Outfit, limit: f32| {
        let mut scene = scene(outfit, &pose, Wrinkling::Off);
        scene.style.wrinkle_distance = limit;
        let picture = canvas.draw(&scene, SIDE, SIDE).unwrap();
        scene.hidden.push(0);
        let backdrop = canvas.draw(&scene, SIDE, SIDE).unwrap();
        picture.pixels().zip(backdrop.pixels()).map(|(a, b)| a != b).collect::<Vec<bool>>()
    };
    let apart = |a: &[bool], b: &[bool]| a.iter().zip(b).filter(|pair| pair.0 != pair.1).count();
    let near = outline(&loose, 12.0);
    let far = outline(&loose, 0.5);
    let tight = outline(&sleeved(Looseness::default(), |_| {}), 12.0);
    let [off_cpu, off_tight] = [apart(&near, &outline(&baked, 12.0)), apart(&near, &tight)];
    assert!(off_cpu < 40 && off_tight > 800, "{off_cpu} and {off_tight}");
    assert_eq!(apart(&far, &tight), 0);
}

#[test]
fn folds_show_only_on_cloth_that_is_bent_or_twisted_and_near() {
    let cloth = sleeved(Looseness::default(), |model| model.wear.wrinkles = true);
    let as_made = sleeved(Looseness::default(), |_| {});
    let mut canvas = Canvas::new().unwrap();
    let plate = sleeved(Looseness::default(), |model| {
        model.wear.wrinkles = true;
        model.wear.stuff = Stuff::Plate;
    });
    let mut folded = |outfit: &Outfit, pose: &Pose, limit: f32| {
        let [on, off] = [Wrinkling::On, Wrinkling::Off].map(|wrinkles| {
            let mut scene = scene(outfit, pose, wrinkles);
            scene.style.wrinkle_distance = limit;
            canvas.draw(&scene, SIDE, SIDE).unwrap()
        });
        differing(&on, &off)
    };
    assert!(folded(&cloth, &bent(&cloth, 70.0), 12.0) > 500);
    assert!(folded(&cloth, &twisted(&cloth, 50.0), 12.0) > 2000);
    assert_eq!(folded(&cloth, &bent(&cloth, 0.0), 12.0), 0);
    assert_eq!(folded(&cloth, &bent(&cloth, 70.0), 0.5), 0);
    assert_eq!(folded(&as_made, &bent(&cloth, 70.0), 12.0), 0);
    assert_eq!(folded(&plate, &bent(&cloth, 70.0), 12.0), 0);
}

#[test]
fn a_pieces_own_maps_are_written_with_it_and_drawn_by_channel() {
    let folder = tempfile::TempDir::new().unwrap();
    let [flat, tilted] =
        [("flat", [128, 128, 255]), ("tilted", [128, 230, 200])].map(|(name, normal)| {
            let path = folder.path().join(name);
            let mut bytes = Cursor::new(Vec::new());
            RgbImage::from_pixel(4, 4, Rgb(normal)).write_to(&mut bytes, ImageFormat::Png).unwrap();
            std::fs::write(&path, bytes.into_inner()).unwrap();
            path
        });
    let outfit = sleeved(Looseness::default(), |model: &mut Model| {
        model.meshes[0].uvs = model.meshes[0].positions.iter().map(|at| at.truncate()).collect();
        model.wear.wrinkle_maps = Some(WrinkleMaps::read([&flat, &tilted, &flat]).unwrap());
        *model = read_bytes("sleeve", &to_glb(model).unwrap()).unwrap();
    });
    let mut canvas = Canvas::new().unwrap();
    let [clockwise, counter] = [50.0, -50.0].map(|degrees| {
        let draw = |how| canvas.draw(&scene(&outfit, &twisted(&outfit, degrees), how), SIDE, SIDE);
        let [on, off] = [Wrinkling::On, Wrinkling::Off].map(draw).map(Result::unwrap);
        differing(&on, &off)
    });
    assert!(clockwise > 2000 && counter == 0, "{clockwise} and {counter}");
}

#[test]
fn playing_uploads_nothing() {
    let outfit = sleeved(Looseness::Even(1.0), |_| {});
    let mut canvas = Canvas::new().unwrap();
    let mut scene = scene(&outfit, &bent(&outfit, 10.0), Wrinkling::On);
    let first = canvas.draw(&scene, SIDE, SIDE).unwrap();
    let before = canvas.allocations();
    scene.pose = bent(&outfit, 60.0);
    assert_ne!(first, canvas.draw(&scene, SIDE, SIDE).unwrap());
    assert_eq!(canvas.allocations(), before);
}
