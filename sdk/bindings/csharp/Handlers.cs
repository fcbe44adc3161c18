// Calls game code when animation events happen.
using System;
using System.Collections.Generic;
using System.Runtime.ExceptionServices;
using Posecast.Native;

namespace Posecast {

/// <summary>
/// The functions to call for a world's or a stream's events. They run at the end of the call that brings the events. If
/// one throws, the others still run, and the first exception is thrown afterwards.
/// </summary>
public sealed class Handlers {
  readonly Dictionary<string, List<Action<AnimationEvent>>> byName =
      new Dictionary<string, List<Action<AnimationEvent>>>();
  readonly List<Action<AnimationEvent>> forAll = new List<Action<AnimationEvent>>();
  readonly Queue<AnimationEvent> waiting = new Queue<AnimationEvent>();

  internal Handlers() {}

  /// <summary>Adds a handler that is called for every event.</summary>
  public void OnAny(Action<AnimationEvent> handler) {
    if (handler == null) throw new ArgumentNullException(nameof(handler));
    forAll.Add(handler);
  }

  /// <summary>Adds a handler for each point event called `name`, and for the begin of each such window.</summary>
  public void OnCue(string name, Action<AnimationEvent> handler) {
    if (handler == null) throw new ArgumentNullException(nameof(handler));
    Add(name, cue => {
      if (cue.Phase != Phase.End) handler(cue);
    });
  }

  /// <summary>
  /// Adds a cue handler that also gets the JSON payload, deserialized into the public fields and properties of a
  /// TPayload by name.
  /// </summary>
  public void OnCue<TPayload>(string name, Action<AnimationEvent, TPayload> handler)
      where TPayload : new() {
    if (handler == null) throw new ArgumentNullException(nameof(handler));
    OnCue(name, cue => handler(cue, Payloads.Read<TPayload>(cue.Payload)));
  }

  /// <summary>
  /// Adds handlers for a window. Each begin is followed by exactly one end. Either handler may be null.
  /// </summary>
  public void OnWindow(string name, Action<AnimationEvent> begin, Action<AnimationEvent> end) {
    Add(name, edge => {
      if (edge.Phase != Phase.Point) (edge.Phase == Phase.Begin ? begin : end)?.Invoke(edge);
    });
  }

  void Add(string name, Action<AnimationEvent> handler) {
    if (!byName.ContainsKey(name)) byName[name] = new List<Action<AnimationEvent>>();
    byName[name].Add(handler);
  }

  // Copies events out of the library's memory, for Run().
  internal unsafe void Queue(List events, StringCache names) {
    for (int i = 0; i < events.Count; ++i) {
      var each = (Event*)events[i];
      waiting.Enqueue(new AnimationEvent { Tick = each->Tick, Character = each->Character,
                                           Name = names.Read(each->Name), Payload = names.Read(each->Payload),
                                           Source = names.Read(each->Source), Phase = (Phase)each->Phase,
                                           Weight = each->Weight });
    }
  }

  // Calls the handlers of every queued event, and then rethrows the first exception, if there was one.
  internal void Run() {
    ExceptionDispatchInfo failure = null;
    while (waiting.Count > 0) {
      AnimationEvent each = waiting.Dequeue();
      List<Action<AnimationEvent>> named;
      if (byName.TryGetValue(each.Name, out named)) CallEach(named, each, ref failure);
      CallEach(forAll, each, ref failure);
    }
    failure?.Throw();
  }

  // Calls every handler with the event `happened`, and keeps the first exception in `failure`.
  static void CallEach(List<Action<AnimationEvent>> handlers, AnimationEvent happened,
                       ref ExceptionDispatchInfo failure) {
    for (int i = 0; i < handlers.Count; ++i) {
      try {
        handlers[i](happened);
      } catch (Exception thrown) {
        failure = failure ?? ExceptionDispatchInfo.Capture(thrown);
      }
    }
  }
}

}
