"""Tests the npm package as users get it, and the web samples. `./dev release-check web` builds it, and runs this."""

import collections
import contextlib
import json
import os
import pathlib
import re
import shutil
import socket
import subprocess
import tempfile
import threading
import time
import unittest
import urllib.parse

import following
import posecast
from latency import TcpLatency
from programs import BUILD, POSECAST, SOURCE, WINK, Program, Server
from web import armature_model

HERE = pathlib.Path(__file__).resolve().parent / "web"
DUEL_ASSETS = BUILD / "samples/duel_assets"
MANNEQUIN = DUEL_ASSETS / "mannequin.glb"
TICK_SECONDS = 1 / 30

work = pathlib.Path(tempfile.mkdtemp())
project = work / "project"
# Chromium's profiles go in the work folder, and no sample opens a browser of its own.
ENVIRONMENT = os.environ | {"TMPDIR": str(work), "NO_COLOR": "1", "DISPLAY": "", "WAYLAND_DISPLAY": ""}


def run(*command, cwd=project):
    """Runs a program that must succeed, and returns all its output."""
    options = {"cwd": cwd, "env": ENVIRONMENT, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    result = subprocess.run(command, timeout=600, **options)
    assert result.returncode == 0, f"{command} ended with {result.returncode}:\n{result.stdout}"
    return result.stdout


def setUpModule():
    """Installs the tarball in a new Vite project that has no configuration, and copies the tests' pages there."""
    unittest.addModuleCleanup(shutil.rmtree, work, ignore_errors=True)
    (project / "public").mkdir(parents=True)
    (project / "package.json").write_text('{"type": "module"}')
    versions = {}
    for folder in (SOURCE, SOURCE / "client_samples/web_duel"):
        listed = json.loads((folder / "package.json").read_text())
        versions |= listed["dependencies"] | listed.get("devDependencies", {})
    packages = [f"{name}@{versions[name]}" for name in ("vite", "three", "ws", "typescript", "@types/three")]
    (tarball,) = (BUILD / "packages/web").glob("*.tgz")
    run("npm", "install", "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund", tarball, *packages)
    for pattern in ("follow*", "benchmark.*", "api_test.js", "bodies_test.js"):
        for file in HERE.glob(pattern):
            shutil.copy(file, project)
    for model in following.models():
        shutil.copy(model, project / "public")


@contextlib.contextmanager
def vite(*arguments, cwd=project):
    """Runs one of Vite's servers, and gives its URL."""
    command = (project / "node_modules/.bin/vite", *arguments, "--host", "127.0.0.1")
    with Program(*command, cwd=cwd, env=ENVIRONMENT) as server:
        yield server.wait_for(r"http://127.0.0.1:\d+/")[0]


class Tab(Program):
    """A page in Chromium."""

    def __init__(self, url, **query):
        url += "?" + urllib.parse.urlencode(query)
        super().__init__("node", HERE / "open_page.js", url, stdin=subprocess.PIPE, env=ENVIRONMENT)

    def do(self, command):
        print(command, file=self._process.stdin, flush=True)

    def stop(self):
        super().stop()
        self._process.stdin.close()


def drive(script, *arguments, seconds=300):
    """Runs a script that drives Chromium, and returns the one record that it prints."""
    with Program("node", HERE / script, *arguments, env=ENVIRONMENT) as driver:
        deadline = time.monotonic() + seconds
        while not (records := driver.take_records()):
            assert time.monotonic() < deadline, f"{script} did not finish:\n{driver.text}"
            time.sleep(0.1)
        return records[0]


def guide_blocks(page="docs/web.md"):
    """Returns the language, the file name if there is one, and the text of each block of code in a page."""
    return re.findall(r"(?ms)^```(\w+) ?(\S*)\n(.*?)^```", (SOURCE / page).read_text())


class Following(unittest.TestCase):
    def check_in_chromium(self, models, source):
        with vite() as url:
            for model in models:
                with self.subTest(model.name):
                    following.check_following(
                        model,
                        lambda address: Tab(f"{url}follow.html", address=address, model=model.name, source=source),
                    )

    def test_threes_own_import(self):
        self.check_in_chromium([*following.models(), armature_model.write(project / "public/armature.glb")], "model")

    def test_the_servers_mesh(self):
        self.check_in_chromium(following.models(), "mesh")

    def test_node(self):
        following.check_following(
            MANNEQUIN, lambda address: Program("node", "follow_in_node.js", address, MANNEQUIN, cwd=project)
        )


class Calls(unittest.TestCase):
    def test_in_node(self):
        secret = work / "token.secret"
        secret.write_text(os.urandom(32).hex())

        def mint(*flags):
            return run(POSECAST, "token", "--key", secret, "--world", "*", *flags).strip()

        with Server(DUEL_ASSETS, "--token-key", secret) as server:
            credentials = posecast.Credentials(token=mint("--role", "controller"))
            with posecast.RemoteWorld(server.address, "arena", credentials=credentials) as world:
                world.create(exposed_parameters=["health"])
                duelists = [world.spawn("duelist", position=(2 * i, 0, 0), game_id=2**63 + i) for i in range(200)]
                for duelist in duelists:
                    duelist.send({"apply_root_motion": False})
                    duelist.set_float("forward", 1)
                world.set_view("ann", owned=[duelists[1]])
                is_over = threading.Event()

                def keep_rolling():
                    while not is_over.wait(0.1):
                        duelists[0].set_trigger("roll")

                roller = threading.Thread(target=keep_rolling)
                roller.start()
                try:
                    token = mint("--role", "viewer", "--subject", "ann")
                    output = run("node", "--expose-gc", "api_test.js", server.websocket, token)
                finally:
                    is_over.set()
                    roller.join()
        print(re.search("A picture allocates .*", output)[0])

    def test_scale_parts_and_morph_targets(self):
        assets = shutil.copytree(BUILD / "share/posecast/demo", work / "bodies")
        shutil.copy(WINK, assets)
        with Server(assets) as server, posecast.RemoteWorld(server.address, "arena") as world:
            world.create()
            world.spawn("probe_wink", scale=2, parameters={"blink": 0.75})
            world.spawn("probe_wink").show_part("mannequin", False)
            run("node", "bodies_test.js", server.websocket, assets / "dwarf.glb")


class HiddenTab(unittest.TestCase):
    def build_page(self):
        """Makes a production build, since Vite's dev server reloads a page that has been frozen. Returns its folder."""
        folder = project / "hidden"
        folder.mkdir()
        shutil.copy(HERE / "hidden.html", folder / "index.html")
        run(project / "node_modules/.bin/vite", "build", "--target", "esnext", cwd=folder)
        return folder

    def play(self, seconds=0, until=lambda: True):
        """Steps the world at its real rate, and returns the records that the page prints meanwhile, by their kind."""
        self.heard = heard = collections.defaultdict(list)
        start = time.monotonic()
        for tick in range(1, round((seconds + 60) / TICK_SECONDS)):
            time.sleep(max(0, start + tick * TICK_SECONDS - time.monotonic()))
            report = self.world.step()
            self.tick = report.tick
            self.sent.update((event.character, event.tick) for event in report.events if event.name == "step")
            for record in self.tab.take_records():
                heard[record["is"]].append(record)
                self.records.append(record)
            if tick * TICK_SECONDS >= seconds and until():
                return heard
        self.fail(f"the page made no progress: {self.records[-5:]}\n{self.tab.text}")

    def has_status(self, condition):
        return lambda: self.heard["status"] and condition(self.heard["status"][-1])

    def test_no_cue_is_lost_while_hidden_frozen_or_reconnecting(self):
        self.sent, self.records = collections.Counter(), []
        with contextlib.ExitStack() as stack:
            server = stack.enter_context(Server(DUEL_ASSETS, "--state", tempfile.mkdtemp(dir=work)))
            self.world = stack.enter_context(posecast.RemoteWorld(server.address, "arena", retry_seconds=30))
            self.world.create(stepped=True)
            runners = [self.world.spawn("duelist") for _ in range(20)]
            url = stack.enter_context(vite("preview", cwd=self.build_page()))
            self.tab = stack.enter_context(Tab(url, address=server.websocket))
            self.play(until=self.has_status(lambda status: status["pictures"] > 10))
            for runner in runners:
                runner.set_float("forward", 1)
            self.play(2)

            # The server keeps a stalled client's events for 30 s, so the tab stays hidden for longer.
            self.tab.do("hide")
            before = self.play(3, until=self.has_status(lambda status: status["isHidden"]))["status"][-1]
            hidden = self.play(35)
            after = hidden["status"][-1]
            self.assertEqual(after["pictures"], before["pictures"], "the browser has not stopped its animation frames")
            self.assertLess(after["timers"] - before["timers"], 3 * 35, "the browser has not throttled its timers")
            self.assertEqual(after["memoryBytes"], before["memoryBytes"])
            self.assertEqual(hidden["connection"], [])
            self.assertGreater(len(hidden["cue"]), 20 * 30 * 3)
            self.assertLess(max(cue["ticksLate"] for cue in hidden["cue"]), 60)

            server.restart()
            self.play(
                until=lambda: [each["state"] for each in self.heard["connection"]] == ["reconnecting", "connected"]
            )

            # The player takes a connection that has been silent for 7 s for dead, so the page is frozen for longer.
            self.tab.do("freeze")
            self.play(1, until=lambda: self.heard["freeze"])
            self.assertFalse(any(self.play(10).values()), "the browser has not frozen the page")
            self.tab.do("thaw")
            self.tab.do("show")
            shown = self.play(until=self.has_status(lambda now: not now["isHidden"] and now["tick"] > self.tick - 30))
            self.assertGreater(max(cue["ticksLate"] for cue in shown["cue"]), 9 * 30)

            for runner in runners:
                runner.set_float("forward", 0)
            last_tick = self.tick + 30
            last = self.play(until=self.has_status(lambda status: status["tick"] > last_tick))["status"][-1]
        self.assertGreater(last["pictures"], after["pictures"])
        self.assertEqual(last["memoryBytes"], before["memoryBytes"])
        self.assertFalse([each for each in self.records if each["is"] == "missed" or each.get("state") == "ended"])
        cues = collections.Counter((each["character"], each["tick"]) for each in self.records if each["is"] == "cue")
        self.assertEqual(cues, self.sent)
        states = [each["state"] for each in self.records if each["is"] == "connection"]
        print(f"{len(cues)} cues arrived once each, in {last['memoryBytes']} bytes of memory. The states: {states}")


class Guide(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = project / "guide"
        (cls.folder / "public").mkdir(parents=True)
        shutil.copy(MANNEQUIN, cls.folder / "public/hero.glb")
        for _, name, text in guide_blocks():
            if name:
                with (cls.folder / name).open("a") as file:
                    file.write(text)
        demo = Program("stdbuf", "-oL", POSECAST, "demo", "--websocket", "0", "--characters", "9")
        cls.port = cls.enterClassContext(demo).wait_for(r"ws://127.0.0.1:(\d+)")[1]

    def check_page(self, url):
        # Chromium sends the guide's address to the demo's port, so the code runs as it stands.
        seen = drive("watch_canvas.js", url, f"MAP localhost:7422 127.0.0.1:{self.port}")
        self.assertGreater(seen["changedShare"], 0.002)
        self.assertTrue([each for each in seen["downloads"] if re.search(r"watching[^/]*\.wasm$", each)])
        self.assertFalse([each for each in seen["downloads"] if "predict" in each])
        return seen["downloads"]

    def test_it_takes_at_most_ten_lines(self):
        _, posecasts_part = (text for _, name, text in guide_blocks() if name == "main.js")
        self.assertLessEqual(len([line for line in posecasts_part.splitlines() if line]), 10)

    def test_with_the_dev_server(self):
        with vite(cwd=self.folder) as url:
            downloads = self.check_page(url)
        self.assertTrue([each for each in downloads if "/.vite/deps/posecast" in each], "it was not pre-bundled")

    def test_with_a_production_build(self):
        flags = ("--target", "es2022", "--base", "/game/")
        said = run(project / "node_modules/.bin/vite", "build", *flags, cwd=self.folder)
        self.assertNotRegex(said, "externalized|doesn't exist")
        with vite("preview", "--base", "/game/", cwd=self.folder) as url:
            self.check_page(f"{url}game/")

    def test_the_example_for_node(self):
        (in_guide,) = (text for _, name, text in guide_blocks() if name == "watch.mjs")
        (in_readme,) = (text for _, _, text in guide_blocks("sdk/web/README.md") if "WebSocket" in text)
        self.assertEqual(in_readme, in_guide)
        code = in_guide.replace("localhost:7422", f"127.0.0.1:{self.port}")
        with Program("node", "--input-type=module", "--eval", code, cwd=project) as program:
            program.wait_for(r"\d+ steps with the (left|right) foot")

    def test_every_fragment_has_the_right_types(self):
        folder = project / "fragments"
        folder.mkdir()
        fragments = [text for language, name, text in guide_blocks() if language == "js" and not name]
        self.assertGreater(len(fragments), 4)
        for index, text in enumerate([*fragments, (self.folder / "main.js").read_text()]):
            (folder / f"{index}.ts").write_text(text + "export {};\n")
        flags = ("--noEmit", "--strict", "--module", "nodenext", "--target", "es2022")
        run(project / "node_modules/.bin/tsc", *flags, shutil.copy(HERE / "guide.d.ts", folder), *folder.glob("[0-9]*"))


class Samples(unittest.TestCase):
    @contextlib.contextmanager
    def start(self, *arguments):
        """Runs a command of ./dev, and gives its page's port and the rest of its URL. Ctrl-C must then stop it all."""
        with Program(SOURCE / "dev", *arguments, env=ENVIRONMENT) as sample:
            port, rest = sample.wait_for(r" is at http://127.0.0.1:(\d+)(\S+)\n", seconds=1800).groups()
            yield int(port), rest
            self.assertEqual(sample.interrupt(), 0, sample.text)
            self.assertRaises(ConnectionRefusedError, socket.create_connection, ("127.0.0.1", int(port)))

    def test_a_scripted_player_wins_the_duel_through_latency(self):
        # The page, its stream and its game server are all behind this one port.
        with self.start("duel", "web") as (port, rest):
            with TcpLatency(port, round_trip_seconds=0.1) as proxy:
                seen = drive("play_duel.js", f"http://127.0.0.1:{proxy.port}{rest}")
            print(
                run("node", shutil.copy(HERE / "duel_rules_test.js", project), str(port)).count("\nok "), "rules held."
            )
        won, me, enemy = seen["won"], seen["won"]["round"]["me"], seen["won"]["round"]["enemy"]
        self.assertEqual((won["round"]["winner"], won["banner"]), (me, "You win"))
        hits = collections.Counter(hit["weapon"] for hit in won["hits"] if hit["victim"] == enemy and hit["damage"] > 0)
        self.assertEqual(set(hits), {"sword", "pistol"})
        # A round trip is three ticks.
        self.assertGreater(won["prediction"]["leadSeconds"], 0.1)
        self.assertGreaterEqual(won["shotLeadTicks"], 3)
        self.assertGreater(min(won["steps"][str(me)], won["steps"][str(enemy)], won["audibleSteps"]), 0)
        self.assertLess(seen["lowestHead"], 0.5)
        self.assertEqual((seen["next"]["enemyHealth"], seen["next"]["round"]["score"]), (100, won["round"]["score"]))
        print(f"Won at {won['round']['score']} with {dict(hits)}, {won['audibleSteps']} steps and {won['prediction']}.")

    def test_the_spectator_page_draws_the_crowd(self):
        with self.start("spectate", "--characters", "12") as (port, rest):
            seen = drive("watch_canvas.js", f"http://127.0.0.1:{port}{rest}")
        self.assertRegex(seen["footer"], "^12 characters")
        self.assertGreater(seen["changedShare"], 0.005)


class Benchmark(unittest.TestCase):
    CHARACTERS = [{"mix": 0.2 + 0.003 * i, "rate": 0.8 + 0.002 * (37 * i % 200)} for i in range(200)]
    FRAMES = 270

    def write_assets(self, model):
        """Writes the graph `blend`, which mixes a walk and a run, or any two clips. Returns its folder and those."""
        folder = pathlib.Path(tempfile.mkdtemp(dir=work))
        shutil.copy(model, folder)
        inspected = subprocess.check_output([POSECAST, "inspect", model, "--json"], stderr=subprocess.DEVNULL)
        names = sorted((clip["name"] for clip in json.loads(inspected)["clips"]), key=len)
        clips = []
        for gait in ("walk", "run|jog"):
            unused = [name for name in names if name not in clips]
            clips.append(next((name for name in unused if re.search(gait, name, re.I)), unused[0]))
        blend = {"by": "mix", "points": [{"at": at, "pose": clip} for at, clip in enumerate(clips)]}
        graph = {"rig": model.name, "parameters": {"mix": {"type": "float"}}, "pose": {"blend_1d": blend}}
        (folder / "blend.graph.json").write_text(json.dumps(graph))
        return folder, clips

    def measure(self, url, model, encoding):
        folder, clips = self.write_assets(model)
        with Server(folder) as server, posecast.RemoteWorld(server.address, "arena") as world:
            world.create(stepped=True)
            for each in self.CHARACTERS:
                character = world.spawn("blend")
                character.set_float("mix", each["mix"])
                character.send({"rate": each["rate"]})
            first_tick = [world.step().tick for _ in range(60)][-1]
            settings = {"address": server.websocket, "model": model.name, "encoding": encoding, "clips": clips}
            settings |= {"characters": self.CHARACTERS, "frames": self.FRAMES, "firstTick": first_tick}
            with Tab(f"{url}benchmark.html", settings=json.dumps(settings, separators=",:")) as tab:
                for _ in range(120_000):
                    for record in tab.take_records():
                        if record["is"] == "result":
                            return record
                        world.step()
                    time.sleep(0.005)
                self.fail(f"the benchmark did not finish:\n{tab.text}")

    def test_200_characters_against_the_animation_mixer(self):
        print(f"\n{'Milliseconds a picture':40}{'Posecast':>9}{'Mixer':>7}{'Ratio':>7}   With world matrices")
        with vite() as url:
            for model in following.models():
                for encoding in ("poses", "recipes"):
                    result = self.measure(url, model, encoding)
                    row = "{posecast:9.2f}{mixer:7.2f}{ratio:7.2f}".format
                    print(f"{model.name + ', ' + encoding:40}{row(**result['posing'])}{row(**result['whole'])}")


if __name__ == "__main__":
    unittest.main()
