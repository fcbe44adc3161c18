// Passes the page's WebSocket on to the server, so that one tunnel carries both the page and the stream.
export default {
  server: { proxy: { "/worlds/": { target: process.env.STREAM_SERVER, ws: true, changeOrigin: true } } },
};
