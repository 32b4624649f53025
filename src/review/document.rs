//! Everything that a reviewer has chosen, as plain data that can be compared, undone and saved.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Vec4;

use super::ids::{BodyId, FileRole, PieceId, PieceOnBody};
use crate::assemble::{BodySettings, ClipPicks, PieceSettings, RuleSettings};
use crate::check::{Accepted, Spot};
use crate::findings::Note;
use crate::fit::Stroke;
use crate::outfit::{HairColour, HandPose};

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Document {
    /// The folder of the open wardrobe.
    pub wardrobe: Option<PathBuf>,
    /// The loose files that are open, whether or not they are in use.
    pub files: BTreeMap<PathBuf, FileRole>,

    pub body: Option<BodyId>,
    /// How each loose body's file is read, and the bone map of any other loose file. A file with no entry
    /// has the default settings.
    pub body_settings: BTreeMap<PathBuf, BodySettings>,
    /// Another head for the body, by name.
    pub head: Option<String>,
    /// With none, hair and brows keep the colour that they come in.
    pub hair_colour: Option<HairColour>,
    /// The linear colour that the skin is washed with, and in `w` how strongly.
    pub tint: Vec4,

    /// Loose files whose clips are added to the body's own, in order.
    pub clip_files: Vec<PathBuf>,
    pub clip_picks: ClipPicks,
    /// Poses that were made by hand, by name. Each is a clip of one frame.
    pub poses: BTreeMap<String, HandPose>,

    /// The pieces that were put on, in order. A dressed body's own parts are not listed: they are
    /// worn unless they are in `parts_off`, so a mesh that its artist adds or renames is checked too.
    pub worn: Vec<PieceId>,
    pub parts_off: BTreeSet<PieceId>,
    /// Each piece's settings, which are kept when it comes off.
    pub settings: BTreeMap<PieceId, PieceSettings>,
    /// The fit that each brought piece wears on each body.
    pub fits: BTreeMap<PieceOnBody, Arc<Fit>>,
    /// Grown and wardrobe pieces are fitted without being asked, but for these. Revert adds a
    /// piece, and a change to its settings takes it out again.
    pub auto_fit_paused: BTreeSet<PieceId>,

    /// Changes to the wardrobe's rule, or with no wardrobe to the default rule.
    pub rule: RuleSettings,
    /// The spots accepted on each piece, with ids that lack the piece's name, since that can change
    /// with what else is worn. Those on a wardrobe's own pieces are in its `reviews.toml` instead.
    pub accepted: BTreeMap<PieceOnBody, Vec<Accepted>>,
    /// Those on a wardrobe's own bodies are in its `reviews.toml` instead.
    pub notes: Vec<Note>,
}

/// A fit that the reviewer asked for. It holds the question and not the answer: a fit always gives
/// the same shape from the same inputs, so the shape is made again whenever it is not in the cache.
#[derive(Debug, PartialEq)]
pub(crate) struct Fit {
    /// The pieces that were fitted together.
    pub pieces: Vec<PieceId>,
    /// The review at that moment, with those pieces unfitted. Clips, rules and company that come
    /// later are checked against the fit, and do not change it.
    pub made_in: Document,
    /// For each piece whose sliders have moved since it was fitted, that fit, which this one starts from.
    pub starts: BTreeMap<PieceId, Arc<Fit>>,
}

// No setting is ever NaN. With `Eq`, two `Arc`s of one fit compare by address, and not through every
// earlier fit.
impl Eq for Fit {}

impl Document {
    /// Whether a piece is worn, supposing that it exists.
    pub fn wears(&self, piece: &PieceId) -> bool {
        match piece {
            PieceId::Part { file, .. } => {
                self.body_file() == Some(file)
                    && self.is_dressed()
                    && !self.parts_off.contains(piece)
            }
            _ => self.worn.contains(piece),
        }
    }

    pub fn body_file(&self) -> Option<&Path> {
        self.body.as_ref()?.file()
    }

