@icon("../icons/world.svg")
class_name PosecastWorld
extends Node
## A game server's world of characters, in this process or on a Posecast server.
##
## Set [member assets] to run the world in this process, or on Linux set [member address] to control
## a server's. Call [method open], and then [method step] from [method Node._physics_process].
## [codeblock]
## world.open()
## var hero := world.spawn("mannequin")
## world.send(hero, PosecastCommands.new().set_trigger("roll"))
## [/codeblock]
## A call that is refused returns an [enum Error], 0 or an empty result, and emits
## [signal refused]. A call to a server blocks for one round trip.

## A call has been refused, or a tick could not do something. If nothing is connected to this
## signal, the reason is printed as an error.
signal refused(reason: String)
## An event with no duration has happened, such as a footstep.
signal cue_fired(event: PosecastEvent)
## A window has opened, such as the time in which a roll avoids harm. It closes exactly once.
signal window_opened(event: PosecastEvent)
## A window has closed.
signal window_closed(event: PosecastEvent)
## A weapon has hit. The hit is as in [method raycast], with an [code]attacker[/code] and a
## [code]weapon[/code].
signal struck(hit: Dictionary)
## One of a character's machines is in another state.
signal state_changed(character: int, machine: String, from: String, to: String)
## After a rollback, an event has not happened again.
signal event_retracted(event: PosecastEvent)
## After a rollback, a weapon has not hit again.
signal strike_retracted(hit: Dictionary)

## What [method open] does if the server has a world of this name already.
enum IfExists {
	FAIL,  ## It fails.
	JOIN,  ## It controls that world, with its characters and its own settings.
	REPLACE,  ## It deletes that world, and makes a new one.
}

## Why a query hit or missed, as [method explain_raycast] gives it.
enum HitReason {
	HIT = 1,  ## It hit.
	MISSED,  ## The shape touched no hitbox.
	NOBODY,  ## No hitbox that the query can hit is near the shape.
	IGNORED,  ## The query ignores the character, or the one that carries it.
	GROUPS,  ## The character has none of the query's groups.
	HITBOX_GROUP,  ## The hitbox is in none of the query's hitbox groups.
	WINDOW,  ## The character had a window open that the query skips.
	OBSTACLE,  ## An obstacle was in the way.
	PROP,  ## The character is a prop that another was carrying.
}

# These are the shapes of posecast_hit_query.
enum _Shape { RAY, PIERCING_RAY, OVERLAP, CAPSULE }

const _Obstacles := preload("obstacles.gd")
# Godot's nearest error for each of Posecast's codes.
const _ERRORS: Dictionary[int, Error] = {
	3: ERR_INVALID_PARAMETER,
	4: ERR_TIMEOUT,
	5: ERR_DOES_NOT_EXIST,
	6: ERR_ALREADY_EXISTS,
	7: ERR_UNAUTHORIZED,
	9: ERR_UNAVAILABLE,
	11: ERR_PARAMETER_RANGE_ERROR,
	14: ERR_CANT_CONNECT,
	16: ERR_UNAUTHORIZED,
}

## The folder of graphs and rigs, or a pack, for a world in this process. These must be real files,
## and not inside an export. A relative or [code]res://[/code] path starts at the project's folder,
## and in an exported game at the executable's.
@export_dir var assets := ""
## The ticks in a second. 0 is the project's physics rate.
@export_range(0, 240, 1, "or_greater", "suffix:Hz") var tick_rate := 0.0
## How far back hit queries can look.
@export_range(0, 10, 0.1, "suffix:s") var history_seconds := 1.0
## The most ticks that a client's moment may span. 0 is enough for the slowest tier.
@export var max_moment_ticks := 0
## The parameters whose values clients can read.
@export var exposed_parameters := PackedStringArray()
## The curves whose values clients can read.
@export var exposed_curves := PackedStringArray()
## Whether ragdolls land on a plane, as well as on obstacles.
@export var has_ground := true
## The height of that plane.
@export_custom(PROPERTY_HINT_NONE, "suffix:m") var ground := 0.0

