//! What a recipe must hold to beyond its types, so that growing can trust it.

use super::SLIDERS;
use super::limits::{MAX_GRID_POINTS, MAX_LIST_ENTRIES, MAX_PARTS, MAX_RINGS, at_most};
use super::profile::SAME_ANGLE;
use super::spec::{Along, Part, RecipeSpec};
use crate::outfit::Carry;

/// Checks a recipe. The error is the cause, with no file.
pub(super) fn validate(spec: &RecipeSpec) -> Result<(), String> {
    for (slider, value) in SLIDERS.iter().zip(spec.slider_values()) {
        within(slider.key, Some(value), slider.min, slider.max)?;
    }
    within("metallic", spec.metallic, 0.0, 1.0)?;
    within("roughness", spec.roughness, 0.0, 1.0)?;
    if spec.parts.is_empty() {
        return Err("it has no [[part]]".to_owned());
    }
    at_most(MAX_PARTS, spec.parts.len(), "parts")?;
    for (index, part) in spec.parts.iter().enumerate() {
        let checked = check_rings(part)
            .and_then(|()| check_list_lengths(part))
            .and_then(|()| check_references(part))
            .and_then(|()| check_against_earlier(part, &spec.parts[..index]));
        checked.map_err(|cause| format!("part \"{}\": {cause}", part.name))?;
        let is_limb = matches!(part.along, Along::Arm | Along::Fingers | Along::Leg | Along::Sole);
        match spec.carry {
            Carry::Paired if !is_limb && part.along != Along::Slot => {
                return Err(format!("it is paired, but part \"{}\" is on no limb", part.name));
            }
            Carry::Rigid if is_limb => {
                return Err(format!(
                    "part \"{}\" is on both sides, so carry \"paired\"",
                    part.name
                ));
            }
            _ => {}
        }
    }
    let points = spec.parts.iter().map(grid_points).sum();
    at_most(MAX_GRID_POINTS, points, "points in its rings")
}

/// About how many points a part's rings hold, on a body with five fingers to a hand.
fn grid_points(part: &Part) -> usize {
    let tubes = match part.along {
        Along::Trunk | Along::Head | Along::Grip => 1,
        Along::Arm | Along::Leg | Along::Sole | Along::Slot => 2,
        Along::Fingers => 10,
    };
    // The angles are those of one side, with both ends.
    let columns = 2 * (part.columns.angles.len() - 1);
    tubes * part.rings.len() * columns
}

fn check_list_lengths(part: &Part) -> Result<(), String> {
    at_most(MAX_LIST_ENTRIES, part.cut.len(), "entries in `cut`")?;
    at_most(MAX_LIST_ENTRIES, part.paint.len(), "entries in `paint`")?;
    at_most(MAX_LIST_ENTRIES, part.patches.len(), "entries in `patches`")?;
    at_most(MAX_LIST_ENTRIES, part.creases.len(), "entries in `creases`")
}

/// Fails if a value is given and is out of its range.
fn within(key: &str, value: Option<f32>, min: f32, max: f32) -> Result<(), String> {
    match value {
        Some(value) if !(min..=max).contains(&value) => {
            Err(format!("{key} is {value}, and must be from {min} to {max}"))
        }
        _ => Ok(()),
    }
}

