//! The window's state with no panels and no threads. Each job waits until a test runs it, so a test
//! can make jobs end late and in any order.

mod by_hand;
mod files;
mod keeping;
mod late_jobs;
mod random_walk;
mod reloading;
#[allow(dead_code, reason = "the integration tests use the rest")]
#[path = "../../../../tests/suite/shapes.rs"]
mod shapes;
mod wardrobe;

use super::Standing;
use crate::app::actions::Action;
use crate::app::command::Command;
use crate::app::dialog::{Dialog, Leaving, Writing};
use crate::app::view::Side;
use crate::review::{BodyId, FileRole, PieceId};
use by_hand::ByHand;
use files::Files;
