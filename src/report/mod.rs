//! One self-contained HTML page, for a lead who has no Muslin.
//!
//! Every text goes through maud, which escapes it. The page has no script, and its policy forbids
//! scripts and every request, so that a mistake here could still run or fetch nothing.

mod chapter;
mod charts;
mod pictures;
mod wardrobe;

use std::path::Path;

use maud::{DOCTYPE, Markup, PreEscaped, html};

pub(crate) use chapter::Chapter;

use crate::check::Verdict;
use crate::findings::Signature;
use crate::render::sheet::VerdictBadge;
use crate::warning::Warning;
use crate::{Error, Progress, Result, formats};
use pictures::Photographer;

const STYLE: &str = include_str!("style.css");
const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

/// A page that is made and not yet written.
pub(crate) struct HtmlReport {
    page: Markup,
    /// Whether the checks, and a wardrobe's gate, hold nothing against what it shows.
    pub passed: bool,
    warnings: Vec<Warning>,
}

impl HtmlReport {
    pub fn of_outfit(chapter: &Chapter, progress: &Progress) -> Result<Self> {
        let mut photographer = Photographer::new(progress);
        let contents = chapter.contents(&mut photographer)?;
        let page =
            page(&chapter.title, chapter.badge().as_ref(), &html! { section { (contents) } });
        Ok(Self { page, passed: chapter.passed(), warnings: photographer.into_warnings() })
    }

    /// Fails unless a browser would take a file of this name for a page.
    pub fn require_name(path: &Path) -> Result<()> {
        match formats::extension(path).as_str() {
            "html" | "htm" => Ok(()),
            _ => Err(Error::file(path, "a report is a web page, so its name must end in .html")),
        }
    }

    /// Writes the page, and returns what could not be pictured.
    pub fn save(&self, path: &Path) -> Result<Vec<Warning>> {
        formats::write_atomic(path, self.page.0.as_bytes())?;
        Ok(self.warnings.clone())
    }
}

fn page(title: &str, verdict: Option<&VerdictBadge>, contents: &Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (title) ": Muslin report" }
                style { (PreEscaped(STYLE)) }
            }
            body {
                header {
                    h1 { (title) }
                    @if let Some(badge) = verdict { (pill(badge.verdict, &badge.text)) }
                }
                (contents)
                footer {
                    p {
                        "Muslin plays every frame of every clip, and looks for skin through what is worn, one piece "
                        "through another, gaps where skin was hidden, and spoilt cloth. A spot is one such place. "
                        "In the pictures, red dots fail, amber ones are to be looked at, and blue ones fail nothing."
                    }
                    p { "Made on " (Signature::today("").date) " by Muslin " (env!("CARGO_PKG_VERSION")) "." }
                }
            }
        }
    }
}

/// The style sheet's class for a verdict's colour.
fn class_of(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Green => "green",
        Verdict::Amber => "amber",
        Verdict::Red => "red",
    }
}

fn pill(verdict: Verdict, text: &str) -> Markup {
    html! { span.pill.(class_of(verdict)) { (text) } }
}
