#include "posecast/import/formats/fbx/container.h"

#include <zlib.h>

#include <charconv>
#include <cmath>

#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/import/text.h"
#include "posecast/rig/references.h"

namespace posecast::fbx {
namespace {

// Deflate cannot compress by more than this ratio, so an array that claims more is damaged.
constexpr size_t kMaxCompressionRatio = 1032;

absl::Status Damaged(const Record& record) { return Invalid("its array {} is damaged", Quoted(record.name)); }

// Truncates to an integer, or returns 0 for a number that is too large or is NaN.
int64_t TruncateOrZero(double number) { return std::abs(number) < 0x1p62 ? static_cast<int64_t>(number) : 0; }

// Casts `number` to `Out`, without undefined behaviour for a float that does not fit an integer.
template <typename Out, typename In>
Out ConvertNumber(In number) {
  if constexpr (std::is_integral_v<Out> && !std::is_integral_v<In>) return TruncateOrZero(number);
  return static_cast<Out>(number);
}

// Inflates an array of `Stored` elements if it is compressed, and converts them to `Out`.
template <typename Out, typename Stored>
absl::StatusOr<std::vector<Out>> DecodeBinaryArray(const Record& record, const Array& array) {
  std::string_view bytes = array.bytes;
  std::string inflated;
  if (array.is_deflated && array.count > 0 && array.count * sizeof(Stored) <= kMaxCompressionRatio * bytes.size()) {
    inflated.resize(array.count * sizeof(Stored));
    uLongf size = inflated.size();
    if (uncompress(reinterpret_cast<Bytef*>(inflated.data()), &size, reinterpret_cast<const Bytef*>(bytes.data()),
                   bytes.size()) != Z_OK)
      return Damaged(record);
    bytes = std::string_view(inflated).substr(0, size);
  }
  if (bytes.size() < array.count * sizeof(Stored)) return Damaged(record);
  std::vector<Out> numbers(array.count);
  for (size_t i = 0; i < numbers.size(); ++i)
    numbers[i] = ConvertNumber<Out>(Load<Stored>(bytes.substr(i * sizeof(Stored)), array.is_big_endian));
  return numbers;
}

// Parses the comma-separated numbers of a text array, skipping comments.
template <typename Out>
absl::StatusOr<std::vector<Out>> DecodeTextArray(const Record& record, const Array& array) {
  constexpr std::string_view kSeparators = ", \t\r\n";
  std::vector<Out> numbers;
  const std::string_view text = array.bytes;
  for (size_t at = text.find_first_not_of(kSeparators); at < text.size();
       at = text.find_first_not_of(kSeparators, at)) {
    const bool is_comment = text[at] == ';';
    const std::string_view word = text.substr(at, text.find_first_of(is_comment ? "\r\n" : ";, \t\r\n", at) - at);
    at += word.size();
    if (is_comment) continue;
    Out& number = numbers.emplace_back();
    if (const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
        end != word.end() || error != std::errc())
      number = ConvertNumber<Out>(ParseNumber(word).value_or(NAN));
  }
  if (numbers.size() != array.count) return Damaged(record);
  return numbers;
}

// Decodes the array that is the record's first value, whatever type its elements have.
template <typename Out>
absl::StatusOr<std::vector<Out>> DecodeArray(const Record& record) {
  if (record.values.empty()) return std::vector<Out>();
  const auto* array = std::get_if<Array>(&record.values.front());
  if (array == nullptr) return Damaged(record);
  if (array->count > kMaxArrayElements)
    return Invalid("its array {} is over the limit of {} elements", Quoted(record.name), kMaxArrayElements);
  switch (array->type) {
    case Array::kText:
      return DecodeTextArray<Out>(record, *array);
    case 'i':
      return DecodeBinaryArray<Out, int32_t>(record, *array);
    case 'l':
      return DecodeBinaryArray<Out, int64_t>(record, *array);
    case 'f':
      return DecodeBinaryArray<Out, float>(record, *array);
    case 'd':
      return DecodeBinaryArray<Out, double>(record, *array);
    default:
      return DecodeBinaryArray<Out, uint8_t>(record, *array);
  }
}

}  // namespace

absl::Status CheckVersion(int64_t version) {
  if (version >= 7000 && version < 8000) return absl::OkStatus();
  return Invalid("this is FBX version {} ({}.{}), and Posecast reads 7.x; export it as FBX {}", version, version / 1000,
                 version / 100 % 10, version < 7000 ? "2011 or later" : "2020");
}

const Record& Record::operator[](std::string_view child) const {
  static const Record none;
  const auto found = std::ranges::find(children, child, &Record::name);
  return found != children.end() ? *found : none;
}

int64_t Record::Integer(size_t index) const {
  const auto* integer = index < values.size() ? std::get_if<int64_t>(&values[index]) : nullptr;
  return integer != nullptr ? *integer : TruncateOrZero(Number(index));
}

double Record::Number(size_t index) const {
  if (index >= values.size()) return 0;
  if (const auto* integer = std::get_if<int64_t>(&values[index])) return static_cast<double>(*integer);
  const auto* number = std::get_if<double>(&values[index]);
  return number != nullptr ? *number : 0;
}

std::string_view Record::Text(size_t index) const {
  const auto* text = index < values.size() ? std::get_if<std::string_view>(&values[index]) : nullptr;
  return text != nullptr ? *text : "";
}

absl::StatusOr<std::vector<double>> Record::Numbers() const {
  POSECAST_ASSIGN(std::vector<double> numbers, DecodeArray<double>(*this));
  if (std::ranges::all_of(numbers, [](double number) { return std::abs(number) <= kMaxDistance; })) return numbers;
  return Invalid("its array {} has a number that is not finite, or is over {:g}", Quoted(name), kMaxDistance);
}

absl::StatusOr<std::vector<int64_t>> Record::Integers() const { return DecodeArray<int64_t>(*this); }

absl::StatusOr<std::vector<uint32_t>> Record::FloatBits(int version) const {
  const auto* array = values.empty() ? nullptr : std::get_if<Array>(&values.front());
  std::vector<uint32_t> bits;
  if (array != nullptr && array->type == Array::kText && version < 7200) {
    POSECAST_ASSIGN(const std::vector<double> numbers, DecodeArray<double>(*this));
    for (const double number : numbers)
      bits.push_back(std::abs(number) < 1e38 ? std::bit_cast<uint32_t>(static_cast<float>(number)) : 0);
    return bits;
  }
  Record as_integers{name, values};
  if (array != nullptr && array->type == 'f') std::get<Array>(as_integers.values.front()).type = 'i';
  POSECAST_ASSIGN(const std::vector<int64_t> integers, as_integers.Integers());
  bits.assign(integers.begin(), integers.end());
  return bits;
}

}  // namespace posecast::fbx
