extends "suite.gd"
# Tests of a character's scale, parts and morph targets, on the demo's dwarf.


func test_blend_shapes_follow_the_server() -> void:
	var dwarf := await _show_dwarf()
	world.send(dwarf.id, commands().set_float("blink", 0.75))
	await catch_up()
	expect(absf(_mesh_of(dwarf).get_blend_shape_value(0) - 0.75) < 0.004, "the mesh blinks")
	expect(absf(dwarf.get_morphs().blink - 0.75) < 0.004, "the character has the weight")
	expect_equal(world.get_character(dwarf.id).morphs, {blink = 0.75})


func test_a_part_is_hidden_and_shown() -> void:
	var dwarf := await _show_dwarf()
	for is_shown: bool in [false, true]:
		world.send(dwarf.id, commands().show_part("mannequin", is_shown))
		await catch_up()
		expect_equal([_mesh_of(dwarf).visible, dwarf.shows_part("mannequin")], [is_shown, is_shown])


func test_the_bones_have_the_characters_scale() -> void:
	var dwarf := await _show_dwarf({scale = 2.0})
	expect_equal(dwarf.get_character_scale(), 2.0)
	var before := await drawn_bone(skeleton_of(dwarf), "hand_r")
	expect_near(before.origin, world.locate(dwarf.id, {joints = ["hand_r"]}).joints.hand_r.origin)
	world.send(dwarf.id, commands().set_scale(0.5))
	await catch_up()
	var after := await drawn_bone(skeleton_of(dwarf), "hand_r")
	expect_near(after.origin, before.origin / 4)
	expect_near(after.basis.get_scale(), Vector3.ONE / 2)


func _show_dwarf(options := {}) -> PosecastCharacter:
	spawner.default_scene = load("res://dwarf.glb")
	var id := world.spawn("probe_wink", Transform3D.IDENTITY, options)
	await catch_up()
	return connection.get_character(id)


func _mesh_of(character: Node) -> MeshInstance3D:
	return character.find_children("*", "MeshInstance3D", true, false)[0]
