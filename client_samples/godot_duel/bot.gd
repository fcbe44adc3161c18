extends RefCounted
## The opponent. It circles and shoots for a while, and then closes in with its sword. It turns
## slowly, so a player who keeps moving is hard for it to hit.

const TURN_SPEED := 1.6

var _seconds := 0.0
var _next_press := 1.5


func decide(delta: float, me: Transform3D, state: String, enemy: Vector3, fights: bool) -> Intent:
	var apart := Vector2(enemy.x - me.origin.x, enemy.z - me.origin.z)
	var heading := atan2(me.basis.z.x, me.basis.z.z)
	heading = rotate_toward(heading, atan2(apart.x, apart.y), TURN_SPEED * delta)
	if not fights:
		return Intent.of(state, me.origin, heading, Vector2.ZERO)

	_seconds += delta
	var is_charging := fmod(_seconds, 9.0) > 5.0
	var is_near := apart.length() < 2.2
	var stick := Vector2.ZERO
	if not is_charging:
		stick = apart.normalized().orthogonal() * signf(sin(_seconds))
	elif not is_near:
		stick = apart.normalized() * 0.7
	var intent := Intent.of(state, me.origin, heading, stick)
	intent.foe = enemy

	if is_charging and state in ["swing", "backhand"]:
		intent.press = Intent.Press.SWING
	elif _seconds >= _next_press and (is_near or not is_charging):
		_next_press = _seconds + randf_range(1.3, 2.2)
		intent.press = Intent.Press.SWING if is_near else Intent.Press.SHOOT
		if randf() < 0.15:
			intent.press = Intent.Press.ROLL
	return intent
