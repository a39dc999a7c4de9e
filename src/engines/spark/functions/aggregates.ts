import { constantValue } from '../../../functions/arguments';
import { as, sqlStruct } from '../../../sql/spark';
import { DOUBLE, type HiveType, MAX_PRECISION } from '../../../types/type';
import { type AggregateContext, type AggregateForm, type Forms, present, when } from './form';
import { fieldOf, mapped, sortedByFields } from './nested';
import { unlessOverflow } from './numbers';

/** With the call's DISTINCT, which Spark does not take in a window. */
function over(name: string, args: readonly string[], context: AggregateContext): string {
  if (context.distinct && context.windowed) context.refuse(`${name}(DISTINCT …) in a window`);
  return context.aggregate(name, ...args.map((arg, i) => (context.distinct && i === 0 ? `DISTINCT ${arg}` : arg)));
}

const native =
  (name: string): AggregateForm =>
  (args, context) =>
    over(name, args, context);

const ignoringDistinct =
  (name: string): AggregateForm =>
  (args, { aggregate }) =>
    aggregate(name, ...args);

/** Maps cannot be told apart, but their entries can. */
const comparable = (sql: string, type: HiveType): string => (type.kind === 'map' ? `map_entries(${sql})` : sql);

function countOf(args: readonly string[], context: AggregateContext): string {
  if (!context.distinct) return context.aggregate('count', args[0] ?? '1');
  const values = args.map((arg, i) => comparable(arg, context.args[i].type));
  if (!context.windowed) return over('count', values, context);
  return `size(${context.aggregate('collect_set', when(present(...values), sqlStruct(values)))})`;
}

/** `try_sum` gives NULL for a total that is too large, and `sum` wraps it. */
function totalOf(name: 'sum' | 'try_sum', x: string, type: HiveType, context: AggregateContext): string {
  if (!(context.distinct && context.windowed)) return over(name, [x], context);
  const add = context.lambda((sum, item) => as(name === 'sum' ? `${sum} + ${item}` : `try_add(${sum}, ${item})`, type));
  const total = `aggregate(${context.aggregate('collect_set', x)}, ${as('0', type)}, ${add})`;
  return when(`${context.aggregate('count', x)} > 0`, total);
}

const sum: AggregateForm = ([x], context) => {
  const { type, args, settings } = context;
  const mayOverflow = args[0].type.kind === 'bigint' || (type.kind === 'decimal' && type.precision === MAX_PRECISION);
  if (!settings.strict || !mayOverflow) return totalOf('sum', x, type, context);
  return unlessOverflow(
    context,
    totalOf('try_sum', x, type, context),
    `${over('max', [x], { ...context, distinct: false })} IS NOT NULL`,
  );
};

/** Spark's own mean of short decimals goes through DOUBLE, so the total is divided wherever that keeps enough places. */
function average(x: string, type: HiveType, context: AggregateContext): string {
  const isShort = type.kind === 'decimal' && type.precision <= 18;
  if (!isShort && !(context.distinct && context.windowed)) return over('avg', [x], context);
  const totalType =
    type.kind === 'decimal' ? { ...type, precision: Math.min(type.precision + 10, MAX_PRECISION) } : DOUBLE;
  return `${totalOf('sum', x, totalType, context)} / ${countOf([x], context)}`;
}

const collector =
  (unique: boolean): AggregateForm =>
  ([x], context) => {
    const { order, aggregate, isSmall, isWindowOrdered, args } = context;
    const isUnique = unique || context.distinct;
    const isMap = args[0].type.kind === 'map';
    // Tasks have no order among them, so there is none to keep, and a set takes less memory than a list.
    if (isUnique && order.length === 0 && !isSmall && !isWindowOrdered && !isMap) return aggregate('collect_set', x);
    let list = aggregate('collect_list', x);
    if (order.length > 0) {
      const rows = aggregate('collect_list', when(present(x), sqlStruct([x, ...order.map(({ sql }) => sql)])));
      const keys = order.map((key, i) => ({ ...key, index: i + 1 }));
      list = mapped(context, sortedByFields(context, rows, keys), (row) => fieldOf(row, 0));
    }
    if (!isUnique) return list;
    if (!isMap) return `array_distinct(${list})`;
    const distinct = `array_distinct(${mapped(context, list, (map) => `map_entries(${map})`)})`;
    return mapped(context, distinct, (entries) => `map_from_entries(${entries})`);
  };

/** A percentile of a sorted array that is not empty. */
type Picker = (sorted: string, fraction: string, context: AggregateContext) => string;

