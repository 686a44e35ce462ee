// A download button drops the focus while its file is built, and a dialog hears Escape only if it holds the focus.
if (!window.evalsightEscape) {
  window.evalsightEscape = true;
  addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || event.target !== document.body) return;
    document.querySelector('[role="dialog"] button[aria-label="Close"]')?.click();
  });
}
