// Converts the binding's own types to the structs that the C libraries take.
namespace Posecast.Native {
using System;

// Each function returns a struct that points into `arena`, and so is good until that is cleared.
static unsafe class Arguments {
  public static IntPtr CountOf(Array items) => (IntPtr)(items?.Length ?? 0);

  // Returns the C form of a time, in which 0 stands for the default and a negative number for 0.
  public static double Seconds(double? seconds, string name) {
    if (seconds < 0) throw new ArgumentOutOfRangeException(name, "A time must not be negative.");
    if (seconds == 0) return -1;
    return seconds.GetValueOrDefault();
  }

  public static Credentials* Write(Posecast.Credentials given, Arena arena) {
    if (given == null) return null;
    var native = (Credentials*)arena.Allocate(1, sizeof(Credentials));
    *native = new Credentials { Size = sizeof(Credentials),
                                Tls = Flag(given.Tls),
                                Token = arena.Add(given.Token),
                                CaFile = arena.Add(given.CaFile),
                                ServerName = arena.Add(given.ServerName),
                                CertificateFile = arena.Add(given.CertificateFile),
                                KeyFile = arena.Add(given.KeyFile),
                                Insecure = Flag(given.Insecure) };
    return native;
  }

  public static Interest* Write(Posecast.Interest given, Arena arena) {
    var native = (Interest*)arena.Allocate(1, sizeof(Interest));
    *native = new Interest { Size = sizeof(Interest),
                             Nearest = given.Nearest,
                             Around = given.Around,
                             HasCentre = Flag(given.Centre.HasValue),
                             Centre = given.Centre.GetValueOrDefault(),
                             Radius = given.Radius,
                             BytesPerSecond = given.BytesPerSecond,
                             Characters = Write(given.Characters, arena),
                             CharacterCount = CountOf(given.Characters),
                             TierDistances = (double*)arena.Add(given.TierDistances, sizeof(double)),
                             TierDistanceCount = CountOf(given.TierDistances),
                             FinestTier = given.FinestTier };
    return native;
  }

  public static PlaybackOptions* WritePlayback(Posecast.StreamOptions given, Arena arena) {
    var native = (PlaybackOptions*)arena.Allocate(1, sizeof(PlaybackOptions));
    *native = new PlaybackOptions { Size = sizeof(PlaybackOptions),
                                    ReconnectSeconds = Seconds(given.ReconnectSeconds, nameof(given.ReconnectSeconds)),
                                    MinDelaySeconds = Seconds(given.MinDelaySeconds, nameof(given.MinDelaySeconds)),
                                    MaxDelaySeconds = Seconds(given.MaxDelaySeconds, nameof(given.MaxDelaySeconds)),
                                    MaxExtrapolationSeconds =
                                        Seconds(given.MaxExtrapolationSeconds, nameof(given.MaxExtrapolationSeconds)) };
    return native;
  }

  public static List Write(RigJoint[] given, Arena arena) {
    var joints = (Joint*)arena.Allocate(given.Length, sizeof(Joint));
    for (int i = 0; i < given.Length; ++i)
      joints[i] = new Joint { Name = arena.Add(given[i].Name), Parent = given[i].Parent, Rest = given[i].Rest };
    return new List(joints, given.Length, sizeof(Joint));
  }

  public static WorldOptions WriteWorld(double tickRate, double historySeconds, uint maxMomentTicks, double? ground,
                                        Tier[] tiers, string[] exposedParameters, string[] exposedCurves, Arena arena) {
    return new WorldOptions { Size = sizeof(WorldOptions),
                              TickRate = tickRate,
                              HistorySeconds = historySeconds,
                              HasHistorySeconds = 1,
                              MaxMomentTicks = maxMomentTicks,
                              HasNoGround = Flag(!ground.HasValue),
                              Ground = ground.GetValueOrDefault(),
                              Tiers = (Tier*)arena.Add(tiers, sizeof(Tier)),
                              TierCount = CountOf(tiers),
                              ExposedParameters = arena.Add(exposedParameters),
                              ExposedParameterCount = CountOf(exposedParameters),
                              ExposedCurves = arena.Add(exposedCurves),
                              ExposedCurveCount = CountOf(exposedCurves) };
  }

