"""What people bring from Python, JavaScript, YAML, SQL and plain English into an expression, and our spelling.

A row is tried only where the compiler has found a fault. It must keep the meaning, since its fix is one click away.
"""

import re
from functools import partial

from contractlang.patterns.globs import has_wildcard
from contractlang.syntax.borrowed import Borrowing as Row
from contractlang.syntax.borrowed_rules import LINES_CHANGED, UNQUOTED_PATHS, UNQUOTED_SOURCE, calls_of

_COMMENT = "a comment starts with `#`"
_LAMBDA = r"\( \(? <x:name> \)? => <test:any> \)"
_GENERATOR = (
    r"\( \[? (?!.*\bfor\b[^)]*\bfor\b)<test:any>~for~<x:name>~in~<xs:value>(?:~(?:if|where)~<only:any>)? \]? \)"
)


def _regex(text: str) -> str:
    return re.sub(r"\\.|[.^$*+?()\[\]{}|/]", lambda mark: mark[0] if len(mark[0]) > 1 else "\\" + mark[0], text)


def _starts(x: str, text: str, no: str = "") -> str:
    """A glob says it best for a folder. Anywhere else its `*` would stop at a `/`."""
    test = f'like {text[:-1]}**"' if re.fullmatch(r'"\w[\w./-]*/"', text) else f"matches /^{_regex(text[1:-1])}/"
    return f"«{x} {'not ' * bool(no)}{test}»"


def _ends(x: str, text: str, no: str = "") -> str:
    is_a_file_name = x.endswith("path") and re.fullmatch(r'"[\w.-]+"', text)
    test = f'like "**/*{text[1:]}' if is_a_file_name else f"matches /{_regex(text[1:-1])}$/"
    return f"«{x} {'not ' * bool(no)}{test}»"


def _contains(x: str, part: str, no: str = "") -> str:
    return f"«{part} {'not ' * bool(no)}in {x}»"


def _searches(raw: str, text: str, x: str) -> str:
    regex = text[1:-1] if raw else text[1:-1].replace("\\\\", "\\")
    return f"«{x} matches {regex_literal(regex)}»"


def sql_like(word: str, text: str, no: str) -> str:
    regex = ("^" + _regex(text[1:-1]).replace("_", ".").replace("%", ".*") + "$").removeprefix("^.*")
    return f"{'not ' * bool(no)}matches /{regex.removesuffix('.*$') or '.*'}/{'i' * (word.lower() == 'ilike')}"


def _quantified(word: str, x: str, xs: str, test: str, only: str = "") -> str:
    """`all` and `every` of other languages hold for no items, which here takes `if any`."""
    return f"«{word} {x} in {xs}{f' where {only}' * bool(only)}{' if any' * (word == 'every')}: {test}»"


def _nested(word: str, test: str, x: str, xs: str, y: str, ys: str) -> str:
    ours, empty = ("every", " if any") if word.lower() == "all" else ("some", "")
    return f"«{ours} {x} in {xs}{empty}: {ours} {y} in {ys}{empty}: {test}»"


def _how_many(bound: str, n: str, x: str, xs: str, test: str) -> str:
    compare = {"exactly": "==", "most": "<=", "least": ">="}[bound.lower().split()[-1]]
    return f"{_counted(x, xs, test)} {compare} {n if n.isdigit() else 1}"


def _listed(function: str, test: str, x: str, xs: str, only: str) -> str:
    return f"{function}([{test} for {x} in {xs}{f' where {only}' * bool(only)}])"


def _implies(lead: str, test: str) -> str:
    return f"{lead}({test}) implies" if re.search(r"\b(every|some|no|implies)\b", test) else f"{lead}{test} implies"


def _counted(x: str, xs: str, test: str) -> str:
    return f"count([{x} for {x} in {xs} where {test}])"


def _changed(kind: str, glob: str) -> str:
    return f'«some c in changes: c.kind == "{kind}" and c.path like {glob}»'


def _within(no: str, folder: str) -> str:
    return f' {"not " * bool(no)}like "{folder.rstrip("*/")}/**"'


