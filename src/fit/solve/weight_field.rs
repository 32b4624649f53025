//! A smooth change to a piece's weights, with a few numbers for each patch of it.
//!
//! Each number is a channel. One kind adds weight on one bone over its patch. The other leads the patch
//! back toward the weights that its artist gave it. A point's weights are its starting ones plus its
//! channels, cut to the four heaviest in a way that leaves no step between neighbours.

use std::ops::Range;

use glam::Vec3A;
use smallvec::SmallVec;

use crate::fit::patches::Patches;
use crate::fit::posing::Posable;
use crate::fit::scan::FitContext;
use crate::fit::working_piece::WorkingPiece;
use crate::outfit::MM;
use crate::rig::Weights;

/// Engines take this many bones for a vertex.
const MAX_INFLUENCES: usize = 4;
/// A patch may gain weight only on bones that already have this share of it, so that no weight arrives
/// from a limb that is merely near.
const MIN_CANDIDATE_SHARE: f32 = 0.01;
/// A patch has channels for at most this many bones.
const MAX_CANDIDATES: usize = 5;
/// What it costs a patch that lies on the skin to be carried elsewhere, by the mean square over the poses.
const DRIFT_COST: f32 = 12.0;
/// Cloth this far off the skin may drift twice as far for the same cost, as it has the room.
const SNUG_GAP: f32 = 10.0 * MM;
/// What it costs to drift differently from a neighbouring patch.
const UNEVEN_COST: f32 = 3.0;
/// A bone that these clips hardly move apart from its neighbours is priced as if they moved it this far.
/// Other clips will.
const MIN_LEVER: f32 = 20.0 * MM;
/// Levers are measured in about this many of the key poses.
const LEVER_POSES: usize = 12;
/// A point whose weights have all been taken away, to within this, keeps those it started with.
const MIN_TOTAL: f32 = 1e-3;

/// What one channel adds to one bone's weight at one point.
#[derive(Clone, Copy)]
struct Term {
    channel: u32,
    coefficient: f32,
}

/// One bone that one point may follow.
struct Slot {
    bone: usize,
    /// Its weight before any change, as a share of the point's weight on the body's bones.
    start: f32,
    terms: Range<usize>,
}

/// The part of a point's weight that is on a bone which only the piece has. It never changes.
#[derive(Clone, Copy)]
struct OwnShare {
    bone: usize,
    /// That bone's index in a pose.
    pose_index: usize,
    weight: f32,
}

struct FieldPoint {
    slots: Range<usize>,
    own_shares: SmallVec<[OwnShare; 1]>,
}

#[derive(Clone, Copy)]
struct Channel {
    /// How far a value of 1 moves the cloth, as the root mean square over the poses, in metres.
    lever: f32,
    /// The cost of a value of 1.
    cost: f32,
}

/// Two channels of one kind in neighbouring patches, which should agree.
struct Link {
    channels: [usize; 2],
    cost: f32,
}

/// One bone's part in moving one point, for some values of the channels.
#[derive(Clone, Copy)]
pub(super) struct Influence {
    /// A bone of the body.
    pub bone: usize,
    pub weight: f32,
    /// The energy's slope along `weight`, which the caller sums.
    pub slope: f32,
    /// The slot that the weight comes from; none if it cannot change.
    slot: Option<usize>,
}

/// All the bones that move one point, and what is needed to take slopes back to the channels.
#[derive(Clone, Default)]
pub(super) struct Influences {
    pub bones: SmallVec<[Influence; 8]>,
    /// The weight that a unit of a slot's value comes to.
    gain: f32,
    /// The heaviest slot that there was no room for. Its value was taken off each of the others.
    first_left_out: Option<usize>,
}

/// The channels over one piece.
#[derive(Default)]
pub(super) struct WeightField {
    points: Vec<FieldPoint>,
    slots: Vec<Slot>,
    terms: Vec<Term>,
    channels: Vec<Channel>,
    links: Vec<Link>,
}

/// What a channel does to its patch.
#[derive(Clone, Copy, PartialEq)]
enum Change {
    AddsBone(usize),
    RestoresAuthored,
}

