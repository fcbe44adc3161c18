// A subscriber's session on a server, whichever transport carries it.
#pragma once

#include <atomic>
#include <limits>
#include <memory>
#include <optional>
#include <string>

#include <absl/functional/function_ref.h>

#include "posecast/host/host.h"
#include "posecast/host/quota_lease.h"
#include "posecast/service/admission/admission.h"
#include "posecast/stream/session/subscriber_session.h"

namespace posecast {

// Holds a stream to its token and to the server's limits, and posts its requests to its world's thread. The transport
// calls Receive() and Leave() one at a time.
class ServedSession final : public SubscriberSession {
 public:
  ServedSession(std::weak_ptr<MessageSink> transport, Host& host, AdmissionControl& admission_control,
                Admission admission);

  // Handles a message of `size` bytes. `parse` reads it, and is called only if that size is within the limits. The
  // transport must end the stream if this fails.
  absl::Status Receive(size_t size, absl::FunctionRef<absl::Status(v1::SubscribeRequest& request)> parse);
  // Unsubscribes, which ends the stream with the status `why` after the frames already sent. It also releases the
  // stream's share of the limits.
  void Leave(const absl::Status& why);
  // Ends the stream if its token has expired, and otherwise resumes a download that the rate limit has paused. Any
  // thread may call this, and should several times a second.
  void Poll();

  using SubscriberSession::has_started;
  // Returns the thread that hands the world's frames to the network. The stream must have started.
  TaskThread& sender() { return hosted_->sender(); }

 private:
  bool is_viewer() const override { return admission_.is_viewer(); }
  absl::Status ChargeMessages(double messages) override;
  bool ChargeDownload(size_t bytes) override;
  absl::StatusOr<std::shared_ptr<const std::string>> FindFile(DownloadId file) override;
  absl::Status RefuseList(const std::string& why) override;
  std::string udp_address() const override;
  double now() const override { return Broadcast::SteadyClock(); }
  absl::Status Subscribe(const std::string& world, Subscription subscription) override;
  absl::Status Apply(Update update) override;

  std::shared_ptr<ServedSession> self() { return std::static_pointer_cast<ServedSession>(shared_from_this()); }
  // Fails if a message of `size` bytes is too large. Otherwise charges its whole KiB to the rate limit.
  absl::Status ChargeSize(size_t size);
  // Counts this stream against the caller's limit and the server's, and fails if either is reached.
  absl::Status ReserveStream();
  // Returns the details of the current token that the broadcast needs.
  Ticket MakeTicket() const;
  // Replaces the stream's token by a newer one of the same role and subject.
  absl::Status Renew(const std::string& token);

  Host& host_;
  AdmissionControl& admission_control_;
  // The claims of the newest token. For a relayed stream, it is the game server's.
  std::shared_ptr<const Grant> token_;
  Admission admission_;      // What the subscriber itself may do.
  bool is_relayed_ = false;  // Whether a game server relays the stream.
  // The quota that downloads are charged to, or null for a trusted subscriber. It is set before any download begins.
  std::shared_ptr<CallerQuota> download_quota_;
  std::atomic<double> expires_at_ = std::numeric_limits<double>::infinity();  // In seconds since 1970.
  std::optional<QuotaLease> server_stream_lease_;
  std::optional<QuotaLease> caller_stream_lease_;
  std::shared_ptr<HostedWorld> hosted_;  // Null until the stream has started.
  std::string world_name_;
  RateLimiter message_limiter_;  // A viewer is charged to its CallerQuota instead.
};

}  // namespace posecast
