@tool
@icon("../icons/connection.svg")
class_name PosecastConnection
extends Node
## Watches one world of a Posecast server.
##
## Give it a [PosecastSpawner] as a child to show the world's characters. It connects when it
## enters the scene, and if the connection breaks, it resumes with no event lost or repeated.
## Changes to its [member token] and [member interest] apply at once, and the other properties
## apply at the next [method open]. It carries on while the tree is paused, unless its
## [member Node.process_mode] is set to something other than inherit.

# Godot's analyzer does not see the signals that are emitted by name.
@warning_ignore_start("unused_signal")

## The first frame has arrived, after [method open] or after [signal disconnected].
signal connected
## The connection has broken, and this node is trying to resume it.
signal disconnected
## The stream has ended for good, or could not start. Call [method open] to start another. If
## nothing is connected to this signal, the reason is printed as an error.
signal failed(reason: String)
## A character has been spawned, or has come into view.
signal character_entered(id: int)
## A character has been removed, or has gone out of view.
signal character_left(id: int)
## A character has a new rig, as after a reload or a change of graph.
signal rig_changed(id: int)
## An event with no duration has happened, such as a footstep.
signal cue_fired(event: PosecastEvent)
## A window has opened, such as the time in which a blade cuts. It closes exactly once.
signal window_opened(event: PosecastEvent)
## A window has closed.
signal window_closed(event: PosecastEvent)
## An event that was predicted has turned out not to happen.
signal event_retracted(event: PosecastEvent)
## This client was away for so long that the server no longer had some of its events.
signal events_missed
## Another world has taken this one's name. Everyone has left, and ids start again.
signal world_replaced
## With [constant RELAY], the game must pass this message to its relay, reliably and in order. With
## [constant DATAGRAM_RELAY], it may send it unreliably.
signal message_ready(message: PackedByteArray)

## What carries the stream.
enum Transport {
	WEBSOCKET,  ## A WebSocket to [member address], and then UDP if [member use_udp] allows it.
	RELAY,  ## The game's own netcode, through [signal message_ready] and [method receive].
	DATAGRAM_RELAY,  ## The same, on a channel that may lose, repeat and reorder messages.
}
## What the server sends.
enum Encoding {
	POSES = 0,  ## Compressed poses.
	PLAIN = 1,  ## Uncompressed poses.
	RECIPES = 2,  ## The clips once, and then only how to blend them. This is the smallest.
}

const _ServerLink := preload("server_link.gd")
const _WebSocket := preload("websocket.gd")
# The server is told of a new viewpoint once that has moved this many metres.
const _VIEWPOINT_STEP := 1.0

## What carries the stream.
@export var transport := Transport.WEBSOCKET:
	set(value):
		transport = value
		update_configuration_warnings()
## The server's WebSocket, as [code]posecast serve --websocket 7422[/code] prints it.
@export var address := "ws://127.0.0.1:7422":
	set(value):
		address = value
		preview = false
		update_configuration_warnings()
## Whether to move to the server's UDP port, if it has one. That is smoother when packets are lost.
## The stream stays on the WebSocket, or goes back to it, whenever UDP is blocked.
@export var use_udp := true
## The name of the world to watch.
@export var world := "arena":
	set(value):
		world = value
		if preview:
			open()
		update_configuration_warnings()
## The access token, if the server needs one. Set it again before it expires. A token that is typed
## here is saved in the scene, so a game that ships should set it from code.
@export_custom(PROPERTY_HINT_PASSWORD, "") var token := "":
	set = set_token
## Which characters to see. Without one, everyone is seen in full detail.
@export var interest: PosecastInterest
## Where the [member interest] is measured from. Without one, it is the current camera.
@export var viewpoint: Node3D
## Whether to [method open] on entering the scene of a running game.
@export var open_automatically := true
## Connects in the editor, where spawners then show the characters and check their skeletons.
## This is not saved.
@export_custom(PROPERTY_HINT_NONE, "", PROPERTY_USAGE_EDITOR) var preview := false:
	set = _set_preview

