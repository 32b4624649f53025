//! The command line, as scripts use it.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value;

use super::stored_wardrobe;
use crate::wardrobe::Folder;

#[test]
fn every_command_flag_and_choice_of_the_release_is_still_accepted() {
    let folder = Folder::empty();
    let mut helps = BTreeMap::new();
    let is_built = |line: &&str| cfg!(feature = "gui") || !line.starts_with("sheet ");
    for line in include_str!("flags.txt").lines().filter(is_built) {
        let (command, option) = match line.split_once(' ') {
            Some(words) if !line.starts_with('-') => words,
            _ => ("", line),
        };
        if let Some(flag) = option.strip_suffix(" VALUE") {
            let help = helps.entry(command).or_insert_with(|| folder.run(&format!("{command} -h")));
            let is_listed = |row: &str| row.trim_start().starts_with(&format!("{flag} <"));
            assert!(help.stdout.lines().any(is_listed), "`muslin {line}` is gone: {help:?}");
        } else {
            // Arguments are read in order, so a bad one is refused before the help is reached.
            let run = folder.run(&format!("{line} --help"));
            assert_eq!(run.code, 0, "`muslin {line}` is refused: {run:?}");
        }
    }
    for line in ["check --no-such-flag --help", "check --only=nothing --help"] {
        assert_eq!(folder.run(line).code, 2, "the help hides a mistake in `muslin {line}`");
    }
}

/// What the release did for one command line, in a copy of the stored wardrobe.
#[derive(Deserialize)]
struct Recorded {
    line: String,
    /// Whether the wardrobe had its `reviews.toml`.
    is_reviewed: bool,
    code: i32,
    /// Each path in the JSON with its type, such as `.spots[].frame integer`.
    fields: BTreeSet<String>,
}

fn collect_fields(value: &Value, path: &str, fields: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    };
    fields.insert(format!("{} {kind}", if path.is_empty() { "." } else { path }));
    for (key, inner) in value.as_object().into_iter().flatten() {
        collect_fields(inner, &format!("{path}.{key}"), fields);
    }
    for inner in value.as_array().into_iter().flatten() {
        collect_fields(inner, &format!("{path}[]"), fields);
    }
}

#[test]
fn every_exit_code_and_json_field_of_the_release_is_still_given() {
    let records: Vec<Recorded> = serde_json::from_str(include_str!("runs.json")).unwrap();
    // The release ran on a wardrobe that was up to date, so this version must too.
    let rebuilt = stored_wardrobe();
    assert_eq!(rebuilt.run("build .").code, 0);
    for Recorded { line, is_reviewed, code, fields } in records {
        let folder = Folder::empty();
        folder.copy_in(&rebuilt.path(""), "");
        if !is_reviewed {
            std::fs::remove_file(folder.path("reviews.toml")).unwrap();
        }
        let run = folder.run(&line);
        assert_eq!(run.code, code, "`muslin {line}`: {run:?}");
        if code == 2 {
            assert!(run.stdout.is_empty() && run.stderr.contains("error: "), "{line}: {run:?}");
        }
        if !fields.is_empty() {
            let mut given = BTreeSet::new();
            collect_fields(&run.json(), "", &mut given);
            let lost: Vec<&String> = fields.difference(&given).collect();
            assert!(lost.is_empty(), "`muslin {line}` no longer gives {lost:#?}");
        }
    }
}
