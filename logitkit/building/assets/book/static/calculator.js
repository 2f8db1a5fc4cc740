// Reads a typed answer: a number, or arithmetic such as "exp(-2) / (1 + exp(-2))".
// What it cannot read, it refuses with a SyntaxError whose message is for the reader.
function calculate(typed) {
  const functions = new Map([["exp", Math.exp], ["log", Math.log], ["ln", Math.log], ["sqrt", Math.sqrt]]);
  const refuse = (why) => {
    throw new SyntaxError(why ?? "Type a number, or arithmetic with + - * / ^, brackets, exp, log and sqrt.");
  };
  if (typed.includes(",")) refuse("Use a point for decimals, as in 0.25, and no commas.");
  if (typed.includes("%")) refuse("Leave out the % sign. If the question asks for a probability, 25% is 0.25.");
  const text = typed.toLowerCase().replace(/[−–]/g, "-").replace(/[×·]/g, "*").replace(/÷/g, "/");
  const tokens = text.replace(/\*\*/g, "^").replace(/\b(np|math)\./g, "")
    .match(/(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|[a-z]\w*|\S/g) ?? [];
  const take = (token) => tokens[0] === token && tokens.shift();

  function sum() {
    for (let value = product(); ; ) {
      if (take("+")) value += product();
      else if (take("-")) value -= product();
      else return value;
    }
  }
  function product() {
    for (let value = power(); ; ) {
      if (take("*")) value *= power();
      else if (take("/")) value /= power();
      else return value;
    }
  }
  function power() {
    if (take("-")) return -power();
    if (take("+")) return power();
    const base = atom();
    return take("^") ? base ** power() : base;
  }
  function atom() {
    if (/^\.?\d/.test(tokens[0])) return Number(tokens.shift());
    const apply = functions.has(tokens[0]) ? functions.get(tokens.shift()) : Number;
    if (!take("(")) refuse();
    const inside = sum();
    if (!take(")")) refuse();
    return apply(inside);
  }

  const value = sum();
  if (tokens.length) refuse();
  if (!Number.isFinite(value)) {
    refuse("That gives no number. Look for a division by zero, or the logarithm of a number that is not positive.");
  }
  return value;
}