/// Sums over a channel's points, each by its share.
#[derive(Clone, Copy, Default)]
struct ChannelSums {
    shares: f32,
    squared_levers: f32,
    snugness: f32,
}

impl WeightField {
    /// A field with no channels, which leaves the piece's weights as they are.
    pub fn fixed(cloth: &Posable) -> Self {
        let point = |weights: &Weights| FieldPoint {
            slots: 0..0,
            own_shares: (weights.iter())
                .map(|(bone, weight)| OwnShare { bone, pose_index: bone, weight })
                .collect(),
        };
        Self { points: cloth.weights.iter().map(point).collect(), ..Self::default() }
    }

    /// Lays channels over a garment, which starts from the weights that it has now. Each of the
    /// `small_islands` changes as one.
    pub fn new(context: &FitContext, working: &WorkingPiece, small_islands: &[Vec<usize>]) -> Self {
        let body = context.outfit.body();
        let scale = body.scale();
        let body_bones = body.skeleton().bones().len();
        let on_body =
            |all: &Weights| Weights::new(all.iter().filter(|&(bone, _)| bone < body_bones));
        let start: Vec<Weights> = working.weights.iter().map(on_body).collect();
        let authored: Vec<Weights> = working.authored_weights.iter().map(on_body).collect();
        let mut patches = Patches::new(working.surface(), Some(&start), scale);
        for island in small_islands {
            patches.join(island);
        }

        // Number the channels, patch by patch.
        let of_start = patches.means(|point| (&start[point], 1.0));
        let of_authored = patches.means(|point| (&authored[point], 1.0));
        let mut count = 0;
        let mut channels_of: Vec<Vec<(Change, usize)>> = Vec::new();
        for (of_start, of_authored) in of_start.iter().zip(&of_authored) {
            let either = Weights::mix([(of_start, 1.0), (of_authored, 1.0)]);
            let bones = either.iter().take(MAX_CANDIDATES);
            let bones = bones.filter(|&(_, share)| share >= MIN_CANDIDATE_SHARE);
            let changes = bones.map(|(bone, _)| Change::AddsBone(bone));
            let numbered = Vec::from_iter(changes.chain([Change::RestoresAuthored]).zip(count..));
            count += numbered.len();
            channels_of.push(numbered);
        }

        // Give each point its slots, and sum what each channel does to the cloth.
        let keys = context.keys.indices();
        let poses = Vec::from_iter(keys.iter().step_by(keys.len().div_ceil(LEVER_POSES)));
        let indices = working.pose_indices(body);
        let mut field = Self::default();
        let mut sums = vec![ChannelSums::default(); count];
        for (point, &at) in working.points().iter().enumerate() {
            let mut channels = Vec::new();
            for &(patch, share) in patches.shares[point].iter().filter(|_| !working.is_stiff[point])
            {
                channels.extend(
                    channels_of[patch].iter().map(|&(change, channel)| (change, channel, share)),
                );
            }
            let slots = field.add_slots(&start[point], &authored[point], &channels);
            let own = working.weights[point].iter().filter(|&(bone, _)| bone >= body_bones);
            let own =
                own.map(|(bone, weight)| OwnShare { bone, pose_index: indices[bone], weight });
            field.points.push(FieldPoint { slots, own_shares: own.collect() });

            let gap =
                body.surface().bvh().closest(at, f32::INFINITY).map_or(0.0, |hit| hit.distance);
            let snugness = (1.0 + gap / (SNUG_GAP * scale)).powi(-2);
            let carried = |weights: &Weights, pose: usize| -> Vec3A {
                let palette = context.palette(pose);
                let by = |(bone, weight): (usize, f32)| {
                    palette[bone].transform_point3a(at.into()) * weight
                };
                weights.iter().map(by).sum()
            };
            let mut levers: SmallVec<[(Change, f32); 8]> = SmallVec::new();
            for &(change, channel, share) in &channels {
                let known = levers.iter().find(|(known, _)| *known == change).copied();
                let (_, squared_lever) = known.unwrap_or_else(|| {
                    let goal = match change {
                        Change::AddsBone(bone) => &Weights::only(bone),
                        Change::RestoresAuthored => &authored[point],
                    };
                    let apart = |&&pose: &&usize| {
                        carried(goal, pose).distance_squared(carried(&start[point], pose))
                    };
                    let is_free = start[point].heaviest().and(goal.heaviest()).is_some();
                    let sum: f32 = if is_free { poses.iter().map(apart).sum() } else { 0.0 };
                    levers.push((change, sum / poses.len() as f32));
                    levers[levers.len() - 1]
                });
                sums[channel].shares += share;
                sums[channel].squared_levers += share * squared_lever;
                sums[channel].snugness += share * snugness;
            }
        }
        field.set_costs(&sums, &channels_of, &patches, scale);
        field
    }

