// Generated from the C headers by sdk/bindings/generator. Do not edit.
// The constants, structs and functions of the C headers.
#pragma warning disable 649  // The libraries fill these fields.

namespace Posecast.Native {
using System;
using System.Runtime.InteropServices;

unsafe struct WorldOptions {
  public int Size;
  public int Stepped;
  public double TickRate;
  public double HistorySeconds;
  public ulong MaxMomentTicks;
  public int HasHistorySeconds;
  public int HasNoGround;
  public double Ground;
  public Tier* Tiers;
  public IntPtr TierCount;
  public IntPtr* ExposedParameters;
  public IntPtr ExposedParameterCount;
  public IntPtr* ExposedCurves;
  public IntPtr ExposedCurveCount;
}

unsafe struct Command {
  public int Size;
  public int Kind;
  public ulong Character;
  public IntPtr Name;
  public IntPtr Text;
  public double Number;
  public Placement Placement;
  public ulong Tick;
  public int Inertial;
}

unsafe struct NewCharacter {
  public int Size;
  public uint Groups;
  public IntPtr Graph;
  public IntPtr Variation;
  public IntPtr Rig;
  public ulong GameId;
  public Placement Placement;
  public ulong HasGroups;
  public Command* Parameters;
  public IntPtr ParameterCount;
  public IntPtr* Blackboards;
  public IntPtr BlackboardCount;
  public ulong Seed;
  public int HasSeed;
  public int IgnoresRootMotion;
  public double Scale;
}

unsafe struct Event {
  public ulong Tick;
  public ulong Character;
  public IntPtr Name;
  public IntPtr Payload;
  public IntPtr Source;
  public int Kind;
  public int Phase;
  public float Weight;
  public float Fraction;
  public ulong Parent;
  public uint Index;
  public int IsViewChange;
}

unsafe struct ActiveState {
  public IntPtr Machine;
  public IntPtr State;
}

unsafe struct Hit {
  public ulong Character;
  public ulong GameId;
  public IntPtr Joint;
  public IntPtr Hitbox;
  public IntPtr Group;
  public Vector Point;
  public Vector Normal;
  public double Distance;
  public ulong Attacker;
  public IntPtr Weapon;
  public ulong Parent;
  public ulong ParentGameId;
  public double Fraction;
  public List Windows;
  public List States;
}

unsafe struct Failure {
  public ulong Character;
  public IntPtr Message;
  public Code Code;
}

unsafe struct StateChange {
  public ulong Character;
  public IntPtr Machine;
  public IntPtr From;
  public IntPtr To;
}

unsafe struct Report {
  public ulong Tick;
  public List Events;
  public List Movements;
  public List Strikes;
  public List Failures;
  public List StateChanges;
  public List Retracted;
  public List RetractedStrikes;
}

unsafe struct HitQuery {
  public int Size;
  public int Shape;
  public Vector Origin;
  public Vector Direction;
  public double Length;
  public double Radius;
  public double SecondsAgo;
  public Moment Moment;
  public ulong Ignore;
  public uint Groups;
  public ulong HasGroups;
  public ulong* Ignored;
  public IntPtr IgnoredCount;
  public IntPtr* HitboxGroups;
  public IntPtr HitboxGroupCount;
  public Vector End;
  public IntPtr* SkipWindows;
  public IntPtr SkipWindowCount;
  public int BlockedByObstacles;
}

unsafe struct HitAnswer {
  public Code Code;
  public IntPtr Message;
  public List Hits;
}

unsafe struct HitExplanation {
  public List Hits;
  public int Reason;
  public IntPtr Text;
  public Hit* Hit;
  public double Gap;
  public IntPtr Name;
  public Vector Point;
}

unsafe struct LocateQuery {
  public int Size;
  public int Hitboxes;
  public ulong Character;
  public double SecondsAgo;
  public Moment Moment;
  public IntPtr* Joints;
  public IntPtr JointCount;
  public IntPtr* Sockets;
  public IntPtr SocketCount;
}

unsafe struct Location {
  public Code Code;
  public IntPtr Message;
  public Placement Placement;
  public List Joints;
  public List Sockets;
  public List Hitboxes;
}

unsafe struct Obstacle {
  public int Size;
  public IntPtr Name;
  public Placement Placement;
  public Vector HalfExtents;
  public double Radius;
  public float* Vertices;
  public IntPtr VertexCount;
  public uint* Indices;
  public IntPtr IndexCount;
}

unsafe struct Machine {
  public IntPtr Name;
  public IntPtr State;
  public double Seconds;
  public double NormalizedTime;
  public IntPtr TransitionFrom;
  public double TransitionProgress;
}

unsafe struct Parameter {
  public IntPtr Name;
  public int Type;
  public double Number;
  public IntPtr Text;
  public Vector Position;
}

unsafe struct Graph {
  public IntPtr Name;
  public List Parameters;
  public List Variations;
  public List Slots;
  public List Layers;
}

unsafe struct NamedNumber {
  public IntPtr Name;
  public double Number;
}

unsafe struct OpenWindow {
  public IntPtr Name;
  public IntPtr Source;
  public int Kind;
  public float Progress;
  public float Weight;
}

unsafe struct State {
  public ulong Tick;
  public IntPtr Graph;
  public Placement Placement;
  public double Rate;
  public List Machines;
  public List Parameters;
  public List Windows;
  public List Curves;
  public IntPtr Clip;
  public double ClipTime;
  public List Blackboards;
  public ulong GameId;
  public ulong Parent;
  public int IsLimp;
  public int IsAsleep;
  public double Scale;
  public IntPtr Rig;
  public List Morphs;
  public int IsFaceUp;
}

unsafe struct Joint {
  public IntPtr Name;
  public int Parent;
  public JointTransform Rest;
}

unsafe struct Socket {
  public IntPtr Name;
  public int Joint;
  public JointTransform Offset;
}

unsafe struct Hitbox {
  public IntPtr Name;
  public IntPtr Group;
  public int Joint;
  public JointTransform Offset;
  public Vector HalfExtents;
  public double Radius;
}

unsafe struct SkinBinding {
  public int Joint;
  public fixed float InverseBind[16];
}

unsafe struct Rig {
  public ulong Id;
  public List Joints;
  public List Sockets;
  public List Hitboxes;
  public List Bindings;
  public IntPtr Name;
  public List Morphs;
  public List Parts;
}

unsafe struct Pose {
  public IntPtr JointCount;
  public JointTransform* Local;
  public float* JointMatrices;
  public IntPtr BindingCount;
  public float* SkinningMatrices;
}

unsafe struct Bytes {
  public IntPtr Data;
  public IntPtr Size;
}

unsafe struct MorphShape {
  public uint Morph;
  public IntPtr OffsetCount;
  public MorphOffset* Offsets;
  public float Start;
  public float Peak;
  public float End;
  public int HasEnd;
}

unsafe struct MeshPart {
  public IntPtr VertexCount;
  public MeshVertex* Vertices;
  public IntPtr IndexCount;
  public uint* Indices;
  public fixed float BaseColor[4];
  public int Texture;
  public IntPtr Name;
  public List Shapes;
  public float AlphaCutoff;
}

unsafe struct Mesh {
  public List Parts;
  public List Textures;
}

unsafe struct Interest {
  public int Size;
  public uint Nearest;
  public ulong Around;
  public int HasCentre;
  public Vector Centre;
  public double Radius;
  public double BytesPerSecond;
  public ulong* Characters;
  public IntPtr CharacterCount;
  public double* TierDistances;
  public IntPtr TierDistanceCount;
  public ulong FinestTier;
}

unsafe struct ViewRule {
  public int Size;
  public int HasOnly;
  public Interest* Interest;
  public ulong* Only;
  public IntPtr OnlyCount;
  public ulong* Hidden;
  public IntPtr HiddenCount;
  public ulong* Owned;
  public IntPtr OwnedCount;
}

unsafe struct PlaybackOptions {
  public int Size;
  public double ReconnectSeconds;
  public double MinDelaySeconds;
  public double MaxDelaySeconds;
  public double MaxExtrapolationSeconds;
}

unsafe struct Character {
  public ulong Id;
  public ulong GameId;
  public ulong Rig;
  public Placement Placement;
  public IntPtr State;
  public IntPtr Clip;
  public double ClipTime;
  public Moment Moment;
  public ulong Parent;
  public uint Tier;
  public int IsPredicted;
  public double Scale;
}

unsafe struct Window {
  public Event* Begin;
  public double Seconds;
}

unsafe struct Scene {
  public Moment Moment;
  public List Characters;
  public List Events;
  public List Entered;
  public List Left;
  public int IsNewWorld;
  public int HasMissedEvents;
  public List Retracted;
  public List Windows;
}

unsafe struct Facts {
  public List States;
  public List Parameters;
  public List Curves;
  public List BodyGroups;
  public IntPtr ParentSocket;
  public List Morphs;
  public List HiddenParts;
}

unsafe struct Statistics {
  public ulong Frames;
  public ulong Bytes;
  public ulong ClipBytes;
  public ulong Events;
  public ulong DroppedFrames;
  public ulong Reconnections;
  public double DelaySeconds;
  public double JitterSeconds;
  public double BufferedSeconds;
  public int IsConnected;
  public int Delivery;
}

unsafe struct EngineSkeleton {
  public int Size;
  public List Joints;
  public JointTransform* RootParent;
}

unsafe struct SkeletonBinding {
  public ulong Id;
  public IntPtr Mismatches;
  public List RigJoints;
  public List Unmatched;
  public List Misplaced;
  public List Missing;
}

unsafe struct PredictionOptions {
  public int Size;
  public double SmoothingSeconds;
  public double ExtraLatencySeconds;
}

unsafe struct PredictionStatus {
  public int IsActive;
  public ulong Tick;
  public ulong Hash;
  public ulong Corrections;
  public double LeadSeconds;
}

unsafe struct Credentials {
  public int Size;
  public int Tls;
  public IntPtr Token;
  public IntPtr CaFile;
  public IntPtr ServerName;
  public IntPtr CertificateFile;
  public IntPtr KeyFile;
  public int Insecure;
}

unsafe struct ControlOptions {
  public int Size;
  public Axes Axes;
  public double RetrySeconds;
  public Credentials* Credentials;
}

unsafe struct StreamOptions {
  public int Size;
  public Axes Axes;
  public int Encoding;
  public double SendRate;
  public IntPtr Name;
  public Interest* Interest;
  public Credentials* Credentials;
  public PlaybackOptions* Playback;
  public IntPtr ClipCache;
}

unsafe struct PlayerOptions {
  public int Size;
  public Axes Axes;
  public int Encoding;
  public double SendRate;
  public IntPtr Name;
  public Interest* Interest;
  public IntPtr Token;
  public PlaybackOptions* Playback;
  public int Delivery;
}

static unsafe class C {
  public const int POSECAST_OK = 0;
  public const int POSECAST_INVALID_ARGUMENT = 3;
  public const int POSECAST_DEADLINE_EXCEEDED = 4;
  public const int POSECAST_NOT_FOUND = 5;
  public const int POSECAST_ALREADY_EXISTS = 6;
  public const int POSECAST_PERMISSION_DENIED = 7;
  public const int POSECAST_RESOURCE_EXHAUSTED = 8;
  public const int POSECAST_FAILED_PRECONDITION = 9;
  public const int POSECAST_OUT_OF_RANGE = 11;
  public const int POSECAST_INTERNAL = 13;
  public const int POSECAST_UNAVAILABLE = 14;
  public const int POSECAST_DATA_LOSS = 15;
  public const int POSECAST_UNAUTHENTICATED = 16;
  public const int POSECAST_AXES_POSECAST = 0;
  public const int POSECAST_AXES_GODOT = 1;
  public const int POSECAST_AXES_UNITY = 2;
  public const int POSECAST_AXES_UNREAL = 3;
  public const int POSECAST_SET_BOOL = 1;
  public const int POSECAST_SET_INT = 2;
  public const int POSECAST_SET_FLOAT = 3;
  public const int POSECAST_SET_ID = 4;
  public const int POSECAST_SET_VECTOR = 5;
  public const int POSECAST_SET_TARGET = 6;
  public const int POSECAST_SET_TRIGGER = 7;
  public const int POSECAST_RESET_TRIGGER = 8;
  public const int POSECAST_PLACE = 9;
  public const int POSECAST_TELEPORT = 10;
  public const int POSECAST_SET_RATE = 11;
  public const int POSECAST_PLAY = 12;
  public const int POSECAST_ATTACH = 13;
  public const int POSECAST_DETACH = 14;
  public const int POSECAST_SET_LAYER_WEIGHT = 15;
  public const int POSECAST_CHANGE_GRAPH = 16;
  public const int POSECAST_APPLY_ROOT_MOTION = 17;
  public const int POSECAST_JSON = 18;
  public const int POSECAST_SET_ROTATION = 19;
  public const int POSECAST_MARK_INPUT = 20;
  public const int POSECAST_BIND = 21;
  public const int POSECAST_UNBIND = 22;
  public const int POSECAST_SET_SCALE = 23;
  public const int POSECAST_SHOW_PART = 24;
  public const int POSECAST_CUE = 1;
  public const int POSECAST_NATIVE_EVENT = 2;
  public const int POSECAST_GRAPH_EVENT = 3;
  public const int POSECAST_ID_EVENT = 4;
  public const int POSECAST_FOOT_EVENT = 5;
  public const int POSECAST_POINT = 1;
  public const int POSECAST_BEGIN = 2;
  public const int POSECAST_END = 3;
  public const int POSECAST_RAY = 0;
  public const int POSECAST_PIERCING_RAY = 1;
  public const int POSECAST_OVERLAP = 2;
  public const int POSECAST_CAPSULE = 3;
  public const int POSECAST_REASON_HIT = 1;
  public const int POSECAST_REASON_MISSED = 2;
  public const int POSECAST_REASON_NOBODY = 3;
  public const int POSECAST_REASON_IGNORED = 4;
  public const int POSECAST_REASON_GROUPS = 5;
  public const int POSECAST_REASON_HITBOX_GROUP = 6;
  public const int POSECAST_REASON_WINDOW = 7;
  public const int POSECAST_REASON_OBSTACLE = 8;
  public const int POSECAST_REASON_PROP = 9;
  public const int POSECAST_BOOL = 1;
  public const int POSECAST_INT = 2;
  public const int POSECAST_FLOAT = 3;
  public const int POSECAST_ID = 4;
  public const int POSECAST_VECTOR = 5;
  public const int POSECAST_TARGET = 6;
  public const int POSECAST_TRIGGER = 7;
  public const int POSECAST_POSES = 0;
  public const int POSECAST_PLAIN = 1;
  public const int POSECAST_RECIPES = 2;
  public const int POSECAST_RELIABLE = 0;
  public const int POSECAST_DATAGRAMS = 1;
  public const int POSECAST_NO_ACTION = 0;
  public const int POSECAST_CONNECT = 1;
  public const int POSECAST_CLOSE = 2;

