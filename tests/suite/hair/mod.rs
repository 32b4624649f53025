//! Tests of hair.
