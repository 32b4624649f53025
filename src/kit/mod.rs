//! Grows garments, plate and hair from recipes.