  // Returns the commands that set the parameters.
  public static Command* Write(Posecast.Parameter[] given, Arena arena) {
    if (given == null) return null;
    var commands = (Command*)arena.Allocate(given.Length, sizeof(Command));
    for (int i = 0; i < given.Length; ++i) {
      commands[i] = new Command { Size = sizeof(Command), Kind = KindOf(given[i]), Name = arena.Add(given[i].Name),
                                  Text = arena.Add(given[i].Text), Number = given[i].Number };
      commands[i].Placement.Position = given[i].Position;
    }
    return commands;
  }

  public static Obstacle Write(Posecast.Obstacle given, Arena arena) {
    int floats = given.Vertices?.Length ?? 0;
    if (floats % 3 != 0) throw new ArgumentException("An obstacle must have three floats for each vertex.");
    return new Obstacle { Size = sizeof(Obstacle),
                          Name = arena.Add(given.Name),
                          Placement = given.Placement,
                          HalfExtents = given.HalfExtents,
                          Radius = given.Radius,
                          Vertices = (float*)arena.Add(given.Vertices, sizeof(float)),
                          VertexCount = (IntPtr)(floats / 3),
                          Indices = (uint*)arena.Add(given.Indices, sizeof(int)),
                          IndexCount = CountOf(given.Indices) };
  }

  public static ViewRule* Write(Posecast.ViewRule given, Arena arena) {
    if (given == null) return null;
    var native = (ViewRule*)arena.Allocate(1, sizeof(ViewRule));
    *native = new ViewRule {
      Size = sizeof(ViewRule),           HasOnly = Flag(given.Only != null),  Only = Write(given.Only, arena),
      OnlyCount = CountOf(given.Only),   Hidden = Write(given.Hidden, arena), HiddenCount = CountOf(given.Hidden),
      Owned = Write(given.Owned, arena), OwnedCount = CountOf(given.Owned)
    };
    if (given.Interest.HasValue) native->Interest = Write(given.Interest.Value, arena);
    return native;
  }

  public static HitQuery Write(Posecast.HitQuery given, Arena arena) {
    return new HitQuery { Size = sizeof(HitQuery),
                          Shape = (int)given.Shape,
                          Origin = given.Origin,
                          Direction = given.Direction,
                          End = given.End,
                          Length = given.Length,
                          Radius = given.Radius,
                          SecondsAgo = given.SecondsAgo,
                          Moment = given.Moment,
                          Ignore = given.Ignore,
                          Ignored = Write(given.Ignored, arena),
                          IgnoredCount = CountOf(given.Ignored),
                          Groups = given.Groups.GetValueOrDefault(),
                          HasGroups = (ulong)Flag(given.Groups.HasValue),
                          HitboxGroups = arena.Add(given.HitboxGroups),
                          HitboxGroupCount = CountOf(given.HitboxGroups),
                          SkipWindows = arena.Add(given.SkipWindows),
                          SkipWindowCount = CountOf(given.SkipWindows),
                          BlockedByObstacles = Flag(given.BlockedByObstacles) };
  }

  public static LocateQuery Write(Posecast.LocateQuery given, Arena arena) {
    return new LocateQuery { Size = sizeof(LocateQuery),
                             Character = given.Character,
                             Hitboxes = Flag(given.Hitboxes),
                             SecondsAgo = given.SecondsAgo,
                             Moment = given.Moment,
                             Joints = arena.Add(given.Joints),
                             JointCount = CountOf(given.Joints),
                             Sockets = arena.Add(given.Sockets),
                             SocketCount = CountOf(given.Sockets) };
  }

  public static int Flag(bool value) => value ? 1 : 0;

  static ulong* Write(ulong[] ids, Arena arena) { return (ulong*)arena.Add(ids, sizeof(ulong)); }

  // Returns the kind of command that sets `parameter`.
  static int KindOf(Posecast.Parameter parameter) {
    switch (parameter.Type) {
      case ParameterType.Bool:
        return C.POSECAST_SET_BOOL;
      case ParameterType.Int:
        return C.POSECAST_SET_INT;
      case ParameterType.Float:
        return C.POSECAST_SET_FLOAT;
      case ParameterType.Id:
        return C.POSECAST_SET_ID;
      case ParameterType.Vector:
        return C.POSECAST_SET_VECTOR;
      case ParameterType.Target:
        return C.POSECAST_SET_TARGET;
      case ParameterType.Trigger:
        return parameter.Number != 0 ? C.POSECAST_SET_TRIGGER : C.POSECAST_RESET_TRIGGER;
      default:
        throw new ArgumentException($"The parameter '{parameter.Name}' has no type.");
    }
  }
}

}