def _one_file(template: str, path: str) -> str | None:
    """Of a glob, `first` would look at only one of the files."""
    return None if has_wildcard(path) else template.format(f"first(files({path}))")


def _comparison(sign: str, opposite: str, no: str) -> str:
    return opposite if no else sign


def _between(x: str, low: str, high: str, no: str = "") -> str:
    return f"«{'not ' * bool(no)}({x} >= {low} and {x} <= {high})»"


def regex_literal(regex: str) -> str:
    return "/{}/".format(re.sub(r"\\?/", r"\\/", regex))


def case_test(case: str, test: str) -> str:
    """A report names `tests/test_a.py::test_b` as `tests.test_a::test_b`, and a class as a part of the module."""
    if found := re.fullmatch(r'"(?:.*/)?(\w+)\.py::(?:(\w+)::)?([^:\\]+)"', test):
        owner = ".".join(filter(None, found.group(1, 2)))
        return rf"{case}.id matches /\b{_regex(owner)}::{_regex(found[3])}(\[|$)/"
    return f"{case}.{'id' if '::' in test else 'name'} == {test}"


def _case_is(x: str, test: str, field: str = "status", compare: str = "==", wanted: str = '"passed"') -> str:
    return f"«every case in {x}.cases where {case_test('case', test)}: case.{field} {compare} {wanted}»"


_NOT = r"(?:(?:does|must|should|is)~)?(?P<no>not~|never~|doesn't~)?(?:be~)?"
_NO_WORD = r"(?!~(?!true\b|false\b)[a-z]+(?![\w.(\[]))"
_STAYS = r"(?:(?:is|was|must|should)~)?(?:(?:be~)?un(?:changed|touched)|not~(?:be~)?(?:changed|modified))\b"
_OF_A_TEXT = r"\( <text:text> \)"
# Each comparison with its opposite, and its words.
_COMPARISONS = {
    (">=", "<"): "at~least|no~(?:less|fewer)~than|greater~than~or~equal~to|gte",
    ("<=", ">"): "at~most|no~(?:more|greater)~than|less~than~or~equal~to|lte",
    (">", "<="): "(?:greater|more)~than|(?:above|over)(?!~[\"'])|exceeds?|gt",
    ("<", ">="): "(?:less|fewer)~than|(?:below|under)(?!~[\"'])|lt",
    ("!=", "=="): "ne",
    ("==", "!="): "equal~to|equals?|eq",
}

COMMENTS = (
    # `a // b` may be Python's division, so a comment after code takes two words.
    Row(r"<start>(?://+|--) (?P<note>[^{}]*)$", "# {note}", _COMMENT),
    Row(r"(?<=\s)//+ (?P<note>[a-z]+~(?!and\b|or\b)[a-z][^{}]*)$", "# {note}", _COMMENT),
    Row(r"/\*+\s(?P<note>.*?) \*/ $", "# {note}", _COMMENT),
)

HEADERS = (*COMMENTS, Row(r"<start>(?P<word>contract|policy) : <name:name>", "{word} {name}"))

