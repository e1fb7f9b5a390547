"""A port for a program that has to be told its port before it starts."""

import socket


def reserved_port() -> int:
    """A free loopback port, which for about a minute the system gives to nobody who asks for any port.

    A connection that was just closed keeps it in TIME_WAIT, and a server that sets SO_REUSEADDR can still listen on it.
    """
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.create_connection(listener.getsockname()):
        accepted, _ = listener.accept()
        accepted.close()  # the side that closes first is the one that waits
        return int(listener.getsockname()[1])
