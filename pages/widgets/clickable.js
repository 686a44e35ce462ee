// Shows the HTML that clickable.py was given, and reports what was clicked.
export default function ({ data, parentElement, setTriggerValue }) {
  const box = parentElement.querySelector("div");
  if (box.shown !== data.html) {
    const focused = box.contains(document.activeElement) && document.activeElement.dataset.click;
    box.innerHTML = box.shown = data.html;
    if (focused) box.querySelector(`[data-click="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
  }
  box.className = data.classes;
  box.onclick = (event) => {
    const target = event.target.closest("[data-click]");
    const selecting = target?.tagName === "TR" && !getSelection().isCollapsed && box.contains(getSelection().anchorNode);
    if (target && !selecting) setTriggerValue("clicked", target.dataset.click);
  };
  box.onkeydown = (event) => {
    if (event.key === "Enter" && event.target.tagName === "TR") event.target.click();
  };
}
