//! The text of a BVH file, as joints and rows of numbers. It uses nothing else of the crate, so a
//! fuzzer can include it alone.

/// The most that a file may hold.
pub struct Limits {
    pub joints: usize,
    pub depth: usize,
    /// The largest size of any number.
    pub number: f32,
}

/// What a channel sets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Property {
    Position,
    /// An angle in degrees.
    Rotation,
    Scale,
}

#[derive(Debug, Clone, Copy)]
pub struct Channel {
    pub property: Property,
    /// 0 for X, 1 for Y and 2 for Z.
    pub axis: usize,
    /// Which number of each row is this channel's.
    pub column: usize,
}

#[derive(Debug)]
pub struct Joint {
    /// An End Site is named after its parent, with `_end`.
    pub name: String,
    /// The index of the parent, which is always an earlier joint.
    pub parent: Option<usize>,
    pub offset: [f32; 3],
    pub channels: Vec<Channel>,
}

#[derive(Debug)]
pub struct Motion {
    pub joints: Vec<Joint>,
    /// The seconds from one row to the next. It is above zero if there is more than one row.
    pub frame_time: f64,
    /// At least one row, each with a number for every channel.
    pub rows: Vec<Vec<f32>>,
    pub warnings: Vec<String>,
}

/// Parses a whole file. An error is the cause, with the line's number where there is one.
pub fn parse(text: &str, limits: &Limits) -> Result<Motion, String> {
    let mut words = Words::new(text);
    if !words.take("HIERARCHY") {
        return Err("is not a BVH file: it does not start with HIERARCHY".into());
    }
    let joints = hierarchy(&mut words, limits)?;
    let columns = joints.iter().map(|joint| joint.channels.len()).sum();
    if columns == 0 {
        return Err("has no joint with channels".into());
    }

    words.expect("Frames")?;
    let promised = words.count()?;
    words.expect("Frame")?;
    words.expect("Time")?;
    let frame_time = words.number(limits)?;
    let mut warnings = Vec::new();
    let rows = rows(&mut words, columns, limits, &mut warnings)?;
    if rows.is_empty() {
        return Err("holds no frames of motion".into());
    } else if rows.len() > 1 && frame_time as f32 <= 0.0 {
        return Err(format!("its Frame Time is {frame_time}; it must be above 0"));
    } else if rows.len() != promised {
        let found = rows.len();
        warnings.push(format!("says that it has {promised} frames, but has {found}; all are read"));
    }
    Ok(Motion { joints, frame_time, rows, warnings })
}

/// Reads the joints, up to and including the word MOTION.
fn hierarchy(words: &mut Words, limits: &Limits) -> Result<Vec<Joint>, String> {
    let mut joints: Vec<Joint> = Vec::new();
    // The joints whose braces are open, the innermost last.
    let mut open: Vec<usize> = Vec::new();
    let mut columns = 0;
    loop {
        let current = open.last().copied();
        let word = words.next()?;
        let name = match (word.to_ascii_uppercase().as_str(), current) {
            ("ROOT" | "JOINT", _) => match words.name() {
                "" => format!("joint_{}", joints.len()),
                name => name.to_owned(),
            },
            ("END", Some(parent)) => {
                words.name();
                format!("{}_end", joints[parent].name)
            }
            ("OFFSET", Some(joint)) => {
                for coordinate in &mut joints[joint].offset {
                    *coordinate = words.number(limits)? as f32;
                }
                continue;
            }
            ("CHANNELS", Some(joint)) => {
                for _ in 0..words.count()? {
                    joints[joint].channels.push(words.channel(columns)?);
                    columns += 1;
                }
                continue;
            }
            ("}", Some(_)) => {
                open.pop();
                continue;
            }
            ("MOTION", None) => return Ok(joints),
            (_, Some(_)) => {
                return Err(words.unexpected(word, "OFFSET, CHANNELS, JOINT, End Site or }"));
            }
            (_, None) => return Err(words.unexpected(word, "ROOT or MOTION")),
        };
        words.expect("{")?;
        if joints.len() == limits.joints {
            return Err(format!("has more than {} joints, which is the limit", limits.joints));
        } else if open.len() > limits.depth {
            return Err(format!("its joints nest more than {} deep", limits.depth));
        } else if name.len() > MAX_NAME_BYTES {
            return Err(format!("line {}: a joint's name is absurdly long", words.line_number));
        }
        open.push(joints.len());
        joints.push(Joint { name, parent: current, offset: [0.0; 3], channels: Vec::new() });
    }
}

/// End Sites copy their parent's name, so a name with no bound could multiply a file's size.
const MAX_NAME_BYTES: usize = 1024;

