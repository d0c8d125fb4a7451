"""Carries an agent's connections to the runner, over this process's standard input and output.

It runs in a container of its own that shares only the agent's loopback, and it reads none of what it carries. A frame
is a kind, a connection's number and a length, and then that many bytes. It keeps to Python 3.6, as old projects do.
"""

import itertools
import os
import socket
import struct
import sys
import threading
from typing import Dict  # noqa: UP035

HEADER = struct.Struct(">cII")
READY, OPENED, DATA, CLOSED = b"r", b"o", b"d", b"c"
MOST_CONNECTIONS = 256

connections: Dict[int, socket.socket] = {}  # noqa: UP006
room = threading.Semaphore(MOST_CONNECTIONS)
writing = threading.Lock()


def tell(kind: bytes, number: int, payload: bytes = b"") -> None:
    with writing:
        sys.stdout.buffer.write(HEADER.pack(kind, number, len(payload)) + payload)
        sys.stdout.buffer.flush()


def carry(number: int, connection: socket.socket) -> None:
    tell(OPENED, number)
    try:
        for payload in iter(lambda: connection.recv(1 << 18), b""):
            tell(DATA, number, payload)
    except OSError:
        pass
    del connections[number]
    connection.close()
    tell(CLOSED, number)
    room.release()


def accept(listener: socket.socket) -> None:
    for number in itertools.count(1):
        room.acquire()
        connection = connections[number] = listener.accept()[0]
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        threading.Thread(target=carry, args=(number, connection), daemon=True).start()


def deliver(connection: socket.socket, kind: bytes, payload: bytes) -> None:
    try:
        if kind == DATA:
            connection.sendall(payload)
        else:
            connection.shutdown(socket.SHUT_RDWR)
    except OSError:
        pass


def main() -> None:
    threading.stack_size(1 << 18)
    listener = socket.socket()
    listener.bind(("127.0.0.1", int(sys.argv[1])))
    listener.listen(1024)
    threading.Thread(target=accept, args=(listener,), daemon=True).start()
    tell(READY, 0)
    for header in iter(lambda: sys.stdin.buffer.read(HEADER.size), b""):
        kind, number, length = HEADER.unpack(header)
        payload = sys.stdin.buffer.read(length)
        connection = connections.get(number)
        if connection:
            deliver(connection, kind, payload)
    os._exit(0)


if __name__ == "__main__":
    main()
