"""Runs the game servers' packages on Linux and under Wine, and compares them with the ordinary build."""

import base64
import functools
import json
import math
import os
import re
import shutil
import subprocess
import sys
import unittest

from test_packages import ASSETS, C_FLAGS, HERE, MINGW, NATIVE, PACKAGES, PROGRAMS, SOURCE, WINE, library_of, run, work
from transcripts import of_kind

sys.path.append(str(HERE.parent / "engines"))
from programs import Program  # noqa: E402

WORLDS = {
    "ordinary": PROGRAMS.parent / "lib/libposecast_world_c.so",
    "linux": PACKAGES / "linux-server/libposecast_world_c.so",
    "windows": PACKAGES / "windows-server/posecast_world_c.dll",
}
CLIENT = PACKAGES / "linux-server/libposecast_client_c.so"
PLATFORMS = ("linux", "windows")
# No legacy code page has all of these characters, and the last takes two units of UTF-16.
FOREIGN = "é дом 剣 🗡"
RUNNER, VICTIM, TARGET = "123"

BVH = """HIERARCHY
ROOT bone { OFFSET 0 1 0 CHANNELS 3 Zrotation Xrotation Yrotation End Site { OFFSET 0 1 0 } }
MOTION
Frames: 2
Frame Time: 0.5
0 0 0
10 20 30
"""


def setUpModule():
    unittest.addModuleCleanup(shutil.rmtree, work)
    # This stops only the server of our own prefix.
    unittest.addModuleCleanup(subprocess.call, ["wineserver", "-k"], env=os.environ | WINE)
    # Wine reads the names of Linux's files in the locale's encoding.
    os.environ["LC_ALL"] = "C.UTF-8"


@functools.cache
def program(platform):
    """Compiles authority.c with the packages' own headers, and returns the command that runs it."""
    _, compiler, launcher = NATIVE[platform]
    includes = (f"-I{PACKAGES / name}/include" for name in (f"{platform}-server", platform))
    run(*compiler, *C_FLAGS, *includes, HERE / "authority.c", "-pthread", "-o", f"authority-{platform}.exe")
    return [*launcher, work / f"authority-{platform}.exe"]


def authority(build, mode, assets, *arguments):
    """Runs authority.c on pairs of a path and a name. Returns the lines for each, and then the remaining lines."""
    platform = "windows" if build == "windows" else "linux"
    (work / "list").write_text("".join(f"{path}\t{name}\n" for path, name in assets), encoding="utf-8")
    player = [] if mode == "open" else [library_of(platform)]
    output = run(*program(platform), mode, "list", WORLDS[build], *player, *arguments)
    return [[line.split("\t") for line in part.splitlines()] for part in re.split(r"(?m)^end\n", output)]


@functools.cache
def ordinary_match():
    return authority("ordinary", "play", [(ASSETS, "mannequin")])[0]


def positions(lines, kind):
    return {(int(tick), who): tuple(map(float, position)) for tick, who, *position in of_kind(lines, kind)}


class MatchTest(unittest.TestCase):
    def check_match(self, lines):
        expected = ordinary_match()
        self.assertEqual(len({hash for _, hash in of_kind(lines, "hash")}), 300)
        self.assertEqual(of_kind(lines, "hash"), of_kind(expected, "hash"))
        self.assertGreater([name for _, name in of_kind(lines, "event")].count("step"), 10)
        self.assertEqual(of_kind(lines, "event"), of_kind(expected, "event"))

        hats, shown, expected_hats = (
            positions(lines, "located"),
            positions(lines, "shown"),
            positions(expected, "located"),
        )
        self.assertEqual(len(hats), 18)
        for (tick, who), hat in hats.items():
            self.assertLess(math.dist(hat, shown[tick, who]), 0.002)
            if who != VICTIM:
                self.assertLess(math.dist(hat, expected_hats[tick, who]), 1e-5)
        # The victim stands until tick 100, and then falls to the ground.
        self.assertGreater(hats[100, VICTIM][1], 1.5)
        self.assertTrue(-0.1 < hats[300, VICTIM][1] < 0.5, hats[300, VICTIM])

        # Each shot starts 5 m in front of a head that has a radius of 9 cm.
        self.assertEqual([hit[:2] for hit in of_kind(lines, "hit")], [[TARGET, "head"]] * 6)
        for *_, distance in of_kind(lines, "hit"):
            self.assertAlmostEqual(float(distance), 4.91, delta=0.03)


