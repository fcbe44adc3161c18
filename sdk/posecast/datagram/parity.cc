#include "posecast/datagram/parity.h"

#include <algorithm>
#include <span>
#include <vector>

namespace posecast::wire {
namespace {

// Beyond this many equations the oldest is dropped, since its segments will be sent again before it is solved.
constexpr size_t kMostEquations = 2 * size_t{kParitySpan};

using Products = std::array<uint8_t, 256>;

// Returns the product of `factor` with each element of GF(256), modulo x^8 + x^4 + x^3 + x^2 + 1.
const Products& ProductsOf(uint8_t factor) {
  static const std::vector<Products> table = [] {
    std::vector<Products> made(256);
    for (unsigned a = 0; a < 256; ++a) {
      for (unsigned b = 1; b < 256; ++b) {
        const unsigned half = made[a][b / 2];
        made[a][b] = static_cast<uint8_t>((half << 1 ^ (half >= 128 ? 0x11d : 0)) ^ (b % 2 * a));
      }
    }
    return made;
  }();
  return table[factor];
}

uint8_t InverseOf(uint8_t element) {
  const Products& products = ProductsOf(element);
  return static_cast<uint8_t>(std::ranges::find(products, 1) - products.begin());
}

// Adds `factor` times `bytes` to `sum`. In this field, that is the same as subtracting.
void AddMultiple(uint8_t factor, std::string_view bytes, std::string& sum) {
  if (sum.size() < bytes.size()) sum.resize(bytes.size());
  const Products& products = ProductsOf(factor);
  char* out = sum.data();
  for (const char byte : bytes) {
    *out = static_cast<char>(*out ^ products[static_cast<uint8_t>(byte)]);
    ++out;
  }
}

// Returns the weight, from 1 to 255, of a segment in the parity of the datagram `number`.
uint8_t WeightOf(uint32_t number, uint32_t sequence) {
  uint32_t mixed = number * 0x9e3779b1u + sequence;
  mixed = (mixed ^ mixed >> 16) * 0x85ebca6bu;
  mixed = (mixed ^ mixed >> 13) * 0xc2b2ae35u;
  return static_cast<uint8_t>(1 + (mixed >> 16) % 255);
}

}  // namespace

void AddToParity(uint32_t number, uint32_t sequence, std::string_view segment, std::string& parity) {
  AddMultiple(WeightOf(number, sequence), segment, parity);
}

void ParityDecoder::AddParity(const Datagram& parity, FindSegment find) {
  Equation equation{parity.segment};
  for (uint32_t i = 0; i < parity.span; ++i) {
    if (find(parity.segment + i) == nullptr) equation.weights[i] = WeightOf(parity.number, parity.segment + i);
  }
  if (std::ranges::max(equation.weights) == 0) return;
  equation.sum = parity.payload;
  for (uint32_t sequence = parity.segment; sequence < parity.segment + parity.span; ++sequence) {
    if (const std::string* known = find(sequence)) AddToParity(parity.number, sequence, *known, equation.sum);
  }
  Insert(std::move(equation));
  if (equations_.size() > kMostEquations) equations_.erase(equations_.begin());
}

void ParityDecoder::Insert(Equation equation) {
  auto& [first, weights, sum] = equation;
  while (std::ranges::max(weights) != 0) {
    for (; weights[0] == 0; ++first) std::ranges::rotate(weights, weights.begin() + 1);
    const auto known = equations_.find(first);
    if (known == equations_.end()) {
      const Products& scaled = ProductsOf(InverseOf(weights[0]));
      for (uint8_t& weight : weights) weight = scaled[weight];
      for (char& byte : sum) byte = static_cast<char>(scaled[static_cast<uint8_t>(byte)]);
      equations_.emplace(first, equation);
      return;
    }
    const uint8_t factor = weights[0];
    for (size_t i = 0; i < weights.size(); ++i) weights[i] ^= ProductsOf(factor)[known->second.weights[i]];
    AddMultiple(factor, known->second.sum, sum);
  }
}

void ParityDecoder::AddSegment(uint32_t sequence, std::string_view segment) {
  for (auto& [first, equation] : equations_) {
    if (first > sequence || sequence - first >= kParitySpan) continue;
    if (const uint8_t weight = std::exchange(equation.weights[sequence - first], 0); weight != 0)
      AddMultiple(weight, segment, equation.sum);
  }
  if (auto changed = equations_.extract(sequence)) Insert(std::move(changed.mapped()));
}

std::optional<std::pair<uint32_t, std::string>> ParityDecoder::TakeRebuilt() {
  const auto solved = std::ranges::find_if(
      equations_, [](const auto& entry) { return std::ranges::max(std::span(entry.second.weights).subspan(1)) == 0; });
  if (solved == equations_.end()) return std::nullopt;
  auto taken = equations_.extract(solved);
  return std::pair(taken.key(), std::move(taken.mapped().sum));
}

}  // namespace posecast::wire
