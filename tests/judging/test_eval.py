from tests.helpers import cli, write
from tests.judging.conftest import RUBRIC, TALK
from tests.judging.server import verdict


def test_eval_takes_the_options_that_it_asks_for(tmp_path, server):
    clause = 'accept { require judge(careful, "Another text.") > 0.5 }'
    write(tmp_path, {"job.contract": RUBRIC + clause, "run/events.jsonl": TALK, "end/a.txt": "a"})

    def value(expression, *options):
        return cli("eval", tmp_path / "job.contract", expression, tmp_path / "run", *options)

    assert "`--judge-url`" in value("judge(careful)").err
    server.script = verdict((2, "certain"))
    assert value("judge(careful)", "--judge-url", server.url, "--judge-model", "tiny").json() == 0.7
    assert (value("judge(careful)").json(), len(server.requests)) == (0.7, 1)
    assert "`--after`" in value('exists("a.txt")').err
    assert value('exists("a.txt")', "--after", tmp_path / "end").json() is True
