#include "posecast/messages/batch_messages.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "posecast/base/assert.h"
#include "posecast/base/prefetch.h"
#include "posecast/v1/command.pb.h"
#include "posecast/v1/tick.pb.h"

namespace posecast::wire {
namespace {

// Each command in a table has a code: 0 is a Place, and n sets the parameter of column n - 1.
constexpr uint32_t kPlaceCode = 0;
constexpr int kPlaceNumbers = 7;  // A Place takes a position and a quaternion.
// The most columns (distinct parameters) that a writer creates. It is small because they are searched linearly.
constexpr int kMostColumns = 64;
// The most bytes in a column's name, and the most commands in a row. A few bytes of a table stand for a whole command
// with its name, so these limit the memory that a decoded table can take.
constexpr size_t kLongestName = 256;
constexpr size_t kLongestRow = 4096;

// Returns a value's type and number, or nothing if a table cannot hold it.
std::optional<std::pair<v1::ParameterType, double>> AsNumber(const Value& value) {
  if (const auto* number = std::get_if<double>(&value)) return std::pair(v1::PARAMETER_TYPE_FLOAT, *number);
  if (const auto* flag = std::get_if<bool>(&value)) return std::pair(v1::PARAMETER_TYPE_BOOL, *flag ? 1.0 : 0.0);
  if (const auto* whole = std::get_if<int32_t>(&value)) return std::pair(v1::PARAMETER_TYPE_INT, 1.0 * *whole);
  return std::nullopt;
}

// Returns whether `number` is a valid value for a column of `type`.
bool FitsType(double number, v1::ParameterType type) {
  if (type == v1::PARAMETER_TYPE_BOOL) return number == 0 || number == 1;
  if (type == v1::PARAMETER_TYPE_INT) return number == std::trunc(number) && number >= INT32_MIN && number <= INT32_MAX;
  return type == v1::PARAMETER_TYPE_FLOAT;
}

// Appends a command to the table's last row. Returns false if a table cannot hold it.
bool AddToRow(const Command& command, v1::InputTable& table) {
  if (const auto* place = std::get_if<Place>(&command);
      place != nullptr && !place->teleport && !place->keeps_position && !place->keeps_rotation) {
    const auto& [at, q] = place->placement;
    table.add_codes(kPlaceCode);
    for (const double number : {at.x, at.y, at.z, q.x, q.y, q.z, q.w}) table.add_numbers(number);
    return true;
  }
  const auto* set = std::get_if<SetParameter>(&command);
  const auto typed = set != nullptr ? AsNumber(set->value) : std::nullopt;
  if (!typed || set->name.size() > kLongestName) return false;
  int column = 0;
  while (column < table.columns_size() &&
         (table.columns(column).type() != typed->first || table.columns(column).name() != set->name))
    ++column;
  if (column == kMostColumns) return false;
  if (column == table.columns_size()) {
    table.add_columns()->set_name(set->name);
    table.mutable_columns(column)->set_type(typed->first);
  }
  table.add_codes(column + 1);
  table.add_numbers(typed->second);
  return true;
}

// Appends an entry as a row. Returns false, and adds no row, if a table cannot hold all its commands.
bool AddRow(const CharacterCommands& entry, v1::InputTable& table) {
  if (entry.commands.size() > kLongestRow) return false;
  const int codes = table.codes_size();
  const int numbers = table.numbers_size();
  if (!std::ranges::all_of(entry.commands, [&](const Command& command) { return AddToRow(command, table); })) {
    table.mutable_codes()->Truncate(codes);
    table.mutable_numbers()->Truncate(numbers);
    return false;
  }
  table.add_characters(entry.character);
  table.add_counts(static_cast<uint32_t>(entry.commands.size()));
  return true;
}

}  // namespace

// A row comes before its character's other entries, so only a character's first entry can become a row.
BatchWriter::BatchWriter(std::span<const CharacterCommands> batch, v1::InputTable& table,
                         Repeated<v1::CharacterCommands>& others) {
  std::vector<size_t> order(batch.size());
  std::iota(order.begin(), order.end(), 0);
  const auto character_of = [&](size_t entry) { return batch[entry].character; };
  if (!std::ranges::is_sorted(order, {}, character_of)) std::ranges::stable_sort(order, {}, character_of);
  for (size_t i = 0; i < order.size(); ++i) {
    if (i + 4 < order.size()) Prefetch<4, Command>(batch[order[i + 4]].commands, 4);
    const CharacterCommands& entry = batch[order[i]];
    const bool is_first = i == 0 || character_of(order[i - 1]) != entry.character;
    const bool is_row = is_first && entry.tick == 0 && AddRow(entry, table);
    if (!is_row) Write(entry, *others.Add());
    (is_row ? rows_ : others_).push_back(order[i]);
  }
}

absl::StatusOr<std::vector<absl::Status>> BatchWriter::ReadResults(const Repeated<v1::InputFailure>& failures,
                                                                   const Repeated<v1::Result>& others) const {
  const auto names_a_row = [this](const v1::InputFailure& failure) { return failure.row() < rows_.size(); };
  if (std::cmp_not_equal(others.size(), others_.size()) || !std::ranges::all_of(failures, names_a_row))
    return absl::DataLossError("the server did not answer each entry of the batch");
  std::vector<absl::Status> results(rows_.size() + others_.size());
  for (const v1::InputFailure& failure : failures) results[rows_[failure.row()]] = Read(failure.result());
  for (int i = 0; i < others.size(); ++i) results[others_[i]] = Read(others[i]);
  return results;
}

absl::StatusOr<InputReader> InputReader::Open(const v1::InputTable& table) {
  const auto refuse = [](const std::string& why) { return absl::InvalidArgumentError("in 'inputs', " + why); };
  if (std::ranges::adjacent_find(table.characters(), std::greater_equal()) != table.characters().end())
    return refuse("'characters' must rise");
  if (table.counts_size() != table.characters_size() ||
      std::accumulate(table.counts().begin(), table.counts().end(), int64_t{0}) != table.codes_size())
    return refuse("'counts' must say how many of the 'codes' each character has");
  if (std::ranges::any_of(table.counts(), [](uint32_t count) { return count > kLongestRow; }))
    return refuse("a row has at most " + std::to_string(kLongestRow) + " codes");
  if (std::ranges::any_of(table.columns(), [](const auto& column) { return column.name().size() > kLongestName; }))
    return refuse("a column's name has at most " + std::to_string(kLongestName) + " bytes");
  int64_t numbers = 0;
  for (const uint32_t code : table.codes()) {
    if (std::cmp_greater(code, table.columns_size())) return refuse("a code is past the last of the 'columns'");
    if (code != kPlaceCode && numbers < table.numbers_size()) {
      const v1::InputTable::Column& column = table.columns(static_cast<int>(code) - 1);
      if (!FitsType(table.numbers(static_cast<int>(numbers)), column.type()))
        return refuse("a column must be a float, an int or a bool, and its numbers of that type");
    }
    numbers += code == kPlaceCode ? kPlaceNumbers : 1;
  }
  if (numbers != table.numbers_size())
    return refuse("'numbers' must have seven for each place, and one for each other code");
  return InputReader(table);
}

bool InputReader::has_more() const { return row_ < table_->characters_size(); }
CharacterId InputReader::character() const { return table_->characters(row_); }

void InputReader::Read(std::vector<Command>& commands) {
  POSECAST_ASSERT(has_more());
  for (uint32_t left = table_->counts(row_++); left > 0; --left) {
    const uint32_t code = table_->codes(code_++);
    const double* n = table_->numbers().data() + number_;
    number_ += code == kPlaceCode ? kPlaceNumbers : 1;
    if (code == kPlaceCode) {
      commands.emplace_back(Place{{{n[0], n[1], n[2]}, {n[6], n[3], n[4], n[5]}}});
      continue;
    }
    const v1::InputTable::Column& column = table_->columns(static_cast<int>(code) - 1);
    auto& set = std::get<SetParameter>(commands.emplace_back());
    set.name = column.name();
    if (column.type() == v1::PARAMETER_TYPE_FLOAT) set.value = *n;
    if (column.type() == v1::PARAMETER_TYPE_INT) set.value = static_cast<int32_t>(*n);
    if (column.type() == v1::PARAMETER_TYPE_BOOL) set.value = *n != 0;
  }
}

}  // namespace posecast::wire
