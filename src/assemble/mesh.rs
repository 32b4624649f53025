//! Preparing a brought mesh: from its file's model to a piece on the body, not yet fitted.
//!
//! There are two steps so that the window can keep the result of the slow one, [`locate_mesh`],
//! while a dragged slider repeats only [`finish_mesh`].

use std::path::PathBuf;
use std::sync::Arc;

use super::hang::hang_on_slot;
use super::{LoadedBody, PieceSettings};
use crate::Result;
use crate::fit::{self, Placement, Room, SourceMap};
use crate::kit::{BROUGHT_SLIDERS, Drape};
use crate::outfit::{
    Body, Looseness, Model, Piece, Place, Slot, Stuff, Wear, WrinkleMaps, guess_places,
};
use crate::warning::{Warning, WarningKind};

/// A brought mesh on a body, before any fit.
#[derive(Debug, Clone)]
pub(crate) struct PreparedMesh {
    pub piece: Piece,
    /// Leads from places in its file to places on `piece`.
    pub source_map: SourceMap,
    /// Whether its file binds none of it to the body's bones.
    pub came_unrigged: bool,
    /// The slot that placing found for it, if it came unrigged.
    pub placed_in: Option<String>,
    pub warnings: Vec<Warning>,
}

/// Brings a mesh to metres, carries it over from the body it was `made_for`, thins it, and finds
/// where it belongs on the body.
pub(crate) fn locate_mesh(
    body: &Body,
    mut model: Arc<Model>,
    made_for: Option<&Body>,
    settings: &PieceSettings,
) -> Result<PreparedMesh> {
    let mut warnings: Vec<Warning> = model.file_warnings().collect();
    let slot = settings.slot.as_deref().map(fit::slot_named).transpose()?;
    let mut source_map = SourceMap::of_model(&model);
    if let Some(unit) = settings.unit {
        unit.convert(Arc::make_mut(&mut model))?;
    }
    if let Some(word) = &settings.skin {
        Arc::make_mut(&mut model).wear.skin_word = Some(word.clone());
    }
    if !settings.places.is_empty() {
        Arc::make_mut(&mut model).wear.places.clone_from(&settings.places);
    }
    if let Some(stuff) = settings.stuff {
        Arc::make_mut(&mut model).wear.stuff = stuff;
    }
    if let Some(old_body) = made_for {
        let carried = fit::carry(old_body, body, &Piece::new(old_body, model.clone())?)?;
        model = Arc::new(Model { name: model.name.clone(), ..carried });
    }
    if let Some(budget) = settings.triangles {
        source_map = source_map.following_model(&model);
        model = Arc::new(fit::decimated(&model, budget)?);
        source_map = source_map.over_thinned(&model);
    }
    if let Some(size) = settings.drawn_at {
        let cause = "has drawn_at, so it needs one of the default slots; name it, or in a wardrobe \
                     give its slot `like` in wardrobe.toml";
        let slot = slot.ok_or_else(|| model.error(cause))?;
        hang_on_slot(Arc::make_mut(&mut model), body, slot, size.into())?;
    }

    let mut piece = Piece::new(body, model)?;
    let came_unrigged = !piece.is_rigged();
    let mut placed_in = None;
    if came_unrigged && settings.place != Some(false) {
        piece.store_wear();
        let in_slot = Placement { slot: settings.slot.clone(), ..Placement::default() };
        piece = Piece::new(body, fit::place(body, piece.model(), &in_slot)?)?;
        placed_in = piece.wear.places.first().map(|place| place.slot.clone());
    }
    warnings.extend_from_slice(piece.warning_details());
    let source_map = source_map.following(body, &piece);
    Ok(PreparedMesh { piece, source_map, came_unrigged, placed_in, warnings })
}

/// Applies the corrections, the sliders and the way of wearing to a mesh that was located.
pub(crate) fn finish_mesh(
    loaded: &LoadedBody,
    located: &PreparedMesh,
    settings: &PieceSettings,
) -> Result<PreparedMesh> {
    let body = loaded.body();
    let mut prepared = located.clone();
    let placement = settings.placement();
    let has_corrections = Placement { slot: None, ..placement.clone() } != Placement::default();
    if has_corrections && settings.place != Some(false) {
        prepared.piece.store_wear();
        // Making a piece rigid cuts and reorders its meshes, so the map follows a copy that is only moved.
        if placement.rigid {
            let only_moved = Placement { rigid: false, mirror: false, ..placement.clone() };
            let moved = Piece::new(body, fit::place(body, prepared.piece.model(), &only_moved)?)?;
            prepared.source_map = prepared.source_map.following(body, &moved);
        }
        prepared.piece = Piece::new(body, fit::place(body, prepared.piece.model(), &placement)?)?;
    } else if has_corrections && settings.moves_mesh() {
        let message = "is not placed, so its move, turn and scale do nothing";
        prepared.warnings.push(prepared.piece.model().warning(WarningKind::IdleSetting, message));
    }
    apply_sliders(loaded, &mut prepared, settings)?;
    if !placement.rigid {
        prepared.source_map = prepared.source_map.following(body, &prepared.piece);
    }
    if let Some(places) = chosen_places(loaded, &prepared.piece, settings) {
        prepared.piece.wear.places = places;
        prepared.piece.store_wear();
    }
    prepared.warnings.extend(apply_wear(body, &mut prepared.piece, settings)?);
    Ok(prepared)
}

