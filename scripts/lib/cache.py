"""The user's cache folder, where results are kept under the hash of all that went into them."""

import functools
import hashlib
import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "backstop"


@functools.cache
def file_digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def key_of(*parts: object) -> str:
    """Hashes the parts' text, leaving out where the repository is, so that clones share results."""
    text = "\0".join(str(part).replace(str(ROOT), "") for part in parts)
    return hashlib.sha256(text.encode()).hexdigest()[:24]
