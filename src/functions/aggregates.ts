import type { Expr } from '../plan/expression';
import { quoteString, sqlLiteral, sqlStruct, sqlType } from '../sql/duckdb';
import { divideRounding, fitDecimal, integerDigits, pow10 } from '../types/decimal';
import {
  arrayType,
  BIGINT,
  type DecimalType,
  DOUBLE,
  decimalType,
  type HiveType,
  isInteger,
  isNested,
  isText,
  MAX_PRECISION,
} from '../types/type';
import { anyArg, checkArity, doubleArg, type Parameter, parameter, takeArguments } from './arguments';
import { decimalQuotient } from './decimal-sql';
import type { AggregateContext, AggregateFunction, AggregateSite, Signature } from './definition';
import { containsKind, distinctInOrder, nullsFirstKey } from './nested-sql';
import { integerResultSql, unlessOverflow } from './number-sql';
import { unwrapped } from './unwrapped';

/** A sum has this many more digits than its terms, so ten billion of them cannot overflow it. */
const SUM_DIGITS = 10;

/** A number, or what Hive's aggregates read as one, as DOUBLE. */
export const measureArg: Parameter = (site, index) =>
  site.args[index].type.kind === 'timestamp' ? site.call('internal_seconds', site.args[index]) : doubleArg(site, index);

/** Integers and decimals stay exact. */
export function addendArg(site: AggregateSite, index: number): Expr {
  const { type } = site.args[index];
  return isInteger(type) || type.kind === 'decimal' ? unwrapped(site, site.args[index]) : measureArg(site, index);
}

function addend(site: AggregateSite): Expr {
  checkArity(site, 1);
  return addendArg(site, 0);
}

const sumType = ({ precision, scale }: DecimalType): DecimalType =>
  decimalType(Math.min(MAX_PRECISION, precision + SUM_DIGITS), scale);

export function averageType(type: HiveType): HiveType {
  if (type.kind !== 'decimal') return DOUBLE;
  const whole = integerDigits(type);
  const scale = Math.min(type.scale + 4, MAX_PRECISION - whole);
  return decimalType(whole + scale, scale);
}

function sumOfIntegers(x: string, context: AggregateContext): string {
  const total = context.aggregate('sum', [x]);
  return context.args[0].type.kind === 'bigint' ? integerResultSql(context, [total], (sum) => sum) : `${total}::BIGINT`;
}

/**
 * DuckDB fails when a decimal sum overflows. So it adds only the terms that are too small for that, and `finish`
 * gets the exact total and the count in the rare group that has larger ones.
 */
function overDecimals(
  x: string,
  type: DecimalType,
  context: AggregateContext,
  {
    filter,
    native,
    finish,
  }: {
    readonly filter?: string;
    readonly native: (total: string) => string;
    readonly finish: (total: bigint, count: bigint) => bigint | null;
  },
): string {
  if (type.precision + SUM_DIGITS <= MAX_PRECISION) return native(context.aggregate('sum', [x], { filter }));
  const limit = pow10(MAX_PRECISION - SUM_DIGITS);
  const isSmall = `${x} BETWEEN ${sqlLiteral(-limit, type)} AND ${sqlLiteral(limit, type)}`;
  const among = (condition: string): string => (filter ? `${filter} AND ${condition}` : condition);
  const small = context.aggregate('sum', [x], { filter: among(isSmall) });
  const large = context.aggregate('list', [x], { filter: among(`NOT (${isSmall})`) });
  const exact = context.callback(
    (subtotal: bigint, terms: readonly bigint[], count: bigint) =>
      finish(
        terms.reduce((total, term) => total + term, subtotal),
        count,
      ),
    [
      { sql: `coalesce(${small}, ${sqlLiteral(0n, sumType(type))})`, type: sumType(type) },
      { sql: large, type: arrayType(type) },
      { sql: context.aggregate('count', [x], { filter }), type: BIGINT },
    ],
    context.type,
  );
  return `CASE WHEN ${large} IS NULL THEN ${native(small)} ELSE ${exact} END`;
}

function sumSql([x]: readonly string[], context: AggregateContext): string {
  const { type } = context.args[0];
  if (type.kind !== 'decimal') return isInteger(type) ? sumOfIntegers(x, context) : context.aggregate('sum', [x]);
  return overDecimals(x, type, context, {
    native: (total) => `${total}::${sqlType(context.type)}`,
    finish: (total) => unlessOverflow(fitDecimal(total, type.scale, sumType(type)), context),
  });
}

/** The mean of `x` over the rows that pass `filter`, as the call's type. */
export function averageSql(x: string, type: HiveType, context: AggregateContext, filter?: string): string {
  const result = context.type;
  if (type.kind !== 'decimal' || result.kind !== 'decimal') return context.aggregate('avg', [x], { filter });
  const count = `${context.aggregate('count', [x], { filter })}::DECIMAL(${SUM_DIGITS + 2},0)`;
  return overDecimals(x, type, context, {
    filter,
    native: (total) =>
      decimalQuotient(
        context,
        `${total}::${sqlType(sumType(type))}`,
        sumType(type),
        count,
        decimalType(SUM_DIGITS + 2, 0),
        result,
      ),
    finish: (total, terms) => divideRounding(total * pow10(result.scale - type.scale), terms),
  });
}

