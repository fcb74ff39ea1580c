//! Which instruction set the kernels use: the processor's widest, unless `FERROPCA_SIMD` caps it.
//!
//! faer cannot be capped. Its products ask `is_x86_feature_detected!` and its other loops
//! `pulp::Arch::new()`, and neither has a switch.

use std::sync::OnceLock;

use pulp::{Arch, Simd, WithSimd};

use crate::{Error, Result};

/// From narrow to wide. The baseline is what every processor of a family has: SSE2, or NEON.
const SETS: [&str; 3] = ["baseline", "avx2", "avx512"];

static CHOSEN: OnceLock<Arch> = OnceLock::new();

/// What every kernel dispatches on.
#[inline]
pub fn arch() -> Arch {
    CHOSEN.get().copied().unwrap_or_else(|| choose().unwrap_or_else(|error| panic!("{error}")))
}

/// The name of the set in use. The first valid cap holds for the life of the process.
pub fn instruction_set() -> Result<&'static str> {
    choose().map(name)
}

fn choose() -> Result<Arch> {
    if let Some(&chosen) = CHOSEN.get() {
        return Ok(chosen);
    }
    let found = capped(&std::env::var_os("FERROPCA_SIMD").unwrap_or_default().to_string_lossy())?;
    Ok(*CHOSEN.get_or_init(|| found))
}

#[allow(clippy::disallowed_methods)]
fn capped(cap: &str) -> Result<Arch> {
    match cap {
        #[cfg(target_arch = "x86_64")]
        "baseline" => Ok(Arch::Scalar),
        #[cfg(target_arch = "x86_64")]
        "avx2" => Ok(pulp::x86::V3::try_new().map_or(Arch::Scalar, Arch::V3)),
        _ if cap.is_empty() || SETS.contains(&cap) => Ok(Arch::new()),
        _ => Err(Error::UnknownInstructions { cap: cap.into() }),
    }
}

fn name(arch: Arch) -> &'static str {
    struct Name;
    impl WithSimd for Name {
        type Output = &'static str;

        fn with_simd<S: Simd>(self, _: S) -> &'static str {
            SETS[(S::F64_LANES / 4).min(2)]
        }
    }
    arch.dispatch(Name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cap_gives_the_widest_set_that_it_and_the_processor_allow() {
        let widest = SETS.iter().position(|&set| Ok(set) == capped("").map(name)).unwrap();
        for (rank, cap) in SETS.into_iter().enumerate() {
            assert_eq!(capped(cap).map(name), Ok(SETS[rank.min(widest)]));
        }
        assert_eq!(capped("sse").map(name), Err(Error::UnknownInstructions { cap: "sse".into() }));
    }
}
