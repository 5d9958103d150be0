"""Model files: fitted dataclasses as versioned JSON and plain arrays, in a zip."""

from allsorts.model.storage.archive import damaged, packed, unpacked

__all__ = ["damaged", "packed", "unpacked"]
