//! The sizes past which a recipe is refused rather than left to exhaust time, memory or the stack.
//! Each is far above real use: a built-in recipe has at most three parts and 800 triangles.
//! `docs/recipes.md` lists them.

/// Clearing compares every part with every other.
pub(super) const MAX_PARTS: usize = 64;

/// In one part. Taut takes time in the cube of this, so more would make a slider lag.
pub(super) const MAX_RINGS: usize = 64;

/// Round one ring. Span takes time in the cube of this.
pub(super) const MAX_COLUMNS: usize = 64;

/// Rings times columns, summed over every tube that the recipe grows. The limits above would allow
/// millions between them.
pub(super) const MAX_GRID_POINTS: usize = 100_000;

/// In each of a part's `cut`, `paint`, `patches` and `creases`, which are searched for every cell.
pub(super) const MAX_LIST_ENTRIES: usize = 256;

/// Tables under `[body]`. Each is applied to a copy of the whole document.
pub(super) const MAX_BODIES: usize = 256;

/// Keys under one `[body.NAME]`. Each searches the table that it changes.
pub(super) const MAX_OVERRIDES: usize = 1000;

/// Names in a dotted key. Each is a level of nesting in the document, which is copied, written and
/// freed by recursion. The deepest key that means anything has eight.
pub(super) const MAX_KEY_DEPTH: usize = 16;

/// Fails, saying both numbers, if there are more than `limit` of something. `what` is a plural.
pub(in crate::kit) fn at_most(limit: usize, count: usize, what: &str) -> Result<(), String> {
    if count > limit {
        return Err(format!("it has {count} {what}, and the limit is {limit}"));
    }
    Ok(())
}
