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
  // Writes each entry of `batch` as a row of `table` if the table can hold it, and otherwise as a message in `others`.
  BatchWriter(std::span<const CharacterCommands> batch, v1::InputTable& table, Repeated<v1::CharacterCommands>& others);

  // Returns a result for each entry of the batch, from the table's failures and the other entries' results.
  absl::StatusOr<std::vector<absl::Status>> ReadResults(const Repeated<v1::InputFailure>& failures,
                                                        const Repeated<v1::Result>& others) const;

 private:
  // These map each row of the table, and each message of `others`, to its index in the batch.
  std::vector<size_t> rows_;
  std::vector<size_t> others_;
};

// Reads the rows of an InputTable in order, as commands.
class InputReader {
 public:
  // Validates `table`, and returns a reader at its first row. Fails if the table's lists are inconsistent. The table
  // must outlive the reader.
  static absl::StatusOr<InputReader> Open(const v1::InputTable& table);

  // Returns the index of the current row, which is the next that Read returns.
  int row() const { return row_; }
  bool has_more() const;
  // Returns the current row's character. has_more() must be true.
  CharacterId character() const;
  // Appends the current row's commands to `commands`, and advances to the next row.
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