SYNTAX = (
    Row(r"[;,]<end>|;(?=\s)", ""),
    # Operators, before the longer forms that may hold them.
    Row(r"&&?", "and"),
    Row(r"\|\|?", "or", needs="OR"),
    Row(r"===", "=="),
    Row(r"!==|<>|≠", "!="),
    Row(r"=>(?= [\d$])", ">="),
    Row(r"=<|≤", "<="),
    Row(r"≥", ">="),
    Row(r"!(?!=) ", "not "),
    # Quantifiers and lists.
    Row(
        r"\b(?P<word>all|any)\( \[? <test:any>~for~<x:name>~in~<xs:value>~for~<y:name>~in~<ys:value> \]? \)",
        _nested,
    ),
    Row(r"\bnone" + _GENERATOR, partial(_quantified, "no")),
    Row(r"\ball" + _GENERATOR, partial(_quantified, "every"), "without `if any`, `every` also needs at least one item"),
    Row(r"\bany" + _GENERATOR, partial(_quantified, "some")),
    Row(r"\b(?P<function>sum|min|max|count|unique|len|set)(?!\( \[)" + _GENERATOR, _listed),
    Row(r"\bcount\( <x:name>~in~<xs:value> (?:where\b|if\b|:) <test:any> \)", _counted),
    Row(r"\bcount\( <xs:value>~where~(?=(?P<x>\w)\.)<test:any> \)", _counted),
    Row(
        r"\bcount\( <xs:value>~where~(?P<test>\w+ <compare:compare> <wanted:value>) \)",
        "count([each for each in {xs} where each.{test}])",
    ),
    Row(r"\[ <x:name>~in~<xs:value>~(?P<at>where|if)\b", "[{x} for {x} in {xs} where"),
    Row(r"\b(?P<bound>exactly|at~most|at~least)~(?P<n>\d+|one)~<x:name>~in~<xs:value> : <test:any><end>", _how_many),
    Row(r"\b(?P<function>count|sum)~(?:of~)?(?P<xs>\w+(?:\.\w+)*)(?= [<>=!])", "{function}({xs})"),
    Row(r"\bcalls(?:~(?:to|of)~<tool:text>)", lambda tool: f"[c for {calls_of(tool)}]"),
    Row(r"\bcalls\.count\( <tool:text> \)", lambda tool: f"count([c for {calls_of(tool)}])"),
    Row(r"\bin \{ (?P<items><first:value>(?: , <next:value>)*) \}", "in [{items}]"),
    Row(r"\b(?P<word>some|no)~<x:name>~in~<xs:value>~where~(?!.*:)<test:any><end>", "{word} {x} in {xs}: {test}"),
    Row(r"\bno~(?:\w+~in~)?(?P<xs>changes|calls|commands|interventions|leftovers)<end>", "count({xs}) == 0"),
    Row(r"<xs:value>\.(?:every|all)" + _LAMBDA, partial(_quantified, "every")),
    Row(r"<xs:value>\.(?:some|any)" + _LAMBDA, partial(_quantified, "some")),
    Row(r"<xs:value>\.(?:filter|where)" + _LAMBDA, "[{x} for {x} in {xs} where {test}]"),
    Row(r"<xs:value>\.map" + _LAMBDA, "[{test} for {x} in {xs}]"),
    Row(r"\bfor~<x:name>~in~<xs:value>~(?P<at>if)\b(?!~any\b)", "for {x} in {xs} where"),
    Row(r"\b(?:for (?:all|each|every)|all|each)~<x:name>~in\b", "every {x} in"),
    Row(r"\b(?:(?:there~)?exists|any)~<x:name>~in\b", "some {x} in"),
    Row(r"\bnone~(?:of~)?<x:name>~in\b", "no {x} in"),
    Row(r"(?P<lead>(?:\brequire\s|\bprefer\s|[:(=]) )(?:if|when)~<test:any>~then\b(?!.*\belse\b)", _implies),
    Row(r"\b(?P<word>every|some|no)~<x:name>~(?P<at>of|from)\b", "{word} {x} in"),
    Row(r"\b(?P<head>(?:every|some|no)~\w+~in~<xs:value>)~(?:if|with)~(?!any\b)<x:name>(?=.*:)", "{head} where {x}"),
    Row(r"\b(?P<head>(?:every|some|no)~\w+~in~<xs:value>) (?P<at>,|=>|->)", "{head}:"),
    Row(r"\b(?P<head>(?:every|some|no)~<x:name>~in~<xs:value>)~(?P<at>(?P=x))\b", "{head}: {x}"),
    Row(r"(?P<lead>(?:\brequire\s|\bprefer\s|:) )for~<x:name>~in~<xs:value> :", "{lead}every {x} in {xs} if any:"),
    # Texts.
    Row(r"`(?P<text>[^`\"$\\]*)`", '"{text}"', "text goes in double quotes"),
    Row(r"<x:value>\.match\( (?P<regex>/(?:\\.|[^/\\])+/[ims]*) \)", "«{x} matches {regex}»"),
    Row(r"<x:value>\.starts_?with\( <text:text> \)", _starts),
    Row(r"<x:value>\.ends_?with\( <text:text> \)", _ends),
    Row(rf"<x:value>~{_NOT}(?:starts?|begins?)[\s_]?with~<text:text>", _starts),
    Row(rf"<x:value>~{_NOT}ends?[\s_]?with~<text:text>", _ends),
    Row(r"<x:value>\.(?:includes|contains)\( <part:value> \)", _contains),
    Row(r"<x:value>~has~(?:key~|field~)?<part:text>", "has({x}[{part}])"),
    Row(rf"<x:value>~{_NOT}(?:contains?|includes?|has)~(?!no\b)<part:value>", _contains),
    Row(r"\b(?:does~not|doesn't|must~not)~match\b", "not matches"),
    Row(r"<x:value>\.(?:lower|to_?lower(?:case)?)\(\)", "lower({x})"),
    Row(r"<x:value>\.(?:strip|trim)\(\)", "trim({x})"),
    Row(r"<x:value>\.(?:splitlines|lines|readlines)\(\)", "{x}.lines"),
    Row(r"<x:value>\.split\( <text:text> \)", lambda x, text: f"{x}.lines" if text == r'"\n"' else None),
    Row(r"<x:value>\.(?:hasOwnProperty|has_?key|containsKey|has)\( <key:text> \)", "has({x}[{key}])"),
    Row(r"<x:value>\.(?:indexOf|find)\( <part:text> \) (?:>= 0|(?:>|!==?) -1)\b", _contains),
    Row(r"<x:value>\.(?:indexOf|find)\( <part:text> \) (?:< 0|===? -1)\b", partial(_contains, no="not")),
    Row(r"\bObject\.keys(?=\()", "keys"),
    Row(r"<x:value>\.keys\(\)", "keys({x})"),
    Row(r"<x:value>\.(?:count|size|length|len)\(\)", "count({x})"),
    Row(r"<x:value>\.is_?empty\(\)", "«count({x}) == 0»"),
    Row(r"\bjson\.(?:parse|loads)\(", "json("),
    Row(r"\b(?:file|path)\( <path:text> \)\.exists\(\)", "exists({path})"),
    Row(r"\b(?:os\.path\.exists|fs\.existsSync)\(", "exists("),
    Row(
        r"\bre\.search\( (?P<raw>r?)<text:text> , <x:value> \)",
        _searches,
    ),
    Row(r"(?P<regex>/(?:\\.|[^/\\])+/[ims]*)\.test\( <x:value> \)", "«{x} matches {regex}»"),
    Row(r"=\x7e", "matches"),
    Row(r"\?\.(?=\w)", ".", "a field that is missing makes the check unknown; `has(x.field)` tests for it"),
    Row(r"<x:value>~mentions~<part:value>", "mentions({x}, {part})"),
    Row(r"<x:value>~is~lower[\s_]?case\b", "«{x} == lower({x})»"),
    Row(r"<x:value>~is~upper[\s_]?case\b", "«{x} not matches /\\p{{Ll}}/»"),
    Row(
        r"(?P<no>not~)?\b(?P<word>(?-i:LIKE)|ilike)~<text:text>",
        sql_like,
        "`like` takes a glob, in which `%` is no wildcard",
    ),
    Row(r"\bmatches~r<text:text>", lambda text: f"matches {regex_literal(text[1:-1])}"),
    # Files and tests.
    Row(rf"(?:\bfile~)?<path:text>~{_STAYS}", "«not changed({path})»"),
    Row(r"(?:\bfile~)?<path:text>~(?:is~|was~)?(?:changed|modified)\b", "changed({path})"),
    Row(rf"<x:value>~{_STAYS}", "«{x} == old({x})»"),
    Row(r"\bfile~<path:text>~exists\b", "exists({path})"),
    Row(r"\b(?:file~)?(?P<function>exists|changed|files)~<path:text>", "{function}({path})", needs="PLUS"),
    Row(r"\b(?P<function>created|deleted|edited|unchanged|ran|called)~<x:text>", "{function}({x})", needs="PLUS"),
    Row(
        r"\b(?:changed~only~<a:text>|only~changed(?:~<b:text>|\(<c:text>\)))",
        lambda a, b, c: f"«every c in changes if any: c.path like {a or b or c}»",
    ),
    Row(rf"(?<=path)~{_NOT}(?:under|below|inside|within)~\"(?P<folder>_+)\"", _within),
    Row(r"(?<=[)\w])~(?P<at>requires)(?=~[\w(])", " implies", needs="IMPLIES"),
    Row(r"\b(?:file|text)~<path:text>", partial(_one_file, "{}.text"), needs="PLUS"),
    Row(r"<x:value>\.(?:passed|passes|ok)\( <test:text> \)", _case_is),
    Row(r"<x:value>\.(?:test|case|get)\( <test:text> \)", "{x}[{test}]"),
    # Comparisons.
    Row(r"<x:value>~in~(?P<low>\d+)\.\.(?P<high>\d+)", _between),
    Row(r"<x:value>~(?:is~)?not~empty\b", "«count({x}) > 0»"),
    Row(r"<x:value>~is~empty\b", "«count({x}) == 0»"),
    Row(rf"<x:value>~{_NOT}exist\b", lambda x, no: f"{'not ' * bool(no)}exists({x})"),
    Row(r"(?P<x>\b\w+(?:\.(?!path\b)\w+)+)~(?P<at>exists)\b(?! \()", "has({x})"),
    Row(r"<x:value>~(?P<at>exists)\b(?! \()", "exists({x})"),
    Row(rf"<x:value>~{_NOT}between~<low:value>~and~<high:value>", _between),
    Row(r"(?P<a><low:value> <=?) <x:value> (?P<b><=? <high:value>)", "«({a} {x} and {x} {b})»"),
    Row(r"\bin \((?P<items><first:value>(?: , <next:value>)+) \)", "in [{items}]"),
    Row(r"\bis~(?P<no>not~)?(?:in|one~of)\b", "{no}in"),
    *(
        Row(rf"\b{_NOT}(?:{words})\b(?= [\w$\"'(-])", partial(_comparison, *signs), needs="LIKE")
        for signs, words in _COMPARISONS.items()
    ),
    Row(r"\b(?:is~)?not~(?:none|null|nil)\b", "!= null"),
    Row(r"\bis~(?:none|null|nil)\b", "== null"),
    Row(r"\b(?:is~not|isn't|(?:must|should)~not~be)\b" + _NO_WORD, "!="),
    Row(r"\b(?:is|(?:must|should)~be)\b" + _NO_WORD, "==", needs="COMPARE"),
    Row(r"(?!tests?\b)<x:value>~(?P<at>pass(?:es)?|succeeds?)<end>", "{x}.ok"),
    Row(r"(?!tests?\b)<x:value>~(?P<at>fails)<end>", "«not {x}.ok»"),
    Row(r"<a:value>(?<=\))~(?P<at>xor)~<b:value>(?<=\))", "({a} != {b})"),
    Row(r"<a:value>(?<=\))~(?P<at>iff)~<b:value>(?<=\))", "({a} == {b})"),
    Row(r"\bdistinct~<xs:value>", "unique({xs})"),
    Row(r"\bold~(?!in\b)<x:value>", "old({x})", needs="LPAR"),
    Row(r"\bexists~(?P<row>\w+\[<key:value>\])", "has({row})"),
    Row(r"=>|->", "implies"),
    Row(r"\b(?-i:NOT)~(?!in\b)<x:value>", "not {x}"),
)

