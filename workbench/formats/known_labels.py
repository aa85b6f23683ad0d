"""An index, in the user's folder, of the tiers that models have made and people have checked on this computer.

It is searched by content, so it finds a tier again after its file has been renamed, moved or converted.
"""

import hashlib
import json
import os
import zlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from workbench.annotation.model import Tier
from workbench.annotation.results import holds_work
from workbench.database import Database
from workbench.formats.label_record import LabelRecord, parse_record, render_record

MOST_BYTES = 1_000_000_000  # Beyond this the oldest tiers are forgotten.
_KEYS_KEPT, _KEYS_TRIED, _CANDIDATES = 16, 64, 6
_BYTES_USED = (
    "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
)
_INDEX = Database(
    "known-labels.sqlite",
    "CREATE TABLE IF NOT EXISTS tiers (identity BLOB UNIQUE, record BLOB);"
    "CREATE TABLE IF NOT EXISTS keys (key INTEGER, identity BLOB, PRIMARY KEY (key, identity)) WITHOUT ROWID;"
    "CREATE INDEX IF NOT EXISTS keys_identity ON keys (identity)",
)


def _keys(tier: Tier, count: int) -> list[int]:
    """The lowest hashes of its labels' texts and times in milliseconds. Two versions of a tier share most of these."""
    labels = tier.labels
    hashes = np.array([zlib.crc32(text.encode(errors="replace")) for text in labels.texts], np.int64)[labels.codes]
    for times in (labels.starts, labels.ends):
        hashes = (hashes ^ (hashes >> 29)) * 0x2545F4914F6CDD1D + np.rint(times * 1000).astype(np.int64)
    hashes = ((hashes ^ (hashes >> 32)) * 0x2545F4914F6CDD1D)[labels.has_text()]
    return (hashes if len(hashes) <= count else np.partition(hashes, count)[:count]).tolist()


def _identity(tier: Tier, path: Path) -> bytes:
    """A model's own output is kept for good. Of a tier that is being corrected, each save replaces the last."""
    if holds_work(tier):
        return hashlib.sha1(os.fsencode(path.absolute()) + json.dumps([tier.name, tier.model]).encode()).digest()
    return hashlib.sha1(tier.labels.starts.tobytes() + json.dumps(_keys(tier, _KEYS_KEPT)).encode()).digest()


def remember(tiers: Iterable[Tier], path: Path, is_news: bool = True) -> None:
    """Index those of a file's tiers that a model made or a person checked. Unless `is_news`, known ones are left."""
    known = {_identity(tier, path): tier for tier in tiers if tier.model or tier.finished}
    if not is_news:
        known = {k: v for k, v in known.items() if not _INDEX.query("SELECT 1 FROM tiers WHERE identity = ?", k)}
    if not known:
        return
    records = [(identity, render_record(LabelRecord(tiers=(tier,)))) for identity, tier in known.items()]
    keys = [(key, identity) for identity, tier in known.items() for key in _keys(tier, _KEYS_KEPT)]
    _INDEX.change(
        ("DELETE FROM keys WHERE identity = ?", [(identity,) for identity in known]),
        ("REPLACE INTO tiers VALUES (?, ?)", [*records]),
        ("REPLACE INTO keys VALUES (?, ?)", [*keys]),
    )
    if any(size > MOST_BYTES for (size,) in _INDEX.query(_BYTES_USED)):
        oldest = _INDEX.query("SELECT identity FROM tiers ORDER BY rowid LIMIT (SELECT 1 + count(*) / 10 FROM tiers)")
        _INDEX.change(("DELETE FROM keys WHERE identity = ?", oldest), ("DELETE FROM tiers WHERE identity = ?", oldest))


def similar_tiers(tier: Tier) -> list[Tier]:
    """The few known tiers that share most labels with this one, newest first."""
    rows = _INDEX.query(
        "SELECT record FROM tiers JOIN (SELECT identity FROM keys WHERE key IN (SELECT value FROM json_each(?)) "
        "GROUP BY identity ORDER BY count(*) DESC LIMIT ?) USING (identity) ORDER BY tiers.rowid DESC",
        json.dumps(_keys(tier, _KEYS_TRIED)),
        _CANDIDATES,
    )
    return [known for (record,) in rows for known in parse_record(record, Path("known-labels.sqlite")).tiers]
