@tool
extends EditorPlugin
# Sets up a scene in the editor as a user would, and prints the warnings that its nodes show on the
# way. Its argument is the server's address.


func _enter_tree() -> void:
	if OS.get_cmdline_user_args():
		_run.call_deferred(OS.get_cmdline_user_args()[0])


func _run(address: String) -> void:
	while EditorInterface.get_resource_filesystem().is_scanning():
		await get_tree().process_frame
	EditorInterface.add_root_node(Node3D.new())
	var scene := EditorInterface.get_edited_scene_root()
	var connection := PosecastConnection.new()
	var spawner := PosecastSpawner.new()
	var result := {alone = spawner._get_configuration_warnings()}
	connection.address = address
	connection.add_child(spawner)
	scene.add_child(connection)
	connection.owner = scene
	spawner.owner = scene
	spawner.default_scene = _make_scene_with_another_bone()
	# A scene may also have a character that was placed by hand, which does not run in the editor.
	var placed := _make_scene_with_another_bone().instantiate()
	placed.find_children("*", "Skeleton3D")[0].add_child(PosecastSkeletonModifier.new())
	scene.add_child(placed)
	await get_tree().process_frame
	result.before = spawner._get_configuration_warnings()
	result.is_receiving_before = connection.is_receiving()

	connection.preview = true
	await spawner.spawned
	while not spawner._get_configuration_warnings():
		await get_tree().process_frame
	result.previewed = spawner._get_configuration_warnings()
	var saved := PackedScene.new()
	saved.pack(scene)
	result.saved_nodes = saved.get_state().get_node_count()

	connection.world = "nowhere"
	connection.failed.connect(func(_reason: String) -> void: pass)
	connection.open()
	await connection.failed
	result.failed = connection._get_configuration_warnings()
	print(JSON.stringify(result))


# The root has a script of the game's, which is not a tool.
func _make_scene_with_another_bone() -> PackedScene:
	var root := Node3D.new()
	var model: Node = load("res://mannequin.glb").instantiate()
	model.scene_file_path = ""
	model.find_children("*", "Skeleton3D")[0].add_bone("ponytail")
	root.add_child(model)
	root.set_script(load("res://hero.gd"))
	for node in root.find_children("*", "", true, false):
		node.owner = root
	var scene := PackedScene.new()
	scene.pack(root)
	root.free()
	return scene