  [DllImport("posecast_client_c")]
  public static extern IntPtr posecast_client_error();

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_open(IntPtr address, IntPtr world, ControlOptions* options,
                                                  IntPtr* handle);

  [DllImport("posecast_client_c")]
  public static extern void posecast_control_close(IntPtr handle);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_set_token(Handle handle, IntPtr token);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_create_world(Handle handle, WorldOptions* options);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_delete_world(Handle handle);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_next_report(Handle handle, double wait_seconds, Report** report);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_graphs(Handle handle, List* graphs);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_parameters(Handle handle, IntPtr graph, List* parameters);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_add_graph(Handle handle, IntPtr name, IntPtr json, List* warnings);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_spawn(Handle handle, NewCharacter* character, ulong* id);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_despawn(Handle handle, ulong character);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_send(Handle handle, Command* commands, IntPtr count, Code* codes);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_write_blackboard(Handle handle, IntPtr blackboard, Command* values,
                                                              IntPtr count);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_read_blackboard(Handle handle, IntPtr blackboard, List* values);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_delete_blackboard(Handle handle, IntPtr blackboard);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_set_obstacles(Handle handle, Obstacle* obstacles, IntPtr count,
                                                           IntPtr* removed, IntPtr removed_count);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_step(Handle handle, Report** report);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_begin_step(Handle handle, Report** report);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_end_step(Handle handle, Command* corrections, IntPtr count,
                                                      Report** report);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_confirm(Handle handle, ulong tick);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_get(Handle handle, ulong character, State** state);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_find_hits(Handle handle, HitQuery* query, List* hits);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_find_hits_batch(Handle handle, HitQuery* queries, IntPtr count,
                                                             List* answers);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_explain_hits(Handle handle, HitQuery* query, HitExplanation** explanation);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_locate(Handle handle, LocateQuery* queries, IntPtr count, List* locations);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_query(Handle handle, IntPtr name, IntPtr request, IntPtr* response);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_save_snapshot(Handle handle, ulong character, Bytes* snapshot);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_load_snapshot(Handle handle, ulong character, IntPtr snapshot,
                                                           IntPtr size);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_hash(Handle handle, ulong character, ulong* tick, ulong* hash);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_set_view(Handle handle, IntPtr subscriber, ViewRule* rule);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_eject(Handle handle, IntPtr subscriber, IntPtr reason);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_open_relay(Handle handle, IntPtr subscriber, ulong* relay);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_open_datagram_relay(Handle handle, IntPtr subscriber, ulong* relay);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_close_relay(Handle handle, ulong relay);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_relay_receive(Handle handle, ulong relay, IntPtr message, IntPtr size);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_relay_take_message(Handle handle, ulong relay, Bytes* message);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_stream_open(IntPtr address, IntPtr world, StreamOptions* options, IntPtr* handle);

