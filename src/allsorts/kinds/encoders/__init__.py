"""Pretrained encoders for text and pictures. Only running one imports PyTorch."""

from allsorts.kinds.encoders.kinds import EncodedPicture, EncodedText

__all__ = ["EncodedPicture", "EncodedText"]
