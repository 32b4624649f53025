//! What the renderer draws, read back pixel by pixel.

use std::sync::Arc;

use image::RgbaImage;
use muslin::glam::{Affine2, Quat, Vec2, Vec3, Vec4};
use muslin::outfit::{AlphaMode, Material, Model, Morph, Outfit, Texture};
use muslin::render::{Canvas, Mark, Scene};
use muslin::rig::{Skin, Weights};
use muslin::{fit, pose};

use super::pinched;
use crate::shapes::{Shape, limb, skeleton, wearing};

const SIDE: u32 = 200;

fn at_rest(outfit: Outfit) -> Scene {
    let rest = outfit.body().skeleton().rest().clone();
    let mut scene = Scene::new(outfit, rest);
    scene.style.ground = false;
    scene
}

fn draw(canvas: &mut Canvas, scene: &Scene) -> RgbaImage {
    canvas.draw(scene, SIDE, SIDE).unwrap()
}

/// The colour drawn where a point is.
fn colour_at(canvas: &mut Canvas, scene: &Scene, point: Vec3) -> Vec3 {
    let place =
        (scene.camera.project(point, 1.0).unwrap() * Vec2::new(0.5, -0.5) + 0.5) * SIDE as f32;
    let [red, green, blue, _] =
        draw(canvas, scene)[(place.x as u32, place.y as u32)].0.map(f32::from);
    Vec3::new(red, green, blue)
}

/// How many pixels differ by more than antialiasing and rounding explain.
fn differing(a: &RgbaImage, b: &RgbaImage) -> usize {
    a.pixels()
        .zip(b.pixels())
        .filter(|(a, b)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > 24))
        .count()
}

fn is_magenta(colour: Vec3) -> bool {
    colour.x > 150.0 && colour.z > 130.0 && colour.y < 90.0
}

/// A square that faces +Z, 1.8 m a side, whose UVs run right and down.
fn wall(material: Material) -> Model {
    let shape = Shape::grid(1, 1, |across, up| Vec3::new(across - 0.5, up, 0.0) * 1.8);
    let mut model = shape.model("wall", &limb::bones(), |_| Weights::only(0));
    model.meshes[0].uvs =
        shape.points.iter().map(|at| Vec2::new(at.x / 1.8 + 0.5, 1.0 - at.y / 1.8)).collect();
    model.meshes[0].material = Arc::new(material);
    model
}

/// A picture of one colour on the left and another on the right.
fn halves(left: [u8; 4], right: [u8; 4]) -> Option<Texture> {
    let mut png = std::io::Cursor::new(Vec::new());
    RgbaImage::from_fn(8, 8, |x, _| if x < 4 { left } else { right }.into())
        .write_to(&mut png, image::ImageFormat::Png)
        .unwrap();
    let bytes = png.into_inner().into();
    Some(Texture {
        name: "halves".to_owned(),
        bytes,
        uv_transform: Affine2::IDENTITY,
        repeats: false,
        pixelated: false,
    })
}

const LEFT: Vec3 = Vec3::new(-0.5, 0.9, 0.0);
const RIGHT: Vec3 = Vec3::new(0.5, 0.9, 0.0);

#[test]
#[ignore = "needs OpenGL"]
fn the_gpu_poses_six_weights_and_a_morph_target_as_the_library_does() {
    let names = ["a", "b", "c", "d", "e", "f"];
    let bones = skeleton(&names.map(|name| (name, None, Vec3::ZERO)));
    let shape = Shape::tube([0.0, 1.8], [12, 16], |_, _| 0.15);
    let mut model = shape.model("tube", &bones, |at| {
        Weights::new((0..6).map(|bone| (bone, 6.0 - bone as f32 * at.y * 0.2)))
    });
    let positions = shape.points.iter().map(|at| Vec3::new(at.x * at.y, 0.0, 0.0)).collect();
    model.meshes[0].morphs.push(Morph {
        name: "flare".to_owned(),
        slot: None,
        rest: 0.7,
        positions,
        normals: Vec::new(),
    });
    let mut scene = at_rest(wearing(model.clone(), []));
    let mut canvas = Canvas::new().unwrap();
    let unposed = draw(&mut canvas, &scene);
    // Only the two lightest bones move, so a renderer that keeps four would show nothing.
    scene.pose.local[4].translation.x = 1.5;
    scene.pose.local[5].rotation = Quat::from_rotation_z(1.2);
    bones.resolve(&mut scene.pose);

    let mesh = &mut model.meshes[0];
    mesh.positions = pose::vertices(mesh, &scene.pose);
    mesh.morphs = Vec::new();
    mesh.skin = Skin::rigid(0, mesh.positions.len());
    let mut baked = at_rest(wearing(model, []));
    baked.camera = scene.camera;
    let posed = draw(&mut canvas, &scene);
    assert!(differing(&posed, &unposed) > 1000);
    assert!(differing(&posed, &draw(&mut canvas, &baked)) < 150);
}

#[test]
#[ignore = "needs OpenGL"]
fn playing_a_clip_allocates_nothing_on_the_gpu() {
    let mut canvas = Canvas::new().unwrap();
    let mut scene = at_rest(pinched());
    let first = draw(&mut canvas, &scene);
    let body = scene.outfit.body().clone();
    let before = canvas.allocations();
    for frame in 1..=15 {
        scene.pose = body.clips()[0].pose(body.skeleton(), frame);
        scene.marks = vec![Mark::new(Vec3::Y, [255, 0, 0], 1.0); frame * 500];
        assert!(draw(&mut canvas, &scene) != first);
    }
    assert!(before > 0 && canvas.allocations() == before);
}

