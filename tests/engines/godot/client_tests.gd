extends "suite.gd"
# Tests of the connection, the spawner and the character.


func test_a_character_is_spawned_placed_and_freed() -> void:
	var told := []
	connection.connected.connect(told.append.bind("connected"))
	connection.character_entered.connect(func(id: int) -> void: told.append(["entered", id]))
	connection.character_left.connect(func(id: int) -> void: told.append(["left", id]))
	var at := Transform3D(Basis(Vector3.UP, 1.0), Vector3(1, 2, 3))
	var hero := await show_duelist(at, {game_id = 77})
	expect_equal([hero.id, hero.game_id, hero.get_rig_name()], [1, 77, "duelist"])
	expect_near(hero.global_transform * Vector3.BACK, at * Vector3.BACK)
	expect_equal(connection.get_character_ids(), PackedInt64Array([1]))

	world.despawn(hero.id)
	await until(func() -> bool: return spawner.get_child_count() == 0)
	expect_equal(told, ["connected", ["entered", 1], ["left", 1]])


func test_a_relay_of_datagrams_may_lose_some() -> void:
	_relay = world.open_datagram_relay("ann")
	connection.transport = PosecastConnection.Transport.DATAGRAM_RELAY
	connection.message_ready.disconnect(_send_to_relay)
	var sent := []
	connection.message_ready.connect(
		func(message: PackedByteArray) -> void:
			sent.append(message)
			if sent.size() % 3 != 1:
				_send_to_relay(message)
	)
	connection.open()
	var hero := await show_duelist()
	expect_equal([hero.id, connection.get_statistics().uses_datagrams], [1, true])


func test_each_rig_gets_its_own_scene() -> Array:
	var marker := Marker3D.new()
	spawner.default_scene = null
	spawner.scenes = {"duelist": load(MODEL), "sprite": pack(marker)}
	var sprite := world.spawn("", Transform3D.IDENTITY, {rig = "sprite"})
	var unlisted := [1, 2].map(
		func(_i: int) -> int: return world.spawn("", Transform3D(), {rig = "bare"})
	)
	world.send(sprite, commands().add({clip = {name = "run"}}))
	var hero := await show_duelist()
	expect(skeleton_of(hero) != null, "the duelist has the model")
	expect(connection.get_character(sprite).get_child(0) is Marker3D, "the sprite has its scene")
	expect_equal(connection.get_character(sprite).get_clip().name, "run")
	expect_equal(unlisted.map(connection.get_character), [null, null])
	return ["no scene for the rig 'bare'"]


func test_a_change_of_rig_changes_the_scene() -> void:
	spawner.scenes = {"bare": pack(Marker3D.new())}
	var id := (await show_duelist()).id
	expect_equal(world.add_graph("other", '{"rig": "bare.rig.json", "pose": "Idle"}'), OK)
	world.send(id, commands().change_graph("other"))
	await catch_up()
	expect(connection.get_character(id).get_child(0) is Marker3D, "it has the new rig's scene")


func test_events_reach_the_character_and_the_connection_once() -> void:
	var hero := await show_duelist()
	var heard := {world: [], connection: [], hero: []}
	for source: Node in heard:
		for signal_name: String in ["cue_fired", "window_opened", "window_closed"]:
			var note := func(event: PosecastEvent) -> void:
				heard[source].append([signal_name, event.name, event.payload])
			source.connect(signal_name, note)
	world.send(hero.id, commands().set_trigger("swing"))
	await until(func() -> bool: return heard[hero].size() == 4)
	world.send(hero.id, commands().set_float("forward", 1))
	await until(func() -> bool: return heard[hero].size() == 5)
	var expected := [
		["window_opened", "hands_busy", {}],
		["window_opened", "blade", {}],
		["window_closed", "blade", {}],
		["window_closed", "hands_busy", {}],
		["cue_fired", "step", {"side": "left"}],
	]
	for source: Node in heard:
		expect_equal(heard[source].slice(0, 5), expected)


func test_an_open_window_closes_before_its_character_leaves() -> void:
	for leave: Callable in [world.despawn, func(_id: int) -> void: connection.close()]:
		var hero := await show_duelist()
		var told := []
		hero.window_closed.connect(func(event: PosecastEvent) -> void: told.append(event.name))
		hero.left_view.connect(told.append.bind("left"))
		world.send(hero.id, commands().set_trigger("swing"))
		await hero.window_opened
		expect_equal(connection.get_open_windows()[0].name, "hands_busy")
		leave.call(hero.id)
		await until(func() -> bool: return "left" in told)
		expect_equal(told.slice(-2), ["hands_busy", "left"])


