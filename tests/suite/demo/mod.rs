//! The generated cast.

mod clips;
mod skin;

use std::sync::LazyLock;

use muslin::demo;
use muslin::outfit::Body;

static CAST: LazyLock<[Body; 6]> =
    LazyLock::new(|| demo::BODIES.map(|name| demo::body(name).unwrap()));

pub fn member(name: &str) -> &'static Body {
    CAST.iter().find(|body| body.name() == name).unwrap()
}

/// The human with one of the further heads.
pub fn headed(head: &str) -> Body {
    let model = muslin::formats::read_bytes("head.glb", &demo::head_glb(head).unwrap()).unwrap();
    member("human").with_head(&model).unwrap()
}

#[test]
fn a_body_is_the_same_bytes_every_time() {
    assert_eq!(demo::body_glb("lizard").unwrap(), demo::body_glb("lizard").unwrap());
}

#[test]
fn an_unknown_name_lists_the_cast() {
    let message = demo::body("troll").unwrap_err().to_string();
    assert!(message.contains("troll") && message.contains("goblin"), "{message}");
}
