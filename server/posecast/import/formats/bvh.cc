#include "posecast/import/formats/bvh.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include <absl/strings/ascii.h>

#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/diagnostics/utf8.h"
#include "posecast/import/files.h"
#include "posecast/import/text.h"
#include "posecast/rig/references.h"

namespace posecast {
namespace {

// The limit on frames times joints, which is the same as a baked clip's limit on keys times joints.
constexpr double kMaxJointFrames = 16e6;

// One column of a frame, such as Zrotation.
struct BvhChannel {
  Curve::Property property;
  int axis;  // 0, 1 or 2, for X, Y or Z.
};

// A joint as the HIERARCHY section declares it.
struct BvhJoint {
  std::string name;
  int parent = kNoJoint;
  int depth = 0;
  glm::dvec3 offset{0.0};
  std::vector<BvhChannel> channels;
};

// Parses the text of one BVH file into a Model.
class BvhParser {
 public:
  explicit BvhParser(std::string_view text) : text_(text) {}

  absl::StatusOr<Model> Read() {
    if (NextKeyword() != "hierarchy") return Invalid("this is not BVH: it does not start with HIERARCHY");
    POSECAST_TRY(ReadHierarchy());
    Model model{.is_motion_capture = true};
    std::vector<Curve> curves;
    POSECAST_TRY(ReadMotion(curves, model.warnings));
    const bool seems_absolute = SeemsToHaveAbsolutePositions(curves);
    const bool is_absolute = AbsolutePositionsReachGround(curves).value_or(seems_absolute);
    model.differs_from_revision_1 = is_absolute != seems_absolute;
    if (!is_absolute) {
      for (Curve& curve : curves) {
        if (curve.property != Curve::Property::kTranslation) continue;
        for (glm::vec4& value : curve.values) value += glm::vec4(KeyedOffset(joints_[curve.joint]), 0);
      }
    }

    const std::vector<int> indices = MakeSkeleton(model);
    if (times_.empty()) return model;
    for (Curve& curve : curves) {
      curve.joint = indices[curve.joint];
      curve.times = times_;
    }
    model.clips.push_back(ModelClip::Of("animation_0", times_.back(), model.skeleton, std::move(curves)));
    model.clips.back().frame_rate = frame_seconds_ > 0 ? 1 / frame_seconds_ : 0;
    return model;
  }

 private:
  // Whether `c` is white space. NUL and the DOS end-of-file character count too.
  static bool IsSpace(char c) { return absl::ascii_isspace(c) || c == '\0' || c == '\x1a'; }

  // Consumes and returns the next word, which is empty at the end of the file. Each character of `ends` is a word by
  // itself.
  std::string_view NextWord(std::string_view ends = "{}:") {
    while (position_ < text_.size() && IsSpace(text_[position_])) ++position_;
    const size_t start = position_;
    const auto ends_word = [&](char c) { return IsSpace(c) || std::ranges::find(ends, c) != ends.end(); };
    while (position_ < text_.size() && !ends_word(text_[position_])) ++position_;
    if (position_ == start && position_ < text_.size()) ++position_;
    return text_.substr(start, position_ - start);
  }

  // Consumes the next word, and returns it in lower case.
  std::string NextKeyword() { return absl::AsciiStrToLower(std::string(NextWord())); }

  // Returns a syntax error, which says that the file has `found` where `wanted` should be.
  absl::Status Unexpected(std::string_view found, std::string_view wanted) const {
    if (found.empty()) return Invalid("the file is cut short: it ends where {} should be", wanted);
    return Invalid("line {} has {} where {} should be", 1 + std::ranges::count(text_.substr(0, position_), '\n'),
                   Quoted(found), wanted);
  }

