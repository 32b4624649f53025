//! How the window was arranged and who was using it, which is kept between runs.

use serde::{Deserialize, Serialize};

use crate::findings::Signature;

/// Sizes are in points.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Layout {
    pub window_size: [f32; 2],
    pub outfit_width: f32,
    pub piece_width: f32,
    pub results_height: f32,
    pub timeline_height: f32,
    pub overview_width: f32,
    pub shows_overview: bool,
    pub shows_thumbnails: bool,
    /// The name that notes and sign-offs are signed with.
    pub author: String,
}

impl Default for Layout {
    fn default() -> Self {
        Self {
            window_size: [1440.0, 900.0],
            outfit_width: 268.0,
            piece_width: 344.0,
            results_height: 210.0,
            timeline_height: 196.0,
            overview_width: 350.0,
            shows_overview: true,
            shows_thumbnails: true,
            author: Signature::usual_author(),
        }
    }
}
