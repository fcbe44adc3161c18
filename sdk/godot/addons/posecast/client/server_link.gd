@tool
extends RefCounted
# Carries a player's messages to and from a server. It opens a WebSocket whenever the player asks
# for a connection, and moves the stream to the server's UDP port once that has answered.

# These are the actions of posecast_player_poll, and the kinds of posecast_player_change_connection.
enum Action { NONE, CONNECT, CLOSE }
enum Delivery { RELIABLE, DATAGRAMS }

const _Udp := preload("udp.gd")
const _WebSocket := preload("websocket.gd")

var _url: String
var _tls: TLSOptions
var _uses_udp: bool
# The connection that carries the stream: a _WebSocket, a _Udp, or null.
var _socket: RefCounted
# A connection to the UDP port that is still in its handshake.
var _candidate: _Udp


func _init(address: String, world: String, certificate: X509Certificate, uses_udp: bool) -> void:
	var path := "/worlds/" + world.uri_encode()
	_url = address.strip_edges().trim_suffix("/").trim_suffix(path) + path
	_tls = TLSOptions.client(certificate)
	_uses_udp = uses_udp


# Passes what has arrived to the player, and does what the player asks of the connection.
func receive(player: PosecastNativePlayer) -> void:
	if _socket:
		_socket.receive(player)
		if _socket.is_closed():
			player.disconnected(_socket.get_close_reason())
			_socket = null

	match player.poll():
		Action.CLOSE:
			close()
		Action.CONNECT:
			_socket = _WebSocket.new(_url, _tls)
			player.change_connection(Delivery.RELIABLE)
	if _uses_udp and _socket:
		_upgrade(player)


func is_open() -> bool:
	return _socket != null and _socket.is_open()


func send(message: PackedByteArray) -> void:
	_socket.send(message)


func close() -> void:
	for socket: RefCounted in [_socket, _candidate]:
		if socket:
			socket.close()
	_socket = null
	_candidate = null


func _upgrade(player: PosecastNativePlayer) -> void:
	var offer: String = player.take_udp_offer()
	if offer:
		if _candidate:
			_candidate.close()
		_candidate = _open_udp(offer)
	if not _candidate:
		return
	_candidate.shake_hands()
	if _candidate.is_open():
		_socket.close()
		_socket = _candidate
		_candidate = null
		player.change_connection(Delivery.DATAGRAMS)
	elif _candidate.is_closed():
		_candidate = null


# Returns null if the offer is not to be trusted with the token.
func _open_udp(offer: String) -> _Udp:
	var server := _WebSocket.host_of(_url)
	var colon := offer.rfind(":")
	var host := offer.left(colon) if colon > 0 else server
	var is_verified := _url.begins_with("wss://")
	if not is_verified and _WebSocket.is_loopback(server) and not _WebSocket.is_loopback(host):
		return null
	var port := offer.substr(colon + 1).to_int()
	var tls := _tls if is_verified else TLSOptions.client_unsafe()
	return _Udp.new(host.lstrip("[").rstrip("]"), port, server.lstrip("[").rstrip("]"), tls)
