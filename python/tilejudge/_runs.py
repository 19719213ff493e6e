"""Tournaments, and their results and logs as data.

Each function imports what it needs, so that importing the package stays quick.
"""

from __future__ import annotations

import os

from ._native import demonstrate, read_results

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any, Union

    import pandas
    from numpy.typing import NDArray

    Path = Union[str, os.PathLike[str]]
    Bots = Union[Path, Sequence[Path], Mapping[str, Path]]


def tournament(game: str, bots: Bots = (), **flags: object) -> pandas.DataFrame:
    """Plays a tournament, and returns a row a game. `attrs["folder"]` is the run's folder.

    Each bot is written as `--bot` takes it, and a dict gives them labels. Any other flag is a
    keyword: `seeds=range(1, 101)`, `move_time="1s"`, `sandbox=True`.
    """
    import pandas  # noqa: F401  Better to learn that it is missing before the games than after.

    return results(_play("tournament", game, bots, flags)["run"])


def compare(game: str, bots: Bots, **flags: object) -> dict[str, Any]:
    """Runs `tilejudge compare` on two bots, and returns what its `--json` prints."""
    return _play("compare", game, bots, flags)


def _play(command: str, game: str, bots: Bots, flags: dict[str, object]) -> dict[str, Any]:
    from collections.abc import Mapping

    from ._command import run

    for label in map(str, bots if isinstance(bots, Mapping) else ()):
        if any(letter.isspace() or letter in "=\"'" for letter in label):
            raise ValueError(f"the label {label!r} has a space, a quote or `=`: choose another")
    return run(command, game, bot=bots, **flags)


def results(run: Path) -> pandas.DataFrame:
    """The `results.csv` of a run's folder."""
    import pandas

    table = pandas.DataFrame(read_results(run))
    if not table.empty:
        table = table.assign(seed=[int(seed) for seed in table["seed"]])
    table.attrs["folder"] = os.path.abspath(run)
    return table


def demonstrations(run: Path, bot: str | None = None) -> dict[str, NDArray[Any]]:
    """A run's logged games as an environment's steps, of one bot or of all.

    The arrays are `observations`, `masks`, `actions`, `rewards`, and `terminations`, which is
    true on the last step of each game. Each log is verified as it is read.
    """
    import numpy

    rows = read_results(run)
    logs = [row for row in rows if row["log"] and bot in (None, row["bot"])]
    games = [demonstrate(row["game"], os.path.join(run, row["log"])) for row in logs]
    steps = [game for game in games if game]
    if not steps:
        known = ", ".join(sorted({row["bot"] for row in rows if row["log"]})) or "none"
        raise ValueError(
            f"{run} has no logged moves of {bot or 'any bot'}; bots with logs: {known}"
        )
    for game in steps:
        game["terminations"] = numpy.arange(len(game["actions"]))[::-1] == 0
    return {name: numpy.concatenate([game[name] for game in steps]) for name in steps[0]}
