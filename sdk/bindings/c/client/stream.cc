// The posecast_stream functions of client.h, which play a server's stream over gRPC.

#include "posecast/client/stream.h"

#include "client/credentials.h"
#include "posecast/c/viewer/options.h"
#include "posecast/c/viewer/prediction_calls.h"
#include "posecast/c/viewer/viewer.h"

using posecast::c::Call;

struct posecast_stream final : posecast::c::Viewer {  // NOLINT(readability-identifier-naming)
  posecast_stream(posecast::Stream opened, const posecast::c::Axes& axes) : Viewer(axes), own(std::move(opened)) {}

  posecast::Player& player() override { return own.player(); }

  posecast::Stream own;

 private:
  const posecast::Scene& OnAdvance(double seconds) override { return own.Advance(seconds); }
  void OnSetInterest(const posecast::Interest& interest) override { own.SetInterest(interest); }
  absl::Status OnSetToken(const std::string& token) override { return own.SetToken(token); }
  void OnReconnect() override { own.Reconnect(); }
};

posecast_code posecast_stream_open(const char* address, const char* world, const posecast_stream_options* options,
                                   posecast_stream** stream) {
  return Call({address, world, stream}, [&]() -> absl::Status {
    POSECAST_ASSIGN(const posecast_stream_options given, posecast::c::ReadSized(options));
    POSECAST_ASSIGN(const auto axes, posecast::c::Axes::To(given.axes));
    const posecast::c::ViewerOptions shared{given.encoding, given.send_rate, given.name, given.interest,
                                            given.playback};
    POSECAST_ASSIGN(const posecast::PlayerOptions read, Read(shared, axes.Inverse()));
    POSECAST_ASSIGN(const posecast::Credentials credentials, posecast::c::Read(given.credentials));
    POSECAST_ASSIGN(
        posecast::Stream opened,
        posecast::Subscribe(address, {world, read.interest, read.encoding, read.send_rate, read.name, read.playback,
                                      read.reconnect_seconds, posecast::c::TextOf(given.clip_cache), credentials}));
    *stream = new posecast_stream(std::move(opened), axes);
    return absl::OkStatus();
  });
}

void posecast_stream_close(posecast_stream* stream) { delete stream; }

posecast_code posecast_stream_wait(posecast_stream* stream, uint64_t tick, double timeout_seconds,
                                   const posecast_scene** scene) {
  return Call({stream, scene}, [&]() -> absl::Status {
    POSECAST_TRY(posecast::c::CheckSeconds(timeout_seconds));
    POSECAST_ASSIGN(const posecast::Scene* newest, stream->own.WaitForTick(tick, timeout_seconds));
    *scene = stream->Show(*newest);
    return absl::OkStatus();
  });
}

POSECAST_DEFINE_VIEWER_CALLS(stream)
POSECAST_DEFINE_PREDICTION_CALLS(stream)
