extends "suite.gd"
# Tests of the skeleton modifier, with Godot's own nodes on top of it.


func test_an_attachment_follows_its_bone() -> void:
	var hero := await show_duelist(Transform3D(Basis(Vector3.UP, 2.0), Vector3(4, 0, 1)))
	var attachment := BoneAttachment3D.new()
	attachment.bone_name = "hand_r"
	skeleton_of(hero).add_child(attachment)
	world.send(hero.id, commands().set_trigger("swing"))
	await hero.window_opened
	await hero.window_opened
	await skeleton_of(hero).skeleton_updated
	var located := world.locate(hero.id, {joints = ["hand_r"], moment = connection.get_moment()})
	expect_near(attachment.global_position, located.joints.hand_r.origin)


func test_godots_ik_works_on_top() -> void:
	var hero := await show_duelist()
	var skeleton := skeleton_of(hero)
	var target := Marker3D.new()
	var pole := Marker3D.new()
	target.position = Vector3(0.1, 0.4, 0.3)
	pole.position = Vector3(0.1, 1, 2)
	add_child(target)
	add_child(pole)
	var ik := TwoBoneIK3D.new()
	skeleton.add_child(ik)
	ik.setting_count = 1
	ik.set_root_bone_name(0, "thigh_l")
	ik.set_middle_bone_name(0, "shin_l")
	ik.set_end_bone_name(0, "foot_l")
	ik.set_target_node(0, ik.get_path_to(target))
	ik.set_pole_node(0, ik.get_path_to(pole))
	await catch_up()
	expect_near((await drawn_bone(skeleton, "foot_l")).origin, target.position)
	await _expect_as_on_server(hero, "hand_r")


func test_godots_spring_bones_trail_behind() -> void:
	var hero := await show_duelist()
	var skeleton := skeleton_of(hero)
	var springs := SpringBoneSimulator3D.new()
	skeleton.add_child(springs)
	springs.setting_count = 1
	springs.set_root_bone_name(0, "upper_arm_l")
	springs.set_end_bone_name(0, "hand_l")
	springs.set_stiffness(0, 0.0)
	springs.set_gravity(0, 5.0)
	await get_tree().create_timer(1).timeout
	var hand := await drawn_bone(skeleton, "hand_l")
	var located := world.locate(hero.id, {joints = ["hand_l"]})
	expect(hand.origin.y < located.joints.hand_l.origin.y - 0.2, "the arm hangs down")
	await _expect_as_on_server(hero, "hand_r")


func test_a_model_that_is_turned_and_scaled_in_its_scene_is_shown_as_on_the_server() -> void:
	var root := PosecastCharacter.new()
	var model := open_model()
	model.transform = Transform3D(Basis(Vector3.UP, PI).scaled(Vector3.ONE * 3), Vector3.UP)
	root.add_child(model)
	spawner.default_scene = pack(root)
	await _expect_as_on_server(await show_duelist(), "hand_r")


func test_a_skeleton_that_rests_in_another_bind_pose_is_fitted_by_its_first_pose() -> void:
	var model := open_model()
	var skeleton := skeleton_of(model)
	var arm := skeleton.find_bone("upper_arm_r")
	skeleton.set_bone_rest(arm, skeleton.get_bone_rest(arm).rotated_local(Vector3.BACK, 0.8))
	spawner.default_scene = pack(model)
	await _expect_as_on_server(await show_duelist(), "hand_r")


func test_a_skeleton_that_was_posed_in_its_scene_is_fitted_by_its_rest() -> void:
	var model := open_model()
	var skeleton := skeleton_of(model)
	var arm := skeleton.find_bone("upper_arm_r")
	skeleton.set_bone_pose_rotation(arm, Quaternion(Vector3.BACK, 0.8))
	spawner.default_scene = pack(model)
	await _expect_as_on_server(await show_duelist(), "hand_r")


func test_the_pose_replaces_that_of_an_animation_player() -> void:
	var hero := await show_duelist()
	var player: AnimationPlayer = hero.find_child("AnimationPlayer", true, false)
	player.play("Roll")
	player.seek(0.7)
	player.speed_scale = 0.01
	await catch_up()
	await _expect_as_on_server(hero, "hand_r")


func test_a_skeleton_that_does_not_match_warns_once() -> Array:
	var model := open_model()
	skeleton_of(model).add_bone("ponytail")
	spawner.default_scene = pack(model)
	await show_duelist()
	var hero := await show_duelist()
	await _expect_as_on_server(hero, "hand_r")
	var modifier := skeleton_of(hero).get_child(0) as PosecastSkeletonModifier
	expect("'ponytail'" in "".join(modifier._get_configuration_warnings()), "the editor would warn")
	modifier.ignore_mismatches = true
	expect_equal(modifier._get_configuration_warnings(), PackedStringArray())
	return ["does not match the server's rig 'duelist'*'ponytail'"]


func test_a_skeleton_of_another_model_is_left_alone() -> Array:
	var skeleton := Skeleton3D.new()
	skeleton.add_bone("wheel")
	var root := Node3D.new()
	root.add_child(skeleton)
	spawner.default_scene = pack(root)
	var hero := await show_duelist()
	expect_equal(skeleton_of(hero).get_bone_pose(0), Transform3D.IDENTITY)
	return ["does not match the server's rig 'duelist'"]


func test_a_bone_map_gives_renamed_bones_their_own_names_back() -> void:
	var model := open_model()
	var skeleton := skeleton_of(model)
	var modifier := PosecastSkeletonModifier.new()
	modifier.bone_map = BoneMap.new()
	modifier.bone_map.profile = SkeletonProfileHumanoid.new()
	var new_names := {upper_arm_r = "RightUpperArm", forearm_r = "RightLowerArm"}
	for bone: String in new_names:
		modifier.bone_map.set_skeleton_bone_name(new_names[bone], bone)
		skeleton.set_bone_name(skeleton.find_bone(bone), new_names[bone])
	for mesh in skeleton.get_children():
		mesh.free()
	skeleton.add_child(modifier)
	spawner.default_scene = pack(model)
	await _expect_as_on_server(await show_duelist(), "hand_r")


func test_a_modifier_below_another_warns() -> void:
	var skeleton := Skeleton3D.new()
	var modifier := PosecastSkeletonModifier.new()
	skeleton.add_child(LookAtModifier3D.new(), true)
	skeleton.add_child(modifier)
	expect("LookAtModifier3D" in "".join(modifier._get_configuration_warnings()), "it names that")
	skeleton.move_child(modifier, 0)
	expect_equal(modifier._get_configuration_warnings(), PackedStringArray())
	skeleton.free()


func _expect_as_on_server(hero: PosecastCharacter, joint: String) -> void:
	var drawn := await drawn_bone(skeleton_of(hero), joint)
	var located := world.locate(hero.id, {joints = [joint], moment = connection.get_moment()})
	expect_near(drawn.origin, located.joints[joint].origin)
