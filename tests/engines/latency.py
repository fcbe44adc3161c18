"""Proxies on loopback that add latency. Each holds data for half of the round trip, in each direction."""

import asyncio
import random
import threading


class _Proxy:
    """Runs an event loop on a thread of its own. Clients connect to `port`."""

    def __init__(self, server_port, round_trip_seconds):
        self._server = ("127.0.0.1", server_port)
        self._delay = round_trip_seconds / 2
        self._loop = asyncio.new_event_loop()
        self._stopped = asyncio.Event()
        self.port = self._loop.run_until_complete(self._listen())
        self._thread = threading.Thread(target=self._loop.run_until_complete, args=(self._run(),))
        self._thread.start()

    async def _run(self):
        await self._stopped.wait()
        self._listener.close()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._loop.call_soon_threadsafe(self._stopped.set)
        self._thread.join()
        self._loop.close()


class TcpLatency(_Proxy):
    """A proxy for any number of TCP connections."""

    async def _listen(self):
        self._listener = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        return self._listener.sockets[0].getsockname()[1]

    async def _serve(self, from_client, to_client):
        try:
            from_server, to_server = await asyncio.open_connection(*self._server)
            try:
                await asyncio.gather(self._forward(from_client, to_server), self._forward(from_server, to_client))
            finally:
                to_server.close()
        except (ConnectionError, asyncio.CancelledError):
            pass
        finally:
            to_client.close()

    async def _forward(self, reader, writer):
        while data := await reader.read(1 << 16):
            self._loop.call_later(self._delay, lambda late=data: writer.is_closing() or writer.write(late))
        await asyncio.sleep(self._delay)
        writer.close()


class UdpLatency(_Proxy, asyncio.DatagramProtocol):
    """A proxy for one UDP client. It loses the share `loss` of the datagrams, and counts the others in `carried`."""

    def __init__(self, server_port, round_trip_seconds, loss=0):
        self.loss, self.carried = loss, 0
        self._random = random.Random(1)
        super().__init__(server_port, round_trip_seconds)

    async def _listen(self):
        self._listener, _ = await self._loop.create_datagram_endpoint(lambda: self, local_addr=("127.0.0.1", 0))
        return self._listener.get_extra_info("sockname")[1]

    def datagram_received(self, data, sender):
        if sender != self._server:
            self._client = sender
        if self._random.random() < self.loss:
            return
        self.carried += 1
        receiver = self._client if sender == self._server else self._server
        self._loop.call_later(self._delay, self._listener.sendto, data, receiver)
