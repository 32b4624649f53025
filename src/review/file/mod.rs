//! A review as a `.muslin` file: TOML, with every path relative to the file. `docs/reviews.md` has
//! the format.

mod names;
mod record;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::document::{Document, Fit};
use super::ids::{PieceId, PieceOnBody};
use crate::check::Accepted;
use crate::formats::{Toml, extension, tidied, to_toml, write_atomic};
use crate::{Error, Result};
use names::Names;
use record::{AcceptedRecord, FitRecord, Record};

pub(crate) const EXTENSION: &str = "muslin";

/// The newest format of review that this Muslin reads.
const VERSION: u32 = 1;

/// Each fit is made again when a review is opened, so one with more than this would never open.
const MAX_FITS: usize = 1000;

pub(crate) fn is_review_path(path: &Path) -> bool {
    extension(path) == EXTENSION
}

/// All that a `.muslin` file holds.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct SavedReview {
    pub document: Document,
    /// The hash of each fitted piece's shape when the review was saved.
    pub shapes: BTreeMap<PieceId, String>,
    /// In a copy that is kept in case of a crash, the review's own file.
    pub saved_as: Option<PathBuf>,
}

impl SavedReview {
    pub fn read(path: &Path) -> Result<Self> {
        let toml = Toml::read(path)?;
        toml.require_version(VERSION)?;
        Self::of_record(toml.get()?, &Names::beside(path)).map_err(|cause| Error::file(path, cause))
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        write_atomic(path, self.to_text(path)?.as_bytes())
    }

    /// The text of the review as a file at `path`.
    fn to_text(&self, path: &Path) -> Result<String> {
        let named = self.document.paths().into_iter().chain(self.document.wardrobe.clone());
        if let Some(file) = named.into_iter().find(|file| file.to_str().is_none()) {
            return Err(Error::file(file, "has a name that is not text, so no review can name it"));
        }
        to_toml(&self.to_record(&Names::beside(&tidied(path))))
            .map_err(|cause| Error::file(path, cause))
    }

    fn to_record(&self, names: &Names) -> Record {
        let document = &self.document;
        let mut record = Record::of_choices(document, names);
        record.version = Some(VERSION);
        record.saved_as = self.saved_as.as_deref().map(|file| names.path(file));
        record.wardrobe = document.wardrobe.as_deref().map(|folder| names.path(folder));
        record.shapes =
            self.shapes.iter().map(|(id, shape)| (names.piece(id), shape.clone())).collect();
        for (key, spots) in &document.accepted {
            record.accepted.extend(spots.iter().map(|spot| {
                AcceptedRecord {
                    body: Some(&key.body)
                        .filter(|&body| Some(body) != document.body.as_ref())
                        .map(|body| names.body(body)),
                    piece: names.piece(&key.piece),
                    id: spot.id.clone(),
                    rest_position: spot.rest_position,
                    depth_mm: spot.depth_mm,
                    area_cm2: spot.area_cm2,
                }
            }));
        }

        // A fit says what it was made in only if that is not the review itself with the earlier fits.
        let fits = document.all_fits();
        let number_of = |fit| 1 + fits.iter().take_while(|known| !Arc::ptr_eq(known, fit)).count();
        let mut so_far = Document { fits: BTreeMap::new(), ..document.clone() };
        for fit in &fits {
            let made_in = (fit.made_in != so_far.for_fitting(&fit.pieces)).then(|| {
                let company = fit
                    .made_in
                    .fits
                    .iter()
                    .map(|(key, fit)| (names.piece(&key.piece), number_of(fit)));
                Box::new(Record {
                    fits_worn: company.collect(),
                    ..Record::of_choices(&fit.made_in, names)
                })
            });
            let mut replaced = Vec::new();
            for piece in &fit.pieces {
                let key = fit.made_in.on_body(piece);
                match key
                    .filter(|key| document.fits.get(key).is_some_and(|worn| Arc::ptr_eq(worn, fit)))
                {
                    Some(key) => _ = so_far.fits.insert(key, fit.clone()),
                    None => replaced.push(names.piece(piece)),
                }
            }
            let pieces = fit.pieces.iter().map(|piece| names.piece(piece)).collect();
            let starts = fit.starts.iter().map(|(piece, fit)| (names.piece(piece), number_of(fit)));
            record.fit.push(FitRecord { pieces, replaced, starts: starts.collect(), made_in });
        }
        record
    }

    fn of_record(record: Record, names: &Names) -> std::result::Result<Self, String> {
        if record.fit.len() > MAX_FITS {
            return Err(format!("has {} fits, and the limit is {MAX_FITS}", record.fit.len()));
        }
        let wardrobe = record.wardrobe.as_deref().map(|folder| names.parse_path(folder));
        let mut document = Document { wardrobe, ..record.to_choices(names)? };
        for spot in &record.accepted {
            let body =
                spot.body.as_deref().map(|body| names.parse_body(body)).or(document.body.clone());
            let key = PieceOnBody {
                body: body.ok_or("has an accepted spot, and no body for it")?,
                piece: names.parse_piece(&spot.piece),
            };
            let AcceptedRecord { rest_position, depth_mm, area_cm2, .. } = *spot;
            // An id that was pasted from a report still has its piece's name in front.
            let id = spot.id.strip_prefix(&format!("{}:", key.piece.name()));
            let id = id.filter(|rest| rest.contains(':')).unwrap_or(&spot.id).to_owned();
            let accepted = Accepted { id, rest_position, depth_mm, area_cm2 };
            document.accepted.entry(key).or_default().push(accepted);
        }

        let mut fits: Vec<Arc<Fit>> = Vec::new();
        for (record, number) in record.fit.iter().zip(1..) {
            let fit = read_fit(record, &document, &fits, names);
            let fit = Arc::new(fit.map_err(|cause| format!("fit {number} {cause}"))?);
            let replaced: Vec<PieceId> =
                record.replaced.iter().map(|piece| names.parse_piece(piece)).collect();
            for piece in fit.pieces.iter().filter(|piece| !replaced.contains(piece)) {
                document.fits.extend(fit.made_in.on_body(piece).map(|key| (key, fit.clone())));
            }
            fits.push(fit);
        }
        document.tidy();
        Ok(Self {
            document,
            shapes: record
                .shapes
                .into_iter()
                .map(|(id, shape)| (names.parse_piece(&id), shape))
                .collect(),
            saved_as: record.saved_as.map(|file| names.parse_path(&file)),
        })
    }
}