    /// Whether the body's file is to be taken apart into skin and pieces.
    pub fn is_dressed(&self) -> bool {
        self.body_file().is_some_and(|file| self.files.get(file) == Some(&FileRole::Dressed))
    }

    pub fn settings_of(&self, piece: &PieceId) -> PieceSettings {
        self.settings.get(piece).cloned().unwrap_or_default()
    }

    pub fn settings_of_body(&self, file: &Path) -> BodySettings {
        self.body_settings.get(file).cloned().unwrap_or_default()
    }

    /// A piece's fit on the body that is chosen.
    pub fn fit_of(&self, piece: &PieceId) -> Option<&Arc<Fit>> {
        self.fits.get(&self.on_body(piece)?)
    }

    pub fn on_body(&self, piece: &PieceId) -> Option<PieceOnBody> {
        Some(PieceOnBody { body: self.body.clone()?, piece: piece.clone() })
    }

    /// Every fit that any piece wears, each after the fits that its company wore.
    pub fn all_fits(&self) -> Vec<Arc<Fit>> {
        in_making_order(self.fits.values())
    }

    /// As [`all_fits`](Self::all_fits), but only for the pieces worn on the body that is chosen.
    pub fn fits_in_use(&self) -> Vec<Arc<Fit>> {
        in_making_order(self.fits.iter().filter(|(key, _)| self.is_in_use(key)).map(|(_, fit)| fit))
    }

    fn is_in_use(&self, key: &PieceOnBody) -> bool {
        self.body.as_ref() == Some(&key.body) && self.wears(&key.piece)
    }

    /// Every loose file that the document names, those that only its fits still use included.
    pub fn paths(&self) -> BTreeSet<PathBuf> {
        let fits = self.all_fits();
        let mut paths = BTreeSet::new();
        for document in std::iter::once(self).chain(fits.iter().map(|fit| &fit.made_in)) {
            paths.extend(document.files.keys().cloned());
            paths.extend(document.settings.values().flat_map(PieceSettings::paths).cloned());
        }
        paths
    }

    /// The roles that follow from how files are used.
    pub fn implied_roles(&self) -> BTreeMap<PathBuf, FileRole> {
        let clips = self.clip_files.iter().map(|file| (file.clone(), FileRole::Clips));
        let pieces = self.worn.iter().filter_map(PieceId::file);
        let pieces = pieces.map(|file| (file.to_owned(), FileRole::Piece));
        let body = self.body_file().map(|file| (file.to_owned(), FileRole::Body));
        clips.chain(pieces).chain(body).collect()
    }

    /// Puts a piece on last, and takes nothing off.
    pub fn put_on(&mut self, piece: PieceId) {
        self.take_off(&piece);
        match piece {
            PieceId::Part { .. } => _ = self.parts_off.remove(&piece),
            _ => self.worn.push(piece),
        }
    }

    pub fn take_off(&mut self, piece: &PieceId) {
        match piece {
            PieceId::Part { .. } => _ = self.parts_off.insert(piece.clone()),
            _ => self.worn.retain(|worn| worn != piece),
        }
    }

    /// What was put on stays on.
    pub fn change_body(&mut self, body: BodyId) {
        if self.body.as_ref() != Some(&body) {
            self.body = Some(body);
            self.head = None;
        }
    }

    pub fn change_settings(&mut self, piece: &PieceId, change: impl FnOnce(&mut PieceSettings)) {
        change(self.settings.entry(piece.clone()).or_default());
        self.auto_fit_paused.remove(piece);
    }

    /// A piece's strokes, to change. That does not start a fit which was paused.
    pub fn strokes_mut(&mut self, piece: &PieceId) -> &mut Vec<Stroke> {
        &mut self.settings.entry(piece.clone()).or_default().strokes
    }

    /// Asks for some brought pieces to be fitted together, from their unfitted selves.
    pub fn add_fit(&mut self, pieces: Vec<PieceId>) {
        self.add_fit_from(pieces, BTreeMap::new());
    }

