//! Growing a set's styles from its scalp, and checking them on every head that wears them.

use std::path::PathBuf;

use rayon::prelude::*;

use super::record::{Pairing, Record};
use super::{Set, Wearer};
use crate::assemble::rule_fingerprint;
use crate::check::{self, Report};
use crate::fit::FIT_REVISION;
use crate::formats::{self, read_file, remove_leftovers};
use crate::kit::hair::Style;
use crate::outfit::{Outfit, Piece};
use crate::wardrobe::manifest::in_lines;
use crate::wardrobe::reviews::Reviews;
use crate::wardrobe::{BuildOptions, Built, Refusal, Rule, VERSION, Wardrobe, digest};
use crate::warning::{Warning, WarningKind};
use crate::{Error, Progress, Result};

/// One set, as far as it is built.
pub(super) struct SetBuild<'a> {
    pub wardrobe: &'a Wardrobe,
    pub set: Set<'a>,
    reviews: &'a Reviews,
    pub wearers: Vec<Wearer<'a>>,
    pub styles: Vec<Entry<'a>>,
    /// Heads and scalps that could not be used.
    pub refusals: Vec<Refusal>,
}

pub(super) struct Entry<'a> {
    pub style: &'a Style,
    pub path: PathBuf,
    pub record: Option<Record>,
    pub rebuilt: bool,
    /// Why it could not be grown.
    pub broken: Option<Error>,
}

impl Wardrobe {
    /// Brings `sets/` up to date, and adds its styles and what the gate says of them to `built`. A
    /// set is built with the body that declares it.
    pub(in crate::wardrobe) fn build_hair(
        &self,
        options: &BuildOptions,
        reviews: &Reviews,
        progress: &Progress,
        built: &mut Built,
    ) -> Result<()> {
        let only = options.body.as_deref().map(|name| self.body(name)).transpose()?;
        let is_wanted = |name: &String| only.is_none_or(|body| body.name == *name);
        let sets: Vec<Set> = self.sets().filter(|set| is_wanted(&set.owner.name)).collect();
        let build = |&set: &Set<'_>| {
            let mut build = SetBuild::new(self, set, reviews)?;
            if !options.gate_only {
                build.grow(options.force)?;
                build.check(progress)?;
            }
            build.verdicts()
        };
        for part in sets.par_iter().map(build).collect::<Vec<Result<_>>>() {
            let (fits, refusals) = part?;
            built.fits.extend(fits);
            built.refusals.extend(refusals);
        }
        let looks = self
            .looks
            .iter()
            .filter(|look| self.body(&look.body).is_ok_and(|body| is_wanted(&body.name)));
        built.refusals.extend(looks.filter_map(|look| self.refuse_hairdo(look)));
        if self.sets().next().is_none() && !self.styles().is_empty() {
            let cause =
                "holds styles, but no body's TOML file has [sets] and [heads] to build them for";
            let folder = self.root.join("pieces");
            built.warning_details.push(Warning::about(WarningKind::NothingToBuild, folder, cause));
        }
        Ok(())
    }
}

