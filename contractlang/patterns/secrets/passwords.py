"""Secrets that their place gives away: in an address, an option, a header or a variable."""

import re
from collections.abc import Iterator

from contractlang.patterns.secrets.tokens import STAND_IN_MARK, Secret, is_placeholder

_PASSWORD = r"pass(?:word|wd|phrase)|[_-]pass|_pwd"
_NAME = (
    rf"(?:{_PASSWORD}|secret|token|(?:api|access|account|private|secret|signing|encryption)[_-]?key|credentials?"
    r"|_auth)(?:_base|[_-]?hash)?"
)
NAME_HINTS = ("pass", "_pwd", "secret", "token", "key", "credential", "_auth")
# Neither form of a value reaches into the syntax around it, be that the shell's, JSON's or XML's.
_BARE = r"""(?P<bare>(?:(?!\$[({])[^\s"'`\\()\[\]{}<>,;&|])++)(?![(\[])"""
_QUOTED = r"""(?P<quote>\\*"|')(?P<quoted>(?![\s,;&|)\]}>])(?:(?!(?P=quote)|\$\(|`)[^\n]){1,1000}+)(?P=quote)"""
_VALUE = f"(?:{_QUOTED}|{_BARE})"
_IN_A_COMMAND = r"\b[^\n;|&]{0,500}?[ \t]"
_USER_AND_PASSWORD = r"""["']?[^\s:"']*:(?P<bare>(?:(?!\$\(|&&)[^\s"'`\\;|<>])++)"""
_OPTION_VALUE = rf"(?!-){_VALUE}"
_SQL_ROLE = r"(?:with|encrypted|login|(?:alter|create) (?:user|role) \S{1,100})"
_TAKES_ONE = r"[^\n;|&]{0,500}--(?:password-stdin|with-token)"
# As Kubernetes and many pipelines write a variable: its name on one line, and its value on the next.
_NAME_THEN_VALUE = rf"""name["']?:[ ]?["']?[\w.-]{{0,60}}?(?i:{_NAME})["']?,?\s{{1,80}}["']?value["']?:[ ]?{_VALUE}"""

# What a line must hold, in lower case, for the pattern to be worth a try, and the pattern.
_PLACES = (
    (NAME_HINTS, rf"""(?i:(?P<name>{_NAME}))(?P<sign>\\*["']?\]?[ \t]{{0,20}}(?::=|=>|:|=)[ \t]{{0,20}}){_VALUE}"""),
    (NAME_HINTS, rf"(?i:(?:(?<![\w-])--?[\w-]{{0,40}}?|\b\w{{1,20}}_secret_){_NAME})[ ]{_OPTION_VALUE}"),
    (("://",), r"""://[^\s/:@"'\\]{0,100}:(?P<bare>[^\s/"'`\\<>#?,;|]{1,300})@"""),
    (("sig=", "signature=", "key="), rf"(?i:[?&](?:[\w-]{{0,20}}signature|sig|key)=){_BARE}"),
    (("authorization",), rf"""(?i:authorization\\*["']?:[ ]?\\*["']?(?:basic|bearer|token)[ ]){_BARE}"""),
    (("bearer ",), rf"(?i:bearer)(?P<sign>[ ]){_BARE}"),
    (("cookie:",), r"""(?i:cookie):[ ]?[\w.-]+=(?P<bare>[^\s"'`\\;]+(?:;[ ][\w.-]+=[^\s"'`\\;]+)*)"""),
    (("eyj",), r"(?P<bare>eyJ(?<![\w-]eyJ)[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{16,})"),
    (("mysql", "mariadb"), rf"(?:mysql[a-z]*|mariadb(?:-dump)?)(?=[ ]){_IN_A_COMMAND}-p{_VALUE}"),
    (("sshpass",), rf"sshpass -p[ ]?{_VALUE}"),
    ((" login", "mongo"), rf"(?:(?:docker|podman|az|oc) login|mongo[a-z]*(?=[ ])){_IN_A_COMMAND}-p[ ]{_OPTION_VALUE}"),
    (("redis-cli",), rf"redis-cli{_IN_A_COMMAND}-a[ ]{_OPTION_VALUE}"),
    (("sqlcmd",), rf"sqlcmd{_IN_A_COMMAND}-P[ ]?{_OPTION_VALUE}"),
    (("curl",), rf"curl{_IN_A_COMMAND}(?:-[a-zA-Z]*[uU]|--(?:proxy-)?user)[ =]?{_USER_AND_PASSWORD}"),
    (("machine ",), rf"machine \S+\s+login \S+\s+password {_BARE}"),
    (("password", "identified"), rf"(?i:(?:identified by|{_SQL_ROLE} password)[ ])(?=['\"]){_VALUE}"),
    (("config set",), rf"(?i:config set \S{{0,200}}?{_NAME})[ ]{_OPTION_VALUE}"),
    ((" pass:",), rf"-(?:pass|passin|passout|password) pass:{_BARE}"),
    ((";pwd=", "; pwd="), rf";[ ]?(?:Pwd|pwd|PWD(?!=/))={_BARE}"),
    (("secret set",), rf"gh secret set{_IN_A_COMMAND}(?:-b|--body)[ =]{_OPTION_VALUE}"),
    (
        (" -a ", " --auth"),
        rf"\b(?:https?|xh)(?=[ ]){_IN_A_COMMAND}(?:-a|--auth)[ =]{_USER_AND_PASSWORD}",
    ),
    (("-stdin", "--with-token"), rf"(?:echo|printf)(?: -n| ['\"]?%s['\"]?)?[ ]{_OPTION_VALUE}(?=[ ]?\|{_TAKES_ONE})"),
    (("://",), r"https?://(?P<bare>(?=[\w-]*\d)[\w-]{16,300})@"),
    (("</",), rf"""<[\w:.-]{{0,40}}?(?i:{_NAME})>(?P<bare>(?=[^<]*\d)[^\s<>"'`\\]{{1,300}})</"""),
)
PASSWORD_HINTS = frozenset(hint for hints, _ in _PLACES for hint in hints)
# A variable, a template's blank, a path or a mask.
_REFERENCE = r"\$(?:\w+|[A-Z_({].*)?|%\w+%?|[<{\[].*|(?:\.{0,2}|~)/[a-z._][\w./-]*|\.[\w.-]*|[=*].*"
_NO_SECRET = (
    r"(?i)\d{1,5}|[\d.]+:[\d:]+|true|false|yes|no|on|off|none|null|nil|undefined|required|optional|str|string|text|bytes|bool|int"
    r"|password|secret|token"
)


