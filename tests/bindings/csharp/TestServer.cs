// A real server in a process of its own, which listens for gRPC and for WebSockets on loopback.
using System;
using System.Diagnostics;
using System.Text.RegularExpressions;

sealed class TestServer : IDisposable {
  public static readonly string Assets = Environment.GetEnvironmentVariable("ASSETS");
  static readonly string Program = Environment.GetEnvironmentVariable("POSECAST");

  readonly Process process;

  public TestServer(string flags = "", int webSocketPort = 0) {
    string arguments = $"serve \"{Assets}\" --port 0 --websocket 127.0.0.1:{webSocketPort} {flags}";
    process = Process.Start(
        new ProcessStartInfo(Program, arguments) { UseShellExecute = false, RedirectStandardError = true });
    string log = "";
    while (!log.Contains("listening on ")) {
      string line = process.StandardError.ReadLine();
      if (line == null) throw new Exception("the server ended: " + log);
      log += line + "\n";
    }
    process.StandardError.ReadToEndAsync();
    Address = Regex.Match(log, @"listening on (\S+)").Groups[1].Value;
    Url = Regex.Match(log, @"WebSockets on (\S+)").Groups[1].Value;
  }

  public string Address { get; }
  public string Url { get; }
  public int WebSocketPort => new Uri(Url).Port;

  // Runs another command of the program, and returns what it printed.
  public static string Run(string arguments) => Output(Program, arguments);

  // Runs a program that must succeed, and returns what it printed.
  public static string Output(string program, string arguments) {
    var start = new ProcessStartInfo(program, arguments) { UseShellExecute = false, RedirectStandardOutput = true };
    using (Process child = Process.Start(start)) {
      string output = child.StandardOutput.ReadToEnd();
      child.WaitForExit();
      Checks.Same(child.ExitCode, 0);
      return output.Trim();
    }
  }

  public void Dispose() {
    if (!process.HasExited) process.Kill();
    process.WaitForExit();
  }
}
