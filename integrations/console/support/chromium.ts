import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';

/**
 * A browser that can reach only loopback. To it, localhost is another site than 127.0.0.1,
 * as a real provider or a stranger's page would be.
 */
export const startChromium = () =>
  chromium.launch({
    executablePath: process.env.TOPICGATE_TEST_CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
    args: [
      '--host-resolver-rules=MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
      '--no-proxy-server',
      '--disable-gpu',
      '--disable-quic',
    ],
  });
