import type { ReactNode } from 'react';
import type { Finding } from '../api/types.ts';
import { worstFirst } from '../format/severity.ts';
import { Plain, Status } from './inline.tsx';
import { useFirst } from './useFirst.tsx';

export function FindingItem({ finding, subject, action }: { finding: Finding; subject?: ReactNode; action?: ReactNode }) {
  return (
    <li>
      <div className="tg-line tg-spread">
        <span className="tg-line">
          <Status value={finding.severity} />
          <code>{finding.code}</code>
          {subject}
        </span>
        {action}
      </div>
      <p>
        <Plain>{finding.message}</Plain>
      </p>
      <p className="tg-muted">
        <Plain>{finding.remedy}</Plain>
      </p>
    </li>
  );
}

interface Props {
  findings: Finding[];
  /** For findings that may be of several topics. */
  withTopics?: boolean;
  action?: (finding: Finding) => ReactNode;
}

/** Findings, worst first. */
export function Findings({ findings, withTopics, action }: Props) {
  const [shown, more] = useFirst([...findings].sort(worstFirst), 5);
  const topicOf = ({ topic }: Finding) =>
    topic && (
      <strong>
        <Plain>{topic}</Plain>
      </strong>
    );
  return (
    <>
      <ul className="tg-list" aria-label="Findings">
        {shown.map((finding, i) => (
          <FindingItem key={i} finding={finding} subject={withTopics && topicOf(finding)} action={action?.(finding)} />
        ))}
      </ul>
      {more}
    </>
  );
}
