import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { sandbox } from './support.mjs';

const { run, fails } = await sandbox({ after });
await run(`
  create table runs (id int, team string, laps int, fee decimal(5,2));
  insert into runs values (1, 'red', 4, 0.01), (2, 'red', 2, 0.02), (3, 'blue', null, null), (4, 'red', 4, -7.5), (5, 'blue', 10, 3)`);

/** Asserts the text of each aggregate over the rows of `from`. */
async function check(from, expectations) {
  const [line] = await run(`select ${Object.keys(expectations)} from ${from}`);
  assert.deepEqual(line.split('\t'), Object.values(expectations));
}

const column = (type, ...values) =>
  `(select explode(array(${values.map((value) => `cast('${value}' as ${type})`)})) as x) t`;

test('aggregates skip NULL', async () => {
  await check('runs', {
    'count(*)': '5',
    'count(laps)': '4',
    'count(distinct team, laps)': '3',
    'sum(distinct laps)': '16',
    'sum(fee)': '-4.47',
    'avg(fee)': '-1.117500',
    'variance(laps)': '9.0',
    'stddev(laps)': '3.0',
    'corr(laps, 1)': 'NULL',
    'regr_slope(2 * id, id)': '2.0',
    'regr_avgx(laps, id)': '3.0',
    'collect_list(laps)': '[4,2,4,10]',
    'collect_set(team)': '["red","blue"]',
    'max(struct(laps, id)).col2': '5',
    'min(struct(laps, id)).col2': '2',
  });
  await check('runs where id > 5', {
    'sum(fee)': 'NULL',
    'avg(fee)': 'NULL',
    '`$sum0`(laps)': '0',
    'collect_set(team)': '[]',
    'percentile(laps, array(0.5))': 'NULL',
  });
});

test('collect_list keeps the order of a sorted subquery', async () => {
  await check('(select * from runs sort by id desc) t', {
    'collect_list(id)': '[5,4,3,2,1]',
    'collect_set(laps)': '[10,4,2]',
  });
});

test('collected texts may be empty or hold any character', async () => {
  await check(column('string', '', '\\001\\003', '\\001', '\\003\\001\\002', '', '北'), {
    'collect_list(x)': JSON.stringify(['', '\x01\x03', '\x01', '\x03\x01\x02', '', '北']),
    'collect_set(x)': JSON.stringify(['', '\x01\x03', '\x01', '\x03\x01\x02', '北']),
    'collect_list(substr(x, 9))': '["","","","","",""]',
    "collect_set(if(x = 'none', x, null))": '[]',
  });
  await check(column('string', ''), { 'collect_list(x)': '[""]' });
});

test('a mean of decimals is exact and rounds half up', async () => {
  await check(column('decimal(38,0)', 2, 3), { 'avg(x)': '3', 'avg(-x)': '-3' });
  await check(column('decimal(38,0)', '9'.repeat(38), `${'9'.repeat(37)}6`), { 'avg(x)': `${'9'.repeat(37)}8` });
  await check(column('decimal(38,2)', '9'.repeat(36), '9'.repeat(36), `-${'9'.repeat(36)}`, 0.25), {
    'sum(x)': `${'9'.repeat(36)}.25`,
  });
});

test("a sum that overflows is an error, or Hive's answer on request", async () => {
  const [longs, decimals] = [column('bigint', '9223372036854775807', 2), column('decimal(38,0)', '9'.repeat(38), 1)];
  await fails(`select sum(x) from ${longs}`, /too large for bigint/);
  await fails(`select sum(x) from ${decimals}`, /too large for decimal\(38,0\)/);
  await run('set skep.strict=false');
  await check(longs, { 'sum(x)': '-9223372036854775807' });
  await check(decimals, { 'sum(x)': 'NULL' });
  await run('set skep.strict=true');
});

test('percentiles and imagined ranks', async () => {
  await check('runs', {
    'percentile(laps, array(0, 0.5, 0.75))': '[2.0,4.0,5.5]',
    'percentile_approx(laps, array(0.1, 0.5))': '[2.0,3.0]',
    'percentile_cont(0.25) within group (order by laps desc)': '5.5',
    'percentile_disc(0.75) within group (order by laps)': '10.0',
    'rank(5) within group (order by laps)': '4',
    'dense_rank(5) within group (order by laps nulls first)': '4',
    "percent_rank('red', 4) within group (order by team, laps)": '0.6',
    'cume_dist(2) within group (order by laps)': '0.3333333333333333',
    'histogram_numeric(laps, 2).y': '[3.0,1.0]',
  });
  for (const values of [
    [1, 2],
    [-7, 4, 4],
    ['9007199254740993', '9223372036854775807'],
    ['-9223372036854775807', 3],
  ]) {
    await check(column('bigint', ...values), { 'percentile(x, 0.5) = percentile(x, array(0.5))[0]': 'true' });
  }
  await fails('select percentile(laps, 50) from runs', /fractions from 0 to 1/);
  await fails('select percentile(fee, 0.5) from runs', /must be an integer/);
});

