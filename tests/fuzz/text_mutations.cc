// Mutates inputs that are text or JSON.
#include <array>
#include <cmath>
#include <limits>

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "fuzz/mutations.h"

namespace posecast::fuzz {
namespace {

using LooseJson = nlohmann::ordered_json;

// Returns the start and the length of a run of characters for which `belongs` is true, at or after a random position.
std::pair<size_t, size_t> SomeRun(const std::string& text, RandomSource& random, bool (*belongs)(char)) {
  size_t first = random.Below(text.size() + 1);
  while (first < text.size() && !belongs(text[first])) ++first;
  size_t end = first;
  while (first > 0 && belongs(text[first - 1])) --first;
  while (end < text.size() && belongs(text[end])) ++end;
  return {first, end - first};
}

// A value somewhere in a JSON document.
struct JsonLocation {
  LooseJson* value;
  std::string key;  // The key of the nearest member that holds the value.
};

void ListLocations(LooseJson& value, const std::string& key, std::vector<JsonLocation>& locations) {
  locations.push_back({&value, key});
  if (!value.is_structured()) return;
  for (const auto& item : value.items())
    ListLocations(item.value(), value.is_object() ? item.key() : key + "[]", locations);
}

std::vector<JsonLocation> LocationsIn(LooseJson& root) {
  std::vector<JsonLocation> locations;
  ListLocations(root, "", locations);
  return locations;
}

LooseJson ParseLoosely(const std::string& text) {
  const auto is_shallow = [](int depth, LooseJson::parse_event_t, LooseJson&) { return depth < 200; };
  return LooseJson::parse(text, is_shallow, /*allow_exceptions=*/false, /*ignore_comments=*/true);
}

// Changes one value. What it copies from the other document is mostly found under the same key, so that it fits.
void MutateValue(const JsonLocation& location, std::vector<JsonLocation> others, const std::string& other_text,
                 RandomSource& random) {
  LooseJson& value = *location.value;
  const LooseJson any = *random.OneOf(others).value;
  std::erase_if(others, [&](const JsonLocation& each) { return each.key != location.key; });
  const LooseJson alike = others.empty() ? any : *random.OneOf(others).value;
  const size_t choice = random.Below(8);
  if (choice < 2) {
    value = choice == 0 && random.Below(4) == 0 ? any : alike;
  } else if (value.is_structured() && !value.empty() && choice < 4) {
    value.erase(std::next(value.begin(), static_cast<ptrdiff_t>(random.Below(value.size()))));
  } else if (value.is_object() && alike.is_object() && !alike.empty()) {
    const auto member = std::next(alike.begin(), static_cast<ptrdiff_t>(random.Below(alike.size())));
    value[member.key()] = member.value();
  } else if (value.is_array()) {
    value.push_back(alike.is_array() && !alike.empty() ? random.OneOf(alike) : any);
  } else if (value.is_string() && choice < 7) {
    MutateText(value.get_ref<std::string&>(), other_text, random);
  } else if (value.is_boolean()) {
    value = !value.get<bool>();
  } else if (const double number = AwkwardNumber(random); std::abs(number) < 1e18 && number == std::floor(number)) {
    value = static_cast<int64_t>(number);
  } else {
    value = number;
  }
}

}  // namespace

double AwkwardNumber(RandomSource& random) {
  constexpr auto kEdges = std::to_array<double>({0,
                                                 1e-320,
                                                 1e-40,
                                                 1e-12,
                                                 1e-6,
                                                 1e-5,
                                                 1.1e-5,
                                                 0.001,
                                                 0.25,
                                                 0.5,
                                                 0.999999,
                                                 1,
                                                 1.5,
                                                 90,
                                                 100,
                                                 180,
                                                 255,
                                                 256,
                                                 1000,
                                                 4096,
                                                 65'535,
                                                 65'536,
                                                 1e6,
                                                 1e9,
                                                 0x1p31 - 1,
                                                 0x1p31,
                                                 0x1p32 - 1,
                                                 0x1p32,
                                                 1e14,
                                                 0x1p53,
                                                 0x1p63,
                                                 1e19,
                                                 3e38,
                                                 1e300,
                                                 std::numeric_limits<double>::infinity(),
                                                 std::numeric_limits<double>::quiet_NaN()});
  const double size = random.Below(3) == 0 ? static_cast<double>(random.Below(20)) : random.OneOf(kEdges);
  return random.Below(5) == 0 ? -size : size;
}

void MutateText(std::string& text, const std::string& other, RandomSource& random) {
  const auto replace = [&](bool (*belongs)(char), bool keeps_old) {
    const auto [first, length] = SomeRun(text, random, belongs);
    const auto [other_first, other_length] = SomeRun(other, random, belongs);
    text.replace(first, keeps_old ? 0 : length, other.substr(other_first, other_length) + (keeps_old ? "\n" : ""));
  };
  switch (random.Below(6)) {
    case 0:
      return replace([](char c) { return absl::ascii_isalpha(c) || c == '_'; }, false);
    case 1:
      return replace([](char c) { return c != '\n'; }, random.Below(2) == 0);
    case 2:
    case 3:
      return random.scramble(text);
    default:
      const auto [first, length] = SomeRun(text, random, [](char c) { return absl::ascii_isdigit(c) || c == '.'; });
      text.replace(first, length, fmt::format("{}", AwkwardNumber(random)));
  }
}

void MutateJson(std::string& text, const std::string& other, RandomSource& random) {
  LooseJson root = ParseLoosely(text);
  LooseJson other_root = ParseLoosely(other);
  if (root.is_discarded() || other_root.is_discarded() || random.Below(8) == 0) return MutateText(text, other, random);
  for (size_t count = 1 + random.Below(2); count > 0; --count)
    MutateValue(random.OneOf(LocationsIn(root)), LocationsIn(other_root), other, random);
  text = root.dump(-1, ' ', false, LooseJson::error_handler_t::replace);
}

}  // namespace posecast::fuzz
