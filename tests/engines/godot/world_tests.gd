extends "suite.gd"
# Tests of a game server's calls. With a server's address as the second argument, they run on that
# server's world instead of one in this process.

const FACING_BACK := Transform3D(Basis(Vector3.UP, PI), Vector3(0, 0, 1.5))


func _ready() -> void:
	super()
	is_stepping = false
	connection.free()
	var arguments := OS.get_cmdline_user_args()
	if arguments.size() > 1:
		world.address = arguments[1]
		world.if_exists = PosecastWorld.IfExists.REPLACE
		expect_equal(world.open(), OK)


func test_root_motion_moves_a_character_and_can_be_corrected() -> void:
	var hero := world.spawn("duelist", Transform3D.IDENTITY, {game_id = 9})
	world.send(hero, commands().set_trigger("roll"))
	_run(30)
	world.begin_step()
	var movement := world.get_movements()[0]
	expect_equal([movement.character, movement.game_id], [hero, 9])
	expect(movement.transform.origin.z > 0.5 and movement.root_motion.origin.z > 0, "it has rolled")
	world.end_step({hero: FACING_BACK})
	expect_near(world.get_character(hero).transform * Vector3.BACK, Vector3(0, 0, 0.5))
	expect_equal(world.get_character(hero).machines.main.state, "roll")


func test_a_sword_strikes_once() -> void:
	var attacker := world.spawn("duelist")
	var victim := world.spawn("duelist", FACING_BACK, {game_id = 2})
	var strikes := []
	world.struck.connect(func(hit: Dictionary) -> void: strikes.append(hit))
	world.send(attacker, commands().wield("sword", "blade", "hilt", "tip").set_trigger("swing"))
	_run(60)
	expect_equal(strikes.size(), 1)
	for hit: Dictionary in strikes:
		expect_equal([hit.attacker, hit.character, hit.game_id], [attacker, victim, 2])


func test_queries_and_their_filters() -> void:
	var near := world.spawn("duelist")
	var far := world.spawn("duelist", FACING_BACK, {groups = 2})
	_run(2)
	var origin := Vector3(0, 1.1, -5)
	var characters := func(hits: Array[Dictionary]) -> Array:
		return hits.map(func(hit: Dictionary) -> int: return hit.character)
	expect_equal(characters.call(world.raycast_all(origin, Vector3.BACK)), [near, far])
	expect_equal(world.raycast(origin, Vector3.BACK, {ignore = [near]}).character, far)
	expect_equal(world.raycast(origin, Vector3.BACK, {groups = 2}).character, far)
	expect_equal(world.raycast(origin, Vector3.BACK, {length = 4}), {})
	expect_equal(world.raycast(origin, Vector3.BACK, {hitbox_groups = ["head"]}), {})
	expect(
		near in characters.call(world.overlap(Vector3.UP, 0.2)), "the sphere touches the near one"
	)
	expect(far not in characters.call(world.overlap(Vector3.UP, 0.2)), "it leaves the far one")
	var capsule := world.overlap(Vector3.UP, 0.2, {end = Vector3(0, 1, 2)})
	expect(far in characters.call(capsule), "the capsule reaches the far one")
	expect("explanation" in world.query("Explain", {character = near}), "a query is answered")


func test_a_dodge_and_a_wall_stop_a_shot_and_say_so() -> void:
	var hero := world.spawn("duelist")
	world.send(hero, commands().play("roll", 0.1, "main", true))
	_run(8)
	var origin := Vector3(0, 0.8, 9)
	var hit := world.raycast(origin, Vector3.FORWARD, {radius = 0.3})
	expect("invulnerable" in hit.windows, "the hit has the roll's window")
	expect_equal(hit.states.main, "roll")
	var rules := {radius = 0.3, skip_windows = ["invulnerable"], blocked_by_obstacles = true}
	var why := world.explain_raycast(origin, Vector3.FORWARD, rules)
	expect_equal([why.hits, why.reason], [[], PosecastWorld.HitReason.WINDOW])
	world.set_obstacle("wall", BoxShape3D.new(), Transform3D(Basis(), Vector3(0, 0.8, 5)))
	why = world.explain_overlap(origin, 12, {blocked_by_obstacles = true})
	expect_equal([why.reason, why.name], [PosecastWorld.HitReason.OBSTACLE, "wall"])


