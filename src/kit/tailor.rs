//! Growing a recipe on one body.

use std::sync::Arc;

use super::clear::{ClearanceTarget, clear, lift_directions};
use super::cloth::{Cloth, Tube, TubeRow, off_middle};
use super::drape::{DrapeRing, drape};
use super::form::{DressForm, Layer, Sample, UnderSurface};
use super::recipe::spec::{RecipeSpec, Ring};
use super::{Drape, Palette, Recipe, finish, loft, openings};
use crate::geometry::corners;
use crate::outfit::{Body, Model, Piece, Stuff};
use crate::{Error, Result};

/// How far outside the cloth, in millimetres, skin can be and still count as under it. Rings start
/// on the skin, so skin further out is an ear's or a tail's.
const SKIN_REACH: f32 = 30.0;

/// How far outside the cloth, in millimetres, a lower piece can be and still count as under it. A
/// piece can stand well off the skin.
const LAYER_REACH: f32 = 70.0;

/// A body, measured once, that pieces are grown on. Cloning shares the measurements.
#[derive(Debug, Clone)]
pub struct Tailor {
    pub(super) form: Arc<DressForm>,
    palette: Palette,
}

impl Tailor {
    /// Measures a body. Fails, naming the missing bone, if the body is no humanoid.
    pub fn new(body: &Body) -> Result<Self> {
        Ok(Self {
            form: Arc::new(DressForm::new(Arc::new(body.clone()))?),
            palette: Palette::default(),
        })
    }

    /// Uses other colours than the built-in ones.
    pub fn with_palette(self, palette: Palette) -> Self {
        Self { palette, ..self }
    }

    /// The body that pieces are grown on.
    pub fn body(&self) -> &Arc<Body> {
        &self.form.measured.body
    }

    /// Grows a piece over the skin and the pieces worn `under` it, at rest. It is not yet fitted in
    /// the clips, and has no mask.
    pub fn grow(&self, recipe: &Recipe, under: &[&Piece]) -> Result<Model> {
        let spec = recipe.spec(self.body().name());
        self.grow_spec(recipe.name(), spec, under).map_err(|cause| recipe.error(cause))
    }

    fn grow_spec(&self, name: &str, spec: &RecipeSpec, under: &[&Piece]) -> Result<Model> {
        let measured = &self.form.measured;
        let pieces: Vec<&Piece> =
            under.iter().copied().filter(|piece| piece.wear.stuff != Stuff::Held).collect();
        let under_surfaces: Vec<UnderSurface> =
            pieces.iter().map(|piece| measured.under_surface_of(piece)).collect();
        let mut layers = vec![Layer { surface: measured.body.surface(), under: &measured.skin }];
        for (piece, under) in pieces.iter().zip(&under_surfaces) {
            layers.push(Layer { surface: piece.surface(), under });
        }

        // Loft the parts on the skin, and move each point out by its ease.
        let mut cloth = loft::loft(&self.form, spec, &self.palette)?;
        let directions = lift_directions(&cloth);
        for (point, direction) in cloth.points.iter_mut().zip(directions) {
            point.at += direction * point.ease;
        }

        // Drape the cloth, and lift it clear of everything under it.
        let [_, taut, taut_within, span, span_across, wedge, looseness, roll] =
            spec.slider_values();
        let clear_layers = |cloth: &mut Cloth| {
            for tube in &cloth.tubes {
                loft::uncross(tube, &mut cloth.points);
            }
            let targets = clearance_targets(cloth, &layers, measured.mm);
            clear(cloth, &targets, wedge, measured.mm);
        };
        let sliders = Drape { taut, taut_within, span, span_across, looseness, roll };
        // A lower layer bridges the skin's hollows. A point that starts down in one would have its
        // neighbours thrown far out to clear that layer.
        if layers.len() > 1 {
            drape_tubes(&mut cloth, sliders, 0.0);
        }
        // Draping pulls lines from the highest points, which are known only once the cloth is
        // clear. Draping also turns the faces, which must then be cleared again.
        clear_layers(&mut cloth);
        // A seat goes back in to its legs. Hung from over a shirt's tail, it would be a shelf.
        let skirts: Vec<&Tube> = cloth.tubes.iter().filter(|tube| !cloth.has_legs(tube)).collect();
        for tube in skirts {
            loft::hang(tube, &mut cloth.points);
        }
        drape_tubes(&mut cloth, sliders, 1.0);
        openings::for_tail(measured, &mut cloth);
        clear_layers(&mut cloth);

        // Shape what the clearing must not undo.
        finish::emboss(&mut cloth);
        finish::fit_soles(measured, &mut cloth);
        openings::for_ears(measured, &mut cloth);
        if cloth.faces.is_empty() {
            return Err(Error::input("all of it is cut away"));
        }

        // Add the trims, weigh the points, and tie the piece to the body's morph targets.
        let plain = cloth.clone();
        finish::trim(&mut cloth, &self.palette, measured.mm)?;
        let weights = finish::weigh(measured, &layers, &plain, &cloth);
        let model =
            self.loosened(finish::model(name, spec, measured, &cloth, &weights)?, sliders)?;
        let affixed = crate::fit::affix(self.body(), &Piece::new(self.body(), model)?)?;
        Ok(Model::clone(affixed.model()))
    }
}

