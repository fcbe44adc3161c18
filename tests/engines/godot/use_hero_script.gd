extends SceneTree
# Runs the guide's main scene against the server at the address in its argument, and gives each
# character the guide's script, as if that were on the root of the spawner's scene.


func _initialize() -> void:
	node_added.connect(_adapt)
	root.add_child(load("res://main.tscn").instantiate())


func _adapt(node: Node) -> void:
	if node is PosecastConnection:
		node.address = OS.get_cmdline_user_args()[0]
	elif node is PosecastSpawner:
		var hero: Node = load("res://hero.gd").new()
		var model: Node = node.default_scene.instantiate()
		hero.add_child(model)
		model.owner = hero
		node.default_scene = PackedScene.new()
		node.default_scene.pack(hero)
		hero.free()
