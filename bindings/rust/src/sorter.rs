use std::ffi::{c_void, CStr};
use std::mem::size_of_val;
use std::ptr::null_mut;

use crate::error::check;
use crate::{sys, Args, Result};

/// Compiled kernels, for any number of threads, streams and devices.
#[derive(Debug)]
pub struct Sorter(*mut sys::segsort_handle);

// SAFETY: the library lets any threads use a handle at once, and any thread free it.
unsafe impl Send for Sorter {}
unsafe impl Sync for Sorter {}

impl Sorter {
    pub(crate) fn from_call(make: impl FnOnce(&mut *mut sys::segsort_handle) -> sys::segsort_status) -> Result<Self> {
        let mut handle = null_mut();
        check(make(&mut handle))?;
        Ok(Self(handle))
    }

    /// # Safety
    /// A blob is code: it must be one that you would trust as a library. Accidental damage is detected.
    pub unsafe fn deserialize(blob: &[u8]) -> Result<Self> {
        Self::from_call(|handle| sys::segsort_deserialize(blob.as_ptr().cast(), blob.len(), handle))
    }

    /// Checks that a blob is whole and is for the current device. Nothing in it is compiled or loaded.
    pub fn validate(blob: &[u8]) -> Result<()> {
        // SAFETY: the blob has this size, and no handle is asked for.
        check(unsafe { sys::segsort_validate_blob(blob.as_ptr().cast(), blob.len(), null_mut()) })
    }

    pub fn serialize(&self) -> Result<Vec<u8>> {
        let mut size = 0;
        // SAFETY: the handle is alive, and a null blob asks only for the size.
        check(unsafe { sys::segsort_serialize(self.0, null_mut(), 0, &mut size) })?;
        let mut blob = vec![0; size];
        // SAFETY: the blob has this capacity.
        check(unsafe { sys::segsort_serialize(self.0, blob.as_mut_ptr().cast(), blob.len(), &mut size) })?;
        Ok(blob)
    }

    /// What it was built for, as JSON.
    pub fn describe(&self) -> &str {
        // SAFETY: the text lasts as long as the handle.
        unsafe { CStr::from_ptr(sys::segsort_describe(self.0)) }.to_str().expect("a description is ASCII")
    }

    /// For the functions of [`sys`].
    pub fn as_ptr(&self) -> *const sys::segsort_handle {
        self.0
    }

    /// Follows no pointer in `args`, which must be complete but for the scratch.
    pub fn scratch_size(&self, args: &Args) -> Result<usize> {
        let raw = sys::segsort_dispatch_args { struct_size: size_of_val(&args.raw), ..args.raw };
        let mut size = 0;
        // SAFETY: the struct has the size that it states, and none of its pointers is followed.
        check(unsafe { sys::segsort_scratch_size(self.0, &raw, &mut size) })?;
        Ok(size)
    }

    /// Loads the kernels into the stream's context now, and not at the first dispatch.
    ///
    /// # Safety
    /// `stream` is a `CUstream`, or null for the default one.
    pub unsafe fn load(&self, stream: *mut c_void) -> Result<()> {
        check(sys::segsort_load(self.0, stream))
    }

    /// Enqueues the sort.
    ///
    /// # Safety
    /// `stream` is as for [`Self::load`]. The arrays have the types that the sorter was built for and the lengths that
    /// `args` states. They and the sorter outlive the work, and nothing else uses the outputs or the scratch meanwhile.
    pub unsafe fn dispatch(&self, args: &Args, stream: *mut c_void) -> Result<()> {
        check(sys::segsort_dispatch(self.0, &args.raw, stream))
    }

    /// Enqueues copies between layouts, for arrays that a dispatch cannot take as they lie.
    ///
    /// # Safety
    /// As for [`Self::dispatch`]. Each copy's axes and fill are valid on the host.
    pub unsafe fn copy(&self, copies: &[sys::segsort_copy_args], stream: *mut c_void) -> Result<()> {
        check(sys::segsort_copy(self.0, copies.as_ptr(), copies.len(), stream))
    }

    /// Only checks the segments, and waits for that. Gives the first fault, if there is one.
    ///
    /// # Safety
    /// As for [`Self::dispatch`], with the scratch of `args.checked()`. Of the other arrays only the bounds are read.
    pub unsafe fn find_fault(&self, args: &Args, stream: *mut c_void) -> Result<Option<sys::segsort_fault>> {
        let mut fault = sys::segsort_fault::default();
        let mut args = *args;
        args.raw.flags |= sys::SEGSORT_CHECK_ONLY;
        args.raw.first_fault = &mut fault;
        match self.dispatch(&args, stream) {
            Err(error) if error.status == sys::SEGSORT_ERROR_BAD_SEGMENTS => Ok(Some(fault)),
            other => other.map(|()| None),
        }
    }
}

impl Drop for Sorter {
    fn drop(&mut self) {
        // SAFETY: this is the handle's one owner, and `dispatch` demands that its work has ended.
        unsafe { sys::segsort_cleanup(self.0) }
    }
}
