extends Node
## The game server. It steps the world, and decides every hit.

const Duel := preload("duel.gd")
const Bot := preload("bot.gd")
const RING_RADIUS := 6.5
## Fighters are kept this many metres apart, since a blade would swing over one who was nearer.
const NEAREST := 1.0
const SHOT_HEIGHT := 1.4
## A player cannot hit what it saw more than this many seconds ago.
const MOST_LAG := 0.5
## The wall stops both weapons, and neither hurts a duelist who was seen in the middle of a roll.
const RULES := {blocked_by_obstacles = true, skip_windows = ["invulnerable"]}


class Fighter:
	var id: int
	var transform: Transform3D
	var health := 100.0
	var state := "stand"
	## The time that the player saw when it last pressed a button. The bot sees the present.
	var seen := {}


var _player := Fighter.new()
var _bot := Fighter.new()
var _bot_mind := Bot.new()
var _relay := 0
var _has_begun := false

@onready var _duel: Duel = get_parent()
@onready var _world: PosecastWorld = $World


func _ready() -> void:
	_world.address = _duel.flags.get("--posecast", "")
	if _world.open() != OK:
		get_tree().quit(1)
		return
	var wall := BoxShape3D.new()
	wall.size = Wall.SIZE
	_world.set_obstacle("wall", wall, Transform3D(Basis(), Wall.CENTRE))
	_spawn(_player, Duel.PLAYER, Vector3(-3, 0, 0))
	_spawn(_bot, Duel.BOT, Vector3(3, 0, 0))
	_relay = _world.open_relay("player")
	_world.set_view("player", {owned = [_player.id]})
	_duel.message_received.connect(_on_message_received)
	_duel.intent_received.connect(_on_intent_received)
	print("The game server is ready.")
	get_tree().create_timer(120).timeout.connect(_quit_if_alone)


func _exit_tree() -> void:
	_world.delete()


func _physics_process(delta: float) -> void:
	if not multiplayer.get_peers():
		return
	var is_fighting := _has_begun and _bot.health > 0 and _player.health > 0
	if _bot.health > 0:
		var enemy := _player.transform.origin
		var intent := _bot_mind.decide(delta, _bot.transform, _bot.state, enemy, is_fighting)
		_world.send(_bot.id, intent.to_commands())

	# The graph moves the fighters, and the game keeps them in the ring, and out of the wall and
	# each other, before anyone sees them.
	_world.begin_step()
	var corrections: Dictionary[int, Transform3D] = {}
	for movement in _world.get_movements():
		var fighter := _fighter(movement.character)
		fighter.transform = movement.transform
		var allowed := Wall.clear_of(_clear_of_enemy(fighter).limit_length(RING_RADIUS))
		if allowed != fighter.transform.origin and fighter.health > 0 and fighter.state != "vault":
			fighter.transform.origin = allowed
			corrections[fighter.id] = fighter.transform
	_world.end_step(corrections)

	var message := _world.relay_take_message(_relay)
	while message:
		_duel.send_message.rpc(message)
		message = _world.relay_take_message(_relay)


## Returns the fighter's position, put back if it has walked or lunged into its enemy.
func _clear_of_enemy(fighter: Fighter) -> Vector3:
	var enemy := _bot if fighter == _player else _player
	var apart := (fighter.transform.origin - enemy.transform.origin) * Vector3(1, 0, 1)
	if fighter.state in ["stand", "roll"] or enemy.health <= 0 or apart.length() >= NEAREST:
		return fighter.transform.origin
	return fighter.transform.origin + apart.normalized() * NEAREST - apart


func _quit_if_alone() -> void:
	if not multiplayer.get_peers():
		get_tree().quit(1)


func _spawn(fighter: Fighter, game_id: int, at: Vector3) -> void:
	fighter.transform = Transform3D(Basis.looking_at(-at, Vector3.UP, true), at)
	fighter.id = _world.spawn("duelist", fighter.transform, {game_id = game_id})
	_wield(fighter, 0.0)


func _wield(fighter: Fighter, lag: float) -> void:
	var commands := PosecastCommands.new().wield("sword", "blade", "hilt", "tip", lag, RULES)
	_world.send(fighter.id, commands)


func _fighter(id: int) -> Fighter:
	return _player if id == _player.id else _bot


func _on_message_received(message: PackedByteArray) -> void:
	_world.relay_receive(_relay, message)


func _on_intent_received(tick: int, intent: Intent, seen: Dictionary) -> void:
	# The client is ahead of the game server, so it may be a little nearer to the wall.
	if not Wall.is_near(_player.transform.origin, 2.0):
		intent.vault = 0
	var commands := intent.to_commands() if _player.health > 0 else PosecastCommands.new()
	_world.send_input(_player.id, commands, tick)
	_has_begun = _has_begun or intent.stick or intent.press
	if intent.press and seen.get("from_tick") is int:
		# The player's weapons hit the bot where the player saw it.
		var ticks: int = maxi(tick, _world.tick) - seen.from_tick
		var lag := float(ticks) / Engine.physics_ticks_per_second
		_player.seen = {moment = seen} if lag < MOST_LAG else {seconds_ago = MOST_LAG}
		_wield(_player, clampf(lag, 0.0, MOST_LAG))


func _on_state_changed(character: int, machine: String, from: String, to: String) -> void:
	if machine == "main":
		_fighter(character).state = to
	if from == "get_up":
		_begin_round.call_deferred()


# The graph says when a pistol fires, so no client can make it fire sooner or from elsewhere.
func _on_cue_fired(event: PosecastEvent) -> void:
	if event.name == "bang":
		_shoot.call_deferred(_fighter(event.character))


func _shoot(shooter: Fighter) -> void:
	var origin := shooter.transform.origin + Vector3.UP * SHOT_HEIGHT
	var options := shooter.seen.merged(RULES).merged({ignore = [shooter.id], radius = 0.1})
	var answer := _world.explain_raycast(origin, shooter.transform.basis.z, options)
	if answer.get("hits"):
		_wound(answer.hits[0], 10, "shot")
	elif answer:
		print("A shot misses: ", answer.text)


func _on_struck(hit: Dictionary) -> void:
	_wound(hit, 30, "cut")


func _wound(hit: Dictionary, damage: float, how: String) -> void:
	var victim := _fighter(hit.character)
	if _player.health <= 0 or _bot.health <= 0:
		return
	print("The %s is %s in the %s." % ["bot" if victim == _bot else "player", how, hit.hitbox])
	victim.health -= damage
	var commands := PosecastCommands.new().set_float("health", victim.health).set_trigger("hit")
	if victim.health <= 0:
		var away := (_player if victim == _bot else _bot).transform.basis.z
		commands.set_float("forward", 0).set_float("sideways", 0).start_ragdoll(150 * away)
		get_tree().create_timer(3).timeout.connect(_get_up.bind(victim))
	_world.send(victim.id, commands)


func _get_up(loser: Fighter) -> void:
	_world.send(loser.id, PosecastCommands.new().stop_ragdoll(0.3, true))


func _begin_round() -> void:
	for fighter: Fighter in [_player, _bot]:
		fighter.health = 100
		_world.send(fighter.id, PosecastCommands.new().set_float("health", 100))
