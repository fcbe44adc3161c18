// The tests that need the NuGet package, or a current .NET.
using System;
using System.IO;
using System.Net.Security;
using System.Net.WebSockets;
using System.Security.Cryptography.X509Certificates;
using Posecast;
using static Checks;

static class PackageTests {
  static readonly string Keys = Environment.GetEnvironmentVariable("KEYS");

  public static void AClientFollowsAServerWithOnlyThePackagesPlayer() {
    string name, path = Environment.GetEnvironmentVariable("LD_LIBRARY_PATH");
    using (RemoteWorld world = Runner.NewRemoteWorld(out name, stepped: false)) {
      world.Spawn("probe");
      Environment.SetEnvironmentVariable("LD_LIBRARY_PATH", null);
      try {
        string maps = WebSocketTests.LibrariesOfAClient(name);
        Has(maps, "runtimes/linux-x64/native/libposecast_player.so");
        Same(maps.Contains("libprotobuf"), false);
      } finally {
        Environment.SetEnvironmentVariable("LD_LIBRARY_PATH", path);
      }
    }
  }

  public static void APrivateAuthorityIsTrustedOnlyWhenTheGameSaysSo() {
    using (var server = new TestServer($"--tls-cert \"{Keys}/server.crt\" --tls-key \"{Keys}/server.key\"")) using (
        WebSocketTests.Start(server, new Credentials { CaFile = $"{Keys}/ca.crt" })) {
      string url = $"wss://127.0.0.1:{server.WebSocketPort}";
      Has(Refused(Code.Unavailable, () => new WorldStream(url, "arena")), "certificate");
      using (var view = new WorldStream(url, "arena", new StreamOptions { ConfigureWebSocket = TrustOwnAuthority })) {
        view.WaitForTick(1);
        Same(view.Characters.Count, 1);
      }
    }
  }

  // docs/csharp.md shows this.
  static void TrustOwnAuthority(ClientWebSocketOptions socket) {
    socket.RemoteCertificateValidationCallback = (sender, certificate, chain, errors) => {
      if ((errors & ~SslPolicyErrors.RemoteCertificateChainErrors) != 0) return false;
      chain.ChainPolicy.TrustMode = X509ChainTrustMode.CustomRootTrust;
      chain.ChainPolicy.CustomTrustStore.ImportFromPemFile(Path.Combine(Keys, "ca.crt"));
      return chain.Build((X509Certificate2)certificate);
    };
  }
}
