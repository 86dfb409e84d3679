import pytest

from contractlang.evidence.text import Unreadable, decode_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_encodings(encoding):
    assert decode_text("Zoë owes 5 €\r\n".encode(encoding)) == "Zoë owes 5 €\n"


def test_accents_are_composed():
    assert decode_text("Zoe\u0308".encode()) == "Zo\u00eb"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (bytes(range(256)), "a: is binary"),
        (bytes(64), "a: is binary"),
        ("abc".encode("utf-16")[:-1], "cut short"),
        ("Zoë\nKöln\n".encode() + "é".encode("cp1252"), "a:3: mixes UTF-8"),
    ],
)
def test_what_is_not_text(data, message):
    with pytest.raises(Unreadable, match=message):
        decode_text(data, "a")
