use crate::error::{check, Result};
use sheaf_sys::*;
use std::any::Any;
use std::ffi::c_void;
use std::ops::ControlFlow;
use std::panic::{self, AssertUnwindSafe};
use std::ptr;

/// Gets the number of matrices or slices done, and their total. `Break` cancels the call.
pub type Progress<'a> = dyn Fn(u64, u64) -> ControlFlow<()> + 'a;

/// Settings, with the operations as its methods. It is plain data and costs nothing to make.
#[derive(Clone, Copy, Default)]
#[must_use]
pub struct Context<'a> {
    threads: Option<usize>,
    lapack_threshold: Option<usize>,
    progress: Option<&'a Progress<'a>>,
}

struct Handle(*mut sheaf_context);

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: the handle is NULL or ours.
        unsafe { sheaf_context_free(self.0) }
    }
}

/// A panic must not unwind through C, so it cancels the call and waits here.
struct Reporter<'a> {
    progress: &'a Progress<'a>,
    panic: Option<Box<dyn Any + Send>>,
}

unsafe extern "C" fn report(user: *mut c_void, done: i64, total: i64) -> i32 {
    let reporter = &mut *user.cast::<Reporter>();
    match panic::catch_unwind(AssertUnwindSafe(|| (reporter.progress)(done as u64, total as u64))) {
        Ok(flow) => flow.is_break().into(),
        Err(panic) => {
            reporter.panic = Some(panic);
            1
        }
    }
}

impl<'a> Context<'a> {
    /// The defaults: all CPUs, the fastest kernel for each shape, no progress.
    pub fn new() -> Self {
        Self::default()
    }

    /// The most threads that a call keeps busy. 0 is the default.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Sends matrices with min(m, n) at or above `order` to LAPACK, and smaller ones to sheaf's own kernels.
    pub fn lapack_threshold(self, order: usize) -> Self {
        Self { lapack_threshold: Some(order), ..self }
    }

    /// Calls `progress` on the calling thread, at the start and then about ten times a second.
    ///
    /// ```
    /// use sheaf::{Context, DetFlags, ErrorKind, View};
    /// let a = View::new(&[2.0], &[1, 1])?;
    /// let result = Context::new().progress(&|_, _| std::ops::ControlFlow::Break(())).det(&a, DetFlags::NONE);
    /// assert_eq!(result.unwrap_err().kind(), ErrorKind::Cancelled);
    /// # sheaf::Result::Ok(())
    /// ```
    pub fn progress(self, progress: &'a Progress<'a>) -> Self {
        Self { progress: Some(progress), ..self }
    }

    /// Runs `operation` with a C context that holds these settings. A failure is blamed on `method`.
    pub(crate) fn call(
        &self,
        method: &str,
        operation: impl FnOnce(*const sheaf_context) -> sheaf_status,
    ) -> Result<()> {
        let check = |status| check(method, status);
        if let Self { threads: None, lapack_threshold: None, progress: None } = self {
            return check(operation(ptr::null()));
        }
        let mut handle = Handle(ptr::null_mut());
        let mut reporter = self.progress.map(|progress| Reporter { progress, panic: None });
        // SAFETY: the handle is live, and the reporter outlasts the operation.
        unsafe {
            check(sheaf_context_create(&mut handle.0))?;
            if let Some(threads) = self.threads {
                check(sheaf_context_set_threads(handle.0, threads.try_into().unwrap_or(i32::MAX)))?;
            }
            if let Some(order) = self.lapack_threshold {
                check(sheaf_context_set_lapack_threshold(handle.0, order.try_into().unwrap_or(i64::MAX)))?;
            }
            if let Some(reporter) = &mut reporter {
                check(sheaf_context_set_progress(
                    handle.0,
                    Some(report),
                    (reporter as *mut Reporter).cast(),
                ))?;
            }
        }
        let status = operation(handle.0);
        if let Some(Reporter { panic: Some(panic), .. }) = reporter {
            panic::resume_unwind(panic);
        }
        check(status)
    }
}
