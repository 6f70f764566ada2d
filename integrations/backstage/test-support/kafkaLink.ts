import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { brokers } from './environment.ts';

/** A way to the shared brokers that can be cut, so that Kafka is away for one service only. */
export async function startKafkaLink() {
  const sockets = new Set<Socket>();
  let cut = false;

  const relays = await Promise.all(
    brokers().map(async address => {
      const [host = '', port] = address.split(':');
      const server = createServer(client => {
        if (cut) return void client.destroy();
        sockets.add(client.once('close', () => sockets.delete(client)));
        pipeline(client, connect(Number(port), host), readdress, client, () => client.destroy());
      });
      await once(server.listen(0, host), 'listening');
      const own = (server.address() as AddressInfo).port;
      return { server, address: `${host}:${own}`, from: encoded(host, Number(port)), to: encoded(host, own) };
    }),
  );

  // Brokers tell clients where they are. Their replies must name the relays, or the client would go round them.
  async function* readdress(replies: AsyncIterable<Buffer>) {
    let pending = Buffer.alloc(0);
    for await (const chunk of replies) {
      pending = Buffer.concat([pending, chunk]);
      while (pending.length >= 4 && pending.length >= 4 + pending.readInt32BE()) {
        const frame = pending.subarray(0, 4 + pending.readInt32BE());
        pending = pending.subarray(frame.length);
        for (const { from, to } of relays) {
          for (let at = frame.indexOf(from); at >= 0; at = frame.indexOf(from, at + 1)) to.copy(frame, at);
        }
        yield frame;
      }
    }
  }

  const link = {
    brokers: relays.map(relay => relay.address),
    cut() {
      cut = true;
      for (const socket of sockets) socket.destroy();
    },
    mend() {
      cut = false;
    },
    stop() {
      link.cut();
      for (const { server } of relays) server.close();
    },
  };
  return link;
}

/** An address as Kafka's protocol writes it, less the host's length. */
function encoded(host: string, port: number): Buffer {
  const bytes = Buffer.alloc(host.length + 4, host);
  bytes.writeInt32BE(port, host.length);
  return bytes;
}
