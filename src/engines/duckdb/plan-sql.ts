import { type Plan, sharingKeys, type Unnest, type Window, type WindowCall } from '../../plan/plan';
import { sqlLiteral } from '../../sql/duckdb';
import type { HeldRows, ScanInput } from '../engine';
import { columnName, namesOf, type Select, SelectWriter, text, usedColumns } from '../select-sql';
import { nodesIn } from '../shape';
import { ExpressionWriter } from './expression-sql';
import type { Query } from './query';
import { isSmall, showsInputOrder } from './shape';
import { asAggregate, listsPartition, withoutRepeatsInSets } from './window-lists';
import { withTiesInOrder } from './window-ties';

export const heldTableName = (id: number): string => `held${id}`;

/** The job's plan as one SELECT, whose columns are the plan's. */
export async function planSql(query: Query): Promise<string> {
  const { job } = query;
  const nodes = nodesIn(job);
  const sources = new Map<Plan, string>();
  const definitions: string[] = [];
  const leaves = nodes.filter((node) => job.inputs.has(node));
  if (leaves.length > 0) {
    const { scanSql } = await import('./scan');
    const used = usedColumns(
      nodes.filter((node) => !job.inputs.has(node)),
      job.plan,
    );
    const mayShare = leaves.length > 1 && !showsInputOrder(job);
    const shared = mayShare ? await (await import('./shared-scans')).sharedScans(leaves, job, used) : [];
    for (const [i, { scans, input, positions }] of shared.entries()) {
      const { columns } = scans[0];
      const from = await scanSql(columns, input, new Set(positions.map((at) => columns[at].id)), query);
      const list = positions.map((at) => columnName(columns[at])).join(', ');
      definitions.push(`shared${i} AS MATERIALIZED (SELECT ${list} FROM ${from})`);
      for (const scan of scans) {
        const renamed = positions.map((at) => `${columnName(columns[at])} AS ${columnName(scan.columns[at])}`);
        sources.set(scan, `(SELECT ${renamed.join(', ')} FROM shared${i})`);
      }
    }
    for (const node of leaves.filter((it) => !sources.has(it))) {
      const input = job.inputs.get(node) as ScanInput | HeldRows;
      sources.set(node, 'id' in input ? heldTableName(input.id) : await scanSql(node.columns, input, used, query));
    }
  }
  return new PlanWriter(query, sources).statement(job.plan, definitions);
}

class PlanWriter extends SelectWriter {
  protected readonly expressions: ExpressionWriter;
  private readonly keepsTies: boolean;
  private subqueryDepth = 0;

  constructor(
    private readonly query: Query,
    private readonly fromItems: Map<Plan, string>,
  ) {
    super(fromItems);
    this.keepsTies = isSmall(query.job);
    this.expressions = new ExpressionWriter(query, (plan) => this.subquery(plan));
  }

  private subquery(plan: Plan): string {
    this.subqueryDepth++;
    const sql = this.exactly(plan);
    this.subqueryDepth--;
    return sql;
  }

  protected override window(plan: Window): Select {
    // A subquery may number its rows afresh for each row of the query around it.
    const isOrdered = this.keepsTies && !(plan.shuffle && this.subqueryDepth > 0);
    const { environment } = this.query.job;
    const ordered = isOrdered ? withTiesInOrder(plan, environment) : plan;
    const grouped = ordered.calls.filter(listsPartition);
    const calls = ordered.calls.filter((it) => !grouped.includes(it));
    const input = grouped.length > 0 ? this.joinedToGroups(ordered.input, grouped) : ordered.input;
    return super.window(withoutRepeatsInSets({ ...ordered, input, calls }, environment));
  }

  /** The rows, each with the calls' results, which are found once for each partition. */
  private joinedToGroups(input: Plan, calls: readonly WindowCall[]): Plan {
    const name = `partitioned${calls[0].column.id}`;
    const joins = sharingKeys(calls).map((group, i) => {
      const keys = group[0].partitionBy.map((key) => this.expressions.sql(key));
      const results = group.map((it) => `${this.expressions.aggregate(asAggregate(it))} AS ${columnName(it.column)}`);
      const list = [...keys.map((key, at) => `${key} AS key${at}`), ...results].join(', ');
      const condition = keys.map((key, at) => `${key} IS NOT DISTINCT FROM groups${i}.key${at}`).join(' AND ');
      return `JOIN (${text({ list, from: name, groupBy: keys.join(', ') })}) groups${i} ON ${condition || 'true'}`;
    });
    const columns = calls.map(({ column }) => column);
    // Only a name for the FROM item.
    const joined: Plan = { kind: 'values', rows: [], columns: [...input.columns, ...columns] };
    const select = `SELECT ${name}.*, ${namesOf(columns)} FROM ${name} ${joins.join(' ')}`;
    this.fromItems.set(joined, `(WITH ${name} AS MATERIALIZED (${text(this.rows(input))}) ${select})`);
    return joined;
  }

  protected unnest({ input, array, element, position, outer }: Unnest): Select {
    const name = columnName(array);
    const items = outer ? `CASE WHEN len(${name}) > 0 THEN ${name} ELSE ${sqlLiteral([null], array.type)} END` : name;
    const positions = position ? `, unnest(range(len(${name})))::INTEGER AS ${columnName(position)}` : '';
    return { ...this.rows(input), list: `*, unnest(${items}) AS ${columnName(element)}${positions}` };
  }
}
