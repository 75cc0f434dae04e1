"""Models from a folder, or from Hugging Face."""

from pathlib import Path
from typing import Any, cast

from scbu.util import progress
from scbu.util.errors import InputError, ScbuError, needs_extra

_MODEL_FILES = ["*.json", "*.safetensors", "*.txt", "*.model", "*.jinja", "model.bin"]


def on_disk(name: str) -> Path | None:
    """Return the folder of the Hugging Face model `name`, if it is fully downloaded. The hub is not contacted."""
    from huggingface_hub import errors, snapshot_download

    try:
        return Path(str(snapshot_download(name, allow_patterns=_MODEL_FILES, local_files_only=True)))
    except errors.LocalEntryNotFoundError:
        return None


def folder(name: str) -> Path:
    """Return the folder of the model `name`, and download it if needed. After that, the hub is not contacted."""
    if (given := Path(name).expanduser()).is_dir():
        return given
    if name.startswith((".", "/", "~")):
        raise InputError(f"{name}: no such folder")
    from huggingface_hub import constants, snapshot_download

    constants.HF_HUB_DISABLE_TELEMETRY = True
    try:
        if found := on_disk(name):
            return found
        # A warning, so that a notebook shows it too.
        progress.log.warning("Downloading %s, once", name)
        return Path(str(snapshot_download(name, allow_patterns=_MODEL_FILES)))
    except (OSError, ValueError) as error:
        raise ScbuError(f"{name} could not be downloaded: {error}") from error


def captioner(name: str) -> tuple[Any, Any]:
    """Load the vision-language model `name`, and return its processor and the model."""
    with needs_extra("local", "Writing captions"):
        import transformers
    found, library = folder(name), cast(Any, transformers)
    model = library.AutoModelForImageTextToText.from_pretrained(found, use_safetensors=True, dtype="float32")
    return library.AutoProcessor.from_pretrained(found), model
