"""An OpenID Connect provider on loopback, which checks its client as Keycloak does."""

import base64
import hashlib
import json
import secrets
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt

CLIENT_ID, CLIENT_SECRET = "triagem", "segredo do cliente"


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.issuer = f"http://127.0.0.1:{self.server_port}/realms/mp"
        self.key = jwt.PyJWK({"kty": "oct", "k": secrets.token_urlsafe(32)})
        self.person = {}  # the claims of whoever signs in next
        self.audience = CLIENT_ID
        self.challenges = {}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, address = self.server, urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        match address.path.rpartition("/")[2]:
            case "openid-configuration":
                names = ("authorization", "token", "userinfo", "end_session")
                endpoints = {f"{name}_endpoint": f"{provider.issuer}/{name}" for name in names}
                self.answer(200, endpoints | {"issuer": provider.issuer, "jwks_uri": f"{provider.issuer}/keys"})
            case "authorization":
                provider.challenges[code := secrets.token_hex()] = query["code_challenge"]
                self.send_back(query["redirect_uri"], code=code, state=query["state"])
            case "end_session":
                provider.person = {}
                self.send_back(query["post_logout_redirect_uri"], state=query["state"])
            case "userinfo":
                self.answer(200, provider.person)

    def do_POST(self):
        provider = self.server
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).decode()
        if form["client_secret"] != CLIENT_SECRET or provider.challenges.pop(form["code"], "") != proof.rstrip(
            "="
        ):
            return self.answer(400, {"error": "invalid_grant"})
        claims = provider.person | {"iss": provider.issuer, "aud": provider.audience, "exp": int(time.time()) + 60}
        return self.answer(200, {"access_token": "acesso", "id_token": jwt.encode(claims, provider.key, "HS256")})

    def send_back(self, address, **query):
        self.answer(302, {}, Location=f"{address}?{urlencode(query)}")

    def answer(self, status, body, **headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Type": "application/json"}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *parts):
        """Quiet."""
