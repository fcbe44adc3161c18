// The C headers, field for field.
using System;
using System.Runtime.InteropServices;

#pragma warning disable 649  // The libraries fill these.

namespace Posecast.Native {

enum Kind {
  Bool = 1,
  Int,
  Float,
  Id,
  Vector,
  Target,
  Trigger,
  ResetTrigger,
  Place,
  Teleport,
  Rate,
  Play,
  Attach,
  Detach,
  LayerWeight,
  ChangeGraph,
  RootMotion,
  Json,
  Rotation
}

unsafe struct List {
  public byte* Items;
  public IntPtr Length, Stride;

  public int Count => (int)Length;
  public void* this[int index] => Items + index * (long)Stride;
}

struct WorldOptions {
  public int Size, Stepped;
  public double TickRate, HistorySeconds;
  public ulong MaxMomentTicks;
}

struct NewCharacter {
  public int Size;
  public uint Groups;
  public IntPtr Graph, Variation, Rig;
  public ulong GameId;
  public Placement Placement;
  public ulong HasGroups;
}

struct Command {
  public int Size;
  public Kind Kind;
  public ulong Character;
  public IntPtr Name, Text;
  public double Number;
  public Placement Placement;
}

struct Event {
  public ulong Tick, Character;
  public IntPtr Name, Payload, Source;
  public int Kind;
  public Phase Phase;
  public float Weight, Fraction;
}

struct Hit {
  public ulong Character, GameId;
  public IntPtr Joint, Hitbox, Group;
  public Vector Point, Normal;
  public double Distance;
  public ulong Attacker;
  public IntPtr Weapon;
  public ulong Parent, ParentGameId;
}

struct Failure {
  public ulong Character;
  public IntPtr Message;
  public Code Code;
}

struct Report {
  public ulong Tick;
  public List Events, Movements, Strikes, Failures;
}

struct HitQuery {
  public int Size, Shape;
  public Vector Origin, Direction;
  public double Length, Radius, SecondsAgo;
  public Moment Moment;
  public ulong Ignore;
  public uint Groups;
  public ulong HasGroups;
}

// As far as they are read.
struct Machine {
  public IntPtr Name, State;
}

struct State {
  public ulong Tick;
  public IntPtr Graph;
  public Placement Placement;
  public double Rate;
  public List Machines;
}

struct Joint {
  public IntPtr Name;
  public int Parent;
  public JointTransform Rest;
}

struct Rig {
  public ulong Id;
  public List Joints, Sockets;
}

struct Pose {
  public IntPtr JointCount, Local, JointMatrices, BindingCount, SkinningMatrices;
}

struct Credentials {
  public int Size, Tls;
  public IntPtr Token, CaFile, ServerName, CertificateFile, KeyFile;
  public int Insecure;
}

struct Interest {
  public int Size;
  public uint Nearest;
  public ulong Around;
  public int HasCentre;
  public Vector Centre;
  public double Radius, BytesPerSecond;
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
  public Encoding Encoding;
  public double SendRate;
  public IntPtr Name;
  public Interest* Interest;
  public Credentials* Credentials;
}

struct Character {
  public ulong Id, GameId, Rig;
  public Placement Placement;
  public IntPtr State, Clip;
  public double ClipTime;
}

struct Scene {
  public Moment Moment;
  public List Characters, Events, Entered, Left;
  public int IsNewWorld, HasMissedEvents;
}

static unsafe class C {
  const string World = "posecast_world_c";
  const string Client = "posecast_client_c";

  // clang-format off
  [DllImport(World)] public static extern IntPtr
  posecast_world_error();
  [DllImport(World)] public static extern Code
  posecast_world_open(IntPtr assets, WorldOptions* options, Axes axes, out IntPtr world);
  [DllImport(World)] public static extern void
  posecast_world_close(IntPtr world);
  [DllImport(World)] public static extern Code
  posecast_world_spawn(Handle self, NewCharacter* character, out ulong id);
  [DllImport(World)] public static extern Code
  posecast_world_despawn(Handle self, ulong character);
  [DllImport(World)] public static extern Code
  posecast_world_send(Handle self, Command* commands, IntPtr count, IntPtr codes);
  [DllImport(World)] public static extern Code
  posecast_world_step(Handle self, out Report* report);
  [DllImport(World)] public static extern Code
  posecast_world_get(Handle self, ulong character, out State* state);
  [DllImport(World)] public static extern Code
  posecast_world_find_hits(Handle self, HitQuery* query, out List hits);
  [DllImport(World)] public static extern Code
  posecast_world_rig(Handle self, ulong character, out Rig* rig);
  [DllImport(World)] public static extern Code
  posecast_world_pose(Handle self, ulong character, out Pose* pose);

  [DllImport(Client)] public static extern IntPtr
  posecast_client_error();
  [DllImport(Client)] public static extern Code
  posecast_control_open(IntPtr address, IntPtr world, ControlOptions* options, out IntPtr control);
  [DllImport(Client)] public static extern void
  posecast_control_close(IntPtr control);
  [DllImport(Client)] public static extern Code
  posecast_control_set_token(Handle self, IntPtr token);
  [DllImport(Client)] public static extern Code
  posecast_control_create_world(Handle self, WorldOptions* options);
  [DllImport(Client)] public static extern Code
  posecast_control_delete_world(Handle self);
  [DllImport(Client)] public static extern Code
  posecast_control_next_report(Handle self, double seconds, out Report* report);
  [DllImport(Client)] public static extern Code
  posecast_control_spawn(Handle self, NewCharacter* character, out ulong id);
  [DllImport(Client)] public static extern Code
  posecast_control_despawn(Handle self, ulong character);
  [DllImport(Client)] public static extern Code
  posecast_control_send(Handle self, Command* commands, IntPtr count, IntPtr codes);
  [DllImport(Client)] public static extern Code
  posecast_control_step(Handle self, out Report* report);
  [DllImport(Client)] public static extern Code
  posecast_control_get(Handle self, ulong character, out State* state);
  [DllImport(Client)] public static extern Code
  posecast_control_find_hits(Handle self, HitQuery* query, out List hits);

  [DllImport(Client)] public static extern Code
  posecast_stream_open(IntPtr address, IntPtr world, StreamOptions* options, out IntPtr stream);
  [DllImport(Client)] public static extern void
  posecast_stream_close(IntPtr stream);
  [DllImport(Client)] public static extern Code
  posecast_stream_advance(Handle self, double seconds, out Scene* scene);
  [DllImport(Client)] public static extern Code
  posecast_stream_wait(Handle self, ulong tick, double seconds, out Scene* scene);
  [DllImport(Client)] public static extern Code
  posecast_stream_status(Handle self);
  [DllImport(Client)] public static extern Code
  posecast_stream_set_interest(Handle self, Interest* interest);
  [DllImport(Client)] public static extern Code
  posecast_stream_set_token(Handle self, IntPtr token);
  [DllImport(Client)] public static extern Code
  posecast_stream_rig(Handle self, ulong character, out Rig* rig);
  [DllImport(Client)] public static extern Code
  posecast_stream_pose(Handle self, ulong character, out Pose* pose);
  // clang-format on
}

}
