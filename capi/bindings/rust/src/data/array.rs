//! The types that know their own shape.

use super::layout::Axes;
use crate::Number;
use std::mem::size_of;

/// Numbers in a shape that the type fixes: one number, an array of blocks such as `[[f32; 3]; 3]`, or one of
/// nalgebra's fixed-size matrices. This trait is sealed.
pub trait Block: Sized {
    /// The type of the numbers.
    type Number: Number;

    /// `outer`, followed by the block's own axes.
    #[doc(hidden)]
    fn axes_after(outer: Axes) -> Axes;

    #[doc(hidden)]
    fn from_row_major(numbers: &[Self::Number]) -> Self;
}

/// How many numbers a block holds. It has no padding.
pub(super) const fn numbers_in<B: Block>() -> usize {
    size_of::<B>() / size_of::<B::Number>()
}

impl<T: Number> Block for T {
    type Number = T;

    fn axes_after(outer: Axes) -> Axes {
        outer
    }

    fn from_row_major(numbers: &[T]) -> T {
        numbers[0]
    }
}

impl<B: Block, const N: usize> Block for [B; N] {
    type Number = B::Number;

    fn axes_after(outer: Axes) -> Axes {
        B::axes_after(outer.then(N, numbers_in::<B>() as isize))
    }

    fn from_row_major(numbers: &[B::Number]) -> Self {
        std::array::from_fn(|index| B::from_row_major(&numbers[index * numbers_in::<B>()..]))
    }
}

/// What [`View::of`](crate::View::of) takes: a slice, array or `Vec` of [`Block`]s, a
/// [`Tensor`](crate::Tensor), or with their features, an array of ndarray or a matrix of nalgebra. This trait
/// is sealed.
pub trait Array {
    /// The type of the numbers.
    type Number: Number;

    /// The address of the first element, and the way to the others.
    #[doc(hidden)]
    fn parts(&self) -> (*const Self::Number, Axes);
}

/// An [`Array`] that can be written to.
pub trait ArrayMut: Array {
    #[doc(hidden)]
    fn parts_mut(&mut self) -> (*mut Self::Number, Axes);
}

fn axes_of<B: Block>(blocks: &[B]) -> Axes {
    B::axes_after(Axes::default().then(blocks.len(), numbers_in::<B>() as isize))
}

macro_rules! sequence {
    ($sequence:ty $(, $length:ident)?) => {
        impl<B: Block $(, const $length: usize)?> Array for $sequence {
            type Number = B::Number;

            fn parts(&self) -> (*const B::Number, Axes) {
                (self.as_ptr().cast(), axes_of(self))
            }
        }

        impl<B: Block $(, const $length: usize)?> ArrayMut for $sequence {
            fn parts_mut(&mut self) -> (*mut B::Number, Axes) {
                let axes = axes_of(self);
                (self.as_mut_ptr().cast(), axes)
            }
        }
    };
}

sequence!([B]);
sequence!([B; N], N);
sequence!(Vec<B>);
