//! The masks and the columns that a dispatch is given.
use std::marker::PhantomData;

use crate::sys;

/// Apache Arrow's validity bitmap, on the device: item i is valid if bit `offset + i` is set.
#[derive(Debug, Clone, Copy)]
#[repr(transparent)]
pub struct Mask(sys::segsort_mask);

impl Mask {
    pub fn new(bits: *const u8, offset: usize) -> Self {
        Self(sys::segsort_mask { bits: bits.cast(), bit_offset: i64::try_from(offset).unwrap_or(i64::MAX) })
    }
}

/// The arrays of one of several columns, for [`crate::Args::of_columns`].
#[derive(Debug, Clone, Copy)]
#[repr(transparent)]
#[must_use]
pub struct ColumnArgs<'host>(sys::segsort_column_args, PhantomData<&'host ()>);

impl<'host> ColumnArgs<'host> {
    /// `output` is null if the description writes no keys.
    pub fn new<K>(input: *const K, output: *mut K) -> Self {
        let raw = sys::segsort_column_args { keys_in: input.cast(), keys_out: output.cast(), ..Default::default() };
        Self(raw, PhantomData)
    }

    /// For a column with a `null_order`.
    pub fn mask(mut self, mask: Mask) -> Self {
        self.0.mask = mask.0;
        self
    }

    pub fn mask_out(mut self, words: *mut u32) -> Self {
        self.0.mask_out = words;
        self
    }

    /// The key for unused outputs. All columns have one, or none.
    pub fn fill<K>(mut self, key: &'host K) -> Self {
        self.0.fill = std::ptr::from_ref(key).cast();
        self
    }
}

/// [`ColumnArgs`], or the C struct itself.
///
/// # Safety
/// The type has the layout of that struct.
pub unsafe trait AsColumnArgs {}
unsafe impl AsColumnArgs for ColumnArgs<'_> {}
unsafe impl AsColumnArgs for sys::segsort_column_args {}
