// It hides the rows that do not match, and draws those of the others that do.
const STEP = 50;
const tools = document.querySelector("search");
const [tally, kind, words] = tools.children;
const [list, more, data] = ["others", "more", "other-rows"].map((id) => document.getElementById(id));
const plain = (texts) => texts.join("\n").normalize("NFKC").toLowerCase();
const rows = [...document.querySelectorAll("article")].map((card) => {
  const texts = [...card.querySelectorAll("h3, dd, pre, aside, .sides")].map((part) => part.textContent);
  return { card, tag: card.dataset.tag, text: plain(texts) };
});
const others = JSON.parse(data?.textContent ?? "[]").map((row) => {
  const [id, tag, , why, texts] = row;
  return { row, tag, text: plain([tag, id, why, ...texts.map(([, text]) => text)]) };
});
let waiting = [];

function el(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function cardOf({ row: [id, tag, tone, why, texts] }) {
  const title = [el("span", { className: "tag" }, tag), " ", el("bdi", {}, id), " ", el("bdi", { className: "why" }, why)];
  const pairs = texts.flatMap(([name, text]) => [el("dt", {}, name), el("dd", { dir: "auto" }, text)]);
  return el("article", { className: `card ${tone}` }, el("h3", {}, ...title), el("dl", {}, ...pairs));
}

function drawMore() {
  list.append(...waiting.splice(0, STEP).map(cardOf));
  more.hidden = !waiting.length;
}

function filter() {
  const wanted = plain([words.value]).split(/\s+/);
  const matches = ({ tag, text }) => [tag, ""].includes(kind.value) && wanted.every((word) => text.includes(word));
  for (const row of rows) row.card.hidden = !matches(row);
  waiting = others.filter(matches);
  const counts = [rows.filter(({ card }) => !card.hidden).length + waiting.length, rows.length + others.length];
  tally.value = counts.map((count) => count.toLocaleString("en")).join(" of ");
  list.replaceChildren();
  drawMore();
}

tools.addEventListener("input", filter);
more.onclick = drawMore;
tools.hidden = false;
filter();