  // Consumes and parses a number, skipping a colon before it. Fails if its magnitude is over kMaxDistance.
  absl::StatusOr<double> NextNumber() {
    std::string_view word = NextWord();
    if (word == ":") word = NextWord();
    std::optional<double> number = ParseNumber(word);
    if (!number) {
      // Some exporters write a decimal comma, as their user's locale has it.
      std::string with_point(word);
      std::ranges::replace(with_point, ',', '.');
      number = ParseNumber(with_point);
    }
    if (number && std::abs(*number) <= kMaxDistance) return *number;
    return Unexpected(word, "a number of at most 1e9");
  }

  // Reads the HIERARCHY section into `joints_`, up to and including the keyword MOTION.
  absl::Status ReadHierarchy() {
    std::vector<int> open;  // The joints whose braces are open, with kNoJoint for an End Site.
    for (std::string word = NextKeyword(); !open.empty() || joints_.empty() || word != "motion"; word = NextKeyword()) {
      const int joint = open.empty() ? kNoJoint : open.back();
      if ((word == "root" && open.empty()) || ((word == "joint" || word == "end") && joint != kNoJoint)) {
        const size_t end = std::min(text_.find_first_of("{\r\n", position_), text_.size());
        const std::string name(text_.substr(position_, end - position_));
        position_ = end;
        if (const std::string_view brace = NextWord(); brace != "{") return Unexpected(brace, "'{'");
        open.push_back(word == "end" ? kNoJoint : static_cast<int>(joints_.size()));
        if (word != "end")
          joints_.push_back({std::string(absl::StripAsciiWhitespace(name)), joint, static_cast<int>(open.size())});
        if (joints_.size() > kMaxJoints) return Invalid("it has more than the limit of {} joints", kMaxJoints);
      } else if (word == "offset" && !open.empty()) {
        glm::dvec3 offset(0.0);
        for (int axis = 0; axis < 3; ++axis) {
          POSECAST_ASSIGN(offset[axis], NextNumber());
        }
        if (joint != kNoJoint) joints_[joint].offset = offset;
      } else if (word == "channels" && joint != kNoJoint) {
        POSECAST_TRY(ReadChannels(joint));
      } else if (word == "}" && !open.empty()) {
        open.pop_back();
      } else {
        return Unexpected(word, open.empty() ? "ROOT or MOTION" : "OFFSET, CHANNELS, JOINT, End Site or '}'");
      }
    }
    return absl::OkStatus();
  }

  // Reads the count and the names that follow the keyword CHANNELS, for `joint`.
  absl::Status ReadChannels(int joint) {
    constexpr std::array<std::string_view, 3> kProperties = {"position", "rotation", "scale"};
    POSECAST_ASSIGN(const double count, NextNumber());
    if (!(count >= 0 && count <= 9) || !joints_[joint].channels.empty())
      return Invalid("joint {} must have one list of 0 to 9 channels", Quoted(joints_[joint].name));
    for (int i = 0; i < count; ++i) {
      const std::string word = NextKeyword();
      const auto* property = std::ranges::find(kProperties, word.empty() ? word : word.substr(1));
      if (property == kProperties.end() || word[0] < 'x' || word[0] > 'z')
        return Unexpected(word, "a channel such as Zrotation");
      joints_[joint].channels.push_back({static_cast<Curve::Property>(property - kProperties.begin()), word[0] - 'x'});
    }
    channel_order_.push_back(joint);
    return absl::OkStatus();
  }

