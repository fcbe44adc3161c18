"""Runs the player's packages on every platform. `./dev release-check platforms` builds them, and runs this."""

import functools
import http.server
import os
import pathlib
import queue
import re
import shutil
import signal
import subprocess
import tarfile
import tempfile
import threading
import time
import unittest

import transcripts
from transcripts import of_kind

HERE = pathlib.Path(__file__).resolve().parent
SOURCE = HERE.parents[1]
PACKAGES = SOURCE / "build/packages"
PROGRAMS = pathlib.Path(os.environ["POSECAST_PROGRAMS"])
ASSETS = PROGRAMS.parent / "share/posecast/demo"
SCENARIOS = ("poses", "recipes", "predicted")
MINGW = "x86_64-w64-mingw32"

# Wine gets no display, installs neither Mono nor Gecko, adds nothing to the user's menus, and opens no debugger.
WINE = {
    "WINEPREFIX": os.environ["WINEPREFIX"],
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=d",
    "DISPLAY": "",
}

# For each native platform: its library, its C compiler, and what runs its programs.
NATIVE = {
    "linux": ("libposecast_player.so", ["gcc"], []),
    "arm64": ("libposecast_player.so", ["aarch64-linux-gnu-gcc"], ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]),
    "windows": ("posecast_player.dll", [f"{MINGW}-gcc-posix", "-static"], ["wine"]),
}
C_FLAGS = ("-std=gnu11", "-O1", "-Wall", "-Wextra", "-Werror")

work = pathlib.Path(tempfile.mkdtemp())


def run(*command, cwd=work):
    """Runs a program that must succeed, and returns its standard output."""
    # A file takes the output, since Wine's services would hold a pipe open.
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        status = subprocess.call(command, cwd=cwd, env=os.environ | WINE, stdout=output, stderr=errors, timeout=300)
        output.seek(0)
        errors.seek(0)
        assert status == 0, f"{command} ended with {status}: {errors.read()}"
        return output.read()


def setUpModule():
    unittest.addModuleCleanup(shutil.rmtree, work)
    # This stops only the server of our own prefix.
    unittest.addModuleCleanup(subprocess.call, ["wineserver", "-k"], env=os.environ | WINE)
    for scenario in SCENARIOS:
        run(PROGRAMS / "record_platforms", ASSETS, scenario, scenario)


def read(name):
    return transcripts.read((work / name).read_text())


def library_of(platform):
    return PACKAGES / platform / NATIVE[platform][0]


def declared_functions():
    """Returns the functions of player.h, as the compiler reads them."""
    include = PACKAGES / "linux/include"
    run("gcc", "-fsyntax-only", "-aux-info", "declared.txt", "-I", include, "-xc", include / "posecast/c/player.h")
    return set(re.findall(r"(\w+) \(", (work / "declared.txt").read_text()))


@functools.cache
def native_program(platform):
    """Compiles native.c with the package's own headers, and returns the command that runs it."""
    _, compiler, launcher = NATIVE[platform]
    program = work / f"native-{platform}.exe"
    sources = (HERE / name for name in ("native.c", "replay.c", "print.c"))
    run(*compiler, *C_FLAGS, "-I", PACKAGES / platform / "include", *sources, "-pthread", "-o", program)
    return [*launcher, program]


@functools.cache
def web_project():
    """Installs the tarball in a new npm project, beside the replay and the recordings."""
    (work / "package.json").write_text('{"type": "module"}')
    (tarball,) = (PACKAGES / "web").glob("*.tgz")
    run("npm", "install", "--offline", "--no-audit", "--no-fund", "--no-update-notifier", "--cache", "npm", tarball)
    for name in ("web.js", "node.js", "browser.html"):
        shutil.copy(HERE / name, work)
    flags = ("-sSIDE_MODULE=2", "-I", PACKAGES / "linux/include", "-o", "replay.wasm")
    run("emcc", *C_FLAGS, *flags, HERE / "web.c", HERE / "replay.c")


def web_build_for(scenario):
    return "predicting" if scenario == "predicted" else "watching"


