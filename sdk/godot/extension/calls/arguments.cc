#include "calls/arguments.h"

#include <algorithm>
#include <functional>
#include <stdexcept>
#include <string>
#include <utility>

#include "calls/geometry.h"

namespace posecast::godot {

// One dictionary that is being read. A field keeps its value if its key is absent or null.
class Arguments::Fields {
 public:
  Fields(Arguments& owner, const Variant& dictionary) : owner_(owner), dictionary_(dictionary) {
    for (const Variant& key : dictionary.Keys()) given_.push_back(key.ToText());
  }

  // Calls `read` with the value of `key` if there is one, and returns whether there is.
  bool With(const char* key, const std::function<void(const Variant&)>& read) {
    known_.emplace_back(key);
    const Variant value = dictionary_.Get(key);
    if (value.type() == Type::kNil) return false;
    try {
      read(value);
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument("'" + known_.back() + "': " + error.what());
    }
    return true;
  }

  template <typename Field>
  bool Read(const char* key, Field& field) {
    return With(key, [&](const Variant& value) { Convert(value, field); });
  }

  // Reads an array. `items` is then not null, even if the array is empty.
  template <typename Item>
  bool Read(const char* key, const Item*& items, size_t& count) {
    return With(key, [&](const Variant& array) {
      const std::vector<Variant> values = array.ToItems();
      count = values.size();
      Item* converted = owner_.Keep(std::vector<Item>(count + 1))->data();
      for (size_t i = 0; i < count; ++i) Convert(values[i], converted[i]);
      items = converted;
    });
  }

  // Returns the finished struct, unless the dictionary has a key that was not asked for.
  template <typename Struct>
  Struct Finish(const Struct& result) const {
    for (const std::string& key : given_) {
      if (std::ranges::find(known_, key) != known_.end()) continue;
      std::string message = "there is no option '" + key + "'; the options are";
      for (const std::string& known : known_) message.append(&known == known_.data() ? " " : ", ").append(known);
      throw std::invalid_argument(message);
    }
    return result;
  }

 private:
  static void Convert(const Variant& value, double& field) { field = value.ToFloat(); }
  static void Convert(const Variant& value, float& field) { field = static_cast<float>(value.ToFloat()); }
  static void Convert(const Variant& value, uint64_t& field) { field = IdOf(value); }
  static void Convert(const Variant& value, posecast_placement& field) { field = PlacementOf(value.ToTransform()); }
  static void Convert(const Variant& value, posecast_transform& field) { field = Decompose(value.ToTransform()); }
  void Convert(const Variant& value, const char*& field) { field = owner_.Keep(value.ToText())->c_str(); }

  template <std::integral Integer>
  static void Convert(const Variant& value, Integer& field) {
    const int64_t number = value.type() == Type::kBool ? int64_t{value.ToBool()} : value.ToInt();
    if (!std::in_range<Integer>(number)) throw std::invalid_argument(std::to_string(number) + " is out of range");
    field = static_cast<Integer>(number);
  }

  // NOLINTBEGIN(modernize-avoid-c-arrays): the C structs have these.
  static void Convert(const Variant& value, double (&field)[3]) { std::ranges::copy(value.ToVector3(), field); }
  static void Convert(const Variant& value, double (&field)[4]) { std::ranges::copy(value.ToQuaternion(), field); }
  // NOLINTEND(modernize-avoid-c-arrays)

  void Convert(const Variant& value, posecast_moment& moment) {
    Fields fields(owner_, value);
    fields.Read("from_tick", moment.from_tick);
    fields.Read("to_tick", moment.to_tick);
    fields.Read("fraction", moment.fraction);
    fields.Finish(moment);
  }

  void Convert(const Variant& value, posecast_tier& tier) {
    Fields fields(owner_, value);
    fields.Read("error", tier.error);
    fields.Read("drop_below", tier.drop_below);
    fields.Read("every", tier.every);
    fields.Finish(tier);
  }

  void Convert(const Variant& value, posecast_joint& joint) {
    Fields fields(owner_, value);
    fields.Read("name", joint.name);
    fields.Read("parent", joint.parent);
    fields.Read("rest", joint.rest);
    fields.Finish(joint);
  }

