import random
from itertools import combinations
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from contractlang.stats.intervals import Share, mean_difference, pass_k, rate_difference, runs_to_reach, wilson

shares = st.integers(1, 7).flatmap(lambda trials: st.builds(Share, st.integers(0, trials), st.just(trials)))


def test_wilson_gives_the_textbook_values():
    assert wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=5e-5)
    assert wilson(0, 20) == (0, pytest.approx(0.1611, abs=5e-5))
    assert wilson(20, 20) == (pytest.approx(0.8389, abs=5e-5), 1)


@given(st.lists(shares, min_size=1, max_size=4))
def test_pass_k_is_the_share_of_draws_that_are_all_accepted(tasks):
    def by_counting(task, k):
        return fmean(max(draw) < task.accepted for draw in combinations(range(task.trials), k))

    reach = min(task.trials for task in tasks)
    assert pass_k(tasks) == pytest.approx([fmean(by_counting(task, k + 1) for task in tasks) for k in range(reach)])


@given(shares, st.sampled_from([0.3, 0.5, 0.9, 0.95]))
def test_the_runs_to_reach_a_bound_are_the_fewest(share, bound):
    enough = (more for more in range(1000) if wilson(share.accepted + more, share.trials + more)[0] >= bound)
    assert runs_to_reach(bound, share, 1) == next(enough)


def test_no_number_of_runs_reaches_a_bound_at_or_above_their_rate():
    assert runs_to_reach(0.95, Share(10, 10), 1) == 63
    assert runs_to_reach(0.9, Share(9, 10), 0.9) is None


def test_a_gain_is_not_fooled_by_which_tasks_were_delegated():
    easy, hard = (Share(18, 20), Share(9, 10)), (Share(1, 10), Share(4, 40))
    assert rate_difference([easy, hard]).estimate == pytest.approx(0)
    assert mean_difference([([10, 10, 10], [12]), ([100], [102, 102, 102])]).estimate == pytest.approx(-2)


def test_unanimous_runs_still_leave_a_wide_interval():
    low, high = rate_difference([(Share(2, 2), Share(2, 2))]).interval
    assert low < -0.5 < 0.5 < high
    assert rate_difference([(Share(1, 1), Share(0, 1))]).interval[0] < 0


def test_one_run_on_a_side_gives_no_interval_for_time():
    assert mean_difference([([5], [1, 2, 3])]) == (3, None)


def test_the_intervals_of_a_gain_cover_the_truth():
    chance, trials = random.Random(1), 200
    rates = times = 0
    for _ in range(trials):
        tasks = [(chance.uniform(0.1, 0.8), chance.randint(1, 3), chance.randint(1, 3)) for _ in range(6)]
        drawn = [
            [Share(sum(chance.random() < rate for _ in range(size)), size) for rate, size in ((p + 0.15, m), (p, n))]
            for p, m, n in tasks
        ]
        low, high = rate_difference([tuple(pair) for pair in drawn]).interval
        rates += low <= 0.15 <= high
        timed = [
            ([chance.gauss(100 * p + 7, 30 * p) for _ in range(m)], [chance.gauss(100 * p, 9 * p) for _ in range(n)])
            for p, m, n in tasks
        ]
        low, high = mean_difference(timed).interval
        times += low <= 7 <= high
    assert 0.92 <= rates / trials < 1
    assert 0.92 <= times / trials < 1