  [DllImport("posecast_client_c")]
  public static extern void posecast_stream_close(IntPtr handle);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_stream_wait(Handle handle, ulong tick, double timeout_seconds, Scene** scene);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_stream_advance(Handle handle, double seconds, Scene** scene);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_stream_status(Handle handle);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_stream_statistics(Handle handle, Statistics** statistics);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_stream_set_interest(Handle handle, Interest* interest);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_stream_set_token(Handle handle, IntPtr token);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_stream_reconnect(Handle handle);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_stream_rig(Handle handle, ulong character, Rig** rig);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_stream_pose(Handle handle, ulong character, Pose** pose);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_stream_facts(Handle handle, ulong character, Facts** facts);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_stream_socket(Handle handle, ulong character, IntPtr name, Placement* placement);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_stream_mesh(Handle handle, ulong character, Mesh** mesh);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_stream_bind_skeleton(Handle handle, ulong character, EngineSkeleton* skeleton,
                                                          SkeletonBinding** binding);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_stream_skeleton_pose(Handle handle, ulong binding, ulong character,
                                                          JointTransform* local, IntPtr count);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_stream_unbind_skeleton(Handle handle, ulong binding);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_stream_predict(Handle handle, PredictionOptions* options);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_stream_predict_input(Handle handle, Command* commands, IntPtr count, ulong* tick);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_stream_predict_status(Handle handle, ulong character, PredictionStatus** status);

