#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/wire/command.h"

namespace posecast {

inline constexpr size_t kMaxBlackboards = 100'000;
inline constexpr size_t kMaxBlackboardValues = 4096;
inline constexpr size_t kMaxBindings = 16;  // Of one character.

// A world's named sets of values, and who is bound to which. Passing the values on to characters is the world's job.
class Blackboards {
 public:
  struct Board {
    // Whether it could hold the value. A value keeps the type that it was first written with.
    absl::Status Check(const SetParameter& set) const;

    std::map<std::string, Value> values;
    std::set<CharacterId> characters;
  };

  absl::Status Create(const std::string& name);
  absl::Status Delete(const std::string& name);
  absl::StatusOr<const Board*> Find(const std::string& name) const;
  // It must exist.
  Board& operator[](const std::string& name) { return boards_.at(name); }

  // The names of those that the character is bound to, in the order that it was.
  std::span<const std::string> Of(CharacterId id) const;
  // The boards must exist. None frees the character.
  void SetBindings(CharacterId id, std::vector<std::string> names);
  // The character's bindings with one more.
  absl::StatusOr<std::vector<std::string>> With(std::span<const std::string> bindings, const std::string& name) const;

  const std::map<std::string, Board>& boards() const { return boards_; }

 private:
  std::map<std::string, Board> boards_;
  std::map<CharacterId, std::vector<std::string>> bindings_;
};

}  // namespace posecast
