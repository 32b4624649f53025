//! Reaching into a recipe's document by dotted key: `part.sleeve.rings.2.ease`.

use toml_edit::{Item, Table, TableLike, Value};

use super::limits::MAX_KEY_DEPTH;
use crate::formats::same_name;

/// No length or angle in a recipe comes near this; it keeps the arithmetic finite.
const MAX_NUMBER: f64 = 1e4;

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

/// The item at a key, whose names are matched as [`set`] matches them.
pub(super) fn get<'a>(table: &'a Table, key: &[&str]) -> Option<&'a Item> {
    let (first, rest) = key.split_first()?;
    rest.iter().try_fold(table.get(spelling(table, first))?, |item, step| {
        match item.as_table_like() {
            Some(table) => table.get(spelling(table, step)),
            None => item.get(entry_number(item, step)?),
        }
    })
}

/// A name as the table spells it, which may differ in letter case and separators.
fn spelling<'a>(table: &'a dyn TableLike, key: &'a str) -> &'a str {
    table.iter().map(|(name, _)| name).find(|name| same_name(name, key)).unwrap_or(key)
}

/// The index of the entry of a list that has `step` as its `name`, or else `step` as a number.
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

/// An item's value, if it is a float or an integer.
pub(super) fn number(item: &Item) -> Option<f64> {
    item.as_float().or(item.as_integer().map(|whole| whole as f64))
}

/// The first number anywhere in an item that is too large.
pub(super) fn oversized_number(item: &Item) -> Option<f64> {
    let own = number(item).filter(|number| number.abs() > MAX_NUMBER);
    let fields =
        item.as_table_like().into_iter().flat_map(|table| table.iter().map(|(_, field)| field));
    let entries = (0_usize..).map_while(|index| item.get(index));
    own.or_else(|| fields.chain(entries).find_map(oversized_number))
}

#[cfg(test)]
mod tests {
    use toml_edit::DocumentMut;

    use super::*;

    #[test]
    fn an_entry_of_a_list_is_reached_by_its_name_or_its_number() {
        let text = "part = [{ name = 'a', Taut-Within = 1 }, { name = 'b', ease = 2 }]\n";
        let mut document: DocumentMut = text.parse().unwrap();
        set(document.as_item_mut(), &["part", "0", "taut_within"], 3.into()).unwrap();
        set(document.as_item_mut(), &["part", "b", "ease"], 4.into()).unwrap();
        assert_eq!(document.to_string(), text.replace('1', "3").replace('2', "4"));
        assert_eq!(get(&document, &["part", "1", "ease"]).and_then(number), Some(4.0));
        assert!(set(document.as_item_mut(), &["part", "c", "ease"], 5.into()).is_err());
    }
}
