// What scripts expect of V8's built-in objects, where QuickJS lacks it or must do it differently.
"use strict";

const native = require("../native.js");

function defineMethods(target, methods) {
  for (const [name, value] of Object.entries(methods)) {
    Object.defineProperty(target, name, { value, writable: true, configurable: true });
  }
}

defineMethods(Atomics, {
  wait: (array, index, value, timeout) =>
    require("./atomics.js").wait(array, index, value, timeout),
  notify: (array, index, count) => require("./atomics.js").notify(array, index, count),
});

defineMethods(Array, {
  async fromAsync(items, map = (item, _index) => item) {
    const isIterable = items[Symbol.asyncIterator] || items[Symbol.iterator];
    const array = [];
    for await (const item of isIterable ? items : Array.from(items)) {
      array.push(await map(item, array.length));
    }
    return array;
  },
});

// QuickJS 2025.09.13 gives a negative result for 64 bits or more, the very width that an i64 needs.
const { asIntN } = BigInt;
defineMethods(BigInt, {
  asUintN(bits, value) {
    const signed = asIntN(bits, value);
    return signed < 0n ? signed + (1n << BigInt(Math.trunc(bits))) : signed;
  },
});

// To end early, its helpers call the `return` of their source even where that has none.
for (const name of ["drop", "filter", "flatMap", "map", "take"]) {
  const helper = Iterator.prototype[name];
  defineMethods(Iterator.prototype, {
    /** @this {any} */
    [name](argument) {
      const closable = { next: this.next.bind(this), return: () => ({ done: true }) };
      return helper.call(this.return ? this : closable, argument);
    },
  });
}

defineMethods(Uint8Array, {
  fromBase64: (text, options) => require("./base64.js").fromBase64(text, options),
  fromHex: (text) => require("./base64.js").fromHex(text),
});
defineMethods(Uint8Array.prototype, {
  toBase64(options) {
    return require("./base64.js").toBase64(this, options);
  },
  /** @this {Uint8Array} */
  toHex() {
    return native.decode(this, "hex");
  },
});

defineMethods(String.prototype, {
  localeCompare(other, locales = undefined, options = undefined) {
    return require("../intl/collator.js").localeCompare(`${this}`, `${other}`, locales, options);
  },
});

for (const { prototype } of [Number, BigInt]) {
  defineMethods(prototype, {
    toLocaleString(locales = undefined, options = undefined) {
      return new (require("../intl/numbers.js").NumberFormat)(locales, options).format(
        this.valueOf(),
      );
    },
  });
}

for (const name of ["toLocaleString", "toLocaleDateString", "toLocaleTimeString"]) {
  defineMethods(Date.prototype, {
    [name](locales = undefined, options = undefined) {
      return require("../intl/dates.js").localTexts[name](this, locales, options);
    },
  });
}

// Emscripten takes the time zone's name from the brackets that V8 adds.
for (const name of ["toString", "toTimeString"]) {
  const withoutZone = Date.prototype[name];
  defineMethods(Date.prototype, {
    [name]() {
      return withoutZone.call(this) + require("../intl/dates.js").zoneInBrackets(this);
    },
  });
}

// Its own never finds a negative element.
defineMethods(Int8Array.prototype, { lastIndexOf: Array.prototype.lastIndexOf });

for (const name of ["dispose", "asyncDispose"]) {
  Object.defineProperty(Symbol, name, { value: Symbol.for(`nodejs.${name}`) });
}

// A memory's buffer is the memory itself, so only its growth may detach it.
for (const name of ["transfer", "transferToFixedLength"]) {
  const transfer = ArrayBuffer.prototype[name];
  defineMethods(ArrayBuffer.prototype, {
    [name](...args) {
      if (native.isMemoryBuffer(this)) {
        throw new TypeError("the buffer of a WebAssembly.Memory cannot be detached");
      }
      return transfer.apply(this, args);
    },
  });
}