/// `so_far` is the review with the `earlier` fits on it.
fn read_fit(
    record: &FitRecord,
    so_far: &Document,
    earlier: &[Arc<Fit>],
    names: &Names,
) -> std::result::Result<Fit, String> {
    let pieces: Vec<PieceId> = record.pieces.iter().map(|piece| names.parse_piece(piece)).collect();
    let earlier_fit = |then: &Document, piece: &str, number: usize| {
        let fit = number.checked_sub(1).and_then(|index| earlier.get(index));
        let fit = fit.filter(|fit| fit.made_in.body == then.body).cloned();
        fit.ok_or_else(|| {
            format!("has {piece} in fit {number}, which is no earlier fit on its body")
        })
    };
    let mut then = so_far.clone();
    if let Some(made_in) = &record.made_in {
        then = Document { wardrobe: so_far.wardrobe.clone(), ..made_in.to_choices(names)? };
        for (piece, &number) in &made_in.fits_worn {
            let fit = earlier_fit(&then, piece, number)?;
            then.fits.extend(then.on_body(&names.parse_piece(piece)).map(|key| (key, fit.clone())));
        }
        then.tidy();
    }
    if then.body.is_none() {
        return Err("has no body".to_owned());
    }
    let mut starts = BTreeMap::new();
    for (piece, &number) in &record.starts {
        starts.insert(names.parse_piece(piece), earlier_fit(&then, piece, number)?);
    }
    match pieces.iter().position(|piece| !then.wears(piece)) {
        Some(index) => Err(format!("is of {}, which is not worn", record.pieces[index])),
        None => Ok(Fit { made_in: then.for_fitting(&pieces), pieces, starts }),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::review::document::tests::{piece, two_fits};
    use crate::review::{BodyId, FileRole};

    fn text_of(document: &Document) -> String {
        let review = SavedReview { document: document.clone(), ..SavedReview::default() };
        review.to_text(Path::new("/art/reviews/hero.muslin")).unwrap()
    }

    fn parse(text: &str) -> std::result::Result<Document, String> {
        let record = Toml::parse("test", text)
            .and_then(|toml| toml.get())
            .map_err(|error| error.to_string())?;
        let names = Names::beside(Path::new("/art/reviews/hero.muslin"));
        Ok(SavedReview::of_record(record, &names)?.document)
    }

    #[test]
    fn a_plain_review_is_a_few_plain_lines() {
        let mut document = two_fits();
        document.change_settings(&piece("boots.glb"), |settings| settings.cap = Some(8.5));
        document.tidy();
        let expected = r#"version = 1
body = "../body.glb"
wears = [
    "../vest.glb",
    "../boots.glb",
]

[pieces."../boots.glb"]
cap = 8.5

[[fit]]
pieces = ["../vest.glb"]

[fit.made_in]
body = "../body.glb"
wears = [
    "../vest.glb",
    "../boots.glb",
]

[[fit]]
pieces = ["../boots.glb"]
"#;
        assert_eq!(text_of(&document), expected);
    }

    #[test]
    fn awkward_names_and_fits_from_earlier_outfits_come_back_as_they_were() {
        let mut document = two_fits();
        let dressed = Path::new("/art/reviews/kit:\"hero\" #2.glb");
        document.use_file(Path::new("/art/run.glb"), FileRole::Clips);
        document.add_fit(vec![piece("vest.glb")]);
        document.change_settings(&piece("vest.glb"), |settings| settings.span = Some(0.3));
        document.tidy();
        document.use_file(dressed, FileRole::Dressed);
        let part = PieceId::Part { file: dressed.into(), mesh: "a\\b#c.glb#\n[[fit]]".into() };
        document.add_fit(vec![part.clone(), piece("vest.glb")]);
        document.remove_fit(&piece("vest.glb"));
        document.take_off(&part);
        document.put_on(PieceId::Kit("shirt".into()));
        document.change_body(BodyId::Demo("orc".into()));
        document.rule.excused_clips = Some(Vec::new());
        assert_eq!(parse(&text_of(&document)), Ok(document));
    }

    #[test]
    fn a_fit_that_cannot_be_made_again_is_refused_by_its_number() {
        let unworn = parse("body = 'b.glb'\n[[fit]]\npieces = ['v.glb']");
        assert_eq!(unworn, Err("fit 1 is of v.glb, which is not worn".into()));
        let circular = "[[fit]]\n[fit.made_in]\nbody = 'b.glb'\nfits_worn = { 'v.glb' = 1 }";
        assert!(parse(circular).unwrap_err().contains("no earlier fit"));
    }
}
