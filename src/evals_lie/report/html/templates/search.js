// The page is whole without this. It only hides the rows that do not match.
const tools = document.querySelector("search");
const [tally, kind, words] = tools.children;
const rows = [...document.querySelectorAll("article")].map((row) => {
  const texts = [...row.querySelectorAll("h3, dd, pre")].map((part) => part.textContent);
  return { row, text: texts.join("\n").toLowerCase() };
});

function filter() {
  const wanted = words.value.toLowerCase().split(/\s+/);
  for (const { row, text } of rows) {
    const otherKind = kind.value && row.dataset.tag !== kind.value;
    row.hidden = otherKind || !wanted.every((word) => text.includes(word));
  }
  tally.value = `${rows.filter(({ row }) => !row.hidden).length} of ${rows.length}`;
}

tools.addEventListener("input", filter);
tools.hidden = false;
filter();
