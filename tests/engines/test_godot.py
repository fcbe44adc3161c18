"""Tests the Godot addon in a headless Godot. `./dev release-check godot` builds it, and runs this."""

import functools
import json
import os
import pathlib
import re
import shutil
import socket
import subprocess
import tempfile
import unittest

import following
import posecast
from godot_projects import (
    ADDONS,
    COMPLAINT,
    DUEL_ASSETS,
    GODOT,
    SCRIPTS,
    import_project,
    make_project,
    result_of,
    start,
    start_script,
)
from latency import UdpLatency
from programs import BUILD, POSECAST, SOURCE, WINK, Program, Server

HERE = SOURCE / "tests/engines"
DEMO_ASSETS = BUILD / "share/posecast/demo"
work = pathlib.Path(tempfile.mkdtemp())


def setUpModule():
    unittest.addModuleCleanup(shutil.rmtree, work)
    # Godot keeps its settings and its logs in these folders.
    os.environ.update({f"XDG_{kind}_HOME": str(work / "home") for kind in ("CONFIG", "DATA", "CACHE")})


def new_folder():
    return pathlib.Path(tempfile.mkdtemp(dir=work))


@functools.cache
def tests_project():
    """Returns a project with the tests' scripts. Its folder also serves as a world's assets."""
    return make_project(new_folder(), SCRIPTS, DUEL_ASSETS)


@functools.cache
def duel_project():
    project = new_folder()
    shutil.copytree(DUEL_ASSETS, project / "assets")
    return make_project(project, SOURCE / "client_samples/godot_duel", SCRIPTS / "autopilot.gd")


def free_udp_port():
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Suites(unittest.TestCase):
    """Runs the tests that are written in GDScript."""

    def run_suite(self, script, *arguments, project=None):
        with start_script(project or tests_project(), "run_suite.gd", f"res://{script}", *arguments) as godot:
            results = result_of(godot, allows_complaints=True)
        self.assertEqual(len(results), (SCRIPTS / script).read_text().count("\nfunc test_"))
        self.assertEqual({test: failures for test, failures in results.items() if failures}, {})

    maxDiff = None

    def test_clients(self):
        self.run_suite("client_tests.gd")

    def test_skeletons(self):
        self.run_suite("skeleton_tests.gd")

    def test_bodies(self):
        self.run_suite("body_tests.gd", project=make_project(new_folder(), SCRIPTS, DEMO_ASSETS, WINK))

    def test_a_world_in_process(self):
        self.run_suite("world_tests.gd")

    def test_a_world_on_a_server(self):
        with Server(tests_project()) as server:
            self.run_suite("world_tests.gd", server.address)


class Following(unittest.TestCase):
    def test_godots_own_import_of_each_model_follows_a_server_across_a_restart(self):
        for model in following.models():
            with self.subTest(model.name):
                project = make_project(new_folder(), SCRIPTS, model)
                following.check_following(model, lambda url: start_script(project, "follow.gd", url, model.name))

    def test_a_client_is_told_that_its_world_does_not_exist(self):
        with Server(DUEL_ASSETS) as server:
            with start_script(tests_project(), "follow.gd", server.websocket, "mannequin.glb") as godot:
                godot.wait_for(r"cannot watch 'arena' on ws://\S+ there is no world")

    def test_tls_tokens_and_a_world_that_is_replaced(self):
        keys = new_folder() / "keys"
        subprocess.run([SOURCE / "deploy/make-credentials", keys], check=True, capture_output=True)
        key = keys / "token.secret"

        def token(*flags):
            return subprocess.check_output([POSECAST, "token", "--key", key, *flags], text=True).strip()

        flags = ("--tls-cert", keys / "server.crt", "--tls-key", keys / "server.key", "--token-key", key)
        with Server(DUEL_ASSETS, *flags) as server:
            settings = {
                "address": server.address,
                "websocket": server.websocket,
                "authority": str(keys / "ca.crt"),
                "controller": token("--role", "controller", "--world", "arena"),
                "viewer": token("--role", "viewer", "--world", "arena", "--subject", "ann"),
            }
            with start_script(tests_project(), "run_suite.gd", "res://secure_tests.gd", json.dumps(settings)) as godot:
                results = result_of(godot, allows_complaints=True)
        self.assertEqual(list(results.values()), [[], [], []])

    def test_a_stream_moves_to_udp_through_loss_and_falls_back_when_that_is_blocked(self):
        keys = new_folder() / "keys"
        subprocess.run([SOURCE / "deploy/make-credentials", keys], check=True, capture_output=True)
        for tls in (), ("--tls-cert", keys / "server.crt", "--tls-key", keys / "server.key"):
            port = free_udp_port()
            with self.subTest(tls=bool(tls)), UdpLatency(port, 0.1, loss=0.05) as link:
                with Server(DUEL_ASSETS, "--udp", str(port), "--udp-advertise", f":{link.port}", *tls) as server:
                    addresses = (server.address, server.websocket, keys / "ca.crt" if tls else "none")
                    with start_script(tests_project(), "follow_over_udp.gd", *map(str, addresses)) as godot:
                        godot.wait_for("heard enough cues over UDP")
                        link.loss = 1
                        result = result_of(godot)
                self.assertGreater(link.carried, 100)
                self.assertEqual(result["heard"], result["sent"])
                self.assertEqual(result["signals"], ["connected", "disconnected", "connected"])


