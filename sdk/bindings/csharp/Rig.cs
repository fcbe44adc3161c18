// A character's skeleton, what is attached to it, and its mesh.
namespace Posecast {
using System;
using System.Runtime.InteropServices;

/// <summary>A joint of a skeleton, or a socket, which is a named attachment point on a joint.</summary>
public struct RigJoint {
  public string Name;
  /// <summary>The index of its parent, or -1. For a socket, it is the joint that the socket is on.</summary>
  public int Parent;
  /// <summary>The rest transform, relative to `Parent`.</summary>
  public JointTransform Rest;
}

/// <summary>A shape that hits are tested against: a box with rounded edges, in a joint's space.</summary>
public struct RigHitbox {
  public string Name, Group;
  public int Joint;
  public JointTransform Offset;
  public Vector HalfExtents;
  public double Radius;
}

/// <summary>Ties vertices to a joint. Its skinning matrix is the joint's matrix times `InverseBind`.</summary>
public struct SkinBinding {
  /// <summary>The joint's index, or -1 for a part of the mesh that follows no joint.</summary>
  public int Joint;
  /// <summary>A matrix of 16 floats, column by column.</summary>
  public float[] InverseBind;
}

/// <summary>A character's skeleton, and all that is attached to its joints.</summary>
public sealed class Rig {
  public ulong Id;
  /// <summary>Its path under the server's assets, without its suffix, such as "heroes/knight".</summary>
  public string Name;
  /// <summary>Each joint comes after its parent.</summary>
  public RigJoint[] Joints;
  public RigJoint[] Sockets;
  public RigHitbox[] Hitboxes;
  public SkinBinding[] Bindings;
  /// <summary>The names of the morph targets.</summary>
  public string[] Morphs;
  /// <summary>The names of the mesh's parts, which a character can show or hide.</summary>
  public string[] Parts;

  /// <summary>Returns the index of the joint called `name`, or -1.</summary>
  public int FindJoint(string name) => Array.FindIndex(Joints, joint => joint.Name == name);
}

/// <summary>One vertex of a skinned mesh, which up to four joints move.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct MeshVertex {
  public float X, Y, Z;
  public float NormalX, NormalY, NormalZ;
  /// <summary>These index the rig's bindings, and so a pose's skinning matrices.</summary>
  public uint Binding0, Binding1, Binding2, Binding3;
  public float Weight0, Weight1, Weight2, Weight3;
  public float U, V;
}

/// <summary>How a morph target changes one vertex, before it is skinned.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct MorphOffset {
  public int Vertex;
  public float X, Y, Z;
  public float NormalX, NormalY, NormalZ;
}

/// <summary>How a morph target changes a part of a mesh.</summary>
public sealed class MorphShape {
  /// <summary>An index of the rig's morph targets.</summary>
  public int Morph;
  public MorphOffset[] Offsets;
  /// <summary>An in-between shape counts in full at the weight `Peak`, and not at all at `Start` or `End`.</summary>
  public float Start, Peak;
  public float? End;

  /// <summary>Returns the factor for the offsets. For most shapes it is the morph target's weight.</summary>
  public float InfluenceAt(float weight) {
    if (End.HasValue && weight > Peak) return Math.Max((End.Value - weight) / (End.Value - Peak), 0);
    return Start != 0 && weight < Start ? 0 : (weight - Start) / (Peak - Start);
  }
}

/// <summary>The triangles of a mesh that have one material.</summary>
public sealed class RigMeshPart {
  public MeshVertex[] Vertices;
  /// <summary>Each triangle has three, counter-clockwise as seen from its front.</summary>
  public int[] Indices;
  /// <summary>Red, green, blue and alpha. The colour is linear, and not sRGB.</summary>
  public float[] BaseColor;
  /// <summary>The index of the texture that multiplies the base colour, or -1.</summary>
  public int Texture;
  /// <summary>One of the rig's `Parts`. Several materials may belong to one.</summary>
  public string Name;
  public MorphShape[] Shapes;
  /// <summary>A pixel whose alpha is below this is not drawn.</summary>
  public float AlphaCutoff;
}

/// <summary>A rig's skinned mesh, in its bind pose.</summary>
public sealed class RigMesh {
  public RigMeshPart[] Parts;
  /// <summary>Each is a PNG, JPEG or WebP file, in sRGB.</summary>
  public byte[][] Textures;
}

}
