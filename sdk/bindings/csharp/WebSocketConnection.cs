// One ClientWebSocket, behind calls that never wait.
namespace Posecast.Native {
using System;
using System.IO;
using System.Net.WebSockets;
using System.Threading;
using System.Threading.Tasks;

// Only one thread may use it. It sets the event `wake` whenever that thread should call it again.
sealed class WebSocketConnection : IDisposable {
  const int LargestMessage = 1 << 30;  // A plain frame of a whole world can be very large.

  readonly ClientWebSocket socket = new ClientWebSocket();
  readonly CancellationTokenSource abort = new CancellationTokenSource();
  readonly Action<Task> onCompleted;
  Task connecting, sending;
  Task<WebSocketReceiveResult> receiving;
  byte[] incoming = new byte[16384];
  int received;  // The number of bytes in `incoming`, of a message that has not ended yet.

  public WebSocketConnection(AutoResetEvent wake) {
    onCompleted = task => {
      GC.KeepAlive(task.Exception);  // Reading the exception stops the runtime from reporting it as unobserved.
      wake.Set();
    };
  }

  // Whether the socket is open, and has finished with the last message. A send that fails is never finished: the read
  // then fails too, after any last message from the server.
  public bool CanSend => Succeeded(connecting) && (sending == null || Succeeded(sending));

  public void Connect(WebSocketAddress address, Action<ClientWebSocketOptions> configure) {
    // The system's proxy may be on another machine, which must not see a token that is meant for this one.
    if (address.IsLoopback) socket.Options.Proxy = null;
    configure?.Invoke(socket.Options);
    connecting = Watch(socket.ConnectAsync(address.Uri, abort.Token));
  }

  // Starts to send `message`, whose bytes must not change until `CanSend` is true again.
  public void Send(ArraySegment<byte> message) {
    sending = Watch(socket.SendAsync(message, WebSocketMessageType.Binary, true, CancellationToken.None));
  }

  // Gives the next whole message, which is good until the next call. Throws if the connection has failed or closed.
  public bool TryReceive(out ArraySegment<byte> message) {
    message = default(ArraySegment<byte>);
    if (!connecting.IsCompleted) return false;
    connecting.GetAwaiter().GetResult();
    while (true) {
      if (receiving == null) StartReceiving();
      if (!receiving.IsCompleted) return false;
      WebSocketReceiveResult part = receiving.GetAwaiter().GetResult();
      receiving = null;
      if (part.MessageType == WebSocketMessageType.Close) throw new IOException("the server closed the WebSocket");
      received += part.Count;
      if (part.EndOfMessage) break;
    }
    message = new ArraySegment<byte>(incoming, 0, received);
    received = 0;
    return true;
  }

  public void Dispose() {
    abort.Cancel();
    socket.Abort();
    socket.Dispose();
  }

  static bool Succeeded(Task task) => task.Status == TaskStatus.RanToCompletion;

  void StartReceiving() {
    if (received == LargestMessage) throw new IOException("a message is over 1 GB");
    if (received == incoming.Length) Array.Resize(ref incoming, 2 * received);
    var room = new ArraySegment<byte>(incoming, received, incoming.Length - received);
    receiving = socket.ReceiveAsync(room, CancellationToken.None);
    Watch(receiving);
  }

  Task Watch(Task task) {
    task.ContinueWith(onCompleted, CancellationToken.None, TaskContinuationOptions.ExecuteSynchronously,
                      TaskScheduler.Default);
    return task;
  }
}

}
