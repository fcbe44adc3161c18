class_name PosecastCommands
extends RefCounted
## A list of commands for one character, which apply together or not at all.
##
## A game server sends them with [method PosecastWorld.send], and a client predicts them with
## [method PosecastCharacter.predict]. Each method returns the list, so that calls can be chained.
## A fade is in seconds. It is a cross-fade, unless [code]inertial[/code] is true.
## [codeblock]
## world.send(hero, PosecastCommands.new().set_float("forward", 2.0).set_trigger("roll"))
## [/codeblock]

# These are the kinds of posecast_command, in the order of common.h.
enum _Kind {
	SET_BOOL = 1,
	SET_INT,
	SET_FLOAT,
	SET_ID,
	SET_VECTOR,
	SET_TARGET,
	SET_TRIGGER,
	RESET_TRIGGER,
	PLACE,
	TELEPORT,
	SET_RATE,
	PLAY,
	ATTACH,
	DETACH,
	SET_LAYER_WEIGHT,
	CHANGE_GRAPH,
	APPLY_ROOT_MOTION,
	JSON,
	SET_ROTATION,
	MARK_INPUT,
	BIND,
	UNBIND,
	SET_SCALE,
	SHOW_PART,
}

var _list: Array[Dictionary] = []


## Sets a parameter of the type [code]bool[/code].
func set_bool(parameter: String, value: bool) -> PosecastCommands:
	return _append({kind = _Kind.SET_BOOL, name = parameter, number = int(value)})


## Sets a parameter of the type [code]int[/code].
func set_int(parameter: String, value: int) -> PosecastCommands:
	return _append({kind = _Kind.SET_INT, name = parameter, number = value})


## Sets a parameter of the type [code]float[/code].
func set_float(parameter: String, value: float) -> PosecastCommands:
	return _append({kind = _Kind.SET_FLOAT, name = parameter, number = value})


## Sets a parameter of the type [code]id[/code].
func set_id(parameter: String, value: String) -> PosecastCommands:
	return _append({kind = _Kind.SET_ID, name = parameter, text = value})


## Sets a parameter of the type [code]vector[/code].
func set_vector(parameter: String, value: Vector3) -> PosecastCommands:
	return _append({kind = _Kind.SET_VECTOR, name = parameter, position = value})


## Sets a parameter of the type [code]target[/code] to a global position.
func set_target(parameter: String, position: Vector3) -> PosecastCommands:
	return _append({kind = _Kind.SET_TARGET, name = parameter, position = position})


## Sets a trigger, which stays set until a transition uses it or its lifetime ends.
func set_trigger(parameter: String) -> PosecastCommands:
	return _append({kind = _Kind.SET_TRIGGER, name = parameter})


## Clears a trigger.
func reset_trigger(parameter: String) -> PosecastCommands:
	return _append({kind = _Kind.RESET_TRIGGER, name = parameter})


## Moves the character to a global transform, without its scale. Clients slide the character there.
func place(transform: Transform3D) -> PosecastCommands:
	return _append_placement(_Kind.PLACE, transform)


## Moves the character as [method place] does, but clients show it jump there.
func teleport(transform: Transform3D) -> PosecastCommands:
	return _append_placement(_Kind.TELEPORT, transform)


## Turns the character, and leaves it where it is. A character faces its own +Z.
func set_rotation(rotation: Quaternion) -> PosecastCommands:
	return _append({kind = _Kind.SET_ROTATION, rotation = rotation})


## Sets how fast the character's time runs. 1 is normal.
func set_rate(rate: float) -> PosecastCommands:
	return _append({kind = _Kind.SET_RATE, number = rate})


## Sets the character's size, from 0.01 to 100, where 1 is that of its rig.
func set_scale(scale: float) -> PosecastCommands:
	return _append({kind = _Kind.SET_SCALE, number = scale})


## Shows or hides a named part of the character's mesh.
func show_part(part: String, visible := true) -> PosecastCommands:
	return _append({kind = _Kind.SHOW_PART, name = part, number = int(visible)})


## Takes a machine to one of its states, whatever its transitions say.
func play(state: String, fade := 0.0, machine := "main", inertial := false) -> PosecastCommands:
	return _append_fade({kind = _Kind.PLAY, name = machine, text = state}, fade, inertial)


