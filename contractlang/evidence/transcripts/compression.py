"""Decompression that never holds more than a few MiB at once."""

import io
from collections.abc import Iterator
from typing import IO, Any

MAGIC = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "Zstandard"}
# Four bytes of Zstandard can stand for 128 KiB, and the library cannot be told how much to give back.
_ZSTANDARD_INPUT_BYTES = 256


def unpacked(stream: IO[bytes], compression: str) -> io.BufferedIOBase:
    """Reading raises `OSError`, `EOFError` or `zlib.error` where the data is damaged or cut."""
    if compression == "gzip":
        import gzip

        return gzip.GzipFile(fileobj=stream)
    return io.BufferedReader(_Blocks(_zstandard_blocks(stream)))


def _zstandard_blocks(stream: IO[bytes]) -> Iterator[bytes]:
    """The library's own stream reader takes data that is cut short for complete."""
    import zstandard

    decompressor = zstandard.ZstdDecompressor()
    frame, rest = decompressor.decompressobj(), b""
    try:
        while data := rest or stream.read(_ZSTANDARD_INPUT_BYTES):
            if frame.eof:
                frame = decompressor.decompressobj()
            if block := frame.decompress(data):
                yield block
            rest = frame.unused_data if frame.eof else b""
    except zstandard.ZstdError as error:
        raise OSError(str(error)) from None
    if not frame.eof:
        raise EOFError("it ends too early")


class _Blocks(io.RawIOBase):
    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = blocks
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._blocks, b""))
        count = min(len(buffer), len(self._rest))
        buffer[:count], self._rest = self._rest[:count], self._rest[count:]
        return count
