import { setTimeout as sleep } from 'node:timers/promises';
import type { AuthService, BackstageCredentials, DiscoveryService } from '@backstage/backend-plugin-api';
import type { z } from 'zod/v3';
import { TaskError, TopicgateError } from './problems';
import { problem } from './replies';

/** The name that Topicgate has in `discovery.endpoints`, and the audience of its tokens. */
const pluginId = 'kafka-topics';
const whereToLook = `discovery.endpoints should point the plugin "${pluginId}" at Topicgate's /api/v1`;

const attemptTimeoutMs = 60_000;
const retryDelaysMs = [500, 2000];
const passingFaults = new Set([429, 502, 503, 504]);

interface Call<T> {
  path: string;
  credentials: BackstageCredentials;
  reply: z.ZodType<T, z.ZodTypeDef, unknown>;
  /** Makes it a POST. The key is what makes that safe to send again. */
  post?: { body: object; idempotencyKey: string };
  signal?: AbortSignal;
}

type Answer = { status: number; text: string } | { failure: Error };

export class Client {
  readonly #auth: AuthService;
  readonly #discovery: DiscoveryService;

  constructor(services: { auth: AuthService; discovery: DiscoveryService }) {
    this.#auth = services.auth;
    this.#discovery = services.discovery;
  }

  /** Returns a whole, well-formed reply or throws. A fault that may pass is tried twice more. */
  async call<T>({ path, credentials, reply, post, signal }: Call<T>): Promise<T> {
    const url = (await this.#discovery.getBaseUrl(pluginId)).replace(/\/+$/, '') + path;
    const { token } = await this.#auth.getPluginRequestToken({ onBehalfOf: credentials, targetPluginId: pluginId });
    const request: RequestInit = {
      method: post ? 'POST' : 'GET',
      headers: {
        Authorization: `Bearer ${token}`,
        Accept: 'application/json',
        ...(post && { 'Content-Type': 'application/json', 'Idempotency-Key': post.idempotencyKey }),
      },
      body: post && JSON.stringify(post.body),
      // Following one could turn the POST into a GET.
      redirect: 'manual',
    };

    let answer = await send(url, request, signal);
    for (const delay of retryDelaysMs) {
      if ('status' in answer && !passingFaults.has(answer.status)) break;
      await sleep(delay, undefined, { signal });
      answer = await send(url, request, signal);
    }
    return read(url, answer, reply);
  }
}

async function send(url: string, request: RequestInit, cancel?: AbortSignal): Promise<Answer> {
  const timeout = AbortSignal.timeout(attemptTimeoutMs);
  try {
    const response = await fetch(url, { ...request, signal: cancel ? AbortSignal.any([cancel, timeout]) : timeout });
    return { status: response.status, text: await response.text() };
  } catch (error) {
    cancel?.throwIfAborted();
    const failure = error as Error;
    // fetch itself says only "fetch failed".
    return { failure: failure.cause instanceof Error && failure.cause.message ? failure.cause : failure };
  }
}

function read<T>(url: string, answer: Answer, reply: Call<T>['reply']): T {
  if ('failure' in answer) {
    throw new TaskError(`Topicgate did not answer at ${url}: ${answer.failure.message}. If it is running, ${whereToLook}`);
  }
  const json = parseJson(answer.text);
  const expected = reply.safeParse(json);
  if (answer.status < 300 && expected.success) return expected.data;
  const refusal = problem.safeParse(json);
  if (refusal.success) throw new TopicgateError(refusal.data);
  throw new TaskError(`${url} answered ${answer.status} with something that is not a reply of Topicgate's; ${whereToLook}`);
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
