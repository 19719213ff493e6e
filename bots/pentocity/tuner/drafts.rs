//! Tunes the weights of drafts by evolution strategies, as `train.rs` does those of the search.
//!
//! A trial gives a land of random size to one kind of building, and hands out its plots to a
//! random mix of shapes until no more can be planned.

use crate::moments::Moments;
use crate::planner::blueprint::catalogue::SIGNALS;
use crate::planner::blueprint::features::FEATURES;
use crate::planner::blueprint::strips::Sweep;
use crate::planner::blueprint::weights::DraftWeights;
use crate::planner::blueprint::{Blueprint, KINDS};
use crate::planner::evaluation::POINT;
use crate::planner::forecast::Forecast;
use crate::planner::grid::SIDE;
use crate::planner::moves::{AMENITIES, Move};
use crate::planner::pace::Deadline;
use crate::planner::pieces::Piece;
use crate::planner::position::{Allowances, Position, Terrain};
use crate::planner::settings::Settings;
use crate::planner::vector::Instructions;
use crate::{describe, guess, planner, sketches, streams};
use anyhow::Context;
use std::fs;
use std::path::PathBuf;
use tilejudge::games::generator::Draws;
use tilejudge::games::pentocity::Kind;

/// The pairs of trials between reports.
const ROUND: usize = 1000;
/// The trials, at the start of each round, on which features and signals are sampled. They are the
/// same in every round, so their mean shows the progress.
const SAMPLED: u64 = 100;
/// The requests seen before the first is planned for, so that the mix is known.
const WARM_UP: usize = 40;
/// What a request with no plot costs, for each of its cells, and how many end a trial.
const MISS: f64 = 0.4;
const MOST_MISSES: u32 = 100;
/// A larger difference between a pair's scores is an accident, and is cut to this.
const LARGEST_DIFFERENCE: f64 = 200.0;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Building {
    Residences,
    Factories,
}

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_enum)]
    kind: Building,
    /// Where to write the weights, after every round
    #[arg(long)]
    out: PathBuf,
    /// Weights to go on from, in place of the first guess
    #[arg(long)]
    from: Option<PathBuf>,
    /// How many rounds to play, of 1000 pairs of trials each
    #[arg(long, default_value_t = 20)]
    rounds: usize,
    /// The width of the beam
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u64).range(1..=512))]
    width: u64,
    /// How many points a nudge moves a sketch's worth against a rival's
    #[arg(long, default_value_t = 1.2)]
    nudge: f64,
    /// The part of a nudge that is kept for each point that it gained, in the first round
    #[arg(long, default_value_t = 2.5e-4)]
    rate: f64,
    /// Slows the learning of what depends on a signal; lower is faster and noisier
    #[arg(long, default_value_t = 0.05)]
    caution: f64,
    /// Picks the trials and the nudges
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let kind = args.kind as usize;
    let names = sketches::names(KINDS[kind]);
    let mut weights = match &args.from {
        Some(path) => describe::read(path)?,
        None => guess::of_drafts(KINDS[kind]),
    };
    let mut average = weights.clone();
    let mut draws = Draws::new(args.seed);
    let (mut rivals, mut signals) = (Moments::new(FEATURES), Moments::new(SIGNALS));
    let size = args.nudge * f64::from(POINT) / (FEATURES as f64).sqrt();
    for round in 0..args.rounds {
        let mut plain = 0.0;
        for seed in 0..SAMPLED {
            let (score, met) = trial(kind, &average, args.width, seed, |blueprint, forecast| {
                sketches::sample(
                    &blueprint.beam,
                    KINDS[kind],
                    &forecast.favourites(),
                    &mut draws,
                    &mut rivals,
                );
            });
            signals.add(&met);
            plain += score / SAMPLED as f64;
        }
        println!("round {}: {plain:.0} before it", round + 1);
        let shaping = rivals.factor(|_, entry| 0.03 * entry + 0.05);
        let crediting = signals.factor(|index, _| args.caution * index.min(1) as f64);
        let rate = args.rate / (1.0 + round as f64 / 3.0).sqrt();
        for pair in 0..ROUND {
            let nudges = shaping.shape((0..FEATURES).map(|_| draws.pick(&[-size, size])).collect());
            let seed = draws.below(u64::MAX);
            let [(ahead, met), (behind, _)] = [1.0, -1.0].map(|sign| {
                let mut nudged = weights.clone();
                (nudged.0.iter_mut().zip(&nudges))
                    .for_each(|(row, nudge)| row[0] += (sign * nudge) as f32);
                trial(kind, &nudged, args.width, seed, |_, _| ())
            });
            let gain = (ahead - behind).clamp(-LARGEST_DIFFERENCE, LARGEST_DIFFERENCE) / 2.0;
            let (credits, share) = (
                crediting.solve(&met),
                4.0 / (round * ROUND + pair + 4) as f32,
            );
            for ((row, means), nudge) in weights.0.iter_mut().zip(&mut average.0).zip(&nudges) {
                for ((weight, mean), credit) in row.iter_mut().zip(means).zip(&credits) {
                    *weight += (rate * gain * nudge * credit) as f32;
                    *mean += share * (*weight - *mean);
                }
            }
        }
        fs::write(&args.out, describe::text(&names, &average))
            .with_context(|| format!("cannot write {}", args.out.display()))?;
    }
    Ok(())
}

