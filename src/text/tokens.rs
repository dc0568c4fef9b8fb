//! Token counts. The type says whose count it is, and only a [`Scale`] turns one kind into the other.

use derive_more::{Add, AddAssign, Div, Mul, Sub, Sum};
use serde::{Deserialize, Serialize};

/// Seven UTF-8 bytes are taken for two tokens. Counting bytes makes a Chinese character 0.86 tokens, not 0.25.
const BYTES_PER_TWO_TOKENS: usize = 7;

macro_rules! token_count {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[derive(Add, AddAssign, Sub, Sum, Mul, Div)]
        #[cfg_attr(test, derive(ts_rs::TS))]
        pub struct $name(pub usize);

        impl $name {
            pub const ZERO: Self = Self(0);

            pub fn share(self, ratio: f64) -> Self {
                Self(super::share(self.0, ratio))
            }

            pub fn saturating_sub(self, other: Self) -> Self {
                Self(self.0.saturating_sub(other.0))
            }

            pub fn checked_sub(self, other: Self) -> Option<Self> {
                self.0.checked_sub(other.0).map(Self)
            }

            /// This count as a part of `whole`. An empty whole counts as one token.
            pub fn part_of(self, whole: Self) -> f64 {
                self.0 as f64 / whole.0.max(1) as f64
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                out.write_str(&super::grouped(self.0))
            }
        }
    };
}

token_count! {
    /// A count made from the size of a text.
    Estimated
}

token_count! {
    /// A count in the provider's tokens: its own figure, a limit on it, or an estimate that was scaled to it.
    Measured
}

impl Estimated {
    pub fn of(text: &str) -> Self {
        Self::of_bytes(text.len())
    }

    pub fn of_bytes(bytes: usize) -> Self {
        Self((bytes * 2).div_ceil(BYTES_PER_TWO_TOKENS))
    }

    pub fn bytes(self) -> usize {
        self.0.saturating_mul(BYTES_PER_TWO_TOKENS) / 2
    }
}

/// Measured tokens per estimated token.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale(f64);

impl Default for Scale {
    fn default() -> Self {
        Self(1.0)
    }
}

impl Scale {
    /// A count further above our estimate than this has some other cause, such as images.
    const MOST: f64 = 3.0;

    /// The scale that one prompt shows.
    pub fn between(measured: Measured, estimated: Estimated) -> Self {
        Self((measured.0 as f64 / estimated.0.max(1) as f64).min(Self::MOST))
    }

    /// The scale for text that the provider has not counted yet. It never lowers an estimate.
    pub fn cautious(self) -> Self {
        Self(self.0.max(1.0))
    }

    pub fn measure(self, tokens: Estimated) -> Measured {
        Measured(super::share(tokens.0, self.0))
    }

    pub fn estimate(self, tokens: Measured) -> Estimated {
        Estimated(super::share(tokens.0, 1.0 / self.0))
    }
}