/// Reads a row from each line that is left. A last row that was cut short is left out.
fn rows(
    words: &mut Words,
    columns: usize,
    limits: &Limits,
    warnings: &mut Vec<String>,
) -> Result<Vec<Vec<f32>>, String> {
    let mut rows = Vec::new();
    while words.has_more() {
        let line = words.line_number;
        let numbers = std::mem::take(&mut words.line).split_whitespace();
        let found = numbers.clone().count();
        if found < columns && !rows.is_empty() && !words.has_more() {
            warnings.push(format!("is truncated: line {line} stops short, and is left out"));
        } else if found != columns {
            return Err(format!(
                "line {line}: has {found} numbers, but there are {columns} channels"
            ));
        } else {
            let row = numbers.map(|word| Ok(words.as_number(word, limits)? as f32));
            rows.push(row.collect::<Result<_, String>>()?);
        }
    }
    Ok(rows)
}

/// The words of a text, in order. A brace is a word by itself, and a colon ends a word.
struct Words<'a> {
    /// What is left of the current line.
    line: &'a str,
    line_number: usize,
    /// The text after the current line.
    rest: &'a str,
}

impl<'a> Words<'a> {
    fn new(text: &'a str) -> Self {
        // DOS ended a text file with Ctrl+Z, and some recorders pad theirs with zeros.
        Self { line: "", line_number: 0, rest: text.trim_end_matches(['\u{1a}', '\0']) }
    }

    /// Moves to the start of the next word, and says whether there is one.
    fn has_more(&mut self) -> bool {
        loop {
            self.line = self
                .line
                .trim_start_matches(|letter: char| letter.is_whitespace() || letter == ':');
            if !self.line.is_empty() || self.rest.is_empty() {
                return !self.line.is_empty();
            }
            let (line, rest) =
                self.rest.split_at(self.rest.find(['\r', '\n']).unwrap_or(self.rest.len()));
            self.line = line;
            self.rest = rest.strip_prefix("\r\n").or(rest.get(1..)).unwrap_or_default();
            self.line_number += 1;
        }
    }

    fn next(&mut self) -> Result<&'a str, String> {
        if !self.has_more() {
            return Err("is truncated: it ends before its frames of motion".into());
        }
        let end = self.line.find(|letter: char| letter.is_whitespace() || "{}:".contains(letter));
        let (word, line) = self.line.split_at(end.unwrap_or(self.line.len()).max(1));
        self.line = line;
        Ok(word)
    }

    /// Reads a word, and says whether it was this one in any letter case.
    fn take(&mut self, wanted: &str) -> bool {
        self.next().is_ok_and(|word| word.eq_ignore_ascii_case(wanted))
    }

    fn expect(&mut self, wanted: &str) -> Result<(), String> {
        let word = self.next()?;
        if word.eq_ignore_ascii_case(wanted) { Ok(()) } else { Err(self.unexpected(word, wanted)) }
    }

    /// The rest of the line, up to any brace. A name may have spaces and colons in it.
    fn name(&mut self) -> &'a str {
        let (name, line) = self.line.split_at(self.line.find('{').unwrap_or(self.line.len()));
        self.line = line;
        name.trim()
    }

    fn count(&mut self) -> Result<usize, String> {
        let word = self.next()?;
        word.parse().map_err(|_| self.unexpected(word, "a whole number"))
    }

    fn number(&mut self, limits: &Limits) -> Result<f64, String> {
        let word = self.next()?;
        self.as_number(word, limits)
    }

    fn as_number(&self, word: &str, limits: &Limits) -> Result<f64, String> {
        match word.parse::<f64>() {
            Ok(number) if number.abs() <= f64::from(limits.number) => Ok(number),
            Ok(_) => Err(format!(
                "line {}: holds a number that is NaN, infinite or absurdly large",
                self.line_number
            )),
            Err(_) => Err(self.unexpected(word, "a number such as -1.5")),
        }
    }

    fn channel(&mut self, column: usize) -> Result<Channel, String> {
        let word = self.next()?;
        let lower = word.to_ascii_lowercase();
        let axis = ["x", "y", "z"].iter().position(|axis| lower.starts_with(axis));
        let property = match lower.get(1..) {
            Some("position") => Some(Property::Position),
            Some("rotation") => Some(Property::Rotation),
            Some("scale") => Some(Property::Scale),
            _ => None,
        };
        match axis.zip(property) {
            Some((axis, property)) => Ok(Channel { property, axis, column }),
            None => Err(self.unexpected(word, "a channel such as Xrotation")),
        }
    }

    fn unexpected(&self, word: &str, wanted: &str) -> String {
        format!("line {}: has \"{word:.40}\" where {wanted} should be", self.line_number)
    }
}
