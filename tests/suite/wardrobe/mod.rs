//! Tests of wardrobe.
