"""Runs HAProxy in front of real servers, in a network of its own with its own /etc/hosts and name server.

The configuration is deploy/haproxy's, or that in the folder POSECAST_PROXY_FOLDER, as the Helm chart wrote it. That
folder's shard-flags then has the flags of the chart's shards. POSECAST_COMPOSE may name a file from
`docker compose config --format json`, whose settings for WebSockets are then used.
"""

import collections
import fcntl
import json
import os
import pathlib
import re
import shutil
import socket
import ssl
import struct
import subprocess
import sys
import threading
import unittest
import urllib.request
import zlib

import grpc
from support import DEPLOY, PROGRAMS, Test
from websocket_client import BINARY, PING, PONG, WebSocket

CHART = os.environ.get("POSECAST_PROXY_FOLDER")
COMPOSE = os.environ.get("POSECAST_COMPOSE")
SHARD = "shard-0"
FRONT = ("127.0.0.1", 7420)
WEBSOCKET_FRONT = ("127.0.0.1", 7422)


class NameServer(threading.Thread):
    """Answers for the names in `addresses`, says that there are no others, and counts the questions."""

    def __init__(self):
        super().__init__(daemon=True)
        self.addresses = {}
        self.questions = collections.Counter()
        self.is_silent = False
        self.socket = socket.socket(type=socket.SOCK_DGRAM)
        self.socket.bind(("127.0.0.53", 53))

    def run(self):
        while True:
            query, asker = self.socket.recvfrom(4096)
            labels, end = [], 12
            while query[end]:
                labels.append(query[end + 1 : end + 1 + query[end]].decode())
                end += 1 + query[end]
            name, wants_ipv4 = ".".join(labels), query[end + 1 : end + 3] == b"\0\1"
            address = self.addresses.get(name)
            answer = b""
            if address and wants_ipv4:
                answer = struct.pack("!HHHIH", 0xC00C, 1, 1, 1, 4) + socket.inet_aton(address)
            header = query[:2] + struct.pack("!5H", 0x8180 if address else 0x8183, 1, bool(answer), 0, 0)
            self.questions[name] += 1
            if not self.is_silent:
                self.socket.sendto(header + query[12 : end + 5] + answer, asker)


class ProxyTest(Test):
    """A test that has its own credentials and name resolution, and can start shards and the proxy."""

    def setUp(self):
        super().setUp()
        names.addresses, names.is_silent = {}, False
        self.keys = self.folder / "keys"
        self.output(DEPLOY / "make-credentials", self.keys)
        # The shards have copies, so that a renewal reaches the proxy alone.
        shutil.copytree(self.keys, self.folder / "shard-keys")
        self.replace("/etc/hosts", "127.0.0.1 localhost\n")
        self.replace("/etc/resolv.conf", "nameserver 127.0.0.53\nsearch lan\noptions timeout:1 attempts:1\n")
        self.replace("/etc/nsswitch.conf", "hosts: files dns\n")

    def replace(self, path, text):
        """Mounts a file with this text over a system file, until the test ends."""
        stand_in = self.folder / pathlib.Path(path).name
        if not stand_in.exists():
            stand_in.touch()
            self.output("mount", "--bind", stand_in, path)
            self.addCleanup(self.output, "umount", path)
        stand_in.write_text(text)

    def start_shard(self, host, *more_flags, **options):
        assets = PROGRAMS.parent / "share/posecast/demo"
        flags = ["--tls-cert=shard-keys/server.crt", "--tls-key=shard-keys/server.key", "--insecure"]
        shard = self.start(
            PROGRAMS / "posecast", "serve", assets, f"--listen={host}:7420", *flags, *more_flags, **options
        )
        self.eventually(lambda: "listening on" in shard.said(), shard.said)
        return shard

    def start_proxy(self, host=SHARD, variables=None, pins="", logs=False):
        """Starts HAProxy with `host` as every shard, where {} stands for the shard's number.

        It gives up on a name after one second, instead of thirty. With `logs`, it prints a line for each request.
        """
        folder = shutil.copytree(CHART or DEPLOY / "haproxy", self.folder / "haproxy")
        with open(folder / "pins.map", "a") as file:
            file.write(pins)
        holds = "".join(f"\n    hold {answer} 1s" for answer in ("nx", "timeout", "refused", "other"))
        text = (folder / "haproxy.cfg").read_text().replace("hold valid 1s", "hold valid 1s" + holds)
        text = re.sub(r"demo-shard-(\d)\.demo-shard\.posecast\.svc\.cluster\.local", host.format(r"\1"), text)
        if logs:
            text = text.replace(
                "frontend posecast", "frontend posecast\n log stdout format raw daemon\n option httplog"
            )
        text = text.replace("/usr/local/etc/haproxy", str(folder)).replace("/credentials", str(self.keys))
        (folder / "haproxy.cfg").write_text(text.replace("bind :", "bind 127.0.0.1:"))
        settings = {"BIND": "127.0.0.1:7420", "CREDENTIALS": "keys", "PINS": str(folder / "pins.map")}
        settings.update({f"SHARD_{number}": f"{host.format(number)}:7420" for number in range(3)})
        environment = os.environ | {f"POSECAST_{name}": value for name, value in settings.items() if not CHART}
        environment |= variables or {}
        self.proxy = self.start(PROGRAMS / "haproxy", "-db", "-n", "200", "-f", folder / "haproxy.cfg", env=environment)
        self.eventually(self.shown_certificate, self.proxy.said)

    def shown_certificate(self, address=FRONT):
        try:
            return ssl.get_server_certificate(address, timeout=10)
        except OSError:
            return None

    def is_served(self):
        """Returns whether a call through the proxy reaches a shard."""
        flags = ["--once", "--ca=shard-keys/ca.crt", "127.0.0.1:7420"]
        return self.attempt(PROGRAMS / "posecast", "status", *flags).returncode == 0

    def outlast_the_holds(self, name=SHARD):
        """Waits until HAProxy has asked for the name so often that it has given up on it, if it ever will."""
        enough = names.questions[name] + 10
        self.eventually(lambda: names.questions[name] >= enough, self.proxy.said)


