//! A set's scalp, and the heads and hair that the window shows without a build.

use super::Set;
use crate::fingerprint::{ContentHash, Fingerprint};
use crate::formats::{self, hash_files, read_file, unknown};
use crate::kit::hair::Style;
use crate::outfit::{Body, Model, Scalp};
use crate::wardrobe::{BodySource, Wardrobe};
use crate::{Error, Result};

impl Wardrobe {
    /// Measures a set's scalp from the heads that its `[sets]` row names.
    pub(super) fn measure_scalp(&self, set: Set) -> Result<Scalp> {
        let bare = set.owner.read()?.body;
        let names = &set.owner.settings.sets[set.name].heads;
        let wearers = names.iter().filter_map(|head| self.wearer(set.owner, head));
        let heads: Vec<Body> = wearers.map(|wearer| wearer.on(&bare)).collect::<Result<_>>()?;
        Scalp::measure(&heads.iter().collect::<Vec<_>>(), &set.owner.settings.scalp)
    }

    /// A set's stored scalp or, before its first build, the one that the build will store.
    pub(super) fn scalp_of(&self, set: Set) -> Result<Scalp> {
        let path = self.scalp_path(set);
        let text = if path.exists() {
            String::from_utf8_lossy(&read_file(&path)?).into_owned()
        } else {
            self.measure_scalp(set)?.to_json()
        };
        Scalp::from_json(&path, &text)
    }

    /// A style as a build grows it for one head, or none if that head wears no set with it. With
    /// no head named it is the body's own.
    pub(crate) fn grow_style(
        &self,
        body: &BodySource,
        head: Option<&str>,
        style: &Style,
    ) -> Result<Option<Model>> {
        let wearer = self.wearer(body, head.unwrap_or(&body.name));
        let set = wearer.and_then(|wearer| self.sets().find(|&set| wearer.wears(set, style)));
        set.map(|set| style.grow(&self.scalp_of(set)?)).transpose()
    }

    /// The model of one of a body's heads, or none for its own.
    pub(crate) fn read_head(&self, body: &BodySource, head: &str) -> Result<Option<Model>> {
        let wearer = self.wearer(body, head);
        let wearer = wearer.ok_or_else(|| Error::input(unknown("head", head, self.heads(body))))?;
        wearer.file.map(|file| formats::read(&file.path)).transpose()
    }

    /// The hash of all that the two functions above read, but for the bodies and the styles.
    pub(in crate::wardrobe) fn hair_sources_hash(&self) -> ContentHash {
        // A head that cannot be read has no hash, and fails only for whoever wears it.
        let heads: Vec<_> = self.hair.heads.values().map(|file| file.hash().ok()).collect();
        let mut files: Vec<_> = self.sets().map(|set| self.scalp_path(set)).collect();
        files.extend(self.bodies.iter().map(|body| body.path().with_extension("toml")));
        Fingerprint::new("hair").field("heads", heads).field("files", hash_files(&files)).finish()
    }
}
