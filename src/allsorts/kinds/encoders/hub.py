"""Getting the whole of one revision of a model from the Hugging Face hub."""

import re
from contextlib import suppress
from pathlib import Path

from allsorts.core.errors import InputError

HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
DATA_FILES = "*.json", "*.safetensors", "*.txt", "*.model"  # neither code nor pickles
_OTHER_FORMATS = "onnx/*", "openvino/*", "coreml/*"

TEXT_DEFAULT, PICTURE_DEFAULT = "sentence-transformers/all-MiniLM-L6-v2", "facebook/dinov2-small"
_PINNED = {
    TEXT_DEFAULT: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    PICTURE_DEFAULT: "ed25f3a31f01632728cabb09d1542f84ab7b0056",
}


def download(wanted: str) -> tuple[str, Path]:
    """The name in ``owner/name`` or ``owner/name@revision``, and a folder named for its commit.

    Other programs fetch only the files that they need, so a copy in the hub's cache is trusted only
    with the hub's list of its files. Once that is here too, no connection is needed.
    """
    name, _, revision = wanted.partition("@")
    if not HUB_NAME.fullmatch(name):
        raise InputError(
            f"The encoder {wanted!r} is not a folder. Give a folder, a name on the Hugging Face "
            f"hub such as {PICTURE_DEFAULT!r}, or true for the default."
        )
    from huggingface_hub import get_cached_repo_tree, snapshot_download

    def whole(local_files_only: bool) -> tuple[str, Path]:
        path = snapshot_download(
            name,
            revision=revision or _PINNED.get(name),
            allow_patterns=list(DATA_FILES),
            ignore_patterns=list(_OTHER_FORMATS),
            local_files_only=local_files_only,
        )
        get_cached_repo_tree(name, revision=Path(path).name)  # without it, nothing was checked
        return name, Path(path)

    with suppress(Exception):  # the client's errors share no base
        return whole(local_files_only=True)
    try:
        return whole(local_files_only=False)
    except Exception as error:
        raise InputError(
            f"The encoder {wanted!r} is not a folder, and could not be fetched whole from the "
            f"Hugging Face hub ({type(error).__name__}). Check the name and the connection, or "
            "give the folder of a complete copy."
        ) from error