/// The places that the cloth must clear. `layers` is the skin and then each lower piece. A lower
/// piece's faces are large, so the place on it nearest each of the cloth's points is a target too.
fn clearance_targets(cloth: &Cloth, layers: &[Layer], mm: f32) -> Vec<ClearanceTarget> {
    let within = |reach: f32| move |sample| ClearanceTarget { sample, reach: reach * mm };
    let mut targets: Vec<_> =
        layers[0].under.samples.iter().copied().map(within(SKIN_REACH)).collect();
    for layer in &layers[1..] {
        let Layer { surface, under } = layer;
        let nearest = cloth.points.iter().filter_map(|point| {
            let zones = cloth.tubes[point.tube].path.zones;
            let hit = layer.closest(zones, point.at, LAYER_REACH * mm)?;
            let between = corners(surface.points(), surface.triangles()[hit.face]);
            Some(Sample { at: hit.position, between, ..under.samples[surface.point_at(&hit)] })
        });
        targets.extend(under.samples.iter().copied().chain(nearest).map(within(LAYER_REACH)));
    }
    targets
}

/// Applies span, and the share `of_taut` of taut, to each tube that follows the body.
fn drape_tubes(cloth: &mut Cloth, sliders: Drape, of_taut: f32) {
    for tube in cloth.tubes.iter().filter(|tube| !tube.part.has_own_size()) {
        let part = tube.part;
        let drape_ring = |(row, ring): (&TubeRow, &Ring)| {
            let points = row.points.iter().map(|&point| cloth.points[point]);
            let points = points.map(|point| (!point.in_armhole).then_some(point.at)).collect();
            DrapeRing { frame: row.frame, points, gap: row.gap, pinned: ring.pin }
        };
        let mut rings: Vec<DrapeRing> = tube.rows.iter().zip(&part.rings).map(drape_ring).collect();
        let off_front: Vec<f32> = tube.angles.iter().map(|&angle| off_middle(angle)).collect();
        let settings = Drape {
            taut: part.taut.unwrap_or(sliders.taut) * of_taut,
            taut_within: part.taut_within.unwrap_or(sliders.taut_within),
            span: part.span.unwrap_or(sliders.span),
            ..sliders
        };
        drape(&mut rings, &off_front, settings);
        for (row, drape_ring) in tube.rows.iter().zip(rings) {
            for (&point, at) in row.points.iter().zip(drape_ring.points) {
                if let Some(at) = at {
                    cloth.points[point].at = at;
                }
            }
        }
    }
}
