//! Levels of detail: which meshes are of which level, and an outfit at one level.
//!
//! A mesh's name gives its level, since the name outlasts every step of a fit. The readers put the
//! level into the name where a file says it in another way. A [`Piece`] holds the meshes of all its
//! levels, so that placing moves them as one, and a [`Body`] is its finest level with the others
//! beside it. Whatever checks, fits or draws takes [`Outfit::at_level`] first.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use super::{Body, Mask, Mesh, Model, Outfit, Piece, Surface, SurfaceId};
use crate::rig::{Target, words};
use crate::{Error, Result};

/// What tools put between the words of a name.
const SEPARATORS: [char; 4] = ['_', '.', '-', ' '];

/// The `LOD1` in a name.
struct Tag {
    level: u8,
    bytes: Range<usize>,
}

impl Tag {
    /// The last tag in a name. It must start a word, so that `Clod2` has none.
    fn of(name: &str) -> Option<Self> {
        name.to_ascii_lowercase().rmatch_indices("lod").find_map(|(start, letters)| {
            let starts_word = name[..start].chars().next_back().is_none_or(|before| {
                !before.is_ascii_alphabetic()
                    || before.is_lowercase() && name[start..].starts_with('L')
            });
            let number = name[start + letters.len()..].trim_start_matches(['_', '-', ' ']);
            let after = number.trim_start_matches(|letter: char| letter.is_ascii_digit());
            let level = number[..number.len() - after.len()].parse().ok()?;
            starts_word.then_some(Self { level, bytes: start..name.len() - after.len() })
        })
    }
}

/// The level that a name such as `Shirt_LOD1`, `shirt.lod1` or `LOD1_Shirt` gives.
pub(crate) fn level_in_name(name: &str) -> Option<u8> {
    Tag::of(name).map(|tag| tag.level)
}

/// The name of something at a level.
pub(crate) fn name_at_level(name: &str, level: u8) -> String {
    format!("{name}_LOD{level}")
}

/// What the levels of one mesh have in common: the name less its level, and less the `.001` that
/// Blender adds to tell namesakes apart.
pub(crate) fn family_name(name: &str) -> String {
    let mut family = name.to_owned();
    if let Some(Tag { bytes, .. }) = Tag::of(name) {
        family = [name[..bytes.start].trim_end_matches(SEPARATORS), &name[bytes.end..]].concat();
    }
    let is_counter = |digits: &str| digits.len() == 3 && digits.parse::<u16>().is_ok();
    let counted = family.rsplit_once('.').filter(|(_, digits)| is_counter(digits));
    counted.map_or(&family[..], |(stem, _)| stem).trim_matches(SEPARATORS).to_owned()
}

/// A mesh's family, whatever the letter case and the separators of its name.
pub(crate) fn family_of(mesh: &Mesh) -> String {
    words(&family_name(&mesh.name)).concat()
}

/// The one of some levels that is nearest to another, and of two the finer.
pub(crate) fn nearest_level(levels: &[u8], wanted: u8) -> Option<u8> {
    levels.iter().copied().min_by_key(|&level| (level.abs_diff(wanted), level))
}

/// The words to put after something that holds at some levels: ` at LOD 0 and 2`, or none for no level.
pub(crate) fn at_levels(levels: impl IntoIterator<Item = u8>) -> String {
    let numbers: Vec<String> = levels.into_iter().map(|level| level.to_string()).collect();
    match &numbers[..] {
        [] => String::new(),
        [only] => format!(" at LOD {only}"),
        [others @ .., last] => format!(" at LOD {} and {last}", others.join(", ")),
    }
}

impl Model {
    /// Each mesh's level, or none for a mesh that is drawn at every level. `Shirt` beside
    /// `Shirt_LOD1` is level 0. A model with only one level has none at all.
    pub(crate) fn mesh_levels(&self) -> Vec<Option<u8>> {
        let tagged = self.meshes.iter().filter(|mesh| level_in_name(&mesh.name).is_some());
        let families: BTreeSet<String> = tagged.map(family_of).collect();
        let level_of = |mesh: &Mesh| {
            level_in_name(&mesh.name).or_else(|| families.contains(&family_of(mesh)).then_some(0))
        };
        let mut levels: Vec<Option<u8>> = self.meshes.iter().map(level_of).collect();
        if BTreeSet::from_iter(levels.iter().flatten()).len() < 2 {
            levels.fill(None);
        }
        levels
    }

    /// The model's levels of detail, finest first; empty unless it has at least two.
    pub fn levels(&self) -> Vec<u8> {
        BTreeSet::from_iter(self.mesh_levels().into_iter().flatten()).into_iter().collect()
    }

