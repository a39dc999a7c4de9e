import { type Expr, literal, type SortKey } from '../plan/expression';
import { arrayType, BIGINT, DOUBLE, isInteger, isNumeric } from '../types/type';
import type { Value } from '../types/value';
import { measureArg } from './aggregates';
import {
  checkArity,
  constant,
  constantValue,
  intArg,
  isNumericOrText,
  type Parameter,
  parameter,
  takeArguments,
  wrongArgument,
} from './arguments';
import type { AggregateContext, AggregateFunction, AggregateSite, CallSite, Signature } from './definition';
import { histogram } from './frequencies';

/** The percentile of a sorted list that is not empty. Both arguments are names. */
type Picker = (sorted: string, fraction: string) => string;

const interpolated: Picker = (sorted, fraction) => {
  const place = `((len(${sorted}) - 1) * ${fraction})`;
  const [low, high] = ['floor', 'ceil'].map((round) => `${sorted}[${round}(${place})::BIGINT + 1]`);
  const between = `(ceil(${place}) - ${place}) * ${low} + (${place} - floor(${place})) * ${high}`;
  return `CASE WHEN ${low} = ${high} THEN ${low}::DOUBLE ELSE ${between} END`;
};

const nextValue: Picker = (sorted, fraction) => `${sorted}[ceil((len(${sorted}) - 1) * ${fraction})::BIGINT + 1]`;

/** Hive's estimate from a histogram with a bin for each value, which spreads a bin's rows evenly back to the bin before. */
const fromBins: Picker = (sorted, fraction) => {
  const rows = `${fraction} * len(${sorted})`;
  const size = `len(list_filter(${sorted}, lambda item: item = bin))`;
  const estimate = `${sorted}[below] + (${rows} - below) * (bin - ${sorted}[below]) / ${size}`;
  const ofBin = `invoke(lambda below: CASE WHEN below = 0 THEN bin ELSE ${estimate} END, list_position(${sorted}, bin) - 1)`;
  return `invoke(lambda bin: ${ofBin}, ${sorted}[greatest(ceil(${rows})::BIGINT, 1)])`;
};

const fractionsArg: Parameter = (site, index) => {
  const { type } = site.args[index];
  const each = type.kind === 'array' ? type.element : type;
  if (!isNumericOrText(each)) throw wrongArgument(site, index, 'a fraction or an array of them');
  const arg = constant(() => site.cast(site.args[index], type.kind === 'array' ? arrayType(DOUBLE) : DOUBLE))(
    site,
    index,
  );
  const fractions = type.kind === 'array' ? ((arg.value ?? [null]) as readonly Value[]) : [arg.value];
  if (!fractions.every((fraction) => typeof fraction === 'number' && fraction >= 0 && fraction <= 1)) {
    throw site.error(`${site.name} takes fractions from 0 to 1`, 'For the median write 0.5, not 50.');
  }
  return arg;
};

const typedByFractions = (args: readonly Expr[]): Signature => ({ args, type: args[1].type });

function percentileSql(pick: Picker, [x, fractions]: readonly string[], context: AggregateContext): string {
  const direction = context.order[0]?.descending ? 'DESC' : 'ASC';
  const values = `list_sort(${context.aggregate('list', [x], { filter: `${x} IS NOT NULL` })}, '${direction}')`;
  return context.share([values], (sorted) =>
    context.type.kind === 'array'
      ? `CASE WHEN ${sorted} IS NOT NULL THEN list_transform(${fractions}, lambda fraction: ${pick(sorted, 'fraction')}) END`
      : pick(sorted, fractions),
  );
}

/** Hive's estimate from no more bins than the call allows, which depends on the order of the rows. */
function mergedBinsSql(x: string, context: AggregateContext): string {
  const [, fractions, size] = context.args.map(constantValue);
  const estimate = (values: readonly number[]): Value => {
    const bins = histogram(values, Math.max(Number(size), 1));
    const at = (fraction: number): number => {
      let [bin, below] = [0, 0];
      while ((below + bins[bin][1]) / values.length < fraction) below += bins[bin++][1];
      const [centre, height] = bins[bin];
      const [previous] = bins[Math.max(bin - 1, 0)];
      return previous + ((fraction * values.length - below) * (centre - previous)) / height;
    };
    return Array.isArray(fractions) ? fractions.map(at) : at(fractions as number);
  };
  const all = { sql: context.aggregate('list', [x], { filter: `${x} IS NOT NULL` }), type: arrayType(DOUBLE) };
  return context.callback(estimate, [all], context.type);
}

const numberArg = parameter('a number', isNumeric, DOUBLE);

/** Takes both `f(x, p)` and `f(p) WITHIN GROUP (ORDER BY x)`. */
function resolveOrdered(site: AggregateSite): Signature & { readonly order: readonly SortKey[] } {
  if (site.order.length > 1) throw site.error(`${site.name} takes one key in WITHIN GROUP`);
  if (site.order.length === 1) checkArity(site, 1);
  const flat: CallSite = { ...site, args: [...site.order.map((key) => key.expr), ...site.args] };
  // Only the direction is still needed.
  const order = site.order.map((key) => ({ ...key, expr: literal(null, DOUBLE) }));
  return { ...typedByFractions(takeArguments(flat, [numberArg, fractionsArg])), order };
}

const wholeArg: Parameter = (site, index) => {
  const { type } = site.args[index];
  if (type.kind === 'void' || isInteger(type)) return site.cast(site.args[index], BIGINT);
  throw wrongArgument(site, index, 'an integer', 'Use percentile_cont or percentile_approx for other numbers.');
};

export const PERCENTILES: readonly AggregateFunction[] = [
  {
    kind: 'aggregate',
    names: ['percentile'],
    help: 'percentile(n, p) - The exact percentile of integers at the fraction p, or at each of an array of fractions.',
    listsRows: true,
    resolve: (site) => typedByFractions(takeArguments(site, [wholeArg, fractionsArg])),
    // DuckDB needs no sort, but between equal values it is exact only halfway.
    duckdb: (args, context) =>
      constantValue(context.args[1]) === 0.5
        ? context.aggregate('quantile_cont', [`${args[0]}::DOUBLE`, '0.5'])
        : percentileSql(interpolated, args, context),
  },
  {
    kind: 'aggregate',
    names: ['percentile_cont'],
    help: 'percentile_cont(p) WITHIN GROUP (ORDER BY x) - The percentile at the fraction p, between the two nearest values.',
    listsRows: true,
    resolve: resolveOrdered,
    duckdb: (args, context) => percentileSql(interpolated, args, context),
  },
  {
    kind: 'aggregate',
    names: ['percentile_disc'],
    help: 'percentile_disc(p) WITHIN GROUP (ORDER BY x) - The first value at or after the fraction p of the way through.',
    listsRows: true,
    resolve: resolveOrdered,
    duckdb: (args, context) => percentileSql(nextValue, args, context),
  },
  {
    kind: 'aggregate',
    names: ['percentile_approx'],
    help: 'percentile_approx(x, p[, bins]) - The percentile that a histogram gives, by default with a bin for each value.',
    listsRows: true,
    resolve: (site) =>
      typedByFractions(takeArguments(site, [measureArg, fractionsArg], { optional: [constant(intArg)] })),
    duckdb: (args, context) =>
      args.length > 2 && !context.settings.strict && context.isSmall()
        ? mergedBinsSql(args[0], context)
        : percentileSql(fromBins, args, context),
  },
];