  Arguments& owner_;
  const Variant& dictionary_;
  std::vector<std::string> given_;
  std::vector<std::string> known_;
};

posecast_player_options Arguments::PlayerOptions(const Variant& dictionary) {
  posecast_playback_options* playback = Keep(posecast_playback_options{.size = sizeof *playback});
  posecast_player_options options{.size = sizeof options, .axes = POSECAST_AXES_GODOT, .playback = playback};
  Fields fields(*this, dictionary);
  fields.Read("encoding", options.encoding);
  fields.Read("send_rate", options.send_rate);
  fields.Read("name", options.name);
  fields.Read("token", options.token);
  fields.Read("delivery", options.delivery);
  fields.With("interest", [&](const Variant& value) { options.interest = Keep(Interest(value)); });
  fields.Read("reconnect_seconds", playback->reconnect_seconds);
  fields.Read("min_delay_seconds", playback->min_delay_seconds);
  fields.Read("max_delay_seconds", playback->max_delay_seconds);
  fields.Read("max_extrapolation_seconds", playback->max_extrapolation_seconds);
  return fields.Finish(options);
}

posecast_prediction_options Arguments::PredictionOptions(const Variant& dictionary) {
  posecast_prediction_options options{.size = sizeof options};
  Fields fields(*this, dictionary);
  fields.Read("smoothing_seconds", options.smoothing_seconds);
  fields.Read("extra_latency_seconds", options.extra_latency_seconds);
  return fields.Finish(options);
}

posecast_interest Arguments::Interest(const Variant& dictionary) {
  posecast_interest interest{.size = sizeof interest};
  Fields fields(*this, dictionary);
  fields.Read("radius", interest.radius);
  fields.Read("nearest", interest.nearest);
  fields.Read("around", interest.around);
  interest.has_centre = fields.Read("centre", interest.centre) ? 1 : 0;
  fields.Read("characters", interest.characters, interest.character_count);
  fields.Read("bytes_per_second", interest.bytes_per_second);
  fields.Read("tier_distances", interest.tier_distances, interest.tier_distance_count);
  fields.Read("finest_tier", interest.finest_tier);
  return fields.Finish(interest);
}

posecast_engine_skeleton Arguments::EngineSkeleton(const Variant& dictionary) {
  posecast_transform* root_parent = Keep(posecast_transform{});
  posecast_engine_skeleton skeleton{.size = sizeof skeleton, .joints = {.stride = sizeof(posecast_joint)}};
  const posecast_joint* joints = nullptr;
  Fields fields(*this, dictionary);
  fields.Read("joints", joints, skeleton.joints.count);
  skeleton.joints.items = joints;
  if (fields.Read("root_parent", *root_parent)) skeleton.root_parent = root_parent;
  return fields.Finish(skeleton);
}

std::span<const posecast_command> Arguments::Commands(const Variant& array, uint64_t character, uint64_t tick) {
  std::vector<posecast_command>& commands = *Keep(std::vector<posecast_command>());
  for (const Variant& dictionary : array.ToItems()) {
    posecast_command command{.size = sizeof command, .character = character, .tick = tick};
    Fields fields(*this, dictionary);
    fields.Read("kind", command.kind);
    fields.Read("character", command.character);
    fields.Read("name", command.name);
    fields.Read("text", command.text);
    fields.Read("number", command.number);
    fields.Read("position", command.placement.position);
    fields.Read("rotation", command.placement.rotation);
    fields.Read("inertial", command.inertial);
    commands.push_back(fields.Finish(command));
  }
  return commands;
}

posecast_world_options Arguments::WorldOptions(const Variant& dictionary) {
  posecast_world_options options{.size = sizeof options};
  Fields fields(*this, dictionary);
  fields.Read("stepped", options.stepped);
  fields.Read("tick_rate", options.tick_rate);
  options.has_history_seconds = fields.Read("history_seconds", options.history_seconds) ? 1 : 0;
  fields.Read("max_moment_ticks", options.max_moment_ticks);
  options.has_no_ground = fields.Read("ground", options.ground) ? 0 : 1;
  fields.Read("tiers", options.tiers, options.tier_count);
  fields.Read("exposed_parameters", options.exposed_parameters, options.exposed_parameter_count);
  fields.Read("exposed_curves", options.exposed_curves, options.exposed_curve_count);
  return fields.Finish(options);
}

posecast_control_options Arguments::ControlOptions(const Variant& dictionary) {
  posecast_credentials* credentials = Keep(posecast_credentials{.size = sizeof *credentials});
  posecast_control_options options{.size = sizeof options, .axes = POSECAST_AXES_GODOT, .credentials = credentials};
  Fields fields(*this, dictionary);
  fields.Read("retry_seconds", options.retry_seconds);
  fields.Read("token", credentials->token);
  fields.Read("tls", credentials->tls);
  fields.Read("ca_file", credentials->ca_file);
  fields.Read("server_name", credentials->server_name);
  fields.Read("certificate_file", credentials->certificate_file);
  fields.Read("key_file", credentials->key_file);
  fields.Read("insecure", credentials->insecure);
  return fields.Finish(options);
}

posecast_new_character Arguments::NewCharacter(const Variant& dictionary) {
  posecast_new_character character{.size = sizeof character};
  Fields fields(*this, dictionary);
  fields.Read("graph", character.graph);
  fields.Read("variation", character.variation);
  fields.Read("rig", character.rig);
  fields.Read("transform", character.placement);
  fields.Read("game_id", character.game_id);
  character.has_groups = fields.Read("groups", character.groups) ? 1 : 0;
  character.has_seed = fields.Read("seed", character.seed) ? 1 : 0;
  if (fields.Read("scale", character.scale) && character.scale == 0)
    throw std::invalid_argument("a scale must not be 0");
  fields.Read("blackboards", character.blackboards, character.blackboard_count);
  fields.With("applies_root_motion",
              [&](const Variant& value) { character.ignores_root_motion = value.ToBool() ? 0 : 1; });
  fields.With("parameters", [&](const Variant& value) {
    const std::span commands = Commands(value);
    character.parameters = commands.data();
    character.parameter_count = commands.size();
  });
  return fields.Finish(character);
}

posecast_view_rule Arguments::ViewRule(const Variant& dictionary) {
  posecast_view_rule rule{.size = sizeof rule};
  Fields fields(*this, dictionary);
  fields.With("interest", [&](const Variant& value) { rule.interest = Keep(Interest(value)); });
  rule.has_only = fields.Read("only", rule.only, rule.only_count) ? 1 : 0;
  fields.Read("hidden", rule.hidden, rule.hidden_count);
  fields.Read("owned", rule.owned, rule.owned_count);
  return fields.Finish(rule);
}

posecast_obstacle Arguments::Obstacle(const Variant& dictionary) {
  posecast_obstacle obstacle{.size = sizeof obstacle};
  Fields fields(*this, dictionary);
  fields.Read("name", obstacle.name);
  fields.Read("transform", obstacle.placement);
  fields.Read("half_extents", obstacle.half_extents);
  fields.Read("radius", obstacle.radius);
  fields.Read("vertices", obstacle.vertices, obstacle.vertex_count);
  obstacle.vertex_count /= 3;
  fields.Read("indices", obstacle.indices, obstacle.index_count);
  return fields.Finish(obstacle);
}

posecast_hit_query Arguments::HitQuery(const Variant& dictionary) {
  posecast_hit_query query{.size = sizeof query};
  Fields fields(*this, dictionary);
  fields.Read("shape", query.shape);
  fields.Read("origin", query.origin);
  fields.Read("direction", query.direction);
  fields.Read("end", query.end);
  fields.Read("length", query.length);
  fields.Read("radius", query.radius);
  fields.Read("seconds_ago", query.seconds_ago);
  fields.Read("moment", query.moment);
  fields.Read("ignore", query.ignored, query.ignored_count);
  query.has_groups = fields.Read("groups", query.groups) ? 1 : 0;
  fields.Read("hitbox_groups", query.hitbox_groups, query.hitbox_group_count);
  fields.Read("skip_windows", query.skip_windows, query.skip_window_count);
  fields.Read("blocked_by_obstacles", query.blocked_by_obstacles);
  return fields.Finish(query);
}

posecast_locate_query Arguments::LocateQuery(const Variant& dictionary) {
  posecast_locate_query query{.size = sizeof query};
  Fields fields(*this, dictionary);
  fields.Read("character", query.character);
  fields.Read("joints", query.joints, query.joint_count);
  fields.Read("sockets", query.sockets, query.socket_count);
  fields.Read("hitboxes", query.hitboxes);
  fields.Read("seconds_ago", query.seconds_ago);
  fields.Read("moment", query.moment);
  return fields.Finish(query);
}

}  // namespace posecast::godot
