"""Ends a command at once on Ctrl-C, with its temporary files removed."""

import os
import signal
import socket
import threading

from scbu.util.atomic import remove_own_temporary_files

_STOPPING = (signal.SIGINT, signal.SIGTERM)


def stop_on_signals() -> None:
    """Make Ctrl-C and SIGTERM end the process at once, which is safe since every file is written atomically.

    A thread does it, since Python's own handlers wait until the main thread is back from a model or a library.
    """
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.detach())
    for number in _STOPPING:
        signal.signal(number, lambda *_: None)
    threading.Thread(target=_stop, args=[reader], daemon=True).start()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_stop_plainly)


def _stop_plainly() -> None:
    """Restore the default handlers in a plugin's forked worker, whose signals would otherwise reach its parent."""
    signal.set_wakeup_fd(-1)
    for number in _STOPPING:
        signal.signal(number, signal.SIG_DFL)


def _stop(signals: socket.socket) -> None:
    while (number := signals.recv(1)[0]) not in _STOPPING:
        pass
    try:
        remove_own_temporary_files()
    finally:
        os._exit(128 + number)