class Names(ProxyTest):
    def test_a_name_that_is_only_in_the_hosts_file_keeps_working(self):
        self.replace("/etc/hosts", f"127.0.0.2\tother {SHARD.upper()} # A comment.\n")
        self.start_shard("127.0.0.2")
        self.start_proxy()
        self.outlast_the_holds()
        self.assertTrue(self.is_served(), self.proxy.said())

    def test_it_needs_no_name_server(self):
        self.replace("/etc/hosts", f"127.0.0.2 {SHARD}\n")
        names.is_silent = True
        self.start_shard("127.0.0.2")
        self.start_proxy()
        self.outlast_the_holds()
        self.assertTrue(self.is_served(), self.proxy.said())

    def test_the_hosts_file_wins_over_dns(self):
        self.replace("/etc/hosts", f"127.0.0.2 {SHARD}\n")
        names.addresses[SHARD] = "127.0.0.3"
        self.start_shard("127.0.0.2")
        self.start_proxy()
        self.outlast_the_holds()
        self.assertTrue(self.is_served(), self.proxy.said())

    def test_a_name_that_needs_the_search_list_keeps_working(self):
        names.addresses[SHARD + ".lan"] = "127.0.0.2"
        self.start_shard("127.0.0.2")
        self.start_proxy()
        self.outlast_the_holds()
        self.assertTrue(self.is_served(), self.proxy.said())

    def test_a_dns_name_is_followed_from_before_it_exists(self):
        self.replace("/etc/hosts", f"# 127.0.0.9 {SHARD}\n")
        self.start_proxy()
        for address in ("127.0.0.2", "127.0.0.3"):
            self.assertFalse(self.is_served())
            shard = self.start_shard(address)
            names.addresses[SHARD] = address
            self.eventually(self.is_served, self.proxy.said)
            shard.kill()
            shard.wait()

    def test_an_address_that_dns_has_taken_back_gets_no_calls(self):
        names.addresses[SHARD] = "127.0.0.2"
        self.start_shard("127.0.0.2")
        self.start_proxy()
        self.outlast_the_holds()
        self.assertTrue(self.is_served(), self.proxy.said())
        del names.addresses[SHARD]
        self.eventually(lambda: not self.is_served(), self.proxy.said)


