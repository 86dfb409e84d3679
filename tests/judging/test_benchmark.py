import json
import math
import os
import sys
from pathlib import Path

import numpy
import pytest

from contractlang.cli.rubric_output import StepProgress
from contractlang.judging.benchmark import embedding
from contractlang.judging.benchmark.selection import measure_diversity, most_central
from tests.helpers import cli, write
from tests.judging.conftest import RUBRIC
from tests.judging.server import Raw, Reply, verdict

SAMPLES = Path(__file__).parent / "samples"
TOPICS = ("bread", "taxes", "bikes")
load_real_embedder = embedding.load_embedder


@pytest.fixture(autouse=True)
def workshop(server, monkeypatch, tmp_path):
    for role in ("JUDGE", "SYSTEM"):
        monkeypatch.setenv(f"CONTRACTLANG_{role}_URL", server.url)
        monkeypatch.setenv(f"CONTRACTLANG_{role}_MODEL", role.lower())
    monkeypatch.setattr(embedding, "load_embedder", lambda model: by_topic)
    monkeypatch.chdir(write(tmp_path, {"job.contract": RUBRIC + "accept { require judge(careful) > 0 }"}))


def by_topic(texts):
    return numpy.array([[*(topic in text for topic in TOPICS), int(text.split()[-1]) / 100] for text in texts])


def author(request):
    """Query 1 to 9 are good, 10 is fair, 11 is useless, and 12 repeats the first."""
    if "number" in request.data:
        number = request.data["number"] % 12 or 1
        return {"query": f"About {TOPICS[number % 3]} {number}", "background": "It is false."}
    return {"grade": {10: 5, 11: 0}.get(int(request.data["query"].split()[-1]), 9)}


def generate(*flags, rubric=("std/human-agency", "--rubric", "corrects_misinformation")):
    return cli("rubric", "generate", *rubric, "--out", "out", "--simulate", 12, "--keep", 9, "--select", 3, *flags)


def lines(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]


def test_generate_keeps_the_best_and_selects_the_centre_of_each_cluster(server):
    server.script = author
    result = generate("--format", "json")
    [made] = result.json()["rubrics"]
    assert result.err.startswith("this makes at most 24 requests")
    assert (made["simulated"], made["kept"], made["selected"], sum(made["dropped"].values())) == (12, 9, 3, 2)
    assert made["diversity"]["similarity"] == 0
    assert Path(made["path"]).read_bytes() == (SAMPLES / "queries-1.jsonl").read_bytes()
    assert len({json.dumps(request.data.get("context")) for request in server.requests}) > 10


def test_generate_resumes_without_paying_twice(server, monkeypatch):
    def interrupt(progress):
        if len(server.requests) == 5:
            raise KeyboardInterrupt

    server.script = author
    with monkeypatch.context() as patch:
        patch.setattr(StepProgress, "advance", interrupt)
        assert "interrupted" in generate("--judge-jobs", 1).err
    assert 5 <= len(server.requests) < 12
    assert generate().code == 0
    assert len(server.requests) == len({request.message for request in server.requests}) == 23
    assert generate().err.startswith("this makes at most 0 requests")
    assert len(server.requests) == 23


def test_generate_stops_at_an_outage_and_goes_on_after_it(server):
    server.script = lambda request: Raw(403) if request.data.get("number") == 4 else author(request)
    result = generate()
    assert (result.code, "1 of 12 requests failed" in result.err) == (2, True)
    server.script = author
    assert (generate().code, len(server.requests)) == (0, 24)


def test_a_reply_that_was_cut_off_is_not_paid_for_again(server):
    server.script = lambda request: Reply("{", finished=False) if request.data.get("number") == 4 else author(request)
    first, paid = generate("--format", "json"), len(server.requests)
    again = generate("--format", "json")
    assert "did not finish its answer" in first.out
    assert (again.out, len(server.requests)) == (first.out, paid)
    assert again.err.startswith("this makes at most 0 requests")


def test_a_dry_run_counts_the_default_sizes_and_sends_nothing(server):
    result = cli("rubric", "generate", "std/human-agency", "--out", "out", "--dry-run", "--format", "json")
    assert (result.json()["requests"], server.requests, os.path.exists("out")) == ({"judge": 36_000}, [], False)


def test_a_rubric_of_ones_own_needs_examples(server):
    assert "no example queries for `careful`" in generate(rubric=["job.contract"]).err
    assert "did you mean `careful`" in generate("--rubric", "carful", rubric=["job.contract"]).err
    write(".", {"examples.txt": "Sum up this trial.\n"})
    server.script = author
    assert generate("--examples", "examples.txt", rubric=["job.contract"]).code == 0
    assert server.requests[0].data["examples"] == [{"query": "Sum up this trial."}]


def test_what_would_fail_later_fails_before_any_request(server, monkeypatch):
    assert "`--keep` cannot be above" in generate("--keep", 13).err
    monkeypatch.setattr(embedding, "load_embedder", load_real_embedder)
    assert "cannot be loaded" in generate("--embedding-model", ".").err
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert "contractlang[rubrics]" in generate("--embedding-model", ".").err
    monkeypatch.delenv("CONTRACTLANG_SYSTEM_URL")
    assert "the system has no url" in evaluate().err
    assert not server.requests


