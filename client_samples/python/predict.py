"""Serves a player from a world in this process, through 150 ms of round trip, and predicts the player's roll.

    PYTHONPATH=build/python python3 client_samples/python/predict.py [ASSETS]
"""

import sys

if flags := [argument for argument in sys.argv[1:] if argument.startswith("-")]:
    wants_help = flags[0] in ("--help", "-h")
    print("usage: predict.py [ASSETS]", __doc__, sep="\n\n", file=sys.stdout if wants_help else sys.stderr)
    sys.exit(0 if wants_help else 2)

import sched
import time

import posecast

LATENCY = 0.075
FRAME_SECONDS = 1 / 60

# This stands in for the game's netcode, and runs on the game's clock. Whatever is entered in it happens later.
now = 0.0
network = sched.scheduler(lambda: now)


def commands_for(button: str) -> posecast.Commands:
    """The client and the server share this function, so only the button and its tick have to be sent."""
    commands = posecast.Commands()
    commands.set_trigger(button)
    return commands


# The game server makes Ann the owner of a character.
world = posecast.World(sys.argv[1] if len(sys.argv) > 1 else "build/share/posecast/demo", tick_rate=60)
hero = world.spawn("mannequin")
world.set_view("ann", owned=[hero])
relay = world.open_relay("ann")

# Ann's client predicts what she owns.
player = posecast.Player("arena")
player.predict()

is_rolling = False
for count in range(180):
    now = count * FRAME_SECONDS
    network.run(blocking=False)

    for change in world.step().state_changes:
        if change.to_state == "roll":
            print(f"Frame {count}: the server starts the roll.")
    while message := relay.take_message():
        network.enter(LATENCY, 0, player.receive, (message,))

    if count == 120:
        print(f"Frame {count}: Ann presses the button.")
        tick = player.predict_input(hero.id, commands_for("roll"))
        network.enter(LATENCY, 0, hero.send_input, (commands_for("roll"), tick))
    player.poll()
    while message := player.take_message():
        network.enter(LATENCY, 0, relay.receive, (message,))
    seen = player.advance(FRAME_SECONDS).characters.get(hero.id)
    if seen and seen.state == "roll" and not is_rolling:
        print(f"Frame {count}: Ann sees the roll.")
        is_rolling = True
    time.sleep(FRAME_SECONDS)

print(f"The prediction needed {player.prediction_status(hero.id).corrections} corrections.")