const nextValue: Picker = (sorted, fraction) => `${sorted}[CAST(ceil((size(${sorted}) - 1) * ${fraction}) AS INT)]`;

/** Hive's estimate from a histogram with a bin for each value, which spreads a bin's rows evenly back to the bin before. */
const fromBins: Picker = (sorted, fraction, { bind, lambda }) => {
  const rows = `${fraction} * size(${sorted})`;
  return bind(`${sorted}[CAST(greatest(ceil(${rows}), 1) AS INT) - 1]`, (bin) =>
    bind(`CAST(array_position(${sorted}, ${bin}) AS INT) - 1`, (below) => {
      const size = `size(filter(${sorted}, ${lambda((item) => `${item} = ${bin}`)}))`;
      const before = `${sorted}[${below} - 1]`;
      return `if(${below} = 0, ${bin}, ${before} + (${rows} - ${below}) * (${bin} - ${before}) / ${size})`;
    }),
  );
};

const picked =
  (pick: Picker): AggregateForm =>
  ([x, fractions], context) =>
    context.bind(`sort_array(${over('collect_list', [x], context)}, ${!context.order[0]?.descending})`, (sorted) => {
      const of = (fraction: string): string => pick(sorted, fraction, context);
      return when(
        `size(${sorted}) > 0`,
        context.type.kind === 'array' ? mapped(context, fractions, of) : of(fractions),
      );
    });

const interpolated: AggregateForm = ([x, fractions], context) =>
  over('percentile', [x, context.order[0]?.descending ? `1 - ${fractions}` : fractions], context);

/** With WITHIN GROUP, the arguments say whether a row comes before an imagined one or ties with it, and give its keys. */
const ranking =
  (
    name: string,
    imagined: (counts: Record<'all' | 'before' | 'distinctBefore' | 'upToPeers', string>) => string,
  ): AggregateForm =>
  ([before, peer, ...keys], { aggregate }) =>
    before === undefined
      ? aggregate(name)
      : imagined({
          all: aggregate('count', '1'),
          before: aggregate('count_if', before),
          distinctBefore: aggregate('count', `DISTINCT ${when(before, sqlStruct(keys))}`),
          upToPeers: aggregate('count_if', `${before} OR ${peer}`),
        });

const frameEnd =
  (name: string): AggregateForm =>
  ([x], { aggregate, args, ignoreNulls }) =>
    aggregate(name, x, String(ignoreNulls || constantValue(args[1]) === true));

const meanOfSide =
  (side: 0 | 1): AggregateForm =>
  (args, context) =>
    average(when(present(args[1 - side]), args[side]), context.args[side].type, context);

const ALIKE = ['var_samp', 'stddev_samp', 'covar_pop', 'covar_samp', 'corr'];
const REGRESSIONS = ['slope', 'intercept', 'r2', 'sxx', 'syy', 'sxy', 'count'].map((name) => `regr_${name}`);

export const AGGREGATES: Forms<AggregateForm> = {
  ...Object.fromEntries([...ALIKE, ...REGRESSIONS].map((name) => [name, native(name)])),
  ...Object.fromEntries(
    ['min', 'max', 'row_number', 'ntile', 'lead', 'lag'].map((name) => [name, ignoringDistinct(name)]),
  ),
  count: countOf,
  approx_distinct: (args, context) => countOf(args, { ...context, distinct: true }),
  sum,
  $sum0: (args, context) =>
    `if(${context.aggregate('count', args[0])} = 0, ${as('0', context.type)}, ${sum(args, context)})`,
  avg: ([x], context) => average(x, context.args[0].type, context),
  collect_list: collector(false),
  collect_set: collector(true),
  variance: native('var_pop'),
  stddev: native('stddev_pop'),
  regr_avgy: meanOfSide(0),
  regr_avgx: meanOfSide(1),
  percentile: interpolated,
  percentile_cont: (args, context) =>
    context.type.kind === 'array' && context.order[0]?.descending ? undefined : interpolated(args, context),
  percentile_disc: picked(nextValue),
  percentile_approx: picked(fromBins),
  rank: ranking('rank', ({ before }) => `${before} + 1`),
  dense_rank: ranking('dense_rank', ({ distinctBefore }) => `${distinctBefore} + 1`),
  percent_rank: ranking('percent_rank', ({ before, all }) => `${before} / ${all}`),
  cume_dist: ranking('cume_dist', ({ upToPeers, all }) => `(${upToPeers} + 1) / (${all} + 1)`),
  first_value: frameEnd('first_value'),
  last_value: frameEnd('last_value'),
};
