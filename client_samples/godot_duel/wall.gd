class_name Wall
extends RefCounted
## The arena's wall, which stops shots and blades. A duelist who runs at it vaults it. It lies along
## X.

const CENTRE := Vector3(0, 0.7, -2.5)
const SIZE := Vector3(3.2, 1.4, 0.3)
## A vault starts this many metres from the wall.
const VAULT_FROM := 1.4
const DUELIST_RADIUS := 0.35


## Returns the way along Z, 1 or -1, in which a duelist who is walking along `stick` vaults the
## wall. It is 0 for no vault.
static func vault_way(at: Vector3, stick: Vector2) -> int:
	var way := int(signf(CENTRE.z - at.z))
	return way if is_near(at, 0) and stick.y * way > 0.5 else 0


## Returns whether a vault can start from a place, or from `slack` metres nearer.
static func is_near(at: Vector3, slack: float) -> bool:
	var apart := (at - CENTRE).abs()
	return apart.x < SIZE.x / 2 + slack and apart.z < VAULT_FROM + slack


## Adds the commands that start a vault. The graph warps only its height and its length, so the
## targets need no x.
static func add_vault(commands: PosecastCommands, way: int) -> void:
	commands.set_rotation(Quaternion(Vector3.UP, 0.0 if way > 0 else PI)).set_trigger("vault")
	commands.set_target("ledge", Vector3(0, SIZE.y, CENTRE.z))
	commands.set_target("landing", Vector3(0, 0, CENTRE.z + 0.9 * way))


## Returns the nearest place to `at` where a duelist is clear of the wall.
static func clear_of(at: Vector3) -> Vector3:
	var depth := SIZE / 2 + Vector3.ONE * DUELIST_RADIUS - (at - CENTRE).abs()
	var axis := Vector3.AXIS_X if depth.x < depth.z else Vector3.AXIS_Z
	at[axis] += maxf(depth[axis], 0) * (-1 if at[axis] < CENTRE[axis] else 1)
	return at
