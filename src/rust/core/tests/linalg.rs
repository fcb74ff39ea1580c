//! Products and decompositions against their definitions, on seeded input of awkward shapes.

use ferropca_core::linalg::{
    add_cross_product, fill_random, multiply, orthonormalise, root_factor, symmetric_eigen, zeros,
    Matrix, Update, Whole,
};
use ferropca_core::{Context, Monitor};

fn random(rows: usize, columns: usize, seed: usize) -> Matrix {
    let mut matrix = zeros(rows, columns);
    fill_random(matrix.whole_mut(), seed as u64);
    matrix
}

fn on_threads(test: impl Fn(Context) + Sync) {
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| test(Context::new(threads, &Monitor::default())));
    }
}

fn distance_from_orthonormal(columns: &Matrix) -> f64 {
    (columns.transpose() * columns - Matrix::identity(columns.ncols(), columns.ncols())).amax()
}

#[test]
fn products_are_right_in_every_layout() {
    let sizes = [1, 2, 7, 8, 25, 49, 131, 300, 701];
    on_threads(|context| {
        for case in 0..300 {
            let [rows, depth, columns] =
                [case % 9, case / 9 % 9, (case * 7 / 5 + case / 81) % 9].map(|i| sizes[i]);
            let (left, right, start) = (
                random(rows, depth, case),
                random(depth, columns, case + 1),
                random(rows, columns, 0),
            );
            let (update, expected) = match case % 3 {
                0 => (Update::Replace, &left * &right),
                1 => (Update::Add, &start + &left * &right),
                _ => (Update::Subtract, &start - &left * &right),
            };
            let (left_by_row, right_by_row) = (left.transpose(), right.transpose());
            for left in [left.whole(), left_by_row.whole().transpose()] {
                for right in [right.whole(), right_by_row.whole().transpose()] {
                    let (mut target, mut by_row) = (start.clone(), start.transpose());
                    multiply(context, target.whole_mut(), update, left, right);
                    multiply(context, by_row.whole_mut().transpose_mut(), update, left, right);
                    assert!((target - &expected).amax() < 1e-12, "{rows} x {depth} x {columns}");
                    assert!(
                        (by_row.transpose() - &expected).amax() < 1e-12,
                        "{rows} x {depth} x {columns}"
                    );
                }
            }
        }
    });
}

#[test]
fn cross_products_fill_the_lower_triangle() {
    on_threads(|context| {
        for (rows, columns) in
            [(1, 1), (3, 9), (1003, 21), (40_000, 7), (300, 127), (515, 333), (90, 700), (9000, 50)]
        {
            let block = random(rows, columns, rows);
            let (by_row, expected) =
                (block.transpose(), (block.transpose() * &block).lower_triangle());
            for block in [block.whole(), by_row.whole().transpose()] {
                let mut target = zeros(columns, columns);
                add_cross_product(context, target.whole_mut(), block);
                assert!((target.lower_triangle() - &expected).amax() < 1e-13 * expected.amax());
            }
        }
    });
}

/// Matrices with clusters, repeats, graded values and exact structure, which break eigensolvers.
fn awkward_matrices(context: Context, order: usize) -> Vec<Matrix> {
    let mut rotation = random(order, order, order);
    orthonormalise(context, zeros(order, 0).whole(), rotation.whole_mut()).unwrap();
    let with_values = |value: &dyn Fn(f64) -> f64| {
        let scaled = Matrix::from_fn(order, order, |i, j| rotation[(i, j)] * value(j as f64));
        let matrix = scaled * rotation.transpose();
        (&matrix + matrix.transpose()) / 2.0
    };
    let banded = |diagonal: &dyn Fn(usize) -> f64, below: &dyn Fn(usize) -> f64| {
        Matrix::from_fn(order, order, |i, j| match i.abs_diff(j) {
            0 => diagonal(i),
            1 => below(i.min(j)),
            _ => 0.0,
        })
    };
    vec![
        with_values(&|j| j - 3.0),
        with_values(&|j| 0.5_f64.powf(j)),
        with_values(&|j| 1.0 + 1e-15 * j),
        with_values(&|j| (j % 3.0) * 1e200),
        with_values(&|j| 1e-200 * (1.0 + 1e-9 * j + (j % 2.0))),
        banded(&|_| 2.0, &|_| -1.0),
        banded(&|i| (i % 21).abs_diff(10) as f64, &|i| if i % 21 == 20 { 1e-14 } else { 1.0 }),
        banded(&|i| 0.1_f64.powi(i as i32), &|i| 0.1_f64.powi(i as i32 + 1)),
        banded(&|_| 1.0, &|i| 1e-16 * i as f64),
        banded(&|_| 0.0, &|i| 0.01_f64.powi(i as i32 % 40)),
        Matrix::from_fn(order, order, |i, j| 1.0 / (i + j + 1) as f64),
        Matrix::from_element(order, order, 1.0),
        Matrix::identity(order, order),
        zeros(order, order),
    ]
}

#[test]
fn eigenpairs_satisfy_their_equation() {
    on_threads(|context| {
        for order in [1, 2, 3, 8, 16, 17, 33, 64, 105, 210, 450, 900] {
            for (kind, matrix) in awkward_matrices(context, order).iter().enumerate() {
                let found = symmetric_eigen(context, matrix.whole()).unwrap();
                let size = found.values[0].abs().max(found.values[order - 1].abs());
                let scaled =
                    Matrix::from_fn(order, order, |i, j| found.vectors[(i, j)] * found.values[j]);
                let residual = (matrix * &found.vectors - scaled).amax();
                assert!(
                    residual <= 1e-14 * size,
                    "kind {kind}, order {order}: residual {residual:e}"
                );
                assert!(
                    distance_from_orthonormal(&found.vectors) < 3e-14,
                    "kind {kind}, order {order}"
                );
                assert!(found.values.is_sorted_by(|a, b| a >= b));
            }
        }
    });
}

#[test]
fn dependent_and_empty_columns_become_new_directions() {
    on_threads(|context| {
        let basis = Matrix::identity(40, 3);
        let mut block = random(40, 6, 1);
        block.column_mut(1).fill(0.0);
        block.set_column(2, &basis.column(1));
        block.set_column(4, &block.column(0).into_owned());
        let given = block.clone();
        orthonormalise(context, basis.whole(), block.whole_mut()).unwrap();
        let whole =
            Matrix::from_fn(40, 9, |i, j| if j < 3 { basis[(i, j)] } else { block[(i, j - 3)] });
        assert!(distance_from_orthonormal(&whole) < 1e-14);
        assert!((&whole * (whole.transpose() * &given) - given).amax() < 1e-14);
    });
}

#[test]
fn a_root_factor_gives_back_a_singular_cross_product() {
    on_threads(|context| {
        let block = random(4, 9, 1);
        let cross_product = block.transpose() * block;
        let factor = root_factor(context, cross_product.whole()).unwrap();
        assert!((factor.transpose() * factor - cross_product).amax() < 1e-14);
    });
}
