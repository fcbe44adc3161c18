"""A WebSocket client that shows a test the server's answer to its request, and every frame, including pings."""

import base64
import http.client
import os
import socket
import ssl

BINARY, PING, PONG = 2, 9, 10


class WebSocket:
    """Asks for a WebSocket over TLS. `status` is 101 if it is open. Otherwise `refusal` has the answer's text."""

    def __init__(self, address, target, authority, headers):
        context = ssl.create_default_context(cafile=authority)
        # A browser may offer both.
        context.set_alpn_protocols(["h2", "http/1.1"])
        self.socket = context.wrap_socket(socket.create_connection(address, timeout=40), server_hostname="posecast")
        key = base64.b64encode(os.urandom(16)).decode()
        lines = [f"GET {target} HTTP/1.1", "Host: posecast", "Connection: Upgrade", "Upgrade: websocket"]
        lines += ["Sec-WebSocket-Version: 13", f"Sec-WebSocket-Key: {key}", *headers]
        self.socket.sendall("\r\n".join([*lines, "", ""]).encode())
        self.reader = self.socket.makefile("rb")
        self.status = int(self.reader.readline().split()[1])
        length = http.client.parse_headers(self.reader).get("content-length", "0")
        self.refusal = self.reader.read(int(length)).decode()

    def close(self):
        self.reader.close()
        self.socket.close()

    def send(self, payload, kind=BINARY):
        """Sends a frame of under 64 KiB. Its mask is all zeros, which leaves the payload as it is."""
        size = len(payload)
        length = bytes([0x80 | size]) if size < 126 else b"\xfe" + size.to_bytes(2, "big")
        self.socket.sendall(bytes([0x80 | kind]) + length + bytes(4) + payload)

    def receive(self):
        """Returns the next frame's kind and payload."""
        first, size = self.reader.read(2)
        if size >= 126:
            size = int.from_bytes(self.reader.read(2 if size == 126 else 8), "big")
        return first & 15, self.reader.read(size)