/// Changes a garment's room, bridges its hollows by span and taut, and then rolls its sleeves or legs.
fn apply_sliders(
    loaded: &LoadedBody,
    prepared: &mut PreparedMesh,
    settings: &PieceSettings,
) -> Result<()> {
    let body = loaded.body();
    let piece = &mut prepared.piece;
    let mut drape = Drape::default();
    for slider in &BROUGHT_SLIDERS {
        let Some(value) = settings.slider(slider.key) else { continue };
        let key = slider.key;
        if !(slider.min..=slider.max).contains(&value) {
            let cause =
                format!("{key} is {value}, and must be from {} to {}", slider.min, slider.max);
            return Err(piece.model().error(cause));
        }
        if let Some(field) = drape.slider(key) {
            *field = value;
        }
    }
    let room = Room {
        ease_mm: settings.ease.unwrap_or_default(),
        wedge: settings.wedge.unwrap_or_default(),
        takes_in: settings.take_in == Some(true),
    };
    let bridges = drape.span > 0.0 || drape.taut > 0.0;
    if !bridges && drape.roll == 0.0 && room == Room::default() {
        return Ok(());
    }
    if !piece.is_rigged() {
        return Err(piece
            .model()
            .error("is not rigged, so its sliders cannot act; let it be placed"));
    }
    piece.store_wear();
    if room != Room::default() {
        *piece = Piece::new(body, fit::with_room(body, piece, room)?)?;
    }
    if bridges {
        let bridging = Drape { looseness: 0.0, roll: 0.0, ..drape };
        *piece = Piece::new(body, loaded.tailor()?.drape(piece, bridging))?;
    }
    if drape.roll > 0.0 {
        match fit::roll(body, piece, drape.roll)? {
            Some(rolled) => *piece = Piece::new(body, rolled)?,
            None => {
                let message = "has no long sleeves or trouser legs to roll";
                prepared.warnings.push(piece.model().warning(WarningKind::IdleSetting, message));
            }
        }
    }
    Ok(())
}

/// The places that `places`, `slot` and `layer` come to, if any of them is set.
fn chosen_places(
    loaded: &LoadedBody,
    piece: &Piece,
    settings: &PieceSettings,
) -> Option<Vec<Place>> {
    if !settings.places.is_empty() {
        return Some(settings.places.clone());
    }
    let own_slot = piece.wear.places.first().and_then(|place| Slot::named(&place.slot));
    let other_slot =
        settings.slot.as_deref().and_then(Slot::named).filter(|&slot| Some(slot) != own_slot);
    if let Some(slot) = other_slot {
        let layer = settings.layer.or(piece.wear.layer()).unwrap_or(0);
        return Some(vec![Place { slot: slot.name.to_owned(), layer }]);
    }
    let layer = settings.layer?;
    let places = match &piece.wear.places[..] {
        [] => guess_places(&loaded.bare, piece),
        own => own.to_vec(),
    };
    Some(places.into_iter().map(|place| Place { layer, ..place }).collect())
}

/// Applies the settings that change how a piece is worn and leave its shape alone. Returns a
/// warning for each that the piece lacks the data for.
pub(crate) fn apply_wear(
    body: &Body,
    piece: &mut Piece,
    settings: &PieceSettings,
) -> Result<Vec<Warning>> {
    let mut wear: Wear = piece.wear.clone();
    // Placing makes a rigid piece plate, and that stands, since cloth on one bone cannot bend.
    wear.stuff = settings.stuff.filter(|&stuff| stuff != Stuff::Cloth).unwrap_or(wear.stuff);
    wear.judge = settings.judge.unwrap_or(wear.judge);
    wear.sheer = settings.sheer.unwrap_or(wear.sheer);
    wear.exempt_bones.extend_from_slice(&settings.exempt_bones);
    wear.replaces = settings.replaces.clone().unwrap_or(wear.replaces);
    if wear.stuff == Stuff::Cloth {
        wear.wrinkles = settings.wrinkles.unwrap_or(wear.wrinkles);
        wear.looseness = settings.looseness.unwrap_or(wear.looseness);
        if let Some(files) = &settings.wrinkle_maps {
            wear.wrinkle_maps = Some(WrinkleMaps::read(files.each_ref().map(PathBuf::as_path))?);
        }
    }
    if wear != piece.wear {
        *piece = piece.reworn(body, |old| *old = wear)?;
    }

    let mut lacks = Vec::new();
    let meshes = piece.meshes();
    if piece.wear.looseness == Looseness::Painted
        && meshes.iter().all(|mesh| mesh.colours.is_empty())
    {
        lacks.push("has no vertex colours to paint looseness in, so it does not billow");
    }
    if piece.wear.wrinkle_maps.is_some() && meshes.iter().all(|mesh| mesh.uvs.is_empty()) {
        lacks.push("has no UVs for its wrinkle maps, so the default ones are drawn");
    }
    Ok(lacks
        .iter()
        .map(|message| piece.model().warning(WarningKind::IdleSetting, message))
        .collect())
}