  [DllImport("posecast_player")]
  public static extern IntPtr posecast_player_error();

  [DllImport("posecast_player")]
  public static extern Code posecast_player_open(IntPtr world, PlayerOptions* options, IntPtr* handle);

  [DllImport("posecast_player")]
  public static extern void posecast_player_close(IntPtr handle);

  [DllImport("posecast_player")]
  public static extern Code posecast_player_poll(Handle handle, int* action);

  [DllImport("posecast_player")]
  public static extern Code posecast_player_receive(Handle handle, IntPtr message, IntPtr size);

  [DllImport("posecast_player")]
  public static extern Code posecast_player_take_message(Handle handle, Bytes* message);

  [DllImport("posecast_player")]
  public static extern Code posecast_player_disconnected(Handle handle, IntPtr reason);

  [DllImport("posecast_player")]
  public static extern Code posecast_player_take_udp_offer(Handle handle, IntPtr* address);

  [DllImport("posecast_player")]
  public static extern Code posecast_player_change_connection(Handle handle, int delivery);

  [DllImport("posecast_player")]
  public static extern Code posecast_player_set_time(Handle handle, double seconds);

  [DllImport("posecast_player")]
  public static extern Code posecast_player_advance(Handle handle, double seconds, Scene** scene);

  [DllImport("posecast_player")]
  public static extern Code posecast_player_skip_to_tick(Handle handle, ulong tick, Scene** scene);

  [DllImport("posecast_player")]
  public static extern Code posecast_player_status(Handle handle);

  [DllImport("posecast_player")]
  public static extern Code posecast_player_statistics(Handle handle, Statistics** statistics);

  [DllImport("posecast_player")]
  public static extern Code posecast_player_set_interest(Handle handle, Interest* interest);

  [DllImport("posecast_player")]
  public static extern Code posecast_player_set_token(Handle handle, IntPtr token);

  [DllImport("posecast_player")]
  public static extern Code posecast_player_reconnect(Handle handle);

  [DllImport("posecast_player")]
  public static extern Code posecast_player_rig(Handle handle, ulong character, Rig** rig);

  [DllImport("posecast_player")]
  public static extern Code posecast_player_pose(Handle handle, ulong character, Pose** pose);

  [DllImport("posecast_player")]
  public static extern Code posecast_player_facts(Handle handle, ulong character, Facts** facts);

  [DllImport("posecast_player")]
  public static extern Code posecast_player_socket(Handle handle, ulong character, IntPtr name, Placement* placement);

  [DllImport("posecast_player")]
  public static extern Code posecast_player_mesh(Handle handle, ulong character, Mesh** mesh);

  [DllImport("posecast_player")]
  public static extern Code posecast_player_bind_skeleton(Handle handle, ulong character, EngineSkeleton* skeleton,
                                                          SkeletonBinding** binding);

  [DllImport("posecast_player")]
  public static extern Code posecast_player_skeleton_pose(Handle handle, ulong binding, ulong character,
                                                          JointTransform* local, IntPtr count);

  [DllImport("posecast_player")]
  public static extern Code posecast_player_unbind_skeleton(Handle handle, ulong binding);

  [DllImport("posecast_player")]
  public static extern Code posecast_player_predict(Handle handle, PredictionOptions* options);

  [DllImport("posecast_player")]
  public static extern Code posecast_player_predict_input(Handle handle, Command* commands, IntPtr count, ulong* tick);

  [DllImport("posecast_player")]
  public static extern Code posecast_player_predict_status(Handle handle, ulong character, PredictionStatus** status);

  [DllImport("posecast_world_c")]
  public static extern IntPtr posecast_world_error();

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_open(IntPtr assets, WorldOptions* options, Axes axes, IntPtr* handle);

