//! Writing TOML so that a diff shows one line for one choice.

use serde::Serialize;
use serde_json::{Map, Value};
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table};

use crate::{Error, Result};

/// A record as TOML, less its unset keys and its empty tables.
pub(crate) fn to_toml(record: &impl Serialize) -> Result<String> {
    Ok(DocumentMut::from(to_table(record)?).to_string())
}

/// The same as a table, to put into a file that is being edited.
pub(crate) fn to_table(record: &impl Serialize) -> Result<Table> {
    // By way of JSON's text, or each f32 would be spelt with the digits of an f64.
    let text = serde_json::to_string(record).map_err(Error::input)?;
    Ok(table(&serde_json::from_str(&text).map_err(Error::input)?))
}

fn table(fields: &Map<String, Value>) -> Table {
    let mut table = Table::new();
    // A table that holds only other tables needs no heading of its own.
    table.set_implicit(true);
    for (key, field) in fields {
        if let Some(item) = item(field) {
            table.insert(key, item);
        }
    }
    table
}

fn item(field: &Value) -> Option<Item> {
    match field {
        Value::Object(fields) => {
            Some(table(fields)).filter(|table| !table.is_empty()).map(Item::Table)
        }
        Value::Array(items) if items.first().is_some_and(Value::is_object) => {
            let tables: ArrayOfTables =
                items.iter().filter_map(Value::as_object).map(table).collect();
            Some(Item::ArrayOfTables(tables))
        }
        plain => value(plain).map(Item::Value),
    }
}

fn value(field: &Value) -> Option<toml_edit::Value> {
    Some(match field {
        Value::Null | Value::Object(_) => return None,
        Value::Bool(truth) => (*truth).into(),
        Value::String(text) => text.into(),
        Value::Number(number) => match number.as_i64() {
            Some(whole) => whole.into(),
            None => number.as_f64()?.into(),
        },
        Value::Array(items) => {
            let mut array: Array = items.iter().filter_map(value).collect();
            if items.len() > 1 && items.iter().all(Value::is_string) {
                for name in array.iter_mut() {
                    name.decor_mut().set_prefix("\n    ");
                }
                array.set_trailing_comma(true);
                array.set_trailing("\n");
            }
            array.into()
        }
    })
}
