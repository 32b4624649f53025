//! Typed numbers out of buffer views.

use std::cell::Cell;

use gltf::json::accessor::{ComponentType, sparse::Sparse};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Accessor};

use super::draco::Draco;
use super::numbers::Numbers;
use super::{Document, entry};
use crate::formats::{Parsed, limits};

/// Reads a document's accessors, up to an allowance in all.
pub(in crate::formats) struct Reader<'a> {
    pub document: &'a Document,
    /// How many more numbers may be unpacked.
    allowance: Cell<usize>,
}

impl<'a> Reader<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self { document, allowance: Cell::new(limits::numbers_from(document.size)) }
    }

    /// Accounts for numbers that are about to be held in memory.
    pub(super) fn spend(&self, numbers: usize) -> Parsed<()> {
        let left = self.allowance.get().checked_sub(numbers);
        self.allowance.set(left.ok_or("claims far more data than a file of its size holds")?);
        Ok(())
    }

    /// An accessor's numbers, with normalised integers scaled. Fails on any that is not finite.
    pub fn floats(&self, index: usize) -> Parsed<Numbers> {
        let numbers = self.read(index, |kind, bytes| match kind {
            ComponentType::F32 => f32::from_bits(unsigned(bytes)),
            ComponentType::I8 => f32::from(bytes[0] as i8),
            ComponentType::I16 => f32::from(unsigned(bytes) as i16),
            _ => unsigned(bytes) as f32,
        })?;
        self.normalised(index, numbers)
    }

    /// An accessor of vertex indices. A float is no index, and becomes one that is always out of
    /// range.
    pub(super) fn indices(&self, index: usize) -> Parsed<Vec<u32>> {
        let convert = |kind, bytes: &[u8]| match kind {
            ComponentType::F32 => u32::MAX,
            _ => unsigned(bytes),
        };
        Ok(self.read(index, convert)?.values)
    }

    /// Reads each attribute of a primitive whose name in the file is `wanted`.
    pub fn attributes(
        &self,
        primitive: &json::mesh::Primitive,
        wanted: impl Fn(&str) -> bool,
    ) -> Parsed<Attributes> {
        let draco = Draco::of(primitive, self.document)?;
        if let Some(draco) = &draco {
            self.spend(draco.number_count())?;
        }
        let mut named = Vec::new();
        for (semantic, index) in &primitive.attributes {
            let name = semantic.to_string();
            let index = index.value();
            if matches!(semantic, Valid(_)) && wanted(&name) {
                let numbers = match draco.as_ref().and_then(|draco| draco.attribute(&name)) {
                    Some(numbers) => self.normalised(index, numbers),
                    None => self.floats(index),
                };
                named.push((name.clone(), numbers.map_err(|why| format!("its {name} {why}"))?));
            }
        }
        Ok(Attributes { named, draco_corners: draco.map(|draco| draco.corners()) })
    }

    /// Scales the numbers of a normalised accessor to at most 1, and checks that all are finite.
    fn normalised(&self, index: usize, mut numbers: Numbers) -> Parsed<Numbers> {
        let accessor = entry(&self.document.root.accessors, index, "accessor")?;
        let full_scale = match component(accessor)? {
            ComponentType::I8 => Some(f32::from(i8::MAX)),
            ComponentType::U8 => Some(f32::from(u8::MAX)),
            ComponentType::I16 => Some(f32::from(i16::MAX)),
            ComponentType::U16 => Some(f32::from(u16::MAX)),
            ComponentType::U32 | ComponentType::F32 => None,
        };
        if let Some(full_scale) = full_scale.filter(|_| accessor.normalized) {
            for value in &mut numbers.values {
                *value = (*value / full_scale).max(-1.0);
            }
        }
        // A fold with no early exit compiles to vector instructions.
        if numbers.values.iter().fold(true, |all, value| all & value.is_finite()) {
            Ok(numbers)
        } else {
            Err(format!("holds NaN or infinity (accessor {index})"))
        }
    }

    /// Reads an accessor and applies its sparse entries. `convert` turns one component's bytes into
    /// a number.
    fn read<T: Copy + Default>(
        &self,
        index: usize,
        convert: impl Fn(ComponentType, &[u8]) -> T + Copy,
    ) -> Parsed<Numbers<T>> {
        let accessor = entry(&self.document.root.accessors, index, "accessor")?;
        let Valid(shape) = accessor.type_ else { return Err("has an unknown type".into()) };
        let kind = component(accessor)?;
        let width = shape.multiplicity();
        let count = accessor.count.0 as usize;
        let read = || {
            let rows = accessor.buffer_view.map(|view| {
                let offset = accessor.byte_offset.map_or(0, |offset| offset.0);
                self.rows(view.value(), offset, count, width * kind.size())
            });
            let rows = rows.transpose()?;
            self.spend(count.saturating_mul(width))?;
            let mut values = vec![T::default(); count * width];
            for (row, element) in rows.into_iter().flatten().zip(values.chunks_exact_mut(width)) {
                fill(element, row, kind, convert);
            }
            if let Some(sparse) = &accessor.sparse {
                for (at, row) in self.sparse_rows(sparse, width * kind.size())? {
                    let element = values.chunks_exact_mut(width).nth(at);
                    fill(element.ok_or("has a sparse index out of range")?, row, kind, convert);
                }
            }
            Parsed::Ok(Numbers { values, width })
        };
        read().map_err(|why| format!("{why} (accessor {index})"))
    }

    /// The bytes of `count` elements of `size` bytes each, from `offset` in a buffer view.
    fn rows(
        &self,
        view: usize,
        offset: u64,
        count: usize,
        size: usize,
    ) -> Parsed<impl Iterator<Item = &'a [u8]> + use<'a>> {
        let bytes = self.document.view(view)?;
        let stride = self.document.root.buffer_views[view].byte_stride.map_or(0, |stride| stride.0);
        let stride = if stride == 0 { size } else { stride };
        let needed = match count {
            0 => 0,
            _ => (count - 1).saturating_mul(stride).saturating_add(size),
        };
        let bytes =
            bytes.get(offset as usize..).filter(|bytes| bytes.len() >= needed && stride >= size);
        let bytes = bytes.ok_or_else(|| format!("claims {count} elements, more than it holds"))?;
        Ok((0..count).map(move |row| &bytes[row * stride..][..size]))
    }

    /// The index and the bytes of each element that a sparse accessor replaces.
    fn sparse_rows(
        &self,
        sparse: &Sparse,
        size: usize,
    ) -> Parsed<impl Iterator<Item = (usize, &'a [u8])> + use<'a>> {
        let count = sparse.count.0 as usize;
        let indices = &sparse.indices;
        let values = &sparse.values;
        let Valid(kind) = &indices.component_type else {
            return Err("has an unknown type of sparse index".into());
        };
        self.spend(count)?;
        let at =
            self.rows(indices.buffer_view.value(), indices.byte_offset.0, count, kind.0.size());
        let rows = self.rows(values.buffer_view.value(), values.byte_offset.0, count, size)?;
        Ok(at?.map(|bytes| unsigned(bytes) as usize).zip(rows))
    }
}