func test_a_handler_may_close_the_connection() -> void:
	var entered := []
	connection.character_entered.connect(entered.append)
	connection.character_entered.connect(func(_id: int) -> void: connection.close())
	world.spawn("duelist")
	world.spawn("duelist")
	await connection.character_left
	await until(func() -> bool: return spawner.get_child_count() == 0)
	expect_equal(entered, [1])
	expect_equal(connection.get_character_ids(), PackedInt64Array())


func test_the_game_may_free_a_spawned_character() -> void:
	var hero := await show_duelist()
	var id := hero.id
	hero.free()
	world.send(id, commands().set_trigger("swing"))
	await connection.window_opened
	expect_equal(connection.get_character(id), null)
	world.despawn(id)
	await connection.character_left


func test_a_character_that_was_placed_by_hand_follows_its_game_id() -> void:
	remove_child(connection)
	var own := PosecastCharacter.new()
	own.connection = connection
	own.game_id = 5
	add_child(own)
	add_child(connection)
	await show_duelist(Transform3D.IDENTITY, {game_id = 4})
	expect_equal(await show_duelist(Transform3D(Basis(), Vector3.RIGHT), {game_id = 5}), own)
	expect_near(own.global_position, Vector3.RIGHT)
	expect_equal(spawner.get_child_count(), 1)


func test_a_character_that_is_placed_later_takes_over_is_posed_and_survives_a_respawn() -> void:
	var first := (await show_duelist(Transform3D.IDENTITY, {game_id = 5})).id
	var own := PosecastCharacter.new()
	own.add_child(open_model())
	add_child(own)
	own.connection = connection
	own.game_id = 5
	await until(func() -> bool: return own.id == first and spawner.get_child_count() == 0)
	var drawn := await drawn_bone(skeleton_of(own), "hand_r")
	expect_near(drawn.origin, world.locate(first, {joints = ["hand_r"]}).joints.hand_r.origin, 0.02)

	world.despawn(first)
	var second := world.spawn("duelist", Transform3D.IDENTITY, {game_id = 5})
	await until(func() -> bool: return own.id == second and spawner.get_child_count() == 0)
	var other := (await show_duelist(Transform3D.IDENTITY, {game_id = 6})).id
	own.game_id = 6
	await until(func() -> bool: return own.id == other)


func test_a_script_with_godots_usual_callbacks_leaves_each_node_working() -> void:
	remove_child(connection)
	connection.set_script(_extend("PosecastConnection"))
	connection.transport = PosecastConnection.Transport.RELAY
	spawner.set_script(_extend("PosecastSpawner"))
	spawner.default_scene = load(MODEL)
	var own: PosecastCharacter = _extend("PosecastCharacter").new()
	own.connection = connection
	own.game_id = 5
	add_child(own)
	add_child(connection)
	expect_equal(await show_duelist(Transform3D.IDENTITY, {game_id = 5}), own)
	expect_equal((await show_duelist()).get_parent(), spawner)


func test_a_new_scene_replaces_the_characters_that_are_shown() -> void:
	var id := (await show_duelist()).id
	spawner.default_scene = pack(Marker3D.new())
	expect(connection.get_character(id).get_child(0) is Marker3D, "it has the new scene")
	expect_equal(connection.get_character(id).name, &"Character1")


func test_the_stream_goes_on_while_the_tree_is_paused() -> void:
	var hero := await show_duelist()
	get_tree().paused = true
	world.send(hero.id, commands().set_float("forward", 1))
	var step_world := func() -> void: _physics_process(0)
	get_tree().physics_frame.connect(step_world)
	await until(func() -> bool: return hero.position.z > 1)
	get_tree().physics_frame.disconnect(step_world)
	get_tree().paused = false


func test_exposed_values_states_and_sockets() -> Array:
	var parameters := commands().set_float("health", 40)
	var hero := await show_duelist(Transform3D(Basis(), Vector3.ONE), {parameters = parameters})
	expect_equal([hero.get_parameter("health"), hero.get_parameter("forward", "no")], [40.0, "no"])
	expect_equal([hero.get_state(), hero.get_state("pistol")], ["stand", "aim"])
	var located := world.locate(hero.id, {sockets = ["muzzle"], moment = connection.get_moment()})
	expect_near(
		hero.get_socket("muzzle") * Vector3.BACK, located.sockets.muzzle * Vector3.BACK, 0.01
	)
	hero.get_socket("nozzle")
	return ["no socket 'nozzle'"]


