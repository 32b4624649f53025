//! The four channels of a garment in a pose, as the shaders work them out.

use std::sync::Arc;

use crate::outfit::{Body, Flex, Piece, Stuff};
use crate::rig::Pose;

/// Fading starts at this share of the distance at which it ends.
const FADE_START: f32 = 0.7;

/// What a pose does to the cloth at one point. Each is from 0 to 1, and all are 0 at rest.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Channels {
    /// How far the cloth is pressed together, on the side that a joint closes.
    pub compression: f32,
    /// How far it is wrung by a bone turned clockwise, as seen along the bone from its parent.
    pub clockwise: f32,
    /// How far it is wrung by a bone turned counter-clockwise.
    pub counter_clockwise: f32,
    /// How far it swells on the side that a joint opens, before the piece's looseness limits that.
    pub billow: f32,
}

/// How one piece wrinkles on one body. Make it once, and ask it for the channels of each pose.
#[derive(Debug, Clone)]
pub struct Wrinkles {
    pub(crate) flex: Arc<Flex>,
}

impl Wrinkles {
    /// Prepares a piece's wrinkles. Returns none for what never wrinkles: plate, hair, and a piece
    /// that lies across no joint.
    pub fn new(body: &Body, piece: &Piece) -> Option<Self> {
        let piece = piece.bound_to(body);
        let flex = match &piece.surface().billow {
            _ if piece.wear.stuff != Stuff::Cloth || piece.is_hair() => return None,
            Some(billow) => billow.flex.clone(),
            None => Arc::new(Flex::new(body, piece.surface())?),
        };
        Some(Self { flex })
    }

    /// The channels at each point of the piece's surface.
    /// [`Surface::points_of_mesh`](crate::outfit::Surface::points_of_mesh) gives each vertex's.
    pub fn channels(&self, pose: &Pose) -> Vec<Channels> {
        let turns = self.flex.turns(pose);
        let named = |[compression, clockwise, counter_clockwise, billow]: [f32; 4]| Channels {
            compression,
            clockwise,
            counter_clockwise,
            billow,
        };
        self.flex.points.iter().map(|point| named(point.channels(&turns).into())).collect()
    }
}

/// What every channel is multiplied by for a figure `distance` from the camera: 1 nearby, and 0
/// from `limit` on.
pub fn fade(distance: f32, limit: f32) -> f32 {
    if distance >= limit {
        return 0.0;
    }
    ((1.0 - distance / limit) / (1.0 - FADE_START)).min(1.0)
}
