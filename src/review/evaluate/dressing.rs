//! Putting a document's pieces on its body, each in the fit that the document asks for.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use rayon::prelude::*;

use super::body::MadeBody;
use super::fits::{FitWork, PendingFit};
use super::pieces::PieceMaker;
use super::strokes::brush;
use super::worn::{Failure, WornKind, WornPiece};
use crate::assemble::{PieceKind, measure_movement, rule_fingerprint};
use crate::fingerprint::{ContentHash, Fingerprint};
use crate::kit::dressing_order;
use crate::outfit::Piece;
use crate::review::cache::FittedPiece;
use crate::review::document::Fit;
use crate::review::{Assets, BodyId, Cache, Document, PieceId, Source};
use crate::wardrobe::{Origin, Preview, Previewed, PreviewedFile, Wardrobe};
use crate::{Error, Progress, Result, check, fit, formats};

/// One document's pieces on its body.
pub(super) struct Dressing {
    pub body: MadeBody,
    /// Every piece that the document wears, in its order, whether or not it could be made.
    pub worn: Vec<PieceId>,
    /// The pieces that were made, in the order that fits see them: meshes and hair as they were put
    /// on, and then the grown pieces from the lowest.
    pub pieces: Vec<WornPiece>,
    /// For each of `pieces`, its index in `worn`.
    pub positions: Vec<usize>,
    pub failures: Vec<Failure>,
}

/// What the replay of one of a document's fits gave.
enum Replayed {
    Done(BTreeMap<PieceId, Arc<FittedPiece>>),
    Waiting,
    Failed(Error),
}

/// Dresses a document, and the earlier documents that its fits were made in.
pub(super) struct Dresser<'a> {
    assets: &'a Assets,
    cache: &'a Cache,
    progress: &'a Progress,
    /// By the address of the fit, which outlives this.
    replayed: HashMap<*const Fit, Replayed>,
    /// The first fit that was not in the cache. Everything that it is made from was exact, since
    /// nothing before it had to wait.
    pending: Option<PendingFit>,
}

impl<'a> Dresser<'a> {
    pub fn new(assets: &'a Assets, cache: &'a Cache, progress: &'a Progress) -> Self {
        Self { assets, cache, progress, replayed: HashMap::new(), pending: None }
    }

    pub fn into_pending(self) -> Option<PendingFit> {
        self.pending
    }

    /// Finds the result of a fit. The fits that its company wore must have been replayed already.
    pub fn replay(&mut self, fit: &Arc<Fit>) {
        let replayed = self.try_replay(fit).unwrap_or_else(Replayed::Failed);
        self.replayed.insert(Arc::as_ptr(fit), replayed);
    }

    fn try_replay(&mut self, fit: &Fit) -> Result<Replayed> {
        let mut dressing = self.dress(&fit.made_in)?;
        let is_listed = |piece: &WornPiece| {
            fit.pieces.contains(&piece.id)
                && piece.kind == WornKind::Brought
                && !piece.follows_build
        };
        let mut slid = BTreeSet::new();
        for piece in dressing.pieces.iter_mut().filter(|piece| is_listed(piece)) {
            // A wardrobe's mesh on a loose body comes with the strokes that are saved beside it.
            piece.brushed = None;
            match fit.starts.get(&piece.id).and_then(|start| self.replayed.get(&Arc::as_ptr(start)))
            {
                Some(Replayed::Done(fitted)) => {
                    let start = fitted.get(&piece.id).cloned();
                    piece.fitted = self.slid(start, piece, &dressing.body)?;
                    slid.extend(piece.fitted.as_ref().map(|_| piece.id.clone()));
                }
                Some(Replayed::Waiting) => return Ok(Replayed::Waiting),
                Some(Replayed::Failed(_)) | None => {}
            }
        }
        if dressing.failures.is_empty() {
            for kind in [PieceKind::Slid, PieceKind::Brought] {
                let is_of_kind = |piece: &WornPiece| {
                    is_listed(piece) && slid.contains(&piece.id) == (kind == PieceKind::Slid)
                };
                self.fit_together(&mut dressing, &fit.made_in, kind, is_of_kind)?;
            }
        }
        if let Some(failure) = dressing.failures.first() {
            return Err(failure.error.clone());
        }
        if dressing.pieces.iter().any(|piece| piece.is_waiting) {
            return Ok(Replayed::Waiting);
        }
        let listed = dressing.pieces.into_iter().filter(is_listed);
        Ok(Replayed::Done(listed.filter_map(|piece| Some((piece.id, piece.fitted?))).collect()))
    }

