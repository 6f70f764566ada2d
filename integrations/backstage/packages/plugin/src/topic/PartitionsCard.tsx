import { useRemote } from '../api/hooks.ts';
import { topicPath, type TopicRef } from '../api/paths.ts';
import type { Partition, Topic } from '../api/types.ts';
import { Bars, barsShown } from '../common/Bars.tsx';
import { Pill, Time } from '../common/inline.tsx';
import { Panel } from '../common/Panel.tsx';
import { Loaded, Unknowns } from '../common/states.tsx';
import { formatBytes } from '../format/figures.ts';

const troubled = (p: Partition) => p.leader === null || p.isr.length < p.replicas.length;

function health(p: Partition) {
  if (p.leader === null) {
    return <Pill tone="danger">Offline</Pill>;
  }
  const inSync = `${p.isr.length} of ${p.replicas.length} in sync`;
  return troubled(p) ? <Pill tone="warning">{inSync}</Pill> : `${inSync}, led by broker ${p.leader}`;
}

function Partitions({ topic }: { topic: Topic }) {
  const partitions = [...topic.partition_details];
  const many = partitions.length > barsShown;
  if (many) {
    partitions.sort((a, b) => +troubled(b) - +troubled(a) || (b.size_bytes ?? -1) - (a.size_bytes ?? -1));
  }
  return (
    <>
      <Bars
        label="Partition sizes"
        format={formatBytes}
        bars={partitions.map(p => ({ name: `Partition ${p.id}`, value: p.size_bytes, note: health(p) }))}
      />
      <Unknowns unknown={topic.unknown.filter(gap => gap.field === 'size_bytes')} />
      {topic.size_bytes !== null && (
        <p className="tg-muted tg-small">
          {many && 'Those in trouble come first, then the largest. '}
          Sizes of one replica, measured <Time at={topic.sizes_as_of} />.
        </p>
      )}
    </>
  );
}

/** The size and health of each partition of a topic. */
export function PartitionsCard(ref: TopicRef) {
  const remote = useRemote<Topic>(topicPath(ref));
  return (
    <Panel title="Partitions">
      <Loaded remote={remote} brief>
        {topic => <Partitions topic={topic} />}
      </Loaded>
    </Panel>
  );
}
