#include "posecast/import/formats/gltf/accessors.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "posecast/base/status_macros.h"

namespace posecast::gltf {
namespace {

static_assert(std::endian::native == std::endian::little, "glTF's buffers are read as they are");

// Numbers of one type in a buffer view.
struct Run {
  int view;
  size_t offset;
  size_t count;
  int width;
  int component_type;
  bool normalized;
};

template <typename Component>
absl::StatusOr<std::vector<double>> ReadAs(const Document& document, const std::string& owner, const Run& run) {
  POSECAST_TRY(CheckIndex(owner, "buffer view", run.view, document.bufferViews));
  const tinygltf::BufferView& view = document.bufferViews[run.view];
  POSECAST_TRY(CheckIndex(fmt::format("buffer view {}", run.view), "buffer", view.buffer, document.bytes));
  const std::string& buffer = document.bytes[view.buffer];
  if (view.byteOffset > buffer.size() || view.byteLength > buffer.size() - view.byteOffset) {
    return Invalid("buffer view {} of {} runs past the end of its buffer", run.view, owner);
  }
  const size_t size = sizeof(Component) * run.width;
  const size_t stride = view.byteStride != 0 ? view.byteStride : size;
  if (run.offset > view.byteLength || (run.count - 1) * stride + size > view.byteLength - run.offset) {
    return Invalid("{} runs past the end of its buffer view", owner);
  }

  std::vector<double> numbers(run.count * run.width);
  const char* start = buffer.data() + view.byteOffset + run.offset;
  for (size_t i = 0; i < numbers.size(); ++i) {
    Component component;
    std::memcpy(&component, start + i / run.width * stride + i % run.width * sizeof(Component), sizeof(Component));
    numbers[i] = component;
    if (std::is_integral_v<Component> && run.normalized) {
      numbers[i] = std::max(numbers[i] / std::numeric_limits<Component>::max(), -1.0);
    }
    if (!std::isfinite(numbers[i])) return Invalid("{} holds a number that is not finite", owner);
  }
  return numbers;
}

absl::StatusOr<std::vector<double>> ReadRun(const Document& document, const std::string& owner, const Run& run) {
  switch (run.component_type) {
    case TINYGLTF_COMPONENT_TYPE_BYTE:
      return ReadAs<int8_t>(document, owner, run);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
      return ReadAs<uint8_t>(document, owner, run);
    case TINYGLTF_COMPONENT_TYPE_SHORT:
      return ReadAs<int16_t>(document, owner, run);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
      return ReadAs<uint16_t>(document, owner, run);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT:
      return ReadAs<uint32_t>(document, owner, run);
    case TINYGLTF_COMPONENT_TYPE_FLOAT:
      return ReadAs<float>(document, owner, run);
    default:
      return Invalid("{} has the unknown component type {}", owner, run.component_type);
  }
}

absl::Status ApplySparse(const Document& document, const std::string& owner, const tinygltf::Accessor& accessor,
                         int width, std::vector<double>& numbers) {
  const auto& sparse = accessor.sparse;
  const auto count = static_cast<size_t>(sparse.count);
  if (count == 0 || count > accessor.count) return Invalid("{} has a sparse count of {}", owner, sparse.count);
  POSECAST_ASSIGN(const std::vector<double> places,
                  ReadRun(document, owner,
                          {sparse.indices.bufferView, static_cast<size_t>(sparse.indices.byteOffset), count, 1,
                           sparse.indices.componentType, false}));
  POSECAST_ASSIGN(const std::vector<double> values,
                  ReadRun(document, owner,
                          {sparse.values.bufferView, static_cast<size_t>(sparse.values.byteOffset), count, width,
                           accessor.componentType, accessor.normalized}));
  for (size_t i = 0; i < count; ++i) {
    if (places[i] < 0 || places[i] >= static_cast<double>(accessor.count)) {
      return Invalid("{} has the sparse index {}, past its {} elements", owner, places[i], accessor.count);
    }
    std::copy_n(&values[i * width], width, &numbers[static_cast<size_t>(places[i]) * width]);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<double>> ReadAccessor(const Document& document, std::string_view owner, int index,
                                                 int width) {
  POSECAST_TRY(CheckIndex(owner, "accessor", index, document.accessors));
  const tinygltf::Accessor& accessor = document.accessors[index];
  const std::string name = fmt::format("accessor {}", index);
  if (accessor.count == 0 || accessor.count > kMaxAccessorElements / (width > 4 ? 4 : 1)) {
    return Invalid("{} has {} elements, and must have 1 to {}", name, accessor.count, kMaxAccessorElements);
  }
  if (tinygltf::GetNumComponentsInType(accessor.type) != width) {
    return Invalid("{} has the wrong type for {}, which needs {} numbers an element", name, owner, width);
  }

  std::vector<double> numbers;
  if (accessor.bufferView == -1) {
    numbers.resize(accessor.count * width);
  } else {
    POSECAST_ASSIGN(numbers, ReadRun(document, name,
                                     {accessor.bufferView, accessor.byteOffset, accessor.count, width,
                                      accessor.componentType, accessor.normalized}));
  }
  if (accessor.sparse.isSparse) POSECAST_TRY(ApplySparse(document, name, accessor, width, numbers));
  return numbers;
}

}  // namespace posecast::gltf
