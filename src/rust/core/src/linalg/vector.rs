//! Loops over slices, compiled for each instruction set and chosen at run time.

use pulp::{Simd, WithSimd};

/// Independent accumulators, which let the compiler vectorise a sum without reordering it.
const LANES: usize = 16;

/// Runs `body` with the widest instructions available. It must be `#[inline(always)]` to gain.
#[inline(always)]
pub fn vectorised<T>(body: impl FnOnce() -> T) -> T {
    super::arch().dispatch(body)
}

/// Folds the pairs of `a` and `b` in lanes with `step`, and then the lanes with `merge`.
#[inline(always)]
pub fn fold(
    a: &[f64],
    b: &[f64],
    start: f64,
    step: impl Fn(f64, f64, f64) -> f64,
    merge: impl Fn(f64, f64) -> f64,
) -> f64 {
    assert_eq!(a.len(), b.len());
    vectorised(
        #[inline(always)]
        || {
            let mut lanes = [start; LANES];
            let (a_chunks, b_chunks) = (a.chunks_exact(LANES), b.chunks_exact(LANES));
            let rest = a_chunks.remainder().iter().zip(b_chunks.remainder());
            for (a, b) in a_chunks.zip(b_chunks) {
                for lane in 0..LANES {
                    lanes[lane] = step(lanes[lane], a[lane], b[lane]);
                }
            }
            // Hiding the lanes stops the merge below from narrowing the vectors of the loop above.
            let lanes = std::hint::black_box(lanes);
            let quarters: [f64; 4] = std::array::from_fn(|i| {
                merge(merge(lanes[i], lanes[i + 4]), merge(lanes[i + 8], lanes[i + 12]))
            });
            let total = merge(merge(quarters[0], quarters[1]), merge(quarters[2], quarters[3]));
            merge(total, rest.fold(start, |total, (&a, &b)| step(total, a, b)))
        },
    )
}

/// The sum of `term` over the pairs of `a` and `b`.
#[inline(always)]
pub fn sum_by(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    fold(a, b, 0.0, |total, a, b| total + term(a, b), |a, b| a + b)
}

pub fn sum(values: &[f64]) -> f64 {
    sum_by(values, values, |value, _| value)
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    sum_by(a, b, |a, b| a * b)
}

/// The weighted sums of `(value - shift) * unit` and of its square, in one visit.
pub fn shifted_sums(values: &[f64], weights: Option<&[f64]>, shift: f64, unit: f64) -> (f64, f64) {
    struct ShiftedSums<'a>(&'a [f64], Option<&'a [f64]>, f64, f64);
    impl WithSimd for ShiftedSums<'_> {
        type Output = (f64, f64);

        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) -> (f64, f64) {
            let Self(values, weights, shift, unit) = self;
            let (vectors, rest) = S::as_simd_f64s(values);
            let weight_vectors =
                weights.map(|weights| &S::as_simd_f64s(weights).0[..vectors.len()]);
            let (shifts, units) = (simd.splat_f64s(shift), simd.splat_f64s(unit));
            // Two sets of sums take turns, so that neither waits for its last addition.
            let [mut sums, mut squares] = [[simd.splat_f64s(0.0); 2]; 2];
            for (i, &vector) in vectors.iter().enumerate() {
                prefetch(values, i * S::F64_LANES + 256);
                let plain = simd.mul_f64s(simd.sub_f64s(vector, shifts), units);
                let weighted =
                    weight_vectors.map_or(plain, |weights| simd.mul_f64s(plain, weights[i]));
                sums = [sums[1], simd.add_f64s(sums[0], weighted)];
                squares = [squares[1], simd.mul_add_e_f64s(weighted, plain, squares[0])];
            }
            let mut sum = simd.reduce_sum_f64s(simd.add_f64s(sums[0], sums[1]));
            let mut square = simd.reduce_sum_f64s(simd.add_f64s(squares[0], squares[1]));
            for i in values.len() - rest.len()..values.len() {
                let plain = (values[i] - shift) * unit;
                let weighted = weights.map_or(plain, |weights| plain * weights[i]);
                (sum, square) = (sum + weighted, square + weighted * plain);
            }
            (sum, square)
        }
    }
    super::arch().dispatch(ShiftedSums(values, weights, shift, unit))
}

