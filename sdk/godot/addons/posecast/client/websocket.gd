@tool
extends RefCounted
# Carries a player's messages to and from a server over a WebSocket, and opens another whenever the
# player asks for one.

# These are the actions of posecast_player_poll.
enum Action { NONE, CONNECT, CLOSE }

# The first frame of a large world has several megabytes. Memory is used only as it is filled.
const INBOUND_BYTES := 64 << 20
# The server takes no larger message than this.
const OUTBOUND_BYTES := 1 << 20
const ADDRESS_PATTERN := r"^(?<scheme>wss?)://(?<host>\[[\w:]+\]|[\w.-]+)(:\d+)?(/[^?#\s]*)?$"
# Godot does not say why a WebSocket could not be opened, so this names the usual causes.
const ADVICE := (
	"it could not be opened. Check that the server is running, that this is its --websocket port"
	+ " and not its gRPC port, and that the address has wss:// only if the server has TLS."
)

var _url: String
var _tls: TLSOptions
var _socket: WebSocketPeer
var _has_opened := false


func _init(address: String, world: String, trusted_certificate: X509Certificate) -> void:
	var path := "/worlds/" + world.uri_encode()
	_url = address.strip_edges().trim_suffix("/").trim_suffix(path) + path
	_tls = TLSOptions.client(trusted_certificate)


# Returns what is wrong with an address, or an empty string.
static func check_address(address: String, must_be_private: bool) -> String:
	var parts := RegEx.create_from_string(ADDRESS_PATTERN).search(address.strip_edges())
	if not parts:
		return "The address must be a WebSocket URL, such as ws://127.0.0.1:7422."
	var host := parts.get_string("host").to_lower()
	var is_loopback := (
		host in ["localhost", "[::1]"] or (host.is_valid_ip_address() and host.begins_with("127."))
	)
	if must_be_private and parts.get_string("scheme") == "ws" and not is_loopback:
		return "Others could read the token on its way to %s. Use a wss:// address." % host
	return ""


func receive(player: PosecastNativePlayer) -> void:
	if _socket:
		_socket.poll()
		_has_opened = _has_opened or is_open()
		while _socket.get_available_packet_count() > 0:
			player.receive(_socket.get_packet())
		if _socket.get_ready_state() == WebSocketPeer.STATE_CLOSED:
			player.disconnected(_socket.get_close_reason() if _has_opened else ADVICE)
			_socket = null

	match player.poll():
		Action.CLOSE:
			close()
		Action.CONNECT:
			_has_opened = false
			_socket = WebSocketPeer.new()
			_socket.inbound_buffer_size = INBOUND_BYTES
			_socket.outbound_buffer_size = OUTBOUND_BYTES
			# If this fails the socket stays closed, which the next call reports.
			_socket.connect_to_url(_url, _tls)


func is_open() -> bool:
	return _socket != null and _socket.get_ready_state() == WebSocketPeer.STATE_OPEN


func send(message: PackedByteArray) -> void:
	if _socket.send(message) != OK:
		_socket.close(-1)


func close() -> void:
	if _socket:
		_socket.close()
		_socket = null
