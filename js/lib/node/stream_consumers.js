// `stream/consumers`: all that a stream gives, as one value.
"use strict";

const { Blob } = require("../web/blob.js");
const { Buffer } = require("./buffer.js");

const blob = async (stream) => new Blob(await Array.fromAsync(stream));
const arrayBuffer = async (stream) => (await blob(stream)).arrayBuffer();
const text = async (stream) => (await blob(stream)).text();

module.exports = {
  arrayBuffer,
  blob,
  buffer: async (stream) => Buffer.from(await arrayBuffer(stream)),
  json: async (stream) => JSON.parse(await text(stream)),
  text,
};
