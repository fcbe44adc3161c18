extends Node
# The base of the addon's tests. Each method whose name begins with "test_" gets a new world in this
# process, which steps on every picture, and a connection that watches it through a relay.

const MODEL := "res://mannequin.glb"

var failures := PackedStringArray()
var world: PosecastWorld
var connection: PosecastConnection
var spawner: PosecastSpawner
var refusals := PackedStringArray()
var is_stepping := true

var _relay := 0


func _ready() -> void:
	world = PosecastWorld.new()
	world.assets = "res://"
	world.exposed_parameters = ["health"]
	world.refused.connect(refusals.append)
	add_child(world)
	expect(world.open() == OK, "the world opens")
	_relay = world.open_relay("ann")

	connection = PosecastConnection.new()
	connection.transport = PosecastConnection.Transport.RELAY
	connection.message_ready.connect(_send_to_relay)
	spawner = PosecastSpawner.new()
	spawner.default_scene = load(MODEL)
	connection.add_child(spawner)
	add_child(connection)


func _physics_process(_delta: float) -> void:
	if not is_stepping:
		return
	world.step()
	var message := world.relay_take_message(_relay)
	while message:
		connection.receive(message)
		message = world.relay_take_message(_relay)


func expect(holds: bool, what: String) -> void:
	if not holds:
		failures.append(what)


func expect_equal(got: Variant, expected: Variant) -> void:
	var line: int = get_stack()[1].line
	expect(got == expected, "line %d: got %s, and expected %s" % [line, got, expected])


func expect_near(got: Vector3, expected: Vector3, metres := 0.002) -> void:
	var line: int = get_stack()[1].line
	expect(got.distance_to(expected) <= metres, "line %d: %s is not at %s" % [line, got, expected])


func until(condition: Callable) -> void:
	var deadline := Time.get_ticks_msec() + 20_000
	while not condition.call():
		if Time.get_ticks_msec() > deadline:
			failures.append("a wait was in vain")
			return
		await get_tree().process_frame


# Waits until the connection shows all that the world has been sent so far.
func catch_up() -> void:
	var tick := world.tick + 2
	await until(func() -> bool: return connection.get_moment().get("from_tick", 0) >= tick)


func show_duelist(at := Transform3D.IDENTITY, options := {}) -> PosecastCharacter:
	var id := world.spawn("duelist", at, options)
	await catch_up()
	return connection.get_character(id)


func commands() -> PosecastCommands:
	return PosecastCommands.new()


func skeleton_of(node: Node) -> Skeleton3D:
	return node.find_children("*", "Skeleton3D", true, false)[0]


# Returns where a bone is in the next pose that a skeleton gives to the renderer.
func drawn_bone(skeleton: Skeleton3D, bone: String) -> Transform3D:
	await skeleton.skeleton_updated
	return skeleton.global_transform * skeleton.get_bone_global_pose(skeleton.find_bone(bone))


func pack(root: Node) -> PackedScene:
	for node in root.find_children("*", "", true, false):
		node.owner = root
	var scene := PackedScene.new()
	scene.pack(root)
	root.free()
	return scene


# Returns a copy of the model whose nodes can be changed and packed.
func open_model() -> Node3D:
	var model: Node3D = load(MODEL).instantiate()
	model.scene_file_path = ""
	return model


func _send_to_relay(message: PackedByteArray) -> void:
	world.relay_receive(_relay, message)
