// Finds which events of a sync group's clips are twins, as the graph is compiled. twin_events.h says what twins are.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>

#include <fmt/core.h>

#include "posecast/graph/clips/sync.h"
#include "posecast/graph/clips/twin_events.h"
#include "posecast/graph/compile/node_compiler.h"

namespace posecast::graph {

// Groups the events of a sync group's clips, its followers, into sets of twins. It works over one *period*: the number
// of spans after which all the clips line up again. Call Add for each follower, and then Link.
class TwinFinder {
 public:
  TwinFinder(std::span<const TwinEvents::Follower> followers, bool plays_once)
      : followers_(followers), plays_once_(plays_once) {
    for (const TwinEvents::Follower& follower : followers) {
      const int64_t period = std::lcm(period_, follower.spans->count());
      if (!follower.spans->clip().events.empty() && (period_ == 1 || period <= kMaxPeriod)) period_ = period;
    }
  }

  // Assigns each event of `follower` to a set of twins. An event joins the nearest set with the same Name that has no
  // event of this follower yet, or else starts a new set. Returns the number of events in a whole period.
  size_t Add(size_t follower) {
    const ClipSpans& spans = *followers_[follower].spans;
    if (period_ % spans.count() != 0 || spans.clip().duration() <= kTimeTolerance) return 0;
    const std::vector<Member> members = MembersOf(follower);

    std::vector<std::tuple<double, size_t, size_t>> pairings;  // Each holds a cost, a member's index and a set's index.
    for (size_t i = 0; i < members.size(); ++i) {
      for (const size_t set : SetsNear(members[i])) {
        if (const std::optional<double> cost = CostOf(sets_[set].front(), members[i]))
          pairings.emplace_back(*cost, i, set);
      }
    }
    std::ranges::sort(pairings);

    std::vector<bool> is_paired(members.size());
    for (const auto& [cost, i, set] : pairings) {
      if (is_paired[i] || sets_[set].back().follower == follower) continue;
      is_paired[i] = true;
      sets_[set].push_back(NearestTo(sets_[set].front().begin, members[i]));
    }
    for (size_t i = 0; i < members.size(); ++i) {
      if (is_paired[i]) continue;
      const Member first = NearestTo(static_cast<double>(period_) / 2, members[i]);
      sets_by_name_[NameOf(first)].emplace(first.begin, sets_.size());
      sets_.push_back({first});
    }
    return members.size();
  }

  // Fills in each follower's TwinEvents, and adds the sets' records to the state layout. Returns the first record and
  // their count.
  std::pair<Field<TwinRecord>, size_t> Link(const NodeCompiler& compiler) {
    std::erase_if(sets_, [this](const std::vector<Member>& set) { return !NeedsRecord(set); });
    if (sets_.empty()) return {};
    std::ranges::stable_sort(sets_, {}, [this](const std::vector<Member>& set) { return NameIdOf(set); });

    std::map<std::pair<size_t, size_t>, TwinEvents::Twin> twins;  // The key is a follower and one of its events.
    for (size_t record = 0; record < sets_.size(); ++record) {
      const std::vector<Member>& set = sets_[record];
      const double first = std::ranges::min(set, {}, &Member::begin).begin;
      const double last = std::ranges::max(set, {}, &Member::end).end;
      for (const Member& member : set) {
        const ClipSpans& spans = SpansOf(member);
        TwinEvents::Twin& twin = twins[{member.follower, member.event}];
        twin.event = member.event;
        twin.links.resize(period_ / spans.count());
        twin.links[member.loop] = {static_cast<int32_t>(record), member.shift};
        twin.lead = std::max(twin.lead, spans.SecondsAt(member.begin) - spans.SecondsAt(first) + kMargin);
        twin.lag = std::max(twin.lag, spans.SecondsAt(last) - spans.SecondsAt(member.end) + kMargin);
      }
    }

    const Field<TwinRecord> records = AddRecords(compiler);
    for (const auto& [key, twin] : twins) AddTwinTo(followers_[key.first], twin, records);
    return {records, sets_.size()};
  }