/// A primitive's vertex data, decompressed.
pub(in crate::formats) struct Attributes {
    pub named: Vec<(String, Numbers)>,
    /// Draco stores the triangles with the vertices.
    pub(super) draco_corners: Option<Vec<u32>>,
}

impl Attributes {
    /// Removes and returns the attribute of this name.
    pub(super) fn take(&mut self, name: &str) -> Option<Numbers> {
        let index = self.named.iter().position(|(known, _)| known == name)?;
        let (_, numbers) = self.named.swap_remove(index);
        Some(numbers)
    }
}

fn component(accessor: &Accessor) -> Parsed<ComponentType> {
    match &accessor.component_type {
        Valid(kind) => Ok(kind.0),
        _ => Err("has an unknown component type".into()),
    }
}

/// Converts the bytes of one element into its numbers.
#[inline(always)]
fn fill<T>(
    element: &mut [T],
    row: &[u8],
    kind: ComponentType,
    convert: impl Fn(ComponentType, &[u8]) -> T,
) {
    let mut each = |size: usize| {
        for (number, bytes) in element.iter_mut().zip(row.chunks_exact(size)) {
            *number = convert(kind, bytes);
        }
    };
    // Constant sizes let each loop compile to plain loads.
    match kind {
        ComponentType::I8 | ComponentType::U8 => each(1),
        ComponentType::I16 | ComponentType::U16 => each(2),
        ComponentType::U32 | ComponentType::F32 => each(4),
    }
}

/// A little-endian integer of one, two or four bytes.
#[inline]
fn unsigned(bytes: &[u8]) -> u32 {
    match *bytes {
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]),
        [a, b] => u32::from_le_bytes([a, b, 0, 0]),
        _ => u32::from(bytes[0]),
    }
}
