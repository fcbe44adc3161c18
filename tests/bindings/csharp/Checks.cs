// The assertions and small helpers of the C# tests.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Threading;
using Posecast;

// The payload of the probe's cue.
[Serializable]
class Beat {
  public int Loudness = 0;
  public float absent = 0;
  public Vector at = new Vector();
  public string word { get; set; }
}

static class Checks {
  public static void Same<T>(T got, T wanted) {
    if (!Equals(got, wanted)) throw new Exception($"got {got}, not {wanted}");
  }

  public static void Near(double got, double wanted, double within = 0.0005) {
    if (!(Math.Abs(got - wanted) <= within)) throw new Exception($"got {got}, not {wanted}");
  }

  public static void Near(Vector got, double x, double y, double z) {
    Near(got.X, x);
    Near(got.Y, y);
    Near(got.Z, z);
  }

  public static void Has(string text, string part) {
    if (!text.Contains(part)) throw new Exception($"'{text}' lacks '{part}'");
  }

  public static T Throws<T>(Action call)
      where T : Exception {
    try {
      call();
    } catch (T thrown) {
      return thrown;
    }
    throw new Exception($"no {typeof(T).Name} was thrown");
  }

  // Returns the message of the refusal.
  public static string Refused(Code code, Action call) {
    PosecastException thrown = Throws<PosecastException>(call);
    if (thrown.Code != code) throw new Exception($"got {thrown.Code}, not {code}", thrown);
    return thrown.Message;
  }

  public static void Until(Func<bool> isDone) {
    for (Stopwatch clock = Stopwatch.StartNew(); !isDone(); Thread.Sleep(2)) {
      if (clock.Elapsed.TotalSeconds > 30) throw new TimeoutException();
    }
  }

  // Returns whether the stream has ended for good.
  public static bool HasEnded(WorldView view) {
    try {
      view.Check();
      return false;
    } catch (PosecastException) {
      return true;
    }
  }

  public static void Step(Authority world, int ticks) {
    for (int tick = 0; tick < ticks; ++tick) world.Step();
  }

  public static Placement At(double x, double y, double z) => new Placement { Position = new Vector(x, y, z) };

  // Returns a list to which the handlers add a word for each of the probe's events.
  public static List<string> Listen(Handlers handlers) {
    var heard = new List<string>();
    handlers.OnCue<Beat>("beat",
                         (cue, beat) => heard.Add($"{cue.Tick}:{beat.Loudness + beat.absent + beat.at.Z}{beat.word}"));
    handlers.OnWindow("guard", begin => heard.Add($"{begin.Tick}:["), end => heard.Add($"{end.Tick}:]"));
    handlers.OnRetracted("beat", cue => heard.Add($"{cue.Tick}:undone"));
    return heard;
  }
}