    /// The indices of the meshes that are drawn at a level, or at the nearest that the model has.
    pub(crate) fn meshes_at_level(&self, level: u8) -> Vec<usize> {
        let own = nearest_level(&self.levels(), level);
        let levels = self.mesh_levels();
        (0..levels.len()).filter(|&mesh| levels[mesh].is_none() || levels[mesh] == own).collect()
    }

    /// The triangles that are drawn at a level, or at the nearest that the model has.
    pub(crate) fn triangles_at_level(&self, level: u8) -> usize {
        self.meshes_at_level(level).into_iter().map(|mesh| self.meshes[mesh].triangles.len()).sum()
    }

    /// The most triangles that are drawn at once.
    pub(crate) fn most_triangles_drawn(&self) -> usize {
        let of_levels = self.levels().into_iter().map(|level| self.triangles_at_level(level));
        of_levels.max().unwrap_or_else(|| self.triangle_count())
    }

    /// The model with only the meshes of one level of detail, or of the nearest that it has.
    pub fn at_level(&self, level: u8) -> Self {
        let mut model = self.with_meshes(&self.meshes_at_level(level));
        let morphs = model.meshes.iter().flat_map(|mesh| &mesh.morphs);
        let slots: BTreeSet<usize> = morphs.filter_map(|morph| morph.slot).collect();
        for clip in &mut model.clips {
            clip.tracks.retain(|track| match track.target {
                Target::Morph(slot) => slots.contains(&slot),
                _ => true,
            });
        }
        model
    }

    /// The model with only the meshes at these indices.
    pub(crate) fn with_meshes(&self, indices: &[usize]) -> Self {
        Self {
            name: self.name.clone(),
            path: self.path.clone(),
            skeleton: self.skeleton.clone(),
            meshes: indices.iter().map(|&index| self.meshes[index].clone()).collect(),
            clips: self.clips.clone(),
            wear: self.wear.clone(),
            warnings: self.warnings.clone(),
            source: self.source.clone(),
        }
    }

    /// The indices of the meshes that are a body's skin at one of its levels. A part with fewer
    /// levels than the rest, such as a head, stays on at its nearest. That is unless the level has a
    /// mesh that no finer one has, which is taken to be several parts merged.
    pub(crate) fn skin_at_level(&self, level: u8) -> Vec<usize> {
        let levels = self.mesh_levels();
        let families: Vec<String> = self.meshes.iter().map(family_of).collect();
        let levels_of_family = |mesh: usize| -> Vec<u8> {
            let kin = (0..levels.len()).filter(|&other| families[other] == families[mesh]);
            kin.filter_map(|other| levels[other]).collect()
        };
        let is_new = |mesh: usize| levels_of_family(mesh).iter().all(|&own| own >= level);
        let has_merged = (0..levels.len()).any(|mesh| levels[mesh] == Some(level) && is_new(mesh));
        let is_drawn = |&mesh: &usize| match levels[mesh] {
            None => true,
            Some(own) if own == level => true,
            Some(own) => {
                !has_merged
                    && !is_new(mesh)
                    && nearest_level(&levels_of_family(mesh), level) == Some(own)
            }
        };
        (0..levels.len()).filter(is_drawn).collect()
    }
}

/// The levels of a body's skin. A body with none has the default.
#[derive(Debug, Clone, Default)]
pub(super) struct SkinLevels {
    /// Every level, finest first. The finest is the body's own skin.
    numbers: Vec<u8>,
    /// The skin of each of the other levels, as the file has it.
    coarser: Vec<Arc<Model>>,
}

impl SkinLevels {
    /// Takes all but the finest level out of a body's model.
    pub fn split_off(model: &mut Model) -> Self {
        let numbers = model.levels();
        let Some((&finest, others)) = numbers.split_first() else { return Self::default() };
        let clips = std::mem::take(&mut model.clips);
        let skin = |level: u8| model.with_meshes(&model.skin_at_level(level));
        let coarser = others.iter().map(|&level| Arc::new(skin(level))).collect();
        *model = Model { clips, ..skin(finest) };
        Self { numbers, coarser }
    }
}

impl Body {
    /// The body with the skin of only one level, or of the nearest that it has.
    fn at_level(self: &Arc<Self>, level: u8) -> Arc<Self> {
        let SkinLevels { numbers, coarser } = &self.levels;
        let Some(own) = nearest_level(numbers, level) else { return self.clone() };
        // Bones are found on the finest skin, and the clone takes them along.
        _ = self.humanoid();
        let mut body = Self::clone(self);
        body.levels = SkinLevels::default();
        if let Some(index) = numbers[1..].iter().position(|&number| number == own) {
            let model = &coarser[index];
            let surface = Surface::of_skin(&model.meshes, &model.skeleton, self.scale());
            body = body.with_other_skin(model.clone(), surface);
            if self.held.is_some() {
                body = body.with_rest_of(self.skeleton().clone());
            }
        }
        Arc::new(body)
    }
}

