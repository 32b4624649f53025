//! Splitting one dressed file into its skin and its pieces.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::gltf_in::Imported;
use super::matches_pattern;
use crate::Result;
use crate::geometry::{Bvh, area_normal, corners};
use crate::outfit::{Mesh, Model, Stuff, Wear, family_name, family_of};
use crate::rig::words;
use crate::warning::{Warning, WarningKind};

/// A mesh or a material named with one of these is skin.
const FACE_WORDS: &str = "skin face eye eyeball iris cornea brow eyebrow lash eyelash eyeline \
    eyewhite teeth tooth tongue mouth";
/// A mesh named with one of these is probably a part of the body, though a sleeve may be too.
const PART_WORDS: &str = "body head neck torso arm hand leg foot feet";
/// A mesh named with one of these is held, and so is never checked.
const HELD_WORDS: &str = "weapon sword shield axe bow crossbow staff spear dagger knife gun rifle \
    pistol wand mace hammer";
/// A mesh or a material named with one of these is worn.
const WORN_WORDS: &str = "cloth clothe clothing outfit armor armour shirt tshirt top bottom vest \
    jacket coat cape cloak robe dress skirt pant trouser jean short sock shoe boot footwear glove \
    gauntlet bracer pauldron belt pouch bag hat hood helmet headwear glasse mask scarf hair beard";

/// One mesh lies on another within this share of the figure's height: 60 mm on a person.
const REACH: f32 = 1.0 / 30.0;

/// A mesh is worn if this share of its area lies on other meshes. Half the share is enough if less
/// of its area has other meshes lying on it.
const LIES_ON: f32 = 0.5;

/// A mesh is judged by at most this many of its faces.
const SAMPLES: usize = 1000;

/// A dressed character taken apart. Every model keeps the file's skeleton.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Undressed {
    /// The skin, with the file's clips.
    pub body: Model,
    /// One for each mesh node that is not skin, with its levels of detail; none if the file is a
    /// bare body.
    pub pieces: Vec<Model>,
    /// What was taken for skin, to tell the user; `None` if nothing was guessed.
    pub guess: Option<String>,
    /// The guess as a typed warning.
    pub(crate) warning: Option<Warning>,
}

/// Splits a model into skin and pieces. `skin` names the skin's meshes or materials, as patterns
/// separated by commas; without it the skin is guessed from names and from what lies on what.
pub fn split_dressed(mut model: Model, skin: Option<&str>) -> Result<Undressed> {
    let wears: Vec<Option<Wear>> = stored_wears(&model).map(|wear| wear.cloned()).collect();
    let is_export = wears.contains(&None) && wears.iter().any(Option::is_some);
    let is_skin: Vec<bool> = match skin {
        Some(patterns) => named_as_skin(&model, patterns)?,
        None if is_export => wears.iter().map(Option::is_none).collect(),
        None => guess_skin_of_each_level(&model),
    };
    let names = piece_names(&model, &is_skin);
    // Emptied of its meshes and clips, `model` is the template for the body and for every piece.
    let meshes = std::mem::take(&mut model.meshes);
    let clips = std::mem::take(&mut model.clips);
    let warnings = std::mem::take(&mut model.warnings);
    model.wear = Wear::default();
    let mut body = Model { clips, warnings, ..model.clone() };
    let mut pieces: Vec<Model> = Vec::new();
    for (index, mesh) in meshes.iter().enumerate() {
        let mut owner = &mut body;
        if !is_skin[index] {
            let name = &names[index];
            let known = pieces.iter().position(|piece| piece.name == *name).unwrap_or_else(|| {
                let wear = wears[index].clone().unwrap_or_else(|| wear_from_name(mesh));
                pieces.push(Model { name: name.clone(), wear, ..model.clone() });
                pieces.len() - 1
            });
            owner = &mut pieces[known];
        }
        owner.meshes.push(mesh.clone());
    }
    let warning = (skin.is_none() && !is_export && !pieces.is_empty()).then(|| {
        let names = labels(&body.meshes).join(", ");
        body.warning(WarningKind::SkinGuessed, format!("took {names} for the skin"))
            .with_remedy("--skin PATTERN corrects that")
    });
    Ok(Undressed { body, pieces, guess: warning.as_ref().map(Warning::to_string), warning })
}

