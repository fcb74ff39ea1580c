//! The entry point for hierarchical clustering.

use extendr_api::prelude::*;
use ferropca_core::models::cluster::{cluster, Linkage};
use ferropca_core::models::Distance;

use crate::arguments::Fields;
use crate::failure::{respond, Failure, Outcome};
use crate::fit::preprocessing;
use crate::results::vector;
use crate::runner::Runner;
use crate::table::{work, Data};

const DISTANCES: [(&str, Distance); 4] = [
    ("euclidean", Distance::Euclidean),
    ("squared_euclidean", Distance::SquaredEuclidean),
    ("manhattan", Distance::Manhattan),
    ("correlation", Distance::Correlation),
];

const LINKAGES: [(&str, Linkage); 8] = [
    ("single", Linkage::Single),
    ("complete", Linkage::Complete),
    ("average", Linkage::Average),
    ("mcquitty", Linkage::McQuitty),
    ("ward.D", Linkage::WardD),
    ("ward.D2", Linkage::WardD2),
    ("centroid", Linkage::Centroid),
    ("median", Linkage::Median),
];

fn chosen<T: Copy>(options: &Fields, field: &str, choices: &[(&str, T)]) -> Outcome<T> {
    let found = choices.iter().find(|(name, _)| Some(*name) == options.text(field));
    found.map(|(_, choice)| *choice).ok_or_else(|| Failure::internal(format!("unknown {field}")))
}

// The `merge` (without its dimensions), `height` and `order` of an hclust object.
#[extendr]
fn engine_cluster(table: List, options: List, session: List) -> Robj {
    respond(|| {
        let (data, options) = (Data::new(&table)?, Fields::new(&options));
        let (table, preprocessing) = (data.table()?, preprocessing(&options)?);
        let (distance, linkage) =
            (chosen(&options, "distance", &DISTANCES)?, chosen(&options, "linkage", &LINKAGES)?);
        let (sample, rows) = (data.sample(&table), table.rows());
        let work = work(&table, rows) + 50.0 * (rows as f64).powi(2);
        let tree = Runner::new(&session)
            .run(work, |context| cluster(context, sample, preprocessing, distance, linkage))?;
        let number =
            |node: usize| node.checked_sub(rows).map_or(-(node as i32) - 1, |step| step as i32 + 1);
        let side = |side: usize| tree.merges.iter().map(move |pair| number(pair[side]));
        Ok(list!(
            merge = side(0).chain(side(1)).collect::<Vec<i32>>(),
            height = vector(&tree.heights)?,
            order = tree.order().iter().map(|&row| row as i32 + 1).collect::<Vec<i32>>()
        ))
    })
}

extendr_module! {
    mod cluster;
    fn engine_cluster;
}
