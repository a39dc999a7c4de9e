import { type AggregateCall, type Call, type Expr, literal, type PlanColumn, type SortKey } from '../plan/expression';
import type { Aggregate, Plan, Unnest, Values, Window, WindowCall } from '../plan/plan';
import { expressionsOf, inputsOf, subqueriesOf, visitExpr } from '../plan/walk';
import type { Frame, FrameBound } from '../syntax/query';

/** An engine's way of writing expressions. */
export interface Expressions {
  sql(expr: Expr): string;
  sortKeys(keys: readonly SortKey[]): string;
  aggregate(call: AggregateCall): string;
  window(call: WindowCall): string;
}

export const columnName = ({ id }: { readonly id: number }): string => `c${id}`;

export const direction = ({ descending, nullsFirst }: SortKey): string =>
  `${descending ? 'DESC' : 'ASC'} NULLS ${nullsFirst ? 'FIRST' : 'LAST'}`;

const MAX_QUOTED_TEXT = 120;

/** A call as the statement wrote it, for messages. */
export const callText = ({ span, fn }: Call | AggregateCall, statement: string): string =>
  span
    ? statement.slice(span.start, Math.min(span.end, span.start + MAX_QUOTED_TEXT)).replace(/\s+/g, ' ')
    : fn.names[0];

/** Whether a frame reaches some distance along its key. */
export const measuresKey = (frame: Frame | undefined): boolean =>
  frame?.unit === 'range' && [frame.start, frame.end].some((it) => 'amount' in it && it.amount !== 'unbounded');

export function frameSql({ unit, start, end }: Frame, distance: (amount: number) => string): string {
  const bound = (it: FrameBound): string =>
    it.kind === 'current' ? 'CURRENT ROW' : `${it.amount === 'unbounded' ? it.amount : distance(it.amount)} ${it.kind}`;
  return `${unit} BETWEEN ${bound(start)} AND ${bound(end)}`;
}

/** Column names are unique in a statement, so every node reads its input's by name, and needs no table aliases. */
export interface Select {
  /** Absent while it is still `*`. */
  readonly list?: string;
  readonly from: string;
  readonly isJoin?: boolean;
  readonly where?: string;
  readonly groupBy?: string;
  readonly orderBy?: string;
  readonly limit?: string;
}

const JOINS = {
  inner: 'JOIN',
  left: 'LEFT JOIN',
  right: 'RIGHT JOIN',
  full: 'FULL JOIN',
  semi: 'SEMI JOIN',
  anti: 'ANTI JOIN',
};

export const namesOf = (columns: readonly PlanColumn[]): string => columns.map(columnName).join(', ');

/** The columns that the SQL names. */
export function usedColumns(nodes: readonly Plan[], root: Plan): Set<number> {
  const used = new Set<number>();
  const add = (columns: readonly { readonly id: number }[]): void => {
    for (const { id } of columns) used.add(id);
  };
  add(root.columns);
  for (const node of nodes) {
    for (const expr of expressionsOf(node)) visitExpr(expr, (part) => part.kind === 'column' && used.add(part.id));
    for (const subquery of subqueriesOf(node)) add(subquery.columns);
    if (node.kind === 'project' && node.kept !== node.input.columns) add(node.kept);
    if (node.kind === 'aggregate') add(node.keys);
    if (node.kind === 'setOperation' || node.kind === 'reuse') for (const input of inputsOf(node)) add(input.columns);
  }
  return used;
}

export function text({ list = '*', from, where, groupBy, orderBy, limit }: Select): string {
  const clause = (keyword: string, body: string | undefined): string => (body ? ` ${keyword} ${body}` : '');
  return `SELECT ${list}${clause('FROM', from)}${clause('WHERE', where)}${clause('GROUP BY', groupBy)}${clause('ORDER BY', orderBy)}${clause('LIMIT', limit)}`;
}

const nested = (select: Select): Select => ({ from: `(${text(select)})` });

/** A select to which a WHERE clause or a list can still be added. */
const open = (select: Select): Select => (select.list || select.orderBy || select.limit ? nested(select) : select);

/** Writes a plan as one SELECT, in the SQL that the engines have in common. */
export abstract class SelectWriter {
  protected abstract readonly expressions: Expressions;
  private readonly commonTables = new Map<Plan, { readonly name: string; readonly sql: string }>();
  private aliases = 0;

  /** `sources` has a FROM item for each node whose rows the job provides. */
  constructor(private readonly sources: ReadonlyMap<Plan, string>) {}

  protected abstract unnest(plan: Unnest): Select;

  /** `given` are the common tables that the sources read. */
  statement(plan: Plan, given: readonly string[] = []): string {
    const select = this.exactly(plan);
    const definitions = [...given, ...[...this.commonTables.values()].map(({ name, sql }) => `${name} AS (${sql})`)];
    return definitions.length === 0 ? select : `WITH ${definitions.join(', ')} ${select}`;
  }

  /** A SELECT of just the plan's columns, in their order. */
  protected exactly(plan: Plan): string {
    const select = this.select(plan);
    const isListed = select.list !== undefined && !select.list.startsWith('*');
    return text(
      isListed ? select : { ...(select.list ? nested(select) : select), list: namesOf(plan.columns) || 'true' },
    );
  }