@export_group("Stream")
## What the game server calls this client. A token's subject, or a relay's name, replaces it.
@export var subscriber_name := ""
## What the server sends.
@export var encoding := Encoding.POSES
## How many frames the server sends in a second. 0 is one for each tick.
@export_range(0, 120, 1, "or_greater", "suffix:Hz") var send_rate := 0.0
## How long to keep trying after the connection breaks.
@export_range(0, 600, 1, "or_greater", "suffix:s") var reconnect_seconds := 60.0
## The least time by which the scene is shown behind the newest frame.
@export_range(0, 1, 0.01, "suffix:s") var min_delay_seconds := 0.0
## The most time by which the scene is shown behind the newest frame.
@export_range(0, 2, 0.01, "suffix:s") var max_delay_seconds := 0.5

@export_group("Prediction")
## Whether to show the characters that this client owns ahead of the server.
@export var predicts := true
## How long a correction takes to fade from view.
@export_range(0, 1, 0.01, "suffix:s") var smoothing_seconds := 0.2
## How much longer an input takes to reach the world than the stream's own messages do.
@export_range(0, 1, 0.01, "suffix:s") var extra_latency_seconds := 0.0

@export_group("Security")
## The authority that signed the server's certificate, if the system does not trust it.
@export var trusted_certificate: X509Certificate
## Allows sending the token over [code]ws://[/code] to another machine.
@export var insecure := false:
	set(value):
		insecure = value
		update_configuration_warnings()

var _player: PosecastNativePlayer
var _link: _ServerLink
var _opened_address := ""
var _is_receiving := false
var _failure := ""
var _advanced_at := 0.0
var _sent_interest := {}
var _sent_centre := Vector3.INF
# Every character in view has an entry, which is null until a node follows the character.
var _characters: Dictionary[int, PosecastCharacter] = {}
# Skeletons that are alike share a binding. The key is the rig's name and the skeleton's joints.
var _bindings: Dictionary[Array, Dictionary] = {}


func _notification(what: int) -> void:
	match what:
		NOTIFICATION_ENTER_TREE:
			set_process_internal(true)
			if not Engine.is_editor_hint():
				_start()
		NOTIFICATION_EXIT_TREE:
			preview = false
			close()
		NOTIFICATION_INTERNAL_PROCESS:
			_advance()


func _get_configuration_warnings() -> PackedStringArray:
	var warnings := PackedStringArray()
	for problem: String in [_check_address(address), _failure]:
		if problem and problem not in warnings:
			warnings.append(problem)
	return warnings


## Starts to watch the world, in place of any that it was watching. It does not wait:
## [signal connected] or [signal failed] follows.
func open() -> void:
	close()
	if _check_address(address):
		_fail(_check_address(address))
		return
	var player := PosecastNativePlayer.new()
	_sent_centre = Vector3.INF
	_sent_interest = _interest_now()
	# The player takes 0 for its default, and a negative time for none.
	var options := {
		name = subscriber_name,
		token = token,
		interest = _sent_interest,
		encoding = encoding,
		delivery = int(transport == Transport.DATAGRAM_RELAY),
		send_rate = send_rate,
		reconnect_seconds = reconnect_seconds if reconnect_seconds else -1.0,
		min_delay_seconds = min_delay_seconds,
		max_delay_seconds = max_delay_seconds if max_delay_seconds else -1.0,
	}
	var prediction := {
		smoothing_seconds = smoothing_seconds if smoothing_seconds else -1.0,
		extra_latency_seconds = extra_latency_seconds,
	}
	if not player.open(world, options) or (predicts and not player.predict(prediction)):
		_fail(player.get_error_message())
		return
	_player = player
	_advanced_at = _now()
	_opened_address = address
	if transport == Transport.WEBSOCKET:
		_link = _ServerLink.new(address, world, trusted_certificate, use_udp)


## Stops watching. The open windows close, and every character leaves.
func close() -> void:
	var windows := get_open_windows()
	if _link:
		_link.close()
	_link = null
	_player = null
	_is_receiving = false
	_failure = ""
	_bindings.clear()
	for event in windows:
		event.phase = PosecastEvent.Phase.END
		event.is_view_change = true
		_emit_event(event)
	for id in get_character_ids():
		_remove(id)


