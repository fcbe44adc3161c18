#include "posecast/loadtest/tally.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

namespace posecast::loadtest {
namespace {

constexpr double kBucketRatio = 1.01;
constexpr double kLeastSample = 1e-9;
constexpr size_t kMostKindsOfError = 8;

}  // namespace

void Distribution::Add(double value, uint64_t times) {
  if (times == 0) return;
  value = std::max(value, 0.0);
  buckets_[static_cast<int>(std::ceil(std::log(std::max(value, kLeastSample)) / std::log(kBucketRatio)))] += times;
  count_ += times;
  sum_ += value * static_cast<double>(times);
  most_ = std::max(most_, value);
}

double Distribution::Quantile(double share) const {
  uint64_t so_far = 0;
  for (const auto& [bucket, count] : buckets_) {
    so_far += count;
    if (static_cast<double>(so_far) >= share * static_cast<double>(count_))
      return std::min(std::pow(kBucketRatio, bucket), most_);
  }
  return most_;
}

void Tally::Add(Measure measure, double value, uint64_t times) {
  const std::lock_guard lock(mutex_);
  if (!is_timing_ && kMeasures[static_cast<size_t>(measure)].unit != Unit::kCount) return;
  total_[static_cast<size_t>(measure)].Add(value, times);
  recent_[static_cast<size_t>(measure)].Add(value, times);
}

bool Tally::Check(const absl::Status& status) {
  if (status.ok()) return true;
  Add(Measure::kErrors, 1);
  const std::lock_guard lock(mutex_);
  if (const std::string text = status.ToString(); errors_.size() < kMostKindsOfError || errors_.contains(text))
    ++errors_[text];
  return false;
}

void Tally::EndWarmUp() {
  const std::lock_guard lock(mutex_);
  recent_ = {};
  for (size_t i = 0; i < kMeasures.size(); ++i) {
    if (kMeasures[i].unit != Unit::kCount) total_[i] = {};
  }
}

void Tally::EndTiming() {
  const std::lock_guard lock(mutex_);
  is_timing_ = false;
}

Figures Tally::Summarize(const Distributions& distributions) {
  constexpr std::array<double, kStatistics.size()> kShares = {0, 0.5, 0.9, 0.99, 0.999, 1};
  Figures figures;
  for (size_t i = 0; i < kMeasures.size(); ++i) {
    const std::string name(kMeasures[i].name);
    const Distribution& samples = distributions[i];
    if (kMeasures[i].unit == Unit::kCount) figures[name] = samples.sum();
    if (samples.count() == 0) continue;
    const double mean = samples.sum() / static_cast<double>(samples.count());
    if (kMeasures[i].unit == Unit::kPercent) figures[name] = 100 * mean;
    for (size_t j = 0; j < kStatistics.size() && kMeasures[i].has_percentiles(); ++j)
      figures[fmt::format("{}.{}", name, kStatistics[j])] = j == 0 ? mean : samples.Quantile(kShares[j]);
  }
  return figures;
}

Figures Tally::TakeRecent() {
  const std::lock_guard lock(mutex_);
  return Summarize(std::exchange(recent_, {}));
}

Figures Tally::total() const {
  const std::lock_guard lock(mutex_);
  return Summarize(total_);
}

std::map<std::string, uint64_t> Tally::errors() const {
  const std::lock_guard lock(mutex_);
  return errors_;
}

}  // namespace posecast::loadtest
