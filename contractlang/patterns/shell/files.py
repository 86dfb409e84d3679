"""The files that a command's operands name."""

import re

from contractlang.patterns.shell.arguments import Arguments
from contractlang.patterns.shell.words import Computed, Words, after, computed, known_start, names

# The first operand of these is a pattern or a program, unless an option gives that.
_SCRIPTED = names("grep rg ag ack zgrep sed awk jq yq")
READERS = _SCRIPTED | names(
    "cat tac head tail less more bat nl wc sort uniq cut paste column fold rev diff cmp comm join od xxd hexdump "
    "strings base64 zcat md5sum sha1sum sha256sum shasum cksum"
)
_LISTING_NAMES = {"rg": ("--files",), "ag": ("-g",), "ack": ("-f", "-g")}
_FILTERS = {"rg": ("-g", "--glob"), "grep": ("--include",)}
_COPIERS = names("cp mv ln install")
WRITERS = _COPIERS | names("tee rm rmdir unlink shred touch mkdir truncate chmod chown")


def files_read(arguments: Arguments, words: Words) -> list[str]:
    program, plain = arguments.program, arguments.plain
    if program in _SCRIPTED or edits_in_place(arguments):
        scripts = arguments.values("-f") if program != "jq" or arguments.has("-f") else []
        return scripts + _data_files(arguments)
    if program in READERS:
        return plain
    if program in ("source", "."):
        return list(words[1:2])
    if program in ("cp", "mv", "install", "scp", "rsync"):
        return _local(plain if arguments.has("-t") and program in _COPIERS else plain[:-1])
    if program == "tar" and plain and words[1] is plain[0] and re.fullmatch("[A-Za-z]+", plain[0]):
        dashed = (words[0], "-" + plain[0].replace("f", "") + "f" * ("f" in plain[0]), *words[2:])  # `tar czf`
        return files_read(Arguments(dashed), dashed)
    if program in ("tar", "zip"):
        return plain[1:] if program == "zip" else plain if arguments.has("-c") else arguments.values("-f")
    if program == "dd":
        return [after(word, 3) for word in plain if known_start(word).startswith("if=")]
    if program in ("curl", "wget"):
        return _uploads(arguments)
    if program == "git" and arguments.word(0) in ("show", "cat-file"):
        return [word.partition(":")[2] for word in plain[1:] if type(word) is str and ":" in word]
    return []


def searches_its_folder(arguments: Arguments, is_fed: bool) -> bool:
    """Given no file, `grep -r KEY` and `rg KEY` search where they stand. Only the second prefers its input."""
    if arguments.program == "grep" and arguments.has("-r"):
        is_fed = False
    elif arguments.program not in ("rg", "ag", "ack"):
        return False
    has_pattern = bool(arguments.plain) or arguments.has("-e", "-f")
    lists_names = arguments.has(*_LISTING_NAMES.get(arguments.program, ()))
    return has_pattern and not (is_fed or lists_names or _data_files(arguments))


def file_filters(arguments: Arguments) -> list[str]:
    """The globs that a search is confined to. Beside `--iglob` or `--exclude`, it may look into other files too."""
    filters = arguments.values(*_FILTERS.get(arguments.program, ()))
    is_certain = not (arguments.has("--iglob", "--exclude") or any(isinstance(word, Computed) for word in filters))
    return filters if is_certain else []


def files_written(arguments: Arguments, stdin: str | None) -> list[str]:
    program, plain = arguments.program, arguments.plain
    if edits_in_place(arguments):
        return _data_files(arguments)
    if program in _COPIERS or program in ("scp", "rsync"):
        return _copy_targets(arguments) + (plain[:-1] if program == "mv" and not arguments.has("-t") else [])
    if program in WRITERS:
        return plain[1:] if program in ("chmod", "chown") and len(plain) > 1 else plain
    if program in ("apply_patch", "applypatch"):
        patch = plain[0] if plain else stdin
        if patch is None or isinstance(patch, Computed):
            return [computed("")]
        return re.findall(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$", patch)
    if program == "dd":
        return [after(word, 3) for word in plain if known_start(word).startswith("of=")]
    if program == "git" and arguments.word(0) in ("rm", "mv") and not arguments.has("--cached", "-n"):
        return plain[1:]
    if program in ("curl", "sort", "wget"):
        return arguments.values("-O" if program == "wget" else "-o")
    return []


def edits_in_place(arguments: Arguments) -> bool:
    return arguments.program in ("sed", "perl", "yq") and arguments.has("-i", "--inplace")


def _data_files(arguments: Arguments) -> list[str]:
    # BSD sed takes an empty word after `-i`.
    plain = arguments.plain[1:] if arguments.program == "sed" and arguments.plain[:1] == [""] else arguments.plain
    if arguments.program in ("jq", "yq"):
        pairs = len(arguments.values("--arg", "--argjson", "--slurpfile", "--rawfile"))
        return plain[pairs + (not arguments.has("-f")) :]
    if arguments.has("--files"):
        return []
    files = plain if arguments.has("-e", "-f") else plain[1:]
    return [word for word in files if arguments.program != "awk" or "=" not in known_start(word)]


def _copy_targets(arguments: Arguments) -> list[str]:
    folders = arguments.values("-t") if arguments.program in _COPIERS else []
    if not folders and len(arguments.plain) < 2:
        return []
    *sources, target = arguments.plain + folders
    into_folder = folders or len(sources) > 1 or target.endswith("/") or target in (".", "..")
    if not into_folder or isinstance(target, Computed) or not _local([target]):
        return _local([target])
    return [
        source if isinstance(source, Computed) else type(source)(f"{target}/{source.rstrip('/').rpartition('/')[2]}")
        for source in sources
    ]


def _local(words: list[str]) -> list[str]:
    return [word for word in words if ":" not in known_start(word).partition("/")[0]]


def _uploads(arguments: Arguments) -> list[str]:
    files = arguments.values("--post-file") if arguments.program == "wget" else arguments.values("-T")
    for value in arguments.values("-d", "--data-binary", "--json", "-F", "-H"):
        if found := re.match(r"(?:\w+=)?@", known_start(value)):
            files.append(after(value, found.end()))
    return files
