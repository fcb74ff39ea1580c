//! Calibrates the costs by which `fit/route.rs` picks a solver. Each line gives a step's time, in
//! operations of a large product on this machine, and its ratio to the cost that the route assumes.
//! Only the ratios of the two ways to one fit matter, so change a constant if they are far apart.

use std::time::Instant;

use ferropca_core::data::{
    Cells, Centering, DenseRows, Divisor, Oriented, Preprocessing, Sample, Scaling, Sparse,
    SparseRows, Standardisation, Standardised, Table, Values,
};
use ferropca_core::fit::route::{eigen_cost, square_pass_cost};
use ferropca_core::linalg::{fill_random, product, symmetric_eigen, zeros, Matrix, Whole};
use ferropca_core::{Context, Monitor};

fn random(rows: usize, columns: usize) -> Matrix {
    let mut matrix = zeros(rows, columns);
    fill_random(matrix.whole_mut(), (rows + columns) as u64);
    matrix
}

fn best_seconds<T>(runs: usize, step: impl Fn() -> T) -> f64 {
    let time = |_| {
        let started = Instant::now();
        std::hint::black_box(step());
        started.elapsed().as_secs_f64()
    };
    (0..runs).map(time).fold(f64::MAX, f64::min)
}

struct Clock<'a> {
    context: Context<'a>,
    rate: f64,
}

impl Clock<'_> {
    fn report<T>(&self, name: &str, assumed: f64, step: impl Fn() -> T) {
        let taken = best_seconds(if assumed < 0.1 * self.rate { 5 } else { 2 }, step) * self.rate;
        println!("{name:<56} {taken:9.2e} {:5.2}", taken / assumed);
    }

    fn passes(&self, name: &str, table: &Table) {
        let (context, sample) = (self.context, Sample::new(table));
        let (centering, scaling) = (Centering::Mean, Scaling::None);
        let preprocessing = Preprocessing { centering, scaling, divisor: Divisor::Unbiased };
        let transforms = &Standardisation::of(context, sample, preprocessing).unwrap().transforms;
        let (data, costs) =
            (Oriented { data: Standardised { sample, transforms } }, sample.passes().costs(sample));
        let (apply, basis) = (data.normal_product(context).unwrap(), random(data.short(), 8));
        let name = format!("{} x {}, {name}", table.rows(), table.columns());
        self.report(&format!("{name}: pass"), costs.pass, || apply(basis.whole()));
        self.report(&format!("{name}: cross-product"), costs.cross_product, || {
            data.quick_cross_product(context)
        });
    }

    fn dense(&self, rows: usize, columns: usize) {
        let doubles = random(rows, columns);
        let integers: Vec<i32> = doubles.iter().map(|value| (9.0 * value) as i32).collect();
        let table = Table::from_view(doubles.whole());
        self.passes("doubles", &table);
        self.passes("integers", &Table::new(Cells::Matrix(Values::I32(&integers)), rows, columns));
        self.passes("by rows", &Table::new(Cells::Source(&DenseRows(table)), columns, rows));
    }

    fn sparse(&self, height: usize, width: usize, filled: f64) {
        let (mut starts, mut rows, mut gaps) = (vec![0], Vec::new(), zeros(height, 1));
        for column in 0..width {
            fill_random(gaps.whole_mut(), column as u64);
            let largest = gaps.amax();
            rows.extend(
                (0..height).filter(|&row| gaps[row].abs() < filled * largest).map(|row| row as i32),
            );
            starts.push(rows.len() as i32);
        }
        let sparse = Sparse { starts: &starts, rows: &rows, values: &vec![1.0; rows.len()] };
        let name = format!("{:.0}% filled", 100.0 * rows.len() as f64 / (height * width) as f64);
        self.passes(&name, &Table::new(Cells::Sparse(sparse), height, width));
        let by_rows = SparseRows { transposed: sparse };
        self.passes(
            &format!("{name}, by rows"),
            &Table::new(Cells::Source(&by_rows), width, height),
        );
    }
}

fn main() {
    let (monitor, square) = (Monitor::default(), random(2000, 2000));
    let context = Context::new(rayon::current_num_threads(), &monitor);
    rayon::scope(|_| {
        let rate = 16e9 / best_seconds(3, || product(context, square.whole(), square.whole()));
        println!("{:.0} GFLOP/s on {} threads", rate / 1e9, context.threads());
        let clock = Clock { context, rate };
        clock.dense(20_000, 1500);
        clock.dense(1500, 20_000);
        for (rows, columns, filled) in
            [(30_000, 2000, 0.11), (2000, 30_000, 0.11), (30_000, 4000, 0.02)]
        {
            clock.sparse(rows, columns, filled);
        }
        for order in [500, 2000] {
            let (half, basis) = (random(order, order), random(order, 8));
            let (symmetric, size) = (&half + half.transpose(), order as f64);
            clock.report(&format!("order {order}: pass"), square_pass_cost(size), || {
                product(context, symmetric.whole().transpose(), basis.whole())
            });
            clock.report(&format!("order {order}: eigenvectors"), eigen_cost(size), || {
                symmetric_eigen(context, symmetric.whole())
            });
        }
    });
}
