extends Node3D
## The player's side. It reads the controls, predicts the player's duelist, and shows the score.

const Duel := preload("duel.gd")
const Duelist := preload("duelist.gd")
const AIM_PLANE := Plane(Vector3.UP, 1.4)
const CAMERA_OFFSET := Vector3(0, 5.2, 6.0)

var me: Duelist
var enemy: Duelist

var _cursor := Vector2.INF
var _press: int = Intent.Press.NOTHING
var _sent: Intent

@onready var _duel: Duel = get_parent()
@onready var _connection: PosecastConnection = $Connection
@onready var _camera: Camera3D = $Camera


func _ready() -> void:
	$Wall.position = Wall.CENTRE
	$Wall.scale = Wall.SIZE
	_duel.message_received.connect(_connection.receive)
	_connection.message_ready.connect(_duel.send_message.rpc)
	multiplayer.connected_to_server.connect(_connection.open)


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouse:
		_cursor = event.position
	for press: int in Intent.TRIGGERS:
		if event.is_action_pressed(Intent.TRIGGERS[press]):
			_press = press


func _physics_process(_delta: float) -> void:
	var press := _press
	_press = Intent.Press.NOTHING
	if not me or not enemy or me.get_parameter("health", 100) <= 0:
		_sent = null
		return
	var stick := Input.get_vector("left", "right", "up", "down")
	# The duelist faces the cursor, but a roll goes the way that the stick pointed as it began.
	var heading := atan2(stick.x, stick.y) if press == Intent.Press.ROLL and stick else _aim()
	var intent := Intent.of(me.get_state(), me.position, heading, stick)
	intent.press = press
	intent.foe = enemy.position
	if press or intent.vault or _differs_from_sent(intent):
		_sent = intent
		var tick := me.predict(intent.to_commands())
		var seen := _connection.get_moment()
		_duel.send_intent.rpc(
			tick, heading, intent.turns, stick, press, intent.foe, intent.vault, seen
		)


func _process(delta: float) -> void:
	if not me or not enemy:
		return
	var focus := me.position.lerp(enemy.position, 0.35)
	_camera.position = _camera.position.lerp(focus + CAMERA_OFFSET, 1 - exp(-3 * delta))
	%PlayerHealth.value = me.get_parameter("health", 100)
	%BotHealth.value = enemy.get_parameter("health", 100)
	%Outcome.text = "You win" if %BotHealth.value <= 0 else ""
	if %PlayerHealth.value <= 0:
		%Outcome.text = "The bot wins"


func _on_spawned(character: Duelist) -> void:
	if character.game_id == Duel.PLAYER:
		me = character
	else:
		enemy = character
		character.paint(Color(0.8, 0.25, 0.2))


func _differs_from_sent(intent: Intent) -> bool:
	if not _sent or intent.stick != _sent.stick or intent.turns != _sent.turns:
		return true
	return not is_equal_approx(intent.heading, _sent.heading)


## Returns the heading from the player's duelist to the cursor.
func _aim() -> float:
	if not _cursor.is_finite():
		return me.rotation.y
	var at: Variant = AIM_PLANE.intersects_ray(
		_camera.position, _camera.project_ray_normal(_cursor)
	)
	return atan2(at.x - me.position.x, at.z - me.position.z) if at else me.rotation.y
