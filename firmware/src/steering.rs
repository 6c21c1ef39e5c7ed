//! Variables that a command can set, and the bytes of commands on a port that the application keeps.

#[cfg(target_arch = "avr")]
use core::{cell::UnsafeCell, mem::MaybeUninit};
#[cfg(not(target_arch = "avr"))]
use std::sync::{Mutex, PoisonError};

/// Gives the library a byte that has come from the host, if the transport is `polled` or `radio`.
/// Call it from one context only.
///
/// Unless the firmware is built with `MOTETRACE_STEERING=on`, it does nothing.
#[inline]
pub fn receive(byte: u8) {
    #[cfg(steering)]
    crate::avr::steering::receive(byte);
    let _ = byte;
}

/// An integer of up to 64 bits, a `bool` or an `f32`.
#[diagnostic::on_unimplemented(
    message = "a command cannot set a `{Self}`",
    label = "not an integer, bool or f32"
)]
pub trait Scalar: Copy + Send + sealed::Sealed {}

mod sealed {
    pub trait Sealed: Sized {
        /// # Safety
        ///
        /// `from` must be valid to read, and may hold any bits.
        #[inline]
        unsafe fn read(from: *const Self) -> Self {
            // SAFETY: a number has no invalid bits.
            unsafe { from.read_volatile() }
        }
    }
}

macro_rules! numbers {
    ($($number:ty)*) => {$(
        impl sealed::Sealed for $number {}
        impl Scalar for $number {}
    )*};
}
numbers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize f32);

impl Scalar for bool {}
impl sealed::Sealed for bool {
    #[inline]
    unsafe fn read(from: *const Self) -> Self {
        // SAFETY: it is read as the byte that it is.
        unsafe { from.cast::<u8>().read_volatile() != 0 }
    }
}

/// A static that is safe to share with interrupts, and that [`variable!`](crate::variable) can
/// offer to commands.
///
/// ```
/// static PERIOD: motetrace::Variable<u16> = motetrace::Variable::new(1000);
///
/// motetrace::variable!(period: u16 = PERIOD);
/// motetrace::safe_point!(idle);
/// assert_eq!(PERIOD.get(), 1000);
/// ```
#[repr(transparent)]
pub struct Variable<T: Scalar>(
    #[cfg(target_arch = "avr")] UnsafeCell<MaybeUninit<T>>,
    #[cfg(not(target_arch = "avr"))] Mutex<T>,
);

// SAFETY: there is one core, and each access has interrupts off, as has a command's.
#[cfg(target_arch = "avr")]
unsafe impl<T: Scalar> Sync for Variable<T> {}

impl<T: Scalar> Variable<T> {
    /// One that starts with this value.
    pub const fn new(value: T) -> Self {
        #[cfg(target_arch = "avr")]
        return Self(UnsafeCell::new(MaybeUninit::new(value)));
        #[cfg(not(target_arch = "avr"))]
        return Self(Mutex::new(value));
    }

    /// Its value.
    #[inline]
    pub fn get(&self) -> T {
        // SAFETY: `with` gives a valid pointer, which nothing else uses meanwhile.
        self.with(|value| unsafe { T::read(value) })
    }

    /// Changes its value.
    #[inline]
    pub fn set(&self, value: T) {
        // SAFETY: as in `get`.
        self.with(|place| unsafe { place.write_volatile(value) });
    }

    #[cfg(target_arch = "avr")]
    #[inline(always)]
    fn with<R>(&self, access: impl FnOnce(*mut T) -> R) -> R {
        let sreg = crate::avr::lock();
        let result = access(self.0.get().cast());
        // SAFETY: this ends the section that began above.
        unsafe { crate::avr::unlock(sreg) };
        result
    }

    #[cfg(not(target_arch = "avr"))]
    fn with<R>(&self, access: impl FnOnce(*mut T) -> R) -> R {
        access(&raw mut *self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// Without steering, and on the host, a control leaves nothing. `avr/steering.rs` has the other case.
#[cfg(not(steering))]
#[doc(hidden)]
#[macro_export]
macro_rules! __control {
    (group: $($unused:tt)*) => {
        true
    };
    ($($unused:tt)*) => {
        ()
    };
}
