#include "posecast/client/internal/receiver.h"

#include <algorithm>
#include <random>
#include <utility>

#include "posecast/base/status_macros.h"
#include "posecast/client/channel.h"
#include "posecast/playback/clip_cache.h"
#include "posecast/pose/recipe.h"

namespace posecast::internal {
namespace {

using Seconds = std::chrono::duration<double>;

// The wait before reconnecting starts at kFirstBackoff, and doubles after each failure up to kLongestBackoff.
constexpr Seconds kFirstBackoff{0.05};
constexpr Seconds kLongestBackoff{2};
// Frames are acknowledged as soon as they are decoded, so that a hitch in the caller drops none. That stops once this
// many seconds of frames are queued.
constexpr double kMostWaitingSeconds = 1;
constexpr size_t kMostDownloadBytes = size_t{1} << 31;  // The limit on the total size of one Download.

}  // namespace

Receiver::Receiver(std::string address, StreamOptions options)
    : address_(std::move(address)),
      on_frame_(options.on_frame),
      options_(std::move(options)),
      thread_([this] { Run(); }) {}

Receiver::~Receiver() {
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
    if (call_ != nullptr) call_->Cancel();
    for (grpc::ClientContext* download : downloads_) download->TryCancel();
  }
  changed_.notify_all();
  thread_.join();
}

void Receiver::Run() {
  const auto download = [this](std::span<const uint64_t> ids) -> absl::StatusOr<std::vector<std::string>> {
    POSECAST_ASSIGN(std::vector<std::string> files, Download({}, ids));
    const std::lock_guard lock(mutex_);
    for (const std::string& file : files) statistics_.clip_bytes += file.size();
    return files;
  };
  const ClipSource clips = Cached(download, options_.clip_cache);
  std::minstd_rand random(std::random_device{}());
  Deadline give_up_at;
  Seconds backoff = kFirstBackoff;
  while (true) {
    const absl::Status why = RunCall(clips);
    std::unique_lock lock(mutex_);
    const bool was_connected = std::exchange(statistics_.is_connected, false);
    if (was_connected) {
      give_up_at = Clock::now() + Seconds(options_.reconnect_seconds);
      backoff = kFirstBackoff;
    }
    // A server that has just started again may not have been given its world yet. Any other error, such as a recipe
    // version that is too old, would only recur.
    const bool is_transient = absl::IsUnavailable(why) || (absl::IsNotFound(why) && !was_connected);
    // The jitter keeps clients that lost the same server from all reconnecting at once.
    const Deadline next = Clock::now() + backoff * std::uniform_real_distribution(0.5, 1.0)(random);
    if (!resume_ || !is_transient || next > give_up_at ||
        changed_.wait_until(lock, next, [this] { return is_stopping_; })) {
      status_ = why;
      return changed_.notify_all();
    }
    backoff = std::min(2 * backoff, kLongestBackoff);
  }
}

absl::Status Receiver::RunCall(const ClipSource& clips) {
  // Each call gets a new channel, since an old one would wait out a longer backoff of its own.
  std::unique_lock lock(mutex_);
  const Credentials credentials = options_.credentials;
  lock.unlock();
  POSECAST_ASSIGN(const std::shared_ptr<grpc::Channel> channel, OpenChannel(address_, credentials));
  const std::shared_ptr<Stub> stub = v1::StreamService::NewStub(channel);
  lock.lock();
  if (is_stopping_) return absl::CancelledError();
  POSECAST_ASSIGN(const Headers headers, Headers::Of(options_.world, address_, options_.credentials));
  const auto call = std::make_shared<StreamCall>(
      *stub, headers, options_.world,
      Subscription{options_.interest, options_.encoding, options_.send_rate, options_.name, resume_, kRecipeVersion});
  // The previous call is kept until this function returns, since its destructor blocks and must not hold the lock.
  const auto last = std::pair(std::exchange(stub_, stub), std::exchange(call_, call));
  lock.unlock();

  FrameDecoder decoder(clips);
  while (const std::optional<StreamCall::Arrival> arrival = call->Next()) {
    absl::StatusOr<Frame> frame = decoder.Decode(arrival->response.frame());
    if (!frame.ok()) {
      call->Cancel();
      return frame.status();
    }
    const uint64_t tick = frame->tick;
    if (on_frame_) on_frame_(*frame);
    if (Enqueue(*std::move(frame), *arrival)) call->Acknowledge(tick);
  }
  return call->status().ok() ? absl::UnavailableError("the server ended the stream")
                             : FromGrpc(call->status(), address_);
}

