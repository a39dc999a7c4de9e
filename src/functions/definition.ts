import type { Column } from '../columns/column';
import type { SkepError, Span } from '../errors';
import type { Expr, PlanColumn, SortKey } from '../plan/expression';
import type { SettingsView } from '../settings/view';
import type { Field, HiveType } from '../types/type';
import type { Value } from '../types/value';
import type { JavaClass } from './java-call';

/** What a function can know of the statement that calls it. */
export interface Environment {
  readonly settings: SettingsView;
  readonly database: string;
  readonly user: string;
  /** When the statement began, in milliseconds since the epoch. */
  readonly now: number;
  /** Only with `skep.strict=false`: whether Hive would run tasks for the statement, and whether they would be vectorized. */
  readonly inTasks?: boolean;
  readonly vectorized?: boolean;
}

/** A call as analysis sees it, before its arguments are coerced. */
export interface CallSite extends Environment {
  /** The name that the script used. */
  readonly name: string;
  readonly args: readonly Expr[];
  readonly span: Span | undefined;
  /** An error that points at the call. */
  error(message: string, hint?: string): SkepError;
  /** The expression as `type`, by Hive's CAST. Literals are folded. */
  cast(expr: Expr, type: HiveType): Expr;
  /** Resolves a call of another scalar function, for those that Hive defines by another. */
  call(name: string, ...args: Expr[]): Expr;
}

/** A call's arguments after coercion, and its result. */
export interface Signature {
  readonly args: readonly Expr[];
  readonly type: HiveType;
}

export interface ResolvedCall extends Signature, Environment {
  /** The call as the script wrote it, for messages. */
  readonly text: string;
}

export type Evaluator = (...args: never[]) => Value;

export type ColumnsEvaluator = (columns: readonly Column[], rowCount: number) => Column;

/** What a DuckDB form is written with. Every form must give exactly the DuckDB type of its Hive type. */
export interface DuckDbContext extends ResolvedCall {
  /**
   * Lets `body` use each of these SQL expressions many times, while each is written and computed once.
   * An argument may otherwise appear only once in a form.
   */
  share(sql: readonly string[], body: (...names: string[]) => string): string;
  /** Calls this function's JavaScript form on these arguments, which have the types of `args`. */
  js(...sql: string[]): string;
  /** Calls any JavaScript function of values. It gives NULL for a NULL argument, without being called. */
  callback(
    evaluate: Evaluator,
    args: readonly { readonly sql: string; readonly type: HiveType }[],
    type: HiveType,
  ): string;
  /** Calls a JavaScript function of whole columns. It sees NULL rows, and deals with them itself. */
  columnsCallback(
    evaluate: ColumnsEvaluator,
    args: readonly { readonly sql: string; readonly type: HiveType }[],
    type: HiveType,
  ): string;
  /** How many threads run the query's SQL. JavaScript forms all share one. */
  threads(): number;
  /** Whether the query reads so little that the speed of a form does not matter. */
  isSmall(): boolean;
  /** SQL that fails the statement with an error pointing at the call; `detail` is SQL for text that follows the message. */
  fail(message: string, options?: { readonly hint?: string; readonly detail?: string }): string;
}

/** A user's function as CREATE FUNCTION gave it. */
export interface Declaration {
  /** With its database, if it is permanent. */
  readonly name: string;
  /** A Java class, or an export of the module among the resources. */
  readonly className: string;
  readonly resources: readonly { readonly kind: 'jar' | 'file' | 'archive'; readonly uri: string }[];
}

interface Described {
  /** The first is the main name. */
  readonly names: readonly string[];
  /** One line for DESCRIBE FUNCTION and the manual: `substr(str, pos[, len]) - …`. Internal functions have none. */
  readonly help?: string;
  /** Present if the function is a Java class that an engine must run. */
  readonly java?: JavaClass;
  /** Present on a user's function. */
  readonly declaration?: Declaration;
}

export interface ScalarFunction extends Described {
  readonly kind: 'scalar';
  /** Checks and coerces the arguments. It may instead give another expression that the call stands for. */
  resolve(site: CallSite): Signature | Expr;
  /** Absent, or returning undefined, where the JavaScript form is to be used. The result needs no outer brackets. */
  duckdb?(args: readonly string[], context: DuckDbContext): string | undefined;
  /** Called once for a call, so patterns are compiled here. It also folds calls whose arguments are all literals. */
  js?(call: ResolvedCall): Evaluator;
  /** The JavaScript form over whole columns, which the engine prefers. It sees NULL rows, and deals with them itself. */
  jsColumns?(call: ResolvedCall): ColumnsEvaluator;
  /** Whether the JavaScript form is called with NULL arguments; otherwise any NULL gives NULL. */
  readonly takesNulls?: boolean;
  /** Whether it can give another result for the same arguments. */
  readonly volatile?: boolean;
}

export interface AggregateSite extends CallSite {
  readonly distinct: boolean;
  /** WITHIN GROUP (ORDER BY …) */
  readonly order: readonly SortKey[];
  /** Whether the call has OVER. */
  readonly windowed: boolean;
}

export interface AggregateContext extends DuckDbContext {
  readonly distinct: boolean;
  readonly ignoreNulls: boolean;
  readonly windowed: boolean;
  readonly order: readonly SortKey[];
  /**
   * One of DuckDB's aggregate or window functions, with the call's OVER, and its DISTINCT unless switched off.
   * A form may combine several, and may repeat its arguments: they are plain columns or literals.
   */
  aggregate(name: string, args: readonly string[], options?: AggregateOptions): string;
}

export interface AggregateOptions {
  readonly filter?: string;
  readonly distinct?: boolean;
  readonly ignoreNulls?: boolean;
  /** Feed the rows in the call's `order`. */
  readonly ordered?: boolean;
}

/** `count(*)` has no arguments. */
export interface AggregateFunction extends Described {
  readonly kind: 'aggregate';
  /** `ranking` needs OVER and takes no frame; `window` needs OVER. */
  readonly over?: 'ranking' | 'window';
  /** Whether the result shows the order of its input, as `collect_list` does. */
  readonly keepsOrder?: boolean;
  /** Whether the DuckDB form works on a list of all its rows, which a window would repeat for each of them. */
  readonly listsRows?: boolean;
  /** May replace the call's WITHIN GROUP order, as when it turns those keys into arguments. */
  resolve(site: AggregateSite): Signature & { readonly order?: readonly SortKey[] };
  duckdb(args: readonly string[], context: AggregateContext): string;
}

export interface TableSite extends CallSite {
  /** The columns that a query would give. */
  columnsOf(query: string): readonly PlanColumn[];
}

/** A function that gives rows. It stands for an array with one element a row, so engines need only unnest. */
export interface TableFunction extends Described {
  readonly kind: 'table';
  resolve(site: TableSite): TableSignature;
}

export interface TableSignature {
  readonly columns: readonly Field[];
  /** An array of structs whose fields are the columns; with `whole`, an array of the one column. NULL gives no rows. */
  readonly rows: Expr;
  readonly whole?: boolean;
  /** Whether the first column is not in `rows`, and counts them from 0. */
  readonly numbered?: boolean;
  /** Whether there is always one row, and `rows` is instead an array of its values. */
  readonly single?: boolean;
}

export type FunctionDefinition = ScalarFunction | AggregateFunction | TableFunction;