class Worlds(MatchTest):
    def check(self, platform):
        run(PROGRAMS / "posecast", "cook", ASSETS, "--out", "demo.pack")
        *matches, last = authority(platform, "play", [(ASSETS, "mannequin"), ("demo.pack", "mannequin")])
        # Each is played on two threads, and all that again after unloading.
        self.assertEqual(len(matches), 8)
        for lines in matches:
            self.check_match(lines)
        self.assertEqual(of_kind(matches[4] + last, "still loaded"), [["0"], ["0"]])

    def test_linux(self):
        self.check("linux")

    def test_windows(self):
        self.check("windows")


@functools.cache
def models():
    """Returns a folder with a tiny model for each importer and decoder."""
    folder = work / "models"
    folder.mkdir()
    run(PROGRAMS / "write_platform_models", cwd=folder)
    # Windows would drop the carriage returns if it read the file as text.
    (folder / "motion.bvh").write_bytes(BVH.replace("\n", "\r\n").encode())
    return folder


@functools.cache
def foreign_project():
    """Returns a folder in which every kind of reference from one file to another has a name that is not ASCII."""
    folder = work / f"project {FOREIGN}"
    inner = folder / FOREIGN
    (inner / "clips").mkdir(parents=True)
    model = json.loads((models() / "meshopt.gltf").read_text())
    (inner / f"{FOREIGN}.bin").write_bytes(base64.b64decode(model["buffers"][0]["uri"].split(",")[1]))
    model["buffers"][0]["uri"] = f"{FOREIGN}.bin"
    clip = json.loads((models() / "meshopt.gltf").read_text())
    # A clip with an exporter's default name takes its file's.
    clip["animations"][0]["name"] = "mixamo.com"
    files = {
        f"{FOREIGN}.gltf": model,
        f"clips/{FOREIGN}.gltf": clip,
        f"{FOREIGN}.rig.json": {"model": f"{FOREIGN}.gltf", "animations": [f"../{FOREIGN}/clips/é*.gltf"]},
        f"{FOREIGN}.graph.json": {"rig": f"{FOREIGN}.rig.json", "pose": {"clip": {"name": FOREIGN}}},
        "../top.graph.json": {
            "rig": f"{FOREIGN}\\{FOREIGN}.rig.json",
            "pose": {"graph": {"path": f"{FOREIGN}/{FOREIGN}.graph.json"}},
        },
    }
    for name, content in files.items():
        (inner / name).write_text(json.dumps(content))
    return folder


class Imports(unittest.TestCase):
    def test_each_format_imports_as_in_the_ordinary_build(self):
        files = [models() / name for name in ("draco.gltf", "meshopt.gltf", "deflated.fbx", "motion.bvh")]
        assets = [(file, file.stem) for file in (*files, ASSETS / "mannequin.glb")]
        expected = authority("ordinary", "open", assets)
        self.assertEqual([len(of_kind(lines, "snapshot")) for lines in expected], [1, 1, 1, 1, 1, 0])
        # Both compressed files are of one triangle.
        self.assertEqual([of_kind(lines, "part") for lines in expected[:2]], [[["1"]], [["1"]]])
        for platform in PLATFORMS:
            self.assertEqual(authority(platform, "open", assets), expected)

    def test_paths_are_utf8_and_names_have_forward_slashes(self):
        folder, name = foreign_project(), f"{FOREIGN}/{FOREIGN}"
        pack = work / f"{FOREIGN}.pack"
        run(PROGRAMS / "posecast", "cook", folder, "--out", pack)
        expected = authority("ordinary", "open", [(folder, name)])[0]
        self.assertCountEqual(of_kind(expected, "graph"), [["top"], [name]], expected)

        paths = [folder, f"{folder}/", folder.name, f"./{folder.name}/{FOREIGN}/..", pack, pack.name]
        # Wine's drive Z is Linux's root.
        drive = [f"Z:{folder}", f"z:{folder}/", f"Z:{pack}"]
        windows_paths = [*drive, *(str(path).replace("/", "\\") for path in paths + drive)]
        for platform, more in (("linux", []), ("windows", windows_paths)):
            described = authority(platform, "open", [(path, name) for path in paths + more])
            for path, lines in zip(paths + more, described[:-1], strict=True):
                self.assertEqual(lines, expected, f"{platform}: {path}")

    def test_a_missing_file_is_named_in_utf8(self):
        folder = work / "broken"
        folder.mkdir()
        (folder / "a.rig.json").write_text(json.dumps({"model": f"{FOREIGN}.glb"}))
        # The second model names a file with a byte that is not UTF-8.
        (folder / "b.gltf").write_text('{"asset": {"version": "2.0"}, "buffers": [{"uri": "%FF", "byteLength": 4}]}')
        for platform in PLATFORMS:
            first, second, _ = authority(platform, "open", [(folder, "a"), (folder / "b.gltf", "b")])
            self.assertRegex(of_kind(first, "refused")[0][1], f"{FOREIGN}.glb: there is no such file")
            self.assertRegex(of_kind(second, "refused")[0][1], "buffer 0: .*: there is no such file")


