// The types that a game server's calls take and return. Those with a sequential layout match structs of the C headers.
namespace Posecast {
using System.Collections.Generic;
using System.Runtime.InteropServices;

/// <summary>A level of detail of a world's streams.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct Tier {
  /// <summary>How far a joint may be from where it should be.</summary>
  public double Error;
  /// <summary>Joints whose body part is shorter than this stay at rest.</summary>
  public double DropBelow;
  /// <summary>A character is updated once in this many frames. Default: 1.</summary>
  public uint Every;
}

/// <summary>The names that a graph offers to game code.</summary>
public sealed class GraphInfo {
  public string Name;
  /// <summary>These have names and types, and no values.</summary>
  public Parameter[] Parameters;
  public string[] Variations, Slots, Layers;
}

/// <summary>
/// A static shape that stops ragdolls and hits: a box whose edges are rounded by `Radius`. With no `HalfExtents` it is
/// a sphere, and with `Vertices` and `Indices` it is a triangle mesh instead.
/// </summary>
public struct Obstacle {
  public string Name;
  public Placement Placement;
  public Vector HalfExtents;
  public double Radius;
  /// <summary>Each vertex is three floats, relative to the placement.</summary>
  public float[] Vertices;
  /// <summary>Each triangle has three, counter-clockwise as seen from its front.</summary>
  public int[] Indices;
}

/// <summary>The limits that a game server puts on what one subscriber sees.</summary>
public sealed class ViewRule {
  /// <summary>If this is not null, it replaces the subscriber's own.</summary>
  public Interest? Interest;
  /// <summary>If this is not null, the subscriber sees no characters but these.</summary>
  public ulong[] Only;
  /// <summary>The subscriber never sees these.</summary>
  public ulong[] Hidden;
  /// <summary>The subscriber gets the whole state of these, so that it can predict them.</summary>
  public ulong[] Owned;
}

/// <summary>Where a character is after a tick, and how its animation moved it.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct Movement {
  public ulong Character, GameId;
  public Placement Placement;
  /// <summary>The tick's root motion, in the character's own space at the start of the tick.</summary>
  public Placement RootMotion;
}

/// <summary>A machine's move to another state. `From` is empty if it has started, and `To` if it has stopped.</summary>
public struct StateChange {
  public ulong Character;
  public string Machine, From, To;
}

/// <summary>Something that a tick could not do for a character, such as sweep a weapon with no socket.</summary>
public struct TickFailure {
  public ulong Character;
  public Code Code;
  public string Message;
}

/// <summary>
/// A ray finds the first character in its way, and a piercing ray each one. A sphere finds each hitbox within `Radius`
/// of `Origin`, and a capsule each within `Radius` of the line from `Origin` to `End`.
/// </summary>
public enum HitShape { Ray, PiercingRay, Sphere, Capsule }

/// <summary>A shape to test against hitboxes, now or in the recent past.</summary>
public struct HitQuery {
  public HitShape Shape;
  public Vector Origin, Direction, End;
  /// <summary>A ray's length. Default: 1,000 m.</summary>
  public double Length;
  public double Radius;
  public double SecondsAgo;
  /// <summary>The time that a client showed. It is used instead of `SecondsAgo` if it has a `ToTick`.</summary>
  public Moment Moment;
  /// <summary>This character and its followers are never hit.</summary>
  public ulong Ignore;
  /// <summary>More characters to ignore.</summary>
  public ulong[] Ignored;
  /// <summary>If this is not null, a character is hit only if it has one of these bits.</summary>
  public uint? Groups;
  /// <summary>If there are any, only hitboxes of these groups are hit.</summary>
  public string[] HitboxGroups;
  /// <summary>If this is set, nothing behind one of the world's obstacles is hit.</summary>
  public bool BlockedByObstacles;
  /// <summary>A character that has a window of one of these names open is not hit.</summary>
  public string[] SkipWindows;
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
  /// <summary>When a weapon struck, from 0 at the tick before to 1 at this one.</summary>
  public double Fraction;
  /// <summary>If the character that was hit is a follower, its parent. Otherwise 0.</summary>
  public ulong Parent, ParentGameId;
  /// <summary>The names of the windows that the character had open when it was hit, sorted.</summary>
  public string[] Windows;
  /// <summary>The state that each of its machines was in then.</summary>
  public Dictionary<string, string> States;
}

