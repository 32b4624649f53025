//! Generates the built-in bodies.
