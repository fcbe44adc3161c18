@tool
@icon("../icons/spawner.svg")
class_name PosecastSpawner
extends Node3D
## Instantiates a scene for each character in view, and frees it when the character leaves.
##
## A scene may be a model as Godot imported it. The spawner puts that under a [PosecastCharacter],
## unless its root is one, and gives it a [PosecastSkeletonModifier], unless it has one.

## A character's scene has been added, and is ready.
signal spawned(character: PosecastCharacter)
## A character has left, and its scene is about to be freed.
signal despawning(character: PosecastCharacter)

const _PreviewCharacter := preload("preview_character.gd")

## The scene for each rig, by the rig's name. The rig [code]heroes/knight.rig.json[/code] of the
## server's folder is called [code]heroes/knight[/code].
@export var scenes: Dictionary[String, PackedScene] = {}:
	set(value):
		scenes = value
		_refresh()
## The scene for any rig that [member scenes] does not list.
@export var default_scene: PackedScene:
	set(value):
		default_scene = value
		_refresh()
## The connection whose characters are shown. Without one, it is this node's parent. Set it before
## the spawner enters the tree.
@export var connection: PosecastConnection:
	set(value):
		connection = value
		update_configuration_warnings()

var _source: PosecastConnection
var _spawned: Dictionary[int, Node] = {}
var _scene_of: Dictionary[int, PackedScene] = {}
var _rigs_without_scene: Dictionary[String, bool] = {}
var _scene_warnings := PackedStringArray()


func _notification(what: int) -> void:
	match what:
		NOTIFICATION_ENTER_TREE:
			# Nodes that were placed by hand connect as they enter the tree, and so choose first.
			request_ready()
		NOTIFICATION_READY:
			_attach()
		NOTIFICATION_EXIT_TREE:
			_detach()
		# A game that was run meanwhile may have found a mismatch.
		NOTIFICATION_APPLICATION_FOCUS_IN:
			_check_scenes()


func _get_configuration_warnings() -> PackedStringArray:
	var warnings := _scene_warnings.duplicate()
	if not connection and get_parent() is not PosecastConnection:
		warnings.append("Make this a child of a PosecastConnection, or set its Connection.")
	if not default_scene and scenes.is_empty():
		warnings.append("Set a Default Scene, such as the model that the server's rig uses.")
	return warnings


func _attach() -> void:
	_source = connection if connection else get_parent() as PosecastConnection
	if _source:
		_source.character_entered.connect(_spawn)
		_source.character_left.connect(_despawn)
		_source.rig_changed.connect(_respawn)
	_refresh()


func _detach() -> void:
	if is_instance_valid(_source):
		_source.character_entered.disconnect(_spawn)
		_source.character_left.disconnect(_despawn)
		_source.rig_changed.disconnect(_respawn)
	_source = null
	for id: int in _spawned.keys():
		_despawn(id)


# Gives every character in view the scene that it should now have.
func _refresh() -> void:
	_check_scenes()
	if is_instance_valid(_source):
		for id in _source.get_character_ids():
			_respawn(id)


func _scene_for(id: int) -> PackedScene:
	var scene: PackedScene = scenes.get(_source.get_rig_name(id))
	return scene if scene else default_scene


func _spawn(id: int) -> void:
	if _source.get_character(id):
		return
	var scene := _scene_for(id)
	if not scene:
		var rig := _source.get_rig_name(id)
		if rig not in _rigs_without_scene:
			_rigs_without_scene[rig] = true
			push_warning("%s has no scene for the rig '%s', so it is not shown." % [name, rig])
		return
	var character := _instantiate(scene)
	character.name = "Character%d" % id
	character.follow(_source, id)
	_spawned[id] = character
	_scene_of[id] = scene
	# The game may have another node follow the character instead.
	character.left_view.connect(_despawn.bind(id))
	add_child(character)
	spawned.emit(character)
	if Engine.is_editor_hint() and _scene_of.values().count(scene) == 1:
		get_tree().process_frame.connect(_check_scenes.bind().call_deferred, CONNECT_ONE_SHOT)


func _despawn(id: int) -> void:
	var character: Variant = _spawned.get(id)
	_spawned.erase(id)
	_scene_of.erase(id)
	if is_instance_valid(character):
		character.left_view.disconnect(_despawn)
		character.unfollow()
		despawning.emit(character)
		# Another character may take this id, and so this name, before the node is freed.
		character.name = "Leaving"
		character.queue_free()


func _respawn(id: int) -> void:
	if _scene_of.get(id) != _scene_for(id):
		_despawn(id)
		_spawn(id)


func _instantiate(scene: PackedScene) -> PosecastCharacter:
	var root := scene.instantiate()
	if root is not PosecastCharacter:
		var model := root
		root = PosecastCharacter.new()
		root.add_child(model)
	if Engine.is_editor_hint():
		root.set_script(_PreviewCharacter)
	root._is_spawned = true
	root._add_modifiers()
	return root


func _check_scenes() -> void:
	if not Engine.is_editor_hint() or not is_inside_tree():
		return
	_scene_warnings.clear()
	for scene: PackedScene in scenes.values() + [default_scene]:
		if not scene:
			continue
		var character := _instantiate(scene)
		for modifier: PosecastSkeletonModifier in character._modifiers():
			for warning in modifier._get_configuration_warnings():
				_scene_warnings.append("%s: %s" % [scene.resource_path.get_file(), warning])
		character.free()
	update_configuration_warnings()
