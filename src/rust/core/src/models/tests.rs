use super::cluster::{cluster, Linkage};
use super::discriminant::{self, Covariance, Verdicts};
use super::mahalanobis::{square_distances, Metric};
use super::scatter::{whitener, Scatter};
use super::*;
use crate::data::{
    Centering, Divisor, Preprocessing, Sample, Scaling, Standardised, Table, Transform,
};
use crate::fit::{Keep, Request, Solver};
use crate::linalg::{fill_random, zeros, Matrix, Whole};
use crate::{Context, Monitor};

fn random(rows: usize, columns: usize, seed: u64) -> Matrix {
    let mut values = zeros(rows, columns);
    fill_random(values.whole_mut(), seed);
    values
}

fn centred(scaling: Scaling) -> Preprocessing {
    Preprocessing { centering: Centering::Mean, scaling, divisor: Divisor::Unbiased }
}

#[test]
fn distances_have_the_bits_of_a_plain_loop() {
    let monitor = Monitor::default();
    for (rows, columns) in [(2, 1), (24, 3), (25, 256), (53, 600)] {
        let values = random(rows, columns, 1);
        let (table, transforms) =
            (Table::from_view(values.whole()), vec![Transform::new(0.0, 1.0); columns]);
        let data = Standardised { sample: Sample::new(&table), transforms: &transforms };
        let mut found = vec![0.0; rows * (rows - 1) / 2];
        let (context, order) = (Context::new(1, &monitor), Vec::from_iter(0..rows));
        distance::fill(context, data, &order, Distance::Euclidean, 1, &mut found).unwrap();
        let pairs = (0..rows).flat_map(|a| (a + 1..rows).map(move |b| (a, b)));
        let plain = pairs.map(|(a, b)| {
            (0..columns).map(|j| (values[(a, j)] - values[(b, j)]).powi(2)).sum::<f64>().sqrt()
        });
        assert_eq!(found, plain.collect::<Vec<_>>());
    }
}

#[test]
fn whitened_distances_agree_with_a_product() {
    for (rows, columns, sharing) in [(1, 1, 1), (24, 4, 3), (77, 10, 1), (50, 31, 2)] {
        let values = random(rows, columns, 5);
        let parts = [6, 7].map(|seed| {
            (random(columns, columns, seed).upper_triangle(), random(columns, sharing, seed + 2))
        });
        let metrics = parts.clone().map(|(whitener, means)| Metric::new(&whitener, means));
        let mut found = zeros(rows, 2 * sharing);
        square_distances(&metrics, values.whole(), found.whole_mut());
        let expected = Matrix::from_fn(rows, 2 * sharing, |i, class| {
            let (whitener, means) = &parts[class / sharing];
            ((values.row(i) * whitener).transpose() - means.column(class % sharing)).norm_squared()
        });
        assert!((found - &expected).amax() < 1e-14 * expected.amax());
    }
}

#[test]
fn the_best_column_is_the_first_of_equals_and_never_nan() {
    let values = Matrix::from_row_slice(3, 2, &[2.0, 2.0, 3.0, 0.5, f64::NAN, f64::NAN]);
    let best = |sign, least| best_columns(values.whole(), sign, least).collect::<Vec<_>>();
    assert_eq!(best(1.0, 0.0), [Some(0), Some(0), None]);
    assert_eq!(best(-1.0, -1.0), [None, Some(1), None]);
}

#[test]
fn single_linkage_on_a_line_merges_the_gaps_in_order() {
    let (monitor, values) = (Monitor::default(), Matrix::from_vec(4, 1, vec![7.0, 0.0, 3.0, 1.0]));
    let (context, table) = (Context::new(1, &monitor), Table::from_view(values.whole()));
    let (sample, plain) = (Sample::new(&table), centred(Scaling::None));
    let tree = cluster(context, sample, plain, Distance::Manhattan, Linkage::Single).unwrap();
    assert_eq!(tree.heights, [1.0, 2.0, 4.0]);
    assert_eq!(tree.merges, [[1, 3], [2, 4], [0, 5]]);
    assert_eq!(tree.order(), [0, 2, 1, 3]);
}

#[test]
fn removing_rows_gives_the_moments_of_the_rest() {
    let (monitor, values) = (Monitor::default(), random(9000, 5, 2));
    let (context, table) = (Context::new(1, &monitor), Table::from_view(values.whole()));
    let scaled = Scaled::of(context, &table).unwrap();
    let of = |keep: &dyn Fn(&usize) -> bool| {
        Scatter::of(context, &[&scaled], &(0..9000).filter(keep).collect::<Vec<_>>()).unwrap()
    };
    for step in [3, 100] {
        let left = of(&|_| true).without(&of(&|row| row % step == 0)).unwrap();
        let direct = of(&|row| row % step != 0);
        assert!((left.scatter - &direct.scatter).amax() < 1e-13 * direct.scatter.amax());
        assert!((left.mean - direct.mean).amax() < 1e-14);
    }
}

#[test]
fn whitening_names_the_first_dependent_column() {
    let (monitor, mut values) = (Monitor::default(), random(30, 6, 3));
    let context = Context::new(1, &monitor);
    let scatter = values.tr_mul(&values);
    let white = whitener(context, scatter.whole(), 2.0, &[0.0; 6]).unwrap();
    assert!((white.transpose() * scatter * white / 2.0 - Matrix::identity(6, 6)).amax() < 1e-13);
    values.set_column(3, &(values.column(0) - values.column(2)));
    assert_eq!(whitener(context, values.tr_mul(&values).whole(), 2.0, &[0.0; 6]), Err(3));
}

#[test]
fn every_route_to_leave_one_out_agrees() {
    let (monitor, values) = (Monitor::default(), random(45, 4, 4));
    let (context, table) = (Context::new(1, &monitor), Table::from_view(values.whole()));
    let labels: Vec<usize> = (0..45).map(|row| row % 4 % 3).collect();
    let (predictors, folds) =
        (&Scaled::of(context, &table).unwrap(), Groups::singletons((0..45).collect()));
    // With all components the model is the same, but it is reached by updates or by refits.
    let request =
        |solver| Request { solver, ..Request::new(centred(Scaling::Unit), Keep::Leading(4)) };
    for covariance in [Covariance::Pooled, Covariance::PerClass] {
        let routes = [None, Some(request(Some(Solver::Exact))), Some(request(None))];
        let [formula, updated, refitted] = routes.map(|components| {
            let problem =
                Problem { predictors, responses: None, labels: &labels, classes: 3, components };
            let mut both = zeros(45, 6);
            let (distance, posterior) = both.whole_mut().split_at_col_mut(3);
            let verdicts = Verdicts { distance, posterior };
            discriminant::validate(context, &problem, covariance, None, &folds, verdicts).unwrap();
            both
        });
        assert!((formula - &refitted).amax() < 1e-11);
        assert!((updated - refitted).amax() < 1e-11);
    }
}
