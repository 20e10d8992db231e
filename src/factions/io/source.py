"""From a path or a stream to bytes, and from bytes to text."""

import bz2
import gzip
import io
import lzma
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

from factions.errors import InputError

MAX_BYTES = 32 << 30
#: A compressed file may grow to this size, or to this many times its own, whichever is more.
FREE_EXPANSION, MAX_EXPANSION = 256 << 20, 200

_OPENERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


def name_of(source: Any) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fsdecode(source)
    return str(getattr(source, "name", "the stream"))


@contextmanager
def naming(source: Any) -> Iterator[None]:
    """Start every refusal in the block with the name of the file."""
    name = name_of(source)
    title = "standard input" if name == "-" else name if name.isprintable() else repr(name)
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"{title}: no such file; check the path") from None
    except OSError as error:
        cause = error.strerror or error
        raise InputError(f"{title}: cannot be read ({cause}); check the path") from None
    except InputError as error:
        raise InputError(f"{title}: {error}") from None


def load(source: Any, encoding: str) -> bytes:
    """The decompressed content of a path, an open file, or standard input for "-"."""
    if isinstance(source, str) and source == "-":
        source = sys.stdin.buffer
    if hasattr(source, "read"):
        data = source.read()
        data = data.encode(encoding) if isinstance(data, str) else data
    else:
        with open(source, "rb") as file:
            if os.fstat(file.fileno()).st_size > MAX_BYTES:
                raise InputError(f"the file is over the limit of {MAX_BYTES >> 30} GiB; split it")
            data = file.read()
    packed = io.BytesIO(data)
    with decompressing(packed) as stream:
        if stream is packed:
            return data
        content = io.BytesIO()
        while piece := stream.read(1 << 22):
            check_expansion(content.tell() + len(piece), packed.tell())
            content.write(piece)
    return content.getvalue()


@contextmanager
def decompressing(file: IO[bytes]) -> Iterator[Any]:
    """A seekable `file`, or its content if it is compressed."""
    start = file.read(8)
    file.seek(0)
    opener = next((opener for magic, opener in _OPENERS.items() if re.match(magic, start)), None)
    if opener is None:
        yield file
        return
    try:
        yield opener(file)
    except (EOFError, OSError, zlib.error, lzma.LZMAError):
        raise InputError("the compressed file is cut short or damaged; copy it again") from None


def archive_members(data: bytes) -> list[str]:
    """The names in a zip archive, such as a workbook, once its size is known to be in bounds."""
    try:
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise InputError("the archive is cut short or damaged; save it again") from None
    check_expansion(sum(member.file_size for member in members), len(data))
    return [member.filename for member in members]


def decode(data: bytes, encoding: str) -> str:
    """Text with every line ending as a line feed."""
    with decoding(encoding, data):
        text = io.TextIOWrapper(io.BytesIO(data), encoding).read()
    if "\0" in text:
        raise InputError(
            "the file holds zero bytes, so it is not text in this encoding; save it as UTF-8, "
            'or name its encoding, such as encoding="utf-16-le"'
        )
    return text


@contextmanager
def decoding(encoding: str, data: bytes = b"") -> Iterator[None]:
    """Word a failure to decode, with its line if the whole `data` is at hand."""
    try:
        yield
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        place = f"line {line:,}" if data else "the file"
        raise InputError(
            f"{place} is not {encoding.removesuffix('-sig').upper()} text; save it as UTF-8, "
            'or name its encoding, such as encoding="cp1252" or encoding="utf-16"'
        ) from None


def check_expansion(size: int, packed: int) -> None:
    limit = min(max(FREE_EXPANSION, MAX_EXPANSION * packed), MAX_BYTES)
    if size > limit:
        raise InputError(
            f"the file decompresses to more than {limit >> 20:,} MiB, the limit for its size; "
            "if that is intended, decompress it first"
        )
