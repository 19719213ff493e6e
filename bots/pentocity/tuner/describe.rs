//! The features one by one, with their names. The planner itself only ever needs their sum.

use crate::planner::Planner;
use crate::planner::access;
use crate::planner::evaluation::{FEATURES, TRAITS, access_change, traits};
use crate::planner::features::{self, Tally};
use crate::planner::grid::Site;
use crate::planner::moves::Move;
use crate::planner::patch::Patch;
use crate::planner::pieces::Piece;
use crate::planner::position::{Allowances, Position};
use crate::planner::vector::{Instructions, Kernel, Lanes};
use crate::planner::weights::Table;
use crate::planner::window::{Scene, Window};
use anyhow::Context;
use std::fs;
use std::path::Path;

/// The two parts of each feature's name, and its count.
pub type Counts = Vec<(&'static str, &'static str, i32)>;

pub struct Recorder<'a>(pub &'a mut Counts);

impl<L: Lanes> Tally<L> for Recorder<'_> {
    #[inline(always)]
    fn add(&mut self, kind: &'static str, near: &'static str, set: Patch<L>) {
        self.0.push((kind, near, set.count()));
    }
}

/// Counts a window's features before a move, and after.
struct Count<'a>(&'a Position, &'a [[Site; 5]], &'a Piece, &'a Move);

impl Kernel for Count<'_> {
    type Output = [Counts; 2];

    #[inline(always)]
    fn run<L: Lanes>(self) -> [Counts; 2] {
        let Count(position, favourites, piece, tried) = self;
        let window = Window::around(tried.outline(piece), tried.corner);
        let mut scene = Scene::<L>::new(position, window);
        let mut counts = [Vec::new(), Vec::new()];
        for counts in &mut counts {
            features::count(&scene, favourites, &mut Recorder(counts));
            scene.lay(window, piece, tried);
        }
        counts
    }
}

/// The change that a move makes in every feature.
pub fn changes(planner: &Planner, piece: &Piece, tried: &Move) -> Vec<f64> {
    let (position, favourites) = (&planner.position, &planner.forecast.favourites());
    let [before, after] = (position.instructions).run(Count(position, favourites, piece, tried));
    let window = Window::around(tried.outline(piece), tried.corner);
    (before
        .iter()
        .zip(after)
        .map(|(before, after)| after.2 - before.2))
    .chain(traits(piece, tried, window))
    .chain(access_change(position, piece, tried))
    .map(f64::from)
    .collect()
}

pub fn names() -> Vec<String> {
    let position = Position::new(Instructions::detect(), Allowances::default());
    let (piece, tried) = (Piece::factory(1, 1), Move::bare(0, Site::on_land(0, 0)));
    let [counts, _] = (position.instructions).run(Count(&position, &[], &piece, &tried));
    let in_window = counts
        .iter()
        .map(|(kind, near, _)| format!("{kind}.{near}"));
    let others = TRAITS.into_iter().chain(access::NAMES).map(String::from);
    let names: Vec<String> = in_window.chain(others).collect();
    assert_eq!(names.len(), FEATURES, "IN_WINDOW is out of date");
    names
}

/// The form of `weights.txt`.
pub fn text<const F: usize, const S: usize>(names: &[String], weights: &Table<F, S>) -> String {
    let line = |(name, row): (&String, &[f32; S])| {
        let numbers: String = row.iter().map(|it| format!(" {it:7.1}")).collect();
        format!("{name:<23}{numbers}\n")
    };
    names.iter().zip(&weights.0).map(line).collect()
}

/// Reads the weights that `--from` names.
pub fn read<const F: usize, const S: usize>(path: &Path) -> anyhow::Result<Table<F, S>> {
    let name = path.display();
    let text = fs::read_to_string(path).with_context(|| format!("cannot read {name}"))?;
    Table::parse(&text)
        .with_context(|| format!("{name} does not fit the features; leave out --from"))
}
