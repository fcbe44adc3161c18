// Checks a ws:// or wss:// address, and decides whether a token may be sent to it.
namespace Posecast.Native {
using System;
using System.Net;

// The URL of one world's stream.
sealed class WebSocketAddress {
  readonly bool maySendToken;

  WebSocketAddress(Uri uri, bool isInsecure) {
    Uri = uri;
    IPAddress host;
    IsLoopback = IPAddress.TryParse(uri.DnsSafeHost, out host) ? IPAddress.IsLoopback(host) : uri.Host == "localhost";
    maySendToken = uri.Scheme == "wss" || IsLoopback || isInsecure;
  }

  public Uri Uri { get; }
  public bool IsLoopback { get; }

  // Returns null if `address` is not a WebSocket's. Throws if it is malformed, or does not suit `credentials`.
  public static WebSocketAddress Parse(string address, string world, Posecast.Credentials credentials) {
    bool usesTls = HasScheme(address, "wss://");
    if (!usesTls && !HasScheme(address, "ws://")) return null;
    // The message leaves the address out, since a refused one may have a secret in it.
    Uri given;
    if (!Uri.TryCreate(address, UriKind.Absolute, out given) || given.UserInfo + given.Query + given.Fragment != "")
      throw Invalid("an address must be like ws://HOST:PORT, with no user or query; a token goes in the credentials");
    if (string.IsNullOrEmpty(world)) throw Invalid("a stream needs the name of its world");

    credentials = credentials ?? new Posecast.Credentials();
    if (credentials.Tls && !usesTls)
      throw Invalid("the credentials ask for TLS, so the address must start with wss://");
    if (credentials.CaFile + credentials.ServerName + credentials.CertificateFile + credentials.KeyFile != "")
      throw Invalid("a WebSocket takes no files or server name in its credentials; set ConfigureWebSocket instead");

    // A path is kept, for a server behind a reverse proxy.
    string start = given.GetLeftPart(UriPartial.Path).TrimEnd('/'), end = "/worlds/" + Uri.EscapeDataString(world);
    var uri = new Uri(start.EndsWith(end, StringComparison.Ordinal) ? start : start + end);
    var parsed = new WebSocketAddress(uri, credentials.Insecure);
    parsed.CheckToken(credentials.Token);
    return parsed;
  }

  // Throws if `token` would cross a network unencrypted, and the credentials do not allow that.
  public void CheckToken(string token) {
    if (maySendToken || string.IsNullOrEmpty(token)) return;
    string advice = "use wss://, or set Insecure in the credentials if that network is safe";
    throw new PosecastException(Code.FailedPrecondition, $"the token would go to {Uri.Host} unencrypted; {advice}");
  }

  static bool HasScheme(string address, string scheme) {
    return address != null && address.StartsWith(scheme, StringComparison.OrdinalIgnoreCase);
  }

  static PosecastException Invalid(string message) => new PosecastException(Code.InvalidArgument, message);
}

}
