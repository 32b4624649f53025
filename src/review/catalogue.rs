//! What a reviewer can choose among: bodies, heads, pieces and looks.

use std::sync::LazyLock;

use super::assets::{Assets, Source};
use super::document::Document;
use super::ids::{BodyId, FileRole, PieceId};
use crate::assemble::{HairChoice, hair_of_look};
use crate::formats::{same_name, unknown};
use crate::outfit::{Look, Place};
use crate::{Error, Result, demo};

static DEMO_LOOKS: LazyLock<Vec<Look>> = LazyLock::new(|| demo::looks().unwrap_or_default());

impl Assets {
    /// The document's own bodies, and then the wardrobe's or with none open the demo's.
    pub fn bodies(&self, document: &Document) -> Vec<BodyId> {
        let loose = document.files.iter().filter(|(_, role)| role.is_body());
        let mut bodies: Vec<BodyId> = loose.map(|(file, _)| BodyId::File(file.clone())).collect();
        match &self.wardrobe {
            Some(open) => {
                bodies.extend(
                    open.wardrobe.bodies().iter().map(|body| BodyId::Stored(body.name.clone())),
                );
            }
            None => bodies.extend(demo::BODIES.map(|name| BodyId::Demo(name.to_owned()))),
        }
        bodies
    }

    /// The heads that a body can wear in place of its own.
    pub fn heads(&self, body: &BodyId) -> Vec<String> {
        let heads = match (body, &self.wardrobe) {
            (BodyId::Stored(name), Some(open)) => {
                let all = open.wardrobe.body(name).map(|body| open.wardrobe.heads(body));
                all.unwrap_or_default().into_iter().skip(1).collect()
            }
            (BodyId::Demo(name), _) if name == demo::BODIES[0] => demo::HEADS.to_vec(),
            _ => Vec::new(),
        };
        heads.into_iter().map(str::to_owned).collect()
    }

    /// What can be put on the document's body, but for its own parts: the loose pieces first.
    pub fn pieces(&self, document: &Document) -> Vec<PieceId> {
        let loose = document.files.iter().filter(|(_, role)| **role == FileRole::Piece);
        let mut pieces: Vec<PieceId> = loose.map(|(file, _)| PieceId::File(file.clone())).collect();
        let Some(open) = &self.wardrobe else {
            pieces.extend(Self::kit());
            return pieces;
        };
        let wardrobe = &open.wardrobe;
        let drawn = wardrobe.pieces().iter().filter(|piece| piece.is_drawn());
        pieces.extend(drawn.map(|piece| PieceId::Stored(piece.name.clone())));
        let styles = match &document.body {
            Some(BodyId::Stored(name)) => {
                let of_head = |body| wardrobe.styles_for(body, document.head.as_deref());
                wardrobe.body(name).map(of_head).unwrap_or_default()
            }
            _ => wardrobe.styles().iter().collect(),
        };
        pieces.extend(styles.iter().map(|style| PieceId::Stored(style.name().to_owned())));
        pieces
    }

    /// What a picker calls a piece.
    pub fn label(&self, piece: &PieceId) -> String {
        match self.source(piece) {
            Ok(Source::Hair(style)) => style.label().to_owned(),
            _ => piece.name(),
        }
    }

    /// The places that a piece's file or recipe says it fills.
    pub fn stated_places(&self, piece: &PieceId) -> Vec<Place> {
        match self.source(piece) {
            Ok(Source::Mesh { model, .. }) => model.wear.places.clone(),
            Ok(Source::StoredMesh(mesh)) => mesh.settings.places.clone(),
            Ok(Source::Recipe(recipe)) => recipe.places().to_vec(),
            Ok(Source::Hair(style)) => vec![style.place()],
            Ok(Source::Part) | Err(_) => Vec::new(),
        }
    }

    pub fn looks(&self) -> &[Look] {
        self.wardrobe.as_ref().map_or(&DEMO_LOOKS, |open| open.wardrobe.looks())
    }

    /// A document with only the body, the head, the pieces and the colours of a look. Fails if the
    /// look names something that is not known.
    pub fn resolve_look(&self, look: &Look) -> Result<Document> {
        let mut document = Document { tint: look.wash(), ..Document::default() };
        let Some(open) = &self.wardrobe else {
            let kit: Vec<PieceId> = Self::kit().collect();
            let names: Vec<String> = kit.iter().map(PieceId::name).collect();
            let choice = |(id, name)| {
                let slot = self.stated_places(id).pop().map(|place| place.slot).unwrap_or_default();
                HairChoice { name, slot, is_offered: true }
            };
            let choices: Vec<HairChoice> =
                kit.iter().zip(names.iter().map(String::as_str)).map(choice).collect();
            let hair = hair_of_look(look, &choices)?;
            for name in look.wears.iter().chain(&hair.pieces) {
                let known = names.iter().find(|known| same_name(known, name));
                let known = known.ok_or_else(|| Error::input(unknown("piece", name, &names)))?;
                document.worn.push(PieceId::Kit(known.clone()));
            }
            document.body = Some(BodyId::Demo(look.body.clone()));
            document.head.clone_from(&look.head);
            document.hair_colour = hair.colour;
            return Ok(document);
        };
        let body = open.wardrobe.body(&look.body)?;
        let resolved = open.wardrobe.resolve_look(body, look)?;
        for name in &resolved.wears {
            let piece = open.wardrobe.piece(name)?;
            document.worn.extend(piece.is_drawn().then(|| PieceId::Stored(piece.name.clone())));
        }
        document
            .worn
            .extend(resolved.styles.iter().map(|style| PieceId::Stored(style.name().to_owned())));
        document.body = Some(BodyId::Stored(body.name.clone()));
        document.head = resolved.head().map(str::to_owned);
        document.hair_colour = resolved.colour;
        Ok(document)
    }
}
