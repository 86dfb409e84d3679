import os
import pty
import random
import sys
import termios

from rich.text import Text

from contractlang.reports import safe_text
from contractlang.reports.page import Page


def test_paragraphs_wrap_as_rich_wraps_them():
    rng = random.Random(1)
    pieces = ["a", "word", "longer-word", "日本語", "é", "🙂", " ", " ", " ", " ", "  ", "\t", "\n"]
    for _ in range(500):
        text, page = "".join(rng.choices(pieces, k=rng.randrange(40))), Page(42)
        # rich carries the spaces after a word that it cut over to the next row, so such a word comes last.
        text += "x" * rng.randrange(100)
        page.add(text, lead="> ", hang="> ")
        expected = [line.plain.rstrip() for line in Text(text).wrap(None, 40, overflow="fold", tab_size=4)]
        assert [line[2:] for line in page.render().splitlines()] == expected, text


def test_a_style_goes_on_over_a_break_and_blank_lines_stay():
    page = Page(40, colour=True)
    page.add("a" * 30, (" red words\there", "bold red"), "\n\nb", lead=("- ", "dim"))
    assert page.render().splitlines() == [
        f"\x1b[2m- \x1b[0m{'a' * 30}\x1b[1;31m red\x1b[0m",
        "  \x1b[1;31mwords    here\x1b[0m",
        "",
        "  b",
    ]


def test_a_page_is_as_wide_as_its_terminal(monkeypatch):
    monkeypatch.delenv("COLUMNS", raising=False)
    screen, device = pty.openpty()
    with os.fdopen(screen), os.fdopen(device, "w") as stream:
        assert Page.suiting(stream).width == 80
        termios.tcsetwinsize(stream, (24, 60))
        assert Page.suiting(stream).width == 60
        monkeypatch.setenv("COLUMNS", "100")
        assert Page.suiting(stream).width == 100


def test_no_unsafe_character_passes_for_printable():
    assert not safe_text._UNSAFE.search("".join(filter(str.isprintable, map(chr, range(sys.maxunicode + 1)))))
