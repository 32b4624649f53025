//! A character's pieces, by name.

use glam::{Vec3, Vec4};

use crate::{Error, Result};

/// The first byte of a packed look.
const PACKING_VERSION: u8 = 1;
// The flags in the low half of a packed look's second byte.
const HAS_HEAD: u8 = 1;
const HAS_TINT: u8 = 2;
const IS_DEAD: u8 = 4;

/// What a corpse's skin is washed with, in linear colour, and how strongly.
const PALLOR: Vec4 = Vec4::new(0.36, 0.40, 0.42, 0.7);

/// A body and what it wears.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Look {
    /// The stem of the look's file. It is not packed.
    pub name: String,
    /// The body's name.
    pub body: String,
    /// The name of another head for the body.
    pub head: Option<String>,
    /// The pieces' names, in the order they are put on.
    pub wears: Vec<String>,
    /// A [`Hairdo`](super::Hairdo) as text, such as `part/black/moustache`.
    pub hair: Option<String>,
    /// An sRGB colour that washes the skin, and how strongly.
    pub tint: Option<[u8; 4]>,
    /// Whether the skin has a corpse's pallor.
    pub dead: bool,
}

impl Look {
    /// A body in these pieces.
    pub fn new(
        body: impl Into<String>,
        wears: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let wears = wears.into_iter().map(Into::into).collect();
        Self { body: body.into(), wears, ..Self::default() }
    }

    /// The linear colour that the skin is mixed toward, and in `w` how far: the tint, and then the
    /// pallor. Nothing worn is washed.
    pub fn wash(&self) -> Vec4 {
        let [red, green, blue, strength] = self.tint.unwrap_or_default();
        let tint = Vec3::from([red, green, blue].map(linear_from_srgb))
            .extend(f32::from(strength) / 255.0);
        let pallor = if self.dead { PALLOR } else { return tint };
        let strength = 1.0 - (1.0 - tint.w) * (1.0 - pallor.w);
        let mixed = (tint.truncate() * tint.w).lerp(pallor.truncate(), pallor.w);
        (mixed / strength).extend(strength)
    }

    /// A few bytes for a game to send or save: 6, and 3 more for each name beyond the body's. Names
    /// are hashed and not numbered, so the bytes stay good as a wardrobe grows.
    pub fn pack(&self) -> Result<Vec<u8>> {
        let hair: Vec<&str> = self.hair.iter().flat_map(|hair| hair.split('/')).collect();
        let (Ok(worn), Ok(hair_words @ ..16)) =
            (u8::try_from(self.wears.len()), u8::try_from(hair.len()))
        else {
            return Err(Error::input("a look packs at most 255 pieces and 15 words of hair"));
        };
        let flag_if = |is_set: bool, flag: u8| if is_set { flag } else { 0 };
        let flags = flag_if(self.head.is_some(), HAS_HEAD)
            | flag_if(self.tint.is_some(), HAS_TINT)
            | flag_if(self.dead, IS_DEAD);
        let names = [&self.body].into_iter().chain(&self.head).chain(&self.wears);

        // Three bytes of header, three for each name, and then the tint if there is one.
        let mut bytes = vec![PACKING_VERSION, hair_words << 4 | flags, worn];
        bytes.extend(names.map(String::as_str).chain(hair).flat_map(id));
        bytes.extend(self.tint.iter().flatten());
        Ok(bytes)
    }

    /// The look that was packed, given every name that it could hold: bodies, heads, pieces and
    /// the words of hair.
    pub fn unpack(bytes: &[u8], names: &[impl AsRef<str>]) -> Result<Self> {
        let damaged = || Error::input("the packed look is damaged");
        let &[packing, flags, worn, ref rest @ ..] = bytes else { return Err(damaged()) };
        if packing > PACKING_VERSION {
            return Err(Error::input("the look was packed by a newer Muslin"));
        }
        let has = |flag: u8| flags & flag != 0;
        let count = 1 + usize::from(has(HAS_HEAD)) + usize::from(worn) + usize::from(flags >> 4);
        let (ids, tint) = rest.split_at_checked(3 * count).ok_or_else(damaged)?;
        if packing == 0 || tint.len() != if has(HAS_TINT) { 4 } else { 0 } {
            return Err(damaged());
        }
        let found: Result<Vec<String>> = ids.chunks(3).map(|id| name_of(id, names)).collect();
        let mut found = found?.into_iter();
        let body = found.next().unwrap_or_default();
        let head = if has(HAS_HEAD) { found.next() } else { None };
        let wears = found.by_ref().take(worn.into()).collect();
        let hair = found.reduce(|all, word| format!("{all}/{word}"));
        let tint = tint.try_into().ok();
        let dead = has(IS_DEAD);
        Ok(Self { name: String::new(), body, head, wears, hair, tint, dead })
    }
}

/// The low three bytes of the 32-bit FNV-1a hash of the name in lower case, which is a few lines in
/// any game's language.
fn id(name: &str) -> [u8; 3] {
    let step = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    let [id @ .., _] = name.trim().to_lowercase().bytes().fold(0x811c_9dc5, step).to_le_bytes();
    id
}

/// The one name whose [`id`] is `wanted`.
fn name_of(wanted: &[u8], names: &[impl AsRef<str>]) -> Result<String> {
    let mut found = names.iter().map(AsRef::as_ref).filter(|name| id(name) == wanted);
    let first =
        found.next().ok_or_else(|| Error::input("the look names something unknown here"))?;
    match found.find(|other| other.to_lowercase() != first.to_lowercase()) {
        Some(other) => {
            Err(Error::input(format!("\"{first}\" and \"{other}\" pack alike; rename one")))
        }
        None => Ok(first.to_owned()),
    }
}

/// Converts one channel of an sRGB colour to linear light, from 0 to 1.
pub(crate) fn linear_from_srgb(byte: u8) -> f32 {
    match f32::from(byte) / 255.0 {
        dark if dark <= 0.04045 => dark / 12.92,
        light => ((light + 0.055) / 1.055).powf(2.4),
    }
}

/// The reverse of [`linear_from_srgb`], to the nearest byte.
pub(crate) fn srgb_from_linear(linear: f32) -> u8 {
    let error = |byte: u8| (linear_from_srgb(byte) - linear).abs();
    (0..=u8::MAX).min_by(|&a, &b| error(a).total_cmp(&error(b))).unwrap_or_default()
}
