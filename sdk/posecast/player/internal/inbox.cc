#include "posecast/player/internal/inbox.h"

#include <algorithm>
#include <utility>

#include "posecast/v1/stream.pb.h"

namespace posecast::internal {

absl::Status Inbox::AddResponse(std::string_view message) {
  auto response = std::make_shared<v1::SubscribeResponse>();
  if (message.size() > INT32_MAX || !response->ParseFromArray(message.data(), static_cast<int>(message.size())))
    return absl::DataLossError("this is not a message of a Posecast stream");
  items_.push_back({std::move(response), {}, message.size()});
  return absl::OkStatus();
}

void Inbox::AddSlice(std::string slice) {
  const size_t size = slice.size();
  items_.push_back({nullptr, std::move(slice), size});
}

std::optional<Inbox::Item> Inbox::Take(bool only_files) {
  const auto found = std::ranges::find_if(items_, [only_files](const Item& item) {
    return !only_files || (item.response != nullptr && !item.response->chunks().empty());
  });
  if (found == items_.end()) return std::nullopt;
  Item item = std::move(*found);
  items_.erase(found);
  return item;
}

}  // namespace posecast::internal
