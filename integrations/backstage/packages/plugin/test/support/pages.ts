import type { TestContext } from 'node:test';
import type { Page } from 'playwright-core';
import type { Session } from '../app/session.ts';
import { browser, service, site, tokenOf, type User } from './stack.ts';
import { openTab, type TabOptions } from './tab.ts';

/** Opens a page of the app as a user. */
export function open(t: TestContext, user: User, path: string, options: TabOptions & Partial<Session> = {}) {
  const { token = tokenOf(user), target = `${service.url}/api/v1` } = options;
  return openTab(t, browser, site.url + path, { user, token, target }, options);
}

export const pageOf = ({ id }: { id: string }) => `/kafka-topics/changes/${id}`;

/** Alters the service's real answers, for states that shared brokers cannot be put in. */
export function amend<T>(page: Page, path: string, edit: (body: T) => void) {
  return page.route(`${service.url}/api/v1${path}`, async route => {
    const response = await route.fetch();
    const json = (await response.json()) as T;
    edit(json);
    await route.fulfill({ response, json });
  });
}
