import type { AggregateFunction, Environment } from '../../functions/definition';
import { findFunction } from '../../functions/registry';
import { callSite } from '../../functions/site';
import {
  type AggregateCall,
  type Expr,
  literal,
  type PlanColumn,
  reference,
  type SortKey,
} from '../../plan/expression';
import { type Plan, sharingKeys, type Window, type WindowCall } from '../../plan/plan';
import { INT } from '../../types/type';
import { measuresKey } from '../select-sql';
import { shuffledPlaces } from './shuffle-order';

/** Above every id that analysis gives. */
const SPARE_IDS = 2 ** 30;

export const ascending = (expr: Expr): SortKey => ({ expr, descending: false, nullsFirst: true });

/** Of each row's number and the rank of its key. One pass notes them all, and a second gives out the places. */
const shuffledPlace: AggregateFunction = {
  kind: 'aggregate',
  names: ['internal_shuffled_place'],
  resolve: ({ args }) => ({ args, type: INT }),
  duckdb([number, rank], { aggregate, callback }) {
    const ranks: number[] = [];
    let places: Int32Array | undefined;
    const ints = (...all: string[]) => all.map((sql) => ({ sql, type: INT }));
    const note = (row: number, key: number): number => {
      ranks[row - 1] = key;
      return key;
    };
    const placeOf = (row: number): number => {
      places ??= shuffledPlaces(ranks);
      return places[row - 1] + 1;
    };
    const noted = aggregate('max', [callback(note, ints(number, rank), INT)]);
    return callback(placeOf, ints(number, noted), INT);
  },
};

/** A call that gives each row a number. */
function numberCall(fn: AggregateFunction, args: readonly Expr[]): AggregateCall {
  return { fn, type: INT, args, distinct: false, ignoreNulls: false, order: [], span: undefined };
}

export function numbering(
  column: PlanColumn,
  name: string,
  partitionBy: readonly Expr[],
  orderBy: readonly SortKey[],
): WindowCall {
  const call = numberCall(findFunction(name) as AggregateFunction, []);
  return { column, call, partitionBy, orderBy, frame: undefined };
}

export const withCall = (input: Plan, call: WindowCall): Plan => ({
  kind: 'window',
  input,
  calls: [call],
  columns: [...input.columns, call.column],
});

/** The call, seeing the rows that tie in the order of `place` wherever that can show. */
export function byPlace(window: WindowCall, place: PlanColumn, environment: Environment): WindowCall {
  const { call, frame, orderBy, unequal = [] } = window;
  const order = [...orderBy, ascending(reference(place))];
  const countsRows = frame?.unit === 'rows' || /^(?:row_number|ntile|lead|lag)$/.test(call.fn.names[0]);
  if (countsRows) return { ...window, orderBy: order };
  if (unequal.length > 0 && !measuresKey(frame)) {
    const site = callSite('', [], undefined, environment);
    const apart = site.call(
      'if',
      site.call('isnull', site.call('coalesce', ...unequal)),
      literal(0, INT),
      reference(place),
    );
    return { ...window, call: { ...call, order }, orderBy: [...orderBy, ascending(apart)] };
  }
  const picksRows = call.fn.over === 'window' || (call.fn.keepsOrder && !environment.settings.strict);
  return picksRows ? { ...window, call: { ...call, order } } : window;
}

/**
 * The same calls, where rows that tie keep the order of the input, or with a `shuffle`, take the one in which Hive's
 * sort leaves them. Hive sorts afresh for each set of keys.
 */
export function withTiesInOrder(plan: Window, environment: Environment): Window {
  const { shuffle } = plan;
  let { input } = plan;
  let nextId = SPARE_IDS + 4 * plan.calls[0].column.id;
  const spare = (): PlanColumn => ({ id: nextId++, name: '', type: INT });
  const add = (call: WindowCall): PlanColumn => {
    input = withCall(input, call);
    return call.column;
  };
  const numbered = (name: string, orderBy: readonly SortKey[]): PlanColumn =>
    add(numbering(spare(), name, [], orderBy));

  let place = numbered('row_number', shuffle?.arrival ?? []);
  if (!shuffle) {
    const calls = plan.calls.map((it) => (it.orderBy.length > 0 ? byPlace(it, place, environment) : it));
    return calls.some((it, i) => it !== plan.calls[i]) ? { ...plan, input, calls } : plan;
  }
  const calls = sharingKeys(plan.calls).flatMap((group, i, groups) => {
    const [{ partitionBy, orderBy, column }] = group;
    nextId = SPARE_IDS + 4 * column.id + 1;
    const rank = numbered('dense_rank', [...partitionBy.map(ascending), ...orderBy]);
    // Calls with the same constants would share their callbacks.
    const call = numberCall(shuffledPlace, [reference(place), reference(rank), literal(column.id, INT)]);
    const shuffled = i === groups.length - 1 ? shuffle.place : spare();
    place = add({ column: shuffled, call, partitionBy: [], orderBy: [], frame: undefined });
    return group.map((it) => byPlace(it, place, environment));
  });
  return { ...plan, input, calls, shuffle: undefined };
}
