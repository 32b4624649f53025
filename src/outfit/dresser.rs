//! A body and what it wears: putting pieces on, taking them off, and what is then drawn.

use std::sync::{Arc, OnceLock};

use super::mask::named_points;
use super::modular::Replacement;
use super::{Body, FullRig, Mask, Mesh, Piece, Slot, Stuff, Surface};

/// How many rings of skin are left inside a mask's edge, to fill a piece's rims as the body moves.
const DEFAULT_PULL_BACK: usize = 2;

/// A body and the pieces it wears. Cloning shares the meshes.
#[derive(Debug, Clone)]
pub struct Outfit {
    /// The body with all its meshes.
    whole_body: Arc<Body>,
    /// The body as the worn pieces leave it, which is the whole one unless some replace its meshes.
    body: Arc<Body>,
    /// What makes `body` of `whole_body`.
    replacement: Arc<Replacement>,
    pieces: Vec<Piece>,
    /// How many rings of points inside the edge of the joined masks stay drawn.
    pull_back: usize,
    /// The level of detail that the outfit is at, if it was taken from one that has several.
    level: Option<u8>,
    /// What the masks leave. It is worked out when first asked for, and forgotten at each change.
    drawn: OnceLock<Arc<DrawnOutfit>>,
}

/// What the masks leave of a whole outfit.
#[derive(Debug)]
struct DrawnOutfit {
    body: Drawn,
    pieces: Vec<Drawn>,
}

/// What the masks leave of the body or of one piece.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Drawn {
    /// Whether each point of the surface is masked.
    pub masked: Vec<bool>,
    /// For each mesh, the triangles with a corner that is not masked.
    pub triangles: Vec<Vec<[u32; 3]>>,
}

impl Outfit {
    /// An outfit of the bare body.
    pub fn new(body: impl Into<Arc<Body>>) -> Self {
        let body: Arc<Body> = body.into();
        let mut outfit = Self {
            whole_body: body.clone(),
            body,
            replacement: Arc::default(),
            pieces: Vec::new(),
            pull_back: DEFAULT_PULL_BACK,
            level: None,
            drawn: OnceLock::new(),
        };
        // The body may be another outfit's, with the bones of that one's pieces.
        outfit.follow_pieces();
        outfit
    }

    /// This outfit's body and pieces at one level of detail, as an outfit.
    pub(super) fn of_level(&self, level: u8, body: Arc<Body>, pieces: Vec<Piece>) -> Self {
        let mut outfit =
            Self { pieces, pull_back: self.pull_back, level: Some(level), ..Self::new(body) };
        outfit.follow_pieces();
        outfit
    }

    /// The level of detail that [`at_level`](Self::at_level) made the outfit at, if it did.
    pub(crate) fn level(&self) -> Option<u8> {
        self.level
    }

    /// The body that wears the pieces, less any meshes that they [replace](super::Wear::replaces).
    pub fn body(&self) -> &Arc<Body> {
        &self.body
    }

    /// The body with all its meshes, whatever is worn.
    pub fn whole_body(&self) -> &Arc<Body> {
        &self.whole_body
    }

    /// Swaps in a whole body with the same bones.
    pub(super) fn set_body(&mut self, body: Body) {
        self.whole_body = Arc::new(body);
        self.body = self.whole_body.clone();
        self.replacement = Arc::default();
        self.follow_pieces();
    }

    /// Brings up to date all that follows from which pieces are worn.
    fn follow_pieces(&mut self) {
        self.drawn.take();
        let replacement = Replacement::new(&self.whole_body, self.pieces.iter());
        if replacement != *self.replacement {
            self.body = replacement.apply(&self.whole_body);
            self.replacement = Arc::new(replacement);
        }

        // A rig that has not changed is kept, with the clips that it has swung.
        let full_rig = FullRig::new(self.body.skeleton(), self.pieces.iter().map(Piece::own_bones));
        if full_rig.as_ref() != self.body.full_rig() {
            Arc::make_mut(&mut self.body).full_rig = full_rig.map(Arc::new);
        }
        if let Some(full_rig) = self.body.full_rig() {
            self.pieces.iter_mut().for_each(|piece| piece.take_place_in(full_rig));
        }
    }

    /// The outfit as an engine that keeps four weights a vertex poses it, or none if that takes no more
    /// than a `negligible` share of any point's weight.
    pub(crate) fn cut_to_four_weights(&self, negligible: f32) -> Option<Self> {
        let skin = self.body.surface().cut_to_four_weights(negligible);
        let pieces: Vec<Option<Piece>> =
            self.pieces.iter().map(|piece| piece.cut_to_four_weights(negligible)).collect();
        if skin.is_none() && pieces.iter().all(Option::is_none) {
            return None;
        }
        let mut cut = self.clone();
        if let Some(skin) = skin {
            cut.body = Arc::new(self.body.with_skin(self.body.meshes().to_vec(), Arc::new(skin)));
        }
        for (worn, piece) in cut.pieces.iter_mut().zip(pieces) {
            if let Some(piece) = piece {
                *worn = piece;
            }
        }
        Some(cut)
    }

    /// The worn pieces, in the order they were put on.
    pub fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    /// Puts a piece on as [`add`](Self::add) does, and returns those that it took off first: any of
    /// the same name, and whatever filled one of its places.
    pub fn put_on(&mut self, piece: Piece) -> Vec<Piece> {
        let clashes = |worn: &mut Piece| {
            let fills = |place| piece.wear.places.iter().any(|own| own.is_same_as(place));
            worn.name == piece.name || worn.wear.places.iter().any(fills)
        };
        let taken_off = self.pieces.extract_if(.., clashes).collect();
        self.add(piece);
        taken_off
    }