class Certificates(ProxyTest):
    def setUp(self):
        super().setUp()
        names.addresses[SHARD] = "127.0.0.2"

    def certify(self, days, kind="ec -pkeyopt ec_paramgen_curve:P-256"):
        """Returns a certificate from the same authority and its key, as server.pem has them."""
        flags = f"-x509 -newkey {kind} -noenc -subj /CN=posecast -CA ca.crt -CAkey ca.key"
        more = ["-addext", "subjectAltName=IP:127.0.0.1,DNS:posecast", "-keyout", "new.key", "-days", str(days)]
        return self.output("openssl", "req", *flags.split(), *more, cwd=self.keys), (self.keys / "new.key").read_text()

    def test_a_renewal_reaches_clients_and_ends_no_call(self):
        self.start_shard("127.0.0.2")
        self.start_proxy()
        self.eventually(self.is_served, self.proxy.said)
        flags = ["--ca=shard-keys/ca.crt", "--worlds=1", "--characters=5", "--subscribers=2", "--seconds=5", "--json"]
        load = self.start(PROGRAMS / "posecast", "loadtest", "--target=127.0.0.1:7420", "--warm-up=0", *flags)
        self.eventually(lambda: "age p99" in load.said(), load.said)

        # Compose mounts the file itself, so a container sees only what is written in place.
        os.link(self.keys / "server.pem", self.folder / "mounted")
        old = self.shown_certificate()
        self.output(DEPLOY / "make-credentials", self.keys)
        self.assertTrue((self.folder / "mounted").samefile(self.keys / "server.pem"))
        self.assertNotEqual(old, (self.keys / "server.crt").read_text())
        self.eventually(lambda: self.shown_certificate() == (self.keys / "server.crt").read_text(), self.proxy.said)
        self.assertEqual(load.wait(60), 0, load.said())
        self.assertIn('"frame_age', load.said())
        self.assertNotIn('"reconnect_time', load.said())

    def test_a_renewal_may_swap_a_link_as_kubernetes_does(self):
        self.start_proxy()
        for version, kind in (("first", "rsa:2048"), ("second", "ec -pkeyopt ec_paramgen_curve:P-384")):
            certificate, key = self.certify(90, kind)
            (self.keys / version).write_text(certificate + key)
            (self.keys / "link").symlink_to(version)
            (self.keys / "link").replace(self.keys / "server.pem")
            self.eventually(lambda: self.shown_certificate() == certificate, self.proxy.said)

    def test_a_broken_file_leaves_the_old_certificate_in_force(self):
        self.start_proxy()
        old, old_key = self.shown_certificate(), (self.keys / "server.key").read_text()
        certificate, key = self.certify(90)
        mismatches = (certificate + old_key, self.certify(90, "rsa:2048")[0] + key)
        for count, broken in enumerate((certificate, *mismatches, certificate + key[:100], ""), 1):
            (self.keys / "next").write_text(broken)
            (self.keys / "next").replace(self.keys / "server.pem")
            self.eventually(lambda: self.proxy.said().count("The old certificate stays") >= count, self.proxy.said)
            self.assertEqual(self.shown_certificate(), old)
        (self.keys / "server.pem").write_text(certificate + key)
        self.eventually(lambda: self.shown_certificate() == certificate, self.proxy.said)

    def test_the_alert_follows_the_certificate_that_clients_are_shown(self):
        (self.keys / "server.pem").write_text("".join(self.certify(3)))
        self.start_proxy()

        # These are Prometheus's own files, with shorter times. Kubernetes would find the chart's proxy on port 7421.
        folder = shutil.copytree(DEPLOY / "prometheus", self.folder / "prometheus")
        text = re.sub(r"(_interval): \w+", r"\1: 500ms", (folder / "prometheus.yml").read_text())
        if CHART:
            text = text.replace("scheme: https", "scheme: http").replace("haproxy:7420", "haproxy:7421")
        (folder / "prometheus.yml").write_text(text)
        (folder / "alerts.yml").write_text(re.sub(r"for: \w+", "for: 0s", (folder / "alerts.yml").read_text()))
        self.replace("/etc/hosts", "127.0.0.1 haproxy\n")
        flags = [
            "--web.listen-address=127.0.0.1:9090",
            f"--config.file={folder}/prometheus.yml",
            "--storage.tsdb.path=data",
        ]
        prometheus = self.start(PROGRAMS / "prometheus", *flags)

        def query(expression):
            try:
                with direct.open("http://127.0.0.1:9090/api/v1/query", f"query={expression}".encode()) as page:
                    return [float(series["value"][1]) for series in json.load(page)["data"]["result"]]
            except OSError:
                return None

        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        alert = 'ALERTS{alertname="PosecastCertificateExpiring", alertstate="firing"}'
        self.eventually(lambda: query(alert), prometheus.said)
        self.assertEqual(query("haproxy_configured_shards"), [4 if CHART else 3])

        self.output(DEPLOY / "make-credentials", self.keys)
        end = self.output("openssl", "x509", "-in", "keys/server.crt", "-noout", "-enddate").strip().split("=")[1]
        expected = [ssl.cert_time_to_seconds(end)]
        self.eventually(lambda: query("posecast_certificate_expiry_timestamp_seconds") == expected, self.proxy.said)
        self.eventually(lambda: query(alert) == [])


