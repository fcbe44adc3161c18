@tool
@icon("../icons/skeleton_modifier.svg")
class_name PosecastSkeletonModifier
extends SkeletonModifier3D
## Gives its [Skeleton3D] the pose of the [PosecastCharacter] above it.
##
## The skeleton must have been imported from the same model as the server's rig. Make this its first
## modifier, so that IK and spring bones work on top. A character that has none adds one to each
## of its skeletons.

const _Mismatches := preload("mismatches.gd")

## The bone map that the model was imported with, if that has renamed its bones.
@export var bone_map: BoneMap:
	set(value):
		bone_map = value
		_unbind()
## Turns off the warning for a skeleton that is meant to differ, as by having more bones for hair.
@export var ignore_mismatches := false:
	set(value):
		ignore_mismatches = value
		update_configuration_warnings()

var _character: PosecastCharacter
var _skeleton: Skeleton3D
# The bones that were not at rest when the skeleton entered the tree, and their poses then.
var _first_poses: Dictionary[int, Transform3D] = {}
var _is_bound := false
var _binding := 0
# These two are the character's, and are kept here since they are read for every picture.
var _player: PosecastNativePlayer
var _id := 0


func _notification(what: int) -> void:
	match what:
		NOTIFICATION_ENTER_TREE:
			_attach()
		NOTIFICATION_EXIT_TREE:
			_detach()
		# A game that was run meanwhile may have found a mismatch.
		NOTIFICATION_APPLICATION_FOCUS_IN:
			update_configuration_warnings()


func _process_modification_with_delta(_delta: float) -> void:
	if not _is_bound:
		_bind()
	if _binding:
		_player.pose_skeleton(_binding, _id, _skeleton)


func _get_configuration_warnings() -> PackedStringArray:
	var skeleton := get_parent() as Skeleton3D
	if not skeleton:
		return []
	var warnings := PackedStringArray()
	for sibling: Node in skeleton.get_children().slice(0, get_index()):
		if sibling is SkeletonModifier3D and influence == 1.0:
			warnings.append("This overwrites the work of %s. Move it above." % sibling.name)
	var mismatches := _Mismatches.find(_describe_joints(skeleton))
	if mismatches and not ignore_mismatches:
		warnings.append(mismatches)
	return warnings


func _attach() -> void:
	var above := get_parent()
	while above and above is not PosecastCharacter:
		above = above.get_parent()
	# In the editor, only the characters of a preview run.
	_character = above if above and above.get_script().can_instantiate() else null
	if _skeleton != get_parent():
		_skeleton = get_parent() as Skeleton3D
		_note_first_poses()
	_unbind()
	for change in _changes():
		change.connect(_unbind)


func _detach() -> void:
	for change in _changes():
		change.disconnect(_unbind)
	_character = null


# Returns the signals after which the skeleton must be bound again.
func _changes() -> Array[Signal]:
	if not _character or not _skeleton:
		return []
	return [
		_character.entered_view,
		_character.left_view,
		_character.rig_changed,
		_skeleton.bone_list_changed,
		_skeleton.rest_updated,
	]


func _note_first_poses() -> void:
	_first_poses.clear()
	for bone in _skeleton.get_bone_count() if _skeleton else 0:
		if not _skeleton.get_bone_pose(bone).is_equal_approx(_skeleton.get_bone_rest(bone)):
			_first_poses[bone] = _skeleton.get_bone_pose(bone)


func _unbind() -> void:
	_is_bound = false
	_binding = 0
	_player = null


func _bind() -> void:
	_is_bound = true
	if not _character or not _character.id:
		return
	# The model may have been added since the character began to be followed.
	_character._follow_meshes()
	var joints := _describe_joints(_skeleton)
	var binding := _fit(joints)
	# A rig rests in its file's own pose. Godot's FBX importer makes that the skeleton's first pose,
	# and takes the rests from the skin. But a first pose may also be one that the user has made.
	if _first_poses:
		var posed := _fit(_describe_joints(_skeleton, _first_poses))
		if posed.misplaced <= binding.misplaced:
			binding = posed
	_binding = binding.id
	_player = _character._player
	_id = _character.id
	var warning := ""
	if binding.mismatches and not (ignore_mismatches and _binding):
		var model := _skeleton.owner.scene_file_path.get_file() if _skeleton.owner else ""
		var what := "The skeleton of " + model if model else String(_skeleton.name)
		var details := [what, _character.get_rig_name(), binding.mismatches]
		warning = "%s does not match the server's rig '%s': %s" % details
	_Mismatches.report(joints, warning)


func _fit(joints: Array) -> Dictionary:
	# The nodes between the character and the skeleton, such as an armature, keep their transforms.
	var root_parent := Transform3D.IDENTITY
	var node: Node = _skeleton
	while node != _character:
		if node is Node3D:
			root_parent = node.transform * root_parent
		node = node.get_parent()
	var description := {joints = joints, root_parent = root_parent}
	return _character._source._bind_skeleton(_character.id, description)


# `poses` replaces the rests of the bones that it lists.
func _describe_joints(skeleton: Skeleton3D, poses := {}) -> Array:
	var joints := []
	for bone in skeleton.get_bone_count():
		var joint := skeleton.get_bone_name(bone)
		if bone_map and bone_map.profile and bone_map.profile.find_bone(joint) >= 0:
			var original := bone_map.get_skeleton_bone_name(joint)
			joint = String(original) if original else joint
		var rest: Transform3D = poses.get(bone, skeleton.get_bone_rest(bone))
		joints.append({name = joint, parent = skeleton.get_bone_parent(bone), rest = rest})
	return joints
