//! The gate, from both sides: new hair must fit every head, and a new head the installed hair.

use super::Wearer;
use super::build::{Entry, SetBuild};
use super::record::{Pairing, Record};
use crate::Result;
use crate::formats::read_file;
use crate::wardrobe::{BuiltFit, Refusal, Rule, digest};

const REBUILD: &str = "run `muslin build`";

impl SetBuild<'_> {
    /// A fit for each style on each body, which passes if it does on all that body's heads.
    pub fn verdicts(&self) -> Result<(Vec<BuiltFit>, Vec<Refusal>)> {
        let mut fits: Vec<BuiltFit> = Vec::new();
        let mut refusals = self.refusals.clone();
        for entry in &self.styles {
            for &wearer in self.wearers.iter().filter(|wearer| wearer.wears(self.set, entry.style))
            {
                let refusal = self.inspect(entry, wearer)?;
                let body = &wearer.body.name;
                let piece = entry.style.name();
                match fits.last_mut().filter(|fit| fit.body == *body && fit.piece == piece) {
                    Some(fit) => fit.passed &= refusal.is_none(),
                    None => fits.push(BuiltFit {
                        body: body.clone(),
                        piece: piece.to_owned(),
                        passed: refusal.is_none(),
                        triangles: entry.record.as_ref().map_or(0, |record| record.triangles),
                        rebuilt: entry.rebuilt,
                        over_target: false,
                    }),
                }
                // A head or a scalp that cannot be used is said once, and not again for each style.
                let is_said = |earlier: &Refusal| {
                    refusals.contains(earlier)
                        || !self.refusals.is_empty() && earlier.remedy == REBUILD
                };
                let new = refusal.filter(|refusal| !is_said(refusal));
                refusals.extend(new);
            }
        }
        Ok((fits, refusals))
    }

    pub fn inspect(&self, entry: &Entry, wearer: Wearer) -> Result<Option<Refusal>> {
        let refuse = |rule, cause: &str| Ok(Some(Refusal::new(rule, &entry.path, cause, REBUILD)));
        if let Some(error) = &entry.broken {
            let cause = format!("cannot be grown: {error}");
            return Ok(Some(Refusal::new(Rule::NotBuilt, &entry.path, cause, "mend that")));
        }
        let Ok(file) = read_file(&entry.path) else {
            return refuse(Rule::NotBuilt, "is not built");
        };
        let Some(record) = &entry.record else {
            return refuse(Rule::MissingCheck, "has no readable manifest");
        };
        if digest(file) != record.file_hash {
            return refuse(Rule::ContradictsManifest, "is not the file that its manifest names");
        } else if record.inputs_hash != self.inputs_hash(entry.style) {
            return refuse(Rule::Stale, "is older than its recipe or its scalp");
        }
        let hash = self.check_hash(wearer, entry.style)?;
        match record.heads.iter().find(|head| head.is_of(wearer) && head.inputs_hash == hash) {
            None => refuse(
                Rule::MissingCheck,
                &format!("has not been checked on the head {} as it is now", wearer.head),
            ),
            Some(pairing) => {
                Ok((!pairing.passed).then(|| self.blame(entry, record, wearer, pairing)))
            }
        }
    }

    /// Whichever came later is refused.
    fn blame(&self, entry: &Entry, record: &Record, wearer: Wearer, pairing: &Pairing) -> Refusal {
        let set = self.set.name;
        let style = entry.style.name();
        let head = wearer.head;
        let fault = pairing.worst_spot.as_ref().map_or_else(String::new, |spot| {
            let kind = spot.kind.name().replace('_', " ");
            format!(
                ": {kind} at {}, {:.1} mm, in {} frame {}",
                spot.bone, spot.depth_mm, spot.clip, spot.frame
            )
        });
        if record.installed {
            let cause = format!("does not fit {style}, which is installed in the set {set}{fault}");
            let remedy = "reshape the head, or give it a set of its own";
            Refusal::new(Rule::HeadMisfit, &wearer.source().path, cause, remedy)
        } else {
            let cause = format!("does not fit the head {head}{fault}");
            let remedy = format!(
                "change {style}.toml, or name {head} in [sets.{set}] and delete the set's scalp.json"
            );
            Refusal::new(Rule::HairMisfit, &entry.path, cause, remedy)
        }
    }
}