/// Checks a part's own numbers, and that its rings suit the line that they are threaded on.
fn check_rings(part: &Part) -> Result<(), String> {
    let rings = &part.rings;
    within("span", part.span, 0.0, 1.0)?;
    within("taut", part.taut, 0.0, 1.0)?;
    within("taut_within", part.taut_within, 0.0, 180.0)?;
    within("round", Some(part.round), 0.0, 1.0)?;
    within("arc", part.arc, 1.0, 360.0)?;
    within("its number of rings", Some(rings.len() as f32), 2.0, MAX_RINGS as f32)?;
    for ring in rings {
        within("arc", ring.arc, 1.0, 360.0)?;
        within("open", ring.open, 0.0, 180.0)?;
    }
    let over_shoulders = rings.iter().any(|ring| ring.at.is_none() || ring.spread.is_some());
    let runs = rings.chunk_by(|a, b| a.at.is_some() == b.at.is_some()).count();
    if rings[0].at.is_none() || rings[rings.len() - 1].at.is_none() {
        Err("its first and last rings need an `at`".to_owned())
    } else if over_shoulders && part.along != Along::Trunk {
        Err("only on the trunk can a ring have a `spread` or no `at`".to_owned())
    } else if runs > 3 {
        Err("its rings with no `at` must follow one another".to_owned())
    } else if part.armholes.is_some() && runs == 1 {
        Err("armholes are cut in rings with no `at`, and it has none".to_owned())
    } else if part.along == Along::Grip && rings.iter().any(|ring| ring.size.is_none()) {
        Err("each ring along the grip needs a `size`".to_owned())
    } else if part.is_arc() && (part.is_open() || part.armholes.is_some()) {
        Err("an `arc` cannot also have `open` or armholes; use `cut`".to_owned())
    } else {
        Ok(())
    }
}

/// Checks that the rings and columns that a part refers to exist. The part must have rings.
fn check_references(part: &Part) -> Result<(), String> {
    let last = part.rings.len() - 1;
    let cells = part.cut.iter().chain(&part.paint).filter_map(|cells| cells.rings).flatten();
    if let Some(ring) = cells.chain(part.patches.iter().map(|p| p.ring + 1)).find(|&r| r > last) {
        return Err(format!("it has no ring {ring}; they count from 0 to {last}"));
    }
    if part.paint.iter().any(|cells| cells.colour.is_none()) {
        return Err("each `paint` needs a colour".to_owned());
    }
    let is_column =
        |angle: &f32| part.columns.angles.iter().any(|column| (column - angle).abs() < SAME_ANGLE);
    let sides = part.armholes.iter().flat_map(|holes| holes.degrees);
    if let Some(angle) = sides.chain(part.creases.iter().copied()).find(|a| !is_column(a)) {
        return Err(format!("it has no column at {angle} degrees"));
    }
    match part.armholes.map(|holes| holes.degrees) {
        Some([from, to]) if from <= 0.0 || to < from + 1.0 || to >= 180.0 => {
            Err("its armholes' degrees must rise, between 0 and 180".to_owned())
        }
        _ => Ok(()),
    }
}

/// Checks that a part's name is new, and that the part it joins can take it.
fn check_against_earlier(part: &Part, earlier: &[Part]) -> Result<(), String> {
    if earlier.iter().any(|other| other.name == part.name) {
        return Err("another part has this name".to_owned());
    }
    let Some(name) = &part.joins else { return Ok(()) };
    let trunk = earlier.iter().find(|other| other.name == *name && other.along == Along::Trunk);
    let trunk = trunk.ok_or(format!("it joins \"{name}\", which is no earlier trunk part"))?;
    let is_whole = |part: &Part| !part.is_arc() && !part.is_open();
    let has_seams =
        trunk.columns.angles.first() == Some(&0.0) && trunk.columns.angles.last() == Some(&180.0);
    match part.along {
        _ if !is_whole(part) => Err("a part that joins another must go all the way round"),
        Along::Arm if trunk.armholes.is_none() => Err("the part it joins has no armholes"),
        Along::Leg if !is_whole(trunk) || !has_seams => {
            Err("the part it joins must be closed, with columns at 0 and 180")
        }
        Along::Arm | Along::Leg => Ok(()),
        _ => Err("only an arm or a leg can join the trunk"),
    }
    .map_err(str::to_owned)
}

impl Part {
    /// Whether the part stops short of the back.
    pub fn is_arc(&self) -> bool {
        self.arc.is_some() || self.rings.iter().any(|ring| ring.arc.is_some())
    }

    /// Whether the part takes nothing from the body's shape.
    pub fn has_own_size(&self) -> bool {
        self.rings.iter().all(|ring| ring.size.is_some())
    }

    /// Whether the part is open down the front.
    pub fn is_open(&self) -> bool {
        self.rings.iter().any(|ring| ring.open.is_some())
    }
}
