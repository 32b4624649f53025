//! Turning finished cloth into a model that can be worn and written.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;

use crate::Result;
use crate::geometry::area_normal;
use crate::kit::cloth::{Cloth, Face};
use crate::kit::form::MeasuredBody;
use crate::kit::recipe::spec::RecipeSpec;
use crate::outfit::{Carry, Material, Mesh, Model, Slot, Stuff, Wear};
use crate::rig::{Bone, Skeleton, Skin, Transform, Weights};

/// How a material reflects light.
struct Finish {
    metallic: f32,
    roughness: f32,
}

/// The finishes for a recipe that gives none.
const CLOTH_FINISH: Finish = Finish { metallic: 0.0, roughness: 0.85 };
const PLATE_FINISH: Finish = Finish { metallic: 0.6, roughness: 0.4 };

/// The gap between charts, as a share of the atlas.
const CHART_MARGIN: f32 = 0.02;

/// The atlas is this many times as wide as a square of the charts' area, since rows waste some.
const ATLAS_SLACK: f32 = 1.2;

/// The finished cloth as a piece. `weights` has an entry for each of the cloth's points.
pub(crate) fn model(
    name: &str,
    spec: &RecipeSpec,
    measured: &MeasuredBody,
    cloth: &Cloth,
    weights: &[Weights],
) -> Result<Model> {
    let (mut mesh, points) = vertices(cloth);
    let Finish { metallic, roughness } =
        if spec.stuff == Stuff::Cloth { CLOTH_FINISH } else { PLATE_FINISH };
    mesh.name = name.to_owned();
    mesh.material = Arc::new(Material {
        name: "palette".to_owned(),
        metallic: spec.metallic.unwrap_or(metallic),
        roughness: spec.roughness.unwrap_or(roughness),
        double_sided: true,
        ..Material::default()
    });
    let weights: Vec<Weights> = points.iter().map(|&point| weights[point].clone()).collect();
    let (skeleton, meshes) = match spec.carry {
        Carry::Skinned => skinned(mesh, measured.body.skeleton(), &weights)?,
        Carry::Rigid | Carry::Paired => {
            riding(mesh, measured, &ridden_bones(spec, measured, &weights))?
        }
    };
    let places = spec.places.clone();
    let exempt_bones = spec.exempt_bones.clone();
    let wear = Wear {
        places,
        carry: spec.carry,
        stuff: spec.stuff,
        wrinkles: spec.stuff == Stuff::Cloth,
        exempt_bones,
        ..Wear::default()
    };
    Ok(Model { name: name.to_owned(), skeleton, meshes, wear, ..Model::default() })
}

/// The cloth as a mesh that is not yet bound to bones, and the cloth's point for each vertex.
fn vertices(cloth: &Cloth) -> (Mesh, Vec<usize>) {
    let mut normals: FxHashMap<(usize, u32), Vec3> = FxHashMap::default();
    for corners in cloth.faces.iter().flat_map(Face::triangles) {
        let at = corners.map(|corner| cloth.points[corner.point].at);
        // Normals are weighted by angle, so that the way a quad is split does not show.
        for (index, corner) in corners.iter().enumerate() {
            let [a, b] =
                [1, 2].map(|step| (at[(index + step) % 3] - at[index]).normalize_or_zero());
            let normal = area_normal(at).normalize_or_zero() * a.dot(b).clamp(-1.0, 1.0).acos();
            *normals.entry((corner.point, corner.shade)).or_default() += normal;
        }
    }
    // Corners share a vertex if they agree in point, shading group, UV and colour.
    let (offsets, size) = pack_charts(cloth);
    let mut mesh = Mesh::default();
    let mut points = Vec::new();
    let mut known = FxHashMap::default();
    for face in &cloth.faces {
        for corners in face.triangles() {
            let triangle = corners.map(|corner| {
                let uv = (corner.uv + offsets[face.tube]) / size;
                let looks =
                    (uv.to_array().map(f32::to_bits), face.colour.to_array().map(f32::to_bits));
                *known.entry((corner.point, corner.shade, looks)).or_insert_with(|| {
                    mesh.positions.push(cloth.points[corner.point].at);
                    mesh.normals.push(normals[&(corner.point, corner.shade)].normalize_or(Vec3::Y));
                    // glTF's V runs down the picture.
                    mesh.uvs.push(uv.with_y(1.0 - uv.y));
                    mesh.colours.push(face.colour);
                    points.push(corner.point);
                    points.len() as u32 - 1
                })
            });
            mesh.triangles.push(triangle);
        }
    }
    (mesh, points)
}

