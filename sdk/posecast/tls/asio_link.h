// The part that the WebSocket link and the UDP link have in common: waiting for their sockets.
#pragma once

#include <chrono>
#include <deque>
#include <optional>
#include <string>
#include <utility>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>

#include "posecast/base/status_macros.h"
#include "posecast/client/link.h"

namespace posecast::internal {

// A link that has no thread. The handlers of its sockets all run within Receive().
class AsioLink : public Link {
 public:
  absl::StatusOr<std::optional<std::string>> Receive(double seconds) override {
    const auto deadline = Clock::now() + std::chrono::ceil<Clock::duration>(std::chrono::duration<double>(seconds));
    const auto has_news = [this] { return !received_.empty() || !status_.ok() || is_woken_; };
    while (!has_news() && (context_.poll_one() > 0 || context_.run_one_until(deadline) > 0)) {
    }
    is_woken_ = false;
    if (received_.empty()) {
      POSECAST_TRY(status_);
      return std::nullopt;
    }
    std::string message = std::move(received_.front());
    received_.pop_front();
    return message;
  }

  void Wake() final {
    boost::asio::post(context_, [this] { EndWait(); });
  }

 protected:
  using Clock = std::chrono::steady_clock;

  explicit AsioLink(std::string address) : address_(std::move(address)) {}

  const std::string& address() const { return address_; }
  boost::asio::io_context& context() { return context_; }

  // A handler calls one of these four to make Receive() return. Only the first failure counts.
  void Deliver(std::string message) { received_.push_back(std::move(message)); }
  void EndWait() { is_woken_ = true; }
  void Fail(const absl::Status& why) { status_.Update(why); }
  void Fail(const std::string& why) {
    Fail(absl::UnavailableError("the server at " + address_ + " is unavailable: " + why));
  }

 private:
  const std::string address_;
  std::deque<std::string> received_;
  absl::Status status_;
  bool is_woken_ = false;
  boost::asio::io_context context_{1};
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> work_{context_.get_executor()};
};

}  // namespace posecast::internal
