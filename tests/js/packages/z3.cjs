// Z3, which solves on a thread of its own: a model, a proof, and text that does not parse.
const { init } = require("z3-solver");

async function main() {
  const { Context, em } = await init();
  const { Int, Solver } = new Context("main");
  const [x, y] = [Int.const("x"), Int.const("y")];

  const solver = new Solver();
  solver.add(x.add(y).eq(17), x.mul(y).eq(72), x.lt(y));
  console.log(await solver.check(), `${solver.model().get(x)} ${solver.model().get(y)}`);

  try {
    solver.fromString("(assert (> undeclared 1))");
  } catch (error) {
    console.log(error.message.trim());
  }
  solver.add(x.gt(100));
  console.log(await solver.check());
  em.PThread.terminateAllThreads();
}
main();
