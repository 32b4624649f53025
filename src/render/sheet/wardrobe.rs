//! The outfits that a wardrobe, or the kit's hair, puts on a sheet.

use super::Subject;
use crate::assemble::in_each_hair_style;
use crate::outfit::Body;
use crate::wardrobe::{Remarks, State, Status, Wardrobe};
use crate::{Progress, Result, check};

impl Subject {
    /// Each built piece of a wardrobe alone on its body, or on one `body`, with the gate's verdict.
    pub(crate) fn fits_of(
        wardrobe: &Wardrobe,
        body: Option<&str>,
        progress: &Progress,
    ) -> Result<Vec<Self>> {
        let mut subjects = Vec::new();
        for (cell, outfit) in wardrobe.each_fit_alone(body, progress)? {
            let is_stale = cell.state == State::Stale;
            let status =
                if is_stale { Some(Status::Stale) } else { cell.verdict.map(Status::from) };
            let name = match status {
                Some(status) => format!("{} ({})", cell.piece, status.word()),
                None => cell.piece.clone(),
            };
            let gate = cell.check_verdict;
            let remarks = Remarks {
                sign_offs: Vec::from_iter(cell.verdict.is_some().then_some(cell)),
                notes: Vec::new(),
            };
            subjects.push(Self { name, gate, remarks, ..Self::unchecked(outfit) });
        }
        Ok(subjects)
    }

    /// A body in each built-in hair style and beard. With a `rule`, each is checked.
    pub(crate) fn hair_styles_on(
        body: &Body,
        rule: Option<&check::Options>,
        progress: &Progress,
    ) -> Result<Vec<Self>> {
        let mut subjects = Vec::new();
        for (style, outfit) in in_each_hair_style(body)? {
            let subject = match rule {
                Some(rule) => Self::checked(outfit, rule, progress)?,
                None => Self::unchecked(outfit),
            };
            subjects.push(Self { name: style.label().to_owned(), ..subject });
        }
        Ok(subjects)
    }
}
