//! Fits against theory: the eigen-equation, the round trip, and what is refused.

use ferropca_core::data::{
    Cells, Centering, Divisor, Preprocessing, Sample, Scaling, Source, Table, Values, Weights,
};
use ferropca_core::fit::{fit, Keep, Pca, Request, Solver};
use ferropca_core::linalg::{fill_random, zeros, Matrix, Whole};
use ferropca_core::{Context, Error, Monitor, Result};

fn random(rows: usize, columns: usize) -> Matrix {
    let mut matrix = zeros(rows, columns);
    fill_random(matrix.whole_mut(), (rows + columns) as u64);
    matrix
}

fn request(scaling: Scaling, keep: Keep) -> Request {
    Request::new(
        Preprocessing { centering: Centering::Mean, scaling, divisor: Divisor::Unbiased },
        keep,
    )
}

fn run(data: &Matrix, request: &Request) -> Result<Pca> {
    fit(Context::new(1, &Monitor::default()), Sample::new(&Table::from_view(data.whole())), request)
}

fn centred(data: &Matrix) -> Matrix {
    let means = data.row_mean();
    Matrix::from_fn(data.nrows(), data.ncols(), |i, j| data[(i, j)] - means[j])
}

#[test]
fn all_components_give_the_data_back() {
    for (rows, columns) in [(1, 1), (2, 5), (50, 4), (30, 30), (7, 900), (5000, 13)] {
        let data = random(rows, columns).add_scalar(3.0);
        let found = run(&data, &request(Scaling::None, Keep::ALL)).unwrap();
        assert!((found.scores * found.loadings.transpose() - centred(&data)).amax() < 1e-13);
    }
}

#[test]
fn every_solver_satisfies_the_eigen_equation() {
    for data in [random(400, 90), random(90, 400)] {
        let covariance = centred(&data).transpose() * centred(&data) / (data.nrows() - 1) as f64;
        for solver in [Solver::Exact, Solver::CrossProduct, Solver::Krylov] {
            let request =
                Request { solver: Some(solver), ..request(Scaling::None, Keep::Leading(5)) };
            let found = run(&data, &request).unwrap();
            assert_eq!(found.summary.solver, solver);
            for (loadings, sdev) in found.loadings.column_iter().zip(&found.summary.sdev) {
                assert!(
                    (&covariance * loadings - loadings * sdev.powi(2)).norm() < 1e-6 * sdev.powi(2)
                );
                assert!(loadings.max() > -loadings.min());
            }
        }
    }
}

#[test]
fn rows_of_no_weight_may_hold_anything() {
    let (mut data, monitor) = (random(20, 3), Monitor::default());
    let expected = run(&data.rows(1, 19).into_owned(), &request(Scaling::Unit, Keep::ALL)).unwrap();
    data[(0, 1)] = f64::NAN;
    let weights = Weights::new(&(0..20).map(|row| f64::from(row > 0)).collect::<Vec<_>>());
    let table = Table::from_view(data.whole());
    let sample = Sample { weights: Some(&weights), ..Sample::new(&table) };
    let found = fit(Context::new(1, &monitor), sample, &request(Scaling::Unit, Keep::ALL)).unwrap();
    assert!((found.loadings - expected.loadings).amax() < 1e-13);
}

#[test]
fn faults_are_located() {
    let (monitor, scaled) = (Monitor::default(), request(Scaling::Unit, Keep::ALL));
    let fit_integers = |values: &[i32]| {
        let table = Table::new(Cells::Matrix(Values::I32(values)), 3, 2);
        fit(Context::new(1, &monitor), Sample::new(&table), &scaled).err()
    };
    assert_eq!(
        fit_integers(&[1, 2, 3, 7, 7, 7]),
        Some(Error::ConstantColumns { columns: vec![1] })
    );
    assert!(matches!(
        fit_integers(&[1, 2, 3, 7, 8, i32::MIN]),
        Some(Error::NonFinite { row: 2, column: 1, .. })
    ));
    monitor.cancel();
    assert_eq!(fit_integers(&[1, 2, 3, 7, 9, 7]), Some(Error::Interrupted));
}

/// Cells that are computed, and that nothing but `read` gives.
struct Computed;

impl Source for Computed {
    fn read(&self, position: usize, first: usize, target: &mut [f64]) {
        for (row, cell) in (first..).zip(target) {
            *cell = ((row * row + 3) as f64 * (position + 1) as f64).sin();
        }
    }
}

#[test]
fn a_source_gives_what_its_cells_give() {
    let monitor = Monitor::default();
    for (rows, columns) in [(300, 70), (70, 300)] {
        let table = Table::new(Cells::Source(&Computed), rows, columns + 1);
        let table = table.select((1..=columns).rev().collect());
        let mut cells = zeros(rows, columns);
        table.read_block(0, 0, cells.whole_mut());
        assert_eq!(cells[(2, columns - 1)], 14.0_f64.sin());
        for solver in [Solver::Exact, Solver::CrossProduct, Solver::Krylov] {
            let request =
                Request { solver: Some(solver), ..request(Scaling::Unit, Keep::Leading(4)) };
            let found = fit(Context::new(1, &monitor), Sample::new(&table), &request).unwrap();
            assert!((found.scores - run(&cells, &request).unwrap().scores).amax() < 1e-9);
        }
    }
}
