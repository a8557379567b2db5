use std::ffi::c_void;
use std::marker::PhantomData;
use std::mem::size_of;
use std::ptr::{null, null_mut};

use crate::{sys, AsColumnArgs, Integer, Key, Mask, Sampling};

/// The arguments of a dispatch. What is on the host is borrowed for `'host`. Raw pointers are to the device, and nothing
/// reads them before [`crate::Sorter::dispatch`].
///
/// ```compile_fail
/// let args = segsort::Args::new(0, std::ptr::null::<f32>(), std::ptr::null_mut()).fractions(&vec![0.5]);
/// println!("{args:?}"); // the fractions are gone
/// ```
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct Args<'host> {
    /// For the fields that have no method.
    pub raw: sys::segsort_dispatch_args,
    borrowed: PhantomData<&'host ()>,
}

// SAFETY: it holds only addresses, which nothing follows before an unsafe dispatch.
unsafe impl Send for Args<'_> {}
unsafe impl Sync for Args<'_> {}

// The library refuses what is past its limits.
fn count(number: usize) -> i64 {
    i64::try_from(number).unwrap_or(i64::MAX)
}

fn array_of<N: Key>(data: *const N) -> sys::segsort_array {
    sys::segsort_array { data: data.cast(), kind: N::KIND, reserved: 0 }
}

impl<'host> Args<'host> {
    /// `output` may equal `input`.
    pub fn new<K>(num_items: usize, input: *const K, output: *mut K) -> Self {
        let raw = sys::segsort_dispatch_args {
            struct_size: size_of::<sys::segsort_dispatch_args>(),
            num_items: count(num_items),
            keys_in: input.cast(),
            keys_out: output.cast(),
            ..Default::default()
        };
        Self { raw, borrowed: PhantomData }
    }

    /// For positions, `input` is null.
    pub fn values<V>(mut self, input: *const V, output: *mut V) -> Self {
        (self.raw.values_in, self.raw.values_out) = (input.cast(), output.cast());
        self
    }

    /// Segment s is `offsets[s]..offsets[s + 1]`.
    pub fn offsets<O>(self, num_segments: usize, offsets: *const O) -> Self {
        self.between(num_segments, sys::SEGSORT_BY_POINTERS, offsets, offsets.wrapping_add(1))
    }

    /// Segment s is `begins[s]..ends[s]`. In a top-k or a selection these may overlap, as rolling windows do.
    pub fn pairs<O>(self, num_segments: usize, begins: *const O, ends: *const O) -> Self {
        self.between(num_segments, sys::SEGSORT_AS_PAIRS, begins, ends)
    }

    /// A promise that no segment is longer, which saves scratch and launches.
    pub fn max_segment_length(mut self, length: usize) -> Self {
        self.raw.max_segment_length = count(length);
        self
    }

    /// In place of offsets: the sizes of segments that follow each other from item 0.
    pub fn sizes<I: Integer>(self, num_segments: usize, sizes: *const I) -> Self {
        self.segments(num_segments, sys::SEGSORT_AS_SIZES, I::KIND, sizes.cast())
    }

    /// Likewise, each item's segment. They must not decrease.
    pub fn segment_ids<I: Integer>(self, num_segments: usize, ids: *const I) -> Self {
        self.segments(num_segments, sys::SEGSORT_AS_IDS, I::KIND, ids.cast())
    }

    /// A dispatch then waits for a check of the segments, and fails before it writes anything if one is faulty.
    /// Without this or `raw.faults`, a faulty segment stops the stream. It adds to the scratch.
    pub fn checked(self) -> Self {
        self.flag(sys::SEGSORT_CHECK_FIRST, true)
    }

    pub fn rows(mut self, num_rows: usize, length: usize) -> Self {
        (self.raw.num_segments, self.raw.segment_length) = (count(num_rows), count(length));
        self
    }

    /// The items from one row of the keys to the next. With 0, one row serves as all.
    pub fn keys_stride(mut self, stride: isize) -> Self {
        self.raw.keys_stride = stride as i64;
        self.flag(sys::SEGSORT_BROADCAST_KEYS, stride == 0)
    }

    /// The same for the values.
    pub fn values_stride(mut self, stride: isize) -> Self {
        self.raw.values_stride = stride as i64;
        self.flag(sys::SEGSORT_BROADCAST_VALUES, stride == 0)
    }

    /// How many items of each row count.
    pub fn lengths<L>(mut self, lengths: *const L) -> Self {
        self.raw.lengths = lengths.cast();
        self
    }

    /// The ranks that a selection takes, from 0.
    pub fn ranks(mut self, ranks: &'host [i64]) -> Self {
        self.raw.ranks = ranks.as_ptr();
        self.k(ranks.len())
    }

    /// The fractions that quantiles are taken at.
    pub fn fractions(mut self, fractions: &'host [f64]) -> Self {
        self.raw.fractions = fractions.as_ptr();
        self.k(fractions.len())
    }

