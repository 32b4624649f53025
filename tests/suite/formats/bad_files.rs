//! A bad file gets exit 2 and one message with its name and the cause, under a cap on memory and time.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::{Glb, bending_limb};

fn assert_refused(path: &Path, cause: &str) {
    let program = env!("CARGO_BIN_EXE_muslin");
    let mut command = Command::new(if cfg!(target_os = "linux") { "sh" } else { program });
    if cfg!(target_os = "linux") {
        command.args(["-c", "ulimit -v 1000000; ulimit -t 10; exec \"$0\" \"$@\"", program]);
    }
    let output = command.arg("inspect").arg(path).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(2), "{cause}: {message}");
    assert!(message.starts_with(&format!("error: {}: ", path.display())), "{message}");
    assert!(message.contains(cause) && message.lines().count() == 1, "{cause}: {message}");
}

pub fn assert_bytes_refused(name: &str, bytes: &[u8], cause: &str) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    assert_refused(&folder.path().join(name), cause);
}

#[test]
fn damaged_documents() {
    let chain: Value =
        (1..3000).map(|next| json!({"children": [next]})).chain([json!({})]).collect();
    let huge = json!({"componentType": 5126, "type": "VEC3", "count": 4_000_000_000_u64});
    let damage = [
        ("/accessors/0/count", json!(4_000_000_000_u64), "more than it holds"),
        ("/accessors/0", huge, "far more data"),
        ("/accessors/0/type", json!("VEC2"), "POSITION has elements of 2"),
        ("/accessors/1/count", json!(5), "but 5 of NORMAL"),
        ("/accessors/0/bufferView", json!(99), "buffer view 99"),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), "truncated"),
        ("/meshes/0/primitives/0/indices", json!(99), "accessor 99"),
        ("/nodes/1", json!({"children": [0]}), "cycle"),
        ("/nodes/1", json!({"children": [1]}), "cycle"),
        ("/nodes/1", json!({"scale": [1e30, 1, 1]}), "absurdly large"),
        ("/nodes", chain, "nest more than"),
        ("/skins/0/joints", json!([0]), "joint 1 is out of range"),
        ("/skins/0/joints", json!([0, 77]), "node 77"),
        ("/animations/0/samplers/0/output", json!(2), "do not match"),
        ("/buffers/0", json!({"byteLength": 1, "uri": "gone.bin"}), "\"gone.bin\": no such file"),
        ("/buffers/0", json!({"byteLength": 1, "uri": "."}), "is a folder"),
        ("/buffers/0", json!({"byteLength": 1, "uri": "data:;base64,!"}), "damaged"),
        ("/meshes", json!(3), "not valid glTF"),
    ];
    for (pointer, value, cause) in damage {
        let mut glb = Glb::of(&bending_limb());
        *glb.json.pointer_mut(pointer).unwrap() = value;
        assert_bytes_refused("bad.glb", &glb.bytes(), cause);
    }
}

#[test]
fn damaged_numbers() {
    let day = [0.0_f32, 86_400.0].map(f32::to_le_bytes).concat();
    let damage = [
        ("/meshes/0/primitives/0/attributes/POSITION", f32::NAN.to_le_bytes().to_vec(), "NaN"),
        ("/meshes/0/primitives/0/attributes/POSITION", 1e30_f32.to_le_bytes().to_vec(), "absurdly"),
        ("/meshes/0/primitives/0/indices", vec![0xfe, 0xff], "index 65534 is out of range"),
        ("/skins/0/inverseBindMatrices", f32::INFINITY.to_le_bytes().to_vec(), "infinity"),
        ("/animations/0/samplers/0/input", 9.0_f32.to_le_bytes().to_vec(), "backwards"),
        ("/animations/0/samplers/0/input", day, "\"bend\" lasts 1440 minutes; the limit is 30"),
    ];
    for (pointer, bytes, cause) in damage {
        let mut glb = Glb::of(&bending_limb());
        glb.data(pointer)[..bytes.len()].copy_from_slice(&bytes);
        assert_bytes_refused("bad.glb", &glb.bytes(), cause);
    }
}

#[test]
fn truncated_and_foreign_files() {
    let whole = Glb::of(&bending_limb()).bytes();
    for length in [6, 15, 100, whole.len() - 1] {
        assert_bytes_refused("cut.glb", &whole[..length], "truncated");
    }
    for (name, bytes, cause) in [
        ("empty.glb", "", "is empty"),
        ("cut.gltf", "{\"asset\": {", "truncated"),
        ("hero.FBX", "; FBX 7.4", "truncated"),
        ("hero.fbx", "Kaydara FBX Binary  \0\x1a\0", "truncated"),
        ("hero.blend", "compressed", "Export > glTF 2.0"),
        ("hero.dae", "<COLLADA/>", "export it as glTF 2.0"),
        ("walk.bvh", "hello", "is not a BVH"),
        ("hero.glb", "BLENDER-v300", "Export > glTF 2.0"),
        ("hero.glb", "version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        ("notes.txt", "hello", "is not a glTF"),
        ("bad.obj", "v 0 0 0\nf 1 2 3\n", "not a readable OBJ"),
        ("bad.obj", "v 0 0 nan\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "NaN"),
        ("bad.obj", "v 0 0 0\n", "no faces"),
    ] {
        assert_bytes_refused(name, bytes.as_bytes(), cause);
    }
}

#[test]
fn a_uri_never_reaches_the_network() {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let mut glb = Glb::of(&bending_limb());
    glb.json["buffers"][0]["uri"] = format!("http://{}/a.bin", server.local_addr().unwrap()).into();
    assert_bytes_refused("remote.glb", &glb.bytes(), "on the network");
    assert!(server.accept().is_err());
}

#[cfg(unix)]
#[test]
fn a_pipe_is_not_opened() {
    let folder = tempfile::tempdir().unwrap();
    crate::outside::succeed(Command::new("mkfifo").arg(folder.path().join("pipe.bin")));
    let mut glb = Glb::of(&bending_limb());
    glb.json["buffers"][0]["uri"] = "pipe.bin".into();
    fs::write(folder.path().join("a.glb"), glb.bytes()).unwrap();
    assert_refused(&folder.path().join("a.glb"), "not a regular file");
    assert_refused(&folder.path().join("pipe.bin"), "not a regular file");
}
