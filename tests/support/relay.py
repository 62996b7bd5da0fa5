"""A relay in front of a database. It counts round trips, and can cut a connection at any of them."""

import select
import socket
import threading
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit


class Relay(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, url):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.port = urlsplit(url).port
        self.url = url.replace(f":{self.port}/", f":{self.server_address[1]}/")
        self.requests = []  # the first bytes of each round trip
        self.cut_at = None  # the number of a round trip, from 1
        self.delivers = False  # whether the database gets that request, so that only its reply is lost

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _Handler(BaseRequestHandler):
    def handle(self):
        relay, client = self.server, self.request
        with suppress(OSError), socket.create_connection(("127.0.0.1", relay.port)) as database:
            for each in (client, database):
                each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            is_asking = is_cut = False
            while data := (sender := select.select([client, database], [], [])[0][0]).recv(2**20):
                if sender is client and not is_asking:
                    relay.requests.append(data[:200])
                    is_cut = len(relay.requests) == relay.cut_at
                is_asking = sender is client
                if is_cut and not (is_asking and relay.delivers):
                    return
                (database if is_asking else client).sendall(data)
