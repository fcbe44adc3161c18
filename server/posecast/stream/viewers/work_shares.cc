#include "posecast/stream/viewers/work_shares.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "posecast/base/assert.h"

namespace posecast {
namespace {

// A viewer may be this many ticks' work in debt before its frames have to wait.
constexpr double kTicksOfCredit = 4;
// After waiting this long, even a large frame is sent out of its viewer's share.
constexpr double kLongestWaitSeconds = 2;
// The time constant with which a viewer's use of the pool decays.
constexpr double kMemorySeconds = 1;
// Other threads encrypt and write a frame, at about this speed. That time is charged to the pool too.
constexpr double kBytesASecond = 500e6;

}  // namespace

void WorkShares::PassTime(double now) {
  const double seconds = now - std::exchange(time_, now);
  pool_seconds_ = std::min(pool_seconds_ + kPoolShare * seconds, kPoolShare * period_);
  const double fade = std::exp(-seconds / kMemorySeconds);
  for (auto& [name, account] : accounts_) account.pool_seconds *= fade;
}

void WorkShares::Earn() {
  if (accounts_.empty()) return;
  PassTime(clock_());
  constexpr double kNegligibleSeconds = 1e-6;
  for (auto entry = accounts_.begin(); entry != accounts_.end();) {
    auto& [debt, pool_seconds] = entry->second;
    const bool is_idle = debt == 0 && pool_seconds < kNegligibleSeconds;
    debt = std::max(debt - kWorkPerTick, 0.0);
    entry = is_idle ? accounts_.erase(entry) : std::next(entry);
  }
}

// A frame's work is known only once it is made. So each round has one stream of each viewer, which can then overdraw
// its share by no more than one frame.
std::vector<Subscriber*> WorkShares::SendWithinShares(std::vector<Subscriber*> ready, Send send) {
  while (true) {
    std::vector<Subscriber*> round;
    std::set<const Account*> served;
    std::erase_if(ready, [&](Subscriber* subscriber) {
      if (subscriber->is_viewer()) {
        const Account& account = accounts_[subscriber->name()];
        // A frame that is known to be large would make the tick late. It is taken only if the pool has long had no
        // time for it.
        const bool is_large = subscriber->work() > kTicksOfCredit * kWorkPerTick &&
                              static_cast<double>(subscriber->ticks_overdue()) * period_ < kLongestWaitSeconds;
        if (is_large || account.debt >= kTicksOfCredit * kWorkPerTick || !served.insert(&account).second) return false;
      }
      round.push_back(subscriber);
      return true;
    });
    if (round.empty()) return ready;
    send(round);
    for (const Subscriber* subscriber : round) {
      if (subscriber->is_viewer()) accounts_[subscriber->name()].debt += subscriber->work();
    }
  }
}

bool WorkShares::SendFromPool(std::span<Subscriber* const> waiting, double most_seconds, Send send) {
  if (waiting.empty()) return true;
  POSECAST_ASSERT(std::ranges::all_of(waiting, &Subscriber::is_viewer));
  const double now = clock_();
  PassTime(now);

  // Each viewer's stream that has waited longest is last in its list.
  std::map<Account*, std::vector<Subscriber*>> streams;
  for (Subscriber* subscriber : waiting) streams[&accounts_[subscriber->name()]].push_back(subscriber);
  std::multimap<double, Account*> queue;
  for (auto& [account, own] : streams) {
    std::ranges::sort(own, std::greater(), &Subscriber::sent_tick);
    queue.emplace(account->pool_seconds, account);
  }

  while (!queue.empty() && queue.begin()->first < kViewersShare * kMemorySeconds && pool_seconds_ > 0 &&
         clock_() - now < most_seconds) {
    Account* account = queue.extract(queue.begin()).mapped();
    std::vector<Subscriber*>& own = streams[account];
    const double start = clock_();
    send({&own.back(), 1});
    const double seconds = clock_() - start + static_cast<double>(own.back()->frame_bytes()) / kBytesASecond;
    pool_seconds_ -= seconds;
    account->pool_seconds += seconds;
    own.pop_back();
    if (!own.empty()) queue.emplace(account->pool_seconds, account);
  }
  return queue.empty();
}

}  // namespace posecast