class Defaults(ProxyTest):
    def test_websockets_are_off(self):
        self.start_proxy()
        with self.assertRaises(ConnectionRefusedError):
            socket.create_connection(WEBSOCKET_FRONT).close()

    def test_the_systemd_settings_serve_websockets_only_once_uncommented(self):
        (self.folder / "assets").symlink_to(PROGRAMS.parent / "share/posecast/demo")
        (self.folder / "credentials").symlink_to(self.keys)

        def serve(settings):
            (self.folder / "posecast.json").write_text(settings)
            server = self.start(PROGRAMS / "posecast", "serve", "--config=posecast.json")
            self.eventually(lambda: "listening on" in server.said(), server.said)
            return server

        settings = (DEPLOY / "systemd/posecast.json").read_text()
        server = serve(settings)
        with self.assertRaises(ConnectionRefusedError):
            socket.create_connection(WEBSOCKET_FRONT).close()
        server.kill()
        server.wait()
        serve(settings.replace('// "', '"'))
        client = WebSocket(WEBSOCKET_FRONT, "/", self.keys / "ca.crt", ["Origin: https://play.example.com"])
        self.addCleanup(client.close)
        self.assertEqual(client.status, 101, client.refusal)


def field(number, content):
    """Encodes a Protobuf field that holds a string or a message of under 16 KiB."""
    size = len(content)
    return bytes([number << 3 | 2, *([size] if size < 128 else [size & 127 | 128, size >> 7])]) + content


