//! A game as a network sees it: planes of bits in, and a number out.

mod pentocity;
mod pipedream;

use numpy::ndarray::ArrayD;
use numpy::{Element, IntoPyArray};
use pyo3::exceptions::PyImportError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyInt;
use tilejudge::games::FullGame;
use tilejudge::games::generator::Draws;

use crate::actions::Actions;
use crate::value_error;

/// The `numpy` crate panics if numpy is not installed, so this comes before the first array.
fn import_numpy(py: Python<'_>) -> PyResult<()> {
    static IMPORTED: PyOnceLock<()> = PyOnceLock::new();
    let import = || match py.import("numpy") {
        Ok(_) => Ok(()),
        Err(error) => Err(PyImportError::new_err(format!(
            "observations and masks need numpy: run `pip install numpy` ({error})"
        ))),
    };
    IMPORTED.get_or_try_init(py, import).copied()
}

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
    pub fn read(&self, action: &Bound<'_, PyAny>) -> PyResult<usize> {
        match action.extract() {
            Err(_) if action.is_instance_of::<PyInt>() => Err(self.unknown(action)),
            number => self.check(number?),
        }
    }

    #[cold]
    fn unknown(&self, action: impl std::fmt::Display) -> PyErr {
        let most = self.actions - 1;
        value_error(format!("there is no action {action}: they are 0 to {most}"))
    }

    #[inline]
    pub fn check(&self, action: i64) -> PyResult<usize> {
        let known = usize::try_from(action)
            .ok()
            .filter(|&action| action < self.actions);
        known.ok_or_else(|| self.unknown(action))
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
        import_numpy(py)?;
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

    /// The legal actions that are whole moves.
    fn legal_actions(&self) -> Actions;

    /// Any legal placement, or the default move if there is none.
    fn random_placement(&self, draws: &mut Draws) -> Self::Move;

    /// The actions that play a legal move.
    fn actions_of(&self, played: &Self::Move) -> Vec<usize>;
}

/// Asks for actions until one plays a move. A masked action plays the default move.
pub fn ask_policy<G: Encoding>(game: &G, policy: &Bound<'_, PyAny>) -> PyResult<G::Move> {
    let (spaces, mut draft) = (game.spaces(), G::Draft::default());
    loop {
        let [observation, mask] = spaces.arrays(policy.py(), None, Seen::of(game, &draft))?;
        let action = spaces.read(&policy.call1((observation, mask))?)?;
        if !game.add_to_draft(&mut draft, action) {
            let chosen = game.move_of(&draft, action);
            return Ok(chosen
                .filter(|chosen| game.clone().play(chosen).is_ok())
                .unwrap_or_default());
        }
    }
}
