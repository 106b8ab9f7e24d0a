"""Random streams that depend on what is computed, never on where or in which order."""

import hashlib


def derive_seed(*parts: object) -> int:
    """A 32-bit seed from a stable digest of the parts, such as seed, names, method and origin."""
    text = "\x1f".join(str(part) for part in parts)
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=4).digest(), "big")
