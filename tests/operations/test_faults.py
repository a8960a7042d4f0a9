"""A handful of the faults in benchmarks/faults. Leaving a trial checks that nothing was lost or doubled."""

import pytest

from benchmarks.faults import causes
from benchmarks.faults.trial import trial_in


@pytest.mark.slow
def test_one_machine_recovers_by_itself(new_installation, tmp_path):
    with trial_in(tmp_path, production=False, install=new_installation) as trial:
        for fault in (causes.kill_web_server, causes.damage_model_files, causes.deliver_tasks_again):
            trial.suffer(fault)
        causes.kill_trainer(trial)
    assert "worker live ended with code -9; restarting" in trial.app.log
