// A batch of commands, of which all that can go in an InputTable do.
#pragma once

#include <span>
#include <vector>

#include "posecast/messages/messages.h"

namespace posecast::v1 {
class InputFailure;
class InputTable;
}  // namespace posecast::v1

namespace posecast::wire {

// Where each entry of a batch was written.
class BatchWriter {
 public:
  BatchWriter(std::span<const CharacterCommands> batch, v1::InputTable& table, Repeated<v1::CharacterCommands>& others);

  // One for each entry of the batch.
  absl::StatusOr<std::vector<absl::Status>> ReadResults(const Repeated<v1::InputFailure>& failures,
                                                        const Repeated<v1::Result>& others) const;

 private:
  std::vector<size_t> rows_;
  std::vector<size_t> others_;
};

// Goes through a table's rows.
class InputReader {
 public:
  // Refuses one whose parts do not fit each other. It must outlive this.
  static absl::StatusOr<InputReader> Open(const v1::InputTable& table);

  int row() const { return row_; }
  bool has_more() const;
  CharacterId character() const;
  // Appends the row's commands, and moves on.
  void Read(std::vector<Command>& commands);

 private:
  explicit InputReader(const v1::InputTable& table) : table_(&table) {}

  const v1::InputTable* table_;
  int row_ = 0;
  int code_ = 0;
  int number_ = 0;
};

}  // namespace posecast::wire