impl Piece {
    /// The piece as an outfit wears it at one level, on that level's body.
    fn at_level(&self, body: &Body, level: u8) -> Self {
        let own_levels = self.model().levels();
        let mask = self.wear.mask.as_ref().and_then(|mask| mask.at_level(&own_levels, body, level));
        let mut piece = self.clone();
        // Grown hair is bound again for the ears of this level's head.
        if !own_levels.is_empty() || self.wear.rooted {
            let mut model = self.model().at_level(level);
            model.name.clone_from(&self.name);
            model.wear.clone_from(&self.wear);
            piece = Self::bind(body, Arc::new(model));
        }
        if !self.wear.rooted {
            piece.wear.mask = mask;
        }
        piece
    }
}

impl Mask {
    /// One mask of those made at each level, given finest first. Returns none if there are none.
    pub(crate) fn of_levels(masks: impl IntoIterator<Item = Self>) -> Option<Self> {
        let mut masks = masks.into_iter();
        let finest = masks.next()?;
        Some(Self { coarser: masks.collect(), ..finest })
    }

    /// The mask that was made at each level, finest first.
    pub(crate) fn each_level(&self) -> Vec<Self> {
        let mut finest = self.clone();
        let coarser = std::mem::take(&mut finest.coarser);
        std::iter::once(finest).chain(coarser).collect()
    }

    /// The mask to wear at a level, for a piece with these levels of its own. Only one that was made
    /// for the same meshes will do, and one that was made on this level's body comes first.
    fn at_level(&self, own_levels: &[u8], body: &Body, level: u8) -> Option<Self> {
        let worn = nearest_level(own_levels, level);
        let mut masks = self.each_level();
        masks.retain(|mask| nearest_level(own_levels, mask.lod) == worn);
        masks
            .into_iter()
            .min_by_key(|mask| (mask.body_hash != body.hash(), mask.lod.abs_diff(level)))
    }
}

impl Outfit {
    /// Every level of detail that the body or a piece has, finest first; empty if none has any.
    pub fn levels(&self) -> Vec<u8> {
        let of_pieces = self.pieces().iter().flat_map(|piece| piece.model().levels());
        let all: BTreeSet<u8> = of_pieces.chain(self.body().levels.numbers.clone()).collect();
        all.into_iter().collect()
    }

    /// The outfit at one level of detail. The body and each piece are at that level, or at the
    /// nearest that they have, and each piece wears the mask that was made for it.
    pub fn at_level(&self, level: u8) -> Self {
        if self.levels().is_empty() {
            return self.clone();
        }
        let body = self.whole_body().at_level(level);
        let pieces = self.pieces().iter().map(|piece| piece.at_level(&body, level)).collect();
        self.of_level(level, body, pieces)
    }

    /// The outfit at each of its levels, finest first, or only itself if it has none.
    pub(crate) fn each_level(&self) -> Vec<Self> {
        match &self.levels()[..] {
            [] => vec![self.clone()],
            levels => levels.iter().map(|&level| self.at_level(level)).collect(),
        }
    }

    /// The outfit at its finest level, or none if it has no levels.
    pub(crate) fn finest_level(&self) -> Option<Self> {
        self.levels().first().map(|&level| self.at_level(level))
    }

    /// Fails unless the outfit has a level that the user named. One with no levels is level 0.
    pub(crate) fn require_level(&self, level: u8) -> Result<()> {
        let levels = self.levels();
        let cause = match &levels[..] {
            [] if level == 0 => return Ok(()),
            [] => "neither the body nor a piece has levels of detail".to_owned(),
            levels if levels.contains(&level) => return Ok(()),
            levels => format!("the outfit is drawn{}", at_levels(levels.to_vec())),
        };
        Err(Error::input(format!("there is no LOD {level}: {cause}")))
    }

    /// The level of one surface's own meshes, in an outfit that is at one level. It is 0 for a
    /// surface that is the same at every level.
    pub(crate) fn level_of(&self, id: SurfaceId) -> u8 {
        let meshes = id.piece().map_or(self.body().meshes(), |index| self.pieces()[index].meshes());
        let levels = meshes.iter().filter_map(|mesh| level_in_name(&mesh.name));
        levels.max().filter(|_| self.level().is_some()).unwrap_or(0)
    }
}
