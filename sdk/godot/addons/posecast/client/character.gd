@icon("../icons/character.svg")
class_name PosecastCharacter
extends Node3D
## Goes where one of the server's characters is, and tells of its events and its state.
##
## A [PosecastSpawner] makes one for each character. To give it a script or more nodes, make it the
## root of the scene that the spawner instantiates. A [PosecastSkeletonModifier] below it poses the
## model, and this node sets its meshes' blend shapes and hides their parts. The character faces
## this node's +Z, as a glTF model does.
## [br][br]To show one character without a spawner, set [member connection] and [member game_id],
## and give this node the model as a child.

# The connection emits most of these signals.
@warning_ignore_start("unused_signal")

## This node has begun to follow a character.
signal entered_view
## The character has been removed or has gone out of view, and this node no longer follows it.
signal left_view
## The character has a new rig, as after a reload or a change of graph.
signal rig_changed
## An event with no duration has happened, such as a footstep.
signal cue_fired(event: PosecastEvent)
## A window has opened, such as the time in which a blade cuts. It closes exactly once.
signal window_opened(event: PosecastEvent)
## A window has closed.
signal window_closed(event: PosecastEvent)
## An event that was predicted has turned out not to happen.
signal event_retracted(event: PosecastEvent)

const _MeshMatching := preload("mesh_matching.gd")

## The connection that the character is seen through. A spawner sets it.
@export var connection: PosecastConnection:
	set(value):
		connection = value
		_seek.call_deferred()
## The id that the game server has given the character. A spawner sets it. In a node that you place
## yourself, it says which character to follow.
@export var game_id := 0:
	set(value):
		game_id = value
		_seek.call_deferred()

## The id of the character that this node follows, or 0.
var id := 0

var _is_spawned := false
# The connection in which a node that was placed by hand looks for its game id.
var _searched: PosecastConnection
# These two are set while a character is followed.
var _source: PosecastConnection
var _player: PosecastNativePlayer


# The addon's nodes use notifications, since a script that extends one replaces its _ready and such.
func _notification(what: int) -> void:
	match what:
		NOTIFICATION_ENTER_TREE:
			if not _is_spawned:
				_add_modifiers()
				_seek()
		NOTIFICATION_EXIT_TREE:
			_search_in(null)
		NOTIFICATION_PREDELETE:
			_let_go()


## Follows a character in view, until it leaves. Any other node stops following that character.
func follow(through: PosecastConnection, character_id: int) -> void:
	if not through._player or character_id not in through._characters:
		push_error("Posecast has no character %d in view." % character_id)
		return
	unfollow()
	if through.get_character(character_id):
		through.get_character(character_id).unfollow()
	connection = through
	id = character_id
	_source = through
	_player = through._player
	through._characters[id] = self
	game_id = _read_field("game_id", 0)
	if not _is_spawned:
		_add_modifiers()
	# The server's positions are global, and have been interpolated already.
	top_level = true
	physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
	_player.follow(id, self)
	_follow_meshes()
	if not rig_changed.is_connected(_follow_meshes):
		rig_changed.connect(_follow_meshes)
	entered_view.emit()


## Stops following the character.
func unfollow() -> void:
	if _player:
		_let_go()
		left_view.emit()


## Returns the name of the character's rig.
func get_rig_name() -> String:
	return _source.get_rig_name(id) if _player else ""


## Returns the global transform of one of the rig's sockets.
func get_socket(socket: String) -> Transform3D:
	var found: Variant = _player.get_socket(id, socket) if _player else null
	if found == null and _player and _player.get_character(id):
		push_error("Posecast: ", _player.get_error_message())
	return found if found != null else global_transform


## Returns the active state of one of the character's machines, or an empty string.
func get_state(machine := "main") -> String:
	return _read_fact("states", machine, "")


## Returns the value of a parameter that the world exposes, or else [param default].
func get_parameter(parameter: String, default: Variant = null) -> Variant:
	return _read_fact("parameters", parameter, default)


## Returns the value of a curve that the world exposes, or else 0.
func get_curve(curve: String) -> float:
	return _read_fact("curves", curve, 0.0)


## Returns which variant to show of a switchable part of the mesh.
func get_body_group(group: String) -> int:
	return int(_read_fact("body_groups", group, 0.0))


## Returns the character's size, where 1 is that of its rig. Its bones' poses already include this.
func get_character_scale() -> float:
	return _read_field("scale", 1.0)


## Returns the weight of each of the rig's morph targets, by name.
func get_morphs() -> Dictionary:
	var morphs: Variant = _player.get_morphs(id) if _player else null
	return morphs if morphs else {}