impl<'a> SetBuild<'a> {
    pub fn new(wardrobe: &'a Wardrobe, set: Set<'a>, reviews: &'a Reviews) -> Result<Self> {
        let wearers: Vec<Wearer> =
            wardrobe.bodies.iter().flat_map(|body| wardrobe.wearers(body)).collect();
        let is_worn = |style: &&Style| wearers.iter().any(|wearer| wearer.wears(set, style));
        let entry = |style: &'a Style| {
            let path = wardrobe.style_path(set, style);
            Ok(Entry { style, record: Record::beside(&path)?, path, rebuilt: false, broken: None })
        };
        let styles = wardrobe.styles().iter().filter(is_worn).map(entry).collect::<Result<_>>()?;
        Ok(Self { wardrobe, set, reviews, wearers, styles, refusals: Vec::new() })
    }

    /// The hash of what a style is grown from. Line ends are left out, as git may change them.
    pub fn inputs_hash(&self, style: &Style) -> String {
        let mut inputs = read_file(&self.wardrobe.scalp_path(self.set)).unwrap_or_default();
        inputs.retain(|&byte| byte != b'\r');
        inputs.extend(style.hash().bytes());
        digest(inputs)
    }

    /// The hash of all that the check of a style on a head depends on, but for the style.
    pub fn check_hash(&self, wearer: Wearer, style: &Style) -> Result<String> {
        let rule = self.rule(wearer, &[style]);
        let fingerprint = rule_fingerprint(&rule)
            .field("accepted", &rule.accepted)
            .field("fit_revision", FIT_REVISION)
            .field("body", self.wardrobe.body_hash(wearer.body)?)
            .field("head", wearer.source().hash()?);
        Ok(fingerprint.finish().to_string())
    }

    fn rule(&self, wearer: Wearer, styles: &[&Style]) -> check::Options {
        let names = styles.iter().map(|style| style.name());
        self.wardrobe.rule_with_accepted(wearer.body, names, self.reviews)
    }

    /// Measures the set's scalp if it has none, and grows the styles that are out of date.
    fn grow(&mut self, force: bool) -> Result<()> {
        let path = self.wardrobe.scalp_path(self.set);
        if !path.exists() && !self.styles.is_empty() {
            match self.wardrobe.measure_scalp(self.set) {
                Ok(scalp) => self.wardrobe.write(&path, scalp.to_json().as_bytes())?,
                Err(error) => {
                    let cause = format!("cannot be measured: {error}");
                    self.refusals.push(Refusal::new(Rule::NotBuilt, &path, cause, "mend that"));
                    return Ok(());
                }
            }
        }
        let is_current = |entry: &Entry| {
            let is_its = |record: &Record| {
                read_file(&entry.path).is_ok_and(|file| digest(file) == record.file_hash)
            };
            entry.record.as_ref().is_some_and(|record| {
                record.inputs_hash == self.inputs_hash(entry.style) && is_its(record)
            })
        };
        let due: Vec<usize> = (0..self.styles.len())
            .filter(|&index| force || !is_current(&self.styles[index]))
            .collect();
        if due.is_empty() {
            return Ok(());
        }
        let scalp = self.wardrobe.scalp_of(self.set)?;
        for index in due {
            let inputs_hash = self.inputs_hash(self.styles[index].style);
            let entry = &mut self.styles[index];
            let Ok(model) = entry.style.grow(&scalp).map_err(|error| entry.broken = Some(error))
            else {
                continue;
            };
            let file = formats::to_glb(&model)?;
            self.wardrobe.write(&entry.path, &file)?;
            let file_hash = digest(&file);
            let installed = entry
                .record
                .as_ref()
                .is_some_and(|old| old.installed && old.file_hash == file_hash);
            entry.rebuilt = true;
            entry.record = Some(Record {
                version: VERSION,
                piece: model.name.clone(),
                set: self.set.name.to_owned(),
                places: model.wear.places.clone(),
                rides: model.meshes[0].rides.clone(),
                triangles: model.triangle_count(),
                file_hash,
                inputs_hash,
                installed,
                heads: Vec::new(),
            });
        }
        remove_leftovers(&self.wardrobe.set_folder(self.set));
        Ok(())
    }

    /// Checks each style on each head that wears it, and writes the manifests.
    fn check(&mut self, progress: &Progress) -> Result<()> {
        let checked: Vec<Result<_>> =
            self.wearers.par_iter().map(|&wearer| self.check_on(wearer, progress)).collect();
        let mut pairings: Vec<(usize, Pairing)> = Vec::new();
        for (wearer, checked) in self.wearers.iter().zip(checked) {
            match checked {
                Ok(own) => pairings.extend(own),
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                Err(error) => {
                    let cause = format!("cannot wear the set {}: {error}", self.set.name);
                    let file = &wearer.source().path;
                    self.refusals.push(Refusal::new(
                        Rule::HeadMisfit,
                        file,
                        cause,
                        "mend the head",
                    ));
                }
            }
        }
        for (index, entry) in
            self.styles.iter_mut().enumerate().filter(|pair| pair.1.broken.is_none())
        {
            let Some(record) = &mut entry.record else { continue };
            record.heads = pairings
                .extract_if(.., |pairing| pairing.0 == index)
                .map(|pairing| pairing.1)
                .collect();
            record.installed |=
                !record.heads.is_empty() && record.heads.iter().all(|head| head.passed);
            self.wardrobe.write(&entry.path.with_extension("json"), in_lines(record).as_bytes())?;
        }
        Ok(())
    }

    /// Each style's pairing with one head: the one on record if that still holds. The rest are worn
    /// all at once, so that the body is posed once for them.
    fn check_on(&self, wearer: Wearer, progress: &Progress) -> Result<Vec<(usize, Pairing)>> {
        let mut pairings = Vec::new();
        let mut due = Vec::new();
        for (index, entry) in self.styles.iter().enumerate() {
            let is_its = entry.broken.is_none() && wearer.wears(self.set, entry.style);
            let Some(record) = entry.record.as_ref().filter(|_| is_its) else { continue };
            let hash = self.check_hash(wearer, entry.style)?;
            match record.heads.iter().find(|head| head.is_of(wearer) && head.inputs_hash == hash) {
                Some(known) => pairings.push((index, known.clone())),
                None => due.push((index, hash)),
            }
        }
        if due.is_empty() {
            return Ok(pairings);
        }
        let mut outfit = Outfit::new(wearer.on(self.wardrobe.load_body(wearer.body)?.body())?);
        for (index, _) in &due {
            outfit.add(Piece::new(outfit.body(), formats::read(&self.styles[*index].path)?)?);
        }
        let styles: Vec<&Style> = due.iter().map(|pair| self.styles[pair.0].style).collect();
        let Report { pieces, spots, .. } =
            check::check(&outfit, &self.rule(wearer, &styles), &progress.quiet())?;
        for ((index, inputs_hash), piece) in due.into_iter().zip(pieces) {
            let pairing = Pairing {
                body: wearer.body.name.clone(),
                head: wearer.head.to_owned(),
                hash: wearer.source().hash()?.to_string(),
                inputs_hash,
                passed: piece.passed,
                worst_spot: spots.iter().find(|spot| spot.piece == piece.name).cloned(),
                clips: piece.clips,
            };
            pairings.push((index, pairing));
        }
        Ok(pairings)
    }
}
