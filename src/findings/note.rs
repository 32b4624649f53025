//! What a reviewer writes down, with all that it takes to see what they saw.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::outfit::HandPose;

/// The variables that name the user, in the order that they are tried.
const AUTHOR_VARIABLES: [&str; 3] = ["MUSLIN_AUTHOR", "USER", "USERNAME"];

/// Who said something, and on what day. Either is empty if it is not known.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Signature {
    pub author: String,
    /// As `2026-03-14`.
    pub date: String,
}

impl Signature {
    /// Today's, by this author.
    pub fn today(author: &str) -> Self {
        Self {
            author: author.trim().to_owned(),
            date: chrono::Local::now().date_naive().to_string(),
        }
    }

    /// The name that the system knows the user by.
    pub fn usual_author() -> String {
        AUTHOR_VARIABLES.into_iter().find_map(|name| std::env::var(name).ok()).unwrap_or_default()
    }

    /// Such as "Ada, 2026-03-14".
    pub fn words(&self) -> String {
        let known = [&self.author, &self.date].into_iter().filter(|part| !part.is_empty());
        Vec::from_iter(known.map(String::as_str)).join(", ")
    }
}

/// A remark that is pinned to a spot or to a view.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Note {
    pub text: String,
    /// The name of the body that it was made on.
    pub body: String,
    /// The names of the pieces that were worn.
    #[serde(default)]
    pub wears: Vec<String>,
    /// The piece that it is about, if it is about one.
    #[serde(default)]
    pub piece: Option<String>,
    /// The id of the spot that it is pinned to, which is in the middle of the view.
    #[serde(default)]
    pub spot: Option<String>,
    #[serde(default)]
    pub by: Signature,
    #[serde(default)]
    pub pose: HandPose,
    pub camera: Viewpoint,
}

/// Where the camera was. The angles are in radians.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Viewpoint {
    pub target: Vec3,
    pub yaw: f32,
    pub pitch: f32,
    pub distance: f32,
    #[serde(default)]
    pub orthographic: bool,
}

impl Note {
    /// Whether the note bears on a body in some pieces: its piece is among them or, if it is about none,
    /// all that it was made in.
    pub fn is_about(&self, body: &str, worn: &[&str]) -> bool {
        let is_worn = |name: &String| worn.contains(&name.as_str());
        self.body == body
            && self.piece.as_ref().map_or_else(|| self.wears.iter().all(is_worn), is_worn)
    }

    /// Who made the note, when, on what and in which pose.
    pub fn byline(&self) -> String {
        let mut parts = vec![self.by.words()];
        parts.extend(self.piece.clone());
        parts.push(self.pose.describe());
        parts.retain(|part| !part.is_empty());
        parts.join("  ·  ")
    }
}
