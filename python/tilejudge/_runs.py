"""Tournaments, and their results and logs as data.

Each function imports what it needs, so that importing the package stays quick.
"""

from __future__ import annotations

import os

from ._native import demonstrate, read_results

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence
    from typing import Any, Union

    import pandas
    from numpy.typing import NDArray

    Path = Union[str, os.PathLike[str]]
    Bots = Union[Path, Sequence[Path], Mapping[str, Path]]

ARRAYS = ("observations", "masks", "actions", "rewards", "terminations")


def tournament(game: Path, bots: Bots = (), **flags: object) -> pandas.DataFrame:
    """Plays a tournament, and returns a row a game. `attrs["folder"]` is the run's folder.

    `game` is a name, or a folder with a `game.toml`.
    Each bot is written as `--bot` takes it, and a dict gives them labels. Any other flag is a
    keyword: `seeds=range(1, 101)`, `move_time="1s"`, `sandbox=True`.
    """
    import pandas  # noqa: F401  Better to learn that it is missing before the games than after.

    return results(_play("tournament", game, bots, flags)["run"])


def compare(game: Path, bots: Bots, **flags: object) -> dict[str, Any]:
    """Runs `tilejudge compare` on two bots, and returns what its `--json` prints."""
    return _play("compare", game, bots, flags)


def _play(command: str, game: Path, bots: Bots, flags: dict[str, object]) -> dict[str, Any]:
    from collections.abc import Mapping

    from ._command import run

    for label in map(str, bots if isinstance(bots, Mapping) else ()):
        if any(letter.isspace() or letter in "=\"'" for letter in label):
            raise ValueError(f"the label {label!r} has a space, a quote or `=`: choose another")
    return run(command, os.fspath(game), bot=bots, **flags)


def results(run: Path) -> pandas.DataFrame:
    """The `results.csv` of a run's folder."""
    import pandas

    table = pandas.DataFrame(read_results(run))
    if not table.empty:
        table = table.assign(seed=[int(seed) for seed in table["seed"]])
    table.attrs["folder"] = os.path.abspath(run)
    return table


class Demonstrations:
    """A run's logged games as an environment's steps. A log is verified whenever it is read."""

    def __init__(self, run: Path, rows: list[dict[str, Any]]) -> None:
        self._run, self._rows = os.path.abspath(run), rows
        self._joined: dict[str, NDArray[Any]] = {}

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """Reads one game at a time: its arrays, with its `bot`, `generator` and `seed`."""
        import numpy

        for row in self._rows:
            game = demonstrate(os.path.join(self._run, row["log"]))
            game["terminations"] = numpy.arange(len(game["actions"]))[::-1] == 0
            if len(game["actions"]):
                yield dict(game, bot=row["bot"], generator=row["generator"], seed=int(row["seed"]))

    def __getitem__(self, name: str) -> NDArray[Any]:
        """One of the arrays, for all the games end to end."""
        import numpy

        if name not in ARRAYS:
            raise KeyError(f"{name!r}: choose from {', '.join(ARRAYS)}, or loop over the games")
        if name not in self._joined:
            self._joined[name] = numpy.concatenate([game[name] for game in self])
        return self._joined[name]


def demonstrations(run: Path, bot: str | None = None) -> Demonstrations:
    """A run's logged games, of one bot or of all. Loop over it to get a game at a time.

    A game's arrays are `observations`, `masks`, `actions`, `rewards`, and `terminations`, which
    is true on its last step.
    """
    logged = [row for row in read_results(run) if row["log"] and row["turns"]]
    rows = [row for row in logged if bot in (None, row["bot"])]
    if not rows:
        known = ", ".join(sorted({row["bot"] for row in logged})) or "none"
        raise ValueError(
            f"{run} has no logged moves of {bot or 'any bot'}; bots with logs: {known}"
        )
    return Demonstrations(run, rows)
