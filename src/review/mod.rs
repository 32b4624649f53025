//! A review: everything that a reviewer has chosen, and the outfit that follows from it.
//!
//! Four things are kept apart, each of which uses only those before it:
//!
//! - A [`Document`] is plain data that holds every choice. It is what undo steps through and what a
//!   `.muslin` file stores. The window edits one, and a command builds one from its arguments.
//! - [`Assets`] are the files that a document names, as they were last read, each with a hash of its
//!   contents.
//! - A [`Cache`] holds slow results under hashes of their inputs. Emptying it changes no answer.
//! - [`evaluate`] makes the outfit from those three, and never changes the document.
//!
//! So reading a file again, or a job that ends late, cannot lose a choice.

mod assets;
mod cache;
mod catalogue;
mod collecting;
mod document;
mod easel;
mod evaluate;
mod file;
mod history;
mod ids;
mod loose;
mod opening;
mod unsaved;

pub(crate) use assets::{Asset, Assets, Content, Source};
pub(crate) use cache::Cache;
pub(crate) use collecting::Collection;
pub(crate) use document::Document;
pub(crate) use easel::{Easel, Remedy};
pub(crate) use evaluate::{
    Evaluated, PendingFit, WornKind, WornPiece, evaluate, evaluate_with_fits,
};
pub(crate) use file::{EXTENSION, SavedReview, is_review_path};
pub(crate) use history::History;
pub(crate) use ids::{BodyId, FileRole, PieceId};
pub(crate) use loose::Review;
pub(crate) use opening::{OpenedFile, read_and_guess_roles};
pub(crate) use unsaved::Unsaved;
