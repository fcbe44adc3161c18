"""A base class for the tests of the deploy files. POSECAST_PROGRAMS is the folder that has the build's programs."""

import os
import pathlib
import subprocess
import tempfile
import time
import unittest

SOURCE = pathlib.Path(__file__).resolve().parents[2]
DEPLOY = SOURCE / "deploy"
PROGRAMS = pathlib.Path(os.environ.get("POSECAST_PROGRAMS", SOURCE / "build/bin")).resolve()


class Test(unittest.TestCase):
    """A test with a folder of its own, whose processes end with it."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)

    def attempt(self, *command, **options):
        """Runs a program to its end, and returns the result even if it failed."""
        options.setdefault("cwd", self.folder)
        return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)

    def output(self, *command, **options):
        """Runs a program that must succeed, and returns its standard output."""
        result = self.attempt(*command, **options)
        self.assertEqual(result.returncode, 0, f"{command}: {result.stdout}{result.stderr}")
        return result.stdout

    def start(self, *command, **options):
        """Leaves a program running. The result's `said()` returns all that it has printed."""
        log = tempfile.NamedTemporaryFile(dir=self.folder)
        self.addCleanup(log.close)
        process = subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log, **options)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        process.said = pathlib.Path(log.name).read_text
        return process

    def eventually(self, holds, explain=str):
        """Asks until the answer is true, and returns it. Fails after a minute."""
        deadline = time.monotonic() + 60
        while not (answer := holds()):
            if time.monotonic() > deadline:
                self.fail(f"It never came to hold. {explain()}")
            time.sleep(0.05)
        return answer
