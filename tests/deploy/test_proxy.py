"""Runs HAProxy in front of real servers, in a network of its own with its own /etc/hosts and name server.

The configuration is deploy/haproxy's, or that in the folder POSECAST_PROXY_FOLDER, as the Helm chart wrote it.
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

from support import DEPLOY, PROGRAMS, Test

CHART = os.environ.get("POSECAST_PROXY_FOLDER")
SHARD = "shard-0"
FRONT = ("127.0.0.1", 7420)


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

    def start_shard(self, host):
        assets = PROGRAMS.parent / "share/posecast/demo"
        flags = ["--tls-cert=shard-keys/server.crt", "--tls-key=shard-keys/server.key", "--insecure"]
        shard = self.start(PROGRAMS / "posecast", "serve", assets, f"--listen={host}:7420", *flags)
        self.eventually(lambda: "listening on" in shard.said(), shard.said)
        return shard

    def start_proxy(self, host=SHARD):
        """Starts HAProxy with `host` as every shard. It gives up on a name after one second, instead of thirty."""
        folder = shutil.copytree(CHART or DEPLOY / "haproxy", self.folder / "haproxy")
        holds = "".join(f"\n    hold {answer} 1s" for answer in ("nx", "timeout", "refused", "other"))
        text = (folder / "haproxy.cfg").read_text().replace("hold valid 1s", "hold valid 1s" + holds)
        text = re.sub(r"demo-shard-\d\.demo-shard\.posecast\.svc\.cluster\.local", host, text)
        text = text.replace("/usr/local/etc/haproxy", str(folder)).replace("/credentials", str(self.keys))
        (folder / "haproxy.cfg").write_text(text.replace("bind :", "bind 127.0.0.1:"))
        settings = {"BIND": "127.0.0.1:7420", "CREDENTIALS": "keys", "PINS": str(folder / "pins.map")}
        settings.update({f"SHARD_{number}": f"{host}:7420" for number in range(3)})
        environment = os.environ | {f"POSECAST_{name}": value for name, value in settings.items() if not CHART}
        self.proxy = self.start(PROGRAMS / "haproxy", "-db", "-n", "200", "-f", folder / "haproxy.cfg", env=environment)
        self.eventually(self.shown_certificate, self.proxy.said)

    def shown_certificate(self):
        try:
            return ssl.get_server_certificate(FRONT, timeout=10)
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
