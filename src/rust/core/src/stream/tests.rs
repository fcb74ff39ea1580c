use pulp::bytemuck::cast_slice;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::*;
use crate::context::chunks;
use crate::data::{Centering, Divisor, Preprocessing, Scaling, Table};
use crate::fit::{Keep, Request};
use crate::linalg::{column, right_singular, triangular_factor, Matrix, Whole};
use crate::{Context, Error, Monitor};

fn random(rows: usize, columns: usize, seed: u64) -> Matrix {
    let mut rng = SmallRng::seed_from_u64(seed);
    Matrix::from_fn(rows, columns, |_, _| rng.random_range(-1.0..1.0))
}

fn sdev(context: Context, moments: &Moments) -> Vec<f64> {
    let preprocessing = Preprocessing {
        centering: Centering::Mean,
        scaling: Scaling::None,
        divisor: Divisor::Unbiased,
    };
    fit_moments(context, moments, &Request::new(preprocessing, Keep::ALL)).unwrap().0.sdev
}

fn assert_promised(context: Context, found: &[f64], data: &Matrix) {
    let mut centred = data.clone();
    for _ in 0..2 {
        centred.column_iter_mut().for_each(|mut column| column.add_scalar_mut(-column.mean()));
    }
    centred /= (data.nrows() as f64 - 1.0).sqrt();
    let truth = right_singular(context, centred.whole()).unwrap().values;
    assert_eq!(found.len(), truth.len());
    for (found, value) in found.iter().zip(&truth) {
        assert!((found - value).abs() <= 1e-10 * value + 1e-13 * truth[0], "{found} for {value}");
    }
}

fn batches_of(data: &Matrix, length: usize) -> Vec<Batch<'_>> {
    let encoded = |j: usize, offset: usize| Encoded {
        encoding: Encoding::Float { bytes: 8 },
        data: cast_slice(column(data.whole(), j)),
        validity: None,
        offset,
    };
    chunks(0..data.nrows(), length)
        .map(|rows| Batch {
            rows: rows.len(),
            columns: (0..data.ncols()).map(|j| encoded(j, rows.start)).collect(),
        })
        .collect()
}

fn decoded(format: &str, data: &[u8], count: usize) -> Vec<f64> {
    let (encoding, mut values) = (Encoding::from_format(format).unwrap(), Vec::new());
    Encoded { encoding, data, validity: None, offset: 0 }.decode(0..count, &mut values);
    values
}

#[test]
fn the_triangular_factor_keeps_the_cross_product_at_any_scale() {
    let monitor = Monitor::default();
    for (rows, columns) in [(1, 1), (1, 7), (5, 40), (40, 40), (81, 40), (300, 17), (600, 290)] {
        let mut data = random(rows, columns, 1);
        data.fill_lower_triangle(0.0, rows / 2 + 1);
        data.column_mut(columns / 2).fill(0.0);
        let size = |j: usize| [1e-150, 1.0, 1e150][j % 3];
        let scaled = data.map_with_location(|_, j, value| value * size(j));
        let factor = triangular_factor(Context::new(1, &monitor), scaled.whole()).unwrap();
        let factor = factor.map_with_location(|_, j, value| value / size(j));
        assert_eq!(factor.shape(), (rows.min(columns), columns));
        assert_eq!(factor, factor.upper_triangle());
        assert!((factor.tr_mul(&factor) - data.tr_mul(&data)).amax() <= 2e-15 * rows as f64);
    }
}

#[test]
fn merged_parts_keep_the_promise_at_any_conditioning_and_offset() {
    let monitor = Monitor::default();
    let context = Context::new(1, &monitor);
    let rotation = random(12, 12, 2).qr().q();
    for decades in [0.0, 2.0, 2.3, 4.0, 8.0, 11.0, 20.0] {
        let graded = random(3000, 12, 3)
            .map_with_location(|_, j, value| value * 10_f64.powf(-decades * j as f64 / 11.0));
        for (offset, length) in [(0.0, 1), (1e9, 7), (0.0, 500), (1e9, 500), (0.0, 3000)] {
            let data = (&graded * &rotation).add_scalar(offset);
            let parts = chunks(0..data.nrows(), length).map(|rows| {
                let table = Table::from_view(data.whole().subrows(rows.start, rows.len()));
                Tally::of(context, &table, None, &[]).unwrap()
            });
            let merged = Tally::merge_all(context, parts.collect()).unwrap().moments;
            assert_promised(context, &sdev(context, &merged), &data);
        }
    }
}

