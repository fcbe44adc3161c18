// The types that the binding's calls take and return. Those with a sequential layout match structs of the C headers.
using System;
using System.Runtime.InteropServices;

namespace Posecast {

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
public struct AnimationEvent {
  public ulong Tick, Character;
  public string Name;
  /// <summary>The event's data as a JSON object, or empty if it has none.</summary>
  public string Payload;
  /// <summary>The clip that it came from, or MACHINE/STATE.</summary>
  public string Source;
  public Phase Phase;
  /// <summary>The blend weight of the event's clip.</summary>
  public float Weight;
}

/// <summary>Where a character is after a tick, and how its animation moved it.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct Movement {
  public ulong Character, GameId;
  public Placement Placement;
  /// <summary>The tick's root motion, in the character's own space at the start of the tick.</summary>
  public Placement RootMotion;
}

/// <summary>A hitbox that a query or a weapon touched.</summary>
public struct Hit {
  public ulong Character, GameId;
  public string Joint, Hitbox, Group;
  public Vector Point, Normal;
  public double Distance;
  /// <summary>The attacker and the weapon are set only for a weapon's strike.</summary>
  public ulong Attacker;
  public string Weapon;
  /// <summary>If the character that was hit is a follower, its parent. Otherwise 0.</summary>
  public ulong Parent, ParentGameId;
}

/// <summary>Something that a tick could not do for a character, such as sweep a weapon that has lost its
/// socket.</summary>
public struct TickFailure {
  public ulong Character;
  public Code Code;
  public string Message;
}

/// <summary>A joint of a skeleton, or a socket, which is a named attachment point on a joint.</summary>
public struct Joint {
  public string Name;
  /// <summary>The index of an earlier joint, or -1. For a socket, it is the joint that the socket is on.</summary>
  public int Parent;
  /// <summary>The rest transform, relative to `Parent`.</summary>
  public JointTransform Rest;
}

/// <summary>A character's skeleton and sockets.</summary>
public sealed class Rig {
  public ulong Id;
  public Joint[] Joints, Sockets;

  /// <summary>Returns the index of the joint called `name`, or -1.</summary>
  public int FindJoint(string name) => Array.FindIndex(Joints, joint => joint.Name == name);
}

}
