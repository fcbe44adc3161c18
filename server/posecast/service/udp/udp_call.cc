#include "posecast/service/udp/udp_call.h"

#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <fmt/core.h>

#include "posecast/host/seconds.h"
#include "posecast/messages/call_metadata.h"
#include "posecast/messages/stream_messages.h"

namespace posecast {
namespace {

// A client is cut off if it sends more datagrams a second than this. An honest one sends about one for each frame.
constexpr double kMostDatagramsPerSecond = 5000;
// A player that runs is never silent for more than 2 s, since it pings a quiet stream.
constexpr double kLongestUdpSilence = 15;

}  // namespace

UdpCall::UdpCall(Host& host, AdmissionControl& admission_control, const std::string& peer,
                 std::unique_ptr<internal::DtlsConnection> dtls, boost::asio::io_context& context,
                 std::function<void()> on_finished)
    : metrics_(host.context().metrics),
      context_(context),
      dtls_(std::move(dtls)),
      on_finished_(std::move(on_finished)),
      call_(host, admission_control, "udp:" + peer, std::make_shared<Connection>()),
      datagrams_(kMostDatagramsPerSecond),
      timer_(context),
      accepted_at_(Broadcast::SteadyClock()),
      heard_at_(accepted_at_) {}

void UdpCall::Receive(std::string_view datagram) {
  dtls_->Receive(datagram, [this](std::string_view plain) { OnDatagram(plain); });
  was_opened_ |= dtls_->is_open();
  Flush();
}

void UdpCall::OnDatagram(std::string_view datagram) {
  heard_at_ = Broadcast::SteadyClock();
  if (!datagrams_.TryAcquire(1, heard_at_)) {
    metrics_.CountRefusal(Limit::kConnections);
    return dtls_->Close();
  }
  const auto handle = [this](std::string_view request) {
    if (has_ended()) return;
    const absl::Status status = call_.Receive(request, weak_from_this());
    was_admitted_ |= status.ok();
    if (!status.ok()) EndStream(status);
  };
  if (responder_.Receive(datagram, heard_at_, handle).ok() || has_ended()) return;
  EndStream(metrics_.Refuse(
      Limit::kRequestSize,
      fmt::format("a viewer's message has at most {} bytes, as has any over UDP", wire::kLargestViewerMessage)));
}

void UdpCall::EndStream(absl::Status why) {
  Response last{{}, wire::WriteEnding(why)};
  Queue(std::move(last), std::move(why));
}

size_t UdpCall::unsent() const {
  const std::lock_guard lock(mutex_);
  return queue_.size();
}

bool UdpCall::has_ended() const {
  const std::lock_guard lock(mutex_);
  return ending_.has_value();
}

void UdpCall::Queue(Response response, std::optional<absl::Status> ending) {
  const std::lock_guard lock(mutex_);
  if (ending_) return;
  ending_ = std::move(ending);
  queue_.push_back(std::move(response));
  if (std::exchange(is_flush_posted_, true)) return;
  boost::asio::post(context_, [self = shared_from_this()] {
    {
      const std::lock_guard posted_lock(self->mutex_);
      self->is_flush_posted_ = false;
    }
    self->Flush();
  });
}

std::optional<std::string> UdpCall::TakeResponse() {
  if (unsent() == 0 && call_.session() != nullptr) call_.session()->SendFiles();
  std::unique_lock lock(mutex_);
  if (queue_.empty()) return std::nullopt;
  Response response = std::move(queue_.front());
  queue_.pop_front();
  lock.unlock();
  return std::move(response.head) + response.body;
}

void UdpCall::Flush() {
  if (!on_finished_) return;
  const double now = Broadcast::SteadyClock();
  while (const std::optional<std::string> datagram = responder_.TakeDatagram(now, [this] { return TakeResponse(); }))
    dtls_->Send(*datagram);
  if (!dtls_->status().ok() || (has_ended() && unsent() == 0 && responder_.is_flushed())) return Finish();

  // A timer that fires early does no harm, so it is moved only to an earlier time.
  const std::optional<double> due_at = responder_.due_at();
  if (!due_at || (timer_at_ && *timer_at_ <= *due_at)) return;
  timer_at_ = due_at;
  timer_.expires_after(FromSeconds(std::max(*due_at - now, 0.001)));
  timer_.async_wait([self = shared_from_this()](const boost::system::error_code& error) {
    if (error) return;
    self->timer_at_.reset();
    self->Flush();
  });
}

void UdpCall::Poll() {
  const double now = Broadcast::SteadyClock();
  if (!dtls_->is_open()) dtls_->Poll();
  if (!cut_at_ && has_ended()) {
    cut_at_ = now + OpenCall::kDrainSeconds;
    call_.Leave();
  }
  if (call_.session() != nullptr) call_.session()->Poll();
  const bool is_overdue = !was_admitted_ && now >= accepted_at_ + OpenCall::kRequestTimeoutSeconds;
  if (is_overdue) EndStream(OpenCall::RequestTimeoutError());
  if (is_overdue || now >= heard_at_ + kLongestUdpSilence || (cut_at_ && now >= *cut_at_) || !dtls_->status().ok())
    Finish();
}

void UdpCall::Finish() {
  if (!on_finished_) return;
  const std::shared_ptr<UdpCall> self = shared_from_this();
  std::unique_lock lock(mutex_);
  const absl::StatusCode code = ending_.emplace(ending_.value_or(absl::CancelledError())).code();
  queue_.clear();
  lock.unlock();

  dtls_->Close();
  timer_.cancel();
  if (was_opened_) call_.Count(code);
  call_.Close();
  std::exchange(on_finished_, nullptr)();
}

}  // namespace posecast