    fn add_fit_from(&mut self, pieces: Vec<PieceId>, starts: BTreeMap<PieceId, Arc<Fit>>) {
        let fit = Arc::new(Fit { made_in: self.for_fitting(&pieces), pieces, starts });
        for piece in &fit.pieces {
            self.fits.extend(self.on_body(piece).map(|key| (key, fit.clone())));
        }
    }

    pub fn remove_fit(&mut self, piece: &PieceId) {
        if let Some(key) = self.on_body(piece) {
            self.fits.remove(&key);
        }
    }

    /// Only what bears on a fit of these pieces now.
    pub(super) fn for_fitting(&self, pieces: &[PieceId]) -> Self {
        let mut kept = Self { hair_colour: None, tint: Vec4::ZERO, ..self.clone() };
        kept.accepted.clear();
        kept.notes.clear();
        for (_, settings) in kept.settings.iter_mut().filter(|(piece, _)| pieces.contains(piece)) {
            *settings = settings.under_strokes();
        }
        kept.parts_off.retain(|part| part.file() == self.body_file());
        kept.settings.retain(|piece, own| self.wears(piece) && *own != PieceSettings::default());
        kept.auto_fit_paused.retain(|piece| self.wears(piece));
        kept.fits.retain(|key, _| self.is_in_use(key) && !pieces.contains(&key.piece));
        let old_bodies: Vec<PathBuf> =
            kept.settings.values().filter_map(|settings| settings.from.clone()).collect();
        kept.files = self.implied_roles();
        kept.body_settings
            .retain(|file, _| kept.files.contains_key(file) || old_bodies.contains(file));
        if let Some(file) = self.body_file().filter(|_| self.is_dressed()) {
            kept.files.insert(file.to_owned(), FileRole::Dressed);
        }
        kept
    }

    /// Takes a spot on a piece as intended, in place of any earlier acceptance of it.
    pub fn accept(&mut self, piece: &PieceId, spot: &Spot, body_scale: f32) {
        self.withdraw(piece, spot, body_scale);
        let mut accepted = spot.accept();
        accepted.id = spot.id.strip_prefix(&format!("{}:", spot.piece)).unwrap_or(&spot.id).into();
        if let Some(key) = self.on_body(piece) {
            self.accepted.entry(key).or_default().push(accepted);
        }
    }

    pub fn withdraw(&mut self, piece: &PieceId, spot: &Spot, body_scale: f32) {
        if let Some(list) = self.on_body(piece).and_then(|key| self.accepted.get_mut(&key)) {
            list.retain(|accepted| !on_piece_named(accepted, &spot.piece).is_at(spot, body_scale));
        }
    }

    /// The spots accepted on a piece on the chosen body, as the check names them when the piece is
    /// worn under this `name`.
    pub fn accepted_on(&self, piece: &PieceId, name: &str) -> Vec<Accepted> {
        let list = self.on_body(piece).and_then(|key| self.accepted.get(&key));
        list.into_iter().flatten().map(|accepted| on_piece_named(accepted, name)).collect()
    }

    /// Opens a file in a role, or gives an open file another, and puts it to use.
    pub fn use_file(&mut self, file: &Path, role: FileRole) {
        if self.files.insert(file.to_owned(), role).is_some_and(|old| old != role) {
            self.stop_using(file);
        }
        match role {
            FileRole::Body | FileRole::Dressed => {
                self.change_body(BodyId::File(file.to_owned()));
                self.parts_off.retain(|part| part.file() != Some(file));
            }
            FileRole::Piece if self.worn.contains(&PieceId::File(file.to_owned())) => {}
            FileRole::Piece => self.worn.push(PieceId::File(file.to_owned())),
            FileRole::Clips if self.clip_files.iter().any(|known| known == file) => {}
            FileRole::Clips => self.clip_files.push(file.to_owned()),
        }
    }

