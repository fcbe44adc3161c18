#include "posecast/client/tick_stream.h"

#include <condition_variable>
#include <mutex>
#include <thread>

#include "posecast/base/status_macros.h"
#include "posecast/client/channel.h"
#include "posecast/messages/converters.h"
#include "posecast/v1/control.grpc.pb.h"

namespace posecast {

// Owns the thread that reads the reports, and holds them until they are taken. `mutex_` guards all that both threads
// use.
class TickStream::Reader {
 public:
  Reader(std::string address, const std::string& world, const TickStreamOptions& options)
      : address_(std::move(address)), credentials_(options.credentials) {
    request_.set_events_only(options.events_only);
    request_.set_world(world);
    thread_ = std::thread([this] { Run(); });
  }

  ~Reader() {
    std::unique_lock lock(mutex_);
    is_stopping_ = true;
    if (call_ != nullptr) call_->TryCancel();
    changed_.notify_all();
    lock.unlock();
    thread_.join();
  }

  // Waits for the first response, which says where the stream starts.
  absl::Status WaitForStart() {
    std::unique_lock lock(mutex_);
    if (changed_.wait_for(lock, internal::kCallTimeout, [this] { return request_.has_after() || !status_.ok(); }))
      return request_.has_after() ? absl::OkStatus() : status_;
    return absl::DeadlineExceededError("no answer came from " + address_ + " in time");
  }

  absl::StatusOr<std::vector<TickReport>> Take(double wait_seconds) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, std::chrono::duration<double>(wait_seconds),
                      [this] { return !reports_.empty() || !status_.ok(); });
    if (reports_.empty() && !status_.ok()) return status_;
    changed_.notify_all();
    return std::exchange(reports_, {});
  }

  void SetToken(std::string token) {
    const std::lock_guard lock(mutex_);
    credentials_.token = std::move(token);
    has_new_token_ = true;
  }

 private:
  using Clock = std::chrono::steady_clock;

  static constexpr size_t kMaxQueuedReports = 1024;
  static constexpr std::chrono::seconds kReconnectTimeout{60};
  static constexpr std::chrono::milliseconds kReconnectPause{200};

  // The thread's main loop. It calls Follow() and reconnects after each failure, until the stream ends permanently.
  void Run() {
    Clock::time_point give_up_at;
    while (true) {
      const absl::Status why = Follow();
      std::unique_lock lock(mutex_);
      if (absl::IsUnauthenticated(why) && has_new_token_) continue;
      // A quiet world may have sent nothing for long, so the wait counts from when the call broke.
      if (std::exchange(has_had_response_, false)) give_up_at = Clock::now() + kReconnectTimeout;
      if (absl::IsUnavailable(why) && request_.has_after() && Clock::now() < give_up_at &&
          !changed_.wait_for(lock, kReconnectPause, [this] { return is_stopping_; }))
        continue;
      status_ = why.ok() ? absl::UnavailableError("the server ended the stream") : why;
      return changed_.notify_all();
    }
  }

  // Makes one FollowTicks call, from the last cursor, and returns why it ended.
  absl::Status Follow() {
    std::unique_lock lock(mutex_);
    POSECAST_ASSIGN(const std::shared_ptr<grpc::Channel> channel, internal::OpenChannel(address_, credentials_));
    const auto stub = v1::ControlService::NewStub(channel);
    grpc::ClientContext context;
    if (is_stopping_) return absl::CancelledError();
    has_new_token_ = false;
    POSECAST_ASSIGN(const internal::Headers headers, internal::Headers::Of(request_.world(), address_, credentials_));
    headers.AddTo(context);
    call_ = &context;
    lock.unlock();
    const auto reader = stub->FollowTicks(&context, request_);
    for (v1::FollowTicksResponse response; reader->Read(&response); lock.unlock()) {
      TickReport report = wire::Read(response.report());
      lock.lock();
      changed_.wait(lock, [this] { return reports_.size() < kMaxQueuedReports || is_stopping_; });
      if (response.has_report()) reports_.push_back(std::move(report));
      *request_.mutable_after() = response.cursor();
      has_had_response_ = true;
      changed_.notify_all();
    }
    const grpc::Status status = reader->Finish();
    lock.lock();
    call_ = nullptr;
    return internal::FromGrpc(status, address_);
  }

  const std::string address_;
  std::mutex mutex_;
  std::condition_variable changed_;      // Signalled when the queue or the status changes, and on stopping.
  v1::FollowTicksRequest request_;       // Its `after` is the cursor to resume from.
  grpc::ClientContext* call_ = nullptr;  // The call in progress, so that the destructor can cancel it.
  std::vector<TickReport> reports_;
  Credentials credentials_;
  bool has_new_token_ = false;     // Whether SetToken() was called since the current call began.
  bool has_had_response_ = false;  // Whether the current call has had a response.
  absl::Status status_;            // Why the stream ended, or OK while it runs.
  bool is_stopping_ = false;
  std::thread thread_;
};

absl::StatusOr<TickStream> TickStream::Open(const std::string& address, const std::string& world,
                                            const TickStreamOptions& options) {
  auto reader = std::make_unique<Reader>(address, world, options);
  POSECAST_TRY(reader->WaitForStart());
  return TickStream(std::move(reader));
}

TickStream::TickStream(std::unique_ptr<Reader> reader) : reader_(std::move(reader)) {}
TickStream::TickStream(TickStream&& other) noexcept = default;
TickStream& TickStream::operator=(TickStream&& other) noexcept = default;
TickStream::~TickStream() = default;

absl::StatusOr<std::vector<TickReport>> TickStream::Take(double wait_seconds) { return reader_->Take(wait_seconds); }

void TickStream::SetToken(std::string token) { reader_->SetToken(std::move(token)); }

}  // namespace posecast
