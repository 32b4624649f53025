//! Review sheets: labelled rows of views, drawn by the viewport's renderer.

mod animation;
mod gallery;
mod kinds;
mod page;
mod rows;
mod subject;
mod wardrobe;

pub use page::Sheet;
pub use subject::Subject;

pub(crate) use animation::{Animation, Motion};
pub(crate) use gallery::framed_on_pieces;
pub(crate) use page::{PictureRow, VerdictBadge};

use super::Style;
use crate::check::{SCREEN_HEIGHT, VIEW_DISTANCES};
use crate::{Error, Result};

/// The least and the most pixels that [`Options::screen_height`] may be.
const SCREEN_HEIGHTS: std::ops::RangeInclusive<u32> = 120..=4320;

/// The least and the most metres for a distance or a span.
const LENGTHS: std::ops::RangeInclusive<f32> = 0.01..=1000.0;

/// Which pose a sheet shows.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub enum Moment {
    /// The body as its file leaves it.
    #[default]
    Rest,
    /// One frame of the clip with this name.
    Frame(String, usize),
    /// The frame of the worst spot; with no spot, the frame where most skin shows.
    Worst,
}

/// What a sheet shows, and how.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// The pose.
    pub moment: Moment,
    /// A row from each of these distances, in metres.
    pub distances: Vec<f32>,
    /// The height in pixels of the player's screen. A row is cut out of that screen, pixel for
    /// pixel, as a camera with a 60° field of view fills it.
    pub screen_height: u32,
    /// How the outfit is drawn.
    pub style: Style,
    /// Marks what the check finds.
    pub marks: bool,
    /// Draws each piece as a heat map of its strain.
    pub strain: bool,
    /// Close-ups of up to this many of the worst spots.
    pub close_ups: usize,
    /// A row of close views of each of these bones.
    pub aims: Vec<String>,
    /// How many metres those views take in; by default, enough for the bone's skin.
    pub span: Option<f32>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            moment: Moment::default(),
            distances: VIEW_DISTANCES.into(),
            screen_height: SCREEN_HEIGHT,
            style: Style::default(),
            marks: true,
            strain: false,
            close_ups: 4,
            aims: Vec::new(),
            span: None,
        }
    }
}

impl Options {
    fn validate(&self) -> Result<()> {
        if let Some(length) =
            self.distances.iter().chain(&self.span).find(|length| !LENGTHS.contains(length))
        {
            let (least, most) = LENGTHS.into_inner();
            return Err(Error::input(format!(
                "a distance or span of {length} m is not from {least} to {most}"
            )));
        }
        if !SCREEN_HEIGHTS.contains(&self.screen_height) {
            let height = self.screen_height;
            let (least, most) = SCREEN_HEIGHTS.into_inner();
            return Err(Error::input(format!(
                "a size of {height} pixels is not from {least} to {most}"
            )));
        }
        Ok(())
    }
}
