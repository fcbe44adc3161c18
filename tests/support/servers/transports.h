// Runs one test over each of the transports that a server has.
#pragma once

#include <string>

#include <gtest/gtest.h>

#include "posecast/client/stream.h"
#include "posecast/demo/stream_transport.h"

namespace posecast::test {

// These two are the last arguments of INSTANTIATE_TEST_SUITE_P.
inline auto EachTransport() {
  return testing::Values(StreamTransport::kGrpc, StreamTransport::kWebSocket, StreamTransport::kUdp);
}
inline std::string TransportName(const testing::TestParamInfo<StreamTransport>& info) { return NameOf(info.param); }

// Returns the options of a server that also serves `transport`.
inline ServerOptions Serving(StreamTransport transport, ServerOptions options) {
  ServeOnLoopback(transport, options);
  return options;
}

inline absl::StatusOr<Stream> SubscribeOver(StreamTransport transport, const Server& server, StreamOptions options) {
  options.transport = ConnectorOf(transport);
  return Subscribe(StreamAddressOf(server, transport), options);
}

}  // namespace posecast::test