## Returns whether a named part of the rig's mesh is to be drawn.
func shows_part(part: String) -> bool:
	var hidden: Variant = _player.get_hidden_parts(id) if _player else null
	return not hidden or part not in hidden


## Returns the [code]name[/code] of the clip that a rig without joints shows, such as a sprite's,
## and the [code]time[/code] in it.
func get_clip() -> Dictionary:
	return {name = _read_field("clip", ""), time = _read_field("clip_time", 0.0)}


## Returns the id of the character that this one is tied to, or 0.
func get_parent_id() -> int:
	return _read_field("parent", 0)


## Returns the level of detail that the character is sent in. 0 is the finest.
func get_tier() -> int:
	return _read_field("tier", 0)


## Returns the two ticks that this character's pose is mixed from. For a shot at this character,
## it is exact even while a lost datagram keeps the character behind the rest of the scene.
func get_moment() -> Dictionary:
	return _read_field("moment", {})


## Returns whether the character is being shown ahead of the server.
func is_predicted() -> bool:
	return _read_field("is_predicted", false)


## Runs the player's input at once on a character that this client owns, and returns its tick. The
## game server must give the same commands and that tick to [method PosecastWorld.send_input].
## Returns -1 if the server would refuse them.
## [br][br]Call it from [method Node._physics_process] or an input handler, which run before the
## connection advances, so that the character responds in the same picture.
func predict(commands: PosecastCommands) -> int:
	var tick: Variant = _player.predict_input(id, commands._list) if _player else null
	if tick == null:
		var reason: String = _player.get_error_message() if _player else "it is not in view"
		push_error("Posecast cannot predict the input of %s: %s" % [name, reason])
		return -1
	return tick


## Returns the prediction's [code]is_active[/code], [code]lead_seconds[/code] and
## [code]corrections[/code]. If the character cannot be predicted, [code]error[/code] says why.
func get_prediction_status() -> Dictionary:
	var status: Variant = _player.get_prediction_status(id) if _player else null
	if status:
		return status
	var reason: String = _player.get_error_message() if _player else "it is not in view"
	return {is_active = false, lead_seconds = 0.0, corrections = 0, error = reason}


func _modifiers() -> Array[Node]:
	return find_children("*", "PosecastSkeletonModifier", true, false)


func _add_modifiers() -> void:
	if _modifiers():
		return
	for skeleton in find_children("*", "Skeleton3D", true, false):
		var modifier := PosecastSkeletonModifier.new()
		modifier.name = "PosecastSkeletonModifier"
		skeleton.add_child(modifier)
		skeleton.move_child(modifier, 0)


func _follow_meshes() -> void:
	var parts: Variant = _player.get_parts(id) if _player else null
	if parts != null:
		_player.follow_meshes(id, _MeshMatching.describe(self, parts, get_morphs().keys()))


# Makes a node that was placed by hand follow the character of its game id, now or when that comes.
func _seek() -> void:
	if _is_spawned or not is_inside_tree():
		return
	if _player and (_source != connection or _read_field("game_id", game_id) != game_id):
		unfollow()
	_search_in(connection if is_instance_valid(connection) else null)
	if _searched and not _player:
		for seen in _searched.get_character_ids():
			_follow_if_own(seen)


func _search_in(searched: PosecastConnection) -> void:
	if is_instance_valid(_searched):
		_searched.character_entered.disconnect(_follow_if_own)
	_searched = searched
	if _searched:
		_searched.character_entered.connect(_follow_if_own)


func _follow_if_own(seen: int) -> void:
	if _player or not _searched._player or game_id == 0:
		return
	if _read(_searched._player.get_character(seen), "game_id", 0) == game_id:
		follow(_searched, seen)


# Another character with the same game id may have arrived before this one has left.
func _leave() -> void:
	unfollow()
	_seek.call_deferred()


func _let_go() -> void:
	if not _player:
		return
	_player.unfollow(id)
	if is_instance_valid(_source) and id in _source._characters:
		_source._characters[id] = null
	_source = null
	_player = null
	id = 0


# `fields` is null if the character has left, which it has by the time that its last window closes.
func _read(fields: Variant, key: String, default: Variant) -> Variant:
	return fields.get(key, default) if fields else default


func _read_field(key: String, default: Variant) -> Variant:
	return _read(_player.get_character(id) if _player else null, key, default)


func _read_fact(kind: String, key: String, default: Variant) -> Variant:
	return _read(_read(_player.get_facts(id) if _player else null, kind, null), key, default)
