import { SkepError, type Span } from '../../errors';
import type { JavaClass } from '../../functions/java-call';
import type { AggregateCall, Call, Expr, Subquery } from '../../plan/expression';
import type { Plan, WindowCall } from '../../plan/plan';
import { isVolatile, someExpr } from '../../plan/walk';
import { as, quoteString, sqlLiteral } from '../../sql/spark';
import { decimalType, type HiveType, isInteger } from '../../types/type';
import { BaseExpressionWriter } from '../expression-sql';
import { callText, direction, frameSql, measuresKey } from '../select-sql';
import { ON_THE_EMBEDDED_ENGINE, refusal } from './failures';
import type { FormContext, Tools } from './functions/form';
import { withClocks } from './functions/nested';
import { toInstant, toLocal } from './functions/parsing';
import { aggregateForm, scalarForm } from './functions/registry';
import { javaCallSql } from './java';
import type { Query } from './query';
import { filterTests, subquerySql } from './subquery-sql';

/** A name, a field or a plain constant. */
const ATOM = /^(?:[\w.]+(?:\[\d+\])?|'[^']*')$/;

/** A form repeats no longer text, so the SQL of nested calls grows by a bounded factor. */
const MAX_REPEATED = 400;

/** Writes expressions as Spark's SQL. */
export class ExpressionWriter extends BaseExpressionWriter {
  protected readonly literal = sqlLiteral;
  private tests: ReadonlySet<Expr> | undefined;
  private lambdaDepth = 0;

  constructor(
    private readonly query: Query,
    private readonly selectOf: (plan: Plan) => string,
  ) {
    super();
  }

  aggregate(call: AggregateCall, over = '', isWindowOrdered = false): string {
    const { distinct, ignoreNulls, fn, args } = call;
    const context = {
      ...this.context(call),
      distinct,
      ignoreNulls,
      windowed: over !== '',
      isWindowOrdered,
      isSmall: this.query.isSmall,
      order: call.order.map((key) => ({ ...key, sql: this.sql(key.expr) })),
      aggregate: (name: string, ...operands: string[]): string =>
        `${name}(${operands.join(', ')})${ignoreNulls && /^(lead|lag)$/.test(name) ? ' IGNORE NULLS' : ''}${over}`,
    };
    const operands = args.map((arg) => this.sql(arg));
    if (fn.java) return this.javaResult(`${this.javaCall(call, distinct)}${over}`, call.type);
    return as(aggregateForm(fn)?.(operands, context) ?? context.refuse(context.text), call.type);
  }

  window({ call, partitionBy, orderBy, frame, deals }: WindowCall): string {
    if (deals) return 'CAST(monotonically_increasing_id() & 1073741823 AS INT) + spark_partition_id() + 1';
    const parts = partitionBy.length > 0 ? [`PARTITION BY ${partitionBy.map((key) => this.sql(key)).join(', ')}`] : [];
    const takesFrame = !/^(lead|lag)$/.test(call.fn.names[0]);
    let unit = 1n;
    if (takesFrame && measuresKey(frame)) {
      // The key is widened so that no bound overflows. Dates are measured in days, and timestamps in seconds.
      const { type } = orderBy[0].expr;
      let key = this.sql(orderBy[0].expr);
      if (isInteger(type)) key = as(key, decimalType(20, 0));
      else if (type.kind === 'decimal') key = as(key, decimalType(38, type.scale));
      else if (type.kind === 'date') key = `unix_date(${key})`;
      else if (type.kind.startsWith('timestamp')) [key, unit] = [`unix_micros(${key})`, 1_000_000n];
      parts.push(`ORDER BY ${key} ${direction(orderBy[0])}`);
    } else if (orderBy.length > 0 || call.fn.over || frame) {
      // Spark insists on an order for these. Under a constant one all rows are peers.
      parts.push(`ORDER BY ${this.sortKeys(orderBy) || 'true'}`);
    }
    if (frame && takesFrame) parts.push(frameSql(frame, (amount) => String(BigInt(amount) * unit)));
    return this.aggregate(call, ` OVER (${parts.join(' ')})`, orderBy.length > 0);
  }

