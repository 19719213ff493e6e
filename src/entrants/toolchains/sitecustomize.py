"""Lets a bot import the packages that are installed beside tilejudge, after its Python's own."""

import os
import site
import sys

sys.path.remove(os.path.dirname(__file__))
site.addsitedir(os.environ["TILEJUDGE_SITE_PACKAGES"])

# This file hides any other of its name, which must still run.
_this = sys.modules.pop("sitecustomize")
try:
    import sitecustomize  # noqa: F401
except ImportError:
    sys.modules["sitecustomize"] = _this
