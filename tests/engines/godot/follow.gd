extends SceneTree
# The client of following.py. Its arguments are the server's address and the model.


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	var connection := PosecastConnection.new()
	connection.address = arguments[0]
	connection.connected.connect(_print.bind({"is": "connected"}))
	var spawner := PosecastSpawner.new()
	spawner.scenes = {"hero": load(arguments[1])}
	spawner.spawned.connect(_watch)
	# The server's positions are global, wherever the spawner is.
	spawner.transform = Transform3D(
		Basis(Vector3.UP, 1.0).scaled(Vector3.ONE * 2), Vector3(5, 6, 7)
	)
	connection.add_child(spawner)
	root.add_child(connection)


func _watch(character: PosecastCharacter) -> void:
	character.cue_fired.connect(_print_cue)
	var skeletons := character.find_children("*", "Skeleton3D", true, false)
	var joints := {}
	for skeleton: Skeleton3D in skeletons:
		skeleton.skeleton_updated.connect(_read_joints.bind(skeleton, joints))
	skeletons[-1].skeleton_updated.connect(_print_pose.bind(character, joints))


# This runs as the skeleton gives its final pose to the renderer.
func _read_joints(skeleton: Skeleton3D, joints: Dictionary) -> void:
	for bone in skeleton.get_bone_count():
		var at := skeleton.global_transform * skeleton.get_bone_global_pose(bone).origin
		joints[skeleton.get_bone_name(bone)] = [at.x, at.y, at.z]


func _print_pose(character: PosecastCharacter, joints: Dictionary) -> void:
	if Engine.get_process_frames() % 3 == 0 and character.id:
		var moment := character.connection.get_moment().values()
		_print({"is": "pose", "character": character.id, "moment": moment, "joints": joints})


func _print_cue(event: PosecastEvent) -> void:
	var cue := {character = event.character, tick = event.tick, name = event.name}
	_print(cue.merged({"is": "cue", "payload": event.payload}))


func _print(record: Dictionary) -> void:
	print(JSON.stringify(record, "", false, true))