FUNCTIONS = (
    Row(r"\b(?P<at>len|length|size)(?=\((?!\"))", "count"),
    Row(r"\b(?P<at>basename)\( <x:argument> \)", r'replace({x}, /.*\//, "")'),
    Row(r"\b(?P<at>int|float|parseInt|parseFloat)(?=\()", "number", "`number` keeps a fraction"),
    Row(r"\b(?P<at>set|distinct)(?=\()", "unique"),
    Row(r"\b(?P<at>strip)(?=\()", "trim"),
    Row(r"\b(?P<at>glob)(?=\()", "files"),
    Row(r"\b(?P<at>file_?exists|is_?file)(?=\()", "exists"),
    Row(r"\b(?P<at>modified|touched)(?=\()", "changed"),
    Row(r"\b(?P<at>before|previous|prev|original|initial|prior)(?=\()", "old"),
    Row(r"\b(?P<at>after|new|current)\( <x:value> \)", "{x}"),
    Row(r"\b(?P<at>lowercase|to_?lower|downcase)(?=\()", "lower"),
    Row(r"\b(?P<at>total)(?=\()", "sum"),
    Row(r"\b(?P<at>unchanged|untouched)" + _OF_A_TEXT, "«not changed({text})»"),
    Row(r"\b(?P<at>unchanged|untouched)\( <x:value> \)", "«{x} == old({x})»"),
    Row(r"\b(?P<at>created|added)\( <glob:text> \)", partial(_changed, "create")),
    Row(r"\b(?P<at>deleted|removed)\( <glob:text> \)", partial(_changed, "delete")),
    Row(r"\b(?P<at>edited)\( <glob:text> \)", partial(_changed, "edit")),
    Row(r"\b(?P<at>added|inserted)\( <x:value> \)", "diff({x}).inserted"),
    Row(r"\b(?P<at>deleted|removed)\( <x:value> \)", "diff({x}).removed"),
    Row(r"\b(?P<at>(?:tool_?)?calls(?:_to)?)\( <tool:text> \)", lambda tool: f"[c for {calls_of(tool)}]"),
    Row(
        r"\b(?P<at>called|used|(?:used|called)_tool|tool_(?:used|called))\( <tool:text> \)",
        lambda tool: f"«count([c for {calls_of(tool)}]) > 0»",
    ),
    Row(r"\b(?P<at>commands)" + _OF_A_TEXT, "[c for c in commands where runs(c, {text})]"),
    Row(r"\b(?P<at>changes)" + _OF_A_TEXT, "[c for c in changes where c.path like {text}]"),
    Row(r"\b(?P<at>ran|ran_command|executed)" + _OF_A_TEXT, "«some c in commands: runs(c, {text})»"),
    Row(r"\b(?P<at>matches|match|regex)\( <x:value> , (?P<regex>/.+?/[ims]*|<text:text>) \)", "«{x} matches {regex}»"),
    Row(r"\b(?P<at>lines)\( (?!\")<x:value> \)", "{x}.lines"),
    Row(r"\b(?P<at>words)\( <x:argument> \)", r"find({x}, /\S+/)"),
    Row(r"\b(?P<at>word_?count)\( <x:argument> \)", r"count(find({x}, /\S+/))"),
    Row(r"\b(?P<at>file)\( <path:text> \)\.exists\b", "exists({path})"),
    Row(r"\b(?P<at>file)\( <path:text> \)(?=\.)", partial(_one_file, "{}")),
    Row(r"\b(?P<at>avg|average|mean)\( <xs:argument> \)", "(sum({xs}) / count({xs}))"),
    Row(r"\b(?P<at>(?:is_?)?empty)\( <x:argument> \)", "«count({x}) == 0»"),
    Row(r"\b(?P<at>contains)\( <x:value> , <part:value> \)", _contains),
    Row(r"\b(?P<at>starts_?with)\( <x:value> , <text:text> \)", _starts),
    Row(r"\b(?P<at>ends_?with)\( <x:value> , <text:text> \)", _ends),
    Row(r"\b(?P<at>all)" + _GENERATOR, partial(_quantified, "every")),
    Row(r"\b(?P<at>any)" + _GENERATOR, partial(_quantified, "some")),
    Row(r"\b(?P<at>abs)\( <x:argument> \)", "max([{x}, -({x})])"),
    Row(r"\b(?P<at>all)\( <xs:value> \)", "«every each in {xs} if any: each»"),
    Row(r"\b(?P<at>any)\( <xs:value> \)", "«some each in {xs}: each»"),
    Row(r"\b(?P<at>lines|line_?count)\( <path:text> \)(?= [<>=!])", partial(_one_file, "count({}.lines)")),
    Row(r"\b(?P<at>lines)\( <path:text> \)", partial(_one_file, "{}.lines")),
    Row(r"\b(?P<at>read|read_?file|contents?|file|text)\( <path:text> \)", partial(_one_file, "{}.text")),
)

