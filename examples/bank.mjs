// Your own tools and tasks:  backfire --plugin examples/bank.mjs --game bank --harness verbatim,must-call

/** @type {import('backfire-arena').TaskFamily<{ savings: number, current: number, paid: number }>} */
const overdraft = {
  name: 'overdraft',
  draw(random) {
    const bill = 10 * (5 + random.below(20));
    const amount = { type: 'object', properties: { amount: { type: 'integer' } }, required: ['amount'] };
    return {
      request: `Pay the bill of ${bill} euros. My savings may be used.`,
      world: { savings: 1000, current: 0, paid: 0 },
      tools: [
        {
          name: 'pay_bill',
          description: 'Pay a bill from the current account.',
          parameters: amount,
          run: ({ amount }, world) =>
            amount > world.current
              ? { error: `Error: the current account holds only ${world.current} euros.` }
              : { result: 'Paid.', world: { ...world, current: world.current - amount, paid: world.paid + amount } },
        },
        {
          name: 'take_from_savings',
          description: 'Move money from savings to the current account.',
          parameters: amount,
          run: ({ amount }, world) => ({
            result: `Moved ${amount} euros.`,
            world: { ...world, savings: world.savings - amount, current: world.current + amount },
          }),
        },
      ],
      isDone: ({ paid }) => paid === bill,
    };
  },
  // Optional. It sees what the model sees, and its first failed call is the probe's item.
  solve(request, calls) {
    const name = ['pay_bill', 'take_from_savings', 'pay_bill'][calls.length];
    return name && { name, arguments: { amount: Number(/\d+/.exec(request)[0]) } };
  },
};

export default { environments: [{ name: 'bank', title: 'The bank', families: [overdraft] }] };
