extends SceneTree
# Measures what a crowd costs Godot's main thread when Posecast poses it, and when an AnimationTree
# does. Its arguments are the server's address, the model, the three clips of the blend, and the
# joint at which the upper body starts.
#
# Each side has its own crowd of the same model. They take turns in the tree, at 60 pictures a
# second. A third crowd is not animated, and shows what Godot takes to run at all. A fourth has one
# bone turned, and shows what Godot takes to update skeletons and skins, whoever poses them. All
# those play on the spot. Two more crowds travel: Posecast moves each of its characters' nodes, and
# the AnimationTrees' characters are all moved by one call, which is the least that it could cost.

const CHARACTERS := 200
const ROUNDS := 7
const FRAMES := 90

var _arguments := OS.get_cmdline_user_args()
var _model: PackedScene = load(_arguments[1])


class Turner:
	extends Node
	var skeletons: Array[Node] = []

	func _process(_delta: float) -> void:
		for skeleton: Skeleton3D in skeletons:
			skeleton.set_bone_pose_rotation(0, Quaternion.IDENTITY)


class Traveller:
	extends Node3D

	func _process(delta: float) -> void:
		position.z += delta


func _initialize() -> void:
	_run.call_deferred()


func _run() -> void:
	var turner := Turner.new()
	turner.skeletons = _fill(turner, false).find_children("*", "Skeleton3D", true, false)
	var crowds := {
		still = _fill(Node.new(), false),
		skeletons = turner,
		animation_tree = _fill(Node.new(), true),
		animation_tree_travelling = _fill(Traveller.new(), true),
		posecast = _make_connection("standing"),
		posecast_travelling = _make_connection("travelling"),
	}
	var times := {}
	for i in ROUNDS:
		for side: String in crowds:
			root.add_child(crowds[side])
			times.get_or_add(side, []).append(await _measure(crowds[side]))
			root.remove_child(crowds[side])
	for crowd: Node in crowds.values():
		crowd.free()
	print(JSON.stringify(times))


# Returns the microseconds of processor time that the main thread takes for one picture.
func _measure(crowd: Node) -> float:
	while crowd is PosecastConnection and crowd.get_character_ids().size() < CHARACTERS:
		await process_frame
	for frame in 30:
		await process_frame
	var skeleton: Skeleton3D = crowd.find_children("*", "Skeleton3D", true, false)[-1]
	var poses := {}
	var note_pose := func() -> void:
		poses[skeleton.get_bone_global_pose(skeleton.get_bone_count() >> 1)] = true
	skeleton.skeleton_updated.connect(note_pose)
	var started := _processor_nanoseconds()
	for frame in FRAMES:
		await process_frame
	var microseconds := (_processor_nanoseconds() - started) / 1000.0 / FRAMES
	skeleton.skeleton_updated.disconnect(note_pose)
	var is_animated := crowd is PosecastConnection or crowd.has_meta("is_animated")
	assert(is_animated == (poses.size() > FRAMES / 2.0), "a crowd did not move as it should")
	return microseconds


func _processor_nanoseconds() -> int:
	return int(
		FileAccess.open("/proc/thread-self/schedstat", FileAccess.READ).get_line().split(" ")[0]
	)


func _make_connection(world: String) -> PosecastConnection:
	var connection := PosecastConnection.new()
	connection.address = _arguments[0]
	connection.world = world
	var spawner := PosecastSpawner.new()
	spawner.default_scene = _model
	connection.add_child(spawner)
	return connection


func _fill(crowd: Node, is_animated: bool) -> Node:
	var blend := _make_blend()
	for i in CHARACTERS:
		var model := _model.instantiate()
		crowd.add_child(model)
		if is_animated:
			crowd.set_meta("is_animated", true)
			_animate(model, blend, i)
	return crowd


func _animate(model: Node, blend: AnimationNodeBlendTree, index: int) -> void:
	var player: AnimationPlayer = model.get_node("AnimationPlayer")
	for clip in _arguments.slice(2, 5):
		player.get_animation(clip).loop_mode = Animation.LOOP_LINEAR
	var tree := AnimationTree.new()
	tree.tree_root = blend
	tree.anim_player = ^"../AnimationPlayer"
	model.add_child(tree)
	tree["parameters/gait/blend_amount"] = 0.1 + 0.8 * index / CHARACTERS
	tree["parameters/layer/blend_amount"] = 0.5


# Two gaits are blended, and a third clip is laid over the upper body.
func _make_blend() -> AnimationNodeBlendTree:
	var blend := AnimationNodeBlendTree.new()
	for i in 3:
		var clip := AnimationNodeAnimation.new()
		clip.animation = _arguments[2 + i]
		blend.add_node("clip_%d" % i, clip)
	var layer := AnimationNodeBlend2.new()
	layer.filter_enabled = true
	var model := _model.instantiate()
	var skeleton: Skeleton3D = model.find_children("*", "Skeleton3D")[0]
	var upper := [skeleton.find_bone(_arguments[5])]
	for bone: int in upper:
		upper.append_array(skeleton.get_bone_children(bone))
		var path := "%s:%s" % [model.get_path_to(skeleton), skeleton.get_bone_name(bone)]
		layer.set_filter_path(path, true)
	model.free()
	blend.add_node("gait", AnimationNodeBlend2.new())
	blend.add_node("layer", layer)
	blend.connect_node("gait", 0, "clip_0")
	blend.connect_node("gait", 1, "clip_1")
	blend.connect_node("layer", 0, "gait")
	blend.connect_node("layer", 1, "clip_2")
	blend.connect_node("output", 0, "layer")
	return blend