bool Receiver::Enqueue(Frame frame, const StreamCall::Arrival& arrival) {
  Resume resume = frame.ToResume();
  const size_t bytes = arrival.response.ByteSizeLong();
  const auto poses = std::ranges::count(frame.characters, frame.tick, &CharacterFrame::tick);

  const std::lock_guard lock(mutex_);
  if (!std::exchange(statistics_.is_connected, true) && resume_) ++statistics_.reconnections;
  if (resume_ && resume_->world_id == frame.world_id && frame.tick > resume_->tick)
    statistics_.dropped_frames += (frame.tick - resume_->tick - 1) / frame.interval;
  ++statistics_.frames;
  statistics_.bytes += bytes;
  statistics_.poses += poses;
  statistics_.events += frame.events.size();
  resume_ = std::move(resume);
  const double spacing = frame.interval / frame.tick_rate;
  frames_.push_back({std::move(frame), arrival.time});
  changed_.notify_all();
  return static_cast<double>(frames_.size()) * spacing <= kMostWaitingSeconds;
}

std::vector<Receiver::Received> Receiver::Take() {
  std::unique_lock lock(mutex_);
  std::vector<Received> frames = std::exchange(frames_, {});
  // While the stream is connected, the last frame came from the present call.
  const std::shared_ptr<StreamCall> call = statistics_.is_connected ? call_ : nullptr;
  lock.unlock();
  if (!frames.empty() && call != nullptr) call->Acknowledge(frames.back().frame.tick);
  if (call != nullptr) call->SendWaitingInterest();
  return frames;
}

absl::Status Receiver::WaitForFrame(Deadline deadline) {
  std::unique_lock lock(mutex_);
  for (; !changed_.wait_until(lock, deadline, [this] { return !frames_.empty() || !status_.ok(); });
       deadline += kLongestBackoff) {
    if (downloads_.empty()) return absl::DeadlineExceededError("no frame came from " + address_ + " in time");
  }
  return frames_.empty() ? status_ : absl::OkStatus();
}

void Receiver::SetInterest(const Interest& interest) {
  std::unique_lock lock(mutex_);
  options_.interest = interest;
  const std::shared_ptr<StreamCall> call = call_;
  lock.unlock();
  if (call != nullptr) call->SetInterest(interest);
}

absl::Status Receiver::SetToken(const std::string& token) {
  std::unique_lock lock(mutex_);
  Credentials renewed = options_.credentials;
  renewed.token = token;
  POSECAST_ASSIGN(const Headers headers, Headers::Of("", address_, renewed));
  options_.credentials.token = token;
  const std::shared_ptr<StreamCall> call = call_;
  lock.unlock();
  if (call != nullptr) call->SetToken(headers.token());
  return absl::OkStatus();
}

void Receiver::Reconnect() {
  const std::lock_guard lock(mutex_);
  if (call_ != nullptr) call_->Cancel();
}

absl::StatusOr<std::vector<std::string>> Receiver::Download(std::span<const uint64_t> meshes,
                                                            std::span<const uint64_t> clips) {
  grpc::ClientContext context;
  std::unique_lock lock(mutex_);
  if (is_stopping_) return absl::CancelledError();
  POSECAST_ASSIGN(const Headers headers, Headers::Of(options_.world, address_, options_.credentials));
  headers.AddTo(context);
  const std::shared_ptr<Stub> stub = stub_;
  downloads_.insert(&context);
  lock.unlock();

  v1::DownloadRequest request;
  request.mutable_meshes()->Add(meshes.begin(), meshes.end());
  request.mutable_clips()->Add(clips.begin(), clips.end());
  const size_t wanted = meshes.size() + clips.size();
  const auto reader = stub->Download(&context, request);
  std::vector<std::string> files(1);
  size_t bytes = 0;
  for (v1::DownloadResponse response; reader->Read(&response);) {
    bytes += response.chunk().size();
    if (bytes > kMostDownloadBytes || files.size() > wanted) context.TryCancel();
    files.back() += response.chunk();
    if (response.is_last()) files.emplace_back();
  }
  const grpc::Status status = reader->Finish();

  lock.lock();
  downloads_.erase(&context);
  files.pop_back();
  if (bytes > kMostDownloadBytes || files.size() > wanted)
    return absl::DataLossError("the server sent more than was asked for");
  POSECAST_TRY(FromGrpc(status, address_));
  if (files.size() != wanted) return absl::DataLossError("the server did not send each file that was asked for");
  return files;
}

absl::Status Receiver::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

StreamStatistics Receiver::statistics() const {
  const std::lock_guard lock(mutex_);
  return statistics_;
}

}  // namespace posecast::internal