/// The largest of `size` over the values, ignoring NaN; zero for none.
#[inline(always)]
pub fn largest_by(values: &[f64], size: impl Fn(f64) -> f64) -> f64 {
    let larger = |a: f64, b: f64| if b > a { b } else { a };
    fold(values, values, 0.0, |most, value, _| larger(most, size(value)), larger)
}

/// Replaces each target by `change(target, source)`.
#[inline(always)]
pub fn update<T: Copy>(targets: &mut [f64], sources: &[T], change: impl Fn(f64, T) -> f64) {
    // As arguments of a function the slices are known not to overlap what `change` refers to.
    #[inline(always)]
    fn run<T: Copy>(targets: &mut [f64], sources: &[T], change: impl Fn(f64, T) -> f64) {
        for (target, &source) in targets.iter_mut().zip(sources) {
            *target = change(*target, source);
        }
    }
    assert_eq!(targets.len(), sources.len());
    vectorised(
        #[inline(always)]
        move || run(targets, sources, change),
    );
}

/// Fills `targets` with `change` of the sources, while fetching as many values from `upcoming` on.
#[inline(always)]
pub fn convert<T: Copy>(
    targets: &mut [f64],
    sources: &[T],
    upcoming: *const u8,
    change: impl Fn(T) -> f64,
) {
    #[inline(always)]
    fn run<T: Copy>(
        targets: &mut [f64],
        sources: &[T],
        upcoming: *const u8,
        change: impl Fn(T) -> f64,
    ) {
        let (mut targets, sources) = (targets.chunks_exact_mut(8), sources.chunks_exact(8));
        let rest = sources.remainder();
        for (line, (targets, sources)) in targets.by_ref().zip(sources).enumerate() {
            prefetch_address(upcoming.cast::<T>().wrapping_add(8 * line));
            targets.copy_from_slice(&std::array::from_fn::<_, 8, _>(|i| change(sources[i])));
        }
        for (target, &source) in targets.into_remainder().iter_mut().zip(rest) {
            *target = change(source);
        }
    }
    assert_eq!(targets.len(), sources.len());
    vectorised(
        #[inline(always)]
        move || run(targets, sources, upcoming, change),
    );
}

/// Replaces each value by `change(value)`.
#[inline(always)]
pub fn transform(values: &mut [f64], change: impl Fn(f64) -> f64) {
    // A vector of nothing takes no memory.
    let nothing = vec![(); values.len()];
    update(values, &nothing, move |value, ()| change(value));
}

/// The rounded sum, and exactly what the rounding dropped (Knuth).
#[inline(always)]
pub fn two_sum(a: f64, b: f64) -> (f64, f64) {
    let rounded = a + b;
    let taken = rounded - a;
    (rounded, (a - (rounded - taken)) + (b - taken))
}

/// A power of two that brings `size` near one, so that multiplying by it rounds nothing.
pub fn unit_for(size: f64) -> f64 {
    if size == 0.0 {
        return 1.0;
    }
    let exponent = (size.abs().to_bits() >> 52).clamp(1, 2045);
    f64::from_bits((2046 - exponent) << 52)
}

/// Hints that `values[index]` will be read soon. An index out of range is harmless.
#[inline(always)]
pub fn prefetch<T>(values: &[T], index: usize) {
    prefetch_address(values.as_ptr().wrapping_add(index));
}

#[inline(always)]
pub(super) fn prefetch_address<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing and cannot fault, and every x86-64 processor has it.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: the same holds for every 64-bit ARM processor.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = address;
}
