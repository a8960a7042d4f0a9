"""Who gets in, and what the browser is allowed to do."""

import fcntl
import os
import secrets
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

from django.core.exceptions import ImproperlyConfigured
from django.utils.csp import CSP

from petitions.config.settings.environment import HOME, PUBLIC_URL, SITE_URL, env


def _stored_key(path: Path) -> str:
    """Processes that start together take turns, so that all read the key that the first one wrote."""
    with os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        if not (key := file.read().strip()):
            file.write(key := secrets.token_urlsafe(50))
        return key


def _address(variable: str, value: str) -> SplitResult:
    address = urlsplit(value)
    if address.scheme not in ("http", "https") or not address.hostname:
        raise ImproperlyConfigured(f"{variable} is {value!r}. It must start with https:// and a host name.")
    return address


def _site_address(variable: str, value: str) -> SplitResult:
    if (address := _address(variable, value)).path:
        raise ImproperlyConfigured(f"{variable} is {value!r}. Triagem needs a host of its own, with no path.")
    return address


SECRET_KEY = env.str("SECRET_KEY", default="") or _stored_key(HOME / "secret.key")
if len(SECRET_KEY) < 32:  # whoever guesses it can make the link to the first account
    raise ImproperlyConfigured("SECRET_KEY is under 32 characters long. Make one with: openssl rand -hex 32")

_site, _public = _site_address("TRIAGEM_URL", SITE_URL), _site_address("TRIAGEM_PUBLIC_URL", PUBLIC_URL)
if _public.scheme != _site.scheme:
    raise ImproperlyConfigured("TRIAGEM_URL and TRIAGEM_PUBLIC_URL must both start with https://, or neither.")
if _public != _site and _public.hostname == _site.hostname:
    raise ImproperlyConfigured("TRIAGEM_PUBLIC_URL needs a host name of its own, and not just another port.")
ALLOWED_HOSTS = [_site.hostname, _public.hostname, "127.0.0.1", "localhost", "[::1]"]
CSRF_TRUSTED_ORIGINS = [SITE_URL]
# Where the proxy puts a visitor's address. With none named, no header is believed.
TRIAGEM_PROXY_HEADER = env.str("TRIAGEM_PROXY_HEADER", default="").strip()

if _site.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = _site.netloc
    SECURE_REDIRECT_EXEMPT = [r"^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

MIDDLEWARE = [
    "petitions.web.portal.host.PublicHostMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "petitions.config.middleware.ResponseHeadersMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "petitions.web.middleware.LanguageCookieMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "petitions.web.middleware.PageMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
]

AUTH_USER_MODEL = "office.User"
AUTHENTICATION_BACKENDS = ["petitions.accounts.sessions.Backend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator", "OPTIONS": options}
    for name, options in {
        "MinimumLength": {"min_length": 10},
        "UserAttributeSimilarity": {"user_attributes": ["username", "name", "email"]},
        "CommonPassword": {},
        "NumericPassword": {},
    }.items()
]
LOGIN_URL = ACCOUNT_LOGOUT_REDIRECT_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
SESSION_ENGINE = "petitions.accounts.sessions"
SESSION_COOKIE_AGE = 12 * 3600
PASSWORD_RESET_TIMEOUT = 3 * 24 * 3600

ACCOUNT_ADAPTER = "petitions.accounts.adapter.AccountAdapter"
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_REAUTHENTICATION_METHODS = ["password"]
ACCOUNT_SESSION_REMEMBER = False
# Counted by account and never by address, because a whole office may share one.
ACCOUNT_RATE_LIMITS = {"login": None, "login_failed": "5/5m/key,30/6h/key", "reset_password": "3/h/key"}
# Those counts and spent one-time codes must be the same for every process.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "cache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}
MFA_TOTP_ISSUER = "Triagem"
MFA_TOTP_TOLERANCE = 1
MFA_RECOVERY_CODES_SHOW_ONCE = True

OIDC_ISSUER = env.str("OIDC_ISSUER", default="").rstrip("/")
OIDC_GROUPS_CLAIM = env.str("OIDC_GROUPS_CLAIM", default="groups")
SOCIALACCOUNT_ADAPTER = "petitions.accounts.single_sign_on.SingleSignOnAdapter"
_form_targets: list[str] = [CSP.SELF]
if OIDC_ISSUER:
    # Browsers hold a form's redirects to this rule too.
    _form_targets.append("{0.scheme}://{0.netloc}".format(_address("OIDC_ISSUER", OIDC_ISSUER)))
    _provider = {
        "provider_id": "oidc",
        "client_id": env.str("OIDC_CLIENT_ID"),
        "secret": env.str("OIDC_CLIENT_SECRET"),
        "settings": {
            "server_url": OIDC_ISSUER,
            "oauth_pkce_enabled": True,
            "scope": env.str("OIDC_SCOPES", default="openid profile email").split(),
        },
    }
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [_provider]}}

SECURE_CSP = {
    "default-src": [CSP.SELF],
    "base-uri": [CSP.NONE],
    "form-action": _form_targets,
    "frame-ancestors": [CSP.NONE],
    "img-src": [CSP.SELF, "data:"],
    "object-src": [CSP.NONE],
}
