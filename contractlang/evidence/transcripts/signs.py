"""What data of an unknown shape looks like: a call, or the report of a failure."""

import re
from typing import Any

from contractlang.evidence.transcripts.decoding import object_in
from contractlang.patterns.deferred import deferred

_OPENS_LIKE_AN_ERROR = deferred(
    r"""\W{0,4}(?:\w*(?:error|exception)\b(?!"\s*:\s*(?:null|false|""))|traceback|fatal\b|fail(?:ed|ure)\b|invalid\b
    |(?:cannot|can't|could\ not|couldn't|unable\ to|ran\ into|no\ such|not\ found|permission\ denied|aborted)\b
    |an\ error\b|(?:success|ok)"\s*:\s*false|status"\s*:\s*"(?:error|fail))""",
    re.IGNORECASE | re.VERBOSE,
)
_CALL_TYPE = deferred(r"(?i:tool.?(?:use|call|result|re[qs]|invoc|exec)|(?:\b|_)call|command)|Call|ActionEvent")
_CALL_KEY = deferred(
    r"(?:tool|function)_?(?:name|use|calls?|(?:use|call)_?id)?|call_?id|command|cmd|action|observation"
)
_FAILURE = deferred(
    r"""(?<![\w/.-])(?<!\bno\ )(?<!\b0\ )(?<!without\ )
    (?:fail(?:s|ed|ure)?|errors?|exception|declined|denied|rejected|refused|forbidden|unauthori[sz]ed|unsuccessful
    |insufficient|invalid|unavailable|timed\ out|exceeded|cannot|can't|could\ ?n[o']t|unable\ to|went\ wrong
    |(?:not|n't)\ (?:been\ )?(?:found|allowed|permitted|authori[sz]ed|successful|possible|processed|completed|exist))
    (?![\w/-]|\.\w|\W{1,4}(?:0|none|null|false)\b|\W{1,4}\[\])""",
    re.IGNORECASE | re.VERBOSE,
)
_BAD_HTTP_STATUS = deferred(
    r"\W*(?:(?:HTTP(?:/[\d.]+)?|status(?:.code)?)\W+[45]\d\d\b|[45]\d\d\W+(?:Bad|Unauth|Forbid|Not|Too|Conflict|Unproc"
    r"|Internal|Service|Gateway|Client|Server|Payment))",
    re.IGNORECASE,
)
_OPENING_CHARACTERS = 120


def holds_a_call(value: Any) -> bool:
    if not isinstance(value, dict):
        return isinstance(value, list) and any(map(holds_a_call, value))
    return bool(
        any(_CALL_TYPE.search(str(value.get(key, ""))) for key in ("type", "kind", "event"))
        or ("name" in value and value.keys() & {"input", "arguments", "args", "parameters"})
        or any((inner and _CALL_KEY.fullmatch(key.lower())) or holds_a_call(inner) for key, inner in value.items())
    )


def reports_a_failure(output: str, kind: str) -> bool:
    """What a tool of a known kind gives back is mostly content, which may be about any failure."""
    if _OPENS_LIKE_AN_ERROR.match(output) or (kind in ("web", "other") and _BAD_HTTP_STATUS.match(output)):
        return True
    if kind != "other":
        return False
    if (fields := object_in(output)) is not None:
        parts = (fields, fields.get("result"), fields.get("response"))
        return any(_has_failed(part) for part in parts)
    opening = output.lstrip()[:_OPENING_CHARACTERS].partition("\n")[0]
    return not opening.startswith('[{"') and "successfully" not in opening and bool(_FAILURE.search(opening))


def _is_marked_failed(fields: dict[str, Any]) -> bool:
    """By the flags and codes that programs commonly use."""
    named = {name.lower().replace("_", ""): value for name, value in fields.items()}
    return (
        any(named.get(name) for name in ("error", "errors", "errormessage", "exception", "iserror"))
        or named.get("failed") is True
        or any(named.get(name) is False for name in ("ok", "success", "succeeded"))
        or any(str(named.get(name) or 0) != "0" for name in ("exitcode", "exitstatus", "returncode"))
    )


def _has_failed(part: Any) -> bool:
    if not isinstance(part, dict):
        return isinstance(part, str) and reports_a_failure(part, "other")
    outcomes = [str(part.get(name)) for name in ("status", "status_code", "statusCode", "code", "outcome", "message")]
    return _is_marked_failed(part) or any(
        re.fullmatch(r"[45]\d\d", text) or reports_a_failure(text, "other") for text in outcomes
    )
