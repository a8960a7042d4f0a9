"""Where the code, its assets and the office's data are."""

from pathlib import Path

import environ

env = environ.FileAwareEnv()

PACKAGE = Path(__file__).resolve().parents[2]
# A wheel carries the templates and static files inside the package; a checkout has them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

HOME = Path(env.str("TRIAGEM_HOME", default="data")).resolve()
HOME.mkdir(mode=0o700, parents=True, exist_ok=True)

# The address at which people reach the app, for links in e-mail.
SITE_URL = env.str("TRIAGEM_URL", default="http://127.0.0.1:8000").rstrip("/")