## Runs a graph in one of the character's slots, in place of any other.
func attach(slot: String, graph: String, fade := 0.0, inertial := false) -> PosecastCommands:
	return _append_fade({kind = _Kind.ATTACH, name = slot, text = graph}, fade, inertial)


## Empties a slot.
func detach(slot: String, fade := 0.0, inertial := false) -> PosecastCommands:
	return _append_fade({kind = _Kind.DETACH, name = slot}, fade, inertial)


## Sets the weight of a named layer, from 0 to 1.
func set_layer_weight(layer: String, weight: float) -> PosecastCommands:
	return _append({kind = _Kind.SET_LAYER_WEIGHT, name = layer, number = weight})


## Gives the character another graph.
func change_graph(graph: String, fade := 0.0, inertial := false) -> PosecastCommands:
	return _append_fade({kind = _Kind.CHANGE_GRAPH, text = graph}, fade, inertial)


## Says whether root motion moves the character. It is reported either way.
func apply_root_motion(applies: bool) -> PosecastCommands:
	return _append({kind = _Kind.APPLY_ROOT_MOTION, number = int(applies)})


## Makes a blackboard's values drive the character's parameters.
func bind(blackboard: String) -> PosecastCommands:
	return _append({kind = _Kind.BIND, name = blackboard})


## Ends what [method bind] began.
func unbind(blackboard: String) -> PosecastCommands:
	return _append({kind = _Kind.UNBIND, name = blackboard})


## Gives the character a blade between two sockets, which strikes while [param window] is open.
## Its victims are put where they were [param lag_seconds] ago. The [param filter] is a
## [code]HitFilter[/code] of [code]hit.proto[/code], such as [code]{skip_windows = ["dodge"]}[/code].
func wield(
	weapon: String,
	window: String,
	from_socket: String,
	to_socket: String,
	lag_seconds := 0.0,
	filter := {}
) -> PosecastCommands:
	var blade := {name = weapon, window = window, from_socket = from_socket, to_socket = to_socket}
	return add({wield = blade.merged({lag_seconds = lag_seconds, filter = filter})})


## Ties the character to a socket of [param parent]. A [param parent] of 0 lets go.
func follow(parent: int, socket := "") -> PosecastCommands:
	return add({follow = {parent = parent, socket = socket}})


## Makes the character go limp, with a push in newton-seconds. Ragdolls for which
## [param collides] is true collide with each other.
func start_ragdoll(impulse := Vector3.ZERO, collides := false) -> PosecastCommands:
	return add({start_ragdoll = {impulse = impulse, collides = collides}})


## Gives a limp character back to its graph. With [param align], the character is also moved and
## turned so that the graph's pose lies where the ragdoll does, as for getting up.
func stop_ragdoll(fade := 0.0, align := false) -> PosecastCommands:
	return add({stop_ragdoll = fade, align = align})


## Adds any command of [code]command.proto[/code], such as [code]{clip = {name = "Walk"}}[/code].
## A vector may be a [Vector3], a rotation a [Quaternion], and a placement a [Transform3D].
func add(command: Dictionary) -> PosecastCommands:
	return _append({kind = _Kind.JSON, text = _to_json(command)})


func _append(command: Dictionary) -> PosecastCommands:
	_list.append(command)
	return self


func _append_fade(command: Dictionary, fade: float, inertial: bool) -> PosecastCommands:
	return _append(command.merged({number = fade, inertial = inertial}))


func _append_placement(kind: _Kind, transform: Transform3D) -> PosecastCommands:
	var rotation := transform.basis.get_rotation_quaternion()
	return _append({kind = kind, position = transform.origin, rotation = rotation})


static func _to_json(message: Dictionary) -> String:
	return JSON.stringify(_without_engine_types(message), "", false, true)


# Godot's JSON would write a vector as text, so this puts lists of numbers in their places.
static func _without_engine_types(value: Variant) -> Variant:
	match typeof(value):
		TYPE_VECTOR3:
			return [value.x, value.y, value.z]
		TYPE_QUATERNION:
			return [value.x, value.y, value.z, value.w]
		TYPE_TRANSFORM3D:
			var rotation: Quaternion = value.basis.get_rotation_quaternion()
			return _without_engine_types({position = value.origin, rotation = rotation})
		TYPE_ARRAY:
			return Array(value).map(_without_engine_types)
		TYPE_DICTIONARY:
			var plain := {}
			for key: Variant in value:
				plain[key] = _without_engine_types(value[key])
			return plain
	return value
