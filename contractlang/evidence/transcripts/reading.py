"""Finds a source's format and runs its reader."""

import gc
from importlib import import_module
from itertools import islice

from contractlang.evidence.transcripts.decoding import TooDeepError
from contractlang.evidence.transcripts.formats import FORMATS
from contractlang.evidence.transcripts.options import Options
from contractlang.evidence.transcripts.source import CUT_SHORT, Source
from contractlang.model.errors import ContractError
from contractlang.model.events import Transcript


def read_source(source: Source, options: Options) -> Transcript:
    reader = import_module(f"{__package__}.{_reader_for(source)}")
    # Events hold no cycles, and the collector would walk the growing list again and again.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        transcript: Transcript = reader.read(source, options)
    except (TooDeepError, RecursionError):
        raise source.error(str(TooDeepError())) from None
    except (AttributeError, LookupError, TypeError, ValueError, ArithmeticError) as error:
        # Vendors publish no schemas to validate against, so a misshapen record shows itself by failing to be read.
        raise source.error(f"this record does not have the shape of its format ({error})") from error
    finally:
        if was_collecting:
            gc.enable()
    if source.is_cut:
        transcript.gaps = (CUT_SHORT, *(gap for gap in transcript.gaps if gap != CUT_SHORT))
    if not transcript.events and "it has no events" not in transcript.gaps:
        transcript.gaps += ("it has no events",)
    return transcript


def not_recognised(source: Source, cause: str = "") -> ContractError:
    return ContractError(
        f"{source.name}: the transcript's format is not recognised{cause and ': '}{cause}",
        help="docs/transcripts.md lists the formats that are read, and shows how to write events of your own",
    )


def _reader_for(source: Source) -> str:
    if b"\0" in source.first_bytes(64):
        raise not_recognised(source, "it is a binary file")
    # A log can open with many records that say nothing of its format.
    for count in (50, 10_000):
        opening = list(islice(source.records(), count))
        if not opening:
            return "native"
        for module, has_sign in FORMATS:
            if any(isinstance(record, dict) and has_sign(record) for record in opening):
                return module
    raise not_recognised(source)