    /// Adds one point's slots, given the channels over it and its share of each.
    fn add_slots(
        &mut self,
        start: &Weights,
        authored: &Weights,
        channels: &[(Change, usize, f32)],
    ) -> Range<usize> {
        let added = channels.iter().filter_map(|&(change, ..)| match change {
            Change::AddsBone(bone) => Some(bone),
            Change::RestoresAuthored => None,
        });
        let held = start.iter().chain(authored.iter()).map(|(bone, _)| bone);
        let mut bones: Vec<usize> = held.chain(added).collect();
        bones.sort_unstable();
        bones.dedup();
        let first_slot = self.slots.len();
        for bone in bones.into_iter().filter(|_| start.heaviest().is_some()) {
            let first_term = self.terms.len();
            for &(change, channel, share) in channels {
                let rate = match change {
                    Change::AddsBone(added) => f32::from(added == bone),
                    Change::RestoresAuthored => authored.on(bone) - start.on(bone),
                };
                if rate != 0.0 {
                    self.terms.push(Term { channel: channel as u32, coefficient: share * rate });
                }
            }
            let terms = first_term..self.terms.len();
            self.slots.push(Slot { bone, start: start.on(bone), terms });
        }
        first_slot..self.slots.len()
    }

    fn set_costs(
        &mut self,
        sums: &[ChannelSums],
        channels_of: &[Vec<(Change, usize)>],
        patches: &Patches,
        scale: f32,
    ) {
        for sums in sums {
            let shares = sums.shares.max(f32::MIN_POSITIVE);
            let lever = (sums.squared_levers / shares).sqrt().max(MIN_LEVER * scale);
            let snugness = if sums.shares > 0.0 { sums.snugness / shares } else { 1.0 };
            self.channels.push(Channel { lever, cost: DRIFT_COST * snugness * lever * lever });
        }
        for (patch, own) in channels_of.iter().enumerate() {
            for near in patches.links.around(patch) {
                for &(change, channel) in own {
                    let lever = self.channels[channel].lever;
                    match channels_of[near].iter().find(|(theirs, _)| *theirs == change) {
                        Some(&(_, other)) if near > patch => self.links.push(Link {
                            channels: [channel, other],
                            cost: UNEVEN_COST * lever * self.channels[other].lever,
                        }),
                        Some(_) => {}
                        // A patch with no such channel is one whose value is zero.
                        None => self.channels[channel].cost += UNEVEN_COST * lever * lever,
                    }
                }
            }
        }
    }

    pub fn channel_count(&self) -> usize {
        self.channels.len()
    }

    /// The cost of some values of the channels. Its slopes are added to `gradient`.
    pub fn cost(&self, values: &[f32], gradient: &mut [f32]) -> f64 {
        let mut sum = 0.0;
        for ((channel, value), slope) in self.channels.iter().zip(values).zip(&mut *gradient) {
            *slope += channel.cost * value;
            sum += f64::from(channel.cost * value * value);
        }
        for &Link { channels: [one, other], cost } in &self.links {
            let step = values[one] - values[other];
            gradient[one] += cost * step;
            gradient[other] -= cost * step;
            sum += f64::from(cost * step * step);
        }
        sum / 2.0
    }

