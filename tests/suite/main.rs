//! Every test, in one binary so that it links once.

#[cfg(feature = "gui")]
mod app;
mod check;
mod cloth;
mod commands;
mod demo;
mod fit;
mod formats;
mod godot;
mod hair;
mod kit;
mod levels;
mod outside;
mod own_bones;
mod release;
#[cfg(feature = "gui")]
mod render;
mod retarget;
mod shapes;
mod spoiling;
mod support;
mod wardrobe;