  // Reads the MOTION section into `times_`, and into a curve for each property that has channels.
  absl::Status ReadMotion(std::vector<Curve>& curves, std::vector<std::string>& warnings) {
    if (const std::string word = NextKeyword(); word != "frames") return Unexpected(word, "'Frames:'");
    POSECAST_ASSIGN(const double frames, NextNumber());
    for (const std::string_view wanted : {"frame", "time"}) {
      if (const std::string word = NextKeyword(); word != wanted) return Unexpected(word, "'Frame Time:'");
    }
    POSECAST_ASSIGN(frame_seconds_, NextNumber());
    if (frames < 0 || (frames > 1 && frame_seconds_ < 10 * kTimeTolerance))
      return Invalid("it must have 0 or more frames, of 0.1 ms or longer");
    if (frames * frame_seconds_ > kMaxClipSeconds || frames * static_cast<double>(joints_.size()) > kMaxJointFrames)
      return Invalid("it is over the limit of a day, or of {:.0f} frames times joints; cut it up", kMaxJointFrames);

    for (const int joint : channel_order_) {
      for (const auto property : {Curve::Property::kTranslation, Curve::Property::kRotation, Curve::Property::kScale}) {
        if (std::ranges::count(joints_[joint].channels, property, &BvhChannel::property) > 0)
          curves.push_back({joint, property});
      }
    }
    for (int frame = 0; frame < frames; ++frame) {
      const absl::Status status = ReadFrame(curves);
      if (!status.ok() && position_ == text_.size())
        return Invalid("the file is cut short: it has {} of its {} frames", frame, frames);
      POSECAST_TRY(status);
      times_.push_back(static_cast<float>(frame * frame_seconds_));
    }
    if (!IsAtEndOfLine()) return Invalid("its frames have more numbers than its joints have channels");
    if (!NextWord().empty())
      warnings.push_back(fmt::format("it says that it has {} frames; those after are left out", frames));
    return absl::OkStatus();
  }

  // Skips spaces and tabs, and returns whether the line ends there.
  bool IsAtEndOfLine() {
    while (position_ < text_.size() && (text_[position_] == ' ' || text_[position_] == '\t')) ++position_;
    return position_ == text_.size() || IsSpace(text_[position_]);
  }

  // Reads one line of numbers, and appends a value to each curve.
  absl::Status ReadFrame(std::vector<Curve>& curves) {
    if (!IsAtEndOfLine()) return Unexpected(NextWord(), "the end of a frame");
    auto curve = curves.begin();
    for (const int joint : channel_order_) {
      glm::dvec3 position = joints_[joint].offset;
      glm::dquat rotation(1, 0, 0, 0);
      glm::dvec3 scale(1.0);
      for (const auto [property, axis] : joints_[joint].channels) {
        POSECAST_ASSIGN(const double number, NextNumber());
        if (property == Curve::Property::kRotation) {
          rotation *= RotationAbout(axis, number);
        } else {
          (property == Curve::Property::kScale ? scale : position)[axis] = number;
        }
      }
      const std::array<glm::vec4, 3> values = {
          glm::vec4(position, 0), glm::vec4(rotation.x, rotation.y, rotation.z, rotation.w), glm::vec4(scale, 0)};
      for (; curve != curves.end() && curve->joint == joint; ++curve)
        curve->values.push_back(values[static_cast<size_t>(curve->property)]);
    }
    return absl::OkStatus();
  }

  // Returns the joint's offset along the axes that have position channels, and 0 along the others.
  static glm::vec3 KeyedOffset(const BvhJoint& joint) {
    glm::dvec3 keyed(0.0);
    for (const auto [property, axis] : joint.channels) {
      if (property == Curve::Property::kTranslation) keyed[axis] = joint.offset[axis];
    }
    return keyed;
  }

  // Guesses whether a position replaces its joint's offset, rather than being added to it; exporters do both. An
  // absolute position is mostly near the offset, and an added one mostly near 0. The bones decide if they have position
  // channels, and otherwise the root's height does.
  bool SeemsToHaveAbsolutePositions(std::span<const Curve> curves) const {
    constexpr float kNear = 0.15f;
    std::array<int, 2> votes{};
    float sum = 0;
    for (const Curve& curve : curves) {
      if (curve.property != Curve::Property::kTranslation) continue;
      const bool is_root = joints_[curve.joint].parent == kNoJoint;
      glm::vec3 offset = KeyedOffset(joints_[curve.joint]);
      const float longest = std::max({std::abs(offset.x), std::abs(offset.y), std::abs(offset.z)});
      if (is_root) offset *= glm::step(longest, glm::abs(offset));
      for (size_t frame = 0; frame < curve.values.size() && longest > 1e-6f; ++frame) {
        const float share = glm::dot(glm::vec3(curve.values[frame]), offset) / glm::dot(offset, offset);
        votes[is_root ? 1 : 0] += (std::abs(share - 1) < kNear ? 1 : 0) - (std::abs(share) < kNear ? 1 : 0);
        sum += share;
      }
    }
    const int vote = votes[0] != 0 ? votes[0] : votes[1];
    return vote != 0 ? vote > 0 : sum > 0;
  }

