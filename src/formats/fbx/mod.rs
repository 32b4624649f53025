//! FBX into a model. The `ufbx` crate parses the file and evaluates its transforms and curves.
//!
//! The file's axes and unit are changed to glTF's on the root nodes alone. Every bone keeps its
//! name and its own space, so what is fitted here binds to the same character in an engine.

mod bind_pose;
mod blend_shapes;
mod convert;
mod materials;
mod meshes;
mod nodes;
mod skins;
mod takes;

use std::path::Path;

use glam::Vec3;
use ufbx::{ErrorType, WarningType};

use super::side_files::SideFiles;
use super::{Parsed, limits};
use crate::outfit::Model;
use crate::rig::Skeleton;

/// Whether a file starts as a binary or an ASCII FBX does.
pub(super) fn has_signature(bytes: &[u8]) -> bool {
    bytes.starts_with(b"Kaydara FBX") || bytes.starts_with(b"; FBX")
}

/// Reads an FBX file's bytes. `stem` is the file's name less its extension, and the pictures that
/// it names are looked for from `folder`.
pub(super) fn parse(bytes: &[u8], stem: &str, folder: Option<&Path>) -> Parsed<Model> {
    let mut scene = load(bytes, 1.0)?;
    if is_mislabelled(&scene) {
        scene = load(bytes, scene.settings.original_unit_meters)?;
    }
    let mut warnings = damage_warnings(&scene);
    let mut side_files = SideFiles::new(folder, stem, bytes.len());
    let mut budget = Budget(limits::numbers_from(bytes.len()));

    let mut tree = nodes::NodeTree::new(&scene, &mut warnings)?;
    let saved_pose = tree.rest_transforms();
    bind_pose::restore(&mut tree, &mut warnings)?;
    let mut shapes = blend_shapes::BlendShapes::default();
    let mut materials = materials::Materials::new(&mut side_files);
    let meshes = meshes::read(&tree, &mut shapes, &mut materials, &mut budget, &mut warnings)?;
    for mesh in meshes.iter().filter(|mesh| mesh.is_skinned) {
        for joint in &mesh.skin.joints {
            tree.bones[joint.bone].is_joint = true;
        }
    }
    let takes = takes::TakeReader { scene: &scene, tree: &tree, shapes: &shapes, saved_pose };
    let clips = takes.read(stem, !meshes.is_empty(), &mut budget)?;

    let skeleton = Skeleton::new(tree.bones, shapes.slots).map_err(|error| error.to_string())?;
    Ok(side_files.attach_to(Model { skeleton, meshes, clips, warnings, ..Model::default() }))
}

/// How many more numbers a file may unpack to.
struct Budget(usize);

impl Budget {
    fn spend(&mut self, numbers: usize) -> Parsed<()> {
        self.0 = self.0.checked_sub(numbers).ok_or(TOO_LARGE)?;
        Ok(())
    }

    /// Holds ufbx to as much memory as the numbers that are left would take. It works in doubles.
    fn allocator(&self) -> ufbx::AllocatorOpts {
        let memory_limit = self.0.max(1).saturating_mul(size_of::<f64>());
        ufbx::AllocatorOpts { memory_limit, ..Default::default() }
    }
}

const TOO_LARGE: &str = "unpacks to absurdly more data than a file of its size can hold";

/// Whether a file's numbers are metres, though it says centimetres. Blender's ASCII exporter always
/// said so, and it is only true if the artist scaled the export up.
fn is_mislabelled(scene: &ufbx::Scene) -> bool {
    /// No character lies wholly within this many metres of the origin.
    const MIN_REACH: f32 = 0.12;
    let is_tiny = |node: &ufbx::Node| {
        let world_from_mesh = convert::affine(&node.geometry_to_world);
        let vertices = node.mesh.iter().flat_map(|mesh| &mesh.vertices);
        let mut points = vertices.map(|&vertex| convert::vec3(vertex)).chain([Vec3::ZERO]);
        points.all(|point| world_from_mesh.transform_point3(point).length() < MIN_REACH)
    };
    let mut parts = scene.nodes.iter().filter(|node| node.mesh.is_some() || node.bone.is_some());
    scene.metadata.exporter == ufbx::Exporter::BlenderAscii && parts.all(|node| is_tiny(node))
}

/// Parses a file into glTF's axes, with lengths in a unit that is `unit_metres` long.
fn load(bytes: &[u8], unit_metres: f64) -> Parsed<ufbx::SceneRoot> {
    let budget = Budget(limits::numbers_from(bytes.len()));
    let options = ufbx::LoadOpts {
        file_format: ufbx::FileFormat::Fbx,
        temp_allocator: budget.allocator(),
        result_allocator: budget.allocator(),
        node_depth_limit: limits::NODE_DEPTH as u32,
        // ufbx opens no file itself, so that every path goes through the checks in `disk`.
        load_external_files: false,
        // The default would quietly replace a bad index with a good one.
        index_error_handling: ufbx::IndexErrorHandling::NoIndex,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: unit_metres,
        space_conversion: ufbx::SpaceConversion::AdjustTransforms,
        handedness_conversion_axis: ufbx::MirrorAxis::X,
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        use_blender_pbr_material: true,
        skip_skin_vertices: true,
        ..Default::default()
    };
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    ufbx::load_memory(bytes, options).map_err(|error| describe(&error))
}

fn describe(error: &ufbx::Error) -> String {
    match error.type_ {
        ErrorType::TruncatedFile => "is truncated: its FBX data stops short".into(),
        ErrorType::MemoryLimit | ErrorType::OutOfMemory => TOO_LARGE.into(),
        ErrorType::NodeDepthLimit => {
            format!("its nodes form a cycle, or nest more than {} deep", limits::NODE_DEPTH)
        }
        ErrorType::UnsupportedVersion => {
            "is in a version of FBX that Muslin does not read; export it as FBX 2020".into()
        }
        ErrorType::UnrecognizedFileFormat => "is not an FBX file".into(),
        ErrorType::Unknown => "is truncated or damaged, or is not an FBX file".into(),
        _ => format!("is a damaged FBX file: {}", error.description.to_lowercase()),
    }
}

/// What ufbx worked round that can show in the model.
fn damage_warnings(scene: &ufbx::Scene) -> Vec<String> {
    let shows = |warning: &&ufbx::Warning| {
        matches!(
            warning.type_,
            WarningType::TruncatedArray
                | WarningType::MissingGeometryData
                | WarningType::UnsupportedVersion
                | WarningType::BadBase64Content
        )
    };
    let warnings = scene.metadata.warnings.iter().filter(shows);
    let mut warnings: Vec<String> =
        warnings.map(|warning| format!("may be damaged: {}", warning.description)).collect();
    warnings.dedup();
    if !scene.nurbs_surfaces.is_empty() {
        warnings.push("its NURBS surfaces are left out; convert them to polygons".into());
    }
    if !scene.cache_deformers.is_empty() {
        warnings.push("its vertex caches are not played".into());
    }
    warnings
}
