import type { Change, Step } from '../api/types.ts';
import { TopicLink } from '../common/links.tsx';
import { useFirst } from '../common/useFirst.tsx';

/** The steps' topics, less those that the change has yet to create or has deleted: their pages would be empty. */
function presentTopics(steps: Step[]): string[] {
  const absent = steps.filter(({ action, state }) => (state === 'applied' ? action === 'delete' : action === 'create'));
  const topics = new Set(steps.flatMap(step => [step.topic ?? [], step.other_topics ?? []].flat()));
  for (const { topic } of absent) {
    topics.delete(topic ?? '');
  }
  return [...topics];
}

/** Links from a change to its topics. */
export function ChangeTopics({ change: { cluster, steps } }: { change: Change }) {
  const topics = presentTopics(steps);
  const [shown, more] = useFirst(topics, 5);
  return (
    topics.length > 0 && (
      <div className="tg-line tg-topics">
        <span className="tg-muted">{topics.length === 1 ? 'Topic' : 'Topics'}</span>
        {shown.map(topic => (
          <TopicLink key={topic} cluster={cluster} topic={topic} />
        ))}
        {more}
      </div>
    )
  );
}