class Editor(unittest.TestCase):
    def test_nodes_warn_of_what_is_missing_and_of_a_skeleton_that_does_not_match(self):
        project = make_project(new_folder(), HERE / "godot_editor", DUEL_ASSETS / "mannequin.glb")
        with Server(DUEL_ASSETS) as server, posecast.RemoteWorld(server.address, "arena") as world:
            world.create()
            world.spawn("duelist")
            with start(project, "--editor", "--", server.websocket) as godot:
                shown = result_of(godot, allows_complaints=True)
        self.assertNotIn("SCRIPT ERROR", godot.text)
        self.assertRegex("".join(shown["alone"]), "child of a PosecastConnection.*Set a Default Scene")
        self.assertEqual((shown["before"], shown["is_receiving_before"]), ([], False))
        self.assertRegex("".join(shown["previewed"]), "does not match the server's rig 'duelist'.*'ponytail'")
        self.assertEqual(shown["saved_nodes"], 3)
        self.assertRegex("".join(shown["failed"]), "cannot watch 'nowhere'")

    def test_godots_analyzer_has_no_warnings(self):
        project = new_folder()
        shutil.copytree(duel_project(), project, dirs_exist_ok=True)
        shutil.copytree(SCRIPTS, project, dirs_exist_ok=True)
        with start_script(project, "check_scripts.gd", "--list") as godot:
            names = result_of(godot)["warnings"] + ["untyped_declaration"]
        # A Godot that is not debugging prints only those warnings that are made errors.
        settings = "".join(f"gdscript/warnings/{name}=2\n" for name in names)
        rules = 'gdscript/warnings/directory_rules={"res://addons": 1}\n'
        (project / "override.cfg").write_text(f"[debug]\n{settings}{rules}")
        with start_script(project, "check_scripts.gd") as godot:
            result = result_of(godot)
        self.assertEqual((result["count"], result["broken"]), (len(list(project.rglob("*.gd"))), []))


class Guide(unittest.TestCase):
    """Runs the guide's named scripts as they stand, in a project that has nothing else."""

    def make(self, main_script):
        project = new_folder()
        guide = (SOURCE / "docs/godot.md").read_text()
        for name, code in re.findall(r"```gdscript (\S+)\n(.*?)```", guide, re.DOTALL):
            (project / name).write_text(code)
        shutil.copytree(DEMO_ASSETS, project / "assets")
        shutil.copy(DEMO_ASSETS / "mannequin.glb", project / "hero.glb")
        scene = f'[ext_resource type="Script" path="res://{main_script}" id="1"]\n[node name="Main" type="Node3D"]'
        (project / "main.tscn").write_text(f'[gd_scene format=3]\n{scene}\nscript = ExtResource("1")\n')
        settings = 'run/main_scene="res://main.tscn"\nrun/flush_stdout_on_print=true'
        (project / "project.godot").write_text(f"config_version=5\n[application]\n{settings}\n")
        return make_project(project, SCRIPTS / "use_hero_script.gd")

    def test_the_client_shows_the_demo_and_hears_its_steps(self):
        project = self.make("watcher.gd")
        with Program(
            POSECAST, "demo", "--characters", "9", "--dwarves", "0", "--port", "0", "--websocket", "0"
        ) as demo:
            address = demo.wait_for(r"ws://127.0.0.1:\d+")[0]
            with start_script(project, "use_hero_script.gd", address) as godot:
                godot.wait_for(r"The (left|right) foot lands, in the state ground\nThe right hand is at \(")
        self.assertIsNone(COMPLAINT.search(godot.text), godot.text)

    def test_the_game_server_runs_a_roll(self):
        with start(self.make("game_server.gd")) as godot:
            godot.wait_for("invulnerable begins")
        self.assertIsNone(COMPLAINT.search(godot.text), godot.text)


