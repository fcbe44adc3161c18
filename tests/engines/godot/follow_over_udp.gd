extends SceneTree
# Runs a world on a server, and watches it until the stream has gone to UDP and come back. Prints
# the cues that the world fired and those that arrived. The arguments are the server's gRPC address,
# its WebSocket's, and its authority's file.

var _world := PosecastWorld.new()
var _connection := PosecastConnection.new()
var _result := {sent = [], heard = [], signals = []}
var _heard_over_udp := 0
var _heard_afterwards := 0


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	_world.address = arguments[0]
	_connection.address = arguments[1]
	if arguments[1].begins_with("wss"):
		_world.ca_file = arguments[2]
		_connection.trusted_certificate = X509Certificate.new()
		_connection.trusted_certificate.load(arguments[2])
	root.add_child(_world)
	_world.open()
	_connection.connected.connect(_result.signals.append.bind("connected"))
	_connection.disconnected.connect(_result.signals.append.bind("disconnected"))
	_connection.cue_fired.connect(_on_heard)
	_world.cue_fired.connect(
		func(event: PosecastEvent) -> void: _result.sent.append([event.character, event.tick])
	)
	root.add_child(_connection)
	await _connection.connected
	for i in 30:
		_world.send(_world.spawn("duelist"), PosecastCommands.new().set_float("forward", 1.0))


func _physics_process(_delta: float) -> bool:
	_world.step()
	return false


func _on_heard(event: PosecastEvent) -> void:
	_result.heard.append([event.character, event.tick])
	if _connection.get_statistics().uses_datagrams:
		_heard_over_udp += 1
		if _heard_over_udp == 300:
			print("heard enough cues over UDP")
	elif _heard_over_udp > 0:
		_heard_afterwards += 1
		if _heard_afterwards == 300:
			for key: String in ["sent", "heard"]:
				_result[key] = _result[key].filter(func(cue: Array) -> bool: return cue[1] < event.tick)
				_result[key].sort()
			print(JSON.stringify(_result))
			quit()