/// Lays the tubes' charts out in rows at one scale. Returns how each moves, and the atlas's side.
fn pack_charts(cloth: &Cloth) -> (Vec<Vec2>, f32) {
    let mut boxes = vec![(Vec2::MAX, Vec2::MIN); cloth.tubes.len()];
    for face in &cloth.faces {
        let (low, high) = &mut boxes[face.tube];
        for corner in &face.corners {
            *low = low.min(corner.uv);
            *high = high.max(corner.uv);
        }
    }
    let sizes: Vec<Vec2> = boxes.iter().map(|(low, high)| high.max(*low) - *low).collect();
    let area: f32 = sizes.iter().map(|size| size.element_product()).sum();
    let width = sizes.iter().map(|size| size.x).fold(ATLAS_SLACK * area.sqrt(), f32::max);
    let margin = (CHART_MARGIN * width).max(f32::EPSILON);
    let mut cursor = Vec2::splat(margin);
    let mut used = Vec2::ZERO;
    let place = |(size, (low, _)): (&Vec2, &(Vec2, Vec2))| {
        if cursor.x + size.x > width + 2.0 * margin {
            cursor = Vec2::new(margin, used.y);
        }
        let offset = cursor - *low;
        used = used.max(cursor + *size + margin);
        cursor.x += size.x + margin;
        offset
    };
    let offsets = sizes.iter().zip(&boxes).map(place).collect();
    (offsets, used.max_element())
}

/// Binds the mesh to a copy of the body's bones. Weight on a node that only holds a mesh goes to
/// the joint above that node.
fn skinned(mut mesh: Mesh, body: &Skeleton, weights: &[Weights]) -> Result<(Skeleton, Vec<Mesh>)> {
    let joint =
        |bone| body.lineage(bone).find(|&above| body.bones()[above].is_joint).unwrap_or(bone);
    let weights: Vec<Weights> = weights.iter().map(|own| own.renumbered(joint)).collect();
    let mut bones = body.bones().to_vec();
    for (bone, _) in weights.iter().flat_map(Weights::iter) {
        bones[bone].is_joint = true;
    }
    let skeleton = Skeleton::new(bones, Vec::new())?;
    mesh.skin = Skin::at_rest(&skeleton, &weights);
    mesh.is_skinned = true;
    Ok((skeleton, vec![mesh]))
}

/// The bone that a rigid piece rides, or the left and right bones of a paired one. They are the
/// slot's bones or, in a slot of the user's own, the bone that would move the piece most and its
/// mirror image.
fn ridden_bones(spec: &RecipeSpec, measured: &MeasuredBody, weights: &[Weights]) -> Vec<usize> {
    let sides = if spec.carry == Carry::Paired { 2 } else { 1 };
    let slot = spec.places.first().and_then(|place| Slot::named(&place.slot));
    if let Some(slot) = slot.filter(|slot| slot.paired == (sides == 2)) {
        return slot.bones(&measured.humanoid)[..sides].to_vec();
    }
    let own = Weights::mix(weights.iter().map(|own| (own, 1.0)))
        .heaviest()
        .unwrap_or(measured.humanoid.hips);
    let bones = measured.body.skeleton().bones();
    let miss =
        |&bone: &usize| measured.joint(bone).distance(measured.mirrored(measured.joint(own)));
    let alike = (0..bones.len()).filter(|&bone| bones[bone].is_joint == bones[own].is_joint);
    let opposite = alike.min_by(|a, b| miss(a).total_cmp(&miss(b))).unwrap_or(own);
    [own, opposite][..sides].to_vec()
}

/// Makes the mesh rigid, with a node for each bone that it rides. A second bone gets a mirror
/// image.
fn riding(mesh: Mesh, measured: &MeasuredBody, bones: &[usize]) -> Result<(Skeleton, Vec<Mesh>)> {
    let mut meshes = vec![mesh; bones.len()];
    if let [left, right] = &mut meshes[..] {
        for at in &mut right.positions {
            *at = measured.mirrored(*at);
        }
        for normal in &mut right.normals {
            *normal = normal.reflect(measured.humanoid.left);
        }
        for triangle in &mut right.triangles {
            triangle.reverse();
        }
        left.name.push_str("_left");
        right.name.push_str("_right");
    }
    for (node, (mesh, &bone)) in meshes.iter_mut().zip(bones).enumerate() {
        mesh.skin = Skin::rigid(node, mesh.positions.len());
        mesh.rides = Some(measured.body.skeleton().bones()[bone].name.clone());
    }
    let node = |mesh: &Mesh| Bone {
        name: mesh.name.clone(),
        parent: None,
        rest: Transform::IDENTITY,
        is_joint: false,
    };
    Ok((Skeleton::new(meshes.iter().map(node).collect(), Vec::new())?, meshes))
}