    /// Closes a file, with every choice that was made about it.
    pub fn close_file(&mut self, file: &Path) {
        self.stop_using(file);
        self.files.remove(file);
        self.body_settings.remove(file);
        let is_kept = |piece: &PieceId| piece.file() != Some(file);
        let is_kept_on_body =
            |key: &PieceOnBody| is_kept(&key.piece) && key.body.file() != Some(file);
        self.parts_off.retain(is_kept);
        self.settings.retain(|piece, _| is_kept(piece));
        self.auto_fit_paused.retain(is_kept);
        self.fits.retain(|key, _| is_kept_on_body(key));
        self.accepted.retain(|key, _| is_kept_on_body(key));
    }

    fn stop_using(&mut self, file: &Path) {
        self.body.take_if(|body| body.file() == Some(file));
        self.clip_files.retain(|clips| clips != file);
        self.worn.retain(|piece| piece.file() != Some(file));
    }

    /// Makes a recipe's file stand for the built-in recipe that it was saved from.
    pub fn replace_piece(&mut self, old: &PieceId, file: &Path) {
        let new = PieceId::File(file.to_owned());
        self.files.insert(file.to_owned(), FileRole::Piece);
        if self.worn.contains(old) {
            self.worn.retain(|worn| *worn != new);
        }
        for worn in self.worn.iter_mut().filter(|worn| *worn == old) {
            worn.clone_from(&new);
        }
        if let Some(settings) = self.settings.remove(old) {
            self.settings.insert(new.clone(), settings);
        }
        if self.auto_fit_paused.remove(old) {
            self.auto_fit_paused.insert(new.clone());
        }
        let moved: Vec<_> = self.accepted.extract_if(.., |key, _| key.piece == *old).collect();
        for (key, spots) in moved {
            self.accepted.insert(PieceOnBody { piece: new.clone(), ..key }, spots);
        }
    }

    /// Restores what must hold after any change. Entries that say nothing are dropped, so that equal
    /// choices make equal documents. A worn piece whose fit was made from other settings than it has
    /// now is fitted again, since the reviewer asked for it to be fitted and has not said otherwise.
    pub fn tidy(&mut self) {
        self.settings.retain(|_, settings| *settings != PieceSettings::default());
        self.body_settings.retain(|_, settings| *settings != BodySettings::default());
        self.accepted.retain(|_, spots| !spots.is_empty());

        let mut outdated_groups = Vec::new();
        for fit in self.fits_in_use() {
            let is_outdated = |piece: &&PieceId| {
                let wears_it = self.fit_of(piece).is_some_and(|worn| Arc::ptr_eq(worn, &fit));
                wears_it
                    && self.wears(piece)
                    && !self.prepares_as(&fit.made_in, piece, PieceSettings::under_strokes)
            };
            let pieces: Vec<PieceId> = fit.pieces.iter().filter(is_outdated).cloned().collect();
            outdated_groups.push((pieces, fit));
        }
        for piece in outdated_groups.iter().flat_map(|(pieces, _)| pieces) {
            self.remove_fit(piece);
        }

        // A slid piece starts from the fit that was asked for, and not from the last step of the drag, so
        // that its shape does not depend on the way that the slider went.
        for (mut pieces, fit) in outdated_groups {
            let mut starts = BTreeMap::new();
            pieces.retain(|piece| {
                let start = fit.starts.get(piece).unwrap_or(&fit);
                if self.prepares_as(&start.made_in, piece, PieceSettings::under_strokes) {
                    self.fits.extend(self.on_body(piece).map(|key| (key, start.clone())));
                    return false;
                }
                if self.prepares_as(&start.made_in, piece, PieceSettings::unshaped) {
                    starts.insert(piece.clone(), start.clone());
                }
                true
            });
            if !pieces.is_empty() {
                self.add_fit_from(pieces, starts);
            }
        }
    }

    /// Whether two documents with one body read that body, and prepare a piece on it, alike. Only
    /// the `part` of its settings is compared.
    fn prepares_as(
        &self,
        other: &Self,
        piece: &PieceId,
        part: fn(&PieceSettings) -> PieceSettings,
    ) -> bool {
        let settings = self.settings_of(piece);
        let mut files =
            self.body_file().into_iter().chain(settings.from.as_deref()).chain(piece.file());
        part(&settings) == part(&other.settings_of(piece))
            && self.is_dressed() == other.is_dressed()
            && files.all(|file| self.settings_of_body(file) == other.settings_of_body(file))
    }
}