 private:
  // The longest period, in spans. Clips whose counts of markers would take longer to line up again get no twins.
  static constexpr int64_t kMaxPeriod = 1024;
  // Two events that do not overlap are twins only if, in the time of either clip, they are closer than both this many
  // seconds and a quarter of that clip's duration.
  static constexpr double kMaxSecondsApart = 0.25;
  // The padding around the time range of a set of twins, in seconds. It covers one clip's kTimeTolerance when that is
  // scaled to the time of a far longer clip.
  static constexpr double kMargin = 0.002;

  // A member of a set of twins: one event of one follower, in one of the loops that the follower makes in a period.
  struct Member {
    size_t follower;
    size_t event;
    int64_t loop;
    double begin;  // The event's start, in spans, as is `end`.
    double end;
    int32_t shift = 0;  // The whole periods subtracted from `begin` and `end`, to bring them near its twins'.
  };

  // What twins must have in common: their event channel, kind and id, and whether they are windows.
  using Name = std::tuple<uint32_t, EventKind, uint64_t, bool>;

  const ClipSpans& SpansOf(const Member& member) const { return *followers_[member.follower].spans; }
  const ClipEvent& EventOf(const Member& member) const { return SpansOf(member).clip().events[member.event]; }
  Name NameOf(const Member& member) const {
    const ClipEvent& event = EventOf(member);
    return {followers_[member.follower].event_channel, event.type.kind, event.type.id, event.is_window()};
  }

  // Returns the event id, a hash of the name, that all members of `set` share.
  uint64_t NameIdOf(const std::vector<Member>& set) const { return EventOf(set.front()).type.id; }

  // Adds a record for each set, and returns the first. Each name has a field of its own, so that a reload which changes
  // one name's events keeps the records of the others. The fields lie end to end, and serve as one array.
  Field<TwinRecord> AddRecords(const NodeCompiler& compiler) const {
    const auto is_valid = [](const TwinRecord& record) { return record.stage <= TwinRecord::Stage::kDone; };
    Field<TwinRecord> first;
    for (size_t start = 0, end = 0; start < sets_.size(); start = end) {
      const uint64_t id = NameIdOf(sets_[start]);
      while (end < sets_.size() && NameIdOf(sets_[end]) == id) ++end;
      const auto field = compiler.AddField<TwinRecord>(fmt::format("twins_{:016x}", id), is_valid, end - start);
      compiler.program().layout.EntryOf(field).since = HashScheme::kWithWeapons;
      compiler.KeepInReload(field);
      if (start == 0) first = field;
    }
    return first;
  }

  // Lists the follower's events over one period. Foot events and ID points are never delivered, so they need no twins.
  std::vector<Member> MembersOf(size_t follower) const {
    const ClipSpans& spans = *followers_[follower].spans;
    const RigClip& clip = spans.clip();
    std::vector<Member> members;
    for (size_t i = 0; i < clip.events.size(); ++i) {
      const ClipEvent& event = clip.events[i];
      if (event.type.kind == EventKind::kFoot || (event.type.kind == EventKind::kId && !event.is_window())) continue;
      for (int64_t loop = 0; loop < period_ / spans.count(); ++loop) {
        const auto first_span = static_cast<double>(loop * spans.count());
        members.push_back(
            {follower, i, loop, first_span + spans.SpansAt(event.time), first_span + spans.SpansAt(event.end)});
      }
    }
    return members;
  }

  // Returns `member` shifted by whole periods, so that it begins as near as possible to `position`.
  Member NearestTo(double position, Member member) const {
    if (plays_once_) return member;
    const double periods = std::floor((member.begin - position) / static_cast<double>(period_) + 0.5);
    member.begin -= periods * static_cast<double>(period_);
    member.end -= periods * static_cast<double>(period_);
    member.shift += static_cast<int32_t>(periods);
    return member;
  }

