extends RefCounted
# Matches the meshes of a model as Godot imported it with the parts and morph targets of a rig.


# Describes each mesh below `root` that the rig knows, for the native player's follow_meshes.
static func describe(root: Node, parts: Array, morphs: Array) -> Array:
	var part_of_node := {}
	for part: String in parts:
		part_of_node[part.validate_node_name()] = part
	var index_of_morph := {}
	for index in morphs.size():
		index_of_morph[morphs[index]] = index
	var meshes := []
	for node: MeshInstance3D in root.find_children("*", "MeshInstance3D", true, false):
		var part: String = part_of_node.get(String(node.name), "")
		var indices := []
		for shape in node.get_blend_shape_count():
			var shape_name: String = node.mesh.get_blend_shape_name(shape)
			indices.append(_find_morph(index_of_morph, part, shape_name, shape))
		if part or indices:
			meshes.append({node = node, part = part, morphs = indices})
	return meshes


# A rig calls a morph target PART.NAME if another mesh has one of the same name, and numbers it if
# the file has no name for it. An FBX file may put its deformer's name and a dot in front.
static func _find_morph(indices: Dictionary, part: String, shape: String, number: int) -> int:
	for own: String in [shape, shape.get_extension(), "morph_%d" % number]:
		for candidate: String in [part + "." + own, own]:
			if candidate in indices:
				return indices[candidate]
	return -1
