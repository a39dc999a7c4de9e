import type { Environment } from '../../functions/definition';
import { findFunction } from '../../functions/registry';
import { callSite } from '../../functions/site';
import { type AggregateCall, literal, type PlanColumn, reference } from '../../plan/expression';
import type { Window, WindowCall } from '../../plan/plan';
import type { FrameBound } from '../../syntax/query';
import { INT } from '../../types/type';
import { ascending, byPlace, numbering, withCall } from './window-ties';

/** Above every id that analysis gives, and below those of `withTiesInOrder`. */
const SPARE_IDS = 2 ** 29;

const isUnbounded = (bound: FrameBound): boolean => bound.kind !== 'current' && bound.amount === 'unbounded';

/** Whether a call lists the same rows, its whole partition, for each row of that. */
export function listsPartition({ call, orderBy, frame }: WindowCall): boolean {
  const allArePeers = orderBy.length === 0 && frame?.unit !== 'rows';
  const isWhole = allArePeers || (frame !== undefined && isUnbounded(frame.start) && isUnbounded(frame.end));
  return call.fn.listsRows === true && isWhole;
}

/** Such a call as an aggregate of the partition, which sees the rows in the window's order. */
export const asAggregate = ({ call, orderBy }: WindowCall): AggregateCall =>
  call.fn.keepsOrder && call.order.length === 0 ? { ...call, order: orderBy } : call;

/** In a frame that begins with its partition, only a value's first row adds to the set. */
const isGrowingSet = ({ call, frame }: WindowCall): boolean =>
  call.fn === findFunction('collect_set') && call.args[0].kind === 'column' && (!frame || isUnbounded(frame.start));

/** The same calls, where `collect_set` is given NULL for a repeat. Otherwise each row would list its whole frame. */
export function withoutRepeatsInSets(plan: Window, environment: Environment): Window {
  if (!plan.calls.some(isGrowingSet)) return plan;
  const spare = (id: number): PlanColumn => ({ id: SPARE_IDS + id, name: '', type: INT });
  const site = callSite('', [], undefined, environment);
  const place = spare(2 * plan.calls[0].column.id);
  const arrival = ascending(reference(place));
  let input = withCall(plan.input, numbering(place, 'row_number', [], []));

  // Finding the repeats sorts the rows, so a call that took them as they came must now ask for that order.
  const asTheyCame = (window: WindowCall): WindowCall =>
    window.orderBy.length > 0 || window.call.order.length > 0 ? window : byPlace(window, place, environment);
  const withoutRepeats = (window: WindowCall): WindowCall => {
    const { call, column, partitionBy, orderBy, frame } = window;
    const [x] = call.args;
    const turn = spare(2 * column.id + 1);
    // A frame of rows may end between two that tie, so each of those counts as first.
    const order = frame?.unit === 'rows' ? orderBy : [...orderBy, ...call.order, arrival];
    input = withCall(input, numbering(turn, 'rank', [...partitionBy, x], order));
    const first = site.call('if', site.call('=', reference(turn), literal(1, INT)), x, literal(null, x.type));
    return { ...window, call: { ...call, args: [first] } };
  };
  const calls = plan.calls.map(asTheyCame).map((it) => (isGrowingSet(it) ? withoutRepeats(it) : it));
  return { ...plan, input, calls };
}
