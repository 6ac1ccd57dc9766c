"""A relay in front of PostgreSQL that can be cut at the worst moment."""

import asyncio
from contextlib import suppress


class Wire:
    def __init__(self, socket):
        self._socket, self._writers = socket, set()
        self.is_down = False
        self.is_silent = False
        """Everything is taken, and nothing is passed on."""
        self.cut_commit = None
        """The next commit is lost on its way "there", or its answer on the way "back"."""

    async def start(self, url):
        """The URL that leads through the relay."""
        self._server = await asyncio.start_server(self._relay, "127.0.0.1", 0)
        return url.partition("?")[0].replace("@/", f"@127.0.0.1:{self._server.sockets[0].getsockname()[1]}/")

    def cut(self):
        self.is_down = True
        for writer in self._writers:
            writer.close()

    def stop(self):
        self.cut()
        self._server.close()

    async def _relay(self, client, to_client):
        if self.is_down:
            return to_client.close()
        server, to_server = await asyncio.open_unix_connection(self._socket)
        self._writers |= {to_client, to_server}
        await asyncio.gather(
            self._pump(client, to_server, to_client), self._pump(server, to_client, to_server)
        )

    async def _pump(self, reader, onward, back):
        with suppress(ConnectionError):
            while data := await reader.read(65_536):
                if self.cut_commit and data.startswith(b"Q") and data.endswith(b"COMMIT\0"):
                    way, self.cut_commit = self.cut_commit, None
                    back.close()
                    onward.write(data * (way == "back"))
                    break
                onward.write(data * (not self.is_silent))
        onward.close()