class WebSockets(ProxyTest):
    """Each shard has its own address and takes tokens. The chart and Compose must have been given these origins."""

    ORIGINS = ("https://play.example.com", "https://test.example.com")
    # These are the numbers of SubscribeResponse's fields.
    FRAME, ENDING, WELCOME = 1, 2, 3

    def setUp(self):
        super().setUp()
        self.shards = {}
        self.token = self.output(PROGRAMS / "posecast", "token", "--key=keys/token.secret", "--role=admin").strip()
        self.hosts = {f"shard-{number}": f"127.0.0.{10 + number}" for number in range(4)}
        names.addresses = dict(self.hosts)

    def variables_of(self, service):
        """Returns the environment that turns WebSockets on for a service of Compose, with its address on loopback."""
        if CHART:
            return {}
        if COMPOSE:
            given = json.loads(pathlib.Path(COMPOSE).read_text())["services"][service]["environment"]
        elif service == "haproxy":
            given = {f"POSECAST_WEBSOCKET_SHARD_{number}": f"shard-{number}:7422" for number in range(3)}
            given["POSECAST_WEBSOCKET_BIND"] = ":7422"
        else:
            given = {"POSECAST_WEBSOCKET": "0.0.0.0:7422", "POSECAST_WEBSOCKET_ORIGIN": ",".join(self.ORIGINS)}
        host = self.hosts.get(service, "127.0.0.1")
        return {name: re.sub(r"^(0\.0\.0\.0)?:", f"{host}:", given[name]) for name in given if "WEBSOCKET" in name}

    def start_all(self, *shards, **options):
        """Starts the shards that have these numbers, and the proxy."""
        flags = pathlib.Path(CHART, "shard-flags").read_text().split() if CHART else []
        for number in shards:
            host = self.hosts[f"shard-{number}"]
            own = [flag.replace("0.0.0.0", host) for flag in flags if flag.startswith("--websocket")]
            environment = os.environ | self.variables_of(f"shard-{number}")
            self.shards[number] = self.start_shard(host, "--token-key=keys/token.secret", *own, env=environment)
        self.start_proxy("shard-{}", self.variables_of("haproxy"), **options)

    def create_world(self, world, host="127.0.0.1"):
        """Makes a stepped world with a gRPC call, through the proxy unless a shard's host is given."""
        credentials = grpc.ssl_channel_credentials((self.folder / "shard-keys/ca.crt").read_bytes())
        options = [("grpc.ssl_target_name_override", "posecast"), ("grpc.enable_http_proxy", 0)]
        with grpc.secure_channel(f"{host}:7420", credentials, options) as channel:
            call = channel.unary_unary("/posecast.v1.ControlService/CreateWorld")
            metadata = [("posecast-world", world), ("authorization", f"Bearer {self.token}")]
            is_stepped = b"\x18\x01"
            call(field(1, world.encode()) + is_stepped, metadata=metadata, timeout=30)

    def connect(self, target, *headers):
        client = WebSocket(WEBSOCKET_FRONT, target, self.folder / "shard-keys/ca.crt", headers)
        self.addCleanup(client.close)
        return client

    def subscribe(self, client, world):
        """Starts a stream, and returns the number of the first field of its first message, and that message."""
        self.assertEqual(client.status, 101, client.refusal + self.proxy.said())
        client.send(field(1, field(1, world.encode())) + field(4, self.token.encode()))
        kind, message = client.receive()
        self.assertEqual(kind, BINARY)
        return message[0] >> 3, message

    def watch(self, world, *headers):
        """Returns a client that the world has welcomed."""
        client = self.connect(f"/worlds/{world}", *headers)
        number, message = self.subscribe(client, world)
        self.assertEqual(number, self.WELCOME, message)
        return client

    def next_ping(self, client):
        """Waits for the shard's next ping, and answers it."""
        while (frame := client.receive())[0] != PING:
            self.assertEqual((frame[0], frame[1][0] >> 3), (BINARY, self.FRAME), frame)
        client.send(frame[1], PONG)

    def test_a_path_leads_to_the_shard_that_calls_go_to(self):
        self.start_all(0, 1, 2)
        worlds = ["town", "dungeon", "Town", "worlds", "metrics", "a.b_c-9", "x" * 128, *map(str, range(10))]
        self.assertEqual({zlib.crc32(world.encode()) % 3 for world in worlds}, {0, 1, 2})
        for world in worlds:
            self.create_world(world)
            self.watch(world)

    def test_a_pin_wins_over_the_name(self):
        # The name alone leads to shard 1. The chart was given its own pin.
        pinned = 3 if CHART else 2
        self.start_all(1, pinned, pins="" if CHART else "arena 2\n")
        self.create_world("arena", self.hosts[f"shard-{pinned}"])
        self.watch("arena")

    def test_only_the_world_in_the_path_can_be_reached(self):
        self.start_all(0, 1, 2)
        self.create_world("town")
        self.watch("town", "posecast-world: dungeon")
        for target in ("/", "/town", "/metrics", "/worlds/", "/worlds/town/", "/worlds/t%6Fwn"):
            client = self.connect(target, "posecast-world: town")
            self.assertEqual((client.status, client.refusal), (404, "the path of a world's stream is /worlds/NAME\n"))
        neighbour = next(name for name in map(str, range(99)) if zlib.crc32(name.encode()) % 3 == 0)
        number, message = self.subscribe(self.connect(f"/worlds/{neighbour}"), "town")
        self.assertEqual(number, self.ENDING, message)
        self.assertIn(b"the subscription is for world 'town', but the URL is for another", message)

    def test_the_shard_checks_the_origin(self):
        self.start_all(0)
        self.create_world("town")
        for origin in (*self.ORIGINS, "http://localhost:5173"):
            self.watch("town", f"Origin: {origin}")
        for origin in ("https://other.example.com", "http://play.example.com", "null"):
            client = self.connect("/worlds/town", f"Origin: {origin}")
            self.assertEqual(client.status, 403)
            self.assertIn("--websocket-origin", client.refusal)

    @unittest.skipIf(CHART or COMPOSE, "they were given origins")
    def test_an_empty_list_of_origins_allows_only_loopback(self):
        # Compose sets the variable even if the user has not.
        self.ORIGINS = ()
        self.start_all(0)
        self.assertEqual(self.connect("/worlds/town", "Origin: http://localhost:5173").status, 101)
        self.assertEqual(self.connect("/worlds/town", "Origin: https://play.example.com").status, 403)

    def test_a_query_is_refused_and_is_in_no_log(self):
        self.start_all(0, logs=True)
        for target, status in (("/worlds/town", 400), ("/worlds/dungeon", 503), ("/", 404)):
            self.assertEqual(self.connect(target + "?token=misplaced").status, status)
        self.connect("/last")
        self.eventually(lambda: "GET /last" in self.proxy.said(), self.proxy.said)
        self.assertNotIn("misplaced", self.proxy.said() + self.shards[0].said())

    def test_a_shard_that_is_down_is_named_as_the_cause(self):
        self.start_all(1, 2)
        client = self.connect("/worlds/town")
        self.assertEqual((client.status, client.refusal), (503, "the shard of this world is down\n"))

    def test_a_shard_must_have_a_certificate_from_the_authority(self):
        self.output(DEPLOY / "make-credentials", "other-keys")
        shutil.copy(self.folder / "other-keys/ca.crt", self.keys)
        self.start_all(0)
        self.assertEqual(self.connect("/worlds/town").status, 503)

    def test_each_client_has_its_own_connection_to_the_shard(self):
        def count_connections():
            # This table writes 127.0.0.10:7422 in hexadecimal, and an established connection's state as 01.
            return len(re.findall(r" 0A00007F:1CFE 01 ", pathlib.Path("/proc/net/tcp").read_text()))

        self.start_all(0)
        self.create_world("town")
        clients = [self.watch("town") for _ in range(5)]
        self.assertEqual(count_connections(), 5)
        clients[0].close()
        self.eventually(lambda: count_connections() == 4)

    def test_a_quiet_stream_stays_open_through_a_renewal(self):
        self.start_all(0)
        self.create_world("town")
        client = self.watch("town")
        self.next_ping(client)
        old = self.shown_certificate(WEBSOCKET_FRONT)
        self.output(DEPLOY / "make-credentials", self.keys)
        new = (self.keys / "server.crt").read_text()
        self.assertNotEqual(old, new)
        self.eventually(lambda: self.shown_certificate(WEBSOCKET_FRONT) == new, self.proxy.said)
        self.next_ping(client)
        self.watch("town")

    def test_a_name_in_the_hosts_file_wins_over_dns(self):
        self.replace("/etc/hosts", f"{self.hosts[SHARD]} {SHARD}\n")
        names.addresses[SHARD] = "127.0.0.3"
        self.start_all(0)
        self.outlast_the_holds()
        self.assertEqual(self.connect("/worlds/town").status, 101, self.proxy.said())

    def test_an_address_that_dns_has_taken_back_gets_no_websockets(self):
        self.start_all(0)
        self.outlast_the_holds()
        self.assertEqual(self.connect("/worlds/town").status, 101, self.proxy.said())
        del names.addresses[SHARD]
        self.eventually(lambda: self.connect("/worlds/town").status == 503, self.proxy.said)

    def test_a_shard_is_counted_once(self):
        self.start_all()
        context = ssl.create_default_context(cafile=self.keys / "ca.crt")
        direct = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context)
        )
        with direct.open("https://127.0.0.1:7420/metrics") as page:
            self.assertIn(f"haproxy_configured_shards {4 if CHART else 3}\n", page.read().decode())


if __name__ == "__main__":
    if "POSECAST_ISOLATED" not in os.environ:
        isolate = ["unshare", "--map-root-user", "--mount", "--net", "--pid", "--kill-child", "--mount-proc"]
        if subprocess.run([*isolate, "true"]).returncode != 0:
            print("These tests are skipped, since this system does not allow user namespaces.")
            sys.exit(77)
        os.execvpe(isolate[0], [*isolate, sys.executable, *sys.argv], os.environ | {"POSECAST_ISOLATED": "1"})

    # This is `ip link set lo up`, without the need for that program.
    SET_FLAGS, UP = 0x8914, 1
    with socket.socket() as handle:
        fcntl.ioctl(handle, SET_FLAGS, struct.pack("16sH22x", b"lo", UP))
    names = NameServer()
    names.start()
    unittest.main()
