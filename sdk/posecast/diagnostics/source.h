// Positions in users' files, for error messages.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

namespace posecast {

// The position of a JSON value in its file, with the positions of all values nested in it. Code that walks a Protobuf
// message indexes the Source in step with it, so that messages need not carry positions.
class Source {
 public:
  // The positions of an object's members by key, or of an array's elements by decimal index.
  using Parts = std::map<std::string, Source, std::less<>>;

  Source() = default;
  // A line of 0 means the whole file. Columns count characters, from 1.
  explicit Source(std::string file, int line = 0, int column = 0);
  Source(std::shared_ptr<const std::string> file, int line, int column, Parts parts);

  // These return the position of a member or an element. If the file omits it, they return the enclosing value's
  // position.
  Source operator[](std::string_view key) const;
  Source operator[](int index) const { return (*this)[std::to_string(index)]; }
  // Returns whether the file has the member `key`.
  bool Has(std::string_view key) const { return parts_ != nullptr && parts_->contains(key); }

  // Returns a copy whose member `key` is `part`, for a value that was put together from several places.
  Source With(std::string_view key, const Source& part) const;
  // Returns the position that is `columns` characters further along the line. It has no parts.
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
