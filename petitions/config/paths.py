"""Where the code and its assets are, and where data goes unless TRIAGEM_HOME says otherwise."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]

# A wheel carries the templates and static files inside the package; a checkout has them beside it.
IS_INSTALLED = (PACKAGE / "templates").is_dir()
ASSETS = PACKAGE if IS_INSTALLED else PACKAGE.parent

# Never relative to the current folder: a backup run from elsewhere would save a new, empty office.
_DATA = Path.home() / ".local/share/triagem" if IS_INSTALLED else PACKAGE.parent
DEFAULT_HOME = _DATA / "data"
DEMO_HOME = _DATA / "demo-data"
