use std::mem::{align_of, size_of};
use std::ops::Range;

use crate::{sys, Result, Sorter};

/// A type that the library can order. Implement it for a type of yours with the same bits, such as a half float.
pub trait Key: Copy {
    /// One of the `sys::SEGSORT_*` kinds.
    const KIND: u32;
}

/// A type for offsets, lengths and positions.
pub trait Integer: Key {}

/// A date or a time span, as a count of any unit. The least count is its NaN.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Time(pub i64);

macro_rules! keys {
    ($($type:ty => $kind:ident),*) => { $(impl Key for $type { const KIND: u32 = sys::$kind; })* };
}
keys!(bool => SEGSORT_BOOL, f32 => SEGSORT_F32, f64 => SEGSORT_F64, Time => SEGSORT_TIME);
keys!(i8 => SEGSORT_I8, i16 => SEGSORT_I16, i32 => SEGSORT_I32, i64 => SEGSORT_I64, i128 => SEGSORT_I128);
keys!(u8 => SEGSORT_U8, u16 => SEGSORT_U16, u32 => SEGSORT_U32, u64 => SEGSORT_U64, u128 => SEGSORT_U128);
impl Integer for i32 {}
impl Integer for i64 {}
impl Integer for u32 {}
impl Integer for u64 {}

/// One of several columns of keys. By default it ascends, and has no nulls.
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct Column(sys::segsort_column);

impl Column {
    pub fn new<K: Key>() -> Self {
        Self(sys::segsort_column {
            type_: sys::segsort_type { kind: K::KIND, ..Default::default() },
            ..Default::default()
        })
    }

    pub fn descending(mut self) -> Self {
        self.0.order = sys::SEGSORT_DESCENDING;
        self
    }

    pub fn nan_order(mut self, order: u32) -> Self {
        self.0.nan_order = order;
        self
    }

    pub fn null_order(mut self, order: u32) -> Self {
        self.0.null_order = order;
        self
    }
}

/// What to compile. By default: an ascending sort of keys alone, in rows of one length, for the current device.
#[derive(Debug, Clone)]
#[must_use]
pub struct Description {
    raw: sys::segsort_build_desc,
    archs: Vec<u32>,
    columns: Vec<sys::segsort_column>,
}

// SAFETY: its only pointers are those that `with` vouches for, and they are only read.
unsafe impl Send for Description {}
unsafe impl Sync for Description {}

impl Description {
    pub fn new<K: Key>() -> Self {
        let mut raw =
            sys::segsort_build_desc { struct_size: size_of::<sys::segsort_build_desc>(), ..Default::default() };
        raw.keys.type_.kind = K::KIND;
        Self { raw, archs: Vec::new(), columns: Vec::new() }
    }

    /// Orders by the first column, ties by the second, and so on.
    pub fn of_columns(columns: &[Column]) -> Self {
        let mut description = Self::new::<u8>();
        description.raw.keys = Default::default();
        description.columns = columns.iter().map(|column| column.0).collect();
        description
    }

    pub fn values<V: Copy>(mut self) -> Self {
        let size = u32::try_from(size_of::<V>()).unwrap_or(u32::MAX);
        let alignment = align_of::<V>() as u32;
        self.raw.values.type_ = sys::segsort_type { kind: sys::SEGSORT_BYTES, size, alignment, reserved: 0 };
        self.raw.index = sys::SEGSORT_NO_INDEX;
        self
    }

    /// In place of values, writes each item's position within its segment.
    pub fn positions<P: Integer>(mut self) -> Self {
        self.raw.values.type_ = sys::segsort_type { kind: P::KIND, ..Default::default() };
        self.raw.index = sys::SEGSORT_INDEX_IN_SEGMENT;
        self
    }

    pub fn offsets<O: Integer>(mut self) -> Self {
        self.raw.offsets.type_.kind = O::KIND;
        self
    }

    /// In place of offsets: a dispatch says how many items of each row count.
    pub fn lengths<L: Integer>(mut self) -> Self {
        self.raw.lengths.type_.kind = L::KIND;
        self
    }

    pub fn descending(mut self) -> Self {
        self.raw.order = sys::SEGSORT_DESCENDING;
        self
    }

