"""What running any encoder takes: loading it once, sharing it among threads, and the cache."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

from allsorts.core.arrays import Floats
from allsorts.core.errors import InputError
from allsorts.kinds.encoders.cache import cached_vectors
from allsorts.kinds.encoders.files import Pretrained

Item = TypeVar("Item")

SAFELY = {"local_files_only": True, "trust_remote_code": False}
LOCK = threading.RLock()  # loading, a tokenizer and Apple's GPU are each unsafe on two threads


class Network(ABC, Generic[Item]):
    """An encoder's folder. The weights are loaded when something is not in the cache."""

    reads: ClassVar[str]  # for messages
    recipe: ClassVar[str]  # tells apart, in the cache, the ways to run the same files

    def __init__(self, folder: Path, fingerprint: str) -> None:
        self.folder, self._fingerprint = folder, fingerprint

    @classmethod
    def of(cls, encoder: Pretrained) -> Self:
        """The one that all threads share."""
        with LOCK:
            return _recent(cls, encoder.folder, encoder.fingerprint)

    def vectors(self, items: Sequence[Item]) -> list[Floats]:
        """A vector for each item, which does not depend on the others."""
        name = f"{self._fingerprint}-{self.recipe}"
        with _explained(self.reads):
            return cached_vectors(name, items, self._content, self._encode)

    @abstractmethod
    def _content(self, item: Item) -> bytes:
        """All that the model sees of an item."""

    @abstractmethod
    def _encode(self, items: list[Item]) -> list[Floats]:
        """The vectors of items that are not in the cache."""

    @abstractmethod
    def _load(self) -> Any:
        """The model, in float32."""

    @property
    def model(self) -> Any:
        """The model, on a GPU if PyTorch finds one."""
        with LOCK:
            return self._loaded[0]

    @cached_property
    def _loaded(self) -> tuple[Any, int]:
        import torch

        device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
        with _without_progress_bars():
            return self._load().to(device).eval(), torch.get_num_threads()

    def _run(self, forward: Callable[[dict[str, Any]], Any], inputs: dict[str, Any]) -> Floats:
        """One batch's vectors. It takes one thread, since the block runner owns the others."""
        import torch

        device = self.model.device
        torch.set_num_threads(1)
        try:
            with nullcontext() if device.type == "cpu" else LOCK, torch.inference_mode():
                moved = {k: v.to(device) if torch.is_tensor(v) else v for k, v in inputs.items()}
                return forward(moved).cpu().numpy()
        finally:
            torch.set_num_threads(self._loaded[1])


@lru_cache(maxsize=4)
def _recent(cls: Any, folder: Path, fingerprint: str) -> Any:
    return cls(folder, fingerprint)


@contextmanager
def _without_progress_bars() -> Iterator[None]:
    from transformers.utils import logging

    were_shown = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        if were_shown:
            logging.enable_progress_bar()


@contextmanager
def _explained(reads: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # a model's files can fail in transformers in any way
        cause = str(error).strip().partition("\n")[0][:200].rstrip(".")
        raise InputError(
            f"The encoder cannot be used for {reads}: {cause}. Choose one that transformers runs "
            "without code of its own."
        ) from error