#[test]
#[ignore = "needs OpenGL"]
fn textures_vertex_colours_and_alpha_are_drawn() {
    let mut canvas = Canvas::new().unwrap();
    let base_texture = halves([255, 255, 0, 255], [0, 255, 255, 60]);
    let mut sides = |alpha_mode, vertex_colour| {
        let mut model = wall(Material {
            base_texture: base_texture.clone(),
            alpha_mode,
            ..Material::default()
        });
        model.meshes[0].colours = vec![vertex_colour; 4];
        let scene = at_rest(wearing(model, []));
        [LEFT, RIGHT].map(|point| colour_at(&mut canvas, &scene, point))
    };
    let [left, solid] = sides(AlphaMode::Opaque, Vec4::ONE);
    assert!(left.x > 200.0 && left.z < 90.0 && solid.x < 90.0 && solid.z > 200.0);
    assert!(sides(AlphaMode::Opaque, Vec4::new(0.0, 1.0, 1.0, 1.0))[0].x < 90.0);
    let cut = sides(AlphaMode::Mask(0.5), Vec4::ONE);
    let blended = sides(AlphaMode::Blend, Vec4::ONE);
    assert_eq!(cut[0], left);
    assert!(cut[1].y + 20.0 < blended[1].y && blended[1].y + 20.0 < solid.y);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_normal_map_turns_the_same_way_with_tangents_and_without() {
    let mut canvas = Canvas::new().unwrap();
    for tangents in [Vec::new(), vec![Vec4::new(1.0, 0.0, 0.0, 1.0); 4]] {
        // The key light is above and to the left.
        for (lit, shaded) in [
            ([40, 128, 220, 255], [215, 128, 220, 255]),
            ([128, 215, 220, 255], [128, 40, 220, 255]),
        ] {
            let base_colour = Vec4::new(0.4, 0.4, 0.4, 1.0);
            let mut model = wall(Material {
                normal_texture: halves(lit, shaded),
                base_colour,
                ..Material::default()
            });
            model.meshes[0].tangents.clone_from(&tangents);
            let scene = at_rest(wearing(model, []));
            assert!(
                colour_at(&mut canvas, &scene, LEFT).x
                    > colour_at(&mut canvas, &scene, RIGHT).x + 20.0
            );
        }
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn the_back_of_a_one_sided_face_is_tinted() {
    let base_colour = Vec4::new(0.3, 0.3, 0.1, 1.0);
    let mut canvas = Canvas::new().unwrap();
    let mut scene = at_rest(wearing(wall(Material { base_colour, ..Material::default() }), []));
    let front = colour_at(&mut canvas, &scene, LEFT);
    scene.camera.yaw = std::f32::consts::PI;
    let back = colour_at(&mut canvas, &scene, LEFT);
    assert!(front.z < front.y && back.z > back.y);
}

#[test]
#[ignore = "needs OpenGL"]
fn loud_skin_shows_the_poke_and_masks_take_it_away() {
    let mut options = fit::Options::default();
    options.stages = fit::Stages::MASK_ONLY;
    let masked = fit::fit(&pinched(), &[0], &options, &Default::default()).unwrap().outfit;
    let mut canvas = Canvas::new().unwrap();
    let mut scene = at_rest(masked);
    let poke = Vec3::new(0.0, 0.9, 0.15);
    let cloth = Vec3::new(0.0, 1.25, 0.16);
    scene.style.loud_skin = true;
    assert!(
        is_magenta(colour_at(&mut canvas, &scene, poke))
            && !is_magenta(colour_at(&mut canvas, &scene, cloth))
    );
    scene.style.masks = true;
    assert!(!is_magenta(colour_at(&mut canvas, &scene, poke)));
    scene.style.masks = false;
    scene.hidden = vec![0];
    assert!(is_magenta(colour_at(&mut canvas, &scene, cloth)));
}

#[test]
#[ignore = "needs OpenGL"]
fn a_mark_is_hidden_by_the_body_except_in_x_ray() {
    let mut canvas = Canvas::new().unwrap();
    let mut scene = at_rest(pinched());
    let near = Vec3::new(0.0, 0.9, 0.15);
    let far = Vec3::new(0.0, 1.6, -0.15);
    let plain = colour_at(&mut canvas, &scene, far);
    scene.marks = [near, far].map(|at| Mark::new(at, [0, 0, 255], 2.0)).to_vec();
    assert!(colour_at(&mut canvas, &scene, near).distance(Vec3::Z * 255.0) < 10.0);
    assert_eq!(colour_at(&mut canvas, &scene, far), plain);
    scene.style.x_ray = true;
    assert!(colour_at(&mut canvas, &scene, far).x < plain.x - 30.0);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_tint_washes_only_the_skin_and_heat_colours_only_its_piece() {
    let mut canvas = Canvas::new().unwrap();
    let mut scene = at_rest(pinched());
    let skin = Vec3::new(0.0, 1.6, 0.15);
    let cloth = Vec3::new(0.0, 1.25, 0.16);
    let plain = colour_at(&mut canvas, &scene, cloth);
    scene.tint = Vec4::new(0.0, 0.5, 0.0, 1.0);
    let washed = colour_at(&mut canvas, &scene, skin);
    assert!(washed.y > 2.0 * washed.x && colour_at(&mut canvas, &scene, cloth) == plain);

    let vertices = scene.outfit.pieces()[0].meshes()[0].positions.len();
    let [cold, hot] = [0.0, 1.0].map(|heat| {
        scene.heat = vec![(0, Arc::from([vec![heat; vertices]]))];
        colour_at(&mut canvas, &scene, cloth)
    });
    assert!(
        cold.z > cold.x && hot.x > 2.0 * hot.z && colour_at(&mut canvas, &scene, skin) == washed
    );
}
