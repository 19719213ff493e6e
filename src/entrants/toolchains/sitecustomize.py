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


def _lines(path: str) -> "list[str]":
    """A folder's files, or a file's lines. Like Python, it skips what cannot be read."""
    try:
        if os.path.isdir(path):
            return sorted(os.path.join(path, name) for name in os.listdir(path))
        with open(path, errors="replace") as file:
            return [line.rstrip() for line in file]
    except OSError:
        return []


# `pip install -e` names the bot's own folder in a .pth file, or in a module's MAPPING.
_files = [file for folder in sys.path if folder.endswith("-packages") for file in _lines(folder)]
for _line in [line for file in _files if file.endswith(".pth") for line in _lines(file)]:
    _real = os.path.realpath(_line) if os.path.isabs(_line) else ""
    if _copy_of(_real) != _real:
        # Python has left the original out if it is hidden or gone.
        _at = (sys.path + [os.path.normpath(_line)]).index(os.path.normpath(_line))
        sys.path[_at : _at + 1] = [_copy_of(_real)]
for _name in [it for it in sys.modules if it.startswith("__editable__")]:
    _mapping = getattr(sys.modules[_name], "MAPPING", {})
    _mapping.update({name: _copy_of(path) for name, path in _mapping.items()})

# This file hides any other of its name, which must still run.
_this = sys.modules.pop("sitecustomize")
try:
    import sitecustomize  # noqa: F401
except ImportError:
    sys.modules["sitecustomize"] = _this
