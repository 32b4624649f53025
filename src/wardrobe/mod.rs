//! The folder on disk: build, gate, sign-off and export.
