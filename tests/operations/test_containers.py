"""The Compose file's commands as plain processes, which share Postgres and Redis and no folder."""

from contextlib import ExitStack

import pytest
import yaml

from benchmarks.faults import causes
from benchmarks.faults.citizens import Citizens
from benchmarks.faults.staff import HIRE, Staff
from benchmarks.faults.trial import Trial
from tests.installation import ROOT
from tests.servers import wait_for

SERVICES = yaml.safe_load((ROOT / "docker/compose.yaml").read_text())["services"]


@pytest.mark.slow
def test_workers_share_no_folder_and_outlast_postgres_and_redis(new_installation, tmp_path, postgres, redis):
    variables = {
        "DATABASE_URL": postgres.new_database(),
        "CELERY_BROKER_URL": redis.url,
        "SECRET_KEY": "the same in every process, and long enough",
    }
    with ExitStack() as running:
        machines = {
            name: running.enter_context(new_installation(tmp_path / name, **variables))
            for name, service in SERVICES.items()
            if service["image"] == "triagem"
        }
        web = machines["web"]
        # All at once on an empty database, so that they compete to migrate it.
        for name, machine in machines.items():
            on_loopback = ["--host", "127.0.0.1", "--port", web.port] if machine is web else []
            machine.spawn(*SERVICES[name]["command"].split(), *on_loopback)
        wait_for(web.is_healthy, "/healthz", 120)
        assert "/primeiro-acesso/" in web.log

        web.shell(HIRE)
        staff = Staff(web.url, seed=0)
        nobody = Citizens(web.url, None, staff.new_text)  # never started, as the channels are off here
        trial = Trial(web, staff, nobody, disk=None, postgres=postgres, redis=redis)
        wait_for(staff.clerk.gets_suggestions, "a model trained on another machine", 180)
        with staff:
            trial.suffer(causes.crash_redis)
            trial.suffer(causes.crash_postgres)
        trial.check_records()

        assert all(machine.processes[0].poll() is None for machine in machines.values())
        assert list(machines["live"].home.glob("models/v1/*"))
        assert not (web.home / "models").exists()
