//! OBJ files, with their material libraries as exporters write them.

use image::{ImageFormat, Rgb, RgbImage};
use muslin::formats::{read, read_bytes};
use muslin::glam::{Vec2, Vec4};
use muslin::outfit::{AlphaMode, Material};

use super::{Glb, png};
use crate::wardrobe::Folder;

const PATCH: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nusemtl a\nf 1/1 2/2 3/3\n";
const RED: Rgb<u8> = Rgb([200, 20, 20]);

/// The material that some statements give once written to a GLB, and the warnings of reading them.
fn material(statements: &str) -> (Material, Vec<String>) {
    let folder = Folder::empty();
    folder.write("height.png", png(90));
    for name in ["my red.png", "red.tga", "red.bmp"] {
        RgbImage::from_pixel(2, 2, RED).save(folder.path(name)).unwrap();
    }
    folder.write("other.mtl", "newmtl b\nKd 0 0 1\n");
    folder.write("patch.mtl", format!("newmtl a\n{statements}\n"));
    folder.write("patch.obj", format!("mtllib other.mtl patch.mtl\n{PATCH}"));
    let model = read(folder.path("patch.obj")).unwrap();
    let written = Glb::of(&model).read().unwrap();
    (written.meshes[0].material.as_ref().clone(), model.warnings)
}

#[test]
fn colours_and_transparency_are_as_the_library_says() {
    for (statements, expected) in [
        ("Kd 0.5", [0.5, 0.5, 0.5, 1.0]),
        ("Kd 1 0 0\nmap_Ks ", [1.0, 0.0, 0.0, 1.0]),
        ("Kd 1 0 0\nTr 0.75", [1.0, 0.0, 0.0, 0.25]),
        ("Kd 1 0 0\nTr 1\nd 1", [1.0, 0.0, 0.0, 1.0]),
    ] {
        let (material, warnings) = material(statements);
        assert_eq!(
            (material.base_colour, warnings.len()),
            (Vec4::from(expected), 0),
            "{statements}"
        );
        assert_eq!(material.alpha_mode == AlphaMode::Blend, expected[3] < 1.0);
    }
    let (material, warnings) = material("Kd spectral wool.rfl\nd 0.5");
    assert_eq!(material.base_colour.w, 0.5);
    assert!(warnings[0].contains("line 2: Kd"), "{warnings:?}");
}

#[test]
fn pictures_of_any_format_and_with_any_options_are_carried() {
    for map in ["red.tga", "red.bmp", "-s 4 2 1 -blendu on my red.png"] {
        let texture = material(&format!("map_Kd {map}")).0.base_texture.unwrap();
        let picture =
            image::load_from_memory_with_format(&texture.bytes, ImageFormat::Png).unwrap();
        assert_eq!(*picture.into_rgb8().get_pixel(0, 0), RED, "{map}");
        let scale = if map.starts_with("-s") { Vec2::new(4.0, 2.0) } else { Vec2::ONE };
        assert!(
            texture.uv_transform.transform_vector2(Vec2::ONE).abs_diff_eq(scale, 1e-5),
            "{map}"
        );
    }
}

#[test]
fn a_height_map_is_not_taken_for_normals_and_an_opacity_map_becomes_alpha() {
    let (grey, warnings) = material("bump height.png\nmap_d height.png");
    assert!(grey.normal_texture.is_none() && warnings[0].contains("height map"), "{warnings:?}");
    let picture = image::load_from_memory(&grey.base_texture.unwrap().bytes).unwrap();
    assert_eq!(picture.into_rgba8().get_pixel(0, 0)[3], 90);
    assert!(material("map_Bump -bm 0.5 my red.png").0.normal_texture.is_some());
}

#[test]
fn a_concave_face_keeps_its_area() {
    let text = "v 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\nf 1 2 3 4 5 6\n";
    let mesh = &read_bytes("corner.obj", text.as_bytes()).unwrap().meshes[0];
    let area = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|corner| mesh.positions[corner as usize]);
        (b - a).cross(c - a).length() / 2.0
    };
    assert_eq!(mesh.triangles.iter().map(area).sum::<f32>(), 3.0);
}