class Duel(unittest.TestCase):
    def play(self, *server_flags):
        port = free_udp_port()
        with start(duel_project(), "--", f"--serve={port}", *server_flags) as game_server:
            game_server.wait_for("is ready")
            with UdpLatency(port, round_trip_seconds=0.1) as network:
                with start_script(duel_project(), "autopilot.gd", f"--join={network.port}") as client:
                    seen = result_of(client)
        self.assertIsNone(COMPLAINT.search(game_server.text), game_server.text)
        self.assertEqual(seen["outcome"], "You win")
        self.assertIn("The bot is cut", game_server.text)
        self.assertIn("The bot is shot", game_server.text)
        self.assertGreater(seen["first_step"], 0, "the roll did not begin before the server could answer")
        self.assertGreaterEqual(seen["prediction"]["lead_seconds"], 0.1)
        self.assertGreater(seen["cues"]["step"], 4)
        self.assertLess(seen["head_height"], 0.5, "the bot did not fall")

    def test_a_scripted_player_wins_through_100_ms_with_the_world_on_a_server(self):
        with Server(DUEL_ASSETS) as server:
            self.play(f"--posecast={server.address}")

    def test_a_scripted_player_wins_through_100_ms_with_the_world_in_the_game_server(self):
        self.play()

    def test_an_exported_duel_starts_its_own_game_server(self):
        template = pathlib.Path(shutil.which(GODOT)).resolve().with_name("godot-template-release")
        if not template.exists():
            self.skipTest("there is no export template beside this Godot")
        project, game = new_folder(), new_folder()
        shutil.copytree(duel_project(), project, dirs_exist_ok=True)
        preset = 'name="Linux"\nplatform="Linux"\nrunnable=true\n'
        preset += 'export_filter="all_resources"\ninclude_filter=""\nexclude_filter=""'
        options = f'custom_template/release="{template}"\nbinary_format/architecture="x86_64"'
        (project / "export_presets.cfg").write_text(f"[preset.0]\n{preset}\n[preset.0.options]\n{options}\n")
        with (project / "project.godot").open("a") as settings:
            settings.write("[application]\nrun/flush_stdout_on_print=true\n")
            settings.write('[autoload]\nReporter="*res://report_prediction.gd"\n')
        shutil.copy(SCRIPTS / "report_prediction.gd", project)
        import_project(project)
        command = (GODOT, "--headless", "--quiet", "--path", project, "--export-release", "Linux", game / "duel")
        subprocess.run(command, check=True, timeout=600)
        shutil.copytree(DUEL_ASSETS, game / "assets")
        with Program(game / "duel", "--headless") as client:
            self.assertEqual(result_of(client), {"is_predicted": True, "is_debug_build": False})


class Interface(unittest.TestCase):
    def test_the_extensions_declarations_are_godots(self):
        folder = new_folder()
        dump = (GODOT, "--headless", "--dump-gdextension-interface", "--dump-extension-api")
        subprocess.run(dump, cwd=folder, check=True, capture_output=True)
        extension = SOURCE / "sdk/godot/extension"
        for compiler in ("g++", "x86_64-w64-mingw32-g++-posix"):
            flags = ("-std=c++20", "-fsyntax-only", "-I", folder, "-I", extension)
            subprocess.run([compiler, *flags, HERE / "godot_interface.cc"], check=True)

        classes = {each["name"]: each for each in json.loads((folder / "extension_api.json").read_text())["classes"]}
        methods = re.findall(r"X\((\w+), (\w+), (\d+)\)", (extension / "engine/interface.h").read_text())
        self.assertTrue(methods)
        for owner, name, number in methods:
            (method,) = (each for each in classes[owner]["methods"] if each["name"] == name)
            self.assertIn(int(number), [method["hash"], *method.get("hash_compatibility", [])], name)

    def test_the_package_has_each_file_that_it_names(self):
        named = re.findall(r'"(bin/[^"]+)"', (ADDONS / "posecast/posecast.gdextension").read_text())
        present = [str(file.relative_to(ADDONS / "posecast")) for file in ADDONS.glob("posecast/bin/*/*")]
        self.assertEqual(sorted(named), sorted(present))

    def test_the_windows_library_starts_under_wine(self):
        program = new_folder() / "load.exe"
        subprocess.run(["x86_64-w64-mingw32-gcc-posix", HERE / "godot_load.c", "-o", program], check=True)
        wine = os.environ | {"WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=d"}
        self.addCleanup(subprocess.call, ["wineserver", "-k"], env=wine)
        library = "Z:" + str(ADDONS / "posecast/bin/windows/posecast_godot.dll").replace("/", "\\")
        # A file takes the output, since Wine's services would hold a pipe open.
        with tempfile.TemporaryFile("w+") as output:
            subprocess.run(["wine", program, library], env=wine, stdout=output, check=True, timeout=300)
            output.seek(0)
            self.assertIn("classdb_register_extension_class5", output.read().split())


if __name__ == "__main__":
    unittest.main()