test('n-grams are counted within sentences', async () => {
  await check("(select array(array('to', 'be', 'or', 'not', 'to', 'be'), array('to', 'do')) as text) t", {
    'ngrams(text, 2, 1)': '[{"ngram":["to","be"],"estfrequency":2.0}]',
    "context_ngrams(text, array('to', null), 5).ngram": '[["be"],["do"]]',
  });
});

test('window functions', async () => {
  const lines = await run(`
    select id, rank() over (order by laps), ntile(2) over w, lag(laps, 1, -1) over w, last_value(laps, true) over w, avg(fee) over w, collect_set(team) over w
    from runs window w as (order by id) order by id`);
  assert.deepEqual(lines, [
    '1\t2\t1\t-1\t4\t0.010000\t["red"]',
    '2\t1\t1\t4\t2\t0.015000\t["red"]',
    '3\t5\t1\t2\t2\t0.015000\t["red","blue"]',
    '4\t2\t2\tNULL\t4\t-2.490000\t["red","blue"]',
    '5\t4\t2\t4\t10\t-1.117500\t["red","blue"]',
  ]);
  await fails('select lag(laps, -1) over (order by id) from runs', /must be at least 0/);
});

test('the size of a set over a window is found without a list for each row', async () => {
  const counted = (frame) => `select sum(n) from (
    select size(collect_set(if(pos % 7 = 0, null, pos % 1000)) over (partition by pos % 3 ${frame})) as n
    from (select posexplode(split(space(89999), ' '))) numbers) t`;
  assert.deepEqual(await run(`${counted('')}; ${counted('order by pos rows 1 preceding')}`), ['90000000', '154282']);
});

test('a set over a window holds its values as first seen, and is found without a list for each row', async () => {
  const numbers = (count) => `(select posexplode(split(space(${count - 1}), ' '))) numbers`;
  const x = 'if(pos % 7 = 0, null, (pos % 11) * (pos % 11) % 11)';
  const frames = ['', 'order by pos', 'order by pos desc rows between unbounded preceding and 1 preceding'];
  for (const [i, frame] of frames.entries()) {
    const over = `over (partition by pos % 3 ${frame})`;
    const expected = Array.from({ length: 40 }, (_, pos) => {
      const partition = Array.from({ length: 40 }, (_, at) => at).filter((at) => at % 3 === pos % 3);
      const seen = [partition, partition.filter((at) => at <= pos), partition.filter((at) => at > pos).reverse()][i];
      const listed = seen.filter((at) => at % 7 !== 0).map((at) => (at * at) % 11);
      return `${pos}\t${JSON.stringify([...new Set(listed)])}\t${JSON.stringify(listed)}`;
    });
    const both = `collect_set(${x}) ${over}, collect_list(${x}) ${over}`;
    assert.deepEqual(await run(`select pos, ${both} from ${numbers(40)} order by pos`), expected);
    const sets = `select collect_set(${x}) ${over} as s from ${numbers(90_000)}`;
    assert.deepEqual(await run(`select max(size(s)) from (${sets}) t`), ['6']);
  }
});

test('a percentile or a set over a whole partition is found once for all its rows', async () => {
  const numbers = `(select pos, if(pos % 3 = 0, null, pos % 3) as k from (select posexplode(split(space(89999), ' '))) p) n`;
  const whole = 'rows between unbounded preceding and unbounded following';
  const calls = `percentile(pos, 0.25) over (partition by k) as a, percentile_disc(pos, 1) over () as b,
    (collect_set(pos div 9000) over (partition by k order by pos desc ${whole}))[1] as c, count(*) over (partition by k) as d`;
  assert.deepEqual(
    await run(
      `select k, a, b, c, d, count(*) from (select k, ${calls} from ${numbers}) t group by k, a, b, c, d order by k`,
    ),
    [
      '1\t22500.25\t89999.0\t8\t30000\t30000',
      '2\t22501.25\t89999.0\t8\t30000\t30000',
      'NULL\t22499.25\t89999.0\t8\t30000\t30000',
    ],
  );
  const inner = 'select max(size(s)) from (select collect_set(b.team) over () as s from runs b where b.id <= a.id) t';
  assert.deepEqual(await run(`select (${inner}) from runs a where a.id in (1, 5) order by a.id`), ['1', '2']);
});