def passwords_in(text: str) -> Iterator[Secret]:
    lowered = text.replace("İ", "I").lower()  # That letter alone would change the length.
    held = set(filter(lowered.__contains__, PASSWORD_HINTS))
    for hints, pattern in _PLACES if held else ():
        for start, end in () if held.isdisjoint(hints) else _lines_with(held.intersection(hints), lowered):
            for found in re.compile(pattern, re.ASCII).finditer(text, start, end):
                form = "bare" if found["bare"] else "quoted"
                if may_be_secret(found[form]) and not _is_code_or_prose(found):
                    yield Secret(*found.span(form))
    for found in re.finditer(_NAME_THEN_VALUE, text, re.ASCII) if "value:" in text or 'value":' in text else ():
        if may_be_secret(found[form := "bare" if found["bare"] else "quoted"]):
            yield Secret(*found.span(form))


def may_be_secret(value: str) -> bool:
    return not (re.fullmatch(_NO_SECRET, value) or re.fullmatch(_REFERENCE, value) or is_placeholder(value))


def is_credential_name(name: str) -> bool:
    is_worth_a_try = not name.isascii() or any(map(name.lower().__contains__, NAME_HINTS))
    return is_worth_a_try and re.search(rf"(?i){_NAME}\Z", name) is not None


def is_secret_field(name: str, value: object) -> bool:
    """A column named `token` may hold words, and one named `password` holds passwords."""
    if not (isinstance(value, str) and value and is_credential_name(name) and may_be_secret(value)):
        return False
    return re.fullmatch(r"[\d.-]+" if re.search(f"(?i){_PASSWORD}", name) else r"[\d.-]+|\D{1,19}", value) is None


def _lines_with(hints: set[str], text: str) -> list[tuple[int, int]]:
    lines = set()
    for hint in hints:
        end = 0
        while (place := text.find(hint, end)) >= 0:
            end = text.find("\n", place) + 1 or len(text)
            lines.add((text.rfind("\n", 0, place) + 1, end))
    return sorted(lines)


def _is_code_or_prose(found: re.Match[str]) -> bool:
    """As in `token = lexer.peeked` and "invalid token: expired". Only a password may be a plain word there."""
    value, sign, text = found["bare"], found.groupdict().get("sign"), found.string
    if (
        sign
        and sign[0] in "\"'"
        and not re.search(r"""["'][\w.-]*\Z""", text[max(found.start() - 80, 0) : found.start()])
    ):
        return True  # The name is only the last word of a quoted sentence.
    if not sign or not value or value.startswith(STAND_IN_MARK):
        return False
    following = text[found.end() : found.end() + 1]
    if sign == "=":
        return following in (",", ")") and re.fullmatch(r"[a-z_.]+|[A-Z_]+", value) is not None
    if re.fullmatch(r"[\d.+-]+|[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+", value):
        return True
    is_word = len(value) < 6 or re.fullmatch(r"[A-Za-z_.:-]{1,19}|[a-z_]+|[A-Z_]+", value)
    is_setting = sign.startswith(":") and following in ("", "\r", "\n")
    return bool(is_word) and not (is_setting and re.fullmatch(f"(?i){_PASSWORD}", found["name"]))