func test_a_shot_at_the_shown_moment_hits_what_was_drawn() -> void:
	connection.min_delay_seconds = 0.3
	connection.open()
	var hero := await show_duelist()
	world.send(hero.id, commands().set_float("forward", 1))
	await until(func() -> bool: return hero.position.z > 2)
	var head := await drawn_bone(skeleton_of(hero), "head")
	var origin := head * Vector3(0, 0.1, 0) + Vector3.LEFT * 5
	var hit := world.raycast(origin, Vector3.RIGHT, {moment = connection.get_moment()})
	expect_equal(hit.get("group"), "head")
	expect_equal(world.raycast(origin, Vector3.RIGHT), {})


func test_the_interest_follows_the_viewpoint() -> void:
	var near := world.spawn("duelist")
	var far := world.spawn("duelist", Transform3D(Basis(), Vector3(100, 0, 0)))
	var camera := Camera3D.new()
	add_child(camera)
	connection.interest = PosecastInterest.new()
	connection.interest.radius = 10
	await until(func() -> bool: return connection.get_character_ids() == PackedInt64Array([near]))
	camera.position.x = 95
	await until(func() -> bool: return connection.get_character_ids() == PackedInt64Array([far]))
	connection.interest.radius = 0
	connection.interest.nearest = 1
	camera.position.x = -50
	await until(func() -> bool: return connection.get_character_ids() == PackedInt64Array([near]))
	connection.interest = null
	await until(func() -> bool: return connection.get_character_ids().size() == 2)


func test_an_owned_character_responds_in_the_same_picture() -> Array:
	var hero := await show_duelist()
	expect("error" in hero.get_prediction_status(), "nobody predicts what it does not own")
	world.set_view("ann", {owned = [hero.id]})
	await until(hero.is_predicted)
	var roll := commands().set_rotation(Quaternion(Vector3.UP, 1.0)).set_trigger("roll")
	world.send_input(hero.id, roll, hero.predict(roll))
	await hero.get_tree().process_frame
	await hero.get_tree().process_frame
	expect(hero.rotation.y > 0, "it has begun to turn")
	await hero.window_closed
	expect_equal(hero.predict(commands().set_trigger("fly")), -1)
	return ["cannot predict*fly"]


func test_a_refused_input_is_retracted() -> void:
	var hero := await show_duelist()
	world.set_view("ann", {owned = [hero.id]})
	await until(hero.is_predicted)
	world.send_input(hero.id, commands(), hero.predict(commands().set_trigger("shoot")))
	var retracted := []
	hero.event_retracted.connect(func(event: PosecastEvent) -> void: retracted.append(event.name))
	await until(func() -> bool: return retracted == ["bang"])


func test_the_stream_catches_up_after_the_connection_has_been_stopped() -> void:
	var hero := await show_duelist()
	var steps := {world: 0, hero: 0}
	for source: Node in steps:
		source.cue_fired.connect(func(_event: PosecastEvent) -> void: steps[source] += 1)
	world.send(hero.id, commands().set_float("forward", 1))
	connection.process_mode = Node.PROCESS_MODE_DISABLED
	await until(func() -> bool: return steps[world] >= 30)
	connection.process_mode = Node.PROCESS_MODE_INHERIT
	world.send(hero.id, commands().set_float("forward", 0))
	await world.state_changed
	await catch_up()
	expect_equal(steps[hero], steps[world])
	expect(hero.position.z > 20, "it has caught up")


func test_an_ejected_client_is_told_why() -> void:
	await show_duelist()
	world.eject("ann", "for cheating")
	var reason: String = await connection.failed
	expect("for cheating" in reason, reason)
	expect(not connection.is_receiving(), "it has stopped")


func test_a_token_is_not_sent_in_the_clear() -> Array:
	var other := PosecastConnection.new()
	other.token = "secret"
	for address: String in [
		"ws://localhost:1", "ws://127.0.0.1:1/a", "ws://[::1]:1", "wss://a.test"
	]:
		other.address = address
		expect_equal(other._get_configuration_warnings(), PackedStringArray())
	for address: String in [
		"ws://a.test", "ws://127.0.0.1.a.test", "ws://localhost:1@a.test", "a:1"
	]:
		other.address = address
		expect_equal(other._get_configuration_warnings().size(), 1)
	other.address = "ws://a.test"
	other.open()
	other.free()
	return ["Others could read the token"]


func _extend(base: String) -> GDScript:
	var script := GDScript.new()
	script.source_code = "@tool\nextends %s\n" % base
	for callback: String in ["_enter_tree()", "_ready()", "_process(_delta)", "_exit_tree()"]:
		script.source_code += "func %s: pass\n" % callback
	script.reload()
	return script
