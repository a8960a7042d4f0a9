import os
import sys
import time

import pytest

from petitions.lib.errors import Refusal
from petitions.lib.isolation import OverLimit, run_isolated
from petitions.lib.limits import MEGABYTE, require_size


def test_the_function_runs_in_another_process_and_refuses_in_the_callers_language():
    assert run_isolated(os.getppid, seconds=60, megabytes=200) == os.getpid()
    with pytest.raises(Refusal, match="limite de 1 MB"):
        run_isolated(require_size, 2 * MEGABYTE, MEGABYTE, seconds=60, megabytes=200)


def test_it_is_stopped_when_its_time_is_up():
    with pytest.raises(OverLimit, match="1 segundos"):
        run_isolated(time.sleep, 600, seconds=1, megabytes=200)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits memory")
def test_it_is_stopped_when_it_asks_for_too_much_memory():
    with pytest.raises(OverLimit, match="200 MB"):
        run_isolated(bytearray, 300 * MEGABYTE, seconds=60, megabytes=200)
