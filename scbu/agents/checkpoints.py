"""A debate's checkpoints: one SQLite file in the cache, which lasts only while the debate is unfinished."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver

from scbu.agents.judges import Answer
from scbu.agents.spending import BudgetError
from scbu.errors import ScbuError
from scbu.files import cache_folder, exclusive
from scbu.records import Opinion


@contextmanager
def checkpoints(debate: str) -> Iterator[SqliteSaver]:
    """The saver for one debate. A second command with the same debate waits here."""
    path = cache_folder("debates") / f"{debate}.sqlite"
    with exclusive(path):
        try:
            try:
                saver = _open(path)
            except sqlite3.DatabaseError:
                _remove(path)  # The replies are cached apart, so starting over pays for none twice.
                saver = _open(path)
            with closing(saver.conn):
                yield saver
        except BudgetError:
            raise
        except sqlite3.Error as error:
            _remove(path)
            raise ScbuError(f"{path}: the debate could not be saved ({error}); the replies so far are kept") from error
        except Exception:
            _remove(path)  # Resuming would meet the same recorded failures again.
            raise
        _remove(path)


def _open(path: Path) -> SqliteSaver:
    path.touch(mode=0o600)
    connection = sqlite3.connect(path, check_same_thread=False)
    saver = SqliteSaver(connection, serde=JsonPlusSerializer(allowed_msgpack_modules=[Answer, Opinion]))
    try:
        connection.execute("PRAGMA synchronous=OFF")  # Safe against a kill; a power cut costs only the checkpoint.
        saver.setup()
    except sqlite3.DatabaseError:
        connection.close()
        raise
    return saver


def _remove(path: Path) -> None:
    for suffix in ("-wal", "-shm", ""):
        Path(f"{path}{suffix}").unlink(missing_ok=True)
