//! `muslin inspect`.

use std::path::PathBuf;

use unicode_width::UnicodeWidthStr;

use super::table::{columns, padding};
use super::{Outcome, console};
use crate::Result;
use crate::formats::{self, LevelSummary, MeshSummary, Role, Summary};
use crate::rig::{BoneMap, all_roles};

/// Longer lists of names are cut short; `--json` has them all.
const NAMES_SHOWN: usize = 12;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  muslin inspect body.glb")]
pub(super) struct Args {
    /// A .glb, .gltf, .fbx, .vrm, .obj, .bvh or .vrma file
    file: PathBuf,
    /// Print JSON instead of text
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args) -> Result<Outcome> {
    let summary = formats::summarise(&formats::read(&args.file)?);
    if args.json {
        console::print_json(&summary)?;
    } else {
        console::print(lines(&summary).join("\n"))?;
    }
    Ok(Outcome::Passed)
}

fn lines(summary: &Summary) -> Vec<String> {
    let Summary { name, height, vertices, triangles, .. } = summary;
    let size = format!("height {height:.3} m, {vertices} vertices, {triangles} triangles");
    let mut lines = vec![match summary.role {
        Role::Body => format!("{name}: a body, {size}"),
        Role::Piece => format!("{name}: a piece, {size}"),
        Role::Clips => format!("{name}: no meshes"),
    }];
    if !summary.levels.is_empty() {
        let describe = |level: &LevelSummary| format!("LOD {} has {}", level.lod, level.triangles);
        let levels: Vec<String> = summary.levels.iter().map(describe).collect();
        lines.push(format!("Triangles by level of detail: {}", levels.join(", ")));
    }
    if !summary.places.is_empty() {
        let places: Vec<String> = summary.places.iter().map(ToString::to_string).collect();
        lines.push(format!("Worn at {}", places.join(", ")));
    }
    lines.extend(summary.masked_points.map(|count| format!("Its mask covers {count} points")));

    lines.push(format!("\nMeshes ({})", summary.meshes.len()));
    let width = widest(summary.meshes.iter().map(|mesh| &mesh.name));
    lines.extend(summary.meshes.iter().map(|mesh| {
        let padding = padding(&mesh.name, width);
        format!("  {}{padding}  {:>7} triangles  {}", mesh.name, mesh.triangles, details(mesh))
    }));
    lines.push(format!("\nBones ({})", summary.bones.len()));
    if !summary.bones.is_empty() {
        lines.push(format!("  {}", some_of(&summary.bones)));
    }
    if !summary.humanoid.is_empty() {
        lines.push("\nHumanoid (--bone ROLE=NAME corrects it)".to_owned());
        lines.push(bone_table(&summary.humanoid).trim_end().to_owned());
    }
    lines.push(format!("\nClips ({})", summary.clips.len()));
    let width = widest(summary.clips.iter().map(|clip| &clip.name));
    lines.extend(summary.clips.iter().map(|clip| {
        let padding = padding(&clip.name, width);
        format!("  {}{padding}  {:>6.2} s  {:>5} frames", clip.name, clip.seconds, clip.frames)
    }));
    lines.push(match summary.warnings.len() {
        0 => "\nNothing looks wrong.".into(),
        count => format!("\nWhat looks wrong ({count})"),
    });
    lines.extend(summary.warnings.iter().map(|warning| format!("  {warning}")));
    lines
}

/// A row for each role that has a bone, with the right side's beside the left's.
fn bone_table(map: &BoneMap) -> String {
    let mut rows = Vec::new();
    for role in all_roles().iter().filter(|role| !role.starts_with("right_")) {
        let partner = role.strip_prefix("left_").map(|bare| format!("right_{bare}"));
        let roles = || [role].into_iter().chain(&partner);
        if roles().any(|role| map.contains_key(role)) {
            let cell =
                |role: &String| format!("{role}={}", map.get(role).map_or("?", String::as_str));
            rows.push(roles().map(cell).collect());
        }
    }
    columns(&rows, 2)
}

fn details(mesh: &MeshSummary) -> String {
    let mut details = vec![match (&mesh.rides, mesh.influences) {
        (Some(bone), _) => format!("rides {bone}"),
        (_, 0) => "not rigged".into(),
        (_, count) => format!("skinned, up to {count} weights"),
    }];
    details.extend(mesh.lod.map(|level| format!("LOD {level}")));
    if !mesh.material.is_empty() {
        details.push(format!("material {}", mesh.material));
    }
    if !mesh.morphs.is_empty() {
        details.push(format!("morphs {}", some_of(&mesh.morphs)));
    }
    details.join("; ")
}

fn widest<'a>(names: impl Iterator<Item = &'a String>) -> usize {
    /// One long name should not push every row off the screen.
    const WIDEST: usize = 60;
    names.map(|name| name.width()).max().unwrap_or(0).min(WIDEST)
}

fn some_of(names: &[String]) -> String {
    match names.split_at_checked(NAMES_SHOWN) {
        Some((shown, rest @ [_, ..])) => format!("{} and {} more", shown.join(", "), rest.len()),
        _ => names.join(", "),
    }
}
