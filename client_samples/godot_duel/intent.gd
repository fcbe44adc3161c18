class_name Intent
extends RefCounted
## What a duelist wants to do. The client and the game server turn it into the same commands, so the
## client's prediction is exact.

enum Press { NOTHING, ROLL, SWING, SHOOT }

const TRIGGERS := {Press.ROLL: "roll", Press.SWING: "swing", Press.SHOOT: "shoot"}
## In these states a duelist turns as it likes. In the others, its move steers it.
const FREE_STATES := ["stand", "move"]

## The way to face, in radians about the vertical.
var heading := 0.0
## Whether the duelist is free to turn to `heading`.
var turns := true
## The way to walk, as the world's x and z.
var stick := Vector2.ZERO
var press: int = Press.NOTHING
## The point that a swing lunges at.
var foe := Vector3.ZERO
## The way along Z in which to vault the wall, or 0.
var vault := 0


## Makes the intent of a duelist that is at `at`, in the state `state`.
static func of(state: String, at: Vector3, new_heading: float, new_stick: Vector2) -> Intent:
	var intent := Intent.new()
	intent.heading = new_heading
	intent.turns = state in FREE_STATES
	intent.stick = new_stick
	intent.vault = Wall.vault_way(at, new_stick) if intent.turns else 0
	return intent


func to_commands() -> PosecastCommands:
	var own := stick.limit_length().rotated(heading)
	var commands := PosecastCommands.new().set_float("forward", own.y).set_float("sideways", own.x)
	if turns:
		commands.set_rotation(Quaternion(Vector3.UP, heading))
	if vault:
		Wall.add_vault(commands, signi(vault))
	if press == Press.SWING:
		commands.set_target("foe", foe)
	return commands.set_trigger(TRIGGERS[press]) if press in TRIGGERS else commands
