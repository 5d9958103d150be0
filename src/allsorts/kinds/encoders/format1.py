"""Encoders as models of format 1 ran them, whose clusters only those vectors fit.

They pooled the last layer whatever the model was, and squeezed each picture into a square.
"""

from typing import Any

import numpy as np
from PIL import Image

from allsorts.kinds.encoders.files import settings_in
from allsorts.kinds.encoders.networks import SAFELY
from allsorts.kinds.encoders.pictures import PictureNetwork, class_token_or_mean
from allsorts.kinds.encoders.texts import TextNetwork

_MOST_TOKENS = 512  # where the encoder states no limit of its own


class Format1TextNetwork(TextNetwork):
    """The first or last token if the model's settings say so, or else the mean."""

    recipe = "text-1"

    def _load(self) -> Any:
        import torch
        from sentence_transformers import SentenceTransformer
        from sentence_transformers.sentence_transformer.modules import Pooling, Transformer

        has_towers = "text_config" in settings_in(self.folder / "config.json")
        method = "get_text_features" if has_towers else "forward"
        tokens = Transformer(
            str(self.folder),
            model_kwargs={"use_safetensors": True, "dtype": torch.float32, **SAFELY},
            processor_kwargs=dict(SAFELY),
            config_kwargs=dict(SAFELY),
            modality_config={"text": {"method": method, "method_output_name": "last_hidden_state"}},
            module_output_name="token_embeddings",
        )
        stated = settings_in(self.folder / "sentence_bert_config.json").get("max_seq_length")
        tokens.max_seq_length = stated or min(tokens.max_seq_length, _MOST_TOKENS)
        pooling = Pooling(tokens.get_embedding_dimension(), self._pooling_mode())
        return SentenceTransformer(modules=[tokens, pooling], device="cpu")

    def _pooling_mode(self) -> str:
        stated = settings_in(self.folder / "1_Pooling/config.json")
        flags = {"cls": "pooling_mode_cls_token", "lasttoken": "pooling_mode_lasttoken"}
        modes = (m for m in flags if stated.get("pooling_mode") == m or stated.get(flags[m]))
        return next(modes, "mean")


class Format1PictureNetwork(PictureNetwork):
    """The class token or the mean, of squares with the model's `side`."""

    recipe = "pictures-1"

    @property
    def side(self) -> int:
        """In pixels."""
        size = self._settings.get("crop_size") or self._settings["size"]
        return int(min(size.values()) if isinstance(size, dict) else size)

    @property
    def _settings(self) -> Any:
        return settings_in(self.folder / "preprocessor_config.json")

    def _inputs(self, pictures: list[Image.Image]) -> dict[str, Any]:
        import torch

        mean, deviation = self._settings.get("image_mean", 0), self._settings.get("image_std", 1)
        scores = (np.array(pictures) / np.float32(255) - np.float32(mean)) / np.float32(deviation)
        return {"pixel_values": torch.as_tensor(scores.transpose(0, 3, 1, 2))}

    def _pooled(self, inputs: dict[str, Any]) -> Any:
        tower = getattr(self.model, "vision_model", self.model)
        return class_token_or_mean(tower(**inputs).last_hidden_state)
