#include "posecast/service/udp/udp_socket.h"

#include <fcntl.h>
#include <sys/socket.h>

#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include <boost/asio/ip/v6_only.hpp>
#include <netinet/in.h>

namespace posecast {
namespace {

namespace ip = boost::asio::ip;

constexpr int kSocketBufferBytes = 8 << 20;  // The system may allow less.

// Room for the one control message that says which local address a datagram is for, or is to be from.
struct PacketInfo {
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(in6_pktinfo))> bytes{};
};

template <typename Info>
Info ReadControl(cmsghdr& header) {
  Info info{};
  std::memcpy(&info, CMSG_DATA(&header), sizeof(info));
  return info;
}

template <typename Info>
void WriteControl(int level, int type, const Info& info, msghdr& message) {
  auto* header = static_cast<cmsghdr*>(message.msg_control);
  *header = {CMSG_LEN(sizeof(info)), level, type};
  std::memcpy(CMSG_DATA(header), &info, sizeof(info));
  message.msg_controllen = CMSG_SPACE(sizeof(info));
}

}  // namespace

UdpSocket::UdpSocket(boost::asio::io_context& context, const ip::udp::endpoint& endpoint)
    : socket_(context, endpoint.protocol()) {
  const bool is_ipv6 = endpoint.address().is_v6();
  const int yes = 1;
  fcntl(socket_.native_handle(), F_SETFD, FD_CLOEXEC);
  setsockopt(socket_.native_handle(), is_ipv6 ? int{IPPROTO_IPV6} : int{IPPROTO_IP},
             is_ipv6 ? IPV6_RECVPKTINFO : IP_PKTINFO, &yes, sizeof(yes));
  if (is_ipv6) socket_.set_option(ip::v6_only(false));
  socket_.set_option(ip::udp::socket::receive_buffer_size(kSocketBufferBytes));
  socket_.set_option(ip::udp::socket::send_buffer_size(kSocketBufferBytes));
  socket_.bind(endpoint);
}

void UdpSocket::AwaitDatagram(std::function<void()> on_readable) {
  socket_.async_receive(boost::asio::mutable_buffer(), ip::udp::socket::message_peek,
                        [then = std::move(on_readable)](const boost::system::error_code& error, size_t /*size*/) {
                          if (error != boost::asio::error::operation_aborted) then();
                        });
}

std::optional<std::string_view> UdpSocket::Receive(std::span<char> buffer, UdpRoute& route) {
  iovec piece{buffer.data(), buffer.size()};
  PacketInfo control;
  msghdr message{route.peer.data(),   static_cast<socklen_t>(route.peer.capacity()), &piece, 1, control.bytes.data(),
                 control.bytes.size()};
  const ssize_t size = recvmsg(socket_.native_handle(), &message, MSG_DONTWAIT);
  if (size < 0) return std::nullopt;
  route.peer.resize(message.msg_namelen);
  cmsghdr* header = CMSG_FIRSTHDR(&message);
  if (header == nullptr) return std::string_view();
  if (header->cmsg_level == IPPROTO_IPV6) {
    route.local =
        ip::address_v6(std::bit_cast<ip::address_v6::bytes_type>(ReadControl<in6_pktinfo>(*header).ipi6_addr));
  } else {
    route.local = ip::address_v4(std::bit_cast<ip::address_v4::bytes_type>(ReadControl<in_pktinfo>(*header).ipi_addr));
  }
  return std::string_view(buffer.data(), size);
}

void UdpSocket::Send(std::string_view datagram, const UdpRoute& route) {
  ip::udp::endpoint peer = route.peer;
  iovec piece{const_cast<char*>(datagram.data()), datagram.size()};
  PacketInfo control;
  msghdr message{peer.data(), static_cast<socklen_t>(peer.size()), &piece, 1, control.bytes.data()};
  if (route.local.is_v6()) {
    const in6_pktinfo info{.ipi6_addr = std::bit_cast<in6_addr>(route.local.to_v6().to_bytes())};
    WriteControl(IPPROTO_IPV6, IPV6_PKTINFO, info, message);
  } else {
    const in_pktinfo info{.ipi_spec_dst = std::bit_cast<in_addr>(route.local.to_v4().to_bytes())};
    WriteControl(IPPROTO_IP, IP_PKTINFO, info, message);
  }
  sendmsg(socket_.native_handle(), &message, MSG_DONTWAIT);
}

}  // namespace posecast
