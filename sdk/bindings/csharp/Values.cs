// The types that clients and game servers share. Those with a sequential layout match structs of the C headers.
//
// Every file of the binding has its using directives inside its namespace. Outside it, a game's own global type would
// take the place of an imported one of the same name.
namespace Posecast {
using System;
using System.Runtime.InteropServices;

/// <summary>gRPC's status codes.</summary>
public enum Code {
  Ok,
  Cancelled,
  Unknown,
  InvalidArgument,
  DeadlineExceeded,
  NotFound,
  AlreadyExists,
  PermissionDenied,
  ResourceExhausted,
  FailedPrecondition,
  Aborted,
  OutOfRange,
  Unimplemented,
  Internal,
  Unavailable,
  DataLoss,
  Unauthenticated
}

/// <summary>A call that the library or the server has refused.</summary>
public sealed class PosecastException : Exception {
  internal PosecastException(Code code, string message) : base(message) { Code = code; }

  public Code Code { get; }
}

/// <summary>Says which engine's axes and unit all positions, rotations and lengths are in.</summary>
public enum Axes { Posecast, Godot, Unity, Unreal }

/// <summary>Says whether an event is instantaneous, or is the begin or the end of a window.</summary>
public enum Phase { Point = 1, Begin, End }

/// <summary>Says where an event was written. docs/events.md describes each kind.</summary>
public enum EventKind { Cue = 1, Native, Graph, Id, Foot }

[StructLayout(LayoutKind.Sequential)]
public struct Vector {
  public double X, Y, Z;

  public Vector(double x, double y, double z) {
    X = x;
    Y = y;
    Z = z;
  }
}

/// <summary>A quaternion. All zeros stand for no rotation.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct Rotation {
  public double X, Y, Z, W;
}

[StructLayout(LayoutKind.Sequential)]
public struct Placement {
  public Vector Position;
  public Rotation Rotation;
}

/// <summary>A joint's transform, relative to its parent.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct JointTransform {
  public float X, Y, Z;
  public float RotationX, RotationY, RotationZ, RotationW;
  public float ScaleX, ScaleY, ScaleZ;
}

/// <summary>The time that a client shows: `Fraction` of the way from `FromTick` to `ToTick`.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct Moment {
  public ulong FromTick, ToTick;
  public double Fraction;
}

/// <summary>The settings for TLS and tokens. A server on loopback needs none of them by default.</summary>
public sealed class Credentials {
  public bool Tls;
  public string Token, CaFile, ServerName, CertificateFile, KeyFile;
  /// <summary>Allows sending the token without TLS to an address that is not loopback.</summary>
  public bool Insecure;
}

/// <summary>Something that happened in a character's animation, such as a footstep.</summary>
public struct CharacterEvent {
  public ulong Tick, Character;
  public string Name;
  /// <summary>The event's data as a JSON object, or empty if it has none.</summary>
  public string Payload;
  /// <summary>The clip that it came from, or MACHINE/STATE.</summary>
  public string Source;
  public EventKind Kind;
  public Phase Phase;
  /// <summary>The blend weight of the event's clip.</summary>
  public float Weight;
  /// <summary>When it happened, from 0 at the tick before to 1 at this one.</summary>
  public float Fraction;
  /// <summary>The character that this one follows, or 0.</summary>
  public ulong Parent;
  /// <summary>With `Tick` and `Character`, this identifies the event.</summary>
  public uint Index;
  /// <summary>True if a window began or ended only because its character came into view or left it.</summary>
  public bool IsViewChange;
}

public enum ParameterType { Bool = 1, Int, Float, Id, Vector, Target, Trigger }

/// <summary>A parameter of a graph or of a blackboard, and its value. `Type` says which field has that.</summary>
public struct Parameter {
  public string Name;
  public ParameterType Type;
  /// <summary>The value of a float or an int. For a bool or a trigger, it is 1 or 0.</summary>
  public double Number;
  /// <summary>The value of an id.</summary>
  public string Text;
  /// <summary>The value of a vector, or a target's position.</summary>
  public Vector Position;

  public static Parameter OfBool(string name, bool value) => Of(name, ParameterType.Bool, value? 1: 0);
  public static Parameter OfInt(string name, int value) => Of(name, ParameterType.Int, value);
  public static Parameter OfFloat(string name, double value) => Of(name, ParameterType.Float, value);
  public static Parameter OfTrigger(string name) => Of(name, ParameterType.Trigger, 1);
  public static Parameter OfId(string name, string value) => Of(name, ParameterType.Id, 0, value);
  public static Parameter OfVector(string name, Vector value) => Of(name, ParameterType.Vector, 0, "", value);
  public static Parameter OfTarget(string name, Vector inWorld) => Of(name, ParameterType.Target, 0, "", inWorld);

  static Parameter Of(string name, ParameterType type, double number, string text = "",
                      Vector position = default(Vector)) {
    return new Parameter { Name = name, Type = type, Number = number, Text = text, Position = position };
  }
}

/// <summary>
/// Says which characters a subscriber sees: the `Nearest` few within `Radius` of the character `Around`, or else of
/// `Centre`. By default it sees everyone.
/// </summary>
public struct Interest {
  public uint Nearest;
  public ulong Around;
  public Vector? Centre;
  public double Radius;
  /// <summary>A bandwidth budget, which the server meets by lowering far characters' detail. 0 is no limit.</summary>
  public double BytesPerSecond;
  /// <summary>If this is not null, these are seen wherever they are, and without a radius nobody else is.</summary>
  public ulong[] Characters;
  /// <summary>Rising distances, past each of which characters are in the next tier. Default: 15 m and 40 m.</summary>
  public double[] TierDistances;
  /// <summary>No character is in a finer tier than this.</summary>
  public uint FinestTier;
}

}
