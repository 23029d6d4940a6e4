// Prints the seconds of one `resolve` and of one `structuredClone` of its data, by round.

const assert = require("node:assert");

const [, , folder, bundle, rounds, clockName] = process.argv;
const CLOCKS = {
  wall: () => performance.now() / 1e3,
  cpu: () => (process.cpuUsage().user + process.cpuUsage().system) / 1e6,
};

async function secondsOf(work, calls) {
  const start = CLOCKS[clockName]();
  await work();
  return (CLOCKS[clockName]() - start) / calls;
}

async function main() {
  const profiles = await require(folder).load(bundle);
  const slugs = profiles.available().map(({ slug }) => slug);
  const callers = Array.from({ length: 5000 }, (_, index) => slugs[index % slugs.length]);
  const values = new Map();
  for (const slug of slugs) values.set(slug, (await profiles.resolve(slug)).data);
  let last;
  const contenders = [
    async () => {
      for (const slug of callers) last = (await profiles.resolve(slug)).data;
    },
    () => {
      for (const slug of callers) last = structuredClone(values.get(slug));
    },
  ];
  const seconds = [[], []];
  for (let round = 0; round <= rounds; round++) {
    for (const index of round % 2 ? [1, 0] : [0, 1]) {
      seconds[index].push(await secondsOf(contenders[index], callers.length));
      assert.deepStrictEqual(last, values.get(callers.at(-1)));
    }
  }
  // The first round warms the compiler up.
  console.log(JSON.stringify(seconds.map((each) => each.slice(1))));
}

main();
