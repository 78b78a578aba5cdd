use sheaf_sys::*;

macro_rules! flags {
    ($(#[$doc:meta])* $name:ident { $($(#[$flag_doc:meta])* $flag:ident = $bits:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct $name(pub(crate) u32);

        impl $name {
            /// No flag.
            pub const NONE: Self = Self(0);
            $($(#[$flag_doc])* pub const $flag: Self = Self($bits);)*
        }

        impl std::ops::BitOr for $name {
            type Output = Self;
            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }
    };
}

flags! {
    /// Options of QR, joined with `|`.
    QrFlags {
        /// Q is `[..., m, m]` and R is `[..., m, n]`.
        COMPLETE = SHEAF_QR_COMPLETE,
        /// R's diagonal is non-negative.
        POSITIVE = SHEAF_QR_POSITIVE,
    }
}

flags! {
    /// Options of the determinant.
    DetFlags {
        /// A matrix whose smallest LU pivot is at most sqrt(n) eps times its largest counts as singular.
        FLUSH_SINGULAR = SHEAF_DET_FLUSH_SINGULAR,
    }
}

flags! {
    /// Options of SVD, joined with `|`.
    SvdFlags {
        /// U is `[..., m, m]` and Vᵀ is `[..., n, n]`.
        FULL = SHEAF_SVD_FULL,
        /// The third output is V, not Vᵀ.
        V = SHEAF_SVD_V,
        /// In each of U's first k columns, the first entry of largest magnitude is positive.
        FIX_SIGNS = SHEAF_SVD_FIX_SIGNS,
        /// det U = det V = +1, and the last singular value carries the sign of det A.
        ROTATIONS = SHEAF_SVD_ROTATIONS,
    }
}

flags! {
    /// Options of the polar decomposition.
    PolarFlags {
        /// For real, square matrices: U is the nearest rotation, and P's smallest eigenvalue has the sign of det A.
        ROTATION = SHEAF_POLAR_ROTATION,
    }
}

flags! {
    /// Options of quantiles, joined with `|`.
    QuantileFlags {
        /// Ignore NaN.
        SKIP_NAN = SHEAF_QUANTILE_SKIP_NAN,
        /// Keep the reduced axes, with extent 1.
        KEEP_DIMS = SHEAF_QUANTILE_KEEP_DIMS,
        /// With one q, leave out the leading axis.
        DROP_Q_AXIS = SHEAF_QUANTILE_DROP_Q_AXIS,
    }
}
