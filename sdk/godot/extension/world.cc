// PosecastNativeWorld: a game server's calls, on a world in this process (world.h) or on a server (client.h).

#include "posecast/c/world.h"

#include <optional>
#include <string>
#include <vector>

#include "calls/arguments.h"
#include "calls/results.h"
#include "calls/shared_library.h"
#include "classes.h"
#include "engine/native_class.h"

// These call a function of the open library on its handle, and return true. world.h and client.h give a function that
// both kinds of world have the same parameters, so the first macro serves both.
#define POSECAST_CALL(name, ...) Call<decltype(posecast_world_##name)>(#name, __VA_ARGS__)
#define POSECAST_CALL_REMOTE(name, ...) Call<decltype(posecast_control_##name)>(#name __VA_OPT__(, ) __VA_ARGS__)

namespace posecast::godot {
namespace {

class NativeWorld : public NativeObject {
 public:
  static constexpr const char* kName = "PosecastNativeWorld";

  NativeWorld() = default;
  NativeWorld(const NativeWorld&) = delete;
  NativeWorld& operator=(const NativeWorld&) = delete;
  ~NativeWorld() {
    if (handle_ != nullptr) close_(handle_);
  }

  Variant OpenLocal(const Variant& assets, const Variant& options) {
    Arguments arguments;
    const posecast_world_options read = arguments.WorldOptions(options);
    auto* open = Load("world", "posecast_world_").Find<decltype(posecast_world_open)>("posecast_world_open");
    posecast_world* world = nullptr;
    Check(open(assets.ToText().c_str(), &read, POSECAST_AXES_GODOT, &world));
    handle_ = world;
    return true;
  }

  Variant OpenRemote(const Variant& address, const Variant& world, const Variant& options) {
    Arguments arguments;
    const posecast_control_options read = arguments.ControlOptions(options);
    auto* open = Load("client", "posecast_control_").Find<decltype(posecast_control_open)>("posecast_control_open");
    posecast_control* control = nullptr;
    Check(open(address.ToText().c_str(), world.ToText().c_str(), &read, &control));
    handle_ = control;
    return true;
  }

  Variant CreateWorld(const Variant& options) {
    Arguments arguments;
    const posecast_world_options read = arguments.WorldOptions(options);
    return POSECAST_CALL_REMOTE(create_world, &read);
  }

  Variant DeleteWorld() { return POSECAST_CALL_REMOTE(delete_world); }
  Variant SetToken(const Variant& token) { return POSECAST_CALL_REMOTE(set_token, token.ToText().c_str()); }

  // Returns an empty dictionary if no report has arrived.
  Variant NextReport() {
    const posecast_report* report = nullptr;
    POSECAST_CALL_REMOTE(next_report, /*wait_seconds=*/0.0, &report);
    return report != nullptr ? KeepMovements(*report) : Variant::Dictionary();
  }

  Variant GetGraphs() {
    posecast_list graphs{};
    POSECAST_CALL(graphs, &graphs);
    return ArrayOf<posecast_graph>(graphs);
  }

  Variant AddGraph(const Variant& name, const Variant& json) {
    posecast_list warnings{};
    POSECAST_CALL(add_graph, name.ToText().c_str(), json.ToText().c_str(), &warnings);
    return ArrayOf<const char*>(warnings);
  }

  Variant Spawn(const Variant& character) {
    Arguments arguments;
    const posecast_new_character read = arguments.NewCharacter(character);
    uint64_t id = 0;
    POSECAST_CALL(spawn, &read, &id);
    return id;
  }

  Variant Despawn(const Variant& id) { return POSECAST_CALL(despawn, IdOf(id)); }

  Variant Send(const Variant& id, const Variant& commands, const Variant& tick) {
    Arguments arguments;
    const std::span read = arguments.Commands(commands, IdOf(id), IdOf(tick));
    return POSECAST_CALL(send, read.data(), read.size(), nullptr);
  }

  Variant WriteBlackboard(const Variant& name, const Variant& values) {
    Arguments arguments;
    const std::span read = arguments.Commands(values);
    return POSECAST_CALL(write_blackboard, name.ToText().c_str(), read.data(), read.size());
  }

  Variant ReadBlackboard(const Variant& name) {
    posecast_list values{};
    POSECAST_CALL(read_blackboard, name.ToText().c_str(), &values);
    return ValuesOf(values);
  }

  Variant DeleteBlackboard(const Variant& name) { return POSECAST_CALL(delete_blackboard, name.ToText().c_str()); }

  Variant SetObstacle(const Variant& obstacle) {
    Arguments arguments;
    const posecast_obstacle read = arguments.Obstacle(obstacle);
    return POSECAST_CALL(set_obstacles, &read, 1U, nullptr, 0U);
  }

