"""Texts to vectors. sentence-transformers tokenises, prompts and pools as the model's files say."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

from allsorts.core.arrays import Floats
from allsorts.core.runner import run_each
from allsorts.kinds.encoders.files import Pretrained, settings_in
from allsorts.kinds.encoders.networks import LOCK, SAFELY, Network

_BATCH_TOKENS = 1024
_LEAST_TOKENS = 16  # for a few rows, BLAS takes another route and rounds otherwise
_E5 = re.compile(r"\be5-(small|base|large)(-v2)?$", re.IGNORECASE)


class Prompted(NamedTuple):
    """A text, and what is put before it."""

    prompt: str
    text: str


class TextNetwork(Network[Prompted]):
    """A sentence encoder, or any text model that sentence-transformers can make one of."""

    reads = recipe = "text"

    def _content(self, item: Prompted) -> bytes:
        return f"{len(item.prompt)} {item.prompt}{item.text}".encode()

    def _load(self) -> Any:
        import torch
        from sentence_transformers import SentenceTransformer

        weights = {"use_safetensors": True, "dtype": torch.float32}
        model = SentenceTransformer(str(self.folder), device="cpu", model_kwargs=weights, **SAFELY)
        if not model.supports("text"):
            raise ValueError("it reads no text")
        if model[0].config.model_type.startswith("siglip"):  # it pools the last place of a full row
            model[0].processing_kwargs.setdefault("text", {})["padding"] = "max_length"
        return model

    def _encode(self, items: list[Prompted]) -> list[Floats]:
        with LOCK:
            tokenizer = self.model.tokenizer
            tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token  # asked for, unused
            tokens = tokenizer([prompt + text for prompt, text in items], truncation=True)
        batches = unpadded_batches([len(row) for row in tokens["input_ids"]])
        answers = run_each(lambda batch: self._batch([items[at] for at in batch]), batches)
        vectors: dict[int, Floats] = {}
        for batch, answer in zip(batches, answers, strict=True):
            vectors.update(zip(batch, answer, strict=True))
        return [vectors[at] for at in range(len(items))]

    def _batch(self, items: list[Prompted]) -> Floats:
        with LOCK:
            inputs = self.model.preprocess([item.text for item in items], prompt=items[0].prompt)
        return self._run(lambda moved: self.model(moved)["sentence_embedding"], inputs)


def unpadded_batches(lengths: Sequence[int]) -> list[list[int]]:
    """The positions of texts with equally many tokens. A tiny batch is filled up with repeats.

    Padding would waste time, and leave a trace of the other texts in each vector.
    """
    batches = []
    order = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True)
    for length, group in groupby(order, key=lambda at: max(lengths[at], 1)):
        alike, size = list(group), max(_BATCH_TOKENS // length, 1)
        for start in range(0, len(alike), size):
            batch = alike[start : start + size]
            batches.append(batch * -(-_LEAST_TOKENS // (length * len(batch))))
    return batches


def own_prompt(encoder: Pretrained) -> str:
    """The prompt that an encoder has for clustering, or else by default, or else for documents."""
    settings = settings_in(encoder.folder / "config_sentence_transformers.json")
    prompts = {name.lower(): text for name, text in (settings.get("prompts") or {}).items()}
    if _E5.search(encoder.name):  # only the model cards ask for it
        prompts.setdefault("clustering", "query: ")
    names = "clustering", (settings.get("default_prompt_name") or "").lower(), "document", "passage"
    return next((prompts[name] or "" for name in names if name in prompts), "")