## Drops the connection and resumes on a new one, as when the device has changed networks.
func reconnect() -> void:
	if _player:
		_player.reconnect()


## With either kind of relay, takes one message that the game's relay has sent.
func receive(message: PackedByteArray) -> void:
	if _player:
		_player.set_time(_now())
		_player.receive(message)


## Sets the access token, and renews that of an open stream.
func set_token(value: String) -> void:
	token = value
	update_configuration_warnings()
	if not _player:
		return
	var problem := _check_address(_opened_address)
	if problem:
		close()
		_fail(problem)
	else:
		_player.set_token(token)


## Returns whether frames are arriving.
func is_receiving() -> bool:
	return _is_receiving


## Returns the time that is being shown. Send it to the game server with a shot, for the
## [code]moment[/code] of [method PosecastWorld.raycast]. It is empty while nothing is open. If
## you know whom the shot is aimed at, send [method PosecastCharacter.get_moment] instead.
func get_moment() -> Dictionary:
	return _player.get_moment() if _player else {}


## Returns the ids of the characters in view.
func get_character_ids() -> PackedInt64Array:
	return PackedInt64Array(_characters.keys())


## Returns the node that follows a character, or [code]null[/code] if there is none.
func get_character(id: int) -> PosecastCharacter:
	return _characters.get(id)


## Returns the name of the rig of a character in view, or else an empty string.
func get_rig_name(id: int) -> String:
	var rig_name: Variant = _player.get_rig_name(id) if _player else null
	return rig_name if rig_name else ""


## Returns the event that opened each window that has not yet closed.
func get_open_windows() -> Array[PosecastEvent]:
	var events: Array[PosecastEvent] = []
	if _player:
		for fields: Dictionary in _player.get_windows():
			events.append(PosecastEvent._from_native(fields))
	return events


## Returns counts of [code]frames[/code], [code]bytes[/code], [code]events[/code],
## [code]dropped_frames[/code] and [code]reconnections[/code], and the playback's
## [code]delay_seconds[/code], [code]jitter_seconds[/code] and [code]buffered_seconds[/code].
## [code]uses_datagrams[/code] says whether the stream is on UDP or a datagram relay.
func get_statistics() -> Dictionary:
	return _player.get_statistics() if _player else {}


func _start() -> void:
	# Other nodes then find the characters where they will be drawn.
	if process_priority == 0:
		process_priority = -1000
	# The server does not pause with the game, and keeps a client's events for only so long.
	if process_mode == PROCESS_MODE_INHERIT:
		process_mode = PROCESS_MODE_ALWAYS
	if open_automatically:
		_open_unless_open.call_deferred()


func _advance() -> void:
	if not _player:
		return
	var player := _player
	# The stream runs in real time, whatever the game's time scale.
	var now := _now()
	player.set_time(now)
	_update_interest()
	if _link:
		_link.receive(player)
	else:
		player.poll()
	var news: Dictionary = player.advance(now - _advanced_at)
	_advanced_at = now

	# Any handler of a signal may close this stream, and open another.
	if player.is_receiving() != _is_receiving and player.status():
		_is_receiving = not _is_receiving
		(connected if _is_receiving else disconnected).emit()
	if news and _player == player:
		_announce(news)
	if _player == player:
		_send_messages()
	if _player == player and not _failure and not player.status():
		_is_receiving = false
		_fail(player.get_error_message())


func _now() -> float:
	return Time.get_ticks_usec() / 1e6


func _open_unless_open() -> void:
	if is_inside_tree() and not _player:
		open()


func _set_preview(value: bool) -> void:
	if not Engine.is_editor_hint() or value == preview:
		return
	preview = value
	if preview:
		open()
	else:
		close()
	update_configuration_warnings()


func _check_address(url: String) -> String:
	if transport != Transport.WEBSOCKET:
		return ""
	if not world:
		return "Set World to the name of the world to watch."
	return _WebSocket.check_address(url, token and not insecure)


