"""Registers the environments with Gymnasium, without being the one to import it."""

from __future__ import annotations

import sys

TYPE_CHECKING = False  # Importing `typing` would double the time to import this package.
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType

GAMES = {"PipeDream": "pipedream", "Pentocity": "pentocity"}


def register_on_import() -> None:
    """Registers now if Gymnasium is loaded, and otherwise as soon as it is."""
    if sys.modules.get("gymnasium"):
        _register(sys.modules["gymnasium"])
    else:
        sys.meta_path.insert(0, _GymnasiumWatcher())


def _register(gymnasium: ModuleType) -> None:
    for title, game in GAMES.items():
        gymnasium.register(
            f"tilejudge/{title}-v0",
            entry_point="tilejudge.envs:Env",
            vector_entry_point="tilejudge.envs:VectorEnv",
            kwargs={"game": game},
        )


class _GymnasiumWatcher:
    """An import hook that lets the usual loader load Gymnasium, and then registers."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name != "gymnasium":
            return None
        others = (finder for finder in sys.meta_path if not isinstance(finder, type(self)))
        spec = next(filter(None, (finder.find_spec(name, None) for finder in others)), None)
        if spec and spec.loader:
            load = spec.loader.exec_module

            def load_and_register(module: ModuleType) -> None:
                load(module)
                if module.__name__ == name:
                    _register(module)

            spec.loader.exec_module = load_and_register  # type: ignore[method-assign]
        return spec
