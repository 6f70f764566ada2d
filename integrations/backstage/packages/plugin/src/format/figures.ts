const whole = new Intl.NumberFormat('en');
const rounded = new Intl.NumberFormat('en', { maximumFractionDigits: 1 });

export const unknown = 'unknown';

export const formatNumber = (n: number | null) => (n === null ? unknown : whole.format(n));

export const count = (n: number, noun: string) => `${whole.format(n)} ${noun}${n === 1 ? '' : 's'}`;

const sizeUnits = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];

export function formatBytes(bytes: number | null): string {
  if (bytes === null) {
    return unknown;
  }
  let [size, unit] = [bytes, 0];
  for (; size >= 1023.95 && unit < sizeUnits.length - 1; unit++) {
    size /= 1024;
  }
  return `${rounded.format(size)} ${sizeUnits[unit]}`;
}

const timeUnits = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
  ['second', 1000],
] as const;

/** A length of time, rounded up in the largest unit of which it has at least three. */
export function formatSpan(seconds: number): string {
  const [name, millis] = timeUnits.find(([, size]) => seconds * 1000 >= size * 3) ?? timeUnits[3];
  return count(Math.ceil((seconds * 1000) / millis), name);
}

const maxLong = '9223372036854775807';

/** What a time or size config means, such as "7 days". It says "about" where it rounds. */
export function configMeaning(key: string, value: string): string | undefined {
  if (!/\.(ms|bytes)$/.test(key) || !/^-?\d+$/.test(value)) {
    return undefined;
  }
  const n = Number(value);
  const retention = /^(local\.)?retention\./.test(key);
  if (value === maxLong || (retention && n === -1) || (key === 'retention.bytes' && n < 0)) {
    return 'unlimited';
  }
  if (key.endsWith('.bytes')) {
    const unit = 1024 ** Math.floor(Math.log2(n) / 10);
    return n >= 1024 ? `${(n * 2) % unit === 0 ? '' : 'about '}${formatBytes(n)}` : undefined;
  }
  const [name, millis] = timeUnits.find(([, size]) => n >= size * 2 || n === size) ?? [];
  return name && millis ? `${n % millis === 0 ? '' : 'about '}${count(Math.round(n / millis), name)}` : undefined;
}

const relative = new Intl.RelativeTimeFormat('en');

export function formatRelative(moment: Date, now = Date.now()): string {
  const distance = moment.getTime() - now;
  const unit = timeUnits.find(([name, size]) => name !== 'second' && Math.abs(distance) >= size);
  if (!unit) {
    // The browser's clock may be a little behind the service's.
    return distance > 10_000 ? 'in under a minute' : 'just now';
  }
  return relative.format(Math.round(distance / unit[1]), unit[0]);
}

export const formatMoment = (moment: Date) =>
  moment.toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