fn on_piece_named(accepted: &Accepted, name: &str) -> Accepted {
    Accepted { id: format!("{name}:{}", accepted.id), ..accepted.clone() }
}

/// Some fits and all that they start from or their company wore, each once and after those that it needs.
fn in_making_order<'a>(fits: impl Iterator<Item = &'a Arc<Fit>>) -> Vec<Arc<Fit>> {
    fn visit(fit: &Arc<Fit>, order: &mut Vec<Arc<Fit>>) {
        if !order.iter().any(|known| Arc::ptr_eq(known, fit)) {
            for earlier in fit.starts.values().chain(fit.made_in.fits.values()) {
                visit(earlier, order);
            }
            order.push(fit.clone());
        }
    }
    let mut order = Vec::new();
    for fit in fits {
        visit(fit, &mut order);
    }
    order
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub fn piece(name: &str) -> PieceId {
        PieceId::File(Path::new("/art").join(name))
    }

    /// A body in a vest and boots, with the boots fitted over the fitted vest.
    pub fn two_fits() -> Document {
        let mut document = Document::default();
        document.use_file(Path::new("/art/body.glb"), FileRole::Body);
        for name in ["vest.glb", "boots.glb"] {
            document.use_file(piece(name).file().unwrap(), FileRole::Piece);
        }
        document.add_fit(vec![piece("vest.glb")]);
        document.add_fit(vec![piece("boots.glb")]);
        document
    }

    #[test]
    fn a_fit_outlasts_new_clips_a_new_rule_and_the_closing_of_its_company() {
        let mut document = two_fits();
        let boots = document.fit_of(&piece("boots.glb")).unwrap().clone();
        document.use_file(Path::new("/art/run.glb"), FileRole::Clips);
        document.rule.limit_mm = Some(2.0);
        document.close_file(Path::new("/art/vest.glb"));
        document.tidy();
        assert!(Arc::ptr_eq(document.fit_of(&piece("boots.glb")).unwrap(), &boots));
        assert!(document.paths().contains(Path::new("/art/vest.glb")));
    }

    #[test]
    fn a_slid_piece_starts_from_the_fit_that_was_asked_for_and_goes_back_to_it() {
        let mut document = two_fits();
        let vest = piece("vest.glb");
        let asked_for = document.fit_of(&vest).unwrap().clone();
        for ease in [3.0, 9.0] {
            document.change_settings(&vest, |settings| settings.ease = Some(ease));
            document.tidy();
            assert!(Arc::ptr_eq(&document.fit_of(&vest).unwrap().starts[&vest], &asked_for));
        }
        let mut capped = document.clone();
        capped.change_settings(&vest, |settings| settings.cap = Some(5.0));
        capped.tidy();
        assert!(capped.fit_of(&vest).unwrap().starts.is_empty());

        document.change_settings(&vest, |settings| settings.ease = None);
        document.tidy();
        assert!(Arc::ptr_eq(document.fit_of(&vest).unwrap(), &asked_for));
    }

    #[test]
    fn a_change_to_a_fitted_piece_asks_for_its_fit_again_and_leaves_the_others() {
        let mut document = two_fits();
        let boots = document.fit_of(&piece("boots.glb")).unwrap().clone();
        document.change_settings(&piece("vest.glb"), |settings| settings.span = Some(1.0));
        document.tidy();
        let vest = document.fit_of(&piece("vest.glb")).unwrap();
        assert_eq!(vest.made_in.settings_of(&piece("vest.glb")).span, Some(1.0));
        assert!(Arc::ptr_eq(vest.made_in.fit_of(&piece("boots.glb")).unwrap(), &boots));
        assert!(Arc::ptr_eq(document.fit_of(&piece("boots.glb")).unwrap(), &boots));
    }
}
