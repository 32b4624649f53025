//! Growing a recipe on one body.

use std::sync::Arc;

use super::clear::{Asked, clear, lift_directions};
use super::cloth::{Cloth, Row, Tube, off_middle};
use super::drape::{Hoop, drape};
use super::form::{Form, Sample, UnderSurface};
use super::recipe::spec::{Ring, Spec};
use super::{Drape, Palette, Recipe, finish, loft, openings};
use crate::geometry::corners;
use crate::outfit::{Body, Model, Piece, Stuff, Surface};
use crate::{Error, Result};

/// How far outside the cloth, in millimetres, a point can be and still be under it. Rings start on
/// the skin, so skin further out is an ear's or a tail's; a lower layer can stand well off.
const SKIN_REACH: f32 = 30.0;
const LAYER_REACH: f32 = 70.0;

/// A body, measured once, that pieces are grown on. Cloning shares the measurements.
#[derive(Debug, Clone)]
pub struct Tailor {
    pub(super) form: Arc<Form>,
    palette: Palette,
}

impl Tailor {
    /// Fails, naming the missing bone, if the body is no humanoid.
    pub fn new(body: &Body) -> Result<Self> {
        Ok(Self { form: Arc::new(Form::new(Arc::new(body.clone()))?), palette: Palette::default() })
    }

    /// Uses other colours than the built-in ones.
    pub fn with_palette(self, palette: Palette) -> Self {
        Self { palette, ..self }
    }

    pub fn body(&self) -> &Arc<Body> {
        &self.form.figure.body
    }

    /// Grows a piece over the skin and the pieces worn `under` it, at rest. It is not yet fitted in
    /// the clips, and has no mask.
    pub fn grow(&self, recipe: &Recipe, under: &[&Piece]) -> Result<Model> {
        let spec = recipe.spec(self.body().name());
        self.grow_spec(recipe.name(), spec, under).map_err(|cause| recipe.error(cause))
    }

    fn grow_spec(&self, name: &str, spec: &Spec, under: &[&Piece]) -> Result<Model> {
        let figure = &self.form.figure;
        let pieces = under.iter().filter(|piece| piece.wear.stuff != Stuff::Held);
        let under_surfaces: Vec<(&Surface, UnderSurface)> =
            pieces.map(|p| (p.surface(), figure.under_surface_of(p))).collect();
        let mut layers = vec![(figure.body.surface(), &figure.skin)];
        layers.extend(
            under_surfaces.iter().map(|(surface, under_surface)| (*surface, under_surface)),
        );

        let mut cloth = loft::loft(&self.form, spec, &self.palette)?;
        let directions = lift_directions(&cloth);
        for (point, direction) in cloth.points.iter_mut().zip(directions) {
            point.at += direction * point.ease;
        }
        let [_, taut, taut_within, span, span_across, wedge, looseness, roll] =
            spec.slider_values();
        let clear_layers = |cloth: &mut Cloth| {
            cloth.tubes.iter().for_each(|tube| loft::uncross(tube, &mut cloth.points));
            let asked = asked(cloth, &layers, figure.mm);
            clear(cloth, &asked, wedge, figure.mm);
        };
        let sliders = Drape { taut, taut_within, span, span_across, looseness, roll };
        // A lower layer bridges the skin's hollows. A point that starts down in one would have its
        // neighbours thrown far out to clear that layer.
        if layers.len() > 1 {
            drape_tubes(&mut cloth, sliders, 0.0);
        }
        // Draping pulls lines from the highest points, which are known only once it is clear; and
        // it turns the facets, which must then be cleared again.
        clear_layers(&mut cloth);
        // A seat goes back in to its legs. Hung from over a shirt's tail, it would be a shelf.
        let skirts: Vec<&Tube> = cloth.tubes.iter().filter(|tube| !cloth.has_legs(tube)).collect();
        skirts.into_iter().for_each(|tube| loft::hang(tube, &mut cloth.points));
        drape_tubes(&mut cloth, sliders, 1.0);
        openings::for_tail(figure, &mut cloth);
        clear_layers(&mut cloth);
        finish::emboss(&mut cloth);
        finish::fit_soles(figure, &mut cloth);
        openings::for_ears(figure, &mut cloth);
        if cloth.faces.is_empty() {
            return Err(Error::input("all of it is cut away"));
        }

        let plain = cloth.clone();
        finish::trim(&mut cloth, &self.palette, figure.mm)?;
        let weights = finish::weigh(figure, &layers, &plain, &cloth);
        let model = self.loosened(finish::model(name, spec, figure, &cloth, &weights)?, sliders)?;
        let affixed = crate::fit::affix(self.body(), &Piece::new(self.body(), model)?)?;
        Ok(Model::clone(affixed.model()))
    }
}

/// The points to clear. A lower layer's facets are large, so the place on it nearest each of the
/// cloth's own points is one too.
fn asked(cloth: &Cloth, layers: &[(&Surface, &UnderSurface)], mm: f32) -> Vec<Asked> {
    let within = |reach: f32| move |sample| Asked { sample, reach: reach * mm };
    let mut asked: Vec<_> = layers[0].1.samples.iter().copied().map(within(SKIN_REACH)).collect();
    for (surface, under_surface) in &layers[1..] {
        let nearest = cloth.points.iter().filter_map(|point| {
            let zones = cloth.tubes[point.tube].path.zones;
            let hit = under_surface.closest(surface, zones, point.at, LAYER_REACH * mm)?;
            let between = corners(surface.points(), surface.triangles()[hit.face]);
            Some(Sample {
                at: hit.position,
                between,
                ..under_surface.samples[surface.point_at(&hit)]
            })
        });
        asked.extend(under_surface.samples.iter().copied().chain(nearest).map(within(LAYER_REACH)));
    }
    asked
}

/// Applies span, and this share of taut.
fn drape_tubes(cloth: &mut Cloth, sliders: Drape, of_taut: f32) {
    for tube in cloth.tubes.iter().filter(|tube| !tube.part.has_own_size()) {
        let part = tube.part;
        let hoop = |(row, ring): (&Row, &Ring)| {
            let points = row.points.iter().map(|&point| cloth.points[point]);
            let points = points.map(|point| (!point.void).then_some(point.at)).collect();
            Hoop { frame: row.frame, points, gap: row.gap, pinned: ring.pin }
        };
        let mut hoops: Vec<Hoop> = tube.rows.iter().zip(&part.rings).map(hoop).collect();
        let off_front: Vec<f32> = tube.angles.iter().map(|&angle| off_middle(angle)).collect();
        let settings = Drape {
            taut: part.taut.unwrap_or(sliders.taut) * of_taut,
            taut_within: part.taut_within.unwrap_or(sliders.taut_within),
            span: part.span.unwrap_or(sliders.span),
            ..sliders
        };
        drape(&mut hoops, &off_front, settings);
        for (row, hoop) in tube.rows.iter().zip(hoops) {
            for (&point, at) in row.points.iter().zip(hoop.points) {
                cloth.points[point].at = at.unwrap_or(cloth.points[point].at);
            }
        }
    }
}
