"""Embeddings as they are stored: sign bits for Postgres to compare, and a byte a dimension for a closer look."""


def pack(vector: bytes) -> tuple[str, bytes]:
    """From little-endian float32 to (a Postgres bit-string literal of the signs, int8 values)."""
    import numpy as np  # only a process that embeds pays for the import

    values = np.frombuffer(vector, "<f4")
    # Only the direction is ever used, so each vector is stretched over the whole range and its scale is not kept.
    largest = np.abs(values).max() or 1
    return "x" + sign_bytes(vector).hex(), np.rint(values / largest * 127).astype(np.int8).tobytes()


def sign_bytes(vector: bytes) -> bytes:
    import numpy as np

    return np.packbits(np.frombuffer(vector, "<f4") > 0).tobytes()
