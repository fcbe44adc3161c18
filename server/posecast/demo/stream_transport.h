// The transports that the program's own clients can watch a stream over.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "posecast/service/server.h"
#include "posecast/websocket/websocket.h"

namespace posecast {

enum class StreamTransport : uint8_t { kGrpc, kWebSocket };

// Returns the transports under the names that `--transport` takes.
inline std::map<std::string, StreamTransport> StreamTransports() {
  return {{"grpc", StreamTransport::kGrpc}, {"websocket", StreamTransport::kWebSocket}};
}

// Returns the name that `--transport` takes for the transport.
inline std::string NameOf(StreamTransport transport) {
  for (const auto& [name, named] : StreamTransports()) {
    if (named == transport) return name;
  }
  return "";
}

// Returns the StreamOptions::transport of a client.
inline Connector ConnectorOf(StreamTransport transport) {
  return transport == StreamTransport::kWebSocket ? ConnectWebSocket : ConnectGrpc;
}

// Makes a server serve the transport too, on any free port of loopback.
inline void ServeOnLoopback(StreamTransport transport, ServerOptions& options) {
  if (transport == StreamTransport::kWebSocket) options.websocket = Address();
}

// Returns the address at which the server takes streams of the transport.
inline std::string StreamAddressOf(const Server& server, StreamTransport transport) {
  return transport == StreamTransport::kWebSocket ? server.websocket_address() : server.address();
}

}  // namespace posecast
