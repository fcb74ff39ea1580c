use super::fixed_point::{find, Image};
use super::*;
use crate::data::{Centering, Divisor, Preprocessing, Scaling, Standardised, Table, Transform};
use crate::fit::Keep;
use crate::linalg::{fill_random, view_mut, zeros, Whole};
use crate::{Error, Monitor};

fn random(rows: usize, columns: usize, seed: u64) -> Matrix {
    let mut matrix = zeros(rows, columns);
    fill_random(matrix.whole_mut(), seed);
    matrix
}

fn with_gaps(complete: &Matrix, share: f64) -> Matrix {
    let draws = random(complete.nrows(), complete.ncols(), 9);
    complete.zip_map(&draws, |value, draw| if draw + 0.5 < share { f64::NAN } else { value })
}

fn uncentred() -> Request<'static> {
    let preprocessing = Preprocessing {
        centering: Centering::None,
        scaling: Scaling::None,
        divisor: Divisor::Unbiased,
    };
    Request::new(preprocessing, Keep::ALL)
}

fn scores_of(context: Context, table: &Table, fit: &IncompleteFit) -> Matrix {
    let (rows, transforms) = (table.rows(), vec![Transform::new(0.0, 1.0); table.columns()]);
    let (mut scores, mut residuals, mut observed) =
        (zeros(rows, fit.sdev.len()), vec![0.0; rows], vec![0.0; rows]);
    let outputs = RowOutputs {
        scores: scores.whole_mut(),
        residuals: view_mut(&mut residuals, rows, 1),
        observed: &mut observed,
    };
    let data = Standardised { sample: Sample::new(table), transforms: &transforms };
    let rule = Rule::Noisy { noise_shares: &vec![1e-12; fit.sdev.len()] };
    score_rows(context, data, fit.loadings.whole(), rule, outputs).unwrap();
    scores
}

#[test]
fn the_census_counts_columns_only_in_rows_of_positive_weight() {
    let cells = Matrix::from_row_slice(3, 2, &[f64::NAN, 1.0, -99.0, f64::NAN, 2.0, 3.0]);
    let table = Table::from_view(cells.whole()).with_missing_codes(&[-99.0]);
    let weights = Weights::new(&[0.0, 1.0, 2.0]);
    let sample = Sample { weights: Some(&weights), ..Sample::new(&table) };
    let census = Census::of(Context::new(1, &Monitor::default()), sample).unwrap();
    assert_eq!((census.by_row, census.by_column), (vec![1.0, 2.0, 0.0], vec![1.0, 1.0]));
}

#[test]
fn data_of_low_rank_is_restored_across_tiles_and_threads() {
    let monitor = Monitor::default();
    for (method, rank, threads) in
        [(Method::Nipals, 1, 1), (Method::Nipals, 1, 2), (Method::Em, 3, 2)]
    {
        let context = Context::new(threads, &monitor);
        let complete = random(500, rank, 1) * random(rank, 140, 2);
        let gappy = with_gaps(&complete, 0.3);
        let table = Table::from_view(gappy.whole());
        let fit = fit_incomplete(context, Sample::new(&table), method, rank, &uncentred()).unwrap();
        let restored = scores_of(context, &table, &fit) * fit.loadings.transpose();
        assert!((restored - complete).amax() < 1e-7, "{method:?}");
    }
}

#[test]
fn a_cancelled_fit_stops() {
    let (monitor, gappy) = (Monitor::default(), with_gaps(&random(50, 10, 1), 0.1));
    monitor.cancel();
    let table = Table::from_view(gappy.whole());
    let result =
        fit_incomplete(Context::new(1, &monitor), Sample::new(&table), Method::Em, 2, &uncentred());
    assert_eq!(result.err(), Some(Error::Interrupted));
}

/// Power iteration on a diagonal matrix, from next to its second eigenvector.
fn power_iteration(most_passes: usize) -> Result<(Vec<f64>, usize)> {
    let values = [1.0, 0.995, 0.9, 0.5];
    let step = |point: &[f64]| {
        let image = Matrix::from_fn(4, 1, |i, _| values[i] * point[i]).normalize();
        Ok(Image { point: image.as_slice().to_vec(), noise: 0.0 })
    };
    let monitor = Monitor::default();
    find(Context::new(1, &monitor), vec![1e-3, 1.0, 0.1, 0.1], most_passes, f64::INFINITY, step)
}

#[test]
fn acceleration_is_quick_and_leaves_a_repelling_point() {
    let (point, passes) = power_iteration(1000).unwrap();
    assert!((point[0].abs() - 1.0).abs() < 1e-8 && point[1].abs() < 1e-7, "{point:?}");
    // Plain repeats would take over five thousand.
    assert!(passes < 200, "{passes}");
}

#[test]
fn running_out_of_passes_is_an_error() {
    assert!(matches!(power_iteration(3), Err(Error::NotConverged { passes: 3, .. })));
}