    /// About how sharply the energy curves along each channel, given how stiffly each point is held.
    pub fn curvatures(&self, stiffness: &[f32]) -> Vec<f32> {
        let mut curvatures: Vec<f32> = self.channels.iter().map(|channel| channel.cost).collect();
        for link in &self.links {
            for channel in link.channels {
                curvatures[channel] += link.cost;
            }
        }
        for (point, stiffness) in self.points.iter().zip(stiffness) {
            for slot in &self.slots[point.slots.clone()] {
                for &Term { channel, coefficient } in &self.terms[slot.terms.clone()] {
                    let lever = self.channels[channel as usize].lever;
                    curvatures[channel as usize] += stiffness * coefficient.abs() * lever * lever;
                }
            }
        }
        curvatures
    }

    /// Overwrites `out` with the bones that move a point, for some values of the channels.
    pub fn influences(&self, values: &[f32], point: usize, out: &mut Influences) {
        let FieldPoint { slots, own_shares } = &self.points[point];
        let bones = &mut out.bones;
        bones.clear();
        for index in slots.clone() {
            let slot = &self.slots[index];
            let terms = self.terms[slot.terms.clone()].iter();
            let added: f32 =
                terms.map(|term| term.coefficient * values[term.channel as usize]).sum();
            let weight = slot.start + added;
            if weight >= 0.0 {
                bones.push(Influence { bone: slot.bone, weight, slope: 0.0, slot: Some(index) });
            }
        }

        // Taking the first weight that is left out off the others lets a bone fade in and out.
        let room = MAX_INFLUENCES.saturating_sub(own_shares.len());
        out.first_left_out = None;
        if bones.iter().filter(|bone| bone.weight > 0.0).count() >= room && bones.len() > room {
            bones.sort_by(|a, b| b.weight.total_cmp(&a.weight));
            let left_out = bones[room];
            bones.truncate(room);
            for bone in bones.iter_mut() {
                bone.weight -= left_out.weight;
            }
            out.first_left_out = left_out.slot.filter(|_| left_out.weight > 0.0);
        }
        let mut total: f32 = bones.iter().map(|bone| bone.weight).sum();
        if total < MIN_TOTAL {
            let unchanged = |slot: &Slot| Influence {
                bone: slot.bone,
                weight: slot.start,
                slope: 0.0,
                slot: None,
            };
            *bones = self.slots[slots.clone()].iter().map(unchanged).collect();
            out.first_left_out = None;
            total = 1.0;
        }

        out.gain = (1.0 - own_shares.iter().map(|own| own.weight).sum::<f32>()) / total;
        for bone in bones.iter_mut() {
            bone.weight *= out.gain;
        }
        for own in own_shares {
            bones.push(Influence {
                bone: own.pose_index,
                weight: own.weight,
                slope: 0.0,
                slot: None,
            });
        }
    }

    /// Adds the slopes along one point's weights to the `gradient` over the channels.
    pub fn add_slopes(&self, influences: &Influences, gradient: &mut [f32]) {
        let free = || influences.bones.iter().filter_map(|bone| Some((bone.slot?, bone)));
        let free_share: f32 = free().map(|(_, bone)| bone.weight).sum();
        let mean = free().map(|(_, bone)| bone.slope * bone.weight).sum::<f32>()
            / free_share.max(f32::MIN_POSITIVE);
        let mut add = |slot: usize, slope: f32| {
            for term in &self.terms[self.slots[slot].terms.clone()] {
                gradient[term.channel as usize] += slope * term.coefficient;
            }
        };
        let mut sum = 0.0;
        for (slot, bone) in free() {
            let slope = (bone.slope - mean) * influences.gain;
            add(slot, slope);
            sum += slope;
        }
        if let Some(slot) = influences.first_left_out {
            add(slot, -sum);
        }
    }

    /// Gives the working piece the weights that some values of the channels make.
    pub fn apply(&self, values: &[f32], working: &mut WorkingPiece) {
        let mut influences = Influences::default();
        for (point, weights) in
            working.weights.iter_mut().enumerate().filter(|_| !values.is_empty())
        {
            self.influences(values, point, &mut influences);
            let own = &self.points[point].own_shares;
            let on_body = influences.bones[..influences.bones.len() - own.len()].iter();
            let on_body = on_body.map(|bone| (bone.bone, bone.weight));
            *weights =
                Weights::new(on_body.chain(own.iter().map(|own| (own.bone, own.weight)))).four();
        }
    }
}
