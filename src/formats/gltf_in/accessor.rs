//! Typed numbers out of buffer views.

use std::cell::Cell;

use gltf::json::accessor::{ComponentType, sparse::Sparse};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Accessor};

use super::{Document, compressed::Draco, entry};
use crate::formats::{Parsed, limits};

/// The elements of an accessor, one after another.
#[derive(Debug, Clone)]
pub(in crate::formats) struct Numbers<T = f32> {
    pub values: Vec<T>,
    /// Components in each element.
    pub width: usize,
}

impl Numbers {
    pub fn count(&self) -> usize {
        self.values.len() / self.width
    }

    /// As vectors or matrices, which must be what the file holds.
    pub fn into<const N: usize, T>(self, make: impl Fn([f32; N]) -> T) -> Parsed<Vec<T>> {
        if self.width != N {
            return Err(format!("has elements of {} numbers where {N} are needed", self.width));
        }
        Ok(self.values.as_chunks().0.iter().map(|&element| make(element)).collect())
    }
}

/// Reads a document's accessors, up to an allowance in all.
pub(in crate::formats) struct Reader<'a> {
    pub document: &'a Document,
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

    /// Finite numbers, with normalised integers scaled.
    pub fn floats(&self, index: usize) -> Parsed<Numbers> {
        let numbers = self.read(index, |kind, bytes| match kind {
            ComponentType::F32 => f32::from_bits(unsigned(bytes)),
            ComponentType::I8 => f32::from(bytes[0] as i8),
            ComponentType::I16 => f32::from(unsigned(bytes) as i16),
            _ => unsigned(bytes) as f32,
        })?;
        self.finish(index, numbers)
    }

    pub(super) fn indices(&self, index: usize) -> Parsed<Vec<u32>> {
        let convert = |kind, bytes: &[u8]| match kind {
            ComponentType::F32 => u32::MAX,
            _ => unsigned(bytes),
        };
        Ok(self.read(index, convert)?.values)
    }

    /// Each attribute of a primitive that `wanted`, by its name in the file.
    pub fn attributes(
        &self,
        primitive: &json::mesh::Primitive,
        wanted: impl Fn(&str) -> bool,
    ) -> Parsed<Attributes> {
        let draco = Draco::of(primitive, self)?;
        let mut named = Vec::new();
        for (semantic, index) in &primitive.attributes {
            let name = semantic.to_string();
            let index = index.value();
            if matches!(semantic, Valid(_)) && wanted(&name) {
                let numbers = match draco.as_ref().and_then(|draco| draco.attribute(&name)) {
                    Some(numbers) => self.finish(index, numbers),
                    None => self.floats(index),
                };
                named.push((name.clone(), numbers.map_err(|why| format!("its {name} {why}"))?));
            }
        }
        Ok(Attributes { named, draco_corners: draco.map(|draco| draco.corners()) })
    }

    fn finish(&self, index: usize, mut numbers: Numbers) -> Parsed<Numbers> {
        let accessor = entry(&self.document.root.accessors, index, "accessor")?;
        let most = match component(accessor)? {
            ComponentType::I8 => Some(f32::from(i8::MAX)),
            ComponentType::U8 => Some(f32::from(u8::MAX)),
            ComponentType::I16 => Some(f32::from(i16::MAX)),
            ComponentType::U16 => Some(f32::from(u16::MAX)),
            ComponentType::U32 | ComponentType::F32 => None,
        };
        if let Some(most) = most.filter(|_| accessor.normalized) {
            numbers.values.iter_mut().for_each(|value| *value = (*value / most).max(-1.0));
        }
        if numbers.values.iter().fold(true, |all, value| all & value.is_finite()) {
            Ok(numbers)
        } else {
            Err(format!("holds NaN or infinity (accessor {index})"))
        }
    }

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

    fn rows(
        &self,
        view: usize,
        offset: u64,
        count: usize,
        size: usize,
    ) -> Parsed<impl Iterator<Item = &'a [u8]> + use<'a>> {
        let bytes = self.document.view(view)?;
        let stride = self.document.root.buffer_views[view].byte_stride.map_or(0, |it| it.0);
        let stride = if stride == 0 { size } else { stride };
        let needed = match count {
            0 => 0,
            _ => (count - 1).saturating_mul(stride).saturating_add(size),
        };
        let bytes = bytes.get(offset as usize..).filter(|it| it.len() >= needed && stride >= size);
        let bytes = bytes.ok_or_else(|| format!("claims {count} elements, more than it holds"))?;
        Ok((0..count).map(move |row| &bytes[row * stride..][..size]))
    }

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
    pub(super) fn take(&mut self, name: &str) -> Option<Numbers> {
        let index = self.named.iter().position(|known| known.0 == name)?;
        Some(self.named.swap_remove(index).1)
    }
}

fn component(accessor: &Accessor) -> Parsed<ComponentType> {
    match &accessor.component_type {
        Valid(kind) => Ok(kind.0),
        _ => Err("has an unknown component type".into()),
    }
}

#[inline(always)]
fn fill<T>(
    element: &mut [T],
    row: &[u8],
    kind: ComponentType,
    convert: impl Fn(ComponentType, &[u8]) -> T,
) {
    let mut each = |size: usize| {
        element.iter_mut().zip(row.chunks_exact(size)).for_each(|(to, it)| *to = convert(kind, it));
    };
    // Constant sizes let each loop compile to plain loads.
    match kind {
        ComponentType::I8 | ComponentType::U8 => each(1),
        ComponentType::I16 | ComponentType::U16 => each(2),
        ComponentType::U32 | ComponentType::F32 => each(4),
    }
}

#[inline]
fn unsigned(bytes: &[u8]) -> u32 {
    match *bytes {
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]),
        [a, b] => u32::from_le_bytes([a, b, 0, 0]),
        _ => u32::from(bytes[0]),
    }
}
