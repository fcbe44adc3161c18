// Marshals handles, lists, text and bytes between C# and the C libraries.
namespace Posecast.Native {
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

// A posecast_list, whose items are `stride` bytes apart.
unsafe struct List {
  readonly byte* items;
  readonly IntPtr count, stride;

  public List(void* items, int count, int stride) {
    this.items = (byte*)items;
    this.count = (IntPtr)count;
    this.stride = (IntPtr)stride;
  }

  public int Count => (int)count;
  public void* this[int index] => items + index * (long)stride;
}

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

// Holds copies of strings and arrays for the C libraries to read, until it is cleared. Null gives a null pointer.
sealed unsafe class Arena : IDisposable {
  readonly List<IntPtr> held = new List<IntPtr>();

  ~Arena() { Clear(); }

  // Returns uninitialized room for `count` items of `size` bytes. It is not null even if `count` is 0.
  public void* Allocate(int count, int size) {
    held.Add(Marshal.AllocHGlobal(checked(count * size + 1)));
    return (void*)held[held.Count - 1];
  }

  // Returns a null-terminated UTF-8 copy of `text`.
  public IntPtr Add(string text) {
    if (text == null) return IntPtr.Zero;
    if (text.IndexOf('\0') >= 0) throw new ArgumentException("A string must have no null character.");
    int length = System.Text.Encoding.UTF8.GetByteCount(text);
    var bytes = (byte*)Allocate(length + 1, 1);
    if (length > 0) {
      fixed(char* characters = text) System.Text.Encoding.UTF8.GetBytes(characters, text.Length, bytes, length);
    }
    bytes[length] = 0;
    return (IntPtr)bytes;
  }

  public IntPtr* Add(string[] texts) {
    if (texts == null) return null;
    var copies = (IntPtr*)Allocate(texts.Length, sizeof(IntPtr));
    for (int i = 0; i < texts.Length; ++i) copies[i] = Add(texts[i]);
    return copies;
  }

  // Returns a copy of an array whose items are `size` bytes each, and have no references.
  public void* Add(Array items, int size) {
    if (items == null) return null;
    void* copy = Allocate(items.Length, size);
    GCHandle pin = GCHandle.Alloc(items, GCHandleType.Pinned);
    long bytes = (long)items.Length * size;
    Buffer.MemoryCopy((void*)pin.AddrOfPinnedObject(), copy, bytes, bytes);
    pin.Free();
    return copy;
  }

  public void Clear() {
    for (int i = 0; i < held.Count; ++i) Marshal.FreeHGlobal(held[i]);
    held.Clear();
  }

  public void Dispose() {
    Clear();
    GC.SuppressFinalize(this);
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
    return byHash[hash] = Results.Text(text);
  }
}

// Copies the messages that a library gives into one array, which grows to fit them.
sealed class MessageBuffer {
  byte[] bytes = new byte[256];

  // Sets `copy`, which is good until the next call, and returns false if `message` is empty.
  public bool TryCopy(Bytes message, out ArraySegment<byte> copy) {
    int size = (int)message.Size;
    if (bytes.Length < size) bytes = new byte[Math.Max(size, 2 * bytes.Length)];
    if (size > 0) Marshal.Copy(message.Data, bytes, 0, size);
    copy = new ArraySegment<byte>(bytes, 0, size);
    return size > 0;
  }
}

}
