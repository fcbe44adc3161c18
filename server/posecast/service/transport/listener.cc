#include "posecast/service/transport/listener.h"

#include <fcntl.h>

#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <fmt/core.h>

#include "posecast/base/assert.h"
#include "posecast/base/status_macros.h"

namespace posecast {

absl::Status BindEach(const Address& address, absl::FunctionRef<void(const boost::asio::ip::address&)> bind) {
  using Resolver = boost::asio::ip::tcp::resolver;
  const std::string name = address.ToString();
  boost::system::error_code error;
  bool has_bound = false;
  const auto try_bind = [&](const boost::asio::ip::address& host) {
    try {
      bind(host);
      has_bound = true;
      error.clear();
    } catch (const boost::system::system_error& failure) {
      error = failure.code();
    }
  };
  boost::asio::io_context context;
  for (const auto& entry : Resolver(context).resolve(address.host, "0", Resolver::flags(), error)) {
    const boost::asio::ip::address host = entry.endpoint().address();
    // For all interfaces, one IPv6 socket takes IPv4 too. A machine without IPv6 falls back on IPv4.
    try_bind(host.is_unspecified() ? boost::asio::ip::address_v6::any() : host);
    if (error && host.is_unspecified()) try_bind(boost::asio::ip::address_v4::any());
    if (error == boost::asio::error::address_in_use && !has_bound)
      return absl::UnavailableError(fmt::format("cannot listen on {}; is another server using that port?", name));
  }
  if (has_bound) return absl::OkStatus();
  return absl::UnavailableError(fmt::format("cannot listen on {}: {}", name, error.message()));
}

absl::StatusOr<std::unique_ptr<Listener>> Listener::Open(const Address& address) {
  auto listener = std::make_unique<Listener>();
  listener->address_ = address;
  POSECAST_TRY(BindEach(address, [&](const boost::asio::ip::address& host) { listener->Bind(host); }));
  return listener;
}

void Listener::Bind(const boost::asio::ip::address& host) {
  const boost::asio::ip::tcp::endpoint endpoint(host, static_cast<uint16_t>(address_.port));
  Acceptor acceptor(context_, endpoint.protocol());
  fcntl(acceptor.native_handle(), F_SETFD, FD_CLOEXEC);
  acceptor.set_option(Acceptor::reuse_address(true));
  if (host.is_v6()) acceptor.set_option(boost::asio::ip::v6_only(false));
  acceptor.bind(endpoint);
  acceptor.listen();
  address_.port = acceptor.local_endpoint().port();
  acceptors_.push_back(std::move(acceptor));
}

void Listener::Post(std::function<void()> task) { boost::asio::post(context_, std::move(task)); }

void Listener::Stop() {
  context_.stop();
  if (thread_.joinable()) thread_.join();
  acceptors_.clear();
}

void Listener::Start(Handlers handlers) {
  POSECAST_ASSERT(!thread_.joinable());
  handlers_ = std::move(handlers);
  for (Acceptor& acceptor : acceptors_) Accept(acceptor);
  thread_ = std::thread([this] { context_.run(); });
}

void Listener::Accept(Acceptor& acceptor) {
  if (!handlers_.has_room()) return AcceptLater(acceptor);
  acceptor.async_accept([this, &acceptor](const boost::system::error_code& error, Socket socket) {
    // An error may be temporary, such as when the process has run out of files.
    if (error) return AcceptLater(acceptor);
    fcntl(socket.native_handle(), F_SETFD, FD_CLOEXEC);
    handlers_.on_accept(std::move(socket));
    Accept(acceptor);
  });
}

void Listener::AcceptLater(Acceptor& acceptor) {
  const auto pause = std::make_shared<boost::asio::steady_timer>(context_, std::chrono::milliseconds(10));
  pause->async_wait([this, &acceptor, pause](const boost::system::error_code& /*error*/) { Accept(acceptor); });
}

std::string PeerOf(const Listener::Socket& socket) {
  namespace ip = boost::asio::ip;
  boost::system::error_code ignored;
  const ip::tcp::endpoint peer = socket.remote_endpoint(ignored);
  ip::address host = peer.address();
  if (host.is_v6() && host.to_v6().is_v4_mapped()) host = ip::make_address_v4(ip::v4_mapped, host.to_v6());
  if (host.is_v4()) return fmt::format("ipv4:{}:{}", host.to_string(), peer.port());
  const std::string scope = host.to_v6().scope_id() != 0 ? fmt::format("%{}", host.to_v6().scope_id()) : "";
  return fmt::format("ipv6:[{}{}]:{}", ip::address_v6(host.to_v6().to_bytes()).to_string(), scope, peer.port());
}

}  // namespace posecast