func test_a_ragdoll_gets_up_from_its_back() -> void:
	var hero := world.spawn("duelist")
	var push := {impulse = Vector3(0, 0, -150), point = Vector3(0, 1.4, 0)}
	world.send(hero, commands().add({start_ragdoll = push}))
	_run(180)
	expect(world.get_character(hero).is_face_up, "it lies on its back")
	world.send(hero, commands().stop_ragdoll(0.3, true))
	_run(1)
	expect_equal(world.get_character(hero).machines.main.state, "get_up")


func test_a_ragdoll_lands_on_each_kind_of_obstacle() -> void:
	var box := BoxShape3D.new()
	box.size = Vector3(8, 2, 8)
	var sphere := SphereShape3D.new()
	sphere.radius = 200
	var capsule := CapsuleShape3D.new()
	capsule.radius = 200
	capsule.height = 500
	var plane := PlaneMesh.new()
	var tops := {box: 1.0, sphere: 200.0, capsule: 250.0, plane.create_trimesh_shape(): 0.0}
	for shape: Shape3D in tops:
		var scale := 5.0 if shape is ConcavePolygonShape3D else 1.0
		var at := Transform3D(Basis.from_scale(Vector3.ONE * scale), Vector3(0, 3 - tops[shape], 0))
		expect_equal(world.set_obstacle("table", shape, at), OK)
		var hero := world.spawn("duelist", Transform3D(Basis(), Vector3(0, 3.1, 0)))
		world.send(hero, commands().start_ragdoll(Vector3(0, 0, 50)))
		_run(150)
		var height: float = world.locate(hero, {joints = ["hips"]}).joints.hips.origin.y
		expect(height > 3 and height < 3.4, "on a %s, the hips are at %f" % [shape, height])
		expect(world.get_character(hero).is_limp, "it is limp")
		world.despawn(hero)
	expect_equal(world.remove_obstacle("table"), OK)
	expect_equal(world.set_obstacle("pillar", CylinderShape3D.new()), ERR_INVALID_PARAMETER)
	_expect_refusal("an obstacle must be")


func test_every_kind_of_parameter_goes_there_and_back() -> void:
	var types := ["bool", "int", "float", "id", "vector", "target"]
	var graph := {rig = "duelist.rig.json", pose = "Idle", parameters = {}}
	for type: String in types:
		graph.parameters["a_" + type] = {type = type}
	Engine.print_error_messages = false
	expect_equal(world.add_graph("typed", JSON.stringify(graph)), OK)
	Engine.print_error_messages = true
	var hero := world.spawn("typed")
	var values := commands().set_bool("a_bool", true).set_int("a_int", -3).set_float("a_float", 0.5)
	values.set_id("a_id", "größe").set_vector("a_vector", Vector3(1, 2, 3))
	expect_equal(world.write_blackboard("squad", values), OK)
	world.send(hero, commands().bind("squad").set_target("a_target", Vector3(4, 5, 6)))
	_run(2)
	var expected := {a_bool = true, a_int = -3, a_float = 0.5, a_id = "größe"}
	expected.a_vector = Vector3(1, 2, 3)
	expect_equal(world.read_blackboard("squad"), expected)
	expected.a_target = Vector3(4, 5, 6)
	expect_equal(world.get_character(hero).parameters, expected)
	var names := world.get_graphs().map(func(each: Dictionary) -> String: return each.name)
	expect("typed" in names, "the graph is listed")


