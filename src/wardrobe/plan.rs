//! What one body's fits depend on, and which of them are up to date.
//!
//! A piece depends on the fitted files of those put on before it in any look, and on the sources of
//! those put on after. So a lower piece that comes out the same rebuilds nothing above it.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::manifest::Manifest;
use super::reviews::Reviews;
use super::{BodySource, PieceSource, Wardrobe, digest};
use crate::formats::read_file;
use crate::outfit::Look;
use crate::{Result, check};

/// Pieces worn together, as rising indices into the wardrobe's pieces.
pub(super) type Company = Vec<usize>;

pub(super) struct Plan<'a> {
    pub wardrobe: &'a Wardrobe,
    pub body: &'a BodySource,
    /// The pieces built for this body, in the order they are put on.
    pub pieces: Vec<usize>,
    /// For each of the wardrobe's pieces, its manifest if its file is the one that names.
    pub manifests: Vec<Option<Manifest>>,
    companies: BTreeSet<Company>,
    /// Of the body, its clips, the rule, the palette and this Muslin.
    common_hash: String,
}

impl<'a> Plan<'a> {
    pub fn new(wardrobe: &'a Wardrobe, body: &'a BodySource) -> Result<Self> {
        let all = &wardrobe.pieces;
        let pieces: Vec<usize> = (0..all.len()).filter(|&index| body.takes(&all[index])).collect();
        let manifest = |piece: &PieceSource| {
            let path = wardrobe.fitted_path(body, piece);
            let is_its =
                |it: &Manifest| read_file(&path).is_ok_and(|file| digest(file) == it.file_hash);
            Ok(Manifest::beside(&path)?.filter(is_its))
        };
        let manifests: Vec<Result<_>> = all.par_iter().map(manifest).collect();
        let manifests = manifests.into_iter().collect::<Result<_>>()?;

        // Any body can be put in any look, so every look counts for every body.
        let company = |look: &Look| {
            let named = look.wears.iter().filter_map(|name| wardrobe.piece(name).ok());
            let names: Vec<&String> = named.map(|piece| &piece.name).collect();
            pieces.iter().copied().filter(|&index| names.contains(&&all[index].name)).collect()
        };
        let can_be_worn = |company: &Company| {
            let clashes = |a: usize, b: usize| a < b && all[a].clash_with(&all[b]).is_some();
            company.len() > 1 && !company.iter().any(|&a| company.iter().any(|&b| clashes(a, b)))
        };
        let companies = wardrobe.looks.iter().map(company).filter(can_be_worn).collect();

        let files = [&body.file].into_iter().chain(&body.clip_files).chain(&wardrobe.clips);
        let files = files.map(|it| Ok((super::folder::stem(&it.path), it.hash()?)));
        let own = &body.settings;
        let shared = &wardrobe.settings;
        let common = (
            env!("CARGO_PKG_VERSION"),
            files.collect::<Result<Vec<_>>>()?,
            (&own.clips, &own.bones, own.unit, &own.exempt_bones),
            (&shared.limits, &shared.palette, &shared.slots),
        );
        let common_hash = digest(format!("{common:?}"));
        Ok(Self { wardrobe, body, pieces, manifests, companies, common_hash })
    }

    pub fn source(&self, piece: usize) -> &'a PieceSource {
        &self.wardrobe.pieces[piece]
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

    /// Those of some pieces that have a file. The rest could not be made.
    pub fn built(&self, pieces: &[usize]) -> Company {
        pieces.iter().copied().filter(|&piece| self.manifests[piece].is_some()).collect()
    }

    pub fn file_hashes(&self, pieces: &[usize]) -> String {
        pieces.iter().filter_map(|&piece| self.file_hash(piece)).collect()
    }

    fn file_hash(&self, piece: usize) -> Option<&str> {
        self.manifests[piece].as_ref().map(|manifest| manifest.file_hash.as_str())
    }

    pub fn fit_hash(&self, piece: usize) -> Result<String> {
        let mut inputs = self.common_hash.clone();
        for company in self.companies_of(piece) {
            for other in company {
                let source = self.source(other);
                let hash = match other < piece {
                    true => self.file_hash(other).unwrap_or_default().to_owned(),
                    false => source.hash_for(self.body)?,
                };
                inputs += &format!(" {:?} {hash}", source.name);
            }
            inputs.push('\n');
        }
        Ok(digest(inputs))
    }

    pub fn check_hash(&self, piece: usize, reviews: &Reviews) -> String {
        let describe = |company: &Company| {
            format!("{} {:?}", self.file_hashes(company), self.options(company, reviews).accepted)
        };
        digest(
            self.companies_of(piece).iter().map(describe).collect::<String>() + &self.common_hash,
        )
    }

    pub fn is_fitted(&self, piece: usize) -> bool {
        let stored = self.manifests[piece].as_ref().map(|manifest| &manifest.inputs_hash);
        stored.is_some_and(|stored| self.fit_hash(piece).is_ok_and(|hash| hash == *stored))
    }

    pub fn is_checked(&self, piece: usize, reviews: &Reviews) -> bool {
        let check = self.manifests[piece].as_ref().and_then(|manifest| manifest.check.as_ref());
        check.is_some_and(|check| check.inputs_hash == self.check_hash(piece, reviews))
    }

    pub fn options(&self, company: &[usize], reviews: &Reviews) -> check::Options {
        let names = company.iter().map(|&piece| self.source(piece).name.as_str());
        self.wardrobe.options_with(self.body, names, reviews)
    }
}
