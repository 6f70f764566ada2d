import { once } from 'node:events';
import { createServer, request as forward, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';

/** Answers in place of the service, and says whether it did. `pass` sends the request on. */
export type Interference = (
  request: IncomingMessage,
  response: ServerResponse,
  pass: () => Promise<IncomingMessage>,
) => boolean;

/** Stands between Backstage and the service, to count requests and to spoil some. */
export async function startRelay(targetPort: number) {
  const server = createServer((request, response) => {
    relay.requests.push(`${request.method} ${request.url}`);
    const pass = () =>
      new Promise<IncomingMessage>((resolve, reject) => {
        const { method, url: path, headers } = request;
        request.pipe(
          forward({ host: '127.0.0.1', port: targetPort, method, path, headers, agent: false }, resolve).on(
            'error',
            reject,
          ),
        );
      });
    if (relay.interfere?.(request, response, pass)) return;
    pass().then(
      reply => reply.pipe(response.writeHead(reply.statusCode!, reply.headers)),
      () => response.destroy(),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const relay = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests: [] as string[],
    interfere: undefined as Interference | undefined,
    stop() {
      server.close().closeAllConnections();
    },
  };
  return relay;
}
