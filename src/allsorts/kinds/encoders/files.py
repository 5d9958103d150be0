"""An encoder's files: fetched when a user names it, and only looked for when a model does."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

from allsorts.core.errors import InputError
from allsorts.core.stored import Stored
from allsorts.kinds.encoders.cache import cache_folder, make_cache_folder
from allsorts.kinds.encoders.hub import DATA_FILES, HUB_NAME, download


class Pretrained(Stored, dict=True, eq=True):
    """Which encoder was used. It holds neither the weights nor the path to them."""

    name: str  # on the hub, or the last part of a folder's path
    revision: str | None  # on the hub; None for a folder
    fingerprint: str  # of the files

    def __post_init__(self) -> None:
        """A model file may say anything, and these words become paths."""
        is_hub = HUB_NAME.fullmatch(self.name) and re.fullmatch(r"\w+", self.revision or "")
        is_folder = self.revision is None and not re.search(r"[/\\]", self.name)
        if not ((is_hub or is_folder) and re.fullmatch("[0-9a-f]{64}", self.fingerprint)):
            raise ValueError("an encoder's name is not valid")

    @classmethod
    def fetch(cls, name: str) -> Self:
        """The encoder in a folder, or else on the Hugging Face hub."""
        _require_extra()
        is_local = bool(name) and (folder := Path(name).expanduser().resolve()).is_dir()
        if not is_local:
            name, folder = download(name)
        is_safe = all(any(place.glob("*.safetensors")) for place in _weighted_folders(folder))
        if not (is_safe and (folder / "config.json").is_file()):
            raise InputError(
                f"The encoder {name!r} needs a config.json and weights as safetensors. Other "
                "formats can run code, so they are not read. Convert it, or choose another."
            )
        name, revision = (folder.name, None) if is_local else (name, folder.name)
        encoder = cls(name, revision, _fingerprint(folder))
        vars(encoder)["folder"] = folder
        with suppress(OSError):
            make_cache_folder()
            encoder._signpost.write_text(str(folder), "utf-8")
        return encoder

    @cached_property
    def folder(self) -> Path:
        """Where the same files are on this machine. Nothing is downloaded."""
        _require_extra()
        for folder in self._places():
            if folder.is_dir() and _fingerprint(folder) == self.fingerprint:
                return folder
        way_out = "Put an unchanged copy of that folder in the working folder."
        if self.revision:
            way_out = f"If you trust it, run: hf download {self.name} --revision {self.revision}"
        raise InputError(
            f"The model was fitted with the encoder {self.name!r}, which is not on this machine "
            f"as it was then. {way_out}"
        )

    @property
    def _signpost(self) -> Path:
        return cache_folder() / f"{self.fingerprint}.folder"

    def _places(self) -> Iterator[Path]:
        with suppress(OSError):
            yield Path(self._signpost.read_text("utf-8"))
        yield Path(self.name).absolute()
        if self.revision:
            from huggingface_hub.constants import HF_HUB_CACHE

            repository = "models--" + self.name.replace("/", "--")
            yield Path(HF_HUB_CACHE, repository, "snapshots", self.revision)


def _require_extra() -> None:
    if not all(map(find_spec, ("torch", "transformers", "sentence_transformers"))):
        raise InputError(
            "Pretrained encoders need the extra 'encoders'. In your clone of allsorts, run: "
            'pip install ".[encoders]"'
        )


def settings_in(path: Path) -> Any:
    """What one of an encoder's JSON files says. Most of them are optional."""
    try:
        return json.loads(path.read_bytes()) if path.is_file() else {}
    except ValueError as error:
        raise InputError(f"The encoder's file {path} is damaged. Get it again.") from error


def _weighted_folders(folder: Path) -> list[Path]:
    """The folder, and those of any sentence-transformers modules with weights, such as Dense."""
    modules = settings_in(folder / "modules.json")
    paths = (m.get("path") for m in modules if not m["type"].endswith(("Pooling", "Normalize")))
    return [folder, *(folder / path for path in paths if path)]


def _fingerprint(folder: Path) -> str:
    digest = hashlib.sha256()
    for place in _weighted_folders(folder):
        for pattern in (*DATA_FILES, "*Pooling/config.json"):
            for path in sorted(place.glob(pattern)):
                with path.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
