"""The environment variables that several groups of settings share."""

from pathlib import Path

import environ

from petitions.config.paths import DEFAULT_HOME

env = environ.FileAwareEnv()

HOME = Path(env.str("TRIAGEM_HOME", default="") or DEFAULT_HOME).expanduser().resolve()
HOME.mkdir(mode=0o700, parents=True, exist_ok=True)

# The address at which people reach the app, for links in e-mail.
SITE_URL = env.str("TRIAGEM_URL", default="http://127.0.0.1:8000").rstrip("/")