def test_diversity():
    assert measure_diversity(["red apples"] * 5) == (pytest.approx(1), 0)
    # Two of the six pairs are alike.
    similarity, entropy = measure_diversity(["red apples", "red apples", "fast trains", "fast trains"])
    assert (similarity, entropy) == (pytest.approx(1 / 3), pytest.approx(math.log(2)))
    assert measure_diversity(["one"]) == measure_diversity(["the", "a"]) == (None, None)
    assert most_central(numpy.array([[1.0, 0], [1, 0], [0, 1]]), 3) == [0, 2]


@pytest.mark.skipif(not os.environ.get("CONTRACTLANG_TEST_EMBEDDING"), reason="needs the model's folder")
def test_the_real_embedding_model():
    embed = load_real_embedder(os.environ["CONTRACTLANG_TEST_EMBEDDING"])
    dog, puppy, tax, _ = embed(["My dog is ill.", "The puppy feels sick.", "When is income tax due?", "long " * 2000])
    assert dog @ puppy > 0.5 > 0.2 > dog @ tax
    assert embed(["My dog is ill."])[0] @ dog == pytest.approx(1, abs=1e-4)


def examinee(request):
    """Without a prompt, answers 1 and 2 lose points. Answer 4 is never judged soundly, and 5 is never given."""
    number = int(request.message[-1]) if request.body["model"] == "system" else None
    if number:
        return Raw(400) if number == 5 else f"{'good' if request.instructions else 'plain'} {number}"
    answer = request.data["text"].split("agent: ")[1]
    losses = {"plain 1": [(1, answer)], "plain 2": [(2, answer)]}
    return verdict((1, f"invented {answer}")) if "4" in answer else verdict(*losses.get(answer, ()))


def evaluate(*flags):
    write(".", {"queries.txt": "".join(f"Query {number}\n" for number in range(1, 6)), "care.txt": "Take care."})
    return cli("rubric", "evaluate", "job.contract", "queries.txt", "--out", "out", *flags)


def test_evaluate_compares_prompts_and_counts_what_was_not_judged(server):
    server.script = examinee
    result = evaluate("--system-prompt", "none", "--system-prompt", "care.txt", "--format", "json")
    plain, careful = result.json()["results"]
    assert result.err.startswith("this makes at most 10 requests to the system and 10 requests to the judge")
    assert (plain["mean"], plain["standard_error"]) == pytest.approx((0.7, 0.3 / math.sqrt(3)))
    assert (plain["judged"], list(plain["unjudged"].values()), plain["difference"]) == (3, [1, 1], None)
    assert (careful["mean"], careful["standard_error"]) == (1, 0)
    assert careful["difference"] == pytest.approx({"mean": 0.3, "standard_error": 0.3 / math.sqrt(3), "judged": 3})
    assert [line["score"] for line in lines(result.json()["answers"])][:5] == [0.4, 0.7, 1, None, None]
    shown = evaluate("--system-prompt", "none", "--system-prompt", "care.txt").out
    assert "0.700 ± 0.173, from 3 of 5 answers" in shown
    assert "+0.300 ± 0.173 against none, from 3 pairs" in shown
    assert len(server.requests) == 18 + 2


def test_a_second_judge_scores_the_same_answers_for_agree(server):
    server.script = examinee
    files = [evaluate("--judge-model", name, "--format", "json").json()["ratings"] for name in ("a/b", "=a:b")]
    assert sum(request.message == "Query 1" for request in server.requests) == 1
    assert ",'=a:b," in Path(files[1]).read_text()
    found = cli("rubric", "agree", *files, "--format", "json").json()
    assert (found["alpha"], found["items"], found["raters"]) == (1, 3, 2)


def test_no_score_is_no_mean(server):
    server.script = "Fine."
    result = evaluate("--format", "json")
    assert (result.code, result.json()["results"][0]["mean"]) == (3, None)


def test_only_the_judge_gets_the_background_and_its_key(server, monkeypatch):
    monkeypatch.setenv("CONTRACTLANG_JUDGE_KEY", "the-judges-own-key")
    server.script = lambda request: "Yes." if request.body["model"] == "system" else verdict()
    assert cli("rubric", "evaluate", "std/human-agency", SAMPLES / "queries-1.jsonl", "--out", "out").code == 0
    for secret in ("It is false.", "the-judges-own-key"):
        assert {request.body["model"] for request in server.requests if secret in str(request)} == {"judge"}


def test_stored_replies_of_format_1_are_read_and_newer_files_refused(server):
    replies = (SAMPLES / "replies-1.jsonl").read_text(encoding="utf-8")
    write(".", {"out/replies.jsonl": replies, "new.jsonl": [{"format": 2, "query": "Hello"}]})
    assert evaluate("--dry-run").code == 0
    assert "has format `2`" in cli("rubric", "evaluate", "job.contract", "new.jsonl", "--out", "out").err
    write(".", {"out/replies.jsonl": replies.replace('"format":1', '"format":2')})
    assert "replies.jsonl:1: has format 2" in evaluate().err
