"""Ends a command at once on Ctrl-C, with its drafts removed."""

import signal
import socket
import threading

from scbu.drafts import abandon_drafts

_STOPPING = (signal.SIGINT, signal.SIGTERM)


def stop_on_signals() -> None:
    """Every file is written whole or not at all, so nothing need be waited for.

    A thread does it, since Python's own handlers wait until the main thread is back from a model or a library.
    """
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.detach())
    for number in _STOPPING:
        signal.signal(number, lambda *_: None)
    threading.Thread(target=_stop, args=[reader], daemon=True).start()


def _stop(signals: socket.socket) -> None:
    while (number := signals.recv(1)[0]) not in _STOPPING:
        pass
    abandon_drafts()
    import ctypes

    # A shell ends a loop only if the signal itself ended the command, and `signal.signal` is the main thread's.
    ctypes.pythonapi.PyOS_setsig(number, None)
    signal.raise_signal(number)
