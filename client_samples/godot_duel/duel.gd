extends Node
## The duel's netcode, which both sides run. It carries the player's input to the game server, and
## Posecast's messages both ways.
##
## With no flags, this is the client, and it starts a headless game server of its own. The flags,
## after "--", are:
##   --serve=PORT        Be the game server, on loopback.
##   --posecast=ADDRESS  Make the game server control a Posecast server, not a world in its process.
##   --join=PORT         Be the client of a game server that is running already.

signal message_received(message: PackedByteArray)
signal intent_received(tick: int, intent: Intent, seen: Dictionary)

const HOST := "127.0.0.1"
const PLAYER := 1
const BOT := 2

var flags: Dictionary[String, String] = {}


func _ready() -> void:
	for flag in OS.get_cmdline_user_args():
		flags[flag.get_slice("=", 0)] = flag.get_slice("=", 1)
	var peer := ENetMultiplayerPeer.new()
	var is_server := "--serve" in flags
	var error: Error
	if is_server:
		peer.set_bind_ip(HOST)
		error = peer.create_server(int(flags["--serve"]), 1)
	else:
		error = peer.create_client(HOST, int(flags["--join"]) if "--join" in flags else _serve())
	if error:
		get_tree().quit(1)
		return
	multiplayer.multiplayer_peer = peer
	multiplayer.peer_disconnected.connect(func(_id: int) -> void: get_tree().quit())
	multiplayer.connection_failed.connect(get_tree().quit.bind(1))
	add_child(load("res://server.tscn" if is_server else "res://client.tscn").instantiate())


func _exit_tree() -> void:
	multiplayer.multiplayer_peer.close()


@rpc("any_peer", "reliable")
func send_message(message: PackedByteArray) -> void:
	message_received.emit(message)


@rpc("any_peer", "reliable")
func send_intent(
	tick: int,
	heading: float,
	turns: bool,
	stick: Vector2,
	press: int,
	foe: Vector3,
	vault: int,
	seen: Dictionary
) -> void:
	var intent := Intent.new()
	intent.heading = heading
	intent.turns = turns
	intent.stick = stick
	intent.press = press
	intent.foe = foe
	intent.vault = vault
	intent_received.emit(tick, intent, seen)


## Starts the game server on a free port, and returns that port.
func _serve() -> int:
	var probe := PacketPeerUDP.new()
	probe.bind(0, HOST)
	var port := probe.get_local_port()
	probe.close()
	var arguments := PackedStringArray(["--headless", "--", "--serve=%d" % port])
	if OS.has_feature("editor"):
		arguments = (
			PackedStringArray(["--path", ProjectSettings.globalize_path("res://")]) + arguments
		)
	OS.create_instance(arguments + OS.get_cmdline_user_args())
	return port
