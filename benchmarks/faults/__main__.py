"""python -m benchmarks.faults: cause faults in a seeded order, and print how long each took to pass."""

import argparse
import os
import random
import signal
import statistics
import subprocess
import sys
from collections import Counter, defaultdict
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.faults import causes
from benchmarks.faults.trial import trial_in

DEPLOYMENTS = {"sqlite": "SQLite and files", "postgres": "Postgres and Redis"}


@contextmanager
def small_disk(folder):
    """A file system to fill, or None for a user who may not mount one."""
    if sys.platform != "linux" or os.geteuid() != 0:
        print("The disk will not be filled: that takes root, on Linux.", file=sys.stderr)
        yield None
        return
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=600m", "tmpfs", folder], check=True)
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def run(deployment, count, seed, only):
    production = deployment == "postgres"
    recoveries, retries = defaultdict(list), Counter()
    with TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o711)  # Postgres may run as another user
        with (
            small_disk(folder / "disk") as disk,
            trial_in(folder, production=production, disk=disk, seed=seed) as trial,
        ):
            kinds = causes.ANYWHERE + causes.IN_PRODUCTION * production + [causes.fill_disk] * bool(disk)
            kinds = [kind for kind in kinds if not only or kind.__name__ in only]
            faults = (kinds * count)[:count]
            random.Random(seed).shuffle(faults)
            for number, fault in enumerate(faults, 1):
                before = trial.staff.retries
                recoveries[fault.__name__].append(seconds := trial.suffer(fault))
                retries[fault.__name__] += trial.staff.retries - before
                print(f"{number}/{count} {fault.__name__}: {seconds:.1f} s", file=sys.stderr)

    staff, citizens = trial.staff, trial.citizens
    print(
        f"\n{DEPLOYMENTS[deployment]}, {count} faults: none lost or doubled of {len(staff.petitions)} petitions,"
    )
    print(f"{len(citizens.reports)} reports by the public form, {len(citizens.subjects)} e-mails,")
    print(f"{len(staff.decisions)} decisions and {len(trial.imported)} imported rows, and no job left running.\n")
    print("| Fault | Times | Requests that failed | Median recovery | Slowest |\n|---|---|---|---|---|")
    for fault, times in sorted(recoveries.items()):
        words = fault.replace("_", " ").capitalize()
        median = statistics.median(times)
        print(f"| {words} | {len(times)} | {retries[fault]} | {median:.1f} s | {max(times):.1f} s |")


parser = argparse.ArgumentParser("python -m benchmarks.faults", description=__doc__)
parser.add_argument("--database", choices=DEPLOYMENTS, help="default: both")
parser.add_argument("--faults", type=int, default=50, help="on each database (default: %(default)s)")
parser.add_argument("--seed", type=int, default=0)
names = [kind.__name__ for kind in causes.ANYWHERE]
parser.add_argument("--only", nargs="+", choices=names, metavar="FAULT", help=f"of: {', '.join(names)}")
options = parser.parse_args()
signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers stop and the disk is unmounted
for deployment in [options.database] if options.database else DEPLOYMENTS:
    run(deployment, options.faults, options.seed, options.only)
