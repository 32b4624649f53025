//! Building the Embree program, and giving it the meshes and bone matrices that Muslin works from.

use std::path::{Path, PathBuf};
use std::process::Command;

use muslin::outfit::{Mesh, Outfit, Surface};
use muslin::rig::{Joint, Pose, Skin};

/// Compiles against the Embree under `EMBREE_DIR`, or else the system's. Returns the program and
/// the library's name.
pub fn build(folder: &Path) -> Result<(PathBuf, &'static str), String> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/bench/embree_rule.cpp");
    let program = folder.join("embree_rule");
    let mut complaint = String::new();
    for library in ["embree4", "embree3"] {
        let mut compiler = Command::new("c++");
        compiler.args(["-O3", "-march=native", "-std=c++17", "-o"]).arg(&program).arg(&source);
        if let Some(prefix) = std::env::var_os("EMBREE_DIR").map(PathBuf::from) {
            compiler.arg("-I").arg(prefix.join("include")).arg("-L").arg(prefix.join("lib"));
            compiler.args(["-Xlinker", "-rpath", "-Xlinker"]).arg(prefix.join("lib"));
        }
        let output = compiler.arg(format!("-l{library}")).output().map_err(|e| e.to_string())?;
        if output.status.success() {
            return Ok((program, library));
        }
        complaint = String::from_utf8_lossy(&output.stderr).into_owned();
    }
    Err(complaint)
}

/// Writes the scale, the skin, the worn faces, and each pose's matrices for both.
pub fn write_case(outfit: &Outfit, path: &Path) {
    let body = outfit.body();
    let mut bytes = Vec::new();
    list(&mut bytes, &[body.scale()]);
    let worn = outfit.pieces().iter().map(|piece| (piece.meshes(), piece.surface()));
    let skins = [surface(&mut bytes, [(body.meshes(), body.surface())]), surface(&mut bytes, worn)];

    let mut poses: Vec<Pose> = vec![body.skeleton().rest().clone()];
    for clip in body.clips() {
        poses.extend((0..clip.frames()).map(|frame| clip.pose(body.skeleton(), frame)));
    }
    list(&mut bytes, &[poses.len() as u32]);
    for pose in &poses {
        for skin in &skins {
            let palette: Vec<[f32; 12]> = skin.palette(pose).map(|m| m.to_cols_array()).collect();
            list(&mut bytes, &palette);
        }
    }
    std::fs::write(path, bytes).unwrap();
}

fn list<T: bytemuck::Pod>(bytes: &mut Vec<u8>, items: &[T]) {
    bytes.extend((items.len() as u32).to_ne_bytes());
    bytes.extend(bytemuck::cast_slice(items));
}

/// Writes several surfaces as one, and returns the joints its influences name.
fn surface<'a>(
    bytes: &mut Vec<u8>,
    parts: impl IntoIterator<Item = (&'a [Mesh], &'a Surface)>,
) -> Skin {
    let mut points = Vec::new();
    let mut influences = Vec::new();
    let mut triangles = Vec::new();
    let mut joints: Vec<Joint> = Vec::new();
    for (meshes, surface) in parts {
        let first = points.len() as u32;
        triangles.extend(surface.triangles().iter().map(|face| face.map(|point| first + point)));
        for (index, mesh) in meshes.iter().enumerate() {
            for (vertex, &point) in surface.points_of_mesh(index).iter().enumerate() {
                if first + point != points.len() as u32 {
                    continue;
                }
                points.push(mesh.positions[vertex]);
                for (joint, weight) in mesh.skin.weights[vertex].iter() {
                    let joint = mesh.skin.joints[joint];
                    let known =
                        joints.iter().position(|&known| known == joint).unwrap_or_else(|| {
                            joints.push(joint);
                            joints.len() - 1
                        });
                    influences.push([first + point, known as u32, weight.to_bits()]);
                }
            }
        }
    }
    list(bytes, &points);
    list(bytes, &influences);
    list(bytes, &triangles);
    Skin { joints, weights: Vec::new() }
}
