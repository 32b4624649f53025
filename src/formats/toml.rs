//! TOML as people and Windows save it, with errors that give the line.
//!
//! Keys and choices match in any letter case and with `-` for `_`; `1` and `1.0` are one number;
//! a lone value stands for a list of one. A struct refuses a key it does not have and names the
//! nearest, so it cannot use `#[serde(flatten)]`.

use std::fmt::{self, Display};
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, Deserializer, IntoDeserializer, Visitor};
use toml_edit::{Document, DocumentMut, Item, Table, TableLike, Value};

use super::read_file;
use crate::{Error, Result};

/// How deep a value may lie, counting each name of a dotted key and each bracket. A document is
/// copied and freed by recursion, and the parser limits names and brackets only one at a time, so
/// together they could nest thousands deep. No file of Muslin's needs more than a dozen.
const MAX_NESTING: usize = 128;

/// A parsed file that remembers where everything in it is.
#[derive(Debug, Clone)]
pub(crate) struct Toml {
    path: PathBuf,
    document: Document<String>,
}

impl Toml {
    pub fn read(path: &Path) -> Result<Self> {
        Self::decode(path, &read_file(path)?)
    }

    /// From UTF-8, or the UTF-16 that Notepad and PowerShell write.
    pub fn decode(path: &Path, bytes: &[u8]) -> Result<Self> {
        let wide = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
            let units: Vec<u16> = rest.as_chunks().0.iter().map(|&pair| unit(pair)).collect();
            String::from_utf16(&units).ok()
        };
        let text = match bytes {
            [0xff, 0xfe, rest @ ..] => wide(rest, u16::from_le_bytes),
            [0xfe, 0xff, rest @ ..] => wide(rest, u16::from_be_bytes),
            _ => String::from_utf8(bytes.to_vec()).ok(),
        };
        Self::parse(path, &text.ok_or_else(|| Error::file(path, "is not text; save it as UTF-8"))?)
    }

    /// `path` is only for messages.
    pub fn parse(path: impl AsRef<Path>, text: &str) -> Result<Self> {
        let path = path.as_ref().to_owned();
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        Self::require_shallow(&path, &text)?;
        // Text pasted from a web page has spaces that do not break.
        let respaced = |error| Document::parse(text.replace('\u{a0}', " ")).map_err(|_| error);
        match Document::parse(text.clone()).or_else(respaced) {
            Ok(document) => Ok(Self { path, document }),
            Err(error) => Err(located(&path, &text, error.span(), error.message())),
        }
    }

    /// Refuses text that is too deeply nested to be parsed safely. `path` is only for messages.
    pub fn require_shallow(path: &Path, text: &str) -> Result<()> {
        let Some(at) = nested_too_deep(text) else { return Ok(()) };
        Err(located(path, text, Some(at..at), format!("is nested more than {MAX_NESTING} deep")))
    }

    pub fn table(&self) -> &Table {
        self.document.as_table()
    }

    /// For changing, with its comments kept.
    pub fn editable(&self) -> DocumentMut {
        self.document.clone().into_mut()
    }

    /// The whole file as a type.
    pub fn get<T: DeserializeOwned>(&self) -> Result<T> {
        self.item(self.document.as_item())
    }

    /// One item of this file as a type.
    pub fn item<T: DeserializeOwned>(&self, item: &Item) -> Result<T> {
        let node = Node { shape: Shape::of(item), key: "", span: item.span() };
        T::deserialize(node).map_err(|fault| self.error(fault.span, fault.message))
    }

    /// An error at the span of a key or item.
    pub fn error(&self, span: Option<Range<usize>>, cause: impl Display) -> Error {
        located(&self.path, self.document.raw(), span, cause)
    }

    /// Refuses a file whose `version` is above `newest`, before any key it adds looks misspelt.
    pub fn require_version(&self, newest: u32) -> Result<()> {
        let Some((_, item)) = self.table().iter().find(|(key, _)| same_name(key, "version")) else {
            return Ok(());
        };
        let unclear = |_| self.error(item.span(), "version must be a whole number, without quotes");
        match self.item::<u32>(item).map_err(unclear)? {
            version if version <= newest => Ok(()),
            version => Err(self.error(item.span(), super::too_new(version.into(), newest.into()))),
        }
    }
}

/// What an item says, however it is written: without comments, with keys as [`same_name`] compares
/// them, with `1` as `1.0`, and with a list of one as its value. Hashes are made from this.
pub(crate) fn canonical(item: &Item) -> serde_json::Value {
    Shape::of(item).canonical()
}