  [DllImport("posecast_world_c")]
  public static extern void posecast_world_close(IntPtr handle);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_graphs(Handle handle, List* graphs);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_parameters(Handle handle, IntPtr graph, List* parameters);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_add_graph(Handle handle, IntPtr name, IntPtr json, List* warnings);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_spawn(Handle handle, NewCharacter* character, ulong* id);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_despawn(Handle handle, ulong character);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_send(Handle handle, Command* commands, IntPtr count, Code* codes);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_write_blackboard(Handle handle, IntPtr blackboard, Command* values,
                                                            IntPtr count);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_read_blackboard(Handle handle, IntPtr blackboard, List* values);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_delete_blackboard(Handle handle, IntPtr blackboard);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_set_obstacles(Handle handle, Obstacle* obstacles, IntPtr count,
                                                         IntPtr* removed, IntPtr removed_count);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_step(Handle handle, Report** report);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_begin_step(Handle handle, Report** report);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_end_step(Handle handle, Command* corrections, IntPtr count, Report** report);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_confirm(Handle handle, ulong tick);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_get(Handle handle, ulong character, State** state);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_find_hits(Handle handle, HitQuery* query, List* hits);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_find_hits_batch(Handle handle, HitQuery* queries, IntPtr count,
                                                           List* answers);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_explain_hits(Handle handle, HitQuery* query, HitExplanation** explanation);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_locate(Handle handle, LocateQuery* queries, IntPtr count, List* locations);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_query(Handle handle, IntPtr name, IntPtr request, IntPtr* response);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_rig(Handle handle, ulong character, Rig** rig);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_mesh(Handle handle, ulong character, Mesh** mesh);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_pose(Handle handle, ulong character, Pose** pose);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_save_snapshot(Handle handle, ulong character, Bytes* snapshot);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_load_snapshot(Handle handle, ulong character, IntPtr snapshot, IntPtr size);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_hash(Handle handle, ulong character, ulong* tick, ulong* hash);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_set_view(Handle handle, IntPtr subscriber, ViewRule* rule);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_eject(Handle handle, IntPtr subscriber, IntPtr reason);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_open_relay(Handle handle, IntPtr subscriber, ulong* relay);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_open_datagram_relay(Handle handle, IntPtr subscriber, ulong* relay);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_close_relay(Handle handle, ulong relay);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_relay_receive(Handle handle, ulong relay, IntPtr message, IntPtr size);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_relay_take_message(Handle handle, ulong relay, Bytes* message);
}

// The calls that a world in this process and one on a server both have. Each throws if it fails.
abstract unsafe class AuthorityCalls {
  public abstract void Graphs(Handle handle, List* graphs);
  public abstract void Parameters(Handle handle, IntPtr graph, List* parameters);
  public abstract void AddGraph(Handle handle, IntPtr name, IntPtr json, List* warnings);
  public abstract void Spawn(Handle handle, NewCharacter* character, ulong* id);
  public abstract void Despawn(Handle handle, ulong character);
  public abstract void Send(Handle handle, Command* commands, IntPtr count, Code* codes);
  public abstract void WriteBlackboard(Handle handle, IntPtr blackboard, Command* values, IntPtr count);
  public abstract void ReadBlackboard(Handle handle, IntPtr blackboard, List* values);
  public abstract void DeleteBlackboard(Handle handle, IntPtr blackboard);
  public abstract void SetObstacles(Handle handle, Obstacle* obstacles, IntPtr count, IntPtr* removed,
                                    IntPtr removed_count);
  public abstract void Step(Handle handle, Report** report);
  public abstract void BeginStep(Handle handle, Report** report);
  public abstract void EndStep(Handle handle, Command* corrections, IntPtr count, Report** report);
  public abstract void Confirm(Handle handle, ulong tick);
  public abstract void Get(Handle handle, ulong character, State** state);
  public abstract void FindHits(Handle handle, HitQuery* query, List* hits);
  public abstract void FindHitsBatch(Handle handle, HitQuery* queries, IntPtr count, List* answers);
  public abstract void ExplainHits(Handle handle, HitQuery* query, HitExplanation** explanation);
  public abstract void Locate(Handle handle, LocateQuery* queries, IntPtr count, List* locations);
  public abstract void Query(Handle handle, IntPtr name, IntPtr request, IntPtr* response);
  public abstract void SaveSnapshot(Handle handle, ulong character, Bytes* snapshot);
  public abstract void LoadSnapshot(Handle handle, ulong character, IntPtr snapshot, IntPtr size);
  public abstract void Hash(Handle handle, ulong character, ulong* tick, ulong* hash);
  public abstract void SetView(Handle handle, IntPtr subscriber, ViewRule* rule);
  public abstract void Eject(Handle handle, IntPtr subscriber, IntPtr reason);
  public abstract void OpenRelay(Handle handle, IntPtr subscriber, ulong* relay);
  public abstract void OpenDatagramRelay(Handle handle, IntPtr subscriber, ulong* relay);
  public abstract void CloseRelay(Handle handle, ulong relay);
  public abstract void RelayReceive(Handle handle, ulong relay, IntPtr message, IntPtr size);
  public abstract void RelayTakeMessage(Handle handle, ulong relay, Bytes* message);
}

sealed unsafe class WorldCalls : AuthorityCalls {
  public override void Graphs(Handle handle, List* graphs) {
    Results.CheckWorld(C.posecast_world_graphs(handle, graphs));
  }
  public override void Parameters(Handle handle, IntPtr graph, List* parameters) {
    Results.CheckWorld(C.posecast_world_parameters(handle, graph, parameters));
  }
  public override void AddGraph(Handle handle, IntPtr name, IntPtr json, List* warnings) {
    Results.CheckWorld(C.posecast_world_add_graph(handle, name, json, warnings));
  }
  public override void Spawn(Handle handle, NewCharacter* character, ulong* id) {
    Results.CheckWorld(C.posecast_world_spawn(handle, character, id));
  }
  public override void Despawn(Handle handle, ulong character) {
    Results.CheckWorld(C.posecast_world_despawn(handle, character));
  }
  public override void Send(Handle handle, Command* commands, IntPtr count, Code* codes) {
    Results.CheckWorld(C.posecast_world_send(handle, commands, count, codes));
  }
  public override void WriteBlackboard(Handle handle, IntPtr blackboard, Command* values, IntPtr count) {
    Results.CheckWorld(C.posecast_world_write_blackboard(handle, blackboard, values, count));
  }
  public override void ReadBlackboard(Handle handle, IntPtr blackboard, List* values) {
    Results.CheckWorld(C.posecast_world_read_blackboard(handle, blackboard, values));
  }
  public override void DeleteBlackboard(Handle handle, IntPtr blackboard) {
    Results.CheckWorld(C.posecast_world_delete_blackboard(handle, blackboard));
  }
  public override void SetObstacles(Handle handle, Obstacle* obstacles, IntPtr count, IntPtr* removed,
                                    IntPtr removed_count) {
    Results.CheckWorld(C.posecast_world_set_obstacles(handle, obstacles, count, removed, removed_count));
  }
  public override void Step(Handle handle, Report** report) {
    Results.CheckWorld(C.posecast_world_step(handle, report));
  }
  public override void BeginStep(Handle handle, Report** report) {
    Results.CheckWorld(C.posecast_world_begin_step(handle, report));
  }
  public override void EndStep(Handle handle, Command* corrections, IntPtr count, Report** report) {
    Results.CheckWorld(C.posecast_world_end_step(handle, corrections, count, report));
  }
  public override void Confirm(Handle handle, ulong tick) {
    Results.CheckWorld(C.posecast_world_confirm(handle, tick));
  }
  public override void Get(Handle handle, ulong character, State** state) {
    Results.CheckWorld(C.posecast_world_get(handle, character, state));
  }
  public override void FindHits(Handle handle, HitQuery* query, List* hits) {
    Results.CheckWorld(C.posecast_world_find_hits(handle, query, hits));
  }
  public override void FindHitsBatch(Handle handle, HitQuery* queries, IntPtr count, List* answers) {
    Results.CheckWorld(C.posecast_world_find_hits_batch(handle, queries, count, answers));
  }
  public override void ExplainHits(Handle handle, HitQuery* query, HitExplanation** explanation) {
    Results.CheckWorld(C.posecast_world_explain_hits(handle, query, explanation));
  }
  public override void Locate(Handle handle, LocateQuery* queries, IntPtr count, List* locations) {
    Results.CheckWorld(C.posecast_world_locate(handle, queries, count, locations));
  }
  public override void Query(Handle handle, IntPtr name, IntPtr request, IntPtr* response) {
    Results.CheckWorld(C.posecast_world_query(handle, name, request, response));
  }
  public override void SaveSnapshot(Handle handle, ulong character, Bytes* snapshot) {
    Results.CheckWorld(C.posecast_world_save_snapshot(handle, character, snapshot));
  }
  public override void LoadSnapshot(Handle handle, ulong character, IntPtr snapshot, IntPtr size) {
    Results.CheckWorld(C.posecast_world_load_snapshot(handle, character, snapshot, size));
  }
  public override void Hash(Handle handle, ulong character, ulong* tick, ulong* hash) {
    Results.CheckWorld(C.posecast_world_hash(handle, character, tick, hash));
  }
  public override void SetView(Handle handle, IntPtr subscriber, ViewRule* rule) {
    Results.CheckWorld(C.posecast_world_set_view(handle, subscriber, rule));
  }
  public override void Eject(Handle handle, IntPtr subscriber, IntPtr reason) {
    Results.CheckWorld(C.posecast_world_eject(handle, subscriber, reason));
  }
  public override void OpenRelay(Handle handle, IntPtr subscriber, ulong* relay) {
    Results.CheckWorld(C.posecast_world_open_relay(handle, subscriber, relay));
  }
  public override void OpenDatagramRelay(Handle handle, IntPtr subscriber, ulong* relay) {
    Results.CheckWorld(C.posecast_world_open_datagram_relay(handle, subscriber, relay));
  }
  public override void CloseRelay(Handle handle, ulong relay) {
    Results.CheckWorld(C.posecast_world_close_relay(handle, relay));
  }
  public override void RelayReceive(Handle handle, ulong relay, IntPtr message, IntPtr size) {
    Results.CheckWorld(C.posecast_world_relay_receive(handle, relay, message, size));
  }
  public override void RelayTakeMessage(Handle handle, ulong relay, Bytes* message) {
    Results.CheckWorld(C.posecast_world_relay_take_message(handle, relay, message));
  }
}

sealed unsafe class ControlCalls : AuthorityCalls {
  public override void Graphs(Handle handle, List* graphs) {
    Results.CheckClient(C.posecast_control_graphs(handle, graphs));
  }
  public override void Parameters(Handle handle, IntPtr graph, List* parameters) {
    Results.CheckClient(C.posecast_control_parameters(handle, graph, parameters));
  }
  public override void AddGraph(Handle handle, IntPtr name, IntPtr json, List* warnings) {
    Results.CheckClient(C.posecast_control_add_graph(handle, name, json, warnings));
  }
  public override void Spawn(Handle handle, NewCharacter* character, ulong* id) {
    Results.CheckClient(C.posecast_control_spawn(handle, character, id));
  }
  public override void Despawn(Handle handle, ulong character) {
    Results.CheckClient(C.posecast_control_despawn(handle, character));
  }
  public override void Send(Handle handle, Command* commands, IntPtr count, Code* codes) {
    Results.CheckClient(C.posecast_control_send(handle, commands, count, codes));
  }
  public override void WriteBlackboard(Handle handle, IntPtr blackboard, Command* values, IntPtr count) {
    Results.CheckClient(C.posecast_control_write_blackboard(handle, blackboard, values, count));
  }
  public override void ReadBlackboard(Handle handle, IntPtr blackboard, List* values) {
    Results.CheckClient(C.posecast_control_read_blackboard(handle, blackboard, values));
  }
  public override void DeleteBlackboard(Handle handle, IntPtr blackboard) {
    Results.CheckClient(C.posecast_control_delete_blackboard(handle, blackboard));
  }
  public override void SetObstacles(Handle handle, Obstacle* obstacles, IntPtr count, IntPtr* removed,
                                    IntPtr removed_count) {
    Results.CheckClient(C.posecast_control_set_obstacles(handle, obstacles, count, removed, removed_count));
  }
  public override void Step(Handle handle, Report** report) {
    Results.CheckClient(C.posecast_control_step(handle, report));
  }
  public override void BeginStep(Handle handle, Report** report) {
    Results.CheckClient(C.posecast_control_begin_step(handle, report));
  }
  public override void EndStep(Handle handle, Command* corrections, IntPtr count, Report** report) {
    Results.CheckClient(C.posecast_control_end_step(handle, corrections, count, report));
  }
  public override void Confirm(Handle handle, ulong tick) {
    Results.CheckClient(C.posecast_control_confirm(handle, tick));
  }
  public override void Get(Handle handle, ulong character, State** state) {
    Results.CheckClient(C.posecast_control_get(handle, character, state));
  }
  public override void FindHits(Handle handle, HitQuery* query, List* hits) {
    Results.CheckClient(C.posecast_control_find_hits(handle, query, hits));
  }
  public override void FindHitsBatch(Handle handle, HitQuery* queries, IntPtr count, List* answers) {
    Results.CheckClient(C.posecast_control_find_hits_batch(handle, queries, count, answers));
  }
  public override void ExplainHits(Handle handle, HitQuery* query, HitExplanation** explanation) {
    Results.CheckClient(C.posecast_control_explain_hits(handle, query, explanation));
  }
  public override void Locate(Handle handle, LocateQuery* queries, IntPtr count, List* locations) {
    Results.CheckClient(C.posecast_control_locate(handle, queries, count, locations));
  }
  public override void Query(Handle handle, IntPtr name, IntPtr request, IntPtr* response) {
    Results.CheckClient(C.posecast_control_query(handle, name, request, response));
  }
  public override void SaveSnapshot(Handle handle, ulong character, Bytes* snapshot) {
    Results.CheckClient(C.posecast_control_save_snapshot(handle, character, snapshot));
  }
  public override void LoadSnapshot(Handle handle, ulong character, IntPtr snapshot, IntPtr size) {
    Results.CheckClient(C.posecast_control_load_snapshot(handle, character, snapshot, size));
  }
  public override void Hash(Handle handle, ulong character, ulong* tick, ulong* hash) {
    Results.CheckClient(C.posecast_control_hash(handle, character, tick, hash));
  }
  public override void SetView(Handle handle, IntPtr subscriber, ViewRule* rule) {
    Results.CheckClient(C.posecast_control_set_view(handle, subscriber, rule));
  }
  public override void Eject(Handle handle, IntPtr subscriber, IntPtr reason) {
    Results.CheckClient(C.posecast_control_eject(handle, subscriber, reason));
  }
  public override void OpenRelay(Handle handle, IntPtr subscriber, ulong* relay) {
    Results.CheckClient(C.posecast_control_open_relay(handle, subscriber, relay));
  }
  public override void OpenDatagramRelay(Handle handle, IntPtr subscriber, ulong* relay) {
    Results.CheckClient(C.posecast_control_open_datagram_relay(handle, subscriber, relay));
  }
  public override void CloseRelay(Handle handle, ulong relay) {
    Results.CheckClient(C.posecast_control_close_relay(handle, relay));
  }
  public override void RelayReceive(Handle handle, ulong relay, IntPtr message, IntPtr size) {
    Results.CheckClient(C.posecast_control_relay_receive(handle, relay, message, size));
  }
  public override void RelayTakeMessage(Handle handle, ulong relay, Bytes* message) {
    Results.CheckClient(C.posecast_control_relay_take_message(handle, relay, message));
  }
}

// The calls that a player and a gRPC stream both have. Each throws if it fails.
abstract unsafe class ViewCalls {
  public abstract void Advance(Handle handle, double seconds, Scene** scene);
  public abstract void Status(Handle handle);
  public abstract void Statistics(Handle handle, Statistics** statistics);
  public abstract void SetInterest(Handle handle, Interest* interest);
  public abstract void SetToken(Handle handle, IntPtr token);
  public abstract void Reconnect(Handle handle);
  public abstract void Rig(Handle handle, ulong character, Rig** rig);
  public abstract void Pose(Handle handle, ulong character, Pose** pose);
  public abstract void Facts(Handle handle, ulong character, Facts** facts);
  public abstract void Socket(Handle handle, ulong character, IntPtr name, Placement* placement);
  public abstract void Mesh(Handle handle, ulong character, Mesh** mesh);
  public abstract void BindSkeleton(Handle handle, ulong character, EngineSkeleton* skeleton,
                                    SkeletonBinding** binding);
  public abstract void SkeletonPose(Handle handle, ulong binding, ulong character, JointTransform* local, IntPtr count);
  public abstract void UnbindSkeleton(Handle handle, ulong binding);
  public abstract void Predict(Handle handle, PredictionOptions* options);
  public abstract void PredictInput(Handle handle, Command* commands, IntPtr count, ulong* tick);
  public abstract void PredictStatus(Handle handle, ulong character, PredictionStatus** status);
}

sealed unsafe class PlayerCalls : ViewCalls {
  public override void Advance(Handle handle, double seconds, Scene** scene) {
    Results.CheckPlayer(C.posecast_player_advance(handle, seconds, scene));
  }
  public override void Status(Handle handle) { Results.CheckPlayer(C.posecast_player_status(handle)); }
  public override void Statistics(Handle handle, Statistics** statistics) {
    Results.CheckPlayer(C.posecast_player_statistics(handle, statistics));
  }
  public override void SetInterest(Handle handle, Interest* interest) {
    Results.CheckPlayer(C.posecast_player_set_interest(handle, interest));
  }
  public override void SetToken(Handle handle, IntPtr token) {
    Results.CheckPlayer(C.posecast_player_set_token(handle, token));
  }
  public override void Reconnect(Handle handle) { Results.CheckPlayer(C.posecast_player_reconnect(handle)); }
  public override void Rig(Handle handle, ulong character, Rig** rig) {
    Results.CheckPlayer(C.posecast_player_rig(handle, character, rig));
  }
  public override void Pose(Handle handle, ulong character, Pose** pose) {
    Results.CheckPlayer(C.posecast_player_pose(handle, character, pose));
  }
  public override void Facts(Handle handle, ulong character, Facts** facts) {
    Results.CheckPlayer(C.posecast_player_facts(handle, character, facts));
  }
  public override void Socket(Handle handle, ulong character, IntPtr name, Placement* placement) {
    Results.CheckPlayer(C.posecast_player_socket(handle, character, name, placement));
  }
  public override void Mesh(Handle handle, ulong character, Mesh** mesh) {
    Results.CheckPlayer(C.posecast_player_mesh(handle, character, mesh));
  }
  public override void BindSkeleton(Handle handle, ulong character, EngineSkeleton* skeleton,
                                    SkeletonBinding** binding) {
    Results.CheckPlayer(C.posecast_player_bind_skeleton(handle, character, skeleton, binding));
  }
  public override void SkeletonPose(Handle handle, ulong binding, ulong character, JointTransform* local,
                                    IntPtr count) {
    Results.CheckPlayer(C.posecast_player_skeleton_pose(handle, binding, character, local, count));
  }
  public override void UnbindSkeleton(Handle handle, ulong binding) {
    Results.CheckPlayer(C.posecast_player_unbind_skeleton(handle, binding));
  }
  public override void Predict(Handle handle, PredictionOptions* options) {
    Results.CheckPlayer(C.posecast_player_predict(handle, options));
  }
  public override void PredictInput(Handle handle, Command* commands, IntPtr count, ulong* tick) {
    Results.CheckPlayer(C.posecast_player_predict_input(handle, commands, count, tick));
  }
  public override void PredictStatus(Handle handle, ulong character, PredictionStatus** status) {
    Results.CheckPlayer(C.posecast_player_predict_status(handle, character, status));
  }
}

sealed unsafe class StreamCalls : ViewCalls {
  public override void Advance(Handle handle, double seconds, Scene** scene) {
    Results.CheckClient(C.posecast_stream_advance(handle, seconds, scene));
  }
  public override void Status(Handle handle) { Results.CheckClient(C.posecast_stream_status(handle)); }
  public override void Statistics(Handle handle, Statistics** statistics) {
    Results.CheckClient(C.posecast_stream_statistics(handle, statistics));
  }
  public override void SetInterest(Handle handle, Interest* interest) {
    Results.CheckClient(C.posecast_stream_set_interest(handle, interest));
  }
  public override void SetToken(Handle handle, IntPtr token) {
    Results.CheckClient(C.posecast_stream_set_token(handle, token));
  }
  public override void Reconnect(Handle handle) { Results.CheckClient(C.posecast_stream_reconnect(handle)); }
  public override void Rig(Handle handle, ulong character, Rig** rig) {
    Results.CheckClient(C.posecast_stream_rig(handle, character, rig));
  }
  public override void Pose(Handle handle, ulong character, Pose** pose) {
    Results.CheckClient(C.posecast_stream_pose(handle, character, pose));
  }
  public override void Facts(Handle handle, ulong character, Facts** facts) {
    Results.CheckClient(C.posecast_stream_facts(handle, character, facts));
  }
  public override void Socket(Handle handle, ulong character, IntPtr name, Placement* placement) {
    Results.CheckClient(C.posecast_stream_socket(handle, character, name, placement));
  }
  public override void Mesh(Handle handle, ulong character, Mesh** mesh) {
    Results.CheckClient(C.posecast_stream_mesh(handle, character, mesh));
  }
  public override void BindSkeleton(Handle handle, ulong character, EngineSkeleton* skeleton,
                                    SkeletonBinding** binding) {
    Results.CheckClient(C.posecast_stream_bind_skeleton(handle, character, skeleton, binding));
  }
  public override void SkeletonPose(Handle handle, ulong binding, ulong character, JointTransform* local,
                                    IntPtr count) {
    Results.CheckClient(C.posecast_stream_skeleton_pose(handle, binding, character, local, count));
  }
  public override void UnbindSkeleton(Handle handle, ulong binding) {
    Results.CheckClient(C.posecast_stream_unbind_skeleton(handle, binding));
  }
  public override void Predict(Handle handle, PredictionOptions* options) {
    Results.CheckClient(C.posecast_stream_predict(handle, options));
  }
  public override void PredictInput(Handle handle, Command* commands, IntPtr count, ulong* tick) {
    Results.CheckClient(C.posecast_stream_predict_input(handle, commands, count, tick));
  }
  public override void PredictStatus(Handle handle, ulong character, PredictionStatus** status) {
    Results.CheckClient(C.posecast_stream_predict_status(handle, character, status));
  }
}

}
