import type { ReactNode } from 'react';
import type { Finding } from '../api/types.ts';
import { Plain, Status } from './inline.tsx';
import { useFirst } from './useFirst.tsx';

const severities = ['critical', 'error', 'warning', 'info'];

interface Props {
  findings: Finding[];
  /** For findings that may be of several topics. */
  withTopics?: boolean;
  action?: (finding: Finding) => ReactNode;
}

/** Findings, worst first. */
export function Findings({ findings, withTopics, action }: Props) {
  const sorted = [...findings].sort((a, b) => severities.indexOf(a.severity) - severities.indexOf(b.severity));
  const [shown, more] = useFirst(sorted, 5);
  return (
    <>
      <ul className="tg-list" aria-label="Findings">
        {shown.map((finding, i) => (
          <li key={i}>
            <div className="tg-line tg-spread">
              <span className="tg-line">
                <Status value={finding.severity} />
                <code>{finding.code}</code>
                {withTopics && finding.topic && <strong>{finding.topic}</strong>}
              </span>
              {action?.(finding)}
            </div>
            <p>
              <Plain>{finding.message}</Plain>
            </p>
            <p className="tg-muted">
              <Plain>{finding.remedy}</Plain>
            </p>
          </li>
        ))}
      </ul>
      {more}
    </>
  );
}