@export_group("Server")
## The gRPC address of a Posecast server, such as [code]127.0.0.1:7420[/code]. If this is set,
## [member assets] is not used.
@export var address := ""
## The name of the world on that server.
@export var world := "arena"
## What [method open] does if the server has a world of this name already.
@export var if_exists := IfExists.FAIL
## Whether the world ticks only in [method step]. If not, it runs on the server's clock, and
## [method poll] reads its ticks.
@export var stepped := true
## How long a call keeps trying while the server is unavailable.
@export_range(0, 60, 0.1, "or_greater", "suffix:s") var retry_seconds := 2.0
## A controller's access token, if the server needs one. Set it again before it expires.
@export_custom(PROPERTY_HINT_PASSWORD, "") var token := "":
	set(value):
		token = value
		if _is_remote:
			_error_of(_native.set_token(token))
## Whether to use TLS. Setting any of the files below turns it on too.
@export var tls := false
## The authorities to trust, in place of the system's.
@export_global_file var ca_file := ""
## The name in the server's certificate, if it is not the address's host.
@export var server_name := ""
## This client's own certificate, for mutual TLS.
@export_global_file var certificate_file := ""
## The key of that certificate.
@export_global_file var key_file := ""
## Allows sending the token without TLS to another machine.
@export var insecure := false

## The streams' levels of detail, from the finest. Each has an [code]error[/code] in metres, and may
## have a [code]drop_below[/code] and an [code]every[/code]. Without any, they are the usual five.
var tiers: Array[Dictionary] = []
## The last tick that has been reported.
var tick := 0

var _native := PosecastNativeWorld.new()
var _is_remote := false


## Makes the world, in place of any that this node had open.
func open() -> Error:
	close()
	var options := {
		stepped = stepped,
		tick_rate = tick_rate if tick_rate else float(Engine.physics_ticks_per_second),
		history_seconds = history_seconds,
		max_moment_ticks = max_moment_ticks,
		exposed_parameters = exposed_parameters,
		exposed_curves = exposed_curves,
		tiers = tiers,
	}
	if has_ground:
		options.ground = ground
	if not address and not assets:
		return _refuse(ERR_UNCONFIGURED, "set the world's assets, or a server's address")
	if not address:
		return _error_of(_native.open_local(_to_real_path(assets), options))
	if address.begins_with("ws://") or address.begins_with("wss://"):
		return _refuse(ERR_INVALID_PARAMETER, "a world needs a gRPC address, not a WebSocket's")
	if OS.get_name() != "Linux":
		return _refuse(ERR_UNAVAILABLE, "only a game on Linux can control a server's world")
	var error := _open_remote(options)
	if error:
		close()
	return error


## Frees a world in this process. A server's world goes on, unless [method delete] is called.
func close() -> void:
	_native = PosecastNativeWorld.new()
	_is_remote = false
	tick = 0


## Closes the world, and also deletes it if it is a server's.
func delete() -> Error:
	var error := _error_of(_native.delete_world()) if _is_remote else OK
	close()
	return error


## Adds a character on the next tick, and returns its id. The [param options] are
## [code]game_id[/code], [code]variation[/code], [code]groups[/code], [code]seed[/code],
## [code]blackboards[/code], [code]applies_root_motion[/code], [code]parameters[/code] as
## [PosecastCommands], [code]scale[/code], and a [code]rig[/code] in place of the graph's own.
func spawn(graph: String, transform := Transform3D.IDENTITY, options := {}) -> int:
	var character := options.merged({graph = graph, transform = transform})
	if character.get("parameters") is PosecastCommands:
		character.parameters = character.parameters._list
	return _result_or(0, _native.spawn(character))


## Removes a character on the next tick.
func despawn(character: int) -> Error:
	return _error_of(_native.despawn(character))


## Sends commands, which apply on the next tick, or on a later [param at_tick].
func send(character: int, commands: PosecastCommands, at_tick := 0) -> Error:
	return _error_of(_native.send(character, commands._list, at_tick))


## Sends a player's input, with the tick that [method PosecastCharacter.predict] gave its client.
## To refuse an input, send no commands with its tick.
func send_input(character: int, commands: PosecastCommands, input_tick: int) -> Error:
	var marked := commands._list + [{kind = PosecastCommands._Kind.MARK_INPUT}]
	return _error_of(_native.send(character, marked, input_tick))


## Runs one tick, and emits its signals.
func step() -> Error:
	return _announce(_native.step())


