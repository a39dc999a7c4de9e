import type { RowValue } from '../api';
import { stopIfCancelled } from '../checkpoint';
import type { ListColumn } from '../columns/column';
import { columnOf, valueReader } from '../columns/values';
import { SkepError } from '../errors';
import { anyArg, type Parameter, parameter, takeArguments } from '../functions/arguments';
import type {
  AggregateFunction,
  CallSite,
  ColumnsEvaluator,
  Declaration,
  FunctionDefinition,
  ResolvedCall,
  ScalarFunction,
  TableFunction,
} from '../functions/definition';
import { findFunction } from '../functions/registry';
import type { Expr } from '../plan/expression';
import { sqlStruct } from '../sql/duckdb';
import { didYouMean } from '../suggest';
import { parseType } from '../syntax/parse';
import { canAssign } from '../types/coerce';
import { bitsOf } from '../types/integer';
import { presenter, unchanged } from '../types/present';
import {
  arrayType,
  BOOLEAN,
  type HiveType,
  isInteger,
  isNested,
  isNumeric,
  isTemporal,
  isText,
  structType,
  typeName,
} from '../types/type';
import type { Value } from '../types/value';
import type { AggregateBody, FunctionHead, ScalarBody, TableBody } from './define';
import { type Acceptor, acceptor, Misfit, misfit, shown } from './results';

type Scalar = ScalarBody<RowValue[], string>;
type Table = TableBody<RowValue[], Readonly<Record<string, string>>>;
type Aggregate = AggregateBody<RowValue[], string, unknown>;

/** What the three kinds of function have in common. */
interface Head {
  readonly described: Pick<FunctionDefinition, 'names' | 'help'> & { readonly declaration: Declaration };
  readonly skipNulls: boolean;
  takeArguments(site: CallSite): Expr[];
}

/** Why an export is not a function. */
export class Malformed extends Error {}

function declaredType(spelling: unknown, role: string): HiveType {
  try {
    if (typeof spelling === 'string') return parseType(spelling);
  } catch {
    // The parser's error would point into other text than the statement's.
  }
  throw new Malformed(`${role} is ${shown(spelling)}, which is not a Hive type such as 'string' or 'array<int>'`);
}

/** Whether an argument converts without being asked to. An integer parameter takes nothing that it would cut short. */
function converts(from: HiveType, to: HiveType): boolean {
  if (isNested(from) || isNested(to)) return canAssign(from, to);
  if (isInteger(to)) return isInteger(from) && bitsOf(from) <= bitsOf(to);
  if (isNumeric(to)) return isNumeric(from) || isText(from);
  if (isTemporal(to)) return isTemporal(from) || isText(from);
  return isText(to) || from.kind === to.kind;
}

function declaredParameter(spelling: unknown): Parameter {
  if (spelling === 'any') return anyArg;
  const type = declaredType(spelling, 'a parameter');
  return parameter(typeName(type), (given) => converts(given, type), type);
}

function headOf({ parameters, optional = [], rest, skipNulls, help }: FunctionHead, declaration: Declaration): Head {
  if (!Array.isArray(parameters) || !Array.isArray(optional)) {
    throw new Malformed("parameters must be a list of types, such as ['string', 'int']");
  }
  const required = parameters.map(declaredParameter);
  const more = {
    optional: optional.map(declaredParameter),
    rest: rest === undefined ? undefined : declaredParameter(rest),
  };
  // Analysis and the engines know built-ins by name, and must not mistake a function that hides one for it.
  const name = findFunction(declaration.name) ? `user:${declaration.name}` : declaration.name;
  return {
    described: { names: [name], help: typeof help === 'string' ? help : undefined, declaration },
    skipNulls: skipNulls === true,
    takeArguments: (site) => takeArguments(site, required, more),
  };
}

/** `where` completes "The function f failed …". */
function failure({ described: { declaration } }: Head, where: string, cause: unknown): SkepError {
  const isThrown = cause instanceof Error && !(cause instanceof Misfit);
  const reason = cause instanceof Misfit ? cause.message : isThrown ? String(cause) : `it threw ${shown(cause)}`;
  const place = isThrown ? /^ +at (?:.*\()?(.+?:\d+):\d+\)?$/m.exec(cause.stack ?? '')?.[1] : undefined;
  return new SkepError('data', `The function ${declaration.name} failed ${where}: ${reason}`, {
    hint: place && `It was thrown at ${place}.`,
    cause,
  });
}

const onArguments = (args: readonly RowValue[]): string => `on (${args.map(shown).join(', ')})`;

/** Gives the arguments of a call as users' code takes them. */
function argumentPresenter({ args, settings }: ResolvedCall): (values: Value[]) => RowValue[] {
  const presenters = args.map(({ type }) => presenter(type, settings.timeZone));
  if (presenters.every((present) => present === unchanged)) return (values) => values as RowValue[];
  return (values) => values.map((value, i) => presenters[i](value));
}