  // Returns whether treating positions as absolute keeps the body nearer to the ground than adding them to the offset
  // does. This overrides SeemsToHaveAbsolutePositions(), which a body that lies or jumps throughout misleads. Returns
  // nothing unless the skeleton stands on the ground at rest, and only its root has position channels.
  std::optional<bool> AbsolutePositionsReachGround(std::span<const Curve> curves) const {
    constexpr size_t kMaxSampledFrames = 200;
    const glm::dvec3 offset = KeyedOffset(joints_.front());
    int up = 0;
    for (int axis = 1; axis < 3; ++axis) up = offset[axis] > offset[up] ? axis : up;
    const auto moves_bone = [](const Curve& curve) {
      return curve.joint != 0 && curve.property == Curve::Property::kTranslation;
    };
    if (times_.empty() || !(offset[up] > 0) || std::ranges::any_of(curves, moves_bone)) return std::nullopt;

    std::vector<Joint> joints;
    joints.reserve(joints_.size());
    for (const BvhJoint& joint : joints_) joints.push_back({"", joint.parent, {joint.offset}});
    const Skeleton skeleton(std::move(joints));
    std::vector<Transform> pose(skeleton.rest_pose().begin(), skeleton.rest_pose().end());
    std::vector<glm::mat4> matrices(pose.size());
    const auto lowest_height = [&] {
      ToModelSpace(skeleton, pose, matrices);
      return std::ranges::min(matrices, {}, [&](const glm::mat4& matrix) { return matrix[3][up]; })[3][up];
    };
    if (!(std::abs(lowest_height()) < offset[up] / 4)) return std::nullopt;

    int votes = 0;
    for (size_t frame = 0; frame < times_.size(); frame += 1 + times_.size() / kMaxSampledFrames) {
      for (const Curve& curve : curves) {
        const glm::vec4& value = curve.values[frame];
        if (curve.property == Curve::Property::kTranslation) pose[curve.joint].translation = value;
        if (curve.property == Curve::Property::kRotation)
          pose[curve.joint].rotation = {value.w, value.x, value.y, value.z};
      }
      votes += lowest_height() > -offset[up] / 2 ? 1 : -1;
    }
    return votes != 0 ? std::optional(votes > 0) : std::nullopt;
  }

  // Gives the model its skeleton, in breadth-first order. Returns the skeleton index of each entry of `joints_`.
  std::vector<int> MakeSkeleton(Model& model) {
    std::set<std::string> taken;
    for (size_t i = 0; i < joints_.size(); ++i) joints_[i].name = UniqueName(joints_[i].name, "node", i, taken);
    std::vector<int> order(joints_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [this](int joint) { return joints_[joint].depth; });
    std::vector<int> indices(order.size());
    std::vector<Joint> joints(order.size());
    for (int index = 0; index < std::ssize(order); ++index) {
      const BvhJoint& joint = joints_[order[index]];
      indices[order[index]] = index;
      joints[index] = {joint.name, joint.parent == kNoJoint ? kNoJoint : indices[joint.parent], {joint.offset}};
    }
    model.skeleton = Skeleton(std::move(joints));
    return indices;
  }

  std::string_view text_;
  size_t position_ = 0;
  std::vector<BvhJoint> joints_;
  std::vector<int> channel_order_;  // The joints, in the order that a frame has their numbers.
  double frame_seconds_ = 0;
  std::vector<float> times_;
};

}  // namespace

absl::StatusOr<Model> ReadBvh(std::string bytes) { return BvhParser(DecodeText(std::move(bytes))).Read(); }

}  // namespace posecast