## Runs the first half of a tick, which moves the characters. Check [method get_movements] against
## the game's own collision, and then call [method end_step].
func begin_step() -> Error:
	return _announce(_native.begin_step())


## Moves characters to their corrected transforms before any client sees them, and finishes the
## tick. Weapons strike in this half.
func end_step(corrections: Dictionary[int, Transform3D] = {}) -> Error:
	var commands := PosecastCommands.new()
	for character in corrections:
		commands.place(corrections[character])._list[-1].character = character
	return _announce(_native.end_step(commands._list))


## For a server's world that is not [member stepped], emits the signals of every tick that has run
## since the last call.
func poll() -> Error:
	if not _is_remote:
		return _refuse(ERR_UNAVAILABLE, "only a server's world runs on its own clock")
	var report: Variant = _native.next_report()
	while report:
		_announce(report)
		report = _native.next_report() if _is_remote else {}
	return _error_of(report)


## Returns each character's [code]character[/code], [code]game_id[/code], [code]transform[/code]
## and [code]root_motion[/code], as of the last [method step] or [method begin_step].
func get_movements() -> Array[Dictionary]:
	return _to_dictionaries(_native.get_movements())


## Returns a character's [code]transform[/code], [code]machines[/code], [code]parameters[/code],
## open [code]windows[/code], [code]curves[/code] and more, as of the last tick.
func get_character(character: int) -> Dictionary:
	return _result_or({}, _native.get_character(character))


## Returns the first hit of a ray, or an empty dictionary. A hit has the [code]character[/code], its
## [code]game_id[/code], the [code]joint[/code], the [code]hitbox[/code] and its [code]group[/code],
## the [code]point[/code], the [code]normal[/code] and the [code]distance[/code]. It also has the
## [code]windows[/code] that the character had open then, and its machines' [code]states[/code].
## [br][br]The [param options] are a client's [code]moment[/code] or [code]seconds_ago[/code], the
## ray's [code]length[/code] and [code]radius[/code], characters to [code]ignore[/code], and the
## [code]groups[/code] and [code]hitbox_groups[/code] that can be hit. With
## [code]blocked_by_obstacles[/code], nothing behind an obstacle is hit. A character that has one of
## the [code]skip_windows[/code] open is not hit either.
func raycast(origin: Vector3, direction: Vector3, options := {}) -> Dictionary:
	var hits := _find_hits(options, {shape = _Shape.RAY, origin = origin, direction = direction})
	return hits[0] if hits else {}


## Returns a hit for each character in a ray's way, with the nearest first. The [param options] are
## those of [method raycast].
func raycast_all(origin: Vector3, direction: Vector3, options := {}) -> Array[Dictionary]:
	var ray := {shape = _Shape.PIERCING_RAY, origin = origin, direction = direction}
	return _find_hits(options, ray)


## Returns a hit for each hitbox that touches a sphere. The [param options] are those of
## [method raycast], and an [code]end[/code], which stretches the sphere into a capsule.
func overlap(centre: Vector3, radius: float, options := {}) -> Array[Dictionary]:
	return _find_hits(options, _overlap_shape(centre, radius, options))


## Casts a ray as [method raycast] does, and says why it hit or missed. The answer has the
## [code]hits[/code], a [code]reason[/code] of [enum HitReason], and a [code]text[/code] for a log.
## [br][br]Its [code]hit[/code] is the one that was made or prevented, or else the nearest hitbox,
## which the ray missed by the [code]gap[/code]. [code]name[/code] is the window or the obstacle
## that prevented the hit, and [code]point[/code] is where the ray came nearest or was blocked.
func explain_raycast(origin: Vector3, direction: Vector3, options := {}) -> Dictionary:
	return _explain_hits(options, {shape = _Shape.RAY, origin = origin, direction = direction})


## Tests a shape as [method overlap] does, and answers as [method explain_raycast] does.
func explain_overlap(centre: Vector3, radius: float, options := {}) -> Dictionary:
	return _explain_hits(options, _overlap_shape(centre, radius, options))


## Returns the global [code]transform[/code] of a character, and those of the [code]joints[/code]
## and [code]sockets[/code] that the [param options] name. The other options are
## [code]hitboxes[/code], to ask for all of those, and a [code]moment[/code] or
## [code]seconds_ago[/code].
func locate(character: int, options := {}) -> Dictionary:
	return _result_or({}, _native.locate(options.merged({character = character})))


