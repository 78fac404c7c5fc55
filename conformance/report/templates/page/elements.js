// Run files come from strangers, so their text only ever becomes text nodes.
"use strict";
const byId = (id) => document.getElementById(id);

function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.filter((child) => child));
  return made;
}

const small = (text) => text && element("small", {}, text);
const list = (items, tag = "ul") => element(tag, {}, ...items.map((parts) => element("li", {}, ...parts)));
const counted = (count, word) => `${count} ${word}${count === 1 ? "" : "s"}`;

// A narrow screen hides the words from the eye, and keeps them for a screen reader.
const signed = (look) => [look.sign, element("span", { class: "word" }, ` ${look.text ?? look.word}`)];

function copyable(text) {
  const code = element("pre", { tabindex: 0 }, text);
  const copy = element("button", { type: "button", class: "copy" }, "Copy");
  copy.addEventListener("click", async () => {
    getSelection().selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(text);
      copy.textContent = "Copied";
    } catch {
      copy.textContent = "Selected: press Ctrl+C"; // A page served over plain HTTP has no clipboard.
    }
  });
  return element("div", { class: "copyable" }, code, copy);
}
