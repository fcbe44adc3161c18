// Positions in users' files, for error messages.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

namespace posecast {

// Where a JSON value was written, and where each value inside it was. Code that walks a message walks its Source beside
// it, so that the messages themselves stay plain.
class Source {
 public:
  using Parts = std::map<std::string, Source, std::less<>>;

  Source() = default;
  // A line of 0 means the whole file. Columns count characters, from 1.
  explicit Source(std::string file, int line = 0, int column = 0);
  Source(std::shared_ptr<const std::string> file, int line, int column, Parts parts);

  // Returns where a member or an element was written. If it was not written, that is where this value was.
  Source operator[](std::string_view key) const;
  Source operator[](int index) const { return (*this)[std::to_string(index)]; }

  // Returns a copy whose member `key` is `part`, for a value that was put together from several places.
  Source With(std::string_view key, const Source& part) const;
  // Returns the position that is this many characters further along the line. It has no parts.
  Source Shifted(int columns) const;

  std::string file() const { return file_ ? *file_ : ""; }
  int line() const { return line_; }
  int column() const { return column_; }
  // Returns FILE:LINE:COLUMN, or only the file if there is no line.
  std::string ToString() const;

 private:
  std::shared_ptr<const std::string> file_;
  int line_ = 0;
  int column_ = 0;
  std::shared_ptr<const Parts> parts_;
};

}  // namespace posecast
