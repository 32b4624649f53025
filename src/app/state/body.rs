//! Making the body of a plan: its skin, its head, its clips and its brows' colour.

use std::sync::{Arc, OnceLock};

use super::library::Library;
use super::making::stamp;
use super::plan::{BodyKey, Plan};
use crate::formats::{self, Inputs};
use crate::kit::{Drape, Tailor};
use crate::outfit::{Body, Landmarks, Look, Model, Outfit, Piece, Scalp};
use crate::{Error, Result, demo};

/// What is worked out once for a skin, whatever its clips.
struct Skin {
    outfit: Outfit,
    warnings: Vec<String>,
    /// The same body with each other head that it can have.
    heads: Vec<(String, Body)>,
    tailor: OnceLock<Result<Tailor>>,
    scalp: OnceLock<Result<Scalp>>,
}

impl Skin {
    fn new(key: &BodyKey, library: &Library) -> Result<Self> {
        let tailor = OnceLock::new();
        let scalp = OnceLock::new();
        let (outfit, warnings) = match key {
            BodyKey::Demo(name) => (Outfit::new(demo::body(name)?), Vec::new()),
            BodyKey::File(path) => {
                let loose = library.file(path)?;
                let skin: &Model =
                    loose.undressed.as_ref().map_or(&loose.model, |undressed| &undressed.body);
                let mut loaded =
                    Inputs::default().assemble(skin.clone(), Vec::new(), &[], false)?;
                loaded
                    .warnings
                    .extend(loose.undressed.as_ref().and_then(|undressed| undressed.guess.clone()));
                (loaded.outfit, loaded.warnings)
            }
            BodyKey::Stored(name) => {
                let wardrobe = &library.stock()?.wardrobe;
                let (outfit, warnings) = wardrobe.load_body(wardrobe.body(name)?)?;
                tailor.get_or_init(|| wardrobe.tailor(outfit.body()));
                (outfit, warnings)
            }
        };
        let with_head = |name: String| {
            if let BodyKey::Stored(body) = key {
                let look = Look { head: Some(name.clone()), body: body.clone(), ..Look::default() };
                return Ok((
                    name,
                    Body::clone(library.stock()?.wardrobe.dress(&look)?.outfit.body()),
                ));
            }
            let head = formats::read_bytes(&name, &demo::head_glb(&name)?)?;
            Ok((name, outfit.body().with_head(&head)?))
        };
        let heads = library.heads(key).into_iter().map(with_head).collect::<Result<_>>()?;
        Ok(Self { outfit, warnings, heads, tailor, scalp })
    }
}

pub(in crate::app) struct MadeBody {
    /// Of the skin alone: other clips, or another head, leave every piece as it is.
    pub skin_stamp: u64,
    pub stamp: u64,
    /// With its own head, and no clips but those that come with it.
    pub bare: Arc<Body>,
    /// As the plan has it, with nothing on.
    pub naked: Outfit,
    pub warnings: Vec<String>,
    skin: Arc<Skin>,
}

impl MadeBody {
    pub(super) fn new(plan: &Plan, key: &BodyKey, library: &Library) -> Result<Arc<Self>> {
        let version = match key {
            BodyKey::Demo(_) => 0,
            BodyKey::File(path) => library.file(path)?.version,
            BodyKey::Stored(_) => library.stock()?.version,
        };
        let clip_files =
            plan.clip_files.iter().map(|path| library.file(path)).collect::<Result<Vec<_>>>()?;
        let skin_stamp = stamp((key, version));
        let versions: Vec<u64> = clip_files.iter().map(|loose| loose.version).collect();
        let stamp = stamp((skin_stamp, versions, &plan.head, plan.dye()));
        let skin = match &plan.made_body {
            Some(made) if made.stamp == stamp => return Ok(made.clone()),
            Some(made) if made.skin_stamp == skin_stamp => made.skin.clone(),
            _ => Arc::new(Skin::new(key, library)?),
        };

        let bare = skin.outfit.body().clone();
        let mut naked = skin.outfit.clone();
        let mut warnings = skin.warnings.clone();
        let mut body = skin
            .heads
            .iter()
            .find(|head| Some(&head.0) == plan.head.as_ref())
            .map_or(&*bare, |head| &head.1)
            .clone();
        for loose in clip_files {
            // Clips stay open from body to body, so those of another rig are no error.
            warnings.extend(
                body.add_clips(&loose.model).unwrap_or_else(|error| vec![error.to_string()]),
            );
        }
        naked.set_clips_from(body);
        plan.dye().into_iter().for_each(|colour| naked.dye_hair(colour.linear()));
        Ok(Arc::new(Self { skin_stamp, stamp, bare, naked, warnings, skin }))
    }

    pub(super) fn body(&self) -> &Arc<Body> {
        self.naked.body()
    }

    pub(super) fn tailor(&self) -> Result<&Tailor> {
        self.skin.tailor.get_or_init(|| Tailor::new(&self.bare)).as_ref().map_err(Error::clone)
    }

    /// One scalp for all the body's heads, so that they share their hair.
    pub(super) fn scalp(&self) -> Result<&Scalp> {
        let heads: Vec<&Body> = std::iter::once(&*self.bare)
            .chain(self.skin.heads.iter().map(|head| &head.1))
            .collect();
        self.skin
            .scalp
            .get_or_init(|| Scalp::measure(&heads, &Landmarks::new()))
            .as_ref()
            .map_err(Error::clone)
    }

    pub(super) fn draped(&self, piece: Piece, drape: Option<Drape>) -> Result<Piece> {
        match drape {
            Some(drape) => Piece::new(self.body(), self.tailor()?.drape(&piece, drape)),
            None => Ok(piece),
        }
    }
}
