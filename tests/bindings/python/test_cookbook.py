"""Runs the examples of docs/cookbook.md in order, in a folder that has the mannequin."""

import pathlib
import re
import shutil
import subprocess
import sys
import tempfile
import unittest

import support

PAGE = pathlib.Path(__file__).resolve().parents[3] / "docs/cookbook.md"


class Cookbook(unittest.TestCase):
    def test_each_example_prints_what_the_page_says(self):
        folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copy(pathlib.Path(support.ASSETS, "mannequin.glb"), folder / "hero.glb")
        printed = []
        for language, name, text in re.findall(r"^```(\w+) ?(\S*)\n(.*?)^```", PAGE.read_text(), re.M | re.S):
            if language == "json":
                (folder / name).write_text(text)
            elif language == "python":
                run = subprocess.run([sys.executable, "-c", text], cwd=folder, capture_output=True, text=True)
                printed.append(run.stdout + run.stderr)
            else:
                self.assertEqual(printed[-1], text)
        self.assertEqual(len(printed), 5)
