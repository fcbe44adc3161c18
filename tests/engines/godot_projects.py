"""Makes Godot projects that have the addon, and runs them without a display."""

import os
import pathlib
import re
import shutil
import subprocess
import time

from programs import BUILD, SOURCE, Program

GODOT = os.environ["GODOT"]
ADDONS = pathlib.Path(os.environ.get("POSECAST_ADDONS", BUILD / "packages/godot/addons"))
SCRIPTS = SOURCE / "tests/engines/godot"
DUEL_ASSETS = BUILD / "samples/duel_assets"
COMPLAINT = re.compile(r"^(SCRIPT ERROR|ERROR|WARNING).*\n.*", re.MULTILINE)


def make_project(folder, *sources):
    """Copies the addon and some files or folders' contents into a folder, and has Godot import it all."""
    shutil.copytree(ADDONS, folder / "addons")
    for source in sources:
        shutil.copytree(source, folder, dirs_exist_ok=True) if source.is_dir() else shutil.copy(source, folder)
    import_project(folder)
    return folder


def import_project(folder):
    command = ("bash", "-c", '. "$0" && import_godot_project "$1"', SOURCE / ".ci/functions", folder)
    subprocess.run(command, check=True, timeout=600)


def start(project, *arguments):
    """Starts Godot on a project, and returns the Program."""
    return Program(GODOT, "--headless", "--path", project, *arguments)


def start_script(project, script, *arguments):
    return start(project, "--script", script, "--", *arguments)


def result_of(program, seconds=300, allows_complaints=False):
    """Returns the first record that a program prints. As a rule, Godot must have logged no error or warning."""
    deadline = time.monotonic() + seconds
    while True:
        records = program.take_records()
        assert allows_complaints or not COMPLAINT.search(program.text), program.text
        if records:
            return records[0]
        assert time.monotonic() < deadline, f"no result came:\n{program.text}"
        time.sleep(0.05)
