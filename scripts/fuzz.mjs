// Feeds damaged files to a format's reader. Each must give rows or a SkepError, soon and in little memory.
// usage: node scripts/fuzz.mjs FORMAT SECONDS [FIRST_SEED]     FORMAT is a name for STORED AS, such as orc or avro
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { isMainThread, Worker, workerData } from 'node:worker_threads';
import { openWarehouse } from 'skep';
import { seededRandom } from '../test/random.mjs';
import { loadInternals } from './internals.mjs';

const MAX_RESIDENT_MB = 1024;
const MAX_HEAP_MB = 512;
const MAX_STALL_MS = 10_000;

const COLUMNS =
  'struct<a:boolean,b:tinyint,c:smallint,d:int,e:bigint,f:float,g:double,h:decimal(16,2),i:decimal(38,6),j:date,' +
  'k:timestamp,l:string,m:varchar(6),n:char(4),o:binary,p:array<array<int>>,q:map<string,struct<x:bigint,y:string>>,' +
  'r:uniontype<int,string>>';

const hadoopCodec = (name) => ({ codec: `org.apache.hadoop.io.compress.${name}Codec` });
const COMPRESSED = [
  ...['Default', 'Gzip', 'Snappy', 'Lz4', 'BZip2', 'ZStandard'].map(hadoopCodec),
  { codec: 'com.hadoop.compression.lzo.LzopCodec' },
];
const BLOCKS = { 'mapreduce.output.fileoutputformat.compress.type': 'BLOCK' };
const often = (variant) => Array.from({ length: 4 }, () => variant);
const serde = (name) => ({ serde: `org.apache.hadoop.hive.serde2.${name}` });

/** Ways to write a format. Damage reaches furthest into uncompressed files, so those come up most. */
const VARIANTS = {
  textfile: [...often({}), { properties: { 'escape.delim': '\\' } }, ...COMPRESSED],
  jsonfile: [{ width: 17 }, { ...serde('OpenCSVSerde'), width: 15 }],
  sequencefile: [
    {},
    ...often(serde('lazybinary.LazyBinarySerDe')),
    hadoopCodec('Snappy'),
    ...COMPRESSED.map((variant) => ({ ...variant, settings: BLOCKS })),
  ],
  rcfile: [...often({}), ...often({}), serde('columnar.ColumnarSerDe'), ...COMPRESSED],
  avro: [
    ...often({}),
    ...often({}),
    ...['deflate', 'snappy', 'bzip2', 'zstandard'].map((name) => ({
      ...hadoopCodec('Default'),
      settings: { 'avro.output.codec': name },
    })),
  ],
  orc: ['NONE', 'NONE', 'NONE', 'NONE', 'ZLIB', 'SNAPPY', 'LZO', 'LZ4', 'ZSTD'].map((codec, i) => ({
    properties: {
      'orc.compress': codec,
      'orc.write.format': i === 0 ? '0.11' : '0.12',
      'orc.row.index.stride': '1000',
      'orc.bloom.filter.columns': i % 2 ? 'd' : '',
    },
  })),
};

function randomValue(type, random, row) {
  const below = (limit) => Math.floor(random() * limit);
  const integer = (bits) => (row % 300 < 100 ? row % 100 : below(2 ** (1 + below(bits))) - 1);
  const child = (childType) => randomValue(childType, random, row);
  if (below(8) === 0) return null;
  switch (type.kind) {
    case 'boolean':
      return random() < 0.5;
    case 'tinyint':
    case 'smallint':
    case 'int':
    case 'date':
      return integer({ tinyint: 7, smallint: 15, int: 31, date: 16 }[type.kind]);
    case 'float':
    case 'double':
      return below(1000) / 8;
    case 'bigint':
    case 'decimal':
    case 'timestamp':
      return BigInt(integer(50)) ** (type.precision > 18 ? 2n : 1n);
    case 'binary':
      return Buffer.from(String(integer(40)));
    case 'array':
      return Array.from({ length: below(3) }, () => child(type.element));
    case 'map':
      return Array.from({ length: below(3) }, (_, i) => [`k${i}`, child(type.value)]);
    case 'struct':
      return type.fields.map((field) => child(field.type));
    case 'uniontype':
      return [row % 2, randomValue(type.members[row % 2], random, row) ?? (row % 2 ? '' : 0)];
    default:
      return `é${integer(type.length ? 4 : 30)}`;
  }
}

