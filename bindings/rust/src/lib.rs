//! Stable segmented sort, top-k, top-p, quantiles, ranks and unique keys on NVIDIA GPUs.
//!
//! A [`Description`] builds a [`Sorter`], which any number of threads can dispatch with [`Args`]. `segsort.h` documents
//! every field, and [`sys`] has them all.

mod args;
mod arrays;
mod description;
mod error;
mod sampling;
mod sorter;
/// Generated from `segsort.h`.
#[allow(non_camel_case_types, missing_docs)]
pub mod sys;

pub use args::Args;
pub use arrays::{AsColumnArgs, ColumnArgs, Mask};
pub use description::{Column, Description, Integer, Key, Time};
pub use error::{Error, Result};
pub use sampling::{Parameter, Sampling};
pub use sorter::Sorter;

/// Whether the crate was built with `SEGSORT_SIMULATOR=1`, so that device pointers are host pointers.
pub const SIMULATED: bool = cfg!(simulated);
