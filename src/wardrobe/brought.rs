//! A wardrobe's brought mesh: its files, and the settings that its folder and its TOML file give it.

use std::sync::Arc;

use super::BodySource;
use super::sources::HashedFile;
use crate::Result;
use crate::assemble::{
    BodySettings, LoadedBody, PieceSettings, PreparedMesh, finish_mesh, locate_mesh, read_skin,
};
use crate::fingerprint::{ContentHash, Fingerprint};
use crate::fit::with_pins;
use crate::formats::{self, resolved, same_name};
use crate::outfit::{Body, Carry, Place, Slot, Stuff};

#[derive(Debug)]
pub(crate) struct BroughtMesh {
    file: HashedFile,
    /// Its paths lead to their files from the working folder.
    pub settings: PieceSettings,
    made_for: Option<OldBody>,
    wrinkle_maps: Vec<HashedFile>,
    /// The mesh as it is for each body that has settings of its own, by the body's name.
    for_bodies: Vec<(String, Arc<BroughtMesh>)>,
}

/// The body that a mesh's `from` names.
#[derive(Debug, Clone)]
struct OldBody {
    file: HashedFile,
    settings: BodySettings,
}

/// A mesh's own settings, completed by where it is filed: the `places` that it fills, and the
/// default `slot` that stands for its folder.
pub(super) fn filed_settings(
    mut settings: PieceSettings,
    places: &[Place],
    slot: Option<&Slot>,
) -> PieceSettings {
    let slot = slot.map(|slot| slot.name);
    let stuff_of_slot = match slot {
        Some("weapon") => Some(Stuff::Held),
        Some("hair" | "beard") => Some(Stuff::Hair),
        _ => None,
    };
    settings.places = places.to_vec();
    settings.slot = settings.slot.or(slot.map(str::to_owned));
    settings.stuff = settings.stuff.or(stuff_of_slot);
    // What is held rides its bone. A mesh with `drawn_at` does so already.
    if settings.stuff == Some(Stuff::Held) && settings.drawn_at.is_none() {
        settings.carry.get_or_insert(Carry::Rigid);
    }
    settings
}

impl BroughtMesh {
    pub(super) fn new(
        file: HashedFile,
        mut settings: PieceSettings,
        bodies: &[BodySource],
    ) -> Self {
        let by_body = std::mem::take(&mut settings.by_body);
        let for_body = |(body, own): (String, PieceSettings)| {
            (body, Arc::new(Self::new(file.clone(), own.over(&settings), bodies)))
        };
        let for_bodies = by_body.into_iter().map(for_body).collect();
        let made_for = settings.from.as_ref().map(|from| {
            match bodies.iter().find(|body| resolved(body.path()) == resolved(from)) {
                Some(body) => {
                    OldBody { file: body.file.clone(), settings: body.settings.for_reading() }
                }
                None => OldBody {
                    file: HashedFile::new(from.clone()),
                    settings: BodySettings::default(),
                },
            }
        });
        let wrinkle_maps = settings.wrinkle_maps.iter().flatten().cloned().map(HashedFile::new);
        Self { file, made_for, wrinkle_maps: wrinkle_maps.collect(), settings, for_bodies }
    }

    /// The mesh with the settings that it has on the body of this name.
    pub fn on_body(self: &Arc<Self>, body: &str) -> Arc<Self> {
        let own = self.for_bodies.iter().find(|(name, _)| same_name(name, body));
        own.map_or(self, |(_, mesh)| mesh).clone()
    }

    /// The same mesh with some settings changed.
    pub(super) fn changed(&self, changes: &PieceSettings, bodies: &[BodySource]) -> Self {
        let mut changed = Self::new(self.file.clone(), changes.over(&self.settings), bodies);
        // Files that are still named keep the hashes that were worked out for them.
        if changes.paths().next().is_none() {
            changed.made_for.clone_from(&self.made_for);
            changed.wrinkle_maps.clone_from(&self.wrinkle_maps);
        }
        changed
    }

    /// The hash of the mesh's file and of those that its settings name.
    pub fn files_hash(&self) -> Result<ContentHash> {
        let old_body = self.made_for.as_ref();
        let maps: Result<Vec<ContentHash>> =
            self.wrinkle_maps.iter().map(HashedFile::hash).collect();
        Ok(Fingerprint::new("mesh")
            .field("file", self.file.hash()?)
            .field("from", old_body.map(|body| body.file.hash()).transpose()?)
            .field("from_settings", old_body.map(|body| &body.settings))
            .field("wrinkle_maps", maps?)
            .finish())
    }

    /// Reads the mesh and finds where it belongs on a body.
    pub fn locate(&self, body: &Body) -> Result<PreparedMesh> {
        let mut model = formats::read(&self.file.path)?;
        // A mask that came with the source is for some other fit.
        model.wear.mask = None;
        let read = |old: &OldBody| read_skin(formats::read(&old.file.path)?, &old.settings, false);
        let old_body = self.made_for.as_ref().map(read).transpose()?;
        locate_mesh(body, Arc::new(model), old_body.as_ref().map(|old| &old.body), &self.settings)
    }

    /// The mesh on a body, as its fit starts from it.
    pub fn prepare(&self, loaded: &LoadedBody) -> Result<PreparedMesh> {
        let body = loaded.body();
        let mut prepared = finish_mesh(loaded, &self.locate(body)?, &self.settings)?;
        prepared.piece =
            with_pins(body, &prepared.piece, &prepared.source_map, &self.settings.strokes)?;
        Ok(prepared)
    }
}
