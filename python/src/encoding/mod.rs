//! A game as a network sees it: planes of bits in, and a number out.

mod pentocity;
mod pipedream;

use std::path::PathBuf;

use numpy::ndarray::ArrayD;
use numpy::{Element, IntoPyArray};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use tilejudge::binding;
use tilejudge::games::{FullGame, State};

use crate::{value_error, with_game};

/// The sizes of a game's observations and actions.
#[derive(Clone, Copy, PartialEq)]
pub struct Spaces {
    /// Planes, rows and columns.
    pub observation: [usize; 3],
    pub actions: usize,
}

impl Spaces {
    pub fn observation_size(&self) -> usize {
        self.observation.iter().product()
    }

    #[inline]
    pub fn check(&self, action: i64) -> PyResult<usize> {
        let most = self.actions - 1;
        let known = usize::try_from(action)
            .ok()
            .filter(|&action| action <= most);
        known.ok_or_else(|| {
            value_error(format!("there is no action {action}: they are 0 to {most}"))
        })
    }

    /// `count` observations and masks as arrays; or one of each, with no axis for the count.
    pub fn arrays<'py>(
        &self,
        py: Python<'py>,
        count: Option<usize>,
        seen: Seen,
    ) -> PyResult<[Bound<'py, PyAny>; 2]> {
        fn array<'py>(
            py: Python<'py>,
            cells: Vec<impl Element>,
            shape: &[usize],
        ) -> PyResult<Bound<'py, PyAny>> {
            let array = ArrayD::from_shape_vec(shape, cells).map_err(value_error)?;
            Ok(array.into_pyarray(py).into_any())
        }
        let ([planes, rows, columns], first) = (self.observation, usize::from(count.is_none()));
        let count = count.unwrap_or(1);
        Ok([
            array(
                py,
                seen.observations,
                &[count, planes, rows, columns][first..],
            )?,
            array(py, seen.masks, &[count, self.actions][first..])?,
        ])
    }
}

/// Room for some observations and their masks.
pub struct Seen {
    pub observations: Vec<u8>,
    pub masks: Vec<bool>,
}

impl Seen {
    pub fn zeros(spaces: Spaces, count: usize) -> Self {
        Self {
            observations: vec![0; count * spaces.observation_size()],
            masks: vec![false; count * spaces.actions],
        }
    }

    pub fn of<G: Encoding>(game: &G, draft: &G::Draft) -> Self {
        let mut seen = Self::zeros(game.spaces(), 1);
        game.observe(draft, &mut seen.observations, &mut seen.masks);
        seen
    }
}

/// An action either adds to the draft of a move, or plays a move. The last action is the default
/// move, which is always legal.
pub trait Encoding: FullGame<Move: Sync> {
    /// The parts of the next move that have been chosen so far.
    type Draft: Default + Send;

    fn spaces(&self) -> Spaces;

    /// Fills an observation and the mask of legal actions, which start as zeros.
    fn observe(&self, draft: &Self::Draft, observation: &mut [u8], mask: &mut [bool]);

    /// Takes the action, if it is a legal one that adds to the draft, and says whether it was.
    fn add_to_draft(&self, _draft: &mut Self::Draft, _action: usize) -> bool {
        false
    }

    /// The move that an action plays. For a masked action it is `None`, or is refused.
    fn move_of(&self, draft: &Self::Draft, action: usize) -> Option<Self::Move>;

    /// The actions that play a legal move.
    fn actions_of(&self, played: &Self::Move) -> Vec<usize>;
}

/// The moves that take a single action.
pub fn legal_moves<G: Encoding>(state: &State<G>) -> Vec<G::Move> {
    let (game, draft) = (state.game(), G::Draft::default());
    let legal = (0..)
        .zip(Seen::of(game, &draft).masks)
        .filter(|(_, is_legal)| *is_legal && !state.is_over());
    legal
        .filter_map(|(action, _)| game.move_of(&draft, action))
        .collect()
}

/// Asks for actions until one plays a move. A masked action plays the default move.
pub fn ask_policy<G: Encoding>(game: &G, policy: &Bound<'_, PyAny>) -> PyResult<G::Move> {
    let (spaces, mut draft) = (game.spaces(), G::Draft::default());
    loop {
        let [observation, mask] = spaces.arrays(policy.py(), None, Seen::of(game, &draft))?;
        let action = spaces.check(policy.call1((observation, mask))?.extract()?)?;
        if !game.add_to_draft(&mut draft, action) {
            let chosen = game.move_of(&draft, action);
            return Ok(chosen
                .filter(|chosen| game.clone().play(chosen).is_ok())
                .unwrap_or_default());
        }
    }
}

/// Verifies a log, and gives its game as an environment's steps. `None` if it has no move.
#[pyfunction]
pub fn demonstrate<'py>(
    py: Python<'py>,
    name: &str,
    log: PathBuf,
) -> PyResult<Option<Bound<'py, PyDict>>> {
    with_game!(name, G => demonstration::<G>(py, &binding::steps(&log).map_err(value_error)?))
}

fn demonstration<'py, G: Encoding>(
    py: Python<'py>,
    steps: &[binding::Step<G>],
) -> PyResult<Option<Bound<'py, PyDict>>> {
    let Some(spaces) = steps.first().map(|step| step.before.spaces()) else {
        return Ok(None);
    };
    let (mut all, mut actions, mut rewards) = (Seen::zeros(spaces, 0), Vec::new(), Vec::new());
    for binding::Step {
        before,
        played,
        points,
    } in steps
    {
        let mut draft = G::Draft::default();
        for action in before.actions_of(played) {
            let seen = Seen::of(before, &draft);
            all.observations.extend(seen.observations);
            all.masks.extend(seen.masks);
            actions.push(action as i64);
            rewards.push(if before.add_to_draft(&mut draft, action) {
                0.0
            } else {
                *points as f32
            });
        }
    }
    let [observations, masks] = spaces.arrays(py, Some(actions.len()), all)?;
    let arrays = PyDict::new(py);
    arrays.set_item("observations", observations)?;
    arrays.set_item("masks", masks)?;
    arrays.set_item("actions", actions.into_pyarray(py))?;
    arrays.set_item("rewards", rewards.into_pyarray(py))?;
    Ok(Some(arrays))
}
