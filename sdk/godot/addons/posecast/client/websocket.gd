@tool
extends RefCounted
# One WebSocket to a server.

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

var _socket := WebSocketPeer.new()
var _has_opened := false


func _init(url: String, tls: TLSOptions) -> void:
	_socket.inbound_buffer_size = INBOUND_BYTES
	_socket.outbound_buffer_size = OUTBOUND_BYTES
	# If this fails the socket stays closed, which is_closed reports.
	_socket.connect_to_url(url, tls)


# Returns the host of an address that check_address accepts.
static func host_of(address: String) -> String:
	var parts := RegEx.create_from_string(ADDRESS_PATTERN).search(address.strip_edges())
	return parts.get_string("host").to_lower()


static func is_loopback(host: String) -> bool:
	var is_ipv4_loopback := host.is_valid_ip_address() and host.begins_with("127.")
	return is_ipv4_loopback or host in ["localhost", "[::1]"]


# Returns what is wrong with an address, or an empty string.
static func check_address(address: String, must_be_private: bool) -> String:
	var parts := RegEx.create_from_string(ADDRESS_PATTERN).search(address.strip_edges())
	if not parts:
		return "The address must be a WebSocket URL, such as ws://127.0.0.1:7422."
	var host := host_of(address)
	if must_be_private and parts.get_string("scheme") == "ws" and not is_loopback(host):
		return "Others could read the token on its way to %s. Use a wss:// address." % host
	return ""


# Passes each message that has arrived to the player.
func receive(player: PosecastNativePlayer) -> void:
	_socket.poll()
	_has_opened = _has_opened or is_open()
	while _socket.get_available_packet_count() > 0:
		player.receive(_socket.get_packet())


func is_open() -> bool:
	return _socket.get_ready_state() == WebSocketPeer.STATE_OPEN


func is_closed() -> bool:
	return _socket.get_ready_state() == WebSocketPeer.STATE_CLOSED


func get_close_reason() -> String:
	return _socket.get_close_reason() if _has_opened else ADVICE


func send(message: PackedByteArray) -> void:
	if _socket.send(message) != OK:
		_socket.close(-1)


func close() -> void:
	_socket.close()
