//! Everything that calls GL. Each call is `unsafe` only because it needs a current context, and
//! these types are made, used and dropped while theirs is.

mod cloth;
mod drawn_outfit;
mod marks;
mod mesh;
mod objects;
mod program;
mod renderer;
mod store;
mod studio;
mod target;

pub(super) use objects::allocations;
pub(super) use renderer::Renderer;
pub(super) use target::RenderTarget;

type Gl = std::sync::Arc<glow::Context>;

fn gl_error(cause: impl std::fmt::Display) -> crate::Error {
    crate::Error::System(format!("OpenGL: {cause}"))
}

/// The texture unit of each sampler in the shaders.
#[derive(Clone, Copy)]
enum TextureUnit {
    Picture,
    NormalMap,
    Shadow,
    Weights,
    Morphs,
    Pose,
    Compression,
    Clockwise,
    CounterClockwise,
}

impl TextureUnit {
    const SAMPLERS: [(Self, &str); 9] = [
        (Self::Picture, "u_picture"),
        (Self::NormalMap, "u_normal_map"),
        (Self::Shadow, "u_shadow"),
        (Self::Weights, "u_weights"),
        (Self::Morphs, "u_morphs"),
        (Self::Pose, "u_pose"),
        (Self::Compression, "u_compression"),
        (Self::Clockwise, "u_clockwise"),
        (Self::CounterClockwise, "u_counter_clockwise"),
    ];
}
