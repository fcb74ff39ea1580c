use super::*;
use crate::data::{Divisor, Table};
use crate::linalg::{fill_random, zeros, Whole};
use crate::Monitor;

#[test]
fn medians_ignore_a_wild_minority() {
    assert_eq!(univariate::median(&mut [4.0, 1.0, 3.0, 2.0]), 2.5);
    let found = Location::resistant(&mut vec![1.0, 2.0, 3.0, 1e300, -1e300]);
    assert_eq!(found.center, 2.0);
    assert!((found.spread - 1.4826).abs() < 1e-4);
}

#[test]
fn an_indicator_has_a_spread_and_a_constant_has_none() {
    assert_eq!(Location::resistant(&mut vec![0.0, 0.0, 0.0, 1.0]).spread, 0.5);
    assert_eq!(Location::resistant(&mut vec![7.0; 4]).spread, 0.0);
}

#[test]
fn consistency_is_that_of_a_truncated_chi_square() {
    // On two degrees of freedom the distribution is exponential, so the factor has a closed form.
    let half = -(0.005_f64).ln();
    let expected = 0.995 / (1.0 - 0.005 * (1.0 + half));
    assert!((distances::consistency(2, CUTOFF) - expected).abs() < 1e-3);
}

#[test]
fn a_cluster_is_left_out_and_the_bulk_kept() {
    let monitor = Monitor::default();
    let preprocessing = Preprocessing {
        centering: Centering::Mean,
        scaling: Scaling::None,
        divisor: Divisor::Unbiased,
    };
    for (rows, columns, threads) in [(300, 8, 1), (3000, 20, 2), (40, 200, 2)] {
        let mut cells = zeros(rows, columns);
        fill_random(cells.whole_mut(), 1);
        cells.rows_mut(0, rows / 4).add_scalar_mut(20.0);
        let (table, request) =
            (Table::from_view(cells.whole()), Request::new(preprocessing, Keep::ALL));
        let fit =
            fit_robust(Context::new(threads, &monitor), Sample::new(&table), 2, &request).unwrap();
        let (cluster, bulk) = fit.retained.split_at(rows / 4);
        assert!(cluster.iter().all(|&weight| weight == 0.0));
        assert!(bulk.iter().sum::<f64>() >= 0.99 * bulk.len() as f64);
    }
}
