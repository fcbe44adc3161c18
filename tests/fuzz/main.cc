// libFuzzer's entry points. POSECAST_FUZZ names the target; without it, the program lists them.
#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include <absl/synchronization/mutex.h>
#include <fmt/core.h>

#include "fuzz/target.h"
#include "posecast/base/files.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

namespace posecast::fuzz {
namespace {

Target chosen;
std::vector<std::string> donors;  // The inputs to take pieces from: the seeds, and then some recent inputs.
size_t seed_count = 0;

void Scramble(std::string& bytes) {
  const size_t size = bytes.size();
  bytes.resize(size + 64);
  bytes.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(bytes.data()), size, bytes.size()));
}

}  // namespace

// Writes the seeds into the corpus, which is the last argument if that is a folder.
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  const Targets targets = AllTargets();
  const char* name = std::getenv("POSECAST_FUZZ");  // NOLINT(concurrency-mt-unsafe): no thread has started.
  const auto found = std::ranges::find(targets, name != nullptr ? name : "", &Target::name);
  if (found == targets.end()) {
    for (const Target& target : targets) fmt::print("{}\n", target.name);
    std::fflush(stdout);
    std::_Exit(name != nullptr ? 2 : 0);
  }
  chosen = *found;
  donors = chosen.seeds();
  seed_count = donors.size();
  const std::filesystem::path corpus = (*argv)[*argc - 1];
  for (size_t i = 0; i < seed_count && is_directory(corpus); ++i)
    WriteAtomically(corpus / fmt::format("seed-{}", i), donors[i]).IgnoreError();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen.run({reinterpret_cast<const char*>(data), size});
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  constexpr size_t kRecentDonors = 16;
  std::string input(reinterpret_cast<const char*>(data), size);
  RandomSource random{std::minstd_rand(seed), Scramble};
  (donors.size() < seed_count + kRecentDonors ? donors.emplace_back()
                                              : donors[seed_count + random.Below(kRecentDonors)]) = input;
  chosen.mutate(input, random.OneOf(donors), random);
  return input.size() <= most ? input.copy(reinterpret_cast<char*>(data), most) : size;
}

}  // namespace posecast::fuzz
