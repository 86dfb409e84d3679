import re

import pytest

from contractlang.patterns.regexes import compile_regex
from contractlang.patterns.secrets import TOKEN_PATTERN, mask_secrets

HEADER = "-----BEGIN RSA " + "PRIVATE KEY-----"
TOKENS = ["AKIA" + "A1" * 8, "ghp_" + "a1" * 18, "sk-ant-" + "a-" * 20, "xoxb-" + "12-" + "a" * 20, "hf_" + "a" * 34]


@pytest.mark.parametrize("token", [*TOKENS, HEADER])
def test_both_engines_find_a_token_and_it_is_masked(token):
    text = f"key='{token}' next"
    assert re.search(TOKEN_PATTERN, text)
    assert compile_regex(TOKEN_PATTERN).search(text)
    assert mask_secrets(text) == "key='[secret]' next"


@pytest.mark.parametrize("text", ["task-" + "a" * 40, "hf_hub_download", "-----BEGIN PUBLIC KEY-----"])
def test_look_alikes_are_left_alone(text):
    assert not re.search(TOKEN_PATTERN, text)
    assert mask_secrets(text) == text


@pytest.mark.parametrize("line_break", ["\n", "\\n"])
@pytest.mark.parametrize("footer", ["", "-----END RSA " + "PRIVATE KEY-----"])
def test_the_body_of_a_key_is_masked(line_break, footer):
    assert "QUJD" not in mask_secrets(line_break.join([HEADER, "QUJD" * 16, "QUJD" * 16, footer]))


@pytest.mark.parametrize("colour", ["\x1b[32m", "\x1b[m", "\\u001b[1;31m"])
def test_a_token_after_a_colour_code_is_masked(colour):
    assert mask_secrets(colour + TOKENS[1]) == colour + "[secret]"
