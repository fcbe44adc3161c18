"""Reads and compares the transcripts that replay.c prints."""

import math
import struct

# The most that a point may differ between platforms, in metres. A rotation is held to this at a distance of a metre.
TOLERANCE = 1e-5


def read(text):
    """Returns the lines of a transcript, each as a list whose first field is its kind."""
    return [line.split("\t") for line in text.split("\n") if line]


def of_kind(lines, kind):
    return [line[1:] for line in lines if line[0] == kind]


def numbers(fields):
    return struct.unpack(f"{len(fields)}d", struct.pack(f"{len(fields)}Q", *map(int, fields)))


def field_of(number):
    return str(*struct.unpack("Q", struct.pack("d", number)))


def distance(kind, first, second):
    """Returns how far apart two lines of numbers put any point. It is NaN if either has a NaN."""
    a, b = numbers(first), numbers(second)
    # A pose is a list of axes and positions. The other lines have positions and quaternions, and a small turn changes
    # a quaternion by half its angle.
    layout = ((3, 1),) if kind == "pose" else ((3, 1), (4, 2))
    distances, at = [], 0
    while at < len(a):
        for size, scale in layout:
            distances.append(scale * math.dist(a[at : at + size], b[at : at + size]))
            at += size
    return math.nan if any(map(math.isnan, distances)) else max(distances)


def compare(expected, actual):
    """Returns the largest distance between the poses of two transcripts. Raises AssertionError if that is above the
    tolerance, or if they differ in anything else."""
    largest = 0.0
    for number, (want, got) in enumerate(zip(expected, actual), 1):
        kind = want[0]
        if kind != got[0] or len(want) != len(got):
            agrees = False
        elif kind in ("pose", "placement", "bound"):
            apart = distance(kind, want[1:], got[1:])
            assert apart <= TOLERANCE, f"line {number}: a {kind} is {apart * 1000} mm away"
            largest, agrees = max(largest, apart), True
        else:
            agrees = want == got
        assert agrees, f"line {number}: expected {want[:12]}, but got {got[:12]}"
    assert len(expected) == len(actual), f"expected {len(expected)} lines, but got {len(actual)}"
    return largest
