//! Making the pieces of a plan. Whatever is made carries a stamp of its inputs, so a
//! change remakes only what it touches and an undo usually remakes nothing.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::Arc;

use super::body::MadeBody;
use super::library::Library;
use super::plan::{BodyKey, Key, Plan};
use crate::kit::Recipe;
use crate::outfit::{Look, Model, Outfit, Piece, guess_places};
use crate::{Error, Result, fit};

pub(super) fn stamp(inputs: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(inputs)
}

/// A piece on one body, before any fit.
pub(in crate::app) struct Made {
    /// Names the result. A piece that is regrown to the same shape keeps it, and so keeps its fit.
    pub stamp: u64,
    inputs: u64,
    pub piece: Piece,
}

/// Makes a plan's pieces one after another, each knowing those before it.
pub(super) struct Maker<'a> {
    body: &'a MadeBody,
    library: &'a Library,
    so_far: Outfit,
    stamps: Vec<u64>,
}

impl<'a> Maker<'a> {
    pub fn new(body: &'a MadeBody, library: &'a Library) -> Self {
        Self { body, library, so_far: body.naked.clone(), stamps: vec![body.skin_stamp] }
    }

    fn keep(&mut self, plan: &mut Plan, key: &Key, made: Arc<Made>) {
        self.so_far.add(made.piece.clone());
        self.stamps.push(made.stamp);
        plan.work_on(key).made = Some(made);
    }

    /// Makes any piece but one of the kit's garments.
    pub fn make(&mut self, plan: &mut Plan, key: &Key) -> Result<()> {
        let body = self.body;
        let library = self.library;
        let hair = self.library.hair_of(key);
        if key.file().is_some() {
            return self.bring(plan, key);
        }
        let look = match &plan.body {
            Some(BodyKey::Stored(name)) if hair.is_some() => {
                Some(Look { head: plan.head.clone(), ..Look::new(name, [key.name()]) })
            }
            _ => None,
        };
        let work = plan.work_on(key);
        let drape = work.drape();
        let inputs = stamp((
            body.skin_stamp,
            key,
            hair.map(|hair| hair.style.hash()),
            look.as_ref().map(|look| &look.head),
            format!("{drape:?}"),
        ));
        let made = match work.made.clone().filter(|made| made.inputs == inputs) {
            Some(known) => known,
            None => {
                let piece = match hair {
                    Some(hair) => match built_hair(library, look) {
                        Some(model) => Piece::new(body.body(), model)?,
                        None => Piece::new(body.body(), hair.style.grow(body.scalp()?)?)?,
                    },
                    None => {
                        let wardrobe = &library.stock()?.wardrobe;
                        let source = stamp((body.skin_stamp, key));
                        let placed = match work.placed.take().filter(|placed| placed.0 == source) {
                            Some((_, placed)) => Piece::new(body.body(), placed)?,
                            None => {
                                wardrobe.load_unfitted(&body.bare, wardrobe.piece(&key.name())?)?
                            }
                        };
                        work.placed = Some((source, placed.model().clone()));
                        placed
                    }
                };
                Arc::new(Made { stamp: inputs, inputs, piece: body.draped(piece, drape)? })
            }
        };
        self.keep(plan, key, made);
        Ok(())
    }

    fn bring(&mut self, plan: &mut Plan, key: &Key) -> Result<()> {
        let gone = || Error::input(format!("{} is no longer in its file", key.name()));
        let (model, version) = self.library.model(key).ok_or_else(gone)?;
        let body = self.body;
        let work = plan.work_on(key);
        let places = super::dials::is_placeable(key, model) && !work.placing.is_off;
        let source = stamp((body.skin_stamp, key, version, places.then_some(&work.slot)));
        let values: Vec<(&str, u32)> =
            work.values.iter().map(|(dial, value)| (*dial, value.to_bits())).collect();
        let inputs = stamp((source, values, work.placing));

        let made = match work.made.clone().filter(|made| made.inputs == inputs) {
            Some(known) => known,
            None => {
                // Finding where a mesh belongs is slow and correcting that is quick, so it is kept.
                let mut placed = work.placed.take().filter(|placed| placed.0 == source);
                if places && placed.is_none() {
                    let found = fit::place(
                        &body.bare,
                        model,
                        &fit::Placement { slot: work.slot.clone(), ..Default::default() },
                    )?;
                    placed = Some((source, Arc::new(found)));
                }
                let model = match &placed {
                    Some((_, placed)) => fit::place(&body.bare, placed, &work.placement())?,
                    None => model.clone(),
                };
                work.placed = placed;
                let piece = body.draped(Piece::new(body.body(), model)?, work.drape())?;
                Arc::new(Made { stamp: inputs, inputs, piece })
            }
        };
        if work.places.is_none() && self.library.places(key).is_empty() {
            let own = Some(made.piece.wear.places.clone()).filter(|places| !places.is_empty());
            work.places = Some(own.unwrap_or_else(|| guess_places(&self.so_far, &made.piece)));
        }
        self.keep(plan, key, made);
        Ok(())
    }

    /// Grows the pieces of one layer. The kit knows which of them lies over which.
    pub fn grow(&mut self, plan: &mut Plan, keys: &[Key]) -> Result<()> {
        let name = self.body.bare.name();
        let recipes = plan.recipes(keys, self.library, name)?;
        let inputs = stamp((
            &self.stamps,
            keys,
            recipes.iter().map(|recipe| recipe.hash_for(name)).collect::<Vec<_>>(),
        ));
        let known = |key: &Key| plan.work.get(key)?.made.clone();
        let all: Option<Vec<Arc<Made>>> =
            keys.iter().map(|key| known(key).filter(|made| made.inputs == inputs)).collect();
        let all = match all {
            Some(all) => all,
            None => {
                let (grown, indices) = self
                    .body
                    .tailor()?
                    .dress(&self.so_far, &recipes.iter().collect::<Vec<&Recipe>>())?;
                let made = |(key, index): (&Key, usize)| {
                    let piece = &grown.pieces()[index];
                    let shape = piece.meshes().iter().map(|mesh| {
                        stamp((bytes(&mesh.positions), bytes(&mesh.colours), &mesh.triangles))
                    });
                    let stamp = stamp((
                        self.body.skin_stamp,
                        key,
                        shape.collect::<Vec<_>>(),
                        format!("{:?}", piece.wear),
                    ));
                    let same = known(key)
                        .filter(|made| made.stamp == stamp)
                        .map(|made| made.piece.clone());
                    Arc::new(Made { stamp, inputs, piece: same.unwrap_or_else(|| piece.clone()) })
                };
                keys.iter().zip(indices).map(made).collect()
            }
        };
        keys.iter().zip(all).for_each(|(key, made)| self.keep(plan, key, made));
        Ok(())
    }
}

/// The one piece of a look, as the wardrobe built it in the set that the look's head wears.
fn built_hair(library: &Library, look: Option<Look>) -> Option<Arc<Model>> {
    let dressed = library.stock.as_ref()?.wardrobe.dress(&look?).ok()?;
    dressed.outfit.pieces().first().map(|piece| piece.model().clone())
}

fn bytes<T: bytemuck::Pod>(items: &[T]) -> &[u8] {
    bytemuck::cast_slice(items)
}
