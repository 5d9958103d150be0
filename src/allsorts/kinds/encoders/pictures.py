"""Pictures to vectors. transformers resizes, crops and pools as the model's files say."""

from functools import cached_property
from typing import Any

from PIL import Image

from allsorts.core.arrays import Floats
from allsorts.kinds.encoders.networks import LOCK, SAFELY, Network

_MOST_ELONGATED = 16  # a processor enlarges the short side, and the long one with it


class PictureNetwork(Network[Image.Image]):
    """A vision model, or the vision side of one such as CLIP. Each call is one batch."""

    reads = recipe = "pictures"

    def _content(self, item: Image.Image) -> bytes:
        return f"{item.size}".encode() + item.tobytes()

    def _load(self) -> Any:
        import torch
        from transformers import AutoModel

        weights = {"use_safetensors": True, "dtype": torch.float32, "output_loading_info": True}
        model, loading = AutoModel.from_pretrained(self.folder, **weights, **SAFELY)
        # A classifier's files have no pooler, and transformers makes up a random one.
        self._has_pooler = not any("pooler" in name for name in loading["missing_keys"])
        return model

    @cached_property
    def _processor(self) -> Any:
        from transformers.models.auto.image_processing_auto import AutoImageProcessor

        if not any(self.folder.glob("*processor_config.json")):
            raise ValueError("it has no preprocessor_config.json")
        # Pillow's, so that the vectors do not depend on whether torchvision is installed.
        return AutoImageProcessor.from_pretrained(self.folder, backend="pil", **SAFELY)

    def _encode(self, items: list[Image.Image]) -> list[Floats]:
        return list(self._run(self._pooled, self._inputs(items)))

    def _inputs(self, pictures: list[Image.Image]) -> dict[str, Any]:
        with LOCK:
            processor = self._processor
        return processor(list(map(_middle, pictures)), return_tensors="pt")

    def _pooled(self, inputs: dict[str, Any]) -> Any:
        outputs = getattr(self.model, "get_image_features", self.model)(**inputs)
        if self._has_pooler and outputs.get("pooler_output") is not None:
            return outputs.pooler_output.flatten(1)
        return class_token_or_mean(outputs.last_hidden_state)


def class_token_or_mean(states: Any) -> Any:
    """A vector for each picture, from the last layer of a model that pools nothing itself."""
    if states.ndim == 4:  # a convolutional network's channels, rows and columns
        return states.mean((2, 3))
    has_class_token = states.shape[1] ** 0.5 % 1 > 0  # patches alone make a square
    return states[:, 0] if has_class_token else states.mean(1)


def _middle(picture: Image.Image) -> Image.Image:
    width, height = (min(side, _MOST_ELONGATED * min(picture.size)) for side in picture.size)
    left, top = (picture.width - width) // 2, (picture.height - height) // 2
    return picture.crop((left, top, left + width, top + height))
