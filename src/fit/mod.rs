//! Fitting a piece so that no skin shows in any clip.
