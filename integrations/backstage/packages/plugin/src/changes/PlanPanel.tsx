import { Button, SearchField, ToggleButton } from '@backstage/ui';
import { useState } from 'react';
import type { Step } from '../api/types.ts';
import { Panel } from '../common/Panel.tsx';
import { Empty } from '../common/states.tsx';
import { count, formatNumber } from '../format/figures.ts';
import { actionLabel } from '../format/words.ts';
import { StepList } from './StepList.tsx';

const pageSize = 25;
const fewSteps = 5;
const all = 'All';

/** The steps under each name that they can be filtered by. The counts show what lies on later pages. */
function facets(steps: Step[]): Map<string, Step[]> {
  const groups = new Map([
    [all, steps],
    ['Failed', steps.filter(step => step.state === 'failed')],
    ['High risk', steps.filter(step => step.risk === 'high')],
  ]);
  for (const action of new Set(steps.map(step => step.action))) {
    groups.set(actionLabel(action), steps.filter(step => step.action === action));
  }
  return new Map([...groups].filter(([, members]) => members.length > 0));
}

function mentions(step: Step, search: string): boolean {
  const texts = [step.summary, step.resource.parent, ...step.diff.flatMap(({ field, before, after }) => [field, before, after])];
  return texts.some(text => text?.toLowerCase().includes(search));
}

/** A change's steps. A long plan is filtered and shown a page at a time. */
export function PlanPanel({ steps }: { steps: Step[] }) {
  const [{ facet, search, page }, setView] = useState({ facet: all, search: '', page: 0 });
  const groups = facets(steps);
  const sought = search.trim().toLowerCase();
  const matching = (groups.get(facet) ?? []).filter(step => !sought || mentions(step, sought));
  const [from, to] = [page * pageSize, Math.min((page + 1) * pageSize, matching.length)];
  const turn = (by: number) => () => setView({ facet, search, page: page + by });
  return (
    <Panel title="Plan" aside={<span className="tg-muted">{count(steps.length, 'step')}</span>}>
      {steps.length > fewSteps && (
        <>
          <div className="tg-line" role="group" aria-label="Which steps">
            {[...groups].map(([name, members]) => (
              <ToggleButton
                key={name}
                size="small"
                isSelected={name === facet}
                onChange={() => setView({ facet: name, search, page: 0 })}
              >
                {`${name} (${formatNumber(members.length)})`}
              </ToggleButton>
            ))}
          </div>
          <div className="tg-line">
            <SearchField
              className="tg-grow"
              aria-label="Search the steps"
              placeholder="Topic, setting or value"
              value={search}
              onChange={text => setView({ facet, search: text, page: 0 })}
            />
            {matching.length > pageSize && (
              <>
                <span className="tg-muted" aria-live="polite">
                  {formatNumber(from + 1)}–{formatNumber(to)} of {formatNumber(matching.length)}
                </span>
                <Button size="small" variant="secondary" isDisabled={page === 0} onPress={turn(-1)}>
                  Previous
                </Button>
                <Button size="small" variant="secondary" isDisabled={to === matching.length} onPress={turn(1)}>
                  Next
                </Button>
              </>
            )}
          </div>
        </>
      )}
      {matching.length > 0 ? (
        <StepList key={`${facet}/${sought}/${page}`} steps={matching.slice(from, to)} withStakes={steps.length > 1} />
      ) : (
        <Empty title="No step matches">Change the search or the filter.</Empty>
      )}
    </Panel>
  );
}
