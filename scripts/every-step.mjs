// Stops each kind of commit at each request that changes Postgres or the store, by killing its process and by cutting
// it off from Postgres. Another machine must then find the old state or the new.
// Usage: node scripts/every-step.mjs postgres,s3|postgres,hdfs [PATTERN, such as 'LOAD.*killed'] [STRIDE]
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { openWarehouse } from 'skep';
import { argumentsOf, COMMITS, setUp } from '../test/faults/commits.mjs';
import { collect, ROOT, sqlOn } from '../test/support.mjs';
import { askPostgres, newSite, withBacking } from './sites.mjs';

const SKEP = join(ROOT, 'dist/skep.cjs');
const CHANGES = /^(PUT|POST|DELETE) \/|COMMIT|(INTO|DELETE FROM) journal/;

/** Leaves out the times that an export records. */
const digest = (lines) =>
  createHash('sha1')
    .update(lines.join('\n').replace(/\d{10}/g, ''))
    .digest('hex');

/** Prints the catalog and the files, after asserting that nothing is amiss. */
async function printState() {
  const warehouse = await openWarehouse();
  const { run, connection } = sqlOn(await warehouse.connect());
  assert.deepEqual(await collect((await connection.fsck()).lines()), []);
  for (const database of await run('show databases')) {
    for (const table of await run(`show tables in ${database}`)) {
      console.log(database, table, await run(`show partitions ${database}.${table}`).catch(() => []));
    }
  }
  for (const line of await run('dfs -ls -R /')) {
    const path = line.split(' ').at(-1);
    if (!path.includes('/.skep')) console.log(path, line.startsWith('-') ? digest(await run(`dfs -cat ${path}`)) : '');
  }
  await warehouse.close();
}

/** Relays connections to a server, and asks `admits` about each request that changes something. */
async function relay(address, admits) {
  const url = new URL(address);
  const { hostname, port } = url;
  const sockets = new Set();
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ port, host: hostname, noDelay: true });
    for (const [one, other] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(one);
      one.on('error', () => other.destroy()).on('close', () => sockets.delete(one) && other.end());
    }
    far.pipe(near);
    near.on('data', (bytes) => (!CHANGES.test(bytes.toString('latin1')) || admits()) && far.write(bytes));
  });
  await once(server.listen(0, hostname).unref(), 'listening');
  url.port = server.address().port;
  const cut = () => {
    for (const socket of sockets) socket.destroy();
  };
  return { address: url.href.replace(/\/$/, ''), cut };
}

async function main(backing, pattern = '', stride = '1') {
  let admits = () => true;
  const env = { ...process.env };
  const relays = {};
  for (const name of ['POSTGRES_URL', 'AWS_ENDPOINT_URL', 'WEBHDFS_URL'].filter((name) => env[name])) {
    relays[name] = await relay(env[name], () => admits(name));
    env[name] = relays[name].address;
  }
  const start = (site, args) => {
    const options = { env: { ...env, ...site.env, SKEP_HOME: site.home() } };
    return promisify(execFile)(process.execPath, args, options);
  };
  const stateOf = async (site) => {
    const state = (await start(site, [fileURLToPath(import.meta.url), '--state'])).stdout;
    assert.deepEqual(await askPostgres(`SELECT folder FROM ${site.name}.staging`), []);
    assert.equal(await site.hasJournal(), false);
    return state.replaceAll(site.name, '');
  };
  const prepared = async () => {
    const site = newSite(backing, env);
    const write = (name, text) => writeFileSync(join(site.folder, name), text) ?? join(site.folder, name);
    await start(site, [SKEP, '-S', '-e', setUp(write)]);
    return site;
  };

  /** Runs a commit with a fault at one step, and says whether it got that far. */
  const faulted = async (site, commit, fault, step) => {
    let left = step;
    const running = start(site, [SKEP, ...argumentsOf(commit)]);
    admits = (server) => {
      if (--left === 0 && fault === 'killed') running.child.kill('SIGKILL');
      // A session that begins later is cut too, or its request would wait for Skep's timeout.
      else if (left <= 0) relays.POSTGRES_URL.cut();
      return left > 0 || (fault === 'cut off' && server !== 'POSTGRES_URL');
    };
    const error = await running.then(
      () => undefined,
      (failure) => failure,
    );
    admits = () => true;
    if (left > 0) assert.ifError(error);
    else if (error && fault === 'cut off') assert.match(error.stderr, /Lost the catalog at postgres:/);
    return { reached: left <= 0, succeeded: !error };
  };

  for (const [name, commit] of Object.entries(COMMITS)) {
    for (const fault of ['killed', 'cut off'].filter((fault) => new RegExp(pattern).test(`${name}, ${fault}`))) {
      let site = await prepared();
      let before = await stateOf(site);
      const changed = [];
      let [step, old] = [1, 0];
      for (; ; step += Number(stride)) {
        const { reached, succeeded } = await faulted(site, commit, fault, step);
        const state = await stateOf(site);
        if (state === before) {
          assert.ok(!succeeded, `${name}, ${fault} at step ${step}, succeeded and changed nothing`);
          old++;
          continue;
        }
        changed.push([step, state]);
        site.remove();
        if (!reached) break;
        site = await prepared();
        before = await stateOf(site);
      }
      for (const [at, state] of changed)
        assert.deepEqual(
          { name, fault, at, state: state.split('\n') },
          { name, fault, at, state: changed.at(-1)[1].split('\n') },
        );
      assert.ok(old > 0);
      console.log(`${name}, ${fault}: the old state ${old} times, the new ${changed.length}`);
    }
  }
}

const [first = 'postgres,s3', ...rest] = process.argv.slice(2);
await (first === '--state' ? printState() : withBacking(first, () => main(first, ...rest)));