function sampleFile(skep, { writer }, request, rowCount, random) {
  const blocks = [rowCount, 3].map((count) => {
    const columns = request.schema.columns.map(({ type }) =>
      skep.columnOf(
        Array.from({ length: count }, (_, row) => randomValue(type, random, row)),
        type,
      ),
    );
    return writer.encode([{ rowCount: count, columns }], request);
  });
  const footer = writer.footer(
    blocks.map(({ summary }) => summary),
    request,
  );
  return Buffer.concat([writer.header(request), ...blocks.flatMap(({ parts }) => parts), footer]);
}

function damaged(original, random) {
  const below = (limit) => Math.floor(random() * limit);
  let bytes = Buffer.from(original);
  for (let left = 1 + below(3); left > 0 && bytes.length > 0; left--) {
    // Formats keep their metadata at one end or the other.
    const near = below(Math.min(bytes.length, 1500));
    const at = [near, bytes.length - 1 - near, below(bytes.length), below(bytes.length)][below(4)];
    const end = Math.min(bytes.length, at + 1 + below(12));
    const choice = below(20);
    if (choice === 0) bytes = bytes.subarray(0, at);
    else if (choice === 1) bytes = Buffer.concat([bytes.subarray(0, at), bytes.subarray(end)]);
    else if (choice < 4) original.copy(bytes.subarray(at, end), 0, below(original.length));
    else if (choice < 8) bytes.fill([0, 0x7f, 0x80, 0xff][below(4)], at, end);
    else if (choice < 14) bytes[at] ^= 1 << below(8);
    else bytes[at] = below(256);
  }
  return bytes;
}

/** The engine copies from these places without checking them. */
function assertInBounds(column, from, to) {
  const holds = (array, length) => {
    if (!(length >= 0 && length <= array.length))
      throw new Error(`a ${column.layout} column points outside its arrays`);
  };
  if (column.nulls) holds(column.nulls, to);
  if (column.layout === 'number') holds(column.values, to);
  if (column.layout === 'words') holds(column.words, to * column.width);
  if (column.layout === 'time') holds(column.seconds, to);
  for (let row = from; row < to && column.layout === 'bytes'; row++) {
    if (column.lengths[row] === 0) continue;
    for (const place of [column.starts[row], column.lengths[row], column.starts[row] + column.lengths[row]])
      holds(column.data, place);
  }
  const range = column.layout === 'list' ? [column.offsets[from], column.offsets[to]] : [from, to];
  for (const child of column.children ?? []) assertInBounds(child, ...range);
}

/** Files of a format that Skep reads by itself, each with a function that reads a damaged copy. */
async function ownSamples(name) {
  const skep = loadInternals('formats/registry', 'formats/source', 'columns/values', 'syntax/parse');
  const samples = [];
  for (const [i, { properties = {}, settings = {}, codec, width, ...classes }] of VARIANTS[name].entries()) {
    const storage = { ...skep.storedAs(name), ...classes };
    const format = await skep.loadFormat(storage);
    const columns = skep.parseType(COLUMNS).fields.slice(0, width);
    const schema = { storage, columns, properties, settings, timeZone: 'UTC', strict: true };
    const request = { schema, codec, marker: new Uint8Array(16).fill(0xa5) };
    const fileName = `sample${format.writer.suffix(request)}`;
    const read = (bytes, random) => {
      const file = skep.memorySource(bytes, fileName);
      const filter = { test: random() < 0.5 ? '=' : '>', column: 3, value: Math.floor(random() * 1e6) };
      const reading = { schema, wanted: [...columns.keys()], filters: random() < 0.4 ? [filter] : [] };
      for (const split of format.split(file, reading))
        for (const batch of format.read(file, split, reading, () => {}))
          for (const column of batch.columns) assertInBounds(column, 0, batch.rowCount);
    };
    for (const rows of [20, 2200])
      samples.push({ read, fileName, bytes: sampleFile(skep, format, request, rows, seededRandom(i)) });
  }
  return samples;
}