    /// Puts a piece on and takes nothing off. If its name is taken it gets a number. A piece that
    /// was bound to a body with other bones is bound again to this one.
    pub fn add(&mut self, piece: Piece) {
        let mut piece = piece.into_bound_to(&self.body);
        let stem = piece.name.clone();
        let mut number = 1;
        while self.pieces.iter().any(|worn| worn.name == piece.name) {
            number += 1;
            piece.name = format!("{stem}_{number}");
        }
        self.pieces.push(piece);
        self.follow_pieces();
    }

    /// Swaps the piece at an index for another, such as its fitted self, and returns the old one. A
    /// piece that was bound to a body with other bones is bound again to this one.
    pub fn replace(&mut self, index: usize, piece: Piece) -> Piece {
        let old = std::mem::replace(&mut self.pieces[index], piece.into_bound_to(&self.body));
        self.follow_pieces();
        old
    }

    /// Takes off the piece with this name, if it is worn.
    pub fn take_off(&mut self, name: &str) -> Option<Piece> {
        let index = self.pieces.iter().position(|piece| piece.name == name)?;
        let piece = self.pieces.remove(index);
        self.follow_pieces();
        Some(piece)
    }

    /// Swaps the whole body for a clone of it that has other clips, and may hold morph targets.
    pub(crate) fn set_clips_from(&mut self, body: Body) {
        if !Arc::ptr_eq(body.rig(), self.body.rig()) {
            self.pieces = self.pieces.drain(..).map(|piece| piece.into_bound_to(&body)).collect();
        }
        self.set_body(body);
    }

    /// Whether the piece at an index is drawn at all. An amulet or a ring is only listed.
    pub fn shows(&self, index: usize) -> bool {
        let places = &self.pieces[index].wear.places;
        places.is_empty()
            || places.iter().any(|place| Slot::named(&place.slot).is_none_or(|slot| slot.drawn))
    }

    /// How many rings the joined masks are pulled back from their edge.
    pub(crate) fn pull_back(&self) -> usize {
        self.pull_back
    }

    /// Sets how many rings the joined masks are pulled back from their edge.
    pub fn set_pull_back(&mut self, rings: usize) {
        self.pull_back = rings;
        self.drawn.take();
    }

    /// What the masks leave of the body.
    pub fn drawn_body(&self) -> &Drawn {
        &self.drawn().body
    }

    /// What the other pieces' masks leave of the piece at an index.
    pub fn drawn_piece(&self, index: usize) -> &Drawn {
        &self.drawn().pieces[index]
    }

    /// How many triangles of the body and the pieces are drawn with masks on.
    pub fn drawn_triangle_count(&self) -> usize {
        let DrawnOutfit { body, pieces } = self.drawn();
        pieces.iter().chain([body]).flat_map(|drawn| &drawn.triangles).map(Vec::len).sum()
    }

    /// The mask of the piece at an index, if that piece hides anything and its mask was made on
    /// this body.
    pub fn mask_of(&self, index: usize) -> Option<&Mask> {
        let wear = &self.pieces[index].wear;
        let hides = !wear.sheer && wear.stuff != Stuff::Held && self.shows(index);
        wear.mask.as_ref().filter(|mask| hides && mask.body_hash == self.body.hash())
    }

    fn drawn(&self) -> &DrawnOutfit {
        self.drawn.get_or_init(|| {
            let masks: Vec<Option<&Mask>> = (0..self.pieces.len())
                .map(|i| self.mask_of(i).filter(|_| !self.is_under_helmet(i)))
                .collect();

            // A piece's mask hides the skin and other pieces, never the piece itself.
            let masks_but = |own: Option<usize>| -> Vec<&Mask> {
                (0..masks.len()).filter(|&i| Some(i) != own).filter_map(|i| masks[i]).collect()
            };
            let body = self.cut(self.body.meshes(), self.body.surface(), &masks_but(None));
            let pieces = self.pieces.iter().enumerate().map(|(index, piece)| {
                let mut drawn = self.cut(piece.meshes(), piece.surface(), &masks_but(Some(index)));
                if self.is_under_helmet(index) || !self.shows(index) {
                    drawn.masked.fill(true);
                    drawn.triangles.iter_mut().for_each(Vec::clear);
                }
                drawn
            });
            Arc::new(DrawnOutfit { body, pieces: pieces.collect() })
        })
    }

    /// What some masks leave of one surface and its meshes. The masks are joined before they are
    /// pulled back, or a band would stay drawn wherever two of them meet.
    fn cut(&self, meshes: &[Mesh], surface: &Surface, masks: &[&Mask]) -> Drawn {
        let positions = self.body.mask_positions(surface);
        let mut masked = named_points(&positions, masks.iter().flat_map(|m| &m.covers).copied());
        if masked.contains(&true) {
            for _ in 0..self.pull_back.min(masked.len()) {
                masked = surface.graph().shrunk(&masked);
            }
            let kept = named_points(&positions, masks.iter().flat_map(|m| &m.keeps).copied());
            for (masked, kept) in masked.iter_mut().zip(kept) {
                *masked &= !kept;
            }
            // The rest of the surface is skin that pieces bring, which no mask cuts.
            for point in surface.points_from_mesh(meshes.len()) {
                masked[point] = false;
            }
        }
        let drawn_triangles = |(index, mesh): (usize, &Mesh)| {
            let points = surface.points_of_mesh(index);
            let is_masked = |&v: &u32| points.get(v as usize).is_some_and(|&p| masked[p as usize]);
            mesh.triangles.iter().copied().filter(|face| !face.iter().all(is_masked)).collect()
        };
        let triangles = meshes.iter().enumerate().map(drawn_triangles).collect();
        Drawn { masked, triangles }
    }
}