class Recordings(unittest.TestCase):
    """The other tests compare with the recorder's own transcripts. These tests hold those to the server's world."""

    def test_the_characters_move_and_their_mesh_arrives(self):
        for scenario in SCENARIOS:
            lines = read(f"{scenario}.transcript")
            self.assertGreater(len(set(map(tuple, of_kind(lines, "pose")))), 1000)
            self.assertEqual(len(of_kind(lines, "mesh")), 1)

    def test_a_watcher_gets_the_worlds_events(self):
        for scenario in ("poses", "recipes"):
            lines = read(f"{scenario}.transcript")
            # The player subscribes after the first ticks, and has not yet shown the last.
            ticks = range(20, int(of_kind(lines, "scene")[-1][1]))
            shown, happened = (
                sorted(event[:4] for event in of_kind(each, "event") if int(event[0]) in ticks)
                for each in (lines, read(f"{scenario}.server"))
            )
            self.assertGreater(len(happened), 50)
            self.assertEqual(shown, happened)

    def test_the_predicted_hashes_are_the_worlds_until_a_surprise_and_after_its_correction(self):
        server = read("predicted.server")
        ((surprise, _),) = of_kind(server, "surprise")
        hashes = dict(of_kind(server, "hash") + of_kind(server, "surprise"))
        predicted = [line for line in of_kind(read("predicted.transcript"), "predicted") if line[0] in hashes]
        unaware = [line for line in predicted if int(line[0]) >= int(surprise) and line[2] == "0"]
        informed = [line for line in predicted if line not in unaware]
        self.assertGreater(len({tick for tick, _, _ in informed}), 200)
        self.assertEqual([line for line in informed if line[1] != hashes[line[0]]], [])
        self.assertTrue(unaware)
        self.assertTrue(all(line[1] != hashes[line[0]] for line in unaware))
        self.assertEqual(predicted[-1][2], "1")

    def test_the_comparison_finds_a_small_difference(self):
        lines = read("predicted.transcript")
        # The pose's last number is a joint's position, in metres.
        for kind, change in (("pose", 2e-5), ("event", 1e-9), ("predicted", 1)):
            at = next(i for i, line in enumerate(lines) if line[0] == kind)
            changed = [*lines[at][:-1], transcripts.field_of(transcripts.numbers(lines[at][-1:])[0] + change)]
            with self.assertRaisesRegex(AssertionError, f"line {at + 1}:"):
                transcripts.compare(lines, [*lines[:at], changed, *lines[at + 1 :]])


class Replays(unittest.TestCase):
    def check(self, play):
        """Compares the transcript that `play` gives for each scenario with the recorder's."""
        largest = 0
        for scenario in SCENARIOS:
            with self.subTest(scenario):
                actual = transcripts.read(play(scenario))
                largest = max(largest, transcripts.compare(read(f"{scenario}.transcript"), actual))
        print(f"poses within {largest * 1000:.5f} mm ... ", end="", flush=True)

    def check_native(self, platform):
        def play(scenario):
            run(*native_program(platform), "play", f"{scenario}.recording", platform, library_of(platform))
            return (work / f"{platform}.0").read_text()

        self.check(play)

    def test_linux(self):
        self.check_native("linux")

    def test_windows(self):
        self.check_native("windows")

    def test_arm64(self):
        self.check_native("arm64")

    def test_node(self):
        def play(scenario):
            return run("node", "node.js", web_build_for(scenario), "replay.wasm", f"{scenario}.recording")

        web_project()
        self.check(play)

    def test_chromium(self):
        posted = queue.Queue()

        class Handler(http.server.SimpleHTTPRequestHandler):
            def do_POST(self):
                posted.put(self.rfile.read(int(self.headers["Content-Length"])).decode())
                self.send_response(204)
                self.end_headers()

            def log_message(self, *_):
                pass

        def play(scenario):
            query = f"build={web_build_for(scenario)}&program=replay.wasm&recording={scenario}.recording"
            flags = ["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking"]
            flags += ["--remote-debugging-port=0", f"--user-data-dir={work}/chromium-{scenario}"]
            flags += ["--no-sandbox"] if os.geteuid() == 0 else []
            page = f"http://127.0.0.1:{server.server_port}/browser.html?{query}"
            command = [os.environ.get("CHROMIUM", "chromium"), *flags, page]
            with subprocess.Popen(command, stderr=subprocess.DEVNULL, start_new_session=True) as browser:
                try:
                    return posted.get(timeout=120)
                finally:
                    os.killpg(browser.pid, signal.SIGKILL)

        web_project()
        with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=work)) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            try:
                self.check(play)
            finally:
                server.shutdown()


class Loading(unittest.TestCase):
    """Two copies play side by side, on threads that end before and after they are unloaded, and are loaded again."""

    def check(self, platform, *game):
        copies = [f"{prefix}-{NATIVE[platform][0]}" for prefix in ("first", "second")]
        for copy in copies:
            shutil.copy(library_of(platform), work / copy)
        paths = copies if platform == "windows" else [work / copy for copy in copies]
        count = int(run(*native_program(platform), "reload", "predicted.recording", "reload", *paths, *game))
        self.assertEqual(count, 12)
        transcripts.compare(read("predicted.transcript"), read("reload.0"))
        self.assertEqual(len({(work / f"reload.{i}").read_bytes() for i in range(count)}), 1)

    def test_linux_beside_the_systems_protobuf(self):
        # The ordinary build registers the same messages with the system's Protobuf, which aborts if it gets one twice.
        game = PROGRAMS.parent / "lib/libposecast_player.so"
        self.assertIn("libprotobuf", run("ldd", game))
        self.check("linux", game)

    def test_windows(self):
        self.check("windows")