/** Skep reads a Parquet file's footer and DuckDB its pages, so these go through a query. */
async function parquetSamples(folder) {
  const connection = await (await openWarehouse(join(folder, 'home'))).connect();
  const fileName = '000000_0';
  const samples = [];
  for (const codec of ['UNCOMPRESSED', 'SNAPPY']) {
    await connection.execute(`create table of_${codec} stored as parquet location '${pathToFileURL(join(folder, codec))}'
      tblproperties ('parquet.compression' = '${codec}') as select pos, pos * 1.25 as price, string(pos) as name,
      date_add('1500-01-01', pos) as day, timestamp('2024-03-01 00:00:00.123456789') as moment,
      map('k', array(named_struct('x', pos))) as nest from (select posexplode(split(space(40), ''))) t`);
    const path = join(folder, codec, fileName);
    const read = async (bytes) => {
      writeFileSync(path, bytes);
      for await (const _ of (await connection.execute(`select * from of_${codec}`)).lines());
    };
    samples.push({ read, fileName, bytes: readFileSync(path) });
  }
  return samples;
}

async function fuzz({ name, seconds, seed, folder }) {
  const samples = await (name === 'parquet' ? parquetSamples(folder) : ownSamples(name));
  const outcomes = { read: 0, refused: 0 };
  for (const deadline = Date.now() + 1000 * seconds; Date.now() < deadline; ) {
    const random = seededRandom(Atomics.add(seed, 0, 1));
    const { read, fileName, bytes } = samples[Math.floor(random() * samples.length)];
    try {
      await read(damaged(bytes, random), random);
      outcomes.read++;
    } catch (error) {
      if (error.name !== 'SkepError' || error.code === 'internal' || !error.message.includes(fileName)) throw error;
      outcomes.refused++;
    }
    // Native codecs' buffers are freed only between turns of the event loop, which the engine's threads also take.
    await setImmediate();
  }
  console.log(`${name}: ${outcomes.read} damaged files read, ${outcomes.refused} refused, none failed`);
}

function supervise(name, seconds, firstSeed = '0') {
  if (!name || !(Number(seconds) > 0)) throw new Error('usage: node scripts/fuzz.mjs FORMAT SECONDS [FIRST_SEED]');
  const seed = new Int32Array(new SharedArrayBuffer(4)).fill(Number(firstSeed));
  const fail = (cause) => {
    console.error(`${name} failed at seed ${Atomics.load(seed, 0) - 1}:`, cause);
    process.exit(1);
  };
  const folder = mkdtempSync(join(tmpdir(), 'skep-fuzz-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  new Worker(new URL(import.meta.url), {
    workerData: { name, seconds: Number(seconds), seed, folder },
    resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB },
  }).on('error', fail);
  // In processor time, so that a busy machine is not taken for a hang.
  const now = () => process.cpuUsage().user / 1000;
  let progress = { seed: seed[0], time: now() };
  setInterval(() => {
    if (Atomics.load(seed, 0) !== progress.seed) progress = { seed: Atomics.load(seed, 0), time: now() };
    if (now() - progress.time > MAX_STALL_MS) fail('it hangs');
    if (process.memoryUsage.rss() > MAX_RESIDENT_MB * 2 ** 20) fail(`it took over ${MAX_RESIDENT_MB} MB`);
  }, 50).unref();
}

if (isMainThread) supervise(...process.argv.slice(2));
else await fuzz(workerData);
