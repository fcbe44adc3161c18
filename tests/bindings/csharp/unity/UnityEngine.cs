// Plain stand-ins for the few classes of Unity that the guide's components use, under Unity's names and signatures.
// The members that are internal are the tests' own.
namespace UnityEngine {
using System;
using System.Collections.Generic;
using System.Linq;

public struct Vector3 {
  public float x, y, z;

  public Vector3(float x, float y, float z) {
    this.x = x;
    this.y = y;
    this.z = z;
  }

  public static Vector3 operator +(Vector3 a, Vector3 b) => new Vector3(a.x + b.x, a.y + b.y, a.z + b.z);
  public static Vector3 operator*(float k, Vector3 a) => new Vector3(k * a.x, k* a.y, k* a.z);
  public static Vector3 Scale(Vector3 a, Vector3 b) => new Vector3(a.x * b.x, a.y* b.y, a.z* b.z);
  public static Vector3 Cross(Vector3 a, Vector3 b) {
    return new Vector3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
  }
}

public struct Quaternion {
  public float x, y, z, w;

  public Quaternion(float x, float y, float z, float w) {
    this.x = x;
    this.y = y;
    this.z = z;
    this.w = w;
  }

  public static Vector3 operator*(Quaternion turn, Vector3 point) {
    var axis = new Vector3(turn.x, turn.y, turn.z);
    Vector3 twice = 2 * Vector3.Cross(axis, point);
    return point + turn.w * twice + Vector3.Cross(axis, twice);
  }
}

public class Object {
  public string name { get; set; }

  public static GameObject Instantiate(GameObject original, Transform parent) {
    var copy = new GameObject(original.name + "(Clone)");
    copy.transform.SetParent(parent, false);
    copy.transform.localPosition = original.transform.localPosition;
    copy.transform.localRotation = original.transform.localRotation;
    copy.transform.localScale = original.transform.localScale;
    foreach (Transform child in original.transform.Children)
      Instantiate(child.gameObject, copy.transform).name = child.name;
    return copy;
  }

  public static void Destroy(GameObject destroyed) => destroyed.transform.SetParent(null, false);
}

public sealed class GameObject : Object {
  internal readonly List<string> Messages = new List<string>();

  public GameObject(string name) {
    this.name = name;
    transform = new Transform(this);
  }

  public Transform transform { get; }

  public T[] GetComponentsInChildren<T>(bool includeInactive) => transform.AndDescendants().OfType<T>().ToArray();
  public void BroadcastMessage(string method, object parameter, SendMessageOptions options) {
    Messages.Add($"{method} {parameter}");
  }
}

public sealed class Transform {
  internal readonly List<Transform> Children = new List<Transform>();

  internal Transform(GameObject owner) { gameObject = owner; }

  public GameObject gameObject { get; }
  public string name => gameObject.name;
  public Transform parent { get; private set; }
  public Vector3 localPosition { get; set; }
  public Quaternion localRotation { get; set; } = new Quaternion(0, 0, 0, 1);
  public Vector3 localScale { get; set; } = new Vector3(1, 1, 1);
  public Vector3 position => TransformPoint(new Vector3());
  public Vector3 forward => TransformPoint(new Vector3(0, 0, 1)) + -1 * position;

  public Vector3 TransformPoint(Vector3 point) {
    Vector3 inParent = localPosition + localRotation * Vector3.Scale(localScale, point);
    return parent != null ? parent.TransformPoint(inParent) : inParent;
  }

  public void SetParent(Transform newParent, bool worldPositionStays) {
    if (worldPositionStays) throw new NotSupportedException();
    parent?.Children.Remove(this);
    parent = newParent;
    parent?.Children.Add(this);
  }

  internal IEnumerable<Transform> AndDescendants() {
    return new[] { this }.Concat(Children.SelectMany(child => child.AndDescendants()));
  }
}

public class MonoBehaviour : Object {
  public bool enabled { get; set; } = true;
  public Transform transform { get; } = new GameObject("").transform;

  // Calls a method by its name, as Unity calls Start and Update.
  internal void Call(string method) => ((Action)Delegate.CreateDelegate(typeof(Action), this, method))();
}

public enum SendMessageOptions { RequireReceiver, DontRequireReceiver }

[AttributeUsage(AttributeTargets.Class)]
public sealed class DefaultExecutionOrder : Attribute {
  public DefaultExecutionOrder(int order) {}
}

public static class Time {
  public static float unscaledDeltaTime { get; internal set; }
}

public static class Input {
  internal static float Vertical;
  internal static string Pressed;

  public static float GetAxis(string axis) => axis == "Vertical" ? Vertical : 0;
  public static bool GetButtonDown(string button) => button == Pressed;
}

public static class Debug {
  internal static readonly List<string> Logged = new List<string>();

  public static void LogWarning(object message) => Logged.Add($"warning: {message}");
  public static void LogError(object message) => Logged.Add($"error: {message}");
}

}