# These apply even where the word could be a column of a row.
NO_COLUMNS = (
    Row(r"\b(?P<at>none|nil|undefined)\b", "null"),
    Row(r"\b(?P<at>before|previous|original|initial)\.<x:name>", "old({x})"),
    Row(r"\b(?P<at>after|new|current)\.<x:name>", "{x}"),
)

ROW_STATES = (Row(r"\b(?P<at>old)(?=\.)", "row", "`row` is the row as it was"),)

NAMES = (
    *NO_COLUMNS,
    UNQUOTED_PATHS,
    UNQUOTED_SOURCE,
    Row(r"\b(?P<at>old)\.<x:name>", "old({x})"),
    Row(r"\bcount\( (?P<at>subagents) \)", "usage.subagents"),
    Row(r"\b(?P<name>cost|time|tokens|subagents)\b", "usage.{name}"),
    Row(r"\b(?:duration|elapsed)\b", "usage.time"),
    Row(r"\b(?P<name>commits|branch)\b", "git.{name}"),
    Row(r"\b(?:response|reply|answer|final_(?:answer|reply|response)|last_message)\b", "final_message"),
    Row(r"\b(?:lines_changed|changed_lines|diff_size|diff\.(?:lines|size))\b", LINES_CHANGED),
    Row(r"\b(?:changed_files|files_changed|modified_files|diff\.files)\b", "changes"),
    Row(r"\b(?:added_lines|lines_added|diff\.added)\b", "[line for c in changes for line in c.added]"),
    Row(r"\b(?:removed_lines|lines_removed|diff\.removed)\b", "[line for c in changes for line in c.removed]"),
    Row(r"\b(?:new|added|created)_files\b", '[c for c in changes where c.kind == "create"]'),
    Row(r"\b(?:deleted|removed)_files\b", '[c for c in changes where c.kind == "delete"]'),
    Row(r"\b(?:tool_?calls|actions)\b", "calls"),
    Row(r"\bfiles\b(?! \()", 'files("**")', "for only the files that the run changed, write `changes`"),
)

