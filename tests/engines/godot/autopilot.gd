extends SceneTree
# Plays the duel with the keys and the mouse: it rolls, cuts the bot once, and then shoots. When the
# bot has fallen, it prints what it has seen.

var _client: Node
var _cues := {}


func _initialize() -> void:
	root.add_child(load("res://duel.tscn").instantiate())
	_play.call_deferred()


func _play() -> void:
	_client = root.get_node("Duel/Client")
	_client.get_node("Connection").cue_fired.connect(_count)
	while not (_client.me and _client.enemy and _client.me.is_predicted()):
		await physics_frame
	var me: PosecastCharacter = _client.me
	var enemy: PosecastCharacter = _client.enemy

	await create_timer(1).timeout
	var start := me.position
	_press("roll")
	await physics_frame
	await process_frame
	await process_frame
	var first_step := me.position.distance_to(start)

	var has_cut := false
	while enemy.get_parameter("health") > 0:
		var health: float = enemy.get_parameter("health")
		await physics_frame
		has_cut = enemy.get_parameter("health") < 100 and (has_cut or _lost(enemy, health) > 20)
		_fight(me, enemy, has_cut)

	_steer(Vector3.ZERO)
	var skeleton: Skeleton3D = enemy.find_children("*", "Skeleton3D", true, false)[0]
	var head := BoneAttachment3D.new()
	head.bone_name = "head"
	skeleton.add_child(head)
	await create_timer(1).timeout
	# A ragdoll may sit for a moment before it topples. It gets up when the next round begins.
	while head.global_position.y > 0.4 and enemy.get_parameter("health") <= 0:
		await process_frame
	var result := {
		outcome = _client.get_node("Outcome").text,
		first_step = first_step,
		cues = _cues,
		head_height = head.global_position.y,
		prediction = me.get_prediction_status(),
	}
	print(JSON.stringify(result))


func _lost(enemy: PosecastCharacter, earlier_health: float) -> float:
	return earlier_health - enemy.get_parameter("health")


func _fight(me: PosecastCharacter, enemy: PosecastCharacter, has_cut: bool) -> void:
	var motion := InputEventMouseMotion.new()
	motion.position = root.get_camera_3d().unproject_position(enemy.position + Vector3.UP * 1.4)
	root.push_input(motion, true)
	var apart := enemy.position - me.position
	if has_cut:
		_steer(apart.cross(Vector3.UP))
		_press("shoot")
	elif apart.length() > 1.3:
		_steer(apart)
	else:
		_steer(Vector3.ZERO)
		_press("swing")


func _steer(way: Vector3) -> void:
	way = way.normalized()
	var strengths := {left = -way.x, right = way.x, up = -way.z, down = way.z}
	for action: String in strengths:
		Input.action_press(action, maxf(strengths[action], 0))


func _press(action: String) -> void:
	var event := InputEventAction.new()
	event.action = action
	event.pressed = true
	root.push_input(event)


func _count(event: PosecastEvent) -> void:
	_cues[event.name] = _cues.get(event.name, 0) + 1