/// The name of the piece that each mesh would belong to. The levels of detail of one mesh are one
/// piece.
fn piece_names(model: &Model, is_skin: &[bool]) -> Vec<String> {
    let meshes = &model.meshes;
    let levels = model.mesh_levels();
    let families: Vec<String> = meshes.iter().map(family_of).collect();
    let are_kin = |a: usize, b: usize| match (levels[a], levels[b]) {
        (Some(_), Some(_)) => families[a] == families[b],
        _ => meshes[a].name == meshes[b].name,
    };
    let name_of = |mesh: usize| {
        let kin = || (0..meshes.len()).filter(|&other| are_kin(mesh, other));
        let material = &meshes[mesh].material.name;
        let first = &meshes[kin().next().unwrap_or(mesh)].name;
        // The clothes on a mesh that is partly skin are told apart by their materials.
        if kin().any(|other| is_skin[other]) && !material.is_empty() {
            material.clone()
        } else if levels[mesh].is_some() && !families[mesh].is_empty() {
            family_name(first)
        } else {
            first.clone()
        }
    };
    let mut names: Vec<String> = (0..meshes.len()).map(name_of).collect();

    // Clothes that first appear at a coarser level are other clothes merged, and must not be worn
    // over those. So all that lack some level become the levels of one piece.
    let all_levels = model.levels();
    let worn: Vec<usize> =
        (0..meshes.len()).filter(|&mesh| !is_skin[mesh] && levels[mesh].is_some()).collect();
    let has_level = |mesh: usize, level: u8| {
        worn.iter().any(|&other| names[other] == names[mesh] && levels[other] == Some(level))
    };
    if worn.iter().any(|&mesh| !has_level(mesh, all_levels[0])) {
        let is_partial = |&mesh: &usize| !all_levels.iter().all(|&level| has_level(mesh, level));
        let partial: Vec<usize> = worn.iter().copied().filter(is_partial).collect();
        for &mesh in &partial {
            names[mesh] = names[partial[0]].clone();
        }
    }
    names
}

/// What Muslin stored on each mesh's node, if it wrote the file.
pub(super) fn stored_wears(model: &Model) -> impl Iterator<Item = Option<&Wear>> {
    let imported = Imported::of(model);
    model.meshes.iter().map(move |mesh| {
        let (node, _) = mesh.origin?;
        imported?.wears.get(node)?.as_ref()
    })
}

/// Each mesh's name with its material's, for a message.
fn labels(meshes: &[Mesh]) -> Vec<String> {
    let label = |mesh: &Mesh| match mesh.material.name.as_str() {
        "" => mesh.name.clone(),
        material => format!("{} ({material})", mesh.name),
    };
    let mut labels: Vec<String> = meshes.iter().map(label).collect();
    labels.dedup();
    labels
}

/// Whether each mesh is named by one of the user's patterns. A pattern that matches no whole name
/// is tried as a word of a name, and fails if that matches nothing either.
fn named_as_skin(model: &Model, patterns: &str) -> Result<Vec<bool>> {
    let levels = model.mesh_levels();
    let named = |test: &dyn Fn(&str, &str) -> bool, pattern: &str| -> Vec<bool> {
        let is = |(mesh, level): (&Mesh, &Option<u8>)| {
            test(pattern, &mesh.name)
                || test(pattern, &mesh.material.name)
                || level.is_some() && test(pattern, &family_name(&mesh.name))
        };
        model.meshes.iter().zip(&levels).map(is).collect()
    };
    let as_word = |word: &str, name: &str| words(name).contains(&word.to_lowercase());
    let mut is_skin = vec![false; model.meshes.len()];
    for pattern in patterns.split(',').map(str::trim) {
        let found = [named(&matches_pattern, pattern), named(&as_word, pattern)];
        let Some(found) = found.into_iter().find(|found| found.contains(&true)) else {
            let known = labels(&model.meshes).join(", ");
            return Err(model.error(format!("nothing matches --skin {pattern}; it has {known}")));
        };
        for (is, found) in is_skin.iter_mut().zip(found) {
            *is |= found;
        }
    }
    Ok(is_skin)
}

/// Whether the name has one of the words, in the singular or the plural.
fn has_word(name: &str, list: &str) -> bool {
    let is_listed = |word: &String| {
        list.split_whitespace()
            .any(|listed| word == listed || word.strip_suffix('s') == Some(listed))
    };
    words(name).iter().any(is_listed)
}

fn wear_from_name(mesh: &Mesh) -> Wear {
    let is_held = has_word(&mesh.name, HELD_WORDS) && !has_word(&mesh.name, WORN_WORDS);
    Wear { stuff: if is_held { Stuff::Held } else { Stuff::Cloth }, ..Wear::default() }
}

/// Whether each mesh is skin. The levels of detail of one mesh lie on each other, so each level is
/// judged by itself, and a mesh is what it was at a finer level.
fn guess_skin_of_each_level(model: &Model) -> Vec<bool> {
    let levels = model.levels();
    if levels.is_empty() {
        return guess_skin(model);
    }
    let mut of_families: FxHashMap<(String, &str), bool> = FxHashMap::default();
    let mut is_skin: Vec<Option<bool>> = vec![None; model.meshes.len()];
    for level in levels {
        let indices = model.skin_at_level(level);
        let guesses = guess_skin(&model.with_meshes(&indices));
        let of_finer_levels = of_families.clone();
        for (index, guess) in indices.into_iter().zip(guesses) {
            let mesh = &model.meshes[index];
            let key = (family_of(mesh), mesh.material.name.as_str());
            // Some mesh is always guessed to be skin, but a coarse level may hold only clothes.
            let is_only_clothes =
                !of_finer_levels.is_empty() && is_skin_by_name(mesh) == Some(false);
            let guess = of_finer_levels.get(&key).copied().unwrap_or(guess && !is_only_clothes);
            of_families.entry(key).or_insert(*is_skin[index].get_or_insert(guess));
        }
    }
    is_skin.into_iter().map(|is_skin| is_skin == Some(true)).collect()
}