/// The offset at which TOML text first passes [`MAX_NESTING`]. This reads the text, since even
/// freeing what the parser makes of it could exhaust the stack.
fn nested_too_deep(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    // The depth just inside each bracket that is open.
    let mut open: Vec<usize> = Vec::new();
    let mut depth = 0;
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        let mut length = 1;
        match byte {
            b'#' => length = bytes[at..].iter().take_while(|&&byte| byte != b'\n').count(),
            b'"' | b'\'' => length = string_length(&bytes[at..]),
            b'.' => depth += 1,
            b'[' | b'{' => {
                depth += 1;
                open.push(depth);
            }
            b']' | b'}' => depth = open.pop().map_or(0, |inside| inside - 1),
            b',' => depth = open.last().copied().unwrap_or(0),
            b'\n' if open.is_empty() => depth = 0,
            _ => {}
        }
        if depth > MAX_NESTING {
            return Some(at);
        }
        at += length;
    }
    None
}

/// The length in bytes, with its quotes, of the TOML string that `bytes` start with.
fn string_length(bytes: &[u8]) -> usize {
    let quote = bytes[0];
    let is_multiline = bytes.starts_with(&[quote; 3]);
    let mut at = if is_multiline { 3 } else { 1 };
    while let Some(&byte) = bytes.get(at) {
        if is_multiline && bytes[at..].starts_with(&[quote; 3]) {
            // The string's own last characters may be quotes too.
            return at + bytes[at..].iter().take_while(|&&byte| byte == quote).count();
        } else if !is_multiline && (byte == quote || byte == b'\n') {
            return at + 1;
        }
        at += if byte == b'\\' && quote == b'"' { 2 } else { 1 };
    }
    at
}

fn located(path: &Path, text: &str, span: Option<Range<usize>>, cause: impl Display) -> Error {
    let Some(span) = span else { return Error::file(path, cause) };
    let line = 1 + text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
    Error::file(path, format!("line {line}: {cause}"))
}

/// Whether two names differ only in letter case and separators.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    folded(a) == folded(b)
}

fn folded(name: &str) -> String {
    name.trim().to_lowercase().replace(['-', ' '], "_")
}

