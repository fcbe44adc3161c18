class_name Intent
extends RefCounted
## What a duelist wants to do. The client and the game server turn it into the same commands, so the
## client's prediction is exact.

enum Press { NOTHING, ROLL, SWING, SHOOT }

const TRIGGERS := {Press.ROLL: "roll", Press.SWING: "swing", Press.SHOOT: "shoot"}

## The way to face, in radians about the vertical.
var heading: float
## The way to walk, as the world's x and z.
var stick: Vector2
var press: int


func _init(new_heading := 0.0, new_stick := Vector2.ZERO, new_press: int = Press.NOTHING) -> void:
	heading = new_heading
	stick = new_stick.limit_length()
	press = new_press


func to_commands() -> PosecastCommands:
	var own := stick.rotated(heading)
	var commands := PosecastCommands.new().set_rotation(Quaternion(Vector3.UP, heading))
	commands.set_float("forward", own.y).set_float("sideways", own.x)
	return commands.set_trigger(TRIGGERS[press]) if press in TRIGGERS else commands
