//! One glow renderer for the viewport and the review sheets.