  /** A Java class takes and gives clocks in the zone of its JVM. */
  javaCall({ fn, args, span }: Call | AggregateCall, distinct = false): string {
    const { jvmZone } = this.query.surroundings;
    const sql = args.map((arg) =>
      withClocks(this.tools(span), this.sql(arg), arg.type, (it) => toInstant(it, jvmZone)),
    );
    return javaCallSql(fn.java as JavaClass, sql, args).replace('(', distinct ? '(DISTINCT ' : '(');
  }

  javaResult(sql: string, type: HiveType): string {
    const { jvmZone } = this.query.surroundings;
    return withClocks(this.tools(undefined, false), as(sql, type), type, (it) => toLocal(it, jvmZone));
  }

  /** `repeats` says whether an expression may be written several times, where its length does not. */
  tools(span: Span | undefined, repeats?: boolean): Tools {
    const lambda = (body: (...names: string[]) => string, count = body.length): string => {
      const depth = this.lambdaDepth++;
      const names = Array.from({ length: count }, (_, i) => `v${depth}_${i}`);
      const sql = `(${names.join(', ')}) -> ${body(...names)}`;
      this.lambdaDepth--;
      return count === 1 ? sql.replace(/^\((\w+)\)/, '$1') : sql;
    };
    const bind: Tools['bind'] = (sql, body) =>
      ATOM.test(sql) || repeats ? body(`(${sql})`) : `transform(array(${sql}), ${lambda(body, 1)})[0]`;
    const share: Tools['share'] = ([first, ...rest], body) => {
      if (first === undefined) return `(${body()})`;
      const others = (name: string): string => share(rest, (...names) => body(name, ...names));
      if (ATOM.test(first)) return others(first);
      return (repeats ?? first.length <= MAX_REPEATED) ? others(`(${first})`) : bind(first, others);
    };
    const raise: Tools['raise'] = (make, detail) => {
      const mark = quoteString(this.query.failures.mark((text) => Object.assign(make(text), { span })));
      return `raise_error(${detail ? `concat(${mark}, left(${detail}, 200))` : mark})`;
    };
    return {
      settings: this.query.job.environment.settings,
      share,
      bind,
      lambda,
      raise,
      fail: (message, hint) => raise(() => new SkepError('data', message, { hint })),
      giveUp: (message) => raise(() => new SkepError('unsupported', message, { hint: ON_THE_EMBEDDED_ENGINE })),
      refuse(what) {
        throw refusal(what, span);
      },
    };
  }

  private context(call: Call | AggregateCall): FormContext {
    const { args, type, span } = call;
    const { job } = this.query;
    // Spark allows no subquery in or beside a lambda.
    const hasSubquery = args.some((arg) => someExpr(arg, ({ kind }) => kind === 'subquery'));
    const repeats = args.some(isVolatile) ? false : hasSubquery || undefined;
    return { ...job.environment, ...this.tools(span, repeats), args, type, text: callText(call, job.text) };
  }

  protected call(call: Call): string {
    if (call.fn.java) return this.javaResult(this.javaCall(call), call.type);
    const context = this.context(call);
    try {
      const args = call.args.map((arg) => this.sql(arg));
      return `(${scalarForm(call.fn)?.(args, context) ?? context.refuse(context.text)})`;
    } catch (error) {
      if (error instanceof SkepError) error.span ??= call.span;
      throw error;
    }
  }

  protected subquery(expr: Subquery): string {
    const operands = expr.args.map((arg) => this.sql(arg));
    this.tests ??= filterTests(this.query.job);
    return subquerySql(expr, operands, `(${this.selectOf(expr.plan)})`, this.tests.has(expr));
  }
}
