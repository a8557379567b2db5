"""What this process can run on."""

from ._binding import native

_OLDEST_ARCH = 75


def is_available() -> bool:
    """Whether this process has an NVIDIA GPU that segsort supports. Arrays on the CPU work either way.

    Example:
        >>> device = "cuda" if segsort.is_available() else "cpu"
    """
    return any([arch >= _OLDEST_ARCH for arch in native.visible_archs()])
