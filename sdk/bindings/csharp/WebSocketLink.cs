// Runs a player's connection over .NET's own WebSocket.
namespace Posecast.Native {
using System;
using System.Diagnostics;
using System.Net.WebSockets;
using System.Threading;

// A thread that connects when the player asks, decodes what arrives, and sends what the player gives. It makes only the
// player's calls for the connection, so another thread can draw meanwhile. Any thread may call its public functions.
sealed class WebSocketLink {
  const int LongestSleepMilliseconds = 50;  // The player's timers run at least this often.

  readonly WorldPlayer player;
  readonly WebSocketAddress address;
  readonly Action<ClientWebSocketOptions> configure;
  readonly Stopwatch clock = Stopwatch.StartNew();
  // These two are left to the collector, since an aborted socket may set `wake` after the thread has ended.
  readonly AutoResetEvent wake = new AutoResetEvent(false);
  readonly AutoResetEvent progress = new AutoResetEvent(false);
  readonly Thread thread;
  volatile bool isStopping;
  WebSocketConnection connection;  // Only the thread uses this. It is null between connections.

  public WebSocketLink(WorldPlayer player, WebSocketAddress address, Action<ClientWebSocketOptions> configure) {
    this.player = player;
    this.address = address;
    this.configure = configure;
    thread = new Thread(Run) { IsBackground = true, Name = "Posecast WebSocket" };
    thread.Start();
  }

  public void UpdateTime() => player.SetTime(clock.Elapsed.TotalSeconds);

  // Makes the thread ask the player at once for what it has to send.
  public void Wake() => wake.Set();

  // Blocks until the thread has given the player something, or for `milliseconds` at most.
  public void WaitForProgress(int milliseconds) => progress.WaitOne(milliseconds);

  // Tells the thread to drop the connection and end. Join() waits for that.
  public void Stop() {
    isStopping = true;
    Wake();
  }

  public void Join() => thread.Join();

  void Run() {
    try {
      while (!isStopping) {
        bool hasReceived = RunOnce();
        if (connection == null && C.posecast_player_status(player.Handle) != Code.Ok) return;
        if (!hasReceived) wake.WaitOne(LongestSleepMilliseconds);
      }
    } catch (ObjectDisposedException) {
      // A runtime that is shutting down has closed the player.
    } finally {
      Close();
      progress.Set();
    }
  }

  // Does what the player asks, and passes one message each way. Returns whether a message arrived.
  bool RunOnce() {
    try {
      UpdateTime();
      ConnectionAction action = player.Poll();
      if (action != ConnectionAction.None) Close();
      if (action == ConnectionAction.Connect) {
        connection = new WebSocketConnection(wake);
        connection.Connect(address, configure);
      }
      if (connection == null) return false;

      // While the socket is busy, the player merges what it has to say into one message.
      ArraySegment<byte> message;
      if (connection.CanSend && player.TryTakeMessage(out message)) connection.Send(message);
      if (!connection.TryReceive(out message)) return false;
      player.Receive(message);
      progress.Set();
      return true;
    } catch (Exception failure) {
      // Runtimes differ in what their sockets throw, and an exception that left this thread would end the game.
      Close();
      player.Disconnected($"{address.Uri}: {failure.GetBaseException().Message}".Replace('\0', ' '));
      return false;
    }
  }

  void Close() {
    connection?.Dispose();
    connection = null;
  }
}

}
