#include "posecast/import/model_search.h"

#include <algorithm>
#include <set>

#include <absl/strings/ascii.h>

#include "posecast/diagnostics/utf8.h"
#include "posecast/import/files.h"

namespace posecast {
namespace {

bool HasWildcard(std::string_view text) { return text.find_first_of("*?") != std::string_view::npos; }

// Returns the length in bytes of the character that starts at `at`. A byte that is not UTF-8 counts as one character.
size_t CharacterLength(std::string_view name, size_t at) { return std::max<size_t>(Utf8Length(name.substr(at)), 1); }

}  // namespace

// No library call fits here: fnmatch is only in POSIX, and std::regex can take exponential time on a pattern with many
// stars.
bool MatchesWildcards(std::string_view name, std::string_view pattern) {
  // After a mismatch, it is enough to let the last star take one more character.
  size_t after_star = std::string_view::npos;
  size_t star_end = 0;
  size_t in_pattern = 0;
  for (size_t at = 0; at < name.size();) {
    const char wanted = in_pattern < pattern.size() ? pattern[in_pattern] : '\0';
    if (wanted == '*') {
      after_star = ++in_pattern;
      star_end = at;
    } else if (wanted == '?' || absl::ascii_tolower(wanted) == absl::ascii_tolower(name[at])) {
      ++in_pattern;
      at += wanted == '?' ? CharacterLength(name, at) : 1;
    } else if (after_star != std::string_view::npos) {
      in_pattern = after_star;
      at = star_end += CharacterLength(name, star_end);
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', in_pattern) == std::string_view::npos;
}

std::vector<std::filesystem::path> ListModels(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> listed;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder.empty() ? "." : folder, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code ignored;
    const std::filesystem::path name = entry->path().filename();
    if (!name.string().starts_with('.') && (IsModelFile(name) || entry->is_directory(ignored)))
      listed.push_back(folder / name);
  }
  std::ranges::sort(listed);
  return listed;
}

std::vector<std::filesystem::path> FindModels(const std::filesystem::path& from_file, std::string pattern,
                                              absl::FunctionRef<bool(const std::filesystem::path& folder)> may_list) {
  if (!HasWildcard(pattern)) return {ResolvePath(from_file, pattern)};
  std::ranges::replace(pattern, '\\', '/');
  if (pattern.ends_with("**")) pattern += "/*";
  std::error_code error;
  std::set<std::filesystem::path> reached = {from_file.parent_path()};
  for (const std::filesystem::path& part : Utf8Path(pattern)) {
    std::vector<std::filesystem::path> open(reached.begin(), reached.end());
    if (part != "**") reached.clear();
    for (size_t next = 0; next < open.size(); ++next) {
      if (!HasWildcard(part.string())) {
        reached.insert(open[next] / part);
        continue;
      }
      if (!may_list(open[next])) continue;
      for (const std::filesystem::path& entry : ListModels(open[next])) {
        if (part != "**" && MatchesWildcards(entry.filename().string(), part.string())) reached.insert(entry);
        if (part == "**" && is_directory(symlink_status(entry, error)) && reached.insert(entry).second)
          open.push_back(entry);
      }
    }
  }
  std::vector<std::filesystem::path> files;
  std::ranges::copy_if(reached, std::back_inserter(files),
                       [&](const std::filesystem::path& path) { return is_regular_file(path, error); });
  return files;
}

}  // namespace posecast
