#include "posecast/diagnostics/source.h"

#include <utility>

#include <fmt/core.h>

namespace posecast {

Source::Source(std::string file, int line, int column)
    : file_(std::make_shared<const std::string>(std::move(file))), line_(line), column_(column) {}

Source::Source(std::shared_ptr<const std::string> file, int line, int column, Parts parts)
    : file_(std::move(file)),
      line_(line),
      column_(column),
      parts_(parts.empty() ? nullptr : std::make_shared<const Parts>(std::move(parts))) {}

Source Source::operator[](std::string_view key) const {
  if (parts_ != nullptr) {
    if (const auto part = parts_->find(key); part != parts_->end()) return part->second;
  }
  return Shifted(0);
}

Source Source::With(std::string_view key, const Source& part) const {
  Parts parts = parts_ != nullptr ? *parts_ : Parts();
  parts[std::string(key)] = part;
  return {file_, line_, column_, std::move(parts)};
}

Source Source::Shifted(int columns) const { return {file_, line_, column_ + columns, {}}; }

std::string Source::ToString() const { return line_ > 0 ? fmt::format("{}:{}:{}", file(), line_, column_) : file(); }

}  // namespace posecast
