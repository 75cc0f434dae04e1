"""A debate's checkpoints: one SQLite file in the cache, which lasts only while the debate is unfinished."""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver

from scbu.agents.judges import Answer
from scbu.agents.spending import BudgetError
from scbu.cache import Cached
from scbu.errors import ScbuError
from scbu.records import Opinion

_DAMAGE = (sqlite3.DatabaseError, UnicodeDecodeError)


@contextmanager
def checkpoints(debate: str) -> Iterator[SqliteSaver]:
    """The saver for one debate. A second command with the same debate waits here."""
    entry = Cached("debates", f"{debate}.sqlite")
    path = entry.path
    with entry.held():
        try:
            try:
                saver = _open(path)
            except _DAMAGE:
                _remove(path)  # The replies are cached apart, so starting over pays for none twice.
                saver = _open(path)
            with closing(saver.conn):
                yield saver
        except BudgetError:
            raise
        except sqlite3.Error as error:
            _remove(path)
            raise ScbuError(
                f"{path}: the debate could not be saved ({error}). Is the disk full? The replies so far are kept"
            ) from error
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
        _keep_sealed(connection)
    except _DAMAGE:
        connection.close()
        raise
    return saver


def _keep_sealed(connection: sqlite3.Connection) -> None:
    """Check the rows against their checksums, and have each new row get one. SQLite notices no changed vote."""
    connection.create_function("seal", -1, _seal)
    connection.execute("CREATE TABLE IF NOT EXISTS seals (seal TEXT)")
    found = set[str]()
    for table in ("checkpoints", "writes"):
        rows = connection.execute(f"SELECT * FROM {table}")
        found.update(_seal(*row) for row in rows.fetchall())
        values = ", ".join(f"NEW.{name}" for name, *_ in rows.description)
        connection.execute(
            f"CREATE TEMP TRIGGER seal_{table} AFTER INSERT ON {table} "
            f"BEGIN INSERT INTO seals VALUES (seal({values})); END"
        )
    if found != {seal for (seal,) in connection.execute("SELECT seal FROM seals")}:
        raise sqlite3.DatabaseError("its rows have changed")


def _seal(*row: object) -> str:
    return hashlib.sha256(repr(row).encode()).hexdigest()


def _remove(path: Path) -> None:
    for suffix in ("-wal", "-shm", ""):
        Path(f"{path}{suffix}").unlink(missing_ok=True)
