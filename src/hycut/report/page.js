"use strict";
// Searching, sorting and drilling down. Users' text only ever enters the page as text nodes.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("index").textContent);
const nodes = data.nodes.map(([color, heading, detail, group, size, start, stop, tiles]) =>
  ({ color, heading, detail, group, size, start, stop, tiles }));
const MOST_MATCHES = 12, MOST_MEMBERS = 300;

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function chip(text, action) {
  return Object.assign(element("button", text), { className: "chip", onclick: action });
}

const vertexChip = (vertex) => chip(data.texts[vertex][0], () => showVertex(vertex));

function highlight(group) {
  const dots = [...byId("map").querySelectorAll("circle")];
  const isOwn = (dot) => +dot.dataset.group === group;
  const isOnMap = dots.some(isOwn);
  for (const dot of dots) dot.classList.toggle("faded", isOnMap && !isOwn(dot));
}

// Search

const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const spellings = data.texts.map((texts) => texts.map(plain));

function showVertex(vertex) {
  const [name, id] = data.texts[vertex], group = data.groups[vertex];
  const row = document.querySelector(`.groups tr[data-group="${group}"]`);
  const where = element("p", element("b", name), id ? ` (${id})` : "",
    group < 0 ? " is in no group." : ` is in group ${group}`);
  if (row) where.append(": ", row.querySelector(".name").textContent);
  const near = data.neighbors[vertex].map(vertexChip);
  byId("found").replaceChildren(where, near.length ? element("p", "Goes with: ", ...near) : "");
  byId("found").style.cssText = row ? row.style.cssText : "";
  byId("found").scrollIntoView({ block: "nearest" });
  highlight(group);
}

function search(query) {
  const words = query.split(/\s+/), found = [];
  if (query) {
    spellings.forEach((texts, vertex) => {
      if (words.every((word) => texts.some((text) => text.includes(word)))) found.push(vertex);
    });
  }
  const isExact = (vertex) => spellings[vertex].includes(query);
  found.sort((a, b) => isExact(b) - isExact(a) || data.ranks[a] - data.ranks[b]);
  const remarks = [];
  if (found.length > MOST_MATCHES) remarks.push(`${found.length.toLocaleString()} match.`);
  if (query && !found.length) remarks.push("Nothing matches.");
  if (query && data.texts.length < data.total && !found.some(isExact)) {
    remarks.push(`This page holds ${data.texts.length.toLocaleString()} of the ` +
      `${data.total.toLocaleString()} ${data.noun}: the commonest and the most typical.`);
  }
  const others = found.length > 1 ? found.slice(0, MOST_MATCHES).map(vertexChip) : [];
  byId("matches").replaceChildren(...others, element("small", remarks.join(" ")));
  byId("found").replaceChildren();
  if (found.length) showVertex(found[0]);
  else highlight(null);
}

byId("search").hidden = false;
byId("search").querySelector("input").oninput = (event) => search(plain(event.target.value.trim()));

// Drilling down. A path is the level to start from, and then the nodes that were opened.

const blankTile = byId("tiles").firstElementChild.cloneNode(true);

function tile([number, ...box], path) {
  const node = nodes[number], made = blankTile.cloneNode(true);
  ["left", "top", "width", "height"].forEach((side, i) => (made.style[side] = `${box[i] / 10}%`));
  made.style.setProperty("--color", node.color);
  made.querySelector("b").textContent = node.heading;
  made.querySelector("small").textContent = node.detail;
  made.setAttribute("role", "button");
  return Object.assign(made, {
    title: `${node.heading}\n${node.detail}`,
    tabIndex: 0,
    onclick: () => show([...path, number]),
    onkeydown: (event) => event.key === "Enter" && made.click(),
  });
}

function show(path) {
  const [root, ...opened] = path, node = nodes[opened.at(-1)];
  const isLeaf = node && !node.tiles.length, above = isLeaf ? path.slice(0, -1) : path;
  const tiles = above.length > 1 ? nodes[above.at(-1)].tiles : data.roots[root][1];
  byId("tiles").replaceChildren(...tiles.map((own) => tile(own, above)));

  const levels = data.roots.map(([k], i) => {
    const made = chip(k.toLocaleString(), () => show([i]));
    made.setAttribute("aria-current", i === root);
    return made;
  });
  const steps = opened.flatMap((number, i) =>
    ["\u203a ", chip(nodes[number].detail, () => show(path.slice(0, i + 2)))]);
  byId("trail").replaceChildren(...(node
    ? [chip("All", () => show([root])), ...steps]
    : [...(levels.length > 1 ? ["Tiles: ", ...levels] : []), " Choose a tile to look inside."]));

  byId("members").replaceChildren();
  highlight(node && node.group);
  if (!node) return;
  const members = Array.from({ length: node.stop - node.start }, (_, i) => node.start + i)
    .sort((a, b) => data.ranks[a] - data.ranks[b]).slice(0, MOST_MEMBERS);
  const part = members.length && members.length < node.size ? `, of which ${members.length} follow` : "";
  byId("members").append(element("p", element("small", `${node.heading}. ${node.detail}${part}.`)),
    ...members.map(vertexChip));
}

show([data.roots.length - 1]);

// Sorting. Numbers go from the highest down at first, and names and group numbers upwards.

for (const table of document.querySelectorAll(".folded table")) {
  [...table.tHead.rows[0].cells].forEach((heading, column) => {
    const button = element("button", ...heading.childNodes);
    heading.append(button);
    heading.onclick = () => {
      const last = heading.getAttribute("aria-sort");
      const sign = (last ? last === "descending" : column < 2) ? 1 : -1;
      for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const rows = [...table.querySelectorAll("tr[data-group]")].map((row) => {
        const cell = row.cells[column];
        return { row, key: column === 1 ? plain(cell.firstChild.textContent) : +cell.dataset.key };
      });
      const isBlank = ({ key }) => Number.isNaN(key);
      rows.sort((a, b) => isBlank(a) - isBlank(b) || sign * ((a.key > b.key) - (a.key < b.key)));
      table.tBodies[0].append(...rows.map(({ row }) => row));
    };
  });
}
