// A character's pose, in arrays that are reused from frame to frame.
namespace Posecast {
using System;

/// <summary>A character's pose. Reuse one for each GetPose call, since it allocates only when it must grow.</summary>
public sealed class CharacterPose {
  JointTransform[] local = new JointTransform[0];
  float[] jointMatrices = new float[0];
  float[] skinningMatrices = new float[0];

  /// <summary>The number of joints. The arrays may be longer than this and BindingCount call for.</summary>
  public int JointCount { get; private set; }
  /// <summary>The number of bindings, which are the joints that the mesh is skinned to.</summary>
  public int BindingCount { get; private set; }

  /// <summary>Each joint's transform, relative to its parent.</summary>
  public JointTransform[] Local => local;
  /// <summary>Each joint's matrix in character space: 16 floats, column by column.</summary>
  public float[] JointMatrices => jointMatrices;
  /// <summary>Each binding's matrix, from the mesh to character space.</summary>
  public float[] SkinningMatrices => skinningMatrices;

  // Copies a pose out of the library's memory.
  internal unsafe void Fill(Native.Pose* pose) {
    JointCount = (int)pose->JointCount;
    BindingCount = (int)pose->BindingCount;
    if (local.Length < JointCount) local = new JointTransform[JointCount];
    for (int joint = 0; joint < JointCount; ++joint) local[joint] = pose->Local[joint];
    Copy(pose->JointMatrices, JointCount, ref jointMatrices);
    Copy(pose->SkinningMatrices, BindingCount, ref skinningMatrices);
  }

  // Copies `count` 4x4 matrices into `to`, which is reallocated if it is too short.
  static unsafe void Copy(float* matrices, int count, ref float[] to) {
    if (to.Length < 16 * count) to = new float[16 * count];
    if (count > 0) System.Runtime.InteropServices.Marshal.Copy((IntPtr)matrices, to, 0, 16 * count);
  }
}

}