function scalarOf(head: Head, body: Scalar, type: HiveType, accept = acceptor): ScalarFunction {
  return {
    kind: 'scalar',
    ...head.described,
    takesNulls: !head.skipNulls,
    volatile: body.deterministic === false,
    resolve: (site) => ({ args: head.takeArguments(site), type }),
    js(call) {
      const present = argumentPresenter(call);
      const result = accept(type, call.settings.timeZone);
      return (...values: Value[]) => {
        stopIfCancelled();
        const args = present(values);
        try {
          return result(body.evaluate(...args));
        } catch (cause) {
          throw failure(head, onArguments(args), cause);
        }
      };
    },
  };
}

function tableOf(head: Head, body: Table): TableFunction {
  const columns = Object.entries(Object(body.columns)).map(([name, type]) => ({
    name: name.toLowerCase(),
    type: declaredType(type, `the column ${name}`),
  }));
  if (columns.length === 0) throw new Malformed("columns must give each column's type, such as { word: 'string' }");
  const row = structType(columns);
  const acceptRows = (_: HiveType, zone: string): Acceptor => {
    const accept = acceptor(row, zone);
    return (given) => {
      if (given === null || given === undefined) return null;
      if (typeof given !== 'object' || !(Symbol.iterator in given)) throw misfit(given, 'a list of rows');
      return Array.from(given as Iterable<unknown>, accept);
    };
  };
  const type = arrayType(row);
  const evaluate = body.rows.bind(body) as Scalar['evaluate'];
  const fn = scalarOf(head, { returns: typeName(type), deterministic: body.deterministic, evaluate }, type, acceptRows);
  return {
    kind: 'table',
    ...head.described,
    resolve: (site) => ({ columns, rows: { kind: 'call', fn, args: head.takeArguments(site), type, span: site.span } }),
  };
}

/** Folds each group's list of arguments, straight from the column that holds them. */
function groupFolder(head: Head, body: Aggregate, row: HiveType, call: ResolvedCall): ColumnsEvaluator {
  const present = argumentPresenter(call);
  const accept = acceptor(call.type, call.settings.timeZone);
  return ([groups], groupCount) => {
    const { offsets, children } = groups as ListColumn;
    const read = valueReader(children[0], row);
    const fold = (_: unknown, group: number): Value => {
      let args: RowValue[] | undefined;
      try {
        let state = body.start();
        for (let at = offsets[group]; at < offsets[group + 1]; at++) {
          stopIfCancelled();
          args = call.args.length === 0 ? [] : present(read(at) as Value[]);
          if (head.skipNulls && args.includes(null)) continue;
          state = body.add(state, ...args);
          if (state === undefined || state instanceof Promise) throw misfit(state, 'the state that add must return');
        }
        args = undefined;
        return accept(body.finish(state));
      } catch (cause) {
        throw failure(head, args ? onArguments(args) : 'in start or finish', cause);
      }
    };
    return columnOf(Array.from({ length: groupCount }, fold), call.type);
  };
}

/** DuckDB cannot call JavaScript as it aggregates, so it gathers each group's arguments into a list. */
function aggregateOf(head: Head, body: Aggregate): AggregateFunction {
  const type = declaredType(body.returns, 'returns');
  return {
    kind: 'aggregate',
    ...head.described,
    keepsOrder: true,
    listsRows: true,
    resolve: (site) => ({ args: head.takeArguments(site), type }),
    duckdb(args, context) {
      const types = args.length === 0 ? [BOOLEAN] : context.args.map((arg) => arg.type);
      const row = structType(types.map((part, i) => ({ name: `f${i}`, type: part })));
      const sql = context.aggregate('list', [sqlStruct(args.length === 0 ? ['true'] : args)], {
        ordered: !context.distinct,
      });
      return context.columnsCallback(groupFolder(head, body, row, context), [{ sql, type: arrayType(row) }], type);
    },
  };
}

/** Left out, or misspelt, these change the results in silence. */
const OPTIONS = ['skipNulls', 'deterministic'];

/** A module's export as a function that analysis can use. Throws `Malformed` if it is not one. */
export function adapt(exported: unknown, declaration: Declaration): FunctionDefinition {
  const has = (method: string): boolean => typeof Object(exported)[method] === 'function';
  for (const key of Object.keys(Object(exported))) {
    const hint = OPTIONS.includes(key) ? undefined : didYouMean(key, OPTIONS);
    if (hint) throw new Malformed(`there is no property ${key}. ${hint}`);
  }
  const head = (): Head => headOf(exported as FunctionHead, declaration);
  if (has('evaluate'))
    return scalarOf(head(), exported as Scalar, declaredType((exported as Scalar).returns, 'returns'));
  if (has('rows')) return tableOf(head(), exported as Table);
  if (has('start') && has('add') && has('finish')) return aggregateOf(head(), exported as Aggregate);
  throw new Malformed('it must come from defineFunction, and have evaluate, or rows, or start, add and finish');
}