  Variant RemoveObstacle(const Variant& name) {
    const std::string text = name.ToText();
    const char* removed = text.c_str();
    return POSECAST_CALL(set_obstacles, nullptr, 0U, &removed, 1U);
  }

  Variant Step() {
    const posecast_report* report = nullptr;
    POSECAST_CALL(step, &report);
    return KeepMovements(*report);
  }

  Variant BeginStep() {
    const posecast_report* report = nullptr;
    POSECAST_CALL(begin_step, &report);
    return KeepMovements(*report);
  }

  Variant EndStep(const Variant& corrections) {
    Arguments arguments;
    const std::span read = arguments.Commands(corrections);
    const posecast_report* report = nullptr;
    POSECAST_CALL(end_step, read.data(), read.size(), &report);
    return ResultOf(*report);
  }

  Variant GetMovements() const {
    return ArrayOf<posecast_movement>({movements_.data(), movements_.size(), sizeof(posecast_movement)});
  }

  Variant GetCharacter(const Variant& id) {
    const posecast_state* state = nullptr;
    POSECAST_CALL(get, IdOf(id), &state);
    return ResultOf(*state);
  }

  Variant FindHits(const Variant& query) {
    Arguments arguments;
    const posecast_hit_query read = arguments.HitQuery(query);
    posecast_list hits{};
    POSECAST_CALL(find_hits, &read, &hits);
    return ArrayOf<posecast_hit>(hits);
  }

  Variant ExplainHits(const Variant& query) {
    Arguments arguments;
    const posecast_hit_query read = arguments.HitQuery(query);
    const posecast_hit_explanation* explanation = nullptr;
    POSECAST_CALL(explain_hits, &read, &explanation);
    return ResultOf(*explanation);
  }

  Variant Locate(const Variant& query) {
    Arguments arguments;
    const posecast_locate_query read = arguments.LocateQuery(query);
    posecast_list locations{};
    POSECAST_CALL(locate, &read, 1U, &locations);
    const auto& location = ItemOf<posecast_location>(locations, 0);
    if (location.code != POSECAST_OK) throw Refusal(location.code, location.message);
    const auto by_name = [](const char* const* names, const posecast_list& placements) {
      Variant named = Variant::Dictionary();
      for (size_t i = 0; i < placements.count; ++i)
        named.Set(names[i], ResultOf(ItemOf<posecast_placement>(placements, i)));
      return named;
    };
    return Variant::Dictionary({{"transform", ResultOf(location.placement)},
                                {"joints", by_name(read.joints, location.joints)},
                                {"sockets", by_name(read.sockets, location.sockets)},
                                {"hitboxes", ArrayOf<posecast_placement>(location.hitboxes)}});
  }

  Variant Query(const Variant& name, const Variant& request) {
    const char* response = nullptr;
    POSECAST_CALL(query, name.ToText().c_str(), request.ToText().c_str(), &response);
    return response;
  }

  Variant SaveSnapshot(const Variant& id) {
    posecast_bytes snapshot{};
    POSECAST_CALL(save_snapshot, IdOf(id), &snapshot);
    return ResultOf(snapshot);
  }

  Variant LoadSnapshot(const Variant& id, const Variant& snapshot) {
    const std::string bytes = snapshot.ToBytes();
    return POSECAST_CALL(load_snapshot, IdOf(id), bytes.data(), bytes.size());
  }

  Variant Confirm(const Variant& tick) { return POSECAST_CALL(confirm, IdOf(tick)); }

  Variant GetHash(const Variant& id) {
    uint64_t tick = 0;
    uint64_t hash = 0;
    POSECAST_CALL(hash, IdOf(id), &tick, &hash);
    return hash;
  }

  // A `rule` of null removes the subscriber's rule.
  Variant SetView(const Variant& subscriber, const Variant& rule) {
    if (rule.type() == Type::kNil) return POSECAST_CALL(set_view, subscriber.ToText().c_str(), nullptr);
    Arguments arguments;
    const posecast_view_rule read = arguments.ViewRule(rule);
    return POSECAST_CALL(set_view, subscriber.ToText().c_str(), &read);
  }

  Variant Eject(const Variant& subscriber, const Variant& reason) {
    return POSECAST_CALL(eject, subscriber.ToText().c_str(), reason.ToText().c_str());
  }

  Variant OpenRelay(const Variant& subscriber) {
    uint64_t relay = 0;
    POSECAST_CALL(open_relay, subscriber.ToText().c_str(), &relay);
    return relay;
  }

  Variant OpenDatagramRelay(const Variant& subscriber) {
    uint64_t relay = 0;
    POSECAST_CALL(open_datagram_relay, subscriber.ToText().c_str(), &relay);
    return relay;
  }

  Variant CloseRelay(const Variant& relay) { return POSECAST_CALL(close_relay, IdOf(relay)); }

