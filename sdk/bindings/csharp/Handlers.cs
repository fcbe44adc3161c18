// Calls game code when animation events happen.
namespace Posecast {
using System;
using System.Collections.Generic;
using System.Runtime.ExceptionServices;
using Posecast.Native;

/// <summary>
/// The functions to call for a world's or a stream's events. They run at the end of the call that brings the events. If
/// one throws, the others still run, and the first exception is thrown afterwards.
/// </summary>
public sealed class Handlers {
  readonly HandlersByName byName = new HandlersByName();
  readonly HandlersByName forRetractions = new HandlersByName();
  readonly List<Action<CharacterEvent>> forAll = new List<Action<CharacterEvent>>();
  readonly Queue<CharacterEvent> waiting = new Queue<CharacterEvent>();
  readonly Queue<CharacterEvent> waitingRetractions = new Queue<CharacterEvent>();

  internal Handlers() {}

  /// <summary>Adds a handler that is called for every event.</summary>
  public void OnAny(Action<CharacterEvent> handler) {
    if (handler == null) throw new ArgumentNullException(nameof(handler));
    forAll.Add(handler);
  }

  /// <summary>Adds a handler for each point event called `name`, and for the begin of each such window.</summary>
  public void OnCue(string name, Action<CharacterEvent> handler) {
    if (handler == null) throw new ArgumentNullException(nameof(handler));
    byName.Add(name, cue => {
      if (cue.Phase != Phase.End) handler(cue);
    });
  }

  /// <summary>
  /// Adds a cue handler that also gets the JSON payload, deserialized into the public fields and properties of a
  /// TPayload by name.
  /// </summary>
  public void OnCue<TPayload>(string name, Action<CharacterEvent, TPayload> handler)
      where TPayload : new() {
    if (handler == null) throw new ArgumentNullException(nameof(handler));
    OnCue(name, cue => handler(cue, Payloads.Read<TPayload>(cue.Payload)));
  }

  /// <summary>
  /// Adds handlers for a window. Each begin is followed by exactly one end. Either handler may be null.
  /// </summary>
  public void OnWindow(string name, Action<CharacterEvent> begin, Action<CharacterEvent> end) {
    byName.Add(name, edge => {
      if (edge.Phase != Phase.Point) (edge.Phase == Phase.Begin ? begin : end)?.Invoke(edge);
    });
  }

  /// <summary>
  /// Adds a handler for each event called `name` that was delivered, and has turned out not to happen, because a
  /// prediction was wrong or a rollback ran its tick again. A window whose begin is retracted still gets its end.
  /// </summary>
  public void OnRetracted(string name, Action<CharacterEvent> handler) {
    if (handler == null) throw new ArgumentNullException(nameof(handler));
    forRetractions.Add(name, handler);
  }

  // Calls the handlers of the retractions and of the events, and then rethrows the first exception, if there was one.
  // The lists are copied first, since a handler may step or advance, which refills them.
  internal void Run(List<CharacterEvent> retracted, List<CharacterEvent> events) {
    for (int i = 0; i < retracted.Count; ++i) waitingRetractions.Enqueue(retracted[i]);
    for (int i = 0; i < events.Count; ++i) waiting.Enqueue(events[i]);

    ExceptionDispatchInfo failure = null;
    List<Action<CharacterEvent>> named;
    while (waitingRetractions.Count > 0) {
      CharacterEvent each = waitingRetractions.Dequeue();
      if (forRetractions.TryGetValue(each.Name, out named)) CallEach(named, each, ref failure);
    }
    while (waiting.Count > 0) {
      CharacterEvent each = waiting.Dequeue();
      if (byName.TryGetValue(each.Name, out named)) CallEach(named, each, ref failure);
      CallEach(forAll, each, ref failure);
    }
    failure?.Throw();
  }

  // Calls every handler with the event `happened`, and keeps the first exception in `failure`.
  static void CallEach(List<Action<CharacterEvent>> handlers, CharacterEvent happened,
                       ref ExceptionDispatchInfo failure) {
    for (int i = 0; i < handlers.Count; ++i) {
      try {
        handlers[i](happened);
      } catch (Exception thrown) {
        failure = failure ?? ExceptionDispatchInfo.Capture(thrown);
      }
    }
  }

  sealed class HandlersByName : Dictionary<string, List<Action<CharacterEvent>>> {
    public void Add(string name, Action<CharacterEvent> handler) {
      if (!ContainsKey(name)) this[name] = new List<Action<CharacterEvent>>();
      this[name].Add(handler);
    }
  }
}

}
