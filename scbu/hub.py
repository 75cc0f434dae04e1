"""Models from a folder, or from Hugging Face."""

from pathlib import Path
from typing import Any, cast

from scbu import progress
from scbu.errors import InputError, ScbuError, needs_extra

_MODEL_FILES = ["*.json", "*.safetensors", "*.txt", "*.model", "*.jinja", "model.bin"]


def folder(name: str) -> Path:
    """A model's folder. Once it is here, the hub is not contacted again."""
    if (given := Path(name).expanduser()).is_dir():
        return given
    if name.startswith((".", "/", "~")):
        raise InputError(f"{name}: no such folder")
    from huggingface_hub import constants, errors, snapshot_download

    constants.HF_HUB_DISABLE_TELEMETRY = True
    try:
        try:
            found = snapshot_download(name, allow_patterns=_MODEL_FILES, local_files_only=True)
        except errors.LocalEntryNotFoundError:
            progress.log.info("Downloading %s, once", name)
            found = snapshot_download(name, allow_patterns=_MODEL_FILES)
    except (OSError, ValueError) as error:
        raise ScbuError(f"{name} could not be downloaded: {error}") from error
    return Path(str(found))


def captioner(name: str) -> tuple[Any, Any]:
    """A vision-language model's processor, and the model."""
    with needs_extra("local", "Writing captions"):
        import transformers
    found, library = folder(name), cast(Any, transformers)
    model = library.AutoModelForImageTextToText.from_pretrained(found, use_safetensors=True, dtype="float32")
    return library.AutoProcessor.from_pretrained(found), model
