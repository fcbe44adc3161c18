// The transports that the program's own clients can watch a stream over.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "posecast/client/stream.h"
#include "posecast/service/server.h"
#include "posecast/udp/udp.h"
#include "posecast/websocket/websocket.h"

namespace posecast {

enum class StreamTransport : uint8_t { kGrpc, kWebSocket, kUdp };

// Returns the transports under the names that `--transport` takes.
inline std::map<std::string, StreamTransport> StreamTransports() {
  return {{"grpc", StreamTransport::kGrpc}, {"websocket", StreamTransport::kWebSocket}, {"udp", StreamTransport::kUdp}};
}

// Returns the name that `--transport` takes for the transport.
inline std::string NameOf(StreamTransport transport) {
  for (const auto& [name, named] : StreamTransports()) {
    if (named == transport) return name;
  }
  return "";
}

// Makes a server serve the transport too, on any free port of loopback.
inline void ServeOnLoopback(StreamTransport transport, ServerOptions& options) {
  if (transport == StreamTransport::kWebSocket) options.websocket = Address();
  if (transport == StreamTransport::kUdp) options.udp = Address();
}

// Returns the StreamOptions::transport of a client that uses this transport and no other.
inline Connector ConnectorOf(StreamTransport transport) {
  if (transport == StreamTransport::kUdp) return ConnectUdp;
  return transport == StreamTransport::kWebSocket ? ConnectWebSocket : ConnectGrpc;
}

// Returns the address at which the server takes streams of the transport.
inline std::string StreamAddressOf(const Server& server, StreamTransport transport) {
  if (transport == StreamTransport::kUdp) return server.udp_address();
  return transport == StreamTransport::kWebSocket ? server.websocket_address() : server.address();
}

// Returns the transport that a game's client starts on, and falls back on, when it is to use `transport`.
inline StreamTransport FirstTransportOf(StreamTransport transport) {
  return transport == StreamTransport::kUdp ? StreamTransport::kGrpc : transport;
}

// Returns `options` for a client that uses the transport as a game's does. It connects to the address of
// FirstTransportOf(transport).
inline StreamOptions WithTransport(StreamTransport transport, StreamOptions options) {
  options.transport = ConnectorOf(FirstTransportOf(transport));
  if (transport == StreamTransport::kUdp) options.upgrade = ConnectUdp;
  return options;
}

}  // namespace posecast
