"""Reading users' files, and writing ours."""

import os
import tempfile
from pathlib import Path
from typing import TypeVar

import charset_normalizer
import platformdirs
import yaml
from pydantic import BaseModel, ValidationError

from scbu.errors import InputError

Model = TypeVar("Model", bound=BaseModel)

MAX_TEXT_BYTES = 50_000_000
MAX_YAML_BYTES = 200_000
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "gb18030"]


def read_bytes(path: Path, limit: int) -> bytes:
    """The first `limit` bytes of a file that exists and is not empty."""
    try:
        if not path.is_file():
            raise InputError(f"{path}: {'not a file' if path.exists() else 'no such file'}")
        with path.open("rb") as file:
            data = file.read(limit)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    if not data:
        raise InputError(f"{path}: the file is empty")
    return data


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    """A text file's content."""
    data = read_bytes(path, limit + 1)
    if len(data) > limit:
        raise InputError(f"{path}: larger than the limit of {limit / 1e6:g} MB for this kind of file")
    decoded = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS).best()
    if decoded is None or "\0" in str(decoded):
        raise InputError(f"{path}: not a text file, or not a kind of file that SCBU reads")
    if not str(decoded).strip():
        raise InputError(f"{path}: the file is empty")
    return str(decoded)


class _TextLoader(yaml.BaseLoader):
    """Leaves scalars as text for pydantic to convert: YAML would read `name: No` as false and 026 as 22."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[object, object]:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise yaml.MarkedYAMLError(problem="a key is given twice", problem_mark=node.start_mark)
        return {key: None if value in ("", "~", "null") else value for key, value in mapping.items()}


def read_yaml(path: Path, model: type[Model]) -> Model:
    """A YAML file, checked against a record type."""
    try:
        return model.model_validate(yaml.load(read_text(path, MAX_YAML_BYTES), _TextLoader))
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{path}{line}: not valid YAML: {error.problem}") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path}: not valid YAML, or nested too deeply") from error
    except ValidationError as error:
        raise InputError(f"{path}: {explain(error)}") from error


def explain(error: ValidationError) -> str:
    """A validation error's first problem, in a few words."""
    problem = error.errors(include_input=False)[0]
    plain = {"extra_forbidden": "unknown key", "model_type": "expected 'key: value' lines"}
    message = plain.get(problem["type"], problem["msg"].removeprefix("Value error, "))
    where = ".".join(map(str, problem["loc"]))
    return f"{where}: {message}" if where else message


def write_private(path: Path, content: str | bytes) -> None:
    """Write a file whole or not at all, readable by its owner only."""
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".scbu-") as folder:
        draft = Path(folder, "draft")
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.chmod(0o600)
        draft.replace(path)


def cache_folder(kind: str) -> Path:
    """Where replies or perception are cached."""
    return Path(os.environ.get("SCBU_CACHE") or platformdirs.user_cache_dir("scbu")).expanduser() / kind
