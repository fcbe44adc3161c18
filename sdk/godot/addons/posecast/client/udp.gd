@tool
extends RefCounted
# One DTLS connection to a server's UDP port. It tries each of the host's addresses in turn.

const HANDSHAKE_MILLISECONDS := 8000
# Godot drops the datagrams that do not fit in this between two frames.
const INBOUND_BYTES := 4 << 20

var _port: int
var _server_name: String
var _tls: TLSOptions
var _lookup: int
var _untried: Array = []
var _milliseconds_each := 0
var _give_up_at := 0
var _dtls: PacketPeerDTLS
var _has_opened := false


# The server's certificate must be for `server_name`, whatever `host` is.
func _init(host: String, port: int, server_name: String, tls: TLSOptions) -> void:
	_port = port
	_server_name = server_name
	_tls = tls
	_lookup = IP.resolve_hostname_queue_item(host)


# Carries the handshake on. Call it on every frame until the connection is open or closed.
func shake_hands() -> void:
	if _lookup != IP.RESOLVER_INVALID_ID:
		if IP.get_resolve_item_status(_lookup) == IP.RESOLVER_STATUS_WAITING:
			return
		_untried = IP.get_resolve_item_addresses(_lookup)
		_milliseconds_each = floori(HANDSHAKE_MILLISECONDS / maxf(_untried.size(), 1))
		_end_lookup()
	if _dtls:
		_dtls.poll()
		_has_opened = is_open()
		var is_waiting := _dtls.get_status() == PacketPeerDTLS.STATUS_HANDSHAKING
		if _has_opened or (is_waiting and Time.get_ticks_msec() < _give_up_at):
			return
		_dtls = null
	if _untried:
		_connect(_untried.pop_front())


# Passes each datagram that has arrived to the player.
func receive(player: PosecastNativePlayer) -> void:
	# Each poll decrypts one datagram.
	_dtls.poll()
	while is_open() and _dtls.get_available_packet_count() > 0:
		player.receive(_dtls.get_packet())
		_dtls.poll()


func is_open() -> bool:
	return _dtls != null and _dtls.get_status() == PacketPeerDTLS.STATUS_CONNECTED


func is_closed() -> bool:
	if _has_opened:
		return not is_open()
	return _lookup == IP.RESOLVER_INVALID_ID and not _dtls and not _untried


func get_close_reason() -> String:
	return "the server has closed its UDP connection"


func send(message: PackedByteArray) -> void:
	_dtls.put_packet(message)


func close() -> void:
	_end_lookup()
	if _dtls:
		_dtls.disconnect_from_peer()


func _connect(address: String) -> void:
	var socket := PacketPeerUDP.new()
	if socket.bind(0, "*", INBOUND_BYTES) != OK or socket.connect_to_host(address, _port) != OK:
		return
	_dtls = PacketPeerDTLS.new()
	_dtls.connect_to_peer(socket, _server_name, _tls)
	_give_up_at = Time.get_ticks_msec() + _milliseconds_each


func _end_lookup() -> void:
	if _lookup != IP.RESOLVER_INVALID_ID:
		IP.erase_resolve_item(_lookup)
		_lookup = IP.RESOLVER_INVALID_ID
