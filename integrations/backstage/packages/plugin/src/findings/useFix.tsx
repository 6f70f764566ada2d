import { Button } from '@backstage/ui';
import { type ReactNode, useState } from 'react';
import type { Finding } from '../api/types.ts';
import { FixDialog } from './FixDialog.tsx';

type FixButton = (cluster: string, finding: Finding) => ReactNode;

/** The button of each finding that has a fix, and their one dialog, which stays open while their list changes. */
export function useFix(): [button: FixButton, dialog: ReactNode] {
  const [fixing, setFixing] = useState<{ cluster: string; finding: Finding }>();
  const button: FixButton = (cluster, finding) =>
    finding.fix && (
      <Button size="small" variant="secondary" onPress={() => setFixing({ cluster, finding })}>
        Request the fix
      </Button>
    );
  return [button, fixing && <FixDialog {...fixing} onClose={() => setFixing(undefined)} />];
}
