"""Measures gRPC and UDP side by side, between two network namespaces whose link really loses packets.

The server's namespace and the clients' are joined twice. The game server's calls take a veth pair. The streams take two
TUN devices, between which this program delays each packet, and on which nftables drops some. It must run as root, or
under `unshare --map-root-user --net --mount`, with a /run of its own for the namespaces' names.
"""

import collections
import contextlib
import fcntl
import json
import os
import pathlib
import select
import struct
import subprocess
import sys
import threading
import time

BUILD = pathlib.Path(__file__).resolve().parents[2] / "build"
ROUND_TRIP_SECONDS = 0.1
LOSS_PERCENTS = (0, 1, 2, 5, 20)
SIDES = {"server": 1, "client": 2}  # Each namespace, and the last number of its two addresses.
TUNSETIFF, IFF_TUN, IFF_NO_PI = 0x400454CA, 0x0001, 0x1000


def run(command, **options):
    return subprocess.run(command.split(), check=True, text=True, **options)


def join_namespaces():
    """Makes the two namespaces and their links. Returns the descriptors of the two TUN devices."""
    run("ip link add good-server type veth peer good-client")
    tunnels = []
    for side, number in SIDES.items():
        tunnels.append(os.open("/dev/net/tun", os.O_RDWR))
        fcntl.ioctl(tunnels[-1], TUNSETIFF, struct.pack("16sH22x", f"bad-{side}".encode(), IFF_TUN | IFF_NO_PI))
        run(f"ip netns add {side}")
        run(f"ip -n {side} link set lo up")
        for subnet, device in enumerate((f"good-{side}", f"bad-{side}")):
            run(f"ip link set {device} netns {side}")
            run(f"ip -n {side} address add 10.77.{subnet}.{number}/24 dev {device}")
            run(f"ip -n {side} link set {device} up")
    return tunnels


def delay_packets(tunnels):
    """Passes each packet from either TUN device to the other, half a round trip later."""
    in_flight = collections.deque()
    while True:
        wait = max(in_flight[0][0] - time.monotonic(), 0) if in_flight else None
        for tunnel in select.select(tunnels, [], [], wait)[0]:
            other = tunnels[1 - tunnels.index(tunnel)]
            in_flight.append((time.monotonic() + ROUND_TRIP_SECONDS / 2, other, os.read(tunnel, 65536)))
        while in_flight and in_flight[0][0] <= time.monotonic():
            os.write(*in_flight.popleft()[1:])


def set_loss(percent):
    for side in SIDES:
        drop = f'iifname "bad-{side}" numgen random mod 100 < {percent} drop' if percent else ""
        rules = f"flush ruleset\ntable inet loss {{ chain input {{ type filter hook input priority 0\n{drop}\n}}\n}}\n"
        run(f"ip netns exec {side} nft -f -", input=rules)


@contextlib.contextmanager
def serving():
    flags = "--listen 0.0.0.0:7420 --udp 0.0.0.0:7423 --insecure --log-level error".split()
    command = ["ip", "netns", "exec", "server", BUILD / "bin/posecast", "serve", BUILD / "share/posecast/demo", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert any("listening on" in line for line in server.stderr), "the server did not start"
            yield
        finally:
            server.terminate()


def measure(percent, seconds):
    set_loss(percent)
    flags = f"transports --json --seconds {seconds} --server 10.77.0.1:7420 --bad-link 10.77.1.1:7420".split()
    command = ["ip", "netns", "exec", "client", BUILD / "bin/posecast_bench", *flags]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE, timeout=seconds + 120).stdout)


def main(seconds="40"):
    threading.Thread(target=delay_packets, args=(join_namespaces(),), daemon=True).start()
    algorithm = run("ip netns exec server cat /proc/sys/net/ipv4/tcp_congestion_control", stdout=subprocess.PIPE).stdout
    with serving():
        results = {percent: measure(percent, int(seconds)) for percent in LOSS_PERCENTS}

    print(f"TCP's congestion control is {algorithm.strip()}.")
    print(f"{'':24}" + "".join(f"{percent:>8}%" for percent in results))
    for figure in "stall_percent", "gap_p99_ms", "frozen_percent", "behind_ms":
        for transport in "grpc", "udp":
            row = (figures[f"transports.{transport}.{figure}"] for figures in results.values())
            print(f"{transport + '.' + figure:24}" + "".join(f"{value:9.2f}" for value in row))
    return 0 if results[5]["transports.udp.stall_percent"] < 0.5 else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
