import type { DiscoveryApi, FetchApi } from '@backstage/frontend-plugin-api';
import type { Problem } from './types.ts';

const timeoutMillis = 60_000;

/** A call that failed. `problem` is absent when the answer, if there was one, was not Topicgate's. */
export class CallError extends Error {
  readonly status: number | undefined;
  readonly problem: Problem | undefined;

  constructor(message: string, status?: number, problem?: Problem) {
    super(message);
    this.status = status;
    this.problem = problem;
  }

  /** Whether the same call may succeed later, so that what was read before is still worth showing. */
  get transient(): boolean {
    return this.status === undefined || this.status === 429 || this.status >= 500;
  }
}

/** Calls Topicgate as the signed-in user. */
export class Client {
  readonly #discovery: DiscoveryApi;
  readonly #fetch: FetchApi;

  constructor(discovery: DiscoveryApi, fetch: FetchApi) {
    this.#discovery = discovery;
    this.#fetch = fetch;
  }

  get<T>(path: string): Promise<T> {
    return this.#call(path, {});
  }

  post<T>(path: string, body: object): Promise<T> {
    return this.#call(path, {
      method: 'POST',
      headers: { 'Content-Type': 'application/json' },
      body: JSON.stringify(body),
    });
  }

  async #call<T>(path: string, init: RequestInit): Promise<T> {
    const base = (await this.#discovery.getBaseUrl('kafka-topics')).replace(/\/+$/, '');
    let response: Response, text: string;
    try {
      response = await this.#fetch.fetch(base + path, { ...init, signal: AbortSignal.timeout(timeoutMillis) });
      text = await response.text();
    } catch {
      // A browser does not tell a page whether it was the network or CORS.
      throw new CallError(
        `No answer from ${base}. If that is Topicgate itself and it is running, check that its cors.origins lists this site.`,
      );
    }
    const body = parseObject(text);
    if (response.ok && body) {
      return body as T;
    }
    if (isProblem(body)) {
      throw new CallError(body.detail, response.status, body);
    }
    if (response.status === 401) {
      throw new CallError(`The proxy at ${base} refused it. Reload the page, and sign in again.`, response.status);
    }
    const advice =
      response.status >= 500
        ? 'The service may be down behind a proxy.'
        : "Check that discovery.endpoints points kafka-topics at the service's /api/v1.";
    throw new CallError(`The answer from ${base} (HTTP ${response.status}) is not Topicgate's. ${advice}`, response.status);
  }
}

function parseObject(text: string): object | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'object' && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

function isProblem(body: object | undefined): body is Problem {
  return body !== undefined && 'code' in body && 'detail' in body && typeof body.detail === 'string';
}
