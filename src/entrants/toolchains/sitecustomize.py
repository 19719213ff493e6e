"""Runs before a bot, and changes where its Python looks for modules."""

import os
import site
import sys

sys.path.remove(os.path.dirname(__file__))

# The packages that are installed beside tilejudge come after this Python's own.
if "TILEJUDGE_SITE_PACKAGES" in os.environ:
    site.addsitedir(os.environ["TILEJUDGE_SITE_PACKAGES"])

# Each of the bot's folders, followed by the run's copy of it.
_folders = os.environ.get("TILEJUDGE_COPIES", "").split(os.pathsep)


def _copy_of(path: str) -> str:
    for original, copy in zip(_folders[::2], _folders[1::2]):
        if (path + os.sep).startswith(original + os.sep):
            return copy + path[len(original) :]
    return path


# `pip install -e` names the bot's own folder in a .pth file, or in a module's MAPPING.
for _packages in [it for it in sys.path if it.endswith("-packages") and os.path.isdir(it)]:
    for _name in sorted(it for it in os.listdir(_packages) if it.endswith(".pth")):
        with open(os.path.join(_packages, _name), errors="replace") as _file:
            _lines = [it.rstrip() for it in _file if os.path.isabs(it)]
        for _line in map(os.path.normpath, _lines):
            _copy = _copy_of(os.path.realpath(_line))
            if _copy != os.path.realpath(_line):
                # Python has left the original out if it is hidden or gone.
                _at = sys.path.index(_line) if _line in sys.path else len(sys.path)
                sys.path[_at : _at + 1] = [_copy]
for _name in [it for it in sys.modules if it.startswith("__editable__")]:
    _mapping = getattr(sys.modules[_name], "MAPPING", {})
    _mapping.update({name: _copy_of(path) for name, path in _mapping.items()})

# This file hides any other of its name, which must still run.
_this = sys.modules.pop("sitecustomize")
try:
    import sitecustomize  # noqa: F401
except ImportError:
    sys.modules["sitecustomize"] = _this
