// Collects commands, so that many can be sent in one call.
namespace Posecast.Native {
using System;

// Commands in their C form, with the strings that they point to. It allocates no garbage once it has grown.
sealed unsafe class CommandQueue {
  readonly Handle owner;
  readonly Arena texts = new Arena();
  Command[] items = new Command[16];

  // The queue takes no commands once `owner` is closed.
  public CommandQueue(Handle owner) { this.owner = owner; }

  // The first `Count` of these are queued.
  public Command[] Items => items;
  public int Count { get; private set; }

  // Queues a command. `name` and `text` become its string fields.
  public void Add(Command command, string name = null, string text = null) {
    if (owner.IsClosed) throw new ObjectDisposedException("world");
    command.Size = sizeof(Command);
    command.Name = texts.Add(name);
    command.Text = texts.Add(text);
    if (Count == items.Length) Array.Resize(ref items, 2 * Count);
    items[Count++] = command;
  }

  public void Clear() {
    Count = 0;
    texts.Clear();
  }
}

}