class Contents(unittest.TestCase):
    def test_the_libraries_need_only_the_runtime(self):
        runtime = {"linux-vdso", "ld-linux-x86-64", "ld-linux-aarch64", "libc", "libm", "libstdc++", "libgcc_s"}
        listed = re.findall(r"(?m)^\s*(?:\S*/)?([^\s/]+)\.so", run("ldd", library_of("linux")))
        listed += re.findall(r"NEEDED.*\[(.+)\.so", run("readelf", "--dynamic", library_of("arm64")))
        self.assertEqual(listed.count("libc"), 2)
        self.assertLessEqual(set(listed), runtime)

        imported = re.findall(r"DLL Name: (\S+)\.dll", run(f"{MINGW}-objdump", "-p", library_of("windows")))
        self.assertIn("KERNEL32", imported)
        self.assertLessEqual(set(imported), {"KERNEL32", "msvcrt", "ADVAPI32", "dbghelp"})

    def test_the_exports_are_the_headers_functions(self):
        declared = declared_functions()
        self.assertIn("posecast_player_predict", declared)
        for platform, nm in (("linux", "nm"), ("arm64", "aarch64-linux-gnu-nm")):
            exported = run(nm, "--dynamic", "--defined-only", "--format=just-symbols", library_of(platform))
            self.assertEqual(set(exported.split()), declared)

        names = run(f"{MINGW}-objdump", "-p", library_of("windows")).split("[Ordinal/Name Pointer] Table")[1]
        self.assertEqual(set(re.findall(r"\] (\S+)", names.split("\n\n")[0])), declared)

        web_project()
        whole = declared | {"memory", "malloc", "free"}
        watching = {name for name in whole if not name.startswith("posecast_player_predict")}
        self.assertEqual(set(run("node", "node.js", "predicting").split()), whole)
        self.assertEqual(set(run("node", "node.js", "watching").split()), watching)

    def test_the_npm_packages_struct_layouts_are_the_compilers(self):
        web_project()
        source = (work / "node_modules/posecast/dist/abi.js").read_text()
        checks = []
        for name, fields in re.findall(r"(?s)export const (\w+) = {(.*?)}", source):
            struct = "posecast" + re.sub("[A-Z]", r"_\g<0>", name).lower()
            for field, number in re.findall(r"(\w+): (\d+)", fields):
                actual = f"sizeof({struct})" if field == "sizeof" else f"offsetof({struct}, {field})"
                checks.append(f'_Static_assert({actual} == {number}, "");')
        self.assertGreater(len(checks), 150)
        (work / "layouts.c").write_text("\n".join(['#include "posecast/c/player.h"', *checks]))
        run("emcc", *C_FLAGS, "-fsyntax-only", "-I", PACKAGES / "linux/include", "layouts.c")

    def test_the_libraries_are_stripped(self):
        for platform, nm in (("linux", "nm"), ("arm64", "aarch64-linux-gnu-nm"), ("windows", f"{MINGW}-nm")):
            self.assertEqual(run(nm, library_of(platform)), "")

    def test_each_package_has_the_notices(self):
        (tarball,) = (PACKAGES / "web").glob("*.tgz")
        with tarfile.open(tarball) as archive:
            archive.extractall(work / "unpacked")
        for package in (*(PACKAGES / platform for platform in NATIVE), work / "unpacked/package"):
            for name in ("abseil", "fmtlib", "glm", "highway", "nlohmann-json3", "protobuf", "rapidjson"):
                self.assertRegex((package / f"licenses/{name}.txt").read_text(), "(?i)copyright")


class LiveServer(unittest.TestCase):
    def start(self, *command, until):
        """Leaves a program running, and returns all that it has printed once that matches `until`."""
        log = work / f"{command[0].name}.log"
        with log.open("w") as output:
            process = subprocess.Popen(command, stdout=output, stderr=output)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        deadline = time.monotonic() + 60
        while not re.search(until, said := log.read_text()):
            self.assertTrue(process.poll() is None and time.monotonic() < deadline, said)
            time.sleep(0.05)
        return said

    def test_a_windows_client_with_only_the_dll_follows_a_linux_server(self):
        package, game = PACKAGES / "windows", work / "game"
        game.mkdir()
        shutil.copy(library_of("windows"), game)
        sample = SOURCE / "client_samples/c/windows/client.c"
        libraries = ("-L", package, "-lposecast_player", "-lwinhttp")
        run(f"{MINGW}-gcc-posix", *C_FLAGS, "-I", package / "include", sample, *libraries, "-o", game / "client.exe")

        listening = r"listening on (\S+)"
        flags = ("--listen", "127.0.0.1:0", "--websocket", "127.0.0.1:0")
        said = self.start(PROGRAMS / "posecast", "serve", ASSETS, *flags, until=rf"{listening}\n")
        self.start(PROGRAMS / "game_server", re.search(listening, said)[1], "600", until="Driving 3 characters")
        shown = run("wine", "client.exe", re.search(r"WebSockets on ws://127.0.0.1:(\d+)", said)[1], cwd=game)

        # game_server runs three characters round a circle of 5 m.
        self.assertGreater(shown.count("event "), 10)
        for character in (1, 2, 3):
            places = re.findall(rf"character {character} is at (\S+) (\S+), with [1-9]\d joints", shown)
            self.assertGreaterEqual(len(set(places)), 3, shown)
            for x, z in places:
                self.assertAlmostEqual(abs(complex(float(x), float(z))), 5, delta=0.2)


if __name__ == "__main__":
    unittest.main()
