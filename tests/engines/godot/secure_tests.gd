extends "suite.gd"
# Tests against a server that has TLS and tokens. The second argument has its addresses, its
# authority's file and two tokens, as JSON.

var _settings: Dictionary = JSON.parse_string(OS.get_cmdline_user_args()[1])


func _ready() -> void:
	super()
	world.address = _settings.address
	world.ca_file = _settings.authority
	world.token = _settings.controller
	world.if_exists = PosecastWorld.IfExists.REPLACE
	expect_equal(world.open(), OK)
	connection.transport = PosecastConnection.Transport.WEBSOCKET
	connection.address = _settings.websocket
	connection.token = _settings.viewer
	connection.trusted_certificate = X509Certificate.new()
	connection.trusted_certificate.load(_settings.authority)


func _physics_process(_delta: float) -> void:
	world.step()


func test_a_world_that_is_replaced_starts_again() -> void:
	var old := await show_duelist(Transform3D.IDENTITY, {game_id = 1})
	var told := []
	old.window_closed.connect(func(event: PosecastEvent) -> void: told.append(event.name))
	old.left_view.connect(told.append.bind("left"))
	connection.world_replaced.connect(told.append.bind("replaced"))
	spawner.spawned.connect(
		func(new: PosecastCharacter) -> void: told.append([new.id, new.game_id])
	)
	world.send(old.id, commands().set_trigger("swing").set_rate(0.01))
	await old.window_opened
	# The client is away meanwhile, since the deletion of a world ends the streams that are open.
	connection.reconnect()
	await connection.disconnected
	world.open()
	world.spawn("duelist", Transform3D.IDENTITY, {game_id = 2})
	await spawner.spawned
	expect_equal(told, ["hands_busy", "left", "replaced", [1, 2]])


func test_a_bad_token_ends_the_stream() -> void:
	await show_duelist()
	connection.token = "forged"
	var reason: String = await connection.failed
	expect("token" in reason, reason)


func test_a_server_that_is_not_trusted_is_refused() -> Array:
	connection.trusted_certificate = null
	connection.open()
	await connection.failed
	expect_equal(connection.get_statistics().frames, 0)
	return ["TLS handshake error"]
