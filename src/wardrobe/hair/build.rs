//! Growing a set's styles from its scalp, and checking them on every head that wears them.

use std::path::PathBuf;

use rayon::prelude::*;

use super::record::{Pairing, Record};
use super::{Set, Wearer};
use crate::check::{self, Report};
use crate::formats::{self, is_leftover, read_file};
use crate::kit::hair::Style;
use crate::outfit::{Body, Outfit, Piece, Scalp};
use crate::wardrobe::folder::stem;
use crate::wardrobe::manifest::in_lines;
use crate::wardrobe::reviews::Reviews;
use crate::wardrobe::{BuildOptions, Built, Refusal, Rule, VERSION, Wardrobe, digest};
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
            .filter(|look| self.body(&look.body).is_ok_and(|it| is_wanted(&it.name)));
        built.refusals.extend(looks.filter_map(|look| self.refuse_hairdo(look)));
        if self.sets().next().is_none() && !self.styles().is_empty() {
            let cause =
                "holds styles, but no body's TOML file has [sets] and [heads] to build them for";
            built.warnings.push(Error::file(self.root.join("pieces"), cause).to_string());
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

    fn scalp_path(&self) -> PathBuf {
        self.wardrobe.set_folder(self.set).join("scalp.json")
    }

    /// Of what a style is grown from. Line ends are left out, as git may change them.
    pub fn inputs_hash(&self, style: &Style) -> String {
        let mut inputs = read_file(&self.scalp_path()).unwrap_or_default();
        inputs.retain(|&byte| byte != b'\r');
        inputs.extend(style.hash().bytes());
        digest(inputs)
    }

    /// Of all that the check of a style on a head depends on, but for the style.
    pub fn check_hash(&self, wearer: Wearer, style: &Style) -> Result<String> {
        let body = wearer.body;
        let files = [wearer.source(), &body.file]
            .into_iter()
            .chain(&body.clip_files)
            .chain(&self.wardrobe.clips);
        let files: Vec<_> =
            files.map(|file| Ok((stem(&file.path), file.hash()?))).collect::<Result<_>>()?;
        let own = (&body.settings.clips, &body.settings.bones, body.settings.unit);
        let rule = self.options(wearer, &[style]);
        Ok(digest(format!("{} {files:?} {own:?} {rule:?}", env!("CARGO_PKG_VERSION"))))
    }

    fn options(&self, wearer: Wearer, styles: &[&Style]) -> check::Options {
        self.wardrobe.options_with(
            wearer.body,
            styles.iter().map(|style| style.name()),
            self.reviews,
        )
    }

    fn measure(&self) -> Result<Scalp> {
        let owner = self.set.owner;
        let bare = self.set.owner.read()?;
        let heads = owner.settings.sets[self.set.name].heads.iter();
        let heads = heads.filter_map(|head| self.wardrobe.wearer(owner, head));
        let heads: Vec<Body> = heads.map(|wearer| wearer.on(&bare)).collect::<Result<_>>()?;
        Scalp::measure(&heads.iter().collect::<Vec<_>>(), &owner.settings.scalp)
    }

    fn grow(&mut self, force: bool) -> Result<()> {
        let path = self.scalp_path();
        if !path.exists() && !self.styles.is_empty() {
            match self.measure() {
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
            entry
                .record
                .as_ref()
                .is_some_and(|it| it.inputs_hash == self.inputs_hash(entry.style) && is_its(it))
        };
        let due: Vec<usize> =
            (0..self.styles.len()).filter(|&it| force || !is_current(&self.styles[it])).collect();
        if due.is_empty() {
            return Ok(());
        }
        let scalp = Scalp::from_json(&path, &String::from_utf8_lossy(&read_file(&path)?))?;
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
        // What a build that was killed left half written.
        let files = self.wardrobe.set_folder(self.set).read_dir().into_iter().flatten().flatten();
        for file in files.map(|entry| entry.path()).filter(|file| is_leftover(file)) {
            std::fs::remove_file(&file).map_err(|error| Error::file(&file, error))?;
        }
        Ok(())
    }

    fn check(&mut self, progress: &Progress) -> Result<()> {
        let checked: Vec<Result<_>> =
            self.wearers.par_iter().map(|&it| self.check_on(it, progress)).collect();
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
        for (index, entry) in self.styles.iter_mut().enumerate().filter(|it| it.1.broken.is_none())
        {
            let Some(record) = &mut entry.record else { continue };
            record.heads = pairings.extract_if(.., |it| it.0 == index).map(|it| it.1).collect();
            record.installed |= !record.heads.is_empty() && record.heads.iter().all(|it| it.passed);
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
            match record.heads.iter().find(|it| it.is_of(wearer) && it.inputs_hash == hash) {
                Some(known) => pairings.push((index, known.clone())),
                None => due.push((index, hash)),
            }
        }
        if due.is_empty() {
            return Ok(pairings);
        }
        let mut outfit = Outfit::new(wearer.on(self.wardrobe.load_body(wearer.body)?.0.body())?);
        for (index, _) in &due {
            outfit.add(Piece::new(outfit.body(), formats::read(&self.styles[*index].path)?)?);
        }
        let styles: Vec<&Style> = due.iter().map(|it| self.styles[it.0].style).collect();
        let Report { pieces, spots, .. } =
            check::check(&outfit, &self.options(wearer, &styles), &progress.quiet())?;
        for ((index, inputs_hash), piece) in due.into_iter().zip(pieces) {
            let pairing = Pairing {
                body: wearer.body.name.clone(),
                head: wearer.head.to_owned(),
                hash: wearer.source().hash()?,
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