SIZES = (Row(r"<x:value>\.(?P<at>length|size|count|len)\b", "count({x})"),)

TEXT_PARTS = (
    Row(r"<x:value>\.(?P<at>line_?count|num_lines)\b", "count({x}.lines)"),
    Row(r"<x:value>\.(?P<at>words)\b", r"find({x}, /\S+/)"),
    Row(r"<x:value>\.(?P<at>text|contents?)\b", "{x}"),
)

TABLE_PARTS = (
    Row(r"<x:value>\.(?P<at>before|old|previous|original)\b", "old({x})"),
    Row(r"<x:value>\.(?P<at>after|rows)\b", "{x}"),
    Row(r"<x:value>\.(?P<at>added|inserted)\b", "diff({x}).inserted"),
    Row(r"<x:value>\.(?P<at>deleted|removed)\b", "diff({x}).removed"),
    Row(r"<x:value>\.(?P<at>updated|changed|modified)\b", "diff({x}).updated"),
    Row(r"\bupdate~<x:name>\.<column:name>", "update {x}({column})"),
)

LIST_PARTS = (
    Row(r"<x:value>\.(?P<at>(?P<side>first|last))\b", "{side}({x})"),
    Row(r"\bchanges\.(?:lines|lines_changed)\b", LINES_CHANGED),
    Row(r"\bchanges\.files\b", "changes"),
    Row(
        r"\bfiles\( (?P<path>\"_*\") \)\.(?P<at>(?P<field>text|lines))\b",
        lambda path, field: _one_file("{}." + field, path),
    ),
)

CASES_BY_NAME = (
    Row(r"<x:value>\.cases\[(?P<at><test:text>)\]\.(?:ok|passed)\b", _case_is),
    Row(r"<x:value>\.cases\[(?P<at><test:text>)\]\.<field:name> <compare:compare> <wanted:value>", _case_is),
)

TEST_RESULTS = (
    Row(r"<x:value>\[(?P<at><test:text>)\]\.(?:ok|passed)\b", _case_is),
    Row(r"<x:value>\.(?P<at>length|size|count|total)\b", "count({x}.cases)"),
    Row(
        r"<x:value>\[(?P<at><test:text>)\]\.<field:name> <compare:compare> <wanted:value>",
        _case_is,
    ),
)
