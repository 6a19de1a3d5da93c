// Properties whose values are made at their first use, so that a script pays only for those.
"use strict";

/**
 * @param {object} target
 * @param {Record<string, () => unknown>} makers
 */
function defineLazily(target, makers, enumerable = true) {
  for (const [name, make] of Object.entries(makers)) {
    const settle = (owner, value) => {
      Reflect.defineProperty(owner, name, {
        value,
        writable: true,
        configurable: true,
        enumerable,
      });
      return value;
    };
    Object.defineProperty(target, name, {
      configurable: true,
      enumerable,
      get: () => settle(target, make()),
      set(value) {
        settle(this ?? target, value);
      },
    });
  }
}

module.exports = { defineLazily };