    /// The same on the device.
    pub fn device_fractions<F: Key>(mut self, count: usize, fractions: *const F) -> Self {
        self.raw.device_fractions = array_of(fractions);
        self.k(count)
    }

    /// For a description with `sys::SEGSORT_BUILD_WEIGHTED`.
    pub fn item_weights<W: Key>(mut self, weights: *const W) -> Self {
        self.raw.item_weights = array_of(weights);
        self
    }

    /// The segments are of the items in this order, which a sorter of groups has written.
    pub fn in_order<P: Integer>(mut self, order: *const P) -> Self {
        self.raw.order = array_of(order);
        self
    }

    /// Vouches that the order is a permutation, which saves its check.
    pub fn sound_order(self) -> Self {
        self.flag(sys::SEGSORT_SOUND_ORDER, true)
    }

    /// For a description with `sys::SEGSORT_BUILD_INVERSE`.
    pub fn inverse<R>(mut self, inverse: *mut R) -> Self {
        self.raw.inverse = inverse.cast();
        self
    }

    /// The parameters of top-p.
    pub fn sampling(mut self, sampling: &'host Sampling) -> Self {
        self.raw.sampling = &sampling.raw;
        self
    }

    /// In place of [`Self::new`], with an element for each of the description's columns.
    pub fn of_columns<C: AsColumnArgs>(num_items: usize, columns: &'host [C]) -> Self {
        let mut args = Self::new::<u8>(num_items, null(), null_mut());
        args.raw.columns = columns.as_ptr().cast();
        args
    }

    /// For ranks, interpolated quantiles, or the counts of unique keys.
    pub fn results<R>(mut self, results: *mut R) -> Self {
        self.raw.results = results.cast();
        self
    }

    /// For unique keys, groups, or a top-k that packs.
    pub fn offsets_out<R>(mut self, offsets: *mut R) -> Self {
        self.raw.offsets_out = offsets.cast();
        self
    }

    /// The key for unused outputs.
    pub fn fill<K>(mut self, key: &'host K) -> Self {
        self.raw.fill = std::ptr::from_ref(key).cast();
        self
    }

    /// For a description with a `null_order`: an item is null if any of these says so.
    pub fn masks(mut self, masks: &'host [Mask]) -> Self {
        (self.raw.masks, self.raw.num_masks) = (masks.as_ptr().cast(), masks.len());
        self
    }

    /// Says that this one of the masks, or the mask of this column, has a byte for each item and not a bit.
    pub fn mask_has_bytes(mut self, index: u32) -> Self {
        self.raw.byte_masks |= 1u32.checked_shl(index).unwrap_or(u32::MAX);
        self
    }

    /// Gets the outputs' validity, as a bitmap in whole words.
    pub fn mask_out(mut self, words: *mut u32) -> Self {
        self.raw.mask_out = words;
        self
    }

    /// Gets the count of nulls in each segment.
    pub fn null_counts(mut self, counts: *mut i64) -> Self {
        self.raw.null_counts = counts;
        self
    }

    /// Asks for more scratch where that is quicker.
    pub fn spend_scratch(self) -> Self {
        self.flag(sys::SEGSORT_SPEND_SCRATCH, true)
    }

    /// Lets a top-k give its items in any order, which is quicker for a large k.
    pub fn any_order(self) -> Self {
        self.flag(sys::SEGSORT_ANY_ORDER, true)
    }

    /// Has a sort with offsets or lengths also copy the items outside every segment.
    pub fn copy_gaps(self) -> Self {
        self.flag(sys::SEGSORT_COPY_GAPS, true)
    }

    pub fn k(mut self, k: usize) -> Self {
        self.raw.k = count(k);
        self
    }

    pub fn scratch(mut self, scratch: *mut u8, size: usize) -> Self {
        (self.raw.scratch, self.raw.scratch_size) = (scratch.cast(), size);
        self
    }

    fn between<O>(self, num_segments: usize, form: u32, begins: *const O, ends: *const O) -> Self {
        let mut args = self.segments(num_segments, form, sys::SEGSORT_NONE, null());
        (args.raw.begin_offsets, args.raw.end_offsets) = (begins.cast(), ends.cast());
        args
    }

    fn segments(mut self, num_segments: usize, form: u32, kind: u32, bounds: *const c_void) -> Self {
        self.raw.num_segments = count(num_segments);
        (self.raw.segments_as, self.raw.bounds_type, self.raw.bounds) = (form, kind, bounds);
        (self.raw.begin_offsets, self.raw.end_offsets) = (null(), null());
        self
    }

    fn flag(mut self, flag: u32, is_set: bool) -> Self {
        self.raw.flags = if is_set { self.raw.flags | flag } else { self.raw.flags & !flag };
        self
    }
}