/// Whether a mesh is skin, if its name or its material's tells.
fn is_skin_by_name(mesh: &Mesh) -> Option<bool> {
    let by_name = |name: &String| {
        let is_worn = has_word(name, WORN_WORDS) || has_word(name, HELD_WORDS);
        (is_worn || has_word(name, FACE_WORDS)).then_some(!is_worn)
    };
    let is_named_skin = mesh.material.is_named_with("skin").then_some(true);
    is_named_skin.or_else(|| by_name(&mesh.name)).or_else(|| by_name(&mesh.material.name))
}

/// Whether each mesh is skin: by its names where they tell, and otherwise by whether it lies on
/// other meshes. At least one mesh is always skin.
fn guess_skin(model: &Model) -> Vec<bool> {
    if model.meshes.len() < 2 {
        return vec![true; model.meshes.len()];
    }
    let has_weights = model.meshes.iter().any(|mesh| mesh.is_skinned);
    let evident = |mesh: &Mesh| {
        let is_prop = has_weights && !mesh.is_skinned;
        is_skin_by_name(mesh).or(is_prop.then_some(false))
    };
    let evident: Vec<Option<bool>> = model.meshes.iter().map(evident).collect();
    let candidates = SkinCandidates::new(model, &evident);
    let judge = |(index, mesh): (usize, &Mesh)| {
        evident[index]
            .unwrap_or_else(|| !candidates.lies_on_others(index, has_word(&mesh.name, PART_WORDS)))
    };
    let mut is_skin: Vec<bool> = model.meshes.iter().enumerate().map(judge).collect();
    if !is_skin.contains(&true) {
        let largest = (0..is_skin.len()).max_by_key(|&mesh| model.meshes[mesh].triangles.len());
        if let Some(mesh) = largest {
            is_skin[mesh] = true;
        }
    }
    is_skin
}

/// Every mesh that may be skin, at rest, in one tree. Meshes that are plainly worn are left out,
/// since an arm that lies on a shield's strap is still skin.
struct SkinCandidates {
    points: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    /// Where each mesh's triangles start, and where the last one's end.
    starts: Vec<usize>,
    bvh: Bvh,
    reach: f32,
}

impl SkinCandidates {
    fn new(model: &Model, is_skin: &[Option<bool>]) -> Self {
        let mut points = Vec::new();
        let mut triangles = Vec::new();
        let mut starts = vec![0];
        for (mesh, &is_skin) in model.meshes.iter().zip(is_skin) {
            let first = points.len() as u32;
            let faces = mesh.triangles.iter().filter(|_| is_skin != Some(false));
            triangles.extend(faces.map(|face| face.map(|vertex| first + vertex)));
            points.extend(mesh.skinned(model.skeleton.rest()));
            starts.push(triangles.len());
        }
        let bvh = Bvh::new(&points, &triangles);
        let reach = REACH * model.bounds().size().y;
        Self { points, triangles, starts, bvh, reach }
    }

    /// Whether a mesh lies on the others as clothes do. The parts of a body sink a good way into
    /// each other, so a mesh that is `named_as_part` must lie on them more.
    fn lies_on_others(&self, mesh: usize, named_as_part: bool) -> bool {
        let own = self.starts[mesh]..self.starts[mesh + 1];
        let face = |index: usize| corners(&self.points, self.triangles[index]);
        // The sampled area in all, the area that lies over another mesh, and the area under one.
        let mut all = 0.0;
        let mut over = 0.0;
        let mut under = 0.0;
        for corners in own.clone().step_by(own.len().div_ceil(SAMPLES).max(1)).map(face) {
            let normal = area_normal(corners);
            let centre = corners.iter().sum::<Vec3>() / 3.0;
            let Some(outward) = normal.try_normalize() else { continue };
            let is_parallel =
                |other: usize| !own.contains(&other) && area_normal(face(other)).dot(normal) > 0.0;
            let area_if_met = |direction: Vec3| {
                let hit = self.bvh.ray_where(centre, direction, self.reach, is_parallel);
                hit.map_or(0.0, |_| normal.length())
            };
            all += normal.length();
            over += area_if_met(-outward);
            under += area_if_met(outward);
        }
        over > LIES_ON * all || !named_as_part && over > 0.5 * LIES_ON * all && over > under
    }
}
