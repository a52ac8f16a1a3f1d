import { check } from "./check.js";
import { EmojiSuggester } from "./suggester.js";

const FOLDER = "model/emoji";
const [received, message, panel, status, button] = ["received", "message", "panel", "status", "check"].map((id) => document.getElementById(id));

async function update(suggester) {
  const [earlier, text] = [received.value, message.value];
  const suggestions = await suggester.suggest(text, { context: [earlier] });
  if (earlier !== received.value || text !== message.value) return;
  panel.replaceChildren(
    ...suggestions.map(({ emoji, score }) => {
      const key = Object.assign(document.createElement("button"), { textContent: emoji, title: score.toFixed(3) });
      key.addEventListener("click", () => {
        message.setRangeText(emoji, message.selectionStart, message.selectionEnd, "end");
        message.focus();
        update(suggester);
      });
      return key;
    }),
  );
}

try {
  const graph = new URLSearchParams(location.search).has("ort") ? "model.ort" : "model.onnx";
  const suggester = await EmojiSuggester.load(FOLDER, graph);
  for (const field of [received, message]) field.addEventListener("input", () => update(suggester));
  button.addEventListener("click", async () => {
    const { total, differences } = await check(suggester, FOLDER);
    status.textContent = [`${total - differences.length} of ${total} reference inputs agree.`, ...differences].join("\n");
  });
  await update(suggester);
  button.disabled = false;
  status.textContent = `Running ${graph} in this page.`;
} catch (error) {
  status.textContent = `Cannot load the model: ${error.message}. Run: textling export emoji --output model`;
}
