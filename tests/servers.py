"""Throw-away servers, each on a port and in a folder of its own."""

import grp
import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psycopg
import redis


class NotInstalled(Exception):
    pass


def program(name):
    if not (path := shutil.which(name) or shutil.which(name, path="/usr/sbin")):
        raise NotInstalled(f"{name} is not installed")
    return path


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(condition, what, seconds=60):
    """Return the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s for {what}")
        time.sleep(0.1)
    return value


class Server:
    """Runs inside `with`. It can be stopped and started again there, on the same port and data."""

    user = None
    stop_signal = signal.SIGTERM

    def __init__(self, parent=None):
        self.parent = parent
        self.port = free_port()
        self.password = secrets.token_hex()
        self.process = None

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="triagem-server-", dir=self.parent))
        self.prepare()
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)

    def prepare(self):
        pass

    def make_certificate(self):
        """Write the files "certificate" and "key", for 127.0.0.1, and return the path of the first."""
        options = "req -x509 -newkey rsa:2048 -nodes -subj /CN=triagem -addext subjectAltName=IP:127.0.0.1"
        command = ["openssl", *options.split(), "-keyout", "key", "-out", "certificate"]
        subprocess.run(command, check=True, capture_output=True, cwd=self.folder)
        return str(self.folder / "certificate")

    def answers(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        return is_listening(self.port)

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                self.command(), stdout=log, stderr=log, cwd=self.folder, user=self.user
            )
        wait_for(self.answers, type(self).__name__)

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait()


class Postgres(Server):
    stop_signal = signal.SIGQUIT  # as abrupt as a crash: the next start recovers from the log
    user = "postgres" if os.geteuid() == 0 else None  # Postgres refuses to run as root

    def __init__(self, parent=None, *, fsync=False):
        super().__init__(parent)
        self.fsync = fsync
        self.url = f"postgres://triagem:{self.password}@127.0.0.1:{self.port}/postgres"
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        if not (initdb := shutil.which("initdb") or next(reversed(debian), None)):
            raise NotInstalled("PostgreSQL is not installed")
        self.programs = Path(initdb).resolve().parent

    def prepare(self):
        (self.folder / "password").write_text(self.password)
        if self.user:
            shutil.chown(self.folder, self.user)
            shutil.chown(self.folder / "password", self.user)
        locale = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
        options = f"-D data -U triagem --pwfile password -A scram-sha-256 -E UTF8 --locale {locale} --no-sync"
        command = [self.programs / "initdb", *options.split()]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, cwd=self.folder, user=self.user)

    def command(self):
        options = f"-D data -h 127.0.0.1 -p {self.port} -c unix_socket_directories= -c fsync={self.fsync}"
        return [self.programs / "postgres", *options.split()]

    def answers(self):
        try:
            psycopg.connect(self.url).close()
        except psycopg.OperationalError:
            return False
        return True

    def new_database(self, encoding="UTF8"):
        """Return the URL of an empty database."""
        name = f"triagem_{secrets.token_hex(4)}"
        locale = "" if encoding == "UTF8" else "LOCALE 'C'"
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE template0 ENCODING '{encoding}' {locale}")
        return self.url.removesuffix("postgres") + name


class Redis(Server):
    stop_signal = signal.SIGKILL

    def __init__(self):
        super().__init__()
        self.url = f"redis://:{self.password}@127.0.0.1:{self.port}/0"
        if not shutil.which("redis-server"):
            raise NotInstalled("Redis is not installed")

    def command(self):
        options = f"--bind 127.0.0.1 --port {self.port} --requirepass {self.password}"
        return ["redis-server", *options.split(), "--save", ""]

    def answers(self):
        try:
            with redis.Redis.from_url(self.url) as client:
                return client.ping()
        except redis.RedisError:
            return False


class PgBouncer(Server):
    """In transaction mode, handing out its two server connections in turn."""

    stop_signal = signal.SIGKILL
    user = Postgres.user

    def __init__(self, postgres):
        super().__init__()
        self.postgres = postgres
        self.program = program("pgbouncer")

    def prepare(self):
        (self.folder / "users").write_text(f'"triagem" "{self.postgres.password}"\n')
        (self.folder / "ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={self.postgres.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = scram-sha-256\nauth_file = users\n"
            "pool_mode = transaction\ndefault_pool_size = 2\nserver_round_robin = 1\n"
        )
        if self.user:
            for path in (self.folder, *self.folder.iterdir()):
                shutil.chown(path, self.user)

    def command(self):
        return [self.program, "ini"]

    def url_for(self, database_url):
        return database_url.replace(f":{self.postgres.port}/", f":{self.port}/")


class Nginx(Server):
    """Serves HTTPS with a certificate of its own. Give it its `location` block before starting it."""

    location = ""

    def __init__(self):
        super().__init__()
        self.url = f"https://127.0.0.1:{self.port}"
        self.program = program("nginx")

    def prepare(self):
        self.certificate = self.make_certificate()
        folders = " ".join(f"{name}_temp_path .;" for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        (self.folder / "conf").write_text(
            "daemon off; master_process off; pid pid; error_log stderr; events {}"
            f" http {{ access_log off; {folders} server {{ listen 127.0.0.1:{self.port} ssl;"
            f" ssl_certificate certificate; ssl_certificate_key key;\n{self.location}\n}} }}"
        )

    def command(self):
        return [self.program, "-p", self.folder, "-c", "conf", "-e", "stderr"]


class Dovecot(Server):
    """IMAP with STARTTLS on `port`, and with TLS on `tls_port`. Any user name signs in with `password`, which is
    also the OAuth2 token. It has a certificate of its own."""

    def __init__(self):
        super().__init__()
        self.program = program("dovecot")
        self.tls_port = free_port()
        self.password = f"senha-{self.password}"

    def prepare(self):
        self.certificate = self.make_certificate()
        owner = pwd.getpwuid(os.geteuid()) if os.geteuid() else pwd.getpwnam("nobody")  # it refuses to be root
        (self.folder / "mail").mkdir()
        os.chown(self.folder / "mail", owner.pw_uid, owner.pw_gid)
        self.folder.chmod(0o711)
        (self.folder / "conf").write_text(f"""
            base_dir = {self.folder}/run
            state_dir = {self.folder}/run
            log_path = /dev/stderr
            protocols = imap
            listen = 127.0.0.1
            default_login_user = {owner.pw_name}
            default_internal_user = {owner.pw_name}
            default_internal_group = {grp.getgrgid(owner.pw_gid).gr_name}
            first_valid_uid = 1
            ssl_cert = <{self.certificate}
            ssl_key = <{self.folder}/key
            auth_mechanisms = plain xoauth2
            auth_failure_delay = 0
            mail_location = maildir:~
            mail_fsync = never
            passdb {{
              driver = static
              args = password={self.password} nodelay=y
            }}
            userdb {{
              driver = static
              args = uid={owner.pw_uid} gid={owner.pw_gid} home={self.folder}/mail/%u
            }}
            service anvil {{
              chroot =
              unix_listener anvil-auth-penalty {{
                mode = 0
              }}
            }}
            service imap-login {{
              chroot =
              inet_listener imap {{
                port = {self.port}
              }}
              inet_listener imaps {{
                port = {self.tls_port}
              }}
            }}
        """)

    def command(self):
        return [self.program, "-F", "-c", self.folder / "conf"]
