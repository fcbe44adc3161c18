"""Steps a server's world, watches it, and tests a lag-compensated shot against what the client saw.

    PYTHONPATH=build/python python3 client_samples/python/shot.py [ADDRESS]
"""

import sys

if flags := [argument for argument in sys.argv[1:] if argument.startswith("-")]:
    wants_help = flags[0] in ("--help", "-h")
    print("usage: shot.py [ADDRESS]", __doc__, sep="\n\n", file=sys.stdout if wants_help else sys.stderr)
    sys.exit(0 if wants_help else 2)

import posecast

address = sys.argv[1] if len(sys.argv) > 1 else "127.0.0.1:7420"
with posecast.RemoteWorld(address, "python") as world:
    world.create(stepped=True)
    runner = world.spawn("mannequin")
    runner.set_float("forward", 4)
    world.step()

    with posecast.Stream(address, "python") as stream:
        for frame in stream:
            for event in frame.events:
                print(f"tick {event.tick}: {event.name} {event.payload}")
            if frame.tick == 30:
                break
            world.step()
        seen = frame.characters[runner.id]
        head = seen.pose().joint_matrices[seen.rig().joints.index("head"), :3, 3]

    # The runner has dived out of the way by the time that the shot arrives.
    runner.set_trigger("roll")
    for _ in range(12):
        world.step()
    for hit in world.raycast(head + (5, 0.1, 0), (-1, 0, 0), when=frame.moment):
        print(f"The shot hits its {hit.hitbox}, {hit.distance:.1f} m away.")
    world.delete()
