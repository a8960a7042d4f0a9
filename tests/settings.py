"""The product's settings, in a data folder that is thrown away."""

import atexit
import os
import shutil
import tempfile

_home = tempfile.mkdtemp(prefix="triagem-tests-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
os.environ |= {"TRIAGEM_HOME": _home, "TRIAGEM_ENCODER": "none"}

from petitions.config.settings import *  # noqa: E402
from petitions.config.settings import DATABASES  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or each test client would list every static file
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, not memory, so that threads compete for it as processes do.
    DATABASES["default"]["TEST"] = {"NAME": f"{_home}/tests.sqlite3"}
