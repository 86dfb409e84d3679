import json
from dataclasses import fields
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from contractlang.evidence.transcripts import event_lines, read_transcript, transcript_from_text
from contractlang.model.resources import resource_path
from contractlang.model.values import Unknown

SCHEMA = Draft202012Validator(json.loads(Path(resource_path("schemas", "events.schema.json")).read_text()))


def visible(transcript):
    def plain(value):
        return Unknown if isinstance(value, Unknown) else value

    events = [(type(event), [plain(getattr(event, f.name)) for f in fields(event)]) for event in transcript.events]
    return events, transcript.records, transcript.gaps, transcript.root


@pytest.fixture
def event_schema():
    return SCHEMA


@pytest.fixture
def write(tmp_path):
    def write(name, *records):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return path

    return write


@pytest.fixture
def read(write):
    """Reads records from a file. Whatever is read must also fit the schema and survive being written as events."""

    def read(*records, name="log.jsonl", **options):
        transcript = read_transcript(write(name, *records), **options)
        lines = list(event_lines(transcript))
        for line in lines:
            SCHEMA.validate(json.loads(line))
        assert visible(transcript_from_text("\n".join(lines), "again")) == visible(transcript)
        assert [event.step for event in transcript.events] == list(range(1, len(lines)))
        return transcript

    return read
