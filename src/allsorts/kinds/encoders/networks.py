"""Running an encoder. Its files are read as data: architectures come from transformers alone.

The sentence-transformers library is not used, because it imports whichever classes a model's files
name.
"""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from allsorts.core.arrays import Floats
from allsorts.core.errors import InputError

_SAFELY = {"local_files_only": True, "trust_remote_code": False}
_MOST_TOKENS = 512  # where the encoder states no limit of its own
_LOCK = threading.RLock()  # neither loading nor a tokenizer is safe on two threads


class _Network:
    """An encoder's folder. The weights are loaded when something is not in the cache."""

    reads: str  # for messages
    input_name: str

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def _settings(self, name: str) -> Any:
        path = self.folder / name
        return json.loads(path.read_bytes()) if path.is_file() else {}

    @cached_property
    def _loaded(self) -> tuple[Any, int]:
        import torch
        from transformers import AutoModel

        with _explained(self.reads), _without_progress_bars():
            model = AutoModel.from_pretrained(
                self.folder, use_safetensors=True, dtype=torch.float32, **_SAFELY
            )
            tower = "text_model" if self.input_name == "input_ids" else "vision_model"
            model = getattr(model, tower, model)  # CLIP and its like have both
            if model.main_input_name != self.input_name:
                raise ValueError(f"it reads {model.main_input_name}")
        device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
        return model.to(device).eval(), torch.get_num_threads()

    def _states(self, inputs: dict[str, Any]) -> Floats:
        """The last layer for one object. One thread, since the block runner owns the others."""
        import torch

        with _LOCK:
            model, usual_threads = self._loaded
        torch.set_num_threads(1)
        try:
            with torch.inference_mode(), _explained(self.reads):
                tensors = {k: torch.as_tensor(v, device=model.device) for k, v in inputs.items()}
                return model(**tensors).last_hidden_state[0].cpu().numpy()
        finally:
            torch.set_num_threads(usual_threads)


class TextNetwork(_Network):
    """A transformer, pooled as its sentence-transformers settings say, or else by the mean."""

    reads, input_name = "text", "input_ids"

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        steps = {step["type"].rpartition(".")[2] for step in self._settings("modules.json")}
        if others := steps - {"Transformer", "Pooling", "Normalize"}:
            raise ValueError(f"it has a {min(others)} module, which is not supported")
        pooling = self._settings("1_Pooling/config.json")
        mode = pooling.get("pooling_mode")
        self.tokens = slice(None)
        if mode == "cls" or pooling.get("pooling_mode_cls_token"):
            self.tokens = slice(1)
        elif mode == "lasttoken" or pooling.get("pooling_mode_lasttoken"):
            self.tokens = slice(-1, None)
        self.most_tokens = self._settings("sentence_bert_config.json").get("max_seq_length")

    @cached_property
    def _tokenizer(self) -> Any:
        from transformers import AutoTokenizer

        with _explained(self.reads):
            return AutoTokenizer.from_pretrained(self.folder, **_SAFELY)

    def encode(self, content: bytes) -> Floats:
        """The vector of a text, from as much of its start as the encoder takes."""
        with _LOCK:
            most = self.most_tokens or min(self._tokenizer.model_max_length, _MOST_TOKENS)
            inputs = self._tokenizer([content.decode()], truncation=True, max_length=most)
        return self._states(inputs)[self.tokens].mean(axis=0)

    @property
    def blank(self) -> bytes:
        """Some content, by which to try the encoder."""
        return b"a"


class PictureNetwork(_Network):
    """A vision model's class token or, if it has none, its mean over the picture."""

    reads, input_name = "pictures", "pixel_values"

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        settings = self._settings("preprocessor_config.json")
        if not settings:
            raise ValueError("it has no preprocessor_config.json")
        size = settings.get("crop_size") or settings["size"]
        self.side = int(min(size.values()) if isinstance(size, dict) else size)
        self.mean = np.array(settings.get("image_mean", 0), np.float32)
        self.deviation = np.array(settings.get("image_std", 1), np.float32)

    def encode(self, content: bytes) -> Floats:
        """The vector of a square of RGB pixels."""
        pixels = np.frombuffer(content, np.uint8).reshape(1, self.side, self.side, 3)
        scores = (pixels / np.float32(255) - self.mean) / self.deviation
        states = self._states({self.input_name: scores.transpose(0, 3, 1, 2)})
        if states.ndim == 3:  # a convolutional network's channels, rows and columns
            return states.mean(axis=(1, 2))
        has_class_token = len(states) ** 0.5 % 1 > 0  # patches alone make a square
        return states[0] if has_class_token else states.mean(axis=0)

    @property
    def blank(self) -> bytes:
        """Some content, by which to try the encoder."""
        return bytes(3 * self.side**2)


def network_in(folder: Path, fingerprint: str, cls: Any) -> Any:
    """The network in a folder, shared by all threads."""
    with _LOCK, _explained(cls.reads):
        return _recent(cls, folder, fingerprint)


@lru_cache(maxsize=4)
def _recent(cls: Any, folder: Path, _fingerprint: str) -> _Network:
    return cls(folder)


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
