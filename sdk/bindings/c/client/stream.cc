// The posecast_stream functions of client.h, which play a server's stream.

#include "posecast/client/stream.h"

#include <array>
#include <cmath>

#include <glm/gtc/type_ptr.hpp>

#include "client/credentials.h"
#include "posecast/c/internal/views.h"

namespace posecast::c {
namespace {

// Validates a caller's interest, and converts it to the SDK's type. `axes` converts from the caller's axes to
// Posecast's.
absl::StatusOr<Interest> ReadInterest(const posecast_interest* interest, const Axes& axes) {
  POSECAST_ASSIGN(const posecast_interest given, ReadSized(interest));
  Interest read{.nearest = given.nearest, .around = given.around, .bytes_per_second = given.bytes_per_second};
  if (given.has_centre != 0) read.centre = axes.Point(glm::make_vec3(given.centre));
  if (given.radius != 0) read.radius = axes.Length(given.radius);
  // These are checked here, because the server would end the whole stream if they were invalid.
  const auto is_near = [](double length) { return length >= 0 && length <= 1e9; };
  if (!is_near(read.radius.value_or(0)) || !is_near(glm::length(read.centre.value_or(glm::dvec3(0.0)))))
    return absl::InvalidArgumentError("an interest's radius must be from 0 to 1e9 m, and its centre no further away");
  if (read.bytes_per_second != 0 && !(read.bytes_per_second >= 1000 && std::isfinite(read.bytes_per_second)))
    return absl::InvalidArgumentError("a budget must be at least 1,000 bytes a second");
  return read;
}

// Validates a caller's stream options, and converts them to the SDK's type. `axes` is as for ReadInterest().
absl::StatusOr<StreamOptions> ReadOptions(const posecast_stream_options& given, const Axes& axes) {
  constexpr std::array kEncodings = {Encoding::kPoses, Encoding::kPlain, Encoding::kRecipes};
  if (given.encoding < 0 || given.encoding >= std::ssize(kEncodings))
    return absl::InvalidArgumentError("there is no encoding " + std::to_string(given.encoding));
  StreamOptions read{.encoding = kEncodings[given.encoding], .send_rate = given.send_rate, .name = TextOf(given.name)};
  POSECAST_ASSIGN(read.interest, ReadInterest(given.interest, axes));
  POSECAST_ASSIGN(read.credentials, Read(given.credentials));
  return read;
}

}  // namespace

// The object behind a `posecast_stream`. It owns a Stream, and the C structs that its calls return pointers to. Each
// public method is the body of a C function that client.h describes.
class StreamHandle {
 public:
  StreamHandle(Stream stream, const Axes& axes) : stream_(std::move(stream)), axes_(axes) {}

  Stream& stream() { return stream_; }

  absl::Status Advance(double seconds, const posecast_scene*& scene) {
    POSECAST_TRY(CheckSeconds(seconds));
    scene = ViewScene(stream_.Advance(seconds));
    return absl::OkStatus();
  }

  absl::Status Wait(uint64_t tick, double timeout_seconds, const posecast_scene*& scene) {
    POSECAST_TRY(CheckSeconds(timeout_seconds));
    POSECAST_ASSIGN(const Scene* newest, stream_.WaitForTick(tick, timeout_seconds));
    scene = ViewScene(*newest);
    return absl::OkStatus();
  }

  absl::Status GetRig(CharacterId id, const posecast_rig*& rig) {
    POSECAST_ASSIGN(const Character* character, Find(id));
    rig = rig_view_.Update(character->rig(), axes_);
    return absl::OkStatus();
  }

  absl::Status GetPose(CharacterId id, const posecast_pose*& pose) {
    POSECAST_ASSIGN(const Character* character, Find(id));
    // Each character has a view of its own, so that a renderer can gather all poses before it draws any.
    pose = pose_views_[character - scene_->characters().data()].Update(
        character->local_pose(), character->joint_matrices(), character->skinning_matrices(), axes_);
    return absl::OkStatus();
  }

  absl::Status SetInterest(const posecast_interest* interest) {
    POSECAST_ASSIGN(const Interest read, ReadInterest(interest, axes_.Inverse()));
    stream_.SetInterest(read);
    return absl::OkStatus();
  }