    pub fn dress(&mut self, document: &Document) -> Result<Dressing> {
        let body = MadeBody::new(document, self.assets, self.cache)?;
        let worn = worn_pieces(document, &body);
        let names = unique_names(&worn);
        let changed = self.changed_wardrobe(document, &body)?;
        let mut preview = match (&body.id, &changed) {
            (BodyId::Stored(name), Some(changed)) => {
                Some(self.assets.open_wardrobe()?.preview(changed, name)?)
            }
            _ => None,
        };
        let sources: Vec<Result<Source>> =
            worn.iter().map(|id| self.source(id, changed.as_deref(), &body.id)).collect();
        let maker = PieceMaker { document, assets: self.assets, cache: self.cache, body: &body };

        // Meshes and hair depend on nothing else that is worn, so they are made side by side. All
        // later work needs the skin's tree, which would otherwise be built with a thread idle.
        let make = |(id, source): (&PieceId, &Result<Source>)| match source {
            Ok(Source::Mesh { model, hash }) => Some(maker.mesh(id, model, *hash)),
            Ok(Source::Part) => Some(maker.part(id)),
            Ok(Source::StoredMesh(mesh)) => Some(maker.stored_mesh(id, mesh)),
            Ok(Source::Hair(style)) => Some(maker.hair(id, style)),
            Ok(Source::Recipe(_)) => None,
            Err(error) => Some(Err(error.clone())),
        };
        let make_all = || worn.par_iter().zip(&sources).map(make).collect::<Vec<_>>();
        let (mut made, _) = rayon::join(make_all, || body.loaded().body().surface().bvh());

        // Recipes come last and lowest first, since each is grown over the fits of those under it.
        let recipe_at = |position: usize| match &sources[position] {
            Ok(Source::Recipe(recipe)) => Some(recipe),
            _ => None,
        };
        let mut order: Vec<usize> = (0..worn.len()).collect();
        order.sort_by_key(|&position| {
            recipe_at(position).map(|recipe| dressing_order(recipe.places()))
        });
        let is_fitted_last = |piece: &WornPiece| {
            piece.kind == WornKind::Grown
                && !piece.follows_build
                && !document.auto_fit_paused.contains(&piece.id)
        };
        let mut pieces = Vec::new();
        let mut positions = Vec::new();
        let mut failures = Vec::new();
        for position in order {
            self.progress.advance(0)?;
            let id = &worn[position];
            let grown = recipe_at(position).map(|recipe| maker.grown(id, recipe, &pieces));
            let outcome = match grown.or(made[position].take()) {
                Some(Ok(mut piece)) => {
                    piece.name.clone_from(&names[position]);
                    let mut outcome =
                        self.put_fit_on(&mut piece, document, &body, preview.as_mut());
                    if !is_fitted_last(&piece) {
                        outcome =
                            outcome.and_then(|()| brush(&mut piece, document, &body, self.cache));
                    }
                    pieces.push(piece);
                    positions.push(position);
                    outcome
                }
                Some(Err(error)) => Err(error),
                None => Ok(()),
            };
            if let Err(error) = outcome {
                failures.push(Failure { piece: Some(id.clone()), error });
            }
        }

        // Loose grown pieces are fitted all together, in the company of everything else.
        let mut dressing = Dressing { body, worn, pieces, positions, failures };
        self.fit_together(&mut dressing, document, PieceKind::Grown, is_fitted_last)?;
        for piece in dressing.pieces.iter_mut().filter(|piece| is_fitted_last(piece)) {
            if let Err(error) = brush(piece, document, &dressing.body, self.cache) {
                dressing.failures.push(Failure { piece: Some(piece.id.clone()), error });
            }
        }
        Ok(dressing)
    }

    /// The open wardrobe as it would be with the settings of its pieces saved.
    fn changed_wardrobe(
        &self,
        document: &Document,
        body: &MadeBody,
    ) -> Result<Option<Arc<Wardrobe>>> {
        let Some(open) = &self.assets.wardrobe else { return Ok(None) };
        // A piece's fit depends on the pieces over it in any look, worn here or not.
        let changes = document.settings.iter().filter_map(|(id, settings)| match id {
            PieceId::Stored(name) => Some((name.as_str(), settings)),
            _ => None,
        });
        Ok(Some(Arc::new(open.wardrobe.with_changes(body.loaded().body().name(), changes)?)))
    }

    /// What a piece is made from. A wardrobe's mesh is taken from the `changed` wardrobe.
    fn source(&self, id: &PieceId, changed: Option<&Wardrobe>, body: &BodyId) -> Result<Source> {
        let source = self.assets.source(id)?;
        if let (Source::StoredMesh(_), Some(wardrobe)) = (&source, changed)
            && let Origin::Brought(mesh) = &wardrobe.piece(&id.name())?.origin
        {
            return Ok(Source::StoredMesh(mesh.on_body(&body.name())));
        }
        Ok(source)
    }

