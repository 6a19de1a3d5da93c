// Emscripten's library has a few loops over each byte, character or descriptor. V8 compiles them,
// and QuickJS would spend most of a run in them. So when a script that uses WebAssembly is compiled,
// each is replaced by a call of a function here, which gives the same result. Its usual cases are
// done in C++ (js/system/idiom_methods.cpp).
//
// js/rewrite/rules.h explains shapes. In a replacement, # stands for the idiom's `run`.
"use strict";

const native = require("../native.js");
const { rangeChecks } = require("./range_checks.js");
const { utf8Loops } = require("./utf8_loops.js");

/** The lowest descriptor that is not open. */
const firstUnused = {
  rules: {
    "for (var $i = 0; $i <= @last; $i++) ?{ if (!@list[$i]) ?{ return $i; } } throw":
      "for (var $i = #(@list, @last); $i >= 0;) return $i; throw",
  },
  run: native.firstUnused((list, last) => {
    for (let index = 0; index <= last; index++) {
      if (!list[index]) {
        return index;
      }
    }
    return -1;
  }),
};

const hashAtOnce = "; $i < $name.length; $i = $name.length) $hash = #($name, $i, $hash);";
const hashOfName = {
  rules: {
    "; $i < $name.length; $i++) ?{ $hash = ($hash << 5) - $hash + $name.charCodeAt($i) | 0; }":
      hashAtOnce,
    "; $i < $name.length; $i++) ?{ $hash = (($hash << 5) - $hash + $name.charCodeAt($i)) | 0; }":
      hashAtOnce,
  },
  run: native.hashOfName((name, start, hash) => {
    for (let index = start; index < name.length; index++) {
      hash = ((hash << 5) - hash + name.charCodeAt(index)) | 0;
    }
    return hash;
  }),
};

const splitPath = '$path.split("/").filter(?($name) => !!$name)';
const namesInPath = {
  rules: { [splitPath]: "#($path)", '$path.split("/").filter(($name => !!$name))': "#($path)" },
  run: native.namesInPath((path) => path.split("/").filter((name) => !!name)),
};

// The shortcuts of the next two count on what the names say: that to normalize a path with neither
// "." nor ".." in it only drops the slashes that are doubled.

const normalPath = {
  rules: {
    [`$paths.normalizeArray(${splitPath}, !$isAbsolute).join("/")`]:
      "#($paths, $path, !$isAbsolute)",
  },
  run: native.normalPath((paths, path, isRelative) =>
    paths.normalizeArray(namesInPath.run(path), isRelative).join("/"),
  ),
};

const joinedPath = {
  rules: {
    'join2: ($folder, $name) => $paths.normalize($folder + "/" + $name)':
      "join2: ($folder, $name) => #($paths, $folder, $name)",
  },
  run: native.joinedPath((paths, folder, name) => paths.normalize(folder + "/" + name)),
};

/** Of a C string. */
const endOfString = {
  rules: {
    "while ($bytes[$i] && !($i >= $end)) ++$i;": "$i = #($bytes, $i, $end);",
    "; $bytes[$i] && !($i >= $end);) ++$i;": "; $i = #($bytes, $i, $end), 0;);",
  },
  run: native.endOfString((bytes, index, end) => {
    while (bytes[index] && !(index >= end)) {
      ++index;
    }
    return index;
  }),
};

/** The module of a build with -sSINGLE_FILE, which has a character for each byte. */
const decodeAtOnce = "; $i < $end; $i = $end) $unit = #($text, $bytes, $i, $end);";
const bytesOfText = {
  rules: {
    "; $i < $end; ++$i) { $unit = $text.charCodeAt($i); $bytes[$i] = ~$unit >> 8 & $unit; }":
      decodeAtOnce,
    "; $i < $end; ++$i) $unit = $text.charCodeAt($i), $bytes[$i] = ~$unit >> 8 & $unit;":
      decodeAtOnce,
  },
  run: native.bytesOfText((text, bytes, start, end) => {
    let unit;
    for (let index = start; index < end; ++index) {
      unit = text.charCodeAt(index);
      bytes[index] = (~unit >> 8) & unit;
    }
    return unit;
  }),
};

const idioms = [
  firstUnused,
  hashOfName,
  namesInPath,
  normalPath,
  joinedPath,
  endOfString,
  bytesOfText,
  ...rangeChecks,
  ...utf8Loops,
];

module.exports = {
  /** The global `ξ`. A replacement must be short, and no minifier would choose that name. */
  functions: Object.freeze(idioms.map(({ run }) => run)),
  rules: idioms.flatMap(({ rules }, index) =>
    Object.entries(rules).map(([shape, text]) => [shape, text.replace("#", `ξ[${index}]`)]),
  ),
};
