use std::marker::PhantomData;

use crate::{sys, Key};

/// One of top-p's parameters: a reference to a number on the host, or a pointer to a device array with one for each
/// segment.
pub trait Parameter<'host> {
    #[doc(hidden)]
    fn raw(self) -> sys::segsort_parameter;
}

impl<'host, N: Key> Parameter<'host> for &'host N {
    fn raw(self) -> sys::segsort_parameter {
        sys::segsort_parameter { data: std::ptr::from_ref(self).cast(), kind: N::KIND, per_segment: 0 }
    }
}

impl<N: Key> Parameter<'_> for *const N {
    fn raw(self) -> sys::segsort_parameter {
        sys::segsort_parameter { data: self.cast(), kind: N::KIND, per_segment: 1 }
    }
}

/// What top-p keeps and draws. `segsort_sampling` has the rules. By default it keeps everything.
#[derive(Debug, Clone, Copy, Default)]
#[must_use]
pub struct Sampling<'host> {
    pub(crate) raw: sys::segsort_sampling,
    borrowed: PhantomData<&'host ()>,
}

macro_rules! parameters {
    ($($name:ident),*) => { $(
        pub fn $name(mut self, given: impl Parameter<'host>) -> Self {
            self.raw.$name = given.raw();
            self
        }
    )* };
}

impl<'host> Sampling<'host> {
    parameters!(p, min_p, temperature, uniform, k, min_keep, seed, offset);

    /// Takes p of the whole segment, and not of what k has kept.
    pub fn joint(mut self) -> Self {
        self.raw.joint = 1;
        self
    }

    /// Puts each segment's index into its draw, so that equal seeds on the device give different draws.
    pub fn hash_index(mut self) -> Self {
        self.raw.hashes_index = 1;
        self
    }

    /// Gets each segment's count of kept items.
    pub fn counts(mut self, counts: *mut i32) -> Self {
        self.raw.counts = counts;
        self
    }

    /// Gets the log of each drawn item's probability.
    pub fn log_probabilities(mut self, logs: *mut f32) -> Self {
        self.raw.log_probabilities = logs;
        self
    }
}
