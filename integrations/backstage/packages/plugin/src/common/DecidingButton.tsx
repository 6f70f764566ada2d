import { Button, type ButtonProps } from '@backstage/ui';
import { useEffect, useState } from 'react';

// Longer than a double click, which by default may take half a second.
const settleMillis = 800;

/**
 * A button that files or decides. It is disabled for a moment after it appears, since it may have appeared under
 * a pointer that is in the middle of a double click. Give it a new key whenever it may have moved.
 */
export function DecidingButton({ isDisabled, ...props }: ButtonProps) {
  const [settled, setSettled] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(true), settleMillis);
    return () => clearTimeout(timer);
  }, []);
  return <Button {...props} isDisabled={isDisabled || !settled} />;
}
