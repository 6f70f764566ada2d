import { TaskError } from './problems';

const [minute, hour, day] = [60_000, 3_600_000, 86_400_000];

const unitNames: [names: RegExp, millis: number][] = [
  [/^(mins?|minutes?)$/, minute],
  [/^(h|hours?)$/, hour],
  [/^(d|days?)$/, day],
  [/^(w|weeks?)$/, 7 * day],
  [/^months?$/, 30 * day],
  [/^(y|years?)$/, 365 * day],
];

// No more than two decimals, since to half the world 1.000 is a thousand.
const term = /(\d+(?:\.\d{1,2})?) *([a-z]+) */g;

/**
 * Turns a retention as a person writes it, such as "30 days", into a value of retention.ms.
 * The template's pattern for the field takes the same texts, so that the form can refuse the others on the spot.
 */
export function retentionMillis(text: string): string {
  const refuse = (why: string) => new TaskError(`The retention ${JSON.stringify(text)} ${why}`);
  const tidy = text.trim().toLowerCase();
  if (/^(-1|for ?ever)$/.test(tidy)) return '-1';

  const unreadable = 'takes a number and a unit, such as 12 hours, 30 days or 6 months, or else forever';
  const terms = [...tidy.matchAll(term)];
  if (terms.length === 0 || terms.map(([whole]) => whole).join('') !== tidy) throw refuse(unreadable);

  let total = 0;
  let previous: number | undefined;
  for (const [, amount, name = ''] of terms) {
    // After hours, as in 1h30m, nobody means months.
    const unit = name === 'm' && previous === hour ? minute : unitNames.find(([names]) => names.test(name))?.[1];
    if (unit === undefined) {
      throw refuse(name === 'm' ? 'is unclear: m could mean minutes or months, so write the word' : unreadable);
    }
    total += Math.round(Number(amount) * unit);
    previous = unit;
  }
  if (total === 0) throw refuse('cannot be zero: Kafka would delete records as soon as it can. For no limit, write forever');
  if (!Number.isSafeInteger(total)) throw refuse('is too long. For no limit, write forever');
  return String(total);
}
