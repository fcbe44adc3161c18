// Runs the C# tests. Each is a public static method of a class whose name ends in Tests. `run` names the program and
// the assets.
using System;
using System.Globalization;
using System.Linq;
using System.Reflection;
using Posecast;

static class Runner {
  static int worlds;

  // The server that the tests share.
  public static TestServer Server { get; private set; }

  // Creates a world at 10 ticks a second on the shared server, under a new name.
  public static RemoteWorld NewRemoteWorld(out string name, bool stepped = true) {
    name = $"world{++worlds}";
    var world = new RemoteWorld(Server.Address, name);
    world.Create(stepped, tickRate: 10, exposedParameters: new[] { "speed", "mood" }, exposedCurves: new[] { "glow" });
    return world;
  }

  // A test that takes a world runs with a local and a remote one, and a test that takes a transport with each of those.
  static void Run(MethodInfo test) {
    Type first = test.GetParameters().FirstOrDefault()?.ParameterType;
    if (first == typeof(Authority)) {
      string name;
      foreach (Authority world in new Authority[] { new World(TestServer.Assets, 10), NewRemoteWorld(out name) }) {
        using (world) {
          Character hero = world.Spawn("probe");
          world.Step();
          test.Invoke(null, new object[] { world, hero });
        }
      }
    } else if (first == typeof(Transport)) {
      foreach (object transport in Enum.GetValues(first)) test.Invoke(null, new[] { transport });
    } else {
      test.Invoke(null, null);
    }
  }

  // With an argument, only the tests whose names contain it run.
  static int Main(string[] arguments) {
    CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
    if (arguments.FirstOrDefault() == "--watch")
      return WebSocketTests.ListLibrariesOfAClient(arguments[1], arguments[2]);

    MethodInfo[] tests = typeof(Runner)
                             .Assembly.GetTypes()
                             .Where(type => type.Name.EndsWith("Tests", StringComparison.Ordinal))
                             .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static))
                             .Where(test => arguments.All(test.Name.Contains))
                             .ToArray();
    int failures = 0;
    using (Server = new TestServer()) {
      foreach (MethodInfo test in tests) {
        try {
          Run(test);
        } catch (TargetInvocationException failure) {
          Console.WriteLine($"FAILED {test.DeclaringType}.{test.Name}: {failure.InnerException}");
          ++failures;
        }
      }
    }
    Console.WriteLine($"{tests.Length - failures} of {tests.Length} tests passed");
    return failures == 0 && tests.Length > 0 ? 0 : 1;
  }
}
