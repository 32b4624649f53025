//! Tests of cloth.
