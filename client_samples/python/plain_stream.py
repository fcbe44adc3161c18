"""Reads the plain stream with no SDK: only grpcio, and stubs from proto/.

    protoc -Iproto --python_out=. --grpc_out=. --plugin=protoc-gen-grpc="$(which grpc_python_plugin)" \\
        proto/posecast/v1/*.proto
    PYTHONPATH=. python3 plain_stream.py [ADDRESS [WORLD]]
"""

import itertools
import queue
import sys

if flags := [argument for argument in sys.argv[1:] if argument.startswith("-")]:
    wants_help = flags[0] in ("--help", "-h")
    print(
        "usage: plain_stream.py [ADDRESS [WORLD]]", __doc__, sep="\n\n", file=sys.stdout if wants_help else sys.stderr
    )
    sys.exit(0 if wants_help else 2)

import grpc
from posecast.v1 import stream_pb2, stream_pb2_grpc


def watch(address: str = "127.0.0.1:7420", world: str = "arena") -> None:
    """Prints the events of a world's next 60 frames, and then the rotation of each character's hips."""
    requests: queue.Queue[stream_pb2.SubscribeRequest | None] = queue.Queue()
    requests.put(stream_pb2.SubscribeRequest(start={"world": world, "encoding": "ENCODING_PLAIN"}))
    # gRPC would send even a call to this machine through the environment's http_proxy.
    with grpc.insecure_channel(address, options=[("grpc.enable_http_proxy", 0)]) as channel:
        service = stream_pb2_grpc.StreamServiceStub(channel)
        headers = [("posecast-world", world), ("posecast-ending", "1")]
        responses = service.Subscribe(iter(requests.get, None), metadata=headers)

        joints = {}
        for response in itertools.islice(responses, 60):
            # A proxy may lose a stream's status, so the server sends it as a message too.
            if response.HasField("ending"):
                responses.cancel()
                sys.exit(f"the stream has ended: {response.ending.message}")
            frame = response.frame

            # Acknowledge each frame, or the server soon stops sending.
            requests.put(stream_pb2.SubscribeRequest(acknowledge=frame.tick))
            joints.update({rig.id: [joint.name for joint in rig.joints] for rig in frame.rigs})
            for event in frame.events:
                print(f"tick {event.tick}: {event.name} {event.payload}")

        for character in frame.characters:
            first = 4 * joints[character.rig].index("hips")
            rotation = ", ".join(f"{part:.2f}" for part in character.plain.rotations[first : first + 4])
            print(f"character {character.id} has its hips turned by ({rotation})")
        requests.put(None)
        responses.cancel()


# The work is in a function, since a gRPC call object that is still alive at exit may deadlock with grpcio's threads.
watch(*sys.argv[1:])
