import random

import krippendorff
import pytest

from tests.helpers import cli, write

HEADER = "item,rater,score\n"


def agree(tmp_path, content, *flags):
    return cli("rubric", "agree", write(tmp_path, {"ratings.csv": content}) / "ratings.csv", *flags)


def noisy_ratings(seed, items):
    """Four raters near a true score, with a third of the ratings missing."""
    generator = random.Random(seed)
    truths = [generator.choice([0, 1, 2, 5, 9.5]) for _ in range(items)]
    return [
        [truth + generator.choice([0, 0, 0, 1, -2]) if generator.random() > 0.33 else float("nan") for truth in truths]
        for _ in range(4)
    ]


def as_csv(matrix):
    rows = (f"i{item},r{rater},{score}\n" for rater, row in enumerate(matrix) for item, score in enumerate(row))
    return HEADER + "".join(rows).replace("nan", "")


@pytest.mark.parametrize("level", ["nominal", "ordinal", "interval"])
@pytest.mark.parametrize("seed", range(3))
def test_alpha_matches_the_krippendorff_package(tmp_path, level, seed):
    matrix = noisy_ratings(seed, 20)
    found = agree(tmp_path, as_csv(matrix), "--level", level, "--format", "json").json()
    assert found["alpha"] == pytest.approx(krippendorff.alpha(matrix, level_of_measurement=level), abs=1e-12)
    assert found["interval"][0] < found["alpha"] < found["interval"][1] <= 1


def test_the_interval_narrows_with_more_items_and_ignores_row_order(tmp_path):
    few, many = (agree(tmp_path, as_csv(noisy_ratings(0, n)), "--format", "json").json()["interval"] for n in (15, 150))
    assert many[1] - many[0] < (few[1] - few[0]) / 2
    backwards = HEADER + "\n".join(as_csv(noisy_ratings(0, 15)).splitlines()[:0:-1])
    assert agree(tmp_path, backwards, "--format", "json").json()["interval"] == few


def test_a_spreadsheets_file_and_words_as_categories(tmp_path):
    content = "Rater;Item;Score;Note\r\na;1;good;\r\nb;1;good;\r\na;2;0,5;\r\nb;2;0,50;x\r\na;3;bad;\r\nb;3;NA;\r\n"
    result = agree(tmp_path, content.replace("0,50", "0,5").encode("utf-16"), "--level", "nominal")
    assert "α is 1.000" in result.out
    assert "1 item with only one rating" in result.out


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("", "is empty"),
        (HEADER, "has no rows"),
        ("item,judge,score\n1,a,1\n", "no column `rater`"),
        (HEADER + "1,a,1\n1,b,good\n", "row 2: the score `good` is no number"),
        (HEADER + "1,a,1\n1,b,inf\n", "is no number"),
        (HEADER + "1,a,1\n1,a,2\n", "row 2: `a` has already given `1` another score"),
        (HEADER + "1,a,1\n,b,2\n", "row 2: has no `item`"),
        (HEADER + "1,a,1\n2,b,2\n", "no item has scores from two raters"),
        (HEADER + "1,a,1\n1,b,1.0\n", "undefined"),
    ],
)
def test_unusable_ratings_are_named(tmp_path, content, fault):
    result = agree(tmp_path, content)
    assert result.code == 2
    assert "ratings.csv" in result.err
    assert fault in result.err
