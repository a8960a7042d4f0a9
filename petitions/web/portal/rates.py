"""How often a visitor does something. Counts stay in the process's memory, so no address is ever stored."""

import hmac
import ipaddress
import secrets
import threading
import time
from collections import OrderedDict

from django.conf import settings
from django.http import HttpRequest

MAX_KEYS = 100_000
_SALT = secrets.token_bytes(16)


class Recent[Value]:
    """A mapping that forgets its oldest keys, so that a flood cannot fill the memory."""

    def __init__(self) -> None:
        self.values: OrderedDict[str, Value] = OrderedDict()
        self.lock = threading.Lock()

    def put(self, key: str, value: Value) -> None:
        """For a caller who holds the lock."""
        self.values[key] = value
        self.values.move_to_end(key)
        if len(self.values) > MAX_KEYS:
            self.values.popitem(last=False)


class Rate(Recent[float]):
    """A leaky bucket for each key: it holds `count`, and empties in `seconds`. It overfills up to `most` times."""

    def __init__(self, count: int, *, seconds: float, most: int = 2) -> None:
        super().__init__()  # each value is the time at which that bucket will be empty
        self.count, self.seconds, self.most = count, seconds, most

    def add(self, key: str = "") -> None:
        with self.lock:
            backlog = self._backlog(key) + self.seconds / self.count
            self.put(key, time.time() + min(backlog, self.most * self.seconds))

    def load(self, key: str = "") -> float:
        """How full the bucket would be with one more. Above 1, the rate is exceeded."""
        return round(self._backlog(key) / self.seconds + 1 / self.count, 6)

    def _backlog(self, key: str) -> float:
        return max(0, self.values.get(key, 0) - time.time())


def client_of(request: HttpRequest) -> str:
    """A key for the visitor's address. An IPv6 subscriber has a whole /64, so that counts as one."""
    named = request.headers.get(settings.TRIAGEM_PROXY_HEADER, "") if settings.TRIAGEM_PROXY_HEADER else ""
    # Our proxy adds the last entry. The visitor may have written those before it.
    network = _network(named.rpartition(",")[2].strip()) or _network(request.META.get("REMOTE_ADDR", ""))
    return hmac.digest(_SALT, network, "sha256")[:12].hex()


def _network(text: str) -> bytes:
    if text.startswith("[") or text.count(":") == 1:  # with a port, as Azure and IIS write it
        text = text.partition("]")[0][1:] if text.startswith("[") else text.partition(":")[0]
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return b""
    return (getattr(address, "ipv4_mapped", None) or address).packed[:8]