  private select(plan: Plan): Select {
    const source = this.sources.get(plan);
    if (source !== undefined) return { from: source };
    const { expressions } = this;
    switch (plan.kind) {
      case 'scan':
      case 'script':
        throw new Error(`The job has no input for a ${plan.kind}`);
      case 'values':
        return this.values(plan);
      case 'project': {
        const input = this.select(plan.input);
        const keepsAll = plan.kept === plan.input.columns && input.from !== '';
        const kept = keepsAll ? ['*'] : plan.kept.map(columnName);
        const computed = plan.computed.map(({ column, expr }) => `${expressions.sql(expr)} AS ${columnName(column)}`);
        // Choosing columns can join an ORDER BY or LIMIT, but computing must come after them.
        const base = computed.length === 0 && !input.list ? input : open(input);
        return { ...base, list: [...kept, ...computed].join(', ') || 'true' };
      }
      case 'filter': {
        const input = this.rows(plan.input);
        const condition = expressions.sql(plan.condition);
        return { ...input, where: input.where ? `${input.where} AND ${condition}` : condition };
      }
      case 'join': {
        const [left, right] = [plan.left, plan.right]
          .map((side) => this.rows(side))
          .map((it) => (it.where ? nested(it) : it));
        const condition = plan.condition ? expressions.sql(plan.condition) : 'true';
        const other = right.isJoin ? `(${right.from})` : right.from;
        const isCross = !plan.condition && plan.join === 'inner';
        const from = isCross
          ? `${left.from} CROSS JOIN ${other}`
          : `${left.from} ${JOINS[plan.join]} ${other} ON ${condition}`;
        return { from, isJoin: true };
      }
      case 'aggregate':
        return this.aggregate(plan);
      case 'window':
        return this.window(plan);
      case 'unnest':
        return this.unnest(plan);
      case 'setOperation': {
        const operator = ` ${plan.operator.toUpperCase()}${plan.all ? ' ALL' : ''} `;
        const branches = plan.branches.map((branch) => `(${this.exactly(branch)})`);
        return this.renamed(`(${branches.join(operator)})`, plan.columns);
      }
      case 'sort':
        return { ...this.rows(plan.input), orderBy: expressions.sortKeys(plan.keys) };
      case 'limit': {
        const input = this.select(plan.input);
        return { ...(input.limit ? nested(input) : input), limit: `${plan.count} OFFSET ${plan.offset}` };
      }
      case 'reuse': {
        if (!this.commonTables.has(plan.source)) {
          const sql = this.exactly(plan.source);
          this.commonTables.set(plan.source, { name: `w${this.commonTables.size}`, sql });
        }
        return this.renamed(this.commonTables.get(plan.source)?.name as string, plan.columns);
      }
    }
  }

  protected window({ input, calls, shuffle }: Window): Select {
    const items = calls.map((it) => `${this.expressions.window(it)} AS ${columnName(it.column)}`);
    if (shuffle) items.push(`0 AS ${columnName(shuffle.place)}`);
    return { ...this.rows(input), list: ['*', ...items].join(', ') };
  }

  /** The plan as a FROM clause, perhaps with a WHERE. */
  protected rows(plan: Plan): Select {
    const select = open(this.select(plan));
    return select.from === '' ? { from: `(SELECT true AS one${this.aliases++})` } : select;
  }

  protected renamed(from: string, columns: readonly PlanColumn[]): Select {
    return { from: `${from} r${this.aliases++}(${namesOf(columns)})` };
  }

  protected values({ rows, columns }: Values): Select {
    if (columns.length === 0) return { from: '' };
    const tuples = rows.map((row) => `(${row.map((cell) => this.expressions.sql(cell)).join(', ')})`);
    return this.renamed(`(VALUES ${tuples.join(', ')})`, columns);
  }

  protected aggregate({ input, keys, grouping, aggregates }: Aggregate): Select {
    const calls = aggregates.map(({ column, call }) => `${this.expressions.aggregate(call)} AS ${columnName(column)}`);
    if (!grouping) {
      return {
        ...this.rows(input),
        list: [...keys.map(columnName), ...calls].join(', ') || 'count(*)',
        groupBy: namesOf(keys),
      };
    }
    // DuckDB knows only the keys that are in some set.
    const isGrouped = (key: PlanColumn): boolean => grouping.sets.some((set) => set.includes(key));
    const values = keys.map((key) =>
      isGrouped(key) ? columnName(key) : `${this.expressions.sql(literal(null, key.type))} AS ${columnName(key)}`,
    );
    const bits = keys.map(
      (key, i) => `${isGrouped(key) ? `GROUPING(${columnName(key)})` : 1} * ${1n << BigInt(keys.length - 1 - i)}`,
    );
    return {
      ...this.rows(input),
      list: [...values, `(${bits.join(' + ') || 0})::BIGINT AS ${columnName(grouping.id)}`, ...calls].join(', '),
      groupBy: `GROUPING SETS (${grouping.sets.map((set) => `(${namesOf(set)})`).join(', ')})`,
    };
  }
}
