import psutil

from contractlang.stats.collecting import collect
from contractlang.stats.executors import Cores
from contractlang.stats.finding import find_runs
from tests.stats.batches import job_for, mishap, write_runs


def test_results_do_not_depend_on_the_number_of_cores(tmp_path):
    contract, runs = write_runs(tmp_path, "arux" * 20)
    paths, done = find_runs([runs]).paths, []
    alone = collect(job_for(contract), paths, Cores(1), on_progress=done.append)
    assert alone == collect(job_for(contract), paths, Cores(3))
    assert [sample.run for sample in alone] == paths
    assert sum(done) == 80


def test_a_run_that_harms_its_worker_costs_only_itself(tmp_path):
    for task in ("buggy", "dies", "fine", "flaky", "greedy", "hangs", "noisy"):
        contract, runs = write_runs(tmp_path, "a", task=task)
    children = set(psutil.Process().children())
    samples = collect(job_for(contract, check=mishap), find_runs([runs]).paths, Cores(2), time_limit=5)
    assert {sample.task: sample.error or sample.verdict for sample in samples} == {
        "buggy": "internal error: KeyError: 'oops'",
        "dies": "its worker died twice on it, perhaps for want of memory",
        "fine": "accepted",
        "flaky": "accepted",
        "greedy": "is too large for the memory limit",
        "hangs": "was not judged in time; `--timeout` allows more",
        "noisy": "accepted",
    }
    assert {sample.system for sample in samples} == {"agent"}
    assert set(psutil.Process().children()) <= children
