#include "posecast/messages/interest_messages.h"

#include <algorithm>

#include "posecast/messages/converters.h"
#include "posecast/v1/control.pb.h"
#include "posecast/v1/stream.pb.h"

namespace posecast::wire {
namespace {

static_assert(static_cast<int>(Encoding::kRecipes) == v1::ENCODING_RECIPES);

// Returns a repeated field as a vector.
template <typename List>
auto Copied(const List& list) {
  return std::vector(list.begin(), list.end());
}

// Appends a vector to a repeated field.
template <typename T, typename List>
void CopyTo(const std::vector<T>& from, List& to) {
  to.Add(from.begin(), from.end());
}

}  // namespace

void Write(const Interest& interest, v1::Interest& out) {
  if (interest.characters) CopyTo(*interest.characters, *out.mutable_characters()->mutable_ids());
  if (interest.radius) out.set_radius(*interest.radius);
  out.set_nearest(interest.nearest);
  out.set_around(interest.around);
  if (interest.centre) Write(*interest.centre, *out.mutable_centre());
  CopyTo(interest.tier_distances, *out.mutable_tier_distances());
  out.set_finest_tier(interest.finest_tier);
  out.set_bytes_per_second(interest.bytes_per_second);
}

Interest Read(const v1::Interest& message) {
  return {IfSet(message.has_characters(), Copied(message.characters().ids())),
          IfSet(message.has_radius(), message.radius()),
          message.nearest(),
          message.around(),
          IfSet(message.has_centre(), Read(message.centre())),
          Copied(message.tier_distances()),
          message.finest_tier(),
          message.bytes_per_second()};
}

void Write(const ViewRule& rule, v1::ViewRule& out) {
  if (rule.interest) Write(*rule.interest, *out.mutable_interest());
  if (rule.only) CopyTo(*rule.only, *out.mutable_only()->mutable_ids());
  CopyTo(rule.hidden, *out.mutable_hidden());
  CopyTo(rule.owned, *out.mutable_owned());
}

ViewRule Read(const v1::ViewRule& message) {
  return {IfSet(message.has_interest(), Read(message.interest())),
          IfSet(message.has_only(), Copied(message.only().ids())), Copied(message.hidden()), Copied(message.owned())};
}

void Write(const Subscription& subscription, v1::Subscription& out) {
  Write(subscription.interest, *out.mutable_interest());
  out.set_encoding(static_cast<v1::Encoding>(subscription.encoding));
  out.set_send_rate(subscription.send_rate);
  out.set_name(subscription.name);
  out.set_recipe_version(subscription.recipe_version);
  out.set_sliced(subscription.sliced);
  out.set_morphs(subscription.morphs);
  if (!subscription.resume) return;
  out.mutable_resume()->set_world_id(subscription.resume->world_id);
  out.mutable_resume()->set_tick(subscription.resume->tick);
  CopyTo(subscription.resume->characters, *out.mutable_resume()->mutable_characters());
}

absl::StatusOr<Subscription> Read(const v1::Subscription& message) {
  if (!v1::Encoding_IsValid(message.encoding()))
    return absl::UnimplementedError("this server does not know that encoding");
  const v1::Resume& resume = message.resume();
  Subscription subscription{
      Read(message.interest()), static_cast<Encoding>(std::max(message.encoding(), v1::ENCODING_PLAIN)),
      message.send_rate(), message.name(),
      IfSet(message.has_resume(), Resume{resume.world_id(), resume.tick(), Copied(resume.characters())})};
  if (message.has_recipe_version()) subscription.recipe_version = message.recipe_version();
  subscription.sliced = message.sliced();
  subscription.morphs = message.morphs();
  return subscription;
}

void Write(const WorldOptions& options, v1::CreateWorldRequest& out) {
  out.set_tick_rate(options.tick_rate);
  out.set_stepped(options.stepped);
  out.set_history_seconds(options.history_seconds);
  out.set_ground(options.ground.value_or(0));
  out.set_no_ground(!options.ground);
  out.set_max_moment_ticks(options.max_moment_ticks);
  for (const auto& [error, drop_below, every] : options.tiers) {
    v1::Tier& tier = *out.add_tiers();
    tier.set_error(error);
    tier.set_drop_below(drop_below);
    tier.set_every(every);
  }
  CopyTo(options.exposed_parameters, *out.mutable_exposed_parameters());
  CopyTo(options.exposed_curves, *out.mutable_exposed_curves());
}

WorldOptions Read(const v1::CreateWorldRequest& message) {
  WorldOptions options{.stepped = message.stepped(),
                       .exposed_parameters = Copied(message.exposed_parameters()),
                       .exposed_curves = Copied(message.exposed_curves())};
  if (message.has_history_seconds()) options.history_seconds = message.history_seconds();
  options.ground = IfSet(!message.no_ground(), message.ground());
  options.max_moment_ticks = message.max_moment_ticks();
  if (message.has_tick_rate()) options.tick_rate = message.tick_rate();
  for (const v1::Tier& tier : message.tiers())
    options.tiers.push_back({tier.error(), tier.drop_below(), std::max(tier.every(), 1u)});
  return options;
}

}  // namespace posecast::wire
