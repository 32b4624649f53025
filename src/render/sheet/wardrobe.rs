//! The outfits that a wardrobe, or the kit's hair, puts on a sheet.

use rayon::prelude::*;

use super::Subject;
use crate::kit::hair::Style;
use crate::outfit::{Body, HairColour, Landmarks, Outfit, Piece, Scalp};
use crate::wardrobe::{Cell, State, Verdict, Wardrobe};
use crate::{Error, Progress, Result, check};

impl Subject {
    /// Each built piece of a wardrobe alone on its body, or on one `body`, with the gate's verdict.
    pub(crate) fn fits_of(
        wardrobe: &Wardrobe,
        body: Option<&str>,
        progress: &Progress,
    ) -> Result<Vec<Self>> {
        let only = body.map(|name| wardrobe.body(name)).transpose()?;
        let mut grid = wardrobe.grid()?;
        grid.retain(|cell| {
            cell.state != State::Unbuilt && only.is_none_or(|body| body.name == cell.body)
        });
        if grid.is_empty() {
            return Err(Error::file(
                wardrobe.root(),
                "has nothing built to show; run `muslin build` first",
            ));
        }
        progress.begin("Dressing", grid.len());
        let mut subjects = Vec::new();
        for cells in grid.chunk_by(|a, b| a.body == b.body) {
            let source = wardrobe.body(&cells[0].body)?;
            let (bare, _) = wardrobe.load_body(source)?;
            let subject = |cell: &Cell| {
                let mut outfit = bare.clone();
                outfit.add(wardrobe.load_fitted(
                    bare.body(),
                    source,
                    wardrobe.piece(&cell.piece)?,
                )?);
                let standing = match (cell.state, cell.verdict) {
                    (State::Stale, _) => " (stale)",
                    (_, Some(Verdict::Approved)) => " (approved)",
                    (_, Some(Verdict::SentBack)) => " (sent back)",
                    (_, None) => "",
                };
                let gate = (cell.state != State::Stale).then_some(cell.state == State::Passed);
                progress.advance(1).map(|()| Self {
                    name: format!("{}{standing}", cell.piece),
                    gate,
                    ..Self::unchecked(outfit)
                })
            };
            subjects.extend(cells.par_iter().map(subject).collect::<Vec<_>>());
        }
        subjects.into_iter().collect()
    }

    /// A body in each built-in hair style and beard, in each colour by turns. With a `rule`, each
    /// is checked.
    pub(crate) fn hair_styles_on(
        body: &Body,
        rule: Option<&check::Options>,
        progress: &Progress,
    ) -> Result<Vec<Self>> {
        let scalp = Scalp::measure(&[body], &Landmarks::new())?;
        let wearing = |(name, colour): (&str, &HairColour)| {
            let style = Style::built_in(name)?;
            let mut outfit = Outfit::new(body.clone());
            outfit.add(Piece::new(body, style.grow(&scalp)?)?);
            outfit.dye_hair(colour.linear());
            let subject = match rule {
                Some(rule) => Self::checked(outfit, rule, progress)?,
                None => Self::unchecked(outfit),
            };
            Ok(Self { name: style.label().to_owned(), ..subject })
        };
        Style::names().zip(HairColour::ALL.iter().cycle().skip(1)).map(wearing).collect()
    }
}
