//! What one body's fits depend on, and which of them are up to date.
//!
//! A piece depends on the fitted files of those put on before it in any look, and on the sources of
//! those put on after. So a lower piece that comes out the same rebuilds nothing above it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::manifest::Manifest;
use super::reviews::Reviews;
use super::{BodySource, PieceSource, Wardrobe, digest};
use crate::assemble::rule_fingerprint;
use crate::fingerprint::{ContentHash, Fingerprint};
use crate::fit::FIT_REVISION;
use crate::formats::{self, read_file};
use crate::outfit::{Look, Model};
use crate::{Result, check};

/// Pieces worn together, as rising indices into the wardrobe's pieces.
pub(super) type Company = Vec<usize>;

/// One body's fitted files, by the index of the piece in the wardrobe.
#[derive(Debug, Clone)]
pub(super) struct FittedFiles {
    /// Each piece's manifest, if its file is the one that the manifest names.
    pub manifests: Vec<Option<Arc<Manifest>>>,
    /// The files that a preview has made, which stand in for those on disk.
    pub unwritten: BTreeMap<usize, Arc<[u8]>>,
}

impl FittedFiles {
    pub fn read(wardrobe: &Wardrobe, body: &BodySource) -> Result<Self> {
        let manifest_of = |piece: &PieceSource| {
            let path = wardrobe.fitted_path(body, piece);
            let names_the_file = |manifest: &Manifest| {
                read_file(&path).is_ok_and(|file| digest(file) == manifest.file_hash)
            };
            Ok(Manifest::beside(&path)?.filter(names_the_file).map(Arc::new))
        };
        // Results are gathered before the first error is taken, so that it is always the same one.
        let manifests: Vec<Result<_>> = wardrobe.pieces.par_iter().map(manifest_of).collect();
        let manifests = manifests.into_iter().collect::<Result<_>>()?;
        Ok(Self { manifests, unwritten: BTreeMap::new() })
    }
}

pub(super) struct BuildPlan<'a> {
    pub wardrobe: &'a Wardrobe,
    pub body: &'a BodySource,
    /// The pieces built for this body, in the order they are put on.
    pub pieces: Vec<usize>,
    pub files: FittedFiles,
    companies: BTreeSet<Company>,
    /// The hash of what every fit on this body depends on.
    common_hash: ContentHash,
}

impl<'a> BuildPlan<'a> {
    /// The plan for the fitted files as they are on disk.
    pub fn read(wardrobe: &'a Wardrobe, body: &'a BodySource) -> Result<Self> {
        Self::new(wardrobe, body, FittedFiles::read(wardrobe, body)?)
    }

    pub fn new(wardrobe: &'a Wardrobe, body: &'a BodySource, files: FittedFiles) -> Result<Self> {
        let all = &wardrobe.pieces;
        let pieces: Vec<usize> = (0..all.len()).filter(|&index| body.takes(&all[index])).collect();

        // Any body can be put in any look, so every look counts for every body.
        let company_of = |look: &Look| {
            let named = look.wears.iter().filter_map(|name| wardrobe.piece(name).ok());
            let names: Vec<&String> = named.map(|piece| &piece.name).collect();
            pieces.iter().copied().filter(|&index| names.contains(&&all[index].name)).collect()
        };
        let can_be_worn = |company: &Company| {
            let clashes = |a: usize, b: usize| a < b && all[a].clash_with(&all[b]).is_some();
            company.len() > 1 && !company.iter().any(|&a| company.iter().any(|&b| clashes(a, b)))
        };
        let companies = wardrobe.looks.iter().map(company_of).filter(can_be_worn).collect();

        let common_hash = rule_fingerprint(&wardrobe.rule_for(body))
            .field("fit_revision", FIT_REVISION)
            .field("body", wardrobe.body_hash(body)?)
            .finish();
        Ok(Self { wardrobe, body, pieces, files, companies, common_hash })
    }