## Answers any query of [code]control.proto[/code], such as [code]"Explain"[/code], in its JSON
## form.
func query(query_name: String, request := {}) -> Dictionary:
	var json := PosecastCommands._to_json(request)
	var response: String = _result_or("{}", _native.query(query_name, json))
	return JSON.parse_string(response)


## Sets what the subscribers of one name see. An empty name stands for all that have no rule. The
## [param rule] may have the characters that they have [code]owned[/code] and so predict, the
## [code]only[/code] ones or the [code]hidden[/code] ones, and a [PosecastInterest] as the
## [code]interest[/code] to replace their own.
func set_view(subscriber: String, rule: Dictionary) -> Error:
	var fields := rule.duplicate()
	if fields.get("interest") is PosecastInterest:
		fields.interest = fields.interest._to_native()
	return _error_of(_native.set_view(subscriber, fields))


## Removes the rule of [method set_view].
func remove_view(subscriber: String) -> Error:
	return _error_of(_native.set_view(subscriber, null))


## Ends the streams of the subscribers of one name.
func eject(subscriber: String, reason := "") -> Error:
	return _error_of(_native.eject(subscriber, reason))


## Makes a relay, which serves one [PosecastConnection] through the game's own netcode, and returns
## its id. [method set_view] knows its client as [param subscriber].
func open_relay(subscriber: String) -> int:
	return _result_or(0, _native.open_relay(subscriber))


## Makes a relay for a connection with [constant PosecastConnection.DATAGRAM_RELAY], whose messages
## may be sent unreliably.
func open_datagram_relay(subscriber: String) -> int:
	return _result_or(0, _native.open_datagram_relay(subscriber))


## Ends a relay, as when its player has left.
func close_relay(relay: int) -> Error:
	return _error_of(_native.close_relay(relay))


## Gives a relay one message of its client's [signal PosecastConnection.message_ready].
func relay_receive(relay: int, message: PackedByteArray) -> Error:
	return _error_of(_native.relay_receive(relay, message))


## Returns the next message for a relay's client, or an empty one. Take all of them after each
## step, and send them to [method PosecastConnection.receive]: reliably and in order, unless the
## relay is for datagrams.
func relay_take_message(relay: int) -> PackedByteArray:
	return _result_or(PackedByteArray(), _native.relay_take_message(relay))


## Adds something for ragdolls to collide with, in place of any obstacle of that name. The shape is
## a [BoxShape3D], a [SphereShape3D], a [CapsuleShape3D] or a [ConcavePolygonShape3D].
func set_obstacle(
	obstacle_name: String, shape: Shape3D, transform := Transform3D.IDENTITY
) -> Error:
	var obstacle := _Obstacles.describe(shape, transform)
	if not obstacle:
		var kinds := "a box, a sphere or a capsule without scale, or a concave shape"
		return _refuse(ERR_INVALID_PARAMETER, "an obstacle must be " + kinds)
	return _error_of(_native.set_obstacle(obstacle.merged({name = obstacle_name})))


## Removes an obstacle.
func remove_obstacle(obstacle_name: String) -> Error:
	return _error_of(_native.remove_obstacle(obstacle_name))


## Writes values to a blackboard, which drives the parameters of the characters bound to it.
func write_blackboard(blackboard: String, values: PosecastCommands) -> Error:
	return _error_of(_native.write_blackboard(blackboard, values._list))


## Returns a blackboard's values by name.
func read_blackboard(blackboard: String) -> Dictionary:
	return _result_or({}, _native.read_blackboard(blackboard))


## Deletes a blackboard.
func delete_blackboard(blackboard: String) -> Error:
	return _error_of(_native.delete_blackboard(blackboard))


## Returns the [code]name[/code], [code]parameters[/code], [code]variations[/code],
## [code]slots[/code] and [code]layers[/code] of each graph that can be spawned.
func get_graphs() -> Array[Dictionary]:
	return _to_dictionaries(_native.get_graphs())


## Compiles a graph's JSON as if it were a file among the assets, and prints its warnings.
func add_graph(graph: String, json: String) -> Error:
	var warnings: Variant = _native.add_graph(graph, json)
	for warning: String in warnings if warnings else []:
		push_warning(warning)
	return _error_of(warnings)


