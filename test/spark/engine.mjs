import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { after, test } from 'node:test';
import { createServer } from 'node:tls';
import { sparkBox } from './support.mjs';

// A zone that is not Spark's, in which one of the clocks below does not exist.
process.env.TZ = 'America/New_York';

const REMOTE = process.env.SPARK_REMOTE;
const WAREHOUSE = '/user/hive/warehouse';

const box = await sparkBox({ after });
await box.embedded.run(`
  create table sale (id int, item string, price decimal(8,2), tags array<string>, sold timestamp)
    partitioned by (region string);
  insert into sale values
    (1, 'tea', 3.50, array('hot', 'leaf'), '2024-03-10 02:30:00', '北'),
    (2, 'it\\'s \\\\ \${x}', null, null, null, 'a/b=c'),
    (3, '', -0.25, array(''), '1969-12-31 23:59:58.5', '北'),
    (4, 'jam', 12, array('sweet', null), '2024-01-01 00:00:00', '[x]*')`);

test('a query gives the rows of the embedded engine, in file order', async () => {
  await box.alike('select * from sale');
  await box.alike(`select region, count(*), avg(price), collect_list(id), sum(hash(item)), max(murmur_hash(item, id))
    from sale s where exists (select 1 from sale o where o.id >= s.id) group by region order by region`);
});

test('a set over a long partition is found without a list for each row', async () => {
  await box.embedded.run(`create table visit as
    select pos % 2 as k, pos % 11 as page, md5(string(pos)) as id from (select posexplode(split(space(99999), ' '))) n`);
  await box.alike(
    'select sum(sort_array(s)[10]) from (select collect_set(page) over (partition by k) as s from visit) t',
  );
});

test('text buckets are the same files as the embedded engine writes', async () => {
  const write = (name) => `
    create table ${name} (id int, item string, price decimal(8,2), tags array<string>, sold timestamp)
      partitioned by (region string) clustered by (item) sorted by (id desc) into 3 buckets;
    insert into ${name} select * from sale`;
  await box.run(write('by_spark'));
  await box.embedded.run(write('by_embedded'));
  const contents = (name) =>
    box
      .files(`${WAREHOUSE}/${name}`)
      .map((file) => [file, readFileSync(box.real(`${WAREHOUSE}/${name}/${file}`), 'utf8')]);
  assert.ok(contents('by_embedded').length >= 3);
  assert.deepEqual(contents('by_spark'), contents('by_embedded'));
});

for (const format of ['orc', 'parquet']) {
  test(`the engine can change between the write and the read of ${format}`, async () => {
    const lines = await box.run(`
      create table in_${format} stored as ${format} as select * from sale;
      set skep.engine=duckdb;
      insert into in_${format} select * from in_${format};
      set skep.engine=spark;
      select * from in_${format}`);
    const rows = await box.embedded.run('select * from sale');
    assert.deepEqual(lines, [...rows, ...rows]);
    assert.deepEqual(box.files(`${WAREHOUSE}/in_${format}`), ['000000_0', '000000_0_copy_1']);
  });

  test(`digits of ${format} that are finer than a microsecond are never dropped unasked`, async () => {
    const [fine, whole] = ['000000100', '000001'].map((digits) => `timestamp '2024-01-01 23:59:59.${digits}'`);
    const table = `fine_${format}`;
    await box.embedded.run(`create table ${table} stored as ${format} as
      select ${whole} whole, ${fine} plain, map('k', array(named_struct('n', 1, 'at', ${fine}))) nested`);
    await box.alike(`select whole from ${table}`);
    for (const column of ['plain', 'nested'])
      await box.fails(`select ${column} from ${table}`, new RegExp(`column ${column} of .*000000_0 has more digits`));
    const asked = await box.run(`
      set skep.spark.drop.nanoseconds=true; select plain from ${table}; set skep.spark.drop.nanoseconds=false`);
    assert.deepEqual(asked, ['2024-01-01 23:59:59']);
  });
}

test('the safe defaults hold, and a failed write leaves nothing', async () => {
  const overflow = await box.fails('select id + 2147483647 from sale', /id \+ 2147483647 is too large for int/);
  assert.equal(overflow.position.column, 8);
  await box.run("create table lines (s string) row format delimited fields terminated by ','");
  await box.fails("insert into lines select concat(item, ',') from sale", /column s holds the table's delimiter/);
  assert.deepEqual(box.files(`${WAREHOUSE}/lines`), []);

  box.write('numbers/a.txt', '\ufeff1\n\n \nx\n3\n');
  await box.run(`create external table numbers (n int) location 'file://${box.folder}/numbers'`);
  const warnings = [];
  await box.connection.runScript('select sum(n) from numbers', { onWarning: (message) => warnings.push(message) });
  assert.match(warnings.join(), /^1 field could not be read.*a\.txt: column n holds 'x'/);
  assert.deepEqual(await box.run('select n from numbers'), ['1', 'NULL', '3']);
});

test('what Spark cannot run as Hive does is refused at its place', async () => {
  const error = await box.fails('insert into lines select date_format(sold, item) from sale', /cannot run on Spark/);
  assert.deepEqual([error.code, error.position.column], ['unsupported', 26]);
});

test('a long statement reports progress, and stops when it is cancelled', async () => {
  const stop = new AbortController();
  await box.embedded.run("create table many as select posexplode(split(space(100000), ' ')) as (n, blank)");
  const endless = 'insert into lines select max(md5(concat(a.n, b.n))) from many a, many b';
  await assert.rejects(box.connection.execute(endless, { signal: stop.signal, onProgress: () => stop.abort() }), {
    code: 'cancelled',
  });
  assert.deepEqual(await box.run('select count(*) from lines'), ['0']);
});

test('a wrong token is refused, and not shown', { skip: !REMOTE.includes('token=') }, async (t) => {
  const other = await sparkBox(t, { 'skep.spark.remote': REMOTE.replace(/token=\w+/, 'token=hunter2') });
  const error = await other.fails('select 1', /refused the connection/);
  assert.doesNotMatch(error.message, /hunter2/);
});

test('TLS reaches Spark only with a certificate that is trusted', async (t) => {
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(box.folder, name));
  const request = 'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=localhost -addext subjectAltName=DNS:localhost';
  execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' });
  const [, host, port, parameters] = /^sc:\/\/(.*?):(\d+)\/?(.*)$/.exec(REMOTE);
  const proxy = createServer({ key: readFileSync(key), cert: readFileSync(cert), ALPNProtocols: ['h2'] }, (socket) => {
    const spark = connect(Number(port), host);
    for (const [from, to] of [
      [socket, spark],
      [spark, socket],
    ])
      from.on('error', () => to.destroy()).pipe(to);
  });
  t.after(() => proxy.close());
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const remote = `sc://localhost:${proxy.address().port}/${parameters};use_ssl=true`;
  const select = (env) => {
    const child = box.start('hive', ['-S', '-e', 'select 7'], {
      env: { SKEP_ENGINE: 'spark', SKEP_SPARK_REMOTE: remote, ...env },
    });
    return Promise.all([text(child.stdout), text(child.stderr)]);
  };
  assert.match((await select({}))[1], /Cannot reach Spark at localhost/);
  assert.deepEqual(await select({ GRPC_DEFAULT_SSL_ROOTS_FILE_PATH: cert }), ['7\n', '']);
});
