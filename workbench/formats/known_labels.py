"""An index, in the user's folder, of the tiers that models have made and people have checked on this computer.

It is searched by content, so it finds a tier again after its file has been renamed, moved or converted.
"""

import hashlib
import json
import os
import zlib
from collections.abc import Iterable
from functools import lru_cache
from itertools import repeat
from pathlib import Path

import numpy as np

from workbench.annotation.label_array import Array
from workbench.annotation.likeness import model_shapes, shapes
from workbench.annotation.model import Tier
from workbench.annotation.results import holds_work
from workbench.database import Database
from workbench.formats.label_record import LabelRecord, parse_record, render_record

MOST_BYTES = 1_000_000_000  # Beyond this the oldest tiers are forgotten.
_LARGE = 2000  # This counts labels.
_KEYS_KEPT, _KEYS_TRIED, _CANDIDATES = 16, 64, 12
_BYTES_USED = (
    "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
)
_INDEX = Database(
    "known-labels.sqlite",
    "CREATE TABLE IF NOT EXISTS tiers (identity BLOB UNIQUE, lineage BLOB, record BLOB);"
    "CREATE INDEX IF NOT EXISTS tiers_lineage ON tiers (lineage);"
    "CREATE TABLE IF NOT EXISTS keys (key INTEGER, identity BLOB, PRIMARY KEY (key, identity)) WITHOUT ROWID;"
    "CREATE INDEX IF NOT EXISTS keys_identity ON keys (identity);"
    "CREATE TRIGGER IF NOT EXISTS forget AFTER DELETE ON tiers "
    "BEGIN DELETE FROM keys WHERE identity = old.identity; END",
)


@lru_cache(maxsize=2)
def _text_hashes(texts: tuple[str, ...]) -> Array:
    return np.fromiter(map(zlib.crc32, map(str.encode, texts, repeat("utf-8"), repeat("replace"))), np.int64)


def _keys(tier: Tier, count: int) -> list[int]:
    """The lowest hashes of its labels' texts and times in milliseconds. Two versions of a tier share most of these."""
    labels, has_text, lowest = tier.labels, tier.labels.has_text(), np.empty(0, np.int64)
    text_hashes = _text_hashes(labels.texts)
    boundaries = 0  # This key finds a tier whose texts have all changed.
    for part in labels.parts:
        starts, ends = np.rint(labels.starts[part] * 1000), np.rint(labels.ends[part] * 1000)
        boundaries, hashes = zlib.crc32(starts.tobytes(), boundaries), text_hashes[labels.codes[part]]
        for times in (starts, ends):
            hashes = (hashes ^ (hashes >> 29)) * 0x2545F4914F6CDD1D + times.astype(np.int64)
        hashes = np.concatenate([lowest, ((hashes ^ (hashes >> 32)) * 0x2545F4914F6CDD1D)[has_text[part]]])
        lowest = hashes if len(hashes) <= count else np.partition(hashes, count)[:count]
    return [boundaries, *lowest.tolist()]


def _lowest(hashes: Array, count: int) -> list[int]:
    return (hashes if len(hashes) <= count else np.partition(hashes, count)[:count]).tolist()


def _keys_to_keep(tier: Tier) -> list[int]:
    """A long tier keeps one shape in fifty, so that a part cut from it and timed afresh is found too."""
    return [*_keys(tier, _KEYS_KEPT), *_lowest(model_shapes(tier), _KEYS_KEPT + len(tier.labels) // 50)]


def _identity(tier: Tier) -> bytes:
    """A digest of a tier's times and texts."""
    labels, text_hashes, digest = tier.labels, _text_hashes(tier.labels.texts), hashlib.sha1()
    for part in labels.parts:
        digest.update(labels.starts[part].tobytes())
    for part in labels.parts:
        digest.update(text_hashes[labels.codes[part]].tobytes())
    return digest.digest()


def _lineage(tier: Tier, path: Path) -> bytes | None:
    """Each state of a small tier is kept. A large one that is being corrected keeps only its first and its latest."""
    is_superseded = len(tier.labels) > _LARGE and holds_work(tier)
    return os.fsencode(path.absolute()) + json.dumps(tier.name).encode() if is_superseded else None


def remember(tiers: Iterable[Tier], path: Path, by_person: bool) -> None:
    """Index those of a file's tiers that a model made or a person checked.

    What is known of the same labels already, such as that they have been checked, is changed only `by_person`.
    """
    new = {_identity(tier): tier for tier in tiers if tier.model or tier.finished}
    if not by_person:
        new = {
            key: tier for key, tier in new.items() if not _INDEX.query("SELECT 1 FROM tiers WHERE identity = ?", key)
        }
    if not new:
        return
    rows = [(key, _lineage(tier, path), render_record(LabelRecord(tiers=(tier,)))) for key, tier in new.items()]
    _INDEX.change(
        ("DELETE FROM tiers WHERE identity = ? OR lineage = ?", [(key, lineage) for key, lineage, _ in rows]),
        ("INSERT INTO tiers VALUES (?, ?, ?)", [*rows]),
        ("REPLACE INTO keys VALUES (?, ?)", [(n, key) for key, tier in new.items() for n in _keys_to_keep(tier)]),
    )
    if any(size > MOST_BYTES for (size,) in _INDEX.query(_BYTES_USED)):
        oldest = "SELECT rowid FROM tiers ORDER BY rowid LIMIT (SELECT 1 + count(*) / 10 FROM tiers)"
        _INDEX.change((f"DELETE FROM tiers WHERE rowid IN ({oldest})", [()]))


def similar_tiers(tier: Tier) -> list[Tier]:
    """The known tier with the very same labels, or else the few that share most with it, newest first."""
    rows = _INDEX.query("SELECT record FROM tiers WHERE identity = ?", _identity(tier)) or _INDEX.query(
        "SELECT record FROM tiers JOIN (SELECT identity, count(*) AS shared FROM keys "
        "WHERE key IN (SELECT value FROM json_each(?)) GROUP BY identity) USING (identity) "
        "ORDER BY shared DESC, tiers.rowid DESC LIMIT ?",
        json.dumps([*_keys(tier, _KEYS_TRIED), *_lowest(shapes(tier.labels[:_LARGE].compacted()), _KEYS_TRIED)]),
        _CANDIDATES,
    )
    return [known for (record,) in rows for known in parse_record(record, Path("known-labels.sqlite")).tiers]