## Returns a snapshot of one character, or of the whole world.
func save_snapshot(character := 0) -> PackedByteArray:
	return _result_or(PackedByteArray(), _native.save_snapshot(character))


## Restores one character, or the whole world, from a snapshot.
func load_snapshot(snapshot: PackedByteArray, character := 0) -> Error:
	return _error_of(_native.load_snapshot(character, snapshot))


## Makes the ticks up to [param last_tick] final, so that a rollback retracts none of their events.
func confirm(last_tick: int) -> Error:
	return _error_of(_native.confirm(last_tick))


## Returns a hash of one character's state, or of the whole world's. It is equal on every machine.
func get_hash(character := 0) -> int:
	return _result_or(0, _native.get_hash(character))


func _open_remote(options: Dictionary) -> Error:
	var connection := {
		retry_seconds = retry_seconds,
		token = token,
		tls = tls,
		ca_file = _to_real_path(ca_file),
		server_name = server_name,
		certificate_file = _to_real_path(certificate_file),
		key_file = _to_real_path(key_file),
		insecure = insecure,
	}
	if not _native.open_remote(address, world, connection):
		return _error_of(null)
	_is_remote = true
	if _native.create_world(options):
		return OK
	if _ERRORS.get(_native.get_error_code()) != ERR_ALREADY_EXISTS or if_exists == IfExists.FAIL:
		return _error_of(null)
	if if_exists == IfExists.JOIN:
		return OK
	return _error_of(_native.create_world(options) if _native.delete_world() else null)


func _to_real_path(path: String) -> String:
	if not path or (path.is_absolute_path() and not path.begins_with("res://")):
		return ProjectSettings.globalize_path(path)
	var folder := OS.get_executable_path().get_base_dir()
	if OS.has_feature("editor"):
		folder = ProjectSettings.globalize_path("res://")
	return folder.path_join(path.trim_prefix("res://"))


func _announce(report: Variant) -> Error:
	if report == null:
		return _error_of(null)
	tick = report.tick
	for failure: Dictionary in report.failures:
		_refuse(FAILED, "character %d: %s" % [failure.character, failure.message])
	for change: Dictionary in report.state_changes:
		state_changed.emit(change.character, change.machine, change.from, change.to)
	for fields: Dictionary in report.retracted:
		event_retracted.emit(PosecastEvent._from_native(fields))
	for hit: Dictionary in report.retracted_strikes:
		strike_retracted.emit(hit)
	for fields: Dictionary in report.events:
		var event := PosecastEvent._from_native(fields)
		match event.phase:
			PosecastEvent.Phase.POINT:
				cue_fired.emit(event)
			PosecastEvent.Phase.BEGIN:
				window_opened.emit(event)
			PosecastEvent.Phase.END:
				window_closed.emit(event)
	for hit: Dictionary in report.strikes:
		struck.emit(hit)
	return OK


func _find_hits(options: Dictionary, shape: Dictionary) -> Array[Dictionary]:
	return _to_dictionaries(_native.find_hits(options.merged(shape, true)))


func _explain_hits(options: Dictionary, shape: Dictionary) -> Dictionary:
	return _result_or({}, _native.explain_hits(options.merged(shape, true)))


static func _overlap_shape(centre: Vector3, radius: float, options: Dictionary) -> Dictionary:
	var shape := _Shape.CAPSULE if "end" in options else _Shape.OVERLAP
	return {shape = shape, origin = centre, radius = radius}


func _to_dictionaries(result: Variant) -> Array[Dictionary]:
	var list: Array = _result_or([], result)
	return Array(list, TYPE_DICTIONARY, &"", null)


# A native call gives null if it is refused. These two report that.
func _error_of(result: Variant) -> Error:
	if result != null:
		return OK
	return _refuse(_ERRORS.get(_native.get_error_code(), FAILED), _native.get_error_message())


func _result_or(fallback: Variant, result: Variant) -> Variant:
	return result if _error_of(result) == OK else fallback


func _refuse(error: Error, reason: String) -> Error:
	if not refused.has_connections():
		push_error("Posecast: ", reason)
	refused.emit(reason)
	return error
