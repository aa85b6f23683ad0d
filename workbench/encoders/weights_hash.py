"""The hash that tells one set of weights from another, whichever file holds them."""

import hashlib
from collections.abc import Mapping

from workbench.acoustics.sound import Array


def weights_hash(weights: Mapping[str, Array]) -> str:
    """Sixteen hexadecimal digits that depend on every array's name, type, shape and values."""
    digest = hashlib.sha256()
    for name, array in sorted(weights.items()):
        digest.update(f"{name} {array.dtype} {array.shape}".encode())
        digest.update(array.data)
    return digest.hexdigest()[:16]