/// `unknown key "tuat"; did you mean "taut"?`, or the choices if none is near.
pub(crate) fn unknown<S: AsRef<str>>(
    what: &str,
    name: &str,
    known: impl IntoIterator<Item = S>,
) -> String {
    /// Names further apart than this share of their length are not slips.
    const SLIP: f64 = 0.5;
    let known: Vec<String> = known.into_iter().map(|name| name.as_ref().to_owned()).collect();
    let likeness = |candidate: &&String| {
        strsim::normalized_damerau_levenshtein(&folded(name), &folded(candidate))
    };
    let nearest = known.iter().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let start = format!("unknown {what} \"{name}\"");
    match nearest {
        Some(nearest) if likeness(&nearest) >= SLIP => {
            format!("{start}; did you mean \"{nearest}\"?")
        }
        Some(_) => format!("{start}; the choices are {}", known.join(", ")),
        None => start,
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
struct Fault {
    message: String,
    span: Option<Range<usize>>,
}

impl de::Error for Fault {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self { message: message.to_string(), span: None }
    }
}

#[derive(Clone)]
enum Shape<'a> {
    Table(&'a dyn TableLike),
    List(Vec<Shape<'a>>),
    Scalar(&'a Value),
}

impl<'a> Shape<'a> {
    fn of(item: &'a Item) -> Self {
        match item {
            Item::Value(value) => Self::of_value(value),
            Item::Table(table) => Self::Table(table),
            Item::ArrayOfTables(list) => {
                Self::List(list.iter().map(|table| Self::Table(table)).collect())
            }
            Item::None => Self::List(Vec::new()),
        }
    }

    fn canonical(&self) -> serde_json::Value {
        match self {
            Self::Table(table) => {
                table.iter().map(|(key, item)| (folded(key), canonical(item))).collect()
            }
            Self::List(items) if items.len() == 1 => items[0].canonical(),
            Self::List(items) => items.iter().map(Self::canonical).collect(),
            Self::Scalar(Value::String(text)) => text.value().as_str().into(),
            Self::Scalar(Value::Boolean(truth)) => (*truth.value()).into(),
            Self::Scalar(Value::Integer(number)) => (*number.value() as f32).into(),
            Self::Scalar(Value::Float(number)) => (*number.value() as f32).into(),
            Self::Scalar(date) => date.to_string().trim().into(),
        }
    }

    fn of_value(value: &'a Value) -> Self {
        match value {
            Value::InlineTable(table) => Self::Table(table),
            Value::Array(list) => Self::List(list.iter().map(Self::of_value).collect()),
            scalar => Self::Scalar(scalar),
        }
    }
}

/// A value with the key it stands under.
#[derive(Clone)]
struct Node<'a> {
    shape: Shape<'a>,
    key: &'a str,
    span: Option<Range<usize>>,
}

type Read<T> = std::result::Result<T, Fault>;

impl<'a> Node<'a> {
    fn entries(table: &'a dyn TableLike) -> impl Iterator<Item = Self> {
        table.iter().map(|(key, item)| {
            let span = table.key(key).and_then(toml_edit::Key::span).or(item.span());
            Self { shape: Shape::of(item), key, span }
        })
    }

    fn fault(&self, message: String) -> Fault {
        Fault { message, span: self.span.clone() }
    }

    /// Puts this node's line and key on a fault that has none yet.
    fn locate<T>(&self, result: Read<T>) -> Read<T> {
        result.map_err(|fault| match (&fault.span, self.key) {
            (Some(_), _) | (_, "") => fault,
            (None, key) => self.fault(format!("{key}: {fault}")),
        })
    }

    fn list<'de, V: Visitor<'de>>(&self, shapes: &[Shape<'a>], visitor: V) -> Read<V::Value> {
        let nodes = shapes.iter().map(|shape| Self { shape: shape.clone(), ..self.clone() });
        SeqDeserializer::new(nodes).deserialize_any(visitor)
    }
}

impl<'de> IntoDeserializer<'de, Fault> for Node<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! whole_numbers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
            match self.shape {
                Shape::Scalar(Value::Float(number)) if number.value().fract() == 0.0 => {
                    self.locate(visitor.visit_i64(*number.value() as i64))
                }
                _ => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'de> Deserializer<'de> for Node<'_> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        self.locate(match &self.shape {
            Shape::Table(table) => {
                let entries = Self::entries(*table).map(|node| (node.key, node));
                MapDeserializer::new(entries).deserialize_any(visitor)
            }
            Shape::List(shapes) => self.list(shapes, visitor),
            Shape::Scalar(Value::String(text)) => visitor.visit_str(text.value()),
            Shape::Scalar(Value::Integer(number)) => visitor.visit_i64(*number.value()),
            Shape::Scalar(Value::Boolean(truth)) => visitor.visit_bool(*truth.value()),
            Shape::Scalar(Value::Float(number)) if (*number.value() as f32).is_finite() => {
                visitor.visit_f64(*number.value())
            }
            Shape::Scalar(Value::Float(_)) => Err(de::Error::custom("must be a finite number")),
            Shape::Scalar(date) => visitor.visit_str(date.to_string().trim()),
        })
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Read<V::Value> {
        let Shape::Table(table) = self.shape else { return self.deserialize_any(visitor) };
        let mut entries: Vec<(&str, Node)> = Vec::new();
        for node in Self::entries(table) {
            let field = fields.iter().find(|field| same_name(field, node.key));
            let &field = field.ok_or_else(|| node.fault(unknown("key", node.key, fields)))?;
            if entries.iter().any(|entry| entry.0 == field) {
                return Err(node.fault(format!("\"{field}\" is given twice")));
            }
            entries.push((field, node));
        }
        self.locate(MapDeserializer::new(entries.into_iter()).deserialize_any(visitor))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        choices: &'static [&'static str],
        visitor: V,
    ) -> Read<V::Value> {
        let Shape::Scalar(Value::String(text)) = self.shape else {
            return Err(self.fault(format!("{} must be one of {}", self.key, choices.join(", "))));
        };
        let choice = choices.iter().find(|choice| same_name(choice, text.value()));
        let choice = choice.ok_or_else(|| self.fault(unknown(self.key, text.value(), choices)))?;
        self.locate(visitor.visit_enum(choice.into_deserializer()))
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match self.shape {
            Shape::List(_) => self.deserialize_any(visitor),
            _ => self.locate(self.list(std::slice::from_ref(&self.shape), visitor)),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        self.locate(visitor.visit_some(self.clone()))
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Read<V::Value> {
        self.locate(visitor.visit_newtype_struct(self.clone()))
    }

    whole_numbers! {
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64
    }

    serde::forward_to_deserialize_any! {
        bool f32 f64 char str string bytes byte_buf unit unit_struct tuple tuple_struct map
        identifier ignored_any
    }
}
