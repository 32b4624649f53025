//! A wardrobe of real files, copied into folders.

use std::fs;

use muslin::formats::{files_of, read};

use super::Folder;
use crate::support::{corpus, muslin};

fn quaternius(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::empty();
    for (into, file) in files {
        for file in files_of(&read(corpus(&format!("quaternius/{file}"))).unwrap()) {
            let name = file.file_name().unwrap().to_str().unwrap();
            folder.write(&format!("{into}/{name}"), fs::read(&file).unwrap());
        }
    }
    folder
}

const FILES: [(&str, &str); 5] = [
    ("bodies", "body/Superhero_Female_FullBody.gltf"),
    ("clips", "clips/UAL1_13clips.glb"),
    ("pieces/chest", "outfits/Female_Ranger_Body.gltf"),
    ("pieces/legs", "outfits/Female_Ranger_Legs.gltf"),
    ("pieces/boots", "outfits/Female_Ranger_Feet.gltf"),
];

#[test]
#[ignore = "needs the corpus"]
fn it_builds_with_no_toml_and_exports() {
    let folder = quaternius(&FILES).built();
    assert_eq!(folder.rebuilt(), [""; 0]);
    let wear = "Female_Ranger_Body,Female_Ranger_Legs,Female_Ranger_Feet";
    let run = muslin(&[
        &"export",
        &folder.path(""),
        &"--wear",
        &wear,
        &"--out",
        &folder.path("ranger.glb"),
    ]);
    assert_eq!(run.code, 0, "{run:?}");
    let export = read(folder.path("ranger.glb")).unwrap();
    assert_eq!(export.clips.len(), 13);
    assert!(export.meshes.iter().all(|mesh| mesh.material.base_texture.is_some()));
}

mod godot {
    use super::*;

    #[test]
    #[ignore = "needs the corpus and Godot"]
    fn the_add_on_dresses_a_real_body_as_muslin_does() {
        let folder = quaternius(&FILES[2..]);
        let [body, clips] = [0, 1].map(|index| corpus(&format!("quaternius/{}", FILES[index].1)));
        let out = folder.path("bodies/woman.glb");
        assert_eq!(
            muslin(&[&"export", &body, &"--clip-file", &clips, &"--clip", &"Roll", &"--out", &out])
                .code,
            0
        );
        let steps = [
            "Female_Ranger_Body",
            "Female_Ranger_Legs",
            "Female_Ranger_Feet",
            "-Female_Ranger_Legs",
        ];
        folder.build();
        crate::wardrobe::godot::assert_dresses_alike(&folder, "Roll", &steps);
    }
}
