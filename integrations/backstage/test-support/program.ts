import { spawn, type SpawnOptions } from 'node:child_process';
import { eventually } from './environment.ts';

export interface Program {
  /** Both outputs so far. */
  log(): string;
  /** Waits for the output to match, and fails with the output if the program ends first. */
  says(pattern: RegExp): Promise<RegExpExecArray>;
  stop(): Promise<void>;
}

export function run(command: string, args: string[], options: SpawnOptions = {}): Program {
  const child = spawn(command, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  let output = '';
  let ended = false;
  const note = (text: unknown) => (output += String(text));
  child.stdout.on('data', note);
  child.stderr.on('data', note);
  child.on('error', note);
  const end = new Promise(resolve => child.once('close', resolve)).then(() => (ended = true));
  const kill = () => child.kill('SIGTERM');
  process.once('exit', kill);

  return {
    log: () => output,
    says: pattern =>
      eventually(`${command} to say ${pattern}`, () => {
        const match = pattern.exec(output);
        if (!match && ended) throw new Error(`${command} ended without saying ${pattern}:\n${output}`);
        return match;
      }),
    async stop() {
      kill();
      await end;
      process.off('exit', kill);
    },
  };
}
