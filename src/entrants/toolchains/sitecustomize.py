"""Runs before a bot, and changes where its Python looks for modules."""

import os
import site
import sys

sys.path.remove(os.path.dirname(__file__))

# The packages that are installed beside tilejudge come after this Python's own.
if "TILEJUDGE_SITE_PACKAGES" in os.environ:
    site.addsitedir(os.environ["TILEJUDGE_SITE_PACKAGES"])

# Each of the bot's folders, followed by the run's copy of it.
_folders = os.environ.get("TILEJUDGE_COPIES", "").splitlines()


def _copy_of(path: str) -> str:
    for original, copy in zip(_folders[::2], _folders[1::2]):
        if (path + os.sep).startswith(original + os.sep):
            return copy + path[len(original) :]
    return path


def _pth_lines(folder: str) -> "list[str]":
    """The lines of a folder's .pth files. Like Python, it skips what cannot be read."""
    lines: list[str] = []
    try:
        names = sorted(name for name in os.listdir(folder) if name.endswith(".pth"))
    except OSError:
        return []
    for name in names:
        try:
            with open(os.path.join(folder, name), errors="replace") as file:
                lines += [line.rstrip() for line in file]
        except OSError:
            continue
    return lines


def _prefer_copies() -> None:
    """`pip install -e` names the bot's own folder in a .pth file, or in a module's MAPPING."""
    packages = [folder for folder in sys.path if folder.endswith("-packages")]
    for line in [line for folder in packages for line in _pth_lines(folder)]:
        real = os.path.realpath(line) if os.path.isabs(line) else ""
        if _copy_of(real) != real:
            # Python has left the original out if it is hidden or gone.
            at = (sys.path + [os.path.normpath(line)]).index(os.path.normpath(line))
            sys.path[at : at + 1] = [_copy_of(real)]
    for finder in [it for it in sys.modules if it.startswith("__editable__")]:
        mapping = getattr(sys.modules[finder], "MAPPING", {})
        mapping.update({name: _copy_of(path) for name, path in mapping.items()})


if _folders:
    _prefer_copies()

# This file hides any other of its name, which must still run.
_this = sys.modules.pop("sitecustomize")
try:
    import sitecustomize  # noqa: F401
except ImportError:
    sys.modules["sitecustomize"] = _this