/// <summary>The reasons why a query hit or missed. HitExplanation in hit.proto says what each means.</summary>
public enum HitReason { Hit = 1, Missed, Nobody, Ignored, Groups, HitboxGroup, Window, Obstacle, Prop }

/// <summary>The answer to a hit query, with why it hit or missed.</summary>
public struct HitExplanation {
  /// <summary>The nearest comes first.</summary>
  public Hit[] Hits;
  public HitReason Reason;
  /// <summary>The whole explanation, as a sentence for a log.</summary>
  public string Text;
  /// <summary>The hit that was made or prevented, or for a miss the nearest point of the nearest hitbox.</summary>
  public Hit? Hit;
  /// <summary>The distance by which the shape missed.</summary>
  public double Gap;
  /// <summary>The window or the obstacle that prevented the hit.</summary>
  public string Name;
  /// <summary>Where the obstacle was met, or for a miss the point of the shape's axis that came nearest.</summary>
  public Vector Point;
}

/// <summary>The answer to one hit query of a batch. Unless `Code` is Ok, `Message` says why it failed.</summary>
public struct HitAnswer {
  public Code Code;
  public string Message;
  /// <summary>The nearest comes first.</summary>
  public Hit[] Hits;
}

/// <summary>Asks where a character and its parts are, or were in the recent past.</summary>
public struct LocateQuery {
  public ulong Character;
  public string[] Joints, Sockets;
  /// <summary>Set this to ask for all of the character's hitboxes too.</summary>
  public bool Hitboxes;
  public double SecondsAgo;
  /// <summary>The time that a client showed. It is used instead of `SecondsAgo` if it has a `ToTick`.</summary>
  public Moment Moment;
}

/// <summary>The answer to a LocateQuery, in world space. Unless `Code` is Ok, `Message` says why it failed.</summary>
public struct LocateAnswer {
  public Code Code;
  public string Message;
  public Placement Placement;
  /// <summary>These are in the query's order.</summary>
  public Placement[] Joints, Sockets;
  /// <summary>These are in the rig's order.</summary>
  public Placement[] Hitboxes;
}

/// <summary>The active state of one of a character's machines.</summary>
public struct MachineState {
  public string State;
  /// <summary>The time since the state was entered.</summary>
  public double Seconds;
  /// <summary>How far the state has played, from 0 to 1 in every loop.</summary>
  public double NormalizedTime;
  /// <summary>The state that is fading out, or empty if there is none.</summary>
  public string TransitionFrom;
  public double TransitionProgress;
}

/// <summary>A window of a character that has begun and not yet ended.</summary>
public struct OpenWindow {
  public string Name;
  /// <summary>The clip that it came from, or MACHINE/STATE.</summary>
  public string Source;
  public EventKind Kind;
  /// <summary>How far it has played, from 0 to 1. It stays at 0 if its end is not known.</summary>
  public float Progress;
  public float Weight;
}

/// <summary>A character as of a tick. Its dictionaries are by name.</summary>
public sealed class CharacterState {
  public ulong Tick, GameId;
  public string Graph;
  public Placement Placement;
  public double Rate;
  public readonly Dictionary<string, MachineState> Machines = new Dictionary<string, MachineState>();
  public readonly Dictionary<string, Parameter> Parameters = new Dictionary<string, Parameter>();
  public readonly Dictionary<string, double> Curves = new Dictionary<string, double>();
  public OpenWindow[] Windows;
  /// <summary>The dominant clip, or empty if there is none.</summary>
  public string Clip;
  public double ClipTime;
  /// <summary>The blackboards that the character is bound to.</summary>
  public string[] Blackboards;
  /// <summary>The character that it follows, or 0.</summary>
  public ulong Parent;
  /// <summary>Whether it is a ragdoll, and whether that has come to rest.</summary>
  public bool IsLimp, IsAsleep;
  /// <summary>Whether its ragdoll lies on its back, or did when it was last limp.</summary>
  public bool IsFaceUp;
  /// <summary>Its size, where 1 is that of its rig.</summary>
  public double Scale;
  /// <summary>The name of its rig.</summary>
  public string Rig;
  /// <summary>The weight of each morph target that is not at 0.</summary>
  public readonly Dictionary<string, double> Morphs = new Dictionary<string, double>();
}

}