#[test]
fn batches_of_any_length_give_one_answer_and_name_the_same_row() {
    let monitor = Monitor::default();
    let context = Context::new(1, &monitor);
    let rules = Rules { variables: 3, indices: &[], missing_codes: &[] };
    let complete = random(150_000, 3, 4);
    let mut gappy = complete.clone();
    gappy[(140_000, 2)] = f64::NAN;
    for length in [10, 20_000, 150_000] {
        let tally = summarise_batches(context, &batches_of(&complete, length), rules).unwrap();
        assert_promised(context, &sdev(context, &tally.moments), &complete);
        let tally = summarise_batches(context, &batches_of(&gappy, length), rules).unwrap();
        assert_eq!((tally.moments.rows, tally.ledger.columns[2].first_gap), (149_999.0, 140_001.0));
        let infinite = gappy.map(|value| if value.is_nan() { f64::INFINITY } else { value });
        let refused = summarise_batches(context, &batches_of(&infinite, length), rules);
        assert!(matches!(refused, Err(Error::NonFinite { row: 140_000, column: 2, .. })));
    }
    assert_eq!(summarise_batches(context, &[], rules).unwrap().moments.rows, 0.0);
}

#[test]
fn gaps_of_any_pattern_give_one_tally_wherever_the_rows_are_cut() {
    let monitor = Monitor::default();
    let context = Context::new(1, &monitor);
    let mut rng = SmallRng::seed_from_u64(5);
    for seed in 0..300 {
        let mut data = random(40, 4, seed);
        data.set_column(0, &Matrix::from_fn(40, 1, |i, _| (i * 7 % 40) as f64).column(0));
        for _ in 0..rng.random_range(0..5) {
            let (top, left) =
                (rng.random_range(0..40) * rng.random_range(0..2), rng.random_range(0..4));
            let height = rng.random_range(1..80).min(40 - top);
            data.view_mut((top, left), (height, rng.random_range(1..=4 - left))).fill(f64::NAN);
        }
        let weights: Vec<f64> = (0..40).map(|_| rng.random_range(0..4).into()).collect();
        let tally = |length: usize| {
            let parts = chunks(0..40, length).map(|rows| {
                let table = Table::from_view(data.whole().subrows(rows.start, rows.len()));
                Tally::of(context, &table, Some(&weights[rows]), &[0]).unwrap()
            });
            Tally::merge_all(context, parts.collect()).unwrap()
        };
        let (whole, cut) = (tally(40), tally(rng.random_range(1..15)));
        assert_eq!(whole.ledger, cut.ledger);
        assert_eq!(whole.moments.rows, cut.moments.rows);
        let covariance = |tally: &Tally| tally.moments.factor.tr_mul(&tally.moments.factor);
        assert!((covariance(&whole) - covariance(&cut)).amax() < 1e-11);
    }
}

#[test]
fn only_consecutive_numbers_pass_for_an_index() {
    let consecutive = |values: &[f64]| {
        let column = Matrix::from_column_slice(values.len(), 1, values);
        Ledger::open(&Table::from_view(column.whole()), &[0]).columns[0].is_consecutive()
    };
    assert!(consecutive(&[3.0, 1.0, f64::NAN, 2.0]) && consecutive(&[1.0, -0.0]));
    // The first has the count, range and sum of 1 to 8.
    let others: [&[f64]; 4] =
        [&[1., 3., 3., 3., 4., 7., 7., 8.], &[1., 1., 2.], &[1., 3.], &[f64::NAN]];
    assert!(!others.into_iter().any(consecutive));
}

#[test]
fn every_encoding_is_decoded() {
    assert_eq!(decoded("b", &[0b101], 3), [1.0, 0.0, 1.0]);
    assert_eq!(decoded("c", &[255], 1), [-1.0]);
    assert_eq!(decoded("L", &[255; 8], 1), [2_f64.powi(64)]);
    assert_eq!(decoded("e", cast_slice(&[0xc100_u16, 1]), 2), [-2.5, 2_f64.powi(-24)]);
    assert_eq!(decoded("d:9,2", cast_slice(&[-1234_i128]), 1), [-12.34]);
    assert_eq!(decoded("d:9,-2,32", cast_slice(&[7_i32]), 1), [700.0]);
    assert_eq!(decoded("d:60,1,256", cast_slice(&[-15_i128, -1]), 1), [-1.5]);
    assert!(decoded("n", &[], 1)[0].is_nan());
    assert_eq!(Encoding::from_format("u"), None);
}

#[test]
fn the_smallest_integer_is_a_number_and_a_null_is_not() {
    let values = [5, i32::MIN, 6];
    let encoding = Encoding::Signed { bytes: 4 };
    let column = Encoded { encoding, data: cast_slice(&values), validity: None, offset: 1 };
    assert!(column.in_place(0..2).is_none() && column.in_place(1..2).is_some());
    let mut found = Vec::new();
    Encoded { validity: Some(&[0b011]), ..column }.decode(0..2, &mut found);
    assert!(found[0] == f64::from(i32::MIN) && found[1].is_nan());
}
