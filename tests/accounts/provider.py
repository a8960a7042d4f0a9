"""An OpenID Connect provider on loopback, which checks its client as Keycloak does, or plays Entra ID."""

import base64
import hashlib
import json
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt

CLIENT_ID, CLIENT_SECRET = "triagem", "segredo do cliente"
TENANT = "7e57d004-2b97-4e7a-b45f-5387367791cd"


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.issuer = f"http://127.0.0.1:{self.server_port}/realms/mp"
        self.key = jwt.PyJWK({"kty": "oct", "k": secrets.token_urlsafe(32)})
        self.person = {}  # the claims of whoever signs in next
        self.audience = CLIENT_ID
        self.requests = {}  # of authorization, by the code that answered each
        self.sign_out_hint = None

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    @property
    def variables(self):
        return {
            "OIDC_ISSUER": self.issuer,
            "OIDC_CLIENT_ID": CLIENT_ID,
            "OIDC_CLIENT_SECRET": CLIENT_SECRET,
            "no_proxy": "127.0.0.1",
        }

    def id_token(self):
        return self.person

    def userinfo(self):
        return self.person


class Entra(Provider):
    """Tokens as Microsoft's "ID token claims reference" and "UserInfo endpoint" describe them."""

    def __init__(self):
        super().__init__()
        self.issuer = f"http://127.0.0.1:{self.server_port}/{TENANT}/v2.0"

    @property
    def variables(self):
        return super().variables | {"OIDC_SCOPES": "openid profile email User.Read"}

    def id_token(self):
        claims = self.person | {"tid": TENANT, "oid": object_id(0), "ver": "2.0", "aio": "A" * 200, "rh": "R" * 60}
        if len(claims["groups"]) > 200:
            del claims["groups"]
            source = {"endpoint": f"http://127.0.0.1:{self.server_port}/retired-graph/getMemberObjects"}
            claims |= {"_claim_names": {"groups": "src1"}, "_claim_sources": {"src1": source}}
        return claims

    def userinfo(self):
        return {name: self.person[name] for name in ("sub", "name", "email") if name in self.person}


def object_id(number):
    return f"0000aaaa-11bb-22cc-33dd-{number:012x}"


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
                provider.requests[code := secrets.token_hex()] = query
                self.send_back(query["redirect_uri"], code=code, state=query["state"])
            case "end_session":
                provider.person, provider.sign_out_hint = {}, query.get("id_token_hint")
                self.send_back(query["post_logout_redirect_uri"], state=query["state"])
            case "userinfo":
                self.answer(200, provider.userinfo())

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        if self.path == "/v1.0/me/getMemberObjects":
            self.give_groups(json.loads(body))
        else:
            self.give_tokens(dict(parse_qsl(body)))

    def give_tokens(self, form):
        provider = self.server
        request = provider.requests.pop(form["code"], {})
        proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).decode()
        if form["client_secret"] != CLIENT_SECRET or request.get("code_challenge") != proof.rstrip("="):
            return self.answer(400, {"error": "invalid_grant"})
        claims = {"iss": provider.issuer, "aud": provider.audience, "exp": int(time.time()) + 60}
        claims |= {"nonce": request.get("nonce")} | provider.id_token()
        # The access token is its own list of scopes.
        tokens = {"access_token": request["scope"], "id_token": jwt.encode(claims, provider.key, "HS256")}
        return self.answer(200, tokens)

    def give_groups(self, body):
        """Microsoft Graph's getMemberObjects."""
        if "User.Read" not in self.headers["Authorization"].split():
            return self.answer(403, {"error": {"code": "Authorization_RequestDenied"}})
        assert body.keys() == {"securityEnabledOnly"}
        return self.answer(200, {"value": self.server.person["groups"]})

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
