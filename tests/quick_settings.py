"""The product's settings, for real processes that need not spend time on hashing or on the whole starter."""

from django.conf import global_settings

from classifier import starter
from petitions.config.settings import *
from tests import small_starter

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher", *global_settings.PASSWORD_HASHERS]
starter.examples = small_starter.examples
