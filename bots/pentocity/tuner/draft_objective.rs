//! Scores the weights of drafts by trials.
//!
//! A trial gives a land of random size to one kind of building, and hands out its plots to a
//! random mix of shapes until no more can be planned.

use tilejudge::bots::pentocity::planner;
use tilejudge::bots::pentocity::planner::blueprint::beam::{
    Beam, DraftWeights, FEATURES, STEPS, weights,
};
use tilejudge::bots::pentocity::planner::blueprint::demand::SIGNALS;
use tilejudge::bots::pentocity::planner::blueprint::layout::{Purpose, Sweep};
use tilejudge::bots::pentocity::planner::blueprint::{Blueprint, KINDS};
use tilejudge::bots::pentocity::planner::board::{
    AMENITIES, Move, Piece, Position, RuleFlags, SIDE, Site, Terrain,
};
use tilejudge::bots::pentocity::planner::deadline::Deadline;
use tilejudge::bots::pentocity::planner::evaluation::Names;
use tilejudge::bots::pentocity::planner::forecast::Forecast;
use tilejudge::bots::pentocity::planner::settings::Settings;
use tilejudge::bots::simd::Instructions;
use tilejudge::games::generator::Draws;
use tilejudge::games::pentocity::Kind;

use crate::evolution::{Objective, Pair, Samples};
use crate::moments::Moments;
use crate::{guess, streams};

/// The trials, at the start of each round, on which features and signals are sampled. They are the
/// same in every round, so their mean shows the progress.
const SAMPLED: u64 = 100;
/// The requests seen before the first is planned for, so that the mix is known.
const WARM_UP: usize = 40;
/// What a request with no plot costs, for each of its cells, and how many end a trial.
const MISS: f64 = 0.4;
const MOST_MISSES: u32 = 100;
/// The pairs of rival states that are sampled from one draft.
const RIVAL_PAIRS: usize = 6;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Building {
    Residences,
    Factories,
}

#[derive(clap::Args)]
pub struct DraftObjective {
    #[arg(value_enum)]
    kind: Building,
    /// The width of the beam
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u64).range(1..=512))]
    width: u64,
}

impl Objective<FEATURES, SIGNALS> for DraftObjective {
    const PAIRS_PER_ROUND: usize = 1000;
    const NUDGED_SIGNALS: &[(f64, f64)] = &[(1.0, 1.0)];
    const RIDGE: f64 = 0.03;
    const DECAY_ROUNDS: f64 = 3.0;

    fn names(&self) -> Names<FEATURES, SIGNALS> {
        weights::names(KINDS[self.kind as usize])
    }

    fn first_guess(&self) -> DraftWeights {
        guess::of_drafts(KINDS[self.kind as usize])
    }

    fn sample(&self, weights: &DraftWeights, draws: &mut Draws, samples: &mut Samples) -> f64 {
        let (kind, mut mean) = (self.kind as usize, 0.0);
        for seed in 0..SAMPLED {
            let (score, met) = trial(kind, weights, self.width, seed, |blueprint, forecast| {
                let favourites = forecast.favourites();
                sample_rivals(
                    &blueprint.beam,
                    KINDS[kind],
                    &favourites,
                    draws,
                    &mut samples.rivals,
                );
            });
            samples.signals.add(&met);
            mean += score / SAMPLED as f64;
        }
        mean
    }

    fn play_pair(&self, weights: &[DraftWeights; 2], seed: u64) -> Pair<SIGNALS> {
        let play = |weights| trial(self.kind as usize, weights, self.width, seed, |_, _| ());
        let [(ahead, met), (behind, _)] = weights.each_ref().map(play);
        Pair {
            scores: [ahead, behind],
            met: vec![met],
            turns: 1.0,
        }
    }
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
        signals.map(|(_, value)| f64::from(value)),
    )
}

fn points(land: &Position, piece: &Piece, built: &Move) -> usize {
    let earns =
        |&&terrain: &&Terrain| land.earns_bonuses(piece) && land.touches(piece, built, terrain);
    piece.area() + 2 * AMENITIES.iter().filter(earns).count()
}

/// A land with road on all but a rectangle at the corner where `kind` starts, and its area. Sizes
/// vary, so that the weights do not come to suits_stream just one.
fn random_land(draws: &mut Draws, kind: Terrain) -> (Position, usize) {
    let mut land = Position::new(Instructions::detect(), RuleFlags::default());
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

/// Adds to `rivals` how some neighbouring states of the last draft differ in their features.
fn sample_rivals(
    beam: &Beam,
    kind: Terrain,
    favourites: &[[Site; 5]],
    draws: &mut Draws,
    rivals: &mut Moments,
) {
    for _ in 0..RIVAL_PAIRS.min(beam.nodes.len() / 4) {
        let first = 1 + draws.below(beam.nodes.len() as u64 - 2) as usize;
        let ahead = beam.ahead(beam.actions[beam.nodes[first].edge.action as usize].anchor + 1);
        let [a, b] = [first, first + 1].map(|node| {
            let window = weights::count_window(kind, &beam.nodes[node].stored, ahead, favourites);
            window.counts.into_iter().chain(steps(beam, node))
        });
        rivals.add(&a.zip(b).map(|(a, b)| f64::from(a - b)).collect::<Vec<_>>());
    }
}

/// The counts of [`STEPS`] on the way to a node.
fn steps(beam: &Beam, mut node: usize) -> [i32; STEPS.len()] {
    let mut sums = [0; STEPS.len()];
    while node > 0 {
        let edge = &beam.nodes[node].edge;
        let road: i32 = edge
            .road
            .0
            .iter()
            .map(|word| word.count_ones() as i32)
            .sum();
        let purpose = beam.actions[edge.action as usize].purpose;
        let is = |other| i32::from(purpose == other);
        let size = if let Purpose::Amenity { size, .. } = purpose {
            size.into()
        } else {
            0
        };
        let counts = [
            road + is(Purpose::Road),
            road.min(1),
            is(Purpose::Road),
            size,
            size / 4,
            is(Purpose::Waste),
            is(Purpose::Leave),
        ];
        (sums.iter_mut().zip(counts)).for_each(|(sum, count)| *sum += count);
        node = edge.parent as usize;
    }
    sums
}