/// Returns the score, scaled to a whole land, and the mix's signals. `watch` sees each draft.
fn trial(
    kind: usize,
    weights: &DraftWeights,
    width: u64,
    seed: u64,
    mut watch: impl FnMut(&Blueprint, &Forecast),
) -> (f64, [f64; SIGNALS]) {
    let mut draws = Draws::new(seed);
    let (mut real, area) = random_land(&mut draws, KINDS[kind]);
    let pieces: Vec<Piece> =
        streams::planned_mix(&mut draws, [Kind::Residence, Kind::Factory][kind])
            .into_iter()
            .map(planner::piece)
            .collect();
    let both = [weights.clone(), weights.clone()];
    let (mut blueprint, mut forecast) = (Blueprint::new(real.clone(), &both), Forecast::default());
    let settings = Settings {
        drafting: u64::MAX,
        widest: width,
        ..Settings::for_effort(1)
    };
    let (mut score, mut misses) = (0, 0);
    for turn in 0.. {
        let piece = &pieces[draws.below(pieces.len() as u64) as usize];
        forecast.observe(piece);
        blueprint.observe(piece);
        if turn < WARM_UP {
            continue;
        }
        let work = blueprint.beam.work;
        match blueprint.planned_move(&real, &forecast.favourites(), &settings, Deadline::Never) {
            Some(built) => {
                real.lay(piece, &built);
                score += points(&real, piece, &built);
            }
            None if blueprint.districts[kind].is_full() || misses == MOST_MISSES => break,
            None => misses += 1,
        }
        if blueprint.beam.work > work {
            watch(&blueprint, &forecast);
        }
    }
    // In a game most of the stock would be built too.
    let district = &blueprint.districts[kind];
    let stocked: usize = (district.stock.iter())
        .map(|plot| {
            points(
                &blueprint.land,
                district.catalogue.piece(plot.shape),
                &plot.place,
            )
        })
        .sum();
    let signals = district
        .catalogue
        .signals(!forecast.favourites().is_empty());
    let scale = (SIDE * SIDE) as f64 / area as f64;
    let missed = MISS * f64::from(misses) * f64::from(forecast.mean_area());
    (
        (score as f64 + 0.9 * stocked as f64 - missed) * scale,
        signals.map(f64::from),
    )
}

fn points(land: &Position, piece: &Piece, built: &Move) -> usize {
    let earns =
        |&&terrain: &&Terrain| land.earns_bonuses(piece) && land.touches(piece, built, terrain);
    piece.area() + 2 * AMENITIES.iter().filter(earns).count()
}

/// A land with road on all but a rectangle at the corner where `kind` starts, and its area. Sizes
/// vary, so that the weights do not come to suit just one.
fn random_land(draws: &mut Draws, kind: Terrain) -> (Position, usize) {
    let mut land = Position::new(Instructions::detect(), Allowances::default());
    let (height, width) = (
        SIDE - draws.below(12) as usize,
        22 + draws.below(16) as usize,
    );
    for (along, across) in (0..SIDE).flat_map(|along| (0..SIDE).map(move |across| (along, across)))
    {
        if along >= height || across >= width {
            land.put(Terrain::Road, Sweep(kind).site(along, across));
        }
    }
    land.write_off_stranded();
    (land, height * width)
}
