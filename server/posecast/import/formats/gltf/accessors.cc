#include "posecast/import/formats/gltf/accessors.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "posecast/base/assert.h"
#include "posecast/base/status_macros.h"

namespace posecast::gltf {
namespace {

static_assert(std::endian::native == std::endian::little, "glTF's buffers are read as they are");

// Locates `count` elements, of `width` components each, in a buffer view.
struct ElementRange {
  int view;
  size_t offset;
  size_t count;
  int width;
  int component_type;
  bool normalized;
};

// Reads `range` as numbers of the type `Component`, and fails if it runs past its view or its buffer.
template <typename Component>
absl::StatusOr<std::vector<double>> ReadElementsAs(const Document& document, const std::string& owner,
                                                   const ElementRange& range) {
  POSECAST_ASSERT(range.count > 0);
  POSECAST_TRY(CheckIndex(owner, "buffer view", range.view, document.bufferViews));
  const tinygltf::BufferView& view = document.bufferViews[range.view];
  POSECAST_TRY(CheckIndex(fmt::format("buffer view {}", range.view), "buffer", view.buffer, document.bytes));
  const std::string& buffer = document.bytes[view.buffer];
  if (view.byteOffset > buffer.size() || view.byteLength > buffer.size() - view.byteOffset) {
    return Invalid("buffer view {} of {} runs past the end of its buffer", range.view, owner);
  }
  const size_t size = sizeof(Component) * range.width;
  const size_t stride = view.byteStride != 0 ? view.byteStride : size;
  if (range.offset > view.byteLength || (range.count - 1) * stride + size > view.byteLength - range.offset) {
    return Invalid("{} runs past the end of its buffer view", owner);
  }

  std::vector<double> numbers(range.count * range.width);
  const char* start = buffer.data() + view.byteOffset + range.offset;
  for (size_t i = 0; i < numbers.size(); ++i) {
    Component component;
    std::memcpy(&component, start + i / range.width * stride + i % range.width * sizeof(Component), sizeof(Component));
    numbers[i] = component;
    if (std::is_integral_v<Component> && range.normalized) {
      numbers[i] = std::max(numbers[i] / std::numeric_limits<Component>::max(), -1.0);
    }
    if (!std::isfinite(numbers[i])) return Invalid("{} holds a number that is not finite", owner);
  }
  return numbers;
}

// Reads `range` as doubles, whatever its component type. `owner` names the accessor, for errors.
absl::StatusOr<std::vector<double>> ReadElements(const Document& document, const std::string& owner,
                                                 const ElementRange& range) {
  switch (range.component_type) {
    case TINYGLTF_COMPONENT_TYPE_BYTE:
      return ReadElementsAs<int8_t>(document, owner, range);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
      return ReadElementsAs<uint8_t>(document, owner, range);
    case TINYGLTF_COMPONENT_TYPE_SHORT:
      return ReadElementsAs<int16_t>(document, owner, range);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
      return ReadElementsAs<uint16_t>(document, owner, range);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT:
      return ReadElementsAs<uint32_t>(document, owner, range);
    case TINYGLTF_COMPONENT_TYPE_FLOAT:
      return ReadElementsAs<float>(document, owner, range);
    default:
      return Invalid("{} has the unknown component type {}", owner, range.component_type);
  }
}

// Overwrites the elements of `numbers` that the accessor's sparse section lists.
absl::Status ApplySparse(const Document& document, const std::string& owner, const tinygltf::Accessor& accessor,
                         int width, std::vector<double>& numbers) {
  const auto& sparse = accessor.sparse;
  const auto count = static_cast<size_t>(sparse.count);
  if (count == 0 || count > accessor.count) return Invalid("{} has a sparse count of {}", owner, sparse.count);
  POSECAST_ASSIGN(const std::vector<double> indices,
                  ReadElements(document, owner,
                               {sparse.indices.bufferView, static_cast<size_t>(sparse.indices.byteOffset), count, 1,
                                sparse.indices.componentType, false}));
  POSECAST_ASSIGN(const std::vector<double> values,
                  ReadElements(document, owner,
                               {sparse.values.bufferView, static_cast<size_t>(sparse.values.byteOffset), count, width,
                                accessor.componentType, accessor.normalized}));
  for (size_t i = 0; i < count; ++i) {
    if (indices[i] < 0 || indices[i] >= static_cast<double>(accessor.count)) {
      return Invalid("{} has the sparse index {}, past its {} elements", owner, indices[i], accessor.count);
    }
    std::copy_n(&values[i * width], width, &numbers[static_cast<size_t>(indices[i]) * width]);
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
    POSECAST_ASSIGN(numbers, ReadElements(document, name,
                                          {accessor.bufferView, accessor.byteOffset, accessor.count, width,
                                           accessor.componentType, accessor.normalized}));
  }
  if (accessor.sparse.isSparse) POSECAST_TRY(ApplySparse(document, name, accessor, width, numbers));
  return numbers;
}

}  // namespace posecast::gltf