func _fail(reason: String) -> void:
	var server := address if transport == Transport.WEBSOCKET else "the relay"
	_failure = "Posecast cannot watch '%s' on %s: %s" % [world, server, reason]
	update_configuration_warnings()
	if not failed.has_connections():
		push_error(_failure)
	failed.emit(reason)


func _interest_now() -> Dictionary:
	if not interest:
		return {}
	var origin := viewpoint if is_instance_valid(viewpoint) else null
	if not origin and is_inside_tree():
		origin = get_viewport().get_camera_3d()
	var centre := origin.global_position if origin and origin.is_inside_tree() else Vector3.ZERO
	if centre.distance_to(_sent_centre) >= _VIEWPOINT_STEP:
		_sent_centre = centre
	return interest._to_native(_sent_centre)


func _update_interest() -> void:
	var wanted := _interest_now()
	if wanted != _sent_interest:
		_sent_interest = wanted
		if not _player.set_interest(wanted):
			push_error("Posecast keeps its earlier interest: ", _player.get_error_message())


func _send_messages() -> void:
	while _player and (not _link or _link.is_open()):
		var message: PackedByteArray = _player.take_message()
		if not message:
			return
		if _link:
			_link.send(message)
		else:
			message_ready.emit(message)


# Emits one advance's signals, in an order that lets each event reach its character's node.
func _announce(news: Dictionary) -> void:
	var arrivals: Array[Callable] = []
	var events: Array[Callable] = []
	var departures: Array[Callable] = []
	for id: int in news.entered:
		arrivals.append(_add.bind(id))
	for fields: Dictionary in news.events:
		var event := PosecastEvent._from_native(fields)
		var closes_old_world: bool = (
			news.is_new_world and event.is_view_change and event.phase == PosecastEvent.Phase.END
		)
		(departures if closes_old_world else events).append(_emit_event.bind(event))
	for fields: Dictionary in news.retracted:
		events.append(_retract.bind(PosecastEvent._from_native(fields)))
	for id: int in news.left:
		departures.append(_remove.bind(id))
	if news.has_missed_events:
		events.append(events_missed.emit)

	var steps: Array[Callable] = []
	if news.is_new_world:
		# The new world's characters may have the old ones' ids.
		steps.assign(departures + [world_replaced.emit] + arrivals + events)
	else:
		for id: int in news.changed_rigs:
			arrivals.append(_change_rig.bind(id))
		steps.assign(arrivals + events + departures)
	var player := _player
	for step in steps:
		if _player == player:
			step.call()


func _add(id: int) -> void:
	_characters[id] = null
	character_entered.emit(id)


func _remove(id: int) -> void:
	if id not in _characters:
		return
	var node := _characters[id]
	_characters.erase(id)
	if node:
		node._leave()
	character_left.emit(id)


func _change_rig(id: int) -> void:
	_bindings.clear()
	if get_character(id):
		get_character(id).rig_changed.emit()
	rig_changed.emit(id)


func _retract(event: PosecastEvent) -> void:
	if get_character(event.character):
		get_character(event.character).event_retracted.emit(event)
	event_retracted.emit(event)


func _emit_event(event: PosecastEvent) -> void:
	var signal_name := &"cue_fired"
	if event.phase != PosecastEvent.Phase.POINT:
		var opens := event.phase == PosecastEvent.Phase.BEGIN
		signal_name = &"window_opened" if opens else &"window_closed"
	if get_character(event.character):
		get_character(event.character).emit_signal(signal_name, event)
	emit_signal(signal_name, event)


# Fits a skeleton to a character's rig. The result has an `id`, which is 0 if it cannot be done, the
# `mismatches` or the reason, and the number of `misplaced` joints.
func _bind_skeleton(id: int, skeleton: Dictionary) -> Dictionary:
	var key := [get_rig_name(id), skeleton]
	if key not in _bindings:
		var binding: Variant = _player.bind_skeleton(id, skeleton)
		if not binding:
			binding = {id = 0, mismatches = _player.get_error_message(), misplaced = INF}
		_bindings[key] = binding
	return _bindings[key]