function resolveSum(site: AggregateSite): Signature {
  const x = addend(site);
  return { args: [x], type: x.type.kind === 'decimal' ? sumType(x.type) : isInteger(x.type) ? BIGINT : DOUBLE };
}

const orderedArg = parameter(
  'a value that has an order',
  (type) => !containsKind(type, 'map') && !containsKind(type, 'uniontype'),
);

function resolveExtreme(site: AggregateSite): Signature {
  const args = takeArguments(site, [orderedArg]);
  return { args, type: args[0].type };
}

/** DuckDB joins the texts of a small group, and splits them again, in less time than it takes to list them. */
function listOfTexts(x: string, context: AggregateContext): string {
  const [mark, escaped, separator] = ['\x01', '\x01\x02', '\x01\x03'].map(quoteString);
  const item = `CASE WHEN contains(${x}, ${mark}) THEN replace(${x}, ${mark}, ${escaped}) ELSE ${x} END`;
  const joined = context.aggregate('string_agg', [item, separator], { ordered: true, distinct: false });
  const parts = `string_split(${joined}, ${separator})`;
  const restored = `list_transform(${parts}, lambda part: replace(part, ${escaped}, ${mark}))`;
  return `CASE WHEN contains(${joined}, ${escaped}) THEN ${restored} ELSE ${parts} END`;
}

function collector(name: string, help: string, unique: boolean): AggregateFunction {
  return {
    kind: 'aggregate',
    names: [name],
    help,
    keepsOrder: true,
    listsRows: true,
    resolve(site) {
      const args = takeArguments(site, [anyArg]);
      return { args, type: arrayType(args[0].type) };
    },
    duckdb([x], context) {
      const list =
        isText(context.args[0].type) && !context.windowed
          ? listOfTexts(x, context)
          : context.aggregate('list', [x], { filter: `${x} IS NOT NULL`, ordered: true, distinct: false });
      const items = unique || context.distinct ? context.share([list], distinctInOrder) : list;
      return `coalesce(${items}, ${sqlLiteral([], context.type)})`;
    },
  };
}

export const AGGREGATES: readonly AggregateFunction[] = [
  {
    kind: 'aggregate',
    names: ['count'],
    help: 'count(*), count(x), count(DISTINCT x, ...) - The number of rows, of values that are not NULL, or of distinct ones.',
    resolve(site) {
      if (site.args.length > 1 && !site.distinct) {
        throw site.error('count takes several arguments only with DISTINCT', 'Write count(DISTINCT a, b) or count(*).');
      }
      if (site.distinct) checkArity(site, 1, Number.POSITIVE_INFINITY);
      const countsRows = !site.distinct && site.args.every((arg) => arg.kind === 'literal' && arg.value !== null);
      return { args: countsRows ? [] : site.args, type: BIGINT };
    },
    duckdb(args, context) {
      if (args.length < 2) return context.aggregate('count', args.length === 0 ? ['*'] : args);
      const filter = args.map((arg) => `${arg} IS NOT NULL`).join(' AND ');
      return context.aggregate('count', [sqlStruct(args)], { filter });
    },
  },
  {
    kind: 'aggregate',
    names: ['approx_distinct'],
    help: 'approx_distinct(x) - The number of distinct values; Hive estimates it, and Skep counts it.',
    resolve: (site) => ({ args: takeArguments(site, [anyArg]), type: BIGINT }),
    duckdb: (args, context) => context.aggregate('count', args, { distinct: true }),
  },
  {
    kind: 'aggregate',
    names: ['sum'],
    help: 'sum(x) - The total of the values, or NULL if there are none.',
    resolve: resolveSum,
    duckdb: sumSql,
  },
  {
    kind: 'aggregate',
    names: ['$sum0'],
    help: '$sum0(x) - The total of the values, or 0 if there are none.',
    resolve: resolveSum,
    duckdb: (args, context) =>
      `CASE WHEN ${context.aggregate('count', args)} = 0 THEN 0::${sqlType(context.type)} ELSE ${sumSql(args, context)} END`,
  },
  {
    kind: 'aggregate',
    names: ['avg'],
    help: 'avg(x) - The mean of the values.',
    resolve(site) {
      const x = addend(site);
      return { args: [x], type: averageType(x.type) };
    },
    duckdb: ([x], context) => averageSql(x, context.args[0].type, context),
  },
  {
    kind: 'aggregate',
    names: ['min'],
    help: 'min(x) - The smallest value.',
    resolve: resolveExtreme,
    duckdb: (args, context) => context.aggregate('min', args, { distinct: false }),
  },
  {
    kind: 'aggregate',
    names: ['max'],
    help: 'max(x) - The largest value.',
    resolve: resolveExtreme,
    // A NULL inside a value never makes it the extreme, and to DuckDB it is the largest.
    duckdb: ([x], { type, aggregate }) =>
      isNested(type)
        ? aggregate('arg_max', [x, nullsFirstKey(x, type)], { distinct: false })
        : aggregate('max', [x], { distinct: false }),
  },
  collector('collect_list', 'collect_list(x) - An array of the values that are not NULL.', false),
  collector('collect_set', 'collect_set(x) - An array of the distinct values that are not NULL, as first seen.', true),
];