 private:
  // Returns the character `id` in the latest scene, or NOT_FOUND.
  absl::StatusOr<const Character*> Find(CharacterId id) const {
    if (const Character* character = scene_ != nullptr ? scene_->Find(id) : nullptr) return character;
    return absl::NotFoundError("the scene has no character " + std::to_string(id));
  }

  // Returns the scene's C form, and remembers the scene for the calls that ask about its characters.
  const posecast_scene* ViewScene(const Scene& scene) {
    const auto character_view = [this](const Character& character) {
      const std::optional<ClipTime>& clip = character.clip();
      return posecast_character{character.id(),
                                character.facts().game_id,
                                character.rig().id,
                                ViewOf(character.placement(), axes_),
                                character.facts().states.empty() ? "" : character.facts().states.front().state.c_str(),
                                clip ? clip->clip.c_str() : "",
                                clip ? clip->time : 0};
    };
    scene_ = &scene;
    if (pose_views_.size() < scene.characters().size()) pose_views_.resize(scene.characters().size());
    view_ = {{scene.moment().from_tick, scene.moment().to_tick, scene.moment().fraction},
             ListViews(scene.characters(), characters_, character_view),
             events_.Update(scene.events(), axes_),
             ListOf(scene.entered()),
             ListOf(scene.left()),
             scene.is_new_world() ? 1 : 0,
             scene.missed().empty() ? 0 : 1};
    return &view_;
  }

  Stream stream_;
  Axes axes_;
  const Scene* scene_ = nullptr;
  posecast_scene view_{};
  std::vector<posecast_character> characters_;
  EventsView events_;
  std::vector<PoseView> pose_views_;
  RigView rig_view_;
};

}  // namespace posecast::c

using posecast::c::Call;

struct posecast_stream final : posecast::c::StreamHandle {  // NOLINT(readability-identifier-naming)
  using StreamHandle::StreamHandle;
};

posecast_code posecast_stream_open(const char* address, const char* world, const posecast_stream_options* options,
                                   posecast_stream** stream) {
  return Call({address, world, stream}, [&]() -> absl::Status {
    POSECAST_ASSIGN(const posecast_stream_options given, posecast::c::ReadSized(options));
    POSECAST_ASSIGN(const auto axes, posecast::c::Axes::To(given.axes));
    POSECAST_ASSIGN(posecast::StreamOptions read, posecast::c::ReadOptions(given, axes.Inverse()));
    read.world = world;
    POSECAST_ASSIGN(posecast::Stream opened, Subscribe(address, read));
    *stream = new posecast_stream(std::move(opened), axes);
    return absl::OkStatus();
  });
}

void posecast_stream_close(posecast_stream* stream) { delete stream; }

posecast_code posecast_stream_advance(posecast_stream* stream, double seconds, const posecast_scene** scene) {
  return Call({stream, scene}, [&] { return stream->Advance(seconds, *scene); });
}

posecast_code posecast_stream_wait(posecast_stream* stream, uint64_t tick, double timeout_seconds,
                                   const posecast_scene** scene) {
  return Call({stream, scene}, [&] { return stream->Wait(tick, timeout_seconds, *scene); });
}

posecast_code posecast_stream_status(posecast_stream* stream) {
  return Call({stream}, [&] { return stream->stream().status(); });
}

posecast_code posecast_stream_rig(posecast_stream* stream, uint64_t character, const posecast_rig** rig) {
  return Call({stream, rig}, [&] { return stream->GetRig(character, *rig); });
}

posecast_code posecast_stream_pose(posecast_stream* stream, uint64_t character, const posecast_pose** pose) {
  return Call({stream, pose}, [&] { return stream->GetPose(character, *pose); });
}

posecast_code posecast_stream_set_interest(posecast_stream* stream, const posecast_interest* interest) {
  return Call({stream, interest}, [&] { return stream->SetInterest(interest); });
}

posecast_code posecast_stream_set_token(posecast_stream* stream, const char* token) {
  return Call({stream, token}, [&] { return stream->stream().SetToken(token); });
}
