//! Reaching into a recipe's document by dotted key: `part.sleeve.rings.2.ease`.

use toml_edit::{Item, Table, TableLike, Value};

use super::limits::MAX_KEY_DEPTH;
use crate::formats::same_name;

/// No length or angle in a recipe comes near this; it keeps the arithmetic finite.
const LARGEST_NUMBER: f64 = 1e4;

/// Sets the value at `key`, making any tables on the way and keeping the comments round the old
/// value. A list's entry is picked by its name or its number from 0.
pub(super) fn set(item: &mut Item, key: &[&str], mut value: Value) -> Result<(), String> {
    if key.len() > MAX_KEY_DEPTH {
        return Err(format!("a key is {} names deep, and the limit is {MAX_KEY_DEPTH}", key.len()));
    }
    let Some((&step, rest)) = key.split_first() else {
        match item.as_value() {
            Some(old) => *value.decor_mut() = old.decor().clone(),
            None => value.decor_mut().clear(),
        }
        *item = Item::Value(value);
        return Ok(());
    };
    if item.is_none() {
        let mut table = Table::new();
        table.set_implicit(true);
        *item = Item::Table(table);
    }
    let next = match item.as_table_like().map(|table| spelling(table, step).to_owned()) {
        Some(name) => item.get_mut(name),
        None => entry_number(item, step).and_then(|index| item.get_mut(index)),
    };
    set(next.ok_or_else(|| format!("there is no \"{step}\""))?, rest, value)
}

pub(super) fn get<'a>(table: &'a Table, key: &[&str]) -> Option<&'a Item> {
    let (first, rest) = key.split_first()?;
    rest.iter().try_fold(table.get(spelling(table, first))?, |item, step| {
        match item.as_table_like() {
            Some(table) => table.get(spelling(table, step)),
            None => item.get(entry_number(item, step)?),
        }
    })
}

/// A key as the table writes it.
fn spelling<'a>(table: &'a dyn TableLike, key: &'a str) -> &'a str {
    table.iter().map(|pair| pair.0).find(|name| same_name(name, key)).unwrap_or(key)
}

fn entry_number(list: &Item, step: &str) -> Option<usize> {
    let entries = (0_usize..).map_while(|index| list.get(index));
    let mut names = entries.map(|entry| entry.get("name").and_then(Item::as_str));
    names.position(|name| name == Some(step)).or(step.parse().ok())
}

/// A value, and the names on the way to it.
pub(super) struct Leaf<'a> {
    pub key: Vec<&'a str>,
    pub value: Value,
}

/// Every value in a table and in the tables inside it. A quoted name with dots counts as several.
pub(super) fn leaves(table: &dyn TableLike) -> Vec<Leaf<'_>> {
    let mut found = Vec::new();
    for (name, item) in table.iter() {
        let key: Vec<&str> = name.split('.').collect();
        if let Some(inner) = item.as_table_like() {
            // A key that is already too deep is refused by `set` whatever follows, so it is not
            // copied for every value below.
            let wanted = if key.len() > MAX_KEY_DEPTH { 1 } else { usize::MAX };
            for leaf in leaves(inner).into_iter().take(wanted) {
                found.push(Leaf { key: [key.as_slice(), &leaf.key].concat(), value: leaf.value });
            }
        } else if let Ok(value) = item.clone().into_value() {
            found.push(Leaf { key, value });
        }
    }
    found
}

/// A dotted key as an error shows it: cut short where it passes the limit on depth.
pub(super) fn shortened(key: &str) -> String {
    match key.match_indices('.').nth(MAX_KEY_DEPTH - 1) {
        Some((end, _)) => format!("{}...", &key[..end]),
        None => key.to_owned(),
    }
}

pub(super) fn number(item: &Item) -> Option<f64> {
    item.as_float().or(item.as_integer().map(|whole| whole as f64))
}

/// The first number anywhere in an item that is too large.
pub(super) fn wild_number(item: &Item) -> Option<f64> {
    let own = number(item).filter(|number| number.abs() > LARGEST_NUMBER);
    let fields = item.as_table_like().into_iter().flat_map(|table| table.iter().map(|pair| pair.1));
    let entries = (0_usize..).map_while(|index| item.get(index));
    own.or_else(|| fields.chain(entries).find_map(wild_number))
}
