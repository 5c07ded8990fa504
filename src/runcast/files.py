"""Bounded reads, atomic writes and digests."""

import bz2
import gzip
import hashlib
import json
import lzma
import os
import uuid
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from runcast.errors import RuncastError

MAX_BYTES, CHUNK_BYTES = 512 * 2**20, 2**22
DIGEST_LENGTH = 24
File = str | os.PathLike[str]
DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".xz": lzma.open,
    ".bz2": bz2.open,
}


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    """The file's content, decompressed as its suffix says."""
    return b"".join(read_chunks(path, limit))


def read_chunks(path: Path, limit: int) -> Iterator[bytes]:
    size = 0
    try:
        with DECOMPRESSORS.get(path.suffix.lower(), open)(path, "rb") as stream:
            while (chunk := stream.read(CHUNK_BYTES)) and (size := size + len(chunk)) <= limit:
                yield chunk
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or f"damaged or truncated archive ({error})"
        raise RuncastError(f"{path}: {reason}") from error
    if size > limit:
        raise RuncastError(f"{path}: larger than the limit of {limit // 2**20} MiB, uncompressed")


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    try:
        return read_bytes(path, limit).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise RuncastError(f"{path}: not UTF-8 text; save it as UTF-8") from error


def write_atomically(path: Path, content: bytes) -> None:
    """Readers on any node see the whole file or none of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_json(path: Path, value: Any) -> None:
    write_atomically(path, json.dumps(value, indent=1).encode())


def read_json(path: Path) -> Any:
    """Of a file that runcast wrote, and can write again."""
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise RuncastError(f"{path} is damaged ({error}); delete it, and run again") from None


def stamp(path: Path) -> list[int] | None:
    """Changes whenever the file does, even if its old modification time is restored."""
    try:
        status = path.stat()
    except OSError:
        return None
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def digest(value: Any) -> str:
    """A short name for JSON-like data that does not depend on the order of keys."""
    return digest_bytes(json.dumps(value, sort_keys=True).encode())


def digest_bytes(*parts: bytes) -> str:
    hashed = hashlib.sha256()
    for part in parts:
        hashed.update(part)
    return hashed.hexdigest()[:DIGEST_LENGTH]


def uncompressed(path: Path) -> Path:
    """Without the suffix of its compression, if it has one."""
    return path.with_suffix("") if path.suffix.lower() in DECOMPRESSORS else path
