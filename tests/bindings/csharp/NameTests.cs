// Tests that `using Posecast;` makes no name of an engine or of .NET ambiguous. `run` also compiles the binding beside
// game code.
using System;
using System.Linq;
using Posecast;
using static Checks;

static class NameTests {
  public static void NoTypeHasTheNameOfOneThatGamesImport() {
    string[] imported = { "UnityEngine",
                          "Godot",
                          "System",
                          "System.Collections",
                          "System.Collections.Generic",
                          "System.Diagnostics",
                          "System.IO",
                          "System.Linq",
                          "System.Net",
                          "System.Net.Sockets",
                          "System.Reflection",
                          "System.Text",
                          "System.Threading",
                          "System.Threading.Tasks" };
    Type[] oneOfEachAssembly = { typeof(object), typeof(Uri), typeof(Enumerable), typeof(UnityEngine.Pose) };
    string[] theirs = oneOfEachAssembly.SelectMany(type => type.Assembly.GetExportedTypes())
                          .Where(type => !type.IsNested && imported.Contains(type.Namespace))
                          .Select(type => type.Name)
                          .ToArray();
    Same(theirs.Contains("Encoding") && theirs.Contains("Joint") && theirs.Contains("Window"), true);

    // Internal types count too, since a game may compile the binding's sources with its own.
    var ours = typeof(World).Assembly.GetTypes().Where(type => !type.IsNested && type.Namespace == "Posecast");
    Same(string.Join(" ", ours.Select(type => type.Name).Intersect(theirs)), "");
  }
}
