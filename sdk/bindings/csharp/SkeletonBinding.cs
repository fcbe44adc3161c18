// Poses for an engine's own skeleton.
namespace Posecast {
using System;
using Posecast.Native;

/// <summary>
/// An engine's skeleton that WorldView.BindSkeleton has fitted to a rig. It serves any character whose rig fits the
/// skeleton, also after a reload. Only the thread that is using its view may use it.
/// </summary>
public sealed unsafe class SkeletonBinding : IDisposable {
  readonly WorldView view;
  readonly ViewCalls calls;
  readonly ulong id;
  bool isDisposed;

  internal SkeletonBinding(WorldView view, ViewCalls calls, Native.SkeletonBinding* native) {
    this.view = view;
    this.calls = calls;
    id = native->Id;
    Mismatches = Results.Text(native->Mismatches);
    RigJoints = Results.ToArray(native->RigJoints, Results.Indices);
    Unmatched = Results.ToArray(native->Unmatched, Results.Indices);
    Misplaced = Results.ToArray(native->Misplaced, Results.Indices);
    Missing = Results.ToArray(native->Missing, Results.Indices);
    GC.KeepAlive(view);
  }

  /// <summary>Names the joints of `Unmatched`, `Misplaced` and `Missing`, for a log. Empty if all match.</summary>
  public string Mismatches { get; }
  /// <summary>For each of the engine's joints, the rig's joint that drives it, or -1.</summary>
  public int[] RigJoints { get; }
  /// <summary>The engine's joints that the rig lacks. They keep their rest pose.</summary>
  public int[] Unmatched { get; }
  /// <summary>The engine's joints that rest somewhere else than the rig's of the same name.</summary>
  public int[] Misplaced { get; }
  /// <summary>The rig's joints that the engine lacks.</summary>
  public int[] Missing { get; }

  /// <summary>Fills `local`, which has one transform for each of the engine's joints, with a character's
  /// pose.</summary>
  public void GetPose(ulong character, JointTransform[] local) {
    if (local == null) throw new ArgumentNullException(nameof(local));
    if (isDisposed) throw new ObjectDisposedException(nameof(SkeletonBinding));
    fixed(JointTransform* first = local) calls.SkeletonPose(view.Handle, id, character, first, (IntPtr)local.Length);
  }

  /// <summary>Frees the binding. Disposing of the view does that too.</summary>
  public void Dispose() {
    if (!isDisposed && !view.Handle.IsClosed) calls.UnbindSkeleton(view.Handle, id);
    isDisposed = true;
  }
}

}
