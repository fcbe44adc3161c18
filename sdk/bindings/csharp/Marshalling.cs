// Marshals handles, lists, text and results between C# and the C libraries.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using static System.Text.Encoding;

namespace Posecast.Native {

// A posecast_list, whose items are `stride` bytes apart.
#pragma warning disable 649  // The libraries fill its fields.
unsafe struct List {
  readonly byte* items;
  readonly IntPtr count, stride;

  public int Count => (int)count;
  public void* this[int index] => items + index * (long)stride;
}
#pragma warning restore 649

// Owns a handle of a C library, and closes it when it is disposed or collected.
sealed class Handle : SafeHandle {
  readonly Action<IntPtr> close;

  public Handle(IntPtr pointer, Action<IntPtr> close) : base(IntPtr.Zero, true) {
    SetHandle(pointer);
    this.close = close;
  }

  public override bool IsInvalid => handle == IntPtr.Zero;

  protected override bool ReleaseHandle() {
    close(handle);
    return true;
  }
}

// Holds copies of strings as UTF-8 for the C libraries to read, until it is cleared.
sealed unsafe class Utf8Strings : IDisposable {
  readonly List<IntPtr> held = new List<IntPtr>();

  ~Utf8Strings() { Clear(); }

  // Returns a null-terminated UTF-8 copy of `text`, which is valid until Clear(). Null gives a null pointer.
  public IntPtr Add(string text) {
    if (text == null) return IntPtr.Zero;
    if (text.IndexOf('\0') >= 0) throw new ArgumentException("A string must have no null character.");
    int length = UTF8.GetByteCount(text);
    held.Add(Marshal.AllocHGlobal(length + 1));
    var bytes = (byte*)held[held.Count - 1];
    if (length > 0) {
      fixed(char* characters = text) UTF8.GetBytes(characters, text.Length, bytes, length);
    }
    bytes[length] = 0;
    return (IntPtr)bytes;
  }

  // Returns the C form of the credentials, whose strings this object holds.
  public Credentials Add(Posecast.Credentials given) {
    return new Credentials { Size = sizeof(Credentials),          Tls = given?.Tls == true ? 1 : 0,
                             Token = Add(given?.Token),           CaFile = Add(given?.CaFile),
                             ServerName = Add(given?.ServerName), CertificateFile = Add(given?.CertificateFile),
                             KeyFile = Add(given?.KeyFile),       Insecure = given?.Insecure == true ? 1 : 0 };
  }

  public void Clear() {
    for (int i = 0; i < held.Count; ++i) Marshal.FreeHGlobal(held[i]);
    held.Clear();
  }

  public void Dispose() {
    Clear();
    GC.SuppressFinalize(this);
  }

  // Decodes a null-terminated UTF-8 string.
  public static string Read(IntPtr text) {
    int length = 0;
    while (((byte*)text)[length] != 0) ++length;
    return UTF8.GetString((byte*)text, length);
  }
}

// Decodes C strings through a cache, so that text which recurs in every frame allocates no garbage.
sealed unsafe class StringCache {
  const int MaxNames = 4096;
  readonly Dictionary<ulong, string> byHash = new Dictionary<ulong, string>();

  public string Read(IntPtr text) {
    ulong hash = 14695981039346656037;  // FNV-1a
    for (var at = (byte*)text; *at != 0; ++at) hash = unchecked((hash ^ *at) * 1099511628211);
    string name;
    if (byHash.TryGetValue(hash, out name)) return name;
    if (byHash.Count == MaxNames) byHash.Clear();
    return byHash[hash] = Utf8Strings.Read(text);
  }
}

// Turns the C libraries' codes into exceptions, and their structs into the binding's own types.
static unsafe class Results {
  // Throws the world library's last error, unless `code` is Ok.
  public static void CheckWorld(Code code) {
    if (code != Code.Ok) throw new PosecastException(code, Utf8Strings.Read(C.posecast_world_error()));
  }

  // Throws the client library's last error, unless `code` is Ok.
  public static void CheckClient(Code code) {
    if (code != Code.Ok) throw new PosecastException(code, Utf8Strings.Read(C.posecast_client_error()));
  }

  public static Posecast.Rig Read(Rig* rig) => new Posecast.Rig { Id = rig->Id, Joints = Joints(rig->Joints),
                                                                  Sockets = Joints(rig->Sockets) };

  public static Posecast.Hit Read(Hit* hit, StringCache names) {
    return new Posecast.Hit { Character = hit->Character,     GameId = hit->GameId,
                              Joint = names.Read(hit->Joint), Hitbox = names.Read(hit->Hitbox),
                              Group = names.Read(hit->Group), Point = hit->Point,
                              Normal = hit->Normal,           Distance = hit->Distance,
                              Attacker = hit->Attacker,       Weapon = names.Read(hit->Weapon),
                              Parent = hit->Parent,           ParentGameId = hit->ParentGameId };
  }

  // Reads a list of joints or of sockets, whose structs have the same layout.
  static Posecast.Joint[] Joints(List list) {
    var joints = new Posecast.Joint[list.Count];
    for (int i = 0; i < joints.Length; ++i) {
      var joint = (Joint*)list[i];
      joints[i] =
          new Posecast.Joint { Name = Utf8Strings.Read(joint->Name), Parent = joint->Parent, Rest = joint->Rest };
    }
    return joints;
  }
}

}
