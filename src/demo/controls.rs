//! An animator's controls: the keyed curves of one clip, sampled at a frame.

use std::collections::BTreeMap;

use serde::Deserialize;

/// The most numbers a control takes.
const WIDTH: usize = 5;

/// A control's numbers at one moment; those a key leaves out are zero.
pub(super) type Values = [f32; WIDTH];

/// Each control's keys. A key is a frame and then the control's numbers.
pub(super) type Curves = BTreeMap<String, Vec<Vec<f32>>>;

/// One clip as the file gives it.
#[derive(Deserialize)]
pub(super) struct KeyedClip {
    pub name: String,
    pub frames: usize,
    /// Whether the right side does what the left did half a cycle before.
    #[serde(default)]
    alternates: bool,
    #[serde(flatten)]
    curves: Curves,
}

/// Every control at one frame of one clip.
pub(super) struct Controls<'a> {
    pub clip: &'a KeyedClip,
    pub stance: &'a Curves,
    pub frame: f32,
}

impl Controls<'_> {
    pub fn get(&self, control: &str) -> Values {
        self.at(control, self.frame)
    }

    /// A limb's control. The right limb follows the left unless it has a curve of its own.
    pub fn sided(&self, control: &str, is_right: bool) -> Values {
        let own = format!("right_{control}");
        if is_right && self.clip.curves.contains_key(&own) {
            self.get(&own)
        } else if is_right && self.clip.alternates {
            self.at(control, self.frame + self.clip.frames as f32 / 2.0)
        } else {
            self.get(control)
        }
    }

    fn at(&self, control: &str, frame: f32) -> Values {
        let keys = self.clip.curves.get(control).or_else(|| self.stance.get(control));
        let period = self.clip.name.ends_with("_loop").then_some(self.clip.frames as f32);
        std::array::from_fn(|i| keys.map_or(0.0, |keys| sample(keys, i + 1, frame, period)))
    }
}

/// Samples a monotone cubic through one column of the keys (Fritsch and Butland, 1984). The curve
/// never overshoots, so a foot keyed twice at one place stays there. A loop has a `period`.
fn sample(keys: &[Vec<f32>], column: usize, frame: f32, period: Option<f32>) -> f32 {
    let count = keys.len() as isize;
    // The frame and the value of a key. Past either end, a loop repeats and any other clip holds.
    let key = |index: isize| {
        let (row, start) = match period {
            Some(period) => (index.rem_euclid(count), index.div_euclid(count) as f32 * period),
            None => (index.clamp(0, count - 1), (index - index.clamp(0, count - 1)) as f32),
        };
        let row = &keys[row as usize];
        (row[0] + start, row.get(column).copied().unwrap_or(0.0))
    };
    let slope = |index| {
        let (start, from) = key(index);
        let (end, to) = key(index + 1);
        (to - from) / (end - start)
    };
    let tangent = |index| {
        let before = slope(index - 1);
        let after = slope(index);
        if before * after > 0.0 { 2.0 * before * after / (before + after) } else { 0.0 }
    };
    let frame = period.map_or(frame, |period| frame % period);
    let index = keys.partition_point(|key| key[0] <= frame) as isize - 1;
    let (start, from) = key(index);
    let (end, to) = key(index + 1);
    let t = ((frame - start) / (end - start)).clamp(0.0, 1.0);
    let lean = (tangent(index) * (1.0 - t) - tangent(index + 1) * t) * (end - start);
    from + (to - from) * t * t * (3.0 - 2.0 * t) + lean * t * (1.0 - t)
}