func test_the_other_commands_take_effect() -> void:
	var hero := world.spawn("duelist")
	var prop := world.spawn("", Transform3D.IDENTITY, {rig = "bare"})
	var all := commands().teleport(FACING_BACK).set_rate(0.5).play("swing").apply_root_motion(false)
	expect_equal(world.send(hero, all.set_layer_weight("flinch", 0.5)), OK)
	expect_equal(world.send(prop, commands().follow(hero, "hilt")), OK)
	expect_equal(world.send(hero, commands().set_float("health", 1), world.tick + 100), OK)
	_run(60)
	var state := world.get_character(hero)
	expect_near(state.transform.origin, FACING_BACK.origin)
	expect_equal(
		[state.rate, state.machines.main.state, state.parameters.health], [0.5, "swing", 100.0]
	)
	expect_equal(world.get_character(prop).parent, hero)
	world.send(hero, commands().add({place = Transform3D(Basis(), Vector3.ONE)}))
	_run(60)
	expect_near(world.get_character(hero).transform.origin, Vector3.ONE)
	expect_equal(world.get_character(hero).parameters.health, 1.0)


func test_a_snapshot_brings_back_the_same_state() -> void:
	var hero := world.spawn("duelist", Transform3D.IDENTITY, {seed = 0})
	world.send(hero, commands().set_float("forward", 1))
	_run(10)
	var snapshot := world.save_snapshot()
	_run(10)
	var later := world.get_hash()
	expect_equal(world.load_snapshot(snapshot), OK)
	expect(world.get_hash() != later, "the state is the earlier one")
	_run(10)
	expect_equal(world.get_hash(), later)


func test_bad_calls_are_refused_with_their_cause() -> void:
	expect_equal(world.spawn("duelsit"), 0)
	_expect_refusal("did you mean 'duelist'")
	expect_equal(world.spawn("duelist", Transform3D.IDENTITY, {gameid = 1}), 0)
	_expect_refusal("no option 'gameid'*game_id")
	var hero := world.spawn("duelist")
	expect_equal(
		world.send(hero, commands().set_float("health", 5).set_float("nope", 1)), ERR_DOES_NOT_EXIST
	)
	_expect_refusal("nope")
	_run(100)
	expect_equal(world.get_character(hero).parameters.health, 100.0)
	for moment: Variant in [
		"now", {from_tick = "1"}, {to_tick = 2, extra = 1}, {from_tick = 1, to_tick = 2}
	]:
		expect_equal(world.raycast(Vector3.UP, Vector3.BACK, {moment = moment}), {})
		_expect_refusal("")
	expect_equal(world.locate(hero, {joints = ["tail"]}), {})
	_expect_refusal("tail")
	expect(world.load_snapshot(PackedByteArray([1, 2, 3])) != OK, "junk is no snapshot")
	_expect_refusal("snapshot")
	world.close()
	expect_equal(world.step(), ERR_UNAVAILABLE)
	_expect_refusal("not open")
	world.address = ""
	world.assets = "nowhere"
	expect(world.open() != OK, "a missing folder does not open")
	_expect_refusal("nowhere")


func test_a_servers_world_is_not_replaced_unless_that_is_asked_for() -> void:
	if not world.address:
		expect_equal(world.poll(), ERR_UNAVAILABLE)
		_expect_refusal("own clock")
		return
	var hero := world.spawn("duelist")
	_run(2)
	world.if_exists = PosecastWorld.IfExists.FAIL
	expect_equal(world.open(), ERR_ALREADY_EXISTS)
	_expect_refusal("arena")
	world.if_exists = PosecastWorld.IfExists.JOIN
	expect_equal(world.open(), OK)
	expect_equal(world.get_character(hero).graph, "duelist")

	expect_equal(world.delete(), OK)
	world.stepped = false
	expect_equal(world.open(), OK)
	await until(func() -> bool: return world.poll() == OK and world.tick > 5)


func _run(ticks: int) -> void:
	for i in ticks:
		world.step()


func _expect_refusal(pattern: String) -> void:
	var is_expected := refusals.size() == 1 and refusals[0].match("*%s*" % pattern)
	expect(is_expected, "%s is not one refusal like '%s'" % [refusals, pattern])
	refusals.clear()
