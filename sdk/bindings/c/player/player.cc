// The functions of player.h, other than those that predict.

#include <cmath>

#include "player/handle.h"
#include "posecast/base/status_macros.h"
#include "posecast/c/viewer/options.h"

using posecast::c::Call;

namespace {

absl::StatusOr<posecast::Delivery> ReadDelivery(int32_t delivery) {
  static_assert(static_cast<int>(posecast::Delivery::kDatagrams) == POSECAST_DATAGRAMS);
  if (delivery == POSECAST_RELIABLE || delivery == POSECAST_DATAGRAMS) return static_cast<posecast::Delivery>(delivery);
  return absl::InvalidArgumentError("a delivery is POSECAST_RELIABLE or POSECAST_DATAGRAMS");
}

}  // namespace

const char* posecast_player_error() { return posecast::c::LastError(); }

posecast_code posecast_player_open(const char* world, const posecast_player_options* options,
                                   posecast_player** player) {
  return Call({world, player}, [&]() -> absl::Status {
    POSECAST_ASSIGN(const posecast_player_options given, posecast::c::ReadSized(options));
    POSECAST_ASSIGN(const auto axes, posecast::c::Axes::To(given.axes));
    const posecast::c::ViewerOptions shared{given.encoding, given.send_rate, given.name, given.interest,
                                            given.playback};
    POSECAST_ASSIGN(posecast::PlayerOptions read, Read(shared, axes.Inverse()));
    read.world = world;
    read.token = posecast::c::TextOf(given.token);
    POSECAST_ASSIGN(read.delivery, ReadDelivery(given.delivery));
    auto opened = std::make_unique<posecast_player>(read, axes);
    POSECAST_TRY(opened->own.status());
    *player = opened.release();
    return absl::OkStatus();
  });
}

void posecast_player_close(posecast_player* player) { delete player; }

posecast_code posecast_player_poll(posecast_player* player, int32_t* action) {
  static_assert(static_cast<int>(posecast::ConnectionAction::kConnect) == POSECAST_CONNECT &&
                static_cast<int>(posecast::ConnectionAction::kClose) == POSECAST_CLOSE);
  return Call({player, action}, [&] {
    *action = static_cast<int32_t>(player->own.Poll());
    return absl::OkStatus();
  });
}

posecast_code posecast_player_receive(posecast_player* player, const void* message, size_t size) {
  return Call({player, size > 0 ? message : ""}, [&] {
    player->own.Receive({static_cast<const char*>(message), size});
    return absl::OkStatus();
  });
}

posecast_code posecast_player_take_message(posecast_player* player, posecast_bytes* message) {
  return Call({player, message}, [&] {
    player->outgoing = player->own.TakeMessage().value_or("");
    *message = {player->outgoing.data(), player->outgoing.size()};
    return absl::OkStatus();
  });
}

posecast_code posecast_player_disconnected(posecast_player* player, const char* reason) {
  return Call({player}, [&] {
    const std::string text = posecast::c::TextOf(reason);
    player->own.Disconnected(absl::UnavailableError("the connection has closed" + (text.empty() ? "" : ": " + text)));
    return absl::OkStatus();
  });
}

posecast_code posecast_player_take_udp_offer(posecast_player* player, const char** address) {
  return Call({player, address}, [&] {
    player->udp_offer = player->own.TakeUdpOffer();
    *address = player->udp_offer ? player->udp_offer->c_str() : nullptr;
    return absl::OkStatus();
  });
}

posecast_code posecast_player_change_connection(posecast_player* player, int32_t delivery) {
  return Call({player}, [&]() -> absl::Status {
    POSECAST_ASSIGN(const posecast::Delivery read, ReadDelivery(delivery));
    player->own.ChangeConnection(read);
    return absl::OkStatus();
  });
}

posecast_code posecast_player_set_time(posecast_player* player, double seconds) {
  return Call({player}, [&] {
    if (!std::isfinite(seconds)) return absl::InvalidArgumentError("the time must be finite");
    player->own.SetTime(seconds);
    return absl::OkStatus();
  });
}

posecast_code posecast_player_skip_to_tick(posecast_player* player, uint64_t tick, const posecast_scene** scene) {
  return Call({player, scene}, [&] {
    const posecast::Scene* newest = player->own.SkipToTick(tick);
    *scene = newest != nullptr ? player->Show(*newest) : nullptr;
    return absl::OkStatus();
  });
}

POSECAST_DEFINE_VIEWER_CALLS(player)
