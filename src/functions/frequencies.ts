import { arrayType, DOUBLE, isText, STRING, structType } from '../types/type';
import type { Value } from '../types/value';
import { measureArg } from './aggregates';
import { constant, constantValue, countArg, type Parameter, signature, wrongArgument } from './arguments';
import type { AggregateContext, AggregateFunction } from './definition';
import { javaRandom } from './maths';

type Words = readonly (string | null)[];

/** Hive's seed for choosing among equally close pairs of bins. */
const HISTOGRAM_SEED = 31183n;

/** Ben-Haim and Tom-Tov's streaming histogram: each new value is a bin, and the two closest bins then merge. */
export function histogram(values: readonly number[], size: number): [centre: number, height: number][] {
  const [centres, heights]: number[][] = [[], []];
  const random = javaRandom(HISTOGRAM_SEED);
  for (const value of values) {
    let place = centres.length;
    while (place > 0 && !(centres[place - 1] <= value)) place--;
    if (place > 0 && centres[place - 1] === value) heights[place - 1]++;
    else {
      insert(centres, place, value);
      insert(heights, place, 1);
    }
    if (centres.length > size) mergeClosest(centres, heights, random);
  }
  return centres.map((centre, i) => [centre, heights[i]]);
}

// These take a fraction of the time of `splice`.
function insert(numbers: number[], place: number, value: number): void {
  for (let at = numbers.push(value) - 1; at > place; at--) numbers[at] = numbers[at - 1];
  numbers[place] = value;
}

function replacePair(numbers: number[], place: number, value: number): void {
  for (let at = place + 2; at < numbers.length; at++) numbers[at - 1] = numbers[at];
  numbers[place] = value;
  numbers.pop();
}

function mergeClosest(centres: number[], heights: number[], random: () => number): void {
  let left = 0;
  for (let index = 1, ties = 1; index < centres.length - 1; index++) {
    const gap = centres[index + 1] - centres[index];
    const least = centres[left + 1] - centres[left];
    if (gap < least) ties = 1;
    if (gap < least || (gap === least && random() <= 1 / ++ties)) left = index;
  }
  const height = heights[left] + heights[left + 1];
  const centre = centres[left] * (heights[left] / height) + (centres[left + 1] / height) * heights[left + 1];
  replacePair(centres, left, centre);
  replacePair(heights, left, height);
}

/** The commonest fillings of the NULL places of `context`, over every run of words that matches its other places. */
function commonest(sentences: readonly (Words | null)[], context: Words, limit: number): Value {
  const counts = new Map<string, { readonly words: Words; count: number }>();
  for (const sentence of sentences) {
    for (let start = 0; sentence && start + context.length <= sentence.length; start++) {
      if (context.some((word, i) => word !== null && word !== sentence[start + i])) continue;
      const words = sentence.slice(start, start + context.length).filter((_, i) => context[i] === null);
      const key = words.join('\0');
      const entry = counts.get(key) ?? { words, count: 0 };
      entry.count++;
      counts.set(key, entry);
    }
  }
  if (counts.size === 0) return null;
  // Hive keeps the alphabetically last of those tied at the limit, then lists ties alphabetically.
  return [...counts]
    .sort(([a, x], [b, y]) => y.count - x.count || (a < b ? 1 : -1))
    .slice(0, limit)
    .reverse()
    .sort(([, x], [, y]) => y.count - x.count)
    .map(([, { words, count }]) => [words, count]);
}

const SENTENCES = arrayType(arrayType(STRING));
const NGRAMS = arrayType(
  structType([
    { name: 'ngram', type: arrayType(STRING) },
    { name: 'estfrequency', type: DOUBLE },
  ]),
);
const BINS = arrayType(structType(['x', 'y'].map((name) => ({ name, type: DOUBLE }))));

const sentencesArg: Parameter = (site, index) => {
  const arg = site.args[index];
  const element = arg.type.kind === 'array' ? arg.type.element : undefined;
  if (element && isText(element)) return site.cast(site.call('array', arg), SENTENCES);
  if (element?.kind === 'array' && isText(element.element)) return site.cast(arg, SENTENCES);
  throw wrongArgument(site, index, 'an array of words, or an array of such arrays');
};

const contextArg: Parameter = (site, index) => {
  const { type, value } = constant()(site, index);
  if (type.kind === 'array' && isText(type.element) && (value as Words | null)?.includes(null)) return site.args[index];
  throw wrongArgument(site, index, 'an array of words, with NULL in each place to be filled');
};

function ngramsSql(sentences: string, words: Words, context: AggregateContext): string {
  const limit = constantValue(context.args[2]) as number;
  const all = { sql: `flatten(${context.aggregate('list', [sentences])})`, type: SENTENCES };
  return context.callback((found: readonly (Words | null)[]) => commonest(found, words, limit), [all], NGRAMS);
}

export const FREQUENCIES: readonly AggregateFunction[] = [
  {
    kind: 'aggregate',
    names: ['histogram_numeric'],
    help: 'histogram_numeric(x, bins) - A histogram with uneven bins, as an array of their centres x and heights y.',
    listsRows: true,
    resolve: signature([measureArg, countArg(2)], BINS),
    duckdb([x], context) {
      const size = constantValue(context.args[1]) as number;
      const all = { sql: context.aggregate('list', [x], { filter: `${x} IS NOT NULL` }), type: arrayType(DOUBLE) };
      return context.callback((values: readonly number[]) => histogram(values, size), [all], BINS);
    },
  },
  {
    kind: 'aggregate',
    names: ['ngrams'],
    help: 'ngrams(sentences, n, k[, precision]) - The k commonest runs of n words, with their counts.',
    listsRows: true,
    resolve: signature([sentencesArg, countArg(1), countArg(1)], NGRAMS, { optional: [countArg(1)] }),
    duckdb: ([sentences], context) =>
      ngramsSql(sentences, new Array(constantValue(context.args[1]) as number).fill(null), context),
  },
  {
    kind: 'aggregate',
    names: ['context_ngrams'],
    help: 'context_ngrams(sentences, context, k[, precision]) - The k commonest words in the NULL places of context.',
    listsRows: true,
    resolve: signature([sentencesArg, contextArg, countArg(1)], NGRAMS, { optional: [countArg(1)] }),
    duckdb: ([sentences], context) => ngramsSql(sentences, constantValue(context.args[1]) as Words, context),
  },
];
