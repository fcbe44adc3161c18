// Generated from the C headers by sdk/bindings/generator. Do not edit.
// The constants, structs and functions of the C headers.
using System;
using System.Runtime.InteropServices;

#pragma warning disable 649  // The libraries fill these fields.

namespace Posecast.Native {

unsafe struct WorldOptions {
  public int Size;
  public int Stepped;
  public double TickRate;
  public double HistorySeconds;
  public ulong MaxMomentTicks;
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
}

unsafe struct Command {
  public int Size;
  public int Kind;
  public ulong Character;
  public IntPtr Name;
  public IntPtr Text;
  public double Number;
  public Placement Placement;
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
}

unsafe struct Failure {
  public ulong Character;
  public IntPtr Message;
  public Code Code;
}

unsafe struct Report {
  public ulong Tick;
  public List Events;
  public List Movements;
  public List Strikes;
  public List Failures;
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

unsafe struct State {
  public ulong Tick;
  public IntPtr Graph;
  public Placement Placement;
  public double Rate;
  public List Machines;
  public List Parameters;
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

unsafe struct Rig {
  public ulong Id;
  public List Joints;
  public List Sockets;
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

unsafe struct Interest {
  public int Size;
  public uint Nearest;
  public ulong Around;
  public int HasCentre;
  public Vector Centre;
  public double Radius;
  public double BytesPerSecond;
}

unsafe struct StreamOptions {
  public int Size;
  public Axes Axes;
  public int Encoding;
  public double SendRate;
  public IntPtr Name;
  public Interest* Interest;
  public Credentials* Credentials;
}

unsafe struct Character {
  public ulong Id;
  public ulong GameId;
  public ulong Rig;
  public Placement Placement;
  public IntPtr State;
  public IntPtr Clip;
  public double ClipTime;
}

unsafe struct Scene {
  public Moment Moment;
  public List Characters;
  public List Events;
  public List Entered;
  public List Left;
  public int IsNewWorld;
  public int HasMissedEvents;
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
  public static extern Code posecast_control_parameters(Handle handle, IntPtr graph, List* parameters);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_spawn(Handle handle, NewCharacter* character, ulong* id);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_despawn(Handle handle, ulong character);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_send(Handle handle, Command* commands, IntPtr count, Code* codes);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_step(Handle handle, Report** report);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_get(Handle handle, ulong character, State** state);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_find_hits(Handle handle, HitQuery* query, List* hits);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_query(Handle handle, IntPtr name, IntPtr request, IntPtr* response);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_save_snapshot(Handle handle, ulong character, Bytes* snapshot);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_control_load_snapshot(Handle handle, ulong character, IntPtr snapshot,
                                                           IntPtr size);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_stream_open(IntPtr address, IntPtr world, StreamOptions* options, IntPtr* handle);

  [DllImport("posecast_client_c")]
  public static extern void posecast_stream_close(IntPtr handle);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_stream_advance(Handle handle, double seconds, Scene** scene);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_stream_wait(Handle handle, ulong tick, double timeout_seconds, Scene** scene);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_stream_status(Handle handle);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_stream_rig(Handle handle, ulong character, Rig** rig);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_stream_pose(Handle handle, ulong character, Pose** pose);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_stream_set_interest(Handle handle, Interest* interest);

  [DllImport("posecast_client_c")]
  public static extern Code posecast_stream_set_token(Handle handle, IntPtr token);

  [DllImport("posecast_world_c")]
  public static extern IntPtr posecast_world_error();

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_open(IntPtr assets, WorldOptions* options, Axes axes, IntPtr* handle);

  [DllImport("posecast_world_c")]
  public static extern void posecast_world_close(IntPtr handle);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_parameters(Handle handle, IntPtr graph, List* parameters);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_spawn(Handle handle, NewCharacter* character, ulong* id);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_despawn(Handle handle, ulong character);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_send(Handle handle, Command* commands, IntPtr count, Code* codes);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_step(Handle handle, Report** report);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_get(Handle handle, ulong character, State** state);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_find_hits(Handle handle, HitQuery* query, List* hits);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_query(Handle handle, IntPtr name, IntPtr request, IntPtr* response);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_rig(Handle handle, ulong character, Rig** rig);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_pose(Handle handle, ulong character, Pose** pose);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_save_snapshot(Handle handle, ulong character, Bytes* snapshot);

  [DllImport("posecast_world_c")]
  public static extern Code posecast_world_load_snapshot(Handle handle, ulong character, IntPtr snapshot, IntPtr size);
}

// The calls that a world in this process and one on a server both have. Each throws if it fails.
abstract unsafe class AuthorityCalls {
  public abstract void Parameters(Handle handle, IntPtr graph, List* parameters);
  public abstract void Spawn(Handle handle, NewCharacter* character, ulong* id);
  public abstract void Despawn(Handle handle, ulong character);
  public abstract void Send(Handle handle, Command* commands, IntPtr count, Code* codes);
  public abstract void Step(Handle handle, Report** report);
  public abstract void Get(Handle handle, ulong character, State** state);
  public abstract void FindHits(Handle handle, HitQuery* query, List* hits);
  public abstract void Query(Handle handle, IntPtr name, IntPtr request, IntPtr* response);
  public abstract void SaveSnapshot(Handle handle, ulong character, Bytes* snapshot);
  public abstract void LoadSnapshot(Handle handle, ulong character, IntPtr snapshot, IntPtr size);
}

sealed unsafe class WorldCalls : AuthorityCalls {
  public override void Parameters(Handle handle, IntPtr graph, List* parameters) {
    Results.CheckWorld(C.posecast_world_parameters(handle, graph, parameters));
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
  public override void Step(Handle handle, Report** report) {
    Results.CheckWorld(C.posecast_world_step(handle, report));
  }
  public override void Get(Handle handle, ulong character, State** state) {
    Results.CheckWorld(C.posecast_world_get(handle, character, state));
  }
  public override void FindHits(Handle handle, HitQuery* query, List* hits) {
    Results.CheckWorld(C.posecast_world_find_hits(handle, query, hits));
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
}

sealed unsafe class ControlCalls : AuthorityCalls {
  public override void Parameters(Handle handle, IntPtr graph, List* parameters) {
    Results.CheckClient(C.posecast_control_parameters(handle, graph, parameters));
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
  public override void Step(Handle handle, Report** report) {
    Results.CheckClient(C.posecast_control_step(handle, report));
  }
  public override void Get(Handle handle, ulong character, State** state) {
    Results.CheckClient(C.posecast_control_get(handle, character, state));
  }
  public override void FindHits(Handle handle, HitQuery* query, List* hits) {
    Results.CheckClient(C.posecast_control_find_hits(handle, query, hits));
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
}

}
