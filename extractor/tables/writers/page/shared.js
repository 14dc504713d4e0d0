"use strict";
const $ = (selector) => document.querySelector(selector);
const data = JSON.parse($("#data").textContent);
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

// Children that are strings become text nodes, so no text is ever read as HTML.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function evidenceKind(field) {
  const kinds = ["benchmark", "baseline", "figure", "method", "task", "metric", "setting"];
  return kinds.find((kind) => field.includes(kind)) ?? field.split(".").pop().replaceAll("_", " ");
}

function highlighted(text, field) {
  const kind = evidenceKind(field);
  return element("mark", { className: kind, title: kind }, text);
}

function legendOf(pieces) {
  const kinds = new Set(pieces.filter(Array.isArray).map((piece) => evidenceKind(piece[1])));
  return element("div", { className: "legend" }, ...[...kinds].map((kind) => highlighted(kind, kind)));
}

const marked = (pieces) => pieces.map((piece) => (typeof piece === "string" ? piece : highlighted(...piece)));