    /// Gives a piece its wardrobe's fitted file, or else the fit that the reviewer asked for.
    fn put_fit_on(
        &mut self,
        piece: &mut WornPiece,
        document: &Document,
        body: &MadeBody,
        preview: Option<&mut Preview>,
    ) -> Result<()> {
        if let (PieceId::Stored(name), Some(preview)) = (&piece.id, preview)
            && piece.kind != WornKind::Hair
            && preview.takes(name)
        {
            piece.follows_build = true;
            if document.auto_fit_paused.contains(&piece.id) {
                return Ok(());
            }
            match preview.file_of(name, &self.cache.made_files)? {
                Previewed::File(file) => {
                    let fitted = self.read_built(piece, &file, body)?;
                    self.wear(piece, fitted);
                    piece.is_built = file.is_on_disk();
                }
                Previewed::Waiting(request) => {
                    let key = request.key;
                    let work = FitWork::Build { request, body: body.own.loaded.clone() };
                    self.pending.get_or_insert(PendingFit { key, work });
                    self.wait(piece, body)?;
                }
            }
            return Ok(());
        }
        let asked_for =
            document.fit_of(&piece.id).and_then(|fit| self.replayed.get(&Arc::as_ptr(fit)));
        match asked_for {
            Some(Replayed::Done(fitted)) => {
                if let Some(fitted) = fitted.get(&piece.id) {
                    self.wear(piece, fitted.clone());
                }
            }
            Some(Replayed::Waiting) => self.wait(piece, body)?,
            Some(Replayed::Failed(error)) => return Err(error.clone()),
            None => {}
        }
        Ok(())
    }

    fn read_built(
        &self,
        piece: &WornPiece,
        file: &PreviewedFile,
        body: &MadeBody,
    ) -> Result<Arc<FittedPiece>> {
        let key = Fingerprint::new("built")
            .field("body", body.own_key)
            .field("file", &file.manifest.file_hash);
        let measured_from = key.clone().field("unfitted", piece.unfitted_key).finish();
        self.cache.built.get_or_make(measured_from, || {
            let body = body.loaded().body();
            let bytes = file.bytes()?;
            let mut model = formats::read_bytes(&formats::file_name(&file.path), &bytes)?;
            model.path = Some(file.path.clone());
            let fitted = Piece::new(body, model)?;
            let mut summary = measure_movement(body, &piece.unfitted, &fitted);
            summary.stuck.clone_from(&file.manifest.stuck);
            Ok(Arc::new(FittedPiece {
                key: key.finish(),
                piece: fitted,
                unfitted: piece.unfitted.clone(),
                summary,
                file: Some(bytes),
            }))
        })
    }

