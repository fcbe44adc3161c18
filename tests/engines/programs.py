"""Starts the programs that the tests of the engines run, and stops them again."""

import json
import os
import pathlib
import queue
import re
import signal
import subprocess
import threading
import time

SOURCE = pathlib.Path(__file__).resolve().parents[2]
BUILD = SOURCE / "build"
POSECAST = BUILD / "bin/posecast"
WINK = SOURCE / "tests/bindings/probe_wink.graph.json"  # A graph for the demo's dwarf.


class Program:
    """A running program. A line of its output that is a JSON object is a record, and any other line is text."""

    def __init__(self, *command, **options):
        self._process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, start_new_session=True, **options
        )
        self._records = queue.SimpleQueue()
        self.text = ""
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        with self._process.stdout as output:
            for line in output:
                if line.startswith("{") and line.endswith("}\n"):
                    self._records.put(json.loads(line))
                else:
                    self.text += line

    def take_records(self):
        """Returns the records that have been printed since the last call. The program must still be running."""
        records = [self._records.get() for _ in range(self._records.qsize())]
        assert records or self._reader.is_alive(), f"{self._process.args[0]} has ended:\n{self.text}"
        return records

    def wait_for(self, pattern, seconds=120):
        """Waits until the program's text matches a regular expression, and returns the match."""
        deadline = time.monotonic() + seconds
        while True:
            is_running = self._reader.is_alive()
            if match := re.search(pattern, self.text):
                return match
            assert is_running and time.monotonic() < deadline, f"no '{pattern}' in:\n{self.text}"
            time.sleep(0.02)

    def interrupt(self, seconds=60):
        """Does what Ctrl-C does, and returns the exit code once the programs that this one started have ended too."""
        os.killpg(self._process.pid, signal.SIGINT)
        code = self._process.wait(timeout=seconds)
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            try:
                os.killpg(self._process.pid, 0)
            except ProcessLookupError:
                return code
            time.sleep(0.05)
        raise AssertionError(f"{self._process.args[0]} has left a program running")

    def stop(self):
        """Ends the program, and the programs that it has started."""
        for ending in (signal.SIGTERM, signal.SIGKILL):
            try:
                os.killpg(self._process.pid, ending)
                self._process.wait(timeout=20)
            except (ProcessLookupError, subprocess.TimeoutExpired):
                pass

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stop()


class Server:
    """A `posecast serve` on free ports of loopback. `address` is for gRPC, and `websocket` is a ws:// or wss:// URL."""

    def __init__(self, assets, *flags):
        self._command = (POSECAST, "serve", assets, *flags)
        self._start("127.0.0.1:0", "127.0.0.1:0")

    def _start(self, address, websocket_address):
        self._program = Program(*self._command, "--listen", address, "--websocket", websocket_address)
        try:
            self.address = self._program.wait_for(r"listening on (127.0.0.1:\d+)")[1]
            self.websocket, self._websocket_address = self._program.wait_for(r"on (wss?://(127.0.0.1:\d+))").groups()
        except AssertionError:
            self._program.stop()
            raise

    def restart(self):
        """Stops the server, and starts another on the same ports."""
        self._program.stop()
        self._start(self.address, self._websocket_address)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._program.stop()
