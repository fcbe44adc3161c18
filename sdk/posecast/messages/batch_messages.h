// Writes and reads the InputTable of a batch of commands. That table holds the most common commands, which set a number
// or place a character, in a form that is far quicker than a message for each.
#pragma once

#include <span>
#include <vector>

#include "posecast/messages/converters.h"

namespace posecast::v1 {
class InputFailure;
class InputTable;
}  // namespace posecast::v1

namespace posecast::wire {

// Writes a batch into a request, and remembers where each entry went, so that it can match the results to the entries.
class BatchWriter {
 public:
  // Writes each entry that can be a row into `table`, and the rest into `others`.
  BatchWriter(std::span<const CharacterCommands> batch, v1::InputTable& table, Repeated<v1::CharacterCommands>& others);

  // Returns a result for each entry of the batch, from the table's failures and the other entries' results.
  absl::StatusOr<std::vector<absl::Status>> ReadResults(const Repeated<v1::InputFailure>& failures,
                                                        const Repeated<v1::Result>& others) const;

 private:
  // These hold the batch's index of each row, and of each other entry.
  std::vector<size_t> rows_;
  std::vector<size_t> others_;
};

// Reads the rows of an InputTable in order, as commands.
class InputReader {
 public:
  // Checks the whole table, and fails if its lists do not fit each other. The table must outlive the reader.
  static absl::StatusOr<InputReader> Open(const v1::InputTable& table);

  int row() const { return row_; }
  bool has_more() const;
  // Returns the present row's character. There must be such a row.
  CharacterId character() const;
  // Appends the present row's commands, and moves on to the next row.
  void Read(std::vector<Command>& commands);

 private:
  explicit InputReader(const v1::InputTable& table) : table_(&table) {}

  const v1::InputTable* table_;
  // These are the next indices in the table's `characters`, `codes` and `numbers`.
  int row_ = 0;
  int code_ = 0;
  int number_ = 0;
};

}  // namespace posecast::wire
