"""One set of settings for every deployment: production differs only by environment variables."""

from petitions.config.settings.api import *
from petitions.config.settings.core import *
from petitions.config.settings.mail import *
from petitions.config.settings.security import *
from petitions.config.settings.workers import *
