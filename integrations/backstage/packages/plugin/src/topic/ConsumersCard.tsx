import { Button } from '@backstage/ui';
import { useRemote } from '../api/hooks.ts';
import { topicPath, type TopicRef } from '../api/paths.ts';
import type { Usage } from '../api/types.ts';
import { Bars } from '../common/Bars.tsx';
import { Pill, Plain } from '../common/inline.tsx';
import { Fact, Panel } from '../common/Panel.tsx';
import { Empty, Loaded, Unknowns } from '../common/states.tsx';
import { count, formatMoment, unknown } from '../format/figures.ts';

function Consumers({ usage }: { usage: Usage }) {
  const groups = [...usage.consumer_groups].sort((a, b) => (b.lag ?? -1) - (a.lag ?? -1));
  const gaps = usage.unknown.filter(gap => !['size_bytes', 'records', 'last_write', 'principals'].includes(gap.field));
  const others = Object.entries({
    Connectors: usage.connectors.map(({ name, state }) => `${name} (${state.toLowerCase()})`),
    'Streams applications': usage.applications,
  }).filter(([, names]) => names.length > 0);
  return (
    <>
      {groups.length > 0 && (
        <Bars
          label="Lag of consumer groups"
          format={lag => (lag === null ? unknown : count(lag, 'record'))}
          bars={groups.map(({ name, lag, live }) => ({
            name,
            value: lag,
            note: live ? <Pill tone="good">Reading</Pill> : 'not reading now',
          }))}
        />
      )}
      {groups.length === 0 && !gaps.some(gap => gap.field === 'consumer_groups') && (
        <Empty title="No consumer group reads this topic">A reader that joins no group does not show here.</Empty>
      )}
      {others.length > 0 && (
        <dl className="tg-details">
          {others.map(([title, names]) => (
            <Fact key={title} name={title}>
              <Plain>{names.join(', ')}</Plain>
            </Fact>
          ))}
        </dl>
      )}
      <Unknowns unknown={gaps} />
    </>
  );
}

/** Who reads a topic, and how far behind they are. */
export function ConsumersCard(ref: TopicRef) {
  // Each read has the brokers describe every group, so it is not polled.
  const remote = useRemote<Usage>(`${topicPath(ref)}/usage`, 0);
  const aside = remote.readAt && (
    <>
      <span className="tg-muted">as of {formatMoment(remote.readAt)}</span>
      <Button size="small" variant="tertiary" onPress={remote.reload}>
        Refresh
      </Button>
    </>
  );
  return (
    <Panel title="Consumer lag" aside={aside}>
      <Loaded remote={remote} brief>
        {usage => <Consumers usage={usage} />}
      </Loaded>
    </Panel>
  );
}