    pub fn top_k(mut self) -> Self {
        self.raw.algorithm = sys::SEGSORT_TOP_K;
        self
    }

    /// Writes what top-p keeps, by one of `sys::SEGSORT_TOP_P_*`. With `positions`, it draws one for each segment.
    pub fn top_p(mut self, method: u32) -> Self {
        (self.raw.algorithm, self.raw.method) = (sys::SEGSORT_TOP_P, method);
        self
    }

    /// Takes a few ranks of each segment, by one of `sys::SEGSORT_SELECT_*`. Those that interpolate need a `result`.
    pub fn select(mut self, method: u32) -> Self {
        (self.raw.algorithm, self.raw.method) = (sys::SEGSORT_SELECT, method);
        self
    }

    /// Writes each item's rank, by one of `sys::SEGSORT_RANK_*`.
    pub fn rank<R: Key>(mut self, method: u32) -> Self {
        (self.raw.algorithm, self.raw.method) = (sys::SEGSORT_RANK, method);
        self.result::<R>()
    }

    /// Writes each segment's unique keys, with their counts and new offsets of this type.
    pub fn unique<C: Integer>(mut self) -> Self {
        (self.raw.algorithm, self.raw.method) = (sys::SEGSORT_UNIQUE, 0);
        self.result::<C>()
    }

    /// The keys are group ids. It writes the order that brings each group together, and their offsets, of this type.
    pub fn group<P: Integer>(mut self) -> Self {
        (self.raw.algorithm, self.raw.method) = (sys::SEGSORT_GROUP, 0);
        self.positions::<P>().result::<P>()
    }

    /// For a top-k, the type of the offsets by which it then packs its results.
    pub fn result<R: Key>(mut self) -> Self {
        self.raw.result.kind = R::KIND;
        self
    }

    /// Top-k writes the same items, but in input order.
    pub fn by_position(self) -> Self {
        self.flags(sys::SEGSORT_BUILD_BY_POSITION)
    }

    /// One of `sys::SEGSORT_NAN_*`.
    pub fn nan_order(mut self, order: u32) -> Self {
        self.raw.nan_order = order;
        self
    }

    /// `sys::SEGSORT_NULLS_FIRST` or `_LAST`. A dispatch then takes masks.
    pub fn null_order(mut self, order: u32) -> Self {
        self.raw.null_order = order;
        self
    }

    /// Orders integers by these bits alone.
    pub fn bit_range(mut self, bits: Range<u32>) -> Self {
        (self.raw.begin_bit, self.raw.end_bit) = (bits.start, bits.end);
        self.flags(sys::SEGSORT_BUILD_BIT_RANGE)
    }

    /// Adds `sys::SEGSORT_BUILD_*` flags.
    pub fn flags(mut self, flags: u32) -> Self {
        self.raw.flags |= flags;
        self
    }

    /// The sorter works on host memory, with no GPU or compiler. A dispatch has ended when it returns.
    pub fn for_host(self) -> Self {
        self.flags(sys::SEGSORT_BUILD_FOR_HOST)
    }

    /// Compute capabilities, such as 80 and 90. With any, building needs no GPU.
    pub fn archs(mut self, archs: &[u32]) -> Self {
        self.archs = archs.to_vec();
        self
    }

    /// Sets any other fields.
    ///
    /// # Safety
    /// Pointers must be valid at every build, on whichever thread, and operators' code is trusted like any that you run.
    pub unsafe fn with(mut self, change: impl FnOnce(&mut sys::segsort_build_desc)) -> Self {
        change(&mut self.raw);
        self
    }

    /// Compiles the kernels, or takes them from the disk cache.
    pub fn build(&self) -> Result<Sorter> {
        let mut raw = self.raw;
        if !self.archs.is_empty() {
            (raw.archs, raw.num_archs) = (self.archs.as_ptr(), self.archs.len());
        }
        if !self.columns.is_empty() {
            (raw.columns, raw.num_columns) = (self.columns.as_ptr(), self.columns.len());
        }
        // SAFETY: the only pointers are to `archs` and `columns`, and those that `with` vouches for.
        Sorter::from_call(|handle| unsafe { sys::segsort_build(&raw, handle) })
    }
}