  Variant RelayReceive(const Variant& relay, const Variant& message) {
    const std::string bytes = message.ToBytes();
    return POSECAST_CALL(relay_receive, IdOf(relay), bytes.data(), bytes.size());
  }

  Variant RelayTakeMessage(const Variant& relay) {
    posecast_bytes message{};
    POSECAST_CALL(relay_take_message, IdOf(relay), &message);
    return ResultOf(message);
  }

 private:
  // Loads the library posecast_KIND_c, whose functions on a handle begin with `prefix`.
  const SharedLibrary& Load(const std::string& kind, const std::string& prefix) {
    if (handle_ != nullptr) throw Refusal(POSECAST_FAILED_PRECONDITION, "the world is open already");
    const SharedLibrary& library = library_.emplace("posecast_" + kind + "_c");
    prefix_ = prefix;
    last_error_ = library.Find<const char*()>("posecast_" + kind + "_error");
    close_ = library.Find<void(void*)>(prefix + "close");
    return library;
  }

  void Check(posecast_code code) const {
    if (code != POSECAST_OK) throw Refusal(code, last_error_());
  }

  template <typename Handle, typename... Parameters>
  static Handle* HandleFor(posecast_code (*)(Handle*, Parameters...));

  template <typename Signature, typename... Values>
  bool Call(const char* name, Values... values) {
    if (!library_ || handle_ == nullptr) throw Refusal(POSECAST_FAILED_PRECONDITION, "the world is not open");
    auto* function = library_->Find<Signature>(prefix_ + name);
    Check(function(static_cast<decltype(HandleFor(function))>(handle_), values...));
    return true;
  }

  // Returns the rest of the report. Its movements become GDScript's values only if they are asked for.
  Variant KeepMovements(const posecast_report& report) {
    movements_.resize(report.movements.count);
    for (size_t i = 0; i < movements_.size(); ++i) movements_[i] = ItemOf<posecast_movement>(report.movements, i);
    return ResultOf(report);
  }

  std::optional<SharedLibrary> library_;
  std::string prefix_;
  const char* (*last_error_)() = nullptr;
  void (*close_)(void* handle) = nullptr;
  void* handle_ = nullptr;  // It is a posecast_world or a posecast_control, as `prefix_` says.
  std::vector<posecast_movement> movements_;
};

}  // namespace

void RegisterWorld() {
  NativeClass<NativeWorld>()
      .Add<&NativeWorld::OpenLocal>("open_local")
      .Add<&NativeWorld::OpenRemote>("open_remote")
      .Add<&NativeWorld::CreateWorld>("create_world")
      .Add<&NativeWorld::DeleteWorld>("delete_world")
      .Add<&NativeWorld::SetToken>("set_token")
      .Add<&NativeWorld::NextReport>("next_report")
      .Add<&NativeWorld::GetGraphs>("get_graphs")
      .Add<&NativeWorld::AddGraph>("add_graph")
      .Add<&NativeWorld::Spawn>("spawn")
      .Add<&NativeWorld::Despawn>("despawn")
      .Add<&NativeWorld::Send>("send")
      .Add<&NativeWorld::WriteBlackboard>("write_blackboard")
      .Add<&NativeWorld::ReadBlackboard>("read_blackboard")
      .Add<&NativeWorld::DeleteBlackboard>("delete_blackboard")
      .Add<&NativeWorld::SetObstacle>("set_obstacle")
      .Add<&NativeWorld::RemoveObstacle>("remove_obstacle")
      .Add<&NativeWorld::Step>("step")
      .Add<&NativeWorld::BeginStep>("begin_step")
      .Add<&NativeWorld::EndStep>("end_step")
      .Add<&NativeWorld::GetMovements>("get_movements")
      .Add<&NativeWorld::GetCharacter>("get_character")
      .Add<&NativeWorld::FindHits>("find_hits")
      .Add<&NativeWorld::ExplainHits>("explain_hits")
      .Add<&NativeWorld::Locate>("locate")
      .Add<&NativeWorld::Query>("query")
      .Add<&NativeWorld::SaveSnapshot>("save_snapshot")
      .Add<&NativeWorld::LoadSnapshot>("load_snapshot")
      .Add<&NativeWorld::Confirm>("confirm")
      .Add<&NativeWorld::GetHash>("get_hash")
      .Add<&NativeWorld::SetView>("set_view")
      .Add<&NativeWorld::Eject>("eject")
      .Add<&NativeWorld::OpenRelay>("open_relay")
      .Add<&NativeWorld::OpenDatagramRelay>("open_datagram_relay")
      .Add<&NativeWorld::CloseRelay>("close_relay")
      .Add<&NativeWorld::RelayReceive>("relay_receive")
      .Add<&NativeWorld::RelayTakeMessage>("relay_take_message");
}

void UnregisterWorld() { NativeClass<NativeWorld>::Unregister(); }

}  // namespace posecast::godot