  // Returns the indices of the sets that `member` might join: the nearest few with the same Name on either side of it,
  // wrapping around the period.
  std::vector<size_t> SetsNear(const Member& member) {
    constexpr size_t kMaxOnEachSide = 4;
    const std::multimap<double, size_t>& sets = sets_by_name_[NameOf(member)];
    std::vector<size_t> near;
    auto after = sets.lower_bound(NearestTo(static_cast<double>(period_) / 2, member).begin);
    auto before = after;
    for (size_t i = 0; i < std::min(kMaxOnEachSide, sets.size()); ++i) {
      if (after == sets.end()) after = sets.begin();
      near.push_back((after++)->second);
      if (before == sets.begin()) before = sets.end();
      near.push_back((--before)->second);
    }
    return near;
  }

  // Returns the cost of pairing two events, or nothing if they are too far apart to be twins. The cost is their
  // distance, with a penalty for different payloads.
  std::optional<double> CostOf(const Member& first, const Member& other) const {
    const Member near = NearestTo(first.begin, other);
    const auto is_close_in = [&](const ClipSpans& spans) {
      return std::abs(spans.SecondsAt(near.begin) - spans.SecondsAt(first.begin)) <
             std::min(kMaxSecondsApart, spans.clip().duration() / 4) - kTimeTolerance;
    };
    const bool overlaps = std::max(first.begin, near.begin) < std::min(first.end, near.end);
    if (!overlaps && !is_close_in(SpansOf(first)) && !is_close_in(SpansOf(other))) return std::nullopt;
    const bool has_same_payload = EventOf(first).type.payload == EventOf(other).type.payload;
    return std::abs(near.begin - first.begin) + (has_same_payload ? 0 : static_cast<double>(period_));
  }

  // Returns whether `set` needs a TwinRecord to avoid duplicates. Point events that are all at one position do not:
  // every clip crosses them on the same tick, and only one clip delivers events on that tick.
  bool NeedsRecord(const std::vector<Member>& set) const {
    const auto [first, last] = std::ranges::minmax(set, {}, &Member::begin);
    return set.size() > 1 && (EventOf(set.front()).is_window() || last.begin - first.begin > 1e-6);
  }

  // Adds `twin` to the follower's TwinEvents, with the time ranges around it in which the records must be checked.
  static void AddTwinTo(const TwinEvents::Follower& follower, const TwinEvents::Twin& twin, Field<TwinRecord> records) {
    const RigClip& clip = follower.spans->clip();
    follower.twins->records_ = records;
    follower.twins->twins_.push_back(twin);
    for (int loop = -2; loop <= 1; ++loop) {
      const double start = clip.events[twin.event].time - twin.lead + loop * clip.duration();
      const double end = clip.events[twin.event].end + twin.lag + loop * clip.duration();
      if (end >= 0 && start <= clip.duration()) follower.twins->stretches_.push_back({start, end});
    }
  }

  std::span<const TwinEvents::Follower> followers_;
  bool plays_once_;
  int64_t period_ = 1;                     // The spans after which all the followers are back at their first markers.
  std::vector<std::vector<Member>> sets_;  // The sets of twins. Each has at most one event of each follower.
  // The index of each set, by its name and then by where in the period its first member is.
  std::map<Name, std::multimap<double, size_t>> sets_by_name_;
};

std::pair<Field<TwinRecord>, size_t> TwinEvents::FindTwins(std::span<const Follower> followers, bool plays_once,
                                                           const NodeCompiler& compiler) {
  if (followers.size() < 2) return {};
  TwinFinder finder(followers, plays_once);
  size_t& size = compiler.compilation().size;
  for (size_t follower = 0; follower < followers.size(); ++follower) {
    size += finder.Add(follower) / 4;
    if (size <= kMaxSize) continue;
    compiler.Error(
        compiler.source(),
        fmt::format("with these synced clips' events, this graph has more than the limit of {} parts", kMaxSize));
    return {};
  }
  return finder.Link(compiler);
}

}  // namespace posecast::graph
