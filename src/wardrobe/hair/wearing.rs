//! Putting a look's head and hair on.

use super::Wearer;
use super::build::SetBuild;
use crate::formats::{self, same_name, unknown};
use crate::kit::hair::Style;
use crate::outfit::{HairColour, Hairdo, Look, Outfit, Piece};
use crate::wardrobe::reviews::Reviews;
use crate::wardrobe::{BodySource, Refusal, Rule, Wardrobe};
use crate::{Error, Result};

/// A look, with its words for hair turned into pieces.
pub(in crate::wardrobe) struct ResolvedLook<'a> {
    /// What is fitted to the body, brought hair included.
    pub wears: Vec<String>,
    wearer: Wearer<'a>,
    styles: Vec<&'a Style>,
    colour: Option<HairColour>,
    /// What the look names that is only for other bodies or heads.
    left_off: Vec<String>,
}

impl Wardrobe {
    /// Fails if the look names a head, a style or a colour that the wardrobe has nowhere.
    pub(in crate::wardrobe) fn resolve_look<'a>(
        &'a self,
        body: &'a BodySource,
        look: &Look,
    ) -> Result<ResolvedLook<'a>> {
        let own = Wearer { body, head: &body.name, file: None };
        let mut left_off = Vec::new();
        let head = look.head.as_deref().unwrap_or(own.head);
        let wearer = self.wearer(body, head);
        if wearer.is_none() {
            let known = || self.hair.heads.keys().chain(self.bodies.iter().map(|body| &body.name));
            if !known().any(|name| same_name(name, head)) {
                return Err(Error::input(unknown("head", head, known())));
            }
            left_off.push(format!("{head} is not among the heads of {}", body.name));
        }
        let wearer = wearer.unwrap_or(own);

        let hairdo = match look.hair.as_deref() {
            Some(text) if same_name(text.trim(), "auto") => {
                let offered = |slot| self.hair_names(slot, |style| wearer.set_for(style).is_some());
                Some(Hairdo::auto(&look.name, &offered("hair"), &offered("beard")))
            }
            text => text.map(str::parse::<Hairdo>).transpose()?,
        };
        let mut names = look.wears.clone();
        for (slot, word) in hairdo.iter().flat_map(|it| [("hair", &it.style), ("beard", &it.beard)])
        {
            let (known, Some(word)) = (self.hair_names(slot, |_| true), word) else { continue };
            let is_it =
                |name: &&&str| same_name(name, word) || same_name(name, &format!("{slot}_{word}"));
            let short = known.iter().map(|name| name.trim_start_matches(&format!("{slot}_")));
            let name =
                known.iter().find(is_it).ok_or_else(|| Error::input(unknown(slot, word, short)))?;
            names.push((*name).to_owned());
        }

        let mut wears = Vec::new();
        let mut styles = Vec::new();
        for name in names {
            match self.styles().iter().find(|style| same_name(style.name(), &name)) {
                None => wears.push(name),
                Some(style) if wearer.set_for(style).is_some() => styles.push(style),
                Some(_) => {
                    left_off.push(format!("the head {} wears no set with {name}", wearer.head))
                }
            }
        }
        Ok(ResolvedLook { wears, wearer, styles, colour: hairdo.map(|it| it.colour), left_off })
    }

    /// The styles that are `offered` for a slot, and the brought pieces in it.
    fn hair_names(&self, slot: &str, offered: impl Fn(&Style) -> bool) -> Vec<&str> {
        let grown =
            self.styles().iter().filter(|style| style.place().slot == slot && offered(style));
        let brought =
            self.pieces.iter().filter(|piece| piece.places.iter().any(|it| it.slot == slot));
        grown.map(Style::name).chain(brought.map(|piece| piece.name.as_str())).collect()
    }

    /// Puts the head and the grown hair on a dressed body, and returns any warnings. Any body can
    /// be put in any look, so what is for other bodies is left off.
    pub(in crate::wardrobe) fn apply_hair(
        &self,
        resolved: ResolvedLook,
        outfit: &mut Outfit,
        reviews: &Reviews,
    ) -> Result<Vec<String>> {
        let ResolvedLook { wearer, styles, colour, left_off: mut warnings, .. } = resolved;
        if let Some(file) = wearer.file {
            outfit.swap_head(&formats::read(&file.path)?)?;
        }
        for set in self.sets().filter(|&set| styles.iter().any(|style| wearer.wears(set, style))) {
            let build = SetBuild::new(self, set, reviews)?;
            for style in styles.iter().filter(|style| wearer.wears(set, style)) {
                let Some(entry) = build.styles.iter().find(|it| it.style.name() == style.name())
                else {
                    continue;
                };
                match build.inspect(entry, wearer)? {
                    Some(refusal) if refusal.rule == Rule::NotBuilt => {
                        return Err(Error::input(refusal));
                    }
                    refusal => warnings.extend(refusal.map(|it| it.to_string())),
                }
                outfit.put_on(Piece::new(outfit.body(), formats::read(&entry.path)?)?);
            }
        }
        colour.into_iter().for_each(|colour| outfit.dye_hair(colour.linear()));
        Ok(warnings)
    }

    /// A look's own body must have the head and the hair that it names.
    pub(super) fn refuse_hairdo(&self, look: &Look) -> Option<Refusal> {
        let body = self.body(&look.body).ok()?;
        let file = self.look_path(look);
        match self.resolve_look(body, look) {
            Err(error) => Some(Refusal::new(
                Rule::LookUnbuilt,
                &file,
                error,
                "correct it, or add what it names",
            )),
            Ok(resolved) => resolved.left_off.first().map(|cause| {
                let remedy = format!(
                    "take it off, or give it a row under [heads] in bodies/{}.toml",
                    body.name
                );
                Refusal::new(Rule::LookOtherBody, &file, cause, remedy)
            }),
        }
    }
}