    pub fn source(&self, piece: usize) -> &'a PieceSource {
        &self.wardrobe.pieces[piece]
    }

    /// The index of a piece, if it is built for this body.
    pub fn index_of(&self, source: &PieceSource) -> Option<usize> {
        self.pieces.iter().copied().find(|&piece| self.source(piece).name == source.name)
    }

    pub fn manifest(&self, piece: usize) -> Option<&Manifest> {
        self.files.manifests[piece].as_deref()
    }

    /// A piece's fitted file, as a model.
    pub fn read_fitted(&self, piece: usize) -> Result<Model> {
        let source = self.source(piece);
        match self.files.unwritten.get(&piece) {
            Some(file) => formats::read_bytes(&format!("{}.glb", source.name), file),
            None => formats::read(self.wardrobe.fitted_path(self.body, source)),
        }
    }

    /// The piece alone, and then each look that wears it.
    pub fn companies_of(&self, piece: usize) -> Vec<Company> {
        let looks = self.companies.iter().filter(|company| company.contains(&piece));
        std::iter::once(vec![piece]).chain(looks.cloned()).collect()
    }

    /// Every piece put on before this one in some look.
    pub fn before(&self, piece: usize) -> Company {
        let all: BTreeSet<usize> = self.companies_of(piece).into_iter().flatten().collect();
        all.into_iter().filter(|&other| other < piece).collect()
    }

    /// Those of some pieces that have a fitted file. The rest could not be made.
    pub fn built(&self, pieces: &[usize]) -> Company {
        pieces.iter().copied().filter(|&piece| self.manifest(piece).is_some()).collect()
    }

    /// The hashes of those of some pieces that have a fitted file.
    pub fn file_hashes(&self, pieces: &[usize]) -> Vec<&str> {
        pieces.iter().filter_map(|&piece| self.file_hash(piece)).collect()
    }

    fn file_hash(&self, piece: usize) -> Option<&str> {
        self.manifest(piece).map(|manifest| manifest.file_hash.as_str())
    }

    /// The hash of all that a piece's fit is made from.
    pub fn fit_hash(&self, piece: usize) -> Result<ContentHash> {
        let mut fingerprint = Fingerprint::new("fit").field("common", self.common_hash);
        for company in self.companies_of(piece) {
            fingerprint = fingerprint.field("company_of", company.len());
            for other in company {
                let source = self.source(other);
                fingerprint = fingerprint.field("name", &source.name);
                fingerprint = if other < piece {
                    fingerprint.field("fitted", self.file_hash(other))
                } else {
                    fingerprint.field("source", source.hash_for(self.body)?)
                };
            }
        }
        Ok(fingerprint.finish())
    }

    /// The hash of all that the checks of a piece's fitted file depend on.
    pub fn check_hash(&self, piece: usize, reviews: &Reviews) -> ContentHash {
        let mut fingerprint = Fingerprint::new("check").field("common", self.common_hash);
        for company in self.companies_of(piece) {
            fingerprint = fingerprint
                .field("files", self.file_hashes(&company))
                .field("accepted", self.rule(&company, reviews).accepted);
        }
        fingerprint.finish()
    }

    pub fn is_fitted(&self, piece: usize) -> bool {
        self.manifest(piece).is_some_and(|manifest| {
            self.fit_hash(piece).is_ok_and(|hash| hash.to_string() == manifest.inputs_hash)
        })
    }

    pub fn is_checked(&self, piece: usize, reviews: &Reviews) -> bool {
        let check = self.manifest(piece).and_then(|manifest| manifest.check.as_ref());
        check.is_some_and(|check| check.inputs_hash == self.check_hash(piece, reviews).to_string())
    }

    /// The wardrobe's rule on this body, with the spots accepted on some pieces.
    pub fn rule(&self, company: &[usize], reviews: &Reviews) -> check::Options {
        let names = company.iter().map(|&piece| self.source(piece).name.as_str());
        self.wardrobe.rule_with_accepted(self.body, names, reviews)
    }
}