    /// Gives the pieces that `is_listed` picks one fit together, or one after another where their
    /// settings for the fit differ.
    fn fit_together(
        &mut self,
        dressing: &mut Dressing,
        document: &Document,
        kind: PieceKind,
        is_listed: impl Fn(&WornPiece) -> bool,
    ) -> Result<()> {
        let rule = document.rule.over(dressing.base_rule(self.assets)?);
        let mut groups: Vec<(fit::Options, Vec<usize>)> = Vec::new();
        for (index, piece) in
            dressing.pieces.iter().enumerate().filter(|(_, piece)| is_listed(piece))
        {
            let options = piece.settings.fit_options(&rule);
            match groups.iter_mut().find(|(known, _)| *known == options) {
                Some((_, indices)) => indices.push(index),
                None => groups.push((options, vec![index])),
            }
        }
        for (options, indices) in groups {
            let key = dressing.fit_key(&indices, kind, &options);
            let is_company_exact = !dressing.pieces.iter().any(|piece| piece.is_waiting);
            match self.cache.fits.get(key).filter(|_| is_company_exact) {
                Some(Ok(fitted)) => {
                    for (&index, fitted) in indices.iter().zip(fitted) {
                        self.wear(&mut dressing.pieces[index], fitted);
                    }
                }
                Some(Err(error)) => {
                    for &index in &indices {
                        let piece = Some(dressing.pieces[index].id.clone());
                        dressing.failures.push(Failure { piece, error: error.clone() });
                    }
                }
                None => {
                    if self.pending.is_none() {
                        let mut outfit = dressing.body.loaded().bare.clone();
                        for piece in &dressing.pieces {
                            outfit.add(piece.named(piece.current()));
                        }
                        let work = FitWork::Pieces {
                            outfit: Box::new(outfit),
                            indices: indices.clone(),
                            unfitted: indices
                                .iter()
                                .map(|&index| dressing.pieces[index].unfitted.clone())
                                .collect(),
                            kind,
                            options: Box::new(options),
                        };
                        self.pending = Some(PendingFit { key, work });
                    }
                    for &index in &indices {
                        self.wait(&mut dressing.pieces[index], &dressing.body)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn wear(&self, piece: &mut WornPiece, fitted: Arc<FittedPiece>) {
        self.cache.last_fits.insert(piece.unshaped_key, fitted.clone());
        piece.fitted = Some(fitted);
    }

    /// Leaves a piece in its last fit meanwhile, so that putting on a hat does not make every
    /// garment jump back to its unfitted shape for some seconds, and a slider acts over the fit.
    fn wait(&self, piece: &mut WornPiece, body: &MadeBody) -> Result<()> {
        piece.is_waiting = true;
        piece.fitted = self.slid(self.cache.last_fits.get(piece.unshaped_key), piece, body)?;
        Ok(())
    }

    /// An `earlier` fit of a piece, moved as its sliders have moved the piece since.
    fn slid(
        &self,
        earlier: Option<Arc<FittedPiece>>,
        piece: &WornPiece,
        body: &MadeBody,
    ) -> Result<Option<Arc<FittedPiece>>> {
        let Some(earlier) = earlier else { return Ok(None) };
        if earlier.unfitted.surface().points() == piece.unfitted.surface().points() {
            return Ok(Some(earlier));
        }
        let key =
            Fingerprint::new("slid").field("fit", earlier.key).field("to", piece.unfitted_key);
        let key = key.finish();
        self.cache.slid_fits.get_or_make(key, || {
            let change = [&earlier.unfitted, &piece.unfitted];
            let moved = fit::reshaped_alike(body.loaded().body(), &earlier.piece, change)?;
            let unfitted = piece.unfitted.clone();
            let summary = earlier.summary.clone();
            Ok(moved
                .map(|piece| Arc::new(FittedPiece { key, piece, unfitted, summary, file: None })))
        })
    }
}

impl Dressing {
    /// The rule before the document's changes: the wardrobe's on a wardrobe's body and else the
    /// default, with each layer that was set on a loose piece.
    pub fn base_rule(&self, assets: &Assets) -> Result<check::Options> {
        let mut rule = check::Options::default();
        let is_stored = |piece: &&WornPiece| matches!(piece.id, PieceId::Stored(_));
        if let BodyId::Stored(name) = &self.body.id {
            let open = assets.open_wardrobe()?;
            let names = self.pieces.iter().filter(is_stored).map(|piece| piece.name.as_str());
            rule = open.rule(open.wardrobe.body(name)?, names);
        }
        for piece in self.pieces.iter().filter(|piece| !is_stored(piece)) {
            rule.layers.extend(piece.settings.layer.map(|layer| (piece.name.clone(), layer)));
        }
        Ok(rule)
    }

    fn fit_key(&self, indices: &[usize], kind: PieceKind, options: &fit::Options) -> ContentHash {
        let fit::Stages { place, enclose, weigh, solve, mask } = options.stages;
        let worn: Vec<_> = self.pieces.iter().map(|piece| (&piece.name, piece.key())).collect();
        rule_fingerprint(&options.rule)
            .field("body", self.body.key)
            .field("worn", worn)
            .field("fitted", indices)
            .field("kind", kind)
            .field("stages", [place, enclose, weigh, solve, mask])
            .field("cap_mm", options.cap_mm)
            .field("split_to", options.split_to)
            .field("lod", options.lod)
            .finish()
    }
}

/// A dressed body's own parts that are not taken off, and then the pieces that were put on.
pub(super) fn worn_pieces(document: &Document, body: &MadeBody) -> Vec<PieceId> {
    let parts = body.part_ids().into_iter().filter(|part| document.wears(part));
    parts.chain(document.worn.iter().cloned()).collect()
}

/// A name for each piece that no other has. A wardrobe's pieces keep theirs, since its accepted spots
/// go by name.
pub(super) fn unique_names(worn: &[PieceId]) -> Vec<String> {
    let mut order: Vec<usize> = (0..worn.len()).collect();
    order.sort_by_key(|&position| !matches!(worn[position], PieceId::Stored(_)));
    let mut names = vec![String::new(); worn.len()];
    let mut taken = BTreeSet::new();
    for position in order {
        let own = worn[position].name();
        let mut name = own.clone();
        let mut number = 1;
        while !taken.insert(name.clone()) {
            number += 1;
            name = format!("{own}_{number}");
        }
        names[position] = name;
    }
    names
}
