import type { SkepError } from '../../../errors';
import type { ResolvedCall } from '../../../functions/definition';
import type { SortKey } from '../../../plan/expression';
import type { SettingsView } from '../../../settings/view';

/** What SQL for Spark is written with. */
export interface Tools {
  readonly settings: SettingsView;
  readonly vectorized?: boolean;
  /**
   * Lets `body` use each of these expressions many times. Spark interprets lambdas and compiles the rest, so short
   * ones are repeated, and only long or volatile ones are bound to names.
   */
  share(sql: readonly string[], body: (...names: string[]) => string): string;
  /** As `share`, but the expression is always computed once. */
  bind(sql: string, body: (name: string) => string): string;
  /** A lambda with as many parameters as `body` declares. */
  lambda(body: (...names: string[]) => string): string;
  /** SQL that fails the statement with this error. `detail` is SQL for the text that `make` is given. */
  raise(make: (detail: string) => SkepError, detail?: string): string;
  /** SQL that fails the statement because of its data. */
  fail(message: string, hint?: string): string;
  /** SQL that fails the statement at a value for which Spark cannot give Hive's answer. */
  giveUp(message: string): string;
  /** Refuses the statement before it runs. `what` starts the sentence. */
  refuse(what: string): never;
}

export interface FormContext extends Tools, ResolvedCall {}

/** A function in Spark's SQL. It gives exactly the Spark type of the call's type, or undefined if it cannot. */
export type Form = (args: readonly string[], context: FormContext) => string | undefined;

export interface AggregateContext extends FormContext {
  readonly distinct: boolean;
  readonly ignoreNulls: boolean;
  readonly windowed: boolean;
  readonly isWindowOrdered: boolean;
  /** Whether one task reads all the input, in order. */
  readonly isSmall: boolean;
  readonly order: readonly (SortKey & { readonly sql: string })[];
  /** One of Spark's aggregate or window functions, with the call's OVER. Only a group's takes `DISTINCT x`. */
  aggregate(name: string, ...args: string[]): string;
}

export type AggregateForm = (args: readonly string[], context: AggregateContext) => string | undefined;

export type Forms<F = Form> = Readonly<Record<string, F>>;

/** Spark's function of this name, which is Hive's. */
export const native =
  (name: string): Form =>
  (args) =>
    `${name}(${args.join(', ')})`;

export const natives = (...names: string[]): Forms => Object.fromEntries(names.map((name) => [name, native(name)]));

/** A form that may repeat its arguments. */
export const shared =
  (body: (args: readonly string[], context: FormContext) => string): Form =>
  (args, context) =>
    context.share(args, (...names) => body(names, context));

/** NULL unless the condition holds. */
export const when = (condition: string, value: string): string => `CASE WHEN ${condition} THEN ${value} END`;

export const present = (...args: readonly string[]): string => args.map((arg) => `${arg} IS NOT NULL`).join(' AND ');
