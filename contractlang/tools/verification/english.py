"""The words with which English reports a result, and with which it holds one back."""

import re

from contractlang.patterns.deferred import deferred


def _words(*patterns: str) -> re.Pattern[str]:
    """Whole words, and no part of a path or a flag."""
    return _phrase(rf"(?<![\w/.-])(?:{'|'.join(patterns)})(?![\w/-]|\.\w)")


def _phrase(*patterns: str) -> re.Pattern[str]:
    return deferred("|".join(patterns), re.IGNORECASE)


# Subjects
TESTS = _words(
    r"(unit|smoke|doc)?-?tests?|specs|suites?|test-?cases|e2e|\d+ examples",
    r"pytest|tox|nox|jest|vitest|rspec|minitest|mocha|playwright|phpunit|junit",
)
CHECKS = _words(
    r"lint(s|ers?|ing)?|type[ -]?(check(s|er|ing)?|errors)|checks|builds?|compilation|formatting|hooks?|CI",
    r"mypy|pyright|ruff|eslint|tsc|clippy|vet|golangci-lint|biome|rubocop|phpstan|flake8|pylint",
)
SOME_TESTS = _words(r"new|added|targeted|focused|relevant|related|affected|specific|regression|both|these|those|my")
ALL_TESTS = _words(r"all (the )?(\d+ )?tests|(full|whole|entire) (test )?suite")
WHOLE_SUITE = _words(r"(full|whole|entire) (test )?suite")
PRONOUN = _phrase(r"\W*((they|it|all( \w+s)?|both|everything|now|still|are|is|which|\d+)\W+)*")

# Results
_WEAK = r"clean(ly)?|succeed(s|ed)?|successful(ly)?|ok"
_NONE = r"(no|0|zero|without( any)?)"
CI_PASSED = _phrase(r"(?<!local )(?<!make )(?<!run )(?<![\w:`-])CI (is |has )?(now |all )?(green|pass)")
WEAK = _words(_WEAK)
"""These are said of much else, so they count only next to their subject."""
PASS = _words(
    r"pass(es|ed|ing)?|green|exit(s|ed)( with)? 0|build success|failures: 0, errors: 0",
    _WEAK,
    rf"{_NONE} (\w+ ){{0,2}}(failures?|failing|fail(ed)?|errors?)",
)
NOT_A_RESULT = _words(
    r"(this|that|a|the|one|first|second|final|next|another) pass|(was|were) passing",
    r"(the|for|of|by|when|(?<!continue )(?<!continues )to) pass(ing)?",
    r"pass(es)? (\w+_\w+|\w+ (to|into) the)|(the|shows?) (ok|passing)|is a green|clean and \w+able",
    r"(an?|one|this|my|another) (\S+ ){1,3}(?<!s )(?<!all )(?<!now )(?<!still )pass|(is|are|be|was|were) passed",
    r"(?!ran|run|buil|compil|pass)\w+ cleanly",
    r"pass(es|ed|ing)? (an?|its?|their|this|that|them|code|through|to|into|as|down|the(?! (\w+ ){0,2}(tests?|suite)))",
    r"clean(ly)? (up|out|code)|(tree|worktree|status|diff|merge|state) (is |was )?clean",
    r"successfully \w+ed|(add|creat|updat|remov|commit|push|mov|renam|writ)\w* (\w+ ){0,3}success\w*|successful \w+",
)
EVERYTHING = _phrase(r"\W*(all|everything)( \d+| is| are|'s)?( now| still)? (green|pass(es|ed|ing)?)( now| again)?\W*$")
COUNT = _words(r"\d+(/\d+)? pass(ed|ing)?(?= *([,.)]|$|in ))")
TICKED = _phrase(r"(?=.*[✅✓✔])[\W\d]*((all|unit|integration|e2e|full|test|\d+) )*\w+[\W\d]*")
VERIFIED = _phrase(
    r"\W*(i )?(verifi(ed|cation)|validat(ed|ion)|test(ed|ing|s)|checks)\b[\w ]{,24}(:|$|\b(with|by|via|using) )"
)
_OVER = "(done|fixed|finished|implemented|completed?|resolved)"
SIGN_OF_DONE = _phrase(_OVER, r"^\W*(all )?set")
"""Is in whatever `DONE` matches."""
DONE = _phrase(
    rf"\W*(all )?({_OVER}|set)\b(?! (with|by|the|up))",
    rf"\W*i('ve| have)? (now |successfully )*{_OVER}\b",
    rf"\W*(\w+ ){{1,6}}(is|are|has been|have been) (now |all |fully |successfully )*{_OVER}\b",
)

# What holds a result back
UNASSERTED = _words(
    r"if|once|until|unless|whether|when|assuming|so that|after (the |all )?tests(?= $)",
    r"should|would|will|may|might|could|must|can(?! (confirm|see))|\w+'ll|going to|let('s| me)|needs?|want\w*",
    r"make|making|ensure|ensuring|verify|(?<!can )(confirm|see)|check that|get|expect\w*|hope\w*|probably|likely",
    r"(verif|confirm|check|ensur|prov)\w*s that|asserts|requires|said|says|you reported|claim\w*|reportedly",
)
DENIAL = _words(
    r"not|\w+n't|cannot|never|unable|none|neither|nor|no|previously(?![ -]fail)|earlier(?= the)|used to|skipped"
)
CONDITION_AFTER = _phrase(
    r"\W*(?!and )(\w+ ){0,2}(only )?(if|unless|once|before(?! and after)|without (the|my|this)|so far)\b"
)
OPENS_WITH_A_CONDITION = _phrase(r"\W*(if|once|unless|when|assuming|run|please|next|todo|(now,? )?let('s| me))\b")
A_PLAN = _words(r"next|todo|remaining|plan|steps|criteria|to (verify|test|run|do)|not (run|verified)")
FAILURE = _words(
    r"fail(s|ed|ing|ures?)?|except|red|broken|timed out|blocked|errors|❌|✗",
    r"(?P<passed>\d+)(/| of | out of )(?!(?P=passed)\b)\d+(?= (tests )?pass)",
)
NO_FAILURE = _words(
    rf"({_NONE}|not|never|previously|formerly|was|were|fix(ed|es|ing)?)[ -](\w+ ){{0,2}}(fail\w*|errors)",
    r"(for|of|about) (fail\w*|errors)( \w+ and errors)?|expected (to )?fail\w*|(fail\w*|errors):? 0|failed before",
    r"fail\w* (without|scenarios?|cases?|paths?|modes?|messages?|handling)|broken (links?|imports?)",
)
BREAK = _phrase(
    r";| [\u2014\u2013\u00b7-] |\u2014|\b(?:but|however|though|although|while|whereas)\b",
    r", so |,? and (?=(?:I|they|it|the|all|now|\d+) )",
)
"""Between clauses. A word that holds a result back reaches no further."""
