//! The operations, which are methods of `Context`, and their options.

mod flags;
mod matrices;
mod quantile;
mod series;
mod solvers;

pub use flags::{DetFlags, PolarFlags, QrFlags, QuantileFlags, SvdFlags};
pub use matrices::Svd;
pub use quantile::{Method, Quantiles};
pub use series::{Groups, Window};
pub use solvers::{Fit, LeastSquares};