class Control(MatchTest):
    def serve(self, *flags):
        server = self.enterContext(Program(PROGRAMS / "posecast", "serve", ASSETS, "--listen", "127.0.0.1:0", *flags))
        return server.wait_for(r"listening on 127.0.0.1:(\d+)")[1]

    def play(self, address, token, ca_file):
        *matches, _ = authority("linux", "remote", [(ASSETS, "mannequin")], CLIENT, address, token, ca_file)
        self.assertEqual(len(matches), 2)
        for lines in matches:
            self.check_match(lines)

    def test_plain(self):
        self.play(f"127.0.0.1:{self.serve()}", "", "")

    def test_tls_and_a_token(self):
        for keys in ("keys", "others"):
            run(SOURCE / "deploy/make-credentials", keys, "localhost")
        token, forged = (
            run(PROGRAMS / "posecast", "token", "--key", f"{keys}/token.secret", "--role", "controller", "--world", "*")
            for keys in ("keys", "others")
        )
        files = {"--tls-cert": "server.crt", "--tls-key": "server.key", "--token-key": "token.secret"}
        address = "localhost:" + self.serve(*(f"{flag}={work}/keys/{name}" for flag, name in files.items()))
        # The codes are UNAUTHENTICATED and UNAVAILABLE.
        with self.assertRaisesRegex(AssertionError, "code 16:"):
            self.play(address, forged.strip(), "keys/ca.crt")
        with self.assertRaisesRegex(AssertionError, "code 14:"):
            self.play(address, token.strip(), "others/ca.crt")
        self.play(address, token.strip(), "keys/ca.crt")


def declared_functions(package, header):
    """Returns the functions of a package's header, as the compiler reads them."""
    include = PACKAGES / package / "include"
    run("gcc", "-fsyntax-only", "-aux-info", "declared.txt", "-I", include, "-xc", include / "posecast/c" / header)
    functions = set(re.findall(r"(\w+) \(", (work / "declared.txt").read_text()))
    assert len(functions) > 30, functions
    return functions


class Contents(unittest.TestCase):
    def test_the_libraries_need_only_the_runtime_and_openssl(self):
        runtime = {"linux-vdso", "ld-linux-x86-64", "libc", "libm", "libstdc++", "libgcc_s"}
        for library, more in ((WORLDS["linux"], set()), (CLIENT, {"libssl", "libcrypto"})):
            self.assertEqual(set(re.findall(r"(?m)^\s*(?:\S*/)?([^\s/]+)\.so", run("ldd", library))), runtime | more)
            # A library with either of these flags may fail to load into a running program.
            self.assertNotRegex(run("readelf", "--dynamic", library), "STATIC_TLS|TEXTREL")

        imported = re.findall(r"DLL Name: (\S+)\.dll", run(f"{MINGW}-objdump", "-p", WORLDS["windows"]))
        self.assertIn("KERNEL32", imported)
        self.assertLessEqual(set(imported), {"KERNEL32", "msvcrt", "ADVAPI32", "dbghelp"})

    def test_the_exports_are_the_headers_functions(self):
        for library, header in ((WORLDS["linux"], "world.h"), (CLIENT, "client.h")):
            exported = run("nm", "--dynamic", "--defined-only", "--format=just-symbols", library)
            self.assertEqual(set(exported.split()), declared_functions("linux-server", header))
        names = run(f"{MINGW}-objdump", "-p", WORLDS["windows"]).split("[Ordinal/Name Pointer] Table")[1]
        exported = re.findall(r"\] (\S+)", names.split("\n\n")[0])
        self.assertEqual(set(exported), declared_functions("windows-server", "world.h"))

    def test_each_package_has_the_notices(self):
        common = "abseil bullet draco fmtlib glm highway meshoptimizer nlohmann-json3 protobuf rapidjson tinygltf zlib"
        for platform, more in (("linux", "c-ares grpc re2"), ("windows", "mingw-w64")):
            for name in f"{common} {more}".split():
                notice = (PACKAGES / f"{platform}-server/licenses/{name}.txt").read_text()
                self.assertRegex(notice, "(?i)copyright|zlib license")


if __name__ == "__main__":
    unittest.main()
