#include "posecast/service/transport/listener.h"

#include <fcntl.h>

#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <fmt/core.h>

#include "posecast/base/assert.h"

namespace posecast {

absl::StatusOr<std::unique_ptr<Listener>> Listener::Open(Address address) {
  using Resolver = boost::asio::ip::tcp::resolver;
  auto listener = std::make_unique<Listener>();
  listener->address_ = std::move(address);
  const std::string name = listener->address_.ToString();
  boost::system::error_code error;
  for (const auto& entry :
       Resolver(listener->context_).resolve(listener->address_.host, "0", Resolver::flags(), error)) {
    const boost::asio::ip::address host = entry.endpoint().address();
    // For all interfaces, one IPv6 socket takes IPv4 connections too. A machine without IPv6 falls back on IPv4.
    error = listener->Bind(host.is_unspecified() ? boost::asio::ip::address_v6::any() : host);
    if (error && host.is_unspecified()) error = listener->Bind(boost::asio::ip::address_v4::any());
    if (error == boost::asio::error::address_in_use && listener->acceptors_.empty())
      return absl::UnavailableError(fmt::format("cannot listen on {}; is another server using that port?", name));
  }
  if (!listener->acceptors_.empty()) return listener;
  return absl::UnavailableError(fmt::format("cannot listen on {}: {}", name, error.message()));
}

boost::system::error_code Listener::Bind(const boost::asio::ip::address& host) {
  try {
    const boost::asio::ip::tcp::endpoint endpoint(host, static_cast<uint16_t>(address_.port));
    Acceptor acceptor(context_, endpoint.protocol());
    fcntl(acceptor.native_handle(), F_SETFD, FD_CLOEXEC);
    acceptor.set_option(Acceptor::reuse_address(true));
    if (host.is_v6()) acceptor.set_option(boost::asio::ip::v6_only(false));
    acceptor.bind(endpoint);
    acceptor.listen();
    address_.port = acceptor.local_endpoint().port();
    acceptors_.push_back(std::move(acceptor));
    return {};
  } catch (const boost::system::system_error& error) {
    return error.code();
  }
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
