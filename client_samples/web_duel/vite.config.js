// Passes the page's two WebSockets on to their servers, so that the whole game is on one port.
export default {
  server: {
    proxy: {
      "/worlds/": { target: process.env.STREAM_SERVER, ws: true },
      "^/game$": { target: process.env.GAME_SERVER, ws: true },
    },
  },
};
