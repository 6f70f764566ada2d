import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

function executable(): string {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const candidates = ['chromium', 'chromium-browser', 'google-chrome'].flatMap(name => folders.map(dir => join(dir, name)));
  const found = process.env.TOPICGATE_TEST_CHROMIUM ?? candidates.find(path => existsSync(path));
  if (!found) throw new Error('no chromium on PATH; install it, or set TOPICGATE_TEST_CHROMIUM to a browser');
  return found;
}

/** A browser that resolves no name, so that nothing can leave loopback. */
export const startChromium = () =>
  chromium.launch({
    executablePath: executable(),
    args: [
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
      '--no-proxy-server',
      '--disable-gpu',
      '--disable-quic',
      '--no-first-run',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
    ],
  });
