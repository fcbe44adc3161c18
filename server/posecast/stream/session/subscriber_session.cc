#include "posecast/stream/session/subscriber_session.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/messages/converters.h"
#include "posecast/messages/field_prefix.h"
#include "posecast/messages/interest_messages.h"
#include "posecast/v1/stream.pb.h"

namespace posecast {
namespace {

constexpr size_t kLargestAcknowledgement = 24;  // The most bytes of a request that only acknowledges.
// The limit on the characters that a viewer lists in an interest, or in order to resume.
constexpr size_t kMaxIdsPerViewer = 100'000;
// A client that has not read this many responses gets no answer to its pings.
constexpr size_t kMostUnsentForPong = 256;

}  // namespace

absl::Status SubscriberSession::Handle(const v1::SubscribeRequest& request, size_t size) {
  if (request.has_start() == has_started_)
    return absl::InvalidArgumentError("a stream's first message must have 'start', and no other may");
  POSECAST_TRY(Charge(request, size));
  if (request.has_start()) return Start(request);

  Update update{request.token(),
                {},
                wire::IfSet(request.has_acknowledge(), request.acknowledge()),
                wire::IfSet(request.has_link_bytes_per_second(), request.link_bytes_per_second())};
  if (!(request.link_bytes_per_second() >= 0))
    return absl::InvalidArgumentError("'link_bytes_per_second' must be 0 or more");
  if (request.has_interest()) {
    Interest interest = wire::Read(request.interest());
    if (interest.characters) POSECAST_TRY(CheckAndSort(*interest.characters));
    requested_interest_ = std::move(interest);
  }
  if (request.has_interest() || !update.token.empty()) update.interest = requested_interest_;
  if (update.interest || update.acknowledged_tick || update.link_rate) POSECAST_TRY(Apply(std::move(update)));

  const std::shared_ptr<MessageSink> transport = request.ping() != 0 ? transport_.lock() : nullptr;
  if (transport != nullptr && transport->unsent() < kMostUnsentForPong) {
    v1::SubscribeResponse pong;
    pong.set_pong(request.ping());
    transport->SendReply(pong.SerializeAsString());
  }
  return request.has_download() || request.acknowledge_chunks() != 0 ? HandleFiles(request) : absl::OkStatus();
}

absl::Status SubscriberSession::Charge(const v1::SubscribeRequest& request, size_t size) {
  // Each response may be acknowledged once free of charge, so that a high tick rate cannot use up the limit.
  if ((request.has_acknowledge() || request.acknowledge_chunks() != 0) && !request.has_interest() &&
      !request.has_download() && request.token().empty() && size < kLargestAcknowledgement &&
      free_acknowledgements_ < sent_) {
    ++free_acknowledgements_;
    return absl::OkStatus();
  }
  // Renewing the token applies the whole interest again, so it is charged for the interest's characters.
  const size_t ids =
      request.token().empty() || !requested_interest_.characters ? 0 : requested_interest_.characters->size();
  const size_t cost = 1 + (size + ids) / kBytesPerMessage;
  return ChargeMessages(static_cast<double>(cost));
}

absl::Status SubscriberSession::CheckAndSort(std::vector<CharacterId>& ids) {
  if (is_viewer() && ids.size() > kMaxIdsPerViewer)
    return RefuseList(fmt::format("a viewer's list has at most {} characters", kMaxIdsPerViewer));
  std::ranges::sort(ids);
  return absl::OkStatus();
}

absl::Status SubscriberSession::Start(const v1::SubscribeRequest& request) {
  POSECAST_ASSIGN(Subscription wanted, wire::Read(request.start()));
  if (wanted.resume) POSECAST_TRY(CheckAndSort(wanted.resume->characters));
  if (wanted.interest.characters) POSECAST_TRY(CheckAndSort(*wanted.interest.characters));
  requested_interest_ = wanted.interest;

  v1::SubscribeResponse welcome;
  welcome.mutable_welcome()->set_attempt(request.start().attempt());
  welcome.mutable_welcome()->set_udp_address(udp_address());
  welcome_ = welcome.SerializeAsString();
  POSECAST_TRY(Subscribe(request.start().world(), std::move(wanted)));
  has_started_ = true;
  return absl::OkStatus();
}

absl::Status SubscriberSession::HandleFiles(const v1::SubscribeRequest& request) {
  {
    const std::lock_guard lock(files_mutex_);
    POSECAST_TRY(files_.Acknowledge(request.acknowledge_chunks(), now()));
    if (!files_.Add(request.download()))
      return RefuseList(fmt::format("a download has at most {} files", FileSender::kMostFiles));
  }
  SendFiles();
  return absl::OkStatus();
}

void SubscriberSession::SendFiles() {
  // A transport that writes at once may call this again from within SendReply(). A chunk that such a call leaves unsent
  // goes out with the next acknowledgement, or the next poll.
  if (is_sending_files_.exchange(true)) return;
  {
    const std::lock_guard lock(files_mutex_);
    const std::shared_ptr<MessageSink> transport = files_.has_files() ? transport_.lock() : nullptr;
    const auto find = [this](DownloadId file) { return FindFile(file); };
    const auto charge = [this](size_t bytes) { return ChargeDownload(bytes); };
    // Chunks are queued only behind an empty queue, so that a frame waits there for one at most.
    for (v1::SubscribeResponse response;
         transport != nullptr && transport->unsent() == 0 && files_.Write(find, charge, now(), response);
         response.Clear()) {
      ++sent_;
      transport->SendReply(response.SerializeAsString());
    }
  }
  is_sending_files_ = false;
}

void SubscriberSession::Send(std::string frame) {
  const std::shared_ptr<MessageSink> transport = transport_.lock();
  if (transport == nullptr) return;
  ++sent_;
  std::string head = std::exchange(welcome_, {});
  wire::AppendFieldPrefix(v1::SubscribeResponse::kFrameFieldNumber, frame.size(), head);
  transport->SendFrame(std::move(head), std::move(frame));
}

void SubscriberSession::Close(absl::Status why) {
  if (const std::shared_ptr<MessageSink> transport = transport_.lock()) transport->EndStream(std::move(why));
}

size_t SubscriberSession::unsent() const {
  const std::shared_ptr<MessageSink> transport = transport_.lock();
  return transport != nullptr ? transport->unsent() : 0;
}

}  // namespace posecast
