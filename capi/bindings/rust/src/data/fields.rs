//! Views of fields in a slice of structs.
//!
//! A closure picks the field. It might pick differently in each record, or something outside it, so it is
//! asked about them all. For a plain field the optimiser removes that loop.

use super::layout::Axes;
use crate::{Block, Error, ErrorKind, Number, Result, View, ViewMut};
use std::mem::size_of;

fn refusal(expected: String) -> Error {
    Error::new(ErrorKind::Argument, format!("field: expected {expected}"))
}

fn address<T>(place: &T) -> usize {
    place as *const T as usize
}

/// The offsets in bytes of `N` fields, given those that the closure picked in each record.
fn common_offsets<const N: usize>(mut picked: impl Iterator<Item = [usize; N]>) -> Result<[usize; N]> {
    let first = picked.next().unwrap_or([0; N]);
    match picked.position(|offsets| offsets != first) {
        None => Ok(first),
        Some(index) => {
            Err(refusal(format!("the same place in each record, got another in record {}", index + 1)))
        }
    }
}

/// The axes of the `B`s at `offset` in `count` records of type `R`.
fn field_axes<R, B: Block>(count: usize, offset: usize) -> Result<Axes> {
    let (record, number) = (size_of::<R>(), size_of::<B::Number>());
    if offset.saturating_add(size_of::<B>()) > record {
        return Err(refusal("a part of the record itself, got a place outside it".into()));
    }
    if record % number != 0 {
        return Err(refusal(format!("records of a multiple of {number} bytes, got {record}")));
    }
    Ok(B::axes_after(Axes::default().then(count, (record / number) as isize)))
}

/// Each of `count` records from `first` must hold a `B` at `offset`, borrowed exclusively for `'a`.
unsafe fn field_mut<'a, R, B: Block>(
    first: *mut R,
    count: usize,
    offset: usize,
) -> Result<ViewMut<'a, B::Number>> {
    ViewMut::borrow(first.wrapping_byte_add(offset).cast(), field_axes::<R, B>(count, offset)?.layout())
}

impl<'a, T: Number> View<'a, T> {
    /// One field of each record, with the records as the first axis.
    ///
    /// ```
    /// struct Particle { name: String, gradient: [[f32; 3]; 3] }
    /// let particles = [Particle { name: "first".into(), gradient: Default::default() }];
    /// assert_eq!(sheaf::View::field(&particles, |p| &p.gradient)?.shape(), [1, 3, 3]);
    /// # sheaf::Result::Ok(())
    /// ```
    pub fn field<R, B: Block<Number = T> + 'a>(
        records: &'a [R],
        pick: impl Fn(&'a R) -> &'a B,
    ) -> Result<Self> {
        let [offset] = common_offsets(records.iter().map(|r| [address(pick(r)).wrapping_sub(address(r))]))?;
        let axes = field_axes::<R, B>(records.len(), offset)?;
        // SAFETY: `pick` has lent each of these blocks for 'a.
        unsafe { Self::borrow(records.as_ptr().wrapping_byte_add(offset).cast(), axes.layout()) }
    }
}

/// The body of a function that lends the fields which `$pick` gives, each bound to a name and its type.
macro_rules! lend {
    ($records:ident, $pick:expr, $($field:ident: $block:ty),*) => {{
        let [$($field),*] = common_offsets($records.iter_mut().map(|record| {
            let start = address(record);
            let ($($field,)*) = $pick(record);
            [$(address($field).wrapping_sub(start)),*]
        }))?;
        let (count, first) = ($records.len(), $records.as_mut_ptr());
        // SAFETY: the closure has lent these blocks of each record at once, so they are distinct. It cannot
        // keep them, and the records stay borrowed.
        unsafe { ($(field_mut::<R, $block>(first, count, $field)?,)*) }
    }};
}

impl<'a, T: Number> ViewMut<'a, T> {
    /// As [`View::field`]. To use several fields of the same records in one call, see [`field_pair`].
    pub fn field<R, B: Block<Number = T>>(
        records: &'a mut [R],
        pick: impl Fn(&mut R) -> &mut B,
    ) -> Result<Self> {
        Ok(lend!(records, |record| (pick(record),), only: B).0)
    }
}

type Field<'a, B> = ViewMut<'a, <B as Block>::Number>;

/// Two fields of the same records, such as an input and an output.
///
/// ```
/// struct Particle { gradient: [[f32; 2]; 2], volume: f32 }
/// let mut particles = [Particle { gradient: [[2.0, 0.0], [0.0, 3.0]], volume: 0.0 }];
/// {
///     let (gradient, mut volume) = sheaf::field_pair(&mut particles, |p| (&mut p.gradient, &mut p.volume))?;
///     sheaf::Context::new().det_into(&gradient, sheaf::DetFlags::NONE, &mut volume)?;
/// }
/// assert_eq!(particles[0].volume, 6.0);
/// # sheaf::Result::Ok(())
/// ```
pub fn field_pair<R, A: Block, B: Block>(
    records: &mut [R],
    pick: impl Fn(&mut R) -> (&mut A, &mut B),
) -> Result<(Field<'_, A>, Field<'_, B>)> {
    Ok(lend!(records, pick, a: A, b: B))
}

/// As [`field_pair`], for three fields.
pub fn field_triple<R, A: Block, B: Block, C: Block>(
    records: &mut [R],
    pick: impl Fn(&mut R) -> (&mut A, &mut B, &mut C),
) -> Result<(Field<'_, A>, Field<'_, B>, Field<'_, C>)> {
    Ok(lend!(records, pick, a: A, b: B, c: C))
}
