//! One dressed GLB, for any engine.

use std::path::PathBuf;

use muslin::formats::{Inputs, read};
use muslin::glam::Vec4;
use muslin::outfit::Look;
use muslin::pose;

use super::Folder;
use crate::formats::Glb;
use crate::support::muslin;

const WORN: [&str; 3] = ["shirt", "fitted_vambrace", "sword"];

fn exported(folder: &Folder, file: &str, flags: &[&str]) -> PathBuf {
    let root = folder.path("");
    let out = folder.path(file);
    let wear = WORN.join(",");
    let mut args: Vec<&dyn AsRef<std::ffi::OsStr>> =
        vec![&"export", &root, &"--wear", &wear, &"--out", &out];
    args.extend(flags.iter().map(|flag| flag as &dyn AsRef<std::ffi::OsStr>));
    let run = muslin(&args);
    assert_eq!(run.code, 0, "{run:?}");
    out
}

#[test]
fn an_export_is_the_outfit_on_one_skeleton_with_the_skin_cut() {
    let folder = Folder::human(&WORN).built();
    let outfit = folder.open().dress(&Look::new("human", WORN)).unwrap().outfit;
    let path = exported(&folder, "dressed.glb", &["--body", "human"]);
    let model = read(&path).unwrap();
    let json = Glb::parse(&std::fs::read(&path).unwrap()).json;
    assert_eq!(model.triangle_count(), outfit.drawn_triangle_count());
    assert_eq!(json["skins"].as_array().unwrap().len(), 1);
    assert_eq!(
        muslin::formats::summarise(&model).places,
        [],
        "a dressed body is not worn anywhere"
    );

    let body = outfit.body();
    let ours = body.clips()[0].pose(body.skeleton(), 12);
    let theirs = model.clips[0].pose(&model.skeleton, 12);
    for piece in outfit.pieces() {
        let nodes =
            json["nodes"].as_array().unwrap().iter().filter(|node| node["name"] == *piece.name);
        assert_eq!(nodes.map(|node| &node["skin"]).collect::<Vec<_>>(), [0]);
        let written = model.meshes.iter().filter(|mesh| mesh.name == piece.name);
        let written: Vec<_> = written.flat_map(|mesh| pose::vertices(mesh, &theirs)).collect();
        let worn: Vec<_> =
            piece.meshes().iter().flat_map(|mesh| pose::vertices(mesh, &ours)).collect();
        assert_eq!(written.len(), worn.len());
        assert!(written.iter().zip(worn).all(|(a, b)| a.distance(b) < 1e-5), "{}", piece.name);
    }

    let whole = Inputs::new(exported(&folder, "whole.glb", &["--no-mask"])).load().unwrap().outfit;
    assert_eq!(whole.pieces().iter().map(|piece| &piece.name).collect::<Vec<_>>(), WORN);
    assert_eq!(whole.body().model().triangle_count(), body.model().triangle_count());
    assert!(outfit.drawn_triangle_count() < whole.drawn_triangle_count() - 500);

    folder.write("looks/green.toml", "tint = \"#00ff00\"\ntint_strength = 1");
    let green = read(exported(&folder, "green.glb", &["--look", "green"])).unwrap();
    for (washed, plain) in green.meshes.iter().zip(&model.meshes) {
        if WORN.contains(&washed.name.as_str()) {
            assert_eq!((&washed.colours, &washed.material), (&plain.colours, &plain.material));
        } else {
            assert!(
                washed.colours.iter().all(|it| it.abs_diff_eq(Vec4::new(0.0, 1.0, 0.0, 1.0), 1e-6))
            );
        }
    }

    let before = folder.files();
    let run = muslin(&[&"export", &folder.path(""), &"--out", &folder.path("bodies/human.glb")]);
    assert_eq!((run.code, folder.files()), (2, before));
}

mod validator {
    use super::*;

    #[test]
    #[ignore = "needs the Khronos validator"]
    fn fitted_pieces_and_exports_have_no_errors() {
        let folder = Folder::human(&WORN).built();
        folder.write("looks/corpse.toml", "dead = true");
        exported(&folder, "cut.glb", &["--look", "corpse"]);
        exported(&folder, "whole.glb", &["--no-mask"]);
        let files = folder.files().into_keys().filter(|file| file.extension().unwrap() == "glb");
        crate::outside::assert_valid_gltf(
            &files.map(|file| folder.path("").join(file)).collect::<Vec<_>>(),
        );
    }
}

mod blender {
    use super::*;

    #[test]
    #[ignore = "needs Blender"]
    fn an_export_imports_whole() {
        let folder = Folder::human(&WORN).built();
        let back = Folder::empty();
        let path = exported(&folder, "dressed.glb", &[]);
        let model = read(&path).unwrap();
        let found = &crate::outside::through_blender(&[path], &back.path(""))[0];
        assert_eq!((&found["armatures"], &found["actions"]), (&1.into(), &1.into()));
        for node in model.meshes.chunk_by(|a, b| a.name == b.name) {
            let triangles: usize = node.iter().map(|mesh| mesh.triangles.len()).sum();
            assert_eq!(found["triangles"][&node[0].name], triangles, "{}", node[0].name);
        }
    }
}
