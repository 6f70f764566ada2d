import type { Progress } from '../api/types.ts';
import { count, formatBytes, formatNumber } from '../format/figures.ts';

/** How far a move has come. The bar goes by bytes where it can, as one large partition can take most of the time. */
export function MoveProgress({ progress: { done, total, bytes_done, bytes_total } }: { progress: Progress }) {
  const copied = bytes_done ?? 0;
  const moved = `${formatNumber(done)} of ${count(total, 'partition')} moved`;
  return (
    <label className="tg-progress">
      {bytes_total ? <progress value={copied} max={bytes_total} /> : <progress value={done} max={total} />}
      {bytes_total ? `${moved}, ${formatBytes(copied)} of ${formatBytes(bytes_total)} copied` : moved}
    </label>
  );
}
