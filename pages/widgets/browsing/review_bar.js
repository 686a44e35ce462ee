// The bar of review keys. Which reply is selected lives here, so that keys act at once and in the order pressed.
// Every event is sent again until review_bar.py has answered it: a rerun may swallow a message, never a review.
const kept = (window.esReviewBar ??= { pending: [], serial: 0, tab: Math.random().toString(36).slice(2) });

function element(name, className, text) {
  return Object.assign(document.createElement(name), { className, textContent: text ?? "" });
}

function isTyping(target) {
  const text = "textarea, select, [contenteditable=true], input:not([type=checkbox], [type=radio])";
  return target.closest?.(text) || document.querySelector("[role=dialog], [role=listbox]");
}

export default function ({ data, parentElement, setStateValue }) {
  const bar = parentElement.querySelector(".es-bar");
  const [row, form, highlight] = ["div", "form", "style"].map((name) => bar.querySelector(name));
  const [field, choices] = ["input", "datalist"].map((name) => form.querySelector(name));
  // A key pressed in the audit must never arrive as a verdict in Browse, nor the reverse.
  if (kept.heading !== data.heading) Object.assign(kept, { heading: data.heading, pending: [] });
  kept.pending = kept.pending.filter((event) => !data.answered.includes(event.id));

  // On another item, stay with the same run.
  const { replies } = data;
  const current = () =>
    replies.find((reply) => reply.response === kept.response) ?? replies.find((reply) => reply.run === kept.run) ?? replies[0];
  const about = () => ({ study: data.study, item: data.item, response: current()?.response ?? "" });

  function send(action, value = "", subject = about()) {
    kept.pending.push({ id: `${kept.tab}-${kept.serial++}`, action, value, ...subject });
    setStateValue("events", [...kept.pending]);
  }

  function select(reply, scroll) {
    if (!reply) return;
    Object.assign(kept, { response: reply.response, run: reply.run });
    draw();
    if (scroll) document.querySelector(`[data-reply="${reply.response}"]`)?.scrollIntoView({ block: "center" });
  }

  function close(save) {
    const editing = kept.editing;
    kept.editing = null;
    field.blur(); // or the page's own keys would still take it for typing
    form.hidden = true;
    if (save && editing && field.value !== editing.before) send(editing.action, field.value, editing.subject);
  }

  function edit(action) {
    const before = action === "note" ? current().note : "";
    kept.editing = { action, before, subject: about() };
    choices.replaceChildren(...(action === "tag" ? data.tags : []).map((tag) => new Option(tag)));
    const hint = action === "tag" ? "A failure mode, such as “misread the chart”" : "A note";
    Object.assign(field, { value: before, placeholder: `${hint}. Enter saves, Esc cancels.`, ariaLabel: action });
    form.hidden = false;
    field.focus();
  }

  function act(action) {
    if (action === "tag" || action === "note") edit(action);
    else send(action);
  }

  function move(step) {
    select(replies[(replies.indexOf(current()) + step + replies.length) % replies.length], true);
  }

  function button(label, key, onclick, disabled) {
    const made = Object.assign(element("button", "es-key", label), { type: "button", onclick, disabled });
    if (key) made.append(element("kbd", "", key.toUpperCase()));
    return made;
  }

  function draw() {
    const reply = current();
    const several = replies.length > 1;
    row.replaceChildren(
      ...(several ? [button("‹", "k", () => move(-1)), button("›", "j", () => move(1))] : []),
      element("span", "es-bar-who", data.heading ?? reply?.label),
      ...(reply?.tags ?? []).map((tag) =>
        Object.assign(button(`${tag} ×`, "", () => send("untag", tag), data.locked), { className: "es-key es-tag", title: "Remove this tag" }),
      ),
      element("span", "es-bar-gap"),
      ...data.actions.map(({ action, label, key, off }) => button(label, key, () => act(action), data.locked || off)),
    );
    const mine = `[data-reply="${reply?.response}"]`;
    const card = `:is(.es-reply, [class*="st-key-reply-card"]):has(${mine})`;
    highlight.textContent = several
      ? `${card} { border-color: var(--es-accent); box-shadow: 0 0 0 1px var(--es-accent); } .es-turn${mine} { color: var(--es-accent); font-weight: 700; }`
      : "";
  }

  function onKey(event) {
    if (event.target === field && event.key === "Escape") {
      event.stopImmediatePropagation();
      return close(false);
    }
    if (!bar.isConnected || event.ctrlKey || event.metaKey || event.altKey || isTyping(event.target)) return;
    const key = event.key.toLowerCase();
    const step = { j: 1, k: -1 }[key];
    const found = data.actions.find((each) => each.key === key);
    if (!step && !found) return;
    event.preventDefault();
    event.stopImmediatePropagation(); // R is also Streamlit's key for a rerun
    if (step) move(step);
    else if (!event.repeat && !data.locked && (found.action === "undo" || !found.off)) act(found.action);
  }

  function onClick({ target }) {
    const card = target.closest?.('.es-reply, [class*="st-key-reply-card"]');
    const heads = [...(card?.querySelectorAll("[data-reply]") ?? [])];
    const above = heads.filter((head) => head.contains(target) || head.compareDocumentPosition(target) & Node.DOCUMENT_POSITION_FOLLOWING);
    const head = above.at(-1) ?? heads[0];
    if (head) select(replies.find((reply) => reply.response === head.dataset.reply));
  }

  form.onsubmit = (event) => (event.preventDefault(), close(true));
  field.onblur = () => document.hasFocus() && close(true);
  kept.listening?.abort();
  const listening = (kept.listening = new AbortController());
  window.addEventListener("keydown", onKey, { capture: true, signal: listening.signal });
  window.addEventListener("click", onClick, { signal: listening.signal });
  draw();
  return () => listening.abort();
}
